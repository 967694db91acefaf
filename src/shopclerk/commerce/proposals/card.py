"""A proposal as people see it: in a chat, the portal, a terminal and a spreadsheet."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime

from shopclerk.commerce.proposals.precheck import LONG
from shopclerk.commerce.proposals.remarks import remark_text
from shopclerk.commerce.proposals.rows import actor_name
from shopclerk.commerce.proposals.types import (
    Decider,
    Kind,
    Phase,
    Proposal,
    ProposalReview,
    ProposalStatus,
    Total,
)
from shopclerk.core.cards import Button, Card
from shopclerk.core.languages.translation import N_, Locale, translate

_BRIEF = 3
# What chose a list, by a condition's name or by its name and value.
_CONDITIONS = {
    "query": N_("matching “{value}”"),
    "category": N_("category {value}"),
    "brand": N_("brand {value}"),
    "status:active": N_("on sale"),
    "status:paused": N_("hidden"),
    "status:archived": N_("archived"),
    "problem": N_("found by the listing audit"),
    "stock:low": N_("low on stock"),
    "stock:out": N_("sold out"),
    "stock:slow": N_("slow movers"),
    "options": N_("only {value}"),
    "plan": N_("the reorder plan"),
    "order": N_("purchase order {value}"),
    "supplier": N_("supplier {value}"),
    "sql": N_("the result of a query"),
    "file": N_("the file {value}"),
}


@dataclass(frozen=True, kw_only=True)
class ProposalRow:
    number: int
    title: str
    label: str
    what: str
    before: str
    after: str
    effect: str
    warning: str
    sku: str
    stale: bool
    left_out: bool  # others were approved, and this one was not


@dataclass(frozen=True, kw_only=True)
class ProposalCard(Card):
    kind = "proposal"
    id: str
    title: str
    summary: str
    source: str  # how its list was chosen
    status: ProposalStatus
    waits_for: Decider
    rows: tuple[ProposalRow, ...]
    is_draft: bool = False  # a preview: nothing is stored yet
    more_rows: int = 0  # that only the inbox shows
    titles: int = 0  # how many different ones its counted lines have
    totals: tuple[Total, ...] = ()
    left_out: int = 0  # items of its list
    phase: Phase | None = None
    warnings: int
    below_floor: str = ""  # what an approver of this undo must accept
    reason: str
    asker: str
    decider: str
    remark: str
    conflicts: tuple[str, ...]
    undoes: str | None
    can_undo: bool
    apply_at: datetime | None
    created_at: datetime
    expires_at: datetime


def proposal_card(
    review: ProposalReview,
    kinds: Mapping[str, Kind],
    locale: Locale,
    redraw: Button | None = None,
    *,
    brief: bool = False,
) -> ProposalCard:
    """`brief` is for a list of proposals: a long one gets only its first rows, and no totals or warnings."""
    proposal = _with_facts(review)
    kind, counted = kinds[proposal.kind], set(proposal.numbers)
    stale, shortfall = set(review.stale), review.below_floor
    is_cut = brief and len(counted) > LONG
    numbered = (
        [*zip(proposal.numbers[:_BRIEF], proposal.lines, strict=False)]
        if is_cut
        else enumerate(proposal.change.lines, 1)
    )
    totals = (
        ()
        if is_cut or len(counted) < 2 or kind.decider != "staff"
        else (Total(translate(locale, "Lines"), f"{len(counted):,}"), *kind.totals(proposal, locale))
    )
    rows = tuple(
        ProposalRow(
            number=number,
            title=line.title,
            label=line.label,
            sku=line.facts.get("sku", "") if proposal.source is not None else "",
            stale=number in stale,
            left_out=number not in counted,
            **vars(kind.row(proposal, line, locale)),
        )
        for number, line in numbered
    )
    return ProposalCard(
        id=proposal.id,
        title=kind.title_of(proposal, locale),
        summary=kind.summary(proposal, locale),
        source=_source(proposal, locale),
        status=proposal.status,
        waits_for=proposal.waits_for,
        rows=rows,
        more_rows=len(counted) - len(rows) if is_cut else 0,
        titles=len({line.title for line in proposal.lines}),
        totals=totals if len(totals) > 1 or proposal.source is not None else (),
        left_out=0 if proposal.undoes or "list" not in proposal.terms else proposal.terms["refused"],
        phase=kind.phase_of(proposal),
        warnings=0 if is_cut else sum(bool(row.warning) for row in rows if not row.left_out),
        below_floor=translate(locale, shortfall.template, **shortfall.values) if shortfall else "",
        reason=proposal.reason,
        asker=actor_name(proposal.asker),
        decider=proposal.decider,
        remark=remark_text(proposal.status, proposal.remark, locale),
        conflicts=review.conflicts,
        undoes=proposal.undoes,
        can_undo=kind.undoable and proposal.status == "applied" and not proposal.undoes,
        apply_at=proposal.apply_at,
        created_at=proposal.created_at,
        expires_at=proposal.expires_at,
        redraw=redraw,
    )


def _with_facts(review: ProposalReview) -> Proposal:
    """Its lines as they would be made today or, once it is carried out, as they were."""
    proposal = review.proposal
    facts = review.live_facts or proposal.applied_facts or {}
    if not facts:
        return proposal
    lines = (replace(line, facts={**line.facts, **facts.get(line.key, {})}) for line in proposal.change.lines)
    return replace(proposal, change=replace(proposal.change, lines=tuple(lines)))


def _source(proposal: Proposal, locale: Locale) -> str:
    if (source := proposal.source) is None or proposal.undoes:
        return ""
    parts = [
        translate(locale, _CONDITIONS.get(f"{name}:{value}") or _CONDITIONS[name], value=value)
        for name, value in source.items()
    ]
    counts = {name: f"{proposal.terms.get(name, 0):,}" for name in ("rows", "refused", "unchanged")}
    text = translate(
        locale,
        "List: {source}. Items: {rows}, left out: {refused}, unchanged: {unchanged}.",
        source=", ".join(parts) or translate(locale, "the whole catalog"),
        **counts,
    )
    if not any("file_cost" in line.facts for line in proposal.lines):
        return text
    return " ".join((text, translate(locale, "It changes prices, and no cost in the catalog.")))
