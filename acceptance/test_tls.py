"""FitNesse over mutual TLS, with keys made by the commands of docs/remote.md."""

import re
import shutil
import subprocess

import pytest
from support.workers import SERVING

from acceptance.fitnesse import BINARY, ROOT, TRANSPORTS, Counts, Wiki, bridge_pattern

MANUAL = (ROOT / "docs/remote.md").read_text(encoding="utf-8")
MAKE_KEYS = re.search(r"(?s)```sh\n(umask.*?)```", MANUAL)[1]
FLAGS = re.search(r"--tls-cert \S+ --tls-key \S+ --tls-client-cert \S+", MANUAL)[0]
PAGE = "!define SLIM_SSL {true}\n|script|Trouble|\n|check|count|1|\n|check|mirror|é|é|\n"


def shell(script, folder):
    subprocess.run(["sh", "-ec", script], cwd=folder, check=True)


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    folder = tmp_path_factory.mktemp("keys")
    shell(MAKE_KEYS, folder)
    return folder


@pytest.fixture
def wiki(keys, tmp_path):
    shutil.copytree(keys, tmp_path, dirs_exist_ok=True)
    wiki = Wiki(tmp_path)
    wiki.write("SecureTest", PAGE)
    return wiki


@pytest.mark.parametrize("transport", TRANSPORTS)
def test_a_server_that_fitnesse_starts(wiki, transport):
    pattern = bridge_pattern(*SERVING["python"])
    run = wiki.run("SecureTest", pattern, transport=transport, variables={"SLIM_FLAGS": FLAGS})
    assert (run.exit_code, run.totals) == (0, Counts(right=2)), run.console
    assert "-ssl true" in run.log and "slim-bridge:" not in run.log


@pytest.mark.slow
def test_a_daemon_serves_only_the_fitnesse_that_it_knows(wiki):
    command = [BINARY, *SERVING["python"], *FLAGS.split(), "-d", "0"]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=wiki.folder, **streams) as daemon:
        try:
            port = daemon.stdout.readline().rpartition(":")[2].strip()
            remote = {"MANUALLY_START_TEST_RUNNER": "true", "SLIM_HOST": "127.0.0.1"}

            def run():
                return wiki.run("SecureTest", variables={**remote, "SLIM_PORT": port})

            assert run().totals == Counts(right=2)
            keytool = "keytool -keystore fitnesse.jks -storepass FitNesse42 -alias fitnesse"
            new_key = "-genkeypair -keypass FitNesse42 -keyalg EC -dname CN=fitnesse"
            for change, reason in [
                ("-delete", "it sent no certificate"),
                (new_key, "is not in the file"),
            ]:
                shell(f"{keytool} {change}", wiki.folder)
                refused = run()
                assert refused.exit_code != 0 and refused.totals.right == 0
                assert reason in daemon.stderr.readline()
        finally:
            daemon.terminate()
