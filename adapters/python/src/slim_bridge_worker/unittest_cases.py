"""Sets up and tears down a fixture that is a `unittest.TestCase`, as if its table were one test."""

from __future__ import annotations

from collections import Counter
from contextlib import ExitStack

from .awaiting import awaited

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

# Fixtures of one class may overlap, and then share its `setUpClass`.
_live_fixtures: Counter[type] = Counter()


def set_up(case: Any) -> Callable[..., Any]:
    """Gives the `__exit__` that undoes it. If a part fails, those before it are undone at once."""
    cls = type(case)
    with ExitStack() as undo:
        _join_class(cls)
        undo.callback(_leave_class, cls)
        if hasattr(case, "_pre_setup"):  # Django's, which makes `client` and opens a transaction.
            if getattr(cls, "_pre_setup_ran_eagerly", False):
                cls._pre_setup_ran_eagerly = False
            else:
                case._pre_setup()
            undo.callback(case._post_teardown)
        undo.callback(_run_clean_ups, case._cleanups)
        for begin, end in (("setUp", "tearDown"), ("asyncSetUp", "asyncTearDown")):
            if hasattr(case, begin):
                _call(getattr(case, begin))
                undo.callback(_call, getattr(case, end))
        return undo.pop_all().__exit__


def _join_class(cls: Any) -> None:
    if not _live_fixtures[cls]:
        try:
            cls.setUpClass()
        except BaseException:
            _run_clean_ups(cls._class_cleanups)
            raise
    _live_fixtures[cls] += 1


def _leave_class(cls: Any) -> None:
    _live_fixtures[cls] -= 1
    if not _live_fixtures[cls]:
        try:
            cls.tearDownClass()
        finally:
            _run_clean_ups(cls._class_cleanups)


def _run_clean_ups(clean_ups: list[Any]) -> None:
    """Outside a test runner, unittest's own `doCleanups` would swallow their errors."""
    while clean_ups:
        with ExitStack() as stack:
            for function, arguments, keywords in clean_ups:
                stack.callback(_call, function, *arguments, **keywords)
            clean_ups.clear()


def _call(function: Callable[..., object], /, *arguments: object, **keywords: object) -> None:
    awaited(function(*arguments, **keywords))
