"""A time of day on some days, in the shop's zone. It fires at most once for each of the shop's days."""

from calendar import monthrange
from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from itertools import count
from zoneinfo import ZoneInfo

from sqlalchemy import Connection, select, update

from shopclerk.core.db import insert
from shopclerk.core.jobs.tables import schedules
from shopclerk.core.settings import WEEKDAYS, Weekday


@dataclass(frozen=True)
class Schedule:
    name: str
    at: time
    days: Collection[Weekday]
    zone: ZoneInfo
    day_of_month: int | None = None  # instead of `days`. In a month that is too short, it is the last

    def due_day(self, moment: datetime) -> date:
        """The latest scheduled day whose time is not after `moment`."""
        day = self.day_before(moment.astimezone(self.zone).date() + timedelta(1))
        return day if self._moment(day) <= moment else self.day_before(day)

    def last_time(self, moment: datetime) -> datetime:
        return self._moment(self.due_day(moment))

    def next_time(self, moment: datetime) -> datetime:
        return self._moment(self._step(self.due_day(moment), 1))

    def day_before(self, day: date) -> date:
        return self._step(day, -1)

    def has_fired(self, connection: Connection, day: date) -> bool:
        last = connection.scalar(select(schedules.c.day).where(schedules.c.name == self.name))
        return last is not None and last >= day.toordinal()

    def claim(self, connection: Connection, day: date) -> bool:
        """True for one caller alone, who queues the work in the same transaction.

        A new schedule only notes the day: it starts with the next time, not with one that has passed.
        """
        number = day.toordinal()
        new = insert(connection, schedules).on_conflict_do_nothing()
        connection.execute(new, {"name": self.name, "day": number})
        behind = update(schedules).where(schedules.c.name == self.name, schedules.c.day < number)
        return connection.execute(behind.values(day=number)).rowcount == 1

    def _step(self, day: date, direction: int) -> date:
        days = (day + timedelta(distance * direction) for distance in count(1))
        return next(filter(self._is_scheduled, days))

    def _is_scheduled(self, day: date) -> bool:
        if self.day_of_month:
            return day.day == min(self.day_of_month, monthrange(day.year, day.month)[1])
        return WEEKDAYS[day.weekday()] in self.days

    def _moment(self, day: date) -> datetime:
        """With daylight saving, a skipped time moves on by the jump, and a repeated one is the first."""
        return datetime.combine(day, self.at, self.zone).astimezone(UTC)
