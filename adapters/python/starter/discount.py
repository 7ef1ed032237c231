class Discount:
    """Orders of 100 or more get a tenth off."""

    def __init__(self) -> None:
        self._total = 0

    def set_order_total(self, total: int) -> None:
        self._total = total

    def amount_due(self) -> int:
        return self._total - self._total // 10 if self._total >= 100 else self._total
