"""The encoder's short cuts must give what its long way does."""

import random
from decimal import Decimal

from slim_bridge_worker.channel import pack
from slim_bridge_worker.encoder import Encoder
from slim_bridge_worker.rows import RowReader

PLAIN = ["", "é", 0, 2**70, 1.5, True, None]
OTHER = [Decimal("1.0"), [1], {"a": 1}, {2}]


def test_query_rows_equal_their_cells_encoded_one_by_one():
    rng = random.Random(1)
    for _ in range(200):
        values = rng.choice([PLAIN, PLAIN + OTHER])
        rows = [
            {name: rng.choice(values) for name in "abc"[: rng.randint(0, 3)]}
            for _ in range(rng.choice([0, 1, 5, 5, 5, 1030]))
        ]
        expected = [[[name, Encoder().encode(row[name], 0)] for name in row] for row in rows]
        shapes = [dict, lambda row: tuple(row.items()), lambda row: iter(row.items())]
        given = (rng.choice(shapes)(row) for row in rows)
        assert pack(Encoder().rows(given, RowReader(None).pairs)) == pack(expected)
