"""A SLiM server that answers every call with nonsense, to show that a suite can fail."""

import socket
import sys

from slim import GREETING, decode, encode, frame, read_frame


def serve(requests, replies):
    replies.write(GREETING)
    replies.flush()
    while (request := read_frame(requests).decode()) != "bye":
        results = [
            [identifier, "nonsense" if verb.startswith("call") else "OK"]
            for identifier, verb, *_ in decode(request)
        ]
        replies.write(frame(encode(results)))
        replies.flush()


if __name__ == "__main__":
    port = int(sys.argv[-1])
    if port == 1:
        serve(sys.stdin.buffer, sys.stdout.buffer)
    else:
        connection, _ = socket.create_server(("127.0.0.1", port)).accept()
        serve(connection.makefile("rb"), connection.makefile("wb"))
