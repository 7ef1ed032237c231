"""Reads annotations, and evaluates those that are text."""

from __future__ import annotations

import builtins
import sys
from types import GenericAlias

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

EMPTY: Any = object()
MAX_NESTING = 12
# They say how a value is held, not what it is. `Mapped` is SQLAlchemy's.
_QUALIFIERS = ("Final", "ClassVar", "Required", "NotRequired", "ReadOnly", "Mapped")

# Linters move imports that only annotations use under `if TYPE_CHECKING:`.
_USUAL_MODULES = "collections.abc datetime decimal typing pathlib uuid fractions zoneinfo".split()


class Hint:
    """A generic type or a union, with its arguments evaluated. A union's origin is `Hint`."""

    def __init__(self, origin: object, arguments: tuple[Any, ...]) -> None:
        self.__origin__, self.__args__ = origin, arguments


class Constrained:
    """An `Annotated` type that pydantic is to check, such as `PositiveInt`."""

    def __init__(self, hint: object, annotation: Any) -> None:
        self.hint, self.annotation = hint, annotation


class Undefined(type):
    """The class of a name that exists only for type checkers."""

    def __getitem__(cls, _: object) -> Undefined:
        return cls

    def __getattr__(cls, name: str) -> Undefined:
        if name.startswith("_"):
            raise AttributeError(name)
        return Undefined(f"{cls.__name__}.{name}", (), {})


def annotations_of(annotated: Any) -> Mapping[str, object]:
    """A function's, or those that a class itself has."""
    if sys.version_info >= (3, 14):
        try:
            return getattr(annotated, "__annotations__", None) or {}
        except Exception:
            import annotationlib

            return annotationlib.get_annotations(annotated, format=annotationlib.Format.STRING)
    is_class = isinstance(annotated, type)
    found = vars(annotated).get("__annotations__") if is_class else annotated.__annotations__
    return found if isinstance(found, dict) else {}


def signature_of(function: Any) -> Any:
    """`inspect`'s, even if an annotation names what only type checkers import."""
    import inspect

    if sys.version_info >= (3, 14):
        from annotationlib import Format

        return inspect.signature(function, annotation_format=Format.FORWARDREF)
    return inspect.signature(function)


def resolve(
    annotation: object,
    module: dict[str, Any] | None,
    owner: type | None,
    constraints: bool = True,
    arguments: tuple[object, ...] = (),
) -> object:
    """A class, None, EMPTY, a `Hint`, a `Constrained`, or some other object of `typing`'s.

    `arguments` are those of a generic owner, such as the `int` of `Box[int]`.
    """
    if annotation is EMPTY or annotation is None or type(annotation) is type:
        return annotation
    scope = _Scope(module, owner, constraints)
    variables = dict(zip(getattr(owner, "__parameters__", ()), arguments)) if arguments else {}
    for cls in owner.__mro__ if owner else ():
        for base in vars(cls).get("__orig_bases__", ()):
            names = getattr(getattr(base, "__origin__", None), "__parameters__", ())
            for name, given in zip(
                names if type(names) is tuple else (), getattr(base, "__args__", ())
            ):
                if name is not given:
                    variables.setdefault(name, scope.resolve(given, 0, variables))
    return scope.resolve(annotation, 0, variables)


def classes_in(hint: object) -> set[type]:
    """Those that a resolved annotation names, at any depth."""
    if type(hint) is Constrained:
        return classes_in(hint.hint)
    if type(hint) is not Hint:
        return {hint} if isinstance(hint, type) else set()
    is_literal = hint.__origin__ == "Literal"
    return {cls for it in hint.__args__ for cls in classes_in(type(it) if is_literal else it)}


