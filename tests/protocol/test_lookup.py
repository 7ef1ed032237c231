"""Which method a call reaches, what it says when there is none, and what stops a table."""

import re

import pytest
from support.slim import VOID, message

ACTOR = "scriptTableActor"


@pytest.fixture
def car(box):
    makes = [["make", "car", "Car"], ["make", "library1", "Garage"], ["make", "library2", "Shed"]]
    assert box.batch(*makes) == ["OK"] * 3
    return box


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (["car", "who"], "car"),
        (["car", "Who"], "car"),
        (["car", "rev", "2"], "engine 2"),
        (["car", "rev", "2", "yes"], "garage 2 yes"),
        (["car", "open"], "shed"),
        (["car", "colour"], "garage"),
        (["nobody", "who"], "garage"),
    ],
)
def test_the_order_is_instance_system_under_test_libraries_last_resort(car, call, expected):
    assert car.call(*call) == expected


def test_a_library_that_is_made_again_moves_to_the_top(car):
    assert car.batch(["make", "library1", "Garage", "new"], ["call", "car", "open"])[1] == "new"


def test_a_failed_conversion_does_not_fall_through(car):
    shown = message(car.call("car", "speed", "fast"))
    assert all(part in shown for part in ("fast", "parameter limit", "integer"))


def test_optional_calls_never_reach_the_last_resort(car):
    assert message(car.call("car", "reset")).startswith("NO_METHOD_IN_CLASS ")


def test_an_optional_calls_real_error_cannot_pass_for_a_missing_method(box):
    box.call("box", "put", "NO_METHOD_IN_CLASS NO_INSTANCE")
    shown = message(box.call("box", "execute"))
    assert "KeyError" in shown and not re.search("NO_METHOD_IN_CLASS|NO_INSTANCE", shown)


def test_a_missing_method_lists_near_names_and_arities_and_the_table_goes_on(box):
    error, after = box.batch(["call", "box", "ecko", "1", "2"], ["call", "box", "get"])
    assert message(error).startswith("NO_METHOD_IN_CLASS No Method ecko[2] in class kit.Box.")
    assert "Did you mean echo[1]" in error and "throw[1-2]" in error
    assert after == "nothing"


def test_a_missing_instance_is_named(box):
    assert message(box.call("nobody", "get")) == "NO_INSTANCE nobody"


@pytest.mark.parametrize(
    ("make", "shown", "tag"),
    [
        (["Bxo"], "Did you mean kit.Box", "NO_CLASS Bxo"),
        (["Box", "a", "b"], "that takes 2 arguments", "NO_CONSTRUCTOR Box"),
        (["Box.warp", "a"], "Did you mean wrap[1]", "COULD_NOT_INVOKE_CONSTRUCTOR Box.warp[1]"),
        (["Box", "fail"], "ValueError: no box", "ValueError: no box"),
    ],
)
def test_a_make_that_fails_says_why_and_leaves_no_instance(box, make, shown, tag):
    error, content = box.batch(["make", "box", *make], ["call", "box", "get"])
    assert shown in message(error) and f"message:<<{tag}>>" in error
    assert message(content) == "NO_INSTANCE box"


def test_a_static_method_serves_as_a_call_and_as_a_factory(box):
    assert box.call("nobody", "Box.wrap", "tea") == "box of wrapped tea"
    made = box.batch(["make", "gift", "kit.Box.wrap", "tea"], ["call", "gift", "get"])
    assert made == ["OK", "wrapped tea"]


def test_imports_are_tried_newest_first(bridge, folder):
    source = "class Cart:\n    def home(self):\n        return __name__\n"
    server = bridge("--python", folder({"old.py": source, "new.py": source, "cart.py": source}))
    ask = [["make", "c", "Cart"], ["call", "c", "home"]]
    results = server.batch(*ask, ["import", "old"], *ask, ["import", "new"], *ask)
    assert results[1::3] == ["cart", "old", "new"]


def test_actors_are_pushed_and_popped(box):
    results = box.batch(
        ["make", ACTOR, "Box", "first"],
        ["call", ACTOR, "pushFixture"],
        ["make", ACTOR, "Box", "second"],
        ["callAndAssign", "it", ACTOR, "getFixture"],
        ["call", ACTOR, "popFixture"],
        ["call", ACTOR, "get"],
        ["call", ACTOR, "popFixture"],
    )
    assert results[:-1] == ["OK", VOID, "OK", "box of second", VOID, "first"]
    assert "no fixture to pop" in message(results[-1])


@pytest.mark.parametrize(
    ("name", "pattern"),
    [
        ("StopTest", "ABORT_SLIM_TEST:message:<<StopTest: enough>>.*"),
        ("StopSuite", "ABORT_SLIM_SUITE:message:<<StopSuite: enough>>.*"),
        ("IgnoreScriptTest", "IGNORE_SCRIPT_TEST:"),
        ("IgnoreAllTests", "IGNORE_ALL_TESTS:"),
    ],
)
def test_a_stop_ends_its_batch_and_no_other(box, name, pattern):
    stop = ["call", "box", "throw", name, "enough"]
    _, error = box.batch(["call", "box", "put", "before"], stop, ["call", "box", "put", "after"])
    assert re.fullmatch(f"__EXCEPTION__:{pattern}", error, re.DOTALL)
    assert box.call("box", "get") == "before"


def test_a_traceback_follows_the_message_and_reaches_the_log(box):
    error = box.call("box", "throw", "ValueError", "a >> b")
    assert message(error).replace("\u2060", "") == "ValueError: a >> b"
    for text in (error, box.log):
        assert "kit.py" in text and "worker" not in text
