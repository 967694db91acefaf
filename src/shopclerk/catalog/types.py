"""Products. `Product` is all that a customer may see; costs and status exist only on `Listing`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from typing import Literal, Protocol

from shopclerk.core.money import Money

Availability = Literal["in_stock", "backorder", "unknown", "sold_out", "not_for_sale"]
ListingStatus = Literal["active", "draft", "archived"]

# Best first: a product is as available as its most available variant.
_AVAILABILITY: tuple[Availability, ...] = ("in_stock", "unknown", "backorder", "sold_out", "not_for_sale")


@dataclass(frozen=True, slots=True, kw_only=True)
class Variant:
    id: str  # unique in the catalog, and the same after every import of the same product
    sku: str = ""  # as the shop wrote it: may be blank or repeated
    cart_id: str = ""  # what the platform's cart link calls it, if that can carry it
    options: Mapping[str, str] = field(default_factory=dict)  # {"Size": "M"}; empty if there is no choice
    price: Money | None = None  # what a customer pays now
    compare_at: Money | None = None
    stock: int | None = None  # None when the shop doesn't count it
    said_in_stock: bool = False  # its file says so, but not how many
    backorder: bool = False  # sells on when stock runs out
    for_sale: bool = True
    image: str = ""

    @property
    def label(self) -> str:
        return " / ".join(self.options.values())

    @property
    def priced(self) -> Money | None:
        """The price, unless it is missing or zero: in an export that means unpriced, never free."""
        return self.price if self.price and self.price.amount > 0 else None

    @property
    def was(self) -> Money | None:
        return self.compare_at if self.priced and self.compare_at and self.compare_at > self.priced else None

    @property
    def availability(self) -> Availability:
        if not self.for_sale or not self.priced:
            return "not_for_sale"
        if self.stock is None:
            return "in_stock" if self.said_in_stock else "unknown"
        if self.stock > 0:
            return "in_stock"
        return "backorder" if self.backorder else "sold_out"

    @property
    def can_buy(self) -> bool:
        return self.availability not in ("sold_out", "not_for_sale")


@dataclass(frozen=True, slots=True, kw_only=True)
class Review:
    rating: int  # 1 to 5
    text: str
    written_on: date | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Translation:
    title: str = ""
    description: str = ""


_UNTRANSLATED = Translation()


@dataclass(frozen=True, slots=True, kw_only=True)
class Product:
    id: str  # the source's own id; for Shopify, the URL handle
    title: str
    variants: tuple[Variant, ...]  # at least one
    description: str = ""  # plain text
    brand: str = ""
    category: str = ""
    tags: tuple[str, ...] = ()
    url: str = ""
    images: tuple[str, ...] = ()
    specs: Mapping[str, str] = field(default_factory=dict)
    rating: Decimal | None = None
    rating_count: int = 0
    reviews: tuple[Review, ...] = ()
    listed_on: date | None = None  # when it first went on sale, if the source says
    # The shop's approved words in other languages, by language code. No source gives these.
    translations: Mapping[str, Translation] = field(default_factory=dict)

    def title_in(self, language: str) -> str:
        return self.translations.get(language, _UNTRANSLATED).title or self.title

    def description_in(self, language: str) -> str:
        return self.translations.get(language, _UNTRANSLATED).description or self.description

    @property
    def availability(self) -> Availability:
        return min((variant.availability for variant in self.variants), key=_AVAILABILITY.index)

    @property
    def options(self) -> dict[str, list[str]]:
        """Each option's values, in the shop's order."""
        values: dict[str, dict[str, None]] = {}
        for variant in self.variants:
            for name, value in variant.options.items():
                values.setdefault(name, {})[value] = None
        return {name: list(seen) for name, seen in values.items()}

    def variant(self, id: str) -> Variant | None:
        return next((variant for variant in self.variants if variant.id == id), None)


@dataclass(frozen=True, slots=True, kw_only=True)
class Listing:
    """A product as the shop knows it. Only active ones are visible to customers."""

    product: Product
    status: ListingStatus = "active"
    costs: Mapping[str, Money] = field(default_factory=dict)  # by variant id
    tax_percents: Mapping[str, Decimal] = field(default_factory=dict)  # that prices include, by variant id

    def break_even(self, variant_id: str) -> Money | None:
        return break_even(self.costs.get(variant_id), self.tax_percents.get(variant_id))

    @property
    def with_variants(self) -> "list[tuple[Listing, Variant]]":
        """Each variant beside this listing, as proposals take them."""
        return [(self, variant) for variant in self.product.variants]


def break_even(cost: Money | None, tax_percent: Decimal | str | None) -> Money | None:
    """The price that just covers the cost. Margins and floors start from it, as tax is not the shop's."""
    return cost * (1 + Decimal(tax_percent) / 100) if cost and tax_percent else cost


def cheapest_variant(variants: tuple[Variant, ...]) -> Variant:
    """The variant whose price is shown for the product: the cheapest that can be bought, if any can."""
    return min(variants, key=lambda v: (not v.can_buy, not v.priced, v.priced.amount if v.priced else 0))


def changed_specs(specs: Mapping[str, str], changes: Mapping[str, str | None]) -> dict[str, str]:
    """None removes a spec."""
    return {name: text for name, text in {**specs, **changes}.items() if text is not None}


@dataclass(frozen=True, slots=True, kw_only=True)
class Offer:
    price: Money | None  # of one unit, with any sale taken off
    stock: int | None = None  # None when the platform doesn't count it, or won't say
    backorder: bool = False

    def over(self, variant: Variant) -> Variant:
        return replace(variant, price=self.price, stock=self.stock, backorder=self.backorder, for_sale=True)


class Offers(Protocol):
    """The port through which a platform gives variants' live prices and stock."""

    async def get(self, variant_ids: Sequence[str]) -> Mapping[str, Offer]:
        """Leaves out what the storefront doesn't sell."""
