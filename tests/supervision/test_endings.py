"""However a session ends, nothing is left of it."""

import signal

import pytest
from support.processes import eventually, is_running
from support.slim import frame
from support.workers import command, plain_worker

# The promise is 2 s. The rest is for a busy machine.
PATIENCE = 3


def start_hanging(trouble, how="sleep"):
    server = trouble()
    server.call("t", "startChild")
    server.send(["call", "t", "hang", how])
    assert eventually(lambda: "hanging" in server.log)
    return server


def test_after_bye_exit_hooks_run_and_children_are_ended(trouble, family, transport):
    server = trouble()
    server.batch(["call", "t", "startChild"], ["call", "t", "sayAtExit", "farewell"])
    assert server.bye() == 0
    assert "farewell" in server.log
    assert family.is_gone_within(PATIENCE)


def test_a_client_vanishes_mid_call(trouble, family, transport):
    start_hanging(trouble).disconnect()
    assert family.is_gone_within(PATIENCE)


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGKILL])
def test_a_signal_mid_call(trouble, family, transport, ending):
    server = start_hanging(trouble, "catch")
    server.process.send_signal(ending)
    assert family.is_gone_within(PATIENCE)
    assert server.process.wait() == -ending
    assert "panicked" not in server.log


def test_many_workers_with_stubborn_children_end_together(bridge, family):
    worker = command("sh", "-c", f"(trap '' TERM; exec sleep 300) & exec {plain_worker()}")
    server = bridge(*["--worker", worker] * 8, env=family.environment)
    assert "NO_CLASS" in server.make("each", "IsAskedForThis")
    assert eventually(lambda: len(family.members()) == 1 + 2 * 8)
    server.disconnect()
    assert family.is_gone_within(PATIENCE)


def test_sigkill_ends_a_child_that_has_outlived_its_worker(trouble, family):
    server = trouble()
    worker = server.call("t", "workerPid")
    server.call("t", "run", "trap '' TERM; exec 3<&- 4>&- 5>&-; sleep 300 &")
    server.write(frame("bye"))
    assert eventually(lambda: not is_running(worker))
    server.process.kill()
    assert family.is_gone_within(PATIENCE)
