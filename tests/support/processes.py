"""Watches the processes that a test started."""

import contextlib
import os
import resource
import time
import uuid
from pathlib import Path

import psutil


def eventually(condition, patience=20):
    deadline = time.monotonic() + patience
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.01)
    return True


def _require_process_list():
    """Where processes are hidden, as without /proc, every leak check would pass."""
    assert os.getpid() in psutil.pids(), "The tests cannot see processes here, not even their own."


def is_running(pid):
    _require_process_list()
    try:
        return psutil.Process(int(pid)).status() not in (psutil.STATUS_ZOMBIE, psutil.STATUS_DEAD)
    except psutil.NoSuchProcess:
        return False


def peak_memory(pid):
    """In bytes."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) << 10


def cap_memory_and_time():
    resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))


class Family:
    """Finds all processes started with `environment`, and their descendants, by a mark in it."""

    def __init__(self, temporary_folder):
        self.temporary_folder = temporary_folder
        self._mark = uuid.uuid4().hex
        self.environment = {**os.environ, "FAMILY": self._mark, "TMPDIR": str(temporary_folder)}

    def members(self):
        _require_process_list()
        found = []
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error):
                if process.environ().get("FAMILY") == self._mark:
                    found.append(process.pid)
        return found

    def is_gone_within(self, seconds):
        """No process and no temporary file is left."""
        return eventually(
            lambda: not self.members() and not any(self.temporary_folder.iterdir()), seconds
        )
