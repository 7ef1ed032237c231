"""Sends what FitNesse sends for a table, to a `Client`."""


def script(server, made, *calls, instance="scriptTableActor"):
    """The results of the calls. A call, like `made`, is its words in a list or in one text."""
    made, *calls = (words.split() if isinstance(words, str) else words for words in (made, *calls))
    results = server.batch(["make", instance, *made], *(["call", instance, *it] for it in calls))
    assert results[0] == "OK", results[0]
    return results[1:]


def query(server, made, *headers):
    """The rows, each as a dict, or else the exception."""
    rows = script(server, made, ["table", [list(headers)]], "query", instance="queryTable_0")[-1]
    return rows if isinstance(rows, str) else [dict(row) for row in rows]
