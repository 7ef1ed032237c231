import sys

import pytest
from support.commands import slim_bridge
from support.slim import BINARY, ROOT, message
from support.workers import PROBES, command, plain_worker

TYPES = "declares parameter types under a lasting signature"
OBJECTS = ["a kept object has a class, and stays itself", "a cyclic result is an exception"]
FEATURES = [
    "yields to an interrupt, and keeps its state",
    "a slow step under a time limit ends the run",
    "surveys its fixtures",
    "seeks a method without an instance",
]
PLACES = [
    "a method takes only its own number of arguments",
    "finds static methods",
    "finds the system under test",
]
SIZES = [
    "a result over the size limit is an exception",
    "an exception over the size limit is shortened",
]
DECODING = ["decodes a map", "decodes a big integer"]
CHANNEL = "keeps its channel from the programs that it starts"

ADVICE = "descriptors 3 to 5, which a launcher such as npx or sudo drops"

WORKERS = {
    "python": command(sys.executable, ROOT / "adapters/python/src/worker.py", PROBES / "python"),
    "perl": command("perl", ROOT / "adapters/perl/src/worker.pl", PROBES / "perl"),
    "shell": command(BINARY, "shell-worker", PROBES / "shell"),
    "plain": plain_worker(),
}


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
    ("name", "unused"),
    [
        ("python", []),
        ("perl", []),
        ("shell", [*PLACES, *OBJECTS, *DECODING, TYPES]),
        ("plain", [*OBJECTS, TYPES, *FEATURES]),
    ],
)
def test_a_sound_worker_passes(name, unused):
    status, verdicts = check(WORKERS[name])
    assert (status, verdicts["FAILED"], list(verdicts["unused"])) == (0, {}, unused)
    assert len(verdicts["passed"]) == 35 - len(unused)


def test_a_probe_needs_only_the_required_methods(tmp_path):
    source = (PROBES / "python/probe.py").read_text()
    (tmp_path / "probe.py").write_text(source[: source.index("    def add")])
    status, verdicts = check(plain_worker(tmp_path / "probe.py"))
    unused = {*PLACES, *OBJECTS, *SIZES, *DECODING, TYPES, CHANNEL, *FEATURES}
    assert (status, verdicts["FAILED"], set(verdicts["unused"])) == (0, {}, unused)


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
        ("ignores-arity", PLACES[0], "expected `missing`"),
        ("skips-static", PLACES[1], '{"missing"'),
        ("skips-sut", PLACES[2], '{"missing"'),
        ("sends-any-result", SIZES[0], "over the limit"),
        ("sends-any-exception", SIZES[1], "over the limit"),
        ("leaves-maps", DECODING[0], '{"raised"'),
        ("leaves-integers", DECODING[1], '{"raised"'),
        ("leaks-a-descriptor", CHANNEL, "descriptors open: 5"),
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
    assert ADVICE not in reason


def without_descriptors(worker):
    """As under sudo, which closes them."""
    return command("sh", "-c", f"exec {worker} 3<&- 4>&- 5>&-")


def through_a_parent(worker):
    """As under npx, which keeps them from its child."""
    parent = "import subprocess, sys; sys.exit(subprocess.call(sys.argv[1], shell=True))"
    return command(sys.executable, "-c", parent, worker)


@pytest.mark.parametrize("launcher", [without_descriptors, through_a_parent])
@pytest.mark.parametrize("worker", [*WORKERS.values(), "false"], ids=[*WORKERS, "silent"])
def test_a_launcher_that_drops_the_channel_is_explained(launcher, worker, bridge):
    assert ADVICE in message(bridge("--worker", launcher(worker)).make("p", "Probe"))
    (reason,) = check(launcher(worker))[1]["FAILED"].values()
    assert ADVICE in reason
