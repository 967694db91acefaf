"""Rule 4 in code: objects to a figure, code or link that the evidence lacks, or gives to another thing.

Whatever is in doubt passes. A model reviews the same words afterwards, and an honest sentence that is
withheld costs the customer a round.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import combinations, islice

from shopclerk.core.languages import vocabulary
from shopclerk.core.languages.figures import Figure, find_figures, find_numbers
from shopclerk.engine.checks.assurances import has_assurance, unsupported_assurance
from shopclerk.engine.checks.evidence import Evidence, EvidenceSource, numbers_in, readings, unit_of
from shopclerk.engine.checks.links import find_links, host_of
from shopclerk.engine.checks.wording import clause_around, has, kinds_in, nouns

# "SAVE20" and "WELCOME5" anywhere, since "UPF50", "CR2032" and "WIFI6" have fewer letters. Other capitals,
# and "save20", only when called a code.
_CODE = re.compile(
    rf"(?<![A-Za-z\d])([A-Z]{{4,}}\d{{2,}}|[A-Z]{{6,}}\d)(?![A-Za-z\d])"
    rf"|(?i:{vocabulary.regex('checks.code')})\W{{1,3}}"
    rf"((?=\d*[A-Z])[A-Z\d][A-Z\d-]{{3,}}|[A-Za-z]{{4,}}\d+)(?![A-Za-z\d])"
)
_DAYS = {"hour": Decimal(1) / 24, "day": Decimal(1), "month": Decimal(30)}

_MOST = 12  # of each kind of operand, which keeps the work small and a chance match rare


@dataclass(frozen=True)
class Claim:
    """A figure, with what its clause has before and after it."""

    figure: Figure
    sentence: str
    before: str
    after: str

    def says(self, key: str) -> bool:
        """In the patterns of `checks.toml`, "§" stands for the figure."""
        return has(f"{self.before}§{self.after}", key) is not None


def codes_in(text: str) -> list[str]:
    """What reads as a discount code or a tracking number."""
    return [*map("".join, _CODE.findall(text))]


def makes_claims(sentence: str, currency: str) -> bool:
    """False for most sentences, which then need no evidence fetched."""
    text = _as_read(sentence)
    return bool(find_figures(text, currency) or find_links(text) or _CODE.search(text) or has_assurance(text))


def objection(sentence: str, evidence: Evidence, *, users_voice: bool = False) -> str:
    """Why the sentence can't be shown, or "". A suggestion or a drafted request is in the user's voice."""
    sentence, sources = _as_read(sentence), evidence.sources
    typed = "\n".join(evidence.said).lower()
    for link in find_links(sentence):
        listed = any(link in source.links or link in source.name.lower() for source in sources)
        if not (listed or link in find_links(typed) or host_of(link) in evidence.hosts):
            return "that link is not the shop's"
    for code in codes_in(sentence):
        is_known = code.lower() in typed or any(code.lower() in source.text.lower() for source in sources)
        if not (is_known or find_figures(code, evidence.currency)):  # "FCFA1900" is a price
            return f"no record or policy has the code {code}"
    named = [source for source in sources if source.name and source.name.lower() in sentence.lower()]
    listings = [source.text for source in named or sources]
    if not users_voice and (problem := unsupported_assurance(sentence, listings, evidence.said)):
        return problem
    for figure in find_figures(sentence, evidence.currency):
        written = sentence[figure.start : figure.end]
        claim = Claim(figure, sentence, *clause_around(sentence, figure.start, figure.end))
        in_a_title = any(written in source.name for source in named)
        is_denied = claim.says("denied") or (evidence.user_said(figure.value) and claim.says("negation"))
        if is_denied or (in_a_title and sentence.count(written) == 1):
            continue
        if figure.kind == "price":
            is_a_search = claim.says("rough") and (users_voice or sentence.endswith("?"))
            stands = is_a_search or _price_stands(claim, evidence)
        else:
            stands = (_percent_stands if figure.kind == "percent" else _period_stands)(claim, evidence)
        if not stands:
            return f"no record or policy supports {written} for that"
    return ""


def _as_read(sentence: str) -> str:
    """Without the emphasis, joiners and wide digits that would hide a figure from a pattern."""
    plain = " ".join(re.sub("[*`§\u200c\u200d]", "", unicodedata.normalize("NFKC", sentence)).split())
    return re.sub(r"(?<=[$€£])\.(?=\d)", "0.", plain)  # "$.99"


def _price_stands(claim: Claim, evidence: Evidence) -> bool:
    values, unit = readings(claim.figure.value), unit_of(claim.figure, evidence.currency)
    value, amounts = max(values), [(s, f) for s, f in evidence.facts("price") if f.unit == unit]
    owners = [(source, fact) for source, fact in amounts if fact.value in values]
    is_bare = not nouns(claim.after) and not claim.says("arithmetic")  # "X is $25", and no more
    subjects = _subjects(claim, evidence)
    own = [fact.value for source, fact in amounts if source in subjects]
    if claim.says("of_all") and claim.says("ceiling") and evidence.dearest_shown > value:
        return False
    if own and is_bare:
        return _is_near(claim, value, own) if claim.says("rough") else not values.isdisjoint(own)
    if owners:
        return not (is_bare and _belongs_to_another_row(claim, evidence))
    if claim.says("budget") or evidence.user_said(value):
        return not (is_bare and claim.says("it_costs"))
    if has(claim.sentence, "in_general") and not kinds_in(claim.sentence, "terms"):
        return True
    if unit:
        return False
    sums = set(worked_out(claim.sentence, evidence))
    if claim.says("rough"):
        is_a_term = bool(kinds_in(claim.before + claim.after, "terms")) and not claim.says("arithmetic")
        if not is_a_term and _is_near(claim, value, [*sums, *(fact.value for _, fact in amounts)]):
            return True
    place = Decimal(1).scaleb(int(value.as_tuple().exponent))
    return any(abs(value - each) <= place / 2 for each in sums) if claim.says("per_unit") else value in sums


def _is_near(claim: Claim, value: Decimal, amounts: list[Decimal]) -> bool:
    lowest = 0 if claim.says("ceiling") else value * 3 / 4
    highest = value if claim.says("ceiling") else value * 2
    return any(amount and lowest <= amount <= highest for amount in amounts)


def _subjects(claim: Claim, evidence: Evidence) -> list[EvidenceSource]:
    """The products that it may be said of, if nothing but a name stands before it: "The Camp Mug is"."""
    head = vocabulary.pattern("checks.rough_before", re.I).sub("", claim.before)
    if not (words := nouns(head)) or has(claim.sentence.partition(claim.before)[0], "arithmetic"):
        return []
    found = [source for source in evidence.sources if words <= nouns(source.name)]
    # "The jacket" may be one whose title doesn't say so, and "the Ridge" can't.
    is_a_name = re.search(r"\s[A-Z]", head) or any(words == nouns(source.name) for source in found)
    # "The Cap and the Beanie are $18 and $24": the clause began in the middle of a list.
    return (
        found if (is_a_name or (len(words) > 1 and not head.isascii())) and not claim.says("plural") else []
    )


def _belongs_to_another_row(claim: Claim, evidence: Evidence) -> bool:
    """ "Overnight shipping is $25", where the policy has Overnight at $45 and Express at $25."""
    values, words = readings(claim.figure.value), nouns(claim.before)
    amounts = list(evidence.facts("price"))
    fees = [fact for source, fact in amounts if source.is_copy]
    owners = [(source, fact) for source, fact in amounts if fact.value in values]
    headings = nouns(" ".join(fact.heading for fact in fees))
    spoken = nouns(claim.sentence) - nouns(claim.sentence[claim.figure.start : claim.figure.end])
    for source, fact in owners:
        if not (source.is_copy or source.name):  # an order's or a card's amount has no row
            return False
        if spoken & (nouns(f"{source.name} {fact.sentence}") - nouns(fact.heading)):
            return False
    for fee in fees:
        row = nouns(fee.row) - nouns(fee.heading)
        is_named = row and row <= words <= row | headings
        if is_named and not any(fee.value + other.value in values for other in fees):
            return True
    # "Return shipping costs $6", where only gift wrap does, or "Shipping is" and a hat's price.
    terms = kinds_in(claim.before, "terms")
    theirs = kinds_in(" ".join(f"{fact.heading} {fact.sentence}" for _, fact in owners), "terms")
    is_a_products = all(source.name for source, _ in owners)
    return ("returns" in terms - theirs and len(words) <= 2) or bool(
        terms and is_a_products and len(words) == 1
    )


def _percent_stands(claim: Claim, evidence: Evidence) -> bool:
    """Only a discount, a term of sale and what a product is made of are the shop's to say."""
    facts = [(s, f) for s, f in evidence.facts("percent") if f.value in readings(claim.figure.value)]
    if claim.says("discount"):
        return any(source.is_copy or has(fact.sentence, "sale") for source, fact in facts)
    if "returns" in kinds_in(claim.before + claim.after, "terms") and claim.figure.value != 100:
        return bool(facts)
    subjects = _subjects(claim, evidence)
    materials = kinds_in(claim.before[-8:] + claim.after[:20], "materials")
    if not (materials and (subjects or claim.says("it_is"))):
        return True
    stated = [kinds_in(s.text, "materials") for s, _ in facts if not subjects or s in subjects]
    if claim.figure.value == 100 and not stated:  # "pure wool"
        stated = [
            found for s in subjects or evidence.sources if len(found := kinds_in(s.text, "materials")) == 1
        ]
    return any(not listed or listed & materials for listed in stated)


