"""Unit costs. The price floor stands on them, so a cut is limited, and a rise shows what it puts at a loss.

No customer sees a cost, so it takes effect here at once. A platform that has a place for it gets it too.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from decimal import ROUND_CEILING, Decimal
from typing import Any

from sqlalchemy import Connection

from shopclerk.catalog.store import (
    Listings,
    discounted_price,
    list_prices_at,
    set_variants,
    unfinished_promotions,
)
from shopclerk.catalog.types import Listing, break_even
from shopclerk.commerce.proposals.kinds.common import (
    ChangeRules,
    ListedVariant,
    amount_text,
    check_each,
    margin_text,
    percent_text,
    reindex,
    variant_line,
)
from shopclerk.commerce.proposals.steps import COUNTED
from shopclerk.commerce.proposals.types import ChangeLine, DisplayRow, Kind, Proposal, ProposedChange
from shopclerk.commerce.proposals.values import read_values, write_values
from shopclerk.core.batches import batches
from shopclerk.core.db import now
from shopclerk.core.errors import Refusal
from shopclerk.core.languages.translation import N_, Locale, translate
from shopclerk.core.money import Money

COST_CHANGE = "cost_change"
_KEPT = "shopclerk:cost"  # among the approved values: the costs that the platform has no place for
_LARGE_MOVE = Decimal("0.25")
_TINY_SHARE = Decimal("0.1")  # of the price, as a lost digit would make it


class CostRules(ChangeRules):
    def change(self, costs: Iterable[tuple[ListedVariant, Decimal]]) -> ProposedChange:
        lines = []
        for item, cost in costs:
            self.require_cost(cost)
            before = amount_text(item[0].costs.get(item[1].id))
            lines.append(variant_line(item, "cost", before, amount_text(self.money(cost))))
        return ProposedChange(COST_CHANGE, tuple(line for line in lines if line.before != line.after))

    def moved_by(self, item: ListedVariant, percent: Decimal) -> Decimal:
        """To the currency's digits, or to as many as the cost has."""
        if not (cost := item[0].costs.get(item[1].id)):
            raise Refusal("{item} has no cost yet.", item=item[0].product.title)
        moved = cost * (1 + percent / 100)
        return (
            moved.rounded().amount
            if cost == cost.rounded()
            else moved.amount.quantize(cost.amount.normalize())
        )

    def kinds(self) -> list[Kind]:
        return [
            Kind(
                name=COST_CHANGE,
                title=N_("Cost change"),
                undoable=True,
                by_line=True,
                stale=self._stale,
                check=self._check,
                apply=self._apply,
                row=self._row,
                live_facts=self._live_facts,
                summary=_summary,
            )
        ]

    def _stale(self, connection: Connection, proposal: Proposal) -> list[ChangeLine]:
        live = _costs(self.items(connection, proposal))
        return [line for line in proposal.lines if line.key not in live or live[line.key] != line.before]

    def _check(self, connection: Connection, proposal: Proposal, others: Sequence[Proposal]) -> None:
        """Against the highest recent cost, so that two cuts can't do what one may not."""
        highest: dict[str, Decimal] = {}
        earlier = list_prices_at(connection, (line.key for line in proposal.lines), now() - COUNTED)
        for line in (line for one in (proposal, *others) if one.kind == COST_CHANGE for line in one.lines):
            # One above the price is most likely mistyped, and must be possible to correct. But a cut to the
            # price must not make it look so.
            price = max(Decimal(line.facts["price"] or "inf"), earlier.get(line.key, Decimal(0)))
            if line.before and Decimal(line.before) <= price:
                highest[line.key] = max(Decimal(line.before), highest.get(line.key, Decimal(0)))
        share = self.settings.limits.cost_cut_percent / 100

        def check(line: ChangeLine) -> None:
            if line.key in highest and Decimal(line.after) < (lowest := highest[line.key] * (1 - share)):
                raise Refusal(
                    "The cost of {item} may fall at most {limit} in {days} days, from {reference}.",
                    item=line.name,
                    limit=percent_text(share),
                    days=COUNTED.days,
                    reference=self.shown_exactly(highest[line.key]),
                    hint=f"It can be {self.shown(self.money(lowest).rounded(ROUND_CEILING))} or more.",
                )

        check_each(proposal, check)

    def _apply(self, connection: Connection, proposal: Proposal) -> None:
        live = _costs(self.items(connection, proposal))
        # A platform that took a cost has shown it to the catalog already.
        lines = [line for line in proposal.lines if live.get(line.key, line.after) != line.after]
        costs = ((line.facts["product"], line.key, line.after and Decimal(line.after)) for line in lines)
        set_variants(connection, "cost", costs)
        keep_costs(connection, {line.key: line.after for line in lines})
        reindex(connection, proposal)

    def _live_facts(self, connection: Connection, proposal: Proposal) -> dict[str, dict[str, Any]]:
        """`lowest` is the least that a customer pays, now or in a promotion to come."""
        items = self.items(connection, proposal)
        lowest = {id: variant.priced for id, (_, variant) in items.items()}
        for offer in (one for ids in batches(items) for one in unfinished_promotions(connection, ids)):
            if (listed := items[offer.variant_id][1].priced) and (least := lowest[offer.variant_id]):
                lowest[offer.variant_id] = min(least, discounted_price(listed, offer.percent))
        return {
            id: {"price": amount_text(variant.priced), "lowest": amount_text(lowest[id])}
            for id, (_, variant) in items.items()
        }

    def _row(self, proposal: Proposal, line: ChangeLine, locale: Locale) -> DisplayRow:
        price, lowest = line.facts["price"], line.facts.get("lowest", line.facts["price"])
        old, new = (
            break_even(self.money(cost), line.facts.get("tax")) if cost else None
            for cost in (line.before, line.after)
        )
        margins = (margin_text(price, cost.amount if cost else None) or "–" for cost in (old, new))
        effects = [f"{translate(locale, 'Margin rate')} {' → '.join(margins)}"] if price else []
        floor, paid = self.floor(new), self.money(lowest) if lowest else None
        if floor and paid and paid < floor:
            short = N_("It sells for {price}, below its new floor of {floor}")
            effects.append(
                translate(locale, short, price=self.shown(paid, locale), floor=self.shown(floor, locale))
            )
        if _is_unusual(line):
            effects.append(translate(locale, "Unusual: check the figure"))
        warning = translate(locale, "Below cost") if new and paid and paid < new else ""
        costs = self.shown_exactly(line.before, locale), self.shown_exactly(line.after, locale)
        return DisplayRow(translate(locale, "Unit cost"), *costs, " · ".join(effects), warning)


