"""What the server that executes nothing answers. It depends on what was sent, but never on ids.

In order of rank, the answer to an instruction is:

- the one in SPELLED, if its class or method is such a word, or if it would echo one;
- for a method named `echo...`, the frame's latest argument, so `|check|echo|5|5|` passes;
- for `query` and `doTable`, one made from the table itself, with some flaws;
- mostly, what a first run of FitNesse showed that the cell expects;
- otherwise `true`, or for a symbol a number that depends on its name.
"""

from __future__ import annotations

import json
import random
import re
from collections.abc import Mapping
from hashlib import sha1
from typing import Any
from zlib import crc32

Instruction = list[Any]

_EXCEPTION = "__EXCEPTION__:"
SPELLED: dict[str, Any] = {
    "zzvoid": "/__VOID__/",
    "zznull": "null",
    "zzlist": ["a", "b"],
    "zznested": ["1", ["2", []], "<b>"],
    "zzempty": [],
    "zzlines": "one\ntwo",
    "zzsilent": None,
    "zzthrow": _EXCEPTION + "java.lang.Error: boom\n\tat Fixture.java:1",
    "zzmessage": _EXCEPTION + "message:<<no <b>tea</b>>> left",
    "zznomethod": _EXCEPTION + "message:<<NO_METHOD_IN_CLASS brew[0] Kettle.>>",
    "zznoinstance": _EXCEPTION + "message:<<NO_INSTANCE kettle>>",
    "zznoclass": _EXCEPTION + "message:<<COULD_NOT_INVOKE_CONSTRUCTOR Kettle[0]>>",
    "zztimeout": _EXCEPTION + "message:<<TIMED_OUT 2>>",
    "zzbaretag": _EXCEPTION + "message:<<NO_CLASS>>",
    "zzmention": "it says IGNORE_SCRIPT_TEST",
    "zzbareword": "IGNORE_SCRIPT_TEST",
    "zzstop": _EXCEPTION + "ABORT_SLIM_TEST:",
    "zzstopwhy": _EXCEPTION + "ABORT_SLIM_TEST:message:<<no water>>",
    "zzstopsuite": _EXCEPTION + "ABORT_SLIM_SUITE:message:<<no power>>",
    "zzignore": _EXCEPTION + "IGNORE_SCRIPT_TEST:",
    "zzignorewhy": _EXCEPTION + "IGNORE_SCRIPT_TEST:message:<<later>>",
    "zzignoreall": _EXCEPTION + "IGNORE_ALL_TESTS:",
    "zzignoreallwhy": _EXCEPTION + "IGNORE_ALL_TESTS:message:<<later>>",
}
_ENDS_FRAME = re.compile(_EXCEPTION + "(ABORT|IGNORE)_")
_OPTIONAL = ("table", "beginTable", "reset", "execute", "endTable")
_SYMBOL = re.compile(r"\$([^\W\d_]\w*)")
_NUMBER = r"(-?\d*\.?\d+)"
_CELL_RESULTS = [
    *["pass"] * 8,
    *["", "no change", "No Change", "fail", "ignore", "PASS", "other", "null", "odd:code"],
    *["pass:7", "fail:why", "ignore:it", "error:boom", "report:<b>1</b>", "Report:a:b", "pass:"],
]


def frame_key(instructions: list[Instruction]) -> str:
    return sha1(json.dumps([words[1:] for words in instructions]).encode()).hexdigest()[:16]


def wanted(kind: str, expected: str) -> str | None:
    """The answer that would pass a cell which FitNesse judges with this class, if not `true`."""
    if kind == "RejectActionExpectation":
        return "false"
    return expected if kind == "ReturnedValueExpectation" else None


