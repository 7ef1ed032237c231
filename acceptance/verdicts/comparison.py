"""Finds where two verdicts differ."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import zip_longest
from os.path import commonprefix
from typing import Any, NamedTuple

from acceptance.verdicts import ours
from acceptance.verdicts.case import Case
from acceptance.verdicts.verdict import Frame, PageVerdict, Verdict, read_log


class Difference(NamedTuple):
    page: str
    what: str
    theirs: str
    ours: str
    file: str = ""


@dataclass
class Comparison:
    differences: list[Difference] = field(default_factory=list)
    """The first one of each page."""
    refused: dict[str, str] = field(default_factory=dict)
    tally: Counter[str] = field(default_factory=Counter)
    """How much was found to be the same."""

    def add_case(self, case: Case) -> Comparison:
        targets, variables = case.plan()
        for target in targets:
            theirs = read_log(case.fitnesse_log(target))
            self.add(target, theirs, ours.run(case, target, variables))
        return self

    def add(self, target: str, theirs: Verdict, our: Verdict) -> None:
        if theirs.failure and not theirs.pages and our.failure:
            self.tally["runs given up at the start"] += 1
            return
        self.refused.update(
            (page.name, our.refused[page.name]) for page in theirs.pages if page.name in our.refused
        )
        pages = [page for page in theirs.pages if page.name not in our.refused]
        if order := _order_difference(target, theirs, our):
            self.differences.append(order)
        elif theirs.starts != our.starts and not our.refused:
            self.differences.append(
                Difference(target, "servers", *_both(theirs.starts, our.starts))
            )
        sent = _frame_differences(theirs, our)
        for page, our_page in zip(pages, our.pages):
            if page.name != our_page.name:
                break
            if difference := sent.get(id(page)) or next(_result_differences(page, our_page), None):
                self.differences.append(difference._replace(file=our_page.file))
            else:
                self._count(page)

    def _count(self, page: PageVerdict) -> None:
        self.tally["pages"] += 1
        self.tally["pages given up"] += page.counts is None
        self.tally["instructions"] += sum(map(len, page.frames))
        self.tally.update(f"{mark.name} marks" for mark in page.marks.values())


def _order_difference(target: str, theirs: Verdict, our: Verdict) -> Difference | None:
    names = [page.name for page in theirs.pages if page.name not in our.refused]
    our_names = [page.name for page in our.pages]
    if theirs.pages and theirs.pages[-1].counts is None and theirs.pages[-1].name in our.refused:
        # To refuse the page at which FitNesse gives up is to go on past it.
        our_names = our_names[: len(names)]
    for index, (name, our_name) in enumerate(zip_longest(names, our_names)):
        if name != our_name:
            after = names[index - 1] if index else "the start"
            return Difference(
                name or after,
                f"the page after {after}, in the run of {target}",
                name or f"none. {theirs.failure}",
                our_name or f"none. {our.failure}",
            )
    return None


def _frame_differences(theirs: Verdict, our: Verdict) -> dict[int, Difference]:
    """By the page's identity. Our log does not say where pages start, so it is matched in turn."""
    found = {}
    position = 0
    slack = 0  # How many of our frames may belong to pages that differed or were refused.
    for page in theirs.pages:
        starts = range(position, position + slack + 1)
        start = max(starts, key=lambda start: _matching(page.frames, our.frames, start))
        same = _matching(page.frames, our.frames, start)
        if page.name in our.refused:
            slack += 2 * len(page.frames) + 20
        elif same < len(page.frames):
            our_frame = next(iter(our.frames[start + same :][:1]), [])
            found[id(page)] = _instruction_difference(page, same, our_frame)
            slack += 2 * len(page.frames) + 20
        elif same:
            position, slack = start + same, 0
    if theirs.pages and not slack and position < len(our.frames):
        last = theirs.pages[-1]
        found[id(last)] = _instruction_difference(last, len(last.frames), our.frames[position])
    return found


def _matching(frames: list[Frame], our_frames: list[Frame], start: int) -> int:
    pairs = list(zip(frames, our_frames[start : start + len(frames)]))
    return next((index for index, (one, other) in enumerate(pairs) if one != other), len(pairs))


def _instruction_difference(page: PageVerdict, number: int, our_frame: Frame) -> Difference:
    frame = page.frames[number] if number < len(page.frames) else []
    pairs = enumerate(zip_longest(frame, our_frame), 1)
    index, pair = next((index, pair) for index, pair in pairs if pair[0] != pair[1])
    what = f"frame {number + 1}, instruction {index}"
    if index > 1:
        what += f" (the frame starts {_json(frame[0]):.80})"
    return Difference(page.name, what, *_both(*pair))


def _result_differences(page: PageVerdict, our_page: PageVerdict) -> Iterator[Difference]:
    if page.counts is None or our_page.counts is None:
        if page.counts != our_page.counts:
            ends = (str(each.counts or "given up") for each in (page, our_page))
            yield Difference(page.name, "the end of the page", *ends)
        return
    for place in sorted({*page.marks, *our_page.marks}, key=_numbers):
        marks = page.marks.get(place), our_page.marks.get(place)
        if len({mark and mark.name for mark in marks}) > 1:
            shown = [f"{mark.name}: {_json(mark.text):.300}" if mark else "none" for mark in marks]
            *rows, column = _numbers(place)
            what = f"table {rows[0]}, row {' calling row '.join(map(str, rows[1:]))}"
            what += f", column {column}" if column else ", as a whole"
            yield Difference(page.name, f"{what} ({page.counts}, {our_page.counts})", *shown)
    if page.counts != our_page.counts:
        yield Difference(page.name, "counts", str(page.counts), str(our_page.counts))


def _numbers(place: str) -> list[int]:
    return [int(number) for number in re.split("[.:]", place)]


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _both(theirs: Any, our: Any) -> tuple[str, str]:
    """Each as text, around the first character that differs."""
    one, other = _json(theirs), _json(our)
    start = max(0, len(commonprefix([one, other])) - 150)
    gap = "..." if start else ""
    return gap + one[start:][:400], gap + other[start:][:400]
