"""Reads a customer's sentence as a search, so that the model has the right products before it asks."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import Any

from tantivy import Query as Match

from shopclerk.catalog.index import IndexSnapshot, all_of, any_of, but_not, code_key, phrase, sort_key
from shopclerk.catalog.query import FacetCounts, Hit, ParsedSentence, Query, Results
from shopclerk.catalog.search import (
    Search,
    SearchWords,
    TermSequence,
    Word,
    categories_for,
    for_other_audiences,
    implied_audience,
    look_up_word,
    parse_search_text,
    product_filters,
    variant_filters,
    with_related,
)
from shopclerk.catalog.sentences.constraints import find_constraints, prices_by_clause
from shopclerk.catalog.sentences.mentions import Mention, find_mentions
from shopclerk.catalog.sentences.narrowing import SubjectResults, accessories, narrow_subject
from shopclerk.catalog.sentences.needs import Wording, answers_to_need, with_brand_names
from shopclerk.catalog.sentences.subjects import ANYTHING, Phrase, Subject, find_subjects, group_phrases
from shopclerk.core.languages import vocabulary
from shopclerk.core.languages.words import fold
from shopclerk.core.text import one_line

LONGEST_SENTENCE = 600  # characters: what is asked for comes early, and a pasted page shouldn't cost more
_NUMBER = re.compile(r"\d+")
_TWO_LETTERS = re.compile(r"\W*([a-z]{1,2})\W*")
_REFERS_BACK = vocabulary.pattern("requests.refers_back")
_BUYABLE_BONUS = 1.0
_AUDIENCE_BONUS = 20.0
_FEW_IN = 100  # under one product in this many is few
_COMMON = 3_000  # products with a word
_DEEPEST = 64  # clauses one inside the other, since each is made by copying all the rest


@dataclass(frozen=True, slots=True)
class _Request:
    """What a sentence asks for. It settles which products match, whatever their order or page."""

    answers: Sequence[SubjectResults]  # one for each thing
    phrases: Sequence[Phrase]
    on_topic: bool
    corrected: str
    numbers: Sequence[str]  # all but prices
    wider: Callable[[], SubjectResults] | None  # the one thing and its accessories, whatever describes it
    shares: Sequence[float] = ()  # how much of the page each answer gets, if the guide chose them
    audience: str = ""  # whom it seems to be for


def parse_sentence(search: Search, sentence: str, limit: int) -> ParsedSentence:
    sentence = _on_one_line(sentence)
    if code := _sku_in(search, sentence):
        query = Query(text=code, sentence=sentence, limit=limit)
        results = search.results(query)
        return ParsedSentence(query=query, results=results, on_topic=True, uses_every_word=False)
    request = _request(search, sentence)
    query = Query(**_shared([answer.query for answer in request.answers]), sentence=sentence, limit=limit)
    if request.shares and not query.categories:  # so that a follow-up has the likeliest kind to go on from
        kinds = (each.query.text or " ".join(each.query.categories) for each in request.answers)
        query = replace(query, text=next(filter(None, kinds), "").split(">")[-1].strip())
    return ParsedSentence(
        query=query,
        results=_results(search, request, Query(sort=query.sort, limit=limit)),
        on_topic=request.on_topic,
        uses_every_word=not request.shares and _uses_every_word(request),
    )


def find_results(search: Search, query: Query) -> Results:
    """A page of what the query's sentence or keywords find."""
    query, request = _understood(search, query)
    return _results(search, request, query) if request else search.results(query)


def find_counts(search: Search, query: Query) -> FacetCounts:
    query, request = _understood(search, query)
    if not request:
        return search.counts(query)
    return search.snapshot.counts(
        any_of(each.within(search, query).match(search) for each in request.answers)
    )


def _understood(search: Search, query: Query) -> tuple[Query, _Request | None]:
    """The query with brands by their own names, and what it asks for unless it is a search for keywords."""
    search = search.without_guide() if query.literal else search
    brand_names = partial(with_brand_names, search)
    query = replace(query, brands=tuple(map(brand_names, query.brands)))
    sentence = _on_one_line(query.sentence or query.text)
    code = _sku_in(search, sentence)
    if query.sentence:
        return (replace(query, text=code), None) if code else (query, _request(search, sentence))
    if code or search.snapshot.has("code", [code_key(sentence)]):
        return query, None
    if not query.categories and search.guide_matches(sentence) and not _is_tagged(search, query):
        request = _request(search, sentence)
        if request.shares and any(each.within(search, query).finds(search) for each in request.answers):
            return query, request
    return replace(query, text=brand_names(query.text)), None


