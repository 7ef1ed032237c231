"""The one task in which every `async` method runs. Its loop turns only while one is awaited."""

from __future__ import annotations

import asyncio
import atexit
import os
import warnings
from collections.abc import AsyncIterator, Awaitable
from contextvars import Context, ContextVar, Token, copy_context
from typing import Any

from . import background, children
from .failures import Interrupted


class _ContextMirror:
    """Copies changes of context variables into the context that calls `follow`."""

    def __init__(self) -> None:
        self._first_tokens: dict[ContextVar[Any], Token[Any]] = {}

    def follow(self, before: Context, after: Context) -> None:
        for variable, value in after.items():
            if variable not in before or before[variable] is not value:
                self._first_tokens.setdefault(variable, variable.set(value))
        for variable in self._first_tokens.keys() - after.keys():
            variable.reset(self._first_tokens.pop(variable))


class _SessionTask:
    """Task groups and cancel scopes must be left in the task that entered them."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self.loop = loop
        self._job: Awaitable[Any] | None = None
        # Its result is a pair: the job's value, and its exception.
        self._outcome: asyncio.Future[Any] | None = None
        self._wake_up = loop.create_future()
        # Plain methods run outside the task, and must see the same context variables.
        self._context = self._callers_context = copy_context()
        self._inward, self._outward = _ContextMirror(), _ContextMirror()
        self.task = loop.create_task(self._serve())

    async def _serve(self) -> None:
        while True:
            while self._job is None:
                self._wake_up = self.loop.create_future()
                try:
                    await self._wake_up
                except asyncio.CancelledError:
                    if self._outcome is None:  # Not a task group of a fixture's, so it is the end.
                        raise
            await self._do_job()

    async def _do_job(self) -> None:
        job, outcome, self._job = self._job, self._outcome, None
        assert job is not None and outcome is not None
        self._inward.follow(self._context, self._callers_context)
        try:
            with children.AwaitedCall():
                outcome.set_result([await job, None])
        except BaseException as error:
            outcome.set_result([None, error])
        self._context = copy_context()

    def run(self, job: Awaitable[Any]) -> Any:
        self._job, self._outcome = job, self.loop.create_future()
        self._callers_context = copy_context()
        if not self._wake_up.done():
            self._wake_up.set_result(None)
        try:
            pair = self._wait(self._outcome)
        finally:
            self._job = self._outcome = None
            self._outward.follow(self._callers_context, self._context)
        # Emptied, as a cycle through the traceback would keep the fixture alive.
        if pair[1] is not None:
            raise pair.pop()
        return pair.pop(0)

    def _wait(self, outcome: asyncio.Future[Any]) -> Any:
        try:
            return self.loop.run_until_complete(outcome)
        except BaseException as error:
            if outcome.done() or self.task.done() or self.loop.is_running():
                raise
            # Cancelling unwinds the call, and so shows where it was.
            self.task.cancel()
            _, cancelled = self.loop.run_until_complete(outcome)
            if hasattr(self.task, "uncancel"):
                self.task.uncancel()
            if isinstance(error, Interrupted) and cancelled:
                raise Interrupted().with_traceback(cancelled.__traceback__) from None
            raise


_session: _SessionTask | None = None


def finish(pending: Awaitable[Any] | AsyncIterator[Any], most_items: int) -> Any:
    """What an awaitable comes to, or an asynchronous generator's first items."""
    global _session
    if _session is None or _session.loop.is_closed():
        loop = _current_loop() or asyncio.new_event_loop()
        if loop.get_exception_handler() is None:
            loop.set_exception_handler(_on_loop_error)
        atexit.register(_close, loop, os.getpid())
        _session = _SessionTask(loop)
    elif _session.task.done():
        _session = _SessionTask(_session.loop)
    asyncio.set_event_loop(_session.loop)  # A fixture's own asyncio.run() unsets it.
    return _session.run(pending if isinstance(pending, Awaitable) else _drain(pending, most_items))


async def _drain(generator: AsyncIterator[Any], most_items: int) -> list[Any]:
    items = []
    async for item in generator:
        items.append(item)
        if len(items) >= most_items:
            break
    return items


def _on_loop_error(loop: asyncio.AbstractEventLoop, event: dict[str, Any]) -> None:
    loop.default_exception_handler(event)
    error = event.get("exception")
    is_fixtures = "handle" in event or isinstance(event.get("future"), asyncio.Task)
    if is_fixtures and isinstance(error, Exception):
        background.add(error, "It was raised in a task or callback that nothing awaited.")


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
