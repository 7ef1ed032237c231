"""Python's arguments and results."""

import pytest
from support.slim import VOID, hash_table, message

PRELUDE = """
import collections, dataclasses, datetime, enum, fractions, itertools, pathlib, sqlite3, typing
import ipaddress, multiprocessing.pool, uuid, zoneinfo
from decimal import Decimal
from typing import Annotated, Any, Dict, List, Literal, Optional, Union
import slim_bridge

if typing.TYPE_CHECKING:
    from collections.abc import Sequence
    from elsewhere import Ghost
    import decimal

class Colour(enum.Enum):
    RED = "r"
    CRIMSON = "r"
class Level(enum.IntEnum):
    HIGH = 2
class Point(typing.NamedTuple):
    x: int
    y: float
class Order(typing.TypedDict):
    count: int
@dataclasses.dataclass
class Item:
    name: str
    price: Decimal = Decimal("1.50")
    shared: typing.ClassVar[int] = 0
@dataclasses.dataclass
class Tree:
    size: int
    parts: "Optional[list[Tree]]" = None
Number = typing.TypeVar("Number", bound=int)
class Basket(list):
    def __str__(self): return "a basket"
Id = typing.NewType("Id", int)

class Kit:
    def give(self, source): return eval(source)
    def run(self, source) -> None: exec(source)
    def nothing(self) -> None: pass
    def as_list(self, source) -> list[int]: return eval(source)
    def query(self): return eval(self.source)
    def do_table(self, rows): return ([f"pass:{cell}" for cell in row] for row in rows)
    def choose(self, source): self.source = source
    def same(self, a: list[int], b): return a is b
"""


# Annotation, cell, and the argument's repr.
ARGUMENTS = [
    ("int", "12", "12"),
    ("int", "9" * 30, "9" * 30),
    ("float", "2", "2.0"),
    ("bool", "Yes", "True"),
    ("str", " 1 ", "' 1 '"),
    ("bytes", "é", "b'\\xc3\\xa9'"),
    ("Any", "1", "'1'"),
    ("object", "1", "'1'"),
    ("'a note, not a type'", "1", "'1'"),
    ("Decimal", "1.50", "Decimal('1.50')"),
    ("datetime.date", "31-Jan-2020", "datetime.date(2020, 1, 31)"),
    ("slim_bridge.Date", "2020-01-31", "Date(2020, 1, 31)"),
    ("datetime.time", "9:30 pm", "datetime.time(21, 30)"),
    (
        "datetime.datetime",
        "2020-01-31 09:30:00.5",
        "datetime.datetime(2020, 1, 31, 9, 30, 0, 500000)",
    ),
    ("Colour", "red", "<Colour.RED: 'r'>"),
    ("Level", "HIGH", "<Level.HIGH: 2>"),
    ("Literal['a', 2]", "2", "2"),
    ("Id", "3", "3"),
    ("Annotated[int, 'metres']", "3", "3"),
    ("fractions.Fraction", "1/3", "Fraction(1, 3)"),
    ("pathlib.Path", "a/b", "PosixPath('a/b')"),
    ("Optional[int]", "", "None"),
    ("Optional['Decimal']", "1", "Decimal('1')"),
    ("'int | None'", "", "None"),
    ("'list[int | None] | None'", "1,,2", "[1, None, 2]"),
    ("Union[int, str]", "x", "'x'"),
    ("'int | float'", "1.5", "1.5"),
    ("list", "[a, b]", "['a', 'b']"),
    ("List[List[bool]]", "[[yes], [no]]", "[[True], [False]]"),
    ("list[list[int]]", [["1", "2"], ["3"]], "[[1, 2], [3]]"),
    ("'Sequence[int]'", "1, 2", "[1, 2]"),
    ("typing.Iterable[float]", "1", "[1.0]"),
    ("set[int]", "1, 1", "{1}"),
    ("frozenset[Colour]", "RED", "frozenset({<Colour.RED: 'r'>})"),
    ("tuple[int, ...]", "1, 2", "(1, 2)"),
    ("tuple[int, str]", "1, 2", "(1, '2')"),
    ("collections.deque[int]", "1", "deque([1])"),
    ("Point", "1, 2", "Point(x=1, y=2.0)"),
    ("dict", hash_table(a=1, b=2), "{'a': '1', 'b': '2'}"),
    ("Dict[str, list[Decimal]]", hash_table(a="1, 2"), "{'a': [Decimal('1'), Decimal('2')]}"),
    ("typing.Mapping[str, int]", hash_table(a=1), "{'a': 1}"),
    ("Order", hash_table(count=1), "{'count': 1}"),
    ("Point", hash_table(y=2, x=1), "Point(x=1, y=2.0)"),
    ("Item", hash_table(Name="tea", price=2), "Item(name='tea', price=Decimal('2'))"),
    ("list[Item]", '[{"name": "a,b"}]', "[Item(name='a,b', price=Decimal('1.50'))]"),
    (
        "Tree",
        '{"size": 1, "parts": [{"size": "2", "parts": [{"size": "3"}]}]}',
        "Tree(size=1, parts=[Tree(size=2, parts=[Tree(size=3, parts=None)])])",
    ),
    ("Level", "2", "<Level.HIGH: 2>"),
    ("Colour", "r", "<Colour.RED: 'r'>"),
    ("datetime.timedelta", "PT1H30M", "datetime.timedelta(seconds=5400)"),
    ("datetime.timedelta", "2 days, 1:30:00", "datetime.timedelta(days=2, seconds=5400)"),
    ("zoneinfo.ZoneInfo", "Europe/Paris", "zoneinfo.ZoneInfo(key='Europe/Paris')"),
    ("ipaddress.IPv4Address", "192.0.2.1", "IPv4Address('192.0.2.1')"),
    ("Number", "2", "2"),
    ("'collections.abc.Sequence[decimal.Decimal]'", "2", "[Decimal('2')]"),
]


