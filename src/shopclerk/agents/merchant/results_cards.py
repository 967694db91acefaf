"""The cards of the assistant's own results. The portal's page and the command draw them too."""

from dataclasses import dataclass
from decimal import Decimal

from shopclerk.agents.merchant.cards import DemandCard, SalesCard
from shopclerk.commerce.demand import Demand
from shopclerk.commerce.holdout import HoldoutReport, Holdouts
from shopclerk.commerce.results import AssistantResults, ResultsReport
from shopclerk.commerce.sales import DAY, Period, PeriodName, midnight
from shopclerk.core.db import now
from shopclerk.engine.spending import format_usd

_MISSES = 10


@dataclass(frozen=True, kw_only=True)
class AssistantResultsCard(SalesCard):
    kind = "assistant_results"
    report: ResultsReport

    @staticmethod
    def usd(amount: Decimal) -> str:
        """Never a bare $, as it stands beside the shop's own currency."""
        return f"US{format_usd(amount)}"


@dataclass(frozen=True, kw_only=True)
class HoldoutCard(SalesCard):
    kind = "holdout"
    report: HoldoutReport
    period: Period  # its days in the shop's time zone


async def results_cards(
    results: AssistantResults, demand: Demand, holdouts: Holdouts, when: PeriodName | Period
) -> tuple[AssistantResultsCard, DemandCard, HoldoutCard | None]:
    """The holdout is the latest, whole, whatever the period."""
    report, run, zone = await results.report(when), await holdouts.report(), results.settings.zone
    period = report.period
    start, end = midnight(period.first, zone), midnight(period.last + DAY, zone)
    total, misses = await demand.missed_between(start, end, _MISSES)
    missed = DemandCard(days=period.days, period=period, total=total, misses=tuple(misses))
    if not run:
        return AssistantResultsCard(report=report), missed, None
    days = (moment.astimezone(zone).date() for moment in (run.started_at, run.ended_at or now()))
    return AssistantResultsCard(report=report), missed, HoldoutCard(report=run, period=Period(*days))
