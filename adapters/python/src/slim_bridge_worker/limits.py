"""The limits that keep the worker's messages and memory bounded."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    Key = TypeVar("Key")
    Value = TypeVar("Value")

MAX_MESSAGE_BYTES = int(os.environ.get("SLIM_BRIDGE_MAX_MESSAGE_BYTES", 64 << 20))
# What an item counts toward that size, so that an endless generator is stopped in time.
ITEM_BYTES = 16
_MAX_CACHED = 4096


class ResultError(Exception):
    """A result cannot be sent to FitNesse."""


def remember(cache: dict[Key, Value], key: Key, value: Value) -> Value:
    """A full cache is emptied first, as a fixture may create classes without end."""
    if len(cache) > _MAX_CACHED:
        cache.clear()
    cache[key] = value
    return value


def too_large() -> ResultError:
    return ResultError(
        f"the result is endless or larger than the limit of {MAX_MESSAGE_BYTES} bytes. "
        "Return less, or raise --max-frame-bytes."
    )
