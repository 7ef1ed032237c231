"""Says more in the cell than a bare `assert`, an exception group or a failed thread would."""

from __future__ import annotations

from types import ModuleType

from . import failures
from .failures import GROUP, BackgroundError, group_members
from .namespaces import ABSENT, class_member, own_attributes
from .source import assertion_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from types import FrameType
    from typing import Any

MAX_VALUE = 200
_SECRET_WORDS = ("secret", "password", "token", "key")


def explain(error: BaseException) -> dict[str, Any]:
    """The fields of a `raised` reply, but for its id."""
    if type(error) is BackgroundError and error.__cause__ is not None:
        raised = explain(error.__cause__)
        raised["message"] += f"\n{error}"
        return raised
    raised = failures.report(error)
    if type(error) is AssertionError and not error.args:
        raised["message"] = _assertion(error)
    elif isinstance(error, GROUP):
        inner = list(_ungrouped(error))
        lines = [_summary(it) for it in inner[: failures.MAX_LINKED_ERRORS]]
        raised["message"] = "\n".join([raised["message"], *lines])[: failures.MAX_TEXT]
        stops = {raised["stop"], *(failures.stop_of(type(it)) for it in inner)}
        # Skipping a table must not hide a failure that happened beside it.
        if not all(failures.stop_of(type(it)) for it in inner):
            stops = {stop for stop in stops if stop and "Stop" in stop}
        raised["stop"] = " ".join(filter(None, stops)) or None
    return raised


def _ungrouped(error: BaseException) -> Iterator[BaseException]:
    for member in group_members(error):
        yield from _ungrouped(member) if group_members(member) else [member]


def _summary(error: BaseException) -> str:
    raised = explain(error)
    return f"{raised['type']}: {raised['message']}".removesuffix(": ")


def _assertion(error: AssertionError) -> str:
    entry = failures.innermost_entry(error)
    found = entry and assertion_at(entry.tb_frame.f_code.co_filename, entry.tb_lineno)
    if not entry or not found:
        return ""
    statement, names = found
    values = dict(filter(None, (_look_up(name, entry.tb_frame) for name in names)))
    shown = [f"{name} = {_shown(name, value)}" for name, value in values.items()]
    return (statement + (f", where {', '.join(shown)}" if shown else ""))[: failures.MAX_TEXT]


def _look_up(dotted: str, frame: FrameType) -> tuple[str, object] | None:
    """As much of `a.b.c` as can be read without running a property again, and its value."""
    name, *attributes = dotted.split(".")
    value = frame.f_locals.get(name, frame.f_globals.get(name, ABSENT))
    for attribute in attributes:
        inner = own_attributes(value).get(attribute, class_member(type(value), attribute))
        if type(inner).__name__ == "member_descriptor":  # A slot.
            inner = getattr(value, attribute, ABSENT)
        if inner is ABSENT or hasattr(type(inner), "__get__"):
            break
        name, value = f"{name}.{attribute}", inner
    shows_only_address = class_member(type(value), "__repr__") is ABSENT
    if shows_only_address or callable(value) or isinstance(value, ModuleType):
        return None
    return name, value


def _shown(name: str, value: object) -> str:
    words = name.lower().replace(".", "_").split("_")
    if words[-1] == "environ" or (words != ["key"] and any(it in _SECRET_WORDS for it in words)):
        return "***"
    try:
        text = repr(value)
    except Exception:
        return "(its __repr__ failed)"
    return text if len(text) <= MAX_VALUE else text[:MAX_VALUE] + "..."
