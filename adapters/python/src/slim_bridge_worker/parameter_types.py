"""Maps annotations to the protocol's types, which the front end converts cells to."""

from __future__ import annotations

import datetime
import sys
from _collections_abc import Mapping, Sequence, Set

from slim_bridge import _state

from .hints import EMPTY, Constrained, Hint, Undefined

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .records import Record

    Test = Callable[[Any], bool]

MAX_RECORD_DEPTH = 3
_CONTAINER_MODULES = ("builtins", "collections", "collections.abc")
SCALARS: dict[type, str] = {bool: "boolean", int: "integer", float: "double", str: "text"}

# Taken now, as a fixture that freezes the clock replaces the module's classes.
_FROM_ISO = {datetime.datetime: "datetime", datetime.date: "date", datetime.time: "time"}
_TIMEDELTA = datetime.timedelta

# Classes that are built from text in the form that this type gives it.
_FROM_TEXT = {
    ("decimal", "Decimal"): "decimal",
    ("fractions", "Fraction"): "text",
    ("pathlib", "PurePath"): "text",
    ("uuid", "UUID"): "text",
    ("zoneinfo", "ZoneInfo"): "text",
    **{("ipaddress", f"IPv{n}{kind}"): "text" for n in "46" for kind in ("Address", "Network")},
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
    if type(hint) is Constrained:
        return _constrained(hint)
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

    if parse := _added_parser(cls):
        return ParameterType(_wrapped("text", cls.__name__, parse, (cls, "parser")), is_instance)
    if cls in SCALARS:
        is_number = cls is float
        return ParameterType(
            SCALARS[cls], lambda value: is_instance(value) or (is_number and type(value) is int)
        )
    if "pydantic" in sys.modules and not is_enum(cls):
        from .pydantic_types import is_own_type, validator

        if is_own_type(cls):
            wire = _wrapped("text", cls.__name__, validator(cls), key=cls)
            return ParameterType(wire, lambda value: isinstance(value, cls))
    built = _built_from(cls)
    if built:
        return ParameterType(_wrapped(built[0], cls.__name__, built[1], key=cls), is_instance)
    if cls.__module__ in _CONTAINER_MODULES:
        return _container(cls, arguments) or _object(cls.__name__)
    from .records import record_of

    if record := record_of(cls, arguments):
        return _record(cls, record, hint)
    return _object(cls.__name__)


def hint_from_value(value: object) -> object:
    """What a default or a present value says of a type that nobody declared."""
    if type(value) is int:  # People write `total = 0` for what may become 1.5.
        return Hint(Hint, (int, float))
    return EMPTY if value is None else type(value)


def is_read_from_one_word(cls: type) -> bool:
    """Numbers, booleans, dates, enums and the like, but not text."""
    return cls is not str and _built_from(cls) is not None


def _added_parser(cls: type) -> Callable[[str], Any] | None:
    """The class's own or its nearest base's, but a `bool` is no `int`, nor a `datetime` a date."""
    for base in cls.__mro__:
        parse = _state.parsers.get(base)
        if parse is not None and base is cls:
            return parse
        if base.__module__ in ("builtins", "datetime"):
            continue
        if parse is base:
            return cls
        if getattr(parse, "__self__", None) is base:  # A class method builds the subclass.
            return getattr(cls, getattr(parse, "__name__", ""), parse)
        if parse is not None:
            return parse
    return None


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
        members = cls.__members__
        # An alias repeats a value, which would then seem to fit two members.
        values = [str(it.value) if it.name == name else name for name, it in members.items()]
        return {"enum": (cls.__name__, list(members), values)}, members.__getitem__
    if issubclass(cls, _TIMEDELTA):
        return "duration", lambda microseconds: cls(microseconds=microseconds)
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
    if cls is tuple and arguments and arguments[-1] is not ...:
        return _tuple(tuple, tuple, [parameter_type(argument) for argument in arguments])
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


def _tuple(cls: type, build: Callable[[Any], Any], members: list[ParameterType]) -> ParameterType:
    def fits(value: Any) -> bool:
        if cls not in type(value).__mro__ or len(value) != len(members):
            return False
        return all(_all_fit(member, [item]) for member, item in zip(members, value))

    wire = {"tuple": [member.wire for member in members]}
    return ParameterType(_wrapped(wire, cls.__name__, build, key=cls), fits)


_enclosing_records: list[type] = []


def _record(cls: Any, record: Record, whole_hint: object) -> ParameterType:
    name = cls.__name__
    if cls in _enclosing_records or len(_enclosing_records) >= MAX_RECORD_DEPTH:
        # Spelling it out might never end, so such a value is converted when one turns up.
        later = _wrapped(
            "any", name, lambda it: convert(it, parameter_type(whole_hint)), (whole_hint, "later")
        )
        return ParameterType(later, ANY.fits)
    _enclosing_records.append(cls)
    try:
        fields = {field: parameter_type(hint) for field, hint in record.hints.items()}
    finally:
        _enclosing_records.pop()
    wires = {field: kind.wire for field, kind in fields.items()}
    for field, wire in wires.items():
        if record.validates and "object" in (wire if type(wire) is dict else ()):
            wires[field] = "any"
        elif field in record.may_read_text:
            wires[field] = {"union": (wire, "any")}
    if record.is_root:
        wire = _wrapped(wires["root"], name, cls, key=cls)
        return ParameterType(wire, lambda value: isinstance(value, cls))
    wire = {"record": (name, list(wires.items()), record.is_open)}
    wire = _wrapped(wire, name, record.build, key=(cls, "record"))
    if issubclass(cls, tuple):
        by_position = _tuple(cls, cls._make, list(fields.values()))
        return ParameterType({"union": (wire, by_position.wire)}, by_position.fits)
    # A dict is built into the record. Any other object may be a stand-in for one.
    is_dict = issubclass(cls, dict)
    return ParameterType(wire, lambda value: isinstance(value, dict) == is_dict)


def _constrained(hint: Constrained) -> ParameterType:
    from . import pydantic_types

    plain = parameter_type(hint.hint)
    wire = plain.wire
    if pydantic_types.may_read_text(hint.annotation.__metadata__):
        wire = {"union": (wire, "any")}
    name = getattr(hint.hint, "__name__", "its annotated type")
    validate = pydantic_types.validator(hint.annotation)
    return ParameterType(_wrapped(wire, name, validate, repr(hint.annotation)), plain.fits)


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
