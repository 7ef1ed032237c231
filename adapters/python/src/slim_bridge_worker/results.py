"""Decides how a step's result is sent: as a value, as a SLiM list or as rows."""

from __future__ import annotations

from .classes import full_name
from .encoder import Encoder, is_generator, is_rows, plain_types, simplifier

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .calls import Call, ResultType

    Ask = Callable[[str, object], Any]


class Results:
    """A result of a type in `plain` is sent as it is, and so is None if no symbol takes it."""

    plain = plain_types

    def __init__(self) -> None:
        # By handle, for the results whose text depends on what they were declared as.
        self.declared_types: dict[int, ResultType] = {}

    def encode(
        self, result: Any, call: Call, purpose: str, keep: int | None, ask: Ask
    ) -> tuple[object, object, str | None]:
        """For a result that is not plain: the object to keep, its value, and its class."""
        if result is None:
            return None, call.none_value, None
        encoder = Encoder(call.result, may_use_up=keep is None)
        if keep is not None and is_generator(type(result)):
            result = encoder.drain(result)
        value: object
        if purpose == "query" and type(result) is list and {list, tuple} >= set(map(type, result)):
            value = encoder.rows(result, lambda pairs: pairs)
        elif purpose in ("query", "table") and is_rows(rows := _simplified(result, purpose)):
            if purpose == "query":
                from .rows import RowReader, with_column_names

                value = encoder.rows(with_column_names(rows), RowReader(ask).pairs)
            else:
                value = encoder.rows(rows, None)
            if isinstance(result, (set, frozenset)):
                value = {"set": value}
        elif call.result.is_list and isinstance(result, list):
            value = {"list": encoder.items(result, 1)}
        else:
            value = encoder.encode(result, 0)
        if keep is None or type(result) in plain_types:
            return result, value, None
        if encoder.used_declared_type:
            self.declared_types[keep] = call.result
        return result, value, self.class_name(result)

    def show(self, kept: object, handle: int = 0, as_items: bool = False) -> object:
        """If `as_items`, no converter turns a list or a dict into text."""
        encoder = Encoder(self.declared_types.get(handle))
        if as_items and isinstance(kept, dict):
            return encoder.mapping(kept, 1)
        if as_items and isinstance(kept, list):
            return encoder.items(kept, 1)
        return encoder.encode(kept, 0)

    def class_name(self, instance: object) -> str:
        return full_name(type(instance))


def _simplified(result: Any, purpose: str) -> Any:
    simplify = simplifier(type(result), is_query=purpose == "query")
    return simplify(result) if simplify else result
