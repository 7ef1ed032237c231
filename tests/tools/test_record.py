"""What `--record` writes, and where it refuses to."""

import json
import os
import resource
import signal
import stat
import subprocess

import pytest
from support.commands import slim_bridge
from support.slim import BINARY, Client, free_port, message

# Everyone trusts root's links, so root gives its files away.
OWNER = os.geteuid() or 12345

COUNTER = {
    "counter.py": """
        import os, signal

        class Counter:
            count = 0
            def next(self):
                self.count += 1
                return self.count
            def echo(self, value): return value
            def kill_server(self): os.kill(os.getppid(), signal.SIGKILL)
    """
}


@pytest.fixture
def recording(tmp_path):
    return tmp_path / "my recording.jsonl"


def lines(recording):
    return [json.loads(line) for line in recording.read_bytes().splitlines()]


def test_a_header_then_each_request_and_reply(bridge, folder, recording, transport):
    fixtures = folder(COUNTER)
    flags = ["--python", ".", "--record", str(recording)]
    environment = {**os.environ, "PYTHONPATH": "lib", "PASSWORD": "hunter2"}
    server = bridge(*flags, cwd=fixtures, env=environment, transport=transport, umask=0)
    server.batch(["make", "c", "Counter"], ["call", "c", "echo", 'é\n"'])

    header, request, reply = lines(recording)
    assert (header["format"], header["version"]) == ("slim-bridge-recording", 1)
    assert (header["directory"], header["arguments"]) == (str(fixtures), [*flags, str(server.port)])
    assert header["environment"]["PYTHONPATH"] == "lib" and "hunter2" not in recording.read_text()
    instructions = [["0", "make", "c", "Counter"], ["1", "call", "c", "echo", 'é\n"']]
    assert request == {"session": header["session"], "request": instructions}
    assert reply == {"session": header["session"], "reply": [["0", "OK"], ["1", 'é\n"']]}
    assert stat.S_IMODE(recording.stat().st_mode) == 0o600


def test_the_request_that_kills_the_server_is_there(bridge, folder, recording):
    server = bridge("--python", folder(COUNTER), "--record", recording)
    server.send(["make", "c", "Counter"], ["call", "c", "killServer"])
    assert server.process.wait(timeout=20) == -signal.SIGKILL
    assert lines(recording)[-1]["request"][-1] == ["1", "call", "c", "killServer"]


def test_servers_and_daemon_sessions_share_one_file(bridge, folder, recording):
    flags = ["--python", folder(COUNTER), "--record", recording]
    daemon = bridge(*flags, "-d", transport="tcp")
    clients = [daemon, Client.connect(daemon.port).greeted(), bridge(*flags), bridge(*flags)]
    for client in clients:
        client.make("c", "Counter")
    for _ in range(5):
        for client in clients:
            client.send(["call", "c", "next"], ["call", "c", "echo", "x" * 20_000])
        for client in clients:
            client.receive()
    clients[1].disconnect()

    result = slim_bridge("replay", recording)
    assert "Session 4 of 4" in result.stdout
    assert result.stdout.endswith("44 results replayed, 0 different.\n")


def test_a_daemon_starts_a_new_file_when_the_old_one_is_gone(bridge, recording):
    daemon = bridge("--record", recording, "-d", transport="tcp")
    daemon.batch(["import", "first"])
    recording.unlink()
    second = Client.connect(daemon.port).greeted()
    second.batch(["import", "second"])
    second.disconnect()
    assert [line.get("request") for line in lines(recording)] == [
        None,
        [["0", "import", "second"]],
        None,
    ]


def test_a_recording_that_an_editor_saved_is_added_to_and_made_private(bridge, recording):
    bridge("--record", recording).batch(["import", "first"])
    recording.write_bytes(b"\xef\xbb\xbf" + recording.read_bytes().replace(b"\n", b"\r\n").strip())
    recording.chmod(0o644)
    bridge("--record", recording).batch(["import", "second"])
    assert "2 results replayed" in slim_bridge("replay", recording).stdout
    assert stat.S_IMODE(recording.stat().st_mode) == 0o600


@pytest.mark.parametrize(
    ("prepare", "cause"),
    [
        (lambda path, other: path.symlink_to(other), "symbolic link"),
        (lambda path, other: path.symlink_to(other.with_name("new")), "symbolic link"),
        (lambda path, other: os.link(other, path), "hard link"),
        (lambda path, other: path.write_text("class Cart: ..."), "not a recording"),
        (lambda path, other: os.mkfifo(path), "not a plain file"),
        (lambda path, other: path.mkdir(), "directory"),
    ],
)
def test_it_writes_into_nothing_but_a_recording(prepare, cause, recording, tmp_path):
    other = tmp_path / "other"
    other.touch()
    prepare(recording, other)
    before = {path: path.is_file() and path.read_bytes() for path in tmp_path.iterdir()}
    result = slim_bridge("--record", recording, str(free_port()))
    assert result.returncode == 1
    assert f"cannot record to {recording}" in result.stderr and cause in result.stderr
    assert {path: path.is_file() and path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.fixture
def as_another_user(tmp_path_factory):
    """An environment in which a program takes itself for a user who owns no file of the test's."""
    library = tmp_path_factory.mktemp("library") / "user.so"
    source = f"unsigned geteuid(void) {{ return {OWNER + 1}; }}"
    compile_it = ["cc", "-shared", "-fPIC", "-o", library, "-xc", "-"]
    subprocess.run(compile_it, input=source, text=True, check=True)
    return {**os.environ, "LD_PRELOAD": str(library)}


@pytest.mark.parametrize(
    ("name", "cause"),
    [("theirs", "belongs to another user"), ("their-link/new", "another user's symbolic link")],
)
def test_it_keeps_out_of_another_users_file_and_link(name, cause, as_another_user, tmp_path):
    (tmp_path / "theirs").touch()
    (tmp_path / "their-link").symlink_to(tmp_path)
    for path in tmp_path.iterdir():
        os.chown(path, OWNER, -1, follow_symlinks=False)
    result = slim_bridge("--record", tmp_path / name, env=as_another_user)
    assert result.returncode == 1 and cause in result.stderr
    assert not (tmp_path / "new").exists()


def test_a_request_that_cannot_be_recorded_does_not_run(folder, recording):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    command = [BINARY, "--python", folder(COUNTER), "--record", recording]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, preexec_fn=limit_files, **pipes) as process:
        client = Client(process.stdout, process.stdin).greeted()
        client.make("c", "Counter")
        for value in ["x" * (2 << 20), "small"]:
            refusal = client.call("c", "echo", value)
            assert "ABORT_SLIM_SUITE" in refusal and "ulimit -f" in message(refusal)
    assert len(lines(recording)) == 3
