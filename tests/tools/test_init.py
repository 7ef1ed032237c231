"""What `init` writes. acceptance/test_install.py runs it from each kind of installation."""

import os
import subprocess

import pytest
from support.commands import slim_bridge
from support.slim import BINARY


def tree(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def printed_commands(result):
    """The lines that run the page."""
    return result.stdout.split("Run the page:\n")[1].split("\n\n")[0]


@pytest.mark.parametrize("language", ["python", "perl", "shell"])
def test_the_page_passes_with_the_settings_of_the_root_page(language, tmp_path):
    environment = {**os.environ, "PATH": f"{BINARY.parent}:{os.environ['PATH']}"}
    result = slim_bridge("init", language, cwd=tmp_path, env=environment)
    assert (result.returncode, result.stderr) == (0, "")
    assert printed_commands(result) == "  slim-bridge test"
    assert f"{{slim-bridge --{language} %p}}" in (tmp_path / "FitNesseRoot/_root.wiki").read_text()
    assert "PASS DiscountTest  3 right" in slim_bridge("test", cwd=tmp_path).stdout


@pytest.mark.parametrize("name", ["my shop", "café", "it's $HOME {a,b} !x", "-x", "a/b/c/", "~"])
def test_the_printed_commands_work_for_any_folder(name, tmp_path):
    commands = printed_commands(slim_bridge("init", "shell", "--", name, cwd=tmp_path))
    printed = subprocess.check_output(["bash", "-ec", commands], cwd=tmp_path, text=True)
    assert "PASS DiscountTest" in printed


@pytest.mark.parametrize(
    "obstacle",
    ["fixtures/Discount.sh", "FitNesseRoot/DiscountTest.wiki", "fixtures"],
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


def test_it_adds_to_an_existing_wiki_and_leaves_its_settings_alone(folder):
    project = folder({"FitNesseRoot/FrontPage.wiki": "mine", "fixtures/Other.sh": "mine"})
    before = tree(project)
    assert slim_bridge("init", "Shell", project).returncode == 0
    assert before.items() < tree(project).items()
    assert not (project / "FitNesseRoot/_root.wiki").exists()
    assert "PASS DiscountTest" in slim_bridge("test", cwd=project).stdout


def test_git_ignores_the_test_history_unless_the_user_has_rules_there(tmp_path):
    slim_bridge("init", "shell", tmp_path / "new")
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    history = "new/FitNesseRoot/files/testResults/DiscountTest/1.xml"
    assert subprocess.run(["git", "check-ignore", "-q", history], cwd=tmp_path).returncode == 0
    own = tmp_path / "old/FitNesseRoot/.gitignore"
    own.parent.mkdir(parents=True)
    own.write_text("mine")
    assert slim_bridge("init", "shell", tmp_path / "old").returncode == 0
    assert own.read_text() == "mine"


def test_it_says_what_the_language_lacks(tmp_path):
    result = slim_bridge("init", "perl", tmp_path, env={**os.environ, "PATH": str(tmp_path)})
    assert "Mend this first" in result.stdout and "apt install perl" in result.stdout
