"""Reports exceptions. Half a table's calls may raise, and `traceback` is slow to load and run."""

from __future__ import annotations

import builtins
import os

from .limits import remember
from .startup import SOURCE_FOLDER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, TracebackType
    from typing import Any

HAS_TERMINAL = os.environ.pop("SLIM_BRIDGE_TERMINAL", None) is not None
OPENS_POST_MORTEM = os.environ.pop("SLIM_BRIDGE_DEBUG", None) is not None and HAS_TERMINAL
STOP_WORDS = ("StopSuite", "StopTest", "IgnoreAllTests", "IgnoreScriptTest")
MAX_TEXT = 20_000
MAX_FRAMES = 60
MAX_LINKED_ERRORS = 8

_HIDDEN_FILES = (SOURCE_FOLDER + os.sep, "<frozen importlib")
GROUP: Any = getattr(builtins, "BaseExceptionGroup", ())
_USERS_EXITS = {"KeyboardInterrupt", "BdbQuit", "SystemExit"}
_NO_TERMINAL = (
    "the debugger has no terminal. To debug, run `slim-bridge test --debug PAGE`, or add "
    "`--record FILE` to COMMAND_PATTERN, run the page, and then run `slim-bridge replay FILE`."
)
_reported_load_traces: set[str] = set()


class Interrupted(KeyboardInterrupt):
    """The time limit is up. As a KeyboardInterrupt it passes `except Exception` and asyncio."""


class Refusal(Exception):
    """The front end could not answer a question."""


class ConversionError(Exception):
    """A Python converter did not accept a cell."""


class BackgroundError(Exception):
    """Stands for its cause, which nothing caught. Its text says where that was."""


class LoadError(Exception):
    """Stands for its cause, which was raised while the module in `args` was being imported."""


def report(error: BaseException) -> dict[str, Any]:
    """The fields of a `raised` reply, but for its id."""
    loading = None
    if type(error) is LoadError and error.__cause__ is not None:
        loading, error = error.args[0], error.__cause__
    kind = type(error)
    message = text_of(error)
    trace, location = _section(error, message)
    if error.__cause__ is not None or error.__context__ is not None or isinstance(error, GROUP):
        trace = _with_linked_errors(error, trace)
    if isinstance(error, SystemExit):
        message = f"the fixture called exit({message})"
    stop = _stops[kind] if kind in _stops else stop_of(kind)
    if kind.__name__ in _USERS_EXITS and _is_users_exit(error):
        if HAS_TERMINAL:
            stop = "StopSuite"
        elif kind is not KeyboardInterrupt:
            message = _NO_TERMINAL
    if loading:
        message += f"\nLoading {loading} failed" + (f" at {location}." if location else ".")
        # Every table that needs the module fails alike.
        if trace in _reported_load_traces:
            trace = ""
        _reported_load_traces.add(trace)
    return {
        "type": kind.__name__,
        "message": message,
        "trace": trace if location and trace else None,
        "location": location,
        "stop": stop,
    }


def post_mortem(error: BaseException, raised: dict[str, Any]) -> None:
    """Opens the debugger where a fixture raised. Quitting it stops the suite."""
    if raised["stop"] or not raised["trace"]:
        return
    import pdb

    while type(error) in (LoadError, BackgroundError) and error.__cause__ is not None:
        error = error.__cause__
    entry = error.__traceback__
    while entry and entry.tb_next and entry.tb_frame.f_code.co_filename.startswith(_HIDDEN_FILES):
        entry = entry.tb_next
    print(f"{raised['trace']}\nPost-mortem: `c` goes on with the tests, and `q` ends them.")
    debugger = pdb.Pdb()
    debugger.reset()
    try:
        debugger.interaction(None, entry)
    except SystemExit:
        debugger.quitting = True
    if debugger.quitting:
        raised["stop"] = "StopSuite"


def text_of(error: BaseException) -> str:
    try:
        return str(error)[:MAX_TEXT]
    except Exception:
        return "(its __str__ failed)"


_stops: dict[type, str | None] = {}


