"""Ways to start the workers that tests share."""

import shlex
import sys

from support.slim import ROOT

PROBES = ROOT / "tests/probe"
FIXTURES = ROOT / "tests/fixtures"


def command(*words):
    return shlex.join(map(str, words))


def plain_worker(source=PROBES / "python/probe.py", *flaw):
    return command(sys.executable, ROOT / "tests/support/flawed_worker.py", source, *flaw)


# The flags that serve the fixture Trouble through each adapter, and through `--worker`.
SERVING = {
    "python": ["--python", FIXTURES / "python"],
    "perl": ["--perl", FIXTURES / "perl"],
    "shell": ["--shell", FIXTURES / "shell"],
    "worker": ["--worker", plain_worker(FIXTURES / "python/trouble.py")],
}
