"""Encodes results as the protocol's values, within its limits."""

from __future__ import annotations

import datetime
from _collections_abc import Awaitable, Mapping, MappingView, Sequence, Set
from itertools import chain, islice
from operator import length_hint
from types import AsyncGeneratorType

from slim_bridge import Date, _state

from .classes import full_name
from .limits import MAX_CACHED, MAX_MESSAGE_BYTES, ResultError, too_large
from .parameter_types import is_enum

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from typing import Any

    from .signatures import Call

    Encode = Callable[["Encoder", Any, int], object]

MAX_DEPTH = 128
# What an item counts toward the size limit, so that an endless generator is stopped in time.
ITEM_BYTES = 16
BATCH = 1024

_ARRAYS = {list, tuple}
_SCALARS = {str, int, float, bool, type(None)}

# The types that need no encoding. It is emptied when converters change, and with_cells on use.
_plain: set[type] = set()
_encoders: dict[type, Encode] = {}
_state.conversion_caches += [_plain, _encoders]


class Results:
    """A result of a type in `plain` is sent as it is, and so is None if no symbol takes it."""

    plain = _plain

    def encode(
        self, result: Any, call: Call, purpose: str, is_kept: bool
    ) -> tuple[object, object, str | None]:
        """For a result that is not plain: the object to keep, its value, and its class."""
        result = awaited(result)
        if result is None:
            return None, call.none_value, None
        encoder = Encoder()
        if is_kept and _is_generator(type(result)):
            result = encoder.drain(result)
        if purpose in ("query", "table") and is_rows(result):
            value: object = encoder.rows(result, is_query=purpose == "query")
            if isinstance(result, (set, frozenset)):
                value = {"set": value}
        elif call.returns_list and isinstance(result, list):
            value = {"list": encoder.items(result, 1)}
        else:
            value = encoder.encode(result, 0)
        is_object = is_kept and type(result) not in _plain
        return result, value, self.class_name(result) if is_object else None

    def show(self, kept: object) -> object:
        return Encoder().encode(kept, 0)

    def show_items(self, kept: object) -> object:
        """As `show`, but no converter turns a list or a dict into text."""
        if isinstance(kept, dict):
            return Encoder().mapping(kept, 1)
        return Encoder().items(kept, 1) if isinstance(kept, list) else self.show(kept)

    def class_name(self, instance: object) -> str:
        return full_name(type(instance))


