"""Other versions of Python, Perl and bash, from conda-forge."""

import fcntl
import shutil
import subprocess

from support.slim import ROOT


def conda_program(name, version=None, *others):
    """The program's path, the newest if no version is given. Delete .tools to get a newer one."""
    prefix = ROOT / ".tools" / f"{name}-{version or 'newest'}"
    prefix.parent.mkdir(exist_ok=True)
    with open(f"{prefix}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (prefix / "bin" / name).exists():
            assert shutil.which("micromamba"), f"Install micromamba, to fetch {prefix.name} with."
            create = ["micromamba", "create", "-qy", "--override-channels", "-c", "conda-forge"]
            wanted = f"{name}={version}" if version else name
            subprocess.run([*create, "-p", prefix.resolve(), wanted, *others], check=True)
    return prefix / "bin" / name
