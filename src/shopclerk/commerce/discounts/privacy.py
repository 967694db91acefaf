"""Exports and erases the record of who has used a code. It is kept only while the code can be used."""

from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import Connection, delete, select

from shopclerk.chat.hooks import DataHook, DataSubject
from shopclerk.commerce.discounts.tables import code_uses, discount_codes
from shopclerk.core.db import now


class CodeUsesHook(DataHook):
    tables = (code_uses,)
    owner_columns = (code_uses.c.owner,)

    def export(self, connection: Connection, subject: DataSubject) -> dict[str, Any]:
        used = sorted(
            connection.scalars(select(code_uses.c.code).where(code_uses.c.owner.in_(subject.owners)))
        )
        return {"codes_used": used} if used else {}

    def erase(self, connection: Connection, subject: DataSubject, at: datetime) -> dict[str, int]:
        connection.execute(delete(code_uses).where(code_uses.c.owner.in_(subject.owners)))
        return {}

    def expire(self, connection: Connection) -> None:
        yesterday = now().date() - timedelta(1)  # a day before it is over in every time zone
        over = select(discount_codes.c.code).where(discount_codes.c.ends_on < yesterday)
        connection.execute(delete(code_uses).where(code_uses.c.code.in_(over)))
