"""Marks what each part of a sentence is to this catalog: a category, a brand, an option value or a word."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from shopclerk.catalog.guide import SHOP_TALK
from shopclerk.catalog.index import (
    COLORS,
    OPTION_LABELS,
    IndexSnapshot,
    all_of,
    cached_per_snapshot,
    is_letter_size,
    one_of,
    option_key,
    option_term,
    phrase,
)
from shopclerk.catalog.search import Search, Word, categories_for, group_tokens, is_color, look_up_word
from shopclerk.catalog.words import is_measure, plain_numbers, product_terms
from shopclerk.core.languages import vocabulary
from shopclerk.core.languages.ko.grammar import is_korean, is_particle, noun_stems
from shopclerk.core.languages.words import LONGEST_PHRASE, WORD, is_function_word

# "talk" is the vocabulary of shopping itself; a "gap" is a function word; a "break" ends a clause.
MentionKind = Literal["category", "brand", "option", "word", "talk", "gap", "break"]

_TOKEN = re.compile(rf"{WORD.pattern}|[,;.!?&+_\n]")
_SIZE = re.compile(rf"[0-9]+(?:\.[0-9]+)?(?: ?{vocabulary.regex('requests.length_unit')})?")
_BREAKS = vocabulary.word_set("requests.conjunctions") | set("&+,;.!?\n")
_JOINS = re.compile(rf"[&+/,·]|\b{vocabulary.regex('requests.category_joiner')}\b", re.I)
_SIZE_LABELS = vocabulary.word_set("requests.size_labels")
_ROUGHLY = vocabulary.word_set("requests.roughly")
_BOUNDS = vocabulary.word_set("requests.bounds")
_ABOUT_A_PERSON = vocabulary.word_set("requests.about_a_person")
_COUNTERS = vocabulary.words("requests.counters")
_MOST_TOKENS = 80


@dataclass(frozen=True, slots=True)
class Mention:
    kind: MentionKind
    typed: str
    words: tuple[Word, ...] = ()
    names: tuple[str, ...] = ()  # the categories or brands, as the catalog writes them
    sure: bool = True  # an option value that may be an ordinary word or number is not
    rough: bool = False  # "around 170cm"
    loanword: str = ""  # the Korean that its last word was understood from by sound

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def particle(self) -> str:
        """What a Korean word ended in, beyond the noun."""
        last = self.typed.rpartition(" ")[2]
        # A loanword's text is the catalog's English, which says nothing of where the Korean ends.
        noun = self.loanword or self.text.rpartition(" ")[2]
        return last[len(noun) :] if self.words and is_korean(last) else ""


def find_mentions(search: Search, folded: str) -> list[Mention]:
    """The longest reading wins at each place: "light blue" is a color where "light" is a category."""
    if folded not in search.mentions:
        search.mentions[folded] = _read_mentions(search, folded)
    return list(search.mentions[folded])


def _read_mentions(search: Search, folded: str) -> list[Mention]:
    snapshot = search.snapshot
    tokens = group_tokens(snapshot, _TOKEN.findall(plain_numbers(folded))[:_MOST_TOKENS])
    singles = [part for token in tokens for part in _in_parts(snapshot, _as_meant(search, token))]
    found = []
    at = 0
    while at < len(singles):
        sizes = range(min(LONGEST_PHRASE, len(singles) - at), 0, -1) if singles[at].words else ()
        readings = ((size, _recognise(snapshot, singles, at, at + size)) for size in sizes)
        size, mention = next(((size, mention) for size, mention in readings if mention), (1, singles[at]))
        found.append(_in_context(mention, singles[:at], singles[at + size :]))
        at += size
    return found


def _in_context(mention: Mention, before: Sequence[Mention], after: Sequence[Mention]) -> Mention:
    """What the words on either side make of a number."""
    if not mention.words:
        return mention
    beside = {stem for each in (*before[-1:], *after[:1]) for stem in noun_stems(each.typed)}
    if mention.kind == "word" and _is_quantity(mention, before, after):
        return Mention("gap", "a")
    if is_measure(mention.text) and beside & _BOUNDS:
        return Mention("word", mention.typed, (Word(mention.text),))  # "under 2 kg" can't be looked for
    of_a_person = _ABOUT_A_PERSON.intersection(each.typed for each in before[-2:])
    if _SIZE.fullmatch(mention.text) and beside & _ROUGHLY and not of_a_person:
        return replace(mention, kind="option", sure=False, rough=True)
    return mention


def _as_meant(search: Search, token: str) -> Mention:
    """A word that the guide has is rightly spelled, however like a product's name it is."""
    single = _single(search.snapshot, token)
    is_corrected = any(word.corrected for word in single.words)
    if is_corrected and (not search.corrects_sentences or search.guide.has_word(token)):
        return Mention("word", token, (Word(token),))
    return single


