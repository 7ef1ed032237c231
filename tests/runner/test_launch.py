"""How `slim-bridge test` starts, reaches and loses a server."""

import json
import os
import subprocess
import sys

import pytest
from support.project import FAILING, PASSING, script
from support.slim import BINARY, free_port

ODD_SERVER = f"{sys.executable} fixtures/odd_server.py"


def told(project, **options):
    project.pages(OneTest=PASSING)
    project.test(**options)
    return json.loads((project.folder / "told.json").read_text())


def test_the_command_is_built_as_fitnesse_builds_it(project):
    pattern = f"{ODD_SERVER} tell \"a b\" 'c d' --path=%p %m"
    project.configure(COMMAND_PATTERN=pattern, SLIM_FLAGS='-s "1 0"', CLASSPATH_PROPERTY="WHERE")
    project.pages(TwoTest="!path more\n")
    facts = told(project, cwd=project.folder / "FitNesseRoot/Shop")
    path = facts["environment"]["WHERE"]
    assert sorted(path.split(":")) == ["fixtures", "more"]
    runner = "fitnesse.slim.SlimService"
    assert facts["words"] == ["a b", "'c", "d'", f"--path={path}", runner, "-s", "1 0", "1"]
    assert facts["folder"] == str(project.folder)
    assert facts["environment"]["PATH"].split(":")[0] == str(BINARY.resolve().parent)


def test_the_default_command_is_javas_with_the_jar(project):
    project.write("FitNesseRoot/Shop.wiki", "!define TEST_SYSTEM {slim}\n!path lib\n")
    project.write("jdk/bin/java", f'#!/bin/sh\nexec {ODD_SERVER} tell "$@"\n').chmod(0o755)
    java = {**project.environment, "JAVA_HOME": str(project.folder / "jdk")}
    facts = told(project, env={**java, "FITNESSE_JAR": "/opt/f.jar"})
    assert facts["words"] == ["-cp", "lib:/opt/f.jar", "fitnesse.slim.SlimService", "1"]
    java.pop("FITNESSE_JAR", None)
    assert "set FITNESSE_JAR" in project.test(env=java).stderr


@pytest.mark.parametrize("port", ["pipes", "any", "fixed"])
def test_each_page_gets_exactly_its_own_output(project, port):
    project.configure(SLIM_PORT={"pipes": 1, "any": 0, "fixed": free_port()}[port])
    project.pages(**{f"Test{n}": script(f"say|SOUT.:page {n}") for n in range(10, 40)})
    project.pages(Test9=script("warn|no newline"))
    result = project.test("-v")
    assert result.returncode == 0
    assert result.pages.pop("Test9")["output"].strip() == "no newline"
    assert [page["output"] for page in result.pages.values()] == [
        f"SOUT.:page {n}\n" for n in range(10, 40)
    ]


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_a_server_that_is_already_running_is_used(project, jobs):
    port = free_port()
    project.configure(MANUALLY_START_TEST_RUNNER="true", SLIM_PORT=port, SLIM_HOST="127.0.0.1")
    project.pages(OneTest=script("check|variable|WHO|daemon"), TwoTest=PASSING)
    command = [BINARY, "--python", "fixtures", "-d", str(port)]
    with subprocess.Popen(command, cwd=project.folder, env={**os.environ, "WHO": "daemon"}) as it:
        result = project.test("-j", jobs)
        it.terminate()
    assert result.returncode == 0, result.stdout


