"""Finds the prices, percentages and periods in a text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from shopclerk.core.languages import vocabulary
from shopclerk.core.languages.currencies import HUNDREDTHS, Notation, Sign, ends_in_sign, price_notation
from shopclerk.core.languages.patterns import deferred_pattern


@dataclass(frozen=True, slots=True)
class Figure:
    kind: Literal["price", "percent", "period"]
    value: Decimal
    unit: str = ""  # a price's currency sign as written; a period's "hour", "day" or "month"
    start: int = 0
    end: int = 0
    currencies: frozenset[str] = frozenset()  # those that a price's sign may stand for

    def is_in(self, currency: str) -> bool:
        return currency in self.currencies


_WORDS: dict[str, int] = vocabulary.table("figures.numbers")
_SCALES: dict[str, int] = vocabulary.table("figures.scales")
_GROUPS: dict[str, int] = vocabulary.table("figures.groups")

# Thousands as in 1,234, 1.234, 1'234 and India's 1,23,456. It may follow the point of "Rs.120".
_DIGITS = (
    r"(?<!\d)(?:(?<!\.)|(?<=[^\d\s$€£]\.))"
    r"(?:(?:\d{1,2}(?:,\d\d)+,\d{3}|\d{1,3}(?:[.,'’]\d{3})+)(?:[.,]\d{1,4})?(?!\d)|\d{1,15}(?:[.,]\d{1,6})?)"
)
_WORD = "|".join(sorted((word for word in _WORDS if word.isascii()), key=len, reverse=True))
_PARTS = {"digits": _DIGITS, "number_word": _WORD}
_SCALED = vocabulary.regex("figures.scaled_digits", **_PARTS)
_SCALE_LETTER, _SCALE_WORD = vocabulary.regex("figures.scale_letter"), vocabulary.regex("figures.scale_word")
_SPELLED = vocabulary.regex("figures.spelled", **_PARTS)
_NUMBER = rf"(?:{_SCALED}|{_DIGITS}(?:{_SCALE_LETTER}|{_SCALE_WORD})?|{_SPELLED})"
# Every sentence is scanned as it streams. This turns most places away before _NUMBER's many forms are tried.
_NUMBER_START = rf"(?=\d|{vocabulary.regex('figures.spelled_start', **_PARTS)})"
_TO = vocabulary.regex("figures.range_word")
_RANGE = rf"{_NUMBER_START}(?:(?P<low>{_NUMBER}) ?(?:(?<!ty)-|[–~]|{_TO}) ?)?(?P<number>{_NUMBER})"

_AMOUNT = deferred_pattern(_RANGE, re.IGNORECASE)
_SPACED_THOUSANDS = re.compile(r"(?<![\d.,$€£])(?<![Ss]ize )\d{1,3}(?: \d{3})+(?![\d%])")
_UNSIGNED_PRICE = deferred_pattern(
    rf"{vocabulary.regex('figures.price_is')} (?P<number>{_DIGITS})"
    rf"(?=[.,;!?](?!\S)|\s*$|{vocabulary.regex('figures.price_end')})",
    re.I,
)
_NEXT_NUMBER = re.compile(r"(?P<gap> ?)(?P<number>\d+(?:[.,]\d+)*)")
_LAST_NUMBER = re.compile(rf"{_DIGITS}$")
_SIZE_BEFORE = re.compile(rf"{vocabulary.regex('figures.size_label')}[\d.,]+$", re.I)
_TRAILING_SIGNS = vocabulary.word_set("figures.trailing_signs")
_CENTS = re.compile(r"\d[.,]\d\d$")
_OF_WEIGHT = vocabulary.pattern("figures.of_weight", re.I)
_SENTENCE_END = re.compile(r"\n|(?<=[.!?])\s")
_PERCENT = deferred_pattern(rf"{_RANGE}\s?(?:[%％]|{vocabulary.regex('figures.percent')})", re.I)
_PERIODS = [deferred_pattern(each, re.I) for each in vocabulary.alternatives("figures.period", range=_RANGE)]
# A number, or the unit of a period that is written without one: "a week".
_ANY_FIGURE = deferred_pattern(f"{_NUMBER_START}|{vocabulary.regex('figures.period_hint')}", re.I)
_LENGTHS = {
    "hour": ("hour", 1),
    "day": ("day", 1),
    "week": ("day", 7),
    "month": ("month", 1),
    "year": ("month", 12),
}
_UNITS = {
    word: _LENGTHS[unit] for unit in _LENGTHS for word in vocabulary.words(f"figures.period_units.{unit}")
}
_SHARED_SCALE = re.compile(rf"[\d.,]+ ?({vocabulary.regex('figures.scale')}+) ?")
_TOKEN = deferred_pattern(rf"\d+(?:[.,]\d+)*|{vocabulary.regex('figures.number_token')}")


def find_figures(text: str, currency: str) -> list[Figure]:
    """Both ends of a range are figures. `currency` is the shop's, as for `find_prices`."""
    if not _ANY_FIGURE.search(text):
        return []
    prices = [*find_prices(text, currency), *_unsigned_prices(text, currency)]
    return [*prices, *_percents(text), *_periods(text)]


