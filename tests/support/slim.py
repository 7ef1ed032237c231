"""A SLiM client, written apart from the server so that it can judge it."""

import errno
import os
import random
import re
import socket
import subprocess
import tempfile
import time
from collections import deque
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("SLIM_BRIDGE_BINARY", ROOT / "target/debug/slim-bridge"))
GREETING = b"Slim -- V0.5\n"
VOID = "/__VOID__/"

# Below the range from which the system gives ports to clients, and to servers that ask for any.
_PORTS = range(20000, 32768)

# Older reservations are given up to save descriptors. Their servers have long had their ports.
_MOST_RESERVATIONS = 100
_reservations = deque()


def encode(items):
    texts = [item if isinstance(item, str) else encode(item) for item in items]
    cells = (f"{len(text.encode('utf-16-le')) // 2:06}:{text}:" for text in texts)
    return f"[{len(texts):06}:{''.join(cells)}]"


def decode(text):
    return _decode_units(text.encode("utf-16-le"))


def _decode_units(units):
    def length_at(position):
        digits = re.match(r"(\d{6,}):", units[position : position + 40].decode("latin-1")[::2])
        if not digits:
            raise ValueError("no length")
        return int(digits[1]), position + 2 * digits.end()

    if not units.startswith(b"[\0"):
        raise ValueError("no list")
    count, position = length_at(2)
    items = []
    for _ in range(count):
        length, position = length_at(position)
        item = units[position : position + 2 * length]
        position += 2 * length + 2
        try:
            items.append(_decode_units(item))
        except ValueError:
            items.append(item.decode("utf-16-le"))
    if units[position:] != b"]\0":
        raise ValueError("no end of list")
    return items


def frame(text):
    body = text.encode()
    return b"%06d:%s" % (len(body), body)


def read_frame(stream):
    """The next frame's bytes; EOFError if the server has gone."""
    prefix = stream.read(7)
    while not prefix.endswith(b":"):
        digit = stream.read(1)
        if not digit:
            raise EOFError(f"the server closed the connection after {prefix!r}")
        prefix += digit
    return stream.read(int(prefix[:-1]))


def message(result):
    """The part of an exception that FitNesse shows in the cell."""
    assert isinstance(result, str) and result.startswith("__EXCEPTION__:"), result
    return re.search(r"message:<<(.*?)>>(?!>)", result, re.DOTALL)[1]


def hash_table(*pairs, **entries) -> str:
    """What the wiki makes of `!{key:value}`, if both are HTML."""
    if not pairs and not entries:
        return '<table class="hash_table"/>'
    row = '\t<tr class="hash_row">\n\t\t<td class="hash_key">%s</td>\n'
    row += '\t\t<td class="hash_value">%s</td>\n\t</tr>\n'
    rows = "".join(row % entry for entry in (*pairs, *entries.items()))
    return f'<table class="hash_table">\n{rows}</table>'


def free_port():
    """A TCP port that neither the system nor another test process will give out.

    The reservation is the UDP port of the same number, which only one process can hold.
    """
    while True:
        address = ("127.0.0.1", random.SystemRandom().choice(_PORTS))
        reservation = socket.socket(type=socket.SOCK_DGRAM)
        try:
            reservation.bind(address)
            with socket.socket() as probe:
                probe.bind(address)
        except OSError as error:
            reservation.close()
            if error.errno != errno.EADDRINUSE:
                raise
        else:
            _reservations.append(reservation)
            if len(_reservations) > _MOST_RESERVATIONS:
                _reservations.popleft().close()
            return address[1]


class Client:
    """One session, over any pair of byte streams."""

    def __init__(self, reader, writer, connection=None):
        self.reader, self.writer, self.connection = reader, writer, connection

    @classmethod
    def connect(cls, port, patience=20):
        deadline = time.monotonic() + patience
        while True:
            try:
                connection = socket.create_connection(("127.0.0.1", port))
            except ConnectionRefusedError:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.002)
            else:
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                return cls(connection.makefile("rb"), connection.makefile("wb"), connection)

    def greeted(self):
        greeting = self.reader.readline()
        assert greeting == GREETING, greeting
        return self

    def write(self, data):
        self.writer.write(data)
        self.writer.flush()

    def send(self, *instructions):
        """Sends instructions, giving each its position as its id."""
        self.write(frame(encode([[str(n), *words] for n, words in enumerate(instructions)])))

    def receive(self):
        """The results of the last `send`, in order. A stop leaves fewer than were asked for."""
        replies = decode(read_frame(self.reader).decode())
        assert [reply[0] for reply in replies] == [str(n) for n in range(len(replies))], replies
        return [reply[1] for reply in replies]

    def batch(self, *instructions):
        self.send(*instructions)
        return self.receive()

    def make(self, instance, class_name, *arguments):
        return self.batch(["make", instance, class_name, *arguments])[0]

    def call(self, instance, method, *arguments):
        return self.batch(["call", instance, method, *arguments])[0]

    def assign(self, symbol, instance, method, *arguments):
        return self.batch(["callAndAssign", symbol, instance, method, *arguments])[0]

    def disconnect(self):
        for stream in (self.writer, self.reader, self.connection):
            try:
                if stream:
                    stream.close()
            except OSError:
                pass  # The server may have gone first.


class Server(Client):
    """A SLiM server process with a session open to it. The port is added to `command`."""

    def __init__(self, command, transport="pipe", **popen_options):
        self._output = tempfile.TemporaryDirectory()
        self._log_path = Path(self._output.name, "log")
        self.port = 1 if transport == "pipe" else free_port()
        with self._log_path.open("ab") as log:
            self.process = subprocess.Popen(
                [*map(str, command), str(self.port)],
                stdin=subprocess.PIPE if transport == "pipe" else subprocess.DEVNULL,
                stdout=subprocess.PIPE if transport == "pipe" else log,
                stderr=log,
                **popen_options,
            )
        if transport == "pipe":
            super().__init__(self.process.stdout, self.process.stdin)
        else:
            client = Client.connect(self.port)
            super().__init__(client.reader, client.writer, client.connection)
        self.greeted()

    @property
    def log(self):
        """All output so far: tunnel records on pipes, stdout and stderr together on TCP."""
        return self._log_path.read_bytes().decode(errors="replace")

    def bye(self):
        """Ends the session as FitNesse does, and gives the exit status."""
        self.write(frame("bye"))
        return self.process.wait(timeout=20)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.disconnect()
        self.process.terminate()
        self.process.wait(timeout=20)
        self._output.cleanup()


class Raises:
    """Equals an exception whose cell shows all these words."""

    def __init__(self, *words):
        self.words = words

    def __eq__(self, result):
        is_exception = isinstance(result, str) and result.startswith("__EXCEPTION__:")
        return is_exception and all(word in message(result) for word in self.words)

    def __repr__(self):
        return f"Raises{self.words}"
