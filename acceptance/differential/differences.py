"""Examples of each row of docs/differences.md, with what both servers must reply."""

from __future__ import annotations

from typing import Any, NamedTuple

from tests.support.slim import hash_table

from .servers import LANGUAGES, REFUSED, Batch

CLOSED = "the session ends"


class Example(NamedTuple):
    difference: str
    script: Batch | bytes
    """Instructions to follow `scripts.OPENING`, or one raw frame."""
    java: Any
    ours: Any
    languages: tuple[str, ...] = LANGUAGES
    position: int = -1
    """Which reply counts."""


def _convert(method: str, *arguments: Any) -> Batch:
    return [["call", "converters", method, *arguments]]


def _act(method: str, *arguments: Any) -> Batch:
    return [["call", "scriptTableActor", method, *arguments]]


def _held(call: Batch) -> Batch:
    return [["callAndAssign", "held", *call[0][1:]]]


_MAP = hash_table(a="x&lt;y")
_LINK = '<a href="mailto:a@b.test">a@b.test</a>'
_NO_CONVERTER = "! NO_CONVERTER_FOR_ARGUMENT_NUMBER"
_PYTHON, _PERL = ("python",), ("perl",)

EXAMPLES = [
    Example("Booleans", _convert("echoBoolean", "ture"), "false", REFUSED),
    Example("Dates", _convert("echoMaybeDate", "31-Feb-2021"), "03-Mar-2021", REFUSED),
    Example("Dates", _convert("echoMaybeDate", "31-Jan-20"), "31-Jan-0020", REFUSED),
    Example("Dates", _convert("echoMaybeDate", "2020-01-31"), REFUSED, "31-Jan-2020"),
    Example("Characters", _convert("echoChar", "ab"), "a", REFUSED, _PERL),
    Example("Characters", _convert("echoChar", "😀"), "?", "😀", _PERL),
    Example("Surrounding space", _convert("echoBoolean", "true "), "false", "true"),
    Example("Number spellings", _convert("echoDouble", "0x1p3"), "8.0", REFUSED),
    Example("Number spellings", _convert("echoDouble", "inf"), REFUSED, "Infinity"),
    Example("Python's integers", _convert("echoInt", "3000000000"), REFUSED, "3000000000", _PYTHON),
    Example("Brackets", _convert("echoListOfText", "[a], [b]"), "[a], [b]", "[[a], [b]]"),
    Example("Null in a cell", _convert("echoMaybeInt", "null"), REFUSED, "null"),
    Example("Enum spellings", _convert("echoMaybeSize", "x-l"), REFUSED, "X_L"),
    Example("Commas in items", _convert("echoListOfLong", "[1,000]"), "[1, 0]", "! other"),
    Example("Commas in items", _convert("echoListOfText", '["a,b"]'), '["a, b"]', "[a,b]"),
    Example("Links", _convert("echoText", _LINK), _LINK, "a@b.test"),
    Example(
        "A failed make",
        [["make", "two", "Unknown"], ["call", "two", "byArity"]],
        "actor",
        "! NO_INSTANCE",
    ),
    Example("Blank lists", _convert("echoListOfText", ""), "null", "[]", _PYTHON),
    Example("Text for a map", _convert("valueAt", "a:b", "a"), "null", REFUSED),
    Example(
        "Escapes in maps",
        _convert("entry", "k", "[x<y]"),
        hash_table(k="[x<y]"),
        hash_table(k="[x&lt;y]"),
    ),
    Example(
        "Escapes in maps",
        _convert("entry", "k", "<b></td></b>"),
        hash_table(k="<b></td></b>"),
        hash_table(k="&lt;b&gt;&lt;/td&gt;&lt;/b&gt;"),
    ),
    Example(
        "Escapes in maps",
        _convert("valueAt", hash_table(k=_MAP), "k"),
        hash_table(a="x<y"),
        _MAP,
    ),
    Example(
        "A symbol as text",
        [*_held(_convert("echoMap", _MAP)), *_convert("echoText", "$held")],
        "{a=x<y}",
        _MAP,
    ),
    Example(
        "A symbol as text",
        [*_held(_convert("echoMaybeDate", "31-Jan-2020")), *_convert("echoText", "$held")],
        "Fri Jan 31 00:00:00 UTC 2020",
        "31-Jan-2020",
    ),
    Example(
        "A table for a typed list",
        _convert("echoListOfMaybeInt", ["01", "+2"]),
        "[01, +2]",
        "[1, 2]",
    ),
    Example(
        "Null for a number",
        [*_held(_act("nothing")), *_convert("echoInt", "$held")],
        "! other",
        "null",
    ),
    Example(
        "Null inside text",
        [*_held(_convert("echoMaybeInt", "")), *_convert("echoText", "is $held")],
        "is $held",
        "is null",
    ),
    Example(
        "Objects in a list result",
        [
            *_held(_act("child")),
            ["make", "kid", "$held"],
            *_act("rows", "$held"),
            ["call", "kid", "bump"],
        ],
        ["Actor(child 1)", ["b", "null"]],
        ["Actor(child 0)", ["b", "null"]],
        position=-2,
    ),
    Example("Failed conversions", _act("byType", "x"), "engine", REFUSED),
    Example(
        "Failed assignments",
        [["assign", "held", "old"], *_held(_act("unknown")), *_act("echo", "$held")],
        "null",
        "old",
    ),
    Example(
        "Imports",
        [["import", "probe"], ["make", "engine", "Engine"], ["call", "engine", "everywhere"]],
        "bare engine",
        "engine",
    ),
    Example("Method names", _act("by_arity"), "! NO_METHOD_IN_CLASS", "actor"),
    Example("Method names", _act("label"), "! NO_METHOD_IN_CLASS", "plain", _PYTHON),
    Example(
        "Repeated libraries",
        [
            ["make", "library1", "probe.Shelf"],
            ["call", "library1", "store"],
            ["make", "library2", "probe.Shelf"],
            ["call", "library1", "store"],
        ],
        "2",
        "1",
    ),
    Example("Numbers in expressions", _act("echo", "$`2 * 1.5`"), "3.0", "3"),
    Example("Lists in expressions", _act("echo", "$`[1, 2]`"), "[object Array]", "[1, 2]"),
    Example(
        "Java in expressions",
        _act("echo", "$`java.lang.Math.abs(-1)`"),
        "1",
        "Unable to evaluate: java.lang.Math.abs(-1)",
    ),
    Example("Error wording", _convert("echoLong", "x"), REFUSED, REFUSED),
    Example("Error wording", _act("isSelf", "x"), _NO_CONVERTER, _NO_CONVERTER, _PYTHON),
    Example("Empty expressions", _act("echo", "$``"), "null", "$``"),
    Example(
        "Results that look like markers",
        _act("echo", "IGNORE_SCRIPT_TEST"),
        "IGNORE_SCRIPT_TEST",
        "! other",
    ),
    Example("Malformed instructions", [["call", "converters"]], CLOSED, "! MALFORMED_INSTRUCTION"),
    Example(
        "Invalid UTF-8",
        b"[000001:000041:[000003:000001:0:000006:import:000001:\xff:]:]",
        "OK",
        CLOSED,
    ),
]
