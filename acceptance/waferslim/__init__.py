"""The real waferslim 1.0.2, as a peer to compare with."""

from __future__ import annotations

import shutil
import subprocess
import sys
from pathlib import Path

from acceptance.fitnesse import tool

VERSION = "1.0.2"
# FitNesse refuses waferslim's greeting unless a page lowers its demands.
VARIABLES = {"SLIM_VERSION": "0.1"}


def fetch() -> Path:
    """The folder that holds the `waferslim` package, fetched with pip on first use."""

    def download(staging: Path) -> None:
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"]
        wanted = ["--python-version", "3.1", f"waferslim=={VERSION}"]
        subprocess.run([*pip, *wanted], cwd=staging, check=True)
        shutil.unpack_archive(next(staging.iterdir()), staging)

    return tool(f"waferslim-{VERSION}", download)


def server_command(syspath: str | Path) -> list[str]:
    """Starts it on loopback once a port is added. It has no pipe mode."""
    python = ["env", f"PYTHONPATH={fetch()}", sys.executable]
    return [*python, "-m", "waferslim.server", "-i", "127.0.0.1", "--syspath", str(syspath)]
