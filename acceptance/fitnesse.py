"""Runs wiki pages under real FitNesse and reads what it reports.

    wiki = Wiki(tmp_path)
    wiki.write("CartTest", "!path fixtures\n|script|cart|\n|check|total|0|\n")
    run = wiki.run("CartTest", bridge_pattern("--python", "%p"), transport="tcp")
    assert run.totals == Counts(right=2)

FitNesse opens no web port for such a run, so runs in different folders may overlap.
"""

from __future__ import annotations

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode
from xml.etree import ElementTree

from tests.support.slim import BINARY as BINARY
from tests.support.slim import ROOT as ROOT
from tests.support.slim import free_port

VERSION = "20251025"
TRANSPORTS = ("pipe", "tcp")

# These runs are short, so the optimising compiler and a parallel collector only cost time.
QUICK_START = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")
JAVA = ["java", *QUICK_START, "-Dfile.encoding=UTF-8"]


def tool(name: str, make: Callable[[Path], object]) -> Path:
    """.tools/`name`, which on first use `make` must create in the empty folder that it is given."""
    path = ROOT / ".tools" / name
    if not path.exists():
        print(f"Preparing {path}", file=sys.stderr, flush=True)
        path.parent.mkdir(exist_ok=True)
        # The rename is atomic, so a run that races this one never sees half a tool.
        with tempfile.TemporaryDirectory(dir=path.parent) as staging:
            make(Path(staging))
            try:
                Path(staging, name).replace(path)
            except OSError:
                if not path.exists():
                    raise
    return path


def jar(version: str = VERSION) -> Path:
    """The standalone jar, fetched with Maven on first use."""
    goal = "org.apache.maven.plugins:maven-dependency-plugin:2.8:copy"
    maven = ["mvn", "-B", "-q", goal, f"-Dartifact=org.fitnesse:fitnesse:{version}:jar:standalone"]
    return tool(
        f"fitnesse-{version}-standalone.jar",
        lambda folder: subprocess.run(
            [*maven, f"-DoutputDirectory={folder}"], cwd=folder, check=True, stdout=2
        ),
    )


def java_classes(folder: Path) -> Path:
    """The Java sources under `folder`, compiled against FitNesse."""
    sources = sorted(folder.rglob("*.java"))
    digest = hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()
    name = f"classes-{digest[:16]}"
    # For FitNesse's oldest Java, so that the kept classes outlast a change of JDK.
    javac = ["javac", "--release", "11", "-encoding", "UTF-8", "-cp", str(jar())]
    javac += map(str, sources)
    return tool(name, lambda staging: subprocess.run([*javac, "-d", staging / name], check=True))


def java_server_command(*class_path: Path, options: Sequence[str] = ()) -> list[str]:
    """Starts FitNesse's own SLiM server, on loopback only, once a port is added; 1 means pipes."""
    entries = [java_classes(ROOT / "acceptance/loopback"), *class_path, jar()]
    return [
        "java",
        *options,
        "-cp",
        os.pathsep.join(map(str, entries)),
        "fitnesse.slim.SlimService",
    ]


def command_pattern(*words: str | Path) -> str:
    """A COMMAND_PATTERN that FitNesse splits into exactly these words."""
    return " ".join(f'"{word}"' for word in words)


def bridge_pattern(*flags: str | Path) -> str:
    return command_pattern(BINARY, *flags)


def port_variables(transport: str) -> dict[str, str]:
    """Wiki variables that choose the transport. FitNesse reads port 1 as pipes."""
    if transport == "pipe":
        return {"SLIM_PORT": "1"}
    # Given port 0, FitNesse would pick one that another run might take before the server does.
    return {"SLIM_PORT": str(free_port()), "slim.pool.size": "1"}


def server_environment() -> dict[str, str]:
    """Makes `slim-bridge` mean the binary under test, and `python3` this Python."""
    folders = [str(BINARY.parent), str(Path(sys.executable).parent), os.environ["PATH"]]
    return {**os.environ, "PATH": os.pathsep.join(folders)}


class Counts(NamedTuple):
    right: int = 0
    wrong: int = 0
    ignored: int = 0
    exceptions: int = 0

    def __str__(self) -> str:
        return "/".join(map(str, self))


@dataclass(frozen=True)
class Page:
    counts: Counts
    html: str


