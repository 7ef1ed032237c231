"""What Python programmers write without thinking gives the right cell."""

import pytest
from support.fixture_tables import query, script
from support.slim import VOID, message


@pytest.fixture
def start(bridge, folder):
    def start(source, **files):
        files = {f"{name}.py": text for name, text in {"shop": source, **files}.items()}
        server = bridge("--python", folder(files))
        server.batch(["import", "shop"])
        return server

    return start


ATTRIBUTES = """
    from decimal import Decimal

    class Base:
        def __init__(self):
            self.price: Decimal | None = None
            self.größe: (
                int
            ) = None

    class Form(Base):
        def __init__(self, limit: "int | None" = None, code: int = 7):
            super().__init__()
            self.member: bool | None = None
            self.rate: float = 0
            self.limit, self.code, self.total = limit, str(code), 0
            other = Base()
            other.total: str = ""
        def reset(self): self.later: list[int] = []
        def held(self, name): return repr(getattr(self, name))
        def defaults(self, flag=False, count=0, text="", anything=None):
            return repr((flag, count, text, anything))
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_an_attribute_has_the_type_that_its_source_states(start, newline):
    source = ATTRIBUTES.replace("\n    ", newline).encode("utf-8-sig")
    cases = [
        ("price", "9", "Decimal('9')"),
        ("price", "", "None"),
        ("größe", "9", "9"),
        ("member", "false", "False"),
        ("rate", "0.5", "0.5"),
        ("limit", "9", "9"),
        ("code", "09", "'09'"),
        ("total", "2", "2"),
        ("total", "1.5", "1.5"),
        ("later", "9, 10", "[9, 10]"),
    ]
    server = start(source)
    for name, cell, held in cases:
        calls = ["reset"], [f"set{name.title()}", cell], ["held", name]
        assert script(server, "Form", *calls)[1:] == [VOID, held], name


def test_a_parameter_without_annotation_has_its_defaults_type(start):
    assert script(start(ATTRIBUTES), "Form", "defaults false 9 1 1") == ["(False, 9, '1', '1')"]


def test_an_int_or_str_member_shows_its_value_unless_declared_as_its_enum(start):
    server = start("""
        import enum, typing
        from http import HTTPStatus
        class Size(str, enum.Enum):
            LARGE = "xl"
        class Api:
            size: Size = Size.LARGE
            loose = Size.LARGE
            def code(self) -> int: return HTTPStatus.NOT_FOUND
            def status(self) -> typing.Optional[HTTPStatus]: return HTTPStatus.NOT_FOUND
            def sizes(self) -> tuple[Size, ...]: return (Size.LARGE,)
            def query(self): return [{"size": Size.LARGE}]
            def echo(self, text): return text
    """)
    results = script(server, "Api", "code", "status", "sizes", "size", "loose")
    assert results == ["404", "NOT_FOUND", "[LARGE]", "LARGE", "xl"]
    for name in ("code", "status"):
        server.assign(name, "scriptTableActor", name)
    assert server.call("scriptTableActor", "echo", "$code $status") == "404 NOT_FOUND"
    assert query(server, "Api", "size") == [{"size": "xl"}]


def test_keyword_only_parameters_and_patched_methods_are_called(start):
    server = start("""
        import os
        from unittest import mock
        class Till:
            def __init__(self, *, cash: int = 0): self.cash = cash
            def pay(self, amount: int, tip: int = 0, *, card: bool, note: str = ""):
                return amount, tip, card, note
            def add(self, *counts: int, times: int): return sum(counts) * times
            @mock.patch("os.getcwd", return_value="here")
            @mock.patch("os.sep", "|")
            @mock.patch.object(os, "getlogin", return_value="ann")
            def last(self, n: int, login, cwd): return n + 1, os.getcwd(), os.sep, login()
            @mock.patch("os.getcwd", return_value="here")
            def first(self, mock_cwd, n: int): return n + 1, mock_cwd()
            @mock.patch.multiple("os", getcwd=mock.DEFAULT, getlogin=mock.DEFAULT)
            def named(self, n: int, getcwd, getlogin): return n + 1, os.getcwd is getcwd
            @mock.patch("os.getcwd", return_value="here")
            async def later(self, cwd): return os.getcwd()
    """)
    calls = {
        "cash": "5",
        "pay 1 yes": "[1, 0, true, ]",
        "pay 1 2 no x": "[1, 2, false, x]",
        "add 1 2 10": "30",
        "last 1": "[2, here, |, ann]",
        "first 1": "[2, here]",
        "named 1": "[2, true]",
        "later": "here",
    }
    assert dict(zip(calls, script(server, "Till 5", *calls))) == calls
    assert "NO_METHOD_IN_CLASS" in script(server, "Till", "pay 1")[0]


def test_types_are_found_under_a_careless_decorator_and_in_a_generic_base(start):
    server = start("""
        import dataclasses, typing
        T = typing.TypeVar("T")
        def logged(method):
            def wrapper(*arguments): return method(*arguments)
            return wrapper
        def with_session(method):
            def wrapper(self, *arguments): return method(self, "session", *arguments)
            return wrapper
        @dataclasses.dataclass
        class Box(typing.Generic[T]):
            content: T = None
            def most(self, items: list[T]): return max(items)
        class Counts(Box[int]):
            @logged
            @logged
            def over(self, a: int, b: int): return a > b
            @with_session
            def save(self, session, name): return session, name
            def open(self, box: Box[float]): return box.content
        class Words(Box[str]): pass
    """)
    calls = (
        "over 9 10",
        "save a",
        "most 9,10",
        ["open", '{"content":"1"}'],
        "setContent 09",
        "content",
    )
    assert script(server, "Counts", *calls) == ["false", "[session, a]", "10", "1.0", VOID, "9"]
    assert script(server, "Words", "most 9,10") == ["9"]


def test_a_converter_covers_subclasses(start):
    server = start("""
        import datetime, slim_bridge
        class Money:
            @classmethod
            def parse(cls, text): return cls()
        class Euros(Money): pass
        slim_bridge.add_converter(Money, parse=Money.parse)
        slim_bridge.add_converter(int, parse=len)
        class Till:
            def take(self, money: Euros, paid: bool): return type(money).__name__, paid
    """)
    assert script(server, "Till", "take 5 no") == ["[Euros, false]"]


ROWS = """
    import dataclasses, functools, sqlite3, types, typing

    class Plain:
        def __init__(self): self.unit_price, self.count = 2, 3
        @property
        def total(self): return self.unit_price * self.count
        @functools.cached_property
        def tax(self): return 1
        def label(self): return "tea"
        @property
        def broken(self): return self.absent
        def __iter__(self): raise AssertionError

    @dataclasses.dataclass
    class Data:
        unit_price: int = 2
        endless: object = iter(int, 1)
        @property
        def total(self): return 6

    class Named(typing.NamedTuple):
        unit_price: int = 2
        @property
        def total(self): return 6

    class Slots:
        __slots__ = ("unit_price", "total")
        def __init__(self): self.unit_price, self.total = 2, 6

    class Proxy:
        def __getattr__(self, name): return getattr(Plain(), name)

    class Rows:
        def __init__(self, source): self.source = source
        def query(self): return eval(self.source)
