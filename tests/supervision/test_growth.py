"""Small tables cannot make the front end take much memory or time."""

import psutil
import pytest
from support.processes import peak_memory
from support.slim import VOID, encode, frame, message, read_frame

MIB = 1 << 20


def test_a_symbol_that_multiplies_itself_meets_a_limit(box):
    grow = ["callAndAssign", "x", "box", "cloneSymbol", "$x" * 1000]
    _, grown, *errors, after = box.batch(
        ["assign", "x", "x" * 100],
        *[grow] * 3,
        ["call", "box", "put", ["$x"] * 1000],
        ["make", "other", "$x" * 1000],
        ["call", "box", "echo", "$x"],
    )
    assert grown == after == "x" * 100_000 and len(errors) == 4
    assert all("symbols come to more than 67108864 bytes" in message(error) for error in errors)


def test_a_symbol_that_wraps_itself_meets_a_limit(box):
    wrap = ["callAndAssign", "x", "box", "cloneSymbol", ["$x"]]
    results = box.batch(["assign", "x", "x"], *[wrap] * 200)
    assert results[128] == "[" * 128 + "x" + "]" * 128
    assert "more than 128 deep" in message(results[-1])


def test_a_large_symbol_is_not_copied_for_every_call_at_once(box):
    box.batch(["assign", "x", "x" * (MIB // 4)])
    before = peak_memory(box.process.pid)
    assert box.batch(*[["call", "box", "put", "$x"]] * 400) == [VOID] * 400
    assert peak_memory(box.process.pid) - before < 4 * MIB


def test_a_cell_full_of_symbols_takes_under_six_times_its_size(box):
    before, cell = peak_memory(box.process.pid), "$x " * 300_000
    assert box.batch(["assign", "x", ""], ["call", "box", "put", cell]) == ["OK", VOID]
    assert peak_memory(box.process.pid) - before < 6 * len(cell)


def test_long_names_are_not_kept(box):
    def call_by(numbers):
        for number in numbers:
            assert "NO_INSTANCE" in box.call("nobody", f"get{number}" + "Ab1" * 3000)
        return peak_memory(box.process.pid)

    before = call_by(range(10))
    assert call_by(range(10, 200)) - before < MIB


def test_a_tables_results_meet_a_limit_which_spares_short_ones_and_stops(box):
    box.call("box", "put", "x" * (8 * MIB))
    stop = ["call", "box", "throw", "StopSuite", "y" * 1000]
    box.send(*[["call", "box", "get"]] * 40, ["call", "box", "echo", "short"], stop)
    reply = read_frame(box.reader)
    assert len(reply) < 257 * MIB
    tail = reply[-5000:].decode()
    assert tail.count("results come to more than 268435456 bytes") == 9
    assert ":short:" in tail and "__EXCEPTION__:ABORT_SLIM_SUITE:" in tail


# A file's name and text, for the class `name` under the import `home`. Its method says which.
CLASSES = {
    "python": ("{home}/{name}.py", "class {name}:\n  def home(self): return '{home}'\n"),
    "perl": (
        "{home}/{name}.pm",
        "package {home}::{name}; sub new {{ bless {{}}, shift }} sub home {{ '{home}' }} 1;",
    ),
    "shell": ("{home}/{name}.sh", "home() {{ echo {home}; }}\n"),
}


def class_files(language, classes):
    files = (
        (part.format(home=home, name=name) for part in CLASSES[language]) for home, name in classes
    )
    return dict(map(tuple, files))


def home_of(server, name):
    made, home = server.batch(["make", "it", name], ["call", "it", "home"])
    return home if made == "OK" else made


@pytest.mark.parametrize("language", CLASSES)
def test_what_a_worker_is_sent_does_not_grow_with_the_imports(bridge, folder, language):
    classes = [("Oldest", "Old"), *((f"Home{n}", f"New{n}") for n in range(144))]
    server = bridge(f"--{language}", folder(class_files(language, classes)))
    server.batch(["import", "Oldest"])

    def bytes_sent_for(numbers):
        before = psutil.Process(server.process.pid).io_counters().write_chars
        for n in numbers:
            server.batch(["import", f"Home{n}"])
            homes = [home_of(server, name) for name in (f"New{n}", "Old", "Oldest.Old")]
            assert homes == [f"Home{n}", "Oldest", "Oldest"]
        return psutil.Process(server.process.pid).io_counters().write_chars - before

    _, earlier, later = (bytes_sent_for(range(start, start + 48)) for start in (0, 48, 96))
    assert later < 1.15 * earlier


@pytest.mark.parametrize("max_run", ["1", "1024"])
def test_many_imports_do_not_change_which_class_is_found(bridge, folder, max_run):
    python = [(f"H{n}", "Cart") for n in (3, 20, 21, 70)] + [("H1", "till"), ("H2", "Both")]
    python += [(f"H{n}", "Till") for n in range(2, 90, 7)]
    perl = [("H5", "Desk"), ("H50", "Desk"), ("H60", "Both"), ("H80", "Late")]
    files = class_files("python", [*python, ("H85", "Desk")])
    files["H4/Picky.py"] = "class Picky:\n  def __init__(self, a): pass"
    files["H0/Picky.py"] = "class Picky: pass"
    files["H6/Maker.py"] = "class Maker:\n  @staticmethod\n  def home(): return 'H6'"
    flags = ["--python", folder(files), "--perl", folder(class_files("perl", perl), "perl")]
    server = bridge(*flags, "--max-run", max_run)
    for newest, homes in [
        (19, {"Cart": "H3", "Desk": "H5"}),
        (20, {"Cart": "H20", "cart": "H20"}),
        (69, {"Cart": "H21", "till": "H1", "Till": "H65", "Desk": "H50", "Both": "H2"}),
        (84, {"Cart": "H70", "cart": "H70", "till": "H1", "Desk": "H50", "Late": "H80"}),
        (120, {"Cart": "H70", "Till": "H86", "Desk": "H85", "Both": "H2", "H3.Cart": "H3"}),
    ]:
        server.batch(*(["import", f"H{n}"] for n in range(newest + 1)))
        for _ in range(2):
            assert {name: home_of(server, name) for name in homes} == homes
            assert server.call("nobody", "Maker.home") == "H6"
            assert "constructor for H4.Picky" in message(server.make("it", "Picky"))
    assert "Tried: H120.Absent, H119.Absent" in message(server.make("it", "Absent"))
    assert "H0.Absent, Absent." in message(server.make("it", "Absent"))


TABLES = """
    from typing import Optional

    class Thing:
        def __str__(self): return "a thing"

    class Table:
        def do_table(self, rows: list[list[int]]): return rows
        def echo(self, rows: Optional[list[tuple[int, ...]]]): return rows
        def first(self, rows): return rows[0]
        def query(self): return [{"unit_price": n, "tags": [n]} for n in range(30_000)]
        def ragged(self): return [[0] * 300_000, 5]
        def thing(self): return Thing()
        def pair(self, both: tuple[Thing, Thing]): pass
        def each(self, things: list[Thing]): pass
        def named(self, things: dict[str, Thing]): pass
        def either(self, one: Thing | str): return one

    class Ragged(Table):
        def do_table(self, rows): return self.ragged()

    class Forger:
        def do_table(self, rows): return [["x"] * 300_000, ["[000000:]"]]
"""


@pytest.fixture
def tables(bridge, folder):
    def start(*flags):
        server = bridge("--python", folder({"tables.py": TABLES}), *flags)
        assert server.batch(["import", "tables"], ["make", "t", "Table"]) == ["OK", "OK"]
        return server

    return start


@pytest.mark.parametrize(("rows", "columns"), [(1, 300_000), (550, 550), (150_000, 1)])
def test_tiny_cells_converted_and_returned_take_under_six_times_their_frame(tables, rows, columns):
    server, table = tables(), encode([encode(["7"] * columns)] * rows)
    before, request = peak_memory(server.process.pid), [["0", "call", "t", "doTable", table]]
    # The types are asked for the first time, and known the second.
    for _ in range(2):
        server.write(frame(encode(request)))
        is_same = read_frame(server.reader).decode() == encode([["0", table]])
        assert is_same
        assert peak_memory(server.process.pid) - before < 6 * len(table)


def test_large_tables_are_treated_as_small_ones(tables):
    server, row = tables(), ["$n", *["1"] * 2000]
    server.batch(["assign", "n", "5"])
    for _ in range(2):
        assert server.call("t", "echo", [row]) == f"[[5{', 1' * 2000}]]"
        assert server.call("t", "first", row) == "5"
        assert "convert x to integer" in message(server.call("t", "echo", [[*row, "x"]]))
    text = f"[[0{', 0' * 299_999}], 5]"
    assert server.call("t", "ragged") == server.assign("r", "t", "ragged") == text
    assert server.call("t", "either", "a$r") == f"a{text}"
    assert server.call("t", "either", "$`r[1]`") == "5"
    _, rows = server.batch(["call", "t", "table", [["Unit Price"]]], ["call", "t", "query"])
    assert rows == [[["Unit Price", str(n)], ["tags", f"[{n}]"]] for n in range(30_000)]
    for name, given, complaint in [
        ("Ragged", [["a"]], "Row 2 of the result of doTable must be a list of cells, but is 5"),
        ("Ragged", [["a"]] * 3, "returned 2 rows for a table of 3"),
        ("Forger", [["a"]], "would take for a SLiM list"),
    ]:
        server.make("other", name)
        assert complaint in message(server.call("other", "doTable", given))


@pytest.mark.parametrize("max_run", ["1", "1024"])
def test_a_failed_conversion_shows_the_text_of_the_objects_in_a_list(tables, max_run):
    cases = [
        ("pair", ["$it", "$it", "x"], "[a thing, a thing, x] to tuple"),
        ("each", [["$it"]], "[a thing] to "),
        ("named", [["a", "$it", "b"]], "[[a, a thing, b]] to map"),
        ("either", ["$it"], "[a thing] to "),
    ]
    calls = (["call", "t", method, cell] for method, cell, _ in cases)
    _, *errors = tables("--max-run", max_run).batch(["callAndAssign", "it", "t", "thing"], *calls)
    for error, (*_, expected) in zip(errors, cases, strict=True):
        assert f"Can't convert {expected}" in message(error)


def test_libraries_end_in_the_same_order_whatever_a_run_holds(bridge, folder):
    source = """
        events = []
        class Noisy:
            def __init__(self): events.append(f"+{type(self).__name__}")
            def close(self): events.append(f"-{type(self).__name__}")
            def __del__(self): events.append(f"~{type(self).__name__}")
            def events(self): return events
        class A(Noisy): pass
        class B(Noisy): pass
    """

    def events(max_run):
        server = bridge("--python", folder({"noisy.py": source}), "--max-run", max_run)
        makes = (["make", f"library{n}", name] for n, name in enumerate("ABA"))
        return server.batch(["import", "noisy"], *makes, ["call", "nobody", "events"])[-1]

    assert events("1") == events("1024")
    assert events("1").startswith("[+A, +B, ")
