"""Fixtures on the real pydantic."""

import json

from support.commands import slim_bridge
from support.fixture_tables import query, script
from support.slim import hash_table, message

SOURCE = """
    from decimal import Decimal
    from typing import Annotated, Optional
    import pydantic
    from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, PositiveInt

    Doubled = Annotated[int, AfterValidator(lambda n: 2 * n)]
    Pounds = Annotated[int, BeforeValidator(lambda text: str(text).strip("£"))]

    class Line(BaseModel):
        unit_price: Decimal = Field(alias="cost")
        count: PositiveInt = 1
        pairs: Doubled = 0
        tip: Pounds = 0
        shop: Optional["Shop"] = None
        @pydantic.computed_field
        @property
        def total(self) -> Decimal: return self.unit_price * self.count

    class Shop(BaseModel):
        site: pydantic.HttpUrl

    @pydantic.dataclasses.dataclass
    class Box:
        size: Doubled

    class Discount(BaseModel):
        model_config = pydantic.ConfigDict(str_strip_whitespace=True)
        total: Decimal = Field(Decimal(0), ge=0)
        member: bool = False
        @pydantic.field_validator("total")
        @classmethod
        def rounded(cls, total): return round(total, 2)
        def to_pay(self) -> Decimal: return self.total - 5 * self.member

    class Till:
        def total(self, line: Line): return line.total, line.pairs, line.tip
        def host(self, line: Line): return line.shop.site.host
        def box(self, box: Box): return box.size
        def root(self, counts: pydantic.RootModel[list[int]]): return max(counts.root)
        def positive(self, n: PositiveInt): return n + 1
        def pounds(self, n: list[Pounds]): return sum(n)
        def site(self, url: pydantic.HttpUrl): return url.host
        def hush(self, word: pydantic.SecretStr): return word, len(word)
        def size(self, n: pydantic.ByteSize): return int(n)
        def aware(self, at: pydantic.AwareDatetime): return at.year
        @pydantic.validate_call
        def checked(self, n: Doubled): return n
        def query(self): return [Line(cost=2, count=3)]
"""


def test_models_and_types_are_built_and_validated(bridge, folder):
    server = bridge("--python", folder({"shop.py": SOURCE}))
    server.batch(["import", "shop"])
    good = {
        ("total", hash_table(("unit price", "1.50"), count=2, pairs=2, tip="£3")): "[3.00, 4, 3]",
        ("host", '{"cost": 1, "shop": {"site": "https://shop.test/a"}}'): "shop.test",
        ("box", hash_table(size=2)): "4",
        ("root", "9, 10"): "10",
        ("positive", "1"): "2",
        ("pounds", "£1, 2"): "3",
        ("site", "https://shop.test/a"): "shop.test",
        ("hush", "abc"): "[**********, 3]",
        ("aware", "2026-01-01T00:00Z"): "2026",
        ("size", "1KiB"): "1024",
        ("checked", "2"): "4",
    }
    assert dict(zip(good, script(server, "Till", *good))) == good
    bad = {
        ("total", hash_table(cost=1, count=0)): "greater than 0",
        ("total", hash_table(count=1)): "Field required",
        ("total", hash_table(cost=1, cuont=2)): "cuont",
        ("positive", "0"): "greater than 0",
        ("site", "shop"): "valid URL",
        ("aware", "2026-01-01T00:00"): "timezone",
    }
    for words, result in zip(bad.values(), script(server, "Till", *bad)):
        assert words in message(result)
    server.batch(["make", "l", "Line", "2", "3", "2"])
    assert server.batch(["call", "l", "total"], ["call", "l", "pairs"]) == ["6", "4"]
    row = {"unit price": "2", "total": "6"}
    assert query(server, "Till", *row) == [row]
    *_, to_pay, refused = script(
        server, "Discount", "setTotal 9", "setMember yes", "toPay", "setTotal -1"
    )
    assert to_pay == "4.00" and "greater than or equal to 0" in message(refused)


def test_a_model_is_inspected_as_a_decision_table_of_its_own_members(folder):
    shown = slim_bridge("inspect", "--json", "--python", folder({"shop.py": SOURCE}), "Discount")
    report = json.loads(shown.stdout)
    names = {method["name"] for method in report["class"]["methods"]}
    assert names == {"to_pay", "total", "set_total", "member", "set_member"}
    assert (
        report["table"]
        .replace(" ", "")
        .startswith("!|decision:shop.Discount|\n|total|member|topay?|")
    )
