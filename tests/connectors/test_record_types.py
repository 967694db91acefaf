import re
from dataclasses import fields, replace

import pytest

from shopclerk.connectors import Batch, Listing, Order, OrderLine, Product, Sale, Shipment, Variant
from shopclerk.core.errors import BadInput
from tests.support.shop import ONE, listing, order, usd
from tests.test_docs import ROOT

HAT = listing("hat", "Hat", "10", "Hats")
ORDER = order("1001", ONE, 1, "delivered", "ridge", "10")


def product(**changes):
    return {"items": [replace(HAT, product=replace(HAT.product, **changes))]}


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (product(id=42), "the number 42 for Product.id"),
        (product(variants=(Variant(id=7),)), "the number 7 for Variant.id"),
        (product(variants=(Variant(id="7", price=9.5),)), "9.5 for Variant.price. Use Money.of"),
        (product(variants=(Variant(id="7", options={"Size": 42}),)), "42 for Variant.options"),
        ({"items": [replace(HAT, costs={7: usd("1")})]}, "7 for a key of Listing.costs"),
        ({"items": [replace(HAT, costs={"7": "1.00"})]}, "'1.00' for Listing.costs"),
        ({"items": [replace(ORDER, customer_id=3)]}, "3 for Order.customer_id"),
        ({"items": [replace(ORDER, lines=(replace(ORDER.lines[0], product_id=5),))]}, "OrderLine.product_id"),
        ({"sales": [Sale(id="s", variant_id=7, price=usd("1"))]}, "Sale.variant_id"),
        ({"deleted": [42]}, "Batch.deleted"),
    ],
)
def test_a_bare_number_in_a_record_is_refused_by_its_fields_name(given, message):
    with pytest.raises(BadInput, match=re.escape(message)):
        Batch(**given)


@pytest.mark.parametrize("record", [Listing, Product, Variant, Order, OrderLine, Shipment])
def test_the_manual_lists_every_field(record):
    lines = (ROOT / "docs" / "writing-connectors.md").read_text().splitlines()
    [row] = [line for line in lines if line.startswith(f"| `{record.__name__}` |")]
    assert [one.name for one in fields(record) if f"`{one.name}`" not in row] == []
