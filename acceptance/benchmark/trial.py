"""Starts a server, sends it a script against the clock, and then checks the answers."""

from __future__ import annotations

import os
import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import IO, NamedTuple

import psutil

from acceptance.benchmark.script import Exchange, Failure, Script
from acceptance.benchmark.servers import Server
from tests.support.slim import frame, free_port, read_frame

# A server that neither replies nor computes for this long is waiting for bytes that will not come.
_HANG_SECONDS = 1.0
TOO_SLOW = "too slow"


class Timing(NamedTuple):
    """In seconds."""

    total: float
    warm: float


class Session:
    """A server's process, and a watchdog that ends it if it hangs or outlasts `limit`."""

    def __init__(self, server: Server, limit: float, log: IO[bytes], stack: ExitStack) -> None:
        self.replies: list[bytes] = []
        self.stopped_as = ""
        on_pipes = server.transport == "pipe"
        self._port = 1 if on_pipes else free_port()
        self._stack = stack
        environment = {**os.environ, **server.environment}
        self.launched = time.perf_counter()
        self._child = stack.enter_context(
            subprocess.Popen(
                [*server.command, str(self._port)],
                stdin=subprocess.PIPE if on_pipes else subprocess.DEVNULL,
                stdout=subprocess.PIPE if on_pipes else log,
                stderr=log,
                env=environment,
            )
        )
        self._finished = threading.Event()
        watchdog = threading.Thread(target=self._watch, args=[limit])
        watchdog.start()
        stack.callback(self._stop)
        stack.callback(watchdog.join)
        stack.callback(self._finished.set)

    def processes(self) -> list[psutil.Process]:
        """The server's own process, then all below it."""
        process = psutil.Process(self._child.pid)
        return [process, *process.children(recursive=True)]

    def connect(self) -> None:
        if self._child.stdout and self._child.stdin:
            self._reader, self._writer = self._child.stdout, self._child.stdin
        else:
            connection = self._stack.enter_context(self._connection())
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._reader = self._stack.enter_context(connection.makefile("rb"))
            self._writer = self._stack.enter_context(connection.makefile("wb"))
        if not self._reader.readline().startswith(b"Slim -- V"):
            raise EOFError("no greeting")

    def send(self, exchanges: Sequence[Exchange]) -> None:
        reader, writer, keep = self._reader, self._writer, self.replies.append
        for exchange in exchanges:
            writer.write(exchange.request)
            writer.flush()
            keep(read_frame(reader))

    def bye(self, wait: bool) -> None:
        self._finished.set()
        self._writer.write(frame("bye"))
        self._writer.flush()
        # perl-slim mode goes on listening, so it never exits.
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(2 if wait else 0)

    def _connection(self) -> socket.socket:
        while self._child.poll() is None:
            connection = socket.socket()
            if connection.connect_ex(("127.0.0.1", self._port)) == 0:
                return connection
            connection.close()
            time.sleep(0.0005)
        raise EOFError("it never listened")

    def _watch(self, limit: float) -> None:
        progress = None
        while not self._finished.wait(min(_HANG_SECONDS, limit)):
            with suppress(psutil.Error):
                processes = self.processes()
                cpu = sum(sum(process.cpu_times()[:4]) for process in processes)
                asleep = all(process.status() == psutil.STATUS_SLEEPING for process in processes)
                before, progress = progress, (len(self.replies), cpu)
                if asleep and before == progress:
                    self.stopped_as = "hangs"
            if time.perf_counter() - self.launched >= limit:
                self.stopped_as = TOO_SLOW
            if self.stopped_as:
                self._stop()
                return

    def _stop(self) -> None:
        self._child.terminate()
        try:
            self._child.wait(3)
        except subprocess.TimeoutExpired:
            self._child.kill()


@contextmanager
def session(server: Server, script: Script, limit: float) -> Iterator[Session]:
    """A greeted session, on which the caller sends `script`. Raises Failure unless all is right."""
    with tempfile.TemporaryFile("a+b") as log:

        def output() -> str:
            log.seek(0)
            return log.read().decode(errors="replace")

        started = None
        try:
            with ExitStack() as stack:
                started = Session(server, limit, log, stack)
                started.connect()
                yield started
                # A peer may hold back what was printed until it exits.
                started.bye(wait=bool(script.printed))
        except (EOFError, OSError, ValueError) as cause:
            if started is None:
                raise
            detail = f"after {len(started.replies)} replies"
            if started.stopped_as:
                raise Failure(started.stopped_as, detail) from cause
            errors = [line for line in output().splitlines() if "Error" in line] or [str(cause)]
            raise Failure("dies", f"{detail}: {errors[-1]:.160}") from cause
        script.check(started.replies, output())


def time_script(server: Server, script: Script, limit: float) -> Timing:
    first, rest = script.exchanges[:1], script.exchanges[1:]
    with session(server, script, limit) as running:
        running.send(first)
        warm = time.perf_counter()
        running.send(rest)
        end = time.perf_counter()
    return Timing(end - running.launched, end - warm)
