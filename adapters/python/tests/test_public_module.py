"""`slim_bridge` as a user's own unit tests meet it, with no worker."""

import pytest
import slim_bridge


def test_symbols_are_kept_in_the_process():
    cart = object()
    for name, value in {"cart": cart, "v": "A", "v2": True, "none": None}.items():
        slim_bridge.set_symbol(name, value)
    assert slim_bridge.get_symbol("cart") is cart
    assert slim_bridge.get_symbol("unset") is None
    assert slim_bridge.substitute_symbols([["$v2_1 $v1 $zz $none"]]) == [["true_1 A1 $zz null"]]


@pytest.mark.parametrize(("cls", "options"), [(int, {}), (list[int], {"parse": str.split})])
def test_a_converter_needs_a_plain_class_and_a_direction(cls, options):
    with pytest.raises(TypeError, match="add_converter needs"):
        slim_bridge.add_converter(cls, **options)
