"""The pages of a generated wiki, and their files."""

from __future__ import annotations

from collections.abc import Mapping
from html import escape
from pathlib import Path

from acceptance.verdicts.generator import markup, tables
from acceptance.verdicts.generator.dice import Dice
from acceptance.verdicts.generator.pages import Pages

TARGETS = ("GeneratedWiki", "GeneratedQuery", "GeneratedWiki.Group0.PageOne")
_TOP, _QUERY, _ = TARGETS

_ODDNESS = (0, 0.03, 0.1, 0.1, 0.2, 0.4)
# Many pages inherit or include each shared page, so a flaw in one would spoil them all.
_SHARED_ODDNESS = (0, 0, 0.03, 0.1)
_NAMES = ("Page{}", "PageNumber{}", "Test{}", "Case{}Test", "page_{}", "My-page{}", "{}")
_TESTS_BY_NAME = ("TestOf{}", "Case{}Test", "Example{}", "Case{}Example", "Suite{}", "Plain{}")


def generate(folder: Path, size: int, seed: int) -> None:
    """Writes a wiki with at least `size` test pages under the first of TARGETS."""
    for name in ("lib/a.jar", "lib/deeper/b.jar"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    (folder / "plugins.properties").write_text("fromFile=a ''b'' \\u00e9\n")
    _Tree(folder / "FitNesseRoot", seed).grow(size)


class _Tree:
    def __init__(self, root: Path, seed: int) -> None:
        self._root = root
        self._dice = Dice(seed)
        self._dice.rules = {**markup.RULES, **tables.RULES}
        self._pages = Pages(self._dice)
        self._tests = 0

    def grow(self, size: int) -> None:
        defines = "!define one {1}\n!define two {b}\n!define three {c}\n!define count {4}\n"
        self._write("_root", defines + "!define partName {PartTwo}\n!path classes\n", {}, old=False)
        self._write(_TOP, "!contents\n", {"Suite": ""})
        self._write(_QUERY, self._dice.text("«suite query»\n«suite query»"), {"Suite": ""})
        for name in ("ScenarioLibrary", "TearDown", "SuiteSetUp"):
            if self._dice.chance(0.3):
                self._write(name, self._pages.library(), {})
        self._write(f"{_TOP}.SharedPart", self._pages.text(1), {})
        self._write(f"{_TOP}.ScenarioLibrary", self._pages.library(), {})
        while self._tests < size:
            # A server for each suite confines a stopped suite, and aliases, to a few pages.
            name = f"Group{self._tests}"
            self._suite(f"{_TOP}.{name}", f"!define TEST_RUNNER {{{name}}}\n", depth=0)

    def _suite(self, name: str, text: str, depth: int) -> None:
        dice = self._dice
        dice.oddness = dice.choice(_SHARED_ODDNESS)
        text += dice.text("«define»\n«define»\n" + dice.choice(["", "!path lib/*.jar\n"]))
        properties = {"Suite": "", **self._properties()}
        if dice.chance(0.1):
            text += "!define ALL_UNCLE_SUITE_SETUPS {true}\n"
        if depth and dice.chance(0.15):
            text += "!see PageOne\n!see .GeneratedWiki.SharedPart\n"
        if depth == 2 and dice.chance(0.3):
            properties["SymbolicLinks"] = f".{name.rsplit('.', 2)[0]}.PageOne"
        if depth == 1 and dice.chance(0.1):
            properties["SymbolicLinks"] = dice.choice(["PartOne", "<GeneratedWiki.Group0.PageOne"])
        self._write(name, text, properties)
        self._shared_pages(name)
        self._test(f"{name}.PageOne", {"Test": ""})
        for _ in range(dice.randint(2, 12)):
            if dice.chance(0.1):
                self._test(f"{name}.{dice.choice(_TESTS_BY_NAME).format(self._tests)}", {})
            else:
                test = f"{name}.{dice.choice(_NAMES).format(self._tests)}"
                self._test(test, {"Test": "", **self._properties()})
        for number in range(dice.randint(0, 2 - depth)):
            self._suite(f"{name}.InnerSuite{number}", "", depth + 1)

    def _shared_pages(self, suite: str) -> None:
        dice, pages = self._dice, self._pages
        for name in ("SetUp", "TearDown", "SuiteSetUp", "SuiteTearDown"):
            if dice.chance(0.3):
                self._write(f"{suite}.{name}", pages.text(1), {})
        if dice.chance(0.5):
            self._write(f"{suite}.ScenarioLibrary", pages.library(), {})
        dice.oddness = dice.choice(_ODDNESS)
        self._write(f"{suite}.PartOne", pages.text(1), {"Help": "''some'' help"})
        self._write(f"{suite}.PartOne.InnerPart", pages.text(1), {})
        self._write(f"{suite}.PartTwo", "!include PartOne\n" + pages.text(1), {})
        self._write(f"{suite}.WordPart", dice.text("«content» ${PAGE_NAME}"), {})
        self._write(f"{suite}.lower_part", dice.text("«define»\n"), {})

    def _test(self, name: str, properties: Mapping[str, str]) -> None:
        dice = self._dice
        dice.oddness = dice.choice(_ODDNESS)
        self._tests += "Test" in properties and "Prune" not in properties
        self._write(name, self._pages.text(dice.randint(1, 4), includes=True), properties)
        if dice.chance(0.05):
            self._write(f"{name}.ChildPart", self._pages.text(1), dice.choice([{}, {"Test": ""}]))

    def _properties(self) -> dict[str, str]:
        chances = {("Prune", ""): 0.02, ("Suites", "slow, tea"): 0.1, ("Help", "a: b"): 0.1}
        chances |= {("Test", "no"): 0.02, ("Static", ""): 0.02, ("Suite", "true"): 0.02}
        chances |= {("Prune", "false"): 0.02, ("Edit", "no"): 0.05}
        return dict(pair for pair, chance in chances.items() if self._dice.chance(chance))

    def _write(
        self, name: str, text: str, properties: Mapping[str, str], old: bool | None = None
    ) -> None:
        path = self._root.joinpath(*name.split("."))
        if self._dice.chance(0.25) if old is None else old:
            files = {path / "content.txt": text, path / "properties.xml": _xml(properties)}
            if not properties and self._dice.chance(0.3):
                del files[path / "properties.xml"]
        else:
            files = {path.with_suffix(".wiki"): _front_matter(properties) + text}
        line_end = "\r\n" if self._dice.chance(0.05) else "\n"
        encoding = "latin-1" if self._dice.chance(0.02) else "utf-8"
        for file, content in files.items():
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content.replace("\n", line_end).encode(encoding, "replace"))


def _xml(properties: Mapping[str, str]) -> str:
    lines = ['<?xml version="1.0"?>', "<properties>"]
    for name, value in properties.items():
        content = f"<LinkedPage>{escape(value)}</LinkedPage>" if name == "SymbolicLinks" else value
        lines.append(f"<{name}>{content}</{name}>" if value else f"<{name}/>")
    return "\n".join([*lines, "</properties>\n"])


def _front_matter(properties: Mapping[str, str]) -> str:
    lines = []
    for name, value in properties.items():
        separator = "\n  LinkedPage: " if name == "SymbolicLinks" else ": "
        lines.append(f"{name}{separator}{value}\n" if value else f"{name}\n")
    return f"---\n{''.join(lines)}---\n" if lines else ""
