"""Hash tables: the front end reads them, ahead of the call wherever a decorator announces one."""

from __future__ import annotations

from types import FunctionType

from slim_bridge_worker.calls import Call
from slim_bridge_worker.parameter_types import ANY, ParameterType, convert

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

_MAP = ParameterType({"map": ("text", "text")}, lambda value: type(value) is dict)
_untyped: dict[int, Call] = {}

# For a decorated function: whether each argument is a table, whether the rest are, and its calls.
_expected: dict[object, tuple[list[bool], bool, dict[int, Call]]] = {}


def expect(function: object, are_tables: list[bool], rest: bool) -> None:
    if rest or any(are_tables):
        _expected[function] = (are_tables, rest, {})


def call_for(method: Any, count: int) -> Call:
    if _expected:
        function = getattr(method, "__func__", method)
        if type(function) is FunctionType and function in _expected:
            are_tables, rest, calls = _expected[function]
            if count not in calls:
                calls[count] = _call(function.__qualname__, [*are_tables, *[rest] * count][:count])
            return calls[count]
    return _untyped.get(count) or _untyped.setdefault(count, _call("a method", [False] * count))


def _call(name: str, are_tables: list[bool]) -> Call:
    names = [str(position + 1) for position in range(len(are_tables))]
    return Call(name, names, [_MAP if is_table else ANY for is_table in are_tables], returns=None)


def read(table: str | dict[str, str]) -> dict[str, Any]:
    return dict(convert(table, _MAP))


def compact(entries: Iterable[tuple[object, object]]) -> str:
    """waferslim's own markup, which a page may expect to the letter: unescaped and unindented."""
    rows = "".join(
        f'<tr class="hash_row"><td class="hash_key">{key}</td>'
        f'<td class="hash_value">{value}</td></tr>'
        for key, value in entries
    )
    return f'<table class="hash_table">{rows}</table>'
