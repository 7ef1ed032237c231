"""Several jobs, and runs that end early."""

import signal
import xml.etree.ElementTree as ET

import pytest
from support.processes import eventually
from support.project import FAILING, PASSING, script
from support.slim import free_port


def noting(text, *rows):
    return script(f"jot|{text}", *rows)


def counts(result):
    fields = ("name", "status", "right", "wrong", "ignored", "exceptions")
    return [[page[field] for field in fields] for page in result.report["pages"]]


@pytest.mark.parametrize("port", [1, 0])
def test_jobs_run_at_once_each_with_its_own_set_up(project, port):
    project.configure(SLIM_PORT=port)
    project.pages(SuiteSetUp=noting("up"), SuiteTearDown=noting("down"))
    project.pages(**{f"Test{n}": noting("page", "await notes|8") for n in range(4)})
    result = project.test("-j", "4")
    assert result.names == ["SuiteSetUp", "Test0", "Test1", "Test2", "Test3", "SuiteTearDown"]
    for job in "1234":
        assert [text for its, text in project.notes() if its == job] == ["up", "page", "down"]


def test_two_test_systems_can_follow_each_other_on_one_port(project):
    port = free_port()
    project.configure(SLIM_PORT=port, **{"slim.pool.size": 1})
    project.pages(OneTest=PASSING, TwoTest="!define TEST_SYSTEM {slim:two}\n" + PASSING)
    assert project.test().returncode == 0


@pytest.mark.parametrize("nests", ["false", "true"])
def test_four_jobs_give_the_report_of_one(project, nests):
    project.configure(ALL_UNCLE_SUITE_SETUPS=nests)
    project.pages(SuiteSetUp=noting("+all"), SuiteTearDown=noting("-all"))
    for group in ("Back", "Front", "Other"):
        pages = {f"Test{n}": noting(group, f"check|echo|{n % 3}|0") for n in range(5)}
        pages.update(SuiteSetUp=noting(f"+{group}"), SuiteTearDown=noting(f"-{group}"))
        project.pages(**{group: ""}, **{f"{group}_{name}": text for name, text in pages.items()})
    project.pages(Other="!define TEST_SYSTEM {slim:other}\n")
    one = project.test()
    (project.folder / "notes.txt").unlink()
    four = project.test("-j", "4")
    assert counts(four) == counts(one)
    assert four.stdout.splitlines()[:-1] == one.stdout.splitlines()[:-1]
    for job in "1234":
        in_force = []
        for note in [text for its, text in project.notes() if its == job]:
            if note.startswith("+"):
                in_force.append(note[1:])
            elif note.startswith("-"):
                assert in_force.pop() == note[1:]
            else:
                assert in_force == ["all"] * (nests == "true") + [note]
        assert in_force == []


def test_the_slowest_pages_start_first(project):
    project.pages(**{f"Test{n}": noting(n) for n in range(6)})
    project.pages(**{f"Test{n}": noting(n, "sleep|1") for n in (6, 7)})
    project.test("-j", "2")
    (project.folder / "notes.txt").unlink()
    project.pages(**{f"Test{n}": noting(n, "await notes|2") for n in (6, 7)})
    project.test("-j", "2")
    assert sorted(project.noted()[:2]) == ["6", "7"]


def test_fail_fast_still_tears_down(project):
    project.pages(TearDown=noting("tear"), SuiteTearDown=noting("down"))
    project.pages(Test1=PASSING, Test2=FAILING, Test3=noting("three"))
    project.pages(Zone="", Zone_SuiteSetUp=noting("+zone"), Zone_SuiteTearDown=noting("-zone"))
    project.pages(Zone_OneTest=PASSING)
    result = project.test("-x")
    assert (result.returncode, project.noted()) == (1, ["tear", "tear", "down"])
    assert result.report["not_run"] == ["Shop.Test3", "Shop.Zone.OneTest"]


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_fail_fast_tears_down_after_a_failed_set_up(project, jobs):
    project.pages(SuiteSetUp=FAILING, SuiteTearDown=noting("down"))
    project.pages(Test1=noting("one"), Test2=noting("two"))
    assert project.test("-x", "-j", jobs).names == ["SuiteSetUp", "SuiteTearDown"]
    assert set(project.noted()) == {"down"}


def test_a_stopped_suite_skips_its_later_pages(project):
    project.pages(Test1=script("stop suite"), Test2=noting("two"), SuiteTearDown=noting("down"))
    result = project.test()
    assert [page["status"] for page in result.pages.values()] == ["failed", "skipped", "passed"]
    assert (result.returncode, project.noted()) == (1, ["down"])


def test_a_stopped_suite_stops_every_job(project):
    project.pages(Test0=script("stop suite"))
    project.pages(**{f"Test{n}": script("sleep|0.5") for n in range(10, 40)})
    result = project.test("-j", "2")
    assert result.returncode == 1
    assert len(result.report["not_run"]) > 15


def test_a_server_killed_among_four_leaves_a_true_report(project):
    project.pages(SuiteTearDown=noting("down"))
    project.pages(Test0=noting("killer", "await notes|4", "kill server"))
    project.pages(**{f"Test{n}": noting(n, "await notes|4", "sleep|0.5") for n in range(10, 40)})
    result = project.test("-j", "4")
    assert (result.returncode, result.pages["Test0"]["status"]) == (1, "failed")
    assert "SIGKILL" in result.stdout
    passed = [name for name in result.names[1:-1] if result.pages[name]["status"] == "passed"]
    assert passed == sorted(f"Test{text}" for text in project.noted() if text.isdigit())
    assert len(passed) + len(result.report["not_run"]) == 30
    assert project.noted().count("down") == 3


@pytest.mark.parametrize(("jobs", "sign"), [(1, signal.SIGTERM), (4, signal.SIGINT)])
def test_an_interrupt_ends_every_process_and_leaves_a_true_report(project, family, jobs, sign):
    project.pages(Test0=FAILING, **{f"Test{n}": script("say|hello", "hang") for n in range(1, 7)})
    process = project.start("-j", str(jobs), "--junit", "junit.xml", "--html", "report.html")
    assert eventually(lambda: len(project.noted()) == jobs)
    process.send_signal(sign)
    process.send_signal(sign)
    result = project.finish(process)
    assert family.is_gone_within(2)
    assert (result.returncode, result.report["interrupted"]) == (128 + sign, True)
    assert [page["status"] for page in result.pages.values()] == ["failed"] + ["interrupted"] * jobs
    assert result.pages["Test1"]["output"].startswith("hello\n")
    assert f"1 failed, {jobs} interrupted, {6 - jobs} not run" in result.text
    suite = ET.parse(project.folder / "junit.xml").find("testsuite")
    assert (suite.get("failures"), suite.get("skipped")) == ("1", str(6 - jobs))
    assert "interrupted" in (project.folder / "report.html").read_text()
    assert "Test1.wiki:1:3\n" in result.text and "-D 'SLIM_FLAGS=-s 10'" in result.text
    again = project.test("--last-failed", "--list").stdout.split()
    assert again == [f"Shop.Test{n}" for n in range(jobs + 1)]


def test_nothing_outlives_a_killed_runner(project, family):
    project.pages(OneTest=script("hang"))
    with project.start() as process:
        assert eventually(project.noted)
        process.kill()
    assert family.is_gone_within(5)
