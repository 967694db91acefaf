"""What the kinds share: the live catalog, and ways of writing a line."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from sqlalchemy import Connection

from shopclerk.catalog.store import Listings, record_edit
from shopclerk.catalog.types import Listing, Variant
from shopclerk.commerce.proposals.types import ChangeLine, Proposal
from shopclerk.core.db import AMOUNT_DIGITS, LARGEST_AMOUNT, now
from shopclerk.core.errors import Refusal
from shopclerk.core.languages.translation import Locale
from shopclerk.core.money import Money
from shopclerk.core.settings import Settings

ListedVariant = tuple[Listing, Variant]


class LimitBreach(Refusal):
    """Its message is the first line's refusal. `by_key` has that of every line that breaks a limit."""

    def __init__(self, by_key: dict[str, Refusal]) -> None:
        first = next(iter(by_key.values()))
        super().__init__(first.template, hint=first.hint, **first.values)
        self.by_key = by_key


def check_each(proposal: Proposal, check: Callable[[ChangeLine], None]) -> None:
    refusals: dict[str, Refusal] = {}
    for line in proposal.lines:
        try:
            check(line)
        except Refusal as refusal:
            refusals.setdefault(line.key, refusal)
    if refusals:
        raise LimitBreach(refusals)


@dataclass(frozen=True)
class ChangeRules:
    """The base of each subject's rules."""

    settings: Settings
    listings: Listings

    def items(self, connection: Connection, proposal: Proposal) -> dict[str, ListedVariant]:
        return self.listings.of_variants(connection, (line.key for line in proposal.lines))

    def lines_where(
        self, connection: Connection, proposal: Proposal, holds: Callable[[ChangeLine, Variant], bool]
    ) -> list[ChangeLine]:
        """The lines for which `holds` is true of the live variant, and those whose variant is gone."""
        items = self.items(connection, proposal)
        return [line for line in proposal.lines if line.key not in items or holds(line, items[line.key][1])]

    def money(self, amount: Decimal | str) -> Money:
        return Money.of(amount, self.settings.currency)

    def floor(self, cost: Money | None) -> Money | None:
        return self.settings.limits.floor(cost)

    def shown(self, amount: Money | Decimal | str | None, locale: Locale | None = None) -> str:
        if amount is None:
            return "–"
        money = amount if isinstance(amount, Money) else self.money(amount)
        return money.format(locale or self.settings.locale)

    def require_digits(self, amount: Decimal) -> None:
        if self.money(amount).rounded().amount != amount:
            currency = self.settings.currency
            raise Refusal(
                "{amount} has more decimals than {currency} allows.", amount=amount, currency=currency
            )

    def require_cost(self, cost: Decimal) -> None:
        if not 0 < cost < LARGEST_AMOUNT or cost != round(cost, AMOUNT_DIGITS):
            raise Refusal("A cost is more than zero, with at most {digits} decimals.", digits=AMOUNT_DIGITS)

    def shown_exactly(self, cost: Decimal | str | None, locale: Locale | None = None) -> str:
        """A cost may be finer than the currency's coins."""
        if cost is None or (money := self.money(cost)).rounded() == money:
            return self.shown(cost, locale)
        return f"{money.exact()} {money.currency}"

    def require_dates(
        self, starts_on: date, ends_on: date, *, new: bool, apply_at: datetime | None = None
    ) -> None:
        """A proposal that waited past its first day can still be approved for the rest."""
        today = now().astimezone(self.settings.zone).date()
        if ends_on < starts_on:
            raise Refusal("It would end on {end}, before it starts on {start}.", start=starts_on, end=ends_on)
        if (day := starts_on if new else ends_on) < today:
            raise Refusal("{day} is in the past. Today is {today}.", day=day, today=today)
        if apply_at and (day := apply_at.astimezone(self.settings.zone).date()) > ends_on:
            raise Refusal("It would be applied on {day}, after its last day, {end}.", day=day, end=ends_on)
        if (ends_on - today).days > 730:
            raise Refusal("It must end within two years.")


def cost_facts(listing: Listing, variant_id: str) -> dict[str, str | None]:
    tax = listing.tax_percents.get(variant_id)
    return {"cost": amount_text(listing.costs.get(variant_id))} | ({"tax": f"{tax:f}"} if tax else {})


def variant_line(item: ListedVariant, field: str, before: Any, after: Any) -> ChangeLine:
    listing, variant = item
    facts = {
        "product": listing.product.id,
        "sku": variant.sku,
        "price": amount_text(variant.price),
        **cost_facts(listing, variant.id),
    }
    return ChangeLine(
        key=variant.id,
        field=field,
        before=before,
        after=after,
        title=listing.product.title,
        label=variant.label,
        facts=facts,
    )


def amount_text(money: Money | None) -> str | None:
    return money.exact() if money else None


def percent_text(share: Decimal) -> str:
    return f"{share * 100:.1f}".removesuffix(".0") + "%"


def margin_text(price: Decimal | str | None, cost: Decimal | str | None) -> str:
    return (
        percent_text(1 - Decimal(cost) / Decimal(price))
        if cost is not None and price and Decimal(price)
        else ""
    )


def reindex(connection: Connection, proposal: Proposal) -> None:
    record_edit(connection, sorted({line.facts["product"] for line in proposal.lines}))
