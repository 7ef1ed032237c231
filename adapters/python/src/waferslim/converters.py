"""Converters, and the decorators that apply them.

There is no `__all__`: a fixture's star import also expects `datetime` and `WaferSlimException`.
"""

from __future__ import annotations

import datetime

from . import _tables
from .slim_exceptions import WaferSlimException

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping, Sequence
    from typing import Any

    Function = Callable[..., Any]


class Converter:
    """Shows any value with `str()`, and reads none."""

    def to_string(self, value: Any) -> Any:
        return str(value)

    def from_string(self, value: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} has no from_string to read {value!r}")


class StrConverter(Converter):
    def from_string(self, value: Any) -> Any:
        return value


class TrueFalseConverter(Converter):
    _true, _false = "true", "false"

    def to_string(self, value: Any) -> str:
        return self._true if value else self._false

    def from_string(self, value: str) -> bool:
        return value.lower() == self._true


class YesNoConverter(TrueFalseConverter):
    _true, _false = "yes", "no"


class FromConstructorConverter(Converter):
    def __init__(self, _type: Callable[[Any], Any]) -> None:
        self._type = _type

    def from_string(self, value: Any) -> Any:
        return self._type(value)


class DateConverter(Converter):
    def from_string(self, value: str) -> datetime.date:
        return datetime.datetime.strptime(value, "%Y-%m-%d").date()


class TimeConverter(Converter):
    def from_string(self, value: str) -> datetime.time:
        layout = "%H:%M:%S.%f" if "." in value else "%H:%M:%S"
        return datetime.datetime.strptime(value, layout).time()


class DatetimeConverter(Converter):
    def from_string(self, value: str) -> datetime.datetime:
        day, _, time = value.partition(" ")
        return datetime.datetime.combine(
            from_string(day, datetime.date), from_string(time, datetime.time)
        )


class IterableConverter(Converter):
    """Reads `[a, b]` or `a, b` as a tuple, and shows items as a SLiM list."""

    _items: Any = None

    def __init__(self, to_type: Any = None, using: Any = None) -> None:
        if to_type or using:
            self._items = _chosen(to_type, using)

    def to_string(self, value: Iterable[Any]) -> list[Any]:
        return [_registry.get(type(item), _FALLBACK).to_string(item) for item in value]

    def from_string(self, value: str) -> tuple[Any, ...]:
        if value.startswith("[") and value.endswith("]"):
            value = value[1:-1]
        items = [item.strip() for item in value.split(",")]
        return tuple(_read_all(items, self._items or _registry[str]))


class DictConverter(Converter):
    """Reads and shows a two-column table. The option maps keys to types or converters."""

    _values: Mapping[Any, Any] = {}

    def __init__(self, item_conversion_dict: Mapping[Any, Any] | None = None) -> None:
        self._values = item_conversion_dict or {}

    def to_string(self, value: Mapping[Any, Any]) -> str:
        try:
            keys = sorted(value)
        except TypeError:
            keys = sorted(value, key=str)
        return _tables.compact((to_string(key), to_string(value[key])) for key in keys)

    def from_string(self, value: str | dict[str, str]) -> dict[str, Any]:
        entries = _tables.read(value)
        for key in entries.keys() & self._values.keys():
            entries[key] = from_string(entries[key], self._values[key])
        return entries


class TableTableConstants:
    """The cells that a table table's `do_table` returns."""

    @classmethod
    def cell_no_change(cls) -> str:
        return "no change"

    @classmethod
    def cell_correct(cls, message: object = None) -> str:
        return f"pass:{message}" if message else "pass"

    @classmethod
    def cell_ignore(cls, message: object = None) -> str:
        return f"ignore:{message}" if message else "ignore"

    @classmethod
    def cell_incorrect(cls, actual_value: object) -> str:
        return f"fail:{actual_value}"

    @classmethod
    def cell_report(cls, value: object) -> str:
        return f"report:{value}"

    @classmethod
    def cell_error(cls, error_details: object) -> str:
        return f"error:{error_details}"


_FALLBACK = Converter()
_STANDARD: dict[type, Any] = {
    str: StrConverter(),
    bool: TrueFalseConverter(),
    int: FromConstructorConverter(int),
    float: FromConstructorConverter(float),
    datetime.date: DateConverter(),
    datetime.time: TimeConverter(),
    datetime.datetime: DatetimeConverter(),
    list: IterableConverter(),
    tuple: IterableConverter(),
    dict: DictConverter(),
}
_registry = dict(_STANDARD)
# The types that still have their standard converters, for which the worker has short cuts.
_unchanged = set(_STANDARD)
_plain: set[type] = {str}


def register_converter(for_type: type, converter_instance: Any) -> None:
    if not all(hasattr(converter_instance, method) for method in ("to_string", "from_string")):
        raise TypeError(f"A converter needs to_string and from_string: {converter_instance!r}")
    _registry[for_type] = converter_instance
    _unchanged.discard(for_type)
    _plain.discard(for_type)


def converter_for(type_or_value: object) -> Any:
    """By exact type. Any other gets a plain `Converter`."""
    kind = type_or_value if isinstance(type_or_value, type) else type(type_or_value)
    return _registry.get(kind, _FALLBACK)


def to_string(value: object, using: Any = None) -> Any:
    return (using or _registry.get(type(value), _FALLBACK)).to_string(value)


def from_string(value: Any, to_type_or_using: Any) -> Any:
    if isinstance(to_type_or_using, type):
        return converter_for(to_type_or_using).from_string(value)
    return to_type_or_using.from_string(value)


def convert_arg(to_type: Any = None, using: Any = None) -> Callable[[Function], Function]:
    """Converts a method's arguments: all with one type or converter, or a tuple of them in turn."""
    if not (to_type or using):
        raise TypeError("convert_arg needs to_type= or using=")
    chosen = _chosen(to_type, using)

    def decorate(method: Function) -> Function:
        def converting(self: object, *arguments: Any, **keywords: Any) -> Any:
            return method(self, *_read_all(arguments, chosen), **keywords)

        if isinstance(chosen, tuple):
            _tables.expect(converting, [type(it) is DictConverter for it in chosen], rest=False)
        else:
            _tables.expect(converting, [], rest=type(chosen) is DictConverter)
        return _standing_for(method, converting)

    return decorate


def convert_result(using: Any) -> Callable[[Function], Function]:
    if not using:
        raise TypeError("convert_result needs using=")

    def decorate(method: Function) -> Function:
        def converting(*arguments: Any, **keywords: Any) -> Any:
            return using.to_string(method(*arguments, **keywords))

        return _standing_for(method, converting)

    return decorate


def _chosen(to_type: Any, using: Any) -> Any:
    """A converter, or a tuple of them."""
    if using:
        return tuple(using) if isinstance(using, (tuple, list)) else using
    if isinstance(to_type, (tuple, list)):
        return tuple(_registry[kind] for kind in to_type)
    return _registry[to_type]


def _read_all(texts: Sequence[Any], chosen: Any) -> Iterable[Any]:
    if type(chosen) is not tuple:
        return map(chosen.from_string, texts)
    if len(chosen) < len(texts):
        raise WaferSlimException(f"There are {len(texts)} values, but {len(chosen)} converters")
    return [converter.from_string(text) for converter, text in zip(chosen, texts)]


def _standing_for(method: Function, wrapper: Function) -> Function:
    from functools import update_wrapper  # Star imports must not hand it on.

    return update_wrapper(wrapper, method)
