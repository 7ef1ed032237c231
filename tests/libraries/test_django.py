"""The Django app of acceptance/django_shop, where its suite does not reach."""

import json

from support.commands import slim_bridge
from support.fixture_tables import query, script
from support.slim import ROOT

SHOP = ROOT / "acceptance/django_shop"
PATHS = f"{SHOP}:{SHOP / 'fixtures'}"


def test_a_query_set_is_whole_and_fresh_and_no_header_deletes_a_row(bridge):
    server = bridge("--python", PATHS)
    names = [f"p{n:02}" for n in range(30)]
    script(server, "Catalogue", *(["addAt", name, "1"] for name in names))
    server.make("c", "checkout.Checkout")
    assert server.assign("all", "c", "products") == f"[{', '.join(names)}]"
    rows = query(server, "Catalogue", "name", "delete", "save")
    assert rows == [{"name": name} for name in names]
    script(server, "Catalogue", "addAt late 1")
    assert script(server, "$all", "count") == ["31"]


def test_slim_setup_runs_before_a_survey():
    (report,) = json.loads(slim_bridge("inspect", "--json", "--python", PATHS).stdout)["languages"]
    assert report["errors"] == []
    (product,) = (it for it in report["classes"] if it["name"] == "shop.models.Product")
    names = {method["name"] for method in product["methods"]}
    assert {"set_unit_price", "price"} <= names and "save" not in names
