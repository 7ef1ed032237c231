"""The fixtures of the tea shop's pages. Annotations say how to convert each cell."""

from dataclasses import dataclass
from decimal import Decimal

from tea_shop import shipping
from tea_shop.basket import Basket
from tea_shop.catalogue import PRODUCTS
from tea_shop.stock import Pick, Stock, picking_list


@dataclass
class ShippingFee:
    """Decision table. Its input columns set the fields."""

    zone: shipping.Zone = shipping.Zone.DOMESTIC
    grams: int = 0
    order_total: Decimal = Decimal(0)

    def fee(self) -> Decimal:
        return shipping.fee(self.zone, self.grams, self.order_total)


class BasketPrice:
    """Dynamic decision table. FitNesse calls reset before each row."""

    def reset(self) -> None:
        self._basket = Basket()

    def set(self, product: str, quantity: int) -> None:
        self._basket.add(quantity, product)

    def get(self, column: str) -> object:
        basket = self._basket
        return {"discount": basket.discount, "total": basket.total, "grams": basket.grams}[column]()


class StockRoom:
    """Script table. Steps that it lacks, such as cancel, go to the system under test."""

    def __init__(self) -> None:
        self.sut = Stock()

    def receive_of(self, quantity: int, product: str) -> None:
        print(f"Received {quantity} of {product}")
        self.sut.receive(quantity, product)

    def can_supply_of(self, quantity: int, product: str) -> bool:
        return self.sut.can_supply(quantity, product)

    def reserve_of(self, quantity: int, product: str) -> int:
        return self.sut.reserve(quantity, product)


@dataclass
class Parcels:
    """Query table, with dicts for rows."""

    quantity: int
    product: str

    def query(self) -> list[dict[str, int]]:
        return [
            {"parcel": number, "items": items, "grams": items * PRODUCTS[self.product].grams}
            for number, items in enumerate(shipping.split(self.quantity, self.product), start=1)
        ]


@dataclass
class PickingList:
    """Ordered query table, with named tuples for rows."""

    items: list[str]

    def query(self) -> list[Pick]:
        return picking_list(self.items)


class Receipt:
    """Table table. It gets every cell, and gives a verdict for each."""

    def do_table(self, rows: list[list[str]]) -> list[list[str]]:
        basket = Basket()
        sums = {"discount": basket.discount, "total": basket.total}
        verdicts = []
        for quantity, label, expected in rows:
            if quantity:
                basket.add(int(quantity), label)
            actual = basket.amount(label) if quantity else sums[label]()
            verdicts.append(["", "", "pass" if actual == Decimal(expected) else f"fail:{actual}"])
        return verdicts


class Catalogue:
    """Library."""

    def price_of(self, product: str) -> Decimal:
        return PRODUCTS[product].price

    def shelf_of(self, product: str) -> str:
        return PRODUCTS[product].shelf
