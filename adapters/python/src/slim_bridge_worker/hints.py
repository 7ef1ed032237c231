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

# Linters move imports that only annotations use under `if TYPE_CHECKING:`.
_USUAL_MODULES = ("collections.abc", "datetime", "decimal", "typing", "pathlib", "uuid")


class Hint:
    """A generic type or a union, with its arguments evaluated. A union's origin is `Hint`."""

    def __init__(self, origin: object, arguments: tuple[Any, ...]) -> None:
        self.__origin__, self.__args__ = origin, arguments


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


def resolve(annotation: object, module: dict[str, Any] | None, owner: type | None) -> object:
    """A class, None, EMPTY, a `Hint`, or some other object of `typing`'s."""
    if annotation is EMPTY or annotation is None or type(annotation) is type:
        return annotation
    return _Scope(module, owner).resolve(annotation, 0)


class _Scope(dict[str, "Any"]):
    def __init__(self, module: dict[str, Any] | None, owner: type | None) -> None:
        self._module = module or {}
        self._classes = owner.__mro__[:-1] if owner else ()

    def __missing__(self, name: str) -> Any:
        for cls in self._classes:
            if isinstance(vars(cls).get(name), type):
                return vars(cls)[name]
        # A dataclass's constructor has the annotations of its bases, from other modules.
        modules = [
            getattr(sys.modules.get(cls.__module__), "__dict__", {}) for cls in self._classes
        ]
        for namespace in (self._module, *modules, vars(builtins)):
            if name in namespace:
                return namespace[name]
        for cls in self._classes:
            if cls.__name__ == name:
                return cls
        for module in _USUAL_MODULES:
            __import__(module)
            if name in getattr(sys.modules[module], "__all__", vars(sys.modules[module])):
                return getattr(sys.modules[module], name)
        return Undefined(name, (), {})

    def resolve(self, annotation: Any, depth: int) -> object:
        if depth > MAX_NESTING:  # An alias that refers to itself.
            return EMPTY
        if isinstance(annotation, str):
            return self.resolve(self._evaluate(annotation), depth + 1)
        if isinstance(annotation, type) and not isinstance(annotation, GenericAlias):
            return annotation
        for inner in ("__forward_arg__", "__supertype__", "__value__"):
            if hasattr(annotation, inner):
                return self.resolve(getattr(annotation, inner), depth + 1)
        if type(annotation).__name__ == "InitVar":
            return self.resolve(annotation.type, depth + 1)
        origin = getattr(annotation, "__origin__", None)
        if hasattr(annotation, "__metadata__"):
            return self.resolve(origin, depth + 1)
        form = getattr(origin, "_name", None)
        arguments: Any = getattr(annotation, "__args__", ())
        if form in ("Final", "ClassVar", "Required", "NotRequired", "ReadOnly"):
            return self.resolve(arguments[0], depth + 1)
        if form == "Literal":
            return Hint("Literal", arguments)
        if form == "Union" or type(annotation).__name__ in ("UnionType", "Union"):
            origin = Hint
        if origin is None:
            return annotation
        return Hint(origin, tuple(self.resolve(argument, depth + 1) for argument in arguments))

    def _evaluate(self, text: str) -> object:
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
