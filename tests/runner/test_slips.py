"""What is said of the slips that people make in tables."""

import pytest
from support.project import script

FEES = "|desk.Fees|\n|grams|fee?|\n|1|600|\n"
SCENARIOS = "|scenario|_ borrows _|who,what|\n\n|scenario|weigh|what|on scales|which|\n\n"


@pytest.mark.parametrize(
    ("page", "advice"),
    [
        (script("chek|echo|a|a"), "did you mean `check`?"),
        (SCENARIOS + script("Ann borows Emma"), "the scenario `_ borrows _`?"),
        (SCENARIOS + script("weigh|tea|on scale|2"), "the scenario `weigh … on scales`?"),
        (FEES.replace("?", ""), "end its title with `?`"),
        (FEES + "\n|2|600|\n", "remove the blank line"),
        (script("say|a") + "\n|check|echo|a|a|\n", "remove the blank line"),
        ("|script|Desk|\n|check|echo|1|${MOST}|\n", "the variable MOST is not defined: add"),
    ],
)
def test_test_and_check_give_the_same_advice(project, page, advice):
    project.pages(OneTest=page)
    assert advice in project.test().stdout
    assert advice in project.check().stdout


def test_an_attribute_that_the_constructor_sets_is_suggested(project):
    project.write("fixtures/fines.py", "class Fines:\n def __init__(self): self.days_late = 0")
    project.pages(OneTest="|Fines|\n|day late|\n|4|\n")
    assert "Did you mean set_days_late" in project.test().stdout
    assert "Did you mean set_days_late" in project.check().stdout


def test_what_is_simply_missing_gets_no_hint(project):
    project.pages(OneTest=SCENARIOS + script("Ann returns Emma") + "\n|Nothing|\n")
    result = project.test()
    assert result.pages["OneTest"]["exceptions"] == 2 and "hint" not in result.stdout


def test_a_link_in_a_missing_row_is_explained(project):
    project.pages(OneTest="|query:desk.Stock|\n|name|\n|mate|\n|ann@example.test|\n")
    assert "hint: FitNesse made a link" in project.test().stdout


@pytest.mark.parametrize("text", ["McEwan", "ann@example.test", "a--b--c"])
def test_check_not_cannot_pass_by_markup_alone(project, text):
    project.pages(OneTest=f"|script|Desk|\n|check not|echo|!-{text}-!|{text}|\n")
    result = project.test()
    page = result.pages["OneTest"]
    assert (result.returncode, page["right"], page["wrong"], page["exceptions"]) == (1, 1, 0, 0)
    (failure,) = page["failures"]
    assert (failure["line"], failure["column"]) == (2, 22 + len(text))
    assert "passes only because FitNesse" in failure["message"]


def test_check_not_cannot_pass_against_an_undefined_variable(project):
    project.pages(OneTest=script("check not|echo|a|${NOPE}"))
    result = project.test()
    assert (result.returncode, result.pages["OneTest"]["right"]) == (1, 1)
    assert "passes only because the variable NOPE is not defined" in result.stdout


def test_check_not_passes_against_another_link_or_html_that_was_written(project):
    rows = (
        "|check not|echo|a|McEwan|\n|check not|echo|a|!-<b>a</b>-!|\n|differs from|!-<b>a</b>-!|\n"
    )
    scenario = "|scenario|differs from|text|\n|check not|echo|a|@text|\n"
    project.pages(OneTest=f"{scenario}\n|script|Desk|\n{rows}")
    result = project.test()
    assert (result.returncode, result.pages["OneTest"]["right"]) == (0, 3)
