"""How the Python adapter finds classes, methods and attributes."""

import pytest
from support.slim import VOID, message


def named(cls, name):
    return f"class {cls}:\n    def name(self): return {name!r}\n"


LAYOUT = {
    "cart.py": named("Cart", "bare"),
    "shopping_list.py": named("ShoppingList", "snake"),
    "Till.py": b"\xef\xbb\xbf" + named("Till", "saved on Windows").replace("\n", "\r\n").encode(),
    "shop/__init__.py": named("Door", "package"),
    "shop/cart.py": "from . import Door\n" + named("Cart", "submodule"),
    "loose/deep/shelf.py": named("Shelf", "no __init__"),
    "outer.py": "class Outer:\n    class Inner:\n        def name(self): return 'nested'",
    "calendar.py": named("Calendar", "ours"),
    "email/sender.py": named("Sender", "hidden package"),
    "worker.py": named("Worker", "not the adapter"),
    "kæde.py": named("Kæde", "accents"),
}


@pytest.mark.parametrize(
    ("imports", "cls", "expected"),
    [
        ([], "Cart", "bare"),
        ([], "ShoppingList", "snake"),
        ([], "Till", "saved on Windows"),
        ([], "shop.Door", "package"),
        ([], "shop.Cart", "submodule"),
        ([], "shop.cart.Cart", "submodule"),
        (["shop", "absent.module", "not a name", "."], "Cart", "submodule"),
        (["shop", "cart"], "Cart", "bare"),
        (["loose"], "deep.Shelf", "no __init__"),
        ([], "Outer.Inner", "nested"),
        ([], "Calendar", "ours"),
        (["calendar"], "Calendar", "ours"),
        (["email"], "Sender", "hidden package"),
        ([], "Worker", "not the adapter"),
        ([], "Kæde", "accents"),
    ],
)
def test_where_a_class_may_be(bridge, folder, imports, cls, expected):
    server = bridge("--python", folder(LAYOUT, "a b/fixtures"))
    rows = [["import", name] for name in imports]
    assert server.batch(*rows, ["make", "c", cls], ["call", "c", "name"])[-2:] == ["OK", expected]


def test_only_a_dotted_name_reaches_beyond_the_paths(bridge, folder):
    server = bridge("--python", folder({}))
    assert "NO_CLASS" in server.make("c", "Calendar")
    assert server.batch(["make", "c", "calendar.Calendar"], ["call", "c", "getfirstweekday"]) == [
        "OK",
        "0",
    ]


def test_fixture_files_shadow_none_of_the_adapters_imports(bridge, folder):
    names = "msgpack slim_bridge inspect asyncio decimal typing ast token select struct dataclasses"
    files = {f"{name}.py": "raise SystemExit('shadowed')" for name in names.split()}
    files["cart.py"] = """
        import functools, slim_bridge
        class Cart:
            async def add(self, a: "Decimal | None", b: int): return a + b
            big = staticmethod(functools.partial(pow, 10, 30))
    """
    server = bridge("--python", folder(files))
    table = [["make", "c", "Cart"], ["call", "c", "add", "1.5", "2"], ["call", "c", "big"]]
    assert server.batch(*table) == ["OK", "3.5", str(10**30)]


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("class Crat: pass", ["Could not find class Cart", "Did you mean shop.cart.Crat", "under"]),
        ("\nclass Cart:\n  def (", ["SyntaxError", "shop/cart.py:3"]),
        ("\nimport no_such_dependency", ["No module named 'no_such_dependency'", "shop/cart.py:2"]),
        ("from . import nothing", ["ImportError", "shop/cart.py:1"]),
        ("import sys\nsys.exit(3)", ["SystemExit", "shop/cart.py:2"]),
    ],
)
def test_absence_and_load_errors_have_their_own_messages(bridge, folder, source, words):
    files = {"shop/cart.py": source}
    if "Crat" not in source:
        files["cart.py"] = named("Cart", "must not stand in")
    server = bridge("--python", folder(files))
    result = server.batch(["import", "shop"], ["make", "c", "Cart"])[1]
    assert all(word in message(result) for word in words), result
    assert "importlib" not in result and "slim_bridge_worker" not in result


