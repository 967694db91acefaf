"""Asks where the checkout card sends a customer, so that it always leads somewhere."""

from typing import Any, Literal

from fastapi import APIRouter, Response
from sqlalchemy import Connection, func, select

from shopclerk.catalog.store.tables import LIVE, products
from shopclerk.core.errors import BadInput, Refusal
from shopclerk.core.languages.translation import N_
from shopclerk.core.settings import Settings
from shopclerk.server.portal.context import Approver, PortalContext
from shopclerk.server.portal.setup_forms import save_changes, show_saved, typed_origins, with_setup_error

routes = APIRouter(prefix="/checkout")

CheckoutWay = Literal["", "platform", "url", "product_pages", "cart_link"]
_WOOCOMMERCE_LINK = "/checkout-link/?products={items}&coupon={code}"


def checkout_way(settings: Settings) -> CheckoutWay:
    """Blank while no import has found a way, and the owner has chosen none."""
    checkout = settings.checkout
    if settings.platform.name:
        return "platform"
    if checkout.url:
        return "url"
    return "product_pages" if checkout.product_pages else "cart_link" if checkout.cart_link else ""


@routes.get("")
async def show(ctx: Approver) -> Response:
    await ctx.shop.reloader.reload()
    unlinked, has_cart_ids = await ctx.shop.database.read(_survey)
    way = ctx.field_value("way", checkout_way(ctx.shop.settings))
    storefront = ctx.field_value("storefront", _storefront(ctx.shop.settings))
    return await show_saved(
        ctx,
        "setup_checkout.html",
        way=way,
        storefront=storefront,
        unlinked=unlinked,
        has_cart_ids=has_cart_ids,
    )


def _storefront(settings: Settings) -> str:
    """Blank until the shop has a checkout page, so that the owner is asked."""
    return "" if not settings.checkout.url else "elsewhere" if settings.storefront_is_elsewhere else "here"


@routes.post("")
async def save(ctx: Approver) -> Response:
    try:
        await save_changes(ctx, await _changes(ctx))
    except (Refusal, BadInput) as error:
        return await show(with_setup_error(ctx, error))
    return ctx.redirect("/portal/setup", N_("Your changes are saved."))


async def _changes(ctx: PortalContext) -> dict[str, Any]:
    form, settings, way = ctx.form, ctx.shop.settings, ctx.form.raw("way")
    unlinked, has_cart_ids = await ctx.shop.database.read(_survey)
    changes: dict[str, Any] = {"checkout.url": None, "checkout.product_pages": way == "product_pages" or None}
    if site := next(iter(typed_origins(form.line("site"))), None):
        changes["url"] = site
    if form.all("product_url"):
        changes["product_url"] = _with_scheme(form.line("product_url", 2000)) or None
    if way == "url":
        if not (url := _with_scheme(form.line("url", 2000))):
            raise Refusal("Give the address of the page that takes the cart.")
        if (storefront := form.raw("storefront")) not in ("here", "elsewhere"):
            raise Refusal("Say where that page gets its prices.")
        changes |= {"checkout.url": url, "merchant.storefront": storefront}
    elif way == "product_pages":
        if unlinked and not (changes.get("product_url", settings.product_url) or site or settings.origins):
            raise Refusal("Some products have no link. Give the address of a product’s page, or your shop’s.")
    elif way == "cart_link" and (settings.checkout.cart_link or has_cart_ids):
        changes["checkout.cart_link"] = link = settings.checkout.cart_link or _WOOCOMMERCE_LINK
        if link.startswith("/") and not (site or settings.url):
            raise Refusal("Give your shop’s address.")
    else:
        raise Refusal("Choose where customers pay.")
    if way != "url" and settings.checkout.url and settings.merchant.storefront == "here":
        changes["merchant.storefront"] = None  # that answer was about the page that is no longer used
    return changes


def _with_scheme(typed: str) -> str:
    return f"https://{typed}" if "://" not in typed and "." in typed.partition("/")[0] else typed


def _survey(connection: Connection) -> tuple[int, bool]:
    """How many visible products have no link of their own, and whether a cart link could carry any."""
    no_link = func.coalesce(products.c.details["url"].as_string(), "") == ""
    unlinked = select(func.count()).select_from(products).where(LIVE, products.c.status == "active", no_link)
    carried = select(products.c.id).where(LIVE, products.c.details["cart_ids"].as_string() != "{}").limit(1)
    return connection.scalar(unlinked) or 0, connection.execute(carried).first() is not None
