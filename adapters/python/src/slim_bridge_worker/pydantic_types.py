"""Reads pydantic 2's models and types. The adapter never imports it ahead of the fixture."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

_PACKAGES = ("pydantic", "annotated_types")
_READ_TEXT = ("BeforeValidator", "PlainValidator", "WrapValidator", "Json")


def is_own_type(cls: type) -> bool:
    """Such as `HttpUrl`, `SecretStr`, or a user's class that tells pydantic how to read it."""
    return hasattr(cls, "__get_pydantic_core_schema__") and not is_model(cls)


def has_constraints(annotated: Any) -> bool:
    return "pydantic" in sys.modules and any(
        base.__module__.partition(".")[0] in _PACKAGES
        for item in annotated.__metadata__
        for base in type(item).__mro__
    )


def may_read_text(metadata: Iterable[object]) -> bool:
    """Whether a validator sees the input first, and so may accept text that we cannot convert."""
    return any(type(item).__name__ in _READ_TEXT for item in metadata)


def validator(annotation: object) -> Callable[[Any], Any]:
    adapters: list[Any] = []

    def validate(value: object) -> Any:
        if not adapters:  # Not earlier, as a symbol's object needs none and making one may fail.
            adapters.append(sys.modules["pydantic"].TypeAdapter(annotation))
        return adapters[0].validate_python(value)

    return validate


def causes_of(error: Any) -> str | None:
    """What a `ValidationError` objects to, with no preamble or links. None for other errors."""
    if type(error) is not getattr(sys.modules.get("pydantic_core"), "ValidationError", None):
        return None
    causes = ((".".join(map(str, it["loc"])), it["msg"]) for it in error.errors())
    return "; ".join(f"{place}: {cause}" if place else cause for place, cause in causes)


def is_model(cls: Any) -> bool:
    return hasattr(cls, "__pydantic_validator__")


def is_root_model(cls: Any) -> bool:
    return bool(getattr(cls, "__pydantic_root_model__", False))


def takes_fields_by_name(cls: Any) -> bool:
    """Whether it is a model with pydantic's own constructor."""
    return is_model(cls) and getattr(cls.__init__, "__module__", None) in _CONSTRUCTOR_MODULES


_CONSTRUCTOR_MODULES = ("pydantic.main", "pydantic._internal._dataclasses")


def fields_of(cls: Any) -> dict[str, Any]:
    """Empty for any class but a model."""
    if not is_model(cls):
        return {}
    if not getattr(cls, "__pydantic_complete__", True) and hasattr(cls, "model_rebuild"):
        cls.model_rebuild(raise_errors=False)  # It names a class that was defined after it.
    return dict(getattr(cls, "__pydantic_fields__", None) or cls.model_fields)


def key_of(name: str, field: Any) -> str:
    """The name under which the constructor takes a field."""
    aliases = getattr(field.validation_alias, "choices", [field.validation_alias])
    return next((alias for alias in aliases if isinstance(alias, str)), name)


def fields_by_key(cls: Any) -> dict[str, Any]:
    return {key_of(name, field): field for name, field in fields_of(cls).items()}


def fields_that_may_read_text(cls: Any) -> set[str]:
    names = {name for name, field in fields_of(cls).items() if may_read_text(field.metadata)}
    for decorator in cls.__pydantic_decorators__.field_validators.values():
        if decorator.info.mode != "after":
            names.update(fields_of(cls) if "*" in decorator.info.fields else decorator.info.fields)
    return names


def setting(cls: Any, name: str) -> object:
    config = getattr(cls, "model_config", None) or getattr(cls, "__pydantic_config__", {})
    return config.get(name) if is_model(cls) else None


def is_frozen(cls: Any, name: str) -> bool:
    return bool(setting(cls, "frozen") or getattr(fields_of(cls).get(name), "frozen", False))


def validator_names(cls: Any) -> set[str]:
    """The methods that pydantic calls to validate or serialise."""
    if not is_model(cls):
        return set()
    decorators = cls.__pydantic_decorators__
    kinds = ("field_validators", "model_validators", "field_serializers", "model_serializers")
    return {name for kind in kinds for name in getattr(decorators, kind)}
