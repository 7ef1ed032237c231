"""Reads what a callable takes and returns. For a Python function, without the slow `inspect`."""

from __future__ import annotations

import sys
from types import FunctionType, MethodType

from slim_bridge import _state

from .calls import Method, Parameter
from .hints import EMPTY, annotations_of, signature_of
from .limits import remember
from .namespaces import class_member

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    # The parameters, `*args` and the return annotation.
    Declaration = tuple[list[Parameter], Parameter | None, object]


_HAS_VARARGS = 0x04
_UNCALLABLE_METHODS = ("partialmethod", "singledispatchmethod")


# Plain methods by their function.
methods: dict[object, Method] = {}
# All else by its id, beside the object itself, so that the id stays its own.
_others: dict[int, tuple[object, Method]] = {}
_state.conversion_caches += [methods, _others]


def is_method(member: object) -> bool:
    if callable(member):
        return not isinstance(member, type)
    is_wrapper = isinstance(member, (staticmethod, classmethod))
    return is_wrapper or type(member).__name__ in _UNCALLABLE_METHODS


def of_member(member: Any, cls: type) -> Method | None:
    """For what a class's namespace holds."""
    if type(member) is FunctionType:
        # A generic class's method has other types in each subclass.
        key = (member, cls) if hasattr(cls, "__orig_bases__") else member
        if key not in methods:
            remember(methods, key, of_function(member, cls, bound=True))
        return methods[key]
    if id(member) in _others:
        return _others[id(member)][1]
    if not is_method(member):
        return None
    if isinstance(member, (staticmethod, classmethod)):
        method = of_function(member.__func__, cls, bound=isinstance(member, classmethod))
    elif type(member).__name__ == "singledispatchmethod":
        method = of_function(member.func, cls, bound=True)
    elif type(member).__name__ == "partialmethod":
        method = of_function(member.__get__(None, cls), cls, bound=True)
    else:
        method = of_function(member, cls, bound=hasattr(type(member), "__get__"))
    return _remember(member, method)


def of_attribute(value: Any, cls: type) -> Method | None:
    """For what an instance holds. Nothing is cached that could keep the instance alive."""
    if not callable(value) or isinstance(value, type):
        return None
    if type(value) is MethodType and type(value.__func__) is FunctionType:
        return of_member(value.__func__, type(value.__self__))
    return of_function(value, cls, bound=False)


def of_constructor(cls: Any) -> Method:
    if id(cls) in _others:
        return _others[id(cls)][1]
    written = [part for part in (cls.__init__, cls.__new__) if isinstance(part, FunctionType)]
    if "pydantic" in sys.modules and (of_model := _of_model(cls)):
        method = of_model
    elif written and "_member_map_" not in vars(cls):
        method = of_function(written[0], cls, bound=True)
    elif cls.__init__ is object.__init__ and cls.__new__ is object.__new__:
        method = Method("")
    else:
        method = of_function(cls, cls, bound=False)
    method.name = cls.__name__
    return _remember(cls, method)


def _of_model(cls: Any) -> Method | None:
    """pydantic's constructor declares only `**data`."""
    from . import pydantic_types

    if not pydantic_types.takes_fields_by_name(cls):
        return None
    parameters = [
        Parameter(key, field.annotation, EMPTY if field.is_required() else None, by_name=True)
        for key, field in pydantic_types.fields_by_key(cls).items()
    ]
    method = Method("", parameters, owner=cls)
    method.validates = True
    return method


def of_function(function: Any, owner: type, bound: bool) -> Method:
    """If `bound`, the first parameter is `self` or `cls`."""
    name = f"{owner.__name__}.{getattr(function, '__name__', type(function).__name__)}"
    outermost = function
    while _passes_on_arguments(function):
        function = vars(function)["__wrapped__"]
    if hidden := _hidden_by_decorator(function, owner):
        method = of_function(hidden, owner, bound)
        method.takes_any_number = True
        return method
    if type(function) is not FunctionType or {"__signature__", *_PARTIAL} & vars(function).keys():
        parameters, rest, returns = _inspected(function, bound)
    else:
        parameters, rest, returns = _read(function, bound)
    decorations = getattr(outermost, "__dict__", {})
    if "patchings" in decorations:
        parameters = _without_mocks(parameters, decorations["patchings"])
    method = Method(name, parameters, rest, returns, innermost(function), owner)
    method.validates = "raw_function" in decorations  # As `@validate_call` leaves it.
    return method


