"""Approved changes as an import sees them: which are still in effect, and whether a listing has them."""

from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal
from typing import Any

from sqlalchemy import Connection, func, select

from shopclerk.catalog.store import Listings
from shopclerk.catalog.types import Listing, changed_specs
from shopclerk.commerce.proposals import (
    COST_CHANGE,
    LISTING_EDIT,
    NEW_PRODUCT,
    PRICE_CHANGE,
    PROMOTION,
    RESTOCK,
    STATUS_CHANGE,
    STOCK_COUNT,
    ChangeLine,
    Proposal,
    amount_text,
    listing_value,
    read_proposals,
    restock_has_arrived,
)
from shopclerk.commerce.proposals.tables import proposals
from shopclerk.connectors.product_files.types import Conflict
from shopclerk.core.money import Money
from shopclerk.core.text import one_line, shorten

_KINDS = (PRICE_CHANGE, PROMOTION, RESTOCK, STOCK_COUNT, COST_CHANGE, LISTING_EDIT, STATUS_CHANGE)
_OF_A_VARIANT = ("price", "stock", "cost", "promotion")


@dataclass(frozen=True)
class ApprovedValue:
    proposal: Proposal
    line: ChangeLine
    value: Any  # the approved value; for a restock, the stock that is left after later sales
    follows_upload: bool = False  # the storefront has had another value since the last import

    @property
    def product_id(self) -> str:
        return str(self.line.facts["product"])

    @property
    def of_a_variant(self) -> bool:
        return self.line.field in _OF_A_VARIANT

    def is_for(self, listing: Listing | None) -> bool:
        return listing is not None and (not self.of_a_variant or bool(listing.product.variant(self.line.key)))

    def is_in(self, listing: Listing | None) -> bool:
        if not listing or not self.is_for(listing):
            return False
        value = _value_in(listing, self.line)
        if self.line.field == "stock":
            return restock_has_arrived(self.line, value)
        return display_value(value) == display_value(self.value)

    def put_in(self, listing: Listing, currency: str) -> Listing:
        field, value, product = self.line.field, self.value, listing.product
        if field == "status":
            return replace(listing, status=value)
        if field == "cost":
            return replace(listing, costs={**listing.costs, self.line.key: Money.of(value, currency)})
        if self.of_a_variant:
            value = Money(Decimal(value), currency) if field == "price" and value else value
            new: dict[str, Any] = {field: value}
            value = [replace(v, **new) if v.id == self.line.key else v for v in product.variants]
            field = "variants"
        elif field.startswith("spec:"):
            field, value = "specs", changed_specs(product.specs, {field.removeprefix("spec:"): value})
        changed: dict[str, Any] = {field: tuple(value) if isinstance(value, list) else value}
        return replace(listing, product=replace(product, **changed))

    def conflict(self, listing: Listing | None) -> Conflict:
        in_file = display_value(_value_in(listing, self.line)) if listing and self.is_for(listing) else None
        return Conflict(
            proposal=self.proposal.id,
            item=self.line.name,
            field=self.line.field.removeprefix("spec:"),
            approved=shorten(display_value(self.value), 80),
            in_file=in_file and shorten(in_file, 80),
        )


def approved_lines(connection: Connection, *statuses: str) -> list[ApprovedValue]:
    """Oldest first."""
    found = read_proposals(connection, proposals.c.status.in_(statuses), proposals.c.kind.in_(_KINDS))
    found.sort(key=lambda proposal: proposal.updated_at)
    return [ApprovedValue(proposal, line, line.after) for proposal in found for line in proposal.lines]


def last_applied(connection: Connection) -> object:
    """A value that changes whenever a change to the catalog is applied or undone."""
    done = proposals.c.status.in_(("applied", "undone")), proposals.c.kind.in_((*_KINDS, NEW_PRODUCT))
    query = select(func.count(), func.max(proposals.c.updated_at)).where(*done)
    return tuple(connection.execute(query).one())


def applied_values(
    connection: Connection, listings: Listings, last_import: datetime | None
) -> list[ApprovedValue]:
    """The applied values that the catalog still has. Promotions aren't among them: they outlast an import."""
    applied = (each for each in approved_lines(connection, "applied") if each.line.field != "promotion")
    latest = {(each.line.key, each.line.field): each for each in applied}.values()
    live, found = listings.get(connection, (each.product_id for each in latest)), []
    for each in (each for each in latest if each.is_in(live.get(each.product_id))):
        value = _value_in(live[each.product_id], each.line)
        imported_since = last_import and last_import > each.proposal.updated_at
        if each.line.field in ("cost", "stock") and each.value is None:  # an undo: a file may give one
            continue
        if not (each.line.field == "stock" and imported_since and value != each.value):
            found.append(replace(each, value=value))
    return found


def _value_in(listing: Listing, line: ChangeLine) -> Any:
    if line.field == "cost":
        return amount_text(listing.costs.get(line.key))
    if line.field in _OF_A_VARIANT:
        variant = listing.product.variant(line.key)
        return variant and (variant.stock if line.field == "stock" else amount_text(variant.price))
    return listing_value(listing, line.field)


def display_value(value: Any) -> str:
    """Text on one line, since a file may not keep a description's blank lines."""
    return one_line(
        ", ".join(value) if isinstance(value, list | tuple) else "" if value is None else str(value)
    )
