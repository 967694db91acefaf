"""Turns a query into a match for the index: which words must be where, and what ranks a product higher."""

import re
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

from tantivy import Query as Match

from shopclerk.catalog.guide import NO_GUIDE, GuideIndex, GuideMatch
from shopclerk.catalog.index import (
    COLORS,
    IndexSnapshot,
    all_of,
    any_of,
    but_not,
    code_key,
    one_of,
    option_key,
    phrase,
    unscored,
)
from shopclerk.catalog.query import FacetCounts, Hit, Query, Results
from shopclerk.catalog.search.budgets import find_budget
from shopclerk.catalog.search.equivalents import categories_for
from shopclerk.catalog.search.filters import offer_terms, price_bounds, product_filters, variant_filters
from shopclerk.catalog.search.orderings import Orderings
from shopclerk.catalog.search.pages import HitPages, ProductLoader, with_passing_variant
from shopclerk.catalog.search.qualifiers import for_other_audiences, in_color, is_color, is_qualifier
from shopclerk.catalog.search.text import SearchWords, TermSequence, Word, parse_search_text
from shopclerk.catalog.words import denial_term, product_terms, singular
from shopclerk.core.languages.figures import find_prices
from shopclerk.core.languages.ko.grammar import is_korean
from shopclerk.core.languages.words import fold

_STATED_BONUS = 10.0
_FIELD_WEIGHTS = {"title": 1.0, "maker": 1.0, "kind": 0.25}  # on top of 1 for a word anywhere
_NEIGHBOURS_WEIGHT = 1.0
_ITSELF_BONUS = 3.0
_CATEGORY_BONUS = 3.0
_ALONE_BONUS = 6.0
_CODE_BONUS = 1000.0
_LONGEST_PRICED = 600  # characters
_SHORT = re.compile("[a-z]{1,3}")


@dataclass(frozen=True, slots=True)
class Exclusion:
    """What "not Burton" or "without milk" rules out."""

    unwanted: Match
    stated: Match  # the products that say that they lack it
    sure: bool  # a brand, category or color is on record, but silence about milk proves nothing


def find_exclusion(snapshot: IndexSnapshot, words: Sequence[Word]) -> Exclusion:
    text = " ".join(word.text for word in words)
    stated = phrase("text", product_terms(denial_term(words[0].text)))
    if brands := snapshot.brands.called(text):
        return Exclusion(one_of("brand", brands), stated, sure=True)
    mentioned = but_not(all_of(word.within("text") for word in words), [stated])
    if categories := snapshot.categories.kinds_of(text):
        return Exclusion(one_of("category", categories), stated, sure=True)
    if option_key(text) in COLORS:
        return Exclusion(in_color(text), stated, sure=True)
    return Exclusion(mentioned, stated, sure=False)


def excluding(match: Match, exclusions: Sequence[Exclusion]) -> Match:
    stated = [Match.const_score_query(each.stated, _STATED_BONUS) for each in exclusions]
    return but_not(all_of([match], stated), (each.unwanted for each in exclusions))


@dataclass(frozen=True, slots=True)
class _SearchPlan:
    """What the words ask for. The query's filters are yet to be added."""

    required: Sequence[Match] = ()
    preferred: Sequence[Match] = ()
    exclusions: Sequence[Exclusion] = ()
    exact: bool = True
    corrected: str = ""
    wider: Sequence[Match] = ()  # what is required of related products
    colors: tuple[str, ...] = ()  # as option values

    def narrowed(self, query: Query) -> Query:
        return replace(query, options=(*query.options, *self.colors)) if self.colors else query