def innermost_entry(error: BaseException) -> TracebackType | None:
    entry = error.__traceback__
    while entry is not None and entry.tb_next is not None:
        entry = entry.tb_next
    return entry


def _is_users_exit(error: BaseException) -> bool:
    """Ctrl-C, and `quit` in the debugger, are exceptions after which a table would go on."""
    entry = innermost_entry(error)
    raised_in = entry.tb_frame.f_globals.get("__name__") if entry else None
    return not isinstance(error, SystemExit) or raised_in == "pdb"


def stop_of(kind: type) -> str | None:
    """Its own and its ancestors' names that hold a stop word. The front end picks the stop."""
    names = (base.__name__ for base in kind.__mro__)
    stops = [name for name in names if any(word in name for word in STOP_WORDS)]
    return remember(_stops, kind, " ".join(stops) or None)


def _section(error: BaseException, message: str) -> tuple[str, str | None]:
    """One exception as Python would print it, and its innermost place outside the adapter."""
    lines, location = ["Traceback (most recent call last):\n"], None
    entry: TracebackType | None = error.__traceback__
    while entry is not None:
        code = entry.tb_frame.f_code
        if not code.co_filename.startswith(_HIDDEN_FILES):
            known = _frames.get((id(code), entry.tb_lasti)) or _describe_frame(code, entry)
            lines.append(known[0])
            if known[2] or location is None:
                location = known[1]
        entry = entry.tb_next
    if len(lines) > MAX_FRAMES:
        half = MAX_FRAMES // 2
        lines[half:-half] = [f"  [{len(lines) - 2 * half} more calls]\n"]
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        location = f"{error.filename}:{error.lineno}"
        lines.append(f'  File "{error.filename}", line {error.lineno}\n')
        lines.append(f"    {(error.text or '').strip()[:200]}\n")
    name = type(error).__name__
    lines.append(f"{name}: {message}" if message else name)
    notes = error.__dict__.get("__notes__")  # Not an attribute: its `__getattr__` may raise.
    if type(notes) is list:
        lines += [f"\n{note}"[:MAX_TEXT] for note in notes[:MAX_LINKED_ERRORS]]
    return "".join(lines if location else lines[1:]), location


def _with_linked_errors(error: BaseException, trace: str) -> str:
    """Adds causes, contexts and a group's members, after the error, where no cut loses it."""
    seen, sections = [error], [trace]
    for known in seen:
        links = [("In the group", member) for member in group_members(known)]
        if known.__cause__ is not None:
            links.append(("Caused by", known.__cause__))
        elif known.__context__ is not None and not known.__suppress_context__:
            links.append(("While handling", known.__context__))
        for relation, linked in links:
            if len(seen) <= MAX_LINKED_ERRORS and not any(linked is other for other in seen):
                seen.append(linked)
                sections.append(f"{relation}:\n{_section(linked, text_of(linked))[0]}")
    return "\n\n".join(sections)[:MAX_TEXT]


def group_members(error: Any) -> tuple[BaseException, ...]:
    return tuple(error.exceptions) if isinstance(error, GROUP) else ()


# A frame's text, its location, whether it is the user's own, and the code whose id is in the key.
_frames: dict[tuple[int, int], tuple[str, str, bool, CodeType]] = {}
_STANDARD_FILES = (os.path.dirname(os.__file__) + os.sep, "<")


def is_users_file(path: str) -> bool:
    return not path.startswith(_STANDARD_FILES) and "-packages" + os.sep not in path


def _describe_frame(code: CodeType, entry: TracebackType) -> tuple[str, str, bool, CodeType]:
    from .source import lines_of

    path, number = code.co_filename, entry.tb_lineno or 0
    text = f'  File "{path}", line {number}, in {code.co_name}\n'
    for line in lines_of(path)[number - 1 : number]:
        text += f"    {line.decode('utf-8-sig', 'replace').strip()[:200]}\n"
    described = (text, f"{path}:{number}", is_users_file(path), code)
    return remember(_frames, (id(code), entry.tb_lasti), described)
