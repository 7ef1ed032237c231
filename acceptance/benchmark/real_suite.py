"""FitNesse's own suite, which nothing was tuned on: its traffic alone, and whole under FitNesse.

These are the pages whose own tables go to the server.
"""

from __future__ import annotations

import re
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from acceptance import upstream
from acceptance.benchmark.report import milliseconds, print_table
from acceptance.benchmark.script import (
    Answer,
    Exchange,
    Expected,
    Script,
    is_exception,
    is_no_exception,
    is_skipped,
)
from acceptance.benchmark.servers import Server
from acceptance.fitnesse import ROOT, Wiki, command_pattern
from tests.support.slim import VOID, decode, frame, read_frame

_JAVA_OBJECT = re.compile(r"[\w.$]+@[0-9a-f]+")
_SUITE = "DirectSuite"
_PAGES = [page for page in upstream.TARGET_PAGES if not page.nested]


@contextmanager
def _wiki() -> Iterator[Wiki]:
    with tempfile.TemporaryDirectory() as folder:
        wiki = upstream.unpack(Path(folder))
        upstream.write_suite(wiki, _SUITE, [page.name for page in _PAGES])
        yield wiki


def _time_suite(wiki: Wiki, command: Sequence[str | Path]) -> float:
    environment = {"COMMAND_PATTERN": command_pattern(*command), "PYTHONPATH": str(ROOT)}
    start = time.perf_counter()
    run = wiki.run(_SUITE, environment=environment)
    seconds = time.perf_counter() - start
    pages = {name.removeprefix(f"{upstream.SUITE}."): page for name, page in run.pages.items()}
    if different := upstream.differences(_PAGES, pages):
        raise SystemExit(f"These pages did not score as they should with {command}: {different}")
    return seconds


def print_whole_suite(servers: Sequence[Server], repeats: int) -> None:
    with _wiki() as wiki:
        rounds = [[_time_suite(wiki, server.command) for server in servers] for _ in range(repeats)]
    print_table(
        f"{len(_PAGES)} pages of FitNesse's own suite under FitNesse, median ms of {repeats}",
        ["Server", "Whole run, with FitNesse's own time"],
        [[server, milliseconds(median(times))] for server, times in zip(servers, zip(*rounds))],
    )


def record_traffic(java: Server) -> Script:
    """The longest session of the suite, with the Java server's answers as those expected."""
    with _wiki() as wiki, tempfile.TemporaryDirectory() as folder:
        recorder = [sys.executable, "-m", "acceptance.benchmark.recorder", folder]
        _time_suite(wiki, [*recorder, *java.command])
        longest = max(Path(folder).iterdir(), key=lambda path: path.stat().st_size)
        exchanges = []
        with longest.open("rb") as recording:
            while recording.peek(1):
                request, reply = (read_frame(recording).decode() for _ in range(2))
                words = {name: rest for name, *rest in decode(request)}
                expected = {
                    name: _in_any_language(words[name], answer) for name, answer in decode(reply)
                }
                exchanges.append(Exchange(frame(request), expected))
    return Script(exchanges)


def _in_any_language(instruction: list[str], java_answer: Answer) -> Expected:
    is_setter = instruction[0] == "call" and instruction[2].startswith("set")
    if java_answer == VOID or (is_setter and not is_exception(java_answer)):
        # Java's fixtures have empty optional methods, and what a setter returns is discarded.
        return lambda answer: is_no_exception(answer) or is_skipped(answer)
    if _JAVA_OBJECT.fullmatch(str(java_answer)):
        return is_no_exception
    if is_exception(java_answer):
        return is_skipped if is_skipped(java_answer) else is_exception
    return java_answer
