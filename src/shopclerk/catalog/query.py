"""A search's query and its results."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal

from shopclerk.catalog.types import Product, Variant, cheapest_variant

Sort = Literal["relevance", "price_low", "price_high", "rating", "discount", "best_selling", "newest"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Query:
    """Every filter must hold for one and the same variant. Names are matched loosely ("M" is Medium).

    `sort`, `offset` and `limit` never change which products match.
    """

    text: str = ""  # keywords; empty matches everything
    sentence: str = ""  # searched in place of `text`, as `Catalog.read` reads it. The filters narrow it
    categories: tuple[str, ...] = ()  # any of these
    brands: tuple[str, ...] = ()  # any of these
    options: tuple[str, ...] = ()  # all of these option values: ("M", "black or navy")
    min_price: Decimal | None = None
    max_price: Decimal | None = None
    available: bool = False  # only what can be bought
    on_sale: bool = False
    sort: Sort = "relevance"
    offset: int = 0
    limit: int = 10
    literal: bool = False  # only what has the words, and nothing from the guide


@dataclass(frozen=True, slots=True)
class Hit:
    product: Product
    variants: tuple[Variant, ...]  # those that passed the filters

    def __hash__(self) -> int:
        return hash(self.product.id)


@dataclass(frozen=True, slots=True, kw_only=True)
class Results:
    total: int  # products in the whole catalog that match
    hits: tuple[Hit, ...]
    exact: bool = True  # False when nothing had every word, and these have only some
    corrected: str = ""  # the text with its typos fixed, if it had any
    # Where all the hits leave the first page short: the best products with only some of the words.
    # They pass the filters, and are not counted in `total`.
    related: tuple[Hit, ...] = ()
    # The guide chose them for a need. They may suit it, but nothing on record says that they do.
    by_guide: bool = False
    unsorted: bool = False  # none of them has the sales or the date that the sort goes by


@dataclass(frozen=True, slots=True, kw_only=True)
class FacetCounts:
    """Products by category and by brand, largest first."""

    total: int
    categories: tuple[tuple[str, int], ...]
    brands: tuple[tuple[str, int], ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class ParsedSentence:
    """A customer's sentence, as the catalog understands it."""

    # Searching it gives `results` again. It shows the filters that were applied, and as `text` the words
    # that the hits have or lack.
    query: Query
    results: Results
    # Whether the sentence names something that the shop sells (a category, a brand, words of a title),
    # and doesn't merely share a word with some description.
    on_topic: bool
    uses_every_word: bool  # False if a word was left out, or only ranks the hits


@dataclass(frozen=True, slots=True, kw_only=True)
class EarlierSearch:
    """A search that the next message may follow up, and what was shown of it. It is stored."""

    query: Query
    added: tuple[str, ...] = ()  # words that follow-ups have added to the query's
    said: str = ""  # the message that began it, if no follow-up has changed it
    shown: tuple[str, ...] = ()  # products' ids, in the order of their cards
    prices: tuple[Decimal, ...] = ()  # on those cards
    categories: tuple[str, ...] = ()  # of those products
    picked: bool = False  # a model chose them from among the results
    single: str = ""  # the product last shown alone, or opened from the list
    single_page: str = ""  # a digest of the page that was open then, unless a search found it


@dataclass(frozen=True, slots=True, kw_only=True)
class FollowUp:
    """The earlier search, changed as a message asks."""

    query: Query
    results: Results
    unmet: tuple[str, ...]  # what the message asks for and no product of that search has
    comparison: str  # "cheaper", "dearer", "bigger", "smaller" or "other" than what was shown, if it says so
    search: EarlierSearch  # for the next message to follow up


def results_to_json(results: Results) -> dict[str, Any]:
    """For the CLI and the HTTP API. Near misses follow the matches, are marked, and are not in `total`."""
    near = [_hit_to_json(hit) | {"related": True} for hit in results.related]
    return {"total": results.total, "results": [*map(_hit_to_json, results.hits), *near]}


def _hit_to_json(hit: Hit) -> dict[str, Any]:
    price = cheapest_variant(hit.variants).priced
    return {"id": hit.product.id, "title": hit.product.title, "price": price and price.plain()}
