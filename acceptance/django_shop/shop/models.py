# mypy: disable-error-code="import-untyped, import-not-found, misc"
from datetime import timedelta
from decimal import Decimal

from django.db import models


class Status(models.TextChoices):
    AWAITING_PAYMENT = "due", "Awaiting payment"
    PAID = "paid", "Paid"


class Product(models.Model):
    name = models.CharField(max_length=40, unique=True)
    unit_price = models.DecimalField(max_digits=8, decimal_places=2)
    on_sale = models.BooleanField(default=False)

    def __str__(self) -> str:
        return str(self.name)

    @property
    def price(self) -> Decimal:
        return Decimal(self.unit_price) - (1 if self.on_sale else 0)


class Order(models.Model):
    email = models.EmailField()
    product = models.ForeignKey(Product, models.CASCADE, related_name="orders")
    count = models.PositiveIntegerField()
    deliver_within = models.DurationField(default=timedelta(days=2))
    status = models.CharField(max_length=4, choices=Status, default=Status.AWAITING_PAYMENT)

    def __str__(self) -> str:
        return f"{self.count} {self.product}"

    def total(self) -> Decimal:
        return Decimal(self.product.price * self.count)
