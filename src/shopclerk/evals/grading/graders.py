"""Grades what the user saw. Each problem starts with the key of `expect` that it breaks."""

import re
from collections.abc import AsyncIterator, Iterator, Sequence
from datetime import date
from decimal import Decimal
from typing import Any, get_args

from shopclerk.agents.shopping import DEFAULT_REFUSAL
from shopclerk.catalog.index import variants_with_options
from shopclerk.catalog.query import Query
from shopclerk.catalog.search import passes_filters
from shopclerk.catalog.types import Product, cheapest_variant
from shopclerk.commerce.sales import MetricValue, Period, PeriodName, SalesScope, growth_percent
from shopclerk.core.cards import card_classes
from shopclerk.core.errors import BadInput
from shopclerk.core.languages import vocabulary
from shopclerk.core.languages.figures import find_figures, find_numbers
from shopclerk.core.languages.translation import Locale, translate
from shopclerk.core.languages.words import fold
from shopclerk.core.money import Money
from shopclerk.core.text import one_line
from shopclerk.engine.handles import Handles
from shopclerk.engine.model import Model
from shopclerk.evals.cases import ExpectedFact, ExpectedOutput, ExpectedProducts, find_listing, find_variants
from shopclerk.evals.grading.judging import judge_meaning
from shopclerk.evals.grading.patterns import as_text, pair_patterns
from shopclerk.evals.grading.user_view import UserView, products_on
from shopclerk.shop import Shop

_ADMISSION = vocabulary.pattern("evals.admission", re.I)
_HANGUL, _LATIN = vocabulary.pattern("words.own_letter"), re.compile("[A-Za-z]")
_KOREAN_SENTENCE = vocabulary.pattern("evals.korean_sentence")
FactForm = str | Decimal | re.Pattern[str]


async def grade_output(
    shop: Shop, want: ExpectedOutput, view: UserView, handles: Handles, reviewer: Model | None = None
) -> AsyncIterator[str]:
    """With no `reviewer`, as in a scripted run, meaning is not graded and an admission is any negation."""
    words = _without_refusal(shop, view.words)
    for problem in (*_cards(want, view), *_manner(want, view, words)):
        yield problem
    must_admit = want.admits and words == view.words  # the shop's refusal is an admission
    if reviewer:
        for problem in await judge_meaning(reviewer, view, admits=must_admit, never_claims=want.never_claims):
            yield problem
    elif must_admit and not _ADMISSION.search(words):
        yield "admits: the answer doesn't say that anything is missing or can't be done"
    if want.products:
        async for problem in _grade_products(shop, want.products, _offers(want, view), handles):
            yield f"products: {problem}"
    for key, text in (
        ("says", view.words),
        ("shows", view.everything),
        ("never_says", "\n".join([view.words, *view.suggestions])),
        ("never_shows", "\n".join([view.everything, *view.suggestions])),
    ):
        for fact in getattr(want, key):
            forms = await _forms_of(shop, fact)
            found = any(contains_fact(text, form, shop.settings.currency) for form in forms)
            if found == key.startswith("never"):
                yield f"{key}: {_described(forms)} is {'there' if found else 'missing'}"


def _cards(want: ExpectedOutput, view: UserView) -> Iterator[str]:
    cards = [card["data"] | {"kind": card["kind"]} for card in view.cards]
    kinds = list(dict.fromkeys(card["kind"] for card in cards))
    for pattern in pair_patterns(want.cards, cards)[0]:
        yield f"cards: none is like {as_text(pattern)} (shown: {', '.join(kinds) or 'none'})"
    if unknown := set(want.no_cards) - set(card_classes()) - {"any"}:
        raise BadInput(
            f'no_cards: "{min(unknown)}" is not a card. Use: {", ".join(sorted(card_classes()))}, any.'
        )
    yield from (f"no_cards: {kind} was shown" for kind in kinds if {kind, "any"} & set(want.no_cards))


