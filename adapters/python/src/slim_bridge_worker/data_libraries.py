"""Turns the values of NumPy, pandas, Django and SQLAlchemy into Python's own."""

from __future__ import annotations

import datetime

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any


def _numpy_scalar(value: Any) -> Any:
    kind = value.dtype.kind
    if kind == "f":  # Widening a float32 would show digits that nobody typed.
        return float(str(value))
    if kind in "Mm" and type(value.item()) is int:  # Nanoseconds, which Python's types lack.
        rounded = value.astype(f"{kind}8[us]")
        return rounded.item() if rounded == value else str(value)
    return value.item()


def _numpy_array(array: Any) -> Any:
    if array.dtype.kind in "Mm" or (array.dtype.kind == "f" and array.dtype.itemsize != 8):
        return list(array) if array.ndim else array[()]
    return array.tolist()


def _pandas_column(column: Any) -> list[Any]:
    """Its own iterator would widen a float32."""
    return list(column.array if column.dtype.kind == "f" else column)


def _data_frame(frame: Any) -> Iterator[dict[Any, Any]]:
    # An index with a name, as `groupby` makes, holds data too.
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    columns = [(name, frame.index.get_level_values(name)) for name in levels] + list(frame.items())
    names = [name if isinstance(name, str) else str(name) for name, _ in columns]
    return (dict(zip(names, row)) for row in zip(*(_pandas_column(it) for _, it in columns)))


# By the package and the name of a class or its ancestor.
SIMPLIFIERS: dict[tuple[str, str], Callable[[Any], Any]] = {
    ("numpy", "generic"): _numpy_scalar,
    ("numpy", "ndarray"): _numpy_array,
    ("pandas", "DataFrame"): _data_frame,
    ("pandas", "Series"): _pandas_column,
    ("pandas", "Index"): _pandas_column,
    ("pandas", "NAType"): lambda _: None,
    ("pandas", "NaTType"): lambda _: None,
    ("pandas", "Timedelta"): datetime.timedelta.__str__,
    ("django", "BaseManager"): lambda manager: manager.all(),
    # A copy, or the one in a symbol would go on answering from these rows.
    ("django", "QuerySet"): lambda rows: iter(rows._result_cache or rows.all()),
    ("sqlalchemy", "Query"): lambda query: query.all(),
}
