import pytest
from support.commands import slim_bridge
from support.slim import VOID, Server, message
from support.workers import command

from acceptance.fitnesse import BINARY, ROOT, TRANSPORTS, Counts, Wiki

WORKER = ROOT / "examples/node-worker"
PAGE = "LendingLibrary"
TOO_LONG = str(65 * 2**20)

FIXTURES = {
    "package.json": '{"type": "module"}',
    "Sample.js": """
        import { execFileSync } from "node:child_process";
        class StopSuiteNow extends Error {}
        class Base {
          constructor(label) { this.label = label; }
          inherited() { return this.label; }
        }
        export default class Sample extends Base {
          reads = 0;
          sut = { ping: () => "pong" };
          static version() { return "1.0"; }
          static named(label) { return new Sample(label); }
          static none() {}
          get next() { return ++this.reads; }
          async later(text) { return new Promise((done) => setTimeout(done, 5, text)); }
          async rejects() { await null; throw new RangeError("too late"); }
          throwsText() { throw "just text"; }
          stopAll() { throw new StopSuiteNow("enough"); }
          greet(name, greeting = "Hello") { return `${greeting}, ${name}`; }
          count(...items) { return items.length; }
          nothing() {}
          power(exponent) { return 2n ** BigInt(exponent); }
          kind(value) { return value.constructor.name; }
          letters() { return new Set(["b", "a"]); }
          prices() { return new Map([["tea", 2.5]]); }
          twice() { const shared = [1]; return [shared, shared]; }
          cyclic() { const list = []; list.push({ list }); return list; }
          long(length) { return "x".repeat(length); }
          failLong(length) { throw new Error("x".repeat(length)); }
          nested(depth) { return depth > 0 ? [this.nested(depth - 1)] : "x"; }
          nestedMaps(depth) { return depth > 0 ? { a: this.nestedMaps(depth - 1) } : "x"; }
          inherits(descriptor) {
            const test = `if [ -e /dev/fd/${descriptor} ]; then printf yes; else printf no; fi`;
            return String(execFileSync("sh", ["-c", test]));
          }
        }
    """,
    "Broken.js": "export class Broken {",
    "Needy.js": 'import "./absent.js"; export class Needy {}',
    "old/package.json": '{"type": "commonjs"}',
    "old/Whole.js": "module.exports = class Whole {};",
    "old/parts.js": "Object.assign(module.exports, { Part: class {} });",
}


def worker_command(*folders):
    return command("node", WORKER / "worker.js", *folders)


def test_it_passes_the_conformance_kit():
    check = slim_bridge("check-worker", worker_command(WORKER / "fixtures"))
    assert check.returncode == 0, check.stdout + check.stderr
    assert check.stdout.endswith(" passed, 0 failed\n")


@pytest.fixture
def wiki(tmp_path):
    wiki = Wiki.copy(WORKER, tmp_path / "node worker é")
    (wiki.folder / "node_modules").symlink_to(WORKER / "node_modules")
    return wiki


@pytest.mark.parametrize("transport", TRANSPORTS)
def test_its_page_passes_under_fitnesse(wiki, transport):
    run = wiki.run(PAGE, transport=transport)
    assert run.counts == {PAGE: Counts(right=11)}, run.log
    assert run.exit_code == 0


def test_a_wrong_expectation_turns_the_page_red(wiki):
    wiki.path(PAGE).write_text(wiki.path(PAGE).read_text().replace("|2.00|", "|2.50|"))
    assert wiki.run(PAGE).counts == {PAGE: Counts(right=10, wrong=1)}


@pytest.fixture
def slim(tmp_path):
    """A session with a `Sample` named "it", from the second of two folders."""
    folder = tmp_path / "more fixtures"
    (folder / "old").mkdir(parents=True)
    for name, source in FIXTURES.items():
        (folder / name).write_text(source)
    with Server([BINARY, "--worker", worker_command(WORKER / "fixtures", folder)]) as server:
        assert server.make("it", "Sample", "first") == "OK"
        yield server


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (["inherited"], "first"),
        (["Sample.version"], "1.0"),
        (["ping"], "pong"),
        (["next"], "1"),
        (["later", "done"], "done"),
        (["greet", "you"], "Hello, you"),
        (["greet", "you", "Hi"], "Hi, you"),
        (["count", "a", "b", "c"], "3"),
        (["nothing"], VOID),
        (["power", "3"], "8"),
        (["power", "70"], str(2**70)),
        (["letters"], "[a, b]"),
        (["twice"], "[[1], [1]]"),
        (["nested", "128"], "[" * 128 + "x" + "]" * 128),
        *[(["inherits", descriptor], "no") for descriptor in "345"],
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_results(slim, call, expected):
    assert slim.call("it", *call) == expected


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (["rejects"], "too late"),
        (["throwsText"], "just text"),
        (["cyclic"], "cyclic"),
        (["nested", "129"], "128 deep"),
        (["nestedMaps", "129"], "128 deep"),
        (["long", TOO_LONG], "the limit is"),
        (["failLong", TOO_LONG], "xxx"),
        (["greet"], "No Method greet[0]"),
        (["later", "one", "too many"], "No Method later[2]"),
        (["constructor"], "No Method constructor[0]"),
        (["valueOf"], "No Method valueOf[0]"),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_an_error_names_its_cause_and_the_worker_lives_on(slim, call, cause):
    assert cause in message(slim.call("it", *call))
    assert slim.call("it", "inherited") == "first"


def test_maps_may_nest_to_the_limit(slim):
    assert slim.call("it", "nestedMaps", "128").count("<table") == 128


def test_a_trace_holds_only_the_fixtures_frames(slim):
    result = slim.call("it", "rejects")
    assert "Sample.js:" in result
    assert "worker.js" not in result


def test_a_stop_exception_ends_the_batch(slim):
    [result] = slim.batch(["call", "it", "stopAll"], ["call", "it", "next"])
    assert "ABORT_SLIM_SUITE" in result
    assert slim.call("it", "reads") == "0"


@pytest.mark.parametrize(
    ("call", "kind"), [(["prices"], "Map"), (["letters"], "Set"), (["power", "3"], "BigInt")]
)
def test_a_symbol_keeps_its_type_in_a_later_batch(slim, call, kind):
    slim.assign("kept", "it", *call)
    assert slim.call("it", "kind", "$kept") == kind


def test_a_static_method_can_make_the_instance(slim):
    assert slim.make("other", "Sample.named", "second") == "OK"
    assert slim.call("other", "label") == "second"


def test_a_symbol_inside_text_shows_its_object(slim):
    slim.assign("kept", "it", "letters")
    assert slim.call("it", "later", "in $kept") == "in [a, b]"


@pytest.mark.parametrize("name", ["old.Whole", "old.parts.Part"])
def test_commonjs_modules_load(slim, name):
    assert slim.make("other", name) == "OK"


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (["Broken"], "Broken.js: SyntaxError"),
        (["Needy"], "absent.js"),
        (["Absent"], "Could not find class Absent"),
        (["Sample.none"], "returned undefined"),
        (["Sample"], "takes 0 arguments"),
        (["Probe", "surplus"], "takes 1 argument"),
    ],
)
def test_a_failed_make_names_its_cause(slim, make, cause):
    assert cause in message(slim.make("other", *make))


def test_a_missing_folder_is_named_in_the_table(tmp_path):
    with Server([BINARY, "--worker", worker_command(tmp_path / "absent")]) as server:
        assert f"no fixture folder {tmp_path}/absent" in server.make("it", "Probe")
