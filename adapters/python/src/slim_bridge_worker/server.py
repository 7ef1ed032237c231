"""Serves the front end's requests: runs, step by step, and the questions that steps ask."""

from __future__ import annotations

import errno
import os
import sys
from _thread import RLock, get_ident
from time import perf_counter  # Bound now, as a fixture may mock it.

from slim_bridge import _state

from . import arguments as decoding
from . import background, handlers, output
from .awaiting import PENDING, awaited
from .channel import LENGTHS, Channel, pack, pack_leniently, pack_quickly
from .failures import OPENS_POST_MORTEM, Interrupted, Refusal, post_mortem
from .lifetimes import needs_entering
from .limits import MAX_MESSAGE_BYTES, remember, too_large
from .shortcuts import LEAST_STEPS, shortcut_to, shortcuts

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal
    from typing import Any

    from .rules import Rules
else:
    import _signal as signal  # `signal` imports `enum`.

PROTOCOL = 1
FEATURES = ["interrupt", "quick", "seek", "survey"]
_NEVER_PENDING = {type(None), list, dict, tuple}
_MISSING = object()
_BARE_NIL = pack(None)
_SLOW = pack({"slow": None})
# The reply's start. Packing a map would cost as much as all the rest.
_RETURNED = pack({"returned": None})[:-1]


def serve(rules: Rules) -> None:
    del sys.argv[1:]  # They are not for a fixture's argparse.
    server = Server(rules)
    _state.symbols = decoding.SessionSymbols(server.ask, rules)
    signal.signal(signal.SIGUSR2, server.interrupt)
    handlers.guard(server.absorb)
    os.register_at_fork(after_in_child=server.note_fork)
    hello = {"protocol": PROTOCOL, "language": "Python", "features": FEATURES, "pid": os.getpid()}
    try:
        server.channel.send(pack({"hello": hello}))
        while True:
            server.handle(*server.channel.receive())
    except (EOFError, BrokenPipeError, KeyboardInterrupt):
        if server.is_child:
            raise
    except OSError as failure:
        if server.is_child or failure.errno != errno.EBADF:
            raise
        output.log(
            "A fixture closed the descriptors on which the worker talks to slim-bridge. "
            "Close only those that the fixture opened."
        )
        sys.exit(1)
    finally:
        server.is_serving = False
    for error in rules.lifetimes.end_session():
        raised = rules.report(error)
        print(f"A clean-up failed:\n{raised['trace'] or raised['message']}", file=sys.stderr)


