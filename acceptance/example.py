"""Runs the example wiki under FitNesse and prints its counts, or serves it for a browser."""

from __future__ import annotations

import argparse
import os
import sys
import tempfile
from pathlib import Path
from typing import NoReturn

from acceptance.fitnesse import ROOT, TRANSPORTS, Wiki, server_environment

EXAMPLES = ROOT / "examples"
SUITE = "TeaShop"


def _serve(port: int) -> NoReturn:
    print(f"Open http://localhost:{port}/{SUITE} and press Suite. Ctrl-C stops it.", flush=True)
    # "-e 0" keeps FitNesse from saving a zip file beside each page that is edited.
    command = Wiki(EXAMPLES).command("-p", str(port), "-e", "0")
    os.chdir(EXAMPLES)
    os.execvpe(command[0], command, server_environment())


def _run(transport: str) -> int:
    with tempfile.TemporaryDirectory() as folder:
        run = Wiki.copy(EXAMPLES, Path(folder)).run(SUITE, transport=transport)
    rows: list[tuple[str, ...]] = [("", "right", "wrong", "ignored", "exceptions")]
    for name, counts in [*run.counts.items(), ("Total", run.totals)]:
        rows.append((name, *map(str, counts)))
    for name, *cells in rows:
        print(f"{name:<40}", *(f"{cell:>10}" for cell in cells))
    if run.exit_code:
        print(
            f"The suite failed; --serve shows the cells. Execution log:{run.log}", file=sys.stderr
        )
    return run.exit_code


def main() -> int:
    parser = argparse.ArgumentParser(prog="examples/run", description=__doc__)
    parser.add_argument("--serve", action="store_true", help="serve the wiki, on loopback only")
    parser.add_argument("--port", type=int, default=8080, help="for --serve; default: 8080")
    parser.add_argument("--transport", choices=TRANSPORTS, default="pipe", help="default: pipe")
    options = parser.parse_args()
    return _serve(options.port) if options.serve else _run(options.transport)


if __name__ == "__main__":
    sys.exit(main())
