"""Notes what would have to change for a lookup to find another method.

Seeing that none of it has takes a third of the time of a search, so a long run does that instead.
"""

from __future__ import annotations

from types import FunctionType, MethodType

from slim_bridge import _state

from .namespaces import ABSENT, class_member, is_declared, namespaces

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

    from .calls import Call

    # The object, its class, the method's name, the class's function of that name, each namespace
    # with each earlier spelling that it lacks, the bound method, and how to call that.
    Shortcut = tuple[Any, Any, str, Any, Sequence[tuple[Mapping[str, Any], str]], Any, Any]

# Below this many steps for each of its lookups, a run would not repay them.
LEAST_STEPS = 4

_HOOKS = ("__getattr__", "__getattribute__")

# It never holds, as None's class is not None.
_DEAD_END: Shortcut = (None, None, "", None, (), None, None)

# The present run's, by lookup.
shortcuts: dict[int, Shortcut] = {}
_state.conversion_caches.append(shortcuts)


def shortcut_to(method: Any, call: Call, holder: Any, names: Sequence[str]) -> Shortcut:
    """`holder` is the object that was searched first. Only a plain method of its own has one."""
    cls = type(holder)
    if type(method) is not MethodType or method.__self__ is not holder or call.keywords:
        return _DEAD_END
    if any(class_member(cls, hook) is not ABSENT for hook in _HOOKS) or not cls.__dictoffset__:
        return _DEAD_END
    for position, name in enumerate(names):
        if is_declared(holder, name):
            member = class_member(cls, name)
            if type(member) is not FunctionType or member is not method.__func__:
                break
            lacking = [(it, earlier) for it in namespaces(cls) for earlier in names[:position]]
            return holder, cls, name, member, lacking, method, call
    return _DEAD_END
