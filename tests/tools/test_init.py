"""What `init` writes. acceptance/test_install.py runs it under FitNesse."""

import os
import shlex
import shutil
import subprocess

import pytest
from support.commands import slim_bridge


def tree(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def printed_command(result):
    return next(line.strip() for line in result.stdout.splitlines() if line.startswith("  "))


@pytest.mark.parametrize("language", ["python", "perl", "shell"])
def test_the_fixture_gives_what_the_page_expects(language, tmp_path, bridge):
    result = slim_bridge("init", language, cwd=tmp_path)
    assert (result.returncode, result.stderr) == (0, "")
    assert printed_command(result) == "./run-fitnesse"
    page = (tmp_path / "FitNesseRoot/DiscountTest.wiki").read_text()
    assert f"{{slim-bridge --{language} %p}}" in page

    server = bridge(f"--{language}", tmp_path / "fixtures")
    assert server.make("table", "Discount") == "OK"
    rows = [line.replace("|", " ").split() for line in page.splitlines() if line[:1] == "|"][2:]
    assert len(rows) == 3
    for total, due in rows:
        server.call("table", "setOrderTotal", total)
        assert server.call("table", "amountDue") == due


@pytest.mark.parametrize("name", ["my shop", "café", "it's $HOME {a,b} !x", "-x", "a/b/c/", "~"])
def test_the_printed_command_names_the_script_in_any_folder(name, tmp_path):
    command = printed_command(slim_bridge("init", "shell", "--", name, cwd=tmp_path))
    result = subprocess.run(
        ["bash", "-c", f"{command} --nonsense"], cwd=tmp_path, capture_output=True
    )
    assert b"run-fitnesse: usage:" in result.stderr
    assert (tmp_path / shlex.split(command)[0]).samefile(tmp_path / name / "run-fitnesse")


@pytest.mark.parametrize(
    "obstacle",
    ["run-fitnesse", "fixtures/Discount.sh", "FitNesseRoot/DiscountTest.wiki", "fixtures"],
)
@pytest.mark.parametrize("is_link", [False, True])
def test_nothing_is_written_if_anything_is_in_the_way(obstacle, is_link, tmp_path):
    path = tmp_path / obstacle
    path.parent.mkdir(exist_ok=True)
    path.symlink_to(tmp_path / "nowhere") if is_link else path.write_text("mine")
    before = tree(tmp_path)
    result = slim_bridge("init", "shell", tmp_path)
    assert result.returncode == 1
    assert f"in the way: {path}." in result.stderr
    assert tree(tmp_path) == before


def test_a_failed_write_leaves_nothing(tmp_path):
    result = slim_bridge("init", "shell", tmp_path / "new" / ("x" * 300))
    assert result.returncode == 1 and "cannot write" in result.stderr
    assert tree(tmp_path) == {}


def test_it_adds_to_an_existing_wiki(folder):
    project = folder({"FitNesseRoot/FrontPage.wiki": "mine", "fixtures/Other.sh": "mine"})
    before = tree(project)
    assert slim_bridge("init", "Shell", project).returncode == 0
    assert before.items() < tree(project).items()


def test_it_says_what_the_language_lacks(tmp_path):
    result = slim_bridge("init", "perl", tmp_path, env={**os.environ, "PATH": str(tmp_path)})
    assert "Mend this first" in result.stdout and "apt install perl" in result.stdout


@pytest.mark.parametrize(
    ("programs", "remedy"), [([], "needs Java"), (["java", "dirname"], "Install Maven")]
)
def test_the_script_says_what_it_lacks(programs, remedy, tmp_path):
    slim_bridge("init", "shell", tmp_path)
    for program in programs:
        (tmp_path / program).symlink_to(shutil.which("false" if program == "java" else program))
    result = subprocess.run(
        [tmp_path / "run-fitnesse"], env={"PATH": str(tmp_path)}, capture_output=True, text=True
    )
    assert result.returncode == 1 and remedy in result.stderr
