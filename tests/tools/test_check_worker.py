import sys

import pytest
from support.commands import slim_bridge
from support.slim import BINARY, ROOT
from support.workers import PROBES, command, plain_worker

TYPES = "declares parameter types under a lasting signature"
OBJECTS = ["a kept object has a class, and stays itself", "a cyclic result is an exception"]
FEATURES = ["rings the bell", "yields to an interrupt, and keeps its state", "surveys its fixtures"]


def check(worker):
    """The exit status, and the reason for each rule by its verdict."""
    done = slim_bridge("check-worker", worker)
    verdicts = {"passed": {}, "FAILED": {}, "unused": {}}
    for line in done.stdout.replace("\n        ", " ").splitlines():
        if line[:6] in verdicts:
            rule, _, reason = line[8:].partition(": ")
            verdicts[line[:6]][rule] = reason
    return done.returncode, verdicts


@pytest.mark.parametrize(
    ("worker", "unused"),
    [
        (command(sys.executable, ROOT / "adapters/python/src/worker.py", PROBES / "python"), []),
        (command("perl", ROOT / "adapters/perl/src/worker.pl", PROBES / "perl"), []),
        (command(BINARY, "shell-worker", PROBES / "shell"), [*OBJECTS, TYPES]),
        (plain_worker(), [*OBJECTS, TYPES, *FEATURES]),
    ],
    ids=["python", "perl", "shell", "plain"],
)
def test_a_sound_worker_passes(worker, unused):
    status, verdicts = check(worker)
    assert (status, verdicts["FAILED"], list(verdicts["unused"])) == (0, {}, unused)
    assert len(verdicts["passed"]) == 26 - len(unused)


@pytest.mark.parametrize(
    ("flaw", "rule", "reason"),
    [
        ("another-version", "greets with its protocol version", "speaks version 99"),
        ("trims-text", "text of any kind and size is unchanged", 'but got "æ 안녕 😀"'),
        ("looks-backwards", "places and names are tried in order", 'but got "2"'),
        ("holds-replies", "each reply is written before the next step", "no reply came"),
        ("ignores-stops", "a stop is named, and ends the run", "the step after it ran"),
        ("holds-output", "output is flushed before the reply", "not on descriptor 1"),
        ("lingers", "exits when its requests end", "still running"),
        ("never-rings", "rings the bell", "did not ring"),
    ],
)
def test_a_flawed_worker_fails_that_rule_alone(flaw, rule, reason):
    status, verdicts = check(plain_worker(PROBES / "python/probe.py", flaw))
    assert (status, list(verdicts["FAILED"])) == (1, [rule])
    assert reason in verdicts["FAILED"][rule]


def test_a_worker_that_cannot_start_shows_its_last_words():
    status, verdicts = check("sh -c 'echo no such gem >&2; exit 3'")
    (reason,) = verdicts["FAILED"].values()
    assert status == 1 and "status 3" in reason and "no such gem" in reason
