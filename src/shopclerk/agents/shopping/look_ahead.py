"""What the shopping agent is told before it asks. Each lookup runs, and may fail, on its own."""

import re
from collections import Counter
from collections.abc import Sequence
from urllib.parse import unquote, urlsplit

from shopclerk.agents.shopping.cards import PicturesCard
from shopclerk.agents.shopping.deps import PRODUCT, ShoppingContext
from shopclerk.agents.shopping.focus import current_focus, read_message
from shopclerk.agents.shopping.outline import whole_in_outline
from shopclerk.agents.shopping.records import (
    DELIVERY_HEADING,
    cart_heading,
    cart_lines,
    delivery_dates,
    order_line,
    policy_line,
    product_line,
    product_lines,
    unsorted_warning,
)
from shopclerk.agents.shopping.tools.products import picture_of
from shopclerk.catalog.changed_note import CHANGED_PRODUCTS_HEADING, changed_products
from shopclerk.catalog.links import linked_products, without_links
from shopclerk.catalog.query import FollowUp, Hit, ParsedSentence, Query, Results
from shopclerk.catalog.sentences import refers_back
from shopclerk.catalog.types import Product
from shopclerk.commerce.policies import Passage
from shopclerk.core.identity import GUEST
from shopclerk.core.languages import vocabulary
from shopclerk.core.text import one_line
from shopclerk.engine.fence import record
from shopclerk.engine.look_ahead import NoteSection, shared_read

_MATCHES, _GUIDE_MATCHES, _PICTURES = 8, 12, 3
_BUDGET, _GUIDE_BUDGET, _SHOWN_TEXT = 1700, 2400, 2000  # characters
_TIME_OF_DAY = vocabulary.pattern("privacy.time_of_day", re.I)

_MOST_HELP_PAGES, _HELP_BUDGET = 2, 3000


async def orders(ctx: ShoppingContext, text: str) -> list[NoteSection]:
    if ctx.principal == GUEST:
        return [NoteSection("The customer is a guest, not signed in.", topic="orders")]
    await ctx.deps.orders.refresh(ctx.principal, seconds=_platform_seconds(ctx))
    recent, named = await ctx.deps.orders.latest_and_mentioned(ctx.principal, text, 3, 2)
    latest = "Their latest orders:" if recent.total else "They have no orders."
    lines = [order_line(ctx, order) for order in recent.orders]
    sections = [NoteSection(f"The customer is signed in. {latest}", lines, recent.total, 800, "orders")]
    if older := [order_line(ctx, order) for order in named if order not in recent.orders]:
        sections.append(NoteSection("Older orders that the message may mean:", older, budget=500))
    return sections


async def cart(ctx: ShoppingContext, text: str) -> list[NoteSection]:
    now = await ctx.deps.carts.current(ctx.owner, _platform_seconds(ctx), ctx.at_start.get("cart"))
    if not now.items:  # said every turn: a checkout elsewhere empties it with no word to the model
        ctx.note_digests.pop("cart", None)
    return [NoteSection(cart_heading(ctx, now), cart_lines(ctx, now), budget=1500, topic="cart")]


async def delivery(ctx: ShoppingContext, text: str) -> list[NoteSection]:
    """Always, as "by Friday?" has no word to search for. It is said again only when the dates move."""
    lines = delivery_dates(ctx)
    return [NoteSection(f"{DELIVERY_HEADING}:", lines, topic="delivery")] if lines else []


async def page(ctx: ShoppingContext, text: str) -> list[NoteSection]:
    if viewed := await product_on_page(ctx):
        lines = [product_line(ctx, viewed, 500)]
        return [NoteSection("The product page that they have open:", lines, topic="page")]
    was_open = "page" in ctx.note_digests
    return [NoteSection("They have left that product page.", topic="page")] if was_open else []


async def products(ctx: ShoppingContext, text: str) -> list[NoteSection]:
    own, following = await message_reading(ctx, text)
    sections = _follow_up(ctx, following) if following else []
    if own.on_topic and own.results.hits:
        if not following:
            sections += _matches(ctx, own)
            if own.results.exact and not (own.results.by_guide or refers_back(text)):
                await _preview_pictures(ctx, own.results.hits)
        elif own.query.text and not (
            following.comparison or refers_back(text)
        ):  # it may name a new thing after all
            kept = {hit.product.id for hit in following.results.hits}
            if others := [hit for hit in own.results.hits if hit.product.id not in kept][:3]:
                heading = f"If they mean something new instead (searched {_described(own.query)}):"
                sections.append(NoteSection(heading, product_lines(ctx, others), budget=500))
    if not (focus := current_focus(ctx)) or not focus.shown:
        return sections
    # A question about them may read as a search, so they are left out only for a different category.
    is_other_kind = own.query.categories and set(own.query.categories).isdisjoint(focus.categories)
    has_moved_on = is_other_kind and not following and not refers_back(text)
    return sections if has_moved_on else sections + await _last_shown(ctx, focus.shown, text)