"""


def test_a_query_row_is_any_object_read_by_the_headers(start):
    server = start(ROWS)
    every = "[Plain(), Data(), Named(), Slots(), Proxy(), types.SimpleNamespace(**ROW)]"
    every = every.replace("ROW", "{'unit_price': 2, 'total': 6}")
    row = {"Unit Price": "2", "total": "6"}
    assert query(server, ["Rows", every], *row, "absent") == [row] * 6
    assert query(server, "Rows [Plain()]", "tax", "label") == [{"tax": "1", "label": "tea"}]
    assert "no attribute 'absent'" in message(query(server, "Rows [Plain()]", "broken"))
    cursor = "sqlite3.connect(':memory:').execute('select 2 as unit_price, 6 as total')"
    assert query(server, ["Rows", cursor], *row) == [row]


def test_folded_names_reach_attributes(start):
    server = start("""
        class Form:
            no_of_items: int = 0
            first_name = ""
            def setFirstName(self, name): self.first_name = name.upper()
    """)
    calls = "setNoOfITEMS 07", "NOOFITEMS", "setFIRSTNAME ann", "firstName"
    assert script(server, "Form", *calls)[1::2] == ["7", "ANN"]


def test_a_failed_assert_shows_its_statement_and_values(start):
    server = start("""
        class Check:
            def __init__(self): self.items, self.reads = ["tea"], 0
            @property
            def size(self):
                self.reads += 1
                return 1
            def count(self, n: int):
                count = len(self.items)
                assert count == n
            def wrapped(self, api_token):
                assert (
                    len(self.items) > self.size
                    or not api_token
                )
            def worded(self): assert False, "own words"
    """)
    *failed, reads = script(server, "Check", "count 2", "wrapped hush", "worded", "reads")
    assert list(map(message, failed)) == [
        "AssertionError: assert count == n, where count = 1, n = 2",
        "AssertionError: assert len(self.items) > self.size or not api_token, "
        "where self.items = ['tea'], api_token = ***",
        "AssertionError: own words",
    ]
    assert reads == "1"


def test_failures_in_the_background_reach_the_cell(start):
    server = start("""
        import asyncio, sys, threading
        async def fail(): raise ValueError("in a task")
        async def answer(): return 42
        class Jobs:
            def run(self, source):
                thread = threading.Thread(target=eval, args=[source, globals()], name="packer")
                thread.start()
                thread.join()
                return True
            def forget(self): answer()
            async def launch(self):
                asyncio.ensure_future(fail())
                await asyncio.sleep(0.01)
            async def delegate(self): return answer()
            def several(self): return [answer(), answer()]
    """)
    calls = "run 1/0", "forget", "launch", "run sys.exit()", "delegate", "several"
    thread, forgotten, task, *fine = script(server, "Jobs", *calls)
    assert "ZeroDivisionError" in message(thread) and "thread packer" in message(thread)
    assert "'answer' was never awaited" in message(forgotten)
    assert "ValueError: in a task" in message(task)
    assert fine == ["true", "42", "[42, 42]"]


def test_context_variables_last_from_row_to_row(start):
    server = start("""
        import asyncio, contextvars
        user = contextvars.ContextVar("user", default="nobody")
        class Web:
            async def log_in(self, name):
                self.token, self.task = user.set(name), asyncio.current_task()
            async def log_out(self): user.reset(self.token)
            async def who(self): return user.get(), self.task is asyncio.current_task()
            def plain_who(self): return user.get()
            def become(self, name): user.set(name)
    """)
    calls = "logIn ann", "who", "plainWho", "logOut", "plainWho", "become bo", "who"
    results = [it for it in script(server, "Web", *calls) if it != "null"]
    assert results == ["[ann, true]", "ann", "nobody", "[bo, true]"]


def test_slim_setup_runs_first_and_once_on_each_path(bridge, folder):
    first = folder({"slim_setup.py": "import os; os.environ['STEPS'] = 'a'"}, "first")
    files = {
        "slim_setup.py": "import os; os.environ['STEPS'] += 'b'",
        "cart.py": "import os\nclass Cart:\n    steps = os.environ['STEPS']",
    }
    server = bridge("--python", f"{first}:{folder(files)}")
    assert [script(server, "Cart", "steps") for _ in "12"] == [["ab"]] * 2


@pytest.mark.parametrize("broken", ["slim_setup", "shop"])
def test_a_load_error_is_in_every_table_and_its_traceback_is_logged_once(start, broken):
    files = {"shop": "class Cart: pass", broken: "raise ValueError('no settings')"}
    server = start(files.pop("shop"), **files)
    for _ in range(3):
        shown = message(server.make("c", "Cart"))
        assert "no settings" in shown and f"{broken}.py:1" in shown
    assert server.log.count("Traceback") == 1


def test_a_breakpoint_says_how_to_debug(start):
    server = start("""
        class Cart:
            def total(self):
                breakpoint()
                return 1
            def fine(self): return 2
    """)
    stopped, fine = script(server, "Cart", "total", "fine")
    assert "slim-bridge replay FILE" in message(stopped)
    assert fine == "2"
