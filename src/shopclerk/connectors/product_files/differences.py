"""What an import changes, by name, for the person who checks it and for the audit trail."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import fields
from decimal import Decimal
from typing import get_args

from sqlalchemy import Connection

from shopclerk.catalog.store import Promotion, discounted_price
from shopclerk.catalog.types import Listing, Product, Variant, cheapest_variant
from shopclerk.commerce.proposals import record_change
from shopclerk.connectors.product_files.formats.common import DatedSale
from shopclerk.connectors.product_files.merging import MergedListing
from shopclerk.connectors.product_files.types import MOST_LISTED, Difference, DifferenceKind, ImportReport
from shopclerk.core.identity import Principal
from shopclerk.core.languages.translation import N_, Locale, translate
from shopclerk.core.money import Money
from shopclerk.core.settings import Settings
from shopclerk.core.text import shorten

DIFFERENCE_TITLES: Mapping[DifferenceKind, str] = {
    "price": N_("Price"),
    "sale_price": N_("Sale price"),
    "removed": N_("Removed from the shop"),
    "status": N_("Status"),
    "cost": N_("Cost (never shown)"),
    "compare_at": N_("Former price"),
    "stock": N_("Stock"),
    "title": N_("Product name"),
    "details": N_("Other details"),
    "supplier": N_("Supplier"),
    "lead_days": N_("Lead time in days"),
    "on_order": N_("On order"),
    "added": N_("New products"),
}
_AMOUNTS = ("price", "sale_price", "cost", "compare_at", "added")
_WORDS = {
    "active": N_("Shown to customers"),
    "draft": N_("Draft"),
    "archived": N_("Archived"),
    "in_stock": N_("In stock"),
    "sold_out": N_("Out of stock"),
    "backorder": N_("On backorder"),
    "unknown": N_("Not counted"),
    "not_for_sale": N_("Not for sale"),
}
_DETAILS = [each.name for each in fields(Product) if each.name not in ("id", "title", "variants")]
_BOUNDLESS = Decimal("Infinity")


class Differences:
    """Counts them all, and keeps the largest of each kind. A slip of a decimal point so comes first."""

    def __init__(self) -> None:
        self.counts = Counter[DifferenceKind]()
        self._largest: defaultdict[str, list[tuple[Decimal, int, Difference]]] = defaultdict(list)

    def listed(self) -> list[Difference]:
        heaps = (self._largest[kind] for kind in get_args(DifferenceKind))
        return [each for heap in heaps for *_, each in sorted(heap, reverse=True)]

    def add(
        self, kind: DifferenceKind, item: str, old: str = "", new: str = "", size: Decimal = Decimal(0)
    ) -> None:
        self.counts[kind] += 1
        heap = self._largest[kind]
        if len(heap) < MOST_LISTED or size > heap[0][0]:
            entry = size, -self.counts[kind], Difference(kind=kind, item=shorten(item, 120), old=old, new=new)
            (heapq.heappush if len(heap) < MOST_LISTED else heapq.heapreplace)(heap, entry)

    def add_product(self, product: Product) -> None:
        is_listed = self.counts["added"] < MOST_LISTED
        price = cheapest_variant(product.variants).priced if is_listed else None
        self.add("added", product.title, new=_plain(price))

    def compare(
        self, merged: MergedListing, had_sales: Mapping[str, Promotion], sales: Mapping[str, DatedSale]
    ) -> None:
        old, new = merged.old, merged.new
        if not old or (old == new and not had_sales and not sales):
            return
        before, title = {variant.id: variant for variant in old.product.variants}, old.product.title
        for variant in new.product.variants:
            if was := before.pop(merged.renamed.get(variant.id, variant.id), None):
                name = _name(title, was)
                self._compare_variant(name, old, was, new, variant)
                had, sale = had_sales.get(was.id), sales.get(variant.id)
                if had or sale:
                    paid = was.priced and discounted_price(was.priced, had.percent if had else None)
                    self._amount("sale_price", name, paid, sale.price if sale else variant.priced)
            else:  # its price is new, and ranks by how far it is from those that the product had
                price, usual = variant.priced, cheapest_variant(old.product.variants).priced
                self.add("price", _name(title, variant), "", _plain(price), _ratio(usual, price))
        for variant in before.values():
            self.add("removed", _name(title, variant))
        if old.status != new.status:
            self.add("status", title, old.status, new.status)
        if title != new.product.title:
            self.add("title", title, shorten(title, 120), shorten(new.product.title, 120))
        if any(getattr(old.product, name) != getattr(new.product, name) for name in _DETAILS):
            self.add("details", title)

    def _compare_variant(self, name: str, old: Listing, was: Variant, new: Listing, variant: Variant) -> None:
        self._amount("price", name, was.priced, variant.priced)
        self._amount("compare_at", name, was.compare_at, variant.compare_at)
        self._amount("cost", name, old.costs.get(was.id), new.costs.get(variant.id))
        if _stock(was) != _stock(variant):
            moved = Decimal(abs((variant.stock or 0) - (was.stock or 0)))
            self.add("stock", name, _stock(was), _stock(variant), moved)

    def _amount(self, kind: DifferenceKind, name: str, old: Money | None, new: Money | None) -> None:
        if old != new:
            self.add(kind, name, _plain(old), _plain(new), _ratio(old, new))


def _plain(amount: Money | None) -> str:
    return amount.plain() if amount else ""


def _ratio(old: Money | None, new: Money | None) -> Decimal:
    low, high = sorted(each.amount if each else Decimal(0) for each in (old, new))
    return high / low if low > 0 else _BOUNDLESS if old else Decimal(0)


def _name(title: str, variant: Variant) -> str:
    return f"{title} ({variant.label})" if variant.label else title


def _stock(variant: Variant) -> str:
    if not variant.for_sale:
        return "not_for_sale"
    if variant.stock is None:
        return "in_stock" if variant.said_in_stock else "unknown"
    return f"{variant.stock:,}" if variant.stock > 0 else "backorder" if variant.backorder else "sold_out"


def difference_values(each: Difference, currency: str, locale: Locale) -> tuple[str, ...]:
    """The old value and the new, as far as it has them, for people to read."""

    def said(value: str) -> str:
        if each.kind in _AMOUNTS:
            return Money.of(value, currency).format(locale) if value else "–"
        is_worded = each.kind in ("status", "stock")
        return translate.text(locale, _WORDS.get(value, value)) if is_worded else value or "–"

    if each.kind == "added":
        return (said(each.new),)
    return (said(each.old), said(each.new)) if each.old or each.new else ()


def record_import(
    connection: Connection, settings: Settings, by: Principal, file: str, report: ImportReport
) -> None:
    """The first line of the entry sums it up, and the others are the changes."""
    if report.differences:
        remark = "\n".join(_remark(settings, file, report))
        record_change(connection, "import", "imported", by, remark)


def _remark(settings: Settings, file: str, report: ImportReport) -> Iterator[str]:
    locale, total = settings.locale, sum(report.difference_counts.values())
    counts = {"added": f"{len(report.added):,}", "changes": f"{total - len(report.added):,}"}
    yield translate(locale, "{file}. New products: {added}. Changes: {changes}.", file=file, **counts)
    for each in report.differences:
        values = " → ".join(difference_values(each, settings.currency, locale))
        what = translate.text(locale, DIFFERENCE_TITLES[each.kind])
        yield f"{each.item} · {what}" + (values and f": {values}")
    if more := total - len(report.differences):
        yield translate(locale, "Others that are not listed: {count}", count=f"{more:,}")
