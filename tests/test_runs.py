"""Runs are invisible: results and side effects equal those of one call at a time."""

import random
import re

import pytest
from support.workers import SERVING

INSTANCES = ["a", "b", "scriptTableActor"]
SYMBOLS = ["x", "y", "xy"]
ARGUMENTS = ["1", "2.5", "yes", "", "[1, 2]", "$x", "$y", "$xy", "$x$y", "$xz", ["$x", "3"]]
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


def random_instruction(rng):
    one = rng.choice
    made = one(
        [["Shifty"], ["Shifty", "$x"], ["Shifty", "fail"], ["Shifty.Other"], ["Other"], ["$y"]]
    )
    return one(
        [["call", one(INSTANCES), *random_call(rng)]] * 24
        + [["callAndAssign", one(SYMBOLS), one(INSTANCES), *random_call(rng)]] * 10
        + [["make", one(INSTANCES * 5 + ["library1"]), *made]] * 3
        + [["assign", one(SYMBOLS), one(ARGUMENTS)]]
    )


def story(server, tables):
    """Each result, then all that the fixtures printed."""
    results = [server.batch(*table) for table in tables]
    printed = [line for line in server.log.splitlines() if line.startswith("SOUT")]
    return [re.sub(r"0x[0-9a-f]+", "", str(part)) for part in [*sum(results, []), *printed]]


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("language", ["python", "perl"])
def test_random_tables_give_the_same_story_with_runs_of_length_one(bridge, language, seed):
    rng = random.Random(seed)
    flags = SERVING[language]
    first = [["import", "shifty"], *(["make", name, "Shifty"] for name in INSTANCES)]
    tables = [[random_instruction(rng) for _ in range(rng.randint(1, 60))] for _ in range(30)]
    in_runs = story(bridge(*flags), [first, *tables])
    assert in_runs == story(bridge(*flags, "--max-run", "1"), [first, *tables])
    assert sum(part.startswith("SOUT") for part in in_runs) > 100
