"""Turns the values of NumPy, pandas, Django and SQLAlchemy into Python's own."""

from __future__ import annotations

import datetime
import sys

from .classes import plain_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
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
    """With None for whatever is missing. Its own iterator would widen a float32."""
    if type(column).__name__ == "MultiIndex":
        return list(column)
    array = getattr(column, "array", column)
    is_narrow = column.dtype.kind == "f" and column.dtype != "float64"
    values = list(array if is_narrow else column)
    for position in array.isna().nonzero()[0]:
        values[position] = None
    return values


def _named_columns(frame: Any, is_query: bool) -> list[tuple[str, Any]]:
    """The index holds data too, if it has a name, as `groupby` gives it. Names may repeat."""
    index, columns = frame.index, [(str(name), column) for name, column in frame.items()]
    levels = []
    for position, name in enumerate(index.names):
        level = index.get_level_values(position)
        if name is None:
            name = f"level_{position}" if index.nlevels > 1 else "index"  # As in `reset_index`.
            is_free = all(plain_name(it) != plain_name(name) for it, _ in columns)
            is_wanted = is_query and is_free and type(index).__name__ != "RangeIndex"
        else:
            is_wanted = not any(
                it == str(name) and column.array.equals(level.array) for it, column in columns
            )
        if is_wanted:
            levels.append((str(name), level))
    return levels + columns


def _data_frame(frame: Any, is_query: bool = False) -> Iterator[object]:
    columns = _named_columns(frame, is_query)
    names = [name for name, _ in columns]
    make_row = list if is_query or len(set(names)) < len(names) else dict
    return (make_row(zip(names, row)) for row in zip(*(_pandas_column(it) for _, it in columns)))


def _series_rows(series: Any) -> Iterable[object]:
    """A row for each label, unless its items are rows themselves."""
    if len(series) and not sys.modules["pandas"].api.types.is_scalar(series.iloc[0]):
        return _pandas_column(series)
    return _data_frame(series.to_frame("value" if series.name is None else series.name), True)


def pandas_row(row: Any) -> list[tuple[object, object]]:
    """What `itertuples` or `iterrows` gives."""
    if isinstance(row, tuple):
        values = [None if isinstance(it, float) and it != it else it for it in row]
        return list(zip(row._fields, values))  # type: ignore[attr-defined]
    return list(zip(row.index, _pandas_column(row)))


def numbered_columns(metadata: Any) -> list[tuple[str, int]]:
    """SQLAlchemy calls a second `name` `name_1`. Gives each such column's own name, and place."""
    names, found = list(metadata.keys), {}
    for column, (position, *_) in metadata._keymap.items():
        if position is not None and not isinstance(column, (str, int)):
            name, _, number = str(names[position]).rpartition("_")
            if number.isdigit() and name in names and getattr(column, "key", None) == name:
                found[position] = name
    return [(name, position) for position, name in found.items()]


def _query_set(rows: Any) -> Any:
    """From a copy, or the one in a symbol would go on answering from these rows."""
    return iter(rows._result_cache or rows.all())


def _query_set_rows(rows: Any) -> Any:
    """`values_list` drops the names, so its query is read as that of `values`."""
    kind = rows._iterable_class.__name__
    if kind not in ("ValuesListIterable", "FlatValuesListIterable"):
        return _query_set(rows)
    named = rows.all()
    named._iterable_class = sys.modules["django.db.models.query"].ValuesIterable
    if kind == "ValuesListIterable":
        return iter(named)
    # The objects of a JSON field are rows already.
    return (first if type(first := next(iter(it.values()))) is dict else it for it in named)


# By the package and the name of a class or its ancestor.
SIMPLIFIERS: dict[tuple[str, str], Callable[[Any], Any]] = {
    ("numpy", "generic"): _numpy_scalar,
    ("numpy", "ndarray"): _numpy_array,
    ("pandas", "DataFrame"): _data_frame,
    ("pandas", "Series"): _pandas_column,
    ("pandas", "Index"): _pandas_column,
    ("pandas", "ExtensionArray"): _pandas_column,
    ("pandas", "NAType"): lambda _: None,
    ("pandas", "NaTType"): lambda _: None,
    ("pandas", "Timedelta"): datetime.timedelta.__str__,
    ("django", "BaseManager"): lambda manager: manager.all(),
    ("django", "QuerySet"): _query_set,
    ("sqlalchemy", "Query"): lambda query: query.all(),
}
QUERY_SIMPLIFIERS = {
    **SIMPLIFIERS,
    ("pandas", "DataFrame"): lambda frame: _data_frame(frame, is_query=True),
    ("pandas", "Series"): _series_rows,
    ("django", "QuerySet"): _query_set_rows,
}
