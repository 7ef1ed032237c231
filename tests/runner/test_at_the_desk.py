"""`--watch` and `--debug`, with the test as the person at the terminal."""

import pytest
from support.commands import Terminal
from support.project import FAILING, PASSING, script

WAITING = "Watching for changes"
CTRL_C = "\x03"


@pytest.fixture
def at_desk(project):
    root = project.folder / "FitNesseRoot"
    environment = {**project.environment, "NO_COLOR": "1"}
    return lambda *words: Terminal("test", "--root", root, *words, environment=environment)


def next_run(terminal):
    """The lines that each page gets as it ends."""
    lines = terminal.expect(WAITING).split("Ctrl-C ends it.")[-1].strip().split("\r\n\r\n")[0]
    return [line.split()[1].removeprefix("Shop.") for line in lines.splitlines()]


def test_watch_runs_the_pages_that_an_edit_affects_failed_first(project, at_desk):
    project.pages(Steps=PASSING, Test1="!include Steps\n", Test2=PASSING, Test3=FAILING)
    with at_desk("--watch") as terminal:
        assert next_run(terminal) == ["Test1", "Test2", "Test3"]
        project.pages(Steps=PASSING + "Edited.\n")
        assert next_run(terminal) == ["Test1"]
        project.pages(Unrelated="Prose.", Test4=PASSING)
        assert next_run(terminal) == ["Test4"]
        project.pages(SetUp=PASSING)
        assert next_run(terminal) == ["Test3", "Test1", "Test2", "Test4"]
        terminal.type(CTRL_C)
        assert terminal.status() == 130


def test_watch_sees_fixtures_change_and_outlasts_an_error(project, at_desk):
    project.pages(OneTest="!|script|Pot|\n|check|size|2|\n")
    fixture = "class Pot:\n    def size(self):\n        return {}\n"
    project.write("fixtures/pot.py", fixture.format(1))
    with at_desk("--watch", "Shop.OneTest") as terminal:
        assert "Failed in" in terminal.expect(WAITING)
        project.write("draft", fixture.format("1 + 1")).rename(project.folder / "fixtures/pot.py")
        assert "Passed in" in terminal.expect(WAITING)
        (project.folder / "FitNesseRoot/Shop/OneTest.wiki").unlink()
        assert "slim-bridge: " in terminal.expect(WAITING)
        project.pages(OneTest=FAILING)
        assert "Failed in" in terminal.expect(WAITING)


def test_watch_is_not_set_off_for_ever_by_what_the_tests_write(project, at_desk):
    project.pages(OneTest="!path .\n" + script("jot|ran"), TwoTest=PASSING)
    with at_desk("--watch", "--html", project.folder / "report.html") as terminal:
        assert next_run(terminal) == next_run(terminal) == ["OneTest", "TwoTest"]
        project.pages(TwoTest=FAILING)
        assert next_run(terminal) == ["TwoTest"]


def test_debug_stops_at_a_python_breakpoint_with_no_time_limit(project, at_desk):
    project.configure(SLIM_FLAGS="-s 0.2")
    project.pages(OneTest=script("check|pause|42"))
    with at_desk("--debug") as terminal:
        terminal.expect("(Pdb)")
        terminal.type("p __import__('time').sleep(0.5) or answer + 1\n")
        terminal.expect("43")
        terminal.type("c\n")
        assert terminal.status() == 0


@pytest.mark.parametrize(("key", "noted"), [("c", ["later", "two"]), ("q", [])])
def test_debug_opens_a_post_mortem(project, at_desk, key, noted):
    project.pages(Test1=script("fail|no tea", "jot|later"), Test2=script("jot|two"))
    with at_desk("--debug") as terminal:
        assert "ValueError: no tea" in terminal.expect("(Pdb)")
        terminal.type("p reason.upper()\n")
        terminal.expect("NO TEA")
        terminal.type(f"{key}\n")
        terminal.expect("Failed in")
        assert (terminal.status(), project.noted()) == (1, noted)


@pytest.mark.parametrize(("key", "status"), [("c", 0), ("q", 1)])
def test_debug_stops_at_a_perl_breakpoint(project, at_desk, key, status):
    project.configure(COMMAND_PATTERN="slim-bridge --perl %p")
    source = "sub size { my $size = 21; $DB::single = 1;\n return $size }"
    project.write("fixtures/Pot.pm", f"package Pot; sub new {{ bless {{}} }} {source} 1;")
    project.pages(OneTest="!|script|Pot|\n|check|size|21|\n")
    with at_desk("--debug") as terminal:
        assert "Pot::size" in terminal.expect("DB<")
        terminal.type("p $size * 2\n")
        terminal.expect("42")
        terminal.type(f"{key}\n")
        terminal.expect("1 page")
        assert terminal.status() == status


def test_ctrl_c_with_no_debugger_open_ends_a_debug_run(project, at_desk):
    project.pages(Test1=script("say|ready", "sleep|600"), Test2=script("jot|two"))
    with at_desk("--debug") as terminal:
        terminal.expect("ready")
        terminal.expect("1 not run", repeating=CTRL_C)
        assert terminal.status() == 130
