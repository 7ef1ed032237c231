"""Stands between signals and fixtures' handlers, which may raise anywhere in the worker's code."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal
    from collections.abc import Callable
    from typing import Any
else:
    import _signal as signal  # `signal` imports `enum`, and calls this module's functions.

_REQUESTS_TO_END = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)


def guard(absorb: Callable[[BaseException], bool]) -> None:
    """From now on, `absorb` sees what a handler raises, and tells whether it has dealt with it."""
    install, installed = signal.signal, signal.getsignal
    handlers: dict[int, Any] = {}
    absorbing: list[int] = []

    def dispatch(number: int, frame: object) -> None:
        try:
            if callable(handler := handlers.get(number)):
                handler(number, frame)
        except BaseException as error:
            is_exit = number in _REQUESTS_TO_END and not isinstance(error, Exception)
            if is_exit:
                raise
            if absorbing:  # A fast timer would otherwise nest these calls without end.
                return
            try:
                absorbing.append(number)
                if not absorb(error):
                    raise
            finally:
                absorbing.clear()

    def get_handler(number: int) -> Any:
        handler = installed(number)
        return handlers[number] if handler is dispatch else handler

    def set_handler(number: int, handler: Any) -> Any:
        previous = get_handler(number)
        install(number, dispatch if callable(handler) else handler)
        handlers[number] = handler
        return previous

    vars(signal).update(signal=set_handler, getsignal=get_handler)
