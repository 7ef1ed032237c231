import contextlib
import textwrap

import pytest
from support.slim import BINARY, Server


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
