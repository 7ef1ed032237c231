"""Watches the processes that a test started."""

import contextlib
import os
import resource
import time
import uuid
from pathlib import Path


def eventually(condition, patience=20):
    deadline = time.monotonic() + patience
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.005)
    return True


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] not in "ZX"
    except OSError:
        return False


def peak_memory(pid):
    """In bytes."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) << 10


def cap_memory_and_time():
    resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))


class Family:
    """Every process that descends from those started with `environment`, even an orphan."""

    def __init__(self, temporary_folder):
        self.temporary_folder = temporary_folder
        self._mark = uuid.uuid4().hex
        self.environment = {**os.environ, "FAMILY": self._mark, "TMPDIR": str(temporary_folder)}

    def members(self):
        found = []
        for path in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if self._mark.encode() in (path / "environ").read_bytes():
                    found.append(int(path.name))
        return found

    def is_gone_within(self, seconds):
        """No process and no temporary file is left."""
        return eventually(
            lambda: not self.members() and not any(self.temporary_folder.iterdir()), seconds
        )
