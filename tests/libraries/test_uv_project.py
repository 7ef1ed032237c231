"""The manual's src layout, made by the real uv."""

import os
import subprocess
import sys

import pytest
from support.fixture_tables import script
from support.python_manual import blocks
from support.toolchains import conda_program


@pytest.mark.slow
@pytest.mark.timeout(900)
def test_fixtures_import_the_project_with_no_environment_active(bridge, tmp_path):
    environment = {name: value for name, value in os.environ.items() if name != "VIRTUAL_ENV"}
    path = f"{conda_program('uv').parent}:{os.environ['PATH']}"
    (commands,) = blocks("Test a src layout with uv", "sh")
    for_uv = {**environment, "PATH": path, "UV_PYTHON": sys._base_executable}
    subprocess.run(["sh", "-ec", commands], cwd=tmp_path, env=for_uv, check=True)
    project = tmp_path / "shop"
    (project / "fixtures/home.py").write_text("import shop\nclass Home:\n    file = shop.__file__")
    server = bridge("--python", "fixtures", cwd=project, env=environment)
    assert script(server, "Home", "file") == [str(project / "src/shop/__init__.py")]