def _is_tagged(search: Search, query: Query) -> bool:
    """Whether the shop's own tags answer the keywords. For "vegan snack" the guide would offer any snack."""
    snapshot = search.snapshot
    asked = parse_search_text(snapshot, query.text)
    tagged = any_of(word.within("tags") for word in asked.words)
    every = (any_of([word.within("tags"), word.named()]) for word in asked.words)
    return asked.all_known and snapshot.any(all_of([tagged, *every, *product_filters(snapshot, query)]))


def _on_one_line(sentence: str) -> str:
    """The form that a button can carry. Line breaks become semicolons, as both separate clauses."""
    lines = sentence[:LONGEST_SENTENCE].strip().replace("\n", " ; ")
    return one_line(lines)[:LONGEST_SENTENCE].strip()


def _request(search: Search, sentence: str) -> _Request:
    request = search.requests[sentence] = search.requests.get(sentence) or _read_request(search, sentence)
    return request


def _read_request(search: Search, sentence: str) -> _Request:
    text = fold(with_brand_names(search, sentence))
    if _is_stray(search.snapshot, text):
        return _Request([SubjectResults(Query(), (Match.empty_query(),))], (), False, "", (), None)
    asked = find_constraints(text, search.currency)
    constraints, rest = asked.query, asked.rest
    everything = group_phrases(find_mentions(search, rest))
    phrases = [phrase for phrase in everything if not phrase.denied]
    unwanted = [words for phrase in everything if phrase.denied and (words := _content_words([phrase]))]
    found = find_subjects(search.snapshot, phrases)
    answers = [
        narrow_subject(search, own, subject, _details(subject, found, phrases), unwanted)
        for subject, own in zip(found, _own_prices(search, text, constraints, found), strict=True)
    ]
    on_topic, wider, audience = True, None, implied_audience(search.snapshot, text)
    need = answers_to_need(search, Wording(rest, constraints, phrases, unwanted, found, answers))
    if need:
        answers = [replace(answer, exact=answer.exact and asked.complete) for _, answer in need]
        return _Request(answers, phrases, True, "", (), None, [share for share, _ in need], audience)
    if not found:
        sized = any(mention.rough for phrase in phrases for mention in phrase.mentions)
        is_filtered = constraints != Query() or sized or _has_brand(everything)
        browsing = is_filtered and not _REFERS_BACK.search(text)
        answer, on_topic = _with_no_subject(search, constraints, phrases, unwanted, browsing=browsing)
        answers = [answer]
    elif len(found) == 1 and (found[0].qualities or accessories(search.snapshot, found[0].names)):
        bare = replace(found[0], qualities=(), with_accessories=True)
        wider = partial(
            narrow_subject, search, constraints, bare, _details(found[0], found, phrases), unwanted
        )
    if not asked.complete:
        answers = [replace(answer, exact=False) for answer in answers]
    fixes = {
        m.typed: m.text for phrase in phrases for m in phrase.mentions if any(w.corrected for w in m.words)
    }
    corrected = re.sub("|".join(map(re.escape, fixes)), lambda typo: fixes[typo[0]], text) if fixes else ""
    return _Request(answers, phrases, on_topic, corrected, _NUMBER.findall(rest), wider, audience=audience)


def _is_stray(snapshot: IndexSnapshot, text: str) -> bool:
    """Two letters alone ask for something only if products are called that: "TV", but not "de"."""
    if not (letters := _TWO_LETTERS.fullmatch(text)):
        return False
    word = letters[1]
    return not (
        snapshot.brands.called(word) or categories_for(snapshot, word) or snapshot.has("head", [word])
    )


