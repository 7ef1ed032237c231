"""What a callable takes and returns. Python functions are read directly, as `inspect` is slow."""

from __future__ import annotations

import sys
from types import FunctionType, MethodType

from slim_bridge import _state

from .hints import EMPTY, annotations_of, classes_in, resolve, signature_of
from .limits import MAX_CACHED
from .parameter_types import ANY, hint_from_value, is_read_from_one_word, parameter_type

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from .parameter_types import ParameterType

    # The parameters, `*args` and the return annotation.
    Declaration = tuple[list["Parameter"], "Parameter | None", object]
    # What a step is to call, and how.
    Found = tuple[Any, "Call | None"]

NOT_FOUND = (None, None)
VOID = {"void": None}

_HAS_VARARGS = 0x04
_UNCALLABLE_METHODS = ("partialmethod", "singledispatchmethod")
_signatures: dict[str, int] = {}


class Call:
    """A method, for one number of arguments."""

    __slots__ = ("keywords", "method", "names", "none_value", "result", "signature", "types")

    def __init__(
        self,
        method: str,
        names: Sequence[str],
        types: Sequence[ParameterType],
        returns: object = EMPTY,
        keywords: Sequence[str] = (),
    ) -> None:
        self.method, self.names, self.types = method, names, types
        self.signature = 0
        if any(kind is not ANY for kind in types):
            key = repr([kind.wire for kind in types])
            self.signature = _signatures.setdefault(key, len(_signatures) + 1)
        self.none_value = VOID if returns is None or returns is type(None) else None
        # The names under which the last arguments are passed.
        self.keywords = keywords
        self.result = ResultType(lambda: returns, getattr(returns, "__origin__", returns) is list)

    def with_keywords(self, function: Any, arguments: Sequence[object]) -> Any:
        split = len(arguments) - len(self.keywords)
        return function(*arguments[:split], **dict(zip(self.keywords, arguments[split:])))


class ResultType:
    """What a result is declared as. Finding that out may be slow, so `hint` does it when asked."""

    def __init__(self, hint: Callable[[], object], is_list: bool = False) -> None:
        self._hint, self.is_list = hint, is_list
        self._classes: set[type] | None = None

    def mentions(self, cls: type) -> bool:
        if self._classes is None:
            self._classes = classes_in(self._hint())
        return cls in self._classes


class Parameter:
    def __init__(
        self, name: str, annotation: object, default: object = EMPTY, by_name: bool = False
    ) -> None:
        self.name, self.annotation, self.default, self.by_name = name, annotation, default, by_name


class Method(dict[int, "Call | None"]):
    """Maps a number of arguments to its `Call`, or to None if it does not take that many."""

    def __init__(
        self,
        name: str,
        parameters: Sequence[Parameter] = (),
        rest: Parameter | None = None,
        returns: object = EMPTY,
        source: Any = None,
        owner: type | None = None,
    ) -> None:
        self.name, self.parameters, self.rest = name, parameters, rest
        self.returns, self.source, self._owner = returns, source, owner
        # If so, pydantic checks the arguments, and its validators must not run twice.
        self.validates = False

    def __bool__(self) -> bool:
        return True

    def __missing__(self, count: int) -> Call | None:
        call, given = None, self._given(count)
        if given is not None:
            kinds = {it: parameter_type(self.hint_of(it)) for it in set(given)}
            names, types = [it.name for it in given], [kinds[it] for it in given]
            keywords = [it.name for it in given if it.by_name]
            call = Call(self.name, names, types, self.resolve(self.returns), keywords)
        self[count] = call
        return call

    @property
    def least(self) -> int:
        return sum(it.default is EMPTY for it in self.parameters)

    def _given(self, count: int) -> list[Parameter] | None:
        """Cells go to the parameters in order. Those with defaults take only the spare cells."""
        spare, given = count - self.least, []
        for parameter in self.parameters:
            if parameter.by_name and self.rest and spare > 0:
                given += [self.rest] * spare
                spare = 0
            if parameter.default is EMPTY or spare > 0:
                given.append(parameter)
                spare -= parameter.default is not EMPTY
        if spare > 0 and self.rest:
            return given + [self.rest] * spare
        return None if spare else given

    def hint_of(self, parameter: Parameter) -> object:
        if parameter.annotation is EMPTY and is_read_from_one_word(type(parameter.default)):
            return hint_from_value(parameter.default)
        return self.resolve(parameter.annotation)

    def resolve(self, annotation: object) -> object:
        module = getattr(self.source, "__globals__", None)
        return resolve(annotation, module, self._owner, constraints=not self.validates)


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
    if len(_others) > MAX_CACHED:
        _others.clear()
    _others[id(key)] = (key, method)
    return method
