"""Making and ending discount codes. A line's values are the code's terms, or None where it has none."""

import re
from collections.abc import Sequence
from dataclasses import replace
from decimal import ROUND_CEILING, Decimal
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import Connection

from shopclerk.catalog.store import ListingFilter
from shopclerk.commerce.campaigns import read_campaigns
from shopclerk.commerce.discounts import CodeTerms, end_code, normal_code, read_code, save_code
from shopclerk.commerce.proposals.kinds.common import ChangeRules, percent_text
from shopclerk.commerce.proposals.kinds.promised_codes import promised_codes
from shopclerk.commerce.proposals.types import ChangeLine, DisplayRow, Kind, Proposal, ProposedChange
from shopclerk.core.db import LARGEST_AMOUNT, now
from shopclerk.core.errors import Refusal
from shopclerk.core.languages.translation import N_, Locale, translate
from shopclerk.core.money import Money

DISCOUNT_CODE = "discount_code"
_TERMS = TypeAdapter(CodeTerms)
_CODE = re.compile(r"[\w-]{4,32}")
_MOST_USES = 10**9


class DiscountCodeRules(ChangeRules):
    def create(self, connection: Connection, terms: CodeTerms) -> ProposedChange:
        """The name of a code that is over can be used again."""
        terms = replace(terms, code=normal_code(terms.code))
        self._require_sense(terms)
        if terms.category:
            _, some = self.listings.find(connection, ListingFilter(category=terms.category), limit=1)
            if not some:
                raise Refusal("No listing is in the category {name}.", name=terms.category)
            terms = replace(terms, category=some[0].product.category)
        today, stored = now().astimezone(self.settings.zone).date(), read_code(connection, terms.code)
        if stored and stored.state(today) in ("running", "not_started"):
            raise Refusal("The code {code} exists. End it first, or choose another.", code=terms.code)
        return _change(terms.code, _live(connection, terms.code), terms)

    def end(self, connection: Connection, code: str) -> ProposedChange:
        if not (terms := _live(connection, code)):
            raise Refusal("There is no code {code} to end.", code=code)
        return _change(terms.code, terms, None)

    def kinds(self) -> list[Kind]:
        return [
            Kind(
                name=DISCOUNT_CODE,
                title=N_("Discount code"),
                on_storefront=True,
                undoable=True,
                stale=lambda c, p: [
                    line for line in p.lines if _live(c, line.key) != code_terms(line.before)
                ],
                check=self._check,
                apply=_apply,
                row=self._row,
                live_facts=self._live_facts,
            )
        ]

    def describe(self, terms: CodeTerms, locale: Locale) -> str:
        parts = [translate(locale, "Free shipping")]
        if terms.percent:
            parts = [translate(locale, "{percent}% off", percent=f"{terms.percent.normalize():f}")]
        elif terms.amount:
            parts = [translate(locale, "{amount} off", amount=self.shown(terms.amount, locale))]
        if terms.category:
            parts.append(translate(locale, "Only in {category}", category=terms.category))
        if terms.minimum:
            parts.append(translate(locale, "Minimum {amount}", amount=self.shown(terms.minimum, locale)))
        parts.append(f"{terms.starts_on} – {terms.ends_on}")
        if terms.max_uses:
            parts.append(translate(locale, "Limit on uses: {count}", count=terms.max_uses))
        if terms.once_per_customer:
            parts.append(translate(locale, "Once for each customer"))
        return " · ".join(parts)

    def _require_sense(self, terms: CodeTerms) -> None:
        if not _CODE.fullmatch(terms.code):
            raise Refusal("A code has 4 to 32 letters, digits or hyphens.")
        if [terms.percent is not None, terms.amount is not None, terms.free_shipping].count(True) != 1:
            raise Refusal("A code gives one of these: a percentage, an amount or free shipping.")
        if (off := terms.percent) is not None and (not 0 < off < 100 or off != round(off, 2)):
            raise Refusal("A discount must be between 0 and 100 percent, with at most two decimals.")
        if terms.category and not terms.percent:
            raise Refusal("Only a percentage can be for one category.")
        amounts = terms.amount or Decimal(0), terms.minimum
        if terms.amount == 0 or not all(0 <= amount < LARGEST_AMOUNT for amount in amounts):
            raise Refusal("The amount must be more than zero, and the minimum zero or more.")
        for amount in amounts:
            self.require_digits(amount)
        if terms.max_uses is not None and not 0 < terms.max_uses <= _MOST_USES:
            raise Refusal("The limit on uses must be from 1 to {most}.", most=_MOST_USES)
        self.require_dates(terms.starts_on, terms.ends_on, new=True)

    def _check(self, connection: Connection, proposal: Proposal, others: Sequence[Proposal]) -> None:
        if not (terms := code_terms(proposal.lines[0].after)):
            return
        self.require_dates(terms.starts_on, terms.ends_on, new=False, apply_at=proposal.apply_at)
        most = self.settings.limits.promotion_percent
        limit = percent_text(most / 100)
        if (terms.percent or 0) > most or (terms.amount and not most):
            raise Refusal("A code may take off at most {limit}.", limit=limit)
        if terms.amount and terms.amount * 100 > terms.minimum * most:
            raise Refusal(
                "A code may take off at most {limit}, so {amount} off needs a minimum of {minimum} or more.",
                limit=limit,
                amount=self.shown(terms.amount),
                minimum=self.shown(self.money(terms.amount * 100 / most).rounded(ROUND_CEILING)),
            )
        # The shop's own cart leaves such items out. A storefront elsewhere would not know to.
        if self.settings.storefront_is_elsewhere and (short := self._under_floor(connection, terms)):
            item, paid, floor = short[0]
            values = {"item": item, "price": self.shown(paid), "floor": self.shown(floor)}
            raise Refusal("{item} would sell for {price}, below its floor of {floor}.", **values)

    def _under_floor(self, connection: Connection, terms: CodeTerms) -> list[tuple[str, Money, Money]]:
        """Each variant that the code would take below its floor: title, what is paid, and the floor."""
        if terms.free_shipping:
            return []
        kept = 1 - terms.most_off(self.money("1")).amount
        markup = (1 + self.settings.limits.floor_over_cost_percent / 100) / kept
        with_room = float(markup) * 1.1  # for rounding
        # A storefront's product may be in several categories. We have the further ones as tags.
        or_tag = self.settings.storefront_is_elsewhere
        near = self.listings.marked_up_under(connection, with_room, terms.category, or_tag=or_tag)
        found = ((title, price - terms.most_off(price), self.floor(cost)) for title, price, cost in near)
        return [(title, paid, floor) for title, paid, floor in found if floor and paid < floor]

    def _live_facts(self, connection: Connection, proposal: Proposal) -> dict[str, dict[str, Any]]:
        terms = code_terms(proposal.lines[0].after)
        short = self._under_floor(connection, terms) if terms else []
        code, today = proposal.lines[0].key, now().astimezone(self.settings.zone).date()
        running = (
            () if terms else (one for one in read_campaigns(connection).values() if one.ends_on >= today)
        )
        promising = (one.name for one in running if code in promised_codes(one.copy))
        facts = {"under_floor": len(short), "example": short[0][0] if short else ""}
        return {code: facts | {"campaign": next(promising, "")}}

    def _row(self, proposal: Proposal, line: ChangeLine, locale: Locale) -> DisplayRow:
        before, after = (
            self.describe(terms, locale) if terms else "–"
            for terms in map(code_terms, (line.before, line.after))
        )
        effect = "" if line.after else translate(locale, "Ends the code")
        if campaign := line.facts.get("campaign"):
            effect = translate(locale, "Ends the code, which the campaign {name} promises", name=campaign)
        if count := line.facts.get("under_floor"):
            left_out = N_(
                "Variants that it leaves out, to keep them above their floor: {count}, such as {item}"
            )
            effect = translate(locale, left_out, count=count, item=line.facts["example"])
        return DisplayRow(translate(locale, "Discount code"), before, after, effect)


def _change(code: str, before: CodeTerms | None, after: CodeTerms | None) -> ProposedChange:
    old, new = (terms and _TERMS.dump_python(terms, mode="json") for terms in (before, after))
    line = ChangeLine(key=code, field=DISCOUNT_CODE, before=old, after=new, title=code)
    return ProposedChange(DISCOUNT_CODE, (line,))


def code_terms(value: object) -> CodeTerms | None:
    return _TERMS.validate_python(value) if value else None


def _live(connection: Connection, code: str) -> CodeTerms | None:
    stored = read_code(connection, code)
    return stored.terms if stored and not stored.ended else None


def _apply(connection: Connection, proposal: Proposal) -> None:
    line = proposal.lines[0]
    if not (terms := code_terms(line.after)):
        end_code(connection, line.key)
    elif proposal.undoes and line.before:  # back to an earlier code of this name, which was over
        save_code(connection, terms)
        end_code(connection, line.key)
    else:
        save_code(connection, terms, keep_uses=bool(proposal.undoes))
