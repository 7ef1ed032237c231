"""A folder with a wiki that is safe to run, and what FitNesse made of it."""

from __future__ import annotations

import json
import re
import shutil
from collections.abc import Mapping
from pathlib import Path

from acceptance.fitnesse import ROOT, Wiki, server_environment

SERVER = "python3 -m acceptance.verdicts.server"

# These outrank the pages, so that no wiki can start its own command or reach another host.
PIPES = {
    "TEST_SYSTEM": "slim",
    "CLASSPATH_PROPERTY": "VERDICT_CLASS_PATH",
    "slim.timeout": "60",
    "SLIM_PORT": "1",
    "slim.port": "1",
    "SLIM_HOST": "localhost",
    "slim.host": "localhost",
    "SLIM_SSL": "false",
    "slim.ssl": "false",
    "MANUALLY_START_TEST_RUNNER": "false",
    "manually.start.test.runner": "false",
}
NEUTRAL = {**PIPES, "COMMAND_PATTERN": f"{SERVER} %m %p", "SLIM_FLAGS": "", "slim.flags": ""}

_WIKI_IMPORT = re.compile(
    rb"<WikiImport\b[^>]*/>|<WikiImport\b.*?</WikiImport>|^WikiImport\b[^\n]*\n([ \t][^\n]*\n)*",
    re.DOTALL | re.MULTILINE,
)
# FitNesse's own settings, such as those that load plug-ins, are in CamelCase. Variables are not.
_SETTING = re.compile(rb"^\s*[A-Z][a-z][\w.]*\s*[=:](.*\\\r?\n)*.*", re.MULTILINE)


class Case:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.wiki = Wiki(self.folder / "wiki")
        self.answers = self.folder / "answers.json"
        self._plan = self.folder / "runs.json"

    @staticmethod
    def is_kept(folder: Path) -> bool:
        return (folder / "runs.json").exists()

    def copy_pages(self, source: Path) -> None:
        """Takes the pages and variables of a stranger's wiki, and nothing that could run."""
        root = source / "FitNesseRoot"
        shutil.copytree(root, self.wiki.root, dirs_exist_ok=True, ignore_dangling_symlinks=True)
        shutil.rmtree(self.wiki.root / "files", ignore_errors=True)
        for file in [*self.wiki.root.rglob("properties.xml"), *self.wiki.root.rglob("*.wiki")]:
            file.write_bytes(_WIKI_IMPORT.sub(b"", file.read_bytes()))
        if (properties := source / "plugins.properties").exists():
            variables = _SETTING.sub(b"", properties.read_bytes())
            (self.wiki.folder / properties.name).write_bytes(variables)

    def children(self, page: str = "") -> list[str]:
        """The full names of the pages just below this one, or else of the top pages."""
        folder = self.wiki.root.joinpath(*page.split("."))
        names = {path.stem for path in folder.glob("*") if path.is_dir() or path.suffix == ".wiki"}
        return [f"{page}.{name}".lstrip(".") for name in sorted(names - {"files", "_root", ""})]

    def environment(self, log: Path) -> dict[str, str]:
        server = {"VERDICT_LOG": log, "VERDICT_ANSWERS": self.answers, "PYTHONPATH": ROOT}
        return {**server_environment(), **{name: str(path) for name, path in server.items()}}

    def fitnesse_log(self, target: str) -> Path:
        return self.folder / f"{target}.jsonl"

    def save_plan(self, targets: list[str], variables: Mapping[str, str]) -> None:
        self._plan.write_text(json.dumps([targets, variables], indent=1))

    def plan(self) -> tuple[list[str], dict[str, str]]:
        """The target of each run that FitNesse made, and the variables of them all."""
        targets, variables = json.loads(self._plan.read_text())
        return targets, variables
