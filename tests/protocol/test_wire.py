"""Frames and lists, sound and broken, on both transports."""

import os
import socket

import pytest
from support.processes import cap_memory_and_time, peak_memory
from support.slim import encode, frame, message, read_frame
from support.workers import SERVING

SAY = ["1", "call", "t", "say", "it ran"]
SOUND = encode([SAY])


def nested(depth):
    return "x" if depth == 0 else [nested(depth - 1)]


@pytest.fixture
def server(bridge, transport):
    environment = {**os.environ, "LANG": "C", "LC_ALL": "C"}
    options = {"transport": transport, "env": environment, "preexec_fn": cap_memory_and_time}
    server = bridge(*SERVING["python"], **options)
    assert server.make("t", "Trouble") == "OK"
    return server


def finish_sending(server):
    if server.connection:
        server.connection.shutdown(socket.SHUT_WR)
    else:
        server.writer.close()


def test_an_empty_batch_gets_an_empty_reply(server):
    server.write(b"000009:[000000:]")
    assert read_frame(server.reader) == b"[000000:]"


def test_frames_count_bytes_and_items_count_utf16_units(server):
    server.send(["call", "t", "mirror", "æ😀"])
    assert read_frame(server.reader).decode() == "[000001:000029:[000002:000001:0:000003:æ😀:]:]"


@pytest.mark.parametrize(
    "text",
    ["안녕", "[a, b]", "[000001:", "[000001:000009:a:]", "é" * 1_000_001],
    ids=lambda text: text[:20],
)
def test_text_is_unchanged_even_if_it_looks_like_a_list(server, text):
    assert server.call("t", "mirror", text) == text


def test_a_frame_may_arrive_byte_by_byte_with_a_long_prefix(server):
    for byte in b"0" * 26 + frame(encode([["0", "call", "t", "mirror", "æ"]])):
        server.write(bytes([byte]))
    assert server.receive() == ["æ"]


def test_lists_may_nest_128_deep(server):
    assert server.call("t", "mirror", nested(126)) == "[" * 126 + "x" + "]" * 126


@pytest.mark.parametrize(
    "words", [[], ["dance"], ["call", "t"], ["make", ["t"], "Trouble"], ["dance", "x" * 100_000]]
)
def test_a_malformed_instruction_gets_a_bounded_error_and_the_table_goes_on(server, words):
    error, after = server.batch(words, ["call", "t", "count"])
    assert message(error).startswith("MALFORMED_INSTRUCTION [0") and len(error) < 500
    assert after == "1"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"GET / HTTP/1.1", "bad length prefix"),
        (b"12:[000000:]", "bad length prefix"),
        (b"0" * 33, "more than 32 digits"),
        (b"67108865:", "over the limit of 67108864"),
        (b"9" * 32 + b":", "over the limit"),
        (frame(SOUND).replace(b"ran", b"r\xffn"), "invalid UTF-8"),
        (frame(SOUND.replace("[000001", "[000002", 1)), "corrupt list"),
        (frame("[999999999999:]"), "corrupt list"),
        (frame(SOUND + "x"), "trailing data"),
        (frame(encode([SAY, ["2", "assign", "x", nested(127)]])), "more than 128 deep"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_nothing_of_a_broken_frame_executes_and_one_line_says_why(server, data, cause):
    server.write(data)
    assert server.process.wait(timeout=20) != 0
    (line,) = server.log.splitlines()
    assert cause in line and line.startswith("SERR") == (server.port == 1)


@pytest.mark.parametrize("kept", [3, -1])
def test_a_truncated_frame_does_not_execute(server, kept):
    server.write(frame(SOUND)[:kept])
    finish_sending(server)
    assert server.process.wait(timeout=20) != 0
    assert "truncated frame" in server.log and "it ran" not in server.log


def test_a_client_that_has_finished_sending_still_gets_its_replies(server):
    server.send(["call", "t", "nap", "0.2"])
    server.send(["call", "t", "nap", "0.2"])
    finish_sending(server)
    assert [server.receive(), server.receive()] == [["rested"], ["rested"]]
    assert (server.process.wait(timeout=20), server.log) == (0, "")


def test_a_frame_near_the_limit_takes_under_six_times_its_size(server):
    text = "x" * (60 << 20)
    assert server.call("t", "mirror", text) == text
    assert peak_memory(server.process.pid) < 6 * len(text)


def test_the_frame_limit_can_be_set(bridge):
    server = bridge("--max-frame-bytes", "100")
    assert server.batch(["import", "x" * 40]) == ["OK"]
    server.send(["import", "x" * 80])
    assert server.process.wait(timeout=20) != 0
    assert "raise --max-frame-bytes" in server.log


def test_a_table_of_many_small_cells_takes_under_six_times_its_size(box):
    table = [["x"] * 10] * 200_000
    assert box.call("box", "kind", table) == "list"
    assert peak_memory(box.process.pid) < 6 * len(encode(table))
