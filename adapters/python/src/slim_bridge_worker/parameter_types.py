"""Maps annotations to the protocol's types, which the front end converts cells to."""

from __future__ import annotations

import datetime
import sys
from _collections_abc import Mapping, Sequence, Set

from slim_bridge import _state

from .hints import EMPTY, Hint, Undefined, annotations_of, resolve

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Test = Callable[[Any], bool]

SCALARS: dict[type, str] = {bool: "boolean", int: "integer", float: "double", str: "text"}

# Taken now, as a fixture that freezes the clock replaces the module's classes.
_FROM_ISO = {datetime.datetime: "datetime", datetime.date: "date", datetime.time: "time"}

# Classes that are built from text in the form that this type gives it.
_FROM_TEXT = {
    ("decimal", "Decimal"): "decimal",
    ("fractions", "Fraction"): "text",
    ("pathlib", "PurePath"): "text",
    ("uuid", "UUID"): "text",
}

# A `wrapped` value's tag is a position here: the type's name, and what builds it.
builders: list[tuple[str, Callable[[Any], Any]]] = []
_tags: dict[object, int] = {}


class ParameterType:
    __slots__ = ("fits", "wire")

    def __init__(self, wire: Any, fits: Test) -> None:
        self.wire, self.fits = wire, fits

    def takes(self, value: object) -> bool:
        """Whether what a symbol holds may be passed as it is."""
        if value is None or self is ANY:
            return True
        scalar = SCALARS.get(type(value))
        if scalar is None:
            return self.fits(value)
        # The front end converts these itself when it knows them, and the outcome must be the same.
        return bool(self.wire == scalar or (self.wire == {"optional": scalar} and value != ""))


ANY = ParameterType("any", lambda _: True)


def parameter_type(hint: Any) -> ParameterType:
    """For a resolved annotation."""
    cls, arguments = (hint.__origin__, hint.__args__) if type(hint) is Hint else (hint, ())
    if cls is Hint:
        return _union(arguments)
    if isinstance(cls, str):
        return _literal(arguments)
    if not isinstance(cls, type) or cls.__module__ == "typing" or cls is object:
        return ANY
    if isinstance(cls, Undefined):
        return _object(f"{cls.__name__}, which is not defined at run time")

    def is_instance(value: object) -> bool:
        return cls in type(value).__mro__

    if cls in _state.parsers:
        wire = _wrapped("text", cls.__name__, _state.parsers[cls], key=(cls, "parser"))
        return ParameterType(wire, is_instance)
    if cls in SCALARS:
        is_number = cls is float
        return ParameterType(
            SCALARS[cls], lambda value: is_instance(value) or (is_number and type(value) is int)
        )
    built = _built_from(cls)
    if built:
        return ParameterType(_wrapped(built[0], cls.__name__, built[1], key=cls), is_instance)
    return _container(cls, arguments) or _object(cls.__name__)


def convert(value: object, kind: ParameterType) -> Any:
    """Has the front end convert a value, in the middle of a step."""
    return _state.symbols.convert(value, kind)  # type: ignore[attr-defined]


def is_enum(cls: type) -> bool:
    return _derives(cls, "enum", "Enum")


def _derives(cls: type, module: str, name: str) -> bool:
    """A class cannot derive from one whose module has not been imported."""
    base = getattr(sys.modules.get(module), name, None)
    return isinstance(base, type) and issubclass(cls, base)


def _built_from(cls: Any) -> tuple[object, Callable[[Any], Any]] | None:
    if is_enum(cls):
        return {"enum": (cls.__name__, list(cls.__members__))}, cls.__members__.__getitem__
    for base, wire in _FROM_ISO.items():
        if issubclass(cls, base):
            return wire, cls.fromisoformat
    for (module, name), wire in _FROM_TEXT.items():
        if _derives(cls, module, name):
            return wire, cls
    for scalar, wire in SCALARS.items():
        if issubclass(cls, scalar):
            return wire, cls
    if issubclass(cls, (bytes, bytearray)):
        return "text", lambda text: cls(text.encode())
    return None


