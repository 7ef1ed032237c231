import math
from decimal import Decimal
from enum import Enum

from tea_shop.catalogue import PRODUCTS

MAX_GRAMS = 10_000
FREE_FROM = Decimal("50.00")


class Zone(Enum):
    """Each has a fee for the first kilogram and one for every further kilogram."""

    DOMESTIC = (Decimal("4.90"), Decimal("1.00"))
    EUROPE = (Decimal("9.90"), Decimal("2.50"))
    WORLD = (Decimal("19.90"), Decimal("6.00"))


def fee(zone: Zone, grams: int, order_total: Decimal) -> Decimal:
    if grams > MAX_GRAMS:
        raise ValueError("a parcel may weigh at most 10 kg")
    if zone is Zone.DOMESTIC and order_total >= FREE_FROM:
        return Decimal("0.00")
    first, further = zone.value
    return first + further * (math.ceil(grams / 1000) - 1)


def split(quantity: int, product: str) -> list[int]:
    """How many items go in each parcel."""
    most = MAX_GRAMS // PRODUCTS[product].grams
    return [min(most, left) for left in range(quantity, 0, -most)]
