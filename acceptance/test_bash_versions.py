"""The shell adapter's tests, under the oldest and the newest bash that the manual names."""

import os
import subprocess
import sys

import pytest
from support.slim import ROOT
from support.toolchains import conda_program


@pytest.mark.slow
@pytest.mark.timeout(900)
@pytest.mark.parametrize("version", ["4.4", None], ids=["oldest", "newest"])
def test_the_shell_tests_pass(version, tmp_path):
    (tmp_path / "bash").symlink_to(conda_program("bash", version))
    environment = {**os.environ, "PATH": f"{tmp_path}:{os.environ['PATH']}"}
    found = subprocess.check_output(["bash", "-c", "echo $BASH_VERSION"], env=environment)
    assert found.decode().startswith(version or "")
    tests = [sys.executable, "-m", "pytest", "-q", f"--basetemp={tmp_path}/tests", "tests/shell"]
    run = subprocess.run(tests, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout
