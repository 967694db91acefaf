"""Price changes and promotions. Each is checked together with all that wait or run on the same variants."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta, tzinfo
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from typing import Any

from sqlalchemy import Connection

from shopclerk.catalog.store import (
    Promotion,
    SalesKeep,
    add_promotions,
    discounted_price,
    percent_off,
    remove_promotions,
    set_variants,
    unfinished_promotions,
)
from shopclerk.catalog.types import Variant, break_even
from shopclerk.commerce.proposals.kinds.common import (
    ListedVariant,
    amount_text,
    check_each,
    cost_facts,
    margin_text,
    percent_text,
    reindex,
    variant_line,
)
from shopclerk.commerce.proposals.kinds.price_limits import PriceLimits
from shopclerk.commerce.proposals.kinds.price_rule import PriceRule
from shopclerk.commerce.proposals.kinds.totals import PricedUnits, price_totals
from shopclerk.commerce.proposals.promotions import days_text
from shopclerk.commerce.proposals.remarks import ONE_BELOW_FLOOR, SOME_BELOW_FLOOR
from shopclerk.commerce.proposals.rows import read_overlaps
from shopclerk.commerce.proposals.tables import proposals
from shopclerk.commerce.proposals.types import (
    APPROVED,
    BelowFloor,
    ChangeLine,
    DisplayRow,
    Kind,
    Phase,
    Proposal,
    ProposedChange,
    Total,
)
from shopclerk.core.db import now
from shopclerk.core.errors import Refusal
from shopclerk.core.languages.translation import N_, Locale, translate
from shopclerk.core.money import Money

PRICE_CHANGE, PROMOTION = "price_change", "promotion"
_Price = Decimal | str | None


@dataclass(frozen=True)
class PriceRules(PriceLimits):
    sales_keep: SalesKeep = "percent"

    def change(self, prices: Iterable[tuple[ListedVariant, Decimal]]) -> ProposedChange:
        lines = []
        for item, amount in prices:
            self.require_digits(amount)
            if amount <= 0:
                raise Refusal("A price must be more than zero.")
            lines.append(
                variant_line(item, "price", amount_text(item[1].price), amount_text(self.money(amount)))
            )
        return ProposedChange(PRICE_CHANGE, tuple(line for line in lines if line.before != line.after))

    def moved_by(self, item: ListedVariant, change: Decimal) -> Decimal:
        """The price after a change in percent. At the limit it is rounded inwards, so 20% off is allowed."""
        if not (price := item[1].priced):
            raise Refusal("{item} has no price to take a percentage of.", item=item[0].product.title)
        exact = price * (1 + change / 100)
        if abs(change) == self.settings.limits.price_move_percent:
            return exact.rounded(ROUND_CEILING if change < 0 else ROUND_FLOOR).amount
        return exact.rounded().amount

    def by_rule(self, item: ListedVariant, rule: PriceRule) -> ProposedChange:
        listing, variant = item
        current = variant.priced.amount if variant.priced else None
        if rule.price is not None:
            price = rule.price
        elif rule.margin is not None:
            if not (cost := listing.break_even(variant.id)) or not cost.amount:
                raise Refusal("{item} has no cost to take a margin on.", item=listing.product.title)
            price = self.money(cost.amount / (1 - rule.margin / 100)).rounded(ROUND_CEILING).amount
        else:
            price = self.moved_by(item, rule.percent or Decimal(0)) + (rule.amount or 0)
        return self.change([(item, rule.with_ending(price, current) if price > 0 else price)])

    def promotion(
        self, items: Iterable[ListedVariant], off: Decimal, name: str, starts_on: date, ends_on: date
    ) -> ProposedChange:
        self.require_dates(starts_on, ends_on, new=True)
        if not 0 < off < 100 or off != round(off, 2):
            raise Refusal("A discount must be between 0 and 100 percent, with at most two decimals.")
        lines = tuple(
            variant_line(item, "promotion", None, f"{off.normalize():f}") for item in items if item[1].priced
        )
        terms = {"name": name, "starts_on": str(starts_on), "ends_on": str(ends_on)}
        return ProposedChange(PROMOTION, lines, terms)

    def promotion_of(
        self, off: Decimal, name: str, starts_on: date, ends_on: date
    ) -> Callable[[ListedVariant], ProposedChange]:
        """For a list's items, one at a time. Terms that would fail for all of them are refused at once."""
        self.promotion([], off, name, starts_on, ends_on)

        def draft(item: ListedVariant) -> ProposedChange:
            if item[0].status != "active" or not item[1].priced:
                raise Refusal("It is not on sale.")
            return self.promotion([item], off, name, starts_on, ends_on)

        return draft

    def kinds(self) -> list[Kind]:
        return [
            Kind(
                name=PRICE_CHANGE,
                title=N_("Price change"),
                on_storefront=True,
                undoable=True,
                by_line=True,
                stale=lambda c, p: self._not_priced_at(c, p, lambda line: line.before),
                uploaded=lambda c, p: not self._not_priced_at(c, p, lambda line: line.after),
                check=self._check,
                below_floor=self._below_floor,
                apply=self._set_prices,
                row=self._price_row,
                live_facts=self._live_facts,
                summary=_range_of_moves,
                totals=self._totals,
            ),
            Kind(
                name=PROMOTION,
                title="Promotion",
                on_storefront=True,
                undoable=True,
                by_line=True,
                stale=lambda c, p: [] if p.undoes else self._not_priced_at(c, p, lambda x: x.facts["price"]),
                check=self._check,
                uploaded=lambda c, p: not self.lines_where(c, p, self._is_undiscounted),
                apply=self._promote,
                row=self._promotion_row,
                live_facts=lambda c, p: _costs_and_stock(self.items(c, p)),
                summary=lambda p, locale: f"{p.terms['name']}: {days_text(*_dates(p), locale)}",
                totals=self._totals,
                phase=self._phase,
            ),
        ]

    def _not_priced_at(
        self, connection: Connection, proposal: Proposal, price: Callable[[ChangeLine], object]
    ) -> list[ChangeLine]:
        return self.lines_where(connection, proposal, lambda line, v: amount_text(v.price) != price(line))

    def _is_undiscounted(self, line: ChangeLine, variant: Variant) -> bool:
        price = self.money(line.facts["price"])
        return not line.after or variant.price != discounted_price(price, Decimal(line.after))

    def _check(self, connection: Connection, proposal: Proposal, others: Sequence[Proposal]) -> None:
        items = self.items(connection, proposal)
        bounds = self.bounds(connection, items.values())
        waiting = [other for other in others if other.is_open]
        prices: defaultdict[str, list[Money]] = defaultdict(list)
        offers: defaultdict[str, list[Promotion]] = defaultdict(list)
        for line in (line for other in waiting if other.kind == PRICE_CHANGE for line in other.lines):
            prices[line.key] += [self.money(line.after)] if line.after else []
        proposed = (offer for other in waiting for offer in self._promotions(other))
        # Where a sale keeps its price, a new list price can't make it any deeper.
        is_moot = proposal.kind == PRICE_CHANGE and self.sales_keep == "price"
        made = [] if is_moot else self._repriced(unfinished_promotions(connection, items), proposal, items)
        for offer in (*made, *proposed):
            offers[offer.variant_id].append(offer)
        own = {offer.variant_id: offer for offer in self._promotions(proposal)}
        if own:
            self.require_dates(*_dates(proposal), new=False, apply_at=proposal.apply_at)

        def check(line: ChangeLine) -> None:
            current = items[line.key][1].priced
            if line.key in own:
                if clash := next(filter(own[line.key].overlaps, offers[line.key]), None):
                    is_proposed = any(other.id == clash.id for other in waiting)
                    way_out = "have that waiting proposal rejected" if is_proposed else "undo that one"
                    raise Refusal(
                        "{item} is in promotion {id} on some of those days.",
                        item=line.name,
                        id=clash.id,
                        hint=f"Promotions don't stack. Leave it out, choose other dates, or {way_out}.",
                    )
                for price in filter(None, (current, *prices[line.key])):
                    self.check_discount(line, price, own[line.key], bounds[line.key])
            else:
                price = self.money(line.after)
                self.check_price(line, price, bounds[line.key])
                for offer in offers[line.key] if not current or price < current else ():
                    self.check_discount(line, price, offer, bounds[line.key])

        check_each(proposal, check)

    def _below_floor(self, connection: Connection, proposal: Proposal) -> BelowFloor | None:
        """Names the line that is furthest below. A price that rises is only moving towards its floor."""
        live, short = self._live_facts(connection, proposal), []
        for line in proposal.lines:
            facts = live.get(line.key, {})
            if not (cost := self._break_even(facts)) or not line.after:
                continue
            if line.before and Decimal(line.after) > Decimal(line.before) > 0:
                continue
            paid = discounted_price(self.money(line.after), Decimal(facts.get("off") or 0))
            if paid.amount and (floor := self.floor(cost)) and paid < floor:
                short.append((floor - paid, line.name, paid, floor))
        if not short:
            return None
        _, item, paid, floor = max(short)
        return BelowFloor(
            ONE_BELOW_FLOOR if len(short) == 1 else SOME_BELOW_FLOOR,
            item=item,
            price=self.shown(paid),
            floor=self.shown(floor),
            count=len(short),
        )

    def _promotions(self, proposal: Proposal) -> list[Promotion]:
        if proposal.kind != PROMOTION or proposal.undoes:
            return []
        starts_at, ends_at = promotion_period(proposal, self.settings.zone)
        return [
            Promotion(
                id=proposal.id,
                variant_id=line.key,
                product_id=line.facts["product"],
                percent=Decimal(line.after),
                starts_at=starts_at,
                ends_at=ends_at,
            )
            for line in proposal.lines
        ]

    def _repriced(
        self, offers: list[Promotion], proposal: Proposal, items: Mapping[str, ListedVariant]
    ) -> list[Promotion]:
        """Each with the percentage that it comes to at the proposal's prices."""
        if not offers or proposal.kind != PRICE_CHANGE or self.sales_keep == "percent":
            return offers
        after = {line.key: line.after for line in proposal.lines}

        def repriced(offer: Promotion) -> Promotion:
            listed = items[offer.variant_id][1].priced if offer.variant_id in items else None
            if not listed or not (new := self.money(after[offer.variant_id] or "0")).amount:
                return offer
            paid = discounted_price(listed, offer.percent)
            paid = min(paid, new) if self.sales_keep == "price" else new - min(listed - paid, new)
            return replace(offer, percent=percent_off(new, paid))

        return [*map(repriced, offers)]

    def _set_prices(self, connection: Connection, proposal: Proposal) -> None:
        prices = ((x.facts["product"], x.key, x.after and Decimal(x.after)) for x in proposal.lines)
        set_variants(connection, "price", prices)
        reindex(connection, proposal)

    def _promote(self, connection: Connection, proposal: Proposal) -> None:
        if proposal.undoes:
            remove_promotions(connection, proposal.undoes)
            return

        def is_lowered(line: ChangeLine, variant: Variant) -> bool:
            return (variant.priced or self.money("0")) < self.money(line.facts["price"])

        # If an import lowered the price while this waited, the storefront's has the discount already.
        waited = proposal.status == "to_upload"
        keys = {line.key for line in self.lines_where(connection, proposal, is_lowered)} if waited else set()
        if offers := [offer for offer in self._promotions(proposal) if offer.variant_id not in keys]:
            add_promotions(connection, offers)

    def _break_even(self, facts: Mapping[str, Any], cost: str = "cost") -> Money | None:
        return break_even(self.money(facts[cost]), facts.get("tax")) if facts.get(cost) else None

    def _live_facts(self, connection: Connection, proposal: Proposal) -> dict[str, dict[str, Any]]:
        """Today's cost and stock, and the deepest discount that will run once the price is in effect."""
        items = self.items(connection, proposal)
        facts, unfinished = _costs_and_stock(items), unfinished_promotions(connection, items)
        approved = read_overlaps(
            connection, items, proposals.c.kind == PROMOTION, proposals.c.status.in_(APPROVED)
        )
        coming = [offer for other in approved for offer in self._promotions(other)]
        made = {"off": self._repriced(unfinished, proposal, items)}
        if self.sales_keep != "percent":
            made["off_before"] = unfinished
        for name, offers in made.items():
            for offer in sorted(offers + coming, key=lambda offer: offer.percent):
                if offer.variant_id in facts and offer.ends_at > max(proposal.apply_at or now(), now()):
                    facts[offer.variant_id][name] = f"{offer.percent.normalize():f}"
        return facts

    def _phase(self, proposal: Proposal) -> Phase:
        starts_at, ends_at = promotion_period(proposal, self.settings.zone)
        return "upcoming" if now() < starts_at else "running" if now() < ends_at else "ended"

    def _paid(self, line: ChangeLine) -> tuple[Decimal | None, Decimal | None]:
        """What a customer pays, before and after."""
        if line.field == "promotion":
            sides = (line.facts["price"], line.before), (line.facts["price"], line.after)
        else:
            off = line.facts.get("off")
            sides = (line.before, line.facts.get("off_before", off)), (line.after, off)
        before, after = (
            discounted_price(self.money(price), Decimal(percent or 0)).amount if price else None
            for price, percent in sides
        )
        return before, after

    def _totals(self, proposal: Proposal, locale: Locale) -> list[Total]:
        lines = [
            PricedUnits.of(line, max(line.facts.get("stock") or 0, 0), *self._paid(line))
            for line in proposal.lines
        ]
        return price_totals(lines, lambda amount: self.shown(amount, locale), locale)

    def _price_row(self, proposal: Proposal, line: ChangeLine, locale: Locale) -> DisplayRow:
        row = self._row(translate(locale, "Price"), line, line.before, line.after, locale)
        cost, off = self._break_even(line.facts), line.facts.get("off")
        before, paid = self._paid(line)
        if Decimal(off or 0) and paid:
            with_discount = N_("With {percent}% off, customers pay {price}")
            note = translate(locale, with_discount, percent=off, price=self.shown(paid, locale))
            row = replace(row, effect=f"{note} · {self._row('', line, before, paid, locale).effect}")
        if file_cost := line.facts.get("file_cost"):
            on_file = N_("{margin}, on the file’s cost of {cost}")
            effect = translate(locale, on_file, margin=row.effect, cost=self.shown(file_cost, locale))
            row = replace(row, effect=effect)
        elif cost and "file" in (proposal.source or ()):
            row = replace(row, effect=translate(locale, "{margin}, on the catalog’s cost", margin=row.effect))
        if paid and cost and paid < cost.amount:
            return replace(row, warning=translate(locale, "Below cost"))
        if paid and cost and (floor := self.floor(cost)) and paid < floor.amount:
            note = translate(locale, "Below its floor of {floor}", floor=self.shown(floor, locale))
            row = replace(row, effect=f"{row.effect} · {note}")
        below = paid and (covered := self._break_even(line.facts, "file_cost")) and paid < covered.amount
        return replace(row, warning=translate(locale, "Below the file’s cost") if below else "")

    def _promotion_row(self, proposal: Proposal, line: ChangeLine, locale: Locale) -> DisplayRow:
        what = translate(locale, "{percent}% off", percent=line.after or line.before)
        undone_at = now() if proposal.is_open else proposal.updated_at
        if proposal.undoes and undone_at < promotion_period(proposal, self.settings.zone)[0]:
            price = self.shown(line.facts["price"], locale)  # the discounted one was never charged
            return DisplayRow(what, "", translate(locale, "Stays at {price}", price=price))
        return self._row(what, line, *self._paid(line), locale)

    def _row(self, what: str, line: ChangeLine, before: _Price, after: _Price, locale: Locale) -> DisplayRow:
        cost = amount_text(self._break_even(line.facts, "file_cost") or self._break_even(line.facts))
        margins = {"before": margin_text(before, cost) or "–", "after": margin_text(after, cost) or "–"}
        effect = N_("Cost not known") if cost is None else N_("Margin {before} → {after}")
        return DisplayRow(
            what, self.shown(before, locale), self.shown(after, locale), translate(locale, effect, **margins)
        )


