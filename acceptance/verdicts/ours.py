"""The side of `slim-bridge test`."""

from __future__ import annotations

import json
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from acceptance.fitnesse import BINARY, Counts
from acceptance.verdicts.case import Case
from acceptance.verdicts.verdict import Mark, PageVerdict, Verdict, read_log

_GIVES_UP = "FitNesse gives up the whole run"


def run(case: Case, target: str, variables: Mapping[str, str]) -> Verdict:
    defines = [f"-D{name}={value}" for name, value in variables.items()]
    with tempfile.TemporaryDirectory() as folder:
        log, report = Path(folder, "log.jsonl"), Path(folder, "report.json")
        log.touch()
        process = subprocess.run(
            [BINARY, "test", target, "--without-plugins", "-v", "--json", report, *defines],
            cwd=case.wiki.folder,
            env=case.environment(log),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
        )
        verdict = read_log(log)
        results = json.loads(report.read_bytes()) if report.exists() else {}
    verdict.pages = [_page(page, case) for page in results.get("pages", [])]
    verdict.refused = {page["name"]: page["cause"] for page in results.get("refused", [])}
    if process.returncode:
        verdict.failure = f"exit {process.returncode}: {process.stderr[-600:].strip()}"
    return verdict


def _page(page: dict[str, Any], case: Case) -> PageVerdict:
    gave_up = any(_GIVES_UP in failure["message"] for failure in page["failures"])
    counts = None if gave_up else Counts(*(page[name] for name in Counts._fields))
    tables = enumerate(page.get("tables", []), 1)
    marks = dict(mark for number, table in tables for mark in _marks(table, str(number)))
    return PageVerdict(page["name"], counts, marks, file=str(case.wiki.folder / page["file"]))


def _marks(table: list[dict[str, Any]], place: str) -> Iterator[tuple[str, Mark]]:
    for number, row in enumerate(table, 1):
        row_place = f"{place}.{number}"
        if row["mark"]:
            text = "|".join(cell["text"] for cell in row["cells"])
            yield f"{row_place}:0", Mark(row["mark"], text)
        for column, cell in enumerate(row["cells"], 1):
            if cell["mark"]:
                yield f"{row_place}:{column}", Mark(cell["mark"], cell["text"])
        for call in row["calls"]:
            yield from _marks(call, row_place)
