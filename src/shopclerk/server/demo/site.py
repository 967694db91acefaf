"""The demo storefront: a stand-in for a shop's own site, served beside the assistant."""

import asyncio
from collections import deque
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from shopclerk.catalog.query import Query, Sort
from shopclerk.catalog.types import Product, cheapest_variant
from shopclerk.commerce.carts import Cart, CartTotals
from shopclerk.commerce.discounts import read_code
from shopclerk.commerce.orders import Order
from shopclerk.commerce.stock_alerts import ALERT_JOBS, AlertMailer
from shopclerk.core.cards import Renderer
from shopclerk.core.errors import BadToken, NotFound, ShopclerkError
from shopclerk.core.jobs import Job
from shopclerk.core.money import Money
from shopclerk.core.notices import Email
from shopclerk.evals.sample import (
    SAMPLE_CODE,
    Purchase,
    SampleCustomer,
    make_sample_order,
    read_sample_data,
    sample_categories,
    sample_customers,
)
from shopclerk.server.app import create_app
from shopclerk.shop import Shop

_COOKIE = "demo_customer"


class StorefrontPages:
    """What every page shares: the frame, the signed-in customer and the widget."""

    def __init__(self, shop: Shop) -> None:
        self.shop = shop
        self.customers = sample_customers(shop.settings.locale)
        self._renderer = Renderer([Path(__file__).parent / "templates"], shop.settings.zone)

    def customer(self, request: Request) -> SampleCustomer | None:
        # Anyone may sign in as any of them, so the cookie has nothing to prove and is not signed.
        return self.customers.get(request.cookies.get(_COOKIE, ""))

    async def show(self, request: Request, name: str, status: int = 200, **values: Any) -> HTMLResponse:
        shop, customer = self.shop, self.customer(request)
        html = self._renderer.page(
            f"{name}.html",
            shop.settings.locale,
            settings=shop.settings,
            basic=shop.mode == "basic",
            paused=await shop.customers_mode() != shop.mode,
            holdout=await shop.holdouts.running(),
            customer=customer,
            customer_token=shop.customer_token(customer.principal) if customer else "",
            categories=await self.categories(),
            policies=await shop.policies.all(),
            cheapest=cheapest_variant,
            **values,
        )
        # The page holds the customer's token, and the Back button must not bring it back after sign-out.
        return HTMLResponse(html, status, {"Cache-Control": "no-store"})

    async def missing(self, request: Request) -> HTMLResponse:
        return await self.show(request, "missing", 404)

    async def categories(self) -> dict[str, int]:
        """Product counts: the sample's categories in their own order, then any that were added."""
        counts = dict((await self.shop.catalog.counts()).categories)
        sample = sample_categories(self.shop.settings.locale)
        return {name: counts[name] for name in sample if name in counts} | counts


_SHELF = 4
_LONGEST_PAGE = 60


def create_site(shop: Shop) -> FastAPI:
    app, pages = create_app(shop, quickly=True), StorefrontPages(shop)
    for routes in (_page_routes, _payment_routes, _mailbox_routes):
        app.include_router(routes(pages), include_in_schema=False)
    app.mount("/storefront", StaticFiles(directory=Path(__file__).parent / "static"))
    for kind in (HTTPException, RequestValidationError, ShopclerkError):
        app.add_exception_handler(kind, partial(_page_or_json, pages, app.exception_handlers[kind]))
    return app


def _mailbox_routes(pages: StorefrontPages) -> APIRouter:
    """With no mail server, the e-mails of restock alerts are kept for a page to show."""
    routes, mails = APIRouter(), deque[Email](maxlen=50)

    async def keep(job: Job, email: Email) -> None:
        mails.appendleft(email)

    @routes.get("/mailbox")
    async def mailbox(request: Request) -> Response:
        await pages.shop.stock_alerts.sweep()
        await pages.shop.jobs.run_due(*ALERT_JOBS)
        return await pages.show(request, "mailbox", mails=mails)

    alerts = pages.shop.stock_alerts
    alerts.mailer = alerts.mailer or AlertMailer("/", keep, inbox="/mailbox")
    return routes


async def _page_or_json(
    pages: StorefrontPages, as_json: Callable[..., Any], request: Request, error: Exception
) -> Response:
    """A browser at an address that leads nowhere gets the shop's own page."""
    response: Response = await as_json(request, error)
    is_browsing = request.method == "GET" and "text/html" in request.headers.get("accept", "")
    if is_browsing and response.status_code in (400, 404, 405) and not request.url.path.startswith("/api/"):
        return await pages.missing(request)
    return response


