"""Looks into objects without running a property or a `__getattr__` before its turn.

Only the namespaces themselves are cached, and those are live: every change to a class is seen.
"""

from __future__ import annotations

from .limits import remember

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

ABSENT: Any = object()
NO_ATTRIBUTES: dict[str, Any] = {}

cached_namespaces: dict[type, tuple[Mapping[str, Any], ...]] = {}


def namespaces(cls: type) -> tuple[Mapping[str, Any], ...]:
    """Those of the class and its bases, but not `object`'s."""
    if cls not in cached_namespaces:
        remember(cached_namespaces, cls, tuple(map(vars, cls.__mro__[:-1])))
    return cached_namespaces[cls]


def class_member(cls: type, name: str) -> Any:
    for namespace in namespaces(cls):
        if name in namespace:
            return namespace[name]
    return ABSENT


def own_attributes(holder: object) -> Mapping[str, Any]:
    return holder.__dict__ if type(holder).__dictoffset__ else NO_ATTRIBUTES


def is_declared(holder: object, name: str) -> bool:
    return name in own_attributes(holder) or class_member(type(holder), name) is not ABSENT
