"""Describes classes, for error messages and for `slim-bridge inspect`."""

from __future__ import annotations

import os
from functools import cache

from . import pydantic_types
from .attribute_types import instance_annotations, is_computed
from .classes import HIDDEN, SETUP, full_name, import_if_present, plain_name, stems
from .failures import LoadError, report
from .hints import EMPTY, annotations_of
from .instances import FRAMEWORKS, habits_of
from .namespaces import namespaces, own_attributes
from .signatures import is_method, of_constructor, of_member

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from types import ModuleType
    from typing import Any

    from .calls import Method
    from .classes import Classes
    from .members import Members

MAX_NEARBY = 2000
MAX_FOLDER_DEPTH = 6
# Importing these runs a program or a test framework's set-up, and yields no fixture.
_NOT_FIXTURES = {
    SETUP,
    *"setup conftest noxfile manage migrations node_modules FitNesseRoot".split(),
}


def describe(members: Members, kind: str, target: Any) -> dict[str, Any]:
    if kind == "new":
        cls = members.classes.find(target)
        if cls is None:
            return {"class": None, "nearby": _nearby(*members.classes.paths)}
        own = sorted(habits_of(cls).settable) if isinstance(cls, type) else ()
        return {"class": _describe_class(members, cls, _machinery(cls), own)}
    instance = members.objects[target]
    if kind == "sut":
        instance = members.system_under_test(instance)
        if instance is None:
            return {"class": None}
    return {"class": _describe_class(members, type(instance), set(), own_attributes(instance))}


def survey(members: Members) -> dict[str, Any]:
    found: dict[type, object] = {}
    errors: list[dict[str, str]] = []
    try:
        members.classes.set_up()
    except LoadError as error:
        return {"classes": [], "errors": [_load_error(f"{SETUP}.py", error)]}
    for path, parts in _source_files(members.classes.paths):
        try:
            module = _load(members.classes, parts)
        except LoadError as error:
            failure = _load_error(path, error)
            if all(failure["message"] != known["message"] for known in errors):
                errors.append(failure)
            continue
        for cls in _classes_in(module):
            if not issubclass(cls, BaseException) and "_member_map_" not in vars(cls):
                found[cls] = _describe_class(members, cls, _machinery(cls))
    return {"classes": list(found.values()), "errors": errors}


def _load_error(path: str, error: LoadError) -> dict[str, str]:
    raised = report(error)
    return {"source": path, "message": f"{raised['type']}: {raised['message']}"}


def _load(classes: Classes, parts: list[str]) -> ModuleType | None:
    module = classes.fixture_module(parts[0])
    for part in parts[1:]:
        module = module and import_if_present(f"{module.__name__}.{part}")
    return module


def _source_files(folders: Iterable[str], *package: str) -> Iterator[tuple[str, list[str]]]:
    """Each module's file and the parts of its name."""
    for folder in folders:
        for stem in stems([folder]):
            path = os.path.join(folder, stem)
            if stem == "__init__" and package:
                yield path + ".py", list(package)
            if stem.startswith("_") or stem in _NOT_FIXTURES or not stem.isidentifier():
                continue
            if os.path.isfile(path + ".py"):
                yield path + ".py", [*package, stem]
            is_environment = os.path.exists(os.path.join(path, "pyvenv.cfg"))
            if len(package) < MAX_FOLDER_DEPTH and not is_environment:
                yield from _source_files([path], *package, stem)


def _classes_in(module: ModuleType | None) -> list[type]:
    if module is None:
        return []
    return [
        value
        for name, value in vars(module).items()
        if isinstance(value, type) and value.__module__ == module.__name__ and name[0] != "_"
    ]


@cache  # Each class of another language is first a miss here.
def _nearby(*folders: str) -> list[str]:
    """Classes that the fixture folders' files declare, read without running any."""
    names: list[str] = []
    for count, (path, parts) in enumerate(_source_files(folders)):
        if max(count, len(names)) > MAX_NEARBY:
            break
        try:
            with open(path, encoding="utf-8-sig", errors="replace") as source:
                declared = [line[6:] for line in source if line.startswith("class ")]
        except OSError:
            continue
        for line in declared:
            name = line.replace(":", "(").replace("[", "(").partition("(")[0].strip()
            names.append(".".join([*parts, name]))
    return names


