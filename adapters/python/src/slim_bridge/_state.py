"""What the public functions share with the worker."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    import re
    from collections.abc import Callable
    from typing import Any, Protocol

    class Symbols(Protocol):
        def get(self, name: str) -> Any: ...
        def set(self, name: str, value: object) -> None: ...
        def substitute(self, cells: Any) -> Any: ...


class LocalSymbols:
    """Stands in for the session's symbols when a fixture runs in a unit test."""

    def __init__(self) -> None:
        self._values: dict[str, object] = {}

    def get(self, name: str) -> Any:
        return self._values.get(name)

    def set(self, name: str, value: object) -> None:
        self._values[name] = value

    def substitute(self, cells: Any) -> Any:
        import re

        if isinstance(cells, str):
            return re.sub(r"\$([^\W\d_]\w*)", self._replace, cells)
        return [self.substitute(cell) for cell in cells]

    def _replace(self, match: re.Match[str]) -> str:
        name = max(filter(match[1].startswith, self._values), key=len, default=None)
        if name is None:
            return match[0]
        value = self._values[name]
        text = str(value).lower() if isinstance(value, bool) else str(value)
        return ("null" if value is None else text) + match[1][len(name) :]


symbols: Symbols = LocalSymbols()
parsers: dict[type, Callable[[str], Any]] = {}
renderers: dict[type, Callable[[Any], str]] = {}

# The worker's caches of whatever it derives from the converters.
conversion_caches: list[dict[Any, Any] | set[Any]] = []


def forget_conversions() -> None:
    for cache in conversion_caches:
        cache.clear()
