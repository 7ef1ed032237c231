from collections import Counter
from decimal import Decimal

from tea_shop.catalogue import PRODUCTS


class Basket:
    def __init__(self) -> None:
        self._quantities: Counter[str] = Counter()

    def add(self, quantity: int, product: str) -> None:
        self._quantities[product] += quantity

    def amount(self, product: str) -> Decimal:
        return PRODUCTS[product].price * self._quantities[product]

    def discount(self) -> Decimal:
        free_teas = self._quantities["tea"] // 3
        half_price_mugs = min(self._quantities["mug"], self._quantities["teapot"])
        return free_teas * PRODUCTS["tea"].price + half_price_mugs * PRODUCTS["mug"].price / 2

    def total(self) -> Decimal:
        return sum(map(self.amount, self._quantities)) - self.discount()

    def grams(self) -> int:
        return sum(PRODUCTS[name].grams * count for name, count in self._quantities.items())
