"""`inspect`'s tables and `--record`, under real FitNesse."""

import json

import pytest
from support.commands import Terminal, slim_bridge

from acceptance.fitnesse import Counts, Wiki, bridge_pattern

FIXTURES = {
    "shop.py": """
import dataclasses, datetime, decimal, enum
from typing import Optional

class Size(enum.Enum):
    SMALL = 1

@dataclasses.dataclass
class UnitPrice:
    count: int = 1
    size: Size = Size.SMALL
    def set_HTTP_date(self, day: datetime.date) -> None: ...
    def set_line_2_total(self, total: decimal.Decimal) -> None: ...
    def execute(self) -> None: ...
    def price(self) -> float: return 1.5

class ShoppingCart:
    def __init__(self, owner: str, opened: datetime.datetime, limit: int = 0): ...
    def start(self) -> None: ...
    def check(self, at: datetime.time, paid: bool) -> None: ...
    def add(self, items: list[int], note: Optional[Size]) -> int: return len(items)
    def wrap(self, size: Size) -> None: ...
    def get_HTTPCode(self): return 200

@dataclasses.dataclass(frozen=True)
class Frozen:
    weight: float

class Dynamic:
    def set(self, column, value): self.value = value
    def get(self, column): return self.value * 3

class Stock:
    def query(self): return [{"name": "tea"}]

class Grid:
    def do_table(self, rows): return [["pass"] * len(row) for row in rows]
""",
    "Shop/Till.pm": """
package Shop::Till;
use v5.36;
sub new ($class, $float) { bless { float => $float }, $class }
sub add ($self, $first, $second) { $first + $second }
sub take_all { my ($self, $reason) = @_; $self->{float} }
1;
""",
    "shop/Safe.sh": "add() { slim_return $(($1 + $2)); }\nis_locked() { true; }\n",
    "Fee.sh": "set_weight() { weight=$1; }\nfee() { slim_return $((weight * 2)); }\n",
}

LANGUAGES = ["--python", "fixtures", "--perl", "fixtures", "--shell", "fixtures"]

# Each class, and a result that its table must show.
SHOWN = {
    "UnitPrice": ">1.5<",
    "ShoppingCart": ">200<",
    "Frozen": ">1.5</td></tr>",
    "Dynamic": ">111<",
    "Stock": "subset query",
    "Grid": "table:",
    "Till": ">2<",
    "Safe": ">2<",
    "Fee": ">2<",
}


@pytest.fixture
def wiki(tmp_path):
    for name, source in FIXTURES.items():
        (tmp_path / "fixtures" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "fixtures" / name).write_text(source)
    return Wiki(tmp_path)


def test_the_tables_that_inspect_prints_run_when_pasted(wiki):
    wiki.write("Pasted", "", kind="Suite")
    for name in SHOWN:
        inspected = slim_bridge("inspect", "--json", *LANGUAGES, name, cwd=wiki.folder)
        wiki.write(f"Pasted.{name}", json.loads(inspected.stdout)["table"])
    run = wiki.run("Pasted", bridge_pattern(*LANGUAGES))
    for name, shown in SHOWN.items():
        page = run.pages[f"Pasted.{name}"]
        assert (page.counts.wrong, page.counts.exceptions) == (0, 0), page.html
        assert shown in page.html and 'class="pass"' in page.html


def test_a_recorded_failing_page_replays_to_a_breakpoint(wiki):
    fixture = wiki.folder / "fixtures/halves.py"
    source = (
        "class Halves:\n    def half(self, whole: int):\n        {}\n        return whole // 3\n"
    )
    fixture.write_text(source.format("pass"))
    wiki.write("Suite", "!path fixtures\n", kind="Suite")
    wiki.write("Suite.Failing", "|script|Halves|\n|check|half|84|42|\n")
    wiki.write("Suite.Other", "!define TEST_SYSTEM {slim:other}\n|script|shop.Stock|\n")
    run = wiki.run("Suite", bridge_pattern("--python", "%p", "--record", "run.jsonl"))
    assert run.counts["Suite.Failing"] == Counts(wrong=1)

    fixture.write_text(source.format("breakpoint()"))
    with Terminal("replay", wiki.folder / "run.jsonl") as terminal:
        terminal.expect("of 2, recorded")
        assert "halves.py" in terminal.expect("(Pdb) ")
        terminal.type("p ('whole', whole)\n")
        terminal.expect("('whole', 84)")
        terminal.type("continue\n")
        terminal.expect("3 results replayed, 0 different.")
        assert terminal.status() == 0
