"""Runs the Python adapter's black-box tests on the oldest and the newest Python."""

import os
import re
import subprocess

import pytest
from support.toolchains import conda_program

from acceptance.fitnesse import ROOT

# By the name of the file, the test or its parameter.
SELECTION = "python or waferslim or pdb or test_lookup or test_symbols or test_inspect"
LINTERS = {"mypy", "ruff", "msgpack-types", "types-psutil"}


def packages():
    """Without their pins, so that each Python gets the newest release that supports it."""
    names = re.findall(r"(?m)^(.+)==", (ROOT / "requirements-dev.txt").read_text())
    return [name for name in names if name not in LINTERS]


@pytest.mark.slow
@pytest.mark.timeout(1800)
@pytest.mark.parametrize("version", ["3.9", None], ids=["oldest", "newest"])
def test_the_python_adapter(version, tmp_path):
    subprocess.run([conda_program("python", version), "-m", "venv", tmp_path], check=True)
    python = tmp_path / "bin/python"
    subprocess.run([python, "-m", "pip", "install", "--quiet", *packages()], check=True)
    pytest_flags = ["-q", "-p", "no:cacheprovider", "-m", "not slow", "-k", SELECTION]
    result = subprocess.run(
        [python, "-m", "pytest", *pytest_flags, "tests"],
        cwd=ROOT,
        env={**os.environ, "VIRTUAL_ENV": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout + result.stderr
