"""Counts each unmet request once a conversation. The words go when their conversation does."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import Connection, Select, delete, distinct, func, select

from shopclerk.chat.hooks import DataHook
from shopclerk.commerce.demand.tables import misses
from shopclerk.core.db import Database, insert, now
from shopclerk.core.text import one_line, shorten


@dataclass(frozen=True)
class UnmetSearch:
    wanted: str
    conversations: int
    last_at: datetime


@dataclass(frozen=True)
class Demand:
    database: Database

    async def record_unmet(self, conversation_id: str, wanted: str) -> None:
        if wanted := shorten(one_line(wanted).lower(), 80):
            row = {"conversation_id": conversation_id, "wanted": wanted, "at": now()}
            await self.database.write(lambda c: c.execute(insert(c, misses).on_conflict_do_nothing(), row))

    async def most_missed(self, days: int = 30, limit: int = 20) -> tuple[int, list[UnmetSearch]]:
        return await self.missed_between(now() - timedelta(days=days), now(), limit)

    async def missed_between(
        self, start: datetime, end: datetime, limit: int
    ) -> tuple[int, list[UnmetSearch]]:
        """How many different requests went unmet, and the commonest."""
        recent = misses.c.at.between(start, end)
        count, last = func.count(), func.max(misses.c.at)
        top = select(misses.c.wanted, count, last).where(recent).group_by(misses.c.wanted)

        top = top.order_by(count.desc(), last.desc()).limit(limit)
        total = select(func.count(distinct(misses.c.wanted))).where(recent)

        def read(connection: Connection) -> tuple[int, list[UnmetSearch]]:
            return connection.execute(total).scalar_one(), [UnmetSearch(*r) for r in connection.execute(top)]

        return await self.database.read(read)


class DemandHook(DataHook):
    tables = (misses,)

    def export_conversation(self, connection: Connection, id: str) -> dict[str, Any]:
        wanted = select(misses.c.wanted).where(misses.c.conversation_id == id)
        return {"unmet_requests": list(connection.scalars(wanted))}

    def wipe(self, connection: Connection, conversation_ids: Select[str]) -> None:
        """These words go with the transcript, since the merchant agent's model would read them."""
        connection.execute(delete(misses).where(misses.c.conversation_id.in_(conversation_ids)))
