"""What came of a day's conversations. A day that is over is counted once, before they expire."""

from collections.abc import Collection
from dataclasses import asdict, dataclass
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from sqlalchemy import ColumnElement, Connection, delete, distinct, func, select, union

from shopclerk.chat.tables import conversations, entries
from shopclerk.commerce.activity.tables import activity
from shopclerk.commerce.demand.tables import misses
from shopclerk.commerce.usage.tables import COUNTS, llm_days
from shopclerk.core.db import Database, insert
from shopclerk.engine.spending import Spending
from shopclerk.engine.spending.tables import llm_accounts, llm_usage, llm_warnings

_KEPT = timedelta(days=400)
_AGENTS = ("shopping", "merchant")
# Each outcome, and the kinds of event that count as it.
_OUTCOMES = {"cart": ("added", "removed"), "checkout": ("checkout",), "handover": ("handover",)}


@dataclass(frozen=True)
class DayCounts:
    conversations: int = 0  # customers', with a message or a click that day, whoever answered
    carts: int = 0  # those of them that changed a cart
    checkouts: int = 0  # or reached the checkout card
    handovers: int = 0  # or opened a ticket
    turns: int = 0  # that a model answered, staff's too
    rounds: int = 0
    resolved: int = 0  # conversations with no ticket, unmet request, bad rating or turn out of rounds

    def __add__(self, other: "DayCounts") -> "DayCounts":
        return DayCounts(*(getattr(self, name) + getattr(other, name) for name in COUNTS))


def counts(connection: Connection, zone: ZoneInfo, days: Collection[str]) -> dict[str, DayCounts]:
    rows = connection.execute(select(llm_days).where(llm_days.c.day.in_(days)))
    closed = {day: DayCounts(*numbers) for day, *numbers in rows}
    return {day: closed.get(day) or _count(connection, zone, day) for day in days}


def counts_between(
    connection: Connection, zone: ZoneInfo, first: date, last: date
) -> tuple[date | None, DayCounts]:
    """The first of these days on which there was a conversation, and the counts of them all."""
    closed = select(llm_days.c.day).where(llm_days.c.day.between(first.isoformat(), last.isoformat()))
    still_kept = (day for day in _days_of_chats(connection, zone, last) if day >= first.isoformat())
    found = counts(connection, zone, {*connection.scalars(closed), *still_kept})
    since = min((date.fromisoformat(day) for day, one in found.items() if one.conversations), default=None)
    return since, sum(found.values(), DayCounts())


def _days_of_chats(connection: Connection, zone: ZoneInfo, last: date) -> list[str]:
    """From the oldest conversation's until `last`, as far back as counts are kept."""
    oldest = connection.scalar(select(func.min(conversations.c.created_at)))
    days = min((last - oldest.astimezone(zone).date()).days + 1, _KEPT.days) if oldest else 0
    return [(last - timedelta(back)).isoformat() for back in range(days)]


def outcomes(connection: Connection, ids: Collection[str]) -> dict[str, set[str]]:
    """For each kind of outcome, those of these conversations that had it."""
    these = select(activity.c.conversation_id).where(activity.c.conversation_id.in_(ids))
    return {
        name: set(connection.scalars(these.where(activity.c.kind.in_(kinds))))
        for name, kinds in _OUTCOMES.items()
    }


async def tidy_usage(spending: Spending) -> None:
    """Closes the days that are over, once their last calls are settled or written off."""
    await close_days(spending.database, spending.settings.zone, await spending.tidy())


async def close_days(database: Database, zone: ZoneInfo, moment: datetime) -> None:
    """Stores the counts of the days before `moment`'s, and deletes their accounts and visitors' hashes."""
    today = moment.astimezone(zone).date()

    def read(connection: Connection) -> dict[str, DayCounts]:
        over = select(llm_accounts.c.day).where(llm_accounts.c.day < today.isoformat()).distinct()
        # In basic mode a day has conversations and no account.
        uncounted = {*_days_of_chats(connection, zone, today - timedelta(1))} - {
            *connection.scalars(select(llm_days.c.day))
        }
        return counts(connection, zone, {*connection.scalars(over), *uncounted})

    def write(connection: Connection, over: dict[str, DayCounts]) -> None:
        rows = [{"day": day, **asdict(over[day])} for day in sorted(over)]
        connection.execute(insert(connection, llm_days).on_conflict_do_nothing(), rows)
        for daily in (llm_accounts, llm_warnings):
            connection.execute(delete(daily).where(daily.c.day.in_(over)))
        for kept in (llm_usage, llm_days):
            connection.execute(delete(kept).where(kept.c.day < (today - _KEPT).isoformat()))

    if over := await database.read(read):
        await database.write(write, over)


def _count(connection: Connection, zone: ZoneInfo, day: str) -> DayCounts:
    start = datetime.combine(date.fromisoformat(day), time(), zone)

    def that_day(moment: ColumnElement[datetime]) -> ColumnElement[bool]:
        return (moment >= start) & (moment < start + timedelta(days=1))

    recent = select(conversations.c.id).where(
        conversations.c.agent == "shopping",
        conversations.c.updated_at >= start,
        conversations.c.created_at < start + timedelta(days=1),
    )
    active = select(func.count(distinct(entries.c.conversation_id))).where(
        entries.c.conversation_id.in_(recent), that_day(entries.c.created_at)
    )
    each = func.count(distinct(activity.c.conversation_id))
    had = select(*(each.filter(activity.c.kind.in_(kinds)) for kinds in _OUTCOMES.values()))
    calls = llm_usage.c
    turns = (
        select(func.count().label("rounds"))
        .where(calls.day == day, calls.status == "ok", calls.purpose.in_(_AGENTS))
        .where(calls.conversation_id.is_not(None))
        .group_by(calls.conversation_id, calls.entry)
        .subquery()
    )
    went_badly = (entries.c.rating == "down") | (entries.c.ending == "round_limit")
    unresolved = union(
        select(misses.c.conversation_id).where(that_day(misses.c.at)),
        select(activity.c.conversation_id).where(activity.c.kind == "handover", that_day(activity.c.at)),
        select(entries.c.conversation_id)
        .where(entries.c.conversation_id.in_(recent), that_day(entries.c.created_at), went_badly)
        .correlate(None),
    )
    resolved = active.where(entries.c.conversation_id.not_in(unresolved))
    queries = (
        active,
        had.where(that_day(activity.c.at)),
        select(func.count(), func.sum(turns.c.rounds)),
        resolved,
    )
    return DayCounts(*(int(number or 0) for query in queries for number in connection.execute(query).one()))
