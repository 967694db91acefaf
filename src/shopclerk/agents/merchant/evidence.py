"""Rule 4 for staff: a figure that no query gave is shown, but marked as unverified.

A number that the model typed into a query or a script proves nothing by coming back. Each result lists those,
so the transcript alone tells them from what the data gave, in later turns and in a fork too.
"""

import csv
import re
from collections.abc import Iterable, Mapping
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache
from itertools import islice

from shopclerk.agents.merchant.deps import MerchantContext
from shopclerk.agents.sandbox.sheets import is_sheet, rows_in
from shopclerk.agents.workspace import SandboxFailure
from shopclerk.core.languages import vocabulary
from shopclerk.core.languages.figures import find_figures, find_numbers
from shopclerk.core.text import shorten
from shopclerk.engine.checks import clause_around, facts_in, has, unit_of
from shopclerk.engine.fence import fence, record

OWN_WORDS = "The analyst's note, whose figures are unchecked:"
_FROM_DATA, _FROM_NOTHING = "Result:", "Result, from no data:"
_OF_A_FILE = ("Columns:\n<data>", "Lines ")  # read_file's pages
_TYPED = "Typed into the SQL or code, so don't quote as findings: "
_COMPARED = "You may name your thresholds as such: "
_TYPED_AND_COMPARED = "Your own thresholds, to name as such but not as findings: "
_DATE = r"\d{4}-\d\d(?:-\d\d)?(?:[ T][\d:.]+)?"
_KEY = r'(?:[\w.]+|"[^"]*")(?:\s+(?:asc|desc))?(?:\s+nulls\s+\w+)?'
# Numbers that only say where, how many rows or how many places, and the 100 of a percentage.
_NO_FIGURE = re.compile(
    rf"{_DATE}|\b(?:limit|offset) \d+|\b(?:group|order)\s+by\s+(?:{_KEY}\s*,\s*)*{_KEY}"
    r"|\d+ (?:asc|desc)\b|, ?\d\)|\[-?:?\d+\]|\.\df\b"
    r"|[*/] ?100(?:\.0)?(?![\d.])|(?<![\d.])100(?:\.0)? ?\*|\b[a-z_]+\d\w*",
    re.IGNORECASE,
)
# A year in a label or a filter: 'Mar-Aug 2011', `year(day) = 2011`.
_YEAR = re.compile(
    r"\b(?:(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|q[1-4])\b|(?:january|february|march|april"
    r"|june|july|august|september|october|november|december)"
    r"|year(?:\([\w.]+\)| from [\w.]+\))? ?[<>]?=?) ?(?:19|20)\d\d(?![\d.])",
    re.I,
)
_STRING = r"'(?:[^']|'')*'"
_TEXT_FILTER = re.compile(
    rf"(?:like|(?<![:<>])=|<>|distinct from)\s*{_STRING}|\bin\s*\(\s*{_STRING}(?:\s*,\s*{_STRING})*\s*\)",
    re.I,
)
_MOST_COLUMNS = 20
UNVERIFIED = "[unverified]"
_COUNT = re.compile(rf"(\d[\d,]*) ?{vocabulary.regex('checks.counted')}", re.I)
# The user's own figure may be repeated as what they asked for, but not as a finding.
_OF_A_REQUEST = vocabulary.pattern("checks.of_a_request", re.I)
# Or as a query's threshold: "12 listings have a margin under 30%".
_OF_A_THRESHOLD = vocabulary.pattern("checks.of_a_threshold", re.I)
# The model's own threshold passes only right beside such a word: "786 pairs in at least 3 orders".
_AS_A_THRESHOLD = re.compile(
    rf"{vocabulary.regex('checks.threshold_before')}\D?(\d[\d,]*(?:\.\d+)?)|(\d[\d,]*(?:\.\d+)?)"
    rf" ?{vocabulary.regex('checks.threshold_unit')}? ?{vocabulary.regex('checks.threshold_after')}",
    re.I,
)


def result_for_model(
    parts: Iterable[str], typed: Iterable[Decimal], compared: Iterable[Decimal] = (), *, read_data: bool
) -> str:
    lines = [_FROM_DATA if read_data else _FROM_NOTHING, *filter(None, parts)]
    own, bounds = {*typed}, {*compared} if read_data else set()
    lists = {_TYPED: own - bounds, _TYPED_AND_COMPARED: own & bounds, _COMPARED: bounds - own}
    for heading, numbers in lists.items():
        if listed := "; ".join(f"{number.normalize():f}" for number in sorted(numbers)):
            lines.append(heading + listed)
    return "\n".join(lines)


