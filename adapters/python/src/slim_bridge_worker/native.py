"""slim-bridge's own rules for Python fixtures, put together."""

from __future__ import annotations

from . import background
from .classes import Classes
from .failures import GROUP, BackgroundError, report
from .lifetimes import Lifetimes
from .members import Members
from .results import Results
from .rules import Rules
from .server import serve

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_SAY_TOO_LITTLE = (AssertionError, BackgroundError, GROUP)


def main(paths: list[str]) -> None:
    classes = Classes()
    classes.add_paths(paths)
    members = Members(classes)
    background.watch()
    serve(Rules(members, Results(), Lifetimes(members.objects), _report))


def _report(error: BaseException) -> dict[str, Any]:
    if not isinstance(error, _SAY_TOO_LITTLE):
        return report(error)
    from .explanations import explain

    return explain(error)