@pytest.fixture
def start(bridge, folder):
    def start(annotations=(), header=""):
        methods = (
            f"    def take{n}(self, value: {annotation}): return repr(value)\n"
            for n, annotation in enumerate(annotations)
        )
        server = bridge("--python", folder({"kit.py": header + PRELUDE + "".join(methods)}))
        assert server.make("k", "Kit") == "OK"
        return server

    return start


@pytest.mark.parametrize("header", ["", "from __future__ import annotations"])
def test_annotations_decide_the_arguments(start, header):
    server = start([annotation for annotation, _, _ in ARGUMENTS], header)
    calls = [["call", "k", f"take{n}", cell] for n, (_, cell, _) in enumerate(ARGUMENTS)]
    for _ in ("asking for types", "knowing them"):
        results = server.batch(*calls)
        assert [(*case[:2], got) for case, got in zip(ARGUMENTS, results)] == ARGUMENTS


@pytest.mark.parametrize(
    ("annotation", "words"),
    [
        ("int", "integer"),
        ("Colour", "RED"),
        ("uuid.UUID", "UUID"),
        ("Basket", "add a converter"),
        ("Item", "Item"),
        ("'Ghost'", "not defined at run time"),
    ],
)
def test_a_failed_conversion_names_the_parameter_the_text_and_the_type(start, annotation, words):
    shown = message(start([annotation]).call("k", "take0", "nonsense"))
    assert all(part in shown for part in ("nonsense", "parameter value", "Kit.take0", words))


