"""Approved changes and campaigns as spreadsheets. No cell can become a formula."""

from collections.abc import Iterable, Sequence

from shopclerk.catalog.store import current_translations, read_translations
from shopclerk.commerce.campaigns import read_campaigns
from shopclerk.commerce.proposals.deps import ProposalDeps
from shopclerk.commerce.proposals.types import LEFT_OUT_COLUMNS, ChangeLine, LeftOut, Proposal
from shopclerk.core.files import csv_file
from shopclerk.core.identity import Principal
from shopclerk.core.languages.translation import Locale
from shopclerk.core.money import Money

_DATES = ("starts_on", "ends_on")


async def to_upload_csv(deps: ProposalDeps, viewer: Principal) -> bytes:
    viewer.require("viewer")
    _, reviews = await deps.proposals.find(viewer, statuses=["to_upload"], limit=None)
    return change_list_csv((r.proposal, line) for r in reversed(reviews) for line in r.proposal.lines)


def change_list_csv(lines: Iterable[tuple[Proposal, ChangeLine]], reasons: Sequence[str] = ()) -> bytes:
    """For a person to work through. No platform imports it."""
    header = ["proposal", "product", "sku", "title", "variant", "field", "before", "after", *_DATES]
    rows = (
        [
            *(proposal.id, line.facts.get("product"), line.facts.get("sku"), line.title, line.label),
            *(*_change(line), *map(proposal.terms.get, _DATES), *reasons[at : at + 1]),
        ]
        for at, (proposal, line) in enumerate(lines)
    )
    return _sheet([*header, "why_by_hand"] if reasons else header, rows)


def _change(line: ChangeLine) -> tuple[str, object, object]:
    """Stock moves while a restock waits, so the level that it was drafted with must not be typed in."""
    if line.field == "stock" and None not in (line.before, line.after):
        return "units to add", None, line.after - line.before
    return line.field, line.before, line.after


def left_out_csv(left_out: Iterable[LeftOut], locale: Locale) -> bytes:
    return _sheet(LEFT_OUT_COLUMNS, (one.cells(locale) for one in left_out))


async def campaigns_csv(deps: ProposalDeps, viewer: Principal) -> bytes:
    viewer.require("viewer")
    currency = deps.settings.currency
    rows = (
        [id, c.name, c.audience, c.copy, Money(c.budget, currency).plain(), currency, c.starts_on, c.ends_on]
        for id, c in (await deps.database.read(read_campaigns)).items()
    )
    return _sheet(
        ["proposal", "name", "audience", "copy", "budget", "currency", "starts_on", "ends_on"], rows
    )


async def translations_csv(deps: ProposalDeps, viewer: Principal) -> bytes:
    """Those that customers see, for a storefront that has a translation app of its own."""
    viewer.require("viewer")
    stored = await deps.database.read(read_translations)
    products = [one.product for one in (await deps.database.read(deps.listings.get, stored)).values()]
    rows = (
        [product.id, product.variants[0].sku, product.title, language, one.title, one.description]
        for product in products
        for language, one in current_translations(
            stored[product.id], product.title, product.description
        ).items()
    )
    return _sheet(["product", "sku", "original_title", "language", "title", "description"], rows)


EXPORTS = {"to-upload": to_upload_csv, "campaigns": campaigns_csv, "translations": translations_csv}


def _sheet(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    return csv_file(header, ([*map(_cell, row)] for row in rows))


def _cell(value: object) -> str:
    if isinstance(value, dict):  # a discount code's terms
        return "; ".join(f"{name}: {one}" for name, one in value.items() if one)
    return ", ".join(value) if isinstance(value, list) else "" if value is None else str(value)
