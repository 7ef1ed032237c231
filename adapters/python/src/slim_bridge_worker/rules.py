"""What the server needs to be told about the fixtures that it serves."""

from __future__ import annotations

import msgpack

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .lifetimes import Lifetimes
    from .members import Members
    from .results import Results


class Rules:
    """All that differs between native fixtures and those written for another server."""

    def __init__(
        self,
        members: Members,
        results: Results,
        lifetimes: Lifetimes,
        report: Callable[[BaseException], dict[str, Any]],
        unpack: Callable[[bytes], dict[str, Any]] = msgpack.unpackb,
    ) -> None:
        self.members = members
        self.results = results
        self.lifetimes = lifetimes
        self.report = report
        self.unpack = unpack
