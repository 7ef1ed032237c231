"""Fixtures on the real SQLAlchemy, attrs, pandas, NumPy and anyio."""

import pytest
from support.fixture_tables import query, script
from support.slim import hash_table, message

GIVER = """
    class Give:
        def __init__(self, source="None"): self.source = source
        def give(self, source): return eval(source)
        def query(self): return eval(self.source)
"""


@pytest.fixture
def start(bridge, folder):
    def start(source):
        server = bridge("--python", folder({"shop.py": source + GIVER}))
        server.batch(["import", "shop"])
        return server

    return start


def check_results(server, cases):
    results = script(server, "Give", *(["give", source] for source in cases))
    assert dict(zip(cases, results)) == cases


def test_sqlalchemy(start):
    server = start("""
    from typing import Optional
    from sqlalchemy import Boolean, Column, create_engine, select
    from sqlalchemy.ext.hybrid import hybrid_property
    from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column

    class Base(DeclarativeBase): pass
    class Line(Base):
        __tablename__ = "line"
        id: Mapped[int] = mapped_column(primary_key=True)
        unit_price: Mapped[int]
        count: Mapped[Optional[int]]
        gift = Column(Boolean)
        @hybrid_property
        def total(self): return self.unit_price * self.count
        def held(self): return repr((self.count, self.gift))

    engine = create_engine("sqlite://")
    Base.metadata.create_all(engine)
    session = Session(engine)
    session.add(Line(unit_price=2, count=3))
    session.commit()
    """)
    row = {"unit price": "2", "count": "3", "Total": "6"}
    columns = "select(Line.unit_price, Line.count, Line.total.label('total'))"
    for source in (
        "session.scalars(select(Line))",
        "session.query(Line)",
        f"session.execute({columns})",
        f"session.execute({columns}).mappings()",
    ):
        assert query(server, ["Give", source], *row) == [row], source
    cases = {"session.scalars(select(Line.count))": "[3]", "session.query(Line.count)": "[[3]]"}
    check_results(server, cases)
    assert script(server, "Line", "setCount 9", "setGift false", "held")[-1] == "(9, False)"


def test_attrs(start):
    server = start("""
    from decimal import Decimal
    import attrs

    @attrs.define
    class Line:
        unit_price: Decimal
        count: int = attrs.field(default=1, validator=attrs.validators.gt(0), kw_only=True)
        _note: str = ""
        @property
        def total(self): return self.unit_price * self.count

    class Till:
        def total(self, line: Line): return line.total
    """)
    built, refused, unknown = script(
        server,
        "Till",
        ["total", hash_table(("unit price", "1.50"), count=2, note="x")],
        ["total", '{"unit_price": 1, "count": 0}'],
        ["total", hash_table(colour="red")],
    )
    assert built == "3.00"
    assert "'count' must be > 0" in message(refused) and "colour" in message(unknown)
    row = {"unit price": "2", "total": "6"}
    assert query(server, ["Give", "[Line(2, count=3)]"], *row) == [row]
    assert script(server, "Line 2", "setCount 4", "total")[-1] == "8"


def test_pandas_and_numpy(start):
    server = start("""
    import numpy as np, pandas as pd
    sales = pd.DataFrame({
        "shop": ["a", "a", "b"],
        "units_sold": [1, 2, 4],
        "rate": np.array([0.1, 0.2, 0.3], dtype="float32"),
        "day": pd.to_datetime(["2026-01-01", None, None]),
    })
    """)
    hundred = str(list(range(100)))
    cases = {
        "pd.Series(range(100))": hundred,
        "pd.array(range(100))": hundred,
        "pd.Index(range(100))": hundred,
        "np.arange(100)": hundred,
        "pd.Categorical(['a', 'b'])": "[a, b]",
        "pd.array([1, None])": "[1, null]",
        "sales.rate, sales.rate.to_numpy()": "[[0.1, 0.2, 0.3], [0.1, 0.2, 0.3]]",
        "sales.day": "[2026-01-01T00:00:00, null, null]",
        "sales[['shop']].tail(1)": f"[{hash_table(shop='b')}]",
        "np.float32(0.1), np.float64(2), np.int8(3)": "[0.1, 2.0, 3]",
        "np.False_, np.array(4)": "[false, 4]",
        "np.datetime64('2026-01-01T00:00:00', 'ns')": "2026-01-01T00:00:00",
        "np.datetime64('2026-01-01T00:00:00.000000001')": "2026-01-01T00:00:00.000000001",
        "np.array(['2026-01-01'], dtype='M8[ns]')": "[2026-01-01T00:00:00]",
        "np.datetime64('2026-01-01'), np.datetime64('NaT', 's')": "[2026-01-01, null]",
        "np.timedelta64(5400 * 10**9, 'ns'), pd.Timedelta(minutes=90)": "[1:30:00, 1:30:00]",
    }
    check_results(server, cases)
    row = {"shop": "a", "units sold": "1", "rate": "0.1", "day": "2026-01-01T00:00:00"}
    assert query(server, "Give sales.head(1)", *row) == [row]
    totals = query(server, "Give sales.groupby('shop')[['units_sold']].sum()", "shop", "units sold")
    assert totals == [{"shop": "a", "units sold": "3"}, {"shop": "b", "units sold": "4"}]


def test_an_anyio_task_group_lasts_from_row_to_row(start):
    server = start("""
    import contextlib, anyio, slim_bridge

    async def fail(error): raise error

    class Jobs:
        async def open(self):
            self.done = []
            self.group = await anyio.create_task_group().__aenter__()
        async def add(self, name): self.group.start_soon(self._work, name)
        async def _work(self, name):
            await anyio.sleep(0.01)
            self.done.append(name)
        async def close(self):
            await self.group.__aexit__(None, None, None)
            return sorted(self.done)
        @contextlib.asynccontextmanager
        async def serve(self):
            async with anyio.create_task_group() as group:
                group.start_soon(anyio.sleep_forever)
                yield
                group.cancel_scope.cancel()
                print("served")
        async def fail(self, source):
            async with anyio.create_task_group() as group:
                for error in eval(source):
                    group.start_soon(fail, error)
    """)
    assert script(server, "Jobs", "open", "add a", "add b", "close", "serve")[3] == "[a, b]"
    (both,) = script(server, "Jobs", ["fail", "ValueError('no tea'), KeyError('cup')"])
    assert "served" in server.log
    assert "ValueError: no tea" in message(both) and "KeyError: 'cup'" in message(both)
    (stopped,) = script(server, "Jobs", ["fail", "[slim_bridge.StopTest('enough')]"])
    assert stopped.startswith("__EXCEPTION__:ABORT_SLIM_TEST:")
    (shown,) = script(server, "Jobs", ["fail", "slim_bridge.IgnoreAllTests(), ValueError('real')"])
    assert "ValueError: real" in message(shown)
