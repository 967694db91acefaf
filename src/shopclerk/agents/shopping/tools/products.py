"""Showing products: picks, one in detail, or a plan whose total the server adds up."""

import asyncio
from collections.abc import Awaitable, Mapping, Sequence
from contextlib import suppress
from typing import Annotated, TypeVar

from pydantic import Field

from shopclerk.agents.shopping.cards import (
    DetailCard,
    HelpPage,
    PlanCard,
    PlanItem,
    PlanStep,
    ProductCard,
    ProductOffer,
    VariantChoice,
)
from shopclerk.agents.shopping.deps import POLICY, PRODUCT, VARIANT, ItemId, ShoppingContext, find_items, pick
from shopclerk.agents.shopping.evidence import customer_said, objection_to, objection_to_reason
from shopclerk.agents.shopping.quotes import sentence_about
from shopclerk.agents.shopping.records import (
    best_availability,
    notices_for,
    price,
    product_detail,
    product_line,
)
from shopclerk.catalog.query import Hit
from shopclerk.catalog.types import Product, Variant, cheapest_variant
from shopclerk.core.cards import Button
from shopclerk.core.languages.translation import N_
from shopclerk.core.money import Money
from shopclerk.engine.fence import fence, inert
from shopclerk.engine.handles import RecordRef
from shopclerk.engine.tools import (
    WHOLE,
    AmountArgument,
    Arguments,
    Effect,
    Options,
    ShortText,
    ToolResult,
    tool,
)

Topics = Annotated[
    Options, Field(description='Specs asked about, like ["Allergens"]; missing ones show as not listed')
]
MISSING_DATA = N_("The shop hasn't listed this. Please ask the shop before you rely on it.")
_BUTTON_SECONDS = 1

T = TypeVar("T")


class ProductPick(Arguments):
    id: ItemId
    reason: ShortText
    options: Options = ()
    near_miss: bool = False


@tool(Effect.PRESENTS, streams="picks", blanks={"reason": ""})
async def present_products(
    ctx: ShoppingContext, picks: Annotated[list[ProductPick], Field(min_length=1, max_length=10)]
) -> ToolResult:
    """Show products as cards, best first. A card has the picture, price, stock, a variant picker and Add.
    reason: one short line on why it suits this customer. options: values they asked for, to preselect.
    near_miss: it misses a wish; say which."""
    found = await find_items(ctx, (one.id for one in picks))
    cards, problems = [], []
    for one in picks:
        hit = pick(ctx, found, one.id, one.options)
        problem = await objection_to_reason(ctx, one.reason, hit.product)
        cards.append(product_card(ctx, hit, "" if problem else one.reason, one.near_miss))
        if problem:
            problems.append(f"The reason for {cards[-1].offer.id} was left off its card: {inert(problem)}.")
    # The model may have picked from an earlier turn's note, and not know that this has sold out.
    sold_out = [card.offer.id for card in cards if card.offer.availability == "sold_out"]
    problems += [f"{id} can't be bought now." for id in sold_out]
    return ToolResult(" ".join(["Shown, in that order.", *problems]), cards)


@tool(Effect.PRESENTS, streams=WHOLE)
async def get_product(
    ctx: ShoppingContext,
    id: ItemId,
    options: Options = (),
    page: Annotated[int, Field(ge=1, le=1000, description="Of the variants")] = 1,
    show: bool = False,
    specs: Topics = (),
) -> ToolResult:
    """A product's description, specs, reviews and variants. With show, the customer gets its full card."""
    hit = pick(ctx, await find_items(ctx, [id]), id, options)
    if not show:
        # An order names a variant, and what it could be exchanged for is among the others.
        others = (one for one in hit.product.variants if one not in hit.variants)
        hit = hit if options else Hit(hit.product, (*hit.variants, *others))
        return ToolResult(product_detail(ctx, hit, page), complete=False)
    return await _detail(ctx, hit, specs, page)


@tool(Effect.PRESENTS)
async def view_product(ctx: ShoppingContext, product: Annotated[str, Field(max_length=500)]) -> ToolResult:
    """The card of a product that the shop's own page names by its id."""
    ref = RecordRef(PRODUCT, product.replace("\0", ""))  # PostgreSQL can't store it
    return await _detail(ctx, pick(ctx, await find_items(ctx, [ref]), ref), ())


