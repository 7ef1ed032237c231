"""Finds what a step is to call: a constructor, a method or, as the last resort, an attribute.

The search reads namespaces and not attributes, so that it runs no property and no `__getattr__`
before its turn. Only the namespaces are cached, and those are live: every change is seen.
"""

from __future__ import annotations

from types import ClassMethodDescriptorType, FunctionType

from . import signatures
from .signatures import methods

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

    from .classes import Classes
    from .signatures import Call, Method

    Found = tuple[Any, Call | None]

NOT_FOUND = (None, None)
ABSENT: Any = object()
MAX_CACHED = 4096
SUT_NAMES = ("sut", "system_under_test")

_NO_ATTRIBUTES: dict[str, Any] = {}
_namespaces: dict[type, tuple[Mapping[str, Any], ...]] = {}


class Members:
    reaches_attributes = True

    def __init__(self, classes: Classes) -> None:
        self.classes = classes
        self.objects: dict[int, Any] = {}

    def find(self, places: Sequence[Any], names: Sequence[str], count: int) -> Found:
        """What to call and how, for the first place and name that takes `count` arguments."""
        for kind, target in places:
            if kind == "object":
                holder = self.objects[target]
            elif kind == "sut":
                holder = self.system_under_test(self.objects[target])
                if holder is None:
                    continue
            else:
                found = self._find_elsewhere(kind, target, names, count)
                if found[1] is not None:
                    return found
                continue
            cls = type(holder)
            own = holder.__dict__ if cls.__dictoffset__ else _NO_ATTRIBUTES
            inherited = _namespaces.get(cls) or namespaces(cls)
            for name in names:
                if name in own:
                    method = signatures.of_attribute(own[name], cls)
                else:
                    for namespace in inherited:
                        if name in namespace:
                            member = namespace[name]
                            break
                    else:
                        continue
                    method = methods.get(member) if type(member) is FunctionType else None
                    if method is None:
                        method = signatures.of_member(member, cls)
                if method is not None:
                    call = method[count]
                    if call is not None:
                        return getattr(holder, name), call
        return NOT_FOUND

    def system_under_test(self, fixture: object) -> Any:
        cls = type(fixture)
        own = fixture.__dict__ if cls.__dictoffset__ else _NO_ATTRIBUTES
        if "sut" not in own and "system_under_test" not in own:
            for namespace in _namespaces.get(cls) or namespaces(cls):
                if "sut" in namespace or "system_under_test" in namespace:
                    break
            else:
                return None
        for name in SUT_NAMES:
            # A property may well read an attribute that a later row is going to set.
            sut = getattr(fixture, name, None) if is_declared(fixture, name) else None
            if getattr(sut, "__self__", None) is fixture:
                sut = sut()  # type: ignore[misc]
            if sut is not None:
                return sut
        return None

    def constructor(self, cls: Any) -> Method:
        return signatures.of_constructor(cls)

    def method(self, member: Any, cls: type) -> Method | None:
        """How a member of the class's namespace is called, if it is a method."""
        return signatures.of_member(member, cls)

    def _find_elsewhere(self, kind: str, target: Any, names: Sequence[str], count: int) -> Found:
        if kind == "new":
            cls = self.classes.find(target)
            return NOT_FOUND if cls is None else (cls, self.constructor(cls)[count])
        if kind == "static":
            cls = self.classes.find(target)
            return NOT_FOUND if cls is None else _find_static(cls, names, count)
        from . import attributes

        holder = self.objects[target]
        if kind == "sut_fallback":
            holder = self.system_under_test(holder)
        return NOT_FOUND if holder is None else attributes.find(holder, names, count)


def _find_static(cls: type, names: Sequence[str], count: int) -> Found:
    for name in names:
        member = class_member(cls, name)
        if isinstance(member, (staticmethod, classmethod, ClassMethodDescriptorType)):
            method = signatures.of_member(member, cls)
            if method is not None and method[count] is not None:
                return getattr(cls, name), method[count]
    return NOT_FOUND


def namespaces(cls: type) -> tuple[Mapping[str, Any], ...]:
    """Those of the class and its bases, but not `object`'s."""
    if cls not in _namespaces:
        if len(_namespaces) > MAX_CACHED:
            _namespaces.clear()
        _namespaces[cls] = tuple(map(vars, cls.__mro__[:-1]))
    return _namespaces[cls]


def class_member(cls: type, name: str) -> Any:
    for namespace in namespaces(cls):
        if name in namespace:
            return namespace[name]
    return ABSENT


def own_attributes(holder: object) -> Mapping[str, Any]:
    return holder.__dict__ if type(holder).__dictoffset__ else _NO_ATTRIBUTES


def is_declared(holder: object, name: str) -> bool:
    return name in own_attributes(holder) or class_member(type(holder), name) is not ABSENT