async def _preview_pictures(ctx: ShoppingContext, hits: Sequence[Hit]) -> None:
    if images := tuple(filter(None, map(picture_of, hits[:_PICTURES]))):
        await ctx.preview(PicturesCard(images=images))


def _matches(ctx: ShoppingContext, reading: ParsedSentence) -> list[NoteSection]:
    results, searched = reading.results, _described(reading.query)
    if results.by_guide:
        heading = (
            "Kinds of product that may suit this need. They are suggestions, and nothing says that a "
            f"given product meets it, so pick only those that do (searched {searched}):"
        )
        lines = product_lines(ctx, _varied(results.hits), about=70)
        return [NoteSection(heading, lines, results.total, _GUIDE_BUDGET)]
    heading = "Catalog matches" if results.exact else "Nothing matched all of the message. Closest matches"
    heading = unsorted_warning(reading.query, results) + heading
    return _listed(ctx, f"{heading} (searched {searched}):", results)


def _listed(ctx: ShoppingContext, heading: str, results: Results) -> list[NoteSection]:
    hits = results.hits[:_MATCHES]
    lines = product_lines(ctx, (*hits, *results.related)[:_MATCHES], about=130)
    matches, near = lines[: len(hits)], lines[len(hits) :]
    sections = [NoteSection(heading, matches, results.total, _BUDGET)]
    if near and (room := _BUDGET - sum(map(len, matches))) > 0:
        sections.append(NoteSection("With only some of those words:", near, budget=room))
    return sections


def _varied(hits: Sequence[Hit]) -> list[Hit]:
    """The best of each category, then the second best of each, so that trimming drops no kind."""
    seen: Counter[str] = Counter()
    places = {}
    for hit in hits:
        places[hit.product.id] = seen[hit.product.category]
        seen[hit.product.category] += 1
    return sorted(hits, key=lambda hit: places[hit.product.id])


def _follow_up(ctx: ShoppingContext, following: FollowUp) -> list[NoteSection]:
    results = following.results
    if following.unmet:
        found = f"none has {record(', '.join(following.unmet))}. If that matters, these are only the closest"
    elif following.comparison:
        found = (
            "others of that kind" if following.comparison == "other" else f"{following.comparison} than shown"
        )
    else:
        found = "may suit" if results.by_guide else "matches" if results.exact else "closest matches"
    heading = (
        unsorted_warning(following.query, results)
        + f"Read as a follow-up to the last search: {found} (searched {_described(following.query)}):"
    )
    return _listed(ctx, heading, results)


