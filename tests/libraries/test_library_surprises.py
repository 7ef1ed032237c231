"""Ordinary uses of pydantic, SQLAlchemy, pandas, attrs and Django that a table could misread."""

import pytest
from support.fixture_tables import query, script
from support.slim import ROOT, message

GIVER = """
    class Give:
        def __init__(self, source="None"): self.source = source
        def give(self, source): return eval(source)
        def query(self): return eval(self.source)
"""
TWO_NAMES = "select 'ann' as name, 'tea' as name"


@pytest.fixture
def start(bridge, folder):
    def start(source, *paths):
        paths = [*paths, folder({"tables.py": source + GIVER})]
        server = bridge("--python", ":".join(map(str, paths)))
        server.batch(["import", "tables"])
        return server

    return start


def check_rows(server, cases):
    for source, rows in cases.items():
        found = query(server, ["Give", source], *rows[0])
        assert not isinstance(found, str), found
        assert [{name: row.get(name) for name in rows[0]} for row in found] == rows, source


def names_sent(server, source):
    calls = ["table", [["other"]]], "query"
    _, (row,) = script(server, ["Give", source], *calls, instance="queryTable_0")
    return [value for name, value in row if name == "name"]


def test_a_pydantic_field_is_validated_once_as_it_is_set(start):
    server = start("""
    import functools
    from typing import Annotated, Optional
    import pydantic
    from pydantic import BaseModel, BeforeValidator, Field, field_validator, model_validator

    class Fields:
        @field_validator("email", check_fields=False)
        @classmethod
        def marked(cls, email):
            if "@" not in email: raise ValueError("no @")
            return email + "!"
        @field_validator("fee", mode="before", check_fields=False)
        @classmethod
        def bare(cls, fee): return str(fee).strip("£")

    class Signup(Fields, BaseModel):
        model_config = pydantic.ConfigDict(str_to_lower=True)
        email: str = Field("", alias="mail")
        age: int = Field(18, ge=18)
        fee: int = 0
        tips: list[Annotated[int, BeforeValidator(lambda it: str(it).strip("£"))]] = []
        again: str = ""
        friend: Optional["Signup"] = None
        @field_validator("again")
        @classmethod
        def same(cls, again, info): return str(again == info.data["email"])
        @model_validator(mode="after")
        def whole(self):
            assert self.fee < 100
            return self
        @functools.cached_property
        def total(self): return self.fee

    class Strict(Signup):
        model_config = pydantic.ConfigDict(validate_assignment=True)

    @pydantic.dataclasses.dataclass(config={"str_to_lower": True})
    class Data(Fields):
        email: str = ""
        age: int = Field(18, ge=18)
        fee: int = 0

    class Count(pydantic.RootModel):
        root: pydantic.PositiveInt = 1

    class Door:
        def admit(self, age: Annotated[int, Field(ge=18)]): pass
    """)
    too_young = "Input should be greater than or equal to 18."
    for cls in ("Signup", "Strict", "Data"):
        calls = "setEmail A@B", "setFee £3", "setEmail x", "setAge 3", "email", "fee", "age"
        _, _, no_at, young, *values = script(server, cls, *calls)
        assert values == ["a@b!", "3", "18"], cls
        assert "no @" in message(no_at)
        assert message(young).startswith(f"ConversionError: age: {too_young}")
    calls = "setEmail a@b", "setAgain a@b!", "setTips £1,2", "setFee 100", "again", "tips", "fee"
    assert script(server, "Signup", *calls)[-3:] == ["True", "[1, 2]", "100"]
    assert "NO_METHOD_IN_CLASS" in script(server, "Signup", "setTotal 1")[0]
    assert "greater than 0" in message(*script(server, "Count", "setRoot 0"))
    assert message(*script(server, "Door", "admit 3")).startswith(f"ConversionError: {too_young}")


