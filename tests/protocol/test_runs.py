"""Runs are invisible: results and side effects equal those of one call at a time."""

import random
import re
from collections import namedtuple

import pytest
from support.workers import SERVING

Setup = namedtuple("Setup", "flags classes seeds")
ALL = [*SERVING["shell"], *SERVING["perl"], *SERVING["python"]]
ONE_OF_EACH = ["Fickle", "Shifty", "shifty.Shifty"]
SETUPS = {
    "python": Setup(SERVING["python"], ["Shifty"], 20),
    "perl": Setup(SERVING["perl"], ["Shifty"], 20),
    "shell": Setup(SERVING["shell"], ["Fickle"], 5),
    "mixed": Setup(ALL, ONE_OF_EACH, 5),
    "crashing": Setup([*ALL, "--restart-workers"], ONE_OF_EACH, 5),
}
ADDRESS = r"0x[0-9a-f]+"
INSTANCES = ["a", "b", "scriptTableActor"]
SYMBOLS = ["x", "y", "xy"]
ARGUMENTS = ["1", "2.5", "yes", "", "[1, 2]", "$x", "$y", "$xy", "$x$y", "$xz", ["$x", "3"]]
ARGUMENTS += ["$`x`", "$`y.act(1)`"]
CHANGES = ["sut", "class", "act", "extra", "reset", "converter", "converters"]
FAILURES = ["ValueError"] * 9 + ["StopTest", "IgnoreScriptTest"]


def random_call(rng):
    one = rng.choice
    return one(
        [[one(["act", "number", "extra", "items", "cloneSymbol"]), one(ARGUMENTS)]] * 8
        + [[one(["reset", "fresh", "level", "getFixture", "pushFixture", "popFixture"])]] * 2
        + [["change", one(CHANGES)]] * 2
        + [["fail", one(FAILURES)], ["setLevel", "7"], ["getSymbol", one(SYMBOLS)]]
        + [["setSymbol", one(SYMBOLS), one(ARGUMENTS)]]
    )


def random_instruction(rng, classes):
    one, made = rng.choice, rng.choice(classes)
    made = one([[made], [made, "$x"], [made, "fail"], ["Shifty.Other"], ["Other"], ["$y"]])
    return one(
        [["call", one(INSTANCES), *random_call(rng)]] * 24
        + [["callAndAssign", one(SYMBOLS), one(INSTANCES), *random_call(rng)]] * 10
        + [["make", one(INSTANCES * 5 + ["library1"]), *made]] * 3
        + [["assign", one(SYMBOLS), one(ARGUMENTS)]]
    )


def random_tables(rng, classes, crashes):
    def makes():
        return [["make", name, rng.choice(classes)] for name in INSTANCES]

    yield [["import", "shifty"], *makes()]
    for _ in range(30):
        table = [random_instruction(rng, classes) for _ in range(rng.randint(1, 60))]
        if crashes and rng.random() < 0.15:
            table.insert(rng.randrange(len(table)), ["call", rng.choice(INSTANCES), "crash"])
            yield from [table, makes()]
        else:
            yield table


def transcript(server, tables, arrange):
    """Each table's results, then all that the fixtures printed meanwhile."""
    parts, seen = [], 0
    for table in tables:
        parts += map(str, server.batch(*table))
        printed = [line for line in server.log.splitlines() if line.startswith("SOUT")]
        parts += arrange(re.sub(ADDRESS, "", line) for line in printed[seen:])
        seen = len(printed)
    return [re.sub(ADDRESS, "", part) for part in parts]


@pytest.mark.parametrize(
    ("setup_name", "seed"),
    [
        pytest.param(name, seed, marks=[pytest.mark.slow] if seed >= setup.seeds * 0.3 else [])
        for name, setup in SETUPS.items()
        for seed in range(setup.seeds)
    ],
)
def test_random_tables_give_the_same_transcript_with_runs_of_length_one(bridge, setup_name, seed):
    flags, classes, _ = SETUPS[setup_name]
    tables = list(random_tables(random.Random(seed), classes, "--restart-workers" in flags))
    # The lines of different workers have no order among them.
    arrange = sorted if len(classes) > 1 else list
    in_runs = transcript(bridge(*flags), tables, arrange)
    assert in_runs == transcript(bridge(*flags, "--max-run", "1"), tables, arrange)
    assert sum(part.startswith("SOUT") for part in in_runs) > 100
