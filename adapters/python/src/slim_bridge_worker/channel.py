"""Framed MessagePack on the descriptors that the front end provides."""

from __future__ import annotations

import os
import struct
from os import write  # Bound now, as a fixture may mock `os.write`.

import msgpack

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

REQUESTS, REPLIES, BELL = 3, 4, 5

_pack_length = struct.Struct(">I").pack


def _big_integer(number: int) -> dict[str, str]:
    from decimal import Decimal  # Unlike str(), it takes any number of digits.

    return {"integer": str(Decimal(number))}


# For results, which must arrive exactly or not at all.
pack = msgpack.Packer(default=_big_integer).pack
# For errors and descriptions, which must arrive whatever their text holds.
pack_leniently = msgpack.Packer(unicode_errors="backslashreplace").pack


def send(body: bytes) -> None:
    message = _pack_length(len(body)) + body
    written = write(REPLIES, message)
    while written < len(message):
        written += write(REPLIES, memoryview(message)[written:])


class Channel:
    """The reading end, and the bell."""

    def __init__(self, unpack: Callable[[bytes], dict[str, Any]]) -> None:
        for descriptor in (REQUESTS, REPLIES, BELL):
            os.set_inheritable(descriptor, False)
        self._read = open(REQUESTS, "rb", buffering=1 << 16, closefd=False).read
        self._unpack = unpack
        self.must_ring = False

    def receive(self) -> tuple[str, Any]:
        """The next message's name and content. EOFError once the front end has no more."""
        length = int.from_bytes(self._read(4), "big")
        body = self._read(length)
        if not body or len(body) < length:
            raise EOFError("slim-bridge has closed the channel")
        return self._unpack(body).popitem()

    def ring(self) -> None:
        if self.must_ring:
            self.must_ring = False
            write(BELL, b"!")
