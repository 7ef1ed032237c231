"""Awaits what needs it. `asyncio` is slow to load, so that waits for the first such result."""

from __future__ import annotations

from _collections_abc import Awaitable, Coroutine
from types import AsyncGeneratorType

from .limits import ITEM_BYTES, MAX_MESSAGE_BYTES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PENDING = (Awaitable, AsyncGeneratorType)


def awaited(result: Any) -> Any:
    """The result itself, or what an `async` method comes to."""
    if not isinstance(result, PENDING):
        return result
    from .event_loop import finish

    while True:
        result = finish(result, most_items=MAX_MESSAGE_BYTES // ITEM_BYTES + 1)
        # A task that a coroutine returns is running, and may be meant to go on.
        if not isinstance(result, (Coroutine, AsyncGeneratorType)):
            return result
