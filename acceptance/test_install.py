"""Each way to install, from nothing to a green page."""

import contextlib
import os
import shutil
import subprocess
import sys
import uuid
import venv
import zipfile
from pathlib import Path

import pytest

from acceptance.fitnesse import ROOT

LANGUAGES = ["python", "perl", "shell"]

# The tests run a user's own commands. These settings only make them compile faster.
BUILD_SETTINGS = {
    "CARGO_TARGET_DIR": str(ROOT / "target/install"),
    "CARGO_PROFILE_RELEASE_OPT_LEVEL": "0",
    "CARGO_PROFILE_RELEASE_LTO": "off",
}


def compiles_afresh(test):
    """These take turns, since they share a target folder. The first compiles every dependency."""
    for mark in (pytest.mark.slow, pytest.mark.xdist_group("install"), pytest.mark.timeout(1800)):
        test = mark(test)
    return test


def run(*command, **options):
    result = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8", **options
    )
    assert result.returncode == 0, result.stdout
    return result.stdout


@contextlib.contextmanager
def checkout(folder):
    """A git repository of the present sources, which is gone afterwards."""
    copy = folder / f"slim-bridge-{uuid.uuid4().hex}"
    for name in run("git", "ls-files", "-zco", "--exclude-standard", cwd=ROOT).split("\0"):
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@localhost"]
    for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Copy"]):
        run(*git, *step, cwd=copy)
    yield copy
    cargo_home = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"))
    for clone in [copy, *cargo_home.glob(f"git/*/{copy.name}-*")]:
        shutil.rmtree(clone)


def build(*command):
    environment = {**os.environ, **BUILD_SETTINGS}
    # From a git URL, cargo would otherwise reuse the last build of our own crates.
    ours = ["-p", "slim-bridge", "-p", "bridge-protocol", "-p", "shell-adapter"]
    run("cargo", "clean", "--release", *ours, cwd=ROOT, env=environment)
    run(*command, env=environment)


def new_users_environment(folder):
    """No virtual environment, no slim-bridge or Java on PATH, and no adapter unpacked yet."""
    programs = folder / "programs"
    programs.mkdir()
    folders = os.environ["PATH"].split(os.pathsep)
    others = os.pathsep.join(path for path in folders if not Path(path, "../pyvenv.cfg").exists())
    for name in ["sh", "bash", "perl", "python3"]:
        (programs / name).symlink_to(shutil.which(name, path=others))
    dropped = {"VIRTUAL_ENV", "PYTHONPATH", "JAVA_HOME", "FITNESSE_JAR"}
    kept = {name: os.environ[name] for name in os.environ.keys() - dropped}
    return {**kept, "PATH": str(programs), "XDG_CACHE_HOME": str(folder / "cache")}


def assert_green_pages(binary, languages, folder, **variables):
    """Runs `init`, and then the commands that it prints."""
    options = {"cwd": folder, "env": {**new_users_environment(folder), **variables}}
    for language in languages:
        printed = run(binary, "init", language, f"my {language} café", **options)
        assert "Mend this first" not in printed, printed
        commands = printed.split("Run the page:")[1].split("\n\n")[0]
        assert "PASS DiscountTest  3 right" in run("sh", "-ec", commands, **options)


def new_virtual_environment(folder):
    """Gives its folder of programs, and the command of a pip that installs in it."""
    venv.create(folder / "my env", symlinks=True)
    programs = folder / "my env/bin"
    return programs, [sys.executable, "-m", "pip", "--python", programs / "python"]


def assert_fixtures_can_import_the_typed_module(python, folder):
    (folder / "typed.py").write_text(
        "import slim_bridge\nstop: type[Exception] = slim_bridge.StopTest\n"
    )
    run(python, "typed.py", cwd=folder)
    mypy = [sys.executable, "-m", "mypy", "--strict", "--python-executable", python]
    run(*mypy, "typed.py", cwd=folder)


@pytest.mark.timeout(600)
def test_a_wheel_holds_all_that_is_needed(tmp_path):
    programs, pip = new_virtual_environment(tmp_path)
    # Reuses what `cargo build` compiled, but leaves alone the binary that other tests are running.
    settings = {
        "MATURIN_PEP517_ARGS": "--profile dev",
        "CARGO_BUILD_BUILD_DIR": str(ROOT / "target"),
        "CARGO_TARGET_DIR": str(tmp_path / "target"),
    }
    run(*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT, env={**os.environ, **settings})
    [wheel] = tmp_path.glob("*.whl")
    names = zipfile.ZipFile(wheel).namelist()
    module = ROOT / "adapters/python/src/slim_bridge"
    expected = {f"slim_bridge/{path.name}" for path in module.iterdir() if path.is_file()}
    assert {name for name in names if not name.startswith("slim_bridge-")} == expected

    run(*pip, "install", wheel)
    assert_green_pages(programs / "slim-bridge", LANGUAGES, tmp_path)
    assert_fixtures_can_import_the_typed_module(programs / "python", tmp_path)


@compiles_afresh
@pytest.mark.parametrize("source", ["checkout", "git"])
def test_pip_install(source, tmp_path):
    programs, pip = new_virtual_environment(tmp_path)
    with checkout(tmp_path) as copy:
        build(*pip, "install", copy if source == "checkout" else f"git+{copy.as_uri()}")
    languages = LANGUAGES if source == "checkout" else ["python"]
    assert_green_pages(programs / "slim-bridge", languages, tmp_path)
    assert_fixtures_can_import_the_typed_module(programs / "python", tmp_path)


@compiles_afresh
@pytest.mark.parametrize("source", ["path", "git"])
def test_cargo_install(source, tmp_path):
    with checkout(tmp_path) as copy:
        origin = ["--path", copy] if source == "path" else ["--git", copy.as_uri(), "slim-bridge"]
        build("cargo", "install", "--locked", "--root", tmp_path / "cargo", *origin)
    # Cargo brings no msgpack, so the user's environment must.
    languages = LANGUAGES if source == "path" else ["python"]
    assert_green_pages(
        tmp_path / "cargo/bin/slim-bridge", languages, tmp_path, VIRTUAL_ENV=sys.prefix
    )
