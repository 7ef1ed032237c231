"""What `slim-bridge test` says, in its four formats."""

import base64
import html.parser
import xml.etree.ElementTree as ET

import pytest
from support.commands import Terminal
from support.project import FAILING, PASSING, script

FILES = ("--junit", "out/junit.xml", "--html", "out/report.html")

# All that Jenkins's junit-10.xsd allows on the elements that we write.
JUNIT_ATTRIBUTES = {
    "testsuites": {"name", "time", "tests", "failures", "errors"},
    "testsuite": {"name", "time", "tests", "failures", "errors", "skipped"},
    "testcase": {"name", "time", "classname"},
    "failure": {"message", "type"},
    "error": {"message", "type"},
    "skipped": {"message", "type"},
    "system-out": set(),
}


class Html(html.parser.HTMLParser):
    def __init__(self, project):
        super().__init__()
        self.source = (project.folder / "out/report.html").read_text(encoding="utf-8")
        self.tags, self.text = [], ""
        self.feed(self.source)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def assert_shows(result, lines):
    assert lines.replace("\n" + " " * 8, "\n").strip("\n") in result.stdout, result.stdout


def test_a_wrong_cell_reads_like_a_compilers_error(project):
    table = "|desk.Fees|\n|grams|fee?|\n|500  |600 |\n|1000 |999 |\n"
    project.pages(CartTest=f"Fees by weight.\n\n\n{table}", FineTest=script("say|unseen"))
    result = project.test()
    assert_shows(
        result,
        """
        FAIL Shop.CartTest  1 right, 1 wrong
        PASS Shop.FineTest  0 right

        FAIL Shop.CartTest  1 right, 1 wrong
          --> FitNesseRoot/Shop/CartTest.wiki:7:8
         5 | |grams|fee?|
         7 | |1000 |999 |
           |        ^^^ expected 999, got 600
        """,
    )
    assert result.stdout.endswith("2 pages: 1 failed, 1 passed. 1 right, 1 wrong.\n")
    assert "unseen" not in result.stdout
    assert "unseen" in project.test("-v").stdout
    assert "PASS" not in project.test("-q").stdout
    (failure,) = result.pages["CartTest"]["failures"]
    assert [failure[key] for key in ("line", "column", "expected", "actual")] == [
        7,
        8,
        "999",
        "600",
    ]


def test_a_failure_names_the_rows_that_led_to_it(project):
    project.pages(ScenarioLibrary="|scenario|say _|word|\n|check|echo|@word|tea|\n")
    project.pages(Steps=script("say tea", "say coffee"), OneTest="\n!include Steps\n")
    result = project.test()
    (failure,) = result.pages["OneTest"]["failures"]
    places = [(it["file"].split("/")[-1], it["line"]) for it in [failure, *failure["callers"]]]
    assert places == [("ScenarioLibrary.wiki", 2), ("Steps.wiki", 3), ("OneTest.wiki", 1)]
    assert_shows(
        result,
        """
           |                   ^^^ expected tea, got coffee
          ::: FitNesseRoot/Shop/Steps.wiki:3:2
         3 | |say coffee|
           |  ---------- called from here
        """,
    )


def test_missing_and_surplus_rows_make_a_table(project):
    project.pages(OneTest="|query:desk.Stock|\n|name|count|\n|tea|3|\n|mate|7|\n")
    assert_shows(
        project.test(),
        """
         4 | |mate|7|
           |  ^^^^^^ 1 missing row, 1 surplus row
           |                 | name   | count |
           | missing, line 4 | mate   | 7     |
           | surplus         | oolong | 12    |
        """,
    )


def test_long_text_is_shown_as_a_difference(project):
    long = "tea " * 50
    project.pages(OneTest=script(f"check|echo|{long}cup|{long}pot"))
    project.pages(TwoTest="|script|Desk|\n|check|decode|a\\nb\\nc|!-a\nB\nc-!|\n")
    result = project.test()
    assert f"| - …{'tea ' * 10}pot\n   | + …{'tea ' * 10}cup\n   | {' ' * 43}^\n" in result.stdout
    assert "|   a\n   | - B\n   | + b\n   |   c\n" in result.stdout


def test_an_exception_has_its_traceback_once_and_the_pages_output(project):
    project.pages(OneTest=script("say|about to", "fail|no tea"))
    result = project.test()
    assert "^^^^ ValueError: no tea" in result.stdout
    assert result.stdout.count("raise ValueError(reason)") == 1
    assert "  Output:\n   | about to\n" in result.stdout


@pytest.mark.parametrize(
    ("row", "hint"),
    [
        ("check|echo|!-TeaPot-!|TeaPot", "link"),
        ("check|echo|a b|a  b", "white space"),
        ("ensure|echo|1", "true"),
    ],
)
def test_a_classic_puzzle_is_explained(project, row, hint):
    project.pages(OneTest=script(row).removeprefix("!"))
    (line,) = [line for line in project.test().stdout.splitlines() if "= hint:" in line]
    assert hint in line


def test_an_error_that_repeats_is_shown_once(project):
    project.pages(OneTest="|Nothing|\n|a|b?|\n" + "|1|2|\n" * 3)
    result = project.test()
    assert result.stdout.count("no instance") == 1
    assert "and the same in 5 more cells" in result.stdout
    assert len(result.pages["OneTest"]["failures"]) == 7


