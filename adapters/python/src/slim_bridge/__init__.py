"""Optional help for FitNesse fixtures that run under slim-bridge.

All of it also works in a plain unit test, where symbols are kept in this process.
"""

from __future__ import annotations

import datetime

from . import _state

TYPE_CHECKING = False  # Importing `typing` would slow every worker's start.
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    T = TypeVar("T")
    Cells = TypeVar("Cells", str, list[str], list[list[str]])

__all__ = [
    "Date",
    "IgnoreAllTests",
    "IgnoreScriptTest",
    "StopSuite",
    "StopTest",
    "add_converter",
    "get_symbol",
    "remove_converter",
    "reset_converters",
    "set_symbol",
    "substitute_symbols",
]


class StopTest(Exception):
    """Fails this cell and skips the rest of the page."""


class StopSuite(Exception):
    """Fails this cell and skips the rest of the suite."""


class IgnoreScriptTest(Exception):
    """Skips the rest of this script table, without failing it."""


class IgnoreAllTests(Exception):
    """Skips the rest of the page, without failing it."""


class Date(datetime.date):
    """A date that a cell shows as `31-Jan-2020`, as Java fixtures' dates are shown."""


def get_symbol(name: str) -> Any:
    """What `$name` holds, or None if it is not set."""
    return _state.symbols.get(name)


def set_symbol(name: str, value: object) -> None:
    """Sets `$name` for the arguments of later calls. Any object may be stored."""
    _state.symbols.set(name, value)


def substitute_symbols(cells: Cells) -> Cells:
    """The text, row or table with each `$name` replaced, as it would be in an argument."""
    substituted: Cells = _state.symbols.substitute(cells)
    return substituted


def add_converter(
    cls: type[T],
    *,
    parse: Callable[[str], T] | None = None,
    render: Callable[[T], str] | None = None,
) -> None:
    """Reads parameters of type `cls` with `parse`, and shows results of that type with `render`.

    It covers subclasses, and replaces any earlier converter for `cls`. A direction left out keeps
    the standard rules.
    """
    if parse is None and render is None:
        raise TypeError("add_converter needs parse=, render= or both")
    if not isinstance(cls, type) or hasattr(cls, "__origin__"):
        raise TypeError(f"add_converter needs a plain class, such as list or Money, not {cls!r}")
    remove_converter(cls)
    if parse is not None:
        _state.parsers[cls] = parse
    if render is not None:
        _state.renderers[cls] = render


def remove_converter(cls: type) -> None:
    """Returns `cls` to the standard rules."""
    _state.parsers.pop(cls, None)
    _state.renderers.pop(cls, None)
    _state.forget_conversions()


def reset_converters() -> None:
    """Returns every class to the standard rules."""
    _state.parsers.clear()
    _state.renderers.clear()
    _state.forget_conversions()
