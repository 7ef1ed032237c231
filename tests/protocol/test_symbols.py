import pytest
from support.slim import VOID, message
from support.workers import SERVING


@pytest.mark.parametrize(
    ("argument", "expected"),
    [
        ("$v2_1 $v1 $zz", "B_1 A1 $zz"),
        ("$größe€ $$v $", "9€ $A $"),
        ("$looks", "$v"),
        ("<$looks>", "<$v>"),
        ("$v=", ""),
        (["$v", ["x$v2"]], "[A, [xB]]"),
    ],
)
def test_symbols_are_substituted_once_by_their_longest_prefix(box, argument, expected):
    symbols = {"v": "A", "v2": "B", "größe": "9", "looks": "$v"}
    box.batch(*(["assign", name, value] for name, value in symbols.items()))
    assert box.call("box", "echo", argument) == expected


def test_empty_text_null_and_void_are_told_apart(box):
    results = box.batch(
        ["callAndAssign", "empty", "box", "echo", ""],
        ["callAndAssign", "null", "box", "nothing"],
        ["callAndAssign", "void", "box", "put", "tea"],
        *(["call", "box", "kind", symbol] for symbol in ("$empty", "$null", "$void")),
        ["call", "box", "echo", "<$empty $null $void>"],
    )
    assert results == ["", "null", VOID, "str", "NoneType", "NoneType", f"< null {VOID}>"]


def test_an_object_keeps_its_identity_and_its_text_is_taken_when_used(box):
    assert box.assign("it", "box", "itself") == "box of nothing"
    box.call("box", "put", "tea")
    assert box.call("box", "isMe", "$it") == "true"
    assert box.call("box", "echo", "a $it") == "a box of tea"


def test_a_list_keeps_its_identity(box):
    box.assign("list", "box", "numbers")
    box.call("box", "append", "$list", "3")
    assert box.call("box", "echo", "$list!") == "[1, 2, 3]!"


def test_a_symbol_that_does_not_fit_is_converted_from_its_text(box):
    results = box.batch(
        ["callAndAssign", "text", "box", "echo", "4"],
        ["callAndAssign", "number", "box", "double", "$text"],
        ["call", "box", "double", "$number"],
        ["call", "box", "kind", "$number"],
        ["callAndAssign", "it", "box", "itself"],
        ["call", "box", "double", "$it"],
    )
    assert results[:4] == ["4", "8", "16", "int"]
    assert "box of nothing" in message(results[5])


def test_make_takes_a_class_name_or_an_object_from_a_symbol(box):
    box.batch(["assign", "half", "Gar"], ["callAndAssign", "it", "box", "itself"])
    assert box.batch(["make", "g", "$halfage"], ["call", "g", "who"]) == ["OK", "garage"]
    assert box.batch(["make", "same", "$it"], ["call", "same", "isMe", "$it"]) == ["OK", "true"]


def test_a_failed_call_leaves_the_symbol_as_it_was(box):
    results = box.batch(
        ["callAndAssign", "v", "box", "echo", "old"],
        ["callAndAssign", "v", "box", "throw", "ValueError"],
        ["call", "box", "echo", "$v"],
    )
    assert results[2] == "old"


def test_clone_symbol_copies_text_and_objects(box):
    box.assign("it", "box", "itself")
    assert box.assign("text", "scriptTableActor", "cloneSymbol", "a $it") == "a box of nothing"
    box.assign("copy", "scriptTableActor", "cloneSymbol", "$it")
    assert box.call("box", "isMe", "$copy") == "true"


def test_a_fixture_may_handle_symbols_itself(box):
    box.batch(["assign", "v", "A"], ["assign", "SLIM_AGENT_FIXTURE_HANDLES_SYMBOLS", r"b.*\.echo"])
    calls = [["call", "box", "echo", "$v"], ["call", "box", "echoList", ["$v"]]]
    assert box.batch(*calls) == ["$v", ["A"]]


def test_an_object_is_released_once_nothing_refers_to_it(box):
    box.batch(["make", "noisy", "Box", "noisy"], ["callAndAssign", "it", "noisy", "itself"])
    for forget in (["make", "noisy", "Box"], ["assign", "it", "text"]):
        assert "dropped" not in box.log
        box.batch(forget)
        box.call("box", "get")
    assert "a noisy box was dropped" in box.log


def test_an_object_in_a_table_reaches_a_shell_fixture_as_its_text(bridge):
    *_, text, mirrored = bridge(*SERVING["shell"]).batch(
        ["make", "scriptTableActor", "Trouble"],
        ["callAndAssign", "it", "scriptTableActor", "getFixture"],
        ["call", "scriptTableActor", "mirror", [["$it", "tea"]]],
    )
    assert mirrored == f"[[{text}, tea]]"
