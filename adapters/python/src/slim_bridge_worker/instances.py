"""Reads from a class's compiled code what its instances may gain as they run."""

from __future__ import annotations

import dis
from functools import cache
from types import CodeType, FunctionType, SimpleNamespace

from .attribute_types import may_be_a_fixtures
from .namespaces import class_member, namespaces
from .signatures import innermost

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

# What a class inherits from these packages is machinery, which would bury its own members.
FRAMEWORKS = {"django", "pydantic", "pydantic_settings", "sqlalchemy", "sqlmodel", "unittest"}
_PADDING = ("EXTENDED_ARG", "PUSH_NULL")
_CHANGES_CONVERTERS = {"add_converter", "remove_converter", "reset_converters"}


class Habits:
    def __init__(self) -> None:
        # The attributes that its code sets.
        self.stored: set[str] = set()
        # Those of them that a table could set with no setter.
        self.settable: set[str] = set()
        # Why an instance could have any name at all.
        self.mystery: str | None = None
        self.adds_converters = False


@cache
def habits_of(cls: type) -> Habits:
    habits = Habits()
    for function in _functions(cls):
        code = function.__code__
        stored, stores_any_name = _stores(code)
        habits.stored |= stored
        # What only its setter makes does not exist without that setter.
        if not (code.co_name.startswith("set") and code.co_argcount == 2 and len(stored) == 1):
            habits.settable |= stored
        names = {name for part in _with_nested(code) for name in part.co_names}
        habits.adds_converters |= not _CHANGES_CONVERTERS.isdisjoint(names)
        if _is_machinery(function, cls):
            continue
        if function is cls.__new__ or function is type(cls).__call__:
            habits.mystery = "what a factory makes"
        elif stores_any_name or "__setattr__" in names - {code.co_name}:
            habits.mystery = "attributes that are set as a fixture runs"
    if _catches_all(cls):
        habits.mystery = "a catch-all method"
    return habits


def _is_machinery(function: FunctionType, cls: type) -> bool:
    """Whether it was generated or is a framework's, and so sets only what the class declares."""
    path = function.__code__.co_filename
    if path.startswith("<") or str(function.__module__).partition(".")[0] in FRAMEWORKS:
        return True
    return not may_be_a_fixtures(function, cls) and "-packages" not in path


def _catches_all(cls: Any) -> bool:
    for name in ("__getattr__", "__getattribute__"):
        hook = class_member(cls, name)
        if type(hook) is FunctionType:
            is_pydantics = hook.__module__.partition(".")[0] == "pydantic"
            if not is_pydantics or getattr(cls, "model_config", {}).get("extra") == "allow":
                return True
    return issubclass(cls, SimpleNamespace)


def _functions(cls: type) -> list[FunctionType]:
    """Its methods and properties, and the functions of the fixtures' modules that those name."""
    members = [it for namespace in namespaces(cls) for it in namespace.values()]
    found: dict[FunctionType, None] = {}
    for member in [*members, type(cls).__call__]:
        parts = [member.fget, member.fset] if isinstance(member, property) else [member]
        for part in parts:
            if isinstance(part, (staticmethod, classmethod)):
                part = part.__func__
            if type(part) is FunctionType:
                found.update({it: None for it in (part, innermost(part)) if _is_function(it)})
    pending = [function for function in found if may_be_a_fixtures(function, cls)]
    for function in pending:
        for helper in _helpers(function):
            if helper not in found and helper.__module__ == function.__module__:
                found[helper] = None
                pending.append(helper)
    return list(found)


def _is_function(value: object) -> bool:
    return type(value) is FunctionType


def _helpers(function: FunctionType) -> Iterator[Any]:
    """The functions that it names, and any that it wraps."""
    values = [function.__globals__.get(name) for name in function.__code__.co_names]
    for cell in function.__closure__ or ():
        try:
            values.append(cell.cell_contents)
        except ValueError:  # The variable has no value yet.
            continue
    return filter(_is_function, values)


def _with_nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_nested(constant)


def _stores(code: CodeType) -> tuple[set[str], bool]:
    """Each `name` of `self.name = ...`, and whether there is a `setattr(self` or the like."""
    stored, stores_any_name, self = set(), False, code.co_varnames[:1]
    for part in _with_nested(code) if code.co_argcount else ():
        steps = [it for it in dis.get_instructions(part) if it.opname not in _PADDING]
        for before, load, after in zip([steps[0], *steps], steps, steps[1:]):
            # From Python 3.13 on, one instruction may load two variables.
            loaded = load.argval if type(load.argval) is tuple else (load.argval,)
            is_member = loaded[-1:] == self and after.opname.endswith(("_ATTR", "_METHOD"))
            if is_member and after.opname == "STORE_ATTR":
                stored.add(after.argval)
            elif is_member:
                stores_any_name |= after.argval == "__dict__"
            elif loaded[:1] == self:
                stores_any_name |= before.argval in ("setattr", "vars")
    return stored, stores_any_name