def _period_stands(claim: Claim, evidence: Evidence) -> bool:
    """Only one of the shop's terms is checked: "break them in for two weeks" is advice."""
    terms = kinds_in(claim.before + claim.after, "terms")
    if not terms or claim.says("own_time") or (evidence.has_dates and claim.says("arithmetic")):
        return True
    days = claim.figure.value * _DAYS[claim.figure.unit]
    named = [source for source in evidence.sources if source.name and source.name in claim.before]
    facts = [f for source, f in evidence.facts("period") if not named or source in named or source.is_copy]
    periods = [(fact.value * _DAYS[fact.unit], fact) for fact in facts]
    spoken_of = kinds_in(claim.sentence, "terms")
    for length, fact in periods:
        if abs(length - days) <= days / 14:  # a month is four weeks, or 30 days
            about = kinds_in(f"{fact.heading} {fact.sentence}", "terms")
            if (spoken_of, about) not in (({"returns"}, {"warranty"}), ({"warranty"}, {"returns"})):
                return True
    if any(
        a.sentence == b.sentence and min(x, y) < days < max(x, y)
        for (x, a), (y, b) in combinations(periods, 2)
    ):
        return True
    if "delivery" not in terms:
        is_estimate = claim.says("rough") and not claim.says("ceiling")
        return is_estimate and any(days / 2 <= length <= days * 2 for length, _ in periods)
    # Days to pack and days on the road add up, and working days stretch over a weekend.
    legs = sorted(length for length, f in periods if "delivery" in kinds_in(f.heading + f.sentence, "terms"))
    is_possible = bool(legs) and legs[0] <= days <= sum(legs[-2:]) + 2
    return is_possible or evidence.has_dates or evidence.user_said(claim.figure.value)


