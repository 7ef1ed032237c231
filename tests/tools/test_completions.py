import subprocess

import pytest
from support.commands import slim_bridge


def test_help_shows_the_three_wiki_lines():
    lines = [line.strip() for line in slim_bridge("--help").stdout.splitlines()]
    assert lines[-3:] == [
        "!define TEST_SYSTEM {slim}",
        "!define COMMAND_PATTERN {slim-bridge --python %p}",
        "!path fixtures",
    ]


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish", "elvish", "powershell"])
def test_each_shell_gets_the_commands_and_flags(shell):
    result = slim_bridge("completions", shell)
    assert result.returncode == 0
    assert "replay" in result.stdout and "restart-workers" in result.stdout


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("ins", "inspect"),
        ("init py", "python"),
        ("replay --ses", "--session"),
        ("--rec", "--record"),
    ],
)
def test_bash_completes(typed, offered):
    ask = f"""
        COMP_WORDS=(slim-bridge {typed}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
        function=$(complete -p slim-bridge | sed 's/.*-F //; s/ .*//')
        "$function" slim-bridge "${{COMP_WORDS[COMP_CWORD]}}" "${{COMP_WORDS[COMP_CWORD - 1]}}"
        echo "${{COMPREPLY[@]}}"
    """
    script = slim_bridge("completions", "bash").stdout + ask
    assert subprocess.check_output(["bash", "-c", script], text=True).split() == [offered]


def test_the_manual_page_has_the_flags_and_the_wiki_lines():
    page = slim_bridge("man").stdout
    assert ".TH slim-bridge 1" in page
    assert r"\-\-restart\-workers" in page and "!path fixtures" in page
    assert "replaying" not in page


def test_each_page_that_the_manual_refers_to_can_be_written(tmp_path):
    assert slim_bridge("man", tmp_path / "man1").returncode == 0
    main_page = (tmp_path / "man1/slim-bridge.1").read_text().replace("\\-", "-")
    referred = {line[: -len("(1)")] for line in main_page.splitlines() if line.endswith("(1)")}
    assert "slim-bridge-replay" in referred
    assert {page.stem for page in (tmp_path / "man1").iterdir()} == {"slim-bridge", *referred}
