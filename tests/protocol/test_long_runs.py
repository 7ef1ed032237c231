"""Workers cut corners in the middle of a long run. Results equal those of one call at a time."""

import time

import pytest
from support.perl import package
from support.processes import eventually
from support.slim import Raises

PYTHON = """
    import slim_bridge

    class Base:
        def price_of(self, count: int):
            return f"base {count}"

    class Rig(Base):
        def change(self, code):
            exec(code, globals(), {"self": self})

    class Other(Rig):
        def price_of(self, count: float):
            return f"other {count}"

    def changed(*arguments):
        return f"changed {arguments[-1]!r}"
"""
PYTHON_CHANGES = [
    "self.price_of = changed",
    "self.priceOf = changed",
    "self.__dict__ = {'price_of': changed}",
    "self.__class__ = Other",
    "Base.price_of = changed",
    "Base.priceOf = changed",
    "Rig.price_of = changed",
    "Rig.priceOf = changed",
    "Rig.price_of = staticmethod(changed)",
    "Rig.price_of = property(lambda _: 1 / 0)",
    "del Base.price_of",
]
CONVERTERS = [
    "slim_bridge.add_converter(int, parse=len)",
    "slim_bridge.add_converter(str, render=str.upper)",
]
PERL = r"""
    our @ISA = 'Base';
    sub Base::price_of ( $, $count ) { return "base $count" }
    sub Other::price_of ( $, $count ) { return "other $count" }
    sub changed ( $, $count ) { return "changed $count" }
    sub change ( $self, $code ) { no warnings; eval "$code; 1" or die $@; return }
    sub value ( $self, $code ) { return eval $code }
    sub query ($self) { return eval $self->{arguments}[0] // die $@ }
"""
PERL_CHANGES = [
    "bless $self, 'Other'",
    r"*Base::price_of = \&changed",
    r"*Base::priceOf = \&changed",
    r"*Rig::price_of = \&changed",
    "@Rig::ISA = 'Other'",
    "delete $Base::{price_of}",
    "*slim_method_signature = sub { +{ parameters => ['double'] } }",
]
PERL_VALUES = {
    "undef": "null",
    "''": "",
    "0": "0",
    "6 / 2": "3",
    "0.1 + 0.2": "0.3",
    "1e21": "1e+21",
    "1 == 1": "true",
    r'"\xe9"': "é",
    r'"\xc3\xa9"': "é",
    r'"\x{20ac}\xe9"': "€é",
    "'x' x 255": "x" * 255,
    "'x' x 256": "x" * 256,
    r'"\x{20ac}" x 70_000': "€" * 70_000,
}


@pytest.fixture
def root(folder):
    return folder({"rig.py": PYTHON, "Rig.pm": package("Rig", PERL)})


@pytest.mark.parametrize(
    ("flags", "changes"),
    [
        (["--python"], PYTHON_CHANGES + CONVERTERS),
        (["waferslim", "--syspath"], [it for it in PYTHON_CHANGES if "priceOf" not in it]),
        (["--perl"], PERL_CHANGES),
    ],
    ids=["python", "waferslim", "perl"],
)
def test_a_change_between_two_calls_of_a_method_is_seen(bridge, root, flags, changes):
    prices = [["call", "r", "priceOf", "007"]] * 20
    for change in changes:
        table = [*prices, ["call", "r", "change", change], *prices]
        results = []
        for tables in ([table], [[call] for call in table]):
            server = bridge(*flags, root)
            server.batch(["import", "rig"], ["make", "r", "Rig"], prices[0])
            results.append([result for it in tables for result in server.batch(*it)])
            server.bye()
        assert results[0] == results[1], change
        assert results[0][0].startswith("base") and results[0][0] != results[0][-1], change


def test_a_fixture_that_was_called_often_still_ends_before_its_successor(bridge, folder):
    source = """
        class Rig:
            def __init__(self): print("made")
            def __del__(self): print("ended")
            def echo(self, text): return text

        class Errors:
            def store(self):
                try: int("x")
                except ValueError as error: self.error = error
    """
    server = bridge("--python", folder({"rig.py": source}))
    table = [["make", "scriptTableActor", "Rig"], *[["call", "scriptTableActor", "echo", "x"]] * 20]
    table.append(["call", "scriptTableActor", "store"])
    server.batch(["import", "rig"], ["make", "library0", "Errors"])
    assert server.batch(*table, *table) == ["OK", *"x" * 20, "null"] * 2
    server.bye()
    assert server.log.replace("SOUT.:", "").split() == ["made", "ended"] * 2


def test_an_error_in_the_background_waits_for_a_method_that_exists(bridge, folder):
    source = """
        import threading, time

        class Rig:
            def launch(self, path):
                def fail():
                    while not open(path).read(): time.sleep(0.01)
                    raise ValueError("too late")
                threading.Thread(target=fail).start()
            def echo(self, text): return text
    """
    root = folder({"rig.py": source, "go": ""})
    server = bridge("--python", root)
    server.batch(["make", "r", "Rig"], ["call", "r", "launch", str(root / "go")])
    (root / "go").write_text("now")
    assert eventually(lambda: "too late" in server.log, 10)
    time.sleep(0.2)  # The error is noted just after it is logged.
    results = server.batch(["call", "r", "typo"], *[["call", "r", "echo", "x"]] * 2)
    assert results == [Raises("No Method"), Raises("too late"), "x"]


def test_perl_text_is_the_same_at_any_place_in_a_run(bridge, root):
    server = bridge("--perl", root)
    server.make("r", "Rig")
    for code, text in PERL_VALUES.items():
        assert server.batch(*[["call", "r", "value", code]] * 3) == [text] * 3, code


@pytest.mark.parametrize("row", ["[[a => {0}], [b => 1]]", "{{ b => 1, a => {0} }}"])
def test_perl_text_is_the_same_in_the_rows_of_a_query(bridge, root, row):
    server = bridge("--perl", root)
    for code, text in PERL_VALUES.items():
        server.make("queryTable_0", "Rig", f"[{row.format(2)}, {row.format(code)}]")
        rows = server.call("queryTable_0", "query")
        assert rows == [[["a", "2"], ["b", "1"]], [["a", text], ["b", "1"]]], code


@pytest.mark.parametrize("method", ["value", "query"])
def test_perl_refuses_too_much_text_in_the_middle_of_a_run(bridge, root, method):
    server = bridge("--perl", root)
    server.make("queryTable_0", "Rig", "[ ( [ [ a => 'x' x 250 ] ] ) x 1e6 ]")
    call = ["call", "queryTable_0", method, *["'x' x 2**26"] * (method == "value")]
    results = server.batch(call, ["call", "queryTable_0", "priceOf", "1"])
    assert results == [Raises("larger than the limit"), "base 1"]
