"""Products related to one: what is bought along with it, and what could stand in for it."""

from dataclasses import replace
from decimal import Decimal
from typing import Literal

from shopclerk.agents.shopping.cards import HeadingCard
from shopclerk.agents.shopping.deps import ItemId, ShoppingContext, find_items, pick
from shopclerk.agents.shopping.records import product_lines
from shopclerk.agents.shopping.tools.products import bought_with, product_card
from shopclerk.catalog.catalog import Catalog
from shopclerk.catalog.query import Hit, Query
from shopclerk.catalog.types import Product, cheapest_variant
from shopclerk.catalog.words import product_terms
from shopclerk.core.languages.words import fold
from shopclerk.engine.fence import fence
from shopclerk.engine.tools import WHOLE, Effect, Options, ToolResult, tool

_SHOWN = 4
_CANDIDATES = 24
_PRICE_RANGE = Decimal("1.5")
_PRICE_WEIGHT = 0.3  # beside the share of words in common
_LEAST_IN_COMMON = 0.15  # of their words, where no category says that two products are alike


@tool(Effect.PRESENTS, streams=WHOLE)
async def related_products(
    ctx: ShoppingContext,
    id: ItemId,
    relation: Literal["goes_with", "similar"],
    options: Options = (),
    show: bool = False,
) -> ToolResult:
    """In-stock products often bought with this one, or like it (with these options)."""
    product = pick(ctx, await find_items(ctx, [id]), id).product
    if relation == "similar":
        hits = await _similar(ctx.deps.catalog, product, options)
        heading = ctx.translate("Similar to {item}", item=product.title_in(ctx.locale))
        none = ctx.translate("Nothing similar is available right now.")
    else:
        hits = await bought_with(ctx, product)
        heading = ctx.translate("Often bought with {item}", item=product.title_in(ctx.locale))
        none = ctx.translate("The shop's orders don't yet show what is bought with this.")
    if not (hits := hits[:_SHOWN]):
        why = (
            "Nothing like it is in stock."
            if relation == "similar"
            else "Orders don't show what goes with it."
        )
        text = f"{why} Nothing was shown. Say so; you may search for what you think would suit."
        return ToolResult(text, copy=none if ctx.by_button else "", complete=False)
    if not show:
        lines = fence(product_lines(ctx, hits, about=220))
        return ToolResult(f"Not shown to the customer:\n{lines}", complete=False)
    cards = [HeadingCard(text=heading), *(product_card(ctx, hit) for hit in hits)]
    return ToolResult(f"Shown as cards, in this order:\n{fence(product_lines(ctx, hits))}", cards)


async def _similar(catalog: Catalog, product: Product, options: tuple[str, ...]) -> list[Hit]:
    """Of its category, or else with words of its title: closest first, by words and then by price."""
    kind = (product.category,) if product.category else ()
    base = Query(categories=kind, options=options, available=True, limit=_CANDIDATES)
    searches = [replace(base, text=product.title[:300])]
    if kind and (price := _price(Hit(product, product.variants))):
        searches.append(replace(base, min_price=price / _PRICE_RANGE, max_price=price * _PRICE_RANGE))
    found: dict[str, Hit] = {}
    for query in (*searches, *([base] if kind else [])):
        results = await catalog.search(query)
        found |= {hit.product.id: hit for hit in (*results.hits, *results.related)}
    found.pop(product.id, None)
    words, own_price = _words(product), _price(Hit(product, product.variants))

    def in_common(hit: Hit) -> float:
        theirs = _words(hit.product)
        return len(words & theirs) / max(len(words | theirs), 1)

    def closeness(hit: Hit) -> float:
        low, high = sorted((own_price, _price(hit)))
        return in_common(hit) + _PRICE_WEIGHT * float(low / high if high else 0)

    alike = [
        hit
        for hit in found.values()
        if (
            fold(hit.product.category) == fold(product.category)
            if kind
            else in_common(hit) >= _LEAST_IN_COMMON
        )
    ]
    return sorted(alike, key=closeness, reverse=True)


def _words(product: Product) -> set[str]:
    """Without the brand's, which a shop's shirts share with its socks."""
    words = fold(" ".join((product.title, *product.tags))).split()
    return {term for word in set(words) - set(fold(product.brand).split()) for term in product_terms(word)}


def _price(hit: Hit) -> Decimal:
    price = cheapest_variant(hit.variants).priced
    return price.amount if price else Decimal(0)
