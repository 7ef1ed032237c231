"""What one side made of one run."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from acceptance.fitnesse import Counts

Frame = list[list[Any]]
"""Instructions, without their ids."""


class Mark(NamedTuple):
    name: str
    text: str


@dataclass
class PageVerdict:
    name: str
    counts: Counts | None = None
    """None if the run was given up here."""
    marks: dict[str, Mark] = field(default_factory=dict)
    """By "TABLE.ROW:COLUMN", from 1. Each scenario call adds a ".ROW"; column 0 is a whole row."""
    frames: list[Frame] = field(default_factory=list)
    file: str = ""


@dataclass
class Verdict:
    pages: list[PageVerdict] = field(default_factory=list)
    starts: list[list[str]] = field(default_factory=list)
    """The arguments of each server."""
    frames: list[Frame] = field(default_factory=list)
    refused: dict[str, str] = field(default_factory=dict)
    """The cause, by page."""
    failure: str = ""
    """Why the run was given up."""


def events(log: Path) -> Iterator[list[Any]]:
    with log.open(encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def read_log(log: Path) -> Verdict:
    """The server's events give the frames. Only FitNesse adds events that give pages."""
    verdict = Verdict()
    for kind, *details in events(log):
        if kind == "start":
            verdict.starts.append(details[0])
        elif kind == "page":
            verdict.pages.append(PageVerdict(details[0]))
        elif kind == "frame":
            verdict.frames.append([instruction[1:] for instruction in details[0]])
            if verdict.pages:
                verdict.pages[-1].frames.append(verdict.frames[-1])
        elif kind == "verdict":
            verdict.pages[-1].counts = Counts(*details[0])
            verdict.pages[-1].marks = {place: Mark(*mark) for place, mark in details[1].items()}
        else:
            verdict.failure = verdict.failure or details[0]
    return verdict
