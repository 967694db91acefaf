"""What the search index holds for a product: its words, its sort keys, and an offer for each variant.

An *offer* is a variant's option values, price and flags, as terms that share one position. A phrase
query for terms at the same position therefore matches only where a single variant has them all.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import filterfalse
from pathlib import Path
from typing import NamedTuple

import tantivy
from tantivy import Document, Filter, Index, Token

from shopclerk.catalog.index.options import Pairs, fixed_colors, is_color_or_size, keys_of_value, option_key
from shopclerk.catalog.store import storable_text
from shopclerk.catalog.types import Product, Variant
from shopclerk.catalog.words import fuse_denials, product_terms
from shopclerk.core.db import millionths
from shopclerk.core.languages import vocabulary, words
from shopclerk.core.languages.ko.grammar import is_korean

# Whether it can't be bought, then its amount and its former amount (0 unless it is on sale) in millionths.
# The smallest of a product's prices is the one that is shown.
IndexedPrice = tuple[bool, int, int]

# Raise it with any change to what is indexed: here, in terms.py, words.py and options.py, or in a
# language's words.toml and products.toml.
INDEX_FORMAT = 8

EVERY_PRODUCT = "#product"  # a code that every product has
CAN_BUY = "!buy"
ON_SALE = "!sale"
PRICE_DIGITS = (1, 2, 3, 19)  # a price is indexed by this many leading digits, so a range is a few terms
SORTS_LAST = 2**63  # the sort key of what has no price, rating or discount

_WRITER_MEMORY = 200_000_000
_LONGEST_TEXT = 20_000
_MOST_WORDS = 150_000
_PUNCTUATION = re.compile(r"[\W_]+")
_YES = vocabulary.word_set("products.yes")
_NO = vocabulary.word_set("products.no")
_BUYABLE_WEIGHT = 0.1  # tantivy multiplies a score by log2(2 + weight)
_AFTER_NAME = re.compile(
    rf"(?=[ ,(|])(?<=\w)(?: \d| ?[,(|]| [-–] |{vocabulary.regex('products.after_name')})"
)
_ACCESSORY = re.compile(rf" {vocabulary.regex('products.accessory')}\b")
_LONGEST_TITLE = 300
_FOR = re.compile(rf" {vocabulary.regex('products.made_for')}((?: [^\s,(|]+){{1,4}})")


class IndexEntry(NamedTuple):
    """What is indexed of a product, as plain values that pass quickly between processes."""

    id: str
    title: str
    brand: str
    category: str
    description: str
    tags: tuple[str, ...]
    specs: Pairs
    rating: tuple[int, int] | None  # in thousandths of a star, and how many gave it
    skus: list[str]
    options: list[Pairs]  # for each variant
    prices: list[IndexedPrice | None]
    translations: Pairs  # a title and a description for each language


def index_entry(product: Product) -> IndexEntry:
    """The same for a product as it was given and as it was stored."""
    return IndexEntry(
        product.id,
        storable_text(product.title),
        storable_text(product.brand),
        storable_text(product.category),
        storable_text(product.description),
        tuple(product.tags),
        tuple(product.specs.items()),
        None if product.rating is None else (int(product.rating * 1000), product.rating_count),
        [variant.sku for variant in product.variants],
        [tuple(variant.options.items()) for variant in product.variants],
        list(map(_indexed_price, product.variants)),
        tuple([(one.title, one.description) for one in product.translations.values()]),
    )


def _indexed_price(variant: Variant) -> IndexedPrice | None:
    if not (priced := variant.priced):
        return None
    was = variant.compare_at and variant.was
    return not variant.can_buy, millionths(priced.amount), millionths(was.amount) if was else 0


class _TermCache(dict[str, str]):
    """Each word's terms. It is asked 100 times for a product, and `lru_cache` takes twice as long."""

    def __missing__(self, word: str) -> str:
        if len(self) > _MOST_WORDS:
            self.clear()
        found = " ".join(product_terms(word, tails=True))
        return self.setdefault(word, word if found == word else found)

    def of(self, folded: str) -> str:
        return " ".join(map(self.__getitem__, folded.split()))


_terms = _TermCache().of


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    for name in ("id", "mark"):
        builder.add_text_field(name, stored=True, tokenizer_name="raw", index_option="basic")
    for name in ("title", "head", "served", "maker", "kind", "tags", "text"):
        builder.add_text_field(name, tokenizer_name="whitespace")
    builder.add_text_field("spelling", tokenizer_name="plain", index_option="basic")
    builder.add_text_field("code", tokenizer_name="raw", index_option="basic")
    builder.add_text_field("offer", tokenizer_name="raw")
    for name in ("category", "brand"):
        builder.add_text_field(name, fast=True, tokenizer_name="raw", index_option="basic")
    for name in ("place", "rating", "price_low", "price_high", "discount", "floor", "ceiling"):
        builder.add_unsigned_field(name, fast=True)
    for name in ("dearest", "varies"):
        builder.add_unsigned_field(name, fast=True)
    builder.add_float_field("weight", fast=True)
    return builder.build()


