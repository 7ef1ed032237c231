"""The adapter reads functions by itself, so `inspect` can judge it."""

import inspect
import random

from slim_bridge_worker.signatures import of_function

WIRE = {
    "": "any",
    ": int": "integer",
    ": 'bool'": "boolean",
    ": 'float | None'": {"optional": "double"},
}


def random_function(rng):
    """A function, and the protocol's type for each of its parameters."""
    annotations = {name: rng.choice(list(WIRE)) for name in ["a", "b", "c", "rest", "key"]}
    names = ["a", "b", "c"][: rng.randint(0, 3)]
    required = rng.randint(0, len(names))
    parts = [name + annotations[name] + " = None" * (n >= required) for n, name in enumerate(names)]
    parts.insert(rng.randint(0, len(parts)), "/")
    parts += [rng.choice(["*", f"*rest{annotations['rest']}"]), f"key{annotations['key']} = None"]
    scope = {}
    exec(f"def method(self, {', '.join(parts)}, **others): local = 1", scope)
    return scope["method"], {name: WIRE[annotation] for name, annotation in annotations.items()}


def names_taking(function, count):
    """The last cell goes to the keyword-only parameter if no other can take it."""
    for keywords in [{}, {"key": 0}][: 1 + (count > 0)]:
        try:
            bound = inspect.signature(function).bind(
                None, *range(count - len(keywords)), **keywords
            )
        except TypeError:
            continue
        given = bound.arguments
        return [
            *(it for it in "abc" if it in given),
            *["rest"] * len(given.get("rest", ())),
            *keywords,
        ]
    return None


def test_arity_and_types_agree_with_inspect():
    rng, signatures = random.Random(1), {}
    for _ in range(300):
        function, wire = random_function(rng)
        method = of_function(function, object, bound=True)
        for count in range(6):
            names = names_taking(function, count)
            if names is None:
                assert method[count] is None
                continue
            call = method[count]
            types = [kind.wire for kind in call.types]
            assert (call.names, types) == (names, [wire[name] for name in names])
            if set(map(str, types)) <= {"any"}:
                assert call.signature == 0
            else:
                assert signatures.setdefault(call.signature, types) == types
