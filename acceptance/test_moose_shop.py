from acceptance.fitnesse import ROOT, Counts, Wiki

SHOP = ROOT / "acceptance/moose_shop"


def test_a_suite_on_moose_and_dbix_class_is_green(tmp_path):
    assert not [file for file in SHOP.rglob("*.pm") if "slim" in file.read_text("utf-8").lower()]
    run = Wiki.copy(SHOP, tmp_path).run("MooseShop")
    assert run.counts == {
        "MooseShop.SuiteSetUp": Counts(),
        "MooseShop.CatalogueTest": Counts(right=12),
        "MooseShop.CheckoutTest": Counts(right=7),
        "MooseShop.DeliveryTest": Counts(right=6),
    }, run.html + run.log
