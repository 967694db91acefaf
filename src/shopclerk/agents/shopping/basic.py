"""Basic mode: what the look-ahead finds, shown as it is. It imitates no model.

A message that asks for what one of the widget's buttons does gets that button's card. A discount code in a
message is applied, and every look at the shop's codes counts as a guess.
"""

import asyncio
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

from shopclerk.agents.shopping.cards import MenuCard
from shopclerk.agents.shopping.deps import PRODUCT, ShoppingContext, customer_requests
from shopclerk.agents.shopping.focus import current_focus, page_digest, read_message
from shopclerk.agents.shopping.look_ahead import pages_in_view, product_on_page, products_linked
from shopclerk.agents.shopping.near_misses import near_misses
from shopclerk.agents.shopping.records import product_lines
from shopclerk.agents.shopping.tools.cart import apply_code, checkout, show_cart
from shopclerk.agents.shopping.tools.delivery import show_delivery
from shopclerk.agents.shopping.tools.orders import find_orders, order_cards
from shopclerk.agents.shopping.tools.products import get_product, product_card
from shopclerk.agents.shopping.tools.requests import get_help, shown_requests
from shopclerk.agents.shopping.tools.search import menu, shown_policies, shown_results
from shopclerk.catalog.links import without_links
from shopclerk.catalog.query import FollowUp, Hit, ParsedSentence, Query
from shopclerk.catalog.sentences import LONGEST_SENTENCE, is_about_this
from shopclerk.catalog.types import Product
from shopclerk.commerce.discounts import count_guess, read_code, read_codes
from shopclerk.commerce.policies import SUBJECTS, Passage, find_topics
from shopclerk.commerce.shipping import is_on_delivery_card, needs_delivery_card
from shopclerk.core.attempts import TooMany
from shopclerk.core.errors import Refusal
from shopclerk.core.languages import vocabulary
from shopclerk.core.languages.translation import N_
from shopclerk.core.languages.words import fold, is_function_word, query_terms
from shopclerk.engine.fence import fence
from shopclerk.engine.handles import RecordRef
from shopclerk.engine.tools import ToolResult

FOUND = N_("Basic mode: search results for your message.")
PRESSED = N_("Basic mode: this may be what you need.")
GUESSED = N_("Basic mode can only search. These products are a guess from the words in your message.")
NOT_FOUND = N_("Basic mode can only search products and policies. Use the buttons, or try a product name.")
_HELP = ToolResult("Buttons for Orders and Help are shown.", [MenuCard(offers_help=True)])

_BUTTONS = {name: vocabulary.pattern(f"basic.buttons.{name}") for name in vocabulary.table("basic.buttons")}
_SUBJECTS = SUBJECTS - {"#shipping"}

_SPEAKS_OF_CODE = vocabulary.pattern("basic.code", re.I)
_BEFORE_CODE = vocabulary.pattern("basic.before_code", re.I)
# Latin, less any Korean particle, or in another script and ending in a number. No part of an e-mail address.
_WORD = re.compile(r"(?<![\w@#-])(?:[A-Za-z0-9_-]{4,32}(?![A-Za-z0-9_@-])|[^\W\dA-Za-z]{2,28}\d{1,4}\b)")
_LAST_WORD = re.compile(r"([\w-]{4,32})\W*")


