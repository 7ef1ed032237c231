"""Runs the Python adapter's black-box tests on the oldest and the newest Python."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from acceptance.fitnesse import ROOT

OLDEST = (3, 9)
# Where nothing newer can be fetched, this will do as the newest.
LEAST_NEWEST = (3, 13)

# By the name of the file, the test or its parameter.
SELECTION = "python or waferslim or pdb or test_lookup or test_symbols or test_inspect"


def version_of(python):
    result = subprocess.run([python, "--version"], capture_output=True, text=True)
    found = re.match(r"Python (\d+)\.(\d+)", result.stdout)
    return (int(found[1]), int(found[2])) if found else (0, 0)


def installed_pythons():
    """By version, from PATH and from pyenv."""
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    folders = [*map(Path, os.get_exec_path()), *pyenv.glob("versions/3.*/bin")]
    found = [path for folder in folders for path in folder.glob("python3.*")]
    return {version_of(path): path for path in found if re.fullmatch(r"python3\.\d+", path.name)}


def from_conda_forge(specification, name):
    """Kept in .tools; delete it there to get a newer one."""
    prefix = ROOT / ".tools" / name
    if not (prefix / "bin/python").exists():
        if not shutil.which("micromamba"):
            return None
        create = ["micromamba", "create", "-qy", "--override-channels", "-c", "conda-forge"]
        subprocess.run([*create, "-p", prefix, specification], check=True)
    return prefix / "bin/python"


def oldest():
    python = installed_pythons().get(OLDEST) or from_conda_forge("python=3.9", "python-3.9")
    assert python, "Install Python 3.9 (on PATH, or with pyenv), or micromamba to have it fetched."
    return python


def newest():
    pythons = installed_pythons()
    if fetched := from_conda_forge("python", "python-newest"):
        pythons[version_of(fetched)] = fetched
    assert max(pythons, default=(0, 0)) >= LEAST_NEWEST, (
        "Install Python 3.13 or newer (on PATH, or with pyenv), or micromamba to have it fetched."
    )
    return pythons[max(pythons)]


@pytest.mark.timeout(1800)
@pytest.mark.parametrize("choose", [oldest, newest])
def test_the_python_adapter(choose, tmp_path):
    subprocess.run([choose(), "-m", "venv", tmp_path], check=True)
    python = tmp_path / "bin/python"
    packages = ["msgpack", "pytest", "pytest-timeout"]
    subprocess.run([python, "-m", "pip", "install", "--quiet", *packages], check=True)
    result = subprocess.run(
        [python, "-m", "pytest", "-q", "-p", "no:cacheprovider", "tests", "-k", SELECTION],
        cwd=ROOT,
        env={**os.environ, "VIRTUAL_ENV": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, f"Python {version_of(python)}:\n{result.stdout}{result.stderr}"
