"""What the tests of shell fixtures share."""

from pathlib import Path

import pytest


@pytest.fixture
def shell(bridge, folder, tmp_path):
    """Starts a session in which `p` is an instance of the class with this source."""

    def start(source, *flags, **options):
        options.setdefault("cwd", tmp_path)
        fixtures = folder({"probe.sh": source})
        server = bridge("--shell", fixtures, *flags, **options)
        server.fixtures = fixtures
        assert server.make("p", "Probe") == "OK"
        return server

    return start


def assert_results(shell, expected, helpers="", header=None):
    """Runs each body as a function of a new instance; as a query, if the table has a header."""
    server, wrong = shell(""), []
    for body, result in expected.items():
        name = "query" if header else "f"
        (server.fixtures / "probe.sh").write_text(f"{helpers}\n{name}() {{\n{body}\n}}\n")
        table = [["call", "p", "table", [header]]] if header else []
        actual = server.batch(["make", "p", "Probe"], *table, ["call", "p", name])[-1]
        if result != actual:
            wrong.append(f"{body}\n    gave {actual!r}, not {result!r}")
    assert not wrong, "\n".join(wrong)


def children_of(pid):
    """Zombies included."""
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    return [int(child) for listing in lists for child in listing.read_text().split()]
