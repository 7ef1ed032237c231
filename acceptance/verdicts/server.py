"""The server of both sides, on pipes. It logs its arguments and each frame in $VERDICT_LOG.

It executes nothing, unless it is given `--relay COMMAND...`: a real server then answers.
"""

from __future__ import annotations

import json
import os
import sys
from pathlib import Path

from acceptance.verdicts.answers import Answerer
from tests.support.slim import GREETING, Server, decode, encode, frame, read_frame


def _log(*event: object) -> None:
    with open(os.environ["VERDICT_LOG"], "a", encoding="ascii") as log:
        log.write(json.dumps(event) + "\n")


def _send(data: bytes) -> None:
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()


def main(arguments: list[str]) -> None:
    _log("start", arguments)
    real = Server(arguments[1:-1]) if arguments[0] == "--relay" else None
    answerer = Answerer(json.loads(Path(os.environ["VERDICT_ANSWERS"]).read_text()))
    _send(GREETING)
    try:
        while (text := read_frame(sys.stdin.buffer).decode()) != "bye":
            instructions = decode(text)
            _log("frame", instructions)
            if real:
                real.write(frame(text))
                _send(frame(read_frame(real.reader).decode()))
            else:
                _send(frame(encode(answerer.reply(instructions))))
    except EOFError:
        pass  # A client that gives up says no "bye".
    if real:
        with real:
            real.bye()


if __name__ == "__main__":
    main(sys.argv[1:])