SCHEMA = _schema()


def configure_index(index: Index) -> Index:
    index.config_reader("manual")
    plain = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple()).filter(Filter.remove_long(80))
    index.register_tokenizer("plain", plain.filter(Filter.ascii_fold()).build())
    return index


@contextmanager
def index_writer(folder: Path) -> Iterator[tantivy.IndexWriter]:
    """Commits at the end, unless there was an error."""
    # One thread keeps the documents in the shop's order, which is how ties are broken.
    writer = configure_index(Index(SCHEMA, str(folder))).writer(_WRITER_MEMORY, num_threads=1)
    try:
        yield writer
        writer.commit()
    finally:
        writer.wait_merging_threads()  # also gives up tantivy's own lock


def build_document(position: int, product: IndexEntry) -> Document:
    doc = Document()
    doc.add_text("id", product.id)
    doc.add_text("category", product.category)
    doc.add_text("brand", product.brand)
    for code in {EVERY_PRODUCT, *map(code_key, (product.id, *product.skus))}:
        doc.add_text("code", code)
    _add_words(doc, product)
    _add_sort_keys(doc, position, product, list(filter(None, product.prices)))
    tokens: list[Token] = []
    colors = fixed_colors(product.title, product.brand, product.specs, product.options)
    for at, (chosen, offer) in enumerate(zip(product.options, product.prices, strict=True)):
        tokens += _option_tokens(at, chosen)
        tokens += _option_tokens(at, colors) if colors else ()
        tokens += _price_tokens(at, *offer) if offer else []
    doc.add_pre_tokenized_text("offer", tantivy.PreTokenizedString("", tokens))
    return doc


def code_key(code: str) -> str:
    """A SKU or id, however it is punctuated."""
    folded = words.fold(code)
    plain = folded.replace("-", "")  # most codes have no other punctuation, and this is five times as quick
    return plain if plain.isalnum() else _PUNCTUATION.sub("", folded)


def option_term(key: str, *, whole: bool = False) -> str:
    return f"{'=' if whole else '~'}{key[:100]}"


def sort_key(sort: str, variants: Sequence[Variant]) -> int:
    """Smallest first, and of two equals the one that can be bought."""
    return _sort_key(sort, list(filter(None, map(_indexed_price, variants))))


