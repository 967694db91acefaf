"""Keeps model calls within the limits: reserve a call's worst case, make the call, then settle it.

Also the off switch and the day's warnings, which every worker learns of within a second.
"""

import asyncio
import logging
import secrets
import threading
import time
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal

from sqlalchemy import Connection, bindparam, select

from shopclerk.core.db import Database, insert, now
from shopclerk.core.identity import Principal, SigningKey
from shopclerk.core.languages.translation import N_, Locale, translate
from shopclerk.core.notices import Notifier
from shopclerk.core.settings import Settings
from shopclerk.engine.model import Charge, ModelOff, Precondition, Usage
from shopclerk.engine.spending import ledger
from shopclerk.engine.spending.ledger import OverSpendingLimit, Reservation, WarningLevel, to_billionths
from shopclerk.engine.spending.prices import ModelPrices
from shopclerk.engine.spending.tables import llm_switches, llm_warnings

log = logging.getLogger(__name__)

LOST_AFTER = timedelta(minutes=15)
_LOG_SECONDS = 60
_NOTHING = Usage()
FRESH_SECONDS = 1.0
_SWITCHES = select(*llm_switches.c["at", "off", "actor"]).order_by(llm_switches.c.number.desc())
_LAST_SWITCH = _SWITCHES.with_only_columns(llm_switches.c.off).limit(1)
_LEVELS = select(llm_warnings.c.level).filter_by(day=bindparam("day"), cap=bindparam("cap"))
_WARNINGS: dict[WarningLevel, str] = {
    "shop": N_("Today’s {cap} cap on the AI is reached. Everyone gets basic mode until midnight."),
    "customers": N_("Customers’ part of today’s {cap} cap is spent. They get basic mode until midnight."),
    "near": N_("80% of today’s budget for the AI is spent. The cap is {cap}."),
}
_WORST_FIRST = tuple(_WARNINGS)


@dataclass(frozen=True)
class ModelSwitch:
    at: datetime
    off: bool
    actor: str


@dataclass(frozen=True)
class SpendingStatus:
    off: bool = False
    level: WarningLevel | None = None

    def is_capped(self, *, staff: bool) -> bool:
        return self.level == "shop" or (self.level == "customers" and not staff)


