"""Ordinary code, with only the standard library, that a table could easily misread."""

import pytest
from support.fixture_tables import query, script
from support.slim import message


@pytest.fixture
def start(bridge, folder):
    def start(source):
        server = bridge("--python", folder({"shop.py": source}))
        server.batch(["import", "shop"])
        return server

    return start


def table(server, made, *calls):
    return script(server, made, *calls, instance="decisionTable_0")


def test_a_class_that_is_defined_wins_over_one_that_is_merely_imported(bridge, folder):
    def classes(origin, names):
        return "".join(f"class {name}:\n  origin = {origin!r}\n" for name in names.split())

    files = {
        "app.py": classes("app", "Discount Cart Till Only Built")
        + "def build(): return type('Built', (), {'origin': 'built'})",
        "older.py": classes("older", "Discount Exported Built"),
        "till.py": classes("till", "Till"),
        "pack/__init__.py": "from app import Cart\nfrom .inner import Exported",
        "pack/inner.py": classes("inner", "Exported"),
        "pack/cart.py": classes("cart", "Cart"),
        "newer.py": "from app import Discount, Only, Till, build\nBuilt = build()",
    }
    server = bridge("--python", folder(files))
    server.batch(["import", "older"], ["import", "pack"], ["import", "newer"])
    origins = {
        "discount": "older",
        "Discount": "older",
        "newer.Discount": "app",
        "Exported": "inner",
        "Cart": "cart",
        "Till": "till",
        "Only": "app",
        "Built": "built",
    }
    assert {name: script(server, name, "origin")[0] for name in origins} == origins


def test_what_a_class_works_out_cannot_be_set(start):
    server = start("""
    import functools
    class lazy:
        def __get__(self, instance, owner): return 7
    class Invoice:
        net: int = 0
        tax: int = lazy()
        @functools.cached_property
        def gross(self) -> int: return self.net * 3
    class Guarded(Invoice):
        def __setattr__(self, name, value): super().__setattr__(name, value)
    """)
    for cls in ("Invoice", "Guarded"):
        script(server, cls, "setNet 10")
        for name, value in (("gross", "30"), ("tax", "7")) * 2:
            assert "NO_METHOD_IN_CLASS" in server.call("scriptTableActor", f"set_{name}", "12")
            assert server.call("scriptTableActor", name) == value


def test_a_fraction_in_one_row_leaves_the_next_rows_whole(start):
    server = start("class Ship:\n  weight = 0\n  rate = 0.0")
    calls = [it for cell in ("2.5", "", "2.5", "2") for it in (["setWeight", cell], "weight")]
    assert table(server, "Ship", *calls)[1::2] == ["2.5", "0", "2.5", "2"]
    assert table(server, "Ship", "setRate 2", "rate")[1] == "2.0"


def test_both_columns_of_one_name_are_sent(start):
    server = start("""
    import sqlite3
    class Names:
        def __init__(self, factory): self.factory = eval(factory)
        def query(self):
            connection = sqlite3.connect(":memory:")
            connection.row_factory = self.factory
            return connection.execute("select 'ann' as name, 'tea' as name, 1 as n")
    """)
    for factory in ("None", "sqlite3.Row"):
        calls = ["table", [["n"]]], "query"
        _, rows = script(server, f"Names {factory}", *calls, instance="queryTable_0")
        assert rows == [[["name", "ann"], ["name", "tea"], ["n", "1"]]]


def test_a_rows_declared_enum_shows_its_name(start):
    server = start("""
    import dataclasses, enum, typing
    class Role(str, enum.Enum):
        ADMIN = "admin"
    @dataclasses.dataclass
    class User:
        role: Role = Role.ADMIN
        roles: tuple[Role, ...] = (Role.ADMIN,)
        text: str = Role.ADMIN
        def best(self) -> Role: return self.role
    class Pair(typing.NamedTuple):
        role: Role = Role.ADMIN
        text: str = Role.ADMIN
    class Users:
        def __init__(self, cls): self.cls = eval(cls)
        def query(self): return [self.cls()]
    """)
    row = {"role": "ADMIN", "text": "admin"}
    assert query(server, "Users Pair", *row) == query(server, "Users User", *row) == [row]
    row = {"roles": "[ADMIN]", "best": "ADMIN"}
    assert query(server, "Users User", *row) == [row]


