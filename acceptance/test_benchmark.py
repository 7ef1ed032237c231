import shutil
import sys

import pytest

from acceptance.benchmark import __main__ as benchmark
from acceptance.benchmark import runner
from acceptance.benchmark.report import Target
from acceptance.benchmark.script import Failure
from acceptance.benchmark.servers import FIXTURES, OURS, PEERS, Server, server
from acceptance.benchmark.trial import session, time_script
from acceptance.benchmark.workloads import WORKLOADS, Case
from acceptance.example import EXAMPLES
from acceptance.fitnesse import BINARY

pytestmark = pytest.mark.timeout(300)


def report(capsys, *flags):
    """The exit status, and the cells of the report's first row for each label."""
    status = benchmark.main(["--binary", str(BINARY), "--repeats", "1", "--limit", "60", *flags])
    lines = capsys.readouterr().out.splitlines()
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines if "|" in line]
    return status, {row[0]: row[1:] for row in reversed(rows)}


def test_every_server_is_timed(capsys):
    status, rows = report(capsys, "--workloads", "small", "--variants", "plain")
    plain = dict(zip(rows["Case"], rows["small ×1, plain"]))
    assert all(plain[name][0].isdigit() for name in OURS + PEERS), plain
    summary = dict(zip(rows["Workload"], rows["small: 5 calls in one table"]))
    assert summary["Perl"] in plain["perl"]
    leads = (plain[f"{name} against slimjs"] for name in ("python", "perl"))
    assert summary["Against slimjs"] == ", ".join(leads)
    assert rows["Against slimjs"][1].endswith(" 4")
    assert status == 0


@pytest.mark.slow
def test_the_runner_is_timed_against_fitnesse(capsys, monkeypatch):
    monkeypatch.setattr(runner, "PAGES", 2)
    monkeypatch.setattr(runner, "WARM_UP_SECONDS", 0)
    status, rows = report(capsys, "--sections", "runner", "--wikis", str(EXAMPLES))
    for suite in ("2 pages, 200 scenarios", "One page, 200 scenarios", f"{EXAMPLES}: TeaShop"):
        assert all(float(cell.rstrip("x").replace(",", "")) > 0 for cell in rows[suite]), rows
    assert rows["Runner: 16 pages that wait 0.5 s"][2].endswith(" s: -j 8")
    assert status == 0


def test_a_peer_that_hangs_is_shown_and_does_not_fail_the_run(capsys, monkeypatch):
    def with_a_sleeping_peer(name, transport, *rest):
        if name in PEERS:
            return Server(name, ("sh", "-c", "exec sleep 300"))
        return server(name, transport, *rest)

    monkeypatch.setattr(benchmark, "server", with_a_sleeping_peer)
    flags = ["--workloads", "small", "--variants", "plain", "--servers", "python", "slimjs"]
    status, rows = report(capsys, *flags)
    assert dict(zip(rows["Case"], rows["small ×1, plain"]))["slimjs"] == "hangs"
    assert status == 0


@pytest.mark.parametrize("variant", ["plain", "typed-unicode"])
@pytest.mark.parametrize("name", ["python", "perl"])
def test_every_workload_is_answered_rightly(monkeypatch, name, variant):
    for key, workload in WORKLOADS.items():
        monkeypatch.setitem(WORKLOADS, key, workload._replace(amount=200))
        timing = time_script(server(name, "pipe", BINARY), Case(key, variant).script(), 60)
        assert 0 < timing.warm < timing.total


@pytest.mark.parametrize(
    ("workload", "right", "wrong"),
    [
        ("decision", "return self._quantity * 3", "return min(self._quantity, 998) * 3"),
        ("raising", "raise ValueError(reason)", "return reason"),
        ("printing", "print(text)", "pass"),
    ],
)
def test_a_wrong_answer_fails_the_run(capsys, monkeypatch, tmp_path, workload, right, wrong):
    shutil.copytree(FIXTURES / "python", tmp_path / "python")
    fixture = tmp_path / "python/plain.py"
    fixture.write_text(fixture.read_text().replace(right, wrong))
    monkeypatch.setattr(benchmark, "FIXTURES", tmp_path)
    status, rows = report(capsys, "--workloads", workload, "--servers", "python", "--sizes", "1")
    assert rows[f"{workload} ×1, plain"] == ["wrong / wrong"]
    (summary,) = (cells for title, cells in rows.items() if title.startswith(f"{workload}:"))
    assert summary == ["wrong", "", "", "failed", "failed"]
    assert status == 1


@pytest.mark.parametrize(("code", "cause"), [("while True: pass", "too slow"), ("pass", "dies")])
def test_a_server_that_never_answers_fails_within_the_limit(code, cause):
    broken = Server("broken", (sys.executable, "-c", code), "tcp")
    with pytest.raises(Failure) as failure:
        time_script(broken, Case("small").script(), limit=1 if cause == "too slow" else 60)
    assert failure.value.args[0] == cause


@pytest.mark.parametrize("name", PEERS)
def test_a_peer_listens_on_loopback_only(name):
    script = Case("small").script()
    with session(server(name, "tcp", BINARY), script, 60) as running:
        running.send(script.exchanges)
        sockets = running.processes()[0].net_connections("tcp")
    listening = {each.laddr.ip for each in sockets if each.status == "LISTEN"}
    assert listening in ({"127.0.0.1"}, {"::ffff:127.0.0.1"})


@pytest.mark.parametrize(
    ("at_least", "figures", "verdict"),
    [
        (True, {"a": 2, "b": 3}, ["met in all 2", "2.00x: a"]),
        (True, {"a": 1.9, "b": 3}, ["MISSED in 1 of 2", "1.90x: a"]),
        (False, {"a": 1.9, "b": 3}, ["MISSED in 1 of 2", "3.00x: b"]),
        (False, {"a": None, "b": 1}, ["MISSED in 1 of 2", "failed: a"]),
        (True, {}, ["not measured", ""]),
    ],
)
def test_a_verdict_names_the_worst_case(at_least, figures, verdict):
    assert Target("t", 2, "x", at_least).verdict(figures)[2:] == verdict
