"""Lists as waferslim passes them: as tuples, but an empty one as the text that SLiM sent."""

from __future__ import annotations

from itertools import chain
from operator import itemgetter

import msgpack

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

EMPTY_LIST = "[000000:]"
_arguments_of = itemgetter(2)


def unpack(body: bytes) -> dict[str, Any]:
    """A message from the front end, whose arguments are in a run's steps or in an answer."""
    message: dict[str, Any] = msgpack.unpackb(body, use_list=False)
    if run := message.get("run"):
        if tuple in map(type, chain.from_iterable(map(_arguments_of, run["steps"]))):
            run["steps"] = [
                (*step[:2], _passed(step[2]), *step[3:]) if tuple in map(type, step[2]) else step
                for step in run["steps"]
            ]
    elif type(message.get("answer")) is tuple:
        message["answer"] = _passed(message["answer"])
    return message


def _passed(items: Iterable[Any]) -> tuple[Any, ...]:
    return tuple([_passed(it) or EMPTY_LIST if type(it) is tuple else it for it in items])
