"""The front end in unusual surroundings."""

import os
import signal
import subprocess
import time

import pytest
from support.slim import BINARY, Client, message
from support.workers import SERVING

MEGABYTE = "~" * 999 + "\n"
MEGABYTE *= 1000


@pytest.mark.parametrize("language", ["python"])
def test_nothing_is_lost_on_descriptors_that_are_not_blocking(language):
    (their_input, requests), (replies, their_output), (log, their_log) = (os.pipe() for _ in "123")
    theirs = {"stdin": their_input, "stdout": their_output, "stderr": their_log}
    for descriptor in theirs.values():
        os.set_blocking(descriptor, False)
    with subprocess.Popen([BINARY, *SERVING[language]], **theirs), open(log, "rb") as log:
        for descriptor in theirs.values():
            os.close(descriptor)
        client = Client(open(replies, "rb"), open(requests, "wb")).greeted()
        client.send(
            ["make", "t", "Trouble"],
            ["call", "t", "say", MEGABYTE],
            ["call", "t", "mirror", MEGABYTE],
        )
        time.sleep(0.3)
        remaining = 2 * MEGABYTE.count("~")
        while remaining > 0:
            remaining -= log.read1(1 << 16).count(b"~")
        time.sleep(0.1)
        assert (client.receive()[2], remaining) == (MEGABYTE, 0)
        client.disconnect()


def test_a_program_that_shares_a_pipe_with_node_loses_nothing(trouble):
    server = trouble()
    node = 'node -e \'console.log("up"); console.error("up"); setTimeout(() => {}, 6e4)\' &'
    server.call("t", "run", f"{node} sleep 0.1")
    while server.log.count("up") < 2:
        time.sleep(0.01)
    flood = "head -c 1000000 /dev/zero | tr '\\0' '~'"
    assert server.call("t", "run", f"{flood} && {flood} >&2") == "0"
    assert server.log.count("~") == 2_000_000


@pytest.mark.parametrize("language", ["python", "perl"])
def test_an_inherited_order_to_ignore_children_hides_no_status(bridge, language):
    def start():
        ignore = lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # noqa: E731
        server = bridge(*SERVING[language], preexec_fn=ignore)
        assert server.batch(["make", "t", "Trouble"], ["call", "t", "run", "exit 3"])[1] != "0"
        return server

    healthy = start()
    assert healthy.bye() == 0 and healthy.log == ""
    assert "killed by SIGSEGV" in message(start().call("t", "crash", "segfault"))