CONTEXTS = """
    import contextlib, os, sqlite3, sys, tempfile, threading, warnings
    from unittest import mock
    FLAG = True
    lock, me = threading.Lock(), sys.modules[__name__]
    flag_patch, dict_patch = mock.patch("shop.FLAG", False), mock.patch.dict(os.environ, OFF="1")

    class Offline:
        def __enter__(self): os.environ["OFF"] = "1"
        def __exit__(self, *error): del os.environ["OFF"]

    class Frozen(Offline):
        def __call__(self, function): return function
        def start(self): pass

    class Timer:
        seconds = 3
        def __enter__(self): raise AssertionError("entered")
        def __exit__(self, *error): pass

    class Give:
        def __init__(self): self.held = Offline()
        def give(self, source): return eval(source)
        def offline(self): return "OFF" in os.environ or not FLAG
"""


def test_a_returned_patch_lasts_as_long_as_its_fixture(start):
    server = start(CONTEXTS)
    for source in ("mock.patch.object(me, 'FLAG', False)", "Offline()", "Frozen()", "dict_patch"):
        assert table(server, "Give", ["give", source], "offline") == ["null", "true"], source
        assert table(server, "Give", "offline") == ["false"], source
    for patch in ("flag_patch", "dict_patch"):
        assert table(server, "Give", *[["give", patch]] * 2, "offline")[-1] == "true"
        assert table(server, "Give", "offline") == ["false"]
        started, stop = ["give", f"({patch}.start(), {patch})[1]"], ["give", f"{patch}.stop()"]
        assert table(server, "Give", started, stop, "offline")[-1] == "false"
        assert table(server, "Give", "offline") == ["false"]


def test_a_returned_resource_is_not_entered(start):
    server = start(CONTEXTS)
    unentered = {
        "open(os.devnull)": "not it.closed",
        "sqlite3.connect(':memory:')": "it.total_changes == 0 and bool(it.cursor())",
        "lock": "not it.locked()",
        "tempfile.TemporaryDirectory()": "os.path.isdir(it.name)",
        "mock.MagicMock()": "not it.__enter__.called",
        "Timer()": "it.seconds == 3",
    }
    for source, test in unentered.items():
        (shown,) = table(server, "Give", ["give", f"(setattr(me, 'it', {source}), it)[1]"])
        assert "EXCEPTION" not in shown
        assert table(server, "Give", ["give", test]) == ["true"], source
    assert table(server, "Give", "held", "offline")[-1] == "false"


def test_a_test_case_is_set_up_and_torn_down(start):
    server = start("""
    import unittest
    events = []
    class Log:
        def taken(self):
            taken, events[:] = " ".join(events), []
            return taken
    class Case(unittest.TestCase):
        @classmethod
        def setUpClass(cls):
            events.append("+class")
            cls.addClassCleanup(events.append, "-last")
        @classmethod
        def tearDownClass(cls): events.append("-class")
        def setUp(self):
            events.append("+case")
            self.addCleanup(events.append, "-added")
        def tearDown(self): events.append("-case")
        def spoil(self): self.addCleanup(self.fail, "no mail")
    class Async(Case, unittest.IsolatedAsyncioTestCase):
        async def asyncSetUp(self): self.addAsyncCleanup(self.note, "-awaited")
        async def asyncTearDown(self): await self.note("-async")
        async def note(self, event): events.append(event)
    class Broken(Case):
        def setUp(self):
            super().setUp()
            raise ValueError("no database")
    """)
    server.make("library1", "Log")

    def taken():
        return server.call("library1", "taken")

    assert table(server, "Case", "taken") == ["+class +case"]
    assert taken() == "-case -added -class -last"
    table(server, "Async", "taken")
    assert taken() == "-async -case -awaited -added -class -last"
    assert "no mail" in message(*table(server, "Case", "spoil"))
    assert taken() == "+class +case -case -added -class -last"
    assert "no database" in message(server.make("b", "Broken"))
    assert taken() == "+class +case -added -class -last"
    script(server, "Case")
    table(server, "Case", "taken")
    assert taken() == "-case -added"
