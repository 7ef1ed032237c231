"""Which pages `slim-bridge test` runs, and its exit codes."""

import subprocess

import pytest
from support.commands import slim_bridge
from support.project import FAILING, PASSING, script


def listed(project, *words):
    result = slim_bridge("test", "--list", *words, cwd=project.folder)
    assert result.returncode == 0, result.stderr
    return [name.removeprefix("Shop.") for name in result.stdout.split()]


def test_pages_are_chosen_by_target_name_and_tag(project):
    tagged = f"---\nTest\nSuites: slow, web\n---\n{PASSING}"
    project.pages(CartTest=tagged, FeeTest=PASSING, Back="", Back_CartTest=PASSING, SuiteSetUp="")
    assert listed(project) == ["Back.CartTest", "CartTest", "FeeTest"]
    assert listed(project, "Shop.FeeTest") == ["FeeTest"]
    assert listed(project, "FitNesseRoot/Shop/Back") == ["Back.CartTest"]
    assert listed(project, "-k", "CART") == ["Back.CartTest", "CartTest"]
    assert listed(project, "-k", "back", "-k", "fee") == ["Back.CartTest", "FeeTest"]
    assert listed(project, "--tag", "slow") == ["CartTest"]
    assert listed(project, "--skip-tag", "web") == ["Back.CartTest", "FeeTest"]
    assert not (project.folder / ".slim-bridge").exists()


def test_each_page_is_in_exactly_one_part_whatever_ran_before(project):
    project.pages(**{f"Test{n}": FAILING if n % 3 else PASSING for n in range(11)})
    parts = [listed(project, "--partition", f"{n}/3") for n in (1, 2, 3)]
    assert sorted(sum(parts, [])) == sorted(listed(project))
    assert sorted(map(len, parts)) == [3, 4, 4]
    assert project.test("--partition", "2/3").names == parts[1]
    assert parts == [listed(project, "--partition", f"{n}/3") for n in (1, 2, 3)]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["-k", "nothing"], "nothing was selected"),
        (["--tag", "nothing"], "nothing was selected"),
        (["--last-failed"], "failed last time"),
        (["--partition", "2/2"], "more parts"),
        (["Shop.NoSuchTest"], "NoSuchTest"),
        (["--root", "nowhere"], "nowhere"),
    ],
)
def test_a_run_of_nothing_is_an_error_and_replaces_the_last_report(project, words, cause):
    project.pages(OneTest=PASSING)
    assert project.test().returncode == 0
    result = project.test(*words)
    assert (result.returncode, result.names) == (2, [])
    assert cause in result.stderr
    assert cause in result.report["errors"][0]["message"]


@pytest.mark.parametrize("words", [["--partition", "0/2"], ["-j", "0"], ["-D", "x"], ["--nope"]])
def test_a_wrong_flag_is_not_taken_for_a_failed_page(words):
    assert slim_bridge("test", *words).returncode == 2


def test_a_report_that_cannot_be_written_fails_the_run(project):
    project.pages(OneTest=PASSING)
    result = project.test("--junit", "fixtures")
    assert result.returncode == 2
    assert "cannot write fixtures" in result.stderr


def test_a_definition_outranks_the_page(project):
    project.pages(OneTest="!define WORD {a}\n" + script("check|echo|${WORD}|b=c"))
    assert project.test().returncode == 1
    assert project.test("-D", "WORD=b=c").returncode == 0


def test_the_root_may_be_anywhere(project, tmp_path):
    project.pages(OneTest=PASSING)
    root = (project.folder / "FitNesseRoot").rename(project.folder / "wiki")
    assert project.test("--root", root, cwd=tmp_path).returncode == 0


def test_a_page_that_fitnesse_passes_in_silence_fails_with_its_counts(project):
    project.pages(OneTest=f"{PASSING}\n!include NoSuchPage\n")
    result = project.test()
    page = result.pages["OneTest"]
    assert (result.returncode, page["right"], page["wrong"], page["exceptions"]) == (1, 1, 0, 0)
    assert page["failures"][0]["line"] == 4


def test_last_failed_runs_what_is_still_red(project):
    project.pages(Test1=FAILING, Test2=PASSING, Test3=FAILING)
    project.test()
    project.test("Shop.Test2")
    project.pages(Test1=PASSING)
    assert project.test("--last-failed").names == ["Test1", "Test3"]
    assert project.test("--last-failed").names == ["Test3"]


def test_a_failed_suite_set_up_counts_against_its_pages(project):
    project.pages(Back="", Back_SuiteSetUp=FAILING, Back_OneTest=PASSING, TwoTest=PASSING)
    project.test()
    assert project.test("--last-failed").names == ["Back.SuiteSetUp", "Back.OneTest"]


def test_the_history_is_disposable_and_hidden_from_git(project):
    project.pages(OneTest=FAILING)
    wiki = sorted((project.folder / "FitNesseRoot").rglob("*"))
    project.test()
    assert sorted((project.folder / "FitNesseRoot").rglob("*")) == wiki
    subprocess.run(["git", "init", "-q"], cwd=project.folder, check=True)
    status = subprocess.check_output(["git", "status", "-s"], cwd=project.folder, text=True)
    assert "FitNesseRoot" in status and ".slim-bridge" not in status
    project.write(".slim-bridge/FitNesseRoot.json", "{broken")
    assert project.test().returncode == 1
    assert listed(project, "--last-failed") == ["OneTest"]
