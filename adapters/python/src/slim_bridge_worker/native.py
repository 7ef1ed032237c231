"""slim-bridge's own rules for Python fixtures, put together."""

from __future__ import annotations

from .classes import Classes
from .members import Members
from .results import Results
from .rules import Rules
from .server import serve


def main(paths: list[str]) -> None:
    classes = Classes()
    classes.add_paths(paths)
    serve(Rules(Members(classes), Results()))
