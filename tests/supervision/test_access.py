"""Who gets in on a TCP port: the users of this machine, and TLS clients."""

import pwd
import signal
import socket
import ssl
import time

import psutil
import pytest
from support.commands import slim_bridge
from support.keys import Keys
from support.machine import Machine
from support.processes import eventually
from support.slim import Client, encode, frame, free_port
from support.workers import SERVING

ROOT, OTHER, THIRD = 0, pwd.getpwnam("daemon").pw_uid, 4321
TLS_ALERT = b"\x15"

# How to start each kind of server, and its flag for an address.
SERVERS = {
    "single": (SERVING["python"], "--bind-address"),
    "daemon": ([*SERVING["python"], "-d"], "--bind-address"),
    "waferslim": (["waferslim"], "--inethost"),
    "perl-slim": (["perl-slim"], "--bind-address"),
}
for_every_server = pytest.mark.parametrize(("words", "bind"), SERVERS.values(), ids=SERVERS)
single_and_daemon = pytest.mark.parametrize("kind", [[], ["-d"]], ids=["single", "daemon"])


@pytest.fixture
def machine():
    with Machine() as machine:
        yield machine


@pytest.fixture
def private():
    """Here even a port that is open to the network can be reached only by the test."""
    with Machine(private_network=True) as machine:
        yield machine


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    return Keys(tmp_path_factory.mktemp("keys"))


def session(connection):
    return Client(connection.makefile("rb"), connection.makefile("wb"), connection).greeted()


def is_served(connection):
    return session(connection).batch(["assign", "x", "1"]) == ["OK"]


def refusal(server, connection):
    """Asks for a fixture, sees that no greeting comes, and gives the log's line."""
    try:
        connection.sendall(frame(encode([["0", "make", "t", "Trouble"]])))
        assert connection.recv(100)[:1] in (b"", TLS_ALERT)
    except (ConnectionError, ssl.SSLError):
        pass
    line = server.stdout.readline()
    assert line.startswith("slim-bridge: refused the client at ")
    assert psutil.Process(server.pid).children() == []
    return line


@for_every_server
def test_another_user_is_refused_and_the_server_waits_on(machine, words, bind):
    server = machine.serve(*words)
    assert "add --allow-user daemon" in refusal(server, machine.connect(server.port, OTHER))
    assert is_served(machine.connect(server.port, ROOT))


@for_every_server
def test_allow_user_adds_just_that_user(machine, words, bind):
    server = machine.serve(*words, "--allow-user", "daemon")
    assert f"user {THIRD}" in refusal(server, machine.connect(server.port, THIRD))
    assert is_served(machine.connect(server.port, OTHER))


def test_our_own_user_root_and_each_allowed_id_get_in(machine):
    server = machine.serve("-d", "--allow-user", "4322", "--allow-user", "4323", user=THIRD)
    assert "user daemon" in refusal(server, machine.connect(server.port, OTHER))
    for user in (THIRD, ROOT, 4322, 4323):
        assert is_served(machine.connect(server.port, user))


@pytest.mark.parametrize(
    ("listener", "target"),
    [
        ("::1", "::1"),
        ("127.0.0.1", "::ffff:127.0.0.1"),
        ("::ffff:127.0.0.1", "127.0.0.1"),
        ("127.0.0.2", "127.0.0.2"),
    ],
)
def test_users_are_told_apart_on_every_kind_of_loopback(private, listener, target):
    server = private.serve("--bind-address", listener)
    assert "user daemon" in refusal(server, private.connect(server.port, OTHER, target))
    assert is_served(private.connect(server.port, ROOT, target))


def test_a_client_that_has_already_closed_is_not_taken_for_root(machine):
    server = machine.serve(*SERVING["python"])
    server.send_signal(signal.SIGSTOP)
    with machine.connect(server.port, OTHER) as connection:
        connection.sendall(frame(encode([["0", "make", "t", "Trouble"]])))
    server.send_signal(signal.SIGCONT)
    assert "cannot tell which user it is: it has closed" in server.stdout.readline()
    assert is_served(machine.connect(server.port, ROOT))


def test_a_client_that_has_only_finished_sending_gets_in(machine):
    server = machine.serve()
    server.send_signal(signal.SIGSTOP)
    connection = machine.connect(server.port, ROOT)
    connection.sendall(frame(encode([["0", "assign", "x", "1"]])))
    connection.shutdown(socket.SHUT_WR)
    server.send_signal(signal.SIGCONT)
    assert session(connection).receive() == ["OK"]


def test_users_who_all_look_alike_from_a_user_namespace_are_refused(private):
    server = private.serve(wrapper=["unshare", "--user"])
    assert "outside this user namespace" in refusal(server, private.connect(server.port, OTHER))


@for_every_server
def test_beyond_loopback_needs_tls_or_allow_anyone(private, keys, words, bind):
    for address in ("0.0.0.0", "::", "::ffff:0.0.0.0"):
        with pytest.raises(AssertionError, match="other machines.*--tls-cert.*--allow-anyone"):
            private.serve(*words, bind, address, "--allow-user", "daemon")

    server = private.serve(*words, bind, "0.0.0.0", "--allow-anyone")
    assert is_served(private.connect(server.port, OTHER))

    server = private.serve(*words, bind, "0.0.0.0", "-ssl", "true", *keys.flags())
    assert "does not speak TLS" in refusal(server, private.connect(server.port, ROOT))
    assert is_served(keys.wrap(private.connect(server.port, OTHER)))


