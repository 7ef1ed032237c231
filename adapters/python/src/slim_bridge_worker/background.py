"""Catches the failures that Python would only print, so that a cell can show them."""

from __future__ import annotations

import _thread
import sys
import warnings

from .failures import BackgroundError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The interpreter calls this. A warning filter would be lost to a fixture's own filters.
_NEVER_AWAITED_HOOK = "_warn_unawaited_coroutine"

# The first that no cell has shown yet. All are in the log.
errors: list[BackgroundError] = []
# While a list is here, it collects the exceptions of `__del__` methods and finalizers.
finalizer_errors: list[list[BaseException]] = []


def watch() -> None:
    # `threading` is slow to load, and takes its hook from `_thread` when it does.
    threading = sys.modules.get("threading")
    holder, name = (threading, "excepthook") if threading else (_thread, "_excepthook")
    log_thread, log_unraisable = getattr(holder, name), sys.unraisablehook
    log_never_awaited = getattr(warnings, _NEVER_AWAITED_HOOK)

    def on_thread_error(event: Any) -> None:
        log_thread(event)
        if not isinstance(event.exc_value, SystemExit):
            thread = getattr(event.thread, "name", "unknown")
            add(event.exc_value, f"It was raised in the thread {thread}.")

    def on_unraisable(event: Any) -> None:
        if finalizer_errors and event.exc_value is not None:
            finalizer_errors[-1].append(event.exc_value)
        else:
            log_unraisable(event)

    def on_never_awaited(coroutine: Any) -> None:
        log_never_awaited(coroutine)
        error = RuntimeError(f"coroutine '{coroutine.__qualname__}' was never awaited")
        add(error, "Its code did not run: put `await` before the call.")

    setattr(holder, name, on_thread_error)
    sys.unraisablehook = on_unraisable
    vars(warnings)[_NEVER_AWAITED_HOOK] = on_never_awaited


def add(error: BaseException, where: str) -> None:
    if not errors:
        failure = BackgroundError(where)
        failure.__cause__ = error
        errors.append(failure)