def test_sqlalchemy_rows(start):
    server = start("""
    import enum
    from sqlalchemy import create_engine, func, select, text
    from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column

    class Role(str, enum.Enum):
        ADMIN = "admin"
    class Base(DeclarativeBase):
        id: Mapped[int] = mapped_column(primary_key=True)
        name: Mapped[str]
    class User(Base):
        __tablename__ = "users"
        role: Mapped[Role]
    class Item(Base):
        __tablename__ = "items"

    engine = create_engine("sqlite://")
    Base.metadata.create_all(engine)
    session = Session(engine)
    session.add_all([User(name="ann", role=Role.ADMIN), Item(name="tea")])
    session.commit()
    def joined(*columns): return session.execute(select(*columns).where(User.id == Item.id))
    """)
    ann = {"name": "ann", "role": "ADMIN"}
    cases = {
        "session.scalars(select(User))": [ann],
        "session.execute(select(User))": [ann],
        "session.execute(select(User)).all()": [ann],
        "session.execute(select(User)).mappings()": [ann],
        "joined(User, func.count().label('n'))": [{**ann, "n": "1"}],
    }
    check_rows(server, cases)
    core = "joined(User.__table__.c.name, Item.__table__.c.name)"
    for result in (f'session.execute(text("{TWO_NAMES}"))', "joined(User.name, Item.name)", core):
        for ending in ("", ".all()", ".mappings()"):
            assert names_sent(server, result + ending) == ["ann", "tea"], result + ending
    assert names_sent(server, "joined(User.name, Item.name.label('item'))") == ["ann"]
    calls = ["table", [["name"]]], "query"
    _, refusal = script(server, ["Give", "joined(User, Item)"], *calls, instance="queryTable_0")
    assert "two fields named name" in refusal
    script(server, "Give", "give session")
    assert script(server, "Give", "give session.in_transaction()") == ["true"]  # It was not left.


def test_pandas_rows(start):
    server = start("""
    import sqlite3, pandas as pd
    sales = pd.DataFrame({"shop": ["a", "a", "b"], "n": [1, 2, 4]})
    gaps = pd.DataFrame({"rate": [None, 1.5], "note": [None, "x"]})
    def read(sql): return pd.read_sql(sql, sqlite3.connect(":memory:"))
    """)
    gap = [{"rate": "null", "note": "null"}, {"rate": "1.5", "note": "x"}]
    cases = {
        "sales.groupby('shop').n.sum()": [{"shop": "a", "n": "3"}, {"shop": "b", "n": "4"}],
        "sales.shop.value_counts().head(1)": [{"shop": "a", "count": "2"}],
        "sales.groupby(['shop', 'n']).size().tail(1)": [{"shop": "b", "n": "4", "value": "1"}],
        "sales.describe().tail(1)": [{"index": "max", "n": "4.0"}],
        "pd.DataFrame({'Index': [7]})": [{"index": "7"}],
        "pd.Series([{'n': 1}])": [{"n": "1"}],
        "gaps": gap,
        "gaps.itertuples()": gap,
        "[row for _, row in gaps.iterrows()]": gap,
    }
    check_rows(server, cases)
    assert script(server, "Give", "give gaps.rate", "give gaps.note.array") == [
        "[null, 1.5]",
        "[null, x]",
    ]
    assert names_sent(server, f'read("{TWO_NAMES}")') == ["ann", "tea"]
    names = "pd.DataFrame({'name': ['ann']})"
    assert names_sent(server, names + ".groupby('name').agg({'name': 'count'})") == ["ann", "1"]
    assert names_sent(server, names + ".set_index('name', drop=False)") == ["ann"]


def test_the_cached_property_of_an_attrs_class_with_slots_cannot_be_set(start):
    server = start("""
    import functools, attrs
    @attrs.define
    class Invoice:
        net: int = 0
        @functools.cached_property
        def gross(self): return self.net * 3
    """)
    script(server, "Invoice", "setNet 10")
    assert "NO_METHOD_IN_CLASS" in server.call("scriptTableActor", "setGross", "12")
    assert server.call("scriptTableActor", "gross") == "30"


def test_django(start):
    shop = ROOT / "acceptance/django_shop"
    source = """
    from django.conf import settings
    from django.db.models import Count
    from django.test import TestCase, override_settings
    from django.utils.functional import cached_property
    from shop.models import Product
    Product.objects.create(name="tea", unit_price=2)

    class Offer(Product):
        class Meta: proxy, app_label = True, "shop"
        @cached_property
        def gross(self): return self.unit_price * 3

    class Case(TestCase):
        def setUp(self): Product.objects.create(name="cups", unit_price=1)
        def count(self): return Product.objects.count()
    """
    server = start(source, shop, shop / "fixtures")
    cases = {
        "Product.objects.values_list('name', 'on_sale')": [{"name": "tea", "on sale": "false"}],
        "Product.objects.values_list('name', flat=True)": [{"name": "tea"}],
        "Product.objects.values_list('name').annotate(n=Count('id'))": [{"name": "tea", "n": "1"}],
        "Product.objects.values_list()": [{"name": "tea", "unit price": "2.00"}],
    }
    check_rows(server, cases)
    assert script(server, "Offer", "setUnitPrice 2", "gross")[1] == "6"
    assert "NO_METHOD_IN_CLASS" in server.call("scriptTableActor", "setGross", "12")
    assert [script(server, "Case", "count") for _ in range(2)] == [["2"], ["2"]]
    calls = "give override_settings(COLOUR='red')", "give settings.COLOUR"
    assert script(server, "Give", *calls, "give Product.objects.count()")[1:] == ["red", "1"]