def test_a_flood_is_cut_short_unless_it_is_asked_for(project):
    project.pages(OneTest=script("say lines|400000", *["check|echo|a|b"] * 30))
    result = project.test()
    assert len(result.stdout.splitlines()) < 250
    assert "10 more failures" in result.stdout and "line 399999" in result.stdout
    page = result.pages["OneTest"]
    assert len(page["failures"]) == 30
    assert page["output"].startswith("line 0\n") and "bytes left out]\nline " in page["output"]
    assert project.test("-v").stdout.count("expected b, got a") == 30


def test_a_terminal_gets_a_bar_and_colour(project):
    project.pages(Test1=FAILING, Test2=script("sleep|1"))
    with Terminal("test", "--root", project.folder / "FitNesseRoot", kind="xterm") as terminal:
        before = terminal.expect("expected b, got a")
        assert terminal.status() == 1
    assert "1/2" in before and "1 failed" in before and "\x1b[31m" in before
    assert "PASS" not in before


def test_junit_has_a_case_for_each_page(project):
    project.pages(Test1=script("say|fine"), Test2=script("say|hello", "check|echo|a|b"))
    project.pages(Test3=script("fail|oops"), Test4=script("stop suite"), Test5=PASSING)
    project.pages(Test6="!define TEST_SYSTEM {fit}\n")
    project.test(*FILES)
    root = ET.parse(project.folder / "out/junit.xml").getroot()
    assert [it.tag for it in root.iter() if set(it.attrib) - JUNIT_ATTRIBUTES[it.tag]] == []
    cases = {case.get("name"): case for case in root.iter("testcase")}
    firsts = [case[0].tag for case in cases.values()]
    assert firsts[:3] + firsts[4:] == ["system-out", "failure", "error", "skipped", "error"]
    assert (root.get("tests"), root.get("failures")) == ("6", str(firsts.count("failure")))
    failure, output = cases["Shop.Test2"]
    assert failure.get("message") == "FitNesseRoot/Shop/Test2.wiki:3:15: expected b, got a"
    assert "|check|echo|a|b|" in failure.text
    assert output.text == "hello\n"


def test_html_has_failures_first_with_prose_colours_and_folded_scenarios(project):
    library = "|scenario|say _|word|\n|check|echo|@word|tea|\n\n|scenario|never called|\n"
    project.pages(ScenarioLibrary=library)
    project.pages(Test1=f"'''Bold''' prose.\n{script('say tea')}", Test2=script("say coffee"))
    project.test(*FILES)
    page = Html(project)
    assert page.text.index("1 failed, 1 passed") < page.text.index("Shop.Test2")
    assert page.text.index("Shop.Test2") < page.text.index("Shop.Test1")
    assert "<b>Bold</b> prose." in page.source
    assert "<td class=fail>tea <i>expected, but got</i> <samp>coffee" in page.source
    assert page.source.count("<details open><summary>Steps") == 1
    assert page.source.count("<details><summary>Steps") == 1
    assert "never called" not in page.text


def test_html_embeds_each_picture_under_files_once_and_no_other(project):
    project.write("FitNesseRoot/files/shots/a b.png", "a picture")
    project.write("FitNesseRoot/files/logo.png", "a logo")
    project.write("private.png", "private")
    cells = ["files/shots/a%20b.png", "files/../../private.png", "files/none.png"]
    shown = script(*[f'show|echo|<img src="{cell}"/>' for cell in cells])
    project.pages(Test1=shown, Test2=f"{shown}\n|comment|\n|!img http://files/logo.png|\n")
    project.test(*FILES)
    page = Html(project)
    embedded = [base64.b64encode(it).decode() for it in (b"a picture", b"a logo", b"private")]
    assert [page.source.count(it) for it in embedded] == [1, 1, 0]
    assert [tag for tag, _ in page.tags].count("img") == 5


def test_text_stays_text_in_every_format(project):
    odd = r"<script>alert(1)</script>]]>&\x1b]0;title\x07\x00\x9b\uffff\x22"
    prose = '!-<script>alert(2)</script><img src="http://localhost/a.png" onerror="x()">'
    prose += '<a href="javascript:x()">a</a><style>*{display:none}</style></article><!---!\n'
    rows = [f"say|{odd}", f"check|decode|{odd}|\x1b[2J", f"show|decode|{odd}", f"fail|{odd}"]
    project.pages(OneTest=script(*rows) + prose, TwoTest=FAILING)
    result = project.test("-v", *FILES)
    assert not set(result.stdout) & set("\x1b\x07\x00\x9b")
    assert r"\u{1b}]0;title" in result.stdout
    assert result.pages["OneTest"]["failures"][0]["actual"].endswith('\x00\x9b\uffff"')
    junit = ET.parse(project.folder / "out/junit.xml")
    assert "<script>alert(1)</script>]]>&" in junit.find(".//system-out").text
    page = Html(project)
    tags = [tag for tag, _ in page.tags]
    assert (tags.count("script"), tags.count("style"), tags.count("article")) == (0, 1, 2)
    assert not {"src", "href", "onerror"} & {name for _, them in page.tags for name in them}
    assert "<script>alert(1)</script>" in page.text and "Shop.TwoTest" in page.text
