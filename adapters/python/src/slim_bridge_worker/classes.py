"""Finds and loads fixture classes."""

from __future__ import annotations

import os
import sys

from .failures import Interrupted, LoadError
from .limits import remember

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence
    from types import ModuleType
    from typing import Any

# The standard library comes before the fixture folders, so that a `token.py` breaks nobody's
# imports. A fixture module that is hidden in this way is loaded as a member of this package.
HIDDEN = "slim_bridge_fixtures"
SETUP = "slim_setup"


class Classes:
    def __init__(self) -> None:
        self.paths: list[str] = []
        self._locations: dict[object, tuple[object, str]] = {}
        self._setup_failure: LoadError | None = None
        self._folders_to_set_up: list[str] = []
        add_package(HIDDEN, self.paths)

    def add_paths(self, paths: Sequence[str]) -> None:
        """Puts these after the standard library, and ahead of installed packages."""
        self.paths[:] = self._folders_to_set_up[:] = dict.fromkeys(paths)
        standard = os.path.dirname(os.__file__)
        position = 0
        for index, entry in enumerate(sys.path):
            if entry == standard or str(entry).endswith("lib-dynload"):
                position = index + 1
        sys.path[position:position] = dict.fromkeys(paths)

    def set_up(self) -> None:
        """Runs each path's `slim_setup.py` once. If one fails, no class may be loaded."""
        while self._folders_to_set_up and not self._setup_failure:
            folder = self._folders_to_set_up[0]
            if os.path.isfile(os.path.join(folder, f"{SETUP}.py")):
                name = SETUP
                if SETUP in sys.modules or self.is_hidden(SETUP):
                    name = f"{HIDDEN}.path{self.paths.index(folder) + 1}.{SETUP}"
                    add_package(name.rpartition(".")[0], [folder])
                try:
                    import_if_present(name)
                except LoadError as failure:
                    self._setup_failure = failure
            del self._folders_to_set_up[0]
        if self._setup_failure:
            raise self._setup_failure.with_traceback(None)

    def find(self, candidates: Iterable[Sequence[str]]) -> Any:
        """The first class that exists among these `[import, name]` pairs, or None."""
        key = tuple(map(tuple, candidates))
        location = self._locations.get(key)
        if location is None:
            self.set_up()
            location = self.locate(key)
            if location is None:
                return None
            remember(self._locations, key, location)
        # Only where it lives is remembered, so a class that is patched or reloaded is seen.
        return getattr(location[0], location[1], None)

    def locate(self, candidates: Sequence[Sequence[str]]) -> tuple[object, str] | None:
        """What holds the class, and under which name. One that is merely imported comes last."""
        imported = None
        for prefix, name in candidates:
            *parents, last = f"{prefix}.{name}".split(".") if prefix else name.split(".")
            for holder in self._holders(parents, last):
                if isinstance(cls := getattr(holder, last, None), type):
                    if not _merely_imports(holder, cls):
                        return holder, last
                    imported = imported or (holder, last)
        # A list that does not end in the bare name is only a part of the search.
        return None if imported and candidates[-1][0] else imported

    def _holders(self, parents: list[str], name: str) -> Iterator[object]:
        if not parents:
            for stem in stems_like(name, self.paths):
                yield self.fixture_module(stem)
            return
        for module in self.modules(parents):
            yield module
            for stem in stems_like(name, getattr(module, "__path__", ())):
                yield import_if_present(f"{module.__name__}.{stem}")
        # A class within a class.
        outer = self.locate([("", ".".join(parents))]) if parents[-1][:1].isupper() else None
        if outer:
            yield getattr(*outer)

    def modules(self, parts: Sequence[str]) -> Iterator[ModuleType]:
        """The modules of this dotted name: the fixture folders' own, then any that hides it."""
        if not all(parts):
            return
        top = parts[0]
        is_shadowed = top in stems(self.paths) and self.is_hidden(top)
        for root in [f"{HIDDEN}.{top}", top] if is_shadowed else [top]:
            module = import_if_present(root)
            for part in parts[1:]:
                root = f"{root}.{part}"
                module = module and import_if_present(root)
            if module:
                yield module

    def fixture_module(self, stem: str) -> ModuleType | None:
        return import_if_present(f"{HIDDEN}.{stem}" if self.is_hidden(stem) else stem)

    def is_hidden(self, name: str) -> bool:
        """Whether `import name` would give something else than the fixture folders' module."""
        if name in sys.modules:
            spec = getattr(sys.modules[name], "__spec__", None)
        else:
            finders = (finder for finder in sys.meta_path if hasattr(finder, "find_spec"))
            spec = next(filter(None, (finder.find_spec(name, None) for finder in finders)), None)
        if spec is None:
            return True
        found = list(spec.submodule_search_locations or [spec.origin or ""])
        folders = {os.path.dirname(place) for place in found if os.sep in place}
        return folders.isdisjoint(self.paths) and _real(folders).isdisjoint(_real(self.paths))


def _merely_imports(holder: object, cls: type) -> bool:
    """Whether the class is at home in another module, which is not one of this package's own."""
    home = str(cls.__module__)
    if isinstance(holder, type) or f"{home}.".startswith(f"{getattr(holder, '__name__', '')}."):
        return False
    # A class that a function has built may name that function's module, which does not hold it.
    return getattr(sys.modules.get(home), cls.__name__, None) is cls


def add_package(name: str, folders: list[str]) -> None:
    """Makes the modules in these folders importable as `name.module`."""
    package = sys.modules[name] = type(sys)(name)
    package.__path__ = folders


def import_if_present(name: str) -> ModuleType | None:
    """None only if there is no such module. Its parent must have been imported."""
    try:
        __import__(name)
    except Interrupted:
        raise
    except BaseException as error:
        if isinstance(error, ModuleNotFoundError) and error.name == name:
            return None
        if isinstance(error, SystemExit) and os.getpid() != _WORKER_PID:
            raise
        raise LoadError(visible_name(name)) from error
    return sys.modules[name]


_WORKER_PID = os.getpid()


def stems(folders: Iterable[str]) -> list[str]:
    """The names in these folders that may be modules or packages."""
    found = []
    for folder in folders:
        try:
            entries = sorted(os.listdir(folder))
        except OSError:
            continue
        for entry in entries:
            stem, dot, _ = entry.partition(".")
            if stem and (not dot or entry.endswith((".py", ".pyc", ".so"))):
                found.append(stem)
    return list(dict.fromkeys(found))


def stems_like(class_name: str, folders: Iterable[str]) -> list[str]:
    """`ShoppingCart` may be in `shopping_cart.py`, `ShoppingCart.py` or `shopping-cart.py`."""
    wanted = plain_name(class_name)
    like = [stem for stem in stems(folders) if plain_name(stem) == wanted and stem[:2] != "__"]
    # One that `import` cannot name may be a program, so it is the last to be run.
    return sorted(like, key=lambda stem: not stem.isidentifier())


def plain_name(name: str) -> str:
    return name.replace("_", "").replace("-", "").replace(" ", "").lower()


def visible_name(module: str) -> str:
    return module.removeprefix(HIDDEN + ".")


def full_name(cls: Any) -> str:
    module, name = cls.__module__, cls.__qualname__
    return str(name) if module == "builtins" else f"{visible_name(str(module))}.{name}"


def _real(folders: Iterable[str]) -> set[str]:
    return set(map(os.path.realpath, folders))
