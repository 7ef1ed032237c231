"""Each way to install, from nothing to a green page."""

import contextlib
import os
import re
import shutil
import subprocess
import sys
import urllib.request
import uuid
import venv
import zipfile
from pathlib import Path

import pytest
from support.processes import eventually
from support.slim import free_port

from acceptance.fitnesse import BINARY, ROOT, jar

LANGUAGES = ["python", "perl", "shell"]
GREEN = re.compile(r"R:3 +W:0 +I:0 +E:0 +DiscountTest")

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
    """No virtual environment, no slim-bridge on PATH, and no adapter unpacked yet."""
    folders = os.environ["PATH"].split(os.pathsep)
    others = [path for path in folders if not Path(path, "../pyvenv.cfg").exists()]
    others = [path for path in others if not Path(path, "slim-bridge").exists()]
    kept = {name: os.environ[name] for name in os.environ.keys() - {"VIRTUAL_ENV", "PYTHONPATH"}}
    return {**kept, "PATH": os.pathsep.join(others), "XDG_CACHE_HOME": str(folder / "cache")}


def init(binary, language, folder, environment):
    """Gives the commands that it prints: to run the page, and to serve it."""
    printed = run(binary, "init", language, f"my {language} café", cwd=folder, env=environment)
    assert "Mend this first" not in printed, printed
    return [line.strip() for line in printed.splitlines() if line.startswith("  ")]


def assert_green_pages(binary, languages, folder, **variables):
    environment = {**new_users_environment(folder), "FITNESSE_JAR": str(jar()), **variables}
    for language in languages:
        command, _ = init(binary, language, folder, environment)
        assert GREEN.search(run("sh", "-c", command, cwd=folder, env=environment))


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


def test_the_first_run_fetches_fitnesse_in_any_locale_and_a_red_page_fails(tmp_path):
    environment = {**new_users_environment(tmp_path), "LC_ALL": "C"}
    environment.pop("FITNESSE_JAR", None)
    command, _ = init(BINARY, "shell", tmp_path, environment)
    printed = run("sh", "-c", command, cwd=tmp_path, env=environment)
    assert "Fetching FitNesse" in printed and GREEN.search(printed)

    [page] = tmp_path.glob("*/FitNesseRoot/DiscountTest.wiki")
    page.write_text(page.read_text().replace("225", "226"))
    red = subprocess.run(command, shell=True, cwd=tmp_path, env=environment, capture_output=True)
    assert red.returncode == 1 and b"W:1" in red.stdout and b"Fetching" not in red.stdout


def test_the_script_runs_a_named_page_and_fails_without_a_test(tmp_path):
    environment = {**new_users_environment(tmp_path), "FITNESSE_JAR": str(jar())}
    command, _ = init(BINARY, "shell", tmp_path, environment)
    [root] = tmp_path.glob("*/FitNesseRoot")
    (root / "DiscountTest").mkdir()
    (root / "DiscountTest/MyTest.wiki").write_text("|script|discount|\n")
    (root / "DiscountTest/RedTest.wiki").write_text("|script|absent|\n")
    (root / "Prose.wiki").write_text("No test.\n")
    options = {"shell": True, "cwd": tmp_path, "env": environment, "capture_output": True}
    for page, status, shown in [
        ("DiscountTest.MyTest", 0, b"1 Tests"),
        ("DiscountTest.RedTest", 1, b"The run failed"),
        ("Prose", 1, b"found no test page"),
        ("Absent", 1, b"There is no page Absent"),
    ]:
        result = subprocess.run(f"{command} {page}", **options)
        assert result.returncode == status and shown in result.stdout + result.stderr


def test_the_second_command_serves_the_wiki_on_loopback(tmp_path):
    environment = {**new_users_environment(tmp_path), "FITNESSE_JAR": str(jar())}
    _, command = init(BINARY, "shell", tmp_path, environment)
    port = free_port()
    browser = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def press_test():
        with contextlib.suppress(OSError):
            return browser.open(f"http://127.0.0.1:{port}/DiscountTest?test").read().decode()

    log = tmp_path / "log"
    with log.open("w") as output:
        shell = ["sh", "-c", f"exec {command} {port}"]
        server = subprocess.Popen(shell, cwd=tmp_path, env=environment, stderr=output)
    try:
        assert eventually(press_test, patience=90)
        assert "3 right, 0 wrong, 0 ignored, 0 exceptions" in press_test()
        assert "(loopback only)" in log.read_text()
    finally:
        server.terminate()
        server.wait()
