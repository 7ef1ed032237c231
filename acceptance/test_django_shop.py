"""A suite on Django and pydantic under real FitNesse, with the Python manual's tables beside it."""

from support.python_manual import blocks, python_files

from acceptance.fitnesse import ROOT, Counts, Wiki

SHOP = ROOT / "acceptance/django_shop"
MANUAL = {
    "FirstTest": "A first fixture",
    "CleanUpTest": "Clean up",
    "ImageTest": "Show HTML and images in a cell",
    "SecretTest": "Take secrets from the environment",
}
PASSWORD = "open sesame"


def test_the_suite_and_the_manuals_tables_are_green(tmp_path):
    wiki = Wiki.copy(SHOP, tmp_path)
    for page, heading in MANUAL.items():
        wiki.write(f"Shop.{page}", *blocks(heading))
        for path, source in python_files(heading).items():
            (tmp_path / path).write_text(source, "utf-8")
    run = wiki.run("Shop", environment={"SHOP_PASSWORD": PASSWORD})
    assert run.counts == {
        "Shop.CatalogueTest": Counts(right=6),
        "Shop.CheckoutTest": Counts(right=32),
        "Shop.FirstTest": Counts(right=1),
        "Shop.CleanUpTest": Counts(right=2),
        "Shop.ImageTest": Counts(),
        "Shop.SecretTest": Counts(right=1),
    }, run.html
    assert '<b>sales</b><img src="data:image/svg+xml' in run.html
    assert PASSWORD not in run.html + run.log
    assert not (tmp_path / "outbox").exists()


def test_the_manuals_django_example_is_part_of_the_suite():
    files = python_files("Test a Django project")
    assert files and all(text in (SHOP / path).read_text("utf-8") for path, text in files.items())
    (tables,) = blocks("Test a Django project")
    assert tables in (SHOP / "FitNesseRoot/Shop/CatalogueTest.wiki").read_text("utf-8")
