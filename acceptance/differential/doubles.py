"""Doubles to write, numerals to read, and the one way in which an old JDK may differ."""

from __future__ import annotations

import math
import re
import struct
from decimal import Decimal, localcontext
from random import Random

# Java 19 made `Double.toString` follow its specification; earlier ones may write too many digits.
FIRST_EXACT_JAVA = 19

_EDGES = [0.0, -0.0, math.inf, -math.inf, math.nan, 2e23, 1e-3, 1e7, 1.7976931348623157e308]


def bits_of(number: float) -> int:
    return int.from_bytes(struct.pack("<d", number), "little", signed=True)


def finite(random: Random) -> float:
    """Any bit pattern, or a number such as people work with."""
    style = random.randrange(4)
    if style == 0:
        return round(random.uniform(-1e4, 1e4), random.randrange(5))
    if style == 1:
        return float(f"{random.randrange(10 ** random.randint(1, 17))}e{random.randint(-25, 25)}")
    number: float = struct.unpack("<d", random.randbytes(8))[0]
    return number if math.isfinite(number) else 0.0


def numbers(random: Random, count: int) -> list[float]:
    powers = [2.0**exponent for exponent in range(-1074, 1024)]
    powers += [float(f"1e{exponent}") for exponent in range(-323, 309)]
    neighbours = [math.nextafter(power, end) for power in powers for end in (0, math.inf)]
    tiny = [5e-324 * multiple for multiple in range(1, 100)]
    return _EDGES + powers + neighbours + tiny + [finite(random) for _ in range(count)]


def numeral(random: Random) -> str:
    """Some spelling of a double. One in twenty is at or just past the middle between two."""
    number = finite(random)
    if random.randrange(20) == 0:
        with localcontext() as exact:
            exact.prec = 1000
            middle = (Decimal(number) + Decimal(math.nextafter(number, 0))) / 2
            return f"{middle:e}".replace("e", random.choice(["e", "1e"]))
    digits = random.randrange(25)
    spellings = [repr(number), f"{number:.{digits}E}", f"{number:+.{digits}g}", f"{number!r}d"]
    return random.choice(spellings)


def is_outdated_spelling(old: str, ours: str) -> bool:
    """Whether both mean one double, and ours is how Java's specification says to write it.

    That is with the fewest digits, but at least two, and the closest such to the exact value.
    """
    if old == ours or not re.fullmatch(r"-?[1-9]\.(0|\d*[1-9])E-?[1-9]\d*", ours):
        return False
    number = float(ours)
    shortest = Decimal(repr(number)).normalize()
    specified = shortest if len(shortest.as_tuple().digits) > 1 else Decimal(f"{number:.1e}")
    return "E" in old and float(old) == number and Decimal(ours) == specified
