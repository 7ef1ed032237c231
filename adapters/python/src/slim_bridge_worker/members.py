"""Finds what a step is to call: a constructor, a method or, as the last resort, an attribute."""

from __future__ import annotations

from types import ClassMethodDescriptorType, FunctionType

from . import attributes, signatures
from .calls import NOT_FOUND
from .namespaces import NO_ATTRIBUTES, cached_namespaces, class_member, is_declared, namespaces
from .signatures import methods

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from .calls import Found
    from .classes import Classes

SUT_NAMES = ("sut", "system_under_test")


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
            own = holder.__dict__ if cls.__dictoffset__ else NO_ATTRIBUTES
            inherited = cached_namespaces.get(cls) or namespaces(cls)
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

    def spellings(self, cls: type, names: Sequence[str]) -> Sequence[str]:
        """All the names that `find` tries in an instance of the class."""
        return names

    def system_under_test(self, fixture: object) -> Any:
        cls = type(fixture)
        own = fixture.__dict__ if cls.__dictoffset__ else NO_ATTRIBUTES
        if "sut" not in own and "system_under_test" not in own:
            for namespace in cached_namespaces.get(cls) or namespaces(cls):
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

    def _find_elsewhere(self, kind: str, target: Any, names: Sequence[str], count: int) -> Found:
        if kind == "new":
            cls = self.classes.find(target)
            return NOT_FOUND if cls is None else (cls, signatures.of_constructor(cls)[count])
        if kind == "static":
            cls = self.classes.find(target)
            return NOT_FOUND if cls is None else _find_static(cls, names, count)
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
