"""A bash may start before its instance is made, or only at the first call. Fixtures cannot tell."""

import os
import signal
import time

import psutil
from support import shell as shell_support
from support.processes import eventually, is_running
from support.shell import children_of

shell = shell_support.shell

PID = "pid() { slim_return $$; }\n"


def bashes(server):
    [worker] = children_of(server.process.pid)
    return [child.pid for child in psutil.Process(worker).children() if child.name() == "bash"]


def test_instances_that_are_never_called_need_no_bash(shell):
    server = shell(PID)
    assert server.batch(*(["make", f"p{n}", "Probe"] for n in range(20))) == ["OK"] * 20
    assert len(bashes(server)) == 1
    assert len({server.call(f"p{n}", "pid") for n in range(20)}) == 20


def test_an_instance_has_the_file_as_it_was_when_it_was_made(shell):
    server = shell("word() { echo old; }")
    server.batch(["make", "edited", "Probe"], ["make", "deleted", "Probe"])
    (server.fixtures / "probe.sh").write_text("word() { echo new; }")
    assert server.call("edited", "word") == "old"
    (server.fixtures / "probe.sh").unlink()
    assert server.call("deleted", "word") == "old"


def test_a_top_level_and_a_start_up_file_run_once_as_each_instance_is_made(shell, tmp_path):
    (tmp_path / "start-up").write_text("echo >>started")
    with_start_up = shell(PID, env={**os.environ, "BASH_ENV": "start-up"})
    with_start_up.batch(*(["make", f"p{n}", "Probe"] for n in range(3)))
    with_start_up.call("p0", "pid")
    assert (tmp_path / "started").read_text() == "\n" * 4

    shell(PID + "echo >>loaded").batch(*(["make", f"p{n}", "Probe"] for n in range(3)))
    assert (tmp_path / "loaded").read_text() == "\n" * 4


def test_seconds_count_from_the_making_of_the_instance(shell):
    server = shell("age() { echo $SECONDS; }")
    server.batch(["make", "p", "Probe"], ["call", "p", "age"], ["make", "old", "Probe"])
    time.sleep(3)
    assert server.make("young", "Probe") == "OK"
    assert int(server.call("young", "age")) < 3 <= int(server.call("old", "age"))


def test_killing_idle_shells_costs_no_later_instance(shell):
    server = shell(PID)
    server.batch(["make", "p", "Probe"], ["call", "p", "pid"])
    killed = bashes(server)
    for bash in killed:
        os.kill(bash, signal.SIGKILL)
    assert eventually(lambda: not any(map(is_running, killed)))
    assert server.make("q", "Probe") == "OK"
    assert is_running(int(server.call("q", "pid")))


def test_a_timeout_in_a_later_instance_ends_its_orphans(shell, tmp_path):
    server = shell("hang() { (sleep 60 & echo $! >orphan); sleep 60; }", "-s", "1")
    assert "TIMED_OUT" in server.batch(["make", "p", "Probe"], ["call", "p", "hang"])[1]
    assert eventually(lambda: not is_running(int((tmp_path / "orphan").read_text())))


def test_the_runtime_is_not_in_a_fixtures_environment(shell):
    assert shell("count() { env | grep -c _slim_; }").call("p", "count") == "0"
