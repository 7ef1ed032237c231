# mypy: disable-error-code="import-untyped, import-not-found, misc"
from django.http import HttpRequest, JsonResponse
from django.shortcuts import get_object_or_404
from django.urls import path

from .models import Product


def product(request: HttpRequest, name: str) -> JsonResponse:
    return JsonResponse({"price": get_object_or_404(Product, name=name).price})


urlpatterns = [path("products/<name>", product)]
