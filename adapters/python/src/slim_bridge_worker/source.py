"""Reads what only a fixture's source tells. `ast` is slow to load, so it is the last step."""

from __future__ import annotations

from .limits import remember

TYPE_CHECKING = False
if TYPE_CHECKING:
    import ast
    from collections.abc import Iterator
    from types import CodeType

_lines: dict[str, list[bytes]] = {}
_trees: dict[str, ast.Module] = {}
_may_annotate_cache: dict[tuple[str, str], bool] = {}


def lines_of(path: str) -> list[bytes]:
    if path not in _lines:
        try:
            with open(path, "rb") as source:
                remember(_lines, path, source.read().splitlines())
        except (OSError, ValueError):
            remember(_lines, path, [])
    return _lines[path]


def _nodes_on_line(path: str, line: int) -> Iterator[ast.AST]:
    """The statements that hold this line, outermost first. A decorator's line counts."""
    import ast

    if path not in _trees:
        try:
            remember(_trees, path, ast.parse(b"\n".join(lines_of(path))))
        except (SyntaxError, ValueError):  # It has been edited since it was loaded.
            remember(_trees, path, ast.Module([], []))
    nodes: list[ast.AST] = [_trees[path]]
    for node in nodes:
        yield node
        for child in ast.iter_child_nodes(node):
            first = [*getattr(child, "decorator_list", ()), child][0]
            if getattr(first, "lineno", 0) <= line <= getattr(child, "end_lineno", line):
                nodes.append(child)


def attribute_annotations(method: CodeType) -> dict[str, str]:
    """The text of each `T` in a method's `self.name: T = ...`."""
    if not method.co_argcount:
        return {}
    path, first, self = method.co_filename, method.co_firstlineno, method.co_varnames[0]
    if not _may_annotate(path, self):
        return {}
    import ast

    functions = (ast.FunctionDef, ast.AsyncFunctionDef)
    return {
        node.target.attr: ast.unparse(node.annotation)
        for function in _nodes_on_line(path, first)
        if isinstance(function, functions) and function.name == method.co_name
        for node in ast.walk(function)
        if isinstance(node, ast.AnnAssign)
        and isinstance(node.target, ast.Attribute)
        and getattr(node.target.value, "id", None) == self
    }


def _may_annotate(path: str, self: str) -> bool:
    """Whether the file has anything like `self.name: T`."""
    if (path, self) not in _may_annotate_cache:
        prefix = f"{self}.".encode()
        uses = (use.partition(b":") for line in lines_of(path) for use in line.split(prefix)[1:])
        has_one = any(
            rest.strip() and name.decode(errors="replace").strip().isidentifier()
            for name, _, rest in uses
        )
        remember(_may_annotate_cache, (path, self), has_one)
    return _may_annotate_cache[path, self]


def assertion_at(path: str, line: int) -> tuple[str, list[str]] | None:
    """The `assert` statement on this line, and the names in it, such as `n` and `self.count`."""
    import ast

    for statement in _nodes_on_line(path, line):
        if isinstance(statement, ast.Assert):
            parts = [it for it in ast.walk(statement) if isinstance(it, (ast.Name, ast.Attribute))]
            holders = [it.value for it in parts if isinstance(it, ast.Attribute)]
            parts.sort(key=lambda it: (it.lineno, it.col_offset))
            names = [ast.unparse(it) for it in parts if it not in holders]
            return ast.unparse(statement), list(dict.fromkeys(names))
    return None
