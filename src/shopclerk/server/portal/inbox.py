"""The approval inbox. Who may decide, and whether the limits hold, is for `Proposals` to say."""

import re
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import Literal, get_args

from fastapi import APIRouter, Response
from rapidfuzz.distance import Indel

from shopclerk.commerce.proposals import (
    LISTING_EDIT,
    OPEN_STATUSES,
    LeftOut,
    Proposal,
    ProposalCard,
    ProposalReview,
    ProposalStatus,
    ProposedChange,
    left_out_csv,
    proposal_card,
    to_upload_csv,
)
from shopclerk.core.errors import Forbidden, Refusal
from shopclerk.core.languages.translation import N_
from shopclerk.server.portal.context import Approver, Editor, PageNumber, PortalContext, PortalPage, Viewer

InboxView = Literal["pending", "scheduled", "to_upload", "applying", "decided"]

_PAGE_SIZE = 25
_PATIENCE = 10  # seconds: well within what a proxy allows a request
_DECIDED = [status for status in get_args(ProposalStatus) if status not in OPEN_STATUSES]
_OUTCOMES = {
    "applied": N_("Done. The change has been applied."),
    "scheduled": N_("Approved. It will be checked again and applied when its time comes."),
    "to_upload": N_("Approved. Make the change on your storefront, then mark it as uploaded."),
    "upcoming": N_("Approved. It starts by itself on its first day."),
    "undone": N_("The promotion has been called off."),
    "requested": N_("Approved. It is now a ticket for staff to carry out."),
    "rejected": N_("Rejected. Nothing has changed."),
    "pending": N_("Proposed. Nothing changes until an approver decides."),
}


async def _count(ctx: PortalContext, status: ProposalStatus = "pending") -> int:
    return (await ctx.shop.proposals.find(ctx.principal, statuses=[status], as_shown=True, limit=0))[0]


routes = APIRouter(prefix="/proposals")
PAGE = PortalPage(routes, "Approvals", "M4 4h16v16H4zM8.5 12l2.5 2.5 4.5-5", waiting=_count)


def proposal_cards(ctx: PortalContext, reviews: Iterable[ProposalReview]) -> list[ProposalCard]:
    return [proposal_card(review, ctx.shop.proposals.kinds, ctx.locale, brief=True) for review in reviews]


async def missed_changes(ctx: PortalContext) -> tuple[list[ProposalCard], int]:
    """The latest of the approved changes that were not made, and how many there are."""
    total, reviews = await ctx.shop.proposals.find(ctx.principal, missed=True, limit=5)
    return proposal_cards(ctx, reviews), total


async def submit_proposal(
    ctx: PortalContext, change: ProposedChange, left_out: Sequence[LeftOut] = ()
) -> Response:
    """For a form that drafts a change: stores it with the form's reason and time, and goes to it."""
    at = ctx.form.moment("at", ctx.shop.settings.zone)
    reason = ctx.form.text("reason")
    proposal = await ctx.shop.proposals.propose(ctx.principal, change, reason, apply_at=at, left_out=left_out)
    return redirect_to(ctx, proposal)


@routes.get("")
async def index(ctx: Viewer, view: InboxView = "pending", page: PageNumber = 1) -> Response:
    total, reviews = await ctx.shop.proposals.find(
        ctx.principal,
        statuses=_DECIDED if view == "decided" else [view],
        as_shown=True,
        limit=_PAGE_SIZE,
        offset=(page - 1) * _PAGE_SIZE,
    )
    counts = {status: await _count(ctx, status) for status in OPEN_STATUSES}
    return await ctx.render(
        "inbox.html",
        view=view,
        cards=proposal_cards(ctx, reviews),
        counts=counts,
        missed=await missed_changes(ctx),
        page=page,
        total=total,
        size=_PAGE_SIZE,
    )


@routes.get("/to-upload.csv")
async def to_upload(ctx: Viewer) -> Response:
    return ctx.download("to-upload.csv", await to_upload_csv(ctx.shop.desk, ctx.principal))