def awaited(result: Any) -> Any:
    """The result itself, or what an `async` method comes to."""
    if isinstance(result, (Awaitable, AsyncGeneratorType)):
        from . import event_loop

        return event_loop.finish(result, MAX_MESSAGE_BYTES // ITEM_BYTES + 1)
    return result


class Encoder:
    """Encodes one result, counting its size as it goes."""

    def __init__(self) -> None:
        self.bytes_left = MAX_MESSAGE_BYTES
        if not _plain:
            _plain.update(_SCALARS - _state.renderers.keys())

    def count(self, size: int, depth: int = 0) -> None:
        self.bytes_left -= size
        if self.bytes_left < 0:
            raise too_large()
        if depth > MAX_DEPTH:
            raise ResultError(f"the result contains itself, or nests over {MAX_DEPTH} deep.")

    def cells_of(self, rows: Any, is_query: bool) -> list[Any] | None:
        """All cells, or all names and values, if only plain arrays hold them. This runs in C."""
        parts, size = rows, 0
        for holds_pairs in (False, True)[: 1 + is_query]:
            if not _ARRAYS.issuperset(map(type, parts)):
                return None
            lengths = list(map(len, parts))
            if holds_pairs and lengths.count(2) != len(lengths):
                return None
            size += ITEM_BYTES * sum(lengths)
            if size > self.bytes_left:
                raise too_large()
            parts = list(chain.from_iterable(parts))
        cells: list[Any] = parts
        return cells

    def encode(self, value: object, depth: int) -> object:
        kind = type(value)
        return (_encoders.get(kind) or _choose_encoder(kind))(self, value, depth + 1)

    def items(self, values: Any, depth: int) -> Any:
        """`values` is a list or a tuple."""
        if _plain.issuperset(map(type, values)):
            self.count(ITEM_BYTES * len(values) + sum(map(length_hint, values)), depth)
            return values
        self.count(ITEM_BYTES * len(values), depth)
        self.count(sum([len(value) for value in values if type(value) is str]))
        return [value if type(value) in _plain else self.encode(value, depth) for value in values]

    def iterable(self, values: Iterable[object], depth: int) -> list[object]:
        self.count(0, depth)
        return [item for batch in _batches(values) for item in self.items(batch, depth)]

    def mapping(self, entries: Any, depth: int) -> object:
        keys, values = self.items(list(entries), depth), self.items(list(entries.values()), depth)
        return {"map": list(zip(keys, values))}

    def text(self, text: str, _depth: int = 0) -> str:
        self.count(len(text))
        return text

    def drain(self, values: Iterable[object]) -> list[object]:
        drained, counter = [], Encoder()
        for batch in _batches(values):
            counter.items(batch, 1)
            drained += batch
        return drained

    def rows(self, rows: Iterable[Any], is_query: bool) -> list[object]:
        """Converters apply to the cells, and never to the lists around them."""
        encoded: list[object] = []
        for batch in _batches(rows):
            self.count(ITEM_BYTES * len(batch))
            if is_query:
                batch = _as_pairs(batch)
            cells = self.cells_of(batch, is_query)
            if cells is None:
                encoded += [self._nested(row, 1 + is_query) for row in batch]
            else:
                values = self.items(cells, 3)
                encoded += batch if values is cells else with_cells(batch, values, is_query)
        return encoded

    def _nested(self, part: Any, levels: int) -> object:
        if type(part) not in _ARRAYS:
            if not is_rows(part):
                return self.encode(part, 2)  # The front end says what is wrong with it.
            part = self.drain(part)
        if levels == 1:
            return self.items(part, 3)
        self.count(ITEM_BYTES * len(part))
        return [self._nested(pair, 1) for pair in part]


def with_cells(rows: Iterable[Any], cells: Iterable[object], is_query: bool) -> list[object]:
    """Rows of the same shape, with these in place of what `cells_of` found."""
    supply: Iterator[object] = iter(cells)
    if is_query:
        supply = zip(supply, supply)
    return [list(islice(supply, len(row))) for row in rows]


def _batches(values: Iterable[Any]) -> Iterator[list[Any]]:
    remaining = iter(values)
    while batch := list(islice(remaining, BATCH)):
        yield batch


def is_rows(result: object) -> bool:
    return hasattr(result, "__iter__") and not isinstance(result, (str, bytes, Mapping))


def _is_generator(kind: type) -> bool:
    """Files and cursors are iterators too, but worth more whole."""
    return hasattr(kind, "__next__") and kind.__module__ in ("builtins", "itertools")


def _as_pairs(rows: list[Any]) -> list[Any]:
    readers = {kind: _pair_reader(kind) for kind in set(map(type, rows))}
    return [readers[type(row)](row) for row in rows]


def _pair_reader(kind: Any) -> Callable[[Any], object]:
    if issubclass(kind, Mapping):
        return lambda row: list(row.items())
    if hasattr(kind, "_fields"):
        return lambda row: list(zip(row._fields, row))
    if hasattr(kind, "__dataclass_fields__"):
        import dataclasses

        names = [field.name for field in dataclasses.fields(kind)]
        return lambda row: [(name, getattr(row, name)) for name in names]
    if hasattr(kind, "keys"):  # A database row.
        return lambda row: [(name, row[name]) for name in row.keys()]
    return lambda row: row


def _unchanged(_encoder: Encoder, value: object, _depth: int) -> object:
    return value


_STANDARD: dict[type, Encode] = {
    type(None): _unchanged,
    bool: _unchanged,
    int: lambda _, value, __: int.__int__(value),
    float: lambda _, value, __: float.__float__(value),
    str: lambda encoder, value, _: encoder.text(str.__str__(value)),
    bytes: lambda encoder, value, _: encoder.text(value.decode(errors="backslashreplace")),
    Date: lambda _, value, __: {"date": value.isoformat()},
    datetime.date: lambda _, value, __: value.isoformat(),
    datetime.time: lambda _, value, __: value.isoformat(),
}


def _choose_encoder(kind: type) -> Encode:
    if len(_encoders) > MAX_CACHED:
        _encoders.clear()
    return _encoders.setdefault(kind, _encoder_for(kind))


def _encoder_for(kind: Any) -> Encode:
    for base in kind.__mro__:
        if base in _state.renderers:
            render = _state.renderers[base]
            return lambda encoder, value, _: encoder.text(str(render(value)))
        if base in _STANDARD and not is_enum(kind):
            return _STANDARD[base]
    if is_enum(kind):
        return lambda _, member, __: member.name or str(member)
    if kind in _ARRAYS:
        return Encoder.items
    if full_name(kind) == "decimal.Decimal":
        return lambda encoder, value, _: encoder.text(str(value))
    # A collection with a `__str__` of its own is shown by that.
    if kind.__str__ is object.__str__ or kind.__module__ == "builtins":
        if issubclass(kind, Mapping):
            return Encoder.mapping
        if issubclass(kind, (Sequence, MappingView)) or _is_generator(kind):
            return Encoder.iterable
        if issubclass(kind, Set):
            return lambda encoder, members, depth: {"set": encoder.iterable(members, depth)}
    # NumPy's scalars, whose `False` would otherwise not fail a row.
    if kind.__module__ == "numpy" and hasattr(kind, "tolist"):
        return lambda encoder, value, depth: encoder.encode(value.tolist(), depth)
    return lambda encoder, value, _: {"opaque": encoder.text(str.__str__(str(value)))}