@dataclass(frozen=True)
class Run:
    exit_code: int
    pages: dict[str, Page]
    """By full name, in the order that they ran."""
    log: str
    """The execution log: the server's command, output and errors."""
    console: str
    """What FitNesse itself printed."""

    @property
    def counts(self) -> dict[str, Counts]:
        return {name: page.counts for name, page in self.pages.items()}

    @property
    def totals(self) -> Counts:
        return Counts(*map(sum, zip(*self.counts.values())))

    @property
    def html(self) -> str:
        return "\n".join(page.html for page in self.pages.values())


class Wiki:
    """A wiki in `folder`, which is also the working directory of FitNesse and its server."""

    def __init__(self, folder: Path, version: str = VERSION) -> None:
        self.folder = folder
        self.version = version
        self.root = folder / "FitNesseRoot"
        self.root.mkdir(parents=True, exist_ok=True)

    @classmethod
    def copy(cls, source: Path, folder: Path, version: str = VERSION) -> Wiki:
        """Copies `source`, which holds FitNesseRoot and fixtures, so that runs leave it clean."""
        generated = shutil.ignore_patterns("testResults", "node_modules", "__pycache__")
        shutil.copytree(source, folder, ignore=generated, dirs_exist_ok=True)
        return cls(folder, version)

    @classmethod
    def unpack(cls, folder: Path) -> Wiki:
        """The wiki that ships in the jar: FitNesse's manual and its acceptance tests."""
        wiki = cls(folder)
        subprocess.run([*JAVA, "-jar", jar(), "-i"], cwd=folder, check=True, capture_output=True)
        return wiki

    def path(self, name: str) -> Path:
        return self.root / f"{name.replace('.', '/')}.wiki"

    def write(self, name: str, text: str, kind: str = "Test") -> None:
        """Adds a SLiM page of kind Test, Suite or Static. Write a parent before its children."""
        self.path(name).parent.mkdir(parents=True, exist_ok=True)
        content = f"---\n{kind}\n---\n!define TEST_SYSTEM {{slim}}\n{text}"
        self.path(name).write_text(content, encoding="utf-8")

    def run(
        self,
        name: str,
        pattern: str | None = None,
        *,
        transport: str = "pipe",
        variables: Mapping[str, str] | None = None,
        environment: Mapping[str, str] | None = None,
    ) -> Run:
        """Runs a page and all pages below it.

        `pattern` and `variables` go in the URL, so they override what the pages define.
        """
        query = {"format": "xml", "includehtml": "", **(variables or {})}
        process, report = self._request(name, pattern, transport, query, environment)
        if not report:
            raise RuntimeError(f"FitNesse gave no report for {name}:\n{process.stdout}")
        results = ElementTree.fromstring(report)
        pages = dict(map(_read_page, results.iter("result")))
        log = "".join(text for entry in results.iter("executionLog") for text in entry.itertext())
        return Run(process.returncode, pages, log, process.stdout)

    def browse(
        self,
        name: str,
        pattern: str | None = None,
        *,
        transport: str = "pipe",
        environment: Mapping[str, str] | None = None,
    ) -> tuple[int, str]:
        """Runs a page, and gives the exit code and the whole HTML that a browser would get.

        Only this shows why a server did not start, since no page then has a result.
        """
        process, html = self._request(name, pattern, transport, {}, environment)
        return process.returncode, html

    def command(self, *flags: str) -> list[str]:
        """Starts FitNesse on this wiki, without unpacking its manual, on loopback only."""
        return [*JAVA, "-jar", str(jar(self.version)), "-d", str(self.folder), "-o", "-lh", *flags]

    def _request(
        self,
        name: str,
        pattern: str | None,
        transport: str,
        query: Mapping[str, str],
        environment: Mapping[str, str] | None,
    ) -> tuple[subprocess.CompletedProcess[str], str]:
        # FitNesse's 10 s for a server to start can run out on a busy machine.
        query = {**port_variables(transport), "slim.timeout": "60", **query}
        if pattern:
            query["COMMAND_PATTERN"] = pattern
        with tempfile.NamedTemporaryFile("r", encoding="utf-8") as report:
            process = subprocess.run(
                self.command("-c", f"{name}?suite&{urlencode(query)}", "-b", report.name),
                cwd=self.folder,
                env={**server_environment(), **(environment or {})},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
                errors="replace",
            )
            return process, report.read()


def _read_page(result: ElementTree.Element) -> tuple[str, Page]:
    tags = ("right", "wrong", "ignores", "exceptions")
    counts = Counts(*(int(result.findtext(f"counts/{tag}", "")) for tag in tags))
    name = result.findtext("pageHistoryLink", "").partition("?")[0]
    return name, Page(counts, result.findtext("content", ""))
