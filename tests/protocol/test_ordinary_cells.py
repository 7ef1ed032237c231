"""Names, headers and cells as people write them, and when a fixture ends."""

import pytest
from support.slim import hash_table, message

SHOP = """
    import enum, json, os
    from dataclasses import dataclass
    from datetime import date, timedelta
    from decimal import Decimal
    from typing import Optional

    class Role(enum.Enum):
        STAFF_MEMBER = 1
        AWAITING_PAYMENT = 404
        A = "first"

    @dataclass
    class Line:
        unit_price: Decimal
        tags: tuple[str, ...] = ()

    class ShoppingCart:
        def set_2nd_try(self, value): return "2nd"
        def set_first_name(self, value): return value
        def set_no_of_items(self, value): return "items"
        def no_of_items(self): return 3
        def set_last_name(self, value): ...
        def set_lastname(self, value): ...
        def echo(self, text): return f"<{text}>"
        def count(self, it: Optional[int]): return repr(it)
        def note(self, it: Optional[str]): return repr(it)
        def role(self, it: Optional[Role]): return it and it.name
        def day(self, it: Optional[date]): return it
        def length(self, it: timedelta): return it.total_seconds()
        def numbers(self, it: list[int]): return repr(it)
        def prices(self, it: list[Decimal]): return it
        def texts(self, it: list[str]): return repr(it)
        def anything(self, it: dict): return json.dumps(it)
        def line(self, it: Line): return repr(it)
        def decimal(self, text): return Decimal(text)
        def decimals(self): return {Decimal("10"), Decimal("9.5")}
        def parse(self, text): return int(text)
        def query(self): return [{"unit_price": 1, "name": 2, "Name": 3, "sku": 4}]

    class Join:
        def query(self): return [[["id", 1], ["id", 1], ["name", "Ann"], ["name", "tea"]]]

    class Lock:
        def __init__(self, fails=""):
            os.mkdir("lock")
            self.fails = fails
        def held(self): return os.path.isdir("lock")
        def itself(self): return self
        def __enter__(self): ...
        def __exit__(self, *_):
            os.rmdir("lock")
            if self.fails: raise OSError(self.fails)
"""
SHELL_LOCK = "new() { mkdir lock; trap 'rmdir lock' EXIT; }\nheld() { [[ -d lock ]]; }\n"
ACTOR = "scriptTableActor"


@pytest.fixture
def shop(bridge, folder, tmp_path):
    def start(*flags):
        fixtures = folder({"shop.py": SHOP, "ShellLock.sh": SHELL_LOCK})
        server = bridge("--python", fixtures, "--shell", fixtures, *flags, cwd=tmp_path)
        assert server.batch(["import", "shop"], ["make", "c", "ShoppingCart"]) == ["OK", "OK"]
        return server

    return start


def missing_page(word):
    return f'{word}<a title="create page" href="Suite.{word}?edit&nonExistent=true">[?]</a>'


def test_a_name_finds_its_method_however_its_words_are_written(shop):
    server = shop()
    calls = [["set2ndTry", "a"], ["setFIRSTNAME", "Ann"], ["set no. of items", "1"]]
    calls += [["no. of items"], ["no.ofItems"], [f"set {missing_page('FirstName')}", "Bo"]]
    results = server.batch(*(["call", "c", *call] for call in calls * 2))
    assert results == ["2nd", "Ann", "items", "3", "3", "Bo"] * 2
    assert "set_last_name or set_lastname" in message(server.call("c", "setLASTNAME", "a"))
    assert "No Method set3rdTry[1]" in message(server.call("c", "set3rdTry", "a"))


def test_a_link_is_undone_in_a_cell_but_not_in_a_symbol(shop):
    server = shop()
    link = '<a href="mailto:a@b.test">a@b.test</a>'
    assert server.make("d", missing_page("ShoppingCart")) == "OK"
    assert server.call("d", "echo", f"to {link}") == "<to a@b.test>"
    assert server.batch(["assign", "x", link], ["call", "d", "echo", "$x"])[1] == f"<{link}>"


def query(server, *headers, fixture="ShoppingCart"):
    make = ["make", "queryTable_1", fixture]
    table = ["call", "queryTable_1", "table", [headers]]
    return server.batch(make, table, ["call", "queryTable_1", "query"])[2]


def test_a_header_finds_its_field_and_an_exact_name_wins(shop):
    server, linked = shop(), missing_page("UnitPrice")
    (row,) = query(server, "Unit Price", linked, "Name", "#sku")
    assert dict(row) == {"Unit Price": "1", linked: "1", "name": "2", "Name": "3", "sku": "4"}
    assert "NAME could be the field name or Name" in message(query(server, "NAME"))


def test_a_header_never_picks_one_of_two_fields_that_differ(shop):
    server = shop()
    assert dict(query(server, "id", fixture="Join")[0])["id"] == "1"
    assert "two fields named name" in message(query(server, "id", "Name", fixture="Join"))


@pytest.mark.parametrize("spare_imports", [0, 40])
def test_a_class_that_is_only_imported_comes_last(bridge, folder, spare_imports):
    own = "class Fee:\n def home(self): return __name__\n"
    files = {"app.py": own + "class Tax(Fee): ...", "fees.py": own, "other.py": "from app import *"}
    server = bridge("--python", folder(files))
    spare = [f"absent{number}" for number in range(spare_imports)]
    server.batch(*(["import", name] for name in ["fees", *spare, "other"]))
    for name, home in [("Fee", "fees"), ("Tax", "app")] * 2:
        assert server.batch(["make", "f", name], ["call", "f", "home"]) == ["OK", home]


