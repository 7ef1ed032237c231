"""What docs/install.md says of FitNesse's releases, and of its debug mode."""

import html

import pytest
from support.workers import SERVING

from acceptance.example import EXAMPLES, SUITE
from acceptance.fitnesse import ROOT, TRANSPORTS, Counts, Wiki, bridge_pattern

pytestmark = pytest.mark.slow

TOO_OLD, OLDEST, NEWEST = "20191217", "20200108", "20260313"

FIXTURE = """
class Till:
    def mirror(self, text):
        return text

    def total(self):
        raise ValueError("no price for <mug>")
"""

PAGE = "|script|Till|\n|check|mirror|é😀|é😀|\n|total|\n|totla|\n\n|Tll|\n"
MESSAGES = [
    "ValueError: no price for <mug></span>",
    "No Method totla[0] in class till.Till.\nDid you mean total[0]?",
    "Could not find class Tll.\nDid you mean till.Till?",
]


def run_with_errors(folder, version, transport="pipe"):
    """The run, and the messages that its page does not show as we sent them."""
    wiki = Wiki(folder, version)
    wiki.write("TillTest", PAGE)
    (folder / "till.py").write_text(FIXTURE)
    run = wiki.run("TillTest", bridge_pattern("--python", folder), transport=transport)
    shown = html.unescape(run.html)
    return run, [text for text in MESSAGES if f'"error">{text}' not in shown]


def test_the_manual_names_these_releases():
    assert f"FitNesse {OLDEST} to {NEWEST}" in (ROOT / "docs/install.md").read_text("utf-8")


@pytest.mark.parametrize("version", [OLDEST, NEWEST])
@pytest.mark.parametrize("transport", TRANSPORTS)
def test_a_page_shows_our_results_and_messages(tmp_path, version, transport):
    run, garbled = run_with_errors(tmp_path, version, transport)
    assert (run.totals, garbled) == (Counts(right=1, exceptions=3), []), run.html


@pytest.mark.parametrize("version", [OLDEST, NEWEST])
def test_the_example_suite_passes(tmp_path, version):
    run = Wiki.copy(EXAMPLES, tmp_path, version).run(f"{SUITE}.InPython")
    assert (run.exit_code, run.totals) == (0, Counts(right=73)), run.html


def test_the_release_before_the_oldest_garbles_messages(tmp_path):
    run, garbled = run_with_errors(tmp_path, TOO_OLD)
    assert run.totals.right == 1 and garbled


def test_debug_mode_runs_javas_server_whatever_the_command(tmp_path):
    wiki = Wiki(tmp_path)
    wiki.write("JavaTest", "|script|java.util.ArrayList|\n|check|size|0|\n")
    run = wiki.run("JavaTest", bridge_pattern(*SERVING["python"]), variables={"debug": ""})
    assert run.totals == Counts(right=1) and "slim:in-process" in run.log
