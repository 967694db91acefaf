"""What the shop's site and the widget call outside a turn: search, carts, sign-in, settings and tickets."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import PlainTextResponse
from pydantic import BaseModel, Field

from shopclerk.catalog import query
from shopclerk.catalog.query import results_to_json
from shopclerk.chat.photos import MOST_AT_ONCE
from shopclerk.chat.turn import MAX_MESSAGE
from shopclerk.commerce.requests import CustomerRequests
from shopclerk.core.errors import BadInput, NotFound
from shopclerk.core.languages.translation import LOCALES, N_, script_words, translate
from shopclerk.server.api.visitors import OrderEmail, OrderName
from shopclerk.server.api.widget_sites import WidgetLoads
from shopclerk.server.http import BearerToken
from shopclerk.shop import Shop

_UNCACHED = {"Cache-Control": "no-store"}
_NAME = N_("Shop assistant")
_GREETINGS = {
    "model": N_(
        "Hello! I can help you find and compare products, and answer questions on orders and policies."
    ),
    "basic": N_("Search for a product or a policy, or use the buttons for your cart and orders."),
}


class PageCart(BaseModel):
    id: str = Field(min_length=1, max_length=500)


class CompletedCheckout(BaseModel):
    order: OrderName | None = None
    email: OrderEmail = ""


class TicketNews(BaseModel):
    unseen: int  # the button `show_news` shows these
    waiting: bool  # staff have yet to answer or decide something, so it is worth asking again


def storefront_routes(shop: Shop) -> APIRouter:
    routes, loads = APIRouter(prefix="/api"), WidgetLoads(shop)

    @routes.get("/search")
    async def search(
        q: Annotated[str, Query(max_length=300)] = "", limit: Annotated[int, Query(ge=1, le=100)] = 10
    ) -> dict[str, Any]:
        return results_to_json(await shop.catalog.search(query.Query(text=q, limit=limit)))

    @routes.get("/checkout")
    async def cart_at_checkout(token: BearerToken, response: Response) -> dict[str, Any]:
        response.headers.update(_UNCACHED)
        cart = await shop.checkout.read(token)
        lines = [
            {
                "product_id": item.product.id,
                "variant_id": item.variant.id,
                "sku": item.variant.sku,
                "title": item.product.title,
                "options": item.variant.options,
                "quantity": item.line.quantity,
                "price": item.line.price.plain(),
            }
            for item in cart.items
            if item.product and item.variant
        ]
        answer: dict[str, Any] = {"currency": cart.currency, "total": cart.total.plain(), "lines": lines}
        if discount := cart.discount:
            answer["discount"] = {
                "code": discount.code,
                "state": discount.state,
                "amount": (cart.total - cart.discounted_total).plain(),
                "free_shipping": discount.free_shipping,
                "total": cart.discounted_total.plain(),
            }
        return answer

    @routes.post("/checkout/complete", status_code=204)
    async def complete_checkout(token: BearerToken, body: CompletedCheckout | None = None) -> None:
        body = body or CompletedCheckout()
        await shop.checkout.complete(token, body.order or "", body.email)

    @routes.get("/shopping/widget")
    async def widget(request: Request, locale: str = "") -> dict[str, Any]:
        await loads.note(request)
        mode = await shop.customers_mode()
        settings = shop.settings
        language = LOCALES.get(locale[:2].lower(), settings.locale)
        return {
            "name": settings.assistant.name or translate(language, _NAME),
            "shop": settings.name,
            "locale": language,
            "mode": mode,
            "greeting": settings.assistant.greeting or translate(language, _GREETINGS[mode]),
            "suggestions": settings.assistant.suggestions,
            "accent": settings.widget.accent,
            "corner": settings.widget.corner,
            "has_styles": bool(shop.extensions.styles),
            "max_message": MAX_MESSAGE,
            "max_photos": MOST_AT_ONCE if settings.widget.photos else 0,
            "holdout": await shop.holdouts.running(),
            "words": script_words(language, "widget"),
        }

    @routes.post("/shopping/conversations/{id}/cart", status_code=204)
    async def adopt_cart(id: str, token: BearerToken, body: PageCart) -> None:
        if not body.id.isprintable():
            raise BadInput("A cart's id must be printable text.")
        owner = (await shop.shopping.open(id, token)).session.owner
        await shop.carts.adopt(owner, body.id)
        # The widget draws the stored copy next, and nothing would tell it of a read that ended later.
        await shop.carts.current(owner, shop.settings.platform.wait_seconds)

    @routes.get("/platform/token")
    async def customer_token(request: Request) -> Response:
        """For `data-token-url`, behind a platform's proxy that signs who is logged in."""
        if not (sign_in := shop.platform.connector.sign_in):
            raise NotFound("This shop's platform doesn't sign customers in.")
        if customer := await sign_in(request.query_params.multi_items()):
            return PlainTextResponse(shop.customer_token(customer), headers=_UNCACHED)
        return Response(status_code=204, headers=_UNCACHED)

    @routes.post("/platform/webhook")
    async def platform_webhook(request: Request) -> Response:
        """The platform says that something has changed. Only a sync says what."""
        if not (webhook := shop.platform.connector.webhook) or not shop.platform.sync:
            raise NotFound("This shop's platform sends no webhooks.")
        if webhook(request.headers, await request.body()):
            await shop.platform.sync.hurry()
        return Response()  # WooCommerce takes only a 200 for its first ping

    @routes.post("/shopping/conversations/{id}/news")
    async def news(id: str, token: BearerToken) -> TicketNews:
        session = (await shop.shopping.open(id, token)).session
        requests = CustomerRequests(
            shop.after_sale, shop.proposals, session.principal, session.id, session.locale
        )
        latest = await requests.latest()
        return TicketNews(
            unseen=sum(r.has_unseen_update for r in latest), waiting=any(r.waits_for_staff for r in latest)
        )

    return routes
