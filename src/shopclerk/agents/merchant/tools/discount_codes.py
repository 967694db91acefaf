"""Listing the shop's discount codes, and proposing to make or end one."""

from decimal import Decimal
from typing import Annotated

from pydantic import Field

from shopclerk.agents.merchant.deps import MerchantContext
from shopclerk.agents.merchant.tools.proposing import Day, Percent
from shopclerk.agents.merchant.tools.showing import propose
from shopclerk.commerce.discounts import CodeTerms, read_codes
from shopclerk.engine.fence import fence, record
from shopclerk.engine.tools import DRAFT, AmountArgument, Effect, ShortText, ToolResult, tool


@tool(Effect.READS)
async def list_codes(ctx: MerchantContext) -> ToolResult:
    """The discount codes made here, with their terms and uses."""
    deps = ctx.deps
    today, counts = (
        ctx.began_at.astimezone(deps.settings.zone).date(),
        not deps.settings.storefront_is_elsewhere,
    )
    lines = [
        record(
            one.terms.code,
            one.state(today).replace("_", " "),
            deps.changes.codes.describe(one.terms, "en"),
            f"{one.uses} uses so far" if counts else "the storefront counts its uses",
        )
        for one in await deps.database.read(read_codes)
    ]
    return ToolResult(fence(lines) if lines else "There are none.")


@tool(Effect.PROPOSES, streams=DRAFT)
async def propose_code(
    ctx: MerchantContext,
    code: ShortText,
    starts_on: Day,
    ends_on: Day,
    reason: ShortText,
    percent_off: Percent | None = None,
    amount_off: AmountArgument | None = None,
    free_shipping: bool = False,
    minimum: Annotated[AmountArgument | None, Field(description="Of the order; amount_off needs one")] = None,
    max_uses: int | None = None,
    once_per_customer: bool = False,
    category: Annotated[ShortText, Field(description="To limit percent_off to one")] = "",
) -> ToolResult:
    """Propose a discount code. Give one of percent_off, amount_off and free_shipping."""
    terms = CodeTerms(
        code=code,
        percent=percent_off,
        amount=amount_off,
        free_shipping=free_shipping,
        minimum=minimum or Decimal(0),
        starts_on=starts_on,
        ends_on=ends_on,
        max_uses=max_uses,
        once_per_customer=once_per_customer,
        category=category,
    )
    return await propose(ctx, await ctx.deps.database.read(ctx.deps.changes.codes.create, terms), reason)


@tool(Effect.PROPOSES, streams=DRAFT)
async def propose_code_end(ctx: MerchantContext, code: ShortText, reason: ShortText) -> ToolResult:
    """Propose ending a discount code now."""
    return await propose(ctx, await ctx.deps.database.read(ctx.deps.changes.codes.end, code), reason)


TOOLS = (list_codes, propose_code, propose_code_end)
