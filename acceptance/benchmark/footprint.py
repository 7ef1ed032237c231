"""What slim-bridge costs beside the work: its launch, and its memory."""

from __future__ import annotations

import re
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median

from acceptance.benchmark.report import Target, milliseconds, print_table
from acceptance.benchmark.script import Script
from acceptance.benchmark.servers import Server
from acceptance.benchmark.trial import Session, session, time_script
from acceptance.benchmark.workloads import Case

_BARE = {
    "python": [sys.executable, "-c", "import msgpack, os; os.write(1, b'.')"],
    "perl": ["perl", "-MData::MessagePack", "-e", "syswrite STDOUT, '.'"],
}
_MEGABYTE = 1e6
_PATIENCE = 120


def launch_verdicts(servers: Sequence[Server], repeats: int) -> list[list[str]]:
    script = Script(Case("small").script().exchanges[:1])
    rows, overheads = [], {}
    for server in servers:
        pairs = [
            (_time_bare(server.name), time_script(server, script, _PATIENCE).total)
            for _ in range(repeats)
        ]
        bare, bridged = map(median, zip(*pairs))
        rows.append([server, milliseconds(bare), milliseconds(bridged)])
        overheads[str(server)] = (bridged - bare) * 1000
    header = ["Server", "Interpreter and MessagePack alone", "slim-bridge"]
    print_table(f"Launch to first result, median ms of {repeats}", header, rows)
    return [Target("Launch, over the bare interpreter", 10, " ms").verdict(overheads)]


def _time_bare(language: str) -> float:
    """To its first byte, since a server's exit is not timed either."""
    start = time.perf_counter()
    with subprocess.Popen(_BARE[language], stdout=subprocess.PIPE) as process:
        if not (process.stdout and process.stdout.read(1)):
            raise SystemExit(f"{language} could not load its MessagePack library")
        return time.perf_counter() - start


def memory_verdicts(servers: Sequence[Server]) -> list[list[str]]:
    idle = {str(server): _idle_megabytes(server) for server in servers}
    print_table(
        "Front end when idle", ["Server", "MB"], [[name, f"{mb:.1f}"] for name, mb in idle.items()]
    )
    return [
        Target("Front end when idle", 10, " MB").verdict(idle),
        Target("Front end's peak, in largest frames", 6, "x").verdict(_peaks(servers)),
        Target("Growth from page 1,000 to 10,000", 1, " MB").verdict(_growth(servers)),
    ]


def _resident(running: Session) -> tuple[float, float]:
    """Megabytes of the front end, and of its workers."""
    front_end, *workers = (process.memory_info().rss for process in running.processes())
    return front_end / _MEGABYTE, sum(workers) / _MEGABYTE


def _idle_megabytes(server: Server) -> float:
    script = Case("small").script()
    with session(server, script, _PATIENCE) as running:
        running.send(script.exchanges)
        return _resident(running)[0]


def _peaks(servers: Sequence[Server]) -> dict[str, float]:
    rows, ratios = [], {}
    # Frames of over 5 MB, so that what the front end needs when idle does not decide the ratio.
    for case in [Case("text", size=10), Case("decision", size=20), Case("query", size=20)]:
        script = case.script()
        for server in servers:
            with session(server, script, _PATIENCE) as running:
                running.send(script.exchanges)
                status = Path(f"/proc/{running.processes()[0].pid}/status").read_text()
            peak = int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024
            largest = max(map(len, running.replies + [each.request for each in script.exchanges]))
            ratios[f"{case}, {server}"] = peak / largest
            rows.append([case, server, *(f"{size / _MEGABYTE:.1f}" for size in (largest, peak))])
    print_table("Front end under large frames, MB", ["Case", "Server", "Frame", "Peak"], rows)
    return ratios


def _growth(servers: Sequence[Server]) -> dict[str, float]:
    script = Case("libraries", size=5).script()
    tenth = len(script.exchanges) // 10
    rows, growth = [], {}
    for server in servers:
        with session(server, script, _PATIENCE) as running:
            running.send(script.exchanges[:tenth])
            early = _resident(running)
            running.send(script.exchanges[tenth:])
            late = _resident(running)
        for part, before, after in zip(["front end", "workers"], early, late):
            rows.append([server, part, f"{before:.1f}", f"{after:.1f}"])
            growth[f"{server}, {part}"] = after - before
    print_table("Memory over a long suite, MB", ["Server", "Part", "Page 1,000", "10,000"], rows)
    return growth
