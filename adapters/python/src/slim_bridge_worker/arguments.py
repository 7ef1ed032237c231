"""Turns the front end's values into Python objects: arguments, and symbols that fixtures read."""

from __future__ import annotations

from .failures import ConversionError, text_of
from .parameter_types import builders

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .calls import Call
    from .parameter_types import ParameterType
    from .rules import Rules

    Ask = Callable[[str, object], Any]


def prepare(
    values: list[Any], signature: int | None, call: Call, objects: dict[int, Any], ask: Ask
) -> list[Any]:
    """A step's arguments, asked for again if they were not converted for this method."""
    unfit = [
        position
        for position, value in enumerate(values)
        if type(value) is dict
        and "ref" in value
        and not call.types[position].takes(objects[value["ref"]])
    ]
    if unfit or signature != call.signature:
        wanted = {
            "signature": call.signature,
            "method": call.method,
            "parameters": [(name, kind.wire) for name, kind in zip(call.names, call.types)],
            "unfit": unfit,
        }
        values = ask("arguments", wanted)
    arguments: list[Any] = []
    try:
        for value in values:
            arguments.append(decode(value, objects))
    except ConversionError as error:
        meant_for = f"It was meant for parameter {call.names[len(arguments)]} of {call.method}."
        error.args = (f"{error}\n{meant_for}",)
        raise
    return arguments


def decode(value: Any, objects: dict[int, Any]) -> Any:
    kind = type(value)
    if kind is list or kind is tuple:
        return kind([item if type(item) is str else decode(item, objects) for item in value])
    if kind is not dict:
        return value
    ((tag, content),) = value.items()
    if tag == "ref":
        return objects[content]
    if tag == "map":
        return {decode(key, objects): decode(item, objects) for key, item in content}
    if tag == "integer":
        from decimal import Decimal  # Unlike int(), it takes any number of digits.

        return int(Decimal(content))
    name, build = builders[content[0]]
    source = decode(content[1], objects)
    try:
        return build(source)
    except (ValueError, TypeError, LookupError, ArithmeticError, OSError) as error:
        from .pydantic_types import causes_of

        if causes := causes_of(error):
            raise ConversionError(f"{causes}. Can't use {source!s:.200} as {name}.") from error
        reason = f"{type(error).__name__}: {text_of(error)}"
        raise ConversionError(f"Can't convert {source!s:.200} to {name}. {reason}") from error


class SessionSymbols:
    """What `slim_bridge.get_symbol` and its kin use in a worker."""

    def __init__(self, ask: Ask, rules: Rules) -> None:
        self._ask = ask
        self._results = rules.results
        self._objects = rules.members.objects
        self._last_handle = 0

    def get(self, name: str) -> Any:
        return decode(self._ask("get_symbol", str(name)), self._objects)

    def set(self, name: str, value: object) -> None:
        symbol: dict[str, object] = {"name": str(name)}
        if value is None or type(value) in (str, int, float, bool):
            symbol["value"] = value
        else:
            symbol["handle"] = self._last_handle = handle = self._last_handle - 1
            symbol["class"] = self._results.class_name(value)
            self._objects[handle] = value
        self._ask("set_symbol", symbol)

    def substitute(self, cells: Any) -> Any:
        return decode(self._ask("substitute", self._results.show(cells)), self._objects)

    def convert(self, value: object, kind: ParameterType) -> Any:
        if kind.takes(value):
            return value
        return decode(self._ask("convert", (self._results.show(value), kind.wire)), self._objects)