def test_a_symbol_passes_if_it_fits_and_is_otherwise_converted(start):
    cases = [
        ("int", "'12'", "12"),
        ("float", "1", "1.0"),
        ("str", "Decimal('1.50')", "'1.50'"),
        ("Decimal", "1.5", "Decimal('1.5')"),
        ("int", "None", "None"),
        ("Optional[str]", "''", "None"),
        ("list[int]", "['1']", "[1]"),
        ("list[int]", "(n for n in (1, 2))", "[1, 2]"),
        ("Colour", "Colour.RED", "<Colour.RED: 'r'>"),
        ("'Ghost'", "Point(1, 2)", "Point(x=1, y=2)"),
        ("Any", "{1: Level.HIGH}", "{1: <Level.HIGH: 2>}"),
    ]
    server = start([annotation for annotation, _, _ in cases])
    for n, (_, source, expected) in enumerate(cases):
        table = [["callAndAssign", "x", "k", "give", source], ["call", "k", f"take{n}", "$x"]]
        assert server.batch(*table * 2)[1::2] == [expected] * 2
        assert server.batch(table[1]) == [expected]
    server.assign("x", "k", "give", "[1]")
    assert server.call("k", "same", "$x", "$x") == "true"


def test_results(start):
    cases = {
        "''": "",
        "None": "null",
        "1 == 1": "true",
        "1e7": "1.0E7",
        "-10**5000": "-1" + "0" * 5000,
        "Decimal('1.50')": "1.50",
        "Decimal('0.00000000'), Decimal('1E-7')": "[0.00000000, 0.0000001]",
        "{Decimal(10), Decimal(9)}": "[9, 10]",
        "sqlite3.connect(':memory:').execute('select 1, 2')": "[[1, 2]]",
        "'é'.encode()": "é",
        "Level.HIGH, Colour.RED": "[2, RED]",
        "datetime.datetime(2020, 1, 31, 9, 30)": "2020-01-31T09:30:00",
        "[datetime.date(2020, 1, 31), slim_bridge.Date(2020, 1, 31)]": "[2020-01-31, 31-Jan-2020]",
        "{10, 9, 2}": "[2, 9, 10]",
        "{'b': [1], 'a': None}": hash_table(b="[1]", a="null"),
        "(n * n for n in range(3)), map(str, range(2))": "[[0, 1, 4], [0, 1]]",
        "{'b': 1, 'a': 2}.keys()": "[b, a]",
        "Basket(), collections.UserString('text')": "[a basket, text]",
        "collections.deque([1]), collections.UserList([2])": "[[1], [2]]",
        "pathlib.Path('a')": "a",
    }
    server = start()
    results = server.batch(*(["call", "k", "give", source] for source in cases))
    assert dict(zip(cases, results)) == cases
    assert server.call("k", "nothing") == VOID
    assert server.call("k", "asList", "[1, [None]]") == ["1", ["null"]]


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("'\\ud800'", "surrogates not allowed"),
        ("(a := [], a.append(a))", "contains itself"),
        ("(a := {}, a.update(a=a))", "contains itself"),
        ("__import__('functools').reduce(lambda a, _: {1: a}, range(128), {})", "over 128 deep"),
        ("'x' * (65 << 20)", "larger than the limit"),
        ("['x' * 10**6] * 10**6", "larger than the limit"),
        ("[[[0] * 10**4] * 10**4] * 10**4", "larger than the limit"),
        ("itertools.repeat(0)", "endless"),
        ("type('Bad', (), {'__str__': lambda _: 1 / 0})()", "ZeroDivisionError"),
    ],
)
def test_a_result_that_cannot_be_sent_is_an_exception_in_its_cell(start, source, words):
    server = start()
    server.call("k", "choose", f"[[['a', {source}]]]")
    results = server.batch(["call", "k", "give", source], ["call", "k", "query"])
    assert all(words in message(result) for result in results)
    assert server.call("k", "give", "1") == "1"


def test_a_result_may_nest_to_the_limit(start):
    source = "__import__('functools').reduce(lambda a, _: {1: a}, range(127), {1: Decimal(7)})"
    assert start().call("k", "give", source).count("<table") == 128


