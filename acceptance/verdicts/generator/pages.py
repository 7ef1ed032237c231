"""The text of a page: tables in each notation, with other markup around them."""

from __future__ import annotations

from acceptance.verdicts.generator.dice import Dice
from acceptance.verdicts.generator.tables import Rows, Tables


class Pages:
    def __init__(self, dice: Dice) -> None:
        self._dice = dice
        self._tables = Tables(dice)

    def text(self, tables: int, includes: bool = False) -> str:
        dice = self._dice
        # Only at the top: after any unclosed markup, FitNesse reads such a table for ever.
        top = self._as_plain_text(self._tables.any()) if dice.odd(0.7) else ""
        blocks = []
        for _ in range(tables):
            if dice.chance(0.5):
                blocks.append(dice.text("«prose»\n"))
            if includes and dice.chance(0.15):
                blocks.append(dice.text("«include»\n"))
            blocks.append(self._wrapped(self._written(self._tables.any())))
        text = "".join(block + ("" if dice.odd(0.2) else "\n") for block in blocks)
        while dice.odd():
            text = self._mistyped(text)
        return top + (text.rstrip("\n") if dice.chance(0.3) else text)

    def library(self) -> str:
        levels = [level for level in range(4) if self._dice.chance(0.8)]
        return "\n".join(self._written(self._tables.scenario(level)) for level in levels)

    def _mistyped(self, text: str) -> str:
        """Reaches what the grammar does not."""
        place = self._dice.randint(0, len(text))
        typed = self._dice.text(self._dice.choice(["", "«token»", "«inline»"]))
        return text[:place] + typed + text[place + self._dice.choice([0, 1, 1, 3]) :]

    def _as_plain_text(self, rows: Rows) -> str:
        separator = self._dice.choice([":", ",", ";", " "])
        opening = "![" + separator.strip() + self._dice.choice(["\n", " "])
        return opening + "".join(separator.join(row) + "\n" for row in rows) + "]!\n"

    def _written(self, rows: Rows) -> str:
        dice = self._dice
        pad = dice.choice(["{}", "{}", "{} ", " {}\t" if dice.odd() else " {} "]).format
        lines = ["|" + "|".join(map(pad, row)) + "|" for row in rows]
        if dice.odd(0.3):
            index = dice.randrange(len(lines))
            flaws = ["{} ", "{}\t", "{}", " {}", "{}a", "{}\n# a", "!{}", "{}|", "#{}"]
            line = lines[index][:-1] if dice.chance(0.15) else lines[index]
            lines[index] = dice.choice(flaws).format(line)
        return dice.choice(["", "", "", "!", "!", "-!", "-", "^", "-^"]) + "\n".join(lines) + "\n"

    def _wrapped(self, table: str) -> str:
        wrappers = ["!* title\n{}*!\n", "!**> «inline»\n{}\n****!\n", "!*< hidden\n{}*!\n"]
        if self._dice.odd():
            wrappers = ["!* a\n!*> b\n{}*!\n*!\n", "!*\n{}*!\n", "!* a\n{}", "!* a\n{}*! b\n"]
            wrappers += [
                "|comment|\n|!({})!|\n",
                "!({})!\n",
                " * a\n{}",
                "''\n{}''\n",
                "{{{\n{}}}}\n",
            ]
            wrappers += ["!style_a{\n{}}\n", "!define table [{}]\n${table}\n", "!1 a\n{}", "a {}"]
        elif self._dice.chance(0.85):
            return table
        before, _, after = self._dice.choice(wrappers).partition("{}")
        return self._dice.text(before) + table + after
