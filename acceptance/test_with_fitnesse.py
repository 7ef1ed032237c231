"""The commands that start real FitNesse: `wiki` and `test --with-fitnesse`."""

import contextlib
import shutil
import signal
import socket
import subprocess
import sys
import urllib.request
from xml.etree import ElementTree

import psutil
import pytest
from support.commands import slim_bridge
from support.processes import Family, eventually
from support.project import FAILING, PASSING, Project, script

from acceptance.fitnesse import BINARY, QUICK_START, Counts, jar

FLAG = "--with-fitnesse"


@pytest.fixture
def family(tmp_path_factory):
    """No process and no temporary file may outlive a test."""
    family = Family(tmp_path_factory.mktemp("temporary"))
    family.environment |= {"FITNESSE_JAR": str(jar()), "JDK_JAVA_OPTIONS": " ".join(QUICK_START)}
    family.environment["VIRTUAL_ENV"] = sys.prefix
    yield family
    assert family.is_gone_within(10), family.members()


@pytest.fixture
def project(tmp_path, family):
    return Project(tmp_path / "my shöp", family.environment)


def counts(result):
    return {name: Counts(*map(page.get, Counts._fields)) for name, page in result.pages.items()}


def wiki_files(project):
    return {path: path.stat().st_mtime_ns for path in project.folder.glob("FitNesseRoot/**/*")}


def test_it_takes_the_same_targets_tags_and_variables_and_leaves_the_wiki_alone(project):
    tagged = "---\nTest\nSuites: {}\n---\n".format
    project.pages(
        SuiteSetUp=PASSING,
        Cart_RedTest=tagged("quick") + script("say|hello", "check|echo|a|b"),
        Cart_SlowTest=tagged("quick, slow") + FAILING,
        Cart_PlainTest=FAILING,
        OtherTest=tagged("quick") + FAILING,
        **{"2": tagged("quick") + script("check|echo|${WORD}|a:b &é%20+FitNesseRoot")},
    )
    project.write("FitNesseRoot/files/note.txt", "")
    before = wiki_files(project)
    words = ["Shop.2", "../FitNesseRoot/Shop/Cart", "--tag", "quick", "--skip-tag", "slow"]
    words += ["-D", "WORD=a:b &é%20+${FitNesseRoot}"]
    options = {"cwd": project.folder / "fixtures", "env": {**project.environment, "LC_ALL": "C"}}
    result = project.test(*words, FLAG, "--junit", "../junit.xml", **options)
    assert (result.returncode, result.stderr) == (1, "")
    assert counts(result) == {
        "SuiteSetUp": Counts(right=1),
        "2": Counts(right=1),
        "Cart.RedTest": Counts(wrong=1),
    }
    assert "| hello" in result.stdout and "Bootstrapping" not in result.stdout
    junit = ElementTree.parse(project.folder / "junit.xml")
    assert [case.get("name") for case in junit.iterfind(".//failure/..")] == ["Shop.Cart.RedTest"]
    assert wiki_files(project) == before
    assert project.test("--last-failed").names == ["SuiteSetUp", "Cart.RedTest"]
    assert counts(project.test(*words, **options)) == counts(result)


def test_256_red_pages_fail_though_fitnesse_exits_with_0(project):
    project.pages(**{f"Test{number}": FAILING for number in range(256)})
    result = project.test(FLAG)
    assert result.returncode == 1 and "256 pages: 256 failed" in result.stdout


def test_it_runs_a_fit_page_and_a_plug_in_that_test_refuses(project):
    fit = "!define TEST_SYSTEM {fit}\n!define COMMAND_PATTERN {java -cp %p %m}\n"
    table = "!|eg.Division|\n|numerator|denominator|quotient?|\n|6|2|3|\n"
    project.pages(FitTest=fit + table, AliasTest=PASSING.replace("script", "steps"))
    project.write(
        "plugins.properties", "SlimTables=steps:fitnesse.testsystems.slim.tables.ScriptTable"
    )
    assert project.test().returncode == 2
    result = project.test(FLAG)
    assert counts(result) == {"FitTest": Counts(right=1), "AliasTest": Counts(right=1)}
    assert result.returncode == 0


@pytest.mark.parametrize(
    ("page", "text", "cause"),
    [
        ("BTest", "!define COMMAND_PATTERN {absent}\n" + PASSING, "no counts for Shop."),
        ("SuiteTearDown", script("kill server"), "it or a server failed"),
    ],
)
def test_a_server_that_fails_is_no_pass(project, page, text, cause):
    project.pages(ATest=PASSING, **{page: text})
    result = project.test(FLAG)
    assert result.returncode == 2 and cause in result.stderr


