"""A method's parameters, and how a step's cells are dealt to them."""

from __future__ import annotations

from .hints import EMPTY, classes_in, resolve
from .parameter_types import ANY, hint_from_value, is_read_from_one_word, parameter_type

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from .parameter_types import ParameterType

    # What a step is to call, and how.
    Found = tuple[Any, "Call | None"]

NOT_FOUND = (None, None)
VOID = {"void": None}

_signatures: dict[str, int] = {}


class Call:
    """A method, for one number of arguments."""

    __slots__ = (
        "keywords",
        "method",
        "names",
        "none_value",
        "result",
        "signature",
        "tried",
        "types",
    )

    def __init__(
        self,
        method: str,
        names: Sequence[str],
        types: Sequence[ParameterType],
        returns: object = EMPTY,
        keywords: Sequence[str] = (),
    ) -> None:
        self.method, self.names, self.types = method, names, types
        self.tried = False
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
        # If so, a decorator may supply arguments, and any other number of cells passes as text.
        self.takes_any_number = False

    def __bool__(self) -> bool:
        return True

    def __missing__(self, count: int) -> Call | None:
        call, given = None, self._given(count)
        if given is not None:
            kinds = {it: parameter_type(self.hint_of(it)) for it in set(given)}
            names, types = [it.name for it in given], [kinds[it] for it in given]
            keywords = [it.name for it in given if it.by_name]
            call = Call(self.name, names, types, self.resolve(self.returns), keywords)
        elif self.takes_any_number:
            call = Call(self.name, ["arguments"] * count, [ANY] * count, self.resolve(self.returns))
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
