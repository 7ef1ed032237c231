import contextlib
import os
import sys
import textwrap

import pytest
from support.processes import Family, cap_memory_and_time
from support.slim import BINARY, Server
from support.workers import SERVING

# Workers use the Python that runs the tests, which has msgpack.
os.environ.setdefault("VIRTUAL_ENV", sys.prefix)


@pytest.fixture(params=["pipe", "tcp"])
def transport(request):
    return request.param


@pytest.fixture
def bridge():
    """Starts the real binary with the given flags, and ends it after the test."""
    with contextlib.ExitStack() as servers:
        yield lambda *flags, **options: servers.enter_context(Server([BINARY, *flags], **options))


@pytest.fixture
def folder(tmp_path):
    """Writes fixture files, given as {relative path: source}, and gives their folder."""

    def write(files, name="fixtures"):
        root = tmp_path / name
        root.mkdir(parents=True, exist_ok=True)
        for relative, source in files.items():
            (root / relative).parent.mkdir(parents=True, exist_ok=True)
            content = source if isinstance(source, bytes) else textwrap.dedent(source).encode()
            (root / relative).write_bytes(content)
        return root

    return write


@pytest.fixture
def box(bridge):
    """A session on the Python fixtures of `kit.py`, with a Box named `box`."""
    server = bridge(*SERVING["python"], preexec_fn=cap_memory_and_time)
    assert server.batch(["import", "kit"], ["make", "box", "Box"]) == ["OK", "OK"]
    return server


@pytest.fixture
def family(tmp_path_factory):
    return Family(tmp_path_factory.mktemp("temporary"))


@pytest.fixture(params=SERVING)
def language(request):
    return request.param


@pytest.fixture
def trouble(bridge, language, family, request):
    """Starts a session that has a Trouble named `t`. Nothing may outlive it.

    It is on pipes, unless the test also uses the fixture `transport`.
    """
    uses_transport = "transport" in request.fixturenames
    transport = request.getfixturevalue("transport") if uses_transport else "pipe"
    servers = []

    def start(*flags):
        options = {"transport": transport, "env": family.environment}
        servers.append(bridge(*SERVING[language], *flags, **options))
        assert servers[-1].make("t", "Trouble") == "OK"
        return servers[-1]

    yield start
    for server in servers:
        server.disconnect()
    assert family.is_gone_within(10), family.members()
