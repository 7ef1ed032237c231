import re
import sys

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
          forgets() { Promise.reject(new Error("forgotten")); return "done"; }
          leavesTimer() { setTimeout(() => { throw new Error("left behind"); }, 1); }
          async waits() { return new Promise((done) => setTimeout(done, 50, "waited")); }
          failsInTimer() { return new Promise(() => setTimeout(() => this.throwsText(), 1)); }
          floods(python) {
            const unblock = "import os; os.set_blocking(1, False); os.set_blocking(2, False)";
            execFileSync(python, ["-c", `${unblock}; os.set_blocking(4, False)`], {
              stdio: [0, 1, 2, "ignore", 4],
            });
            process.stdout.write("@".repeat(1e6));
            console.error("%%".repeat(1e6), "");
            return "x".repeat(1e6);
          }
          floodsAndExits() { console.log("@".repeat(1e6)); process.exit(3); }
          inherits(descriptor) {
            const test = `if [ -e /dev/fd/${descriptor} ]; then printf yes; else printf no; fi`;
            return String(execFileSync("sh", ["-c", test]));
          }
        }
    """,
    "Modern.mjs": "export class Modern {}",
    "Classic.cjs": "module.exports = class Classic {};",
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
    assert re.findall("Probe has no `(.*)`", check.stdout) == ["add"]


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


def test_each_path_line_is_searched(wiki):
    (wiki.folder / "more fixtures").mkdir()
    (wiki.folder / "more fixtures/Extra.mjs").write_text("export class Extra { answer = 42; }")
    with wiki.path(PAGE).open("a") as page:
        page.write("\n!path more fixtures\n!path absent\n\n|Extra|\n|answer?|\n|42|\n")
    run = wiki.run(PAGE)
    assert run.counts == {PAGE: Counts(right=12)}, run.log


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
        (["failsInTimer"], "just text"),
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


@pytest.mark.parametrize(("method", "cause"), [("forgets", "forgotten"), ("leavesTimer", "behind")])
def test_a_failure_that_no_call_waits_for_is_logged_and_blames_none(slim, method, cause):
    first, second = slim.batch(["call", "it", method], ["call", "it", "waits"])
    assert (first in ("done", VOID), second) == (True, "waited")
    assert cause in slim.log


def test_nothing_is_lost_on_pipes_that_a_child_made_non_blocking(slim):
    assert slim.call("it", "floods", sys.executable) == "x" * 10**6
    assert (slim.log.count("@"), slim.log.count("%")) == (10**6, 10**6)


def test_output_before_an_exit_is_whole(slim):
    assert "status 3" in message(slim.call("it", "floodsAndExits"))
    assert slim.log.count("@") == 10**6


def test_npx_is_explained(tmp_path):
    worker = command("npx", "--offline", "--call", worker_command(WORKER / "fixtures"))
    with Server([BINARY, "--worker", worker], cwd=tmp_path) as server:
        assert "a launcher such as npx or sudo drops" in message(server.make("it", "Probe"))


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


@pytest.mark.parametrize("name", ["old.Whole", "old.parts.Part", "Modern", "Classic"])
def test_modules_of_every_kind_load(slim, name):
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