async def _detail(ctx: ShoppingContext, hit: Hit, asked: tuple[str, ...], page: int = 1) -> ToolResult:
    product = hit.product
    answers = {
        name or topic: text for topic, (name, text) in spec_rows(ctx, product, product.specs, asked).items()
    }
    card = DetailCard(
        offer=offer(ctx, hit),
        description=product.description_in(ctx.locale),
        specs=answers | dict(product.specs),
        answers_question=bool(answers),
        reviews=product.reviews[:5],
        missing_notice=missing_notice(ctx),
        has_companions=bool(await if_quick(bought_with(ctx, product))),
        redraw=Button("get_product", reference(ctx, hit) | {"show": True, "specs": asked}),
    )
    facts = fence([product_line(ctx, hit, about=300)]) if ctx.by_button else product_detail(ctx, hit, page)
    return ToolResult(f"Shown.\n{facts}", [card])


async def bought_with(ctx: ShoppingContext, product: Product) -> list[Hit]:
    """What can be bought now. Its own category comes last, being mostly alternatives to it."""
    others = (await ctx.deps.catalog.products(await ctx.deps.popularity.bought_with(product.id))).values()
    hits = [Hit(one, one.variants) for one in others if any(variant.can_buy for variant in one.variants)]
    return sorted(hits, key=lambda hit: hit.product.category == product.category)


async def if_quick(answer: Awaitable[T]) -> T | None:
    """For what only decides whether a card has some button. A large shop's first read takes seconds."""
    with suppress(TimeoutError):
        return await asyncio.wait_for(answer, _BUTTON_SECONDS)
    return None


def spec_rows(
    ctx: ShoppingContext, product: Product, listed: Mapping[str, str], asked: Sequence[str]
) -> dict[str, tuple[str, str | None]]:
    """For each topic: the name and value of its spec, or else no name and the description's own sentence."""
    rows: dict[str, tuple[str, str | None]] = {}
    for topic in (topic for topic in asked[:6] if is_topic(ctx, topic)):
        stem = topic.casefold().removesuffix("s")
        name = min((name for name in listed if stem in name.casefold()), key=len, default="")
        rows[topic] = name, listed[name] if name else sentence_about(product, topic)
    return rows


def is_topic(ctx: ShoppingContext, words: str) -> bool:
    """Whether the model's words may head a row."""
    return 0 < len(words) <= 40 and not objection_to(ctx, words)


def missing_notice(ctx: ShoppingContext) -> str:
    return ctx.deps.settings.missing_data_notice or ctx.translate(MISSING_DATA)


def offer(ctx: ShoppingContext, hit: Hit) -> ProductOffer:
    product, lowest = hit.product, cheapest_variant(hit.variants)
    return ProductOffer(
        id=ctx.handles.issue(PRODUCT, product.id),
        title=product.title_in(ctx.locale),
        brand=product.brand,
        category=product.category,
        image=picture_of(hit),
        url=product.url,
        price=lowest.priced,
        price_varies=len({variant.priced for variant in hit.variants if variant.can_buy}) > 1,
        was=lowest.was,
        availability=best_availability(hit.variants),
        rating=product.rating,
        rating_count=product.rating_count,
        option_names=" / ".join(product.options),
        choices=tuple(_choice(ctx, variant) for variant in product.variants),
        chosen=ctx.handles.issue(VARIANT, lowest.id) if len(hit.variants) == 1 else "",
        notices=notices_for(ctx, product),
        has_alerts=ctx.deps.stock_alerts.offered,
        pages=tuple(
            HelpPage(
                id=ctx.handles.issue(POLICY, one.id), title=one.title, is_size_guide=one.kind == "size_guide"
            )
            for one in ctx.deps.policies.pages_for(product.category)
        ),
    )


def product_card(ctx: ShoppingContext, hit: Hit, reason: str = "", near_miss: bool = False) -> ProductCard:
    picked = reference(ctx, hit) | {"reason": reason} | ({"near_miss": True} if near_miss else {})
    again = Button("present_products", {"picks": [picked]})
    return ProductCard(offer=offer(ctx, hit), reason=reason, near_miss=near_miss, redraw=again)


def reference(ctx: ShoppingContext, hit: Hit) -> dict[str, object]:
    """Arguments that name this hit again: the product, and the option values that its variants share."""
    if len(hit.variants) == 1:
        return {"id": ctx.handles.issue(VARIANT, hit.variants[0].id)}
    first, *rest = hit.variants
    shared = [
        value for name, value in first.options.items() if all(v.options.get(name) == value for v in rest)
    ]
    return {"id": ctx.handles.issue(PRODUCT, hit.product.id), "options": shared}


def picture_of(hit: Hit) -> str:
    """A variant's own picture, if only some variants are meant."""
    is_narrowed = len(hit.variants) < len(hit.product.variants)
    return picture(hit.product, cheapest_variant(hit.variants) if is_narrowed else None)


