"""Begins and ends fixtures: enters context managers, and cleans up when a handle is released."""

from __future__ import annotations

import gc
from _weakref import getweakrefcount
from sys import getrefcount
from types import CoroutineType

from . import background
from .awaiting import awaited
from .limits import MAX_CACHED
from .namespaces import own_attributes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

_DECORATED = ("_GeneratorContextManager", "_AsyncGeneratorContextManager")


def is_decorated_context(result: object) -> bool:
    """What a method under `@contextmanager` or `@asynccontextmanager` returns."""
    return type(result).__name__ in _DECORATED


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
            _is_context(cls) or cls is type(None) or cls is CoroutineType
        )

    def begin(self, made: Any) -> Any:
        """The fixture, given what its constructor or factory returned."""
        if type(made) is CoroutineType:
            made = awaited(made)
        if made is None:
            raise TypeError("the factory returned None, so there is no fixture")
        if is_decorated_context(made):
            made, leave = _enter(made)
            self._add_exit(made, leave)
            if made is None:
                raise TypeError("the factory yielded None, so there is no fixture")
        elif _is_context(type(made)) and id(made) not in self._exits:
            # A factory may hand out one object many times, and it is entered once.
            self._add_exit(made, _enter(made)[1])
        return made

    def enter(self, context: object, owner: object) -> Any:
        """Its value. It is left when `owner` ends, or with the session if that is None."""
        value, leave = _enter(context)
        self._add_exit(owner, leave)
        return value

    def _add_exit(self, owner: object, leave: Callable[..., Any]) -> None:
        self._exits.setdefault(id(owner), (owner, []))[1].append(leave)

    def release(self, handles: Iterable[int]) -> bool:
        """Drops these, and tells whether `clean_up` has work to do."""
        for handle in handles:
            kept = self._objects.pop(handle, None)
            cls = type(kept)
            if cls not in self._has_del:
                if len(self._has_del) > MAX_CACHED:
                    self._has_del.clear()
                self._has_del[cls] = hasattr(cls, "__del__")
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