class Search:
    def __init__(
        self,
        snapshot: IndexSnapshot,
        products: ProductLoader,
        currency: str,
        orderings: Orderings,
        guide: GuideIndex,
    ) -> None:
        self.guide = guide
        self.corrects_sentences = True
        self.snapshot = snapshot
        self.currency = currency
        self.pages = HitPages(snapshot, products, orderings)
        self.mentions: dict[str, list[Any]] = {}  # by text, as a follow-up is read alone and then as a change
        self.requests: dict[str, Any] = {}  # by sentence, as a follow-up tries many changes to one

    def without_guide(self) -> "Search":
        literal = copy(self)
        literal.guide, literal.mentions, literal.requests = NO_GUIDE, {}, {}
        return literal

    def as_spelled(self) -> "Search":
        """For sentences that are seldom about products, where a word that the catalog lacks is no slip."""
        exact = copy(self)
        exact.corrects_sentences, exact.mentions = False, {}
        return exact

    def guide_matches(self, text: str) -> list[GuideMatch]:
        return self.guide.matches(text, lambda word: self.snapshot.has("text", product_terms(word)))

    def results(self, query: Query) -> Results:
        query = self._with_budget(query)
        scope = product_filters(self.snapshot, query)
        plan = self._plan(query, scope)
        own = plan.narrowed(query)
        total, hits = self.pages.page(self._match(plan, scope, own), own, ranked=bool(query.text.strip()))
        results = Results(total=total, hits=hits, exact=plan.exact, corrected=plan.corrected)
        if plan.wider and not query.offset and total < query.limit:
            wider = self._match(replace(plan, required=plan.wider), scope, query)
            return with_related(results, self.pages.page(wider, query)[1], query.limit)
        return results

    def counts(self, query: Query) -> FacetCounts:
        if query == Query():
            return self.snapshot.all_counts
        query = self._with_budget(query)
        scope = product_filters(self.snapshot, query)
        plan = self._plan(query, scope)
        return self.snapshot.counts(self._match(plan, scope, plan.narrowed(query)))

    def _with_budget(self, query: Query) -> Query:
        """Turns a price among the keywords into a filter, unless it is part of a name: "$50 gift card"."""
        text = fold(query.text)
        if not 0 < len(text) <= _LONGEST_PRICED or self.snapshot.has("code", [code_key(text)]):
            return query
        budget, rest, complete = find_budget(text, self.currency)
        if budget == Query() or not complete:
            return query
        said = "".join(letter if blank == "_" else " " for letter, blank in zip(text, rest, strict=True))
        is_titled = self.snapshot.has("title", product_terms(said))
        # With no currency it may be a model's name: "air max 90".
        if is_titled and (not find_prices(said, self.currency) or self._is_title(text)):
            return query
        return replace(
            query,
            text=rest.replace("_", " ").strip(),
            min_price=max(filter(None, (query.min_price, budget.min_price)), default=None),
            max_price=min((q.max_price for q in (query, budget) if q.max_price is not None), default=None),
        )

    def _is_title(self, text: str) -> bool:
        asked = parse_search_text(self.snapshot, text)
        return asked.all_known and self.snapshot.any(all_of(word.named() for word in asked.words))

    def _match(self, plan: _SearchPlan, scope: list[Match], query: Query) -> Match:
        passing = with_passing_variant(self.pages, [*plan.required, *scope], query)
        return excluding(all_of([passing], plan.preferred), plan.exclusions)

    def _plan(self, query: Query, scope: list[Match]) -> _SearchPlan:
        if not query.text.strip():
            return _SearchPlan()
        asked = parse_search_text(self.snapshot, query.text)
        code = code_key(query.text)
        if code and self.snapshot.has("code", [code]):
            # A SKU or id comes first, but it may be an ordinary thing to search for as well.
            coded = Match.const_score_query(one_of("code", [code]), _CODE_BONUS)
            is_plain = asked.words and asked.all_known and not asked.corrected
            plain = [all_of(_everywhere(asked.words), self.preferences(asked))] if is_plain else []
            return _SearchPlan([any_of([coded, *plain])])
        exclusions = [find_exclusion(self.snapshot, words) for words in asked.unwanted]
        if asked.words:
            plan = self._plan_for_words(asked, scope, query)
        elif exclusions and asked.all_known:
            # Alone, "not xyz" would be the whole catalog.
            is_filtered = scope or offer_terms(query) or price_bounds(query)
            plan = _SearchPlan([each.stated for each in exclusions if not (each.sure or is_filtered)])
        else:
            return _SearchPlan([Match.empty_query()])
        exact = plan.exact and asked.all_known and all(each.sure for each in exclusions)
        if not query.categories and any(noun.is_fragment for noun in asked.thing[-1:]):
            exact = False
        return replace(plan, exclusions=exclusions, exact=exact, corrected=asked.corrected)

    def _plan_for_words(self, asked: SearchWords, scope: list[Match], query: Query) -> _SearchPlan:
        preferred, every = self.preferences(asked), _everywhere(asked.words)
        others = for_other_audiences(self.snapshot, (word.text for word in asked.words))
        # A color or an audience alone doesn't make a product a near miss.
        plain = [word for word in asked.words if not is_qualifier(word.text)] or asked.words
        qualifying = _everywhere([word for word in asked.words if word not in plain])
        some = [but_not(all_of([any_of(_everywhere(plain))], qualifying), others)]
        # Where the shop has Goggles, a helmet that fits with goggles is only related.
        named = [[*every, unscored(asked.thing[-1].named())]] if self._categories(asked.thing) else []
        # Inside a category the words describe the thing, as those of a sentence do.
        described = [[self.quality(word, all_of(scope)) for word in asked.words]] if query.categories else []
        for colors in self._colors(asked.words, query.text):
            colored = variant_filters(self.snapshot, Query(options=colors))
            for words in (*named, *described, every):
                required = [but_not(all_of(words), others)] if others else words
                if self.snapshot.any(all_of([*required, *scope, *colored])):
                    return _SearchPlan(required, preferred, wider=some if words[1:] else (), colors=colors)
        # What no product has is given up before the thing's color is.
        itself = [*some, unscored(asked.thing[-1].named())]
        if colors and self.snapshot.any(all_of([*itself, *scope, *colored])):
            return _SearchPlan(itself, preferred, exact=False, wider=some, colors=colors)
        return _SearchPlan(some, preferred, exact=False)

    def _colors(self, words: Sequence[Word], text: str) -> list[tuple[str, ...]]:
        """The colors that were asked for, as option values to try in turn: all of them, then any."""
        texts = [word.text for word in words]
        colors = tuple(word for at, word in enumerate(texts) if is_color(self.snapshot, texts, at))
        if len(colors) < 2:
            return [colors]
        return [colors] * (" or " not in text.lower()) + [(" or ".join(colors),)]

    def quality(self, word: Word, among: Match) -> Match:
        """What a product must have for this word to describe it.

        Where the shop tags what is waterproof, the rest only mention it: "wear it under a waterproof shell".
        """
        count, mentioned = self.snapshot.count, word.within("text")
        tagged = count(all_of([among, word.within("tags")]))
        if tagged and 3 * tagged > 2 * count(all_of([among, mentioned])):
            return any_of([word.within("tags"), word.named()])
        return mentioned

    def preferences(
        self, asked: SearchWords, may_occur: Callable[[TermSequence], bool] = lambda _: True
    ) -> list[Match]:
        """What raises a product's score, beyond having the words somewhere."""
        weighted = [(word.within(field), by) for word in asked.words for field, by in _FIELD_WEIGHTS.items()]
        pairs = (first.forms[0][-1] + second.forms[0][0] for first, second in pairwise(asked.words))
        weighted += [(phrase("text", pair), _NEIGHBOURS_WEIGHT) for pair in pairs if may_occur(pair)]
        preferred = [Match.boost_query(match, weight) for match, weight in weighted]
        preferred += [Match.const_score_query(match, _ALONE_BONUS) for match in self._alone(asked.words)]
        for noun in asked.thing[-1:]:
            # Korean titles end in what the thing is. English ones end in anything, but say what it is for.
            no_accessory = but_not(noun.within("text"), [noun.within("served")])
            itself = noun.as_head() if is_korean(noun.text) else no_accessory
            preferred.append(Match.const_score_query(itself, _ITSELF_BONUS))
        if categories := self._categories(asked.thing):
            preferred.append(Match.const_score_query(one_of("category", categories), _CATEGORY_BONUS))
        return preferred

    def _alone(self, words: Sequence[Word]) -> Iterator[Match]:
        """Prefers short words that stand alone, not inside a model number: "AA battery", but not FA831AA."""
        if any(char.isdigit() for word in words for char in word.text):
            return  # they may be asking for that model
        frequency = self.snapshot.searcher.doc_freq
        for term in (singular(word.text) for word in words if _SHORT.fullmatch(word.text)):
            written = [term, f"{term}s"]
            if 4 * sum(frequency("spelling", each) for each in written) < 3 * frequency("text", term):
                yield one_of("spelling", written)

    def _categories(self, words: Sequence[Word]) -> tuple[str, ...]:
        """The category that the words end by naming: the last noun says what kind of thing is meant."""
        endings = (" ".join(word.text for word in words[start:]) for start in range(len(words))[-4:])
        return next(filter(None, (categories_for(self.snapshot, text) for text in endings)), ())


def with_related(results: Results, wider: Sequence[Hit], limit: int) -> Results:
    shown = {hit.product.id for hit in results.hits}
    related = [hit for hit in wider if hit.product.id not in shown]
    return replace(results, related=tuple(related[: limit - len(shown)]))


def _everywhere(words: Sequence[Word]) -> list[Match]:
    return [word.within("text") for word in words]
