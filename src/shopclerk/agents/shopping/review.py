"""What the reviewer reads of a shopping turn, and how it corrects the model's words on a card."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

from shopclerk.agents.prompt_files import review_prompt
from shopclerk.agents.shopping.cards import PlanCard, ProductCard
from shopclerk.agents.shopping.deps import ShoppingContext, ShoppingDeps
from shopclerk.agents.shopping.evidence import objection_to
from shopclerk.agents.shopping.outline import catalog_parts
from shopclerk.agents.shopping.records import (
    DELIVERY_HEADING,
    cart_text,
    delivery_dates,
    order_line,
    price,
    product_line,
    readable,
)
from shopclerk.agents.shopping.turn_records import card_facts, read_turn_records
from shopclerk.catalog.query import Hit
from shopclerk.catalog.types import Product
from shopclerk.commerce.orders import Order
from shopclerk.commerce.policies import Passage
from shopclerk.core.cards import Button, Card
from shopclerk.core.money import Money
from shopclerk.core.settings import Settings
from shopclerk.core.text import shorten
from shopclerk.engine.agent import ReviewRules
from shopclerk.engine.fence import fence, fit_records, record

_POLICY_BUDGET = 24_000  # characters
_WORDS = ("reason", "title", "note")  # the arguments of a card's `redraw` that the model wrote

_HANDLE = re.compile(r"(?m)^[a-z]_[a-z0-9]{5,} \| | \([a-z]_[a-z0-9]{5,}\)| \| of [a-z]_[a-z0-9]{5,}$")
_IN_FULL, _MOST_VARIANTS = 4, 24


def review_rules(settings: Settings) -> ReviewRules[ShoppingDeps]:
    return ReviewRules(partial(review_prompt, settings=settings), _policies, _evidence, _card_words, _reword)


async def _policies(ctx: ShoppingContext) -> str:
    return fence(_policy_lines(await ctx.deps.policies.all()) or ["none"], budget=_POLICY_BUDGET)


@lru_cache(maxsize=4)
def _policy_lines(policies: tuple[Passage, ...]) -> tuple[str, ...]:
    texts = (f"Policy: {policy.title}\n{policy.markdown}" for policy in policies)
    return tuple(record(line) for text in texts for line in text.splitlines() if line.strip())


async def _evidence(ctx: ShoppingContext, words: str) -> str:
    """Where the policies are too long to be given whole, it has the passages nearest to the words."""
    lines = _policy_lines(await ctx.deps.policies.all())
    return await evidence_text(ctx, words, policies=len(fit_records(lines, _POLICY_BUDGET)) < len(lines))


def _card_words(card: Card) -> list[tuple[str, str]]:
    places: dict[str, str] = {}
    if isinstance(card, ProductCard):
        places = {card.reason: f"on the card of {card.offer.title}"}
    elif isinstance(card, PlanCard):
        places = {card.title: "the title of a plan"}
        for step in card.steps:
            about = ", ".join(item.offer.title for item in step.items) or "no product"
            places |= dict.fromkeys((step.title, step.note), f"on a plan's step with {about}")
    return [(place, words) for words, place in places.items() if words]


async def _reword(ctx: ShoppingContext, card: Card, was: str, now: str) -> tuple[Card, str]:
    assert isinstance(card, ProductCard | PlanCard)
    if isinstance(card, ProductCard):
        offers = [card.offer]
    else:
        offers = [item.offer for step in card.steps if was in (step.title, step.note) for item in step.items]
    products = await ctx.deps.catalog.products([ctx.handles.issued[offer.id].key for offer in offers])
    if objection_to(ctx, now, products.values()):
        now = ""

    def swap(words: str) -> str:
        return now if words == was else words

    def swap_in(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: swap(one) if name in _WORDS else swap_in(one) for name, one in value.items()}
        return [*map(swap_in, value)] if isinstance(value, list) else value

    # A conversation that is opened again draws the card from this button.
    redraw = card.redraw and Button(card.redraw.tool, swap_in(card.redraw.args))
    if isinstance(card, ProductCard):
        return replace(card, reason=now, redraw=redraw), now
    steps = tuple(replace(step, title=swap(step.title), note=swap(step.note)) for step in card.steps)
    return replace(card, title=swap(card.title), steps=steps, redraw=redraw), now


async def evidence_text(ctx: ShoppingContext, words: str = "", *, policies: bool = True) -> str:
    """Products, cart, orders, policies, cards and the outline, fenced. At most about 30,000 characters.

    `words` are those under review. What they name or share most with comes first, and so is trimmed last.
    A reader that already has the policies whole passes `policies=False`, and gets only the notices.
    """
    records = await read_turn_records(ctx)
    ctx = replace(ctx, handles=ctx.handles.copy())  # writing a record's line would issue handles
    on_cards = {value for card in ctx.cards for name, value in card_facts(card) if name == "product"}
    asked = _trigrams(" ".join([words, *ctx.said[-1:]]))

    def section(heading: str, lines: Sequence[str] | None, budget: int) -> str:
        if lines is None:
            return f"{heading}: could not be read."
        return f"{heading}:\n{fence(lines, budget=budget)}" if lines else f"{heading}: none."

    def relevance(product: Product) -> tuple[bool, bool]:
        return product.title.casefold() in words.casefold(), product.title_in(ctx.locale) in on_cards

    products = orders = copy = None
    if records.products is not None:
        ranked = sorted(records.products, key=relevance, reverse=True)
        products = [_product(ctx, one, in_full=at < _IN_FULL) for at, one in enumerate(ranked)]
    if records.orders is not None:
        orders = [_order(ctx, order) for order in records.orders]
    if records.copy is not None:
        wanted = [(title, markdown) for title, markdown in records.copy if policies or not title]
        copy = [line for title, markdown in wanted for line in _passages(title, markdown)]
        if sum(map(len, copy)) > 6000:
            copy.sort(key=lambda line: len(asked & _trigrams(line)), reverse=True)
    parts = [
        section("Products in view", products, 9000),
        "Cart: could not be read." if records.cart is None else cart_text(ctx, records.cart, 1500),
        section("Orders in view", orders, 2000),
        section("The shop's policies and notices" if policies else "The shop's notices", copy, 6000),
        section("Cards shown in this turn", [_card(ctx, card) for card in ctx.cards], 2500),
    ]
    if dates := delivery_dates(ctx):
        today = ctx.began_at.astimezone(ctx.deps.settings.zone)
        parts.append(section(f"{DELIVERY_HEADING}, on {today:%a %Y-%m-%d at %H:%M}", dates, 1500))
    if outline := await ctx.deps.outlines.stored():
        parts += catalog_parts(ctx, outline)
    if added := [record(shorten(source.text, 1000)) for source in ctx.evidence if source.text]:
        parts.append(section("From the shop's other tools", added, 2000))
    return _HANDLE.sub("", "\n".join(parts))


def _product(ctx: ShoppingContext, product: Product, *, in_full: bool) -> str:
    line = product_line(ctx, Hit(product, product.variants), about=1200 if in_full else 200)
    if not (in_full and product.options):
        return line
    variants = [
        f"{shorten(one.label, 40)} {price(ctx, one.priced)} {one.availability.replace('_', ' ')}"
        for one in product.variants[:_MOST_VARIANTS]
    ]
    more = len(product.variants) - len(variants)
    return f"{line} | " + record(f"variants: {'; '.join(variants)}", more and f"{more} more not shown")


def _order(ctx: ShoppingContext, order: Order) -> str:
    amounts = {"shipping": order.shipping, "tax": order.tax, "discount": order.discount}
    parts = [f"{name} {price(ctx, money)}" for name, money in amounts.items()]
    return f"{order_line(ctx, order, most_items=8, priced=True)} | {record(*parts)}"


def _passages(title: str, markdown: str) -> list[str]:
    """A line for each paragraph or table, under its headings."""
    lines, heading = [], ""
    for block in re.split(r"\n\s*\n|\n(?=#)", markdown):
        if block.startswith("#"):
            heading, _, block = block.lstrip("# ").partition("\n")
        text = readable(block)
        lines += [record(title, heading, text[at : at + 1500]) for at in range(0, len(text), 1400)]
    return lines


def _card(ctx: ShoppingContext, card: Card) -> str:
    facts = (f"{name}: {price(ctx, v) if isinstance(v, Money) else v}" for name, v in card_facts(card))
    return record(card.kind, shorten("; ".join(facts), 1200))


def _trigrams(text: str) -> set[str]:
    """Runs of three letters, which match across a word's endings in any script."""
    return set(re.findall(r"(?=(\w{3}))", text.casefold()))