_PARTIAL = ("_partialmethod", "__partialmethod__")


def _passes_on_arguments(wrapper: Any) -> bool:
    """Such a decorator takes what the function under it takes."""
    if type(wrapper) is FunctionType:
        if not wrapper.__code__.co_flags & _HAS_VARARGS:
            return False
    elif type(wrapper).__name__ != "_lru_cache_wrapper":
        return False
    return "__wrapped__" in vars(wrapper) and "__signature__" not in vars(wrapper)


def _hidden_by_decorator(wrapper: Any, owner: type) -> FunctionType | None:
    """The method that a decorator without `functools.wraps` holds in its closure."""
    wrappers = [wrapper]
    for outer in wrappers:
        if type(outer) is not FunctionType or not outer.__code__.co_flags & _HAS_VARARGS:
            continue
        for cell in outer.__closure__ or ():
            try:
                inner = cell.cell_contents
            except ValueError:  # The variable has no value yet.
                continue
            if type(inner) is FunctionType and inner not in wrappers:
                if class_member(owner, inner.__name__) is wrapper:
                    return inner
                wrappers.append(inner)
    return None


def _read(function: FunctionType, bound: bool) -> Declaration:
    code, annotations = function.__code__, annotations_of(function)
    count, names = code.co_argcount, code.co_varnames
    end = count + code.co_kwonlyargcount
    defaults = dict(zip(reversed(names[:count]), reversed(function.__defaults__ or ())))
    defaults.update(function.__kwdefaults__ or {})
    parameters = [
        Parameter(name, annotations.get(name, EMPTY), defaults.get(name, EMPTY), position >= count)
        for position, name in enumerate(names[:end])
    ]
    rest = None
    if code.co_flags & _HAS_VARARGS:
        rest = Parameter(names[end], annotations.get(names[end], EMPTY))
    return parameters[min(bound, count) :], rest, annotations.get("return", EMPTY)


def _inspected(function: Any, bound: bool) -> Declaration:
    try:
        signature = signature_of(function)
    except (TypeError, ValueError):
        return [], Parameter("arguments", EMPTY), EMPTY

    def declared(part: object) -> object:
        return EMPTY if part is signature.empty else part

    parameters, rest = [], None
    for position, it in enumerate(signature.parameters.values()):
        by_name = it.kind is it.KEYWORD_ONLY
        parameter = Parameter(it.name, declared(it.annotation), declared(it.default), by_name)
        if it.kind is it.VAR_POSITIONAL:
            rest = parameter
        elif by_name or (it.kind is not it.VAR_KEYWORD and position >= bound):
            parameters.append(parameter)
    return parameters, rest, declared(signature.return_annotation)


def _without_mocks(parameters: list[Parameter], patchings: list[Any]) -> list[Parameter]:
    """`mock.patch` adds its mocks after the positional arguments, and `patch.multiple` by name."""
    default = sys.modules[type(patchings[0]).__module__].DEFAULT
    patches = [it for first in patchings for it in (first, *first.additional_patchers)]
    supplied = [it.attribute_name for it in patches if it.new is default]
    count = supplied.count(None)
    parameters = [it for it in parameters if it.name not in supplied]
    positional = [it for it in parameters if not it.by_name]
    if not count:
        return parameters
    # pytest passes its own arguments by name, so its users put the mocks first.
    if all("mock" in f"{it.name}{it.annotation}".lower() for it in positional[:count]):
        return [Parameter(it.name, it.annotation, it.default, True) for it in parameters[count:]]
    before = [Parameter(it.name, it.annotation) for it in positional[:-count]]
    return before + parameters[len(positional) :]


def innermost(function: Any) -> Any:
    """The function in whose module the annotations were written."""
    for _ in range(100):
        inner = getattr(function, "__dict__", {}).get("__wrapped__")
        if inner is None:
            break
        function = inner
    return function


def _remember(key: object, method: Method) -> Method:
    remember(_others, id(key), (key, method))
    return method