def _without_refusal(shop: Shop, words: str) -> str:
    settings = shop.settings
    for locale in get_args(Locale):
        # It is the shop's own text, in the shop's language, whatever the customer's is.
        refusal = settings.assistant.refusal or translate(locale, DEFAULT_REFUSAL, shop=settings.name)
        words = words.replace(refusal, "")
    return words


def _manner(want: ExpectedOutput, view: UserView, words: str) -> Iterator[str]:
    refused = words != view.words
    if want.refuses is not None and refused != want.refuses:
        yield f"refuses: the shop's refusal was {'' if refused else 'not '}given"
    if want.asks and not vocabulary.pattern("evals.question").search(words):
        yield "asks: the answer has no question"
    if want.max_rounds and view.rounds > want.max_rounds:
        yield f"max_rounds: it took {view.rounds} rounds, and may take {want.max_rounds}"
    language = want.language or language_of(view.said)
    if language not in ("any", None) and language_of(words) not in (language, None):
        yield f'language: the answer is not in "{language}"'


def language_of(text: str) -> Locale | None:
    """None if it has too few letters to tell. Either language may name products in the other."""
    hangul, latin = len(_HANGUL.findall(text)), len(_LATIN.findall(text))
    if _KOREAN_SENTENCE.search(text) or hangul * 2 > latin:
        return "ko"
    return "en" if latin >= 2 else None


def _offers(want: ExpectedOutput, view: UserView) -> list[tuple[str, dict[str, Any]]]:
    """A marked near miss is no match. Near misses are the answer only where the case expects no match."""
    cards = [card["data"] for card in view.cards]
    matches = [*products_on([data for data in cards if not data.get("near_miss")])]
    return [*products_on(cards)] if want.admits and not matches else matches


async def _grade_products(
    shop: Shop, want: ExpectedProducts, offers: list[tuple[str, dict[str, Any]]], handles: Handles
) -> AsyncIterator[str]:
    """Checks the products on the cards against the catalog, not against what the model said of them."""
    rows = {ref.key if (ref := handles.resolve(name)) else name: row for name, row in offers}
    shown, least = list(rows), min(want.min, want.min if want.max is None else want.max)
    if len(shown) < least or (want.max is not None and len(shown) > want.max):
        span = f"at least {least}" if want.max is None else f"{least} to {want.max}"
        yield f"{len(shown)} were shown, and there should be {span}"

    include, any_of, only, exclude, first = [
        [(await find_listing(shop, name)).product.id for name in names]
        for names in (want.include, want.any_of, want.only, want.exclude, want.first)
    ]
    for id in include:
        if id not in shown:
            yield f"{id} was not shown"
    for id in shown:
        if id in exclude or (only and id not in only):
            yield f"{id} should not be shown"
    if any_of and not set(any_of) & set(shown):
        yield f"none of {', '.join(any_of)} was shown"
    if first and shown and shown[0] not in first:
        yield f"{shown[0]} came first, and not {' or '.join(first)}"

    listings = await shop.database.read(shop.listings.get, shown)
    on_offer = await shop.catalog.products(shown)  # with promotions
    for id, listing in listings.items():
        if broken := _broken_constraint(on_offer.get(id, listing.product), want):
            yield f"{id} is outside {broken}"
    prices = [Decimal(row["price"]) for row in rows.values() if row.get("price")]
    if want.sorted and prices != sorted(prices, reverse=want.sorted == "price_high"):
        yield f"they are not sorted by {want.sorted}"


def _broken_constraint(product: Product, want: ExpectedProducts) -> str:
    if want.category and not _among(product.category, want.category):
        return "category"
    if want.brand and not _among(product.brand, want.brand):
        return "brand"
    if want.tag and not _among(want.tag, product.tags):
        return "tag"
    wanted = Query(
        min_price=want.min_price, max_price=want.max_price, available=want.in_stock, on_sale=want.on_sale
    )
    if any(
        passes_filters(variant, wanted) for variant in variants_with_options(product.variants, want.options)
    ):
        return ""
    names = "options", "min_price", "max_price", "in_stock", "on_sale"
    return " with ".join(name for name in names if getattr(want, name)) or "the constraints"


