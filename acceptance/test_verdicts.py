"""`slim-bridge test` must send what FitNesse sends, and mark and count as it does."""

import pytest

from acceptance import upstream
from acceptance.example import EXAMPLES, SUITE
from acceptance.verdicts import generator, theirs
from acceptance.verdicts.case import PIPES, SERVER, Case
from acceptance.verdicts.comparison import Comparison
from acceptance.verdicts.verdict import read_log

pytestmark = pytest.mark.timeout(600)

DIRECT_PAGES = [page for page in upstream.TARGET_PAGES if not page.nested]


@pytest.fixture
def case(tmp_path):
    return Case(tmp_path)


def agreement(case, *arguments, **options):
    theirs.record(case, *arguments, **options)
    comparison = Comparison().add_case(case)
    assert comparison.differences == []
    return comparison


def test_the_wiki_in_the_jar(case):
    case.wiki.unpack(case.wiki.folder)
    comparison = agreement(case, ["FitNesse"])
    assert comparison.refused == {}
    assert comparison.tally["pages"] == 415
    assert comparison.tally["pass marks"] > 10 * comparison.tally["fail marks"] > 0


@pytest.mark.parametrize("server", ["java", "python"])
def test_the_direct_pages_of_the_slim_suite_with_a_real_server(case, server):
    upstream.write_suite(
        upstream.unpack(case.wiki.folder), "DirectSuite", [page.name for page in DIRECT_PAGES]
    )
    (case.wiki.folder / "plugins.properties").unlink()
    variables = {**PIPES, "COMMAND_PATTERN": f"{SERVER} --relay {upstream.pattern(server)}"}
    # Java's SetUp fixture starts an inner FitNesse.
    with upstream.inner_port_lock():
        comparison = agreement(case, ["DirectSuite"], variables, learn=False)
    assert comparison.refused == {}
    pages = read_log(case.fitnesse_log("DirectSuite")).pages
    results = {page.name.removeprefix(f"{upstream.SUITE}."): page for page in pages}
    assert len(DIRECT_PAGES) == 60
    assert upstream.differences(DIRECT_PAGES, results) == {}


def test_the_examples(case):
    case.wiki.copy(EXAMPLES, case.wiki.folder)
    for page in case.wiki.root.rglob("*.wiki"):
        page.write_text(
            page.read_text().replace("{slim-bridge ", f"{{{SERVER} --relay slim-bridge ")
        )
    comparison = agreement(case, [SUITE], PIPES, learn=False)
    assert comparison.refused == {}
    assert comparison.tally["instructions"] > comparison.tally["pass marks"] > 100
    assert comparison.tally["fail marks"] == comparison.tally["error marks"] == 0


def test_a_generated_wiki(case):
    generator.generate(case.wiki.folder, 300, seed=1)
    comparison = agreement(case, generator.TARGETS, learn=False)
    assert comparison.tally["pages"] > 300
    assert comparison.tally["pages given up"] > 0
    assert min(comparison.tally[f"{mark} marks"] for mark in ("fail", "ignore", "error")) > 100
    assert len(comparison.refused) < 10, comparison.refused


def test_a_seed_always_gives_the_same_wiki(tmp_path):
    def files(name, seed):
        generator.generate(tmp_path / name, 20, seed)
        return [file.read_bytes() for file in sorted((tmp_path / name).rglob("*.wiki"))]

    assert files("first", 1) == files("again", 1) != files("other", 2)


def test_a_strangers_wiki_keeps_its_variables_and_loses_what_could_run(case, tmp_path):
    source = tmp_path / "source"
    (source / "FitNesseRoot/Old").mkdir(parents=True)
    (source / "plugins").mkdir()
    (source / "plugins.properties").write_text("Plugins=a.B,\\\n  c.D\nSHOP=tea\n")
    (source / "FitNesseRoot/New.wiki").write_text("---\nWikiImport\n  Source: a\nTest\n---\n")
    old = "<properties><WikiImport>\n<Source>a</Source></WikiImport><Test/></properties>"
    (source / "FitNesseRoot/Old/properties.xml").write_text(old)
    case.copy_pages(source)
    assert (case.wiki.folder / "plugins.properties").read_text().split() == ["SHOP=tea"]
    assert (case.wiki.root / "New.wiki").read_text() == "---\nTest\n---\n"
    assert (case.wiki.root / "Old/properties.xml").read_text() == "<properties><Test/></properties>"
    assert not (case.wiki.folder / "plugins").exists()


def test_the_comparison_finds_each_kind_of_difference(case):
    """Pages are edited after FitNesse has run them, as if the runner misread them."""
    edits = {
        "A": ("|check|echo|1|1|", "|check|echo|2|2|"),
        "B": ("|check|echo|3|3|", "|check|echo|3|3|"),
        "C": ("|check|echo|4|4|\n|check|echo|5|0|", "|check|echo|4|0|\n|check|echo|5|5|"),
        "D": ("|check|echo|6|6|", "|check|echo|6|6|\n|check|echo|6|6|"),
        "E": ("|check|echo|7|7|", "|check|echo|7|7|"),
        "F": ("|start|", "|note|"),
        "G": ("|note|", "|note|"),
    }
    case.wiki.write("Edited", "", "Suite")
    for name, (before, _) in edits.items():
        case.wiki.write(f"Edited.{name}", f"|script|\n{before}\n")
    assert agreement(case, ["Edited"], learn=False).tally["pages"] == len(edits)
    for name, (_, after) in edits.items():
        case.wiki.write(f"Edited.{name}", f"|script|\n{after}\n")
    differences = Comparison().add_case(case).differences
    found = [(each.page, each.what.partition(" (")[0]) for each in differences]
    assert sorted(found) == [
        ("Edited.A", "frame 1, instruction 1"),
        ("Edited.C", "table 1, row 2, column 4"),
        ("Edited.D", "frame 1, instruction 2"),
        ("Edited.F", "the end of the page"),
        ("Edited.F", "the page after Edited.F, in the run of Edited"),
    ]


def test_pages_saved_in_both_formats_and_a_formula_in_preformatted_text(case):
    case.wiki.write("Corners", "!define a {1}\n", "Suite")
    case.wiki.write("Corners.Formula", "{{{${=1=}}}}\n|script|\n|echo|${a}|\n!define a (2)\n")
    # FitNesse takes the twin that the system lists first, so several are needed to meet both.
    for name in (f"Corners.Twin{number}Test" for number in range(8)):
        case.wiki.write(name, "|script|new|\n")
        case.wiki.path(name).with_suffix("").mkdir()
        (case.wiki.path(name).with_suffix("") / "content.txt").write_text("|script|old|\n")
    assert agreement(case, ["Corners"], learn=False).tally["pages"] == 9