def _own_prices(search: Search, text: str, constraints: Query, found: Sequence[Subject]) -> list[Query]:
    """The constraints for each subject. They share a price bound, unless several have one of their own."""
    if len(found) > 1 and (constraints.min_price or constraints.max_price):
        priced = prices_by_clause(text, search.currency)
        names = (subject.phrase.mentions[-1].typed for subject in found)
        bounds = [next((bound for clause, bound in priced if name in clause), Query()) for name in names]
        if sum(bound != Query() for bound in bounds) > 1:
            return [replace(constraints, min_price=own.min_price, max_price=own.max_price) for own in bounds]
    return [constraints] * len(found)


def _uses_every_word(request: _Request) -> bool:
    queries = [answer.query for answer in request.answers]
    names = {name for query in queries for name in (*query.categories, *query.brands)}
    used = " ".join(part for query in queries for part in (query.text, *query.options))
    words = set(used.split())
    return set(request.numbers) <= set(_NUMBER.findall(" ".join((used, *names)))) and all(
        names.intersection(mention.names) or words.issuperset(mention.text.split())
        for phrase in request.phrases
        for mention in phrase.mentions
    )


def _with_no_subject(
    search: Search,
    constraints: Query,
    phrases: Sequence[Phrase],
    unwanted: Sequence[Sequence[Word]],
    *,
    browsing: bool,
) -> tuple[SubjectResults, bool]:
    """The answer, and whether it is about products all the same: "gifts under $30", "any Burton?"."""
    details = [mention for phrase in phrases for mention in phrase.mentions]
    specific = (mention for phrase in phrases if not _is_general(phrase) for mention in phrase.mentions)
    plain = [word for mention in specific if mention.kind == "word" for word in mention.words]
    answer = narrow_subject(
        search, constraints, Subject(Phrase(0, []), qualities=tuple(plain)), details, unwanted
    )
    if _has_brand(phrases) or (browsing and all(map(_is_general, phrases))):
        return answer, True
    # "A gift for someone who skis" is answered with what mentions skis.
    pastimes = [word for mention in details if mention.kind == "category" for word in mention.words]
    if pastimes and any(phrase.is_anything for phrase in phrases):
        return answer.with_words(pastimes, any_of(word.within("text") for word in pastimes)), True
    return answer.requiring(any_of(word.within("text") for word in _known(phrases))), False


def _sku_in(search: Search, sentence: str) -> str:
    """A SKU in the sentence, if any. Digits alone are left out, as they may be an order number."""
    for chunk in fold(sentence).split():
        code = code_key(chunk)
        is_mixed = not code.isalpha() and not code.isdigit()
        if len(code) > 4 and is_mixed and search.snapshot.has("code", [code]):
            return chunk.strip(".,?!")
    return ""


def _content_words(phrases: Sequence[Phrase]) -> list[Word]:
    meant = (mention for phrase in phrases for mention in phrase.mentions if mention.kind != "talk")
    return list(dict.fromkeys(word for mention in meant for word in mention.words))


def _known(phrases: Sequence[Phrase]) -> tuple[Word, ...]:
    return tuple(word for word in _content_words(phrases) if word.forms)


def _has_brand(phrases: Sequence[Phrase]) -> bool:
    return any(mention.kind == "brand" for phrase in phrases for mention in phrase.mentions)


def _details(subject: Subject, found: Sequence[Subject], phrases: Sequence[Phrase]) -> list[Mention]:
    """What is said in its own clause, or in one that has no subject."""
    others = {other.phrase.clause for other in found} - {subject.phrase.clause}
    return [mention for phrase in phrases if phrase.clause not in others for mention in phrase.mentions]


def _results(search: Search, request: _Request, query: Query) -> Results:
    found = _page(search, request, query)
    if request.shares:
        return replace(found, by_guide=True, exact=request.answers[0].exact)
    if request.corrected:
        found = replace(found, corrected=request.corrected)
    if request.wider and not query.offset and found.total < query.limit:
        return with_related(
            found, _page(search, replace(request, answers=[request.wider()]), query).hits, query.limit
        )
    return found


