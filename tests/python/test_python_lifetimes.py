"""When a Python fixture is entered, and when it ends."""

import pytest
from support.fixture_tables import script
from support.slim import message

SOURCE = """
    import contextlib, gc, os, tempfile, time
    gc.disable()
    events = []

    class Log:
        def taken(self):
            taken, events[:] = " ".join(events), []
            return taken
        def exists(self, path): return os.path.exists(path)

    class Fixture:
        def __init__(self, name="f"): self.name = name
        def itself(self): return self
        @contextlib.contextmanager
        def open(self, part):
            events.append(f"+{part}")
            yield part
            events.append(f"-{part}")
        @contextlib.asynccontextmanager
        async def connect(self, part):
            with self.open(part):
                yield part
        @classmethod
        @contextlib.contextmanager
        def opened(cls, name):
            with cls().open(name):
                yield cls(name)
        @classmethod
        async def later(cls, name): return Sync(name)
        @classmethod
        def nothing(cls): pass

    class Sync(Fixture):
        def __enter__(self): events.append(f"+{self.name}")
        def __exit__(self, *error):
            events.append(f"-{self.name}")
            print("left", self.name)
            if self.name == "bad": raise ValueError("cannot leave")
            if self.name == "slow": time.sleep(600)

    class Async(Fixture):
        def __enter__(self): raise TypeError("use async with")
        async def __aenter__(self): events.append(f"+{self.name}")
        async def __aexit__(self, *error): events.append(f"-{self.name}")

    class Cycle(Fixture):
        def __init__(self, name):
            self.name, self.callback = name, self.itself
            events.append(f"+{name}")
        def __del__(self):
            events.append(f"-{self.name}")
            if self.name == "bad": raise ValueError("cannot leave")

    class Folder:
        def __init__(self): self.folder, self.me = tempfile.TemporaryDirectory(), self
        def path(self): return self.folder.name

    class Driver:
        def __init__(self): self.sut = Fixture()
"""


@pytest.fixture
def start(bridge, folder):
    def start(*flags):
        server = bridge("--python", folder({"shop.py": SOURCE}), *flags)
        server.batch(["import", "shop"], ["make", "library1", "Log"])
        return server

    return start


def table(server, made, *calls):
    return script(server, made, *calls, instance="decisionTable_0")


def taken(server):
    return server.call("library1", "taken")


def test_a_fixture_ends_with_its_table_and_a_scripts_before_the_next_begins(start):
    server = start()
    for cls in ("Sync", "Async", "Cycle", "Fixture.opened", "Fixture.later"):
        assert table(server, f"{cls} a", "name") == ["a"]
        assert taken(server) == "+a -a", cls
        script(server, f"{cls} a")
        script(server, f"{cls} b")
        assert taken(server) == "+a -a +b", cls
        script(server, "Fixture")
        assert taken(server) == "-b", cls


def test_a_temporary_folder_in_a_cycle_goes_with_its_table(start):
    server = start()
    (path,) = table(server, "Folder", "path")
    assert path.startswith("/") and server.call("library1", "exists", path) == "false"


def test_a_contextmanager_method_is_left_when_its_fixture_ends(start):
    server = start()
    assert table(server, "Sync a", "open b", "connect c", "taken") == ["b", "c", "+a +b +c"]
    assert taken(server) == "-c -b -a"
    table(server, "Driver", "open b")
    assert taken(server) == "+b -b"


def test_a_symbol_keeps_a_fixture_until_the_session_ends(start):
    server = start()
    name = "decisionTable_0"
    server.batch(["make", name, "Sync", "kept"], ["callAndAssign", "x", name, "itself"])
    table(server, "Fixture")
    assert taken(server) == "+kept"
    assert server.bye() == 0
    assert server.log.count("left kept") == 1


@pytest.mark.parametrize("cls", ["Sync", "Cycle"])
def test_a_failed_clean_up_is_in_a_cell(start, cls):
    server = start()
    results = server.batch(
        ["make", "decisionTable_0", cls, "bad"], ["call", "decisionTable_0", "name"]
    )
    assert "ValueError: cannot leave" in str(results)
    assert taken(server) == "+bad -bad"


def test_the_time_limit_covers_a_clean_up(start):
    server = start("-s", "2")
    assert "clean-up failed" in message(*table(server, "Sync slow", "name"))
    assert taken(server) == "+slow -slow"


def test_a_factory_that_gives_nothing_is_an_error(start):
    assert "returned None" in message(start().make("f", "Fixture.nothing"))
