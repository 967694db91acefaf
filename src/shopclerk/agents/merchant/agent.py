"""The merchant agent, as a value."""

from typing import Any

from shopclerk.agents.memory import agent as memory
from shopclerk.agents.merchant import look_ahead
from shopclerk.agents.merchant.analyst import analyze
from shopclerk.agents.merchant.cards import ListingRow, ListingsCard
from shopclerk.agents.merchant.deps import MerchantContext, MerchantDeps
from shopclerk.agents.merchant.evidence import UNVERIFIED, StaffFigureCheck
from shopclerk.agents.merchant.tools import (
    analysis,
    counts_and_costs,
    customers,
    discount_codes,
    files,
    inference,
    listings,
    new_products,
    proposing,
    purchasing,
    sales,
    standing,
    translations,
)
from shopclerk.agents.merchant.tools.reading import read_feedback, read_listings
from shopclerk.agents.merchant.tools.reporting import send_report
from shopclerk.agents.merchant.tools.results import assistant_results
from shopclerk.agents.prompt_files import built_in_prompts
from shopclerk.core.languages.translation import N_
from shopclerk.engine.agent import Agent
from shopclerk.engine.prompts import Prompt
from shopclerk.engine.reminders import set_todos
from shopclerk.engine.skills import Skills
from shopclerk.engine.tools import Effect, ToolResult, tool

BASIC = N_(
    "Basic mode: with no model, this chat only finds listings. The dashboard, listings and inbox all work."
)


def merchant_agent(deps: MerchantDeps) -> Agent[MerchantDeps]:
    settings = deps.settings
    budget = deps.changes.prices.shown(settings.limits.campaign_budget_in(settings.currency))
    prompt = Prompt.read(
        "merchant", built_in_prompts(), shop=settings, limits=settings.limits, campaign_budget=budget
    )
    return Agent(
        name="merchant",
        serves=("staff",),
        deps=deps,
        prompt=prompt,
        tools=(
            sales.sales_report,
            sales.rank_sales,
            sales.stock_report,
            sales.customers_waiting,
            listings.find_listings,
            listings.get_listing,
            read_listings,
            read_feedback,
            *customers.TOOLS,
            listings.audit_listings,
            listings.unmet_demand,
            proposing.propose_price_change,
            proposing.propose_promotion,
            proposing.propose_restock,
            proposing.propose_listing_edit,
            proposing.propose_status_change,
            proposing.propose_campaign,
            *discount_codes.TOOLS,
            *counts_and_costs.TOOLS,
            new_products.propose_products,
            translations.propose_translation,
            proposing.propose_undo,
            proposing.find_proposals,
            *files.TOOLS,
            inference.run_inference,
            *analysis.TOOLS,
            analyze,
            send_report,
            assistant_results,
            *purchasing.TOOLS,
            *standing.TOOLS,
            *memory.TOOLS,
            reply,
            set_todos,
            Skills(prompt).loader(),
        ),
        buttons=(*memory.BUTTONS, files.redraw_file),
        look_ahead=(*look_ahead.LOOKUPS, sales.sales_data, *memory.lookups()),
        watch=look_ahead.WATCH,
        check=StaffFigureCheck,
        unverified_mark=UNVERIFIED,
        basic=_basic,
        status=_status,
        started=deps.memory.stop_waiting if deps.memory.learns else None,
        after_turn=memory.queue_extraction if deps.memory.learns else None,
        waiting=memory.ask_for_consent,
        rounds=_rounds,
    ).with_prompt(prompt)  # so that load_skill describes each skill's tools


@tool(Effect.PRESENTS, streams="message")
async def reply(ctx: MerchantContext) -> ToolResult:
    """Say something with suggestions and no card."""
    return ToolResult("Said.")


async def _basic(ctx: MerchantContext, text: str) -> ToolResult:
    total, found = await look_ahead.mentioned(ctx.deps, text, typos=True)
    cards = [ListingsCard(rows=tuple(map(ListingRow.of, found)), first=1, total=total)] if found else []
    return ToolResult(f"{len(found)} listings were shown.", cards, copy=ctx.translate(BASIC))


async def _rounds(ctx: MerchantContext) -> int:
    return ctx.deps.settings.workspace.max_rounds if await ctx.deps.workspace.of(ctx).list() else 0


async def _status(ctx: MerchantContext) -> dict[str, Any]:
    pending, _ = await ctx.deps.proposals.find(ctx.principal, statuses=["pending"], limit=0)
    return {"pending": pending}