def _container(cls: Any, arguments: tuple[Any, ...]) -> ParameterType | None:
    is_abstract = cls.__module__ == "collections.abc"
    if issubclass(cls, tuple) and hasattr(cls, "_fields"):
        declared = annotations_of(cls)
        hints = [resolve(declared.get(name, EMPTY), None, cls) for name in cls._fields]
        # A field may be of the tuple's own type.
        return _tuple(cls, cls._make, [_field_type(hint, cls) for hint in hints])
    if cls is tuple and arguments and arguments[-1] is not ...:
        return _tuple(tuple, tuple, [parameter_type(argument) for argument in arguments])
    if not is_abstract and cls.__module__ not in ("builtins", "collections"):
        return _typed_dict(cls) if hasattr(cls, "__total__") else None
    item, second = [*map(parameter_type, arguments[:2]), ANY, ANY][:2]
    if issubclass(cls, Mapping):
        if cls.__name__ == "Counter":
            second = parameter_type(int)
        wire: object = {"map": (item.wire, second.wire)}
        if cls is not dict and not is_abstract:
            build = (lambda entries: cls(None, entries)) if hasattr(cls, "default_factory") else cls
            wire = _wrapped(wire, cls.__name__, build, key=cls)
        return ParameterType(
            wire,
            lambda value: (
                isinstance(value, cls)
                and _all_fit(item, value)
                and _all_fit(second, value.values())
            ),
        )
    if issubclass(cls, Set):
        wire = _wrapped({"set": item.wire}, cls.__name__, set if is_abstract else cls, key=cls)
    elif cls is list or (is_abstract and issubclass(list, cls)):
        wire = {"list": item.wire}
    elif issubclass(cls, Sequence) and not is_abstract:
        wire = _wrapped({"list": item.wire}, cls.__name__, cls, key=cls)
    else:
        return ANY if is_abstract and issubclass(str, cls) else None
    return ParameterType(wire, lambda value: isinstance(value, cls) and _all_fit(item, value))


def _all_fit(kind: ParameterType, items: Any) -> bool:
    """Looking at an iterator's items would use them up."""
    if kind is ANY or not hasattr(items, "__len__"):
        return True
    return all(item is None or kind.fits(item) for item in items)


_enclosing: list[type] = []


def _field_type(hint: object, enclosing: type) -> ParameterType:
    if enclosing in _enclosing:
        return ANY
    _enclosing.append(enclosing)
    try:
        return parameter_type(hint)
    finally:
        _enclosing.pop()


def _tuple(cls: type, build: Callable[[Any], Any], members: list[ParameterType]) -> ParameterType:
    def fits(value: Any) -> bool:
        if cls not in type(value).__mro__ or len(value) != len(members):
            return False
        return all(_all_fit(member, [item]) for member, item in zip(members, value))

    wire = {"tuple": [member.wire for member in members]}
    return ParameterType(_wrapped(wire, cls.__name__, build, key=cls), fits)


def _typed_dict(cls: type) -> ParameterType:
    """The protocol's maps have one type of value, so each entry is converted by itself."""
    hints = {key: resolve(hint, None, cls) for key, hint in annotations_of(cls).items()}

    def build(entries: dict[str, Any]) -> dict[str, Any]:
        return {
            key: convert(value, parameter_type(hints.get(key))) for key, value in entries.items()
        }

    wire = _wrapped({"map": ("text", "any")}, cls.__name__, build, key=cls)
    return ParameterType(wire, lambda value: isinstance(value, dict))


def _union(hints: tuple[Any, ...]) -> ParameterType:
    members = [parameter_type(hint) for hint in hints if hint not in (None, type(None))]
    if ANY in members and len(members) == len(hints):
        return ANY
    wire = members[0].wire if len(members) == 1 else {"union": [it.wire for it in members]}
    return ParameterType(
        wire if len(members) == len(hints) else {"optional": wire},
        lambda value: any(member.fits(value) for member in members),
    )


def _literal(choices: tuple[Any, ...]) -> ParameterType:
    named = {str(getattr(it, "name", it)): it for it in choices if it is not None}
    name = f"Literal[{', '.join(named)}]"
    wire = _wrapped({"enum": (name, list(named))}, name, named.__getitem__, key=repr(choices))
    return ParameterType({"optional": wire} if None in choices else wire, choices.__contains__)


def _object(name: str) -> ParameterType:
    return ParameterType({"object": name}, ANY.fits)


def _wrapped(wire: object, name: str, build: Callable[[Any], Any], key: object) -> object:
    tag = _tags.setdefault(key, len(_tags))
    builders[tag : tag + 1] = [(name, build)]
    return {"wrapped": (tag, wire)}
