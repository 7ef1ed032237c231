"""`slim-bridge check`: what it reports of a wiki, in every language."""

import shutil
import textwrap

import pytest
from support.commands import slim_bridge
from support.slim import ROOT

# Each constructor and method leaves a file behind.
FIXTURES = {
    "python": (
        "cart.py",
        """
        from pathlib import Path

        class Cart:
            def __init__(self):
                Path("called").touch()

            def set_price(self, price: int):
                Path("called").touch()
                self.price = price

            def add_item(self, name):
                Path("called").touch()

            def total(self):
                self.helper()
                return self.price

            def helper(self):
                Path("called").touch()

            def spare(self):
                Path("called").touch()
        """,
    ),
    "perl": (
        "Cart.pm",
        """
        package Cart;
        use v5.26;
        use experimental 'signatures';
        sub touch () { open my $file, '>', 'called' or die; return }
        sub new ($class) { touch(); return bless {}, $class }
        sub set_price ( $self, $price ) { touch(); $self->{price} = $price; return }
        sub add_item ( $self, $name ) { touch(); return }
        sub total ($self) { $self->helper; return $self->{price} }
        sub helper ($self) { touch(); return }
        sub spare ($self) { touch(); return }
        1;
        """,
    ),
    "shell": (
        "Cart.sh",
        """
        new() { touch called; }
        set_price() { touch called; price=$1; }
        add_item() { touch called; }
        total() { helper; slim_return "$price"; }
        helper() { touch called; }
        spare() { touch called; }
        """,
    ),
}
PAGES = {
    "ScenarioLibrary": "!|scenario|buy|thing|\n|add item|@thing|\n\n!|scenario|idle|\n|total|\n",
    "SetUp": "!|script|Cart|\n|add item|bag|\n",
    "Shared": "!|script|\n|add item|box|\n",
    "OneTest": "!|script|\n|buy|tea|\n|show|add item|cup|\n\n!include Shared\n",
    "TwoTest": "!|Cart|\n|price|total?|\n|3|3|\n|4|4|\n\n!|script|\n|buy|pot|\n",
}
languages = pytest.mark.parametrize("language", FIXTURES)


def shop(project, language, edit=lambda source: source):
    shutil.rmtree(project.folder / "fixtures")
    name, source = FIXTURES[language]
    project.configure(COMMAND_PATTERN=f"slim-bridge --{language} %p")
    project.pages(**PAGES)
    return project.write(f"fixtures/{name}", edit(source))


@languages
def test_a_sound_wiki_passes_and_nothing_is_called(project, language):
    shop(project, language)
    result = project.check("--unused")
    assert (result.returncode, result.places, result.report["unchecked"]) == (0, [], {})
    assert result.report["checked"] == 10 and "No problems in 2 pages" in result.stdout
    unused = [(it["kind"], it["name"].split()[0]) for it in result.report["unused"]]
    assert unused == [("method", "spare"), ("scenario", "idle")]
    assert not (project.folder / "called").exists()
    assert project.test().returncode == 0 and (project.folder / "called").exists()


@languages
def test_every_row_that_used_a_renamed_method_is_named_once(project, language):
    def rename(source):
        return source.replace("add_item", "add_items").replace("set_price", "set_cost")

    shop(project, language, rename)
    result = project.check()
    assert result.returncode == 1 and not (project.folder / "called").exists()
    expected = ["SetUp:2:2", "ScenarioLibrary:2:2", "OneTest:3:7", "Shared:2:2", "TwoTest:2:2"]
    assert result.places == expected
    _, in_scenario, _, included, _ = result.report["problems"]
    assert [it["line"] for it in in_scenario["callers"] + included["callers"]] == [2, 5]
    assert "Did you mean add_items" in in_scenario["message"]
    assert result.stdout.count("Did you mean add_items") == 1


@languages
def test_the_stubs_mend_what_is_missing(project, language):
    file = shop(project, language)
    project.pages(
        NewTest="!|script|Cart|\n|move|a|to|b|\n\n!|Gift Box|big|\n|width|pass?|\n|1|2|\n|3|4|\n"
    )
    method, whole_class = [it["stub"] for it in project.check().report["problems"]]
    file.write_text(file.read_text() + "\n" + method + ("1;" if language == "perl" else ""))
    (file.parent / f"GiftBox{file.suffix}").write_text(whole_class)
    result = project.check()
    assert (result.places, result.report["unchecked"]) == ([], {})
    assert project.test().pages["NewTest"]["exceptions"] > 0


@pytest.mark.parametrize("language", ["python", "perl"])
def test_a_wrong_number_of_arguments_gets_no_stub(project, language):
    shop(project, language)
    project.pages(NewTest="!|script|Cart|big|\n|add item;|a|b|\n|total|\n")
    constructor, method = project.check().report["problems"]
    assert "that takes 1 argument" in constructor["message"]
    assert "addItem[2]" in method["message"] and "add_item[1]" in method["message"]
    assert constructor["stub"] is method["stub"] is None