def worked_out(sentence: str, evidence: Evidence) -> Iterator[Decimal]:
    """Amounts that follow from the evidence: a total with shipping, a difference, what is left of a budget.

    Products' prices are combined only if the sentence, or the question before it, speaks of a sum.
    """
    words, amounts = nouns(sentence), [(s, f.value) for s, f in evidence.facts("price") if not f.unit]
    amounts.sort(key=lambda pair: not words & nouns(pair[0].name))
    items = _first(value for source, value in amounts if source.name)
    fees = _first(value for source, value in amounts if source.is_copy)
    totals = _first(value for source, value in amounts if not source.name and not source.is_copy)
    extras = {Decimal(0), *fees, *_sums(fees, 2)}
    yield from (total + extra for total in (Decimal(0), *totals) for extra in extras)
    yield from (abs(fee - total) for fee in fees for total in totals)  # still to go to free shipping

    asked = " ".join([sentence, *evidence.said[-1:]])
    given = [number.value for number in find_numbers(sentence)]
    shows_its_working = len(given) > 1 or has(sentence, "arithmetic")
    if not (shows_its_working or has(asked, "arithmetic")):
        return
    numbers = _first(
        n for text in (sentence, *reversed(evidence.said)) for n in numbers_in(text, evidence.currency)
    )
    stated = {n for n in numbers if len(given) > 1 or evidence.user_said(n)}
    counts = {*range(2, 7), 10, 12, *(n for n in stated if 1 < n <= 100)}
    totals += [*items, *_sums(items, 2), *_sums(items[:6], 3), *_sums(items[:5], 4)]
    totals += [each * count for each in (*items, *fees) for count in counts]
    totals += [total + item for total in totals[:2] for item in items]
    yield from (total + extra for total in totals for extra in extras)
    if not shows_its_working:
        return
    some = [each * count for each in items[:4] for count in (2, 3)]
    yield from (part + item for part in some for item in items[:4])
    yield from (sum(items[:count]) + fee * count for fee in fees for count in (2, 3))
    limits = {*fees, *items, *(n for n in stated if evidence.user_said(n))}
    yield from (abs(limit - total) for limit in limits for total in (*totals, *fees))
    yield from (abs(limit - total - fee) for limit in stated for total in totals[:_MOST] for fee in fees)
    if has(asked, "per_unit"):
        sizes = {
            n for source, _ in amounts[:_MOST] for n in numbers_in(source.text, evidence.currency) if n > 1
        }
        yield from (item / count for item in items for count in (*counts, *sizes))
    rates = {fact.value for source, fact in evidence.facts("percent") if source.is_copy}
    for rate in rates | (counts if "%" in asked else set()):
        yield from (
            total * share / 100 for total in totals[:_MOST] for share in (rate, 100 - rate, 100 + rate)
        )


def _first(amounts: Iterator[Decimal]) -> list[Decimal]:
    return list(islice(dict.fromkeys(amounts), _MOST))


def _sums(amounts: list[Decimal], count: int) -> list[Decimal]:
    return [sum(some, Decimal(0)) for some in combinations(amounts, count)]
