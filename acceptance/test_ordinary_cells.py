"""What FitNesse makes of a table without `!` reaches the fixture as it was typed."""

import pytest

from acceptance.fitnesse import Counts, Wiki, bridge_pattern

FIXTURE = """
class ShoppingCart:
    first_name = ""
    no_of_items = 0
    old_page = ""

    def set_2nd_try(self, text):
        self.first_name += text

    def full_name(self):
        return " ".join(self.first_name + self.old_page)

    def value_at(self, entries: dict[str, str], key):
        return entries[key]

    def query(self):
        return [{"unit_price": 3, "first_name": "Ann"}]
"""
TYPED = ["ann@example.test", "http://example.test/a?b=1&c=2", "http://example.test/a.png", "A71A"]
TYPED += ["OldPage", "see NewPage now", "FitNesse"]
ROWS = "".join(f"|{text}||1||1|!-{' '.join(text)}-!|\n" for text in TYPED)
PAGE = f"""!path fixtures
!define LINES {{!{{
first:1,
second:2
}}}}

|ShoppingCart|
|FirstName|2nd try|no. of items|OldPage|no. of items?|FullName?|
{ROWS}
|ShoppingCart|
|FIRST NAME|full name?|
|ab|a b|

|query:ShoppingCart|
|Unit Price|FirstName|
|3|Ann|

|script|ShoppingCart|
|check|value|${{LINES}}|at|second|2|
|check|value|!{{at:!-12:30-!}}|at|at|12:30|
|check|value|{{"at": "12:30", "sizes": [1, 2]}}|at|at|12:30|

|script|ShopingCart|
|check|no. of items|0|
"""


@pytest.mark.parametrize("parent", ["", "Suite."])
def test_names_and_arguments(parent, tmp_path):
    wiki = Wiki(tmp_path)
    (tmp_path / "fixtures").mkdir()
    (tmp_path / "fixtures/shopping_cart.py").write_text(FIXTURE)
    wiki.write("Suite", "", kind="Suite")
    wiki.write(f"{parent}OldPage", "", kind="Static")
    wiki.write(f"{parent}CartTest", PAGE)
    run = wiki.run(f"{parent}CartTest", bridge_pattern("--python", "%p"))
    # The mistyped class and the row under it are the exceptions.
    assert run.totals == Counts(right=2 * len(TYPED) + 6, exceptions=2), run.html
