"""What the models cost over some days, beside what came of it."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import date, timedelta
from decimal import Decimal
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, func, select

from shopclerk.commerce.usage import days
from shopclerk.commerce.usage.days import DayCounts
from shopclerk.engine.model import Usage
from shopclerk.engine.spending import SHOP_ACCOUNT, Spending, read_balances, to_dollars
from shopclerk.engine.spending.tables import TOKEN_COLUMNS, llm_usage

_DEAREST = 10
_calls = llm_usage.c
_GROUPS = _calls["day", "purpose", "model", "staff", "status"]
_SUMS = [
    func.coalesce(func.sum(_calls[name]), 0).label(name) for name in (*TOKEN_COLUMNS, "cost", "latency_ms")
]


@dataclass(frozen=True)
class Costs:
    calls: int
    failed: int  # with no answer, whether or not they were billed
    cost: Decimal
    assumed: Decimal  # the part of `cost` that is an estimate, for calls that broke off
    for_customers: Decimal
    tokens: Usage
    latency_ms: int | None  # the mean of those that were answered

    @classmethod
    def of(cls, groups: Sequence[Row[*tuple[Any, ...]]]) -> "Costs":
        good = [group for group in groups if group.status == "ok"]
        calls, answered = sum(group.calls for group in groups), sum(group.calls for group in good)
        cost = to_dollars(sum(group.cost for group in groups))
        return cls(
            calls,
            calls - answered,
            cost,
            cost - to_dollars(sum(group.cost for group in good)),
            to_dollars(sum(group.cost for group in groups if not group.staff)),
            Usage(*(int(sum(getattr(group, name) for group in good)) for name in TOKEN_COLUMNS)),
            round(sum(group.latency_ms for group in good) / answered) if answered else None,
        )

    @property
    def cache_hit_rate(self) -> float | None:
        """The share of input tokens that the provider read from its cache."""
        hit = self.tokens.cache_read_tokens
        read = hit + self.tokens.input_tokens + self.tokens.cache_write_tokens
        return round(hit / read, 4) if read else None

    def to_json(self) -> dict[str, Any]:
        amounts = {name: _plain(getattr(self, name)) for name in ("cost", "assumed", "for_customers")}
        return asdict(self) | amounts | {"cache_hit_rate": self.cache_hit_rate}


@dataclass(frozen=True)
class UsagePeriod:
    costs: Costs
    counts: DayCounts

    @property
    def rounds_per_turn(self) -> float | None:
        return round(self.counts.rounds / self.counts.turns, 2) if self.counts.turns else None

    def cost_per(self, count: str) -> Decimal | None:
        """What was spent on customers, for each of their conversations, carts or checkouts."""
        number: int = getattr(self.counts, count)
        return round(self.costs.for_customers / number, 6) if number else None

    def to_json(self) -> dict[str, Any]:
        each = {
            f"cost_per_{one}": _plain(self.cost_per(f"{one}s"))
            for one in ("conversation", "cart", "checkout")
        }
        return self.costs.to_json() | asdict(self.counts) | each | {"rounds_per_turn": self.rounds_per_turn}


@dataclass(frozen=True)
class ConversationCost:
    id: str
    staff: bool
    turns: int
    calls: int
    cost: Decimal
    outcomes: list[str]


@dataclass(frozen=True)
class UsageReport:
    first: date
    last: date
    cap: Decimal
    spent_today: Decimal
    reserved: Decimal  # for calls under way, which are in no other figure
    total: UsagePeriod
    days: dict[date, UsagePeriod]  # those with a call, newest first
    tasks: dict[str, Costs]  # dearest first, as are the next two
    models: dict[str, Costs]
    conversations: list[ConversationCost]
    unpriced: list[str]  # models that are counted at `unknown_price`

    def to_json(self) -> dict[str, Any]:
        today = {"cap": self.cap, "spent": self.spent_today, "reserved": self.reserved}
        return {
            "currency": "USD",
            "from": self.first.isoformat(),
            "to": self.last.isoformat(),
            **self.total.to_json(),
            "today": {name: _plain(amount) for name, amount in today.items()},
            "days": [{"day": day.isoformat(), **one.to_json()} for day, one in self.days.items()],
            "tasks": [{"purpose": name, **one.to_json()} for name, one in self.tasks.items()],
            "models": [{"model": name, **one.to_json()} for name, one in self.models.items()],
            "dearest_conversations": [asdict(one) | {"cost": _plain(one.cost)} for one in self.conversations],
            "unpriced_models": self.unpriced,
        }


async def usage_report(spending: Spending, length: int) -> UsageReport:
    """The report for the last `length` days, today included."""
    last = date.fromisoformat(spending.today())
    return await spending.database.read(_report, spending, last - timedelta(length - 1), last)


def spent_between(connection: Connection, first: date, last: date) -> tuple[Decimal, Decimal]:
    """The US dollars spent on customers, and on staff."""
    ended = _calls.day.between(first.isoformat(), last.isoformat()) & (_calls.status != "running")
    query = select(_calls.staff, func.sum(_calls.cost)).where(ended).group_by(_calls.staff)
    spent = dict(connection.execute(query).all())
    return to_dollars(spent.get(False) or 0), to_dollars(spent.get(True) or 0)


def _report(connection: Connection, spending: Spending, first: date, last: date) -> UsageReport:
    query = select(*_GROUPS, func.count().label("calls"), *_SUMS).group_by(*_GROUPS)
    ended = (_calls.day >= first.isoformat()) & (_calls.status != "running")
    groups = connection.execute(query.where(ended)).all()
    by_day, models = _split(groups, "day"), _split(groups, "model")
    counts = days.counts(connection, spending.settings.zone, list(by_day))
    today = read_balances(connection, last.isoformat())[SHOP_ACCOUNT]
    return UsageReport(
        first=first,
        last=last,
        cap=spending.settings.spending.daily_cap,
        spent_today=to_dollars(today.spent),
        reserved=to_dollars(today.held),
        total=UsagePeriod(Costs.of(groups), sum(counts.values(), DayCounts())),
        days={date.fromisoformat(day): UsagePeriod(by_day[day], counts[day]) for day in sorted(by_day)[::-1]},
        tasks=_split(groups, "purpose"),
        models=models,
        conversations=_dearest(connection, ended),
        unpriced=[name for name in models if spending.prices.known_cost(name, Usage(1)) is None],
    )


def _split(groups: Sequence[Row[*tuple[Any, ...]]], by: str) -> dict[str, Costs]:
    parts: dict[str, list[Row[*tuple[Any, ...]]]] = {}
    for group in groups:
        parts.setdefault(getattr(group, by), []).append(group)
    costs = [(name, Costs.of(part)) for name, part in parts.items()]
    return dict(sorted(costs, key=lambda pair: (-pair[1].cost, pair[0])))


def _dearest(connection: Connection, ended: ColumnElement[bool]) -> list[ConversationCost]:
    id, cost = _calls.conversation_id, func.sum(_calls.cost)
    turns = func.count(_calls.entry.distinct()).filter(_calls.entry > 0)
    query = select(id, _calls.staff, turns, func.count(), cost).where(ended, id.is_not(None))
    query = query.group_by(id, _calls.staff).order_by(cost.desc(), id).limit(_DEAREST)
    rows = connection.execute(query).all()
    had = days.outcomes(connection, [row[0] for row in rows])
    return [
        ConversationCost(id, staff, turns, calls, to_dollars(cost), [name for name in had if id in had[name]])
        for id, staff, turns, calls, cost in rows
    ]


def _plain(amount: Decimal | None) -> str | None:
    return None if amount is None else f"{amount.normalize():f}"
