"""Encodes Python's objects as the protocol's values, within its limits."""

from __future__ import annotations

import datetime
from _collections_abc import Mapping, MappingView, Sequence, Set
from itertools import chain, islice
from operator import length_hint
from types import CoroutineType

from slim_bridge import Date, _state

from .awaiting import awaited
from .classes import full_name
from .limits import ITEM_BYTES, MAX_MESSAGE_BYTES, ResultError, remember, too_large
from .parameter_types import is_enum

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from typing import Any

    from .calls import ResultType

    Encode = Callable[["Encoder", Any, int], object]

MAX_DEPTH = 128
BATCH = 1024

_ARRAYS = {list, tuple}
_SCALARS = {str, int, float, bool, type(None)}

# The types that need no encoding. It is emptied when converters change, and refilled on use.
plain_types: set[type] = set()
_encoders: dict[type, Encode] = {}
_state.conversion_caches += [plain_types, _encoders]


class Declared:
    """A value within a result, with a declared type of its own."""

    def __init__(self, value: object, result_type: ResultType) -> None:
        self.value, self.result_type = value, result_type


class Encoder:
    """Encodes one result, counting its size as it goes."""

    def __init__(self, declared: ResultType | None = None, may_use_up: bool = False) -> None:
        """`may_use_up` says that nothing will need an iterator or a coroutine afterwards."""
        self._declared, self._may_use_up = declared, may_use_up
        self.used_declared_type = False
        self.bytes_left = MAX_MESSAGE_BYTES
        if not plain_types:
            plain_types.update(_SCALARS - _state.renderers.keys())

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
        encode = _encoders.get(kind) or remember(_encoders, kind, _encoder_for(kind))
        return encode(self, value, depth + 1)

    def items(self, values: Any, depth: int) -> Any:
        """`values` is a list or a tuple."""
        if plain_types.issuperset(map(type, values)):
            self.count(ITEM_BYTES * len(values) + sum(map(length_hint, values)), depth)
            return values
        self.count(ITEM_BYTES * len(values), depth)
        self.count(sum([len(value) for value in values if type(value) is str]))
        return [
            value if type(value) in plain_types else self.encode(value, depth) for value in values
        ]

    def iterable(self, values: Iterable[object], depth: int) -> list[object]:
        self.count(0, depth)
        return [item for batch in _batches(values) for item in self.items(batch, depth)]

    def mapping(self, entries: Any, depth: int) -> object:
        keys, values = self.items(list(entries), depth), self.items(list(entries.values()), depth)
        return {"map": list(zip(keys, values))}

    def text(self, text: str, _depth: int = 0) -> str:
        self.count(len(text))
        return text

    def opaque(self, value: object, _depth: int = 0) -> object:
        return {"opaque": self.text(str.__str__(str(value)))}

    def lazy_iterable(self, values: Iterable[object], depth: int) -> object:
        return self.iterable(values, depth) if self._may_use_up else self.opaque(values)

    def coroutine(self, pending: object, depth: int) -> object:
        return self.encode(awaited(pending), depth) if self._may_use_up else self.opaque(pending)

    def member_with_value(self, member: Any, depth: int) -> object:
        """An enum's member that is also an `int` or a `str`."""
        if self._declared and self._declared.mentions(type(member)):
            self.used_declared_type = True
            return member.name or str(member)
        is_text = isinstance(member, str)
        return self.text(str.__str__(member)) if is_text else int.__int__(member)

    def declared(self, part: Declared, depth: int) -> object:
        outer, self._declared = self._declared, part.result_type
        try:
            return self.encode(part.value, depth)
        finally:
            self._declared = outer

    def drain(self, values: Iterable[object]) -> list[object]:
        drained, counter = [], Encoder()
        for batch in _batches(values):
            counter.items(batch, 1)
            drained += batch
        return drained

    def rows(
        self, rows: Iterable[Any], as_pairs: Callable[[list[Any]], list[Any]] | None
    ) -> list[object]:
        """Only a query has `as_pairs`. Converters apply to the cells, not the lists around them."""
        encoded: list[object] = []
        is_query = as_pairs is not None
        for batch in _batches(rows):
            self.count(ITEM_BYTES * len(batch))
            if as_pairs:
                batch = as_pairs(batch)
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


def is_generator(kind: type) -> bool:
    """Files and cursors are iterators too, but worth more whole."""
    return hasattr(kind, "__next__") and kind.__module__ in ("builtins", "itertools")


def _unchanged(_encoder: Encoder, value: object, _depth: int) -> object:
    return value


_STANDARD: dict[type, Encode] = {
    type(None): _unchanged,
    bool: _unchanged,
    Declared: Encoder.declared,
    int: lambda _, value, __: int.__int__(value),
    float: lambda _, value, __: float.__float__(value),
    str: lambda encoder, value, _: encoder.text(str.__str__(value)),
    bytes: lambda encoder, value, _: encoder.text(value.decode(errors="backslashreplace")),
    Date: lambda _, value, __: {"date": value.isoformat()},
    datetime.date: lambda _, value, __: value.isoformat(),
    datetime.time: lambda _, value, __: value.isoformat(),
}


def simplifier(kind: type, is_query: bool = False) -> Callable[[Any], Any] | None:
    """What gives a plainer value for an instance of this class, if it is a data library's."""
    if kind.__module__ == "builtins":
        return None
    from .data_libraries import QUERY_SIMPLIFIERS, SIMPLIFIERS

    names = {(base.__module__.partition(".")[0], base.__name__) for base in kind.__mro__}
    known = QUERY_SIMPLIFIERS if is_query else SIMPLIFIERS
    return next((simplify for name, simplify in known.items() if name in names), None)


def _encoder_for(kind: Any) -> Encode:
    simplify = simplifier(kind)
    for base in kind.__mro__:
        if base in _state.renderers:
            render = _state.renderers[base]
            return lambda encoder, value, _: encoder.text(str(render(value)))
        if base in _STANDARD and not is_enum(kind) and not simplify:
            return _STANDARD[base]
    if simplify:
        return lambda encoder, value, depth: encoder.encode(simplify(value), depth)
    if is_enum(kind):
        if issubclass(kind, (int, str)):
            return Encoder.member_with_value
        return lambda _, member, __: member.name or str(member)
    if kind in _ARRAYS:
        return Encoder.items
    if kind is CoroutineType:
        return Encoder.coroutine
    if full_name(kind) == "decimal.Decimal":
        return lambda encoder, value, _: {"decimal": encoder.text(str(value))}
    # A collection with a `__str__` of its own is shown by that.
    if kind.__str__ is object.__str__ or kind.__module__ == "builtins":
        if issubclass(kind, Mapping):
            return Encoder.mapping
        if issubclass(kind, (Sequence, MappingView)) or is_generator(kind):
            return Encoder.iterable
        if issubclass(kind, Set):
            return lambda encoder, members, depth: {"set": encoder.iterable(members, depth)}
        if hasattr(kind, "__iter__"):
            if hasattr(kind, "__len__") and not hasattr(kind, "__next__"):
                return Encoder.iterable
            if kind.__repr__ is object.__repr__:  # A cursor, whose text is only its address.
                return Encoder.lazy_iterable
    return Encoder.opaque