def _page(search: Search, request: _Request, query: Query) -> Results:
    answers, shares, words = request.answers, request.shares, _known(request.phrases)
    # Any of several subjects may fill the page, so each gives all of its hits up to the page's end.
    end = query.offset + query.limit
    needed = query if len(answers) == 1 else replace(query, offset=0, limit=end)
    answers = [each.within(search, needed) for each in answers]
    matches = [answer.match(search) for answer in answers]
    if request.audience:
        matches = [all_of([match], _suiting(search.snapshot, request.audience)) for match in matches]
    pages = [
        search.pages.page(_rank_by_sentence(search, match, answer.query, words), answer.query)
        for answer, match in zip(answers, matches, strict=True)
    ]
    exact = all(answer.exact for answer in answers)
    if len(pages) == 1:
        return Results(total=pages[0][0], hits=pages[0][1], exact=exact)
    # Taking them in turns gives each subject a place among the first few.
    turns = [
        ((place + 0.5) / (shares[at] if shares else 1), at, hit)
        for at, (_, page) in enumerate(pages)
        for place, hit in enumerate(page)
    ]
    hits = [hit for *_, hit in sorted(turns, key=lambda turn: turn[:2])]
    if query.sort in ("price_low", "price_high", "discount"):
        hits.sort(key=lambda hit: sort_key(query.sort, hit.variants))
    unique: dict[str, Hit] = {}
    for hit in hits:
        unique.setdefault(hit.product.id, hit)
    total = search.snapshot.count(any_of(matches))
    return Results(total=total, hits=tuple(unique.values())[query.offset : end], exact=exact)


def _suiting(snapshot: IndexSnapshot, audience: str) -> list[Match]:
    """Puts first what says that it is for them, and last what is labelled for others."""
    theirs = look_up_word(snapshot, audience, correct=False).within("text")
    not_others = but_not(Match.all_query(), for_other_audiences(snapshot, [audience]))
    return [Match.const_score_query(each, _AUDIENCE_BONUS) for each in (theirs, not_others)]


def _shared(queries: Sequence[Query]) -> dict[str, Any]:
    """The words and filters that hold for every hit."""
    first = queries[0]
    shared: dict[str, Any] = {
        name: getattr(first, name)
        for name in ("text", "options", "min_price", "max_price", "available", "on_sale", "sort")
        if all(getattr(query, name) == getattr(first, name) for query in queries)
    }
    for name in ("categories", "brands"):
        if all(each := [getattr(query, name) for query in queries]):
            shared[name] = tuple(dict.fromkeys(value for values in each for value in values))
    if not shared.keys() & {"text", "categories"}:
        shared["text"] = " ".join(query.text for query in queries).strip()
    return shared


def _is_general(phrase: Phrase) -> bool:
    """Whether it leaves the whole shop open: "gifts", "for my dad"."""
    return (
        phrase.is_verb
        or (phrase.is_purpose and "for" in phrase.before)
        or all(m.kind == "option" or m.text in ANYTHING or m.typed in ANYTHING for m in phrase.mentions)
    )


def _rank_by_sentence(search: Search, match: Match, query: Query, words: tuple[Word, ...]) -> Match:
    """Ranks the matches by all of the sentence's words, with what can be bought ahead.

    The index scores a set of optional clauses for every product that has any of them, and a lone one only for
    the products that match. So where the matches are few, the clauses are nested one by one.
    """
    snapshot = search.snapshot
    if query.sort != "relevance" or (count := snapshot.count(match)) < 2:
        return match
    buyable = all_of(variant_filters(snapshot, Query(options=query.options, available=True)))
    ranked = all_of([match], [Match.const_score_query(buyable, _BUYABLE_BONUS)])
    preferred, asked = [word.within("text") for word in words], SearchWords(words, words)
    if count * _FEW_IN >= snapshot.searcher.num_docs:
        return all_of([ranked], preferred + search.preferences(asked))
    preferred += search.preferences(asked, partial(_may_occur, snapshot, match, count))
    if len(preferred) > _DEEPEST:
        return all_of([ranked], preferred)
    return reduce(lambda so_far, one: all_of([so_far], [one]), preferred, ranked)


def _may_occur(snapshot: IndexSnapshot, match: Match, count: int, terms: TermSequence) -> bool:
    """To score a phrase, the index visits every product with its words. To rule it out, only the matches."""
    if any(snapshot.searcher.doc_freq("text", term) < _COMMON for term in terms):
        return True
    return snapshot.count(but_not(match, [phrase("text", terms)])) < count
