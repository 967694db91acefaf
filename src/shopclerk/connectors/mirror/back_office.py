"""Approved changes to the catalog, made on the platform: read, write what is missing, and read back.

Only what is read back reaches the mirror, and only that counts as done.
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from decimal import Decimal
from typing import Any

from sqlalchemy import Connection

from shopclerk.catalog.store import Listings, discounted_price
from shopclerk.commerce.proposals import (
    COST_CHANGE,
    DISCOUNT_CODE,
    NO_PLACE,
    PROMOTION,
    TRANSLATION,
    BackOffice,
    ChangeLine,
    Edit,
    Kind,
    PromotionTerms,
    Proposal,
    RemoteApply,
    Write,
    WriteAttempt,
    amount_text,
    is_same_value,
    listing_value,
    promotion_period,
)
from shopclerk.connectors.mirror.calls import with_deadline
from shopclerk.connectors.mirror.mirror import Mirror
from shopclerk.core.errors import Declined
from shopclerk.core.languages.translation import translate
from shopclerk.core.money import Money, smallest_unit
from shopclerk.core.settings import Settings

_READ_SECONDS = 20
_GONE = object()


@dataclass(frozen=True)
class PlatformChanges:
    settings: Settings
    mirror: Mirror
    back_office: BackOffice | None

    def adapt(self, kind: Kind) -> Kind:
        """Makes a storefront kind write to the platform only. The catalog gets the change by sync."""
        declared = self.back_office and kind.name in self.back_office.kinds
        send = self._send_translations if kind.name == TRANSLATION else self._send
        remote = RemoteApply(refresh=self._refresh, intend=self._intend, send=send)
        if kind.name in (COST_CHANGE, TRANSLATION):  # we keep these too, as a platform may not
            return replace(kind, remote=remote if declared else None)
        if not kind.on_storefront or kind.name == DISCOUNT_CODE:  # no sync brings codes back
            return kind
        return replace(kind, apply=lambda connection, proposal: None, remote=remote if declared else None)

    async def _refresh(self, proposal: Proposal) -> None:
        ids = [line.facts["product"] for line in proposal.lines]
        await with_deadline(_READ_SECONDS + len(ids) / 10, self.mirror.refresh(ids))

    def _intend(self, connection: Connection, proposal: Proposal) -> list[dict[str, Any]]:
        items = Listings(self.settings.currency).of_variants(connection, (i.key for i in proposal.lines))

        def edit(number: int, line: ChangeLine) -> Edit:
            before, after = line.before, line.after
            if line.field == "stock":
                before = items[line.key][1].stock or 0
                after = before + line.after - line.before
            elif proposal.kind == TRANSLATION:
                before, after = (one and one["text"] for one in (before, after))
            elif line.field == "promotion":
                listed = Money.of(line.facts["price"], self.settings.currency)
                before, after = (
                    off and amount_text(discounted_price(listed, Decimal(off))) for off in (before, after)
                )
            return Edit(
                number=number,
                product_id=line.facts["product"],
                variant_id=line.key if "sku" in line.facts else "",
                field=line.field,
                before=before,
                after=after,
                list_price=line.facts.get("price"),
                percent_off=line.after if line.field == "promotion" else None,
            )

        return [asdict(edit(*numbered)) for numbered in zip(proposal.numbers, proposal.lines, strict=True)]

    async def _send(self, attempt: WriteAttempt) -> Mapping[int, str]:
        proposal, locale = attempt.proposal, self.settings.locale
        edits = [Edit(**stored) for stored in attempt.intent]
        live = await self._live(proposal, edits)
        looks_made = {edit.number for edit in edits if attempt.again and _is_made(edit, live[edit.number])}
        # A return raises stock too, so of any other count only the connector can tell. It is safe to repeat.
        todo = [
            edit
            for edit in edits
            if edit.number not in looks_made
            or (edit.field == "stock" and (live[edit.number] != edit.after or edit.after < edit.before))
        ]
        problems = {
            edit.number: translate(locale, "It has changed on the platform.")
            for edit in todo
            if _is_overtaken(edit, live[edit.number])
        }
        if not (todo := [edit for edit in todo if edit.number not in problems]):
            return problems
        declined = await self._write(attempt, todo)
        live = await self._live(proposal, todo)
        for edit in todo:
            if edit.field == "stock":  # it sells meanwhile, so it need only have moved
                made = edit.number not in declined and (attempt.again or live[edit.number] != edit.before)
                made |= edit.number in looks_made  # a compare-and-set declines its own repeat
            else:
                made = _is_made(edit, live[edit.number]) or declined.get(edit.number) == NO_PLACE
            if not made:
                unshown = translate(locale, "The platform accepted it, but doesn't show it.")
                problems[edit.number] = declined.get(edit.number) or unshown
        return problems

    async def _send_translations(self, attempt: WriteAttempt) -> Mapping[int, str]:
        declined = await self._write(attempt, [Edit(**stored) for stored in attempt.intent])
        return {number: reason for number, reason in declined.items() if reason != NO_PLACE}

    async def _write(self, attempt: WriteAttempt, edits: list[Edit]) -> Mapping[int, str]:
        proposal, terms = attempt.proposal, None
        if proposal.kind == PROMOTION:
            starts_at, ends_at = promotion_period(proposal, self.settings.zone)
            terms = PromotionTerms(
                id=_sale_id(proposal), name=proposal.terms["name"], starts_at=starts_at, ends_at=ends_at
            )
        write = Write(
            key=proposal.id,
            kind=proposal.kind,
            edits=tuple(edits),
            promotion=terms,
            notes=attempt.notes,
            note=attempt.note,
        )
        assert self.back_office
        try:
            return await self.back_office.write(write)
        except Declined as error:
            return {edit.number: error.reason for edit in edits}

    async def _live(self, proposal: Proposal, edits: list[Edit]) -> dict[int, Any]:
        batch = await self.mirror.refresh(edit.product_id for edit in edits)
        listings = {listing.product.id: listing for listing in batch.items}
        on_sale = {sale.variant_id: sale.price for sale in batch.sales if sale.id == _sale_id(proposal)}

        def value(edit: Edit) -> Any:
            if edit.field == "promotion" and (edit.after is None or edit.variant_id in on_sale):
                price = on_sale.get(edit.variant_id)
                # A platform that takes the percentage itself may round up where we round down.
                above = price.amount - Decimal(edit.after) if price and edit.after else None
                return edit.after if above == smallest_unit(self.settings.currency) else amount_text(price)
            if not (listing := listings.get(edit.product_id)):
                return _GONE
            if not edit.variant_id:
                return listing_value(listing, edit.field)
            if not (variant := listing.product.variant(edit.variant_id)):
                return _GONE
            if edit.field == "promotion":  # not in it yet; it was worked out from the list price
                return None if amount_text(variant.price) == edit.list_price else _GONE
            if edit.field == "stock":
                return _GONE if variant.stock is None else variant.stock
            return amount_text(listing.costs.get(variant.id) if edit.field == "cost" else variant.price)

        return {edit.number: value(edit) for edit in edits}


def _sale_id(proposal: Proposal) -> str:
    return proposal.undoes or proposal.id


def _is_made(edit: Edit, live: Any) -> bool:
    if live is _GONE:
        return False
    if edit.field == "stock" and edit.after > edit.before:  # sales only lower it
        return bool(live > edit.before)
    return is_same_value(live, edit.after)


def _is_overtaken(edit: Edit, live: Any) -> bool:
    """Whether someone else has changed the value. For stock, the connector's compare-and-set decides."""
    if live is _GONE:
        return True
    if edit.field == "stock" or (edit.field == "promotion" and edit.after is None):
        return False
    if edit.field == "cost" and live is None:  # the one that it replaces is kept here alone
        return False
    return not is_same_value(live, edit.before) and not is_same_value(live, edit.after)
