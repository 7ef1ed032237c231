"""No report shows the value of a `$SECRET_` symbol."""

import signal

import pytest
from support.processes import eventually
from support.project import script

FILES = ("--junit", "junit.xml", "--html", "report.html")
ASSIGN = "$SECRET_word=|variable|WORD"


def reports(project, printed):
    files = ["report.json", "junit.xml", "report.html"]
    return [printed, *[(project.folder / file).read_text() for file in files]]


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_a_secret_is_masked_everywhere_even_before_it_is_known(project, jobs):
    secret = "hunter<2>&co"
    project.pages(Test1=f"The word is {secret}.\n" + script(f"say|{secret}", f"fail|{secret}"))
    rows = ["say|$SECRET_word", "check|echo|$SECRET_word|x", "show|echo|a $SECRET_word"]
    long = f"check|echo|{'x' * 70}$SECRET_word{'y' * 70}|{'x' * 70}hunt"
    project.pages(Test2=script(f"$SECRET_word=|echo|{secret}", *rows, long, "fail|$SECRET_word"))
    result = project.test("-v", "-j", jobs, *FILES)
    for text in reports(project, result.stdout):
        assert "hunter" not in text and "*****" in text
    assert result.pages["Test2"]["output"].startswith("*****\n")


@pytest.mark.parametrize("sign", [signal.SIGINT, signal.SIGTERM, None])
def test_output_is_withheld_if_the_table_that_assigns_a_secret_gets_no_reply(project, sign):
    project.environment = {**project.environment, "WORD": "hunter2"}
    project.pages(ScenarioLibrary=f"|scenario|log in|\n|{ASSIGN}|\n")
    project.pages(
        OneTest=script("log in", "say|$SECRET_word", "sleep|0.2", "hang" if sign else "kill server")
    )
    process = project.start("-v", *FILES)
    if sign:
        assert eventually(project.noted)
        process.send_signal(sign)
    for text in reports(project, project.finish(process).text):
        assert "hunter" not in text and "withheld" in text


@pytest.mark.parametrize("secret", ["k\\zq'w\u00f6\"zq", "zq'\\zq", "zq-0123456789" * 30])
def test_a_secret_is_masked_when_it_is_escaped_or_cut_short(project, secret):
    project.environment = {**project.environment, "WORD": secret}
    project.pages(OneTest=script(ASSIGN, "show|forms|$SECRET_word", "insist|$SECRET_word"))
    result = project.test("-v", *FILES)
    assert "where text = " in result.stdout
    assert [text for text in reports(project, result.stdout) if "zq" in text] == []
