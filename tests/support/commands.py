"""Runs slim-bridge's commands for people: captured, or at a terminal."""

import os
import pty
import select
import subprocess
import sys
import time

from support.slim import BINARY


def at_terminal(*command, descriptor=0):
    """Wraps the command so that the descriptor becomes its terminal. Start it in a new session."""
    launcher = (
        f"import fcntl, os, signal, sys, termios; fcntl.ioctl({descriptor}, termios.TIOCSCTTY, 0);"
        "signal.signal(signal.SIGINT, signal.SIG_DFL); os.execv(sys.argv[1], sys.argv[1:])"
    )
    return [sys.executable, "-c", launcher, *command]


def slim_bridge(*words, **options):
    return subprocess.run(
        [BINARY, *words], stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", **options
    )


class Terminal:
    """slim-bridge on a pseudo-terminal, with the test as the person at it."""

    def __init__(self, *words, kind="dumb", environment=os.environ):
        self._keyboard, screen = pty.openpty()
        self._unread = b""
        self.process = subprocess.Popen(
            at_terminal(BINARY, *words),
            stdin=screen,
            stdout=screen,
            stderr=screen,
            start_new_session=True,
            env={**environment, "TERM": kind},
        )
        os.close(screen)

    def type(self, keys):
        os.write(self._keyboard, keys.encode())

    def expect(self, text, repeating=""):
        """Gives what came before the text, typing `repeating` after each second of silence."""
        deadline = time.monotonic() + 60
        while text.encode() not in self._unread:
            ready, _, _ = select.select([self._keyboard], [], [], 1)
            assert time.monotonic() < deadline, f"no {text!r} in {self._unread!r}"
            if not ready:
                self.type(repeating)
                continue
            try:
                self._unread += os.read(self._keyboard, 4096)
            except OSError:
                raise AssertionError(f"it ended with no {text!r} in {self._unread!r}") from None
        before, _, self._unread = self._unread.partition(text.encode())
        return before.decode(errors="replace")

    def status(self):
        return self.process.wait(timeout=30)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        os.close(self._keyboard)
        self.process.kill()
        self.process.wait()
