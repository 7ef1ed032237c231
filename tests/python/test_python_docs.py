"""The fixtures in the manual work as its comments say."""

import re

from support.slim import ROOT


def test_a_fixture_for_each_table(bridge, folder):
    source = re.search(r"(?s)```python\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"))[1]
    server = bridge("--python", folder({"shop.py": source}))
    tables = [
        (["Discount"], [["setTotal", "7.50"], ["setMember", "yes"], ["toPay"]], "2.50"),
        (["Basket"], [["reset"], ["set", "tea", "1"], ["set", "cups", "2"], ["get", "all"]], "3"),
        (["Till", "10"], [["take", "5"], ["cash"]], "15"),
        (["Stock"], [["query"]], [[["name", "tea"], ["in stock", "3"]]]),
        (["Shelf"], [["doTable", [["a", ""]]]], [["pass", "fail:empty"]]),
    ]
    server.batch(["import", "shop"])
    for made, calls, last in tables:
        results = server.batch(["make", "t", *made], *(["call", "t", *call] for call in calls))
        assert results[-1] == last