def find_prices(text: str, currency: str) -> list[Figure]:
    """In any currency. The shop's `currency` settles what is doubtful, such as "R120" and "20 pounds"."""
    if not (earliest := _AMOUNT.search(text)):
        return []
    written, found = price_notation(currency), list[Figure]()
    # Each of these leaves every character in its place.
    text = re.sub(r"[^\S\n]", " ", text)
    if " " in written.groups:
        text = _SPACED_THOUSANDS.sub(lambda match: match[0].replace(" ", "'"), text)
    at, taken = earliest.start(), 0
    while match := _AMOUNT.search(text, max(at, taken)):
        first = match["low"] or match["number"]
        before = written.before(text, match.start(), has_cents=bool(_CENTS.search(first)))
        before = before if before and before.start >= taken else None
        values, end = _values(match, "." in written.groups), match.end()
        if before and match["low"] and text[match.end("low") : match.start("number")] not in ("-", "–", "~"):
            values, end = [_number(first, "." in written.groups)], match.end("low")  # "$20 or 30 days"
        at, after = end, _sign_after(text, end, written)
        if before and after and (both := before.currencies & after.currencies):  # "$20 CAD"
            before, end = before._replace(currencies=both), after.end
        if sign := before or after:
            start, taken = (sign.start, end) if before else (match.start(), sign.end)
            scale = 100 if sign.text.lower() in HUNDREDTHS else 1
            found += [Figure("price", v / scale, sign.text, start, taken, sign.currencies) for v in values]
    return found


def _sign_after(text: str, at: int, written: Notation) -> Sign | None:
    if not (sign := written.after(text, at)):
        return None
    word = sign.text.lower()
    if (word == "won" and text[at - 1].isascii() and text[at - 1].isalpha()) or (
        word == "pounds" and _OF_WEIGHT.search(text)
    ):
        return None
    return None if sign.text in written.signs and _is_next_numbers(text, at, sign) else sign


def _is_next_numbers(text: str, at: int, sign: Sign) -> bool:
    """Whether a sign after the number that ends `at` belongs to a number after it.

    It does in "size 10 $45" and "size 10 Rs. 45", but not in "120€ 3 left" or "120 zł 3 left".
    """
    if not (following := _NEXT_NUMBER.match(text, sign.end)):
        return False
    if not following["gap"]:
        return True
    if sign.start == at:
        return False
    if _SIZE_BEFORE.search(text[max(at - 20, 0) : at]):
        return True
    if sign.text == "€" or sign.text in sign.currencies:  # these go on either side, and a count is small
        own = _LAST_NUMBER.search(text[max(at - 20, 0) : at])
        is_count = following["number"].isdigit() and len(following["number"]) < 3
        return not (own and is_count and _number(own[0]) > int(following["number"]))
    return sign.text.lower() not in _TRAILING_SIGNS


def split_sentences(text: str) -> list[str]:
    """The full stop of "Rs. 120" ends none."""
    found, start = [], 0
    for end in _SENTENCE_END.finditer(text):
        before_digit = text[end.end() : end.end() + 1].isdigit() and end[0] != "\n"
        if not (before_digit and ends_in_sign(text[start : end.start()])):
            found.append(text[start : end.start()])
            start = end.end()
    return [*found, text[start:]]


def find_numbers(text: str) -> list[Figure]:
    """Every number, read as a price with no sign: "under 200", "5k or less"."""
    matches = re.finditer(rf"{_SCALED}|{_DIGITS}{_SCALE_LETTER}?", text)
    return [Figure("price", _number(match[0]), "", *match.span()) for match in matches]


def _unsigned_prices(text: str, currency: str) -> Iterator[Figure]:
    """In "it costs 120" the currency is the shop's."""
    for match in _UNSIGNED_PRICE.finditer(text):
        value = _number(match["number"], "." in price_notation(currency).groups)
        yield Figure("price", value, "", *match.span("number"), frozenset({currency}))


def _percents(text: str) -> Iterator[Figure]:
    for match in _PERCENT.finditer(text):
        yield from (Figure("percent", value, "", *match.span()) for value in _values(match))


def _periods(text: str) -> Iterator[Figure]:
    for pattern in _PERIODS:
        for match in pattern.finditer(text):
            unit, factor = _UNITS[match["unit"].lower()]
            values = _values(match) if match["number"] else [Decimal(1)]
            yield from (Figure("period", value * factor, unit, *match.span()) for value in values)


def _values(match: re.Match[str], dotted_thousands: bool = False) -> list[Decimal]:
    high = _number(match["number"], dotted_thousands)
    if not match["low"]:
        return [high]
    # A Korean range writes its scale once for both ends, like "3 to 5 thousand".
    scale = _SHARED_SCALE.fullmatch(match["number"])
    shared = scale[1] if scale and match["low"][-1].isdigit() and len(match["low"]) < 4 else ""
    return [_number(match["low"] + shared, dotted_thousands), high]


def _number(text: str, dotted_thousands: bool = False) -> Decimal:
    total = group = pending = Decimal(0)
    for token in _TOKEN.findall(re.sub("['’]", "", text.lower())):
        if token in _GROUPS:
            total += (group + pending or 1) * _GROUPS[token]
            group = pending = Decimal(0)
        elif token in _SCALES:
            group += (pending or 1) * _SCALES[token]
            pending = Decimal(0)
        else:
            pending += _digits(token, dotted_thousands) if token[0].isdigit() else _WORDS.get(token, 0)
    return total + group + pending


def _digits(text: str, dotted_thousands: bool) -> Decimal:
    *whole, last = re.split(r"[.,]", text)
    marks = re.findall(r"[.,]", text)
    dot_groups = dotted_thousands and whole != ["0"]
    grouping = len(last) == 3 and len(set(marks)) == 1 and (marks != ["."] or dot_groups)
    return Decimal("".join(whole) + last if grouping or not whole else f"{''.join(whole)}.{last}")
