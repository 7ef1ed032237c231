"""The one loop on which every `async` method runs. It turns only while one is being awaited."""

from __future__ import annotations

import asyncio
import atexit
import os
import warnings
from collections.abc import AsyncIterator, Awaitable
from types import TracebackType
from typing import Any

from .failures import Interrupted

_loop: asyncio.AbstractEventLoop | None = None


def finish(pending: Awaitable[Any] | AsyncIterator[Any], most_items: int) -> Any:
    """What an awaitable comes to, or an asynchronous generator's first items."""
    loop = _lasting_loop()
    awaitable = pending if isinstance(pending, Awaitable) else _drain(pending, most_items)
    task = asyncio.ensure_future(awaitable, loop=loop)
    try:
        return loop.run_until_complete(task)
    except BaseException as error:
        if task.done() or not isinstance(error, Interrupted):
            raise error.with_traceback(_below_the_loop(error))  # noqa: B904 (it is the same error)
    # Cancelling unwinds the call, and so shows where it was.
    waiting_at = None

    async def cancel() -> None:
        nonlocal waiting_at
        task.cancel()
        try:
            await task
        except asyncio.CancelledError as cancelled:
            waiting_at = (cancelled.__context__ or cancelled).__traceback__

    loop.run_until_complete(cancel())
    raise Interrupted().with_traceback(waiting_at)


def _below_the_loop(error: BaseException) -> TracebackType | None:
    folder = os.path.dirname(asyncio.__file__)
    entry = error.__traceback__ and error.__traceback__.tb_next
    while entry and entry.tb_frame.f_code.co_filename.startswith(folder):
        entry = entry.tb_next
    return entry


async def _drain(generator: AsyncIterator[Any], most_items: int) -> list[Any]:
    items = []
    async for item in generator:
        items.append(item)
        if len(items) >= most_items:
            break
    return items


def _lasting_loop() -> asyncio.AbstractEventLoop:
    global _loop
    if _loop is None or _loop.is_closed():
        _loop = _current_loop() or asyncio.new_event_loop()
        atexit.register(_close, _loop, os.getpid())
    asyncio.set_event_loop(_loop)  # A fixture's own asyncio.run() unsets it.
    return _loop


def _current_loop() -> asyncio.AbstractEventLoop | None:
    """A constructor may have tied its queues and connections to one already."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)
        try:
            loop = asyncio.get_event_loop()
        except RuntimeError:
            return None
    return None if loop.is_closed() else loop


def _close(loop: asyncio.AbstractEventLoop, owner: int) -> None:
    """Lets background tasks clean up, as asyncio.run() does."""
    if loop.is_closed() or os.getpid() != owner:
        return
    tasks = asyncio.all_tasks(loop)
    for task in tasks:
        task.cancel()
    if tasks:
        loop.run_until_complete(asyncio.wait(tasks))
    loop.run_until_complete(loop.shutdown_asyncgens())
    loop.close()