SQL_ROWS = (
    "(db := sqlite3.connect(':memory:'), setattr(db, 'row_factory', sqlite3.Row),"
    " db.execute('select 1 as a'))[2]"
)


def test_query_rows(start):
    cases = {
        "[]": [],
        "[{'a': 1, 'b': '[a, b]'}]": [[["a", "1"], ["b", "[a, b]"]]],
        "[Item('tea'), Point(1, 2.0)]": [
            [["name", "tea"], ["price", "1.50"]],
            [["x", "1"], ["y", "2.0"]],
        ],
        "([('a', [n, None])] for n in range(1))": [[["a", "[0, null]"]]],
        "[zip('ab', (True, Colour.RED))]": [[["a", "true"], ["b", "RED"]]],
        SQL_ROWS: [[["a", "1"]]],
        "[{'n': n} for n in range(5000)]": [[["n", str(n)]] for n in range(5000)],
        "'text'": "text",
    }
    server = start()
    for source, rows in cases.items():
        assert server.batch(["call", "k", "choose", source], ["call", "k", "query"])[1] == rows
    server.call("k", "choose", "[object()]")
    assert "Row 1" in message(server.call("k", "query"))
    assert server.call("k", "doTable", [["a"], ["b"]]) == [["pass:a"], ["pass:b"]]


def test_converters_can_be_added_removed_and_reset(start):
    server = start(["list[Item]", "bool"])
    calls = [
        ["call", "k", "take0", "tea"],
        ["call", "k", "take1", "no"],
        ["call", "k", "give", "[Item('tea', 1), True, 1]"],
    ]

    def after(change):
        return server.batch(*calls, ["call", "k", "run", f"slim_bridge.{change}"], *calls)[-3:]

    after("add_converter(Item, parse=lambda text: Item(text, 2), render=lambda item: item.name)")
    assert after("add_converter(bool, parse=len, render=lambda truth: 'Y')") == [
        "[Item(name='tea', price=2)]",
        "2",
        "[tea, Y, 1]",
    ]
    assert after("remove_converter(bool)")[1:] == ["False", "[tea, true, 1]"]
    assert "Can't convert tea" in after("reset_converters()")[0]


def test_a_list_converter_spares_declared_lists_and_query_rows(start):
    server = start()
    server.call("k", "run", "slim_bridge.add_converter(list, render=lambda items: 'some')")
    server.call("k", "choose", "[[['a', [1]]]]")
    assert server.call("k", "give", "[1]") == "some"
    assert server.call("k", "asList", "[1]") == ["1"]
    assert server.call("k", "query") == [[["a", "some"]]]


def test_a_fixture_reads_sets_and_substitutes_symbols(start):
    server = start(["Item"])
    server.call("k", "run", "slim_bridge.set_symbol('i', Item('tea', 1))")
    server.batch(["assign", "n", "7"])
    assert server.call("k", "take0", "$i") == "Item(name='tea', price=1)"
    # Each `$name` is in two pieces, or it would be replaced before the call.
    uses = {
        "slim_bridge.get_symbol('i').name, slim_bridge.get_symbol('unset')": "[tea, null]",
        "slim_bridge.substitute_symbols([['$' 'n $zz']])": "[[7 $zz]]",
        "slim_bridge.substitute_symbols('an $' 'i')": "an Item(name='tea', price=1)",
        "multiprocessing.pool.ThreadPool(4).map(slim_bridge.get_symbol, 'nnn')": "[7, 7, 7]",
    }
    assert server.batch(*(["call", "k", "give", use] for use in uses)) == list(uses.values())


def test_a_set_of_query_rows_is_sorted(bridge, folder):
    source = """
        class Stock:
            def query(self):
                return {(("name", name),) for name in "edcba"}
    """
    server = bridge("--python", folder({"stock.py": source}))
    _, rows = server.batch(["make", "q", "Stock"], ["call", "q", "query"])
    assert rows == [[["name", name]] for name in "abcde"]
