"""Stands between FitNesse and a server on pipes, and keeps each request and reply.

Usage: recorder.py FOLDER COMMAND...
"""

import subprocess
import sys
import tempfile

from tests.support.slim import frame, read_frame


def main(folder: str, *command: str) -> None:
    client = sys.stdout.buffer
    with (
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server,
        tempfile.NamedTemporaryFile(dir=folder, delete=False) as recording,
    ):
        assert server.stdin and server.stdout
        reply = server.stdout.readline()
        while True:
            client.write(reply)
            client.flush()
            request = frame(read_frame(sys.stdin.buffer).decode())
            server.stdin.write(request)
            server.stdin.flush()
            if request == frame("bye"):
                return
            reply = frame(read_frame(server.stdout).decode())
            recording.write(request + reply)


if __name__ == "__main__":
    main(*sys.argv[1:])
