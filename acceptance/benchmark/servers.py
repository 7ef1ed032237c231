"""The servers that are timed, and how to get and start each."""

from __future__ import annotations

import os
import shlex
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

from acceptance import waferslim
from acceptance.benchmark.workloads import VARIANTS, Case
from acceptance.fitnesse import ROOT, TRANSPORTS, java_classes, java_server_command, tool

FIXTURES = Path(__file__).with_name("fixtures")
SLIMJS_VERSION = "2.1.4"

NATIVE = ("python", "perl")
MODES = {"waferslim-mode": "python", "perl-slim-mode": "perl"}
OURS = (*NATIVE, "shell", *MODES)
PEERS = ("java", "waferslim", "slimjs")


@dataclass(frozen=True)
class Server:
    name: str
    command: tuple[str | Path, ...]
    """The port is added as its last word."""
    transport: str = "pipe"
    environment: dict[str, str] = field(default_factory=dict, compare=False)

    def __str__(self) -> str:
        return f"{self.name} ({self.transport})"

    def takes(self, case: Case) -> bool:
        """Shell fixtures have neither types nor maps."""
        needs_types = VARIANTS[case.variant].module == "typed" or case.workload == "hashes"
        return not (self.name == "shell" and needs_types)


def build_release() -> Path:
    subprocess.run(["cargo", "build", "--release", "--locked", "--quiet"], cwd=ROOT, check=True)
    return ROOT / "target/release/slim-bridge"


def transports(name: str) -> tuple[str, ...]:
    return ("tcp",) if name in ("waferslim", "slimjs") else TRANSPORTS


def server(name: str, transport: str, binary: Path, fixtures: Path = FIXTURES) -> Server:
    """Fetches the server if it is a peer that is not here yet."""
    python = ["--python-command", shlex.quote(sys.executable)]
    wafer_flags = ["-i", "127.0.0.1", "--syspath", f"{fixtures}/waferslim:{fixtures}/python"]
    # Python keeps bytecode, as by default. Compiling would add a fifth to waferslim's start.
    environment = {"PYTHONDONTWRITEBYTECODE": ""}
    command: list[str | Path]
    if name == "java":
        command = [*java_server_command(java_classes(FIXTURES / "java"))]
    elif name == "waferslim":
        command = [sys.executable, "-m", "waferslim.server", *wafer_flags]
        environment["PYTHONPATH"] = str(waferslim.fetch())
    elif name == "slimjs":
        # It recurses for each instruction, so long tables need more than the usual stack.
        node = ["sh", "-c", 'ulimit -s 65000 && exec node --stack-size=60000 "$@"', "sh"]
        node += ["--require", f"{ROOT}/acceptance/loopback/listen.js"]
        command = [*node, _fetch_slimjs(), fixtures / "node"]
    elif name == "waferslim-mode":
        command = [binary, "waferslim", *python, *wafer_flags]
    elif name == "perl-slim-mode":
        command = [binary, "perl-slim"]
        environment["PERL5LIB"] = f"{fixtures}/perl:{os.environ.get('PERL5LIB', '')}".rstrip(":")
    else:
        command = [binary, f"--{name}", fixtures / name, *python]
    return Server(name, tuple(command), transport, environment)


def _fetch_slimjs() -> Path:
    name = f"slimjs-{SLIMJS_VERSION}"
    npm = ["npm", "install", "--silent", "--ignore-scripts", "--no-audit", "--no-fund"]
    npm += [f"slimjs@{SLIMJS_VERSION}", "--prefix"]
    folder = tool(name, lambda staging: subprocess.run([*npm, staging / name], check=True))
    return folder / "node_modules/slimjs/src/SlimJS.js"
