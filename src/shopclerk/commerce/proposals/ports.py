"""The port through which approved changes reach a platform."""

from collections.abc import Awaitable, Callable, Collection, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Protocol, runtime_checkable

from shopclerk.commerce.discounts import CodeTerms
from shopclerk.commerce.proposals.new_products import NewProduct

# In place of a reason for declining a cost or a translation: the platform can't hold it, so we alone keep it.
NO_PLACE = "The platform has no place for it."


@dataclass(frozen=True, kw_only=True)
class Edit:
    """One value, absolute, with what the platform held just before the proposal was approved.

    price: decimal strings. stock: units that can be sold. status: "active", "draft" or "archived".
    title, description, brand, category: plain text. tags: a list. spec:NAME: text, or None for no such spec.
    promotion: the price to charge, as a decimal string; None for not in the promotion.
    cost: a decimal string, or None for no cost.
    translation:LANGUAGE:FIELD: plain text, or None for none. No source reports these, so check the answer.
    """

    number: int  # of the proposal's line
    product_id: str
    variant_id: str  # empty for a value of the whole product
    field: str
    before: Any
    after: Any
    list_price: str | None = None  # the variant's, before any sale
    percent_off: str | None = None  # that a promotion's price was worked out with


@dataclass(frozen=True, kw_only=True)
class PromotionTerms:
    id: str  # the `Sale.id` that the source must report it under; an undo has the same
    name: str
    starts_at: datetime
    ends_at: datetime


@dataclass(frozen=True, kw_only=True)
class Write:
    key: str  # the same on every attempt; with an edit's number, an idempotency key
    kind: str
    edits: tuple[Edit, ...]  # on a later attempt, only those that the platform doesn't show yet
    promotion: PromotionTerms | None = None
    # What earlier attempts passed to `note`, which stores a name and a JSON value so as to survive a crash.
    notes: Mapping[str, Any]
    note: Callable[[str, Any], Awaitable[None]]


class BackOffice(Protocol):
    """Live values are read before and after a write through `Source.lookup`."""

    @property
    def kinds(self) -> Collection[str]:
        """Any of price_change, restock, stock_count, cost_change, listing_edit, status_change, promotion
        and translation. A stock count's edits are like a restock's, and may lower the level."""

    async def write(self, write: Write) -> Mapping[int, str]:
        """Returns the platform's reason for each edit that it declined, by number.

        It changes nothing but the named values. It must be safe to repeat: stock is set only if it is still
        what it was, or under an idempotency key. Raising `Declined` declines every edit; any other error
        means that the outcome is unknown.
        """


class NewProducts(Protocol):
    """Each method must be safe to repeat. Any error but `Declined` means that the outcome is unknown."""

    async def create(self, product: NewProduct, key: str) -> str:
        """Makes it as a draft, or finishes it, and returns the id that the source gives it.

        `key` is the same on every attempt, and tells this product from another of the same name.
        """

    async def discard(self, product_id: str) -> None:
        """Takes a draft away, so that the source reports it as archived or not at all."""


class DiscountCodes(Protocol):
    """Each method reads its write back, and raises `Declined` unless the platform shows it.

    Each must be safe to repeat. Any other error means that the outcome is unknown.

    It may have `conditions`, naming those of "once_per_customer" and "category" that `start` honours.
    A code with any other waits to be made by hand. It may also be a `CodeLookup`.
    """

    async def start(self, terms: CodeTerms, ends_at: datetime, key: str) -> None:
        """Makes a code that works from now on. `key` is the same on every attempt."""

    async def end(self, code: str) -> None:
        """Stops it now, and keeps its count of uses."""

    async def resume(self, code: str, ends_at: datetime) -> None:
        """Undoes `end`."""


@runtime_checkable
class CodeLookup(Protocol):
    async def works_until(self, code: str, moment: datetime) -> bool:
        """Whether the platform has this code, whoever made it, and it will not be over before then."""
