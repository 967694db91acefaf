"""WooCommerce, through its keyed REST API and its public Store API."""

from shopclerk.connectors import Connector, Plugin, Setup
from shopclerk.connectors.woocommerce.api import AUTH_METHODS, WooApi
from shopclerk.connectors.woocommerce.back_office import WooBackOffice
from shopclerk.connectors.woocommerce.carts import WooCarts
from shopclerk.connectors.woocommerce.check import check_connection
from shopclerk.connectors.woocommerce.choices import OpenChoices
from shopclerk.connectors.woocommerce.coupons import WooCoupons
from shopclerk.connectors.woocommerce.new_products import WooNewProducts
from shopclerk.connectors.woocommerce.orders import WooOrders
from shopclerk.connectors.woocommerce.plugin import PluginSignIn, plugin_zip
from shopclerk.connectors.woocommerce.products import WooProducts
from shopclerk.connectors.woocommerce.source import WooOffers, WooSource
from shopclerk.connectors.woocommerce.store_settings import StoreSettingsReader
from shopclerk.connectors.woocommerce.webhooks import WooWebhooks
from shopclerk.core.errors import BadInput


def connect(setup: Setup) -> Connector:
    if setup.options.get("auth") not in AUTH_METHODS or "checkout_url" not in setup.options:
        raise BadInput(
            "[platform.options] needs an auth and a checkout_url. Run `shopclerk connect woocommerce`."
        )
    api = WooApi(setup)
    settings, choices = StoreSettingsReader(api), OpenChoices(api)
    products, orders = WooProducts(api, settings), WooOrders(api, choices)
    coupons = WooCoupons(api, settings)
    return Connector(
        name="woocommerce",
        source=WooSource(api, products, orders),
        offers=WooOffers(products),
        carts=WooCarts(api, settings, choices, coupons),
        orders=orders,
        back_office=WooBackOffice(api, products),
        codes=coupons,
        new_products=WooNewProducts(api, settings),
        webhook=WooWebhooks(setup).is_news,
        sign_in=PluginSignIn(setup),
        close=api.close,
    )


PLUGIN = Plugin(
    secrets={"consumer_key": "Consumer key (ck_...)", "consumer_secret": "Consumer secret (cs_...)"},
    check=check_connection,
    open=connect,
    add_on=plugin_zip,
)
