"""Commands for `--worker` and `check-worker`."""

import shlex
import sys

from support.slim import ROOT

PROBES = ROOT / "tests/probe"


def command(*words):
    return shlex.join(map(str, words))


def plain_worker(source=PROBES / "python/probe.py", *flaw):
    return command(sys.executable, ROOT / "tests/support/flawed_worker.py", source, *flaw)
