"""The check in code on the shopping agent's words, against records as they are now and approved copy."""

from collections.abc import Iterable, Iterator
from datetime import date
from decimal import Decimal

from shopclerk.agents.shopping.cards import ProductCard
from shopclerk.agents.shopping.deps import ORDER, PRODUCT, ShoppingContext
from shopclerk.agents.shopping.turn_records import RECENT_RECORDS, card_facts, read_turn_records
from shopclerk.catalog.types import Product, Variant
from shopclerk.commerce.carts import Cart
from shopclerk.commerce.orders import Order
from shopclerk.core.languages.figures import find_figures
from shopclerk.core.money import Money
from shopclerk.engine.checks import (
    Evidence,
    EvidenceSource,
    SupportedFigure,
    approved,
    facts_in,
    has,
    host_of,
    kinds_in,
    makes_claims,
    objection,
    prices,
)

_MOST_RECORDS = 500


class CustomerProseCheck:
    """Reads the evidence once, and only if a sentence needs it."""

    def __init__(self, ctx: ShoppingContext) -> None:
        self._ctx = ctx
        self._sources: tuple[EvidenceSource, ...] | None = None

    async def __call__(self, sentence: str, *, users_voice: bool = False) -> str:
        ctx, settings = self._ctx, self._ctx.deps.settings
        if not makes_claims(sentence, settings.currency):
            return ""
        if self._sources is None:
            self._sources = await _read_sources(ctx)
        sources = (*self._sources, *ctx.evidence, _cards(ctx))
        problem = objection(sentence, _evidence(ctx, sources), users_voice=users_voice)
        if problem and (older := ctx.handles.recent(PRODUCT, _MOST_RECORDS)[RECENT_RECORDS:]):
            # A product from long ago in the conversation still counts if the sentence names it.
            products = (await ctx.deps.catalog.products(older)).values()
            named = [_product(ctx, one) for one in products if one.title.lower() in sentence.lower()]
            sources = (*sources, *named)
            problem = objection(sentence, _evidence(ctx, sources), users_voice=users_voice)
        if problem and (ranges := await _outline_prices(ctx, sentence)):
            sources = (*sources, EvidenceSource(facts=prices(ranges)))
            problem = objection(sentence, _evidence(ctx, sources), users_voice=users_voice)
        return problem


async def _outline_prices(ctx: ShoppingContext, sentence: str) -> list[Money]:
    """The ends of the outline's price ranges that the sentence gives as such, if they are still charged."""
    outlines, currency = ctx.deps.outlines, ctx.deps.settings.currency
    if not has(sentence, "price_range") or not (outline := await outlines.stored()):
        return []
    said = {figure.value for figure in find_figures(sentence, currency)}
    everything = (outline.whole, *outline.categories)
    named = [each for each in outline.categories if each.name.casefold() in sentence.casefold()]
    return [
        money
        for category in named or everything
        for money in (Money(amount, currency) for amount in category.prices)
        if money.rounded().amount in said and await outlines.still_has(category, money.amount)
    ]


def objection_to(ctx: ShoppingContext, words: str, products: Iterable[Product] = ()) -> str:
    """For the model's words on a card, which may use only the figures of that card's products."""
    if not makes_claims(words, ctx.deps.settings.currency):
        return ""
    return objection(words, _evidence(ctx, tuple(_product(ctx, product) for product in products)))


async def objection_to_reason(ctx: ShoppingContext, reason: str, product: Product) -> str:
    """A reason that compares, or speaks of the shop's terms, has all of the turn's evidence behind it."""
    problem = objection_to(ctx, reason, [product])
    if problem and (has(reason, "arithmetic") or kinds_in(reason, "terms")):
        return await CustomerProseCheck(ctx)(reason)
    return problem


def customer_said(ctx: ShoppingContext, amount: Decimal) -> bool:
    return _evidence(ctx, ()).user_said(amount)


