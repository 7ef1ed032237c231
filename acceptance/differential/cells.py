"""Random cells for each converter, and the rules by which we read some of them differently."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from random import Random

from tests.support.slim import hash_table

from . import doubles
from .servers import REFUSED

# Each is the end of the name of an `echo` method. Python has no char.
_COMMON_KINDS = """Text Boolean MaybeBoolean Int MaybeInt Long MaybeLong Double MaybeDouble
    MaybeDate MaybeSize ListOfText ListOfMaybeInt ListOfLong SetOfMaybeLong Map""".split()
KINDS = {"python": _COMMON_KINDS, "perl": [*_COMMON_KINDS, "Char", "MaybeChar"]}

_WORDS = "a|b c|null|æ|안녕|😀|x<y|&|&lt;|>|\"|'|:|1|\\|%s".split("|")
_MONTHS = "Jan feb MAR Apr May June July Aug September Oct Nov Dec Xyz".split()


def _text(random: Random) -> str:
    return "".join(random.choices([*_WORDS, " ", "\r\n"], k=random.randrange(4)))


def _integer(random: Random) -> str:
    size = 2 ** random.choice([0, 7, 7, 7, 31, 63]) + random.randint(-1, 1)
    return f"{random.choice(['', '', '-', '+', '00'])}{size}"


def _date(random: Random) -> str:
    day, month, year = random.randint(0, 32), random.randint(1, 13), random.randint(1600, 2400)
    java = f"{day:0{random.randint(1, 2)}}-{_MONTHS[month - 1]}-{year}"
    odd = [f"{year}-{month:02}-{day:02}", java[:-2], f"{java} x", java.replace("-", " ")]
    return random.choice([java, java, java, *odd])


def _map(random: Random) -> str:
    def value() -> str:
        text = _text(random).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
        return random.choice([text, text, text, "<b>bold</b>", "[a, b]", hash_table(k="v")])

    keys = random.sample(["a", "B", "c d", "é", "1", "10", "x&amp;y", ""], random.randrange(4))
    return hash_table(*((key, value()) for key in keys))


def _one_of(words: str) -> Callable[[Random], str]:
    return lambda random: random.choice(words.split("|"))


_DOUBLE_WORDS = "NaN|-Infinity|+Infinity|inf|-INF|nan|1e999|1e-999|.5|5.|.|1e|1f|2D|1.5L|0x1p3|-0"
_USUAL_CELLS: dict[str, Callable[[Random], str]] = {
    "Text": _text,
    "Boolean": _one_of("true|TRUE|tRue|yes|Yes|false|False|no|NO|y|0|on"),
    "Int": _integer,
    "Long": _integer,
    "Double": lambda random: random.choice([doubles.numeral, _one_of(_DOUBLE_WORDS)])(random),
    "Char": _one_of("a|Z|0|é|안|,|ab"),
    "Date": _date,
    "Size": _one_of("SMALL|small|Large|LARGE|x_l|XL|medium"),
    "Map": _map,
}
_ODD_CELLS = ["", " ", "null", "x", "1.0", "1e3", "1_0", "0x10", "--1", "+", "٣", "1 2"]


def cell(random: Random, kind: str) -> str:
    if "Of" in kind:
        item_kind = kind.partition("Of")[2]
        items = [cell(random, item_kind) for _ in range(random.randrange(5))]
        # Differences over one value are checked on single values.
        items = [item for item in items if not reading("python", item_kind, item).reply]
        inside = random.choice([",", ", "]).join(items) + random.choice(["", "", ",", ",,"])
        text = random.choice(["[{}]", "[{}]", "[{}]", "{}", "{}", "[{}", "{}]"]).format(inside)
    elif random.randrange(8):
        text = _USUAL_CELLS[kind.removeprefix("Maybe")](random)
    else:
        text = random.choice(_ODD_CELLS)
    return random.choice(["{}"] * 8 + [" {}", "{}\t"]).format(text)


@dataclass
class Reading:
    """How we should read a cell: as Java reads `java_text`, unless `reply` says otherwise."""

    java_text: str
    reply: str | None = None
    differences: tuple[str, ...] = ()

    def like(self, difference: str, java_text: str) -> Reading:
        return (
            self
            if java_text == self.java_text
            else Reading(java_text, None, (*self.differences, difference))
        )

    def gives(self, difference: str, reply: str) -> Reading:
        return Reading(self.java_text, reply, (*self.differences, difference))


def reading(language: str, kind: str, text: str) -> Reading:
    """The only departures from Java that the comparison allows, by their names in the manual."""
    found = Reading(text)
    if kind == "Text":
        return found
    if kind == "Char" and not text.strip():
        return found.gives("Characters", text if len(text) == 1 else REFUSED)
    found = found.like("Surrounding space", text.strip())
    if not found.java_text:
        # The one list that a probe does not declare optional.
        is_required = (language, kind) == ("python", "ListOfText")
        return found.like("Blank lists", "[]") if is_required else found
    if kind.startswith("Maybe") and found.java_text == "null":
        return found.gives("Null in a cell", "null")
    if "Of" in kind:
        if reply := _list_reply(kind, found.java_text):
            return found.gives("Commas in items", reply)
        has_one_bracket = found.java_text.startswith("[") != found.java_text.endswith("]")
        return found.like("Brackets", f"[{found.java_text}]") if has_one_bracket else found
    return _plain_reading(language, kind.removeprefix("Maybe"), found)


def _list_reply(kind: str, text: str) -> str | None:
    """For a list in which a comma may be part of an item."""
    if kind != "ListOfText":
        start = r"\d" if ", " in text else "0"
        is_grouped = re.search(rf"(?<!\d)[1-9]\d?\d?,{start}\d\d(?!\d)", text)
        return "! other" if is_grouped else None
    if re.fullmatch(r'\[\s*"[^"\\\r]*"(\s*,\s*"[^"\\\r]*")*\s*\]', text):
        return f"[{', '.join(json.loads(text))}]"
    inside = text[1:-1] if text.startswith("[") and text.endswith("]") else text
    for quote in "\"'":
        halves = "\0".join(it.strip() for it in inside.split(",") if it.count(quote) == 1)
        if re.search(rf"(?s)(^|\0){quote}.*\0[^\0]*{quote}(\0|$)", halves):
            return "! other"
    return None


def _plain_reading(language: str, kind: str, found: Reading) -> Reading:
    text = found.java_text
    if kind == "Boolean" and text.lower() not in ("true", "yes", "false", "no"):
        return found.gives("Booleans", REFUSED)
    if kind == "Size" and text == "XL":
        return found.gives("Enum spellings", "X_L")
    if kind == "Char" and len(text) > 1:
        return found.gives("Characters", REFUSED)
    if kind == "Map" and not text.startswith("<table"):
        return found.gives("Text for a map", REFUSED)
    if kind in ("Int", "Long", "Double") and not (text.isascii() and "p" not in text):
        return found.gives("Number spellings", REFUSED)
    if kind == "Double":
        spelled = re.sub(r"(?i)inf(inity)?$", "Infinity", re.sub("(?i)nan$", "NaN", text))
        return found.like("Number spellings", spelled)
    if kind in ("Int", "Long") and language == "python" and re.fullmatch(r"[+-]?\d+", text):
        limit = 2 ** (31 if kind == "Int" else 63)
        if not -limit <= int(text) < limit:
            return found.gives("Python's integers", str(int(text)))
    if kind == "Date":
        for layout in ("%d-%b-%Y", "%d-%B-%Y", "%Y-%m-%d", "%d %b %Y", "%d %B %Y"):
            try:
                date = datetime.strptime(text, layout)
            except ValueError:
                continue
            return found if layout.startswith("%d-") else found.like("Dates", f"{date:%d-%b-%Y}")
        return found.gives("Dates", REFUSED)
    return found