async def answer(ctx: ShoppingContext, text: str) -> ToolResult:
    deps = ctx.deps
    (reading, following), linked, on_page, passages, orders = await asyncio.gather(
        read_message(ctx, text, limit=8),
        products_linked(ctx, text),
        product_on_page(ctx),
        deps.policies.search(without_links(text)),
        deps.orders.mentioned(customer_requests(ctx).principal, text, limit=1),
    )
    # Of the size guides, only those for the product in view.
    others = (passage for passage in passages if passage.kind != "size_guide")
    passages = tuple(dict.fromkeys((*others, *await pages_in_view(ctx, text))))
    hits = [hit for hit in linked if hit]
    is_found = bool(orders) or (reading.on_topic and reading.results.exact and not reading.results.corrected)
    if applied := await apply_typed_code(ctx, text, is_found=is_found, has_hits=bool(reading.results.hits)):
        return applied
    if (button := named_button(text)) and not hits and not (orders and button in ("orders", "delivery")):
        pressed = await press(ctx, button, text, passages)
        return replace(pressed, copy=pressed.copy or ctx.translate(PRESSED))
    parts, copy = [], FOUND
    viewed = await _product_in_view(ctx, hits, on_page)
    is_about_page = bool(viewed and _asks_about(viewed.product, without_links(text), reading, following))
    if hits and not (is_about_page and not passages):
        lines = fence(product_lines(ctx, hits))
        parts.append(ToolResult(f"Shown from its link:\n{lines}", [product_card(ctx, hit) for hit in hits]))
    elif viewed and is_about_page:
        if not passages:
            ref, asked = RecordRef(PRODUCT, viewed.product.id), tuple(reading.query.text.split())
            parts.append(await get_product.run(ctx, id=ref, show=True, specs=asked))
    elif following and following.results.hits and not passages and not (orders and following.unmet):
        parts.append(await shown_results(ctx, following.query, following.results))
    elif reading.results.hits:
        if reading.results.by_guide:  # "good night" has a word of a need, as "cold at night" does
            parts, copy = [_HELP], FOUND if passages else GUESSED
        fits = reading.on_topic or (reading.results.exact and not orders)
        if _names_products(reading) if passages else fits:
            query = Query(sentence=reading.query.sentence, sort=reading.query.sort, limit=reading.query.limit)
            near = await near_misses(deps.catalog, query, reading.query, reading.results)
            parts.append(await shown_results(ctx, query, reading.results, near))
    region = deps.shipping.region(text)
    if any(needs_delivery_card(one, deps.settings, names_region=bool(region)) for one in passages):
        # The dates come last, where the widget scrolls to.
        if rest := [one for one in passages if not is_on_delivery_card(one, deps.settings)]:
            parts.append(shown_policies(ctx, rest, offers_dates=False))
        parts.append(await show_delivery.run(ctx, region=region.name if region else ""))
    elif passages:
        parts.append(shown_policies(ctx, list(passages)))
    if orders and not reading.on_topic:
        parts.append(ToolResult("An order is shown.", await order_cards(ctx, orders)))
    is_partial = reading.on_topic and not reading.results.exact and not (hits or following or is_about_page)
    if (not parts or is_partial) and not ctx.cards:  # an extension may have found it
        await deps.demand.record_unmet(ctx.conversation_id, text if query_terms(text) else "")
    if not parts:
        parts, copy = await _fallback(ctx), NOT_FOUND
    cards = [card for part in parts for card in part.cards]
    return ToolResult("\n".join(part.text for part in parts), cards, copy=ctx.translate(copy))


async def _product_in_view(ctx: ShoppingContext, linked: list[Hit], on_page: Hit | None) -> Hit | None:
    """What "this" is: the product linked to, the one last shown alone, or that of a page opened since."""
    if linked:
        return linked[0] if len(linked) == 1 else None
    focus = current_focus(ctx)
    if not (focus and focus.single) or (on_page and focus.single_page != page_digest(ctx)):
        return on_page
    product = (await ctx.deps.catalog.products([focus.single])).get(focus.single)
    return Hit(product, product.variants) if product else on_page


def _asks_about(product: Product, text: str, reading: ParsedSentence, following: FollowUp | None) -> bool:
    """Whether it is a question on this product, and no request for another kind or a cheaper one."""
    wants_another = set(reading.query.categories) - {product.category} or (following and following.comparison)
    return is_about_this(text[:LONGEST_SENTENCE]) and not wants_another


def _names_products(reading: ParsedSentence) -> bool:
    """Beside a policy, one word that some titles have is chance: "do you ship in winter?"."""
    query, results = reading.query, reading.results
    is_named = bool(query.categories or query.brands or query.text.split()[1:]) or reading.uses_every_word
    return reading.on_topic and is_named and not results.by_guide


async def _fallback(ctx: ShoppingContext) -> list[ToolResult]:
    """For a message that names nothing the shop sells. More cards would push the reply off a phone."""
    if drafts := [request for request in await customer_requests(ctx).latest() if request.state == "draft"]:
        return [_HELP, shown_requests(ctx, drafts[0])]
    return [ToolResult("The menu is shown.", [replace(await menu(ctx), offers_help=True)])]