class _Scope(dict[str, "Any"]):
    def __init__(
        self, module: dict[str, Any] | None, owner: type | None, constraints: bool
    ) -> None:
        self._module = module or {}
        self._classes = owner.__mro__[:-1] if owner else ()
        self._constraints = constraints
        self._text = ""

    def __missing__(self, name: str) -> Any:
        for cls in self._classes:
            variables = vars(cls).get("__type_params__", ())
            for variable in variables if type(variables) is tuple else ():
                if variable.__name__ == name:
                    return variable
            member = vars(cls).get(name)
            if isinstance(member, type) or type(member).__name__ == "TypeAliasType":
                return member
        # A dataclass's constructor has the annotations of its bases, from other modules.
        modules = [sys.modules.get(cls.__module__) for cls in self._classes]
        for namespace in (self._module, *map(vars, filter(None, modules)), vars(builtins)):
            if name in namespace:
                found = namespace[name]
                return found.resolve() if type(found).__name__ == "lazy_import" else found
        for cls in self._classes:
            if cls.__name__ == name:
                return cls
        for module in _USUAL_MODULES:
            if module.partition(".")[0] == name and f"{name}." in self._text:
                return __import__(module)
        for module in _USUAL_MODULES:
            __import__(module)
            if name in getattr(sys.modules[module], "__all__", vars(sys.modules[module])):
                return getattr(sys.modules[module], name)
        return Undefined(name, (), {})

    def resolve(self, annotation: Any, depth: int, variables: dict[object, object]) -> object:
        """`variables` has what the type variables of a generic class or alias stand for."""

        def inner(part: object) -> object:
            return self.resolve(part, depth + 1, variables)

        if depth > MAX_NESTING:  # An alias that refers to itself.
            return EMPTY
        if isinstance(annotation, str):
            return inner(self._evaluate(annotation))
        if isinstance(annotation, type) and not isinstance(annotation, GenericAlias):
            return annotation
        kind = type(annotation).__name__
        if kind == "TypeVar":
            if annotation in variables:
                return variables[annotation]
            choices = tuple(map(inner, annotation.__constraints__))
            return Hint(Hint, choices) if choices else inner(annotation.__bound__ or EMPTY)
        if kind == "InitVar":
            return inner(annotation.type)
        origin = getattr(annotation, "__origin__", None)
        if hasattr(annotation, "__metadata__"):
            from .pydantic_types import has_constraints, may_read_text

            if not has_constraints(annotation):
                return inner(origin)
            if self._constraints:
                return Constrained(inner(origin), annotation)
            may_be_text = may_read_text(annotation.__metadata__)
            return Hint(Hint, (inner(origin), str)) if may_be_text else inner(origin)
        arguments: Any = getattr(annotation, "__args__", ())
        if type(origin).__name__ == "TypeAliasType":
            alias: Any = origin
            given = dict(zip(alias.__type_params__, map(inner, arguments)))
            return self.resolve(alias.__value__, depth + 1, given)
        for name in ("__forward_arg__", "__supertype__", "__value__"):
            if hasattr(annotation, name):
                return inner(getattr(annotation, name))
        form = getattr(origin, "_name", None) or getattr(origin, "__name__", None)
        if form in _QUALIFIERS:
            return inner(arguments[0])
        if form == "Literal":
            return Hint("Literal", arguments)
        if form == "Union" or kind in ("UnionType", "Union"):
            origin = Hint
        return annotation if origin is None else Hint(origin, tuple(map(inner, arguments)))

    def _evaluate(self, text: str) -> object:
        self._text = text
        try:
            try:
                return self[text] if text.isidentifier() else eval(text, {}, self)
            except TypeError:
                return self._evaluate_with_bars(text)
        except SyntaxError:  # Prose, not a type.
            return EMPTY
        except Exception:
            return Undefined(text, (), {})

    def _evaluate_with_bars(self, text: str) -> object:
        """Python 3.9 cannot evaluate `X | None`, and no version can `"X" | None`."""
        import ast
        import typing

        class Unions(ast.NodeTransformer):
            def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
                sides = ast.Tuple([self.visit(node.left), self.visit(node.right)], ast.Load())
                return ast.Subscript(ast.Name("__union", ast.Load()), sides, ast.Load())

        tree = ast.fix_missing_locations(Unions().visit(ast.parse(text.strip(), mode="eval")))
        self["__union"] = typing.Union
        return eval(compile(tree, "<annotation>", "eval"), {}, self)