KIT = """
    import dataclasses, functools, typing

    def passing(method):
        @functools.wraps(method)
        def wrapper(*arguments, **keywords): return method(*arguments, **keywords)
        return wrapper

    def supplying(method):
        @functools.wraps(method)
        def wrapper(self, n): return method(self, 10, n)
        return wrapper

    class Service:
        depth = 1
        def add(self, a: int, b: int, c: int): return "service"
        def total(self): return "service"

    class Kit:
        def __init__(self, start: int = 0):
            self.system_under_test = Service()
            self.start = start
            self.own = lambda text: text * 2
        def add(self, a: int, b: int = 10): return a + b
        def sum(self, first: str, *rest: float, unit="m"): return f"{first}{sum(rest)}{unit}"
        def get_http_code(self): return 200
        @property
        def total(self): raise AssertionError("a property comes last")
        @passing
        def decorated(self, n: int): return n + 1
        @supplying
        def supplied(self, base, n: int): return base + n
        @functools.lru_cache
        def cached(self, n: int): return n + 1
        add_to_five = functools.partialmethod(add, 5)
        @staticmethod
        def double(n: int): return 2 * n
        @classmethod
        def starting_at(cls, start: int): return cls(start)

    @dataclasses.dataclass
    class Form:
        count: int = 0
        limit: typing.Optional[float] = None
        later: int = dataclasses.field(init=False, repr=False)
        def __post_init__(self):
            self.unit_price, self.note, self._secret, self.reset = 1.0, None, "", "an attribute"
        @property
        def doubled(self) -> int: return 2 * self.count
        @doubled.setter
        def doubled(self, value): self.count = value // 2
        @property
        def fixed(self): return self.missing
        @functools.cached_property
        def lazy(self): return "lazy"

    class Slots:
        __slots__ = ("size",)
        size: int

    class Pair(typing.NamedTuple):
        left: int

    class Catchall:
        def __getattr__(self, name): return lambda *arguments: f"{name}{arguments}"

    class Library:
        def helped(self): return "library"
"""


@pytest.fixture
def check(bridge, folder):
    """Makes an instance, and gives the results of calls to it."""
    server = bridge("--python", folder({"kit.py": KIT}))
    server.batch(["import", "kit"], ["make", "library1", "Library"])

    def check(made, *calls):
        results = server.batch(
            ["make", "p", *made.split()], *(["call", "p", *call.split()] for call in calls)
        )
        assert results[0] == "OK"
        return results[1:]

    check.server = server
    return check


def test_methods_of_every_kind(check):
    calls = {
        "add 1 2": "3",
        "add 1": "11",
        "add 1 2 3": "service",
        "sum x": "x0m",
        "sum x 1 2": "x3.0m",
        "getHTTPCode": "200",
        "total": "service",
        "decorated 1": "2",
        "supplied 1": "11",
        "cached 1": "2",
        "addToFive 1": "6",
        "double 2": "4",
        "Kit.double 3": "6",
        "own ab": "abab",
        "start": "7",
        "depth": "1",
    }
    assert dict(zip(calls, check("Kit 7", *calls))) == calls
    assert check("Kit.startingAt 4", "start") == ["4"]


def test_a_missing_method_lists_the_others_and_the_table_goes_on(check):
    missing, wrong_arity, added = check("Kit", "ad 1", "decorated", "add 1 1")
    assert message(missing).startswith("NO_METHOD_IN_CLASS No Method ad[1] in class kit.Kit.")
    assert "add[1-2]" in missing and "sum[1+]" in missing and "decorated[1]" in wrong_arity
    assert added == "2"
    assert "Kit[0-1]" in message(check.server.make("p", "Kit", "1", "2"))


def test_attributes_are_set_by_annotation_or_present_type(check):
    for name, cell, shown in [
        ("Count", "07", "7"),
        ("Limit", "2", "2.0"),
        ("Later", "07", "7"),
        ("UnitPrice", "2", "2.0"),
        ("Note", "07", "07"),
        ("Doubled", "9", "8"),
    ]:
        assert check("Form", f"set{name} {cell}", name.lower()[0] + name[1:]) == [VOID, shown]
    assert check("Form 2", "doubled", "lazy") == ["4", "lazy"]
    assert check("Slots", "setSize 07", "size") == [VOID, "7"]
    assert check("Pair 07", "left") == ["7"]


def test_the_last_resort_creates_nothing_and_hides_no_error(check):
    *absent, unset, unread = check(
        "Form", "setNew 1", "new", "_secret", "set_secret x", "reset", "setFixed 1", "fixed"
    )
    assert all("NO_METHOD_IN_CLASS" in result for result in absent)
    assert "AttributeError" in message(unset)
    assert "no attribute 'missing'" in message(unread)


def test_getattr_comes_after_libraries_and_never_gets_optional_calls(check):
    helped, anything, reset = check("Catchall", "helped", "anyThing 1", "reset")
    assert (helped, anything) == ("library", "anyThing('1',)")
    assert "NO_METHOD_IN_CLASS" in reset