class Answerer:
    def __init__(self, learned: Mapping[str, str]) -> None:
        """`learned` has what cells expect, by "FRAME_KEY POSITION"."""
        self._learned = learned
        self._symbols: dict[str, Any] = {}
        self._latest: Any = ""
        self._table: list[list[Any]] = []
        self._dice = random.Random()

    def reply(self, instructions: list[Instruction]) -> list[list[Any]]:
        key = frame_key(instructions)
        self._dice.seed(key)
        self._latest, self._table = "", []
        results = []
        for position, (name, operation, *words) in enumerate(instructions):
            answer = self._answer(operation, words, self._learned.get(f"{key} {position}"))
            if answer is not None:
                results.append([name, answer])
            if isinstance(answer, str) and _ENDS_FRAME.match(answer):
                break
        return results

    def _answer(self, operation: str, words: list[Any], expected: str | None) -> Any:
        if operation == "call":
            return self._call(words[1], words[2:], expected)
        if operation == "callAndAssign":
            answer = self._call(words[2], words[3:], str(crc32(str(words[0]).encode()) % 10))
            self._symbols[str(words[0])] = answer
            return answer
        if operation == "assign":
            self._symbols[str(words[0])] = words[1]
        return SPELLED.get(str(words[-1]).lower(), "OK")

    def _call(self, method: Any, arguments: list[Any], expected: str | None) -> Any:
        method = str(method)
        if method in ("table", "doTable") and arguments and _is_table(arguments[0]):
            self._table = arguments[0]
        elif arguments:
            self._latest = self._with_symbols(arguments[-1])
        if (word := method.lower().removeprefix("set")) in SPELLED:
            return SPELLED[word]
        if method.startswith("echo") or method in ("get", "cloneSymbol"):
            return SPELLED.get(str(self._latest), self._latest)
        if method in ("query", "doTable"):
            return self._table_answer(method)
        if method in _OPTIONAL:
            return SPELLED[self._choose("zznomethod", 0.01, "zzthrow", "zzmessage", "zznoinstance")]
        if expected is not None:
            return self._choose(self._passing(expected), 0.1, "other", SPELLED["zzmessage"])
        return SPELLED["zzvoid"] if method.startswith("set") else "true"

    def _choose(self, usual: Any, chance: float, *others: Any) -> Any:
        return self._dice.choice(others) if self._dice.random() < chance else usual

    def _with_symbols(self, text: Any) -> Any:
        if not isinstance(text, str):
            return text
        return _SYMBOL.sub(lambda name: str(self._symbols.get(name[1], name[0])), text)

    def _passing(self, expected: Any) -> str:
        text = str(self._with_symbols(expected))
        if bounds := re.fullmatch(rf"{_NUMBER}\s*<=?\s*_\s*<=?\s*{_NUMBER}", text):
            return str((float(bounds[1]) + float(bounds[2])) / 2)
        if bound := re.fullmatch(rf"_?\s*(!?[<>~]?=?)\s*{_NUMBER}", text):
            step = {"<": -1, ">": 1, "!=": 1}.get(bound[1])
            return str(float(bound[2]) + step) if step else bound[2]
        if pattern := re.fullmatch(r"=~/(.*)/", text):
            return re.sub(r"\.[*+]|[\\^$()]", "", pattern[1].replace(r"\d+", "1"))
        return text

    def _table_answer(self, method: str) -> Any:
        odd = [word for row in self._table[:1] for word in row if str(word) in SPELLED]
        if odd:
            return SPELLED[odd[0]]
        return self._query() if method == "query" else self._cell_results()

    def _query(self) -> list[Any]:
        names, *cells = self._table or [[]]
        rows = [
            [
                [str(name), self._choose(self._passing(cell), 0.08, "other", "1", "", "null")]
                for name, cell in zip(names, row)
                if self._dice.random() > 0.03
            ]
            for row in cells
            for _ in range(self._choose(1, 0.15, 0, 2))
        ]
        if self._dice.random() < 0.3:
            self._dice.shuffle(rows)
        return rows

    def _cell_results(self) -> list[Any]:
        widths = [max(0, len(row) + self._choose(0, 0.15, -1, 1, 2)) for row in self._table]
        widths += self._choose([], 0.2, [1], [3, 0])
        return [self._dice.choices(_CELL_RESULTS, k=width) for width in widths]


def _is_table(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(row, list) for row in value)
