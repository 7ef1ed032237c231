"""The wikis on which the runner is timed. Each has one suite, SUITE."""

from __future__ import annotations

import shutil
from pathlib import Path

from acceptance.benchmark.servers import FIXTURES
from acceptance.fitnesse import Wiki

SUITE = "TimedSuite"
FIRST_PAGE = f"{SUITE}.Page0Test"
CHECKS_PER_PAGE = 60


def write_checks(folder: Path, pages: int, scenarios: int) -> None:
    """Each page has a 20-row decision table, 10 scenario calls and a 10-row query."""
    wiki = _suite(folder)
    library = "\n".join(
        f"|scenario|sell lot {lot} to|name|for|number|as|label|\n"
        "|set name|@name|\n|check|label|@name||@number|@label|\n"
        for lot in range(scenarios)
    )
    wiki.write(f"{SUITE}.ScenarioLibrary", library, "Static")
    for page in range(pages):
        lines = ["The till charges 3 for each cup.", "", "|till|", "|name|quantity|total?|"]
        lines += [f"|tea {n}|{page + n}|{(page + n) * 3}|" for n in range(20)]
        lines += ["", "|script|till|"]
        lines += [
            f"|sell lot {(page + n * 17) % scenarios} to|ann{page}|for|{n}|as|ann{page}-{n + 1}|"
            for n in range(10)
        ]
        lines += ["", f"|query:stock|tea {page}|10|", "|id|name|total|"]
        lines += [f"|{n}|tea {page}|{n * 3}|" for n in range(1, 11)]
        wiki.write(f"{SUITE}.Page{page}Test", "\n".join(lines) + "\n")


def write_waits(folder: Path, pages: int, seconds: float) -> None:
    wiki = _suite(folder)
    for page in range(pages):
        wiki.write(f"{SUITE}.Page{page}Test", f"|script|pause|\n|wait|{seconds}|\n")


def _suite(folder: Path) -> Wiki:
    wiki = Wiki(folder)
    shutil.copytree(FIXTURES / "python", folder / "fixtures")
    launch = "!define COMMAND_PATTERN {slim-bridge --python %p}\n!path fixtures\n"
    wiki.write(SUITE, launch, "Suite")
    wiki.write(f"{SUITE}.SetUp", "|import|\n|typed|\n|wiki_pages|\n", "Static")
    return wiki