def _evidence(ctx: ShoppingContext, sources: tuple[EvidenceSource, ...]) -> Evidence:
    settings = ctx.deps.settings
    shown = (card.offer.price for card in ctx.cards if isinstance(card, ProductCard))
    on_cards = (value for card in ctx.cards for _, value in card_facts(card))
    return Evidence(
        currency=settings.currency,
        sources=sources,
        said=(*ctx.photos, *ctx.said),
        hosts=frozenset(filter(None, map(host_of, (settings.product_url, *settings.origins)))),
        dearest_shown=max((price.amount for price in shown if price), default=Decimal(0)),
        has_dates=bool(ctx.handles.recent(ORDER, 1)) or any(isinstance(value, date) for value in on_cards),
    )


async def _read_sources(ctx: ShoppingContext) -> tuple[EvidenceSource, ...]:
    records = await read_turn_records(ctx)
    return (
        *(_cart(ctx, records.cart) if records.cart else ()),
        *(_product(ctx, product) for product in records.products or ()),
        *map(_order, records.orders or ()),
        *(approved(text, ctx.deps.settings.currency, title) for title, text in records.copy or ()),
    )


def _product(ctx: ShoppingContext, product: Product) -> EvidenceSource:
    currency = ctx.deps.settings.currency
    titles = dict.fromkeys((product.title, product.title_in(ctx.locale)))
    named = "\n".join([*titles, *(variant.label for variant in product.variants)])
    specs = "\n".join(f"{name}: {value}" for name, value in product.specs.items())
    skus = " ".join(variant.sku for variant in product.variants)
    text = "\n".join([named, product.brand, specs, product.description, *product.tags])
    # A price comes from a price field or a name ("$25 gift card"). A description's goes stale.
    facts = {fact for fact in facts_in(text, currency) if fact.kind != "price"} | facts_in(named, currency)
    facts.update(fact for variant in product.variants for fact in _variant(variant))
    return EvidenceSource(name=product.title, facts=frozenset(facts), text=f"{text}\n{skus}")


def _variant(variant: Variant) -> Iterator[SupportedFigure]:
    yield from prices([variant.priced, variant.was])
    if variant.was and variant.priced:
        saving = variant.was - variant.priced
        yield from prices([saving])
        percent = saving.amount * 100 / variant.was.amount
        for whole in (int(percent), round(percent), 5 * round(percent / 5)):
            yield SupportedFigure("percent", Decimal(whole), sentence="sale")


def _cart(ctx: ShoppingContext, cart: Cart) -> Iterator[EvidenceSource]:
    totals = ctx.deps.shipping.totals_without_rates(cart)
    sums = [cart.total, totals.total, totals.to_free_shipping, *totals.fees.values()]
    sums += [totals.shipping_and_fees] if totals.fees else []
    yield EvidenceSource(facts=prices(sums if cart.items else []))
    if code := cart.discount:
        facts = prices([code.amount, code.amount and cart.discounted_total, code.minimum, code.missing])
        percent = {SupportedFigure("percent", code.percent, sentence="sale")} if code.percent else set()
        yield EvidenceSource(facts=facts | percent)
    for item in cart.items:
        yield EvidenceSource(name=item.line.title, facts=prices([item.price, item.total]))


def _order(order: Order) -> EvidenceSource:
    amounts = [order.total, order.shipping, order.tax, order.discount, order.refunded]
    amounts += [line.price * count for line in order.lines if line.price for count in (1, line.quantity)]
    codes = [order.number, *(shipment.tracking_number for shipment in order.shipments)]
    text = "\n".join([*codes, *(f"{line.title} {line.sku}" for line in order.lines)])
    return EvidenceSource(facts=prices(money for money in amounts if money.amount), text=text)


def _cards(ctx: ShoppingContext) -> EvidenceSource:
    """What the server worked out for this turn's cards."""
    values = [value for card in ctx.cards for _, value in card_facts(card)]
    text = "\n".join(value for value in values if isinstance(value, str))
    return EvidenceSource(facts=prices(value for value in values if isinstance(value, Money)), text=text)
