"""The shop's parts as a connector serves them. With no connector, they are the built-in store's."""

from collections.abc import Awaitable, Callable, Iterable

from shopclerk.catalog.catalog import Catalog
from shopclerk.catalog.types import Offers
from shopclerk.commerce.carts import CartCodes, CartService, ShippingRates, StorefrontCarts
from shopclerk.commerce.orders import OrderService
from shopclerk.commerce.proposals import DISCOUNT_CODE, NEW_PRODUCT, Kind
from shopclerk.commerce.requests import REQUEST_KINDS
from shopclerk.connectors.connector import Connector
from shopclerk.connectors.mirror import (
    LiveOrders,
    Mirror,
    MirroredOffers,
    PlatformCalls,
    PlatformChanges,
    PlatformCodes,
    PlatformProducts,
    Sync,
)
from shopclerk.core.db import Database
from shopclerk.core.settings import Settings

BUILT_IN_CONNECTOR = Connector(name="")


class Platform:
    def __init__(
        self,
        connector: Connector,
        settings: Settings,
        database: Database,
        catalog: Catalog,
        after_sync: Callable[[], Awaitable[object]],
    ) -> None:
        self.connector = connector
        self.calls = PlatformCalls(settings.platform.wait_seconds)
        guard, currency = self.calls.guard, settings.currency
        mirror = Mirror(database, catalog, connector.source, currency) if connector.source else None
        self.sync = Sync(mirror, settings.platform, after_sync, connector.orders) if mirror else None
        self._changes = PlatformChanges(settings, mirror, connector.back_office) if mirror else None
        self._codes = connector.codes and PlatformCodes(connector.codes, settings.zone)
        self._products = (
            mirror and connector.new_products and PlatformProducts(connector.new_products, mirror)
        )

        offers: Offers | None = connector.offers and guard(connector.offers)
        if offers and mirror:
            offers = MirroredOffers(offers, mirror, self.calls)
        parts = database, catalog, settings, offers
        self.carts = CartService(*parts)
        if connector.carts:
            codes = guard(connector.carts) if isinstance(connector.carts, CartCodes) else None
            port = guard(connector.carts)
            self.carts = StorefrontCarts(*parts, port=port, codes=codes, finish=self.calls.finish)
        self.shipping_rates = guard(connector.carts) if isinstance(connector.carts, ShippingRates) else None
        self.orders = OrderService(database, currency)
        if connector.orders:
            read_new = self.sync.read_new_orders if self.sync else None
            self.orders = LiveOrders(database, currency, guard(connector.orders), read_new)

    def kinds(self, kinds: Iterable[Kind]) -> list[Kind]:
        def adapt(kind: Kind) -> Kind:
            if kind.name == REQUEST_KINDS["cancel"] and isinstance(self.orders, LiveOrders):
                return self.orders.cancelling(kind)
            if kind.name == DISCOUNT_CODE and self._codes:
                return self._codes.adapt(kind)
            if kind.name == NEW_PRODUCT and self._products:
                return self._products.adapt(kind)
            return self._changes.adapt(kind) if self._changes else kind

        return [*map(adapt, kinds)]
