"""What a callable takes and returns. Python functions are read directly, as `inspect` is slow."""

from __future__ import annotations

from types import FunctionType, MethodType

from slim_bridge import _state

from .hints import EMPTY, annotations_of, resolve
from .limits import MAX_CACHED
from .parameter_types import ANY, parameter_type

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from .parameter_types import ParameterType

    Parameter = tuple[str, object]
    # What a step is to call, and how.
    Found = tuple[Any, "Call | None"]

NOT_FOUND = (None, None)
VOID = {"void": None}

_HAS_VARARGS = 0x04
_UNCALLABLE_METHODS = ("partialmethod", "singledispatchmethod")
_signatures: dict[str, int] = {}


class Call:
    """A method, for one number of arguments."""

    __slots__ = ("method", "names", "none_value", "returns_list", "signature", "types")

    def __init__(
        self,
        method: str,
        names: Sequence[str],
        types: Sequence[ParameterType],
        returns: object = EMPTY,
    ) -> None:
        self.method, self.names, self.types = method, names, types
        self.signature = 0
        if any(kind is not ANY for kind in types):
            key = repr([kind.wire for kind in types])
            self.signature = _signatures.setdefault(key, len(_signatures) + 1)
        self.none_value = VOID if returns is None or returns is type(None) else None
        self.returns_list = getattr(returns, "__origin__", returns) is list


class Method(dict[int, "Call | None"]):
    """Maps a number of arguments to its `Call`, or to None if it does not take that many."""

    def __init__(
        self,
        name: str,
        parameters: Sequence[Parameter] = (),
        least: int = 0,
        rest: Parameter | None = None,
        returns: object = EMPTY,
        source: Any = None,
        owner: type | None = None,
    ) -> None:
        self.name, self.parameters, self.least, self.rest = name, parameters, least, rest
        self.returns, self.source, self._owner = returns, source, owner

    def __bool__(self) -> bool:
        return True

    def __missing__(self, count: int) -> Call | None:
        call = None
        if self.least <= count and (self.rest or count <= len(self.parameters)):
            given = list(self.parameters[:count])
            names = [name for name, _ in given]
            types = [parameter_type(self.resolve(annotation)) for _, annotation in given]
            if self.rest:
                names += [self.rest[0]] * (count - len(given))
                types += [parameter_type(self.resolve(self.rest[1]))] * (count - len(given))
            call = Call(self.name, names, types, self.resolve(self.returns))
        self[count] = call
        return call

    def resolve(self, annotation: object) -> object:
        return resolve(annotation, getattr(self.source, "__globals__", None), self._owner)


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
        if member not in methods:
            if len(methods) > MAX_CACHED:
                methods.clear()
            methods[member] = of_function(member, cls, bound=True)
        return methods[member]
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
    if written and "_member_map_" not in vars(cls):
        method = of_function(written[0], cls, bound=True)
    elif cls.__init__ is object.__init__ and cls.__new__ is object.__new__:
        method = Method("")
    else:
        method = of_function(cls, cls, bound=False)
    method.name = cls.__name__
    return _remember(cls, method)


def of_function(function: Any, owner: type, bound: bool) -> Method:
    """If `bound`, the first parameter is `self` or `cls`."""
    name = f"{owner.__name__}.{getattr(function, '__name__', type(function).__name__)}"
    # A decorator that passes on `*args` takes what the function under it takes.
    while type(function) is FunctionType and function.__code__.co_flags & _HAS_VARARGS:
        if "__wrapped__" not in vars(function) or "__signature__" in vars(function):
            break
        function = vars(function)["__wrapped__"]
    if type(function) is not FunctionType or {"__signature__", *_PARTIAL} & vars(function).keys():
        return _inspected(name, function, owner, bound)
    code, annotations = function.__code__, annotations_of(function)
    names = code.co_varnames[bound : code.co_argcount]
    rest = None
    if code.co_flags & _HAS_VARARGS:
        rest_name = code.co_varnames[code.co_argcount + code.co_kwonlyargcount]
        rest = (rest_name, annotations.get(rest_name, EMPTY))
    return Method(
        name,
        [(parameter, annotations.get(parameter, EMPTY)) for parameter in names],
        max(0, len(names) - len(function.__defaults__ or ())),
        rest,
        annotations.get("return", EMPTY),
        _innermost(function),
        owner,
    )


_PARTIAL = ("_partialmethod", "__partialmethod__")


def _inspected(name: str, function: Any, owner: type, bound: bool) -> Method:
    import inspect

    try:
        signature = inspect.signature(function)
    except (TypeError, ValueError):
        return Method(name, rest=("arguments", EMPTY), source=function)

    def declared(annotation: object) -> object:
        return EMPTY if annotation is signature.empty else annotation

    every = list(signature.parameters.values())
    positional = [it for it in every if it.kind <= it.POSITIONAL_OR_KEYWORD][bound:]
    rest = [(it.name, declared(it.annotation)) for it in every if it.kind is it.VAR_POSITIONAL]
    return Method(
        name,
        [(it.name, declared(it.annotation)) for it in positional],
        sum(it.default is it.empty for it in positional),
        rest[0] if rest else None,
        declared(signature.return_annotation),
        _innermost(function),
        owner,
    )


def _innermost(function: Any) -> Any:
    """The function in whose module the annotations were written."""
    for _ in range(100):
        inner = getattr(function, "__dict__", {}).get("__wrapped__")
        if inner is None:
            break
        function = inner
    return function


def _remember(key: object, method: Method) -> Method:
    if len(_others) > MAX_CACHED:
        _others.clear()
    _others[id(key)] = (key, method)
    return method