class Server:
    def __init__(self, rules: Rules) -> None:
        self.channel = Channel(rules.unpack)
        self.is_child = False
        self.is_serving = True
        self._unbuffered = output.prepare(sys.stdout), output.prepare(sys.stderr)
        self._rules = rules
        self._objects = rules.members.objects
        # Of the classes whose instances are ready as they are made.
        self._class_names: dict[type, str] = {}
        # True while a request's own work goes on: only then may it ask, or be interrupted.
        self._working = False
        self._cleaning_up = False
        self._watches_children = False
        # Set by a question, a fork or a first call, so that a step has only one flag to test.
        self._must_write = False
        self._asked = False
        self._asking_thread: int | None = None
        # What a signal handler raised while its thread waited for an answer.
        self._postponed: list[BaseException] = []
        self._ask_lock = RLock()

    def handle(self, name: str, request: Any) -> None:
        if name == "run":
            self._run(request)
            return
        try:
            try:
                self._working = True
                body = self._reply_to(name, request)
            finally:
                self._working = False
        except BaseException as error:
            body, _ = self._raised(request["id"], error)
        self._end_request()
        output.flush()
        self.channel.send(body)

    def _reply_to(self, name: str, request: Any) -> bytes:
        if name == "show":
            handle = request["handle"]
            value = self._rules.results.show(self._objects[handle], handle, request.get("items"))
            return _within_limit(pack({"returned": (request["id"], value, None)}))
        from . import descriptions

        members = self._rules.members
        if name == "describe":
            reply, content = "described", descriptions.describe(members, *request["place"])
        elif name == "seek":
            from .seeking import seek

            reply, content = "sought", seek(members, **request["method"])
        else:
            reply, content = "surveyed", descriptions.survey(members)
        return _within_limit(pack_leniently({reply: {"id": request["id"], **content}}))

    def _run(self, run: Any) -> None:
        """Each further Python call would add a tenth to a step's cost, so few are made."""
        objects, find, plain = self._objects, self._rules.members.find, self._rules.results.plain
        lookups, steps, quick = run["lookups"], run["steps"], run.get("quick")
        channel, (stdout, stderr) = self.channel, self._unbuffered
        hold, held_span, background_errors = channel.hold, channel.span, background.errors
        channel.lingers = "linger" in run
        shortcuts.clear()
        if quick:
            self._watch_children()
            step_began = perf_counter()
        if released := run["release"]:
            self._release(released)
        last_id = steps[-1][0] if steps else None
        takes_shortcuts = len(steps) > LEAST_STEPS * len(lookups)
        for step_id, lookup, arguments, simple, keep in steps:
            ends = step_id == last_id
            try:
                try:
                    self._working = True
                    function = None
                    if simple and lookup in shortcuts:
                        holder, cls, name, member, lacking, method, call = shortcuts[lookup]
                        if (
                            type(holder) is cls
                            and name not in holder.__dict__
                            and getattr(cls, name, None) is member
                        ):
                            function = method
                            if lacking:
                                for namespace, earlier in lacking:
                                    if earlier in namespace or earlier in holder.__dict__:
                                        function = None
                    if function is not None:
                        result = function(*arguments)
                    else:
                        places, names, signature, _, required = lookups[lookup]
                        function, call = find(places, names, len(arguments))
                        if call is None:
                            result = _MISSING
                        else:
                            if not call.tried:  # Only a write shows that it closed our descriptors.
                                call.tried = self._must_write = True
                            if signature != call.signature or not simple:
                                arguments = decoding.prepare(
                                    arguments, signature, call, objects, self.ask
                                )
                            elif takes_shortcuts and lookup not in shortcuts:
                                holder = objects[places[0][1]] if places[0][0] == "object" else None
                                shortcuts[lookup] = shortcut_to(function, call, holder, names)
                            if call.keywords:
                                result = call.with_keywords(function, arguments)
                            else:
                                result = function(*arguments)
                    if type(result) is str and not (ends or keep) and str in plain:
                        body = pack_quickly(result)
                    elif result is None and not (ends or keep) and call.none_value is None:
                        body = _BARE_NIL
                    elif result is _MISSING:
                        body = pack_quickly({"missing": step_id})
                        ends = ends or required or keep is not None
                    else:
                        result, body = self._returned(
                            step_id, lookups[lookup], keep, function, call, result
                        )
                    if background_errors and result is not _MISSING:
                        raise background_errors.pop()
                    if (size := len(body)) > MAX_MESSAGE_BYTES:
                        raise too_large()
                    if keep and result is not _MISSING:
                        objects[keep] = result
                finally:
                    self._working = False
                    # What nothing else refers to dies with its step, whatever the run's length.
                    function = arguments = result = None
            except BaseException as error:
                body, stops = self._raised(step_id, error)
                size, ends = len(body), ends or stops or keep is not None
            if must_write := self._must_write:
                ends = self._end_request() or ends
            if sys.stdout is not stdout or sys.stderr is not stderr:
                output.flush()
            if quick:
                now = perf_counter()
                if now - step_began > quick:
                    channel.send(_SLOW)
                    ends = True
                step_began = now
            if not (ends or must_write):
                try:
                    held_span[1] += hold(LENGTHS[size] + body)
                    continue
                except (IndexError, ValueError):  # There is no room.
                    pass
            channel.send(body)
            if ends:
                break
        shortcuts.clear()
        holder = method = None  # An exception that a fixture has stored keeps this frame.

    def _watch_children(self) -> None:
        if "subprocess" in sys.modules and not self._watches_children:
            from .children import keep_apart

            self._watches_children = keep_apart()

    def _release(self, handles: list[int]) -> None:
        if declared_types := self._rules.results.declared_types:
            for handle in handles:
                declared_types.pop(handle, None)
        if self._rules.lifetimes.release(handles):
            self._clean_up()

    def _returned(
        self, step_id: int, lookup: Any, keep: int | None, function: Any, call: Any, result: Any
    ) -> tuple[object, bytes]:
        """The object to keep, and the reply."""
        value, class_name, results = result, None, self._rules.results
        places, _, _, purpose, _ = lookup
        if purpose == "make":
            value, class_name = None, self._class_names.get(type(result))
            if class_name is None:
                result, class_name = self._begin(result)
        elif result is None and keep is None:
            value = call.none_value
        elif result is None or type(result) not in results.plain:
            if type(result) not in _NEVER_PENDING:
                result = self._completed(result, function, places)
            result, value, class_name = results.encode(result, call, purpose, keep, self.ask)
        try:
            return result, _RETURNED + pack_quickly((step_id, value, class_name))
        except OverflowError:
            return result, pack({"returned": (step_id, value, class_name)})

    def _begin(self, made: object) -> tuple[object, str]:
        """The fixture, and its class's name."""
        if self._rules.lifetimes.needs_begin(type(made)):
            fixture = self._rules.lifetimes.begin(made)
            return fixture, self._rules.results.class_name(fixture)
        return made, remember(self._class_names, type(made), self._rules.results.class_name(made))

    def _completed(self, result: Any, function: Any, places: Any) -> Any:
        """What a result comes to, once it is awaited or entered."""
        if isinstance(result, PENDING):
            result = awaited(result)
        if not (needs_entering(result) and self._rules.lifetimes.enters_contexts):
            return result
        members = self._rules.members
        fixtures = [self._objects[target] for kind, target in places if type(target) is int]
        holder = getattr(function, "__self__", None)
        owners = (it for it in fixtures if holder is it or holder is members.system_under_test(it))
        return self._rules.lifetimes.enter(result, next(owners, (fixtures or [None])[0]))

    def _clean_up(self) -> None:
        self._working = self._cleaning_up = True
        try:
            failures = self._rules.lifetimes.clean_up()
        except Interrupted as error:
            failures = [error]
        finally:
            self._working = self._cleaning_up = False
        while failures:
            raised = {**self._rules.report(failures.pop(0)), "id": 0}
            self.channel.send(pack_leniently({"clean_up_failed": raised}))

    def _raised(self, request_id: int, error: BaseException) -> tuple[bytes, bool]:
        """The reply, and whether it stops the test."""
        if self.is_child:
            raise error
        raised = self._rules.report(error)
        if OPENS_POST_MORTEM:
            post_mortem(error, raised)
        raised["id"] = request_id
        return pack_leniently({"raised": raised}), raised["stop"] is not None

    def _end_request(self) -> bool:
        """Tells whether the request asked anything, once a thread that is asking has its answer."""
        if self.is_child:
            sys.exit()  # It has come to the end of the fixture's code.
        with self._ask_lock:
            asked, self._asked, self._must_write = self._asked, False, False
        return asked

    def ask(self, question: str, content: object) -> Any:
        """The front end's answer, still encoded."""
        if self.is_child:
            raise RuntimeError("a forked process cannot use the session's symbols")
        with self._ask_lock:
            self._must_write = True
            if not self._working or self._cleaning_up:
                raise RuntimeError("symbols can be used only while a table is calling a fixture")
            body = _within_limit(pack({"ask": {question: content}}))
            outer_thread, self._asking_thread = self._asking_thread, get_ident()
            try:
                name, response = self._exchange(body)
            finally:
                self._asking_thread = outer_thread
                self._asked = self._must_write = True
        if self._postponed:
            raise self._postponed.pop()
        if name == "refusal":
            raise Refusal(response)
        return response

    def _exchange(self, question: bytes) -> tuple[str, Any]:
        self.channel.send(question)
        while True:
            name, content = self.channel.receive()
            if name in ("answer", "refusal"):
                return name, content
            # A request in between is work of its own, which an interrupt may end.
            self._asking_thread = None
            self.handle(name, content)
            self._asking_thread = get_ident()
            self._working = True

    def interrupt(self, *_: object) -> None:
        if self._asking_thread == get_ident():
            self._postponed[:] = [Interrupted()]  # Leaving now would leave the answer unread.
        elif self._working:
            self._working = False
            raise Interrupted

    def absorb(self, error: BaseException) -> bool:
        """Deals with what a fixture's signal handler raised, unless fixture code is to get it."""
        if self.is_child or not self.is_serving:
            return False
        if self._asking_thread == get_ident():
            self._postponed = self._postponed or [error]
        elif self._working:
            return False
        else:
            raised = self._rules.report(error)
            text = raised["trace"] or f"{raised['type']}: {raised['message']}"
            output.log(f"A signal handler raised between two calls:\n{text}")
        return True

    def note_fork(self) -> None:
        self.is_child = self._must_write = True


def _within_limit(body: bytes) -> bytes:
    if len(body) > MAX_MESSAGE_BYTES:
        raise too_large()
    return body