def test_each_test_system_has_a_server(project):
    other = "!define COMMAND_PATTERN {env WHO=other slim-bridge --python %p}\n"
    project.pages(OneTest=script("check|variable|WHO|null"))
    project.pages(TwoTest=other + script("check|variable|WHO|other"))
    result = project.test()
    assert (result.returncode, len(result.pages)) == (0, 2)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("!define TEST_SYSTEM {fit}", "a Fit page needs FitNesse"),
        ("!define TEST_SYSTEM {cucumber}", 'the test system "cucumber" needs FitNesse'),
        ("!define TEST_SYSTEM {slim:tls}\n!define SLIM_SSL {true}", "SLIM_SSL needs FitNesse"),
        ("!define TEST_SYSTEM {slim:far}\n!define SLIM_PORT {70000}", "SLIM_PORT is 70000"),
    ],
)
def test_what_cannot_be_launched_is_refused_and_the_rest_runs(project, line, cause):
    project.pages(OneTest=f"Prose.\n{line}\n{PASSING}", TwoTest=PASSING)
    result = project.test()
    assert (result.returncode, result.names) == (2, ["TwoTest"])
    (refusal,) = result.report["refused"]
    assert (refusal["name"], refusal["line"]) == ("Shop.OneTest", 2 + line.count("\n"))
    assert cause in refusal["cause"]
    assert f"FitNesseRoot/Shop/OneTest.wiki:{refusal['line']}:" in result.stdout


def test_a_wiki_with_no_test_system_is_told_what_to_add(project):
    project.write("FitNesseRoot/Shop.wiki", "")
    project.pages(OneTest=PASSING, TwoTest=PASSING)
    result = project.test()
    assert result.returncode == 2
    assert result.stdout.count("!define TEST_SYSTEM {slim}") == 1


@pytest.mark.parametrize(
    ("pattern", "words"),
    [
        ("no-such-program", ["could not be started", "no-such-program"]),
        (f"{ODD_SERVER} die-early", ["exited with status 3", "last words"]),
        (f"{ODD_SERVER} silent", ["within 1 s", "slim.timeout", "last words"]),
        (f"{ODD_SERVER} old", ["speaks SLiM 0.2"]),
        ("slim-bridge --no-such-flag", ["exited with status 1", "--no-such-flag"]),
    ],
)
def test_a_server_that_does_not_start_fails_the_run(project, pattern, words):
    project.configure(COMMAND_PATTERN=pattern)
    project.pages(OneTest=PASSING)
    result = project.test("-D", f"slim.timeout={1 if 'silent' in pattern else 30}")
    assert (result.returncode, result.report["not_run"]) == (2, ["Shop.OneTest"])
    assert [word for word in [*words, "Shop.wiki:4:"] if word not in result.stderr] == []


def test_a_server_that_never_listens_fails_the_run(project):
    project.configure(COMMAND_PATTERN=f"{ODD_SERVER} silent", SLIM_PORT=free_port())
    project.pages(OneTest=PASSING)
    result = project.test("-D", "slim.timeout=1")
    assert result.returncode == 2
    assert "did not listen on localhost:" in result.stderr


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("die-behind-child", "exited with status 4"),
        ("prose", "Hello there"),
        ("short", "shorter than its stated length"),
        ("no-list", "OneTest.wiki:1:"),
    ],
)
def test_a_server_that_breaks_the_protocol_fails_the_page(project, fault, words):
    project.configure(COMMAND_PATTERN=f"{ODD_SERVER} {fault}")
    project.pages(OneTest=PASSING, TwoTest=PASSING)
    result = project.test("-D", "slim.timeout=3")
    assert (result.returncode, result.report["not_run"]) == (1, ["Shop.TwoTest"])
    assert words in result.stdout
    assert "very last words" in result.pages["OneTest"]["output"]
    assert "a banner" in result.stdout


def test_results_before_a_servers_death_are_kept(project):
    project.pages(Test1=PASSING, Test2=FAILING, Test4=PASSING)
    project.pages(Test3=f"{PASSING}\n{script('kill server')}")
    result = project.test()
    assert [(page["status"], page["right"]) for page in result.pages.values()] == [
        ("passed", 1),
        ("failed", 0),
        ("failed", 1),
    ]
    (failure,) = result.pages["Test3"]["failures"]
    assert "the server was killed by SIGKILL" in failure["message"]
    assert (result.returncode, failure["line"]) == (1, 4)
    assert "4 pages: 2 failed, 1 passed, 1 not run" in result.stdout


def test_an_expected_cell_may_hold_an_expression(project):
    project.pages(OneTest=script("$n=|echo|20", "check|echo|42.0|$`n * 2 + 2`"))
    assert project.test().returncode == 0
