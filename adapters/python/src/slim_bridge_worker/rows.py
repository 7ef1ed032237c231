"""Reads a query's rows, whatever their class, as pairs of name and value."""

from __future__ import annotations

from _collections_abc import Iterator, Mapping, MappingView, Sequence, Set
from types import FunctionType, MethodType

from . import attributes, pydantic_types, signatures
from .awaiting import awaited
from .classes import plain_name
from .encoder import Declared, plain_types
from .failures import is_users_file
from .hints import annotations_of
from .limits import remember
from .namespaces import ABSENT, class_member, namespaces, own_attributes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

    Ask = Callable[[str, object], Any]
    Reader = Callable[[Any], object]

_NOT_OBJECTS = (Sequence, Set, MappingView, Iterator, int, float, type(None))
_MAY_HOLD_ENUMS = (int, str, list, tuple, set, frozenset, dict)
_class_names: dict[type, dict[str, bool]] = {}


class RowReader:
    """For one query. The front end knows the table's headers, and is asked once for each class."""

    def __init__(self, ask: Ask | None) -> None:
        self._ask = ask
        self._readers: dict[type, Reader | None] = {list: None, tuple: None}
        self._not_entities: set[type] = set()
        self._numbered: dict[object, list[tuple[str, int]]] = {}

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
        package = cls.__module__.partition(".")[0]
        if package == "pandas" and (issubclass(cls, tuple) or cls.__name__ == "Series"):
            from .data_libraries import pandas_row

            return pandas_row
        # A database's row may have two columns of one name, so none is read by its name.
        if issubclass(cls, Mapping):
            if package == "sqlalchemy":
                return lambda row: self._sqlalchemy_row(row, row.keys(), row.values())
            return lambda row: list(row.items())
        if issubclass(cls, Sequence) and hasattr(cls, "_fields"):
            if package == "sqlalchemy":
                return lambda row: self._sqlalchemy_row(row, row._fields, row)
            if not issubclass(cls, tuple) or _names_of(cls).keys() <= set(row._fields):
                if self._ask and issubclass(cls, tuple) and annotations_of(cls):
                    return _object_reader(cls, [(it, [it]) for it in row._fields], _names_of(cls))
                return lambda row: list(zip(row._fields, row))
        elif not _fields_of(cls):
            if hasattr(cls, "keys") and hasattr(cls, "__getitem__"):
                if package == "sqlite3":
                    return lambda row: list(zip(row.keys(), row))
                if callable(getattr(cls, "items", None)):
                    return lambda row: list(row.items())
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
        return _object_reader(cls, columns, offered, keeps_types=self._ask is not None)

    def _sqlalchemy_row(self, row: Any, names: Iterable[str], values: Any) -> list[Any]:
        """Its own columns, and what else the headers name in the entities of `select(User)`."""
        if row._parent not in self._numbered:
            from .data_libraries import numbered_columns

            self._numbered[row._parent] = numbered_columns(row._parent)
        pairs = list(zip(names, values))
        for name, position in self._numbered[row._parent]:
            pairs.append((name, pairs[position][1]))
        if self._not_entities.issuperset(map(type, values)):
            return pairs
        self._not_entities.update(it for it in map(type, values) if not hasattr(it, "__mapper__"))
        entities = [it for it in values if type(it) not in self._not_entities]
        taken = {plain_name(str(name)) for name, _ in pairs}
        fields = (field for entity in self.pairs(entities) for field in entity)
        return pairs + [field for field in fields if plain_name(field[0]) not in taken]


def _object_reader(
    cls: type, columns: list[Any], offered: dict[str, bool], keeps_types: bool = True
) -> Reader:
    """`offered` tells of each name whether it is a method's."""

    def typed(value: object, name: str) -> object:
        """An enum's member shows its name where it is declared as one."""
        if not (keeps_types and isinstance(value, _MAY_HOLD_ENUMS)):
            return value
        method = offered.get(name) and signatures.of_member(class_member(cls, name), cls)
        return Declared(value, ((method and method[0]) or attributes.reader(cls, name)).result)

    declared = {*_names_of(cls), *_fields_of(cls)}
    if all(len(names) == 1 and names[0] in declared for _, names in columns):
        fields = [(header, names[0]) for header, names in columns]
        if not any(offered[name] for _, name in fields):
            return lambda row: [
                (header, it if type(it) in plain_types else typed(it, name))
                for header, name in fields
                for it in [getattr(row, name)]  # Quicker here than `:=`.
            ]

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
                if is_method:
                    value = awaited(value())
                pairs.append((header, value if type(value) in plain_types else typed(value, name)))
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
        members = {name: it for space in reversed(namespaces(cls)) for name, it in space.items()}
        names = {
            name: signatures.is_method(member)
            for name, member in members.items()
            if type(name) is str and name[:1] != "_" and _may_be_read(member, cls)
        }
        remember(_class_names, cls, names)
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
