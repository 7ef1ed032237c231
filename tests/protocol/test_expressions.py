"""JavaScript between backticks, in the arguments of real calls."""

import shutil

import psutil
import pytest
from support.commands import slim_bridge
from support.processes import eventually, is_running
from support.slim import BINARY, Server, message
from support.workers import SERVING

PYTHON = """
    from decimal import Decimal

    class StopTest(Exception):
        pass

    class Owner:
        first_name = "Ann"

    class Cart:
        postage = Decimal("2.50")

        def __init__(self, total: int = 21):
            self.total, self.owner, self.calls = total, Owner(), 0

        def plus(self, amount: int):
            self.calls += 1
            return self.total + amount

        def is_same(self, other):
            return other is self

        def lines(self):
            return [{"name": "tea", "price": 2.5}, {"name": "cup", "price": 4}]

        def broken(self):
            raise KeyError("no such item")

        def stop(self):
            raise StopTest("enough")

        def echo(self, value):
            return value

        def describe(self, value):
            return repr(value)
"""
PERL = """
    package Till;
    use v5.36;
    sub new ($class) { bless {}, $class }
    sub tax_on ($self, $amount) { $amount / 10 }
    sub rates ($self) { +{ low => 5, high => [ 10, 20 ] } }
    1;
"""


@pytest.fixture
def shop(bridge, folder):
    fixtures = folder({"cart.py": PYTHON, "Till.pm": PERL})
    server = bridge("--python", fixtures, "--perl", fixtures)
    results = server.batch(
        ["make", "scriptTableActor", "Till"],
        ["callAndAssign", "till", "scriptTableActor", "getFixture"],
        ["make", "scriptTableActor", "Cart"],
        ["callAndAssign", "cart", "scriptTableActor", "getFixture"],
        ["make", "p", "$cart"],
        ["callAndAssign", "lines", "p", "lines"],
        ["callAndAssign", "count", "p", "plus", "-18"],
        ["assign", "typed", "3"],
        ["assign", "hash", "<table><tr><td>key</td><td>a&lt;b</td></tr></table>"],
    )
    assert not [result for result in results if result.startswith("__EXCEPTION__")]
    return server


def assert_gives(server, cases):
    results = server.batch(*(["call", "p", "describe", cell] for cell in cases))
    assert dict(zip(cases, results)) == cases


def test_symbols_are_variables_and_a_whole_expression_keeps_its_type(shop):
    cases = {
        "$`count * 2`": "6",
        "$`count / 2`": "1.5",
        "$`count > 2`": "True",
        "$`typed + 1`": "'31'",
        "$`Number(typed) + 1`": "4",
        "$`hash.key + hash.size()`": "'a<b1'",
        "$`hash.absent`": "None",
        "$`lines.size()`": "2",
        "$`lines.map(line => line.price * count)`": "[7.5, 12]",
        "$`({name: lines[0].name})`": "{'name': 'tea'}",
        "a$`1+1`b $count": "'a2b 3'",
    }
    assert_gives(shop, cases)


def test_objects_of_any_language_show_their_members(shop):
    cases = {
        "$`cart.total * 2`": "42",
        "$`cart.postage + 1`": "3.5",
        "$`cart.plus('4')`": "25",
        "$`cart.owner.firstName`": "'Ann'",
        "$`cart.isSame(cart)`": "True",
        "$`till.taxOn(cart.plus(4)) * 2`": "5",
        "$`till.rates.high[1]`": "'20'",
    }
    assert_gives(shop, cases)
    assert shop.call("p", "isSame", "$`cart`") == "true"


def test_expressions_work_wherever_symbols_do(shop):
    results = shop.batch(
        ["make", "q", "$`'Ca' + 'rt'`", "$`count * 10`"],
        ["callAndAssign", "fresh", "q", "plus", "$`count`"],
        ["call", "q", "describe", [["$`fresh + 1`"]]],
        ["call", "q", "cloneSymbol", "$`fresh + 2`"],
    )
    assert results == ["OK", "33", "[[34]]", "35"]


def test_each_expression_is_evaluated_once_and_in_its_turn(shop):
    calls = [["call", "p", "plus", "$`cart.plus(0) * 0 + cart.calls`"]] * 3
    assert shop.batch(*calls) == ["23", "25", "27"]
    shop.call("p", "unknown", "$`cart.plus(0)`")
    assert shop.call("p", "calls") == "7"


def test_a_mistake_gives_its_text_and_is_logged(shop):
    text = "Unable to evaluate: cart.totl; the object has no attribute totl and no method totl()"
    assert shop.call("p", "echo", "$`cart.totl`") == text
    assert text in shop.log
    assert text in message(shop.call("p", "plus", "$`cart.totl`"))


def test_a_fixtures_exception_cannot_be_hidden(shop):
    result = shop.call("p", "echo", "$`try { cart.broken() } catch { 1 }`")
    assert message(result) == "KeyError: 'no such item'"


def test_nothing_executes_after_a_stop(shop):
    stopping = ["call", "p", "plus", "$`try { cart.stop() } catch { cart.plus(1) }`"]
    (result,) = shop.batch(stopping, ["call", "p", "plus", "1"])
    assert result.startswith("__EXCEPTION__:ABORT_SLIM_TEST:")
    assert shop.call("p", "calls") == "1"


