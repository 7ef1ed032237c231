"""All that a fixture writes reaches the log, before its table's reply."""

import os
import pty
import select
import subprocess
import time

import psutil
import pytest
from support.commands import at_terminal
from support.processes import eventually, peak_memory
from support.slim import BINARY, Client, Server
from support.workers import SERVING


def logged(server):
    """The lines of the log, without the tags that the tunnel must have added."""
    lines = server.log.split("\n")[:-1]
    if server.port != 1:
        return lines
    assert all(line.startswith(("SOUT.:", "SERR.:")) and "\r" not in line for line in lines)
    return [line[6:] for line in lines]


def test_both_streams_arrive_before_the_reply(trouble, transport):
    server = trouble()
    tags = ("SOUT.:", "SERR.:") if transport == "pipe" else ("", "")
    for round_number in range(20):
        server.call("t", "say", f"line {round_number}")
        expected = [f"{tags[0]}line {round_number}", f"{tags[1]}LINE {round_number}"]
        assert sorted(server.log.splitlines()[-2:]) == sorted(expected)


def test_a_child_cannot_harm_the_protocol_or_forge_a_record(trouble, transport):
    server = trouble()
    script = r"printf '000003:bye\nSOUT\n\377\376\rSERR.:x\n'"
    assert server.batch(["call", "t", "run", script], ["call", "t", "count"]) == ["0", "1"]
    invalid = ["\ufffd\ufffd", "SERR.:x"] if transport == "pipe" else ["\ufffd\ufffd\rSERR.:x"]
    assert logged(server) == ["000003:bye", "SOUT", *invalid]


def test_an_unfinished_line_is_not_held_back(trouble, transport):
    server = trouble()
    server.call("t", "run", "printf unfinished")
    assert "unfinished" in server.log


def test_background_output_arrives_between_tables(trouble):
    server = trouble()
    server.call("t", "sayLater", "later")
    assert eventually(lambda: "later" in server.log)


@pytest.fixture
def unread_log(language, family):
    """A server's process and a client. The log is a pipe, which the test reads at its own pace."""
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    command = [BINARY, *SERVING[language]]
    with subprocess.Popen(command, env=family.environment, **pipes) as process:
        yield process, Client(process.stdout, process.stdin).greeted()
        process.kill()
    assert family.is_gone_within(10), family.members()


def test_a_background_writer_that_never_pauses_does_not_hold_up_replies(unread_log, family):
    process, client = unread_log

    def read_some_log_and_look_for_the_reply():
        assert process.stderr.read1(1 << 18)
        return select.select([process.stdout], [], [], 0)[0]

    def call(*words):
        client.send(["call", "t", *words])
        # The log is read more slowly than it is written, so the worker's pipe is never empty.
        assert eventually(read_some_log_and_look_for_the_reply)
        return client.receive()[0]

    assert client.make("t", "Trouble") == "OK"
    call("run", "yes $(printf %01000d 0) &")
    assert [call("count") for _ in range(3)] == list("123")
    assert "yes" in [psutil.Process(pid).name() for pid in family.members()]


def test_stdin_is_empty(trouble, transport):
    assert trouble().call("t", "readInput") == "<>"


@pytest.mark.parametrize(
    ("language", "source", "size"),
    [
        ("python", "yes $(printf %0999d 0) | tr 0 x", 1 << 30),
        *((language, "tr '\\0' x </dev/zero", 1 << 26) for language in SERVING),
    ],
)
def test_a_flood_reaches_a_slow_reader_whole_in_bounded_memory(unread_log, source, size):
    process, client = unread_log
    client.send(
        ["make", "t", "Trouble"], ["call", "t", "run", f"{{ {source}; }} 2>&- | head -c {size}"]
    )
    time.sleep(0.5)
    remaining = size - (size // 1000 if "yes" in source else 0)
    while remaining > 0:
        chunk = process.stderr.read1(1 << 20)
        assert chunk, f"the log ended {remaining} bytes early"
        remaining -= chunk.count(b"x")
    assert (client.receive(), remaining) == (["OK", "0"], 0)
    assert peak_memory(process.pid) < 32 << 20


def test_a_prompt_for_the_terminal_fails_and_does_not_hang(language):
    """As when FitNesse was started from a shell, and a fixture's `ssh` wants a password."""
    keyboard, screen = pty.openpty()
    command = at_terminal(BINARY, *SERVING[language], "-s", "5", descriptor=screen)
    with Server(command, pass_fds=[screen], start_new_session=True) as server:
        asking = ["call", "t", "run", "(read answer </dev/tty) || echo no terminal"]
        assert server.batch(["make", "t", "Trouble"], asking) == ["OK", "0"]
        assert "no terminal" in server.log
    os.close(keyboard)
    os.close(screen)
