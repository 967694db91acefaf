"""Standing requests, to rows and back."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, Connection, select, update

from shopclerk.commerce.standing.tables import standing_requests
from shopclerk.commerce.standing.terms import AlertTerms, ScheduleTerms
from shopclerk.core.jobs import Schedule

ACTIVE = standing_requests.c.ended_at.is_(None)
STORED_TERMS: TypeAdapter[ScheduleTerms | AlertTerms] = TypeAdapter(ScheduleTerms | AlertTerms)


@dataclass(frozen=True, kw_only=True)
class StandingRequest:
    id: str
    owner: str
    terms: ScheduleTerms | AlertTerms
    created_at: datetime
    ended_at: datetime | None = None
    ended_by: str = ""
    checked_at: datetime | None = None
    past: list[str]
    problem: str = ""

    @property
    def occasion(self) -> str:
        """How the occasion of each of its reports begins."""
        return f"standing:{self.id}:"

    def schedule(self, zone: ZoneInfo) -> Schedule | None:
        if isinstance(terms := self.terms, AlertTerms):
            return None
        return Schedule(self.occasion, terms.at, terms.days, zone, terms.day_of_month)


def read_standing(
    connection: Connection, *where: ColumnElement[bool], limit: int | None = None
) -> list[StandingRequest]:
    """Newest first."""
    query = select(standing_requests).where(*where).order_by(standing_requests.c.created_at.desc())
    return [
        StandingRequest(**{**row, "terms": STORED_TERMS.validate_python(row["terms"])})
        for row in connection.execute(query.limit(limit)).mappings()
    ]


def update_active(connection: Connection, id: str, /, *where: ColumnElement[bool], **values: Any) -> bool:
    """False if it has ended, or `where` doesn't hold."""
    this = update(standing_requests).where(standing_requests.c.id == id, ACTIVE, *where)
    return bool(connection.execute(this.values(values)).rowcount)
