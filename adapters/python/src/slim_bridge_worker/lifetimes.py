"""Begins and ends fixtures: enters context managers, and cleans up when a handle is released."""

from __future__ import annotations

import gc
import sys
from _weakref import getweakrefcount
from sys import getrefcount
from types import CoroutineType

from . import background
from .awaiting import awaited
from .limits import remember
from .namespaces import own_attributes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

_GENERATORS = ("_GeneratorContextManager", "_AsyncGeneratorContextManager")
# What files, connections, locks and stand-ins for other objects have.
_SIGNS_OF_A_RESOURCE = ("close", "aclose", "acquire", "__getattr__")
_not_contexts: dict[type, bool] = {}


def needs_entering(result: object) -> bool:
    """Whether a result does nothing until it is entered, unlike a file, a connection or a lock.

    Most such things double as decorators: `@contextmanager`'s, `mock.patch`, `freeze_time`.
    """
    cls = type(result)
    if cls in _not_contexts:
        return False
    if not _is_context(cls) or any(hasattr(cls, name) for name in _SIGNS_OF_A_RESOURCE):
        remember(_not_contexts, cls, True)
        return False
    if callable(result) or cls.__module__ == "contextlib":
        return True
    # Any other is entered only if a table could make no other use of it.
    has_uses = hasattr(cls, "__iter__") or cls.__str__ is not object.__str__
    return not has_uses and all(name[:1] == "_" for name in dir(result))


class Lifetimes:
    def __init__(self, objects: dict[int, Any], enters_contexts: bool = True) -> None:
        self._objects = objects
        self.enters_contexts = enters_contexts
        # By the id of their owner: the owner, and how to leave each context that it has entered.
        self._exits: dict[int, tuple[object, list[Callable[..., Any]]]] = {}
        self._has_del: dict[type, bool] = {}
        # What `release` leaves for `clean_up`.
        self._released: list[object] = []

    def needs_begin(self, cls: type) -> bool:
        return self.enters_contexts and (
            _is_context(cls) or _is_test_case(cls) or cls is type(None) or cls is CoroutineType
        )

    def begin(self, made: Any) -> Any:
        """The fixture, given what its constructor or factory returned."""
        if type(made) is CoroutineType:
            made = awaited(made)
        if made is None:
            raise TypeError("the factory returned None, so there is no fixture")
        if type(made).__name__ in _GENERATORS:
            made, leave = _enter(made)
            self._add_exit(made, leave)
            if made is None:
                raise TypeError("the factory yielded None, so there is no fixture")
        elif id(made) not in self._exits:  # A factory may hand out one object many times.
            if _is_test_case(type(made)):
                from .unittest_cases import set_up

                self._add_exit(made, set_up(made))
            if _is_context(type(made)):
                self._add_exit(made, _enter(made)[1])
        return made

    def enter(self, context: object, owner: object) -> Any:
        """Its value. It is left when `owner` ends, or with the session if that is None."""
        is_generator = type(context).__name__ in _GENERATORS
        if not is_generator and self._is_in_use(context, owner):
            return context
        value, leave = _enter(context)
        self._add_exit(owner, leave)
        if is_generator:
            return value
        # A patch's `False` would fail its row, and a patched `os.environ` would show its secrets.
        return None if type(value) is bool or type(context).__name__ == "_patch_dict" else value

    def _is_in_use(self, context: Any, owner: object) -> bool:
        """Whether it may have been entered. A patch that is entered twice is never undone."""
        if type(context).__name__ == "_patch":
            return hasattr(context, "is_local")
        if type(context).__name__ == "_patch_dict":
            started = sys.modules[type(context).__module__]._patch._active_patches
            is_managed = context in started
        else:
            is_managed = any(context is it for it in (owner, *own_attributes(owner).values()))
        exits = (leave for _, leaves in self._exits.values() for leave in leaves)
        return is_managed or any(getattr(it, "__self__", None) is context for it in exits)

    def _add_exit(self, owner: object, leave: Callable[..., Any]) -> None:
        self._exits.setdefault(id(owner), (owner, []))[1].append(leave)

    def release(self, handles: Iterable[int]) -> bool:
        """Drops these, and tells whether `clean_up` has work to do."""
        for handle in handles:
            kept = self._objects.pop(handle, None)
            cls = type(kept)
            if cls not in self._has_del:
                remember(self._has_del, cls, hasattr(cls, "__del__"))
            is_shared = getrefcount(kept) > _UNSHARED and kept is not None
            # Any other object simply dies here, or lives on.
            if self._has_del[cls] or (
                is_shared and (id(kept) in self._exits or _has_finalizer(kept))
            ):
                self._released.append(kept)
        return bool(self._released)

    def clean_up(self) -> list[BaseException]:
        """Ends what was released and has no other handle, and gives the failures."""
        held = set(map(id, self._objects.values()))
        ending = {id(it): it for it in self._released if id(it) not in held}
        self._released.clear()
        failures: list[BaseException] = []
        may_be_in_cycle = False
        background.finalizer_errors.append(failures)
        try:
            for key in list(ending):
                failures += self._leave(key)
                kept = ending.pop(key)
                may_be_in_cycle |= getrefcount(kept) > _UNSHARED and _has_finalizer(kept)
                del kept
            if may_be_in_cycle:
                gc.collect()
        finally:
            background.finalizer_errors.pop()
        return failures

    def end_session(self) -> list[BaseException]:
        failures = [error for key in reversed(list(self._exits)) for error in self._leave(key)]
        self._objects.clear()
        return failures

    def _leave(self, key: int) -> list[BaseException]:
        failures = []
        for leave in reversed(self._exits.pop(key, (None, []))[1]):
            try:
                awaited(leave(None, None, None))
            except BaseException as error:
                failures.append(error)
        return failures


def _is_context(cls: type) -> bool:
    return hasattr(cls, "__aenter__") or hasattr(cls, "__enter__")


def _is_test_case(cls: type) -> bool:
    return issubclass(cls, getattr(sys.modules.get("unittest.case"), "TestCase", ()))


def _enter(context: Any) -> tuple[Any, Callable[..., Any]]:
    """Its value, and how to leave it. Some async classes have an `__enter__` only to refuse."""
    if hasattr(context, "__aenter__"):
        leave = context.__aexit__
        return awaited(context.__aenter__()), leave
    leave = context.__exit__
    return context.__enter__(), leave


def _has_finalizer(kept: object) -> bool:
    """Whether it or an attribute cleans up on death. A temporary folder uses a weak reference."""
    return any(
        hasattr(type(part), "__del__") or (getweakrefcount(part) and not callable(part))
        for part in (kept, *own_attributes(kept).values())
    )


def _unshared_count() -> int:
    """What `getrefcount` says of an object that only a local name holds. Versions differ."""
    local = object()
    return getrefcount(local)


_UNSHARED = _unshared_count()