def _page_routes(pages: StorefrontPages) -> APIRouter:
    routes, catalog = APIRouter(), pages.shop.catalog

    async def find(query: Query) -> list[Product]:
        return [hit.product for hit in (await catalog.search(query)).hits]

    @routes.get("/")
    async def home(request: Request) -> Response:
        best = {
            name: await find(Query(categories=(name,), available=True, sort="rating", limit=_SHELF))
            for name in await pages.categories()
        }
        covers = {name: max(found, key=lambda p: p.rating_count) for name, found in best.items() if found}
        favorites = [found[0] for found in best.values() if found][: 2 * _SHELF]
        sale = await find(Query(on_sale=True, available=True, sort="rating", limit=_SHELF))
        stored = await pages.shop.database.read(read_code, SAMPLE_CODE)
        runs = stored and stored.state(datetime.now(pages.shop.settings.zone).date()) == "running"
        code = SAMPLE_CODE if runs else ""
        return await pages.show(request, "home", covers=covers, favorites=favorites, sale=sale, code=code)

    @routes.get("/categories/{name:path}")
    async def category(request: Request, name: str, sort: Sort = "rating") -> Response:
        if name not in await pages.categories():
            return await pages.missing(request)
        products = await find(Query(categories=(name,), sort=sort, limit=_LONGEST_PAGE))
        return await pages.show(request, "category", category=name, products=products, sort=sort)

    @routes.get("/products/{id:path}")
    async def product(request: Request, id: str) -> Response:
        product = (await catalog.products([id])).get(id)
        if not product:
            return await pages.missing(request)
        alike = await find(Query(categories=(product.category,), sort="rating", limit=_SHELF + 1))
        return await pages.show(
            request,
            "product",
            product=product,
            category=product.category,
            free_from=_free_from(pages.shop),
            notices=pages.shop.settings.notices_for(product.category, product.tags),
            related=[other for other in alike if other.id != id][:_SHELF],
        )

    @routes.get("/policies/{id}")
    async def policy(request: Request, id: str) -> Response:
        found = (await pages.shop.policies.get([id])).get(id)
        return await pages.show(request, "policy", policy=found) if found else await pages.missing(request)

    @routes.get("/pictures/{kind}/{color}.svg")
    async def drawing(kind: str, color: str) -> Response:
        headers = {"Cache-Control": "max-age=3600"}
        return Response(picture_svg(kind, color), media_type="image/svg+xml", headers=headers)

    @routes.get("/sign-in")
    async def choose(request: Request) -> Response:
        return await pages.show(request, "sign_in", people=pages.customers.values())

    @routes.post("/sign-in/{id}")
    async def sign_in(request: Request, id: str) -> Response:
        if id not in pages.customers:
            return await pages.missing(request)
        response = RedirectResponse("/", 303)
        response.set_cookie(_COOKIE, id, httponly=True, samesite="lax")
        return response

    @routes.post("/sign-out")
    async def sign_out() -> Response:
        response = RedirectResponse("/", 303)
        response.delete_cookie(_COOKIE)
        return response

    return routes


def _free_from(shop: Shop) -> Money | None:
    methods = shop.settings.shipping.methods
    return Money(methods[0].free_from, shop.settings.currency) if methods and methods[0].free_from else None


_GUEST = SampleCustomer(email="guest@mail.example")


def _payment_routes(pages: StorefrontPages) -> APIRouter:
    """The pretend payment page. It takes no money, and places one real order for each checkout link."""
    routes, shop = APIRouter(), pages.shop
    # A second submit waits here until the first has its order, and so is shown that order too.
    one_at_a_time = asyncio.Lock()

    @routes.get("/checkout")
    async def review(
        request: Request, token: str = "", method: str = "", region: str | None = None, changed: bool = False
    ) -> Response:
        buyer, id = pages.customer(request) or _GUEST, _order_id(token)
        if placed := (await shop.orders.get(buyer.principal, [id])).get(id):
            return await pages.show(request, "placed", order=placed)
        cart = await _cart(pages, token)
        if not (purchases := _purchases(cart)):
            return await pages.show(request, "no_checkout", 404)
        region = (cart.region or "") if region is None else region
        place = shop.shipping.region(region)
        return await pages.show(
            request,
            "checkout",
            purchases=purchases,
            totals=shop.shipping.totals(cart, method=method, region=region),
            region=place.name if place else "",
            url=partial(_checkout_url, token=token, method=method, region=region),
            changed=changed,
        )

    @routes.post("/checkout")
    async def pay(
        request: Request, token: str = "", method: str = "", region: str = "", total: str = ""
    ) -> Response:
        async with one_at_a_time:
            if purchases := _purchases(cart := await _cart(pages, token)):
                totals = shop.shipping.totals(cart, method=method, region=region)
                order = _order(pages, purchases, totals, pages.customer(request) or _GUEST, token)
                if order.total.plain() != total:
                    return RedirectResponse(
                        _checkout_url(token=token, method=method, region=region, changed="1"), 303
                    )
                # The order comes first: stopping between the two leaves a full cart, not a lost order.
                await asyncio.to_thread(shop.orders.load, [order])
                await shop.checkout.complete(token, order.id, order.email)
        return RedirectResponse(_checkout_url(token=token), 303)

    return routes


