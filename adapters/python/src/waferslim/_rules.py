"""Methods, results and exceptions as waferslim has them."""

from __future__ import annotations

import os
import sys
from types import FunctionType, MethodType

from slim_bridge_worker import failures
from slim_bridge_worker.calls import NOT_FOUND
from slim_bridge_worker.encoder import Encoder, is_rows, with_cells
from slim_bridge_worker.lifetimes import Lifetimes
from slim_bridge_worker.limits import remember
from slim_bridge_worker.members import Members
from slim_bridge_worker.results import Results
from slim_bridge_worker.rules import Rules
from slim_bridge_worker.server import serve

from . import converters, protocol  # noqa: F401 (`import waferslim` alone must give both)
from ._imports import WaferslimClasses
from ._lists import unpack
from ._tables import call_for

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from slim_bridge_worker.calls import Call, Found


def main(arguments: list[str]) -> None:
    classes = WaferslimClasses(arguments[arguments.index("--") + 1 :])
    if arguments[0] == "--logconf":
        _configure_logging(arguments[1])
    members = WaferslimMembers(classes)
    lifetimes = Lifetimes(members.objects, enters_contexts=False)
    serve(Rules(members, WaferslimResults(), lifetimes, report, unpack))


def _configure_logging(path: str) -> None:
    if not os.path.isfile(path):
        print(f"There is no logging configuration at {path}", file=sys.stderr)
        return
    import logging.config

    try:
        logging.config.fileConfig(path, disable_existing_loggers=False)
    except Exception as error:
        sys.exit(f"{path} is not a logging.config file: {type(error).__name__}: {error}")


class WaferslimMembers(Members):
    """Any callable attribute is a method, whatever its arity and annotations."""

    reaches_attributes = False

    def find(self, places: Sequence[Any], names: Sequence[str], count: int) -> Found:
        for kind, target in places:
            if kind == "new":
                return self._find_constructor(target, count)
            holder = self.objects[target]
            if kind == "sut":
                holder = self.system_under_test(holder)
                if holder is None:
                    continue
            for name in names:
                method = getattr(holder, name, None)
                if method is not None and callable(method):
                    return method, call_for(method, count)
            cls = type(holder)
            name = (_camel_cases.get(cls) or _learn_camel_cases(cls)).get(names[-1], "")
            if name and callable(method := getattr(holder, name)):
                return method, call_for(method, count)
        return NOT_FOUND

    def spellings(self, cls: type, names: Sequence[str]) -> Sequence[str]:
        return [*names, _learn_camel_cases(cls).get(names[-1], "")]

    def system_under_test(self, fixture: object) -> Any:
        sut = getattr(fixture, "sut", None)
        return sut() if sut is not None and isinstance(sut, (MethodType, FunctionType)) else sut

    def _find_constructor(self, candidates: Any, count: int) -> Found:
        factory = self.classes.find(candidates)
        if factory is None:
            return NOT_FOUND

        def construct(*arguments: object) -> object:
            try:
                return factory(*arguments)
            except TypeError as error:
                raise _ConstructorError(f"{candidates[-1][1]}[{count}]") from error

        return construct, call_for(getattr(factory, "__init__", None), count)


# The forks' further names for each class's methods. An entry is never empty.
_camel_cases: dict[type, dict[str, str]] = {}


def _learn_camel_cases(cls: type) -> dict[str, str]:
    spellings = remember(_camel_cases, cls, {"": ""})
    for name in dir(cls):
        if "__" not in name and callable(getattr(cls, name, None)):
            upper = "".join(word[:1].upper() + word[1:] for word in name.split("_"))
            spellings[upper] = name
            if name[0] != "_":
                spellings[upper[:1].lower() + upper[1:]] = name
    return spellings


class WaferslimResults(Results):
    """A symbol keeps the rendered result, never the object."""

    plain = converters._plain
    # The front end shows these just as their standard converters do.
    _SHOWN_ALIKE = frozenset({str, int, bool})

    def encode(
        self, result: Any, call: Call, purpose: str, keep: int | None, ask: object
    ) -> tuple[object, object, str | None]:
        is_kept = keep is not None
        if result is None and type(result) not in converters._registry:
            return "None", "None" if is_kept else call.none_value, None
        if purpose in ("query", "table"):
            rows = self._rows(result, is_query=purpose == "query")
            if rows is not None:
                return None, rows, None
        rendered = converters.to_string(result)
        if type(rendered) is str or not isinstance(rendered, (list, tuple)):
            text = str(rendered)
            return text, text, None
        value = {"list": Encoder().items(list(rendered), 1)}
        return _as_tuples(rendered) if is_kept else None, value, None

    def _rows(self, result: Any, is_query: bool) -> object:
        """None if the result is not rows, or has a converter of the fixture's own."""
        standard = converters._unchanged
        if not standard >= {list, tuple}:
            return None
        if type(result) not in converters._registry and is_rows(result):
            result = Encoder().drain(result)
        if type(result) not in (list, tuple):
            return None
        if is_query and dict in standard and dict in map(type, result):
            result = [list(row.items()) if type(row) is dict else row for row in result]
        encoder, alike = Encoder(), standard & self._SHOWN_ALIKE
        cells = encoder.cells_of(result, is_query)
        if cells is None:
            from slim_bridge_worker.rows import RowReader

            return encoder.rows(
                converters.to_string(result), RowReader(None).pairs if is_query else None
            )
        if alike.issuperset(map(type, cells)):
            encoder.items(cells, 3)  # Only to check their size.
            return result
        texts = [cell if type(cell) in alike else converters.to_string(cell) for cell in cells]
        return with_cells(result, encoder.items(texts, 3), is_query)


def _as_tuples(rendered: object) -> object:
    return tuple(map(_as_tuples, rendered)) if isinstance(rendered, (list, tuple)) else rendered


class _ConstructorError(Exception):
    """Stands for its cause, a constructor's TypeError."""


def report(error: BaseException) -> dict[str, Any]:
    """The cell shows the first argument alone. `type` may hold a SLiM tag and its word."""
    tag = None
    if type(error) is _ConstructorError and error.__cause__:
        tag, error = f"COULD_NOT_INVOKE_CONSTRUCTOR {error}", error.__cause__
    elif type(error) is failures.LoadError and isinstance(error.__cause__, ImportError):
        tag = f"NO_CLASS {error}"
    raised = failures.report(error)
    name, first = raised["type"], error.args[0] if error.args else None
    if "stoptest" in name.lower():
        raised["stop"] = "StopTest"
    elif raised["stop"]:  # Deriving from StopTestException is not enough.
        names = raised["stop"].split()
        raised["stop"] = " ".join(it for it in names if "StopTest" not in it) or None
    if tag:
        raised["message"] = f"{name}: {raised['message']}"
        raised["type"] = tag
    elif isinstance(first, str) and first.strip() and not isinstance(error, _SAID_IN_FULL):
        raised["message"], raised["type"] = first[: failures.MAX_TEXT], None
    return raised


# Their first arguments would not say what happened.
_SAID_IN_FULL = (failures.LoadError, SystemExit, UnicodeError)
