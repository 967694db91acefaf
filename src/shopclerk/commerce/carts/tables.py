from sqlalchemy import JSON, Column, Integer, Table, Text

from shopclerk.core.db import Moment, metadata

carts = Table(
    "carts",
    metadata,
    Column("owner", Text, primary_key=True),
    Column("lines", JSON, nullable=False),
    Column("checkouts", Integer, nullable=False),  # completed so far; a checkout token is good for one
    Column("updated_at", Moment, nullable=False),
    Column("code", Text),  # a discount code that the shop judges, or passes on to checkout
    Column("region", Text),  # of shipping, once the customer has picked: empty for none that is listed
    Column("hand_off", JSON),
    Column("storefront", JSON),  # set if this is a copy of a platform's cart
)

# Every cart of a platform that an owner's chat has held, by `StorefrontLink.identity`. Orders name theirs.
cart_keys = Table(
    "cart_keys",
    metadata,
    Column("owner", Text, primary_key=True),
    Column("cart", Text, primary_key=True, index=True),
)
