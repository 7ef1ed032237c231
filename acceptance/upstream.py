"""Runs FitNesse's own SLiM suite, and compares each page's counts with the Java server's."""

from __future__ import annotations

import argparse
import csv
import fcntl
import os
import socket
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from acceptance.fitnesse import (
    QUICK_START,
    ROOT,
    TRANSPORTS,
    Counts,
    Page,
    Wiki,
    bridge_pattern,
    command_pattern,
    java_server_command,
    port_variables,
)

SUITE = "FitNesse.SuiteAcceptanceTests.SuiteSlimTests"
LANGUAGES = ("python", "perl")
SERVERS = (*LANGUAGES, "java", "nonsense")
FIXTURES = ROOT / "acceptance/fixtures"
_INNER_PORT = 9123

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


def pattern(server: str) -> str:
    if server == "java":
        return command_pattern(*java_server_command(options=QUICK_START))
    if server == "nonsense":
        return command_pattern(sys.executable, ROOT / "tests/support/nonsense_server.py")
    return bridge_pattern(f"--{server}", FIXTURES / server)


def run(pages: Sequence[UpstreamPage], server: str, transport: str) -> dict[str, Page]:
    """Each page's result, by name. A page that FitNesse never finished has none."""
    direct = [page.name for page in pages if not page.nested]
    nested = [page.name for page in pages if page.nested]
    # An inner FitNesse inherits the environment; the URL reaches only the outer one.
    environment = {"COMMAND_PATTERN": pattern(server), **port_variables(transport)}
    with tempfile.TemporaryDirectory() as folder, inner_port_lock():
        wiki = unpack(Path(folder))
        write_suite(wiki, "DirectSuite", direct)
        write_suite(wiki, "NestedSuite", nested)
        results = {
            **wiki.run("DirectSuite", transport=transport, environment=environment).pages,
            **wiki.run("NestedSuite", pattern("java"), environment=environment).pages,
        }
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


def unpack(folder: Path) -> Wiki:
    wiki = Wiki.unpack(folder)
    comparators = "CustomComparators=inverse:fitnesse.slim.test.InverseComparator\n"
    (folder / "plugins.properties").write_text(comparators)
    wiki.write(f"{SUITE}.TestSystemSlimSuite.ScenarioLibrary", _OUT_OF_PROCESS_SCENARIO, "Static")
    return wiki


def write_suite(wiki: Wiki, suite: str, names: Sequence[str]) -> None:
    """Adds a suite that runs these pages."""
    wiki.write(suite, "".join(f"!see .{SUITE}.{name}\n" for name in names), "Suite")


@contextmanager
def inner_port_lock() -> Iterator[None]:
    """The inner FitNesse always binds one port, so runs on one machine take turns."""
    # Not in TMPDIR, which runs may not share, and read-only, so that any user can open it.
    with open(os.open("/tmp/slim-bridge-upstream.lock", os.O_CREAT | os.O_NOFOLLOW, 0o444)) as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            print(f"Waiting for another run to finish with port {_INNER_PORT}", file=sys.stderr)
            fcntl.flock(lock, fcntl.LOCK_EX)
        try:
            socket.create_server(("127.0.0.1", _INNER_PORT)).close()
        except OSError as cause:
            raise SystemExit(
                f"FitNesse's suite needs port {_INNER_PORT}. Stop the program that has it: {cause}"
            ) from cause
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
    agreements = [
        _report(pages, server, transport, options.html)
        for server in options.server or LANGUAGES
        for transport in options.transport or TRANSPORTS
    ]
    return 0 if all(agreements) else 1


if __name__ == "__main__":
    sys.exit(main())
