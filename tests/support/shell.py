"""What the tests of shell fixtures share."""

from pathlib import Path

import pytest


@pytest.fixture
def shell(bridge, folder):
    """Starts a session in which `p` is an instance of the class with this source."""

    def start(source, *flags, **options):
        server = bridge("--shell", folder({"probe.sh": source}), *flags, **options)
        assert server.make("p", "Probe") == "OK"
        return server

    return start


def children_of(pid):
    """Zombies included."""
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    return [int(child) for listing in lists for child in listing.read_text().split()]
