"""Cells reach fixtures as values of their declared types, and results reach cells as text."""

import pytest
from support.slim import hash_table, message

FIXTURE = """
    from __future__ import annotations

    import datetime, decimal, enum

    from slim_bridge import Date

    class Size(enum.Enum):
        SMALL = 1
        LARGE = 2

    class Cart:
        pass

    class Probe:
        def take(self, value: ANNOTATION):
            return repr(value)

        def echo(self, value: ANNOTATION):
            return value

        def give(self, source):
            return eval(source)
"""


@pytest.fixture
def probe(bridge, folder):
    def start(annotation="str"):
        server = bridge("--python", folder({"probe.py": FIXTURE.replace("ANNOTATION", annotation)}))
        assert server.make("p", "Probe") == "OK"
        return server

    return start


@pytest.mark.parametrize(
    "annotation, cell, received, shown",
    [
        ("str", " 007 ", "' 007 '", " 007 "),
        ("bool", "Yes", "True", "true"),
        ("int", "", "0", "0"),
        ("int | None", " ", "None", "null"),
        ("int", "+" + "9" * 30, "9" * 30, "9" * 30),
        ("float", "1e7", "10000000.0", "1.0E7"),
        ("decimal.Decimal", "1.50", "Decimal('1.50')", "1.50"),
        ("datetime.date", "31 jan 2020", "datetime.date(2020, 1, 31)", "2020-01-31"),
        ("Date", "2020-01-31", "Date(2020, 1, 31)", "31-Jan-2020"),
        ("datetime.time", "9:30 pm", "datetime.time(21, 30)", "21:30:00"),
        (
            "datetime.datetime",
            "31-Jan-2020 09:30",
            "datetime.datetime(2020, 1, 31, 9, 30)",
            "2020-01-31T09:30:00",
        ),
        ("Size", "small", "<Size.SMALL: 1>", "SMALL"),
        ("int | str", "x", "'x'", "x"),
        ("list[list[int]]", "[[1,2],[]]", "[[1, 2], []]", "[[1, 2], []]"),
        ("list[int]", "", "[]", "[]"),
        ("list[list[int]]", [["1"], ["2"]], "[[1], [2]]", "[[1], [2]]"),
        ("tuple[int, bool]", "1, no", "(1, False)", "[1, false]"),
        ("set[int]", "10, 9, 10", "{9, 10}", "[9, 10]"),
        (
            "dict[str, list[int]]",
            hash_table(("b&lt;", "1,2"), ("a", "")),
            "{'b<': [1, 2], 'a': []}",
            hash_table(("b&lt;", "[1, 2]"), ("a", "[]")),
        ),
    ],
)
def test_a_cell_arrives_as_its_type_and_returns_as_text(probe, annotation, cell, received, shown):
    calls = [["call", "p", "take", cell], ["call", "p", "echo", cell]]
    # The first call of a method learns its types; later ones are converted ahead of time.
    assert probe(annotation).batch(*calls * 2) == [received, shown] * 2


@pytest.mark.parametrize(
    "annotation, good, bad, cause",
    [
        ("bool", "no", "ture", "ture to boolean. Write true, false, yes or no."),
        ("float", "1.5", "1,5", "1,5 to double. A comma is ambiguous"),
        ("datetime.date", "13/02/2020", "01/02/2020", "01/02/2020 to date. Day and month"),
        ("Size", "large", "huge", "huge to enum value of type Size. Its members are SMALL, LARGE."),
        ("list[int]", "1", "1, x", "x to integer."),
        ("dict[str, str]", "", "!{a:b}", "!{a:b} to map from text to text. Write a map as"),
    ],
)
def test_a_bad_cell_names_its_cause_and_parameter(probe, annotation, good, bad, cause):
    results = probe(annotation).batch(*(["call", "p", "take", cell] for cell in [bad, good] * 2))
    for failure, success in (results[:2], results[2:]):
        assert message(failure).startswith(f"Can't convert {cause}")
        assert "parameter value" in message(failure)
        assert not success.startswith("__EXCEPTION__")


def test_a_class_without_a_converter_takes_only_a_symbol(probe):
    server = probe("Cart")
    assert "NO_CONVERTER_FOR_ARGUMENT_NUMBER" in server.call("p", "take", "text")
    server.assign("cart", "p", "give", "Cart()")
    assert "Cart object" in server.call("p", "take", "$cart")


def test_a_void_symbol_in_a_table_is_null(probe):
    server = probe()
    server.make("scriptTableActor", "Probe")
    server.assign("void", "p", "pushFixture")
    assert server.call("p", "echo", ["$void", "($void)"]) == "[null, (/__VOID__/)]"


def test_text_in_a_map_stays_text(probe):
    result = probe().call("p", "give", "{'<script>a</script>': ['</td>', {'&': 1}]}")
    key, inner = "&lt;script&gt;a&lt;/script&gt;", hash_table(("&amp;", "1"))
    assert result == hash_table((key, f"[&lt;/td&gt;, {inner}]"))


@pytest.mark.parametrize(
    "annotation, cell",
    [
        ("list[int]", str(list(range(100_000)))),
        ("dict[int, str]", hash_table(*((number, "é&amp;") for number in range(10_000)))),
        ("list[dict[str, int]]", f"[{', '.join([hash_table(('a, b', 1))] * 5_000)}]"),
    ],
    ids=["list", "map", "list of maps"],
)
def test_a_large_container_survives_both_directions(probe, annotation, cell):
    assert probe(annotation).call("p", "echo", cell) == cell
