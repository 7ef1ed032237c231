"""The wiki on disk: pages as people save them, the ways to name them, and plug-ins."""

import zipfile

import pytest
from support.commands import slim_bridge
from support.project import PASSING, script

PAGE = "---\nTest\n---\nCafé prose.\n" + script("check|echo|thé|thé")
SERVICES = "META-INF/services/fitnesse.plugins.PluginFeatureFactory"


def listed(project, *words, cwd="."):
    result = slim_bridge("test", "--list", *words, cwd=project.folder / cwd)
    return result.stdout.split() if result.returncode == 0 else result.stderr


def test_pages_run_however_they_were_saved(project):
    forms = {
        "Clean": PAGE.encode(),
        "Windows": PAGE.replace("\n", "\r\n").encode("utf-8-sig"),
        "Unicode": PAGE.replace("\n", "\r\n").encode("utf-16"),
        "NoFinalNewline": PAGE.rstrip().encode(),
        "Tabs": PAGE.replace("|thé|thé|", "|\tthé\t|thé\t|\t").encode(),
        "LatinProse": PAGE.encode().replace("Café".encode(), "Café".encode("latin-1")),
        "LowerCase": PAGE.replace("Test", "test: Yes").encode(),
        "Thé vert": PAGE.encode(),
    }
    for name, content in forms.items():
        project.write(f"FitNesseRoot/Shop/{name}.wiki", "").write_bytes(content)
    project.write("FitNesseRoot/Shop/Old/content.txt", PASSING)
    properties = project.write("FitNesseRoot/Shop/Old/properties.xml", "")
    properties.write_bytes("<properties>\r\n<Test/>\r\n</properties>".encode("utf-8-sig"))
    result = project.test()
    assert result.returncode == 0, result.stdout
    assert {name: page["right"] for name, page in result.pages.items()} == dict.fromkeys(
        [*forms, "Old"], 1
    )


@pytest.mark.parametrize(
    ("target", "cwd"),
    [
        (".Shop.Back.OldTest", "."),
        ("shop.back.oldtest", "."),
        ("FitNesseRoot/Shop/Back/OldTest/content.txt", "."),
        ("FitNesseRoot/Shop/Back/OldTest/", "."),
        ("../FitNesseRoot/Shop/Back.wiki", "fixtures"),
        ("OldTest", "FitNesseRoot/Shop/Back"),
        (".", "FitNesseRoot/Shop/Back"),
    ],
)
def test_a_target_is_a_name_or_a_path(project, target, cwd):
    project.pages(OtherTest=PASSING, Back="")
    project.write("FitNesseRoot/Shop/Back/OldTest/content.txt", PASSING)
    assert listed(project, target, cwd=cwd) == ["Shop.Back.OldTest"]


def test_a_mistyped_target_gets_a_near_name(project):
    project.pages(CartTest=PASSING)
    assert "did you mean Shop.CartTest?" in listed(project, "Shop.CratTest")
    assert "did you mean Shop.CartTest?" in listed(project, "CartTest")
    assert "fixtures/ is not in the wiki" in listed(project, "fixtures/")


def test_with_no_target_each_test_page_is_chosen_once_and_none_of_the_manual(project):
    project.pages(CartTest=PASSING, SkippedTest="---\nPrune\n---\n")
    project.write(
        "FitNesseRoot/RerunLastFailures_Shop-CartTest.wiki", "!see [[it][.Shop.CartTest]]\n"
    )
    project.write("FitNesseRoot/FitNesse/ManualTest.wiki", PASSING)
    project.write("FitNesseRoot/files/page.html", "<table><tr><td>a</td></tr></table>")
    assert listed(project) == ["Shop.CartTest"]
    assert listed(project, "Shop.SkippedTest") == ["Shop.SkippedTest"]


def test_symbolic_links_in_a_loop_come_to_an_end(project):
    links = "---\nSymbolicLinks\n Up: .Shop\n Itself: .Shop.Back.Itself\n---\n"
    project.pages(CartTest=PASSING, Back=links)
    assert listed(project) == ["Shop.Back.Up.CartTest", "Shop.CartTest"]


def test_a_page_that_cannot_be_read_stops_the_run(project):
    project.write("FitNesseRoot/Shop/Old/content.txt", PASSING)
    project.write("FitNesseRoot/Shop/Old/properties.xml", "<properties><Test/>")
    result = project.test()
    assert result.returncode == 2
    assert "cannot read FitNesseRoot/Shop/Old/properties.xml" in result.stderr


@pytest.mark.parametrize(
    ("text", "status", "cause"),
    [
        ("!define A {${A}}\n" + script("echo|${A}"), 1, "the variable A refers to itself"),
        ("text\n!include OneTest\n", 1, "the page Shop.OneTest refers to itself"),
        (PASSING + "check|echo|a|b|\n", 1, "does not start with `|`"),
        (PASSING + "\n  |import|\n", 1, "is indented"),
        ("!include OneTset\n", 1, "did you mean .Shop.OneTest?"),
        ("text\n|echo|!today (zzzz)|\n", 2, "--with-fitnesse"),
        ("text\n|echo|${java.version}|\n", 2, "--with-fitnesse"),
    ],
)
def test_a_page_that_cannot_be_read_exactly_never_passes(project, text, status, cause):
    project.pages(OneTest=text)
    result = project.test()
    assert result.returncode == status
    assert cause in result.stdout + result.stderr
    assert "Shop/OneTest.wiki:" in result.stdout + result.stderr


def test_bars_in_prose_and_code_are_no_fault(project):
    project.pages(OneTest=PASSING + "#|a|b|\nThe |x| of it\n{{{\n  |a|b|\n}}}\n * |a|b|\n")
    assert project.test().returncode == 0


def test_front_matter_that_is_not_closed_is_named(project):
    project.pages(OneTest=PASSING, Cart="---\nTest\n" + PASSING)
    assert "Shop/Cart.wiki:1:1: FitNesse would not run this page" in listed(project)


def test_a_plug_in_that_adds_tables_is_refused_at_its_line(project):
    project.pages(OneTest=PASSING)
    project.write("plugins.properties", "Theme=bootstrap\n")
    assert project.test().returncode == 0
    project.write("plugins.properties", "Theme=bootstrap\nSlimTables = mine:a.MyTable\n")
    result = project.test()
    assert (result.returncode, result.names) == (2, [])
    assert "plugins.properties:2" in result.stderr
    assert "--with-fitnesse" in result.stderr
    assert project.test("--without-plugins").returncode == 0


@pytest.mark.parametrize(("method", "status"), [("getDefaultTheme", 0), ("registerSlimTables", 2)])
def test_a_plug_in_in_a_jar_counts_only_if_it_can_change_a_result(project, method, status):
    project.pages(OneTest=PASSING)
    with zipfile.ZipFile(project.write("plugins/a.jar", ""), "w", zipfile.ZIP_DEFLATED) as jar:
        jar.writestr(SERVICES, "# a comment\na.Factory\n")
        jar.writestr("a/Factory.class", f"fitnesse/plugins/PluginFeatureFactoryBase {method}")
    assert project.test().returncode == status