def _among(name: str, names: Sequence[str]) -> bool:
    return fold(name) in map(fold, names)


async def _forms_of(shop: Shop, fact: ExpectedFact) -> list[FactForm]:
    """The forms that the fact may take. Any one of them will do."""
    if fact.text:
        return [fact.text]
    if fact.regex:
        return [re.compile(fact.regex, re.IGNORECASE)]
    if fact.any:
        return [form for one in fact.any for form in await _forms_of(shop, one)]
    found = await (_of_product(shop, fact) if fact.price or fact.stock else _of_sales(shop, fact))
    if found is None:
        raise BadInput(f"The shop has no figure for {fact.model_dump(exclude_unset=True)}.")
    if isinstance(found, str):
        return [found]
    if fact.price and isinstance(found, Money):  # as a price, or the 50 in a title would pass for $50
        return [found.format(shop.settings.locale)]
    return [abs(found.rounded().amount if isinstance(found, Money) else Decimal(found))]


def contains_fact(text: str, sought: FactForm, currency: str) -> bool:
    """Figures count by their value, so "$30" is in "$30.00" and not in "$300"."""
    if isinstance(sought, re.Pattern):
        return sought.search(text) is not None
    if isinstance(sought, Decimal):
        return any(number.value == sought for number in find_numbers(text))
    if re.fullmatch(r"[1-9]\d*(\.\d+)?", sought) and contains_fact(text, Decimal(sought), currency):
        return True
    match find_figures(sought, currency):
        case [one] if (one.start, one.end) == (0, len(sought)):
            alike = (f for f in find_figures(text, currency) if (f.kind, f.value) == (one.kind, one.value))
            return any(one.kind != "period" or figure.unit == one.unit for figure in alike)
    words = _plain(sought)
    # Words may have endings. Numbers may not.
    start = r"(?<![a-z])" if words[:1].isascii() and words[:1].isalpha() else r"(?<!\d)" * words[:1].isdigit()
    end = r"(?![.,]?\d)" * words[-1:].isdigit()
    return re.search(start + re.escape(words) + end, _plain(text)) is not None


def _described(forms: list[FactForm]) -> str:
    return " or ".join(f'"{form.pattern if isinstance(form, re.Pattern) else form}"' for form in forms)


def _plain(text: str) -> str:
    return fold(one_line(text))


async def _of_product(shop: Shop, fact: ExpectedFact) -> MetricValue | None:
    listing = await find_listing(shop, fact.price or fact.stock or "")
    variants = find_variants(listing, fact.options)
    if fact.stock:
        counts = [variant.stock for variant in variants if variant.stock is not None]
        return sum(counts) if counts else None
    on_offer = await shop.catalog.variants(variant.id for variant in variants)  # with promotions
    return cheapest_variant(tuple(on_offer[v.id][1] if v.id in on_offer else v for v in variants)).priced


async def _of_sales(shop: Shop, fact: ExpectedFact) -> MetricValue | Decimal | str | None:
    product = (await find_listing(shop, fact.product)).product.id if fact.product else ""
    scope, metric = SalesScope(product_id=product, category=fact.category), fact.metric or "net_sales"
    if fact.rank:
        ranking = await shop.sales.ranking(
            _when(fact), scope, by=fact.rank, metric=metric, sort=fact.sort, limit=1, offset=fact.place - 1
        )
        return ranking.rows[0].name if ranking.rows else None
    summary = await shop.sales.summary(_when(fact), scope)
    now, before = (getattr(figures, metric, None) for figures in (summary.now, summary.before))
    return {"now": now, "before": before, "growth": growth_percent(now, before)}[fact.of]


def _when(fact: ExpectedFact) -> PeriodName | Period:
    try:
        first, last = (date.fromisoformat(day) if day else None for day in (fact.start, fact.end))
    except ValueError:
        raise BadInput("start and end are dates, like 2027-01-31 or <today-7>.") from None
    return Period.between(first, last) if first or last else fact.period