@pytest.fixture
def tls_server(machine, keys, family):
    def start(*words, **files):
        flags = [*SERVING["python"], *words, *keys.flags(**files)]
        return machine.serve(*flags, env=family.environment)

    return start


def connect(server):
    return socket.create_connection(("127.0.0.1", server.port))


@single_and_daemon
def test_only_the_pinned_certificate_gets_in(tls_server, keys, kind):
    server = tls_server(*kind)
    issuer = "-CA client.pem -CAkey client.key"
    keys.openssl(f"req -x509 -key stranger.key -subj /CN=slim {issuer} -out signed.pem")
    (keys.folder / "signed.key").write_bytes((keys.folder / "stranger.key").read_bytes())
    for name in ("stranger", "server", "signed"):
        assert "not in the file of" in refusal(server, keys.wrap(connect(server), name))
    assert "sent no certificate" in refusal(server, keys.wrap(connect(server), None))

    client, text = session(keys.wrap(connect(server))), "é" * 1_000_000
    assert client.batch(["make", "t", "Trouble"], ["call", "t", "mirror", text]) == ["OK", text]
    client.write(frame("bye"))
    assert client.reader.read() == b""


def test_the_pinned_certificate_is_no_use_without_its_key(tls_server, keys):
    # A damaged key file loads all the same, as long as its public half matches the certificate.
    keys.openssl("ec -in client.key -outform DER -out damaged.der")
    key = bytearray((keys.folder / "damaged.der").read_bytes())
    key[20] ^= 1
    (keys.folder / "damaged.der").write_bytes(key)
    keys.openssl("ec -inform DER -in damaged.der -out damaged.key")
    (keys.folder / "damaged.pem").write_bytes((keys.folder / "client.pem").read_bytes())
    server = tls_server()
    assert "BadSignature" in refusal(server, keys.wrap(connect(server), "damaged"))


def test_a_file_as_windows_saves_it_may_pin_several_clients(tls_server, keys):
    both = "".join((keys.folder / f"{name}.pem").read_text() for name in ("stranger", "client"))
    (keys.folder / "two clients.pem").write_bytes(both.replace("\n", "\r\n").encode("utf-8-sig"))
    server = tls_server("-d", clients="two clients.pem")
    for name in ("stranger", "client"):
        assert is_served(keys.wrap(connect(server), name))


@single_and_daemon
def test_stalled_handshakes_keep_nobody_waiting(tls_server, keys, kind):
    server = tls_server(*kind)
    started, stalled = time.monotonic(), []
    for number in range(100):
        stalled.append(connect(server))
        stalled[-1].sendall(b"\x16\x03\x01\x02\x00\x01"[: number % 7])
    assert is_served(keys.wrap(connect(server)))
    assert time.monotonic() - started < 9


@pytest.mark.slow
def test_stalled_handshakes_are_limited_in_number_and_in_time(tls_server, keys):
    server = tls_server()
    stalled = [connect(server) for _ in range(257)]
    assert "oldest of too many" in server.stdout.readline()
    for connection in stalled[1:]:
        assert "no TLS handshake in 10 s" in server.stdout.readline()
        assert connection.recv(1) == b""
    assert is_served(keys.wrap(connect(server)))


@single_and_daemon
def test_a_tls_client_vanishes_mid_call(tls_server, keys, family, kind):
    server = tls_server(*kind)
    client = session(keys.wrap(connect(server)))
    client.send(["make", "t", "Trouble"], ["call", "t", "hang", "sleep"])
    assert server.stdout.readline() == "hanging\n"
    client.disconnect()
    assert "the client has gone" in server.stdout.readline()
    assert eventually(lambda: family.members() == ([server.pid] if kind else []))


def test_a_tls_client_that_has_only_finished_sending_gets_its_reply(tls_server, keys):
    client = session(keys.wrap(connect(tls_server())))
    client.send(["make", "t", "Trouble"], ["call", "t", "nap", "0.5"])
    # The TLS socket's own `shutdown` would stop decrypting.
    socket.socket.shutdown(client.connection, socket.SHUT_WR)
    assert client.receive() == ["OK", "rested"]


@pytest.mark.parametrize("mode", [[], ["waferslim"], ["perl-slim"]])
def test_pipes_ignore_ssl_and_need_no_keys(bridge, mode):
    for flags in ([], ["--tls-cert", "no", "--tls-key", "such", "--tls-client-cert", "file"]):
        assert bridge(*mode, "-ssl", "true", *flags).batch(["assign", "x", "1"]) == ["OK"]


def test_a_recording_made_under_tls_replays(tls_server, keys, tmp_path):
    server = tls_server("-ssl", "true", "--record", tmp_path / "session.jsonl")
    client = session(keys.wrap(connect(server)))
    assert client.batch(["make", "t", "Trouble"], ["call", "t", "count"]) == ["OK", "1"]
    replay = slim_bridge("replay", tmp_path / "session.jsonl")
    assert replay.returncode == 0, replay.stderr


def test_an_unusable_file_is_named(keys):
    keys.openssl("pkey -in server.key -aes128 -passout pass:secret -out locked.key")
    for files, cause in [
        ({"cert": "missing.pem"}, "missing.pem for TLS: No such file"),
        ({"key": "locked.key"}, "locked.key for TLS: it holds no unencrypted private key"),
        ({"key": "client.key"}, "client.key for TLS: it is not the key of"),
        ({"clients": "client.key"}, "client.key for TLS: it holds no certificate"),
    ]:
        done = slim_bridge(*keys.flags(**files), str(free_port()), timeout=20)
        assert done.returncode == 1 and cause in done.stderr
