"""Starts and stops a holdout, and draws each visitor's group."""

import secrets
from dataclasses import asdict, dataclass
from datetime import datetime

from sqlalchemy import Connection, delete, func, select, update

from shopclerk.commerce.holdout.lift import GroupSums
from shopclerk.commerce.holdout.outcomes import MOST_ORDERS, WEEK, HoldoutReport, holdout_report
from shopclerk.commerce.holdout.tables import holdouts, visitor_claims, visitors
from shopclerk.commerce.orders import order_reference
from shopclerk.core.db import Database, advisory_lock, insert, now
from shopclerk.core.errors import NotFound, Refusal
from shopclerk.core.identity import Principal

_RUNNING = select(holdouts.c.id, holdouts.c.percent).where(holdouts.c.ended_at.is_(None))
_LEAST, _MOST = 5, 50  # percent


@dataclass(frozen=True)
class Holdouts:
    database: Database
    currency: str

    async def running(self) -> int | None:
        """The id of the run that is on."""
        id: int | None = await self.database.read_inline(lambda connection: connection.scalar(_RUNNING))
        return id

    async def start(self, approver: Principal, percent: int) -> None:
        approver.require("approver")
        if not _LEAST <= percent <= _MOST:
            raise Refusal("Hold out between {least}% and {most}% of visitors.", least=_LEAST, most=_MOST)

        def write(connection: Connection) -> None:
            advisory_lock(connection, "holdout")
            if connection.scalar(_RUNNING):
                raise Refusal("A holdout is running already. Stop it first.")
            id = (connection.scalar(select(func.max(holdouts.c.id))) or 0) + 1
            run = {"id": id, "percent": percent, "started_by": approver.name, "started_at": now()}
            connection.execute(holdouts.insert(), run | {"fictional": False, "sums": {}})

        await self.database.write(write)

    async def stop(self, approver: Principal) -> None:
        approver.require("approver")
        end = update(holdouts).where(holdouts.c.ended_at.is_(None)).values(ended_at=now())
        if not await self.database.write(lambda connection: connection.execute(end).rowcount):
            raise Refusal("No holdout is running.")

    async def report(self) -> HoldoutReport | None:
        """Of the latest run."""

        def read(connection: Connection) -> HoldoutReport | None:
            run = connection.execute(select(holdouts).order_by(holdouts.c.id.desc()).limit(1)).first()
            return holdout_report(connection, run, self.currency) if run else None

        return await self.database.read(read)

    async def join(self) -> str:
        """A new visitor's id. It tells their browser the run and the group, as in "3.held.k8Xq…"."""

        def write(connection: Connection) -> str:
            if not (run := connection.execute(_RUNNING).first()):
                raise NotFound("No holdout is running.")
            held_out = secrets.randbelow(100) < run.percent
            id = f"{run.id}.{'held' if held_out else 'shown'}.{secrets.token_urlsafe(16)}"
            visitor = {"id": id, "holdout": run.id, "held_out": held_out, "joined_at": now()}
            connection.execute(visitors.insert(), visitor)
            return id

        return await self.database.write(write)

    async def claim(self, visitor: str, order: str, email: str = "") -> None:
        """Notes a browser's word that it placed this order. It is dropped if it could never count."""
        in_their_week = (visitors.c.id == visitor) & (visitors.c.joined_at > now() - WEEK)
        made = select(func.count()).where(visitor_claims.c.visitor == visitor)

        def write(connection: Connection) -> None:
            is_known = connection.scalar(select(visitors.c.id).where(in_their_week).with_for_update())
            if is_known and connection.execute(made).scalar_one() < MOST_ORDERS:
                claim = {"visitor": visitor, "reference": order_reference(order, email), "at": now()}
                connection.execute(insert(connection, visitor_claims).on_conflict_do_nothing(), claim)

        await self.database.write(write)

    async def leave(self, visitor: str) -> None:
        """They have withdrawn their consent."""
        await self.database.write(lambda c: c.execute(delete(visitors).where(visitors.c.id == visitor)))

    async def add_fictional(self, percent: int, since: datetime, cap: int, **groups: GroupSums) -> None:
        """A finished run for the demo, unless it has one. Any real run comes after it."""
        run = {
            "id": 0,
            "percent": percent,
            "started_by": "",
            "started_at": since,
            "ended_at": now(),
            "cap": cap,
        }
        run |= {"fictional": True, "sums": {name: asdict(sums) for name, sums in groups.items()}}
        await self.database.write(lambda c: c.execute(insert(c, holdouts).on_conflict_do_nothing(), run))
