"""What a shop may count on from a connector, as tests. It needs pytest and pytest-asyncio.

Subclass the contracts of the ports that you serve, and give two fixtures, `connector` and `backstage`.
"""

import pytest

pytest.register_assert_rewrite(
    *(f"{__name__}.{name}" for name in ("carts", "changes", "orders", "records", "source"))
)

from shopclerk.testing.contract.bench import Backstage, Bench, Contract, Item  # noqa: E402
from shopclerk.testing.contract.carts import CartContract, StorefrontCartContract  # noqa: E402
from shopclerk.testing.contract.changes import (  # noqa: E402
    ListingContract,
    PriceContract,
    PromotionContract,
    StockContract,
)
from shopclerk.testing.contract.orders import OrderContract  # noqa: E402
from shopclerk.testing.contract.records import (  # noqa: E402
    CodeContract,
    CountContract,
    KeptValuesContract,
    NewProductContract,
)
from shopclerk.testing.contract.source import CatalogContract, SyncContract  # noqa: E402

__all__ = [
    "Backstage",
    "Bench",
    "CartContract",
    "CatalogContract",
    "CodeContract",
    "Contract",
    "CountContract",
    "Item",
    "KeptValuesContract",
    "ListingContract",
    "NewProductContract",
    "OrderContract",
    "PriceContract",
    "PromotionContract",
    "StockContract",
    "StorefrontCartContract",
    "SyncContract",
]