@routes.get("/{id}")
async def show(ctx: Viewer, id: str) -> Response:
    proposals = ctx.shop.proposals
    review = await proposals.review(ctx.principal, id)
    card, proposal = proposal_card(review, proposals.kinds, ctx.locale), review.proposal
    edited = card.rows if proposal.kind == LISTING_EDIT else ()
    return await ctx.render(
        "review.html",
        card=card,
        proposal=proposal,
        below_floor=review.below_floor,
        diffs={row.number: _word_diff(row.before, row.after) for row in edited},
        photos=await ctx.shop.after_sale.tickets.photos_of(ctx.principal, id),
        trail=await proposals.audit_trail(ctx.principal, id=id),
    )


@routes.get("/{id}/left-out.csv")
async def left_out(ctx: Viewer, id: str) -> Response:
    items = await ctx.shop.proposals.left_out(ctx.principal, id)
    return ctx.download(f"left-out-{id}.csv", left_out_csv(items, ctx.locale))


@routes.post("/{id}/approve")
async def approve(ctx: Approver, id: str) -> Response:
    form, shop = ctx.form, ctx.shop
    # A form with no boxes approves all the lines. One whose boxes are all empty approves none.
    ticked = [int(line) if line.isdecimal() and len(line) < 9 else 0 for line in form.all("line")]
    lines = ticked if ticked or form.raw("choosing") else None

    async def step() -> Proposal:
        at, accepted = form.moment("at", shop.settings.zone), False
        if shown := form.raw("below_floor"):  # the tick is for the prices that its page showed, and no others
            accepted = shown == str((await shop.proposals.review(ctx.principal, id)).below_floor)
        return await shop.proposals.approve(
            ctx.principal, id, lines=lines, at=at, below_floor=accepted, patience=_PATIENCE
        )

    return await _decide(ctx, id, step)


@routes.post("/{id}/reject")
async def reject(ctx: Editor, id: str) -> Response:
    reason = ctx.form.text("reason")
    return await _decide(ctx, id, lambda: ctx.shop.proposals.reject(ctx.principal, id, reason))


@routes.post("/{id}/call-off")
async def call_off(ctx: Approver, id: str) -> Response:
    reason = ctx.form.text("reason")
    return await _decide(
        ctx, id, lambda: ctx.shop.proposals.call_off(ctx.principal, id, reason, patience=_PATIENCE)
    )


@routes.post("/{id}/undo")
async def undo(ctx: Editor, id: str) -> Response:
    reason = ctx.form.text("reason")
    return await _decide(ctx, id, lambda: ctx.shop.proposals.undo(ctx.principal, id, reason))


@routes.post("/{id}/uploaded")
async def mark_uploaded(ctx: Approver, id: str) -> Response:
    return await _decide(ctx, id, lambda: ctx.shop.proposals.mark_uploaded(ctx.principal, id))


@routes.post("/{id}/dismiss")
async def dismiss(ctx: Editor, id: str) -> Response:
    await ctx.shop.proposals.dismiss(ctx.principal, id)
    return ctx.redirect(PAGE.url, "")


async def _decide(ctx: PortalContext, id: str, step: Callable[[], Awaitable[Proposal]]) -> Response:
    try:
        return redirect_to(ctx, await step())
    except Forbidden:
        raise
    except Refusal as refusal:
        return await show(ctx.with_error(refusal), id)


def redirect_to(ctx: PortalContext, proposal: Proposal) -> Response:
    in_part = proposal.status == "applied" and proposal.remark  # the page itself says what went wrong
    is_upcoming = ctx.shop.proposals.kinds[proposal.kind].phase_of(proposal) == "upcoming"
    outcome = _OUTCOMES.get("upcoming" if is_upcoming else proposal.status, "")
    return ctx.redirect(f"{PAGE.url}/{proposal.id}", "" if in_part else outcome)


def _word_diff(before: str, after: str) -> tuple[list[tuple[str, bool]], ...]:
    """Both texts in pieces, each with whether the edit took it out or put it in."""
    old, new = (re.findall(r"\s*\S+\s*", text) for text in (before, after))
    steps = Indel.opcodes([word.strip() for word in old], [word.strip() for word in new])
    return (
        [("".join(old[s.src_start : s.src_end]), s.tag != "equal") for s in steps if s.tag != "insert"],
        [("".join(new[s.dest_start : s.dest_end]), s.tag != "equal") for s in steps if s.tag != "delete"],
    )