def named_button(text: str) -> str:
    folded = fold(text[:LONGEST_SENTENCE])
    name = next((name for name, pattern in _BUTTONS.items() if pattern.search(folded)), "")
    # "When will my refund arrive?" and "when can I cancel my order?" are for the policies.
    is_other_subject = name in ("orders", "delivery") and not _SUBJECTS.isdisjoint(find_topics(folded))
    return "" if is_other_subject else name


async def press(ctx: ShoppingContext, button: str, text: str, passages: Sequence[Passage]) -> ToolResult:
    """`passages` are those that the message found. With no word on delivery, the orders may have one."""
    try:
        match button:
            case "help":
                form = await get_help.run(ctx)
                contact = shown_policies(ctx, list(passages)).cards
                return replace(form, cards=[*contact, *form.cards])
            case "checkout" if (await ctx.deps.carts.get(ctx.owner)).items:
                return await checkout.run(ctx)
            case "checkout" | "cart":
                return await show_cart.run(ctx)
            case "delivery" if ctx.deps.settings.shipping.methods:
                region = ctx.deps.shipping.region(text)
                return await show_delivery.run(ctx, region=region.name if region else "")
            case "delivery" if passages := passages or await ctx.deps.policies.search("delivery time"):
                return shown_policies(ctx, list(passages))
        return await find_orders.run(replace(ctx, by_button=True), show=True)  # with a card for "none" too
    except Refusal as refusal:
        return ToolResult("That could not be shown.", copy=ctx.translate(refusal.template, **refusal.values))


async def apply_typed_code(
    ctx: ShoppingContext, text: str, *, is_found: bool, has_hits: bool
) -> ToolResult | None:
    """None if the message has no code. `is_found` says that it names a product or an order as it stands.

    A word that only may be a code is tried quietly, so that a model number is still searched for.
    """
    text = unicodedata.normalize("NFC", without_links(text)[:LONGEST_SENTENCE])
    code, is_called_code = _find_code(text)
    if not code or (is_found and not _SPEAKS_OF_CODE.search(text)):
        return None
    try:
        if not is_called_code and not await _may_be_known(ctx, code):
            return None
        result = await apply_code.run(ctx, code=code)
    except Refusal as refusal:
        may_be_search = has_hits if isinstance(refusal, TooMany) else ctx.deps.carts.asks_platform_for_codes
        if may_be_search and not is_called_code:
            return None
        return ToolResult(
            "A discount code was refused.", copy=ctx.translate(refusal.template, **refusal.values)
        )
    said = ctx.translate(
        "The code is on your cart." if result.complete else "The code isn’t in your total yet."
    )
    return replace(result, copy=result.copy or said)


def _find_code(text: str) -> tuple[str, bool]:
    """The word most like a code, and whether the message leaves no doubt that it is one."""
    is_spoken_of = bool(_SPEAKS_OF_CODE.search(text))
    starts = [before.end() for before in _BEFORE_CODE.finditer(text) if is_spoken_of]
    # In a message that is all capitals, or a long one, capitals alone don't make a code.
    count = len(text.split())
    capitals_tell = count == 1 or (not text.isupper() and (is_spoken_of or count <= 3))
    likely = [
        (found[0], found.start() in starts)
        for found in _WORD.finditer(text)
        if _has_number(found[0]) or (capitals_tell and found[0].isupper() and found[0].isalpha())
        if not _SPEAKS_OF_CODE.fullmatch(found[0])
    ]
    if likely:
        return max(likely, key=lambda one: (one[1], _has_number(one[0])))
    last = (found[1] for start in starts if (found := _LAST_WORD.fullmatch(text, start)))
    return next(
        (w for w in last if not (is_function_word(w.lower()) or _SPEAKS_OF_CODE.search(w))), ""
    ), False


def _has_number(word: str) -> bool:
    """Beside enough letters: "155cm" is a size."""
    return any(map(str.isdigit, word)) and sum(map(str.isalpha, word)) >= (3 if word.isascii() else 2)


async def _may_be_known(ctx: ShoppingContext, code: str) -> bool:
    carts = ctx.deps.carts
    if carts.asks_platform_for_codes:
        return not ctx.deps.settings.assistant.confirm_drafts  # or any such word would be offered as a code
    if not await carts.database.read(read_codes, limit=1):
        return False
    forgive = await count_guess(carts.database, ctx.owner, ctx.client)
    if not await carts.database.read(read_code, code):
        return False
    await forgive()  # applying it counts again
    return True