class Spending:
    def __init__(self, database: Database, settings: Settings, key: SigningKey, notifier: Notifier) -> None:
        self.database, self.settings = database, settings
        self.prices = ModelPrices(settings.spending)
        self._notifier = notifier
        self._cap = f"{settings.spending.daily_cap} {settings.spending.staff_share}"
        self._status, self._until = SpendingStatus(), 0.0
        self._lock = threading.Lock()
        self._limits = ledger.SpendingLimits(settings.spending, key)
        self._priced: set[str] = set()
        self._logged: dict[str, float] = {}

    async def switched_off(self) -> bool:
        return (await self.status()).off

    async def why_off(self, model: str, *, staff: bool) -> str:
        """Why no call to it would be made for any customer, or any member of staff. Empty if one would."""
        status = await self.status()
        if status.off:
            return "the model is switched off"
        capped = status.is_capped(staff=staff) and not self.prices.is_free(model)
        return "spending.daily_cap is reached" if capped else ""

    def client_accounts(self, charge: Charge) -> tuple[str, ...]:
        """What to store with work that a visitor has caused, so that it counts against their limit."""
        return self._limits.client_accounts(charge, self.today())

    async def reserve(
        self, charge: Charge, model: str, most: Usage, precondition: Precondition | None = None
    ) -> Reservation:
        """Holds the cost of the `most` that a call can use. Raises `ModelOff` if the call may not be made."""
        if why := await self.why_off(model, staff=charge.staff):
            raise ModelOff(why)
        if model not in self._priced:
            await asyncio.to_thread(self.prices.cost, model, Usage())  # the first look at the prices blocks
            self._priced.add(model)
        worst = to_billionths(self.prices.worst_cost(model, most))
        id = f"{time.time_ns():x}{secrets.token_hex(4)}"  # in order, so that the index grows at its end
        day = self.today()
        call = Reservation(id, day, now(), model, self._limits.accounts(charge, day), worst)
        try:
            await self.database.write_inline(self._hold, call, charge, precondition)
        except OverSpendingLimit as refusal:
            if refusal.level:
                await self._warn(day, refusal.level, refusal.worst)
            elif time.monotonic() >= self._logged.get(refusal.detail, 0):
                self._logged[refusal.detail] = time.monotonic() + _LOG_SECONDS
                log.warning("A call to the model was not made: %s.", refusal.detail)
            raise
        return call

    async def settle(self, call: Reservation, usage: Usage | None, guessed: Usage = _NOTHING) -> None:
        """`usage` is what came with the reply, if there was one. `guessed` is what may be billed beside it.

        It doesn't raise: an answer that has been paid for is worth more than its row, which stays reserved.
        """
        status: ledger.CallStatus = "ok" if usage else "failed" if guessed == _NOTHING else "broken"
        ms = (now() - call.at) // timedelta(milliseconds=1)
        try:
            cost = to_billionths(self.prices.cost(call.model, usage + guessed if usage else guessed))
            balances = await self.database.write_inline(ledger.settle_call, call, status, usage, cost, ms)
            if self._limits.is_near(balances):
                await self._warn(call.day, "near")
        except Exception:
            log.exception("A model call could not be settled")

    async def tidy(self) -> datetime:
        """Writes off the calls that never ended. Returns the time before which none is under way."""
        moment = now() - LOST_AFTER
        await self.database.write(ledger.write_off_lost_calls, moment)
        return moment

    def today(self) -> str:
        return now().astimezone(self.settings.zone).date().isoformat()

    async def status(self) -> SpendingStatus:
        """At most a second out of date, and read from the database at most once a second."""
        return self._status if time.monotonic() < self._until else await asyncio.to_thread(self._read_status)

    async def switch(self, by: Principal, *, off: bool) -> None:
        by.require("approver")

        def add(connection: Connection) -> None:
            if bool(connection.scalar(_LAST_SWITCH)) != off:
                connection.execute(llm_switches.insert(), {"at": now(), "off": off, "actor": by.id})

        await self.database.write(add)
        await asyncio.to_thread(self._read_status, True)

    async def switches(self, limit: int) -> list[ModelSwitch]:
        """Newest first."""
        query = _SWITCHES.limit(limit)
        return await self.database.read(lambda c: [ModelSwitch(*row) for row in c.execute(query)])

    async def _warn(self, day: str, level: WarningLevel, worst: int = 0) -> None:
        """Once for each level in a day, whichever workers come upon it. `worst` is of a refused call."""
        this_or_worse = _WORST_FIRST[: _WORST_FIRST.index(level) + 1]
        if day == self.today() and (await self.status()).level not in this_or_worse:
            if (spent := await self.database.write(self._record_warning, day, level, worst)) is not None:
                log.warning("%s%s", self.warning_text(level, "en"), _refused_call_note(spent, worst, "en"))
            await asyncio.to_thread(self._read_status, True)

    def warning_text(self, level: WarningLevel, locale: Locale) -> str:
        return translate(locale, _WARNINGS[level], cap=format_usd(self.settings.spending.daily_cap))

    def _hold(
        self, connection: Connection, call: Reservation, charge: Charge, precondition: Precondition | None
    ) -> None:
        if precondition:
            precondition(connection)
        balances = ledger.hold_call(connection, call, charge)
        if call.worst:
            self._limits.check(call, balances)

    def _read_status(self, again: bool = False) -> SpendingStatus:
        with self._lock:  # if many callers find it stale, only one reads
            if again or time.monotonic() >= self._until:
                began = time.monotonic()
                with self.database.reading() as connection:
                    levels = connection.scalars(_LEVELS, {"day": self.today(), "cap": self._cap}).all()
                    off = bool(connection.scalar(_LAST_SWITCH))
                self._status = SpendingStatus(off, min(levels, key=_WORST_FIRST.index, default=None))
                self._until = began + FRESH_SECONDS
            return self._status

    def _record_warning(
        self, connection: Connection, day: str, level: WarningLevel, worst: int
    ) -> Decimal | None:
        """What is spent, or None if this warning has been given."""
        first = insert(connection, llm_warnings).on_conflict_do_nothing().returning(llm_warnings.c.day)
        if not connection.scalar(first, {"day": day, "cap": self._cap, "level": level}):
            return None
        settings, url = self.settings, self.settings.notify.link("usage")
        spent = ledger.to_dollars(ledger.read_balances(connection, day)[ledger.SHOP_ACCOUNT].spent)
        text = self.warning_text(level, settings.locale)
        fix = translate(
            settings.locale, "To allow more, raise daily_cap under [spending] in shop.toml and restart."
        )
        data = {"day": day, "spent": f"{spent:f}", "cap": f"{settings.spending.daily_cap:f}", "url": url}
        body = f"{text}{_refused_call_note(spent, worst, settings.locale)}\n\n{fix}\n{url}"
        self._notifier.tell_staff(connection, f"spending.{level}", f"{settings.name}: {text}", body, data)
        return spent


def format_usd(amount: Decimal) -> str:
    """A conversation costs about a cent, so small amounts get two more digits."""
    return f"${amount:,.2f}" if amount >= 1 or amount == round(amount, 2) else f"${amount:.4f}"


def _refused_call_note(spent: Decimal, worst: int, locale: Locale) -> str:
    """Explains why a small cap can be reached while much of it is unspent."""
    amounts = {"spent": format_usd(spent), "worst": format_usd(ledger.to_dollars(worst))}
    why = translate(locale, "{spent} is spent, and the next call could have cost up to {worst}.", **amounts)
    return f" {why}" if worst else ""
