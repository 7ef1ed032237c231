"""Starts either server on the probe fixtures, and reduces replies to what must agree."""

from __future__ import annotations

import re
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from acceptance.fitnesse import BINARY, QUICK_START, java_classes, java_server_command

FOLDER = Path(__file__).parent
LANGUAGES = ("python", "perl")

Instruction = Sequence[Any]
Batch = Sequence[Instruction]

REFUSED = "! cannot convert"
_STOPS = "ABORT_SLIM_TEST|ABORT_SLIM_SUITE|IGNORE_SCRIPT_TEST|IGNORE_ALL_TESTS"
_CAUSES = (
    rf"\A__EXCEPTION__:({_STOPS}):",
    r"message:<<(COULD_NOT_INVOKE_CONSTRUCTOR) ",
    # FitNesse forgives an optional call only for what its first message holds.
    r"\A(?:(?!>>).)*?message:<<(NO_METHOD_IN_CLASS|NO_INSTANCE|MALFORMED_INSTRUCTION) ",
    r"(NO_CONVERTER_FOR_ARGUMENT_NUMBER|NO_CLASS) ",
    r"message:<<(probe failed)>>",
    r"message:<<(Can't convert .*? to (?:integer|long|double|date|enum|boolean|character|map))",
)


def java_command() -> list[str]:
    options = [*QUICK_START, "-Duser.timezone=UTC"]
    return java_server_command(java_classes(FOLDER / "java"), options=options)


def java_version() -> int:
    banner = subprocess.run(["java", "--version"], capture_output=True, text=True, check=True)
    return int(re.findall(r"\d+", banner.stdout)[0])


def bridge_command(language: str) -> list[str]:
    return [str(BINARY), f"--{language}", str(FOLDER / language)]


def comparable(result: Any) -> Any:
    """A result as it is, but an exception by its cause alone: wording and traces may differ."""
    if not isinstance(result, str):
        return result
    if result.startswith("Unable to evaluate: "):
        return result.partition("; ")[0]
    if not result.startswith("__EXCEPTION__:"):
        return result
    causes = (re.search(pattern, result, re.DOTALL) for pattern in _CAUSES)
    cause = next((found[1] for found in causes if found), "other")
    return "! " + re.sub(" to long$", " to integer", cause)


def matches(reply: Any, expected: Any) -> bool:
    if expected == REFUSED:
        return isinstance(reply, str) and reply.startswith("! Can't convert ")
    return bool(reply == expected)


def in_batches(instructions: Sequence[Instruction], size: int) -> Iterable[Batch]:
    return (instructions[start : start + size] for start in range(0, len(instructions), size))
