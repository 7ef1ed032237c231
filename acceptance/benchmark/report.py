"""Markdown tables, and verdicts on targets."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    cells = [[" ".join(str(cell).replace("|", r"\|").split()) for cell in row] for row in rows]
    if not cells:
        return
    widths = [max(3, *map(len, column)) for column in zip(header, *cells)]
    print(f"\n### {title}\n")
    for row in [header, ["-" * width for width in widths], *cells]:
        print("|", " | ".join(cell.ljust(width) for cell, width in zip(row, widths)), "|")


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:,.{1 if seconds < 0.1 else 0}f}"


@dataclass(frozen=True)
class Target:
    name: str
    bound: float
    unit: str
    at_least: bool = False

    def verdict(self, figures: Mapping[str, float | None]) -> list[str]:
        """A row of the table of targets. `figures` has None where our server failed."""
        goal = f"{'at least' if self.at_least else 'at most'} {self.bound:,g}{self.unit}"
        if not figures:
            return [self.name, goal, "not measured", ""]
        sign = 1 if self.at_least else -1
        margins = {
            where: float("-inf") if figure is None else sign * (figure - self.bound)
            for where, figure in figures.items()
        }
        missed = sum(margin < 0 for margin in margins.values())
        outcome = (
            f"MISSED in {missed} of {len(figures)}" if missed else f"met in all {len(figures)}"
        )
        worst = min(margins, key=margins.__getitem__)
        figure = "failed" if figures[worst] is None else f"{figures[worst]:,.2f}{self.unit}"
        return [self.name, goal, outcome, f"{figure}: {worst}"]
