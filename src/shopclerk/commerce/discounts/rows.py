"""Reads and writes the shop's codes, in the caller's transaction."""

import unicodedata
from dataclasses import asdict, dataclass
from datetime import date
from decimal import Decimal
from typing import Any, Literal

from sqlalchemy import Connection, delete, select, update

from shopclerk.commerce.discounts.tables import code_uses
from shopclerk.commerce.discounts.tables import discount_codes as codes
from shopclerk.core.db import insert
from shopclerk.core.errors import Refusal
from shopclerk.core.money import Money


@dataclass(frozen=True, kw_only=True)
class CodeTerms:
    """A code gives one of `percent`, `amount` and `free_shipping`. Both days count, in the shop's zone."""

    code: str
    percent: Decimal | None = None
    amount: Decimal | None = None
    free_shipping: bool = False
    minimum: Decimal = Decimal(0)  # of the items, before the code
    starts_on: date
    ends_on: date
    max_uses: int | None = None
    once_per_customer: bool = False
    category: str = ""  # a percentage may be for this category alone

    def most_off(self, price: Money) -> Money:
        """Unrounded. An amount is shared among the items, so each gives most in the smallest order."""
        if self.amount:
            return Money(price.amount * self.amount / self.minimum, price.currency)
        return price * ((self.percent or Decimal(0)) / 100)


@dataclass(frozen=True)
class StoredCode:
    terms: CodeTerms
    uses: int
    ended: bool

    def state(self, today: date) -> Literal["running", "not_started", "expired", "used_up"]:
        if self.ended or today > self.terms.ends_on:
            return "expired"
        if self.terms.max_uses is not None and self.uses >= self.terms.max_uses:
            return "used_up"
        return "not_started" if today < self.terms.starts_on else "running"


def normal_code(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip().upper()


def read_code(connection: Connection, code: str) -> StoredCode | None:
    row = connection.execute(select(codes).where(codes.c.code == normal_code(code))).mappings().first()
    return _stored(**row) if row else None


def read_codes(connection: Connection, limit: int | None = None) -> list[StoredCode]:
    """Those that end last come first."""
    query = select(codes).order_by(codes.c.ended, codes.c.ends_on.desc(), codes.c.code).limit(limit)
    return [_stored(**row) for row in connection.execute(query).mappings()]


def _stored(uses: int, ended: bool, **terms: Any) -> StoredCode:
    return StoredCode(CodeTerms(**terms), uses, ended)


def save_code(connection: Connection, terms: CodeTerms, *, keep_uses: bool = False) -> None:
    values = asdict(terms) | {"ended": False}
    again = values if keep_uses else values | {"uses": 0}
    if not keep_uses:
        connection.execute(delete(code_uses).where(code_uses.c.code == terms.code))
    new = insert(connection, codes).values(uses=0, **values)
    connection.execute(new.on_conflict_do_update(index_elements=[codes.c.code], set_=again))


def end_code(connection: Connection, code: str) -> None:
    connection.execute(update(codes).where(codes.c.code == code).values(ended=True))


class CodeUsedUp(Refusal):
    code = "CODE_USED_UP"


def has_used(connection: Connection, code: str, owner: str) -> bool:
    return bool(connection.scalar(select(code_uses.c.code).filter_by(code=code, owner=owner)))


def count_use(connection: Connection, code: str, owner: str) -> None:
    """One statement checks and counts, so of two orders that race for the last use only one gets it."""
    has_room = codes.c.max_uses.is_(None) | (codes.c.uses < codes.c.max_uses)
    counted = update(codes).where(codes.c.code == code, has_room).values(uses=codes.c.uses + 1)
    if not connection.execute(counted).rowcount:
        raise CodeUsedUp("This code has been used up.")
    if connection.scalar(select(codes.c.once_per_customer).where(codes.c.code == code)):
        use = insert(connection, code_uses).values(code=code, owner=owner).on_conflict_do_nothing()
        if not connection.scalar(use.returning(code_uses.c.code)):
            raise CodeUsedUp("You have used this code already.")
