"""What was typed into a form. A value that can't be read is a `Refusal`, which the form then shows."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import Any, TypeVar
from zoneinfo import ZoneInfo

from starlette.datastructures import ImmutableMultiDict

from shopclerk.core.errors import Refusal
from shopclerk.core.languages import vocabulary
from shopclerk.core.languages.currencies import HUNDREDTHS, price_notation
from shopclerk.core.languages.figures import find_numbers, find_prices
from shopclerk.core.text import clean, one_line, shorten

T = TypeVar("T")

# A comma is only ever a thousands mark, so "12,50" is refused and not read as 1250.
_NUMBER = re.compile(r"[-+]?(?:[0-9]{1,12}|[1-9][0-9]{0,2}(?:,[0-9]{3}){1,3}|(?=\.[0-9]))(?:\.[0-9]{1,6})?")
_DOTTED = re.compile(r"[1-9][0-9]{0,2}\.[0-9]{3}")
# Korean writes 35,000 as 3 ten-thousands and 5 thousands. Digits after the last scale could mean either.
_SCALE = vocabulary.regex("figures.scale")
_SCALED = re.compile(rf"(?:(?:[0-9],[0-9]{{3}}|[0-9]{{1,4}}(?:\.[0-9]{{1,2}})?) ?{_SCALE}{{1,2}} ?){{1,3}}")
_PERCENT = re.compile(rf" ?(?:%|{vocabulary.regex('figures.percent')})$", re.I)
_COUNTED = re.compile(rf" ?{vocabulary.regex('figures.counted')}$", re.I)
# Minus signs, and the full-width forms that an input method gives. NFKC would also turn "10²" into 102.
_TO_ASCII = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | dict.fromkeys(map(ord, "−–"), ord("-"))
_YEARS = range(1900, 2200)


@dataclass(frozen=True)
class FormData:
    fields: ImmutableMultiDict[str, Any]

    def all(self, name: str) -> list[str]:
        return [value for value in self.fields.getlist(name) if isinstance(value, str)]

    def raw(self, name: str) -> str:
        return next(iter(self.all(name)), "")

    def text(self, name: str, limit: int = 20_000) -> str:
        return _within(clean(self.raw(name)).strip(), limit)

    def line(self, name: str, limit: int = 200) -> str:
        return _within(one_line(self.raw(name)), limit)

    def amount(self, name: str, currency: str) -> Decimal:
        """It may have a sign of this currency, as "$8.95" and "3,000 KRW" do, but not of another."""
        typed = self._figure(name)
        prices = find_prices(re.sub(r"(?<![\w.])\.(?=\d)", "0.", typed), currency)
        if _PERCENT.search(typed) or any(not one.is_in(currency) for one in prices):
            raise Refusal("“{value}” is not an amount in {currency}.", value=typed, currency=currency)
        for sign in (*(one.unit for one in prices if one.unit.lower() not in HUNDREDTHS), currency):
            typed = typed.removeprefix(sign).removesuffix(sign).strip()
        if _DOTTED.fullmatch(typed) and "." in price_notation(currency).groups:
            raise Refusal(
                "“{value}” can be read in two ways. Write it like 1250 or 12.50.", value=self.line(name)
            )
        return self._number(name, typed)

    def percent(self, name: str) -> Decimal:
        return self._number(name, _PERCENT.sub("", self._figure(name)))

    def discount(self, name: str) -> Decimal:
        """A percentage off, which price tags write as "-10%"."""
        return abs(self.percent(name))

    def is_signed_percent(self, name: str) -> bool:
        """Like "-10%". With no sign, it could be a rise or a cut."""
        typed = self._figure(name)
        return typed.startswith(("+", "-")) and bool(_PERCENT.search(typed))

    def whole(self, name: str) -> int:
        if (number := self._number(name, _COUNTED.sub("", self._figure(name)))) != int(number):
            raise Refusal("“{value}” is not a whole number.", value=number)
        return int(number)

    def _figure(self, name: str) -> str:
        return re.sub(r"^([-+]) ", r"\1", self.line(name).translate(_TO_ASCII))

    def _number(self, name: str, digits: str) -> Decimal:
        if _NUMBER.fullmatch(digits):
            return Decimal(digits.replace(",", ""))
        if _SCALED.fullmatch(digits):
            scales = re.findall(f"{_SCALE}+", digits)
            if len(set(scales)) == len(scales):
                return find_numbers(digits)[0].value
        raise Refusal("“{value}” is not a number. Write it like 1250 or 12.50.", value=self.line(name))

    def day(self, name: str) -> date:
        return self._dated(name, date.fromisoformat)

    def moment(self, name: str, zone: ZoneInfo) -> datetime | None:
        """None if it was left empty."""
        if not self.line(name):
            return None
        moment = self._dated(name, datetime.fromisoformat)
        return moment if moment.tzinfo else moment.replace(tzinfo=zone)

    def _dated(self, name: str, read: Callable[[str], T]) -> T:
        value = self.line(name)
        try:
            if int(value[:4]) in _YEARS:
                return read(value)
        except ValueError:
            pass
        raise Refusal("“{value}” is not a date. Write it like 2030-12-31.", value=value)


def _within(text: str, limit: int) -> str:
    if len(text) > limit:
        raise Refusal("“{value}” is over {limit} characters.", value=shorten(text, 30), limit=limit)
    return text
