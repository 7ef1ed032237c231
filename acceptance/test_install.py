"""Each way to install, from nothing to a green page, with no checkout left to lean on."""

import contextlib
import os
import re
import shutil
import subprocess
import sys
import urllib.request
import uuid
import zipfile
from pathlib import Path

import pytest
from support.processes import eventually
from support.slim import free_port

from acceptance.fitnesse import BINARY, ROOT, jar

# The first install compiles every dependency.
pytestmark = pytest.mark.timeout(1800)

LANGUAGES = ["python", "perl", "shell"]
GREEN = re.compile(r"R:3 +W:0 +I:0 +E:0 +DiscountTest")

# The commands are a user's own. Only the time that optimising takes is saved.
BUILD_SETTINGS = {
    "CARGO_TARGET_DIR": str(ROOT / "target/install"),
    "CARGO_PROFILE_RELEASE_OPT_LEVEL": "0",
    "CARGO_PROFILE_RELEASE_LTO": "off",
}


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
    # Only dependencies may be shared: from a git URL, cargo would reuse the last build of ours.
    ours = ["-p", "slim-bridge", "-p", "bridge-protocol", "-p", "shell-adapter"]
    run("cargo", "clean", "--release", *ours, cwd=ROOT, env=environment)
    run(*command, env=environment)


def new_users_environment(folder):
    """No virtual environment, no slim-bridge on PATH, and no adapter unpacked yet."""
    folders = os.environ["PATH"].split(os.pathsep)
    unaware = [path for path in folders if not Path(path, "../pyvenv.cfg").exists()]
    unaware = [path for path in unaware if not Path(path, "slim-bridge").exists()]
    kept = {name: os.environ[name] for name in os.environ.keys() - {"VIRTUAL_ENV", "PYTHONPATH"}}
    return {**kept, "PATH": os.pathsep.join(unaware), "XDG_CACHE_HOME": str(folder / "cache")}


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


@pytest.mark.parametrize("source", ["checkout", "git", "wheel"])
def test_pip_install(source, tmp_path):
    programs = tmp_path / "my env/bin"
    run(sys.executable, "-m", "venv", programs.parent)
    pip = [programs / "python", "-m", "pip"]
    with checkout(tmp_path) as copy:
        if source == "wheel":
            build(*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, copy)
        else:
            build(*pip, "install", copy if source == "checkout" else f"git+{copy.as_uri()}")
    if source == "wheel":
        [wheel] = tmp_path.glob("*.whl")
        names = zipfile.ZipFile(wheel).namelist()
        module = ROOT / "adapters/python/src/slim_bridge"
        expected = {f"slim_bridge/{path.name}" for path in module.iterdir() if path.is_file()}
        assert {name for name in names if not name.startswith("slim_bridge-")} == expected
        run(*pip, "install", wheel)

    assert_green_pages(
        programs / "slim-bridge", LANGUAGES if source == "checkout" else ["python"], tmp_path
    )
    (tmp_path / "typed.py").write_text(
        "import slim_bridge\nstop: type[Exception] = slim_bridge.StopTest\n"
    )
    run(programs / "python", "typed.py", cwd=tmp_path)
    mypy = [sys.executable, "-m", "mypy", "--strict", "--python-executable", programs / "python"]
    run(*mypy, "typed.py", cwd=tmp_path)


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
