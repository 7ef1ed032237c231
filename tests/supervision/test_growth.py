"""Small tables cannot make the front end take much memory or time."""

from support.processes import peak_memory
from support.slim import VOID, message, read_frame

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
