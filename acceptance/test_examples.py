import html
import json
import venv

import pytest
from support.commands import slim_bridge

from acceptance.example import EXAMPLES, SUITE
from acceptance.fitnesse import TRANSPORTS, Counts, Wiki, bridge_pattern, jar, server_environment

SHARED_PAGES = {
    "BasketPrice": Counts(right=15),
    "LastItems": Counts(right=6),
    "Parcels": Counts(right=12),
    "PickingList": Counts(right=12),
    "PriceEnquiry": Counts(right=3),
    "Receipt": Counts(right=6),  # Five amounts, and making the fixture.
    "Reservations": Counts(right=11),
    "ShippingFee": Counts(right=8),
}
SUITES = [f"{SUITE}.In{language}" for language in ("Python", "Perl", "Shell")]
EXPECTED = {
    f"{suite}.{page}": counts for suite in SUITES for page, counts in SHARED_PAGES.items()
} | {f"{SUITE}.AllTogether": Counts(right=4)}
del EXPECTED[f"{SUITE}.InShell.Receipt"]  # Shell fixtures have no table tables.

on_both_transports = pytest.mark.parametrize("transport", TRANSPORTS)


@pytest.fixture
def wiki(tmp_path):
    return Wiki.copy(EXAMPLES, tmp_path / "tea shop é")


@on_both_transports
def test_the_shared_pages_score_the_same_in_every_language(wiki, transport):
    run = wiki.run(SUITE, transport=transport)
    assert run.counts == EXPECTED, run.log
    assert run.exit_code == 0
    assert run.log.count("Received 5 of mug\n") == len(SUITES)


def test_a_wrong_expectation_turns_its_page_red_in_every_language(wiki):
    page = wiki.path(f"{SUITE}.InPython.ShippingFee")
    page.write_text(page.read_text().replace("73.90", "73.80"))
    run = wiki.run(SUITE)
    red = {f"{suite}.ShippingFee": Counts(right=7, wrong=1) for suite in SUITES}
    assert run.counts == EXPECTED | red
    assert run.exit_code == len(red)


@pytest.mark.parametrize("flags", [[], ["--with-fitnesse"]])
def test_slim_bridge_test_gives_the_same_counts(wiki, flags):
    environment = {**server_environment(), "FITNESSE_JAR": str(jar())}
    result = slim_bridge("test", "--json", "out.json", *flags, cwd=wiki.folder, env=environment)
    assert result.returncode == 0, result.stdout + result.stderr
    pages = json.loads((wiki.folder / "out.json").read_text())["pages"]
    assert {page["name"]: Counts(*map(page.get, Counts._fields)) for page in pages} == EXPECTED


def failure_shown(wiki, language, interpreter, transport="pipe"):
    """The text of a page that ran with that interpreter, and failed."""
    pattern = bridge_pattern(f"--{language}", "%p", f"--{language}-command", interpreter)
    run = wiki.run(f"{SUITE}.In{language.title()}.Parcels", pattern, transport=transport)
    assert run.exit_code != 0
    assert run.totals.right == 0
    return html.unescape(run.html)


@pytest.mark.parametrize(("language", "transport"), [("python", "pipe"), ("perl", "tcp")])
def test_a_missing_interpreter_shows_the_cause_and_the_remedy(wiki, language, transport):
    shown = failure_shown(wiki, language, "no-such-interpreter", transport)
    assert "no-such-interpreter" in shown
    assert f"--{language}-command" in shown


def test_python_without_msgpack_shows_the_command_that_installs_it(wiki, tmp_path):
    venv.create(tmp_path / "bare", symlinks=True, with_pip=True)
    python = tmp_path / "bare/bin/python"
    assert f"{python} -m pip install msgpack" in failure_shown(wiki, "python", python)


def test_perl_without_messagepack_shows_the_command_that_installs_it(wiki, tmp_path):
    # Hides the library, wherever this machine keeps it.
    (tmp_path / "Bare.pm").write_text('@INC = grep { !-e "$_/Data/MessagePack.pm" } @INC; 1;')
    shown = failure_shown(wiki, "perl", f"perl -I{tmp_path} -MBare")
    assert "cpanm Data::MessagePack" in shown


@on_both_transports
def test_an_unknown_flag_shows_its_cause_in_the_page(wiki, transport):
    pattern = bridge_pattern("--pyhton", "%p")
    exit_code, page = wiki.browse(f"{SUITE}.InPython.Parcels", pattern, transport=transport)
    assert exit_code != 0
    error = html.unescape(page).partition("Unable to start test system")[2].partition("</span>")[0]
    assert "unexpected argument '--pyhton'" in error
    assert "Usage" not in error
