"""The set-ups of docs/remote.md, on loopback."""

import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.slim import Client, free_port

from acceptance.fitnesse import BINARY, Counts, Wiki, bridge_pattern

PAGES = [f"Shop.Page{letter}" for letter in "ABCD"]

# `meet` holds each job until the other has come, so a pass shows that they ran at once.
FIXTURE = """
import os, pathlib, time

class Till:
    opened = 0

    def open(self):
        Till.opened += 1
        return Till.opened

    def times_opened(self):
        return Till.opened

    def meet(self):
        here = pathlib.Path(__file__).parent
        (here / f"{os.getpid()}.arrived").touch()
        deadline = time.monotonic() + 60
        while len(list(here.glob("*.arrived"))) < 2 and time.monotonic() < deadline:
            time.sleep(0.05)
        return time.monotonic() < deadline
"""


@pytest.fixture
def fixtures(tmp_path):
    (tmp_path / "fixtures").mkdir()
    (tmp_path / "fixtures/till.py").write_text(FIXTURE)
    return tmp_path / "fixtures"


@pytest.fixture
def daemon_port(fixtures):
    port = free_port()
    with subprocess.Popen([BINARY, "--python", fixtures, "-d", str(port)]) as daemon:
        try:
            Client.connect(port).greeted().disconnect()
            yield port
        finally:
            daemon.terminate()


def shop(folder, settings):
    wiki = Wiki(folder)
    wiki.write("Shop", settings, kind="Suite")
    wiki.write("Shop.SuiteSetUp", "|script|Till|\n|check|open|1|\n|ensure|meet|\n", kind="Static")
    for page in PAGES:
        wiki.write(page, "|script|Till|\n|check|times opened|1|\n")
    return wiki


def at_once(*jobs):
    with ThreadPoolExecutor() as pool:
        return list(pool.map(lambda job: job(), jobs))


def daemon_settings(port):
    settings = {"MANUALLY_START_TEST_RUNNER": "true", "SLIM_HOST": "127.0.0.1", "slim.port": port}
    lines = {**settings, "slim.pool.size": 1}.items()
    return "".join(f"!define {name} {{{value}}}\n" for name, value in lines)


def test_two_runs_at_once_get_separate_state_from_one_daemon(daemon_port, tmp_path):
    wikis = [shop(tmp_path / name, daemon_settings(daemon_port)) for name in ("one", "two")]
    for wiki in wikis:
        # A second test system makes a second connection, which must go to the same port.
        wiki.write(
            "Shop.Other", "!define TEST_SYSTEM {slim:other}\n|script|Till|\n|check|open|2|\n"
        )
    for run in at_once(lambda: wikis[0].run("Shop"), lambda: wikis[1].run("Shop")):
        assert run.exit_code == 0, run.console
        assert run.counts.keys() == {"Shop.SuiteSetUp", "Shop.Other", *PAGES}
        assert run.totals == Counts(right=7)
        assert f"Connection to running SlimService: 127.0.0.1:{daemon_port}" in run.log


@pytest.mark.parametrize("server", ["own", "daemon"])
def test_two_jobs_split_a_suite(server, fixtures, tmp_path, request):
    if server == "own":
        settings = f"!define COMMAND_PATTERN {{!-{bridge_pattern('--python', fixtures)}-!}}\n"
    else:
        settings = daemon_settings(request.getfixturevalue("daemon_port"))

    def job(index):
        wiki = shop(tmp_path / f"job{index}", settings)
        return lambda: wiki.run("Shop", variables={"partitionCount": "2", "partitionIndex": index})

    runs = at_once(job("0"), job("1"))
    assert [list(run.counts) for run in runs] == [
        ["Shop.SuiteSetUp", *PAGES[:2]],
        ["Shop.SuiteSetUp", *PAGES[2:]],
    ]
    assert [(run.exit_code, run.totals) for run in runs] == [(0, Counts(right=4))] * 2
