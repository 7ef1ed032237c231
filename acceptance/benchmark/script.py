"""Frames encoded ahead of time, and the check of their answers."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Union

from tests.support.slim import VOID, decode, encode, frame

Answer = Union[str, list[Any]]
Expected = Union[Answer, Callable[[Answer], bool]]
"""The answer itself, or a test where servers may rightly differ."""
Step = tuple[list[Any], Expected]


class Failure(Exception):
    """A server did not complete a script. The first argument is short enough for a table's cell."""


def is_exception(answer: Answer) -> bool:
    return isinstance(answer, str) and answer.startswith("__EXCEPTION__:")


def is_no_exception(answer: Answer) -> bool:
    return not is_exception(answer)


def is_skipped(answer: Answer) -> bool:
    """Either way of answering an optional call that the fixture lacks."""
    return answer == VOID or (is_exception(answer) and "NO_METHOD_IN_CLASS" in answer)


def raises(reason: str) -> Expected:
    return lambda answer: is_exception(answer) and reason in answer


def same_markup(markup: str) -> Expected:
    """Servers indent hash tables differently."""
    between_tags = re.compile(r"(?<=>)\s+(?=<)")
    return lambda answer: between_tags.sub("", str(answer)) == between_tags.sub("", markup)


class Exchange:
    """One frame, and what each of its instructions must answer, by id."""

    def __init__(self, request: bytes, expected: dict[str, Expected]) -> None:
        self.request = request
        self._expected = expected
        # Decoding is slow, and most replies recur byte for byte.
        self._accepted: set[bytes] = set()

    @classmethod
    def of(cls, table: str, steps: Sequence[Step]) -> Exchange:
        ids = [f"{table}_{position}" for position in range(len(steps))]
        request = frame(encode([[name, *words] for name, (words, _) in zip(ids, steps)]))
        return cls(request, {name: expected for name, (_, expected) in zip(ids, steps)})

    def check(self, reply: bytes) -> None:
        if reply in self._accepted:
            return
        try:
            answers = dict(decode(reply.decode()))
        except ValueError as cause:
            raise Failure("garbled", f"{cause} in {reply[:80]!r}") from cause
        if answers.keys() != self._expected.keys():
            raise Failure("wrong", f"{len(answers)} answers, or not for the ids that were sent")
        for name, expected in self._expected.items():
            answer = answers[name]
            if not (expected(answer) if callable(expected) else answer == expected):
                wanted = "" if callable(expected) else f", not {expected!r:.80}"
                raise Failure("wrong", f"{name} is {answer!r:.160}{wanted}")
        self._accepted.add(reply)


@dataclass(frozen=True)
class Script:
    """A session. Its first exchange gets the first result; the rest is the warm part."""

    exchanges: Sequence[Exchange]
    printed: str = ""
    times_printed: int = 0

    def check(self, replies: Sequence[bytes], log: str) -> None:
        for exchange, reply in zip(self.exchanges, replies):
            exchange.check(reply)
        if self.printed and (count := log.count(self.printed)) != self.times_printed:
            raise Failure("wrong", f"the log has {count} of {self.times_printed} printed lines")
