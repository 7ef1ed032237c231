"""FitNesse's side."""

from __future__ import annotations

import json
import os
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode

from acceptance.fitnesse import JAVA, jar, java_classes
from acceptance.verdicts.answers import frame_key, wanted
from acceptance.verdicts.case import NEUTRAL, Case
from acceptance.verdicts.verdict import Verdict, events, read_log

_REST = "RestOfRun"
# Some pages make FitNesse loop until its memory is full.
_SMALL_HEAP = "-Xmx300m"


def record(
    case: Case, targets: Sequence[str], variables: Mapping[str, str] = NEUTRAL, learn: bool = True
) -> None:
    """Saves FitNesse's verdict. To `learn` is to run twice, first to see what the cells expect."""
    case.answers.write_text("{}")
    with _started(case, variables) as fitnesse:
        if learn:
            logs = map(case.fitnesse_log, fitnesse.run_all(targets))
            case.answers.write_text(json.dumps(dict(pair for log in logs for pair in _learn(log))))
        case.save_plan(fitnesse.run_all(targets), variables)


def _learn(log: Path) -> Iterator[tuple[str, str]]:
    places: dict[str, str] = {}
    for kind, *details in events(log):
        if kind == "page":
            places = {}
        elif kind == "frame":
            key = frame_key(details[0])
            places.update((words[0], f"{key} {index}") for index, words in enumerate(details[0]))
        elif kind == "verdict":
            for name, expectation, text in details[2]:
                if name in places and (answer := wanted(expectation, text)) is not None:
                    yield places[name], answer


class _FitNesse:
    def __init__(self, case: Case, variables: Mapping[str, str], java: subprocess.Popen[str]):
        self._case, self._query, self._java = case, urlencode(variables), java

    def run_all(self, targets: Sequence[str]) -> list[str]:
        """Runs each target, then a new suite of what is left whenever FitNesse gives up."""
        for suite in self._case.wiki.root.glob(f"{_REST}*.wiki"):
            suite.unlink()
        runs: list[str] = []
        waiting = list(targets)
        planned: dict[str, set[str]] = {}
        while waiting:
            target = waiting.pop(0)
            verdict = self._run(target)
            if verdict.failure and not verdict.pages and self._case.children(target):
                # It reads every page before it runs any, so one page can spoil them all.
                waiting += self._case.children(target)
                continue
            runs.append(target)
            if not (verdict.failure and verdict.pages):
                continue
            if left := _left(planned.get(target) or self._pages(target), verdict):
                waiting.append(f"{_REST}{len(runs)}")
                planned[waiting[-1]] = set(left)
                links = "".join(f"!see [[page][.{name}]]\n" for name in left)
                self._case.wiki.write(waiting[-1], links, "Suite")
        return runs

    def _run(self, target: str) -> Verdict:
        log = self._case.fitnesse_log(target)
        live = self._case.folder / "live.jsonl"
        live.write_text("")
        self._request(f"{target}?suite&format=text&nohistory")
        live.replace(log)
        for rerun_page in self._case.wiki.root.glob("RerunLastFailures_*.wiki"):
            rerun_page.unlink()
        return read_log(log)

    def _pages(self, target: str) -> set[str]:
        rows = self._request(f"{target}?responder=partition&format=tsv").splitlines()[1:]
        return {row.split("\t")[0] for row in rows}

    def _request(self, request: str) -> str:
        output = self._case.folder / "output.txt"
        arguments = ["-o", "-lh", "-c", f"{request}&{self._query}", "-b", str(output)]
        assert self._java.stdin and self._java.stdout
        print(*arguments, sep="\t", file=self._java.stdin, flush=True)
        if not self._java.stdout.readline():
            console = (self._case.folder / "console.txt").read_text(errors="replace")
            raise RuntimeError(f"FitNesse ended during {request}:\n{console[-3000:]}")
        return output.read_text(encoding="utf-8", errors="replace")


def _left(planned: set[str], verdict: Verdict) -> list[str]:
    """The test pages that a run did not reach."""
    unreached = planned - {page.name for page in verdict.pages}
    left = sorted(name for name in unreached if not _surrounds(name))
    # A SuiteSetUp that aborts would otherwise be tried for ever.
    return left[1:] if all(_surrounds(page.name) for page in verdict.pages) else left


def _surrounds(name: str) -> bool:
    return name.rpartition(".")[2] in ("SuiteSetUp", "SuiteTearDown")


@contextmanager
def _started(case: Case, variables: Mapping[str, str]) -> Iterator[_FitNesse]:
    class_path = f"{java_classes(Path(__file__).parent / 'java')}{os.pathsep}{jar()}"
    with (case.folder / "console.txt").open("w") as console:
        with subprocess.Popen(
            [*JAVA, _SMALL_HEAP, "-cp", class_path, "Witness"],
            cwd=case.wiki.folder,
            env=case.environment(case.folder / "live.jsonl"),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=console,
            text=True,
        ) as java:
            yield _FitNesse(case, variables, java)