def _sort_key(sort: str, prices: Sequence[IndexedPrice]) -> int:
    if sort == "discount":
        return min(
            [amount * 10**6 // was * 2 + unavailable for unavailable, amount, was in prices if was]
            or [SORTS_LAST]
        )
    if not prices:
        return SORTS_LAST
    unavailable, amount, _ = min(prices)
    return price_key(sort, amount) + unavailable


def price_key(sort: str, amount: int) -> int:
    return 2 * (amount if sort == "price_low" else 2**61 - amount)


def _add_words(doc: Document, product: IndexEntry) -> None:
    title = words.fold(product.title)
    if (brand := words.fold(product.brand)) not in title:
        title = f"{brand} {title}"
    kind = words.fold(product.category)
    values = {value: None for chosen in product.options for _, value in chosen}
    specs = map(_spec, product.specs)
    # A Shopify handle often says what the title leaves out: "burton-citizen-womens-binding".
    slug = product.id.replace("-", " ") if product.id.count("-") > 1 else ""
    labels = " ; ".join((slug, *product.tags, *values))
    rest = "\n".join((labels, product.description[:_LONGEST_TEXT], *specs))
    # A title keeps every word, as in "Nike Free" or "No Show", and what it denies is added.
    denied = " ".join([word for word in fuse_denials(title).split() if word not in title])
    # Line by line, as looking for denials is slow and most lines plainly have none.
    lines = " ".join(map(fuse_denials, words.fold(rest[: 2 * _LONGEST_TEXT]).split("\n")))
    text = f"{title} {kind} {denied} {lines}"
    doc.add_text("title", _terms(title))
    doc.add_text("head", _terms(_head_noun(title)))
    doc.add_text("served", _terms(_made_for(title)))
    doc.add_text("maker", _terms(brand))
    if product.tags:
        doc.add_text("tags", _terms(fuse_denials(words.fold(" ; ".join(product.tags)))))
    doc.add_text("kind", _terms(kind))
    doc.add_text("text", _terms(text))
    doc.add_text("spelling", text)
    for name, description in product.translations:
        name = words.fold(name)
        text = f"{name} {fuse_denials(words.fold(description[:_LONGEST_TEXT]))}"
        doc.add_text("title", _terms(name))
        doc.add_text("head", _terms(_head_noun(name)))
        doc.add_text("text", _terms(text))
        doc.add_text("spelling", text)


@lru_cache(maxsize=16384)
def _spec(spec: tuple[str, str]) -> str:
    """A spec's searchable text: its value, or its name where the value is yes or no ("Hood: Yes")."""
    name, value = spec
    answer = value.strip().lower()
    if answer in _NO:
        return f"no {name.replace(' ', '')}" if name.isascii() else ""
    return name if answer in _YES else value


def _add_sort_keys(doc: Document, position: int, product: IndexEntry, prices: Sequence[IndexedPrice]) -> None:
    unavailable = not prices or min(prices)[0]
    doc.add_float("weight", 0.0 if unavailable else _BUYABLE_WEIGHT)
    doc.add_unsigned("place", unavailable * 2**50 + position)
    doc.add_unsigned("rating", (_rating_key(*product.rating) if product.rating else SORTS_LAST) + unavailable)
    for sort in ("price_low", "price_high", "discount"):
        doc.add_unsigned(sort, _sort_key(sort, prices))
    # The best keys that any choice of its variants could have, for when a filter leaves only some.
    amounts = [amount for _, amount, _ in prices]
    doc.add_unsigned("floor", price_key("price_low", min(amounts)) if amounts else SORTS_LAST)
    doc.add_unsigned("ceiling", price_key("price_high", max(amounts)) if amounts else SORTS_LAST)
    unpriced = len(prices) < len(product.prices)
    doc.add_unsigned("dearest", SORTS_LAST if unpriced else max(amounts, default=SORTS_LAST))
    doc.add_unsigned("varies", int(unpriced or len({p[1:] for p in prices}) > 1))


def _rating_key(stars: int, count: int) -> int:
    return ((10**6 - min(max(stars, 0), 10**6)) * 2**32 + 2**31 - min(max(count, 0), 2**31)) * 2


@lru_cache(maxsize=8192)
def _option_tokens(position: int, chosen: Pairs) -> tuple[Token, ...]:
    keys = {option_term(key) for name, value in chosen for key in keys_of_value(name, value)}
    keys |= {option_term(option_key(value), whole=True) for _, value in chosen}
    return tuple(Token(key, position, 0, 0) for key in keys)


def _price_tokens(position: int, unavailable: bool, amount: int, was: int) -> list[Token]:
    digits = str(amount)
    shared = _shared_tokens(position, digits[: PRICE_DIGITS[-2]], len(digits), unavailable, was > 0)
    return [*shared, Token(_price_term(len(PRICE_DIGITS) - 1, len(digits), digits), position, 0, 0)]


@lru_cache(maxsize=65536)
def _shared_tokens(
    position: int, leading: str, length: int, unavailable: bool, on_sale: bool
) -> tuple[Token, ...]:
    """The tokens that many prices share: the leading digits, and the flags."""
    shared = [_price_term(level, length, leading[:count]) for level, count in enumerate(PRICE_DIGITS[:-1])]
    shared += [CAN_BUY] * (not unavailable) + [ON_SALE] * on_sale
    return tuple([Token(term, position, 0, 0) for term in shared])


def _price_term(level: int, length: int, leading: str) -> str:
    return f"${level}{length:02}{leading}"


def _head_noun(title: str) -> str:
    """The noun that says what a folded title is: the brush in "Tumbler Brush, 2 pack"."""
    name = _AFTER_NAME.split(title, maxsplit=1)[0]
    return next(filter(None, map(_last_noun, reversed(name.split()))), "")


@lru_cache(maxsize=16384)
def _last_noun(chunk: str) -> str:
    noun = next(filterfalse(is_color_or_size, reversed(words.WORD.findall(chunk))), "")
    return noun[-2:] if is_korean(noun) else noun


def _made_for(title: str) -> str:
    """What a folded title says that it is for: the camera in "Camera Bag" and in "Strap for Cameras"."""
    name, *purposes = _FOR.split(title[:_LONGEST_TITLE])
    found = [word for word in " ".join(purposes[::2]).split() if word not in name]
    for noun in _ACCESSORY.finditer(name):
        before = name[: noun.start()].rpartition(",")[2].split()[-2:]
        found += [word for word in before if not _ACCESSORY.match(f" {word}")]
    return " ".join(found)
