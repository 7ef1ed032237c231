"""Looks for a method in a class that has no instance, for `slim-bridge check`."""

from __future__ import annotations

from types import ClassMethodDescriptorType

from . import signatures
from .attribute_types import declared_type, inferred_type, is_computed
from .attributes import attributes_set_by, is_annotated
from .classes import full_name, plain_name
from .hints import EMPTY
from .instances import Habits, habits_of
from .members import SUT_NAMES
from .namespaces import ABSENT, class_member
from .parameter_types import parameter_type

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from .calls import Method
    from .members import Members

    Reply = dict[str, Any]

_SET_LATER = {"doubt": "attributes that are set as a fixture runs"}


def seek(members: Members, classes: Any, kind: str, names: Sequence[str], count: int) -> Reply:
    cls = members.classes.find(classes)
    if cls is None:
        return {}
    if not isinstance(cls, type):
        return {"class": classes[-1][1], "doubt": "what a factory makes"}
    habits = habits_of(cls)
    known = {"class": full_name(cls), "adds_converters": habits.adds_converters}
    if kind == "new":
        return {**known, **_method(members, signatures.of_constructor(cls), count)}
    if kind == "static":
        kinds = (staticmethod, classmethod, ClassMethodDescriptorType)
        names = [name for name in names if isinstance(class_member(cls, name), kinds)]
        return {**known, **_first_method(members, cls, names, count)}
    if kind == "object":
        found = _first_method(members, cls, members.spellings(cls, names), count)
        return {**known, **(found or _unforeseen(habits, names))}
    if kind == "sut":
        has_sut = any(name in habits.stored or _declares(cls, name) for name in SUT_NAMES)
        return {**known, "doubt": "a system under test" if has_sut else None}
    if kind == "object_fallback":
        return {**known, **_attribute(cls, habits, names, count)}
    return known


def _declares(cls: type, name: str) -> bool:
    return class_member(cls, name) is not ABSENT or is_annotated(cls, name)


def _first_method(members: Members, cls: type, names: Sequence[str], count: int) -> Reply:
    for name in names:
        member = class_member(cls, name)
        method = None if member is ABSENT else signatures.of_member(member, cls)
        if method is not None and (found := _method(members, method, count)):
            return found
    return {}


def _method(members: Members, method: Method, count: int) -> Reply:
    call = method[count]
    if call is None:
        return {}
    code = getattr(method.source, "__code__", None)
    location = code and f"{code.co_filename}:{code.co_firstlineno}"
    types = [kind.wire for kind in call.types] if members.reaches_attributes else ["any"] * count
    found = _found(call.method, call.names, types, location)
    if count and method.validates:
        found["doubt"] = "cells that the fixture's own code converts"
    # Under another server's rules only a decorator converts, and it may take any arguments.
    elif count and not members.reaches_attributes and (not code or code.co_freevars):
        found["doubt"] = "cells that the fixture's own code converts"
    return found


def _found(name: str, names: Sequence[str], types: Sequence[object], location: Any = None) -> Reply:
    return {"method": {"name": name, "parameters": list(zip(names, types)), "location": location}}


def _unforeseen(habits: Habits, names: Sequence[str]) -> Reply:
    """What could give an instance a method or attribute that its class lacks."""
    if habits.mystery:
        return {"doubt": habits.mystery}
    return _SET_LATER if _any_among(names, habits.stored) else {}


def _any_among(names: Sequence[str], stored: set[str]) -> bool:
    public = {plain_name(name) for name in stored if name[:1] != "_"}
    return not public.isdisjoint(map(plain_name, names))


def _attribute(cls: type, habits: Habits, names: Sequence[str], count: int) -> Reply:
    def is_attribute(name: str) -> bool:
        return _declares(cls, name) and not signatures.is_method(class_member(cls, name))

    if count == 0:
        readable = [name for name in names if name[:1] != "_" and is_attribute(name)]
        return _found(f"{cls.__name__}.{readable[0]}", (), ()) if readable else {}
    targets = attributes_set_by(names) if count == 1 else []
    for name in targets:
        if not (is_attribute(name) or name in habits.settable) or is_computed(cls, name):
            continue
        hint, default = declared_type(cls, name), class_member(cls, name)
        if hint is EMPTY and (name in habits.stored or hasattr(type(default), "__get__")):
            return _SET_LATER
        if hint is EMPTY:
            hint = inferred_type(cls, name, default)
        return _found(f"{cls.__name__}.{name}", [name], [parameter_type(hint).wire])
    return _SET_LATER if _any_among(targets, habits.settable) else {}
