"""slim-bridge's own rules for Python fixtures, put together."""

from __future__ import annotations

from . import background
from .classes import Classes
from .explanations import report
from .lifetimes import Lifetimes
from .members import Members
from .results import Results
from .rules import Rules
from .server import serve


def main(paths: list[str]) -> None:
    classes = Classes()
    classes.add_paths(paths)
    members = Members(classes)
    background.watch()
    serve(Rules(members, Results(), Lifetimes(members.objects), report))
