"""The shopping agent as a value, its two tools that show no card, and the events that its cards record."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from sqlalchemy import Connection

from shopclerk.agents.memory import agent as memory
from shopclerk.agents.memory import is_sensitive, mask_numbers
from shopclerk.agents.prompt_files import built_in_prompts, photo_prompt
from shopclerk.agents.shopping import basic
from shopclerk.agents.shopping.cards import (
    CheckoutCard,
    ComparisonCard,
    DetailCard,
    PickerCard,
    PlanCard,
    ProductCard,
    ReceiptCard,
)
from shopclerk.agents.shopping.deps import POLICY, PRODUCT, VARIANT, ShoppingContext, ShoppingDeps
from shopclerk.agents.shopping.evidence import CustomerProseCheck
from shopclerk.agents.shopping.focus import next_focus
from shopclerk.agents.shopping.look_ahead import LOOKUPS, changes, help_pages, products_meant
from shopclerk.agents.shopping.outline import shop_outline
from shopclerk.agents.shopping.review import review_rules
from shopclerk.agents.shopping.tools import (
    cart,
    comparison,
    delivery,
    orders,
    products,
    related,
    request_drafts,
    requests,
    search,
    stock_alerts,
)
from shopclerk.commerce.activity import ActivityEvent, record_activity
from shopclerk.core.cards import Button, Card
from shopclerk.core.languages.translation import N_, Locale, translate
from shopclerk.engine.agent import Agent, AnswerSharing
from shopclerk.engine.prompts import Prompt
from shopclerk.engine.reminders import set_todos
from shopclerk.engine.skills import Skills
from shopclerk.engine.tools import Effect, ShortText, ToolResult, tool

# A model can only draft a request. What confirms one is among these, which no model is offered.
REQUEST_BUTTONS = (
    request_drafts.request_form,
    request_drafts.fill_request,
    requests.confirm_request,
    requests.withdraw_request,
    requests.reply_to_ticket,
    requests.get_help,
    requests.show_news,
    requests.find_guest_order,
)
SHOPPING_CARDS = Path(__file__).parent / "templates"
DEFAULT_REFUSAL = N_("Sorry, I can only help with shopping at {shop}.")
ABILITIES = N_(
    "I can find and compare products, fill your cart, track your orders and explain the shop's policies."
)


def shopping_agent(deps: ShoppingDeps) -> Agent[ShoppingDeps]:
    settings = deps.settings
    prompt = Prompt.read("shopping", built_in_prompts(), shop=settings, assistant=settings.assistant)

    def signed_in(connection: Connection, conversation_id: str, owner: str) -> None:
        deps.memory.adopt(connection, conversation_id, owner)
        deps.after_sale.adopt(connection, conversation_id, owner)

    return Agent(
        name="shopping",
        serves=("guest", "customer"),
        deps=deps,
        prompt=prompt,
        tools=(
            search.search_products,
            products.present_products,
            products.get_product,
            comparison.compare_products,
            related.related_products,
            stock_alerts.stock_alert,
            products.present_plan,
            cart.update_cart,
            cart.show_cart,
            cart.apply_code,
            cart.checkout,
            delivery.show_delivery,
            orders.find_orders,
            orders.show_order,
            search.find_policies,
            search.show_policy,
            request_drafts.change_order,
            request_drafts.open_ticket,
            requests.show_request,
            *memory.TOOLS,
            reply,
            decline,
            set_todos,
            Skills(prompt).loader(),
        ),
        buttons=(
            cart.add_to_cart,
            cart.add_all,
            cart.step_quantity,
            cart.edit_cart,
            cart.choose_variant,
            cart.recheck_checkout,
            delivery.choose_region,
            products.view_product,
            search.browse,
            stock_alerts.set_stock_alert,
            stock_alerts.cancel_stock_alert,
            orders.show_sign_in,
            *REQUEST_BUTTONS,
            *memory.BUTTONS,
        ),
        outline=shop_outline,
        look_ahead=(
            *LOOKUPS,
            help_pages,
            requests.requests,
            requests.guest_orders,
            *memory.lookups(products_meant),
        ),
        watch=(changes,),
        check=CustomerProseCheck,
        basic=basic.answer,
        status=_status,
        adopt=_adopt,
        signed_in=signed_in,
        carry_over=deps.after_sale.carry_over,
        started=deps.memory.stop_waiting if deps.memory.learns else None,
        after_turn=memory.queue_extraction if deps.memory.learns else None,
        next_focus=next_focus,
        cards_shown=record_cards,
        waiting=memory.ask_for_consent,
        sharing=AnswerSharing(PRODUCT + VARIANT + POLICY, _data_version, _is_private),
        review=review_rules(settings),
        photo_prompt=lambda version: photo_prompt(version, settings),
    )


async def _adopt(deps: ShoppingDeps, guest: str, customer: str) -> None:
    await deps.carts.merge(guest, customer)
    await deps.stock_alerts.adopt(guest, customer)


async def _data_version(deps: ShoppingDeps) -> str:
    return f"{await deps.catalog.version()} {await deps.policies.all()!r}"


def _is_private(text: str) -> bool:
    return is_sensitive(text) or mask_numbers(text) != text


async def _status(ctx: ShoppingContext) -> dict[str, Any]:
    now = await ctx.deps.carts.get(ctx.owner)
    to_pay = ctx.deps.shipping.totals_without_rates(now).total  # it stands beside Check out
    cart = {"count": now.count, "total": now.total.plain(), "label": to_pay.format(ctx.locale)}
    cart["generation"] = now.generation
    return {"cart": cart | ({"id": now.id, "version": now.version} if now.id else {})}


def record_cards(connection: Connection, ctx: ShoppingContext, cards: Sequence[Card]) -> None:
    events = [event for card in cards for event in _events(card, lambda id: ctx.handles.issued[id].key)]
    record_activity(connection, ctx.conversation_id, ctx.entry, ctx.began_at, events)


def _events(card: Card, id_of: Callable[[str], str]) -> list[ActivityEvent]:
    """`id_of` gives the id of the record behind a handle."""
    match card:
        case ProductCard() | DetailCard() | PickerCard():
            return [ActivityEvent("shown", id_of(card.offer.id))]
        case ComparisonCard():
            return [ActivityEvent("shown", id_of(offer.id)) for offer in card.offers]
        case PlanCard():
            return [ActivityEvent("shown", id_of(one.offer.id)) for step in card.steps for one in step.items]
        case ReceiptCard(undo=Button() as undo):  # one with no Undo has changed nothing yet
            changes = {id_of(line["id"]): line["was"] - line["quantity"] for line in undo.args["lines"]}
            return [
                ActivityEvent("added" if more > 0 else "removed", variant=id, quantity=abs(more))
                for id, more in changes.items()
            ]
        case CheckoutCard(recheck=Button() as recheck):
            generation = recheck.args["cart"].partition(".")[0]  # see `Checkout.stamp`
            lines: list[tuple[str | None, int | None]] = [(id_of(row.id), row.quantity) for row in card.rows]
            # The card is shown even when every line has just been dropped as sold out.
            return [ActivityEvent("checkout", None, *line, generation) for line in lines or [(None, None)]]
    return []


@tool(Effect.PRESENTS, streams="message")
async def reply(ctx: ShoppingContext, not_sold: ShortText = "") -> ToolResult:
    """Say something with suggestions and no card, such as a question with its likely answers.
    not_sold: the product they wanted, if the shop doesn't carry it; staff see these."""
    await ctx.deps.demand.record_unmet(ctx.conversation_id, not_sold)
    return ToolResult("Said.")


@tool(Effect.PRESENTS)
async def decline(ctx: ShoppingContext, language: Locale) -> ToolResult:
    """Give the shop's fixed refusal, and what you can do instead. Ends the turn; needs no message."""
    settings = ctx.deps.settings
    refusal = settings.assistant.refusal or translate(language, DEFAULT_REFUSAL, shop=settings.name)
    return ToolResult("The refusal was given.", copy=f"{refusal} {translate(language, ABILITIES)}", done=True)
