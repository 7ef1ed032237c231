"""The real waferslim 1.0.2, as a peer to compare with."""

from __future__ import annotations

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from acceptance.fitnesse import ROOT

VERSION = "1.0.2"
# FitNesse refuses waferslim's greeting unless a page lowers its demands.
VARIABLES = {"SLIM_VERSION": "0.1"}


def fetch() -> Path:
    """The folder that holds the `waferslim` package, fetched with pip on first use."""
    folder = ROOT / ".tools" / f"waferslim-{VERSION}"
    if not folder.exists():
        folder.parent.mkdir(exist_ok=True)
        # The rename is atomic, so a run that races this one never sees half a package.
        with tempfile.TemporaryDirectory(dir=folder.parent) as staging:
            pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"]
            wanted = ["--python-version", "3.1", f"waferslim=={VERSION}"]
            subprocess.run([*pip, *wanted], cwd=staging, check=True)
            shutil.unpack_archive(next(Path(staging).iterdir()), staging)
            try:
                Path(staging, folder.name).rename(folder)
            except OSError:
                if not folder.exists():
                    raise
    return folder


def server_command(syspath: str | Path) -> list[str]:
    """Starts it on loopback once a port is added. It has no pipe mode."""
    python = ["env", f"PYTHONPATH={fetch()}", sys.executable]
    return [*python, "-m", "waferslim.server", "-i", "127.0.0.1", "--syspath", str(syspath)]
