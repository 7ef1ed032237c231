"""Results that FitNesse would misread, or abort its run over, are exceptions in their cells."""

import pytest
from support.slim import message

SOURCE = """
class Giver:
    def __init__(self, source):
        self.result = eval(source)

    def give(self, *_):
        return self.result

    query = do_table = give
"""
CALLS = {"give": [], "query": [], "doTable": [[["a"], ["b"]]]}
IGNORE = "__EXCEPTION__:IGNORE_ALL_TESTS:"


@pytest.fixture
def give(bridge, folder):
    server = bridge("--python", folder({"giver.py": SOURCE}))

    def call(method, result):
        assert server.make("g", "Giver", repr(result)) == "OK"
        return server.call("g", method, *CALLS[method])

    return call


@pytest.mark.parametrize(
    ("method", "result", "cause"),
    [
        ("give", "__EXCEPTION__:message:<<NO_CLASS>>", "an exception"),
        ("give", "__EXCEPTION__:ABORT_SLIM_SUITE:", "an exception"),
        ("give", f"the log says {IGNORE}", "an order to ignore"),
        ("give", {"log": IGNORE}, "an order to ignore"),
        ("give", "IGNORE_SCRIPT_TEST", "an order to ignore"),
        ("give", "[000001:000001:a:]", "a SLiM list"),
        ("query", [{"log": IGNORE}], "an order to ignore"),
        ("query", "[000001:000001:a:]", "a SLiM list"),
        ("query", [{"a": "[000000:] and more"}], "a SLiM list"),
        ("query", [{"a": ["000000:"]}], "a SLiM list"),
        ("query", [["a", "b"]], "Row 1 of the result of query must be a map"),
        ("query", [[["a", "b", "c"]]], "[name, value] pairs, but has [a, b, c]"),
        ("doTable", [["[000000:]"], []], "a SLiM list"),
        ("doTable", [["pass"]], "returned 1 rows for a table of 2"),
        ("doTable", [[], "pass"], "Row 2 of the result of doTable must be a list"),
    ],
)
def test_a_result_that_fitnesse_would_misread_is_an_exception(give, method, result, cause):
    error = give(method, result)
    assert cause in message(error)
    assert error.count("__EXCEPTION__") == 1 and "NO_CLASS" not in error


@pytest.mark.parametrize("text", ["an __EXCEPTION__: amid text", "[000001:", "IGNORE_ALL_TESTS"])
def test_text_that_only_resembles_a_marker_is_unchanged(give, text):
    assert give("give", text) == text
    assert give("query", [{"a": text, "b": "__EXCEPTION__:"}]) == [
        [["a", text], ["b", "__EXCEPTION__:"]]
    ]
