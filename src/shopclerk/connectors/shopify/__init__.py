"""Shopify, through its Admin and Storefront GraphQL APIs."""

from shopclerk.connectors import Connector, Plugin, Setup
from shopclerk.connectors.shopify.api import ShopifyApi
from shopclerk.connectors.shopify.app_proxy import AppProxy
from shopclerk.connectors.shopify.back_office import ShopifyBackOffice
from shopclerk.connectors.shopify.carts import ShopifyCarts
from shopclerk.connectors.shopify.check import check_connection
from shopclerk.connectors.shopify.codes import ShopifyCodes
from shopclerk.connectors.shopify.discounts import Discounts
from shopclerk.connectors.shopify.new_products import ShopifyNewProducts
from shopclerk.connectors.shopify.orders import ShopifyOrders
from shopclerk.connectors.shopify.products import ShopifyOffers
from shopclerk.connectors.shopify.source import ShopifySource
from shopclerk.core.errors import BadInput


def connect(setup: Setup) -> Connector:
    if "shop" not in setup.options:
        raise BadInput("[platform.options] needs a shop. Run `shopclerk connect shopify`.")
    api = ShopifyApi(setup)
    discounts = Discounts(api)
    return Connector(
        name="shopify",
        source=ShopifySource(api, discounts),
        offers=ShopifyOffers(api, discounts),
        carts=ShopifyCarts(api),
        orders=ShopifyOrders(api),
        back_office=ShopifyBackOffice(api, discounts),
        codes=ShopifyCodes(api),
        new_products=ShopifyNewProducts(api),
        sign_in=AppProxy(setup.options["shop"], setup.secrets["client_secret"]).customer,
        sales_keep="amount",
        close=api.close,
    )


PLUGIN = Plugin(
    secrets={"client_id": "The app's Client ID", "client_secret": "The app's Secret"},
    check=check_connection,
    open=connect,
)
