"""Annotations that only newer versions of the language allow."""

import os
from pathlib import Path

import msgpack
import pytest
from support.fixture_tables import script
from support.toolchains import conda_program

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]


@pytest.fixture
def start(bridge, folder, tmp_path):
    def start(version, files):
        # msgpack falls back on its pure code under another interpreter.
        (tmp_path / "packages").mkdir()
        (tmp_path / "packages/msgpack").symlink_to(Path(msgpack.__file__).parent)
        environment = {**os.environ, "PYTHONPATH": str(tmp_path / "packages")}
        flags = "--python", folder(files), "--python-command", conda_program("python", version)
        return bridge(*flags, env=environment)

    return start


@pytest.mark.parametrize("header", ["", "from __future__ import annotations"])
def test_generic_aliases(start, header):
    source = f"""
        {header}
        type Many[T] = list[T]
        type Table[K, V] = dict[K, Many[V]]
        class Sums:
            type Count = int
            def most(self, counts: Many[int]): return max(counts)
            def deep(self, table: Table[str, int] | None): return max(table["a"])
            def own(self, count: Count): return count + 1
    """
    calls = ["most", "[9,10]"], ["deep", '{"a": [9, 10]}'], "own 9"
    assert script(start("3.12", {"sums.py": source}), "Sums", *calls) == ["10"] * 3


def test_a_decorated_method_with_an_annotation_for_type_checkers(start):
    source = """
        import dataclasses, functools, typing
        if typing.TYPE_CHECKING:
            from elsewhere import Ghost
        @dataclasses.dataclass
        class Line:
            count: int
            ghost: Ghost | None = None
        class Sums:
            @functools.cache
            def cached(self, n: int) -> Ghost: return n + 1
            def add(self, a: int, b: int) -> Ghost: return a + b
            partial = functools.partialmethod(add, 1)
            def line(self, line: Line): return line.count + 1
    """
    calls = "cached 9", "partial 9", ["line", '{"count": "9"}']
    assert script(start("3.14", {"sums.py": source}), "Sums", *calls) == ["10"] * 3


@pytest.mark.parametrize("header", ["", "from __future__ import annotations"])
def test_lazy_imports(start, header):
    source = f"""
        {header}
        lazy from decimal import Decimal
        lazy import fractions
        lazy from pathlib import Path
        class Sums:
            def __init__(self): self.path: Path | None = None
            def take(self, a: Decimal, b: list[fractions.Fraction]): return repr((a, b, self.path))
    """
    results = script(start("3.15", {"sums.py": source}), "Sums", "setPath a", "take 1 1/2")
    assert results[-1] == "(Decimal('1'), [Fraction(1, 2)], PosixPath('a'))"
