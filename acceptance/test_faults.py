"""What FitNesse makes of a crash, a timeout and its own Stop button."""

import re
import subprocess
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import pytest
from support.processes import Family, eventually
from support.slim import Client, free_port
from support.workers import SERVING

from acceptance.fitnesse import (
    TRANSPORTS,
    Counts,
    Wiki,
    bridge_pattern,
    port_variables,
    server_environment,
)

SOUND = "|script|Trouble|\n|check|count|1|\n|check|count|2|\n"


def three_pages(folder, second_row):
    wiki = Wiki(folder)
    wiki.write("Three", "", kind="Suite")
    for name, text in {"A": SOUND, "B": SOUND + second_row, "C": SOUND}.items():
        wiki.write(f"Three.Page{name}", text)
    return wiki


@pytest.mark.parametrize(
    ("language", "transport"), [("python", "pipe"), ("perl", "tcp"), ("shell", "pipe")]
)
@pytest.mark.parametrize("restart", [False, True])
def test_the_second_of_three_pages_crashes(tmp_path, transport, language, restart):
    pattern = bridge_pattern(*SERVING[language], *["--restart-workers"] * restart)
    run = three_pages(tmp_path, "|crash|segfault|\n").run("Three", pattern, transport=transport)
    first, second, third = run.counts.values()
    assert (first, second) == (Counts(right=2), Counts(right=2, exceptions=1))
    assert third == first if restart else third.right == 0
    assert re.search("worker was killed by SIG.*during the call of crash", run.html)
    assert run.exit_code != 0


@pytest.mark.parametrize(
    ("row", "shown"), [("|hang|sleep|\n", "timed out after 2 seconds, at"), ("|leave|\n", "4")]
)
def test_a_timeout_or_an_exit_costs_one_cell(tmp_path, row, shown):
    pattern, flags = bridge_pattern(*SERVING["python"]), {"SLIM_FLAGS": "-s 2"}
    run = three_pages(tmp_path, row).run("Three", pattern, variables=flags)
    assert run.totals == Counts(right=6, exceptions=1)
    assert shown in run.pages["Three.PageB"].html and run.exit_code != 0


@pytest.mark.parametrize("transport", TRANSPORTS)
def test_stop_ends_a_sleeping_fixture_and_its_child(tmp_path, transport):
    wiki, port = three_pages(tmp_path, "|start child|\n|hang|child|\n"), free_port()
    (tmp_path / "temporary").mkdir()
    family = Family(tmp_path / "temporary")
    environment = {**family.environment, "PATH": server_environment()["PATH"]}
    query = {
        "COMMAND_PATTERN": bridge_pattern(*SERVING["python"]),
        **port_variables(transport),
    }
    get = build_opener(ProxyHandler({})).open
    with subprocess.Popen(wiki.command("-p", str(port)), env=environment) as fitnesse:
        try:
            Client.connect(port, patience=60).disconnect()
            with get(f"http://127.0.0.1:{port}/Three?suite&{urlencode(query)}"):
                # FitNesse, the bridge, its worker, and the worker's two children.
                assert eventually(lambda: len(family.members()) == 5, 60)
                get(f"http://127.0.0.1:{port}/Three?stoptest").close()
                assert eventually(lambda: family.members() == [fitnesse.pid], 30)
        finally:
            fitnesse.terminate()