def preview(path: str, content: bytes, budget: int) -> str:
    """A file's size and first rows, for a model. It reads the whole table: call it in a thread."""
    if not is_sheet(path):
        return f"{record(path)}, {len(content):,} bytes"
    rows = rows_in(content.decode("utf-8-sig", "replace"))
    try:
        first = list(islice(rows, 21))
        count = max(len(first) - 1, 0) + sum(1 for _ in rows)
    except csv.Error:
        return f"{record(path)}, which is not a valid table"
    lines = [record(*(shorten(cell, 60) or "null" for cell in row[:_MOST_COLUMNS])) for row in first]
    shown = fence([shorten(line, budget) for line in lines], total=len(lines), budget=budget)
    shown = shown.rpartition("</data>")[0] + "</data>"
    seen = shown.count("\n") - 2
    rest = f", the first {seen} shown" if seen < count else ""
    return f"{record(path)}, {count:,} {'row' if count == 1 else 'rows'}{rest}\n{shown}"


def typed_in(source: str, printed: str, files: Mapping[str, bytes]) -> set[Decimal]:
    """The numbers in the source that may have come out again."""
    source = re.sub(r"(?<=\d)_(?=\d)", "", source)
    source = _NO_FIGURE.sub(" ", _YEAR.sub(" ", source))
    # "1,200" is one number in a string, and two in a list.
    numbers = _numbers(source) | _numbers(source.replace(",", " "))
    outputs = [printed.encode(), *files.values()]
    return {number for number in numbers - {0, 1} if occurs(number, outputs)}


def without_text_filters(sql: str) -> str:
    """Text that is only compared with, such as a product's title, can't come out as a figure."""
    return _TEXT_FILTER.sub(" ", sql)


def compared_in(source: str) -> set[Decimal]:
    """The thresholds in a query, as in `HAVING count(*) >= 3`."""
    bounds = re.findall(r"(?<!<)[<>]=?\s*(\d{1,15}(?:\.\d+)?)(?![\w.]|\s*[-+*/])", _YEAR.sub(" ", source))
    return {*map(Decimal, bounds)} - {0, 1}


def occurs(number: Decimal, outputs: Iterable[bytes]) -> bool:
    spellings = {f"{number.normalize():{form}}".encode() for form in ("f", ",f")}
    return any(spelling in output for output in outputs for spelling in spellings)


def is_outcome(text: str) -> bool:
    return text.startswith((_FROM_DATA, _FROM_NOTHING, SandboxFailure.template, *_OF_A_FILE))


def all_typed(texts: Iterable[str]) -> set[Decimal]:
    return _listed(texts, _TYPED, _TYPED_AND_COMPARED)


def _listed(texts: Iterable[str], *headings: str) -> set[Decimal]:
    ends = (text.rpartition("</data>")[2] for text in texts if is_outcome(text))
    listed = (line for end in ends for line in end.splitlines() if line.startswith(headings))
    return {Decimal(number) for line in listed for number in re.findall(r"\d+(?:\.\d+)?", line)}


def found_in(texts: Iterable[str]) -> set[Decimal]:
    """The numbers that came from data. One that was typed first doesn't count, even read back from a file."""
    found: set[Decimal] = set()
    typed: set[Decimal] = set()
    for text in filter(is_outcome, texts):
        typed |= all_typed([text])
        if text.startswith(_FROM_NOTHING):
            typed |= _shown(text)
        else:
            found |= _shown(text) - typed
    return found


@lru_cache(maxsize=256)
def _shown(text: str) -> frozenset[Decimal]:
    text = text.partition(f"\n{OWN_WORDS}\n<data>")[0]
    if text.startswith(SandboxFailure.template):
        return frozenset()
    parts = re.findall(r"(?s)<data>(.*?)</data>", text) + re.findall(r", (\S+) rows?\b", text)
    return frozenset(_numbers(re.sub(_DATE, " ", " | ".join(parts))))


def _numbers(text: str) -> set[Decimal]:
    return {figure.value for figure in find_numbers(text)}