@pytest.mark.parametrize(
    "source, cause",
    [
        ("for (;;);", "it ran for more than 2 seconds"),
        ("/(a+)+b/.test('a'.repeat(99))", "it ran for more than 2 seconds"),
        ("'x'.repeat(2e8)", "it needs more than 128 MiB of memory"),
        ("(f = () => f() + 1)()", "its calls nest too deeply"),
        ("a = []; a.push(a); a", "a value holds itself"),
    ],
)
def test_a_limit_fails_one_cell(shop, source, cause):
    results = shop.batch(["call", "p", "echo", f"$`{source}`"], ["call", "p", "echo", "$`count`"])
    assert cause in message(results[0])
    assert results[1] == "3"
    assert shop.bye() == 0


def test_there_is_no_way_to_files_or_the_network(shop, tmp_path):
    names = "require process std os print console fetch XMLHttpRequest WebSocket load Java"
    assert_gives(shop, {f"$`typeof {name}`": "'undefined'" for name in names.split()})
    module = tmp_path / "module.js"
    module.write_text("cart.plus(1)")
    assert "Unable to evaluate" in shop.call("p", "echo", f"$`import('{module}')`")
    assert "Unable to evaluate" in shop.call("p", "echo", "$`cart.__class__.__init__`")
    assert shop.call("p", "calls") == "1"


def engines(server):
    children = psutil.Process(server.process.pid).children()
    return [child for child in children if child.cmdline()[1:] == ["expression_engine"]]


def evaluate(server, source):
    results = server.batch(["make", "p", "kit.Box"], ["call", "p", "echo", f"$`{source}`"])
    return results[1]


def keep_busy(server, engine, *sources):
    spent = engine.cpu_times().user
    server.send(*(["call", "p", "echo", f"$`{source}`"] for source in sources))
    assert eventually(lambda: engine.cpu_times().user > spent + 0.03)


def test_one_engine_starts_on_first_use_and_ends_with_the_session(shop):
    assert engines(shop) == []
    assert shop.call("p", "echo", "$`1`") == "1"
    (engine,) = engines(shop)
    assert shop.call("p", "echo", "$`throw null`").endswith("; it threw null")
    assert engines(shop) == [engine]
    assert shop.bye() == 0 and eventually(lambda: not is_running(engine.pid))


@pytest.mark.parametrize("source", ["[].reverse.call({length:2**53-1})", "for (;;) 3n**600000n"])
def test_work_that_no_interrupt_reaches_ends_with_its_time(source, bridge):
    daemon = bridge(*SERVING["python"], "-d", transport="tcp")
    assert evaluate(daemon, "1") == "1"
    (engine,) = engines(daemon)
    assert "it ran for more than 2 seconds" in message(evaluate(daemon, source))
    assert not is_running(engine.pid)
    assert evaluate(daemon, "2") == "2"
    (engine,) = engines(daemon)
    daemon.disconnect()
    assert eventually(lambda: not is_running(engine.pid))


def test_a_busy_engine_dies_with_the_server(box):
    assert evaluate(box, "1") == "1"
    (engine,) = engines(box)
    keep_busy(box, engine, "[].reverse.call({length:2**53-1})")
    box.process.kill()
    assert eventually(lambda: not is_running(engine.pid))


def test_an_engine_that_is_killed_fails_no_cell_but_its_own(box):
    assert evaluate(box, "1") == "1"
    (idle,) = engines(box)
    idle.kill()
    assert eventually(lambda: not is_running(idle.pid))
    assert evaluate(box, "2") == "2"
    (busy,) = engines(box)
    keep_busy(box, busy, "for (;;);", "3")
    busy.terminate()
    failed, later = box.receive()
    assert "engine failed: it was killed by SIGTERM" in message(failed) and later == "3"


def test_a_server_whose_file_has_been_removed_still_evaluates(tmp_path):
    binary = tmp_path / "slim-bridge"
    shutil.copy(BINARY, binary)
    with Server([binary, *SERVING["python"]]) as server:
        binary.unlink()
        assert evaluate(server, "1 + 1") == "2"


def test_the_engines_command_typed_by_hand_is_refused():
    result = slim_bridge("expression_engine")
    assert result.returncode == 1 and "only slim-bridge itself" in result.stderr


def test_a_fixture_that_handles_symbols_gets_an_expressions_own_arguments(shop):
    shop.batch(["assign", "SLIM_AGENT_FIXTURE_HANDLES_SYMBOLS", r".*\.echo"])
    assert_gives(shop, {"$`cart.echo('tea')`": "'tea'"})


def test_a_lost_object_fails_only_the_expressions_that_use_it(bridge):
    server = bridge(*SERVING["python"], "--restart-workers")
    make = ["make", "p", "kit.Box"]
    server.batch(make, ["callAndAssign", "cart", "p", "itself"], ["make", "t", "Trouble", "exit"])
    _, unused, used = server.batch(
        make,
        ["call", "p", "echo", "$`({cart: 'my cart'}).cart`"],
        ["call", "p", "echo", "$`try { cart } catch { 1 }`"],
    )
    assert unused == "my cart" and "exited with status 3" in message(used)
