"""Keeps background work's processes from passing for those of a call that times out.

The front end kills the main thread's new children. Those would include the children of an earlier
call's task, which runs in that thread, and of any thread that has ended, which Linux hands to it.
So one lasting thread starts all of these.
"""

from __future__ import annotations

import os
import subprocess
import threading
from _queue import SimpleQueue
from _thread import start_new_thread
from contextvars import ContextVar
from functools import partial, wraps

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Tasks and callbacks inherit this from the `async` call that set them going.
_origin: ContextVar[object] = ContextVar("slim_bridge_call", default=None)
_awaited_call: object = None


class AwaitedCall:
    """The context in which an `async` method runs."""

    def __enter__(self) -> None:
        global _awaited_call
        _awaited_call, self._token = self, _origin.set(self)

    def __exit__(self, *_: object) -> None:
        global _awaited_call
        _awaited_call = None
        _origin.reset(self._token)


def _is_background() -> bool:
    if threading.current_thread() is not threading.main_thread():
        return True
    return _awaited_call is not None and _origin.get() is not _awaited_call


def keep_apart() -> bool:
    """Applies to `subprocess`, and so to `asyncio`. False while a fixture's mock is in the way."""
    if not isinstance(subprocess.Popen, type):
        return False
    start_process, worker = subprocess.Popen.__init__, os.getpid()
    jobs: SimpleQueue[Any] = SimpleQueue()
    thread_is_started = threading.Lock()

    @wraps(start_process)
    def start_in_its_place(*arguments: Any, **options: Any) -> None:
        if os.getpid() != worker or not _is_background():
            start_process(*arguments, **options)
            return
        if thread_is_started.acquire(blocking=False):
            start_new_thread(_serve, (jobs,))
        errors: SimpleQueue[BaseException | None] = SimpleQueue()
        jobs.put((partial(start_process, *arguments, **options), errors))
        if (error := errors.get()) is not None:
            raise error

    subprocess.Popen.__init__ = start_in_its_place  # type: ignore[method-assign]
    return True


def _serve(jobs: SimpleQueue[Any]) -> None:
    while True:
        _do(*jobs.get())


def _do(job: Any, errors: SimpleQueue[BaseException | None]) -> None:
    try:
        job()
    except BaseException as error:
        errors.put(error)
    else:
        errors.put(None)
