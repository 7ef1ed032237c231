from datetime import timedelta

from pydantic import BaseModel, PositiveInt

from .models import Order, Product


class OrderForm(BaseModel):
    email: str
    product: str
    count: PositiveInt = 1
    deliver_within: timedelta = timedelta(days=2)


def place(form: OrderForm) -> Order:
    product = Product.objects.get(name=form.product)
    order = Order(product=product, **form.model_dump(exclude={"product"}))
    order.save()
    return order
