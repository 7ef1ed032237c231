"""The limits that keep the worker's messages and memory bounded."""

import os

MAX_MESSAGE_BYTES = int(os.environ.get("SLIM_BRIDGE_MAX_MESSAGE_BYTES", 64 << 20))
# What an item counts toward that size, so that an endless generator is stopped in time.
ITEM_BYTES = 16
# A cache is emptied when it has this many entries, as a fixture may create classes without end.
MAX_CACHED = 4096


class ResultError(Exception):
    """A result cannot be sent to FitNesse."""


def too_large() -> ResultError:
    return ResultError(
        f"the result is endless or larger than the limit of {MAX_MESSAGE_BYTES} bytes. "
        "Return less, or raise --max-frame-bytes."
    )
