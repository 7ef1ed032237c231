"""What an import row means: a module or a package in 1.0.2, a file or a folder in the forks."""

from __future__ import annotations

import os
import sys

from slim_bridge_worker.classes import HIDDEN, Classes, add_package, import_if_present
from slim_bridge_worker.failures import LoadError, report
from slim_bridge_worker.source import lines_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence
    from types import ModuleType


class WaferslimClasses(Classes):
    def __init__(self, syspath: list[str]) -> None:
        super().__init__()
        self.paths += syspath
        sys.path[:] = [os.getcwd(), *sys.path, *syspath]
        self._seen_rows: set[str] = set()
        self._file_modules: dict[str, ModuleType | None] = {}

    def is_hidden(self, name: str) -> bool:
        return False  # `sys.path` alone decides.

    def locate(self, candidates: Sequence[Sequence[str]]) -> tuple[object, str] | None:
        rows, name = [row for row, _ in candidates if row], candidates[-1][1]
        search = _Search(name)
        for row in reversed(rows):
            if row not in self._seen_rows:
                self._take_in(row, search)
                self._seen_rows.add(row)
        for holder, attribute in self._places(rows, name, search):
            if holder is not None and callable(getattr(holder, attribute, None)):
                search.log_failures()
                return holder, attribute
        search.raise_failure()
        return None

    def _take_in(self, row: str, search: _Search) -> None:
        path = _find_path(row) if _is_path(row) else None
        if path and os.path.isdir(path):
            self._search_first(path)
        elif path:
            # The forks load it at once, so it may be there only to register converters.
            search.load(path, self._load_file)

    def _places(self, rows: list[str], name: str, search: _Search) -> Iterator[tuple[object, str]]:
        module, _, attribute = name.rpartition(".")
        if module:
            yield self._module(module), attribute
            return
        for spelling in [name, name.title()] if name[:1].islower() else [name]:
            for row in rows:
                if not _is_path(row):
                    yield search.load(row, self._module), spelling
                elif (path := _find_path(row)) and os.path.isfile(path):
                    yield search.load(path, self._load_file), spelling
        # The forks' other meanings come last, so that they never change what 1.0.2 would find.
        for row in rows:
            path = _find_path(row)
            files = _files_under(path) if path else []
            if any(search.is_named_in(file) for file in files):
                modules = [search.load(it, self._load_file, in_folder=True) for it in files]
                yield from ((module, name) for module in reversed(modules))
            if "." in row and not _is_path(row):
                yield search.load(row.partition(".")[0], self._module), name

    def _module(self, name: str) -> ModuleType | None:
        return next(self.modules(name.split(".")), None)

    def _search_first(self, folder: str) -> None:
        if sys.path[:1] != [folder]:
            sys.path.insert(0, folder)
        if folder not in self.paths:
            self.paths.insert(0, folder)

    def _load_file(self, path: str) -> ModuleType | None:
        """Under its bare name, unless another module has that."""
        if path not in self._file_modules:
            folder, stem = os.path.split(path.removesuffix(".py"))
            self._search_first(folder)
            module = import_if_present(stem)
            if os.path.realpath(getattr(module, "__file__", None) or "") != os.path.realpath(path):
                package = f"{HIDDEN}.copy{len(self._file_modules)}"
                add_package(package, [folder])
                module = import_if_present(f"{package}.{stem}")
            self._file_modules[path] = module
        return self._file_modules[path]


class _Search:
    """waferslim passes over a module that fails to load. We do too, unless it names the class."""

    def __init__(self, name: str) -> None:
        self._name = name.lower().encode()
        self._failures: dict[str, LoadError] = {}

    def load(
        self, source: str, how: Callable[[str], ModuleType | None], in_folder: bool = False
    ) -> ModuleType | None:
        """A module that was imported may pass the class on. Of a whole folder, one defines it."""
        if source in self._failures:
            return None
        try:
            return how(source)
        except LoadError as error:
            path = source if _is_path(source) else _source_of(error.args[0])
            if self.is_defined_in(path) if in_folder else self.is_named_in(path):
                raise
            self._failures[source] = error
            return None

    def is_named_in(self, path: str) -> bool:
        return any(self._name in line.lower() for line in lines_of(path))

    def is_defined_in(self, path: str) -> bool:
        import re

        name = re.escape(self._name)
        definition = re.compile(rb"\s*(class|def)\s+%s\b|%s\s*=" % (name, name), re.IGNORECASE)
        return any(map(definition.match, lines_of(path)))

    def log_failures(self) -> None:
        for error in self._failures.values():
            raised = report(error)
            print(f"Passed over: {raised['type']}: {raised['message']}", file=sys.stderr)

    def raise_failure(self) -> None:
        for error in self._failures.values():
            raise error


def _is_path(row: str) -> bool:
    return "/" in row or "\\" in row or row.endswith(".py")


def _find_path(row: str) -> str | None:
    paths = (os.path.join(folder, row.replace("\\", "/")) for folder in sys.path)
    return next((os.path.abspath(path) for path in paths if os.path.exists(path)), None)


def _files_under(folder: str) -> list[str]:
    return sorted(
        os.path.join(parent, name)
        for parent, _, names in os.walk(folder)
        for name in names
        if name.endswith(".py") and not name.startswith(("__", "."))
    )


def _source_of(module: str) -> str:
    from importlib.util import find_spec

    spec = find_spec(module)
    return (spec and spec.origin) or ""