def test_output_that_may_hold_a_secret_is_left_out(project):
    project.pages(ATest=script("$SECRET_a=|echo|sesame", "say|$SECRET_a", "check|echo|a|b"))
    result = project.test(FLAG)
    assert "left out" in result.stdout and "sesame" not in result.stdout + result.stderr


def test_ctrl_c_ends_every_process_and_keeps_the_results_so_far(project):
    project.environment["SLIM_BRIDGE_JOB"] = "1"
    project.pages(ATest=PASSING, BTest=script("hang"))
    process = project.start(FLAG)
    assert eventually(project.noted, patience=90)
    process.send_signal(signal.SIGINT)
    result = project.finish(process)
    assert (result.returncode, result.names) == (130, ["ATest"])
    assert result.report["not_run"] == ["Shop.BTest"]


@pytest.mark.parametrize(
    "words", ["-j 2", "-x", "--watch", "--debug", "--html a", "--without-plugins", "-D format=a"]
)
def test_what_cannot_work_is_refused_by_name(project, words):
    project.pages(ATest=PASSING)
    result = slim_bridge("test", FLAG, *words.split(), cwd=project.folder)
    name = {"-j 2": "--jobs", "-x": "--fail-fast"}.get(words, words.split()[0])
    assert result.returncode == 2 and name in result.stderr and "cannot be used" in result.stderr


def test_a_page_that_fitnesse_cannot_open_is_refused(project):
    project.pages(CaféTest=PASSING)
    result = project.test(FLAG)
    assert result.returncode == 2 and "cannot open FitNesseRoot/Shop/CaféTest.wiki" in result.stderr


def test_a_plug_in_with_pages_of_its_own_is_refused(project):
    project.pages(ATest=PASSING)
    project.write("plugins.properties", "WikiPageFactories=shop.Pages")
    result = project.test(FLAG)
    assert result.returncode == 2 and "shop.Pages adds pages" in result.stderr


@pytest.mark.parametrize(
    ("programs", "variables", "remedy"),
    [
        ([], {}, "needs Java"),
        (["java"], {"FITNESSE_JAR": "absent.jar"}, "absent.jar, which is no file"),
        (["java"], {}, "install Maven"),
        (["java", "mvn"], {}, "Maven exited with status 1"),
    ],
)
def test_it_says_what_it_lacks(project, tmp_path, programs, variables, remedy):
    project.pages(ATest=PASSING)
    for program in programs:
        (tmp_path / program).symlink_to(shutil.which("false"))
    environment = {"PATH": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path), **variables}
    result = project.test(FLAG, env=environment)
    assert result.returncode == 2 and remedy in result.stderr
    assert not list(tmp_path.glob("slim-bridge/*"))


def test_fitnesse_is_fetched_once(project, tmp_path):
    project.pages(ATest=PASSING)
    project.environment |= {"FITNESSE_JAR": "", "XDG_CACHE_HOME": str(tmp_path)}
    first, second = project.test(FLAG), project.test(FLAG)
    assert first.returncode == 0 and "fetching FitNesse" in first.stderr
    assert (second.returncode, second.stderr) == (0, "")


def test_wiki_serves_what_init_wrote_on_loopback_and_its_rerun_page_works(tmp_path, family):
    slim_bridge("init", "shell", tmp_path)
    page = tmp_path / "FitNesseRoot/DiscountTest.wiki"
    page.write_text(page.read_text().replace("225", "226"))
    browser = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def visit(address):
        with contextlib.suppress(OSError):
            return browser.open(address).read().decode()

    command = [BINARY, "wiki", "--root", tmp_path, "--port", "0"]
    with subprocess.Popen(command, env=family.environment, stdout=subprocess.PIPE) as server:
        try:
            address = server.stdout.readline().decode().split()[1]
            assert eventually(lambda: visit(address), patience=90)
            assert "2 right, 1 wrong" in visit(f"{address}?test")
            page.write_text(page.read_text().replace("226", "225"))
            rerun = address.replace("Discount", "RerunLastFailures_Discount")
            assert "3 right, 0 wrong" in visit(f"{rerun}?suite")
            [java] = psutil.Process(server.pid).children()
            hosts = {it.laddr.ip for it in java.net_connections() if it.status == "LISTEN"}
            assert hosts in ({"127.0.0.1"}, {"::ffff:127.0.0.1"})
        finally:
            server.send_signal(signal.SIGINT)
    assert server.returncode == 130


def test_wiki_names_a_port_that_is_taken(project):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = str(listener.getsockname()[1])
        result = slim_bridge("wiki", "--port", port, cwd=project.folder, env=project.environment)
    assert (result.returncode, result.stdout) == (1, "")
    assert f"cannot listen on port {port}" in result.stderr
