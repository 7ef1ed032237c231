"""Several languages in one session."""

import pytest
from support.slim import message
from support.workers import SERVING


@pytest.fixture
def mixed(bridge, family):
    server = bridge(*SERVING["perl"], *SERVING["python"], *SERVING["shell"], env=family.environment)
    assert server.make("perl", "Trouble") == "OK"
    return server


def test_a_worker_starts_only_when_it_is_first_needed(mixed, family):
    assert len(family.members()) == 2
    assert mixed.make("python", "kit.Box") == "OK"
    assert len(family.members()) == 3


def test_a_class_comes_from_the_first_language_that_has_it(bridge):
    for first, second, error in [("perl", "python", "trouble"), ("python", "perl", "ValueError")]:
        server = bridge(*SERVING[first], *SERVING[second])
        _, failure = server.batch(["make", "t", "Trouble"], ["call", "t", "fail"])
        assert message(failure).startswith(error)


def test_text_lists_and_maps_cross_between_languages(mixed):
    results = mixed.batch(
        ["make", "python", "kit.Box"],
        ["callAndAssign", "list", "python", "numbers"],
        ["callAndAssign", "map", "perl", "prices"],
        ["callAndAssign", "text", "perl", "mirror", "æ😀"],
        ["call", "perl", "kind", "$list"],
        ["call", "python", "kind", "$map"],
        ["call", "python", "echo", "$text"],
    )
    assert results[4:] == ["ARRAY", "dict", "æ😀"]


def test_an_object_for_another_language_is_an_error_that_names_both(mixed):
    mixed.batch(["make", "python", "kit.Box"], ["callAndAssign", "it", "python", "itself"])
    shown = message(mixed.call("perl", "mirror", "$it"))
    assert "A Python object (kit.Box) cannot be passed to Perl" in shown
    assert mixed.call("perl", "mirror", "a $it") == "a box of nothing"


def test_a_library_serves_instances_of_another_language(mixed):
    mixed.make("library1", "kit.Garage")
    assert mixed.batch(["call", "perl", "who"], ["call", "perl", "count"]) == ["garage", "1"]


def test_one_workers_death_leaves_the_others_serving(mixed):
    mixed.make("python", "kit.Box")
    assert "The Perl worker" in message(mixed.call("perl", "crash", "kill"))
    assert mixed.call("python", "get") == "nothing"
