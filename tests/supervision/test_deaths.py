"""A worker dies: the right cell is blamed, and every earlier result is kept."""

import os
import signal

import pytest
from support.processes import eventually, is_running
from support.slim import message
from support.workers import FIXTURES, SERVING

COUNT = ["call", "t", "count"]
CAUSES = {
    "segfault": "was killed by SIGSEGV",
    "exit": "exited with status 3",
    "kill": "was killed by SIGKILL",
    "memory": "was killed by SIGABRT|exited with status 1",
}
# A shell that dies costs one instance; only a kill takes the shell worker with it.
every_death = pytest.mark.parametrize(
    ("language", "how"),
    [(language, how) for language in SERVING for how in CAUSES if language != "shell"]
    + [("shell", "kill")],
)
both_policies = pytest.mark.parametrize(
    ("flags", "marker"), [([], "ABORT_SLIM_SUITE"), (["--restart-workers"], "ABORT_SLIM_TEST")]
)


def assert_blames(error, marker, how, blamed_call):
    assert error.startswith(f"__EXCEPTION__:{marker}:"), error
    assert any(cause in message(error) for cause in CAUSES[how].split("|")), error
    assert blamed_call in message(error)


@every_death
@both_policies
def test_a_death_amid_a_run_with_a_child_on_the_pipes(trouble, how, flags, marker):
    server = trouble(*flags)
    child = server.call("t", "startChild")
    *earlier, error = server.batch(*[COUNT] * 600, ["call", "t", "crash", how], *[COUNT] * 399)
    assert earlier == [str(count) for count in range(1, 601)]
    assert_blames(error, marker, how, "during the call of crash")
    assert "last words" in message(error) and "last words" in server.log
    assert eventually(lambda: not is_running(child), 2)
    assert "earlier in this run" in message(server.call("t", "count"))
    made, counted = server.batch(["make", "t", "Trouble"], COUNT)
    assert (made, counted) == ("OK", "1") if flags else "earlier in this run" in message(made)
    assert server.bye() == 0


@every_death
def test_a_death_in_a_constructor(trouble, how):
    counted, error = trouble().batch(COUNT, ["make", "u", "Trouble", how], COUNT)
    assert counted == "1"
    assert_blames(error, "ABORT_SLIM_SUITE", how, "during the construction of Trouble")


def kill_idle_worker(server):
    worker = int(server.call("t", "workerPid"))
    os.kill(worker, signal.SIGKILL)
    assert eventually(lambda: not is_running(worker))


@pytest.mark.parametrize("language", ["python"])
def test_a_death_after_the_last_call_is_logged(trouble, transport):
    server = trouble()
    kill_idle_worker(server)
    assert server.bye() == 0
    assert "the Python worker was killed by SIGKILL" in server.log


@both_policies
def test_a_death_between_tables(trouble, transport, flags, marker):
    server = trouble(*flags)
    kill_idle_worker(server)
    (error,) = server.batch(COUNT, COUNT)
    assert_blames(error, marker, "kill", "the call of count")


@both_policies
@pytest.mark.parametrize(
    ("language", "name", "source"),
    [
        ("python", "bomb.py", "import os\nos.kill(os.getpid(), 9)\n"),
        ("perl", "Bomb.pm", "kill 9, $$;\n"),
        ("shell", "Bomb.sh", "kill -9 $PPID\nsleep 300\n"),
    ],
)
def test_a_death_while_loading(trouble, folder, language, name, source, flags, marker):
    server = trouble(f"--{language}", folder({name: source}), *flags)
    assert_blames(server.make("b", "Bomb"), marker, "kill", "during the construction of Bomb")


@pytest.mark.parametrize("language", ["python", "perl"])
def test_exit_is_an_exception_and_state_is_kept(trouble):
    before, error, after = trouble().batch(COUNT, ["call", "t", "leave"], COUNT)
    assert (before, after) == ("1", "2")
    assert "4" in message(error) and "ABORT" not in error


def test_what_survives_a_restart(bridge):
    server = bridge("--python", FIXTURES / "python", "--restart-workers")
    server.batch(
        ["import", "kit"],
        ["assign", "name", "first"],
        ["make", "library1", "Garage", "older"],
        ["make", "library1", "Garage", "$name"],
        ["assign", "name", "second"],
        ["make", "box", "Box"],
        ["callAndAssign", "object", "box", "itself"],
        ["callAndAssign", "number", "box", "double", "2"],
    )
    assert "state was lost" in message(server.make("t", "Trouble", "kill"))
    made, library, plain, lost = server.batch(
        ["make", "box", "Box"],
        ["call", "box", "who"],
        ["call", "box", "echo", "$name $number"],
        ["call", "box", "echo", "$object"],
    )
    assert (made, library, plain) == ("OK", "first", "second 4")
    assert "was killed by SIGKILL" in message(lost) and "ABORT" not in lost
    assert server.log.count("made the library kit.Garage again") == 1


@pytest.mark.parametrize("language", ["worker"])
@pytest.mark.parametrize(
    ("sent", "cause"),
    [
        (b"\0\0\0\2\xc1\xc1", "a message that cannot be read"),
        (b"\0\0\0\6\x81\xa3cat\1", "unknown variant `cat`"),
        (b"\0\0\0\x40\x81", "a truncated message"),
        (b"hello, world", "over the limit"),
        (b"\0\0\0\x0a\x81\xa7missing\x7f", "a reply that nobody asked for"),
        (b"\0\0\0\x12\x81\xa5hello\x81\xa8protocol\1", "a reply that nobody asked for"),
    ],
)
def test_a_worker_that_breaks_the_protocol_is_ended(trouble, sent, cause):
    server = trouble()
    counted, error = server.batch(COUNT, ["call", "t", "sendRaw", sent.hex()], COUNT)
    assert counted == "1" and error.startswith("__EXCEPTION__:ABORT_SLIM_SUITE:")
    assert "broke the worker protocol" in message(error) and cause in message(error)
    assert server.bye() == 0
