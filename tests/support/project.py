"""A folder with a wiki and fixtures, in which `slim-bridge test` and `check` are run."""

import json
import shutil
import subprocess
import textwrap
from pathlib import Path

from support.commands import slim_bridge
from support.slim import BINARY, ROOT

SETTINGS = """
    !define TEST_SYSTEM {slim}
    !define COMMAND_PATTERN {slim-bridge --python %p}
    !path fixtures
"""


def script(*rows):
    """A script table on the fixture `Desk`. Each row is its cells, joined by bars."""
    return "!|script|Desk|\n" + "".join(f"|{row}|\n" for row in rows)


PASSING = script("check|echo|a|a")
FAILING = script("check|echo|a|b")


class Project:
    """Its pages are under the suite `Shop`."""

    def __init__(self, folder, environment):
        self.folder, self.environment = folder, environment
        shutil.copytree(ROOT / "tests/fixtures/runner", folder / "fixtures")
        self.configure()

    def write(self, path, text):
        file = self.folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return file

    def configure(self, **variables):
        lines = "".join(f"!define {name} {{{value}}}\n" for name, value in variables.items())
        self.write("FitNesseRoot/Shop.wiki", textwrap.dedent(SETTINGS) + lines)

    def pages(self, **pages):
        """An underscore in a name parts a page from its child."""
        for name, text in pages.items():
            self.write(f"FitNesseRoot/Shop/{name.replace('_', '/')}.wiki", text)

    def test(self, *words, **options):
        """The finished process, with `report` for its JSON, and `pages` for that by short name."""
        options = {"cwd": self.folder, "env": self.environment, **options}
        result = slim_bridge("test", "--json", self.folder / "report.json", *words, **options)
        return self._with_report(result)

    def check(self, *words, **options):
        """The finished process, with `report` for its JSON, and `places` as `Page:line:column`."""
        options = {"cwd": self.folder, "env": self.environment, **options}
        result = slim_bridge("check", "--json", self.folder / "check.json", *words, **options)
        result.report = json.loads((self.folder / "check.json").read_text())
        problems = result.report["problems"]
        result.places = [f"{Path(it['file']).stem}:{it['line']}:{it['column']}" for it in problems]
        return result

    def start(self, *words):
        """Runs it in the background. Its standard input is not a terminal."""
        command = [BINARY, "test", "--json", "report.json", *words]
        return subprocess.Popen(
            command,
            cwd=self.folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )

    def finish(self, process):
        process.text, _ = process.communicate(timeout=60)
        return self._with_report(process)

    def _with_report(self, result):
        result.report = json.loads((self.folder / "report.json").read_text())
        result.names = [page["name"].removeprefix("Shop.") for page in result.report["pages"]]
        result.pages = dict(zip(result.names, result.report["pages"]))
        return result

    def notes(self):
        """What `Desk.jot` has written, as pairs of a job and a text."""
        file = self.folder / "notes.txt"
        lines = file.read_text().splitlines() if file.exists() else []
        return [tuple(line.split(" ", 1)) for line in lines]

    def noted(self):
        return [text for _, text in self.notes()]