def _machinery(cls: Any) -> set[str]:
    if not isinstance(cls, type):
        return set()
    bases = [base for base in cls.__mro__[1:] if base.__module__.partition(".")[0] in FRAMEWORKS]
    inherited = {name for base in bases for name in (*vars(base), *annotations_of(base))}
    return (inherited - annotations_of(cls).keys()) | pydantic_types.validator_names(cls)


def _describe_class(
    members: Members, cls: Any, hidden: set[str], own: Iterable[str] = ()
) -> dict[str, Any]:
    doc = _first_line(cls.__doc__)
    # A dataclass or named tuple with no docstring is given its signature as one.
    is_generated = doc and doc.startswith(f"{cls.__name__}(")
    described = {"name": full_name(cls), "doc": None if is_generated else doc}
    methods: dict[str, dict[str, Any] | None] = {}
    for namespace in namespaces(cls) if isinstance(cls, type) else ():
        for name, member in list(namespace.items()):
            if getattr(tuple, str(name), EMPTY) is member:
                continue
            if isinstance(name, str) and name[:1] != "_" and name not in methods:
                method = of_member(member, cls)
                methods[name] = method and _describe_method(name, method)  # type: ignore[assignment]
    listed = [method for name, method in methods.items() if method and name not in hidden]
    if members.reaches_attributes:
        listed += _describe_attributes(cls, [*methods, *own], listed, hidden)
    constructor = _describe_method(cls.__name__, of_constructor(cls))
    return {**described, "constructor": {**constructor, "returns": None}, "methods": listed}


def _describe_attributes(
    cls: type, names: list[str], methods: list[dict[str, Any]], hidden: set[str]
) -> list[dict[str, Any]]:
    """Each as the methods that a table may call for it."""
    # A method comes first, however its name is spelled.
    taken = {plain_name(method["name"]) for method in methods}
    declared: dict[str, object] = {
        name: text for name, (text, _) in instance_annotations(cls).items()
    }
    for base in reversed(cls.__mro__[:-1]):
        declared.update(annotations_of(base))
    listed: list[dict[str, Any]] = []
    for name in dict.fromkeys([*declared, *names]):
        if not isinstance(name, str) or name[:1] == "_" or name in hidden:
            continue
        member = next((space[name] for space in namespaces(cls) if name in space), None)
        if is_method(member) and name not in declared:
            continue
        annotation, doc = declared.get(name, EMPTY), None
        if isinstance(member, property):
            doc = _first_line(member.__doc__)
            if hasattr(member.fget, "__code__"):
                annotation = annotations_of(member.fget).get("return", annotation)
        written = _written(annotation)
        if not _is_read_only(cls, name, member) and plain_name(f"set{name}") not in taken:
            listed.append({"name": f"set_{name}", "arity": (1, 1), "parameters": [(name, written)]})
        if plain_name(name) not in taken:
            listed.append({"name": name, "arity": (0, 0), "returns": written, "doc": doc})
    return listed


def _is_read_only(cls: type, name: str, member: object) -> bool:
    if pydantic_types.is_frozen(cls, name) or is_computed(cls, name):
        return True
    if issubclass(cls, tuple) and name in getattr(cls, "_fields", ()):
        return True
    if getattr(getattr(cls, "__dataclass_params__", None), "frozen", False):
        # A subclass that is no dataclass may set all but the fields.
        fields = getattr(cls, "__dataclass_fields__", ())
        if name in fields or "__dataclass_params__" in vars(cls):
            return True
    return isinstance(member, property) and member.fset is None


def _describe_method(name: str, method: Method) -> dict[str, Any]:
    parameters = [(it.name, it.annotation) for it in method.parameters]
    if method.rest:
        parameters.append((f"*{method.rest.name}", method.rest.annotation))
    return {
        "name": name,
        "arity": (method.least, None if method.rest else len(parameters)),
        "parameters": [(parameter, _written(annotation)) for parameter, annotation in parameters],
        "returns": _written(method.returns),
        "doc": _first_line(method.source and method.source.__doc__),
    }


def _written(annotation: Any) -> str | None:
    if annotation is EMPTY:
        return None
    if hasattr(annotation, "__metadata__"):
        return _written(annotation.__origin__)
    if isinstance(annotation, type) and not hasattr(annotation, "__origin__"):
        return annotation.__name__
    return str(annotation).replace("typing.", "").replace(HIDDEN + ".", "")


def _first_line(doc: object) -> str | None:
    return doc.strip().partition("\n")[0][:200] or None if isinstance(doc, str) else None
