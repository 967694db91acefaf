"""Tries the app's credentials and scopes, and finds what Shopify withholds from it."""

from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

from shopclerk.connectors import Checked, Setup, Unavailable
from shopclerk.connectors.shopify import carts, queries
from shopclerk.connectors.shopify.api import STOREFRONT_SCOPES, Json, ShopifyApi
from shopclerk.core.errors import BadInput

SCOPES = (
    "write_products",
    "write_inventory",
    "read_locations",
    "write_orders",
    "read_customers",
    "write_discounts",
    *STOREFRONT_SCOPES,
)
SNIPPET = Path(__file__).with_name("shopclerk.liquid")


async def check_connection(setup: Setup) -> Checked:
    if setup.url.startswith("https") and not urlsplit(setup.url).netloc.endswith(".myshopify.com"):
        raise BadInput(
            "Give the address that ends in .myshopify.com. It is in Shopify under Settings > Domains."
        )
    with closing(ShopifyApi(setup)) as api:
        data = await api.admin(queries.SHOP)
        shop = data["shop"]
        granted = {one["handle"] for one in data["currentAppInstallation"]["accessScopes"]}
        _require(setup, shop, granted)
        await _try_storefront(api)
        await api.admin(queries.AN_EMAIL)
    site = setup.options.get("site") or shop["primaryDomain"]["url"].rstrip("/")
    remarks = [
        f"To show the assistant, add this file to your theme's snippets, as its first lines say: {SNIPPET}"
    ]
    if "read_all_orders" not in granted:
        remarks.append("Without the read_all_orders scope, Shopify shows only the last 60 days of orders.")
    if "write_publications" not in granted:
        remarks.append("Without the write_publications scope, you must publish each new product in Shopify.")
    if "write_translations" not in granted or granted.isdisjoint(("read_locales", "write_locales")):
        remarks.append(
            "Without the write_translations and read_locales scopes, only the chat shows translations."
        )
    return Checked(
        options={"shop": shop["myshopifyDomain"], "site": site},
        settings={"widget.sign_in_url": f"{site}/account/login"},
        remarks=remarks,
        warnings=api.warnings,
    )


def _require(setup: Setup, shop: Json, granted: set[str]) -> None:
    if shop["currencyCode"] != setup.currency:
        raise BadInput(
            f"The store sells in {shop['currencyCode']}, but this shop is in {setup.currency}. "
            f"Make one with `shopclerk init DIR --currency {shop['currencyCode']}`."
        )
    implied = granted | {scope.replace("write_", "read_") for scope in granted}
    if missing := [scope for scope in SCOPES if scope not in implied]:
        raise BadInput(
            f"The app lacks these scopes: {', '.join(missing)}. "
            "Release a version with them in the Dev Dashboard, and approve it in the store."
        )


async def _try_storefront(api: ShopifyApi) -> None:
    try:
        await api.storefront(carts.PING)
    except Unavailable as error:
        raise BadInput(
            f"Carts can't be used: {error.cause}. "
            "Copy the public token from Shopify's Headless channel, and add --option storefront_token=TOKEN."
        ) from None
