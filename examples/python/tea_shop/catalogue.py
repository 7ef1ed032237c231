from decimal import Decimal
from typing import NamedTuple


class Product(NamedTuple):
    price: Decimal
    grams: int
    shelf: str


PRODUCTS = {
    "tea": Product(Decimal("4.50"), 250, "B2"),
    "mug": Product(Decimal("8.00"), 400, "A1"),
    "teapot": Product(Decimal("24.00"), 1500, "C1"),
    "kettle": Product(Decimal("39.00"), 2000, "A3"),
}
