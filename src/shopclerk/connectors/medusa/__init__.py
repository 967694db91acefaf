"""Medusa 2, through its admin and store APIs."""

from shopclerk.connectors import Connector, Plugin, Setup
from shopclerk.connectors.medusa.api import MedusaApi
from shopclerk.connectors.medusa.back_office import MedusaBackOffice
from shopclerk.connectors.medusa.check import check_connection
from shopclerk.connectors.medusa.codes import MedusaCodes
from shopclerk.connectors.medusa.new_products import MedusaNewProducts
from shopclerk.connectors.medusa.orders import MedusaOrders
from shopclerk.connectors.medusa.source import MedusaSource
from shopclerk.connectors.medusa.storefront import MedusaCarts, MedusaOffers
from shopclerk.core.errors import BadInput


def connect(setup: Setup) -> Connector:
    if not {"region", "sales_channel"} <= setup.options.keys():
        raise BadInput(
            "[platform.options] needs a region and a sales_channel. Run `shopclerk connect medusa`."
        )
    api = MedusaApi(setup)
    return Connector(
        name="medusa",
        source=MedusaSource(api),
        offers=MedusaOffers(api),
        carts=MedusaCarts(api),
        orders=MedusaOrders(api),
        back_office=MedusaBackOffice(api),
        codes=MedusaCodes(api),
        new_products=MedusaNewProducts(api),
        close=api.close,
    )


PLUGIN = Plugin(
    secrets={
        "secret_key": "Secret API key (sk_...)",
        "publishable_key": "The storefront's publishable API key (pk_...)",
    },
    check=check_connection,
    open=connect,
)