@cached_per_snapshot
def _single(snapshot: IndexSnapshot, token: str) -> Mention:
    if token in _BREAKS:
        return Mention("break", token)
    bare = [stem for stem in noun_stems(token) if stem == token or len(stem) > 1]
    if token == "_" or is_function_word(token) or is_particle(token) or (OPTION_LABELS | _ROUGHLY) & {*bare}:
        return Mention("gap", next((stem for stem in bare if stem in OPTION_LABELS), token))
    if SHOP_TALK.intersection(bare) and not snapshot.synonyms.of(token):
        return Mention("talk", token, (look_up_word(snapshot, token, correct=False),))
    word = look_up_word(snapshot, token)
    if not word.corrected and word.forms and (category := _clipped(snapshot, word)):
        word = category
    if word.corrected and not _is_slip(snapshot, token, word):
        word = Word(token)
    if not word.forms:
        for stem in bare:
            if borrowed := _borrowed(snapshot, stem):
                return Mention("word", token, (borrowed,), loanword=stem)
    return Mention("word", token, (word,))


def _in_parts(snapshot: IndexSnapshot, single: Mention) -> list[Mention]:
    parts = single.words[0].parts if single.kind == "word" else ()
    typed = (*parts[:-1], parts[-1] + single.particle) if parts else ()
    return [_single(snapshot, part) for part in typed] or [single]


def _is_slip(snapshot: IndexSnapshot, typed: str, word: Word) -> bool:
    """Most words of a sentence are in no catalog and yet rightly spelled, so only names are corrected to."""
    if snapshot.has("kind", product_terms(word.text)) or snapshot.brands.called(word.text):
        return True
    is_likely = len(typed) > 5 or is_korean(typed) or sorted(typed) == sorted(word.text)
    return is_likely and snapshot.has("title", product_terms(word.text))


def _clipped(snapshot: IndexSnapshot, word: Word) -> Word | None:
    """A "board" is a snowboard where no title has the word, and the snowboards' own descriptions use it."""
    for name in snapshot.categories.ending_in(word.text):
        inside = one_of("category", snapshot.categories.called(name))
        using = snapshot.count(all_of([inside, word.within("text")]))
        if 10 * using >= snapshot.count(inside) and not snapshot.any(word.named()):
            return look_up_word(snapshot, name, correct=False)
    return None


def _borrowed(snapshot: IndexSnapshot, stem: str) -> Word | None:
    if not is_korean(stem):
        return None
    if option_key(stem) in COLORS:
        return Word(stem)
    english = snapshot.categories.sounding_like(stem) or snapshot.brands.sounding_like(stem)
    return look_up_word(snapshot, english, correct=False) if english else None