async def _last_shown(ctx: ShoppingContext, ids: Sequence[str], text: str) -> list[NoteSection]:
    """Enough of each to answer a question about it. It is said again only when it has changed."""
    hits = [Hit(one, one.variants) for one in (await ctx.deps.catalog.products(ids)).values()]
    if not hits:
        return []
    about = min(900, _SHOWN_TEXT // len(hits))
    lines = [product_lines(ctx, [hit], about, question=text)[0] for hit in hits]  # with what they share, too
    order = ", in the order of their cards" if len(hits) == len(ids) else " and still sold"
    heading = f"The products last shown{order}. Where a line has no …, the listing says no more:"
    return [NoteSection(heading, lines, budget=3 * _SHOWN_TEXT, topic="shown")]


async def links(ctx: ShoppingContext, text: str) -> list[NoteSection]:
    found = await products_linked(ctx, text)
    hits = [hit for hit in found if hit]
    lines = product_lines(ctx, hits, about=600, question=without_links(text))
    sections = [NoteSection("The products that the message links to:", lines, budget=3000)] if hits else []
    if len(hits) < len(found):
        sections.append(NoteSection("A link in the message is to no product that this shop sells now."))
    return sections


async def products_linked(ctx: ShoppingContext, text: str) -> list[Hit | None]:
    settings = ctx.deps.settings
    return await linked_products(ctx.deps.catalog, text, (settings.product_url, *settings.origins))


async def policies(ctx: ShoppingContext, text: str) -> list[NoteSection]:
    """Passages of the policies that are too long for the outline, and any that depend on the note's clock."""
    whole = whole_in_outline(await ctx.deps.policies.all())
    passages = [
        passage
        for passage in await ctx.deps.policies.search(without_links(text), limit=2)
        if (passage.id.rpartition("#")[0] not in whole and passage.id not in whole)
        or _TIME_OF_DAY.search(passage.markdown)
        if passage.kind != "size_guide"  # `help_pages` brings the right one, with room for its table
    ]
    lines = [policy_line(ctx, passage, 900 // len(passages)) for passage in passages]
    return [NoteSection("Policy text that may apply:", lines, budget=1100)] if lines else []


async def changes(ctx: ShoppingContext, text: str) -> list[NoteSection]:
    if not (ids := await changed_products(ctx.deps.catalog, ctx, PRODUCT)):
        return []
    on_sale = await ctx.deps.catalog.products(ids)
    lines = [
        product_line(ctx, Hit(on_sale[id], on_sale[id].variants))
        if id in on_sale
        else record(ctx.handles.issue(PRODUCT, id), "no longer sold")
        for id in ids
    ]
    return [NoteSection(CHANGED_PRODUCTS_HEADING, lines, budget=1200)]


async def product_on_page(ctx: ShoppingContext) -> Hit | None:
    """The page names its product, or else the last part of its address is the product's id."""
    try:
        path = urlsplit(ctx.page.url or "").path
    except ValueError:
        path = ""
    in_path = unquote(path.rstrip("/").rpartition("/")[2]) if "product" in path else ""
    id = one_line(ctx.page.product or in_path)
    product = (await ctx.deps.catalog.products([id])).get(id) if id else None
    return Hit(product, product.variants) if product else None


async def products_meant(ctx: ShoppingContext, text: str) -> list[Product]:
    """What the search found, or else what the open page shows."""
    own, following = await message_reading(ctx, text)
    if hits := following.results.hits if following else own.on_topic and own.results.hits:
        return [hit.product for hit in hits[:_MATCHES]]
    return [viewed.product] if (viewed := await product_on_page(ctx)) else []


async def message_reading(ctx: ShoppingContext, text: str) -> tuple[ParsedSentence, FollowUp | None]:
    return await shared_read(ctx, "reading", lambda: read_message(ctx, text, _GUIDE_MATCHES))


def _platform_seconds(ctx: ShoppingContext) -> float:
    """How long a platform may take, leaving time to answer from the mirror instead."""
    return ctx.deps.settings.assistant.look_ahead_seconds / 2


def _described(query: Query) -> str:
    parts = {
        "words": query.text,
        "category": " or ".join(query.categories),
        "brand": " or ".join(query.brands),
        "options": " and ".join(query.options),
        "min_price": query.min_price,
        "max_price": query.max_price,
        "available": query.available,
        "on_sale": query.on_sale,
        "sort": query.sort != "relevance" and query.sort,
    }
    given = "; ".join(f"{name}: {value}" for name, value in parts.items() if value)
    return record(given[:300] or "everything")


LOOKUPS = (orders, cart, delivery, page, links, products, policies)


async def pages_in_view(ctx: ShoppingContext, text: str) -> tuple[Passage, ...]:
    """Size guides and help pages for the products that a message is about."""
    if not any(page.kind != "policy" for page in await ctx.deps.policies.all()):
        return ()
    found = await ctx.deps.policies.for_products(without_links(text), await _categories_in_view(ctx, text))
    return found[:_MOST_HELP_PAGES]


async def help_pages(ctx: ShoppingContext, text: str) -> list[NoteSection]:
    pages = await pages_in_view(ctx, text)
    lines = [policy_line(ctx, page, _HELP_BUDGET // len(pages)) for page in pages]
    heading = "The shop's size guide or help for this. show_policy shows it, tables too:"
    return [NoteSection(heading, lines, budget=2 * _HELP_BUDGET)] if lines else []


async def _categories_in_view(ctx: ShoppingContext, text: str) -> list[str]:
    """Those that the message links to or names, or else those of the open page and the last cards."""
    if linked := [hit.product.category for hit in await products_linked(ctx, text) if hit]:
        return linked
    own, _ = await message_reading(ctx, text)
    if own.query.categories:
        return list(own.query.categories)
    viewed, focus = await product_on_page(ctx), current_focus(ctx)
    seen = [*([viewed.product.category] if viewed else ()), *(focus.categories if focus else ())]
    is_named = own.on_topic and own.results.exact
    return [*seen, *(hit.product.category for hit in own.results.hits[:1] if is_named or not seen)]
