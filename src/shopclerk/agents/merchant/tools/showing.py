"""Storing a proposal from a tool, and showing it.

A tool that writes only through these, and costs little, can be previewed: give it `streams=DRAFT`.
"""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from shopclerk.agents.merchant.deps import PROPOSAL, MerchantContext
from shopclerk.agents.merchant.records import proposal_line
from shopclerk.commerce.proposals import (
    LeftOut,
    Proposal,
    ProposalCard,
    ProposalReview,
    ProposedChange,
    proposal_card,
)
from shopclerk.core.cards import Button
from shopclerk.engine.fence import fence, record
from shopclerk.engine.tools import ToolResult

_LISTED = 20


async def propose(
    ctx: MerchantContext,
    change: ProposedChange,
    reason: str,
    apply_at: datetime | None = None,
    left_out: Sequence[LeftOut] = (),
) -> ToolResult:
    proposal = await ctx.deps.proposals.propose(
        ctx.principal,
        change,
        reason,
        conversation_id=ctx.conversation_id,
        apply_at=in_shop_time(ctx, apply_at),
        left_out=left_out,
        store=not ctx.drafting,
    )
    return await shown(ctx, proposal)


async def propose_noting(
    ctx: MerchantContext, change: ProposedChange, reason: str, left_out: Sequence[LeftOut]
) -> ToolResult:
    """If any are left out the model gets another round, as it wrote its message without knowing."""
    result = await propose(ctx, change, reason, left_out=left_out)
    return replace(result, text=result.text + left_out_text(left_out), complete=not left_out)


def left_out_text(every: Sequence[LeftOut]) -> str:
    why = [record(x.row and f"row {x.row}", x.sku or x.title, x.reason("en")) for x in every[:_LISTED]]
    return f"\nLeft out, which you must say:\n{fence(why, total=len(every))}" if why else ""


async def shown(ctx: MerchantContext, proposal: Proposal) -> ToolResult:
    if ctx.drafting:
        draft = await ctx.deps.proposals.review_draft(ctx.principal, proposal)
        return ToolResult("", [replace(_card(ctx, draft), id="", is_draft=True)])
    review = await ctx.deps.proposals.review(ctx.principal, proposal.id)
    line = fence([proposal_line(ctx, review, 8)])
    text = f"Stored and shown. Nothing changes until an approver decides.\n{line}"
    return ToolResult(text, [card_of(ctx, review)])


def card_of(ctx: MerchantContext, review: ProposalReview) -> ProposalCard:
    again = Button("find_proposals", {"id": ctx.handles.issue(PROPOSAL, review.proposal.id), "show": True})
    return replace(_card(ctx, review), redraw=again)


def _card(ctx: MerchantContext, review: ProposalReview) -> ProposalCard:
    card = proposal_card(review, ctx.deps.proposals.kinds, ctx.locale)
    if len(card.rows) > 20 and review.proposal.source is not None:  # the inbox has them all
        return replace(card, rows=card.rows[:5], more_rows=len(card.rows) - 5)
    return card


def in_shop_time(ctx: MerchantContext, moment: datetime | None) -> datetime | None:
    return moment.replace(tzinfo=ctx.deps.settings.zone) if moment and not moment.tzinfo else moment
