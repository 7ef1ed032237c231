"""Random sessions: instances, libraries, symbols and stops, in any order.

An intended difference would set the two servers' states apart for good, so a symbol's name says
what it holds, and no script passes one where `differences` lists a difference.
"""

from __future__ import annotations

from random import Random
from typing import Any

from .servers import Batch, Instruction

_ACTORS = ["scriptTableActor", "one", "two"]
_TEXT_SYMBOLS = ["v", "v2", "v2_x", "größe", "名"]
_OBJECT_SYMBOLS = ["object", "other"]
_ANY_SYMBOLS = ["any", "anyway"]
_LITERALS = [
    "",
    " ",
    "a",
    "7",
    "_x",
    "2",
    "é",
    "$",
    "$$",
    "=",
    ".",
    "$1",
    "$unset",
    "null",
    "[a, b]",
]
_ALWAYS_FOUND = """everywhere Everywhere belowActor bump bump turn nothing rest fail getFixture
    pushFixture popFixture probe.Actor.greeting""".split()
_MAYBE_FOUND = "shelved store unknown table beginTable reset execute Actor.greeting".split()
_STOPS = ["stopTest", "stopSuite", "ignoreScript", "ignoreAll"]
_OPT_OUT = "SLIM_AGENT_FIXTURE_HANDLES_SYMBOLS"

OPENING: Batch = [
    ["make", "converters", "probe.Converters"],
    ["make", "scriptTableActor", "probe.Actor", "first"],
    ["make", "one", "probe.Actor", "second"],
    ["make", "two", "probe.Actor", "third"],
    ["assign", "package", "probe"],
    ["assign", "class", "probe.Actor"],
]


def session(random: Random, batches: int) -> list[Batch]:
    def batches_of_one_table() -> list[Batch]:
        """A `make` that may fail ends its batch, and is followed by one that does not."""
        table: list[list[Instruction]] = [[]]
        for _ in range(random.choice([0, 1, 2, 5, 10, 40])):
            table[-1].append(instruction := _instruction(random))
            if instruction[0] == "make" and not _is_sure_to_work(instruction):
                is_library = instruction[1].startswith("library")
                sound = ["probe.Shelf"] if is_library else ["probe.Actor", "again"]
                table.append([["make", instruction[1], *sound]])
        return list(table)

    objects = [["callAndAssign", name, "one", "child"] for name in _OBJECT_SYMBOLS]
    return [OPENING, objects, *(batch for _ in range(batches) for batch in batches_of_one_table())]


def _is_sure_to_work(make: Instruction) -> bool:
    recipe = make[2:]
    if recipe[0] == "probe.Actor" and len(recipe) == 2:
        return recipe[1] not in ("broken", "stop")
    return (
        recipe[0] in ("probe.Actor.named", "probe.Shelf", "spare.Shelf")
        or recipe[0][1:] in _OBJECT_SYMBOLS
    )


def _text(random: Random, symbols: list[str]) -> str:
    """Literal text, symbols and names that only start with a symbol's, run together."""
    parts = _LITERALS + [f"${name}" for name in symbols] * 2
    return "".join(random.choices(parts, k=random.choice([1, 1, 1, 2, 3, 4])))


def _argument(random: Random, depth: int = 2) -> Any:
    if depth and random.randrange(6) == 0:
        return [_argument(random, depth - 1) for _ in range(random.randrange(3))]
    return _text(random, _TEXT_SYMBOLS + _OBJECT_SYMBOLS + _ANY_SYMBOLS)


def _make(random: Random) -> Instruction:
    name = random.choice([_text(random, _TEXT_SYMBOLS)] * 6 + ["broken", "stop"])
    actor = random.choice(["probe.Actor", "Actor", "actor", "$class", "$package.Actor"])
    recipe = random.choice(
        [
            *[[actor, name]] * 4,
            [actor, *["a"] * random.choice([0, 2])],
            ["probe.Actor.named", "made"],
            [f"${random.choice(_OBJECT_SYMBOLS)}"],
            ["Unknown"],
        ]
    )
    return ["make", random.choice(_ACTORS), *recipe]


def _call(random: Random) -> tuple[list[str], list[Any]]:
    """The symbols that may take the result, and the instance, method and arguments."""
    actor, held = random.choice(_ACTORS), f"${random.choice(_OBJECT_SYMBOLS)}"
    text = _text(random, _TEXT_SYMBOLS + _OBJECT_SYMBOLS)
    calls: list[tuple[list[str], list[Any]]] = [
        *[(_ANY_SYMBOLS, [actor, random.choice(_ALWAYS_FOUND)])] * 3,
        (["unread"], [actor, random.choice(_MAYBE_FOUND)]),
        (["unread"], ["absent", random.choice(_ALWAYS_FOUND + _MAYBE_FOUND)]),
        (["unread"], [actor, "byArity", *["a"] * random.randrange(5)]),
        (_TEXT_SYMBOLS, [actor, random.choice(["bump", "nothing", "rest"])]),
        (_TEXT_SYMBOLS, ["converters", "echoText", f"<{text}"]),
        (["unread"], ["converters", "echoText", _argument(random)]),
        *[(_ANY_SYMBOLS, [actor, "echo", _argument(random)])] * 3,
        (_ANY_SYMBOLS, [actor, "rows", _text(random, _TEXT_SYMBOLS)]),
        (_ANY_SYMBOLS, [actor, "cloneSymbol", _argument(random, depth=0)]),
        (["unread"], [actor, "cloneSymbol", _argument(random)]),
        (_OBJECT_SYMBOLS, [actor, "child"]),
        (_OBJECT_SYMBOLS, ["scriptTableActor", random.choice(["echo", "cloneSymbol"]), held]),
        (_ANY_SYMBOLS, [actor, "isSelf", held]),
    ]
    return random.choice(calls)


def _instruction(random: Random) -> Instruction:
    symbols, call = _call(random)
    library = random.choice(["Shelf", "probe.Shelf", "probe.Shelf", "spare.Shelf"])
    choices: list[tuple[float, Instruction]] = [
        (50, ["call", *call]),
        (25, ["callAndAssign", random.choice(symbols), *call]),
        (8, _make(random)),
        (5, ["assign", random.choice(_TEXT_SYMBOLS), _text(random, _TEXT_SYMBOLS)]),
        (1, ["assign", random.choice(_ANY_SYMBOLS), _argument(random, depth=0)]),
        (2, ["call", random.choice(_ACTORS), random.choice(_STOPS)]),
        (0.5, ["make", f"library{random.randrange(3)}", library]),
        (0.5, ["import", random.choice(["probe", "spare", "nowhere"])]),
        (0.5, ["assign", _OPT_OUT, random.choice([r"one\.(echo|rows)", "two.ech", "-"])]),
    ]
    weights, instructions = zip(*choices)
    chosen: Instruction = random.choices(instructions, weights)[0]
    return chosen