async def _cart(pages: StorefrontPages, token: str) -> Cart:
    """Empty if the link is wrong, expired or used."""
    try:
        return await pages.shop.checkout.read(token)
    except (BadToken, NotFound):
        return Cart((), pages.shop.settings.currency)


def _purchases(cart: Cart) -> list[Purchase]:
    return [
        Purchase(item.product, item.variant, item.line.quantity, item.price)
        for item in cart.items
        if item.product and item.variant and item.price
    ]


def _order(
    pages: StorefrontPages, purchases: list[Purchase], totals: CartTotals, buyer: SampleCustomer, token: str
) -> Order:
    id = _order_id(token)
    number = 9_000_000 + int(id, 16) % 1_000_000  # clear of the invented orders' numbers
    return make_sample_order(
        purchases,
        buyer,
        pages.shop.settings.locale,
        id=id,
        number=number,
        placed_at=datetime.now(UTC),
        amount_off=totals.amount_off,
        shipping=totals.shipping_and_fees,
    )


def _order_id(token: str) -> str:
    return sha256(token.encode()).hexdigest()[:24]


def _checkout_url(**query: str) -> str:
    """An empty region is a choice, and stays: with none, the one that was picked in the chat is used."""
    given = {name: value for name, value in query.items() if value or name == "region"}
    return f"/checkout?{urlencode(given)}"


_COLORS = {
    "black": "#454b52",
    "blue": "#3f83c4",
    "brown": "#96613c",
    "gray": "#8b959c",
    "green": "#3f8560",
    "navy": "#35507d",
    "olive": "#7c8445",
    "orange": "#e57a35",
    "purple": "#82609f",
    "red": "#cc4a3f",
    "sand": "#cfb07f",
    "teal": "#2c9494",
    "yellow": "#e9b730",
}
_MATERIALS = {"ink": "#262c31", "steel": "#a5aeb5", "paper": "#fffdf8", "wood": "#bd8a55", "flame": "#f7a936"}


def picture_svg(kind: str, color: str) -> str:
    """A product's picture that needs no network: a drawing from pictures.toml, in a variant's colour."""
    drawings = read_sample_data("pictures.toml")
    if kind not in drawings or color not in _COLORS:
        raise NotFound("There is no such picture.")
    main = _COLORS[color]
    palette = _MATERIALS | {
        "main": main,
        "dark": _mix(main, "#10161c", 0.28),
        "light": _mix(main, "#ffffff", 0.35),
        "wall": _mix(main, "#f6f3ec", 0.92),
        "halo": _mix(main, "#f6f3ec", 0.83),
        "shadow": _mix(main, "#d5d1c8", 0.8),
    }
    style = "".join(f".{name}{{color:{value}}}" for name, value in palette.items())
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 200 200" width="800" height="800" '
        'stroke-linecap="round" stroke-linejoin="round">'
        f"<style>{style}*{{fill:currentColor}}.line{{fill:none;stroke:currentColor}}</style>"
        '<rect class="wall" width="200" height="200"/><circle class="halo" cx="100" cy="100" r="80"/>'
        f'<ellipse class="shadow" cx="100" cy="164" rx="66" ry="5"/>{drawings[kind]}</svg>'
    )


def _mix(color: str, other: str, share: float) -> str:
    channels = zip(bytes.fromhex(color[1:]), bytes.fromhex(other[1:]), strict=True)
    return "#" + bytes(round(ours + (theirs - ours) * share) for ours, theirs in channels).hex()