def test_cells_that_are_read(shop):
    server = shop()
    cases = [
        ("count", "null", "None"),
        ("day", "NULL", "null"),
        ("role", "null", "null"),
        ("note", "null", "'null'"),
        ("role", "staff member", "STAFF_MEMBER"),
        ("role", "awaiting-payment", "AWAITING_PAYMENT"),
        ("role", "404", "AWAITING_PAYMENT"),
        ("length", "1:30:00", "5400.0"),
        ("length", "P1DT1S", "86401.0"),
        ("length", "2 days, 1:00:00", "176400.0"),
        ("numbers", "[1,2,3]", "[1, 2, 3]"),
        ("numbers", "[100,200]", "[100, 200]"),
        ("prices", '["1.50", 2.50]', "[1.50, 2.50]"),
        ("texts", '["one,two", "three"]', "['one,two', 'three']"),
        ("anything", '{"b": [1, null], "a": {"c": true}}', '{"b": [1, null], "a": {"c": true}}'),
        ("anything", hash_table(("<br/>a", "1"), ("<br/>b", "2<br/>")), '{"a": "1", "b": "2"}'),
        ("line", '{"Unit Price": 1.50}', "Line(unit_price=Decimal('1.50'), tags=())"),
        ("decimal", "0.00000000", "0.00000000"),
        ("decimal", "-0.00000010", "-0.00000010"),
        ("decimal", "1.2E+3", "1200"),
        ("decimal", "1E+999999", "1E+999999"),
    ]
    results = server.batch(*(["call", "c", method, cell] for method, cell, _ in cases))
    assert [(*case[:2], result) for case, result in zip(cases, results)] == cases
    assert server.call("c", "decimals") == "[9.5, 10]"


def test_cells_that_are_refused_with_their_cause(shop):
    server = shop()
    for method, cell, cause in [
        ("numbers", "[1,000, 2,000]", "The comma in 1,000 is ambiguous"),
        ("numbers", "[1,500, 2,500]", "The comma in 1,500 is ambiguous"),
        ("numbers", "1,000", "The comma in 1,000 is ambiguous"),
        ("prices", "[1,5, 2,5]", "The comma in 1,5 is ambiguous"),
        ("texts", "['a,b', 'c']", "write the whole list as JSON"),
        ("texts", '["a", null]', "not optional"),
        ("role", "A-", "Its members are"),
        ("day", "10-02-2020", "--date-order dmy|mdy"),
        ("length", "P1M", "no months or years"),
        ("length", "-1 day, 23:00:00", "Write it as"),
        ("anything", "!{at:12:30}", 'JSON, such as {"at": "12:30"'),
        ("line", '{"price": 1}', "no field price. Its fields are unit_price, tags"),
    ]:
        assert cause in message(server.call("c", method, cell)), cell


@pytest.mark.parametrize(("order", "day"), [("dmy", "2020-02-10"), ("MDY", "2020-10-02")])
def test_the_date_order_settles_an_ambiguous_date(shop, order, day):
    assert shop("--date-order", order).call("c", "day", "10-02-2020") == day


def test_a_secret_is_masked_in_errors_and_in_the_log(shop):
    server = shop("-v")
    server.batch(["assign", "SECRET_word", "hunter2, x"])
    server.assign("SECRET_other", "c", "echo", "$SECRET_word")
    for method in ("count", "numbers", "parse"):
        error = server.call("c", method, "$SECRET_word")
        assert "*****" in message(error) and "hunter2" not in error
    assert server.call("c", "echo", "$SECRET_word") == "<hunter2, x>"
    assert "*****" in server.log and "hunter2" not in server.log


def table(name, *make):
    return [["make", name, *make], ["call", name, "held"], ["call", name, "endTable"]]


@pytest.mark.parametrize("flags", [[], ["--max-run", "1"]])
def test_a_fixture_ends_before_the_next_one_starts_in_any_language(shop, tmp_path, flags):
    server = shop(*flags)
    for number, fixture in enumerate(["Lock", "ShellLock", "Lock"]):
        assert server.batch(*table(f"decisionTable_{number}", fixture))[:2] == ["OK", "true"]
        assert not (tmp_path / "lock").exists()
    scripts = [["make", ACTOR, fixture] for fixture in ("Lock", "Lock", "ShellLock", "Lock")]
    assert server.batch(*scripts, ["make", ACTOR, "ShoppingCart"]) == ["OK"] * 5
    for _ in range(3):
        libraries = [["make", "library1", "ShoppingCart"], ["make", "library2", "Lock"]]
        assert server.batch(*libraries, ["call", "c", "held"]) == ["OK", "OK", "true"]


@pytest.mark.parametrize(
    "hold",
    [
        ["callAndAssign", "x", ACTOR, "getFixture"],
        ["callAndAssign", "x", ACTOR, "itself"],
        ["call", ACTOR, "pushFixture"],
    ],
)
def test_a_fixture_that_is_held_lives_on(shop, tmp_path, hold):
    server = shop()
    server.batch(["make", ACTOR, "Lock"], hold)
    server.batch(["make", ACTOR, "ShoppingCart"], ["call", ACTOR, "echo", "a"])
    assert server.call(ACTOR, "echo", "b") == "<b>" and (tmp_path / "lock").exists()


def test_a_clean_up_that_fails_shows_in_a_cell(shop):
    server = shop()
    *_, last = server.batch(*table("decisionTable_0", "Lock", "disk full"))
    assert message(last).startswith(
        "A fixture's clean-up failed: OSError: disk full\nIt was raised at"
    )
    server.make(ACTOR, "Lock", "still full")
    assert "still full" in message(server.make(ACTOR, "ShoppingCart"))
    assert server.call(ACTOR, "echo", "a") == "<a>"
