"""Reads a query's rows, whatever their class, as pairs of name and value."""

from __future__ import annotations

from _collections_abc import Iterator, Mapping, MappingView, Sequence, Set
from types import FunctionType, MethodType

from . import pydantic_types, signatures
from .awaiting import awaited
from .failures import is_users_file
from .limits import MAX_CACHED
from .namespaces import ABSENT, class_member, namespaces, own_attributes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

    Ask = Callable[[str, object], Any]
    Reader = Callable[[Any], object]

_NOT_OBJECTS = (Sequence, Set, MappingView, Iterator, int, float, type(None))
_class_names: dict[type, dict[str, bool]] = {}


class RowReader:
    """For one query. The front end knows the table's headers, and is asked once for each class."""

    def __init__(self, ask: Ask | None) -> None:
        self._ask = ask
        self._readers: dict[type, Reader | None] = {list: None, tuple: None}

    def pairs(self, rows: list[Any]) -> list[Any]:
        readers, kinds = self._readers, set(map(type, rows))
        if not kinds <= readers.keys():
            for row in rows:
                if type(row) not in readers:
                    readers[type(row)] = self._reader(row)
        if len(kinds) == 1:
            read = readers[kinds.pop()]
            return list(map(read, rows)) if read else rows
        return [read(row) if (read := readers[type(row)]) else row for row in rows]

    def _reader(self, row: Any) -> Reader | None:
        """None for a row that holds pairs, or that the front end is to refuse."""
        cls = type(row)
        if issubclass(cls, Mapping):
            return lambda row: list(row.items())
        if issubclass(cls, Sequence) and hasattr(cls, "_fields"):
            # SQLAlchemy's rows are no tuples, and their members are not the user's.
            if not issubclass(cls, tuple) or _names_of(cls).keys() <= set(row._fields):
                return lambda row: list(zip(row._fields, row))
        elif not _fields_of(cls):
            if hasattr(cls, "keys") and hasattr(cls, "__getitem__"):  # A database's row.
                return lambda row: [(name, row[name]) for name in row.keys()]
            if issubclass(cls, _NOT_OBJECTS):
                return None
        own = [name for name in own_attributes(row) if type(name) is str and name[:1] != "_"]
        offered = {**_names_of(cls), **dict.fromkeys([*own, *_fields_of(cls)], False)}
        columns = self._ask("columns", list(offered)) if self._ask else None
        if columns is None:
            columns = [(name, [name]) for name in _fields_of(cls) or own]
            if not columns:
                return None
        return _object_reader(cls, columns, offered)


def _object_reader(cls: type, columns: list[Any], offered: dict[str, bool]) -> Reader:
    """`offered` tells of each name whether it is a method's."""
    declared = {*_names_of(cls), *_fields_of(cls)}
    if all(len(names) == 1 and names[0] in declared for _, names in columns):
        fields = [(header, names[0]) for header, names in columns]
        if not any(offered[name] for _, name in fields):
            return lambda row: [(header, getattr(row, name)) for header, name in fields]

    def read(row: object) -> list[tuple[str, object]]:
        pairs = []
        for header, names in columns:
            for name in names:
                if name in declared:
                    value = getattr(row, name)  # A property's own AttributeError must show.
                elif name[:1] == "_" or class_member(cls, name) is not ABSENT:
                    continue
                elif (value := getattr(row, name, ABSENT)) is ABSENT:
                    continue
                is_method = offered.get(name) or type(value) in (MethodType, FunctionType)
                pairs.append((header, awaited(value()) if is_method else value))
                break
        return pairs

    return read


def _fields_of(cls: Any) -> list[str]:
    if hasattr(cls, "__dataclass_fields__"):
        import dataclasses

        return [field.name for field in dataclasses.fields(cls)]
    if issubclass(cls, tuple):
        return list(getattr(cls, "_fields", ()))
    attrs_fields = [field.name for field in getattr(cls, "__attrs_attrs__", ())]
    return attrs_fields or list(pydantic_types.fields_of(cls))


def _names_of(cls: type) -> dict[str, bool]:
    """The public names that a class offers, and whether each is a method's."""
    if cls not in _class_names:
        if len(_class_names) > MAX_CACHED:
            _class_names.clear()
        members = {name: it for space in reversed(namespaces(cls)) for name, it in space.items()}
        _class_names[cls] = {
            name: signatures.is_method(member)
            for name, member in members.items()
            if type(name) is str and name[:1] != "_" and _may_be_read(member, cls)
        }
    return _class_names[cls]


def _may_be_read(member: Any, cls: type) -> bool:
    """A header must not call a framework's `delete` or `save`."""
    if not signatures.is_method(member):
        return not isinstance(member, type)
    if type(member).__name__ != "partialmethod":  # As Django's `get_status_display` is.
        function = signatures.innermost(getattr(member, "__func__", member))
        if type(function) is not FunctionType or getattr(member, "alters_data", False):
            return False
        is_own = function.__module__ == cls.__module__ and not issubclass(cls, tuple)
        if not is_own and not is_users_file(function.__code__.co_filename):
            return False
    method = signatures.of_member(member, cls)
    return method is not None and method.least == 0


def with_column_names(result: Any) -> Iterable[Any]:
    """A database cursor's rows are bare tuples, and its `description` names their items."""
    if not hasattr(result, "fetchall") or not getattr(result, "description", None):
        return result  # type: ignore[no-any-return]
    names = [column[0] for column in result.description]
    return (list(zip(names, row)) if type(row) is tuple else row for row in result)
