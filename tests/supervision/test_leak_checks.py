"""The leak checks can find a leak."""

import os
import signal
import subprocess

import psutil
import pytest
from support.processes import eventually, is_running


def test_an_orphan_in_a_session_of_its_own_is_found(family):
    script = ["sh", "-c", "sleep 60 >&- & echo $!"]
    orphan = int(subprocess.check_output(script, env=family.environment, start_new_session=True))
    assert eventually(lambda: family.members() == [orphan]) and is_running(orphan)
    os.kill(orphan, signal.SIGKILL)
    assert family.is_gone_within(10) and eventually(lambda: not is_running(orphan))


def test_a_temporary_file_is_found(family):
    subprocess.run(["mktemp"], env=family.environment, check=True)
    assert not family.is_gone_within(0)


def test_the_checks_fail_where_processes_cannot_be_seen(family, monkeypatch):
    monkeypatch.setattr(psutil, "pids", list)
    for check in (family.members, lambda: is_running(os.getpid())):
        with pytest.raises(AssertionError, match="cannot see processes"):
            check()
