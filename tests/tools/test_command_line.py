import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from support.commands import slim_bridge
from support.slim import BINARY, Client, free_port, message
from support.workers import FIXTURES, PROBES, SERVING, command, plain_worker


def refusal(*words):
    done = slim_bridge(*words, timeout=20)
    assert done.returncode != 0 and done.stdout == ""
    return done.stderr.splitlines()[-1]


def listening_addresses(port):
    rows = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
    local = [row[1].split(":") for row in rows if row[3] == "0A"]
    return [socket.inet_ntoa(bytes.fromhex(ip)[::-1]) for ip, at in local if int(at, 16) == port]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--pyhton", "x"], "unexpected argument '--pyhton'"),
        (["--tls-cert", "a.pem", "--tls-key", "a.key"], "--tls-client-cert"),
        (["--allow-user", "daemon", "--allow-anyone"], "cannot be used with"),
        (["-i", "my.Interaction"], "-i names a Java interaction class"),
        (["-s", "soon"], "expected a number of seconds"),
        (["--max-frame-bytes", "1073741825"], "--max-frame-bytes"),
        (["--worker", "'unclosed"], "missing closing quote"),
    ],
)
def test_the_last_line_of_stderr_names_a_bad_flag(words, cause):
    on_pipes, on_tcp = refusal(*words, "1"), refusal(*words, str(free_port()))
    assert cause in on_tcp and on_tcp.startswith("slim-bridge: ")
    assert on_pipes == f"SERR.:{on_tcp}"


@pytest.mark.parametrize("mode", [[], ["waferslim"], ["perl-slim"]])
def test_ssl_on_a_port_needs_our_keys(mode):
    assert "-ssl needs --tls-cert" in refusal(*mode, "-ssl", "true", str(free_port()))


def test_an_unknown_user_is_named():
    assert 'no user "no one"' in refusal("--allow-user", "no one", str(free_port()))


def test_a_daemon_needs_a_port():
    assert "-d needs a TCP port" in refusal("-d", "1")


def test_pipes_open_no_socket(box):
    targets = [os.readlink(path) for path in Path(f"/proc/{box.process.pid}/fd").iterdir()]
    listed = Path("/proc/net/tcp").read_text().split()
    assert not [target for target in targets if target[len("socket:[") : -1] in listed]


def test_a_taken_port_is_named():
    with socket.create_server(("127.0.0.1", 0)) as holder:
        port = holder.getsockname()[1]
        assert f"cannot listen on port {port}" in refusal(str(port))


def test_a_port_can_be_used_again_at_once():
    port = free_port()
    for _ in range(3):
        with subprocess.Popen([BINARY, str(port)]) as process:
            client = Client.connect(port).greeted()
            client.write(b"000003:bye")
            assert process.wait(timeout=20) == 0
            client.disconnect()


@pytest.mark.parametrize(
    ("flags", "address"), [([], "127.0.0.1"), (["--bind-address", "127.0.0.2"], "127.0.0.2")]
)
def test_it_listens_on_loopback_unless_told_otherwise(flags, address):
    with subprocess.Popen([BINARY, "-d", *flags, "0"], stdout=subprocess.PIPE) as process:
        port = int(process.stdout.readline().rpartition(b":")[2])
        addresses = listening_addresses(port)
        process.terminate()
    assert addresses == [address]


def test_verbose_traces_each_instruction_and_its_result(bridge, transport):
    server = bridge(*SERVING["python"], "-v", transport=transport)
    server.batch(["make", "t", "Trouble"], ["call", "t", "mirror", "a\nb"])
    tag = "SOUT.:" if transport == "pipe" else ""
    lines = ["[0, make, t, Trouble] -> OK", "[1, call, t, mirror, a", "b] -> a", "b"]
    assert server.log.splitlines() == [tag + line for line in lines]


def test_unusable_paths_are_skipped_and_named_when_a_class_is_not_found(bridge):
    server = bridge("--python", f"lib/a.jar:no such:defaultPath:{FIXTURES}/python")
    assert server.make("t", "Trouble") == "OK"
    shown = message(server.make("t", "Truble"))
    for part in ["a.jar (a jar)", "no such (missing)", "has no !path", f"{FIXTURES}/python"]:
        assert part in shown


def test_a_session_without_a_language_says_what_to_add(bridge):
    assert "add --python %p" in message(bridge().make("t", "Trouble"))


def test_the_python_command_wins_over_the_virtual_environment(bridge):
    environment = {**os.environ, "VIRTUAL_ENV": "/no/such/environment"}
    active = bridge(*SERVING["python"], env=environment)
    assert "/no/such/environment/bin/python" in message(active.make("t", "Trouble"))
    flag = ["--python-command", command(sys.executable, "-X", "dev")]
    assert bridge(*SERVING["python"], *flag, env=environment).make("t", "Trouble") == "OK"


def test_a_worker_of_another_version_is_named_at_every_make(bridge):
    server = bridge("--worker", plain_worker(PROBES / "python/probe.py", "another-version"))
    for _ in range(2):
        assert "speaks version 99 of the worker protocol" in message(server.make("p", "Probe"))


def test_only_the_time_limit_bounds_the_wait_for_a_greeting(bridge):
    slow = command("sh", "-c", f"sleep 1; exec {plain_worker()}")
    assert bridge("--worker", slow).make("p", "Probe") == "OK"
    assert "did not greet within the 0.2 s" in message(
        bridge("--worker", slow, "-s", "0.2").make("p", "Probe")
    )
