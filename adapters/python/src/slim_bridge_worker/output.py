"""Sees that all that is written arrives: Python's unbuffered streams ignore a short count."""

from __future__ import annotations

import os
import sys
from _io import FileIO
from os import set_blocking, write  # Bound now, as a fixture may mock them.

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def write_all(descriptor: int, data: Any, written: int = 0) -> int:
    view = memoryview(data).cast("B")
    while written < len(view):
        try:
            written += write(descriptor, view[written:])
        except BlockingIOError:  # A child, such as Node.js, has changed the pipe that it shares.
            set_blocking(descriptor, True)
    return written


def prepare(stream: Any) -> object:
    """Mends a standard stream in place, and gives it if it will never need flushing."""
    if not hasattr(stream, "reconfigure"):
        return None
    stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    stream._CHUNK_SIZE = 1  # It then holds no text back, however a fixture reconfigures it.
    file = getattr(stream.buffer, "raw", stream.buffer)
    if type(file) is FileIO:
        write_some = file.write

        def write_whole(data: Any) -> int:
            written = write_some(data)
            if written == len(data) and type(data) is bytes:
                return written
            return write_all(file.fileno(), data, written or 0)

        vars(file)["write"] = write_whole
    return stream if stream.buffer is file else None


def flush() -> None:
    """For the streams that a fixture has put in the place of ours."""
    for stream in (sys.stdout, sys.stderr):
        try:
            try:
                stream.flush()
            except BlockingIOError:
                set_blocking(stream.fileno(), True)
                stream.flush()
        except (AttributeError, ValueError):  # Not a stream, or closed: it holds nothing.
            continue
        except Exception as error:
            log(f"A fixture's stream could not be flushed: {error!r}")


def log(text: str) -> None:
    """Writes a line of our own, unless a fixture has closed stderr or put a file in its place."""
    try:
        is_the_log = os.path.samestat(os.fstat(2), _LOG)
    except OSError:
        return
    if is_the_log:
        write_all(2, f"{text}\n".encode(errors="backslashreplace"))


_LOG = os.fstat(2)
