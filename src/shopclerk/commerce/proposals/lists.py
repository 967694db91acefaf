"""One proposal for a whole list of items, of any kind.

An item that can't be changed, or whose change breaks a limit, is left out with its reason. The rest go ahead.
"""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from shopclerk.catalog.types import Listing, Variant
from shopclerk.commerce.proposals.kinds.common import LimitBreach, ListedVariant
from shopclerk.commerce.proposals.rows import digest_of
from shopclerk.commerce.proposals.service import Proposals
from shopclerk.commerce.proposals.types import LeftOut, Proposal, ProposedChange
from shopclerk.core.errors import Refusal
from shopclerk.core.identity import Principal


@dataclass(frozen=True)
class ListEntry:
    listing: Listing
    variant: Variant  # in a list of products, the product's first that was chosen
    row: int | None = None  # of the table that named it, counted as a spreadsheet does
    cells: Mapping[str, str] = field(default_factory=dict)  # that row, by column name in lower case
    value: str | None = None  # its cell in the column of new values, if the list has one
    whole: bool = True  # in a list of products: whether all of its variants were chosen
    shares_row: bool = False  # its row names a product with several variants

    @property
    def item(self) -> ListedVariant:
        return self.listing, self.variant

    def require_one_variant(self) -> None:
        """For a quantity, which a row for a whole product would give to each variant."""
        if self.shares_row:
            raise Refusal(
                "{item} has several variants. Say how many of each.", item=self.listing.product.title
            )

    def left_out(self, why: Refusal) -> LeftOut:
        names = {"sku": self.variant.sku, "title": self.listing.product.title, "label": self.variant.label}
        return LeftOut.because(why, row=self.row, value=self.value or "", **names)


@dataclass(frozen=True)
class ItemList:
    entries: Sequence[ListEntry]
    source: Mapping[str, str]  # how it was chosen, for the approver
    left_out: Sequence[LeftOut] = ()  # what was named, and is no usable entry

    @property
    def listings(self) -> list[Listing]:
        return [*{entry.listing.product.id: entry.listing for entry in self.entries}.values()]


@dataclass(frozen=True)
class ListOutcome:
    proposal: Proposal | None  # None if every item was left out, or would not change
    total: int
    unchanged: int
    left_out: Sequence[LeftOut]

    @property
    def proposed(self) -> int:
        return self.total - self.unchanged - len(self.left_out)


DraftEntry = Callable[[ListEntry], ProposedChange]  # raises `Refusal` to leave the entry out


async def propose_list(
    proposals: Proposals,
    asker: Principal,
    items: ItemList,
    draft: DraftEntry,
    reason: str,
    *,
    conversation_id: str = "",
    apply_at: datetime | None = None,
    store: bool = True,
) -> ListOutcome:
    asker.require("editor")
    drafts, left_out = await asyncio.to_thread(_draft_each, items, draft)
    total = len(items.entries) + len(items.left_out)
    unchanged, digest = total - len(drafts) - len(left_out), ""
    while drafts:
        first = drafts[0][1]
        terms = {"list": dict(items.source), "rows": total, "refused": len(left_out), "unchanged": unchanged}
        lines = tuple(line for _, change in drafts for line in change.lines)
        whole = ProposedChange(first.kind, lines, first.terms | terms)
        digest = digest or digest_of(whole, apply_at)  # the same request, whatever the limits leave of it
        try:
            proposal = await proposals.propose(
                asker,
                whole,
                reason,
                conversation_id=conversation_id,
                apply_at=apply_at,
                left_out=_by_row(left_out),
                digest=digest,
                store=store,
            )
        except LimitBreach as breach:
            judged = [(entry, change, breach.by_key.get(change.lines[0].key)) for entry, change in drafts]
            left_out += [entry.left_out(why) for entry, _, why in judged if why]
            drafts = [(entry, change) for entry, change, why in judged if not why]
            if len(drafts) == len(judged):
                raise
        else:
            if not store:
                return ListOutcome(proposal, total, unchanged, _by_row(left_out))
            stored = await proposals.left_out(asker, proposal.id) if proposal.terms["refused"] else []
            return ListOutcome(proposal, total, unchanged, stored)
    return ListOutcome(None, total, unchanged, _by_row(left_out))


def _by_row(left_out: Sequence[LeftOut]) -> list[LeftOut]:
    return sorted(left_out, key=lambda one: one.row or 0)


def _draft_each(
    items: ItemList, draft: DraftEntry
) -> tuple[list[tuple[ListEntry, ProposedChange]], list[LeftOut]]:
    drafts, left_out = [], list(items.left_out)
    for entry in items.entries:
        try:
            if (change := draft(entry)).lines:
                drafts.append((entry, change))
        except Refusal as refusal:
            left_out.append(entry.left_out(refusal))
    return drafts, left_out
