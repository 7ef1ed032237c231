"""Reads which source file imports which. Sources are given as {relative path: text}."""

import ast
import re
from pathlib import PurePosixPath


def rust_code(text):
    """Without comments and inline tests."""
    text = re.split(r"#\[cfg\(test\)\]\n(?:pub )?mod \w+ \{", text)[0]
    return re.sub(r"^\s*//.*", "", text, flags=re.MULTILINE)


def _expand(tree):
    """`a::{b, c::{d}}` gives `a::b` and `a::c::d`."""
    while innermost := re.search(r"((?:\w+::)*)\{([^{}]*)\}", tree):
        parts = (innermost[1] + part.strip() for part in innermost[2].split(",") if part.strip())
        tree = tree[: innermost.start()] + ",".join(parts) + tree[innermost.end() :]
    return tree.split(",")


def _rust_module(path):
    parts = PurePosixPath(path).with_suffix("").parts
    return parts[:-1] if parts[-1] in ("mod", "lib") else parts


def rust_imports(sources):
    """A module's file counts as importing the modules that it declares."""
    files = {_rust_module(path): path for path in sources}
    imports = {}
    for module, path in files.items():
        code = rust_code(sources[path])
        paths = [f"self::{child}" for child in re.findall(r"\bmod (\w+);", code)]
        for tree in re.findall(r"\buse ([^;]*);", code):
            paths += _expand(tree)
        paths += re.findall(r"\b(?:crate|super)(?:::\w+)+", re.sub(r"\buse [^;]*;", "", code))
        imports[path] = set()
        for first, *rest in (re.findall(r"\w+", each) for each in paths):
            target = {"crate": (), "self": module, "super": module[:-1]}.get(first)
            if target is None:
                continue
            for word in rest:
                if word == "super":
                    target = target[:-1]
                elif (*target, word) in files:
                    target = (*target, word)
                else:
                    break
            imports[path] |= {files[target]} - {path} if target in files else set()
    return imports


def python_imports(sources):
    """Those inside functions and for type checkers count too."""
    parts = {path: PurePosixPath(path).with_suffix("").parts for path in sources}
    files = {(it[:-1] if it[-1] == "__init__" else it): path for path, it in parts.items()}
    imports = {path: set() for path in sources}
    for path, text in sources.items():
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.Import):
                named = [tuple(alias.name.split(".")) for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                base = parts[path][: -node.level] if node.level else ()
                base += tuple(node.module.split(".")) if node.module else ()
                named = [
                    (*base, it.name) if (*base, it.name) in files else base for it in node.names
                ]
            else:
                continue
            imports[path] |= {files[module] for module in named if module in files} - {path}
    return imports
