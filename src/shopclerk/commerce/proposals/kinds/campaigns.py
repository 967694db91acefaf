"""Campaigns. The budget limit applies to the sum of all campaigns that run on one day.

A code that the copy names must work from the campaign's first day to its last.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, time
from decimal import Decimal

from pydantic import TypeAdapter
from sqlalchemy import Connection

from shopclerk.catalog.store import ListingFilter
from shopclerk.commerce.campaigns import Campaign, add_campaign, read_campaigns, remove_campaign
from shopclerk.commerce.discounts import CodeTerms, read_code
from shopclerk.commerce.proposals.kinds.common import ChangeRules
from shopclerk.commerce.proposals.kinds.discount_codes import DISCOUNT_CODE, code_terms
from shopclerk.commerce.proposals.kinds.promised_codes import PromisedCode, promised_codes
from shopclerk.commerce.proposals.ports import CodeLookup
from shopclerk.commerce.proposals.types import (
    ChangeLine,
    DisplayRow,
    Kind,
    Proposal,
    ProposedChange,
)
from shopclerk.core.db import now
from shopclerk.core.errors import Refusal
from shopclerk.core.languages.translation import Locale, translate

CAMPAIGN = "campaign"
_STORED = TypeAdapter(Campaign)
_PERCENT = re.compile(r"(\d+(?:\.\d+)?) ?[%％]")
_MOST_CODES = 10


@dataclass(frozen=True)
class CampaignRules(ChangeRules):
    platform_codes: CodeLookup | None = None

    async def draft(self, campaign: Campaign) -> ProposedChange:
        """Like `launch`, and notes which of its codes the platform has, as staff may have made them there."""
        change, found = self.launch(campaign), []
        last_day = datetime.combine(campaign.ends_on, time(), self.settings.zone)
        for code in list(promised_codes(campaign.copy))[:_MOST_CODES]:
            if self.platform_codes and await self.platform_codes.works_until(code, last_day):
                found.append(code)
        return replace(change, terms={"platform_codes": found}) if found else change

    def launch(self, campaign: Campaign) -> ProposedChange:
        self.require_dates(campaign.starts_on, campaign.ends_on, new=True)
        self.require_digits(campaign.budget)
        if campaign.budget < 0 or not (campaign.name and campaign.audience and campaign.copy):
            raise Refusal("A campaign needs a name, an audience, copy and a budget of zero or more.")
        after = _STORED.dump_python(campaign, mode="json")
        name = campaign.name
        line = ChangeLine(key=name.casefold(), field="campaign", before=None, after=after, title=name)
        return ProposedChange(CAMPAIGN, (line,))

    def kinds(self) -> list[Kind]:
        return [
            Kind(
                name=CAMPAIGN,
                title="Campaign",
                undoable=True,
                stale=lambda connection, proposal: [],
                check=self._check,
                apply=_apply,
                row=self._row,
                summary=lambda p, _: f"{_campaign(p).starts_on} – {_campaign(p).ends_on}",
            )
        ]

    def _check(self, connection: Connection, proposal: Proposal, others: Sequence[Proposal]) -> None:
        new = _campaign(proposal)
        self.require_dates(new.starts_on, new.ends_on, new=False, apply_at=proposal.apply_at)
        for code, promise in promised_codes(new.copy).items():
            if code not in proposal.terms.get("platform_codes", ()):
                self._require_code(connection, new, code, promise, others)
        waiting = [_campaign(p) for p in others if p.kind == CAMPAIGN and p.is_open and not p.undoes]
        every = [new, *waiting, *read_campaigns(connection).values()]
        limit = self.settings.limits.campaign_budget_in(self.settings.currency)
        # The sum is at its highest on a day when one of them starts.
        for day in sorted({one.starts_on for one in every if new.starts_on <= one.starts_on <= new.ends_on}):
            total = sum(one.budget for one in every if one.starts_on <= day <= one.ends_on)
            if total > limit and new.budget:
                raise Refusal(
                    "Campaigns running on {day} would have {total} of budget. The limit is {limit}.",
                    day=day,
                    total=self.shown(str(total)),
                    limit=self.shown(limit),
                )

    def _require_code(
        self,
        connection: Connection,
        campaign: Campaign,
        code: str,
        promise: PromisedCode,
        others: Sequence[Proposal],
    ) -> None:
        """A code that is only proposed will do until the campaign is approved: `others` then lacks it."""
        today, stored = now().astimezone(self.settings.zone).date(), read_code(connection, code)
        terms: CodeTerms | None = None
        if stored and stored.state(today) in ("running", "not_started"):
            terms = stored.terms
        for line in (line for p in others if p.kind == DISCOUNT_CODE and p.is_open for line in p.lines):
            terms = code_terms(line.after) if line.key == code else terms
        if not terms:
            if (
                not (stored or promise.is_certain)
                and self.listings.find(connection, ListingFilter(text=code), limit=1)[0]
            ):
                return  # a SKU, or a product's name
            raise Refusal(
                "The copy promises the code {code}, which doesn't exist. Have that code approved first.",
                code=code,
                hint="Call propose_code and then propose_campaign, in one round; or leave the code out.",
            )
        if terms.starts_on > max(campaign.starts_on, today) or terms.ends_on < campaign.ends_on:
            raise Refusal(
                "The code {code} works only from {start} to {end}. Keep the campaign within those days.",
                code=code,
                start=terms.starts_on,
                end=terms.ends_on,
            )
        said = {*map(Decimal, _PERCENT.findall(promise.sentence))} - {Decimal(100)}  # as in "100% wool"
        if said and terms.percent and terms.percent not in said:
            raise Refusal("The code {code} doesn't take off {percent}%.", code=code, percent=max(said))

    def _row(self, proposal: Proposal, line: ChangeLine, locale: Locale) -> DisplayRow:
        campaign = _campaign(proposal)
        text = f"{translate(locale, 'Audience: {audience}', audience=campaign.audience)}\n\n{campaign.copy}"
        effect = translate(locale, "Budget {budget}", budget=self.shown(campaign.budget, locale))
        return DisplayRow(
            translate(locale, "Campaign"), text if line.before else "–", text if line.after else "–", effect
        )


def _campaign(proposal: Proposal) -> Campaign:
    return _STORED.validate_python(proposal.lines[0].after or proposal.lines[0].before)


def _apply(connection: Connection, proposal: Proposal) -> None:
    if proposal.undoes:
        remove_campaign(connection, proposal.undoes)
    else:
        add_campaign(connection, proposal.id, _campaign(proposal))
