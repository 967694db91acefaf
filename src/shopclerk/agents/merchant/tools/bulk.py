"""What a proposing tool does with a `Selection`: one proposal, and a report of what it left out."""

from dataclasses import replace
from datetime import datetime
from decimal import Decimal

from shopclerk.agents.merchant.cards import TableCard
from shopclerk.agents.merchant.deps import MerchantContext
from shopclerk.agents.merchant.selection import Selection, resolve
from shopclerk.agents.merchant.tools.files import files_of
from shopclerk.agents.merchant.tools.showing import in_shop_time, shown
from shopclerk.agents.sandbox.sheets import Sheet, number_in
from shopclerk.commerce.proposals import (
    LEFT_OUT_COLUMNS,
    DraftEntry,
    ItemList,
    ListEntry,
    ListOutcome,
    ProposalCard,
    propose_list,
)
from shopclerk.core.errors import Refusal
from shopclerk.core.text import shorten
from shopclerk.engine.fence import fence, fit_records, record
from shopclerk.engine.tools import ToolResult

_LONGEST_DRAFT = 500  # items. Checking more of them twice would hold up the proposal itself


async def propose_each(
    ctx: MerchantContext,
    selection: Selection,
    draft: DraftEntry,
    reason: str,
    apply_at: datetime | None = None,
    *,
    per_product: bool = False,
) -> ToolResult:
    ctx.principal.require("editor")
    items = await resolve(ctx, selection, per_product=per_product)
    return await propose_items(ctx, items, draft, reason, apply_at)


async def propose_items(
    ctx: MerchantContext, items: ItemList, draft: DraftEntry, reason: str, apply_at: datetime | None = None
) -> ToolResult:
    if ctx.drafting and len(items.entries) > _LONGEST_DRAFT:
        return ToolResult("")
    outcome = await propose_list(
        ctx.deps.proposals,
        ctx.principal,
        items,
        draft,
        reason,
        conversation_id=ctx.conversation_id,
        apply_at=in_shop_time(ctx, apply_at),
        store=not ctx.drafting,
    )
    result = ToolResult("Nothing was proposed.", complete=False)
    if outcome.proposal:
        result = await shown(ctx, outcome.proposal)
    if ctx.drafting:
        return result
    text = (
        f"{result.text}\nOf {outcome.total} items, {outcome.proposed} are proposed, "
        f"{len(outcome.left_out)} were left out and {outcome.unchanged} would change nothing."
    )
    result = replace(result, text=text)
    if any(isinstance(card, ProposalCard) and card.warnings for card in result.cards):
        result = replace(result, text=f"{text}\nSay that some would sell below cost.", complete=False)
    return await _with_left_out(ctx, result, outcome) if outcome.left_out else result


def require_either(named: object, selection: Selection | None) -> None:
    """`named` is the tool's list of handles."""
    if bool(named) == (selection is not None):
        raise Refusal("Give either handles or a selection.")


def require_one_way(*ways: Decimal | int | str | None) -> None:
    if sum(way is not None for way in ways) != 1:
        raise Refusal("Give either one value for all, or a column of values.")


def new_value(entry: ListEntry) -> str:
    if not entry.value:
        raise Refusal("The new value is blank.")
    return entry.value


def number_of(cell: str) -> Decimal:
    if (number := number_in(cell)) is None or abs(number) >= 10**12:
        raise Refusal("“{value}” is not a number. Write it like 1250 or 12.50.", value=shorten(cell, 30))
    return number


def whole_number_of(cell: str) -> int:
    if (number := number_of(cell)) != int(number):
        raise Refusal("“{value}” is not a whole number.", value=number)
    return int(number)


async def _with_left_out(ctx: MerchantContext, result: ToolResult, outcome: ListOutcome) -> ToolResult:
    left_out = outcome.left_out
    why = [
        record(one.row and f"row {one.row}", shorten(one.sku or one.title, 40), one.reason("en"), one.hint)
        for one in left_out[:50]
    ]
    first, causes = fit_records(why, 1500), len({one.template for one in left_out})
    some = f", for the first {len(first)} (kinds of cause among all: {causes})"
    result = replace(result, text=f"{result.text}\nWhy{some * (len(first) < len(left_out))}:\n{fence(first)}")
    if outcome.proposal and result.complete:  # the model wrote its message before it knew of these
        counts = {"proposed": outcome.proposed, "total": outcome.total, "count": len(left_out)}
        said = ctx.translate(
            "Proposed for {proposed} of {total} items. Left out, each with its reason: {count}.", **counts
        )
        result = replace(result, copy=said)
    sheet = Sheet(list(LEFT_OUT_COLUMNS), [one.cells(ctx.locale) for one in left_out])
    path = f"left-out-{outcome.proposal.id}.csv" if outcome.proposal else "left-out.csv"
    try:
        async with files_of(ctx) as folder:
            file = await folder.write_table(path, sheet)
    except Refusal as quota:  # the proposal is stored all the same
        return replace(result, text=f"{result.text}\nThey could not be saved. {quota}")
    card = TableCard.of(ctx.translate("Left out"), ctx.entry, file, sheet)
    text = f"{result.text}\nThe user has a card with them. All are in:\n{fence([file.line()])}"
    return replace(result, text=text, cards=[*result.cards, card])