def _recognise(snapshot: IndexSnapshot, singles: Sequence[Mention], start: int, end: int) -> Mention | None:
    span = singles[start:end]
    if not span[-1].words or any(m.typed in ",;.!?_\n" for m in span):
        return None
    text = " ".join(m.text or m.typed for m in span)
    only_talk = len(span) == 1 and span[0].kind == "talk"
    if names := snapshot.categories.called(text) if only_talk else categories_for(snapshot, text):
        if any(m.kind == "break" for m in span) and not any(map(_JOINS.search, names)):
            return None  # "skis and boots" are not Ski Boots
        # A shop may sell baskets, but "my basket" is the cart.
        before = singles[max(start - 1, 0) : start]
        figurative = only_talk and any(m.kind == "talk" or m.typed in ("my", "the") for m in before)
        return None if figurative else _joined("category", span, names)
    if only_talk:
        return None
    if (sure := _option(snapshot, singles, start, end)) is not None:
        return _joined("option", span, sure=sure)
    names = snapshot.brands.called(text) or (snapshot.brands.beginning_with(text) if len(span) > 1 else ())
    if names and _means_brand(snapshot, text, names):
        return _joined("brand", span, names)
    return None


def _joined(
    kind: MentionKind, span: Sequence[Mention], names: tuple[str, ...] = (), sure: bool = True
) -> Mention:
    typed, words = " ".join(m.typed for m in span), tuple(word for m in span for word in m.words)
    return Mention(kind, typed, words, names, sure, loanword=span[-1].loanword)


@cached_per_snapshot
def _means_brand(snapshot: IndexSnapshot, text: str, names: tuple[str, ...]) -> bool:
    """Not where other brands' products use the word far more: a brand can be called Kids or Basic."""
    own = snapshot.count(one_of("brand", names))
    return snapshot.count(all_of([phrase("text", product_terms(text))])) <= 3 * own


def _option(snapshot: IndexSnapshot, singles: Sequence[Mention], start: int, end: int) -> bool | None:
    """True if these words are an option value, False if they may be one, None if not."""
    span = singles[start:end]
    if any(not mention.words for mention in span):
        return None
    key = option_key(" ".join(m.typed if m.typed.isascii() else m.text for m in span))
    before = [mention.typed for mention in singles[max(start - 3, 0) : start]]
    after = singles[end] if end < len(singles) else Mention("break", "")
    labelled = after.typed in _SIZE_LABELS or bool(_SIZE_LABELS.intersection(before[-2:]))
    known = snapshot.has("offer", [option_term(key, whole=not key[0].isdigit())])
    if is_letter_size(key):
        stray = len(span[0].typed) == 1 and before and (before[-1][0].isdigit() or before[-1] in ("i", "it"))
        return None if stray else labelled or key.startswith("x")
    if key[0].isdigit():
        if labelled and (known or len(span) == 1):
            return True
        return False if known and _could_be_size(key, before, after) else None
    if key in COLORS:
        beside = [m.text or m.typed for m in singles[max(start - 1, 0) : end + 1]]
        return is_color(snapshot, beside, min(start, 1)) or len(span) > 1 or None
    return False if known and len(key) > 2 else None


def _is_quantity(mention: Mention, before: Sequence[Mention], after: Sequence[Mention]) -> bool:
    """As in "2 helmets" or before a Korean counting word, but not "iPhone 7" or "30 x 32"."""
    if not re.fullmatch(r"\d\d?", mention.typed) or not after:
        return False
    opens = not before or before[-1].kind != "word"
    return after[0].typed.startswith(_COUNTERS) or (opens and after[0].typed != "x")


def _could_be_size(key: str, before: list[str], after: Mention) -> bool:
    """Whether a number could be a size: "a 158", "54 cm", "10.5", but not "2 helmets" or "I'm 180 cm"."""
    if after.typed in ("tall", "year", "years", "yr") or _ABOUT_A_PERSON.intersection(before[-1:]):
        return False
    if not key.isdigit() or before[-1:] == ["or"]:
        return True
    return after.kind == "break" or bool({"a", "an", "in", "wear"} & set(before[-1:]))
