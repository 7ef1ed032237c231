import itertools
from collections import Counter
from typing import NamedTuple

from tea_shop.catalogue import PRODUCTS


class Pick(NamedTuple):
    shelf: str
    product: str
    quantity: int


def picking_list(items: list[str]) -> list[Pick]:
    return sorted(Pick(PRODUCTS[name].shelf, name, count) for name, count in Counter(items).items())


class Stock:
    def __init__(self) -> None:
        self._on_shelf: Counter[str] = Counter()
        self._open_orders: dict[int, tuple[int, str]] = {}
        self._order_numbers = itertools.count(1)

    def receive(self, quantity: int, product: str) -> None:
        self._on_shelf[product] += quantity

    def on_shelf(self, product: str) -> int:
        return self._on_shelf[product]

    def available(self, product: str) -> int:
        reserved = sum(count for count, name in self._open_orders.values() if name == product)
        return self._on_shelf[product] - reserved

    def can_supply(self, quantity: int, product: str) -> bool:
        return quantity <= self.available(product)

    def reserve(self, quantity: int, product: str) -> int:
        if not self.can_supply(quantity, product):
            raise ValueError(f"only {self.available(product)} of {product} available")
        order = next(self._order_numbers)
        self._open_orders[order] = (quantity, product)
        return order

    def cancel(self, order: int) -> bool:
        return self._open_orders.pop(order, None) is not None

    def ship(self, order: int) -> bool:
        if order not in self._open_orders:
            return False
        quantity, product = self._open_orders.pop(order)
        self._on_shelf[product] -= quantity
        return True
