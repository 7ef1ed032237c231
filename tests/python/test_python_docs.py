"""The manual's fixtures work as it says. acceptance/test_django_shop.py runs its wiki tables."""

import pytest
from support.fixture_tables import query, script
from support.python_manual import python_files


@pytest.fixture
def start(bridge, folder):
    def start(*headings):
        files = {path: text for it in headings for path, text in python_files(it).items()}
        files["fixtures/chat.py"] = (
            "import logging\nclass Chat:\n  say = staticmethod(logging.info)"
        )
        return bridge("--python", folder(files, "project") / "fixtures")

    return start


def test_a_fixture_for_each_table(start):
    server = start("A first fixture", "The other tables")
    server.batch(["import", "tables"])
    assert script(server, "Discount", "setTotal 7.50", "setMember yes", "toPay")[-1] == "2.50"
    assert script(server, "Basket", "reset", "set tea 1", "set cups 2", "get all")[-1] == "3"
    assert script(server, "Till 10", "take 5", "cash") == ["true", "15"]
    assert query(server, "Stock", "name", "in stock") == [{"name": "tea", "in stock": "3"}]
    (verdicts,) = script(server, "Shelf", ["doTable", [["a", ""]]], instance="tableTable_0")
    assert verdicts == [["pass", "fail:empty"]]


def test_logging(start):
    server = start("See logging")
    script(server, "Chat", "say hello")
    assert "INFO:root:hello" in server.log
