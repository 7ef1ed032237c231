"""The last resort: public attributes, as `x` and `setX`, and then `__getattr__`."""

from __future__ import annotations

from slim_bridge import _state

from . import signatures
from .calls import NOT_FOUND, Call, ResultType
from .hints import EMPTY, Hint, annotations_of
from .limits import remember
from .namespaces import ABSENT, class_member, own_attributes
from .parameter_types import parameter_type

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from functools import partial
    from typing import Any

    from .calls import Found
else:
    from _functools import partial  # `functools` is slow to load.


class Write(Call):
    __slots__ = ("assign",)
    assign: Callable[[Any, str, Any], None]


_reads: dict[tuple[type, str], Call] = {}
# By class and attribute; None where no type is declared. With a value's type too, for the others.
_writes: dict[tuple[Any, ...], Write | None] = {}
_state.conversion_caches.append(_writes)
_targets: dict[tuple[str, ...], list[str]] = {}


def find(holder: object, names: Sequence[str], count: int) -> Found:
    if count == 0:
        for name in names:
            if name[:1] != "_" and _is_attribute(holder, name):
                return (lambda: getattr(holder, name)), reader(type(holder), name)  # noqa: B023
    elif count == 1:
        for name in attributes_set_by(names):
            if _is_attribute(holder, name) or is_annotated(type(holder), name):
                return _writer(holder, name)
    return _find_dynamic(holder, names, count)


def _find_dynamic(holder: object, names: Sequence[str], count: int) -> Found:
    cls = type(holder)
    for name in names:
        if name[:1] == "_" or class_member(cls, name) is not ABSENT:
            continue
        value = getattr(holder, name, ABSENT)
        method = signatures.of_attribute(value, cls)
        if method is not None and method[count] is not None:
            return value, method[count]
        if method is None and value is not ABSENT and count == 0:
            return (lambda: value), reader(cls, name)  # noqa: B023
    # Without its own __setattr__, a proxy would gain an attribute and its subject stay unchanged.
    if count == 1 and class_member(cls, "__setattr__") is not ABSENT:
        for name in attributes_set_by(names):
            value = getattr(holder, name, ABSENT)
            if value is not ABSENT and not callable(value):
                return _writer(holder, name)
    return NOT_FOUND


def attributes_set_by(names: Sequence[str]) -> list[str]:
    """`setUnitPrice` and `set_unit_price` give `unitPrice`, `UnitPrice` and `unit_price`."""
    key = tuple(names)
    if key not in _targets:
        spellings = []
        for name in names:
            if name.startswith("set_"):
                spellings.append(name[4:])
            elif name.startswith("set") and not name[3:4].islower():
                spellings += [name[3:4].lower() + name[4:], name[3:]]
        remember(_targets, key, [it for it in dict.fromkeys(spellings) if it and it[0] != "_"])
    return _targets[key]


def _is_attribute(holder: object, name: str) -> bool:
    own = own_attributes(holder)
    if name in own:
        return not signatures.is_method(own[name])
    member = class_member(type(holder), name)
    return member is not ABSENT and not signatures.is_method(member)


def is_annotated(cls: type, name: str) -> bool:
    return any(name in annotations_of(base) for base in cls.__mro__[:-1])


def reader(cls: type, name: str) -> Call:
    call = _reads.get((cls, name))
    if call is None:
        call = remember(_reads, (cls, name), Call("", (), ()))
        call.result = ResultType(lambda: _declared_type(cls, name))
    return call


def _writer(holder: object, name: str) -> Found:
    cls = type(holder)
    if (cls, name) not in _writes:
        from .attribute_types import is_computed

        if is_computed(cls, name):
            return NOT_FOUND
        declared = _declared_type(cls, name)
        remember(_writes, (cls, name), None if declared is EMPTY else _write(cls, name, declared))
    call = _writes[cls, name]
    if call is None:
        try:
            value = getattr(holder, name)
        except Exception:  # A property that cannot be read until it has been set.
            value = None
        call = _writes.get((cls, name, type(value)))
        if call is None:
            from .attribute_types import inferred_type

            hint = inferred_type(cls, name, value)
            call = _writes[cls, name, type(value)] = _write(cls, name, hint)
            if type(value) is int and type(hint) is Hint:
                # One row's 1.5 must not make floats of the whole numbers in the rows below it.
                _writes[cls, name, float] = call
    return partial(call.assign, holder, name), call


def _declared_type(cls: type, name: str) -> object:
    from .attribute_types import declared_type

    return declared_type(cls, name)


def _write(cls: type, name: str, annotation: object) -> Write:
    from .pydantic_fields import validating_setter

    call = Write(f"{cls.__name__}.{name}", (name,), (parameter_type(annotation),), returns=None)
    call.assign = validating_setter(cls, name) or setattr
    return call