def picture(product: Product | None, variant: Variant | None) -> str:
    pictures = [variant.image if variant else "", *(product.images if product else ())]
    return next(filter(None, pictures), "")


def _choice(ctx: ShoppingContext, variant: Variant) -> VariantChoice:
    return VariantChoice(
        id=ctx.handles.issue(VARIANT, variant.id),
        label=variant.label,
        price=variant.priced,
        availability=variant.availability,
        can_buy=variant.can_buy,
    )


class PlanItemArgument(Arguments):
    id: ItemId
    quantity: Annotated[int, Field(ge=1, le=100_000)] = 1
    options: Options = ()


class PlanStepArgument(Arguments):
    title: ShortText
    note: ShortText = ""
    items: Annotated[list[PlanItemArgument], Field(max_length=5)] = Field(default_factory=list)


@tool(Effect.PRESENTS)
async def present_plan(
    ctx: ShoppingContext,
    title: ShortText,
    steps: Annotated[list[PlanStepArgument], Field(min_length=1, max_length=10)],
    budget: Annotated[
        AmountArgument | None, Field(description="Only a number that the customer gave")
    ] = None,
) -> ToolResult:
    """Show a kit or project as steps, each with the products to buy (not alternatives). The server adds up
    the total; over budget, you hear first and nothing is shown until you send the same plan again."""
    currency = ctx.deps.settings.currency
    found = await find_items(ctx, (item.id for step in steps for item in step.items))
    hits = [[pick(ctx, found, item.id, item.options) for item in step.items] for step in steps]
    problems: list[str] = []

    def checked(words: str, about: list[Hit]) -> str:
        if not ctx.by_button and (problem := objection_to(ctx, words, (hit.product for hit in about))):
            problems.append(f'"{inert(words)}" was left off: {inert(problem)}.')
            return ""
        return words

    rows = tuple(
        PlanStep(
            title=checked(step.title, own),
            note=checked(step.note, own),
            items=tuple(
                _plan_item(ctx, hit, item.quantity) for item, hit in zip(step.items, own, strict=True)
            ),
        )
        for step, own in zip(steps, hits, strict=True)
    )
    if budget is not None and not ctx.by_button and not customer_said(ctx, budget):
        problems.append("The budget was left off: the customer gave no such number.")
        budget = None
    card = _plan_card(
        ctx, checked(title, []), rows, hits, None if budget is None else Money(budget, currency)
    )

    summary = f"The total is {'at least ' if card.total_varies else ''}{price(ctx, card.total)}."
    if card.left and card.left.amount < 0:
        summary += f" That is {price(ctx, card.left * -1)} over budget."
        if not ctx.by_button and ctx.note_digests.get("over budget") != summary:
            ctx.note_digests["over budget"] = summary
            return ToolResult(f"Not shown. {summary} Trim it, or send it again and say so.", complete=False)
    left_out = [item.offer.id for row in rows for item in row.items if item.total is None]
    if left_out:
        problems.append(f"{', '.join(left_out)} can't be bought now, so the total leaves that out.")
    return ToolResult(" ".join(["Shown.", summary, *problems]), [card], complete=not left_out)


def _plan_item(ctx: ShoppingContext, hit: Hit, quantity: int) -> PlanItem:
    lowest = cheapest_variant(hit.variants)
    total = (lowest.priced * quantity).rounded() if lowest.priced and lowest.can_buy else None
    return PlanItem(offer=offer(ctx, hit), quantity=quantity, total=total)


def _plan_card(
    ctx: ShoppingContext, title: str, rows: tuple[PlanStep, ...], hits: list[list[Hit]], budget: Money | None
) -> PlanCard:
    items = [item for row in rows for item in row.items if item.total]
    total = Money.sum((item.total for item in items if item.total), ctx.deps.settings.currency)
    lines = [{"id": item.offer.chosen, "quantity": item.quantity} for item in items]
    steps = [
        {
            "title": row.title,
            "note": row.note,
            "items": [
                reference(ctx, hit) | {"quantity": i.quantity} for i, hit in zip(row.items, own, strict=True)
            ],
        }
        for row, own in zip(rows, hits, strict=True)
    ]
    return PlanCard(
        title=title,
        steps=rows,
        total=total,
        total_varies=any(item.offer.price_varies for item in items),
        budget=budget,
        left=budget - total if budget else None,
        add_all=Button("add_all", {"lines": lines}) if lines and all(line["id"] for line in lines) else None,
        redraw=Button("present_plan", {"title": title, "steps": steps, "budget": budget and budget.plain()}),
    )