def _costs(items: Mapping[str, ListedVariant]) -> dict[str, str | None]:
    return {id: amount_text(listing.costs.get(id)) for id, (listing, _) in items.items()}


def _is_unusual(line: ChangeLine) -> bool:
    if not line.after:
        return False
    if line.before and Decimal(line.before):
        return abs(Decimal(line.after) / Decimal(line.before) - 1) > _LARGE_MOVE
    return Decimal(line.after) < Decimal(line.facts["price"] or 0) * _TINY_SHARE


def _summary(proposal: Proposal, locale: Locale) -> str:
    count = sum(map(_is_unusual, proposal.lines)) if len(proposal.lines) > 1 else 0
    return translate(locale, "Unusual figures to check: {count}", count=count) if count else ""


def keep_costs(connection: Connection, costs: Mapping[str, str | None]) -> None:
    """Holds these, by variant id, against a sync that brings no cost. None lets one go."""
    for ids in batches(costs):
        write_values(connection, _KEPT, {id: costs[id] for id in ids})


def with_kept_costs(connection: Connection, listings: Sequence[Listing], currency: str) -> list[Listing]:
    """A platform's listings, with the costs that were approved here wherever it has none of its own."""
    lacking = (v.id for one in listings for v in one.product.variants if v.id not in one.costs)
    kept = {id: cost for ids in batches(lacking) for id, cost in read_values(connection, _KEPT, ids).items()}

    def filled(listing: Listing) -> Listing:
        own = {v.id: Money.of(kept[v.id], currency) for v in listing.product.variants if v.id in kept}
        return replace(listing, costs={**listing.costs, **own}) if own else listing

    return [*map(filled, listings)]


def restore_kept_costs(connection: Connection, product_ids: Iterable[str], currency: str) -> None:
    """Puts them back in the catalog, in the transaction that switches a platform's listings in."""
    stored = list(Listings(currency).get(connection, product_ids).values())
    pairs = zip(stored, with_kept_costs(connection, stored, currency), strict=True)
    lacking = ((new, id) for old, new in pairs for id in new.costs.keys() - old.costs.keys())
    set_variants(connection, "cost", ((new.product.id, id, new.costs[id].amount) for new, id in lacking))