class StaffFigureCheck:
    def __init__(self, ctx: MerchantContext) -> None:
        self._ctx = ctx

    async def __call__(self, sentence: str, *, users_voice: bool = False) -> str:
        currency, limits = self._ctx.deps.settings.currency, self._ctx.deps.settings.limits
        sentence = sentence.replace("*", "")
        stated = (f for f in find_figures(sentence, currency) if f.kind != "period")
        stated = (figure for figure in stated if not _is_advice(sentence, figure.start, figure.end))
        figures = {(figure.kind, figure.value, unit_of(figure, currency)) for figure in stated}
        counted = (match for match in _COUNT.finditer(sentence) if not _is_advice(sentence, *match.span()))
        counts = {Decimal(match[1].replace(",", "")) for match in counted}
        if users_voice or not (figures or counts):
            return ""
        # The limits are in the system prompt, and are as much the shop's as a query's result is.
        own = f"{limits.price_move_percent}% {limits.promotion_percent}% {limits.always_restockable} units"
        texts = [f"{own}, {currency} {limits.campaign_budget_in(currency)}"]
        texts += [text for text in self._ctx.read if not is_outcome(text)]
        found = found_in(self._ctx.read)
        if (_OF_A_REQUEST.search(sentence) and not _confirms(sentence)) or (
            found and _OF_A_THRESHOLD.search(sentence)
        ):
            texts += self._ctx.said
            theirs = {number for text in self._ctx.said for number in _numbers(text)}  # "raise it by 7"
            figures = {figure for figure in figures if figure[1] not in theirs}
            offers = {share for text in self._ctx.said for share in _offers_in(text)}
            figures = {f for f in figures if f[0] != "percent" or not _rounds(offers, "percent", f[1])}
        drawn = _thresholds(sentence, _listed(self._ctx.read, _COMPARED, _TYPED_AND_COMPARED), found)
        # A query's bare numbers are in the shop's currency, so they support no price in another.
        figures -= {
            (kind, value, "") for kind, value, _ in figures if value in drawn or _rounds(found, kind, value)
        }
        counts -= found | drawn
        facts = {(f.kind, f.value, f.unit) for text in texts for f in facts_in(text, currency)}
        figures -= facts
        if figures:
            amounts = found | {value for kind, value, unit in facts if kind == "price" and not unit}
            figures -= self._worked_out(sentence, amounts)
        if counts:
            # Every turn note has the time, and its minutes count nothing.
            counts -= _numbers(re.sub(_DATE, " ", " | ".join(texts)))
        return "it comes from no query" if figures or counts else ""

    def _worked_out(self, sentence: str, amounts: set[Decimal]) -> set[tuple[str, Decimal, str]]:
        """A known amount with a percentage of the user's, which the sentence names: "5% of it is $45"."""
        currency = self._ctx.deps.settings.currency
        theirs = {
            f.value for text in self._ctx.said for f in find_figures(text, currency) if f.kind == "percent"
        }
        stated, right = [*find_figures(sentence, currency)], set[tuple[str, Decimal, str]]()
        clauses = (
            (f, " ".join(clause_around(sentence, f.start, f.end))) for f in stated if f.kind == "price"
        )
        supposed = [figure.value for figure, clause in clauses if not _confirms(clause)]
        for percent in theirs & {f.value for f in stated if f.kind == "percent"}:
            results = {
                amount * share / 100
                for amount in amounts
                for share in (percent, 100 - percent, 100 + percent)
            }
            for price in supposed:
                # A short rounded figure would match some amount by luck.
                if price in results or (
                    len(price.as_tuple().digits) > 3 and _rounds(results, "price", price)
                ):
                    right |= {("price", price, ""), ("percent", percent, "")}
        return right


def _offers_in(text: str) -> set[Decimal]:
    """The share that an offer takes off: "3 for 2" and "2+1" are both a third."""
    shares = {Decimal("0.5")} if has(text, "half_price") else set()
    for key in ("pay_for_fewer", "get_more_free"):
        for offer in vocabulary.pattern(f"checks.{key}", re.I).finditer(text):
            first, second = map(Decimal, re.findall(r"\d", offer[0]))
            taken, paid = (first, second) if key == "pay_for_fewer" else (first + second, first)
            shares |= {1 - paid / taken} if paid < taken else set()
    return shares


def _is_advice(sentence: str, start: int, end: int) -> bool:
    """ "I'd try 10% off" reports nothing. "I'd try it, as sales fell 10%" does."""
    clause = " ".join(clause_around(sentence, start, end))
    return bool(has(clause, "advice")) and not has(clause, "finding")


def _confirms(sentence: str) -> bool:
    """ "Your sales were $900" is a finding, even if the user guessed as much."""
    return bool(has(sentence, "finding")) and not has(sentence, "quoting")


def _thresholds(sentence: str, compared: set[Decimal], found: set[Decimal]) -> set[Decimal]:
    """Those that a query compared with, in a sentence that also says what it found."""
    said = {Decimal("".join(groups).replace(",", "")) for groups in _AS_A_THRESHOLD.findall(sentence)}
    shares = {number * 100 for number in compared if number < 1 and f"{number * 100:.0f}%" in sentence}
    has_finding = any(number.value in found - said for number in find_numbers(sentence))
    return said & (compared | shares) if has_finding else set()


def _rounds(found: set[Decimal], kind: str, said: Decimal) -> bool:
    """A query's numbers have no sign and many places, and a share may be 0.25 or 25."""
    numbers = found | {number * 100 for number in found if number < 10} if kind == "percent" else found
    place = Decimal(1).scaleb(int(said.as_tuple().exponent))
    return any((number / place).to_integral_value(ROUND_HALF_UP) * place == said for number in numbers)
