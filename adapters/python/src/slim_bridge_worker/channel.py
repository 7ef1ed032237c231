"""Framed MessagePack on the descriptors that the front end provides."""

from __future__ import annotations

import os
import struct
from io import BufferedReader, FileIO
from mmap import mmap
from os import set_blocking  # Bound now, as a fixture may mock it.

import msgpack

from .limits import MAX_MESSAGE_BYTES, too_large
from .output import write_all

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_HEADER_BYTES = 16
_POLLS = 100

pack_length = struct.Struct(">I").pack
# Packed ahead of time. A longer reply is not worth holding.
LENGTHS = list(map(pack_length, range(1024)))
# For results, which must arrive exactly or not at all. OverflowError if an integer is big.
pack_quickly = msgpack.Packer().pack
# For errors and descriptions, which must arrive whatever their text holds.
pack_leniently = msgpack.Packer(unicode_errors="backslashreplace").pack


def pack(message: object) -> bytes:
    """As `pack_quickly`, for integers of any size."""
    try:
        body: bytes = pack_quickly(message)
    except OverflowError:
        from decimal import Decimal  # Unlike str(), it takes any number of digits.

        # Working out digits is slow, so they are counted first.
        big: list[int] = []
        msgpack.packb(message, default=big.append)
        if 0.3 * sum(map(int.bit_length, big)) > MAX_MESSAGE_BYTES:
            raise too_large() from None
        body = msgpack.packb(message, default=lambda it: {"integer": str(Decimal(it))})
    return body


class Channel:
    def __init__(self, unpack: Callable[[bytes], dict[str, Any]]) -> None:
        # A new file gets the lowest free number. If a fixture closes descriptors that are not its
        # own, the files that it opens next must not get the numbers that we write to.
        end = min(os.sysconf("SC_OPEN_MAX"), 1024)
        requests, self._replies = range(end - 2, end)
        for given, ours in enumerate((requests, self._replies), 3):
            os.set_inheritable(given, False)
            set_blocking(given, True)
            os.dup2(given, ours, inheritable=False)
        self._requests = BufferedReader(FileIO(requests, closefd=False), 1 << 16)
        # Not `os.write`, which pyfakefs replaces even where it has been imported by name.
        self._write = FileIO(self._replies, "w", closefd=False).write
        # Whether the next message is due so soon that we poll for it before we sleep.
        self.lingers = False
        self._unpack = unpack
        os.set_inheritable(5, False)
        self._held = mmap(5, 0) if os.fstat(5).st_size else mmap(-1, _HEADER_BYTES)
        self._held.seek(_HEADER_BYTES)
        # Where the held replies start and end, among all the bytes that we send.
        self.span = memoryview(self._held)[:_HEADER_BYTES].cast("Q")
        # Adds a framed reply to them, and gives its length. ValueError if there is no room.
        self.hold = self._held.write

    def receive(self) -> tuple[str, Any]:
        """The next message's name and content. EOFError once the front end has no more."""
        requests = self._requests
        if self.lingers:
            set_blocking(descriptor := requests.fileno(), False)
            try:
                for _ in range(_POLLS):
                    if requests.peek():
                        break
            finally:
                set_blocking(descriptor, True)
        length = int.from_bytes(requests.read(4), "big")
        body = requests.read(length)
        if not body or len(body) < length:
            raise EOFError("slim-bridge has closed the channel")
        return self._unpack(body).popitem()

    def send(self, body: bytes) -> None:
        """Writes the replies that are held, and then this message."""
        held, span, size = self._held, self.span, len(body)
        frames = held[_HEADER_BYTES : held.tell()] + pack_length(size) + body
        if (written := self._write(frames) or 0) < len(frames):
            write_all(self._replies, frames, written)
        span[0] = span[1] = span[1] + 4 + size
        held.seek(_HEADER_BYTES)
