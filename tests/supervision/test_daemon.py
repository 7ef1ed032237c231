"""`-d`: many sessions, each with workers of its own."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support.processes import eventually
from support.slim import Client, message
from support.workers import SERVING

MAKE, COUNT = ["make", "t", "Trouble"], ["call", "t", "count"]


@pytest.fixture
def daemon(bridge, family):
    def start(language, *flags):
        return bridge(*SERVING[language], "-d", *flags, transport="tcp", env=family.environment)

    return start


def connect_to(server):
    return Client.connect(server.port).greeted()


def test_100_sessions_at_once_have_state_of_their_own(daemon, family, language):
    server = daemon(language)
    clients = [connect_to(server) for _ in range(100)]

    def begin(number):
        return clients[number].batch(MAKE, ["assign", "n", f"{number}"], *[COUNT] * number)[0]

    with ThreadPoolExecutor(100) as pool:
        assert set(pool.map(begin, range(100))) == {"OK"}
    for number, client in enumerate(clients):
        assert client.batch(["call", "t", "mirror", "$n"], COUNT) == [f"{number}", f"{number + 1}"]
        client.disconnect()
    assert eventually(lambda: family.members() == [server.process.pid])


def test_clients_that_leave_mid_call_leave_nothing_behind(daemon, family, language):
    server = daemon(language)
    for sessions in range(1, 21):
        client = connect_to(server)
        assert client.batch(MAKE, COUNT) == ["OK", "1"]
        client.send(["call", "t", "startChild"], ["call", "t", "hang", "sleep"])
        assert eventually(lambda sessions=sessions: server.log.count("hanging") == sessions)
        client.disconnect()
    assert eventually(lambda: family.members() == [server.process.pid], 3)


def test_a_session_past_the_cap_is_refused_until_another_ends(daemon):
    server = daemon("python", "--max-sessions", "1")
    assert server.make("t", "Trouble") == "OK"
    (refusal,) = connect_to(server).batch(MAKE, COUNT)
    assert "ABORT_SLIM_SUITE" in refusal and "limit of 1 sessions" in message(refusal)
    server.write(b"000003:bye")
    assert server.reader.read() == b""
    assert connect_to(server).batch(MAKE, COUNT) == ["OK", "1"]


def test_connections_that_stall_inside_a_frame_keep_nobody_out(daemon):
    server = daemon("python", "--max-sessions", "1")
    stalled = []
    for _ in range(300):
        stalled.append(connect_to(server))
        stalled[-1].write(b"000100:[0")
    assert connect_to(server).batch(MAKE, COUNT) == ["OK", "1"]


def test_a_session_that_stalls_inside_a_frame_gives_up_its_place(daemon):
    server = daemon("python", "--max-sessions", "1")
    assert server.make("t", "Trouble") == "OK"
    server.write(b"000100:[0")
    assert server.reader.read() == b""
    assert connect_to(server).batch(MAKE, COUNT) == ["OK", "1"]
    assert eventually(lambda: "stalled inside a frame" in server.log)


def test_a_broken_frame_closes_that_session_alone(daemon):
    server = daemon("python")
    assert server.batch(MAKE, COUNT) == ["OK", "1"]
    other = connect_to(server)
    other.write(b"x")
    assert other.reader.read() == b""
    assert server.batch(COUNT) == ["2"]


def test_a_silent_connection_is_probed_by_keepalive(daemon):
    server = daemon("python")
    assert server.make("t", "Trouble") == "OK"

    def timers():
        rows = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
        ours = [row for row in rows if row[1].endswith(f":{server.port:04X}") and row[3] == "01"]
        return [row[5][:2] for row in ours]

    assert eventually(lambda: timers() == ["02"])
