"""Times one run of a wiki: by the runner, by FitNesse's `-c`, or by a FitNesse that is running."""

from __future__ import annotations

import json
import re
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlencode

import psutil

from acceptance.fitnesse import Counts, jar
from tests.support.slim import Client, free_port

_PAGE_LINE = re.compile(r"R:(\d+) +W:(\d+) +I:(\d+) +E:(\d+)")
_MEGABYTE = 1e6


@dataclass(frozen=True)
class Job:
    folder: Path
    target: str
    environment: Mapping[str, str]
    variables: Mapping[str, str] = field(default_factory=dict)

    def runner(self, binary: Path, *flags: str) -> list[str]:
        defines = [f"-D{name}={value}" for name, value in self.variables.items()]
        return [str(binary), "test", self.target, *defines, *flags]

    def fitnesse(self) -> list[str]:
        return _fitnesse("-c", self._request())

    def seconds(self, command: Sequence[str]) -> float:
        start = time.perf_counter()
        with self._start(command, subprocess.DEVNULL) as process:
            process.wait()
        return time.perf_counter() - start

    def watch_runner(self, binary: Path, *flags: str) -> tuple[Counts, float]:
        """The total counts and the peak megabytes of a run that is not timed."""
        with tempfile.TemporaryDirectory() as folder:
            report = Path(folder, "report.json")
            output, peak = self._watch(self.runner(binary, *flags, "--json", str(report)))
            if not report.exists():
                raise SystemExit(f"slim-bridge could not run {self.target}:\n{output}")
            pages = json.loads(report.read_bytes())["pages"]
        return Counts(*(sum(page[name] for page in pages) for name in Counts._fields)), peak

    def watch_fitnesse(self) -> tuple[Counts, float]:
        output, peak = self._watch(self.fitnesse())
        columns = zip(*_PAGE_LINE.findall(output))
        return Counts(*(sum(map(int, column)) for column in columns)), peak

    @contextmanager
    def running_fitnesse(self) -> Iterator[Callable[[], float]]:
        """Gives a function that times a run over HTTP, with no history kept."""
        port = free_port()

        def seconds() -> float:
            start = time.perf_counter()
            # A report in text comes with no status line, so an HTTP library would reject it.
            browser = Client.connect(port)
            browser.write(f"GET /{self._request()}&nohistory HTTP/1.1\r\n\r\n".encode())
            report = browser.reader.read().decode(errors="replace")
            browser.disconnect()
            if not _PAGE_LINE.search(report):
                raise SystemExit(f"FitNesse ran no page of {self.target}:\n{report}")
            return time.perf_counter() - start

        with self._start(_fitnesse("-p", str(port)), subprocess.DEVNULL) as process:
            try:
                Client.connect(port, patience=60).disconnect()
                yield seconds
            finally:
                process.terminate()

    def _request(self) -> str:
        return f"{self.target}?suite&{urlencode({'format': 'text', **self.variables})}"

    def _start(self, command: Sequence[str], output: int) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            command,
            cwd=self.folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )

    def _watch(self, command: Sequence[str]) -> tuple[str, float]:
        """The output, and the most that the client and its servers were seen to hold at once."""
        peak = 0
        with tempfile.TemporaryFile() as output:
            with self._start(command, output.fileno()) as process:
                client = psutil.Process(process.pid)
                while process.poll() is None:
                    with suppress(psutil.Error):
                        family = [client, *client.children(recursive=True)]
                        peak = max(peak, sum(each.memory_info().rss for each in family))
                    time.sleep(0.002)
            output.seek(0)
            return output.read().decode(errors="replace"), peak / _MEGABYTE


def _fitnesse(*flags: str) -> list[str]:
    """With the JVM's defaults, as its users start it."""
    return ["java", "-Dfile.encoding=UTF-8", "-jar", str(jar()), "-o", "-lh", *flags]
