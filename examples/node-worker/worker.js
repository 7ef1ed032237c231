// Serves JavaScript fixtures to slim-bridge, as docs/worker-protocol.md describes.
import { AsyncLocalStorage } from "node:async_hooks";
import { existsSync, writeSync } from "node:fs";
import { Socket } from "node:net";
import { delimiter, resolve } from "node:path";
import { Writable } from "node:stream";
import { setImmediate } from "node:timers/promises";
import { isatty } from "node:tty";
import { pathToFileURL } from "node:url";
import { inspect } from "node:util";

const MAX_BYTES = Number(process.env.SLIM_BRIDGE_MAX_MESSAGE_BYTES);
const MAX_DEPTH = 128;
const STOPS = /StopTest|StopSuite|IgnoreScriptTest|IgnoreAllTests/;
const EXTENSIONS = ["js", "mjs", "cjs"];

// A child may make a shared pipe non-blocking at any time. It then takes only what fits.
function writeAll(fd, bytes) {
  for (let written = 0; written < bytes.length; ) {
    try {
      written += writeSync(fd, bytes, written);
    } catch (error) {
      if (error.code !== "EAGAIN" && error.code !== "EINTR") throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1); // Sleeps for 1 ms.
    }
  }
}

// Node.js queues what it prints to a pipe, which would come after the reply or be lost in an exit.
for (const [name, fd] of Object.entries({ stdout: 1, stderr: 2 })) {
  if (isatty(fd)) continue;
  const write = (bytes, _, done) => done(writeAll(fd, bytes));
  Object.defineProperty(process, name, { value: Object.assign(new Writable({ write }), { fd }) });
}

function quit(message) {
  console.error(message);
  process.exit(1);
}

const msgpack = await import("@msgpack/msgpack").catch((error) =>
  quit(`${error.message}\nRun "npm ci" in the folder of worker.js.`),
);
// FitNesse joins a page's !path lines with colons, and may add entries that are meant for Java.
const paths = process.argv.slice(2).flatMap((list) => list.split(delimiter));
if (!MAX_BYTES || paths.length === 0) {
  quit('Usage: slim-bridge --worker "node worker.js FOLDER..."');
}
const wanted = paths.filter((path) => path && !path.endsWith(".jar")).map((path) => resolve(path));
const folders = wanted.filter((folder) => existsSync(folder));
for (const folder of wanted) {
  if (!folders.includes(folder)) console.error(`There is no fixture folder ${folder}.`);
}
if (folders.length === 0) quit("Give worker.js a folder of fixtures, or add a !path that names one.");

// Reading without blocking lets a fixture's timers and servers run between steps.
const input = new Socket({ fd: 3, writable: false });
let wake = () => {};
input.on("readable", () => wake()).on("end", () => process.exit());
const handles = new Map();

async function read(length) {
  let bytes;
  while (!(bytes = input.read(length))) await new Promise((done) => (wake = done));
  return bytes;
}

function send(message) {
  // toWire limits the depth, and counts it as the protocol does.
  const body = msgpack.encode(message, { maxDepth: Infinity });
  if (body.length > MAX_BYTES) {
    throw new RangeError(`The result takes ${body.length} bytes; the limit is ${MAX_BYTES}.`);
  }
  const frame = Buffer.concat([Buffer.alloc(4), body]);
  frame.writeUInt32BE(body.length);
  writeAll(4, frame);
}

function fromWire(value) {
  if (value === null || typeof value !== "object") return value;
  if (Array.isArray(value)) return value.map(fromWire);
  if ("map" in value) return new Map(fromWire(value.map));
  return "integer" in value ? BigInt(value.integer) : handles.get(value.ref);
}

