"""Classes that are built from named fields, and so from a wiki hash or a JSON object."""

from __future__ import annotations

from . import pydantic_types
from .classes import plain_name
from .hints import EMPTY, annotations_of, resolve, signature_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Container
    from typing import Any


class Record:
    def __init__(
        self,
        hints: dict[str, object],
        build: Callable[[dict[str, Any]], Any],
        is_open: bool = False,
    ) -> None:
        self.hints, self.build, self.is_open = hints, build, is_open
        # Whether `build` converts and checks by itself, and the fields where it may want the text.
        self.validates = False
        self.may_read_text: Container[str] = ()
        # Whether it only wraps the value of its field `root`.
        self.is_root = False


def record_of(cls: Any, arguments: tuple[object, ...]) -> Record | None:
    def hint(annotation: object) -> object:
        return resolve(annotation, None, cls, arguments=arguments)

    if pydantic_types.is_model(cls):
        return _model(cls)
    if issubclass(cls, dict) and hasattr(cls, "__total__"):
        hints = {key: hint(it) for key, it in annotations_of(cls).items()}
        return Record(hints, dict, is_open=True)
    is_named_tuple = issubclass(cls, tuple) and hasattr(cls, "_fields")
    if is_named_tuple or hasattr(cls, "__dataclass_fields__") or hasattr(cls, "__attrs_attrs__"):
        hints = {
            name: EMPTY if it.annotation is it.empty else hint(it.annotation)
            for name, it in signature_of(cls).parameters.items()
            if it.kind in (it.POSITIONAL_OR_KEYWORD, it.KEYWORD_ONLY)
        }
        return Record(hints, lambda values: cls(**values))
    return None


def _model(cls: Any) -> Record:
    """A cell may use a field's name or its alias."""
    hints, keys, may_read_text = {}, {}, set()
    validated_first = pydantic_types.fields_that_may_read_text(cls)
    for name, field in pydantic_types.fields_of(cls).items():
        key = pydantic_types.key_of(name, field)
        for spelling in [name] if plain_name(key) == plain_name(name) else [name, key]:
            hints[spelling] = resolve(field.annotation, None, cls, constraints=False)
            keys[spelling] = key
            if name in validated_first:
                may_read_text.add(spelling)
    record = Record(
        hints,
        lambda values: cls(**{keys.get(name, name): value for name, value in values.items()}),
        is_open=pydantic_types.setting(cls, "extra") == "allow",
    )
    record.validates, record.may_read_text = True, may_read_text
    record.is_root = pydantic_types.is_root_model(cls)
    return record
