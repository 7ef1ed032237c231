"""Lets a module import waferslim's own machinery, as launchers and unit tests do."""

from __future__ import annotations

from .slim_exceptions import WaferSlimException


def stand_in(name: str) -> type:
    """Serves as a module's `__getattr__`. What it gives can be subclassed, but not called."""
    if name.startswith("__"):
        raise AttributeError(name)

    def refuse(*_: object, **__: object) -> None:
        raise WaferSlimException(
            f"{name} is part of waferslim's server, which slim-bridge replaces"
        )

    return type(name, (), {"__init__": refuse})
