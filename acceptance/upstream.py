"""Runs FitNesse's own SLiM suite, and compares each page's counts with the Java server's."""

from __future__ import annotations

import argparse
import csv
import fcntl
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from acceptance.fitnesse import (
    JAVA_PATTERN,
    ROOT,
    SLIM_PORTS,
    TRANSPORTS,
    Counts,
    Page,
    Wiki,
    bridge_pattern,
    command_pattern,
)

SUITE = "FitNesse.SuiteAcceptanceTests.SuiteSlimTests"
LANGUAGES = ("python", "perl")
SERVERS = {
    **{
        name: bridge_pattern(f"--{name}", ROOT / "acceptance/fixtures" / name) for name in LANGUAGES
    },
    "java": JAVA_PATTERN,
    "nonsense": command_pattern(sys.executable, ROOT / "tests/support/nonsense_server.py"),
}

# The timeout page asks for "debug mode", in which FitNesse would not start the server at all.
_OUT_OF_PROCESS_SCENARIO = """
!|scenario|test results for page in debug mode|page|should contain|text|
|test results for page|@page|should contain|@text|
"""


@dataclass(frozen=True)
class UpstreamPage:
    name: str
    kind: str
    nested: bool
    java: Counts


def _read_pages() -> list[UpstreamPage]:
    lines = (ROOT / "acceptance/upstream-pages.tsv").read_text().splitlines()
    rows = csv.DictReader((line for line in lines if not line.startswith("#")), delimiter="\t")
    return [
        UpstreamPage(
            row["page"],
            row["class"],
            row["tables"] == "nested",
            Counts(*map(int, row["java"].split("/"))),
        )
        for row in rows
    ]


TARGET_PAGES = [page for page in _read_pages() if page.kind != "java-only"]
JAVA_ONLY_PAGES = [page for page in _read_pages() if page.kind == "java-only"]


def run(pages: Sequence[UpstreamPage], server: str, transport: str) -> dict[str, Page]:
    """Each page's result, by name. A page that FitNesse never finished has none."""
    direct = [page.name for page in pages if not page.nested]
    nested = [page.name for page in pages if page.nested]
    # An inner FitNesse inherits the environment; the URL reaches only the outer one.
    environment = {"COMMAND_PATTERN": SERVERS[server], "SLIM_PORT": SLIM_PORTS[transport]}
    results: dict[str, Page] = {}
    with tempfile.TemporaryDirectory() as folder, _inner_port_lock():
        wiki = _unpack(Path(folder))
        for entry in _entry_pages(wiki, "DirectSuite", direct):
            results.update(wiki.run(entry, transport=transport, environment=environment).pages)
        for entry in _entry_pages(wiki, "NestedSuite", nested):
            results.update(wiki.run(entry, JAVA_PATTERN, environment=environment).pages)
    return {
        name: results[f"{SUITE}.{name}"] for name in direct + nested if f"{SUITE}.{name}" in results
    }


def differences(pages: Sequence[UpstreamPage], results: dict[str, Page]) -> dict[str, str]:
    """What each page scored, for those that did not score as they do with the Java server."""
    scores = {name: result.counts for name, result in results.items()}
    return {
        page.name: str(scores.get(page.name, "no result"))
        for page in pages
        if scores.get(page.name) != page.java
    }


def _unpack(folder: Path) -> Wiki:
    wiki = Wiki.unpack(folder)
    comparators = "CustomComparators=inverse:fitnesse.slim.test.InverseComparator\n"
    (folder / "plugins.properties").write_text(comparators)
    wiki.write(f"{SUITE}.TestSystemSlimSuite.ScenarioLibrary", _OUT_OF_PROCESS_SCENARIO, "Static")
    return wiki


def _entry_pages(wiki: Wiki, suite: str, names: Sequence[str]) -> list[str]:
    """Pages that between them run `names`: a new suite, and those that `!see` cannot link to."""
    links = [f"!see .{SUITE}.{name}\n" for name in names if "_" not in name]
    wiki.write(suite, "".join(links), "Suite")
    return [suite, *(f"{SUITE}.{name}" for name in names if "_" in name)]


@contextmanager
def _inner_port_lock() -> Iterator[None]:
    """The inner FitNesse always binds port 9123, so runs on one machine take turns."""
    with open(Path(tempfile.gettempdir(), "slim-bridge-upstream.lock"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def _report(pages: Sequence[UpstreamPage], server: str, transport: str, html: Path | None) -> bool:
    results = run(pages, server, transport)
    different = differences(pages, results)
    agreed = len(pages) - len(different)
    print(f"{server}, {transport}: {agreed} of {len(pages)} pages score the Java server's counts")
    for page in pages:
        if page.name in different:
            print(f"  {page.name}: {different[page.name]}, not {page.java}")
    if html:
        html.mkdir(parents=True, exist_ok=True)
        for name, result in results.items():
            (html / f"{server}-{transport}-{name}.html").write_text(result.html, encoding="utf-8")
    return not different


def main() -> int:
    parser = argparse.ArgumentParser(prog="acceptance/run-upstream", description=__doc__)
    parser.add_argument("--server", action="append", choices=SERVERS, help="default: python, perl")
    parser.add_argument("--transport", action="append", choices=TRANSPORTS, help="default: both")
    parser.add_argument("--java-only", action="store_true", help="run the pages about Java instead")
    parser.add_argument("--html", type=Path, metavar="FOLDER", help="save each page's result there")
    options = parser.parse_args()
    pages = JAVA_ONLY_PAGES if options.java_only else TARGET_PAGES
    runs = [
        (server, transport)
        for server in options.server or LANGUAGES
        for transport in options.transport or TRANSPORTS
        if (server, transport) != ("java", "tcp")
    ]
    if not runs:
        parser.error("the Java server runs on pipes only: on TCP it listens on every interface")
    agreements = [_report(pages, server, transport, options.html) for server, transport in runs]
    return 0 if all(agreements) else 1


if __name__ == "__main__":
    sys.exit(main())