function toWire(value, parents = []) {
  if (value === undefined && parents.length === 0) return { void: null };
  if (isNil(value)) return null;
  if (isScalar(value)) return value;
  if (typeof value === "bigint") return { integer: String(value) };
  if (value instanceof Date) return value.toISOString();
  if (parents.includes(value)) throw new TypeError("The result is cyclic: it contains itself.");
  if (parents.length >= MAX_DEPTH) throw new RangeError(`The result nests over ${MAX_DEPTH} deep.`);
  const path = [...parents, value];
  const each = (items) => Array.from(items, (item) => toWire(item, path));
  if (Array.isArray(value)) return each(value);
  if (value instanceof Set) return { set: each(value) };
  if (value instanceof Map) return { map: Array.from(value, each) };
  if (className(value) === "Object") return { map: Object.entries(value).map(each) };
  const hasText = value.toString !== Object.prototype.toString;
  return { opaque: hasText ? String(value) : inspect(value) };
}

const isNil = (value) => value === undefined || value === null;
const isScalar = (value) => ["string", "number", "boolean"].includes(typeof value);
const className = (value) => Object.getPrototypeOf(value)?.constructor?.name ?? "Object";

// shop.Cart is the export Cart of shop.js, or that or the default export of shop/Cart.js.
async function findClass(classes) {
  for (const pair of classes) {
    const parts = pair.join(".").split(".").filter(Boolean);
    const name = parts.at(-1);
    for (const folder of folders) {
      const own = await load(folder, parts);
      const shared = own ?? (await load(folder, parts.slice(0, -1)));
      const exported = [shared?.[name], shared?.default?.[name], own?.default];
      const found = exported.find((value) => typeof value === "function" && value.prototype);
      if (found) return found;
    }
  }
}

async function load(folder, parts) {
  const files = EXTENSIONS.map((extension) => resolve(folder, `${parts.join("/")}.${extension}`));
  const file = files.find((file) => existsSync(file));
  if (!file) return undefined;
  return import(pathToFileURL(file)).catch((cause) => {
    throw new Error(`Could not load ${file}: ${cause}`, { cause });
  });
}

async function findOwner([kind, target]) {
  if (kind === "new" || kind === "static") return findClass(target);
  if (kind === "object" || kind === "object_fallback") return handles.get(target);
  if (kind === "sut" || kind === "sut_fallback") return handles.get(target)?.sut;
}

