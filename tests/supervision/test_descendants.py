"""Which processes a timeout and a session's end kill, and which they leave alone."""

import os
import signal
import time

import psutil
import pytest
from support.processes import eventually, is_running

ADAPTERS = ["python", "perl", "shell"]
COUNT = ["call", "t", "count"]


def names(family):
    return [psutil.Process(pid).name() for pid in family.members()]


@pytest.mark.parametrize("language", ADAPTERS)
def test_a_timeout_spares_what_earlier_calls_keep_starting(trouble, tmp_path):
    server, statuses = trouble("-s", "1"), tmp_path / "statuses"
    loop = f"while :; do sleep 0.7; echo $? >>'{statuses}'; done >/dev/null 2>&1 &"
    _, error, counted = server.batch(
        ["call", "t", "run", loop], ["call", "t", "hang", "child"], COUNT
    )
    assert "TIMED_OUT 1" in error and counted == "1"
    assert eventually(lambda: statuses.exists() and len(statuses.read_text().split()) >= 3)
    assert set(statuses.read_text().split()) == {"0"}


@pytest.mark.parametrize("language", ADAPTERS)
@pytest.mark.parametrize("script", ["timeout 60 sleep 60", "(sleep 60 &); sleep 60"])
def test_a_timeout_kills_other_process_groups_and_orphans_too(trouble, family, script):
    server = trouble("-s", "1")
    first, error, second = server.batch(COUNT, ["call", "t", "run", script], COUNT)
    assert (first, second) == ("1", "2") and "TIMED_OUT 1" in error and "ABORT" not in error
    assert eventually(lambda: not {"sleep", "timeout"} & set(names(family)), 3)


@pytest.mark.parametrize("ending", ["bye", signal.SIGTERM, signal.SIGKILL])
def test_a_job_in_a_process_group_of_its_own_ends_with_the_session(trouble, family, ending):
    server = trouble()
    server.call("t", "run", "timeout 60 sleep 60 & bash -c 'set -m; sleep 60 &'")
    assert eventually(lambda: names(family).count("sleep") == 2)
    if ending == "bye":
        assert server.bye() == 0
    else:
        # The front end looks for new groups five times a second.
        time.sleep(1 if ending == signal.SIGKILL else 0)
        server.process.send_signal(ending)
    assert family.is_gone_within(3), names(family)


@pytest.mark.parametrize("language", ADAPTERS)
def test_a_daemon_is_left_alone(trouble, family, tmp_path):
    server, file = trouble("-s", "1"), tmp_path / "pid"
    daemon = f"setsid sh -c 'echo $$ >\"{file}\"; exec sleep 60' >/dev/null 2>&1 & sleep 60"
    assert "TIMED_OUT" in server.call("t", "run", daemon)
    assert server.bye() == 0
    pid = int(file.read_text())
    assert family.members() == [pid] and is_running(pid)
    os.kill(pid, signal.SIGKILL)


@pytest.mark.parametrize("language", ["python"])
def test_an_orphan_that_ends_does_not_linger_as_a_zombie(trouble):
    wait = "pid=$(sh -c 'sleep 60 >/dev/null & echo $!'); kill $pid; while kill -0 $pid; do :; done"
    assert trouble("-s", "20").call("t", "run", f"{{ {wait}; }} 2>/dev/null") == "0"
