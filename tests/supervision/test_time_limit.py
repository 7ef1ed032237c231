import time

import pytest
from support.processes import is_running
from support.slim import message

COUNT = ["call", "t", "count"]
ADAPTERS = ["python", "perl", "shell"]


@pytest.mark.parametrize("language", ADAPTERS)
@pytest.mark.parametrize("how", ["sleep", "busy", "read", "child"])
def test_only_the_slow_call_times_out_and_state_is_kept(trouble, how):
    server = trouble("-s", "1")
    earlier_child = server.call("t", "startChild")
    before, error, *after = server.batch(COUNT, ["call", "t", "hang", how], COUNT, COUNT)
    assert [before, *after] == ["1", "2", "3"]
    assert "message:<<TIMED_OUT 1>>" in error and "ABORT" not in error
    assert "timed out after 1 seconds, at " in message(error) and "rouble." in message(error)
    assert is_running(earlier_child)


@pytest.mark.parametrize(
    ("language", "how"),
    [(language, how) for language in ("python", "perl") for how in ("catch", "deaf")]
    + [("worker", "busy")],
)
def test_a_call_that_does_not_yield_is_killed(trouble, family, how):
    server = trouble("-s", "1")
    before, error = server.batch(COUNT, ["call", "t", "hang", how], COUNT)
    assert before == "1" and error.startswith("__EXCEPTION__:ABORT_SLIM_SUITE:")
    assert "did not yield" in message(error) and "message:<<TIMED_OUT 1>>" in error
    assert family.members() == [server.process.pid]


@pytest.mark.parametrize("language", ["shell"])
def test_a_shell_loop_that_ignores_failures_still_ends(trouble):
    assert "TIMED_OUT 1" in trouble("-s", "1").call("t", "hang", "catch")


def test_each_calls_time_starts_when_that_call_does(trouble):
    server = trouble("-s", "1.5")
    time.sleep(0.6)
    assert server.batch(*[["call", "t", "nap", "0.4"]] * 5) == ["rested"] * 5


@pytest.mark.parametrize("language", ["python", "perl"])
def test_a_slow_method_in_an_expression_is_interrupted_too(trouble):
    server = trouble("-s", "1")
    server.batch(
        ["make", "scriptTableActor", "Trouble"], ["callAndAssign", "it", "t", "getFixture"]
    )
    error, counted = server.batch(["call", "t", "mirror", "$`it.nap(30)`"], COUNT)
    assert "TIMED_OUT 1" in error and counted == "1"
