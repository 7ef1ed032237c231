// How lists, maps and fixtures' objects behave in an expression.
export default (function (callMember, show, calledNames) {
  // A symbol may take the name of any global.
  const { Array, BigInt, Date, Error, Map, Object, Proxy, Set, String, Symbol } = globalThis;

  const called = new Set(calledNames);
  const uncalled = new Set();
  const entriesOf = new Map();
  const handleOf = new Map();
  const objectOf = new Map();

  const fail = (why) => {
    throw new Error(why);
  };
  const readOnly = () => fail("maps and objects from symbols cannot be changed");

  // Reading a member cannot see whether a call follows, so a name that the expression calls
  // anywhere is a method everywhere. One that is then never called was meant as a value.
  function method(name, body) {
    const use = { name };
    uncalled.add(use);
    return (...args) => {
      uncalled.delete(use);
      return body(...args);
    };
  }

  class List extends Array {
    size() { return this.length; }
    isEmpty() { return this.length === 0; }
    contains(item) { return this.includes(item); }
    get(index) { return index in this ? this[index] : fail(`the list has no item ${index}`); }
    toString() { return show(prelude, this); }
  }

  const list = (items) => Object.setPrototypeOf(items, List.prototype);

  // A plain object would reorder numeric keys and confuse keys with its own members.
  function map(pairs) {
    const entries = new Map(pairs.map((pair) => [String(pair[0]), pair]));
    const get = (key) => entries.get(String(key))?.[1] ?? null;
    const methods = {
      __proto__: null,
      get,
      size: () => entries.size,
      isEmpty: () => entries.size === 0,
      containsKey: (key) => entries.has(String(key)),
      keySet: () => list(Array.from(entries.values(), (pair) => pair[0])),
      values: () => list(Array.from(entries.values(), (pair) => pair[1])),
      toString: () => show(prelude, proxy),
    };
    const proxy = new Proxy({}, {
      get(_, name) {
        if (name === Symbol.toPrimitive) return methods.toString;
        if (typeof name === "symbol") return undefined;
        return name in methods && called.has(name) ? method(name, methods[name]) : get(name);
      },
      has: (_, name) => entries.has(name),
      ownKeys: () => [...entries.keys()],
      getOwnPropertyDescriptor: (_, name) =>
        entries.has(name) ? { value: get(name), enumerable: true, configurable: true } : undefined,
      set: readOnly,
      deleteProperty: readOnly,
    });
    entriesOf.set(proxy, entries);
    return proxy;
  }

  function object(handle) {
    if (objectOf.has(handle)) return objectOf.get(handle);
    const proxy = new Proxy({}, {
      get(_, name) {
        if (name === Symbol.toPrimitive) fail("an object is no text or number: use one of its members");
        if (typeof name === "symbol") return undefined;
        const call = (...args) => callMember(prelude, handle, name, args);
        return called.has(name) ? method(name, call) : call();
      },
      set: readOnly,
      deleteProperty: readOnly,
    });
    objectOf.set(handle, proxy);
    handleOf.set(proxy, handle);
    return proxy;
  }

  // The content of a map is its keys and values in turn.
  function describe(value) {
    const asMap = (pairs) => ({ kind: "map", content: [...pairs].flat() });
    if (handleOf.has(value)) return { kind: "object", content: handleOf.get(value) };
    if (entriesOf.has(value)) return asMap(entriesOf.get(value).values());
    if (Array.isArray(value)) return { kind: "list", content: value };
    if (value instanceof Set) return { kind: "list", content: [...value] };
    if (value instanceof Map) return asMap(value);
    if (value instanceof Date) return { kind: "plain", content: value.toISOString() };
    const type = typeof value === "object" ? Object.prototype.toString.call(value).slice(8, -1) : typeof value;
    return type === "Object" ? asMap(Object.entries(value)) : fail(`a cell cannot hold this ${type}`);
  }

  function checkMethodsWereCalled() {
    for (const { name } of uncalled) {
      fail(`${name} is called in one place and not in another: write ${name}() for a member or get("${name}") for a key`);
    }
  }

  const prelude = { integer: BigInt, list, map, object, describe, checkMethodsWereCalled };
  return prelude;
});
