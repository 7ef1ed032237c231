"""`slim-bridge test` against FitNesse, on the same wiki and with the same server."""

from __future__ import annotations

import os
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

from acceptance.benchmark import wikis
from acceptance.benchmark.clients import Job
from acceptance.benchmark.report import Target, milliseconds, print_table
from acceptance.fitnesse import Counts, server_environment
from acceptance.verdicts import theirs
from acceptance.verdicts.case import NEUTRAL, Case
from acceptance.verdicts.verdict import read_log

PAGES = 500
WARM_UP_SECONDS = 15


class Race(NamedTuple):
    ours: float
    cold: float
    warm: float
    our_peak: float
    their_peak: float

    def cells(self) -> list[str]:
        times = [self.ours, self.cold, self.warm]
        leads = [f"{seconds / self.ours:.1f}x" for seconds in times[1:]]
        return [
            *map(milliseconds, times),
            *leads,
            f"{self.our_peak:.0f}",
            f"{self.their_peak:,.0f}",
        ]


class Timer:
    def __init__(self, binary: Path, repeats: int, scratch: Path) -> None:
        self._binary, self._repeats, self._scratch = binary, repeats, scratch
        self._path = f"{binary.parent}{os.pathsep}{server_environment()['PATH']}"

    def job(self, name: str, target: str = wikis.SUITE) -> Job:
        return Job(self._scratch / name, target, {**os.environ, "PATH": self._path})

    def stranger(self, source: Path) -> Job:
        """The wiki's largest top suite, against the server that executes nothing."""
        case = Case(Path(tempfile.mkdtemp(dir=self._scratch)))
        case.copy_pages(source)
        theirs.record(case, case.children())
        target = max(case.plan()[0], key=lambda name: len(read_log(case.fitnesse_log(name)).pages))
        return Job(case.wiki.folder, target, case.environment(Path(os.devnull)), NEUTRAL)

    def alone(self, job: Job, expected: Counts, *flags: str) -> float:
        _expect(job, job.watch_runner(self._binary, *flags)[0], expected)
        return median(job.seconds(job.runner(self._binary, *flags)) for _ in range(self._repeats))

    def race(self, job: Job, expected: Counts | None = None) -> Race:
        print(f"Timing {job.target} in {job.folder}", file=sys.stderr)
        their_counts, their_peak = job.watch_fitnesse()
        our_counts, our_peak = job.watch_runner(self._binary)
        _expect(job, their_counts, expected or their_counts)
        _expect(job, our_counts, their_counts)
        commands = job.runner(self._binary), job.fitnesse()
        rounds = [[job.seconds(command) for command in commands] for _ in range(self._repeats)]
        ours, cold = map(median, zip(*rounds))
        with job.running_fitnesse() as seconds:
            warm_at = time.monotonic() + WARM_UP_SECONDS
            while seconds() and time.monotonic() < warm_at:
                pass
            warm = median(seconds() for _ in range(self._repeats))
        return Race(ours, cold, warm, our_peak, their_peak)


def _expect(job: Job, counts: Counts, expected: Counts) -> None:
    if counts != expected:
        raise SystemExit(f"{job.target} scored {counts}, not {expected}, so it cannot be timed")


def _green(pages: int) -> Counts:
    return Counts(pages * wikis.CHECKS_PER_PAGE)


def _print_races(title: str, races: dict[str, Race]) -> None:
    header = ["Suite", "slim-bridge test", "FitNesse -c", "FitNesse, warm"]
    header += ["Against -c", "Against warm", "Our MB", "FitNesse's MB"]
    print_table(title, header, [[name, *race.cells()] for name, race in races.items()])


def runner_verdicts(binary: Path, repeats: int) -> list[list[str]]:
    with tempfile.TemporaryDirectory() as folder:
        timer = Timer(binary, repeats, Path(folder))
        library, plain, large, waits = map(timer.job, ["library", "plain", "large", "waits"])
        wikis.write_checks(library.folder, PAGES, scenarios=200)
        wikis.write_checks(plain.folder, PAGES, scenarios=1)
        wikis.write_checks(large.folder, PAGES * 10, scenarios=200)
        wikis.write_waits(waits.folder, 16, 0.5)
        goals = {
            f"{PAGES} pages, 200 scenarios": (20, library, PAGES),
            f"{PAGES} pages, one scenario": (8, plain, PAGES),
            "One page, 200 scenarios": (12, timer.job("library", wikis.FIRST_PAGE), 1),
        }
        races = {name: timer.race(job, _green(pages)) for name, (_, job, pages) in goals.items()}
        tenfold = timer.alone(large, _green(PAGES * 10))
        parallel = timer.alone(waits, Counts(16), "-j", "8")
    _print_races(f"The runner, median ms of {repeats}; peak MB with the server", races)
    name, first = next(iter(races.items()))
    return [
        *(
            Target(f"Runner: {name}", goals[name][0], "x", True).verdict(
                {"-c": race.cold / race.ours}
            )
            for name, race in races.items()
        ),
        Target("Runner's peak memory", 100, " MB").verdict({name: first.our_peak}),
        Target("Runner: ten times the pages", 11, "x").verdict({name: tenfold / first.ours}),
        Target("Runner: 16 pages that wait 0.5 s", 2, " s").verdict({"-j 8": parallel}),
    ]


def print_strangers(binary: Path, repeats: int, sources: Sequence[Path]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        timer = Timer(binary, repeats, Path(folder))
        jobs = {source: timer.stranger(source) for source in sources}
        races = {f"{source}: {job.target}": timer.race(job) for source, job in jobs.items()}
    _print_races(f"Other wikis, with a server that executes nothing, median ms of {repeats}", races)
