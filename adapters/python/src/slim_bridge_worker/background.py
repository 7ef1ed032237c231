"""Catches the failures that Python would only print, so that a cell can show them."""

from __future__ import annotations

import _thread
import sys

from .failures import BackgroundError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The first that no cell has shown yet. All are in the log.
errors: list[BackgroundError] = []
# While a list is here, it collects the exceptions of `__del__` methods and finalizers.
finalizer_errors: list[list[BaseException]] = []


def watch() -> None:
    # `threading` is slow to load, and takes its hook from `_thread` when it does.
    threading = sys.modules.get("threading")
    holder, name = (threading, "excepthook") if threading else (_thread, "_excepthook")
    log_thread, log_unraisable = getattr(holder, name), sys.unraisablehook

    def on_thread_error(event: Any) -> None:
        log_thread(event)
        if not isinstance(event.exc_value, SystemExit):
            thread = getattr(event.thread, "name", "unknown")
            add(event.exc_value, f"It was raised in the thread {thread}.")

    def on_unraisable(event: Any) -> None:
        error = event.exc_value
        if isinstance(error, RuntimeWarning) and _NeverAwaited.match(str(error)):
            add(RuntimeError(str(error)), "Its code did not run: put `await` before the call.")
        elif finalizer_errors and error is not None:
            finalizer_errors[-1].append(error)
            return
        log_unraisable(event)

    setattr(holder, name, on_thread_error)
    sys.unraisablehook = on_unraisable
    # So is `warnings`, which takes its filters from `_warnings`.
    warnings = sys.modules.get("warnings") or __import__("_warnings")
    warnings.filters.insert(0, ("error", _NeverAwaited, RuntimeWarning, None, 0))


def add(error: BaseException, where: str) -> None:
    if not errors:
        failure = BackgroundError(where)
        failure.__cause__ = error
        errors.append(failure)


class _NeverAwaited:
    """Stands in for a warning filter's pattern, as `re` is slow to load."""

    pattern = "coroutine .* was never awaited"

    @staticmethod
    def match(message: str) -> bool:
        return message.startswith("coroutine ") and message.endswith(" was never awaited")