def _costs_and_stock(items: Mapping[str, ListedVariant]) -> dict[str, dict[str, Any]]:
    return {
        id: {**cost_facts(listing, id), "stock": variant.stock} for id, (listing, variant) in items.items()
    }


def promotion_period(proposal: Proposal, zone: tzinfo) -> tuple[datetime, datetime]:
    first, last = _dates(proposal)
    return datetime.combine(first, time(), zone), datetime.combine(last + timedelta(1), time(), zone)


def _dates(proposal: Proposal) -> tuple[date, date]:
    return date.fromisoformat(proposal.terms["starts_on"]), date.fromisoformat(proposal.terms["ends_on"])


def _range_of_moves(proposal: Proposal, locale: Locale) -> str:
    """Sums up a list of price changes that is too long to read."""
    moves = [
        Decimal(line.after) / Decimal(line.before) - 1
        for line in proposal.lines
        if line.after and line.before and Decimal(line.before)
    ]
    if len(moves) < 10:
        return ""
    least, most = (("+" if move > 0 else "") + percent_text(move) for move in (min(moves), max(moves)))
    up, down = sum(move > 0 for move in moves), sum(move < 0 for move in moves)
    return translate(
        locale, "{up} up, {down} down, by {least} to {most}", up=up, down=down, least=least, most=most
    )
