"""Rule 7: money is an exact amount with its currency, and is rounded once, when it is shown or charged."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from functools import cache, lru_cache, total_ordering

from babel.numbers import format_currency, get_currency_precision

from shopclerk.core.languages import vocabulary

# By the number of zeros in a US dollar's worth, to the nearest power of ten. Babel has no exchange rates.
_BY_ZEROS = {
    1: "AED BOB BRL BWP CNY CUP CZK DKK ERN GHS GTQ HKD HNL ILS LSL LYD MAD MDL MOP MVR MXN MYR NAD NOK "
    "PEN PGK PLN QAR RON SAR SBD SCR SEK SLE STN SZL TJS TMT TTD TWD ZAR ZMW ZWG",
    2: "AFN ALL BDT BTN CVE DJF DOP DZD EGP ETB GMD GYD HTG INR ISK JMD JPY KES KGS LKR LRD MKD MRU MUR "
    "MZN NIO NPR PHP PKR RSD RUB SRD SYP THB TRY UAH UYU VES VUV XPF YER",
    3: "AMD AOA ARS BIF CDF CLP CRC HUF IQD KMF KPW KRW KZT MMK MWK NGN RWF SDG SOS TZS XAF XOF",
    4: "COP GNF IDR KHR LAK MGA MNT PYG SSP UGX UZS VND",
    5: "IRR LBP",
}


@total_ordering
@dataclass(frozen=True, slots=True)
class Money:
    amount: Decimal
    currency: str

    def __post_init__(self) -> None:
        if not isinstance(self.amount, Decimal) or not self.amount.is_finite():
            raise TypeError(f"An amount must be a finite Decimal, not {self.amount!r}.")

    @classmethod
    def of(cls, amount: str | int | Decimal, currency: str) -> "Money":
        if isinstance(amount, float):
            raise TypeError("A float is not exact. Pass the amount as a string.")
        return cls(Decimal(amount), currency)

    @classmethod
    def sum(cls, parts: Iterable["Money"], currency: str) -> "Money":
        return sum(parts, cls.of(0, currency))

    def rounded(self, rounding: str = ROUND_HALF_UP) -> "Money":
        return Money(self.amount.quantize(smallest_unit(self.currency), rounding), self.currency)

    def plain(self) -> str:
        """For JSON: major units, in the currency's digits."""
        return f"{self.rounded().amount:f}"

    def exact(self) -> str:
        """For storing: unrounded, and the same for equal amounts."""
        return f"{self.amount.normalize():f}"

    def unrounded(self) -> str:
        """For a unit cost in a sheet: the currency's digits, and any more that it has."""
        return self.plain() if self.rounded().amount == self.amount else self.exact()

    def format(self, locale: str) -> str:
        return _format(self.rounded().amount, self.currency, locale)

    def __add__(self, other: "Money") -> "Money":
        return Money(self.amount + self._amount_of(other), self.currency)

    def __sub__(self, other: "Money") -> "Money":
        return Money(self.amount - self._amount_of(other), self.currency)

    def __mul__(self, factor: int | Decimal) -> "Money":
        return Money(self.amount * factor, self.currency)

    def __lt__(self, other: "Money") -> bool:
        return self.amount < self._amount_of(other)

    def _amount_of(self, other: "Money") -> Decimal:
        if other.currency != self.currency:
            raise ValueError(f"{self.currency} and {other.currency} can't be mixed.")
        return other.amount


def zeros_in_a_dollar(currency: str) -> int:
    """2 for yen and 3 for won. It sizes defaults and samples, and is far too rough to convert a price."""
    return next((zeros for zeros, codes in _BY_ZEROS.items() if currency in codes.split()), 0)


@cache
def smallest_unit(currency: str) -> Decimal:
    return Decimal(1).scaleb(-get_currency_precision(currency))


@lru_cache(maxsize=4096)
def _format(amount: Decimal, currency: str, locale: str) -> str:
    if usual := vocabulary.by_language("figures.price_formats").get(locale, {}).get(currency):
        return str(usual).format(amount)
    regional = vocabulary.by_language("figures.price_locales").get(locale, {}).get(currency)
    return format_currency(amount, currency, locale=regional or locale)
