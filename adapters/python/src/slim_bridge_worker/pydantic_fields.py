"""Sets one field of a pydantic model, validated as the constructor would validate it."""

from __future__ import annotations

import sys

from . import pydantic_types
from .failures import ConversionError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


def validating_setter(cls: type, name: str) -> Callable[[Any, str, Any], None] | None:
    """None if `name` is no field of a model."""
    fields = pydantic_types.fields_of(cls)
    if name not in fields:
        return None
    validates_itself = pydantic_types.setting(cls, "validate_assignment")
    validator = None if validates_itself else _validator_of_fields(cls)

    def assign(model: Any, name: str, value: object) -> None:
        try:
            if validator:
                # A validator may read the other fields.
                present = {it: getattr(model, it) for it in fields if hasattr(model, it)}
                value = validator.validate_assignment(present, name, value)[0][name]
            setattr(model, name, value)
        except ValueError as error:
            if causes := pydantic_types.causes_of(error):
                raise ConversionError(f"{causes}. Can't set it to {value!s:.200}.") from error
            raise

    return assign


def _validator_of_fields(cls: Any) -> Any:
    """Without the model's own validators, which would see a row that is only half set."""
    schema, config = cls.__pydantic_core_schema__, None
    definitions = schema.get("definitions", [])
    while schema["type"] not in ("model-fields", "dataclass-args"):
        if schema["type"] == "definition-ref":
            schema = next(it for it in definitions if it["ref"] == schema["schema_ref"])
        elif schema.get("root_model"):  # It has the schema of its one field.
            root = {"type": "model-field", "schema": schema["schema"]}
            schema, config = {"type": "model-fields", "fields": {"root": root}}, schema["config"]
        else:
            schema, config = schema["schema"], schema.get("config", config)
    whole = {"type": "definitions", "schema": schema, "definitions": definitions}
    return sys.modules["pydantic_core"].SchemaValidator(whole, config)