// JavaScript drops surplus arguments, which would hide a mistake in a table. `length` gives
// only the least count, so the source must tell whether a function can use more.
function arity(fn) {
  if (fn === Function.prototype) return [0, 0];
  let source = String(fn);
  if (/^class[\s{]/.test(source)) {
    source = source.match(/(?<![.\w])constructor\s*\([^]*/)?.[0];
    if (!source) return arity(Object.getPrototypeOf(fn));
  }
  const open = /^[^)]*(=|\.\.\.)|\barguments\s*[.,[)]|\[native code\]/.test(source);
  return [fn.length, open ? null : fn.length];
}

function accepts(fn, count) {
  const [least, most] = arity(fn);
  return count >= least && count <= (most ?? Infinity);
}

// An object and its prototypes, short of those that every object or class has.
function lineage(owner) {
  if ([null, Object.prototype, Function.prototype].includes(owner)) return [];
  return [owner, ...lineage(Object.getPrototypeOf(owner))];
}

// Gives a property's descriptor, so that looking for a method runs no getter.
function member(owner, name) {
  const holder = lineage(owner).find((object) => Object.hasOwn(object, name));
  if (holder && name !== "constructor") return Object.getOwnPropertyDescriptor(holder, name);
}

const isMethod = (owner, name) => typeof member(owner, name)?.value === "function";
const isField = (owner, name) => member(owner, name) && !isMethod(owner, name);

// Gives a function that makes the call, or nothing. The last resort is to read or set a field.
async function findCall(places, names, count) {
  for (const [kind, target] of places) {
    const owner = await findOwner([kind, target]);
    if (isNil(owner)) continue;
    if (kind === "new" && accepts(owner, count)) return (args) => new owner(...args);
    for (const name of kind === "new" ? [] : names) {
      if (kind.endsWith("_fallback")) {
        const field = name.replace(/^set([A-Z])/, (_, first) => first.toLowerCase());
        if (count === 0 && isField(owner, name)) return () => owner[name];
        if (count === 1 && field !== name && isField(owner, field)) {
          return ([value]) => void (owner[field] = value);
        }
      } else if (isMethod(owner, name) && accepts(owner[name], count)) {
        return (args) => owner[name](...args);
      }
    }
  }
}

// Tells a timer or callback which call started it.
const starter = new AsyncLocalStorage();

// Gives the call's result, or the exception that one of its callbacks throws meanwhile.
async function attempt(call) {
  const step = {};
  try {
    return await new Promise((done, fail) => {
      step.fail = fail;
      starter.run(step, async () => call()).then(done, fail);
    });
  } finally {
    step.fail = undefined;
    // Node.js reports a rejection that nothing awaits only now, and the log is due before the reply.
    await setImmediate();
  }
}

function logStray(error) {
  console.error(`A fixture failed in work that no call waited for: ${inspect(error)}`);
}

async function run({ release, lookups, steps }) {
  for (const handle of release) handles.delete(handle);
  for (const [id, lookup, given, , keep] of steps) {
    const [places, names, signature, purpose, required] = lookups[lookup];
    let asked = false;
    try {
      const call = await findCall(places, names, given.length);
      if (!call) {
        send({ missing: id });
        if (required) return;
        continue;
      }
      asked = signature !== 0;
      const args = asked ? await askForArguments(names[0] ?? "constructor", given) : given;
      const result = await attempt(() => call(fromWire(args)));
      if (keep !== null) handles.set(keep, result);
      send({ returned: [id, ...valueAndClass(result, purpose, keep)] });
    } catch (error) {
      const raised = report(id, error);
      send({ raised });
      if (raised.stop || keep !== null) return;
    }
    if (asked) return;
  }
}

function valueAndClass(result, purpose, keep) {
  if (purpose === "make") {
    if (isNil(result)) throw new TypeError(`The factory method returned ${result}.`);
    return [null, className(result)];
  }
  const needsHandle = keep !== null && !isNil(result) && !isScalar(result);
  return [toWire(result), needsHandle ? className(result) : null];
}

async function askForArguments(method, given) {
  const parameters = given.map((_, index) => [`argument ${index + 1}`, "any"]);
  send({ ask: { arguments: { signature: 0, method, parameters, unfit: [] } } });
  const response = await serve();
  if ("refusal" in response) throw new Error(response.refusal);
  return response.answer;
}

function report(id, error) {
  const isError = error instanceof Error;
  const type = isError ? className(error) : "Error";
  const frames = String(error?.cause?.stack ?? error?.stack)
    .split("\n")
    .filter((line) => /^ +at .*:\d+/.test(line) && !/node:/.test(line))
    .filter((line) => !line.includes(import.meta.url));
  return {
    id,
    type,
    message: (isError ? String(error.message) : inspect(error)).slice(0, MAX_BYTES / 8),
    trace: frames.join("\n"),
    location: frames[0]?.match(/([^/]+:\d+):\d+\)?$/)?.[1],
    stop: type.match(STOPS)?.[0],
  };
}

async function describe({ id, place }) {
  const owner = await findOwner(place);
  if (isNil(owner)) return { described: { id, class: null } };
  const [name, object] =
    place[0] === "new" ? [owner.name, owner.prototype] : [className(owner), owner];
  const names = new Set(lineage(object).flatMap(Object.getOwnPropertyNames));
  const methods = [...names]
    .filter((name) => isMethod(object, name))
    .map((name) => ({ name, arity: arity(object[name]) }));
  return { described: { id, class: { name, methods } } };
}

// Serves messages, and returns only when one is the response to a question.
async function serve() {
  for (;;) {
    const message = msgpack.decode(await read((await read(4)).readUInt32BE()));
    if ("answer" in message || "refusal" in message) return message;
    if (message.run) {
      await run(message.run);
      continue;
    }
    const { id, handle } = message.show ?? message.describe;
    try {
      if (message.show) send({ returned: [id, toWire(handles.get(handle)), null] });
      else send(await describe(message.describe));
    } catch (error) {
      send({ raised: report(id, error) });
    }
  }
}

send({ hello: { protocol: 1, language: "JavaScript" } });
process.on("unhandledRejection", logStray);
process.on("uncaughtException", (error) => (starter.getStore()?.fail ?? logStray)(error));
await serve().catch(quit);