def test_a_cell_that_will_not_convert_is_shown_with_each_row_that_passes_it(project):
    shop(project, "python")
    project.pages(
        NewTest="""
        !|scenario|charge|fee|
        |set price|@fee|

        !|script|
        |charge|lots|
        |charge|5|
        |charge|lots|
        |$fee=|total|
        |set price|$fee|
        |check|set price|few|EXCEPTION:=~/convert/|
        """
    )
    result = project.check()
    assert result.places == ["NewTest:2:12"] * 2
    assert [it["callers"][0]["line"] for it in result.report["problems"]] == [5, 7]
    assert "Can't convert lots" in result.stdout and "parameter price" in result.stdout
    unchecked = {"a symbol's value": 1, "a cell that expects an exception": 1}
    assert result.report["unchecked"] == unchecked


def test_languages_are_searched_together_and_actors_are_followed(project):
    shop(project, "perl")
    project.configure(COMMAND_PATTERN="slim-bridge --python %p --perl %p --shell %p")
    project.write("fixtures/Mailer.sh", "send_mail() { :; }\n")
    project.write("fixtures/till.py", "class Till:\n    def ring(self): ...\n")
    project.pages(
        NewTest="""
        !|library|
        |Mailer|

        !|script|
        |push fixture|
        |start|Till|
        |ring|
        |send mail|
        |pop fixture|
        |total|
        |ring|
        """
    )
    result = project.check()
    assert result.places == ["NewTest:11:2"]
    assert result.report["problems"][0]["stub"].startswith("sub ring {")


def test_the_wikis_own_faults_are_reported_for_a_server_that_is_never_started(project):
    project.configure(COMMAND_PATTERN="touch started")
    project.pages(
        OneTest="!|script|Nothing|\n|say|${missing}|\n\n!include NoSuchPage\n",
        TwoTest="!|query:Rows|\n\n!|script|Desk|\n|echo|a\n",
        MarkedTest="\ufeff---\nTest\n---\n",
    )
    result = project.check()
    lines = sorted(place.rpartition(":")[0] for place in result.places)
    assert lines == ["MarkedTest:1", "OneTest:2", "OneTest:4", "TwoTest:1", "TwoTest:4"]
    assert result.returncode == 1 and "checked without their fixtures" in result.stdout
    assert not (project.folder / "started").exists()


@pytest.mark.parametrize(
    ("variables", "words", "cause"),
    [
        ({}, ["NoSuchTest"], "NoSuchTest"),
        ({}, ["--no-such-flag"], "--no-such-flag"),
        ({"TEST_SYSTEM": "fit"}, [], "a Fit page"),
        ({"COMMAND_PATTERN": "slim-bridge --pyton %p"}, [], "--pyton"),
        ({"SLIM_FLAGS": "--python-command no-such-python"}, [], "no-such-python"),
    ],
)
def test_what_cannot_be_checked_exits_2(project, variables, words, cause):
    shop(project, "python")
    project.configure(**variables)
    result = slim_bridge("check", *words, cwd=project.folder, env=project.environment)
    assert result.returncode == 2 and cause in result.stdout + result.stderr
    assert "No problems" not in result.stdout


def test_a_file_that_does_not_load_is_reported_where_it_is_needed(project):
    shop(project, "python", lambda source: "import gone\n" + textwrap.dedent(source))
    result = project.check("TwoTest.wiki", cwd=project.folder / "FitNesseRoot/Shop")
    assert (result.returncode, result.places) == (1, ["SetUp:1:10", "TwoTest:1:3"])
    assert "No module named 'gone'" in result.stdout


def test_a_pages_text_cannot_drive_the_terminal(project):
    shop(project, "python")
    project.pages(NewTest="!|script|\n|set price|\x1b[2J|\n\n!|A.\x1b[2J|\n")
    result = project.check(env={**project.environment, "CLICOLOR_FORCE": "1"})
    assert len(result.places) == 2 and "\x1b[2J" not in result.stdout


@pytest.mark.parametrize("language", FIXTURES)
def test_what_init_writes_has_no_problems(project, tmp_path, language):
    assert slim_bridge("init", language, tmp_path / "new").returncode == 0
    report = project.check("--unused", cwd=tmp_path / "new").report
    assert (report["problems"], report["unchecked"], report["unused"]) == ([], {}, [])
    assert report["checked"] > 0


WAFERSLIM = ["-D", "COMMAND_PATTERN=slim-bridge waferslim --syspath %p --port"]


@pytest.mark.parametrize(
    ("folder", "words"),
    [
        ("examples", []),
        ("acceptance/django_shop", []),
        ("acceptance/moose_shop", []),
        ("acceptance/perl_slim", []),
        ("acceptance/waferslim", WAFERSLIM),
    ],
)
def test_our_green_suites_have_no_problems(project, folder, words):
    environment = {**project.environment, "PERL5LIB": "lib"} if "perl_slim" in folder else None
    result = project.check(*words, cwd=ROOT / folder, env=environment or project.environment)
    wrong = ["WrongOnPurposeTest:13:10", "WrongOnPurposeTest:16:8"] if words else []
    assert result.places == wrong, result.stdout
    assert (result.returncode, result.report["notes"]) == (bool(wrong), []), result.stderr
    assert result.report["checked"] > sum(result.report["unchecked"].values())
