"""Reads a customer's sentence as a search, so that the model has the right products before it asks."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any

from shopclerk.catalog.documents import code_key
from shopclerk.catalog.mentions import Mention, mentions
from shopclerk.catalog.narrowing import Answer, narrow
from shopclerk.catalog.phrases import ANYTHING, Phrase, phrases
from shopclerk.catalog.query import Query, Reading, Results
from shopclerk.catalog.ranking import ranking
from shopclerk.catalog.search import Search, with_related
from shopclerk.catalog.snapshot import any_of
from shopclerk.catalog.spelling import Word
from shopclerk.catalog.subjects import Subject, subjects
from shopclerk.catalog.wishes import wishes
from shopclerk.words import fold

_LONGEST = 600  # characters: what is asked for comes early, and a pasted page shouldn't cost more
_REFERS_BACK = re.compile(r"\b(?:these|those|them|it|this|which)\b|[이그저] ?중")


def read(search: Search, sentence: str, limit: int) -> Reading:
    text = fold(sentence[:_LONGEST])
    if coded := _by_code(search, text, limit):
        return coded
    wished, rest = wishes(text, search.currency)
    wished = replace(wished, limit=limit)
    everything = phrases(mentions(search.snapshot, rest))
    said = [phrase for phrase in everything if not phrase.denied]
    unwanted = [words for phrase in everything if phrase.denied and (words := _meant([phrase]))]
    found = subjects(search.snapshot, said)
    answers = [narrow(search, wished, subject, _details(subject, found, said), unwanted) for subject in found]
    on_topic = True
    if not found:
        sized = any(mention.rough for phrase in said for mention in phrase.mentions)
        wishing = wished != Query(limit=limit) or sized or _has_brand(everything)
        browsing = wishing and not _REFERS_BACK.search(text)
        answer, on_topic = _with_no_subject(search, wished, said, unwanted, browsing=browsing)
        answers = [answer]
    results = _results(search, answers, _known(said), limit)
    if len(found) == 1 and found[0].qualities and results.total < limit:
        wider = narrow(
            search, wished, replace(found[0], qualities=()), _details(found[0], found, said), unwanted
        )
        results = with_related(results, _results(search, [wider], _known(said), limit).hits, limit)
    fixes = {m.typed: m.text for phrase in said for m in phrase.mentions if any(w.corrected for w in m.words)}
    corrected = re.sub("|".join(map(re.escape, fixes)), lambda typo: fixes[typo[0]], text) if fixes else ""
    query = _shared([answer.query for answer in answers])
    return Reading(query=query, results=replace(results, corrected=corrected), on_topic=on_topic)


def _with_no_subject(
    search: Search,
    wished: Query,
    said: Sequence[Phrase],
    unwanted: Sequence[Sequence[Word]],
    *,
    browsing: bool,
) -> tuple[Answer, bool]:
    """The answer, and whether it is about products all the same: "gifts under $30", "any Burton?"."""
    details = [mention for phrase in said for mention in phrase.mentions]
    plain = [
        word
        for phrase in said
        if not _is_general(phrase)
        for m in phrase.mentions
        if m.kind == "word"
        for word in m.words
    ]
    answer = narrow(search, wished, Subject(Phrase(0, []), qualities=tuple(plain)), details, unwanted)
    if _has_brand(said) or (browsing and all(map(_is_general, said))):
        return answer, True
    # "A gift for someone who skis" is answered with what mentions skis.
    pastimes = [word for mention in details if mention.kind == "category" for word in mention.words]
    if pastimes and any(phrase.is_anything for phrase in said):
        return answer.having(pastimes, any_of(word.within("text") for word in pastimes)), True
    return answer.requiring(any_of(word.within("text") for word in _known(said))), False


def _by_code(search: Search, text: str, limit: int) -> Reading | None:
    """A SKU in the sentence. Digits alone are left out, as they may be an order number."""
    for chunk in text.split():
        code = code_key(chunk)
        if (
            len(code) > 4
            and not code.isalpha()
            and not code.isdigit()
            and search.snapshot.has("code", [code])
        ):
            query = Query(text=chunk.strip(".,?!"), limit=limit)
            return Reading(query=query, results=search.results(query), on_topic=True)
    return None


def _meant(said: Sequence[Phrase]) -> list[Word]:
    meant = (mention for phrase in said for mention in phrase.mentions if mention.kind != "talk")
    return list(dict.fromkeys(word for mention in meant for word in mention.words))


def _known(said: Sequence[Phrase]) -> tuple[Word, ...]:
    return tuple(word for word in _meant(said) if word.forms)


def _has_brand(said: Sequence[Phrase]) -> bool:
    return any(mention.kind == "brand" for phrase in said for mention in phrase.mentions)


def _details(subject: Subject, found: Sequence[Subject], said: Sequence[Phrase]) -> list[Mention]:
    """What is said in its own clause, or in one that has no subject."""
    others = {other.phrase.clause for other in found} - {subject.phrase.clause}
    return [mention for phrase in said if phrase.clause not in others for mention in phrase.mentions]


def _results(search: Search, answers: Sequence[Answer], words: tuple[Word, ...], limit: int) -> Results:
    matches = [answer.match(search) for answer in answers]
    pages = [
        search.pages.page(ranking(search, match, answer.query, words), answer.query)
        for answer, match in zip(answers, matches, strict=True)
    ]
    # Taking them in turns gives each subject a place among the first few.
    hits = {hit.product.id: hit for row in zip_longest(*(hits for _, hits in pages)) for hit in row if hit}
    total = pages[0][0] if len(pages) == 1 else search.snapshot.count(any_of(matches))
    return Results(total=total, hits=tuple(hits.values())[:limit], exact=all(a.exact for a in answers))


def _shared(queries: Sequence[Query]) -> Query:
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
    return Query(limit=first.limit, **shared)


def _is_general(phrase: Phrase) -> bool:
    """Whether it leaves the whole shop open: "gifts", "for my dad"."""
    return (
        phrase.is_doing
        or (phrase.is_aside and "for" in phrase.before)
        or all(m.kind == "option" or m.text in ANYTHING or m.typed in ANYTHING for m in phrase.mentions)
    )
