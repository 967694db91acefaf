"""A connector is the ports that one platform serves. A plugin makes one from a shop's settings."""

from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Generic, Protocol, TypeAlias, TypeVar

from shopclerk.catalog.store import SalesKeep
from shopclerk.catalog.types import Listing, Offers
from shopclerk.commerce.carts import Carts
from shopclerk.commerce.orders import Order, Orders
from shopclerk.commerce.proposals import BackOffice, DiscountCodes, NewProducts
from shopclerk.connectors.addresses import AddressCheck
from shopclerk.connectors.record_types import require_text, require_types
from shopclerk.core.errors import BadInput
from shopclerk.core.identity import Principal
from shopclerk.core.money import Money

T = TypeVar("T")
# Given the query of a request that the platform signed and passed on: who is signed in, if anyone.
# It raises `BadToken` if the signature is wrong or old.
SignIn: TypeAlias = Callable[[Sequence[tuple[str, str]]], Awaitable[Principal | None]]
# Given a webhook's headers, by lower-case name, and its body: whether something has changed. Nothing else
# is taken from it. It raises `BadToken` if the signature is wrong.
Webhook: TypeAlias = Callable[[Mapping[str, str], bytes], bool]


@dataclass(frozen=True, slots=True, kw_only=True)
class Sale:
    """A price that every customer pays for a time, in place of the variant's list price."""

    id: str
    variant_id: str
    price: Money
    starts_at: datetime | None = None
    ends_at: datetime | None = None
    priority: int = 0  # where sales overlap, the highest holds, and among equals the cheapest


@dataclass(frozen=True)
class Batch(Generic[T]):
    items: Sequence[T] = ()
    # JSON, stored once the batch is. It must resume after this batch; the last one's asks for later changes.
    # None starts from the beginning.
    cursor: Any = None
    sales: Sequence[Sale] = ()  # all that are running or to come, for these items' variants
    deleted: Sequence[str] = ()  # ids of products, or of orders, which then count as cancelled
    skipped: Sequence[str] = ()  # a sentence for each record that could not be read
    # When the platform read it, if that was before it was asked for: the start of a bulk export, say.
    as_of: datetime | None = None

    def __post_init__(self) -> None:
        require_text("Batch.deleted", self.deleted)
        for record in (*self.items, *self.sales):
            require_types(record)


class Source(Protocol):
    """A variant's `price` is its list price: whatever is in `Batch.sales` has not been taken off."""

    def products(self, cursor: Any) -> AsyncIterator[Batch[Listing]]:
        """Every product if `cursor` is None; otherwise what follows it. It ends when there is no more."""

    async def lookup(self, product_ids: Sequence[str]) -> Batch[Listing]:
        """Up to 50 products as they are now, hidden ones too. One that is left out no longer exists.

        The ids may include some that came from a file, and mean nothing to the platform.
        """

    async def orders(self, cursor: Any) -> AsyncIterator[Batch[Order]]:
        """Like `products`. A subclass that doesn't define it has no orders."""
        yield Batch()


@dataclass(frozen=True, kw_only=True)
class Connector:
    """The built-in store serves the ports that are left out."""

    name: str
    source: Source | None = None
    offers: Offers | None = None
    carts: Carts | None = None
    orders: Orders | None = None
    back_office: BackOffice | None = None
    codes: DiscountCodes | None = None
    new_products: NewProducts | None = None
    sign_in: SignIn | None = None
    webhook: Webhook | None = None
    sales_keep: SalesKeep = "price"  # of those that `source` reports
    close: Callable[[], None] = lambda: None

    def __post_init__(self) -> None:
        if (self.back_office or self.new_products) and not self.source:
            raise BadInput("A connector with a back office needs a source too, to read its writes back.")


@dataclass(frozen=True, kw_only=True)
class Setup:
    url: str
    currency: str
    options: Mapping[str, str]  # [platform.options]
    secrets: Mapping[str, str] = field(repr=False)
    allows: AddressCheck | None = None  # for `Http`, if the address was typed in the portal


@dataclass(frozen=True, kw_only=True)
class Checked:
    """What `connect` learned."""

    options: Mapping[str, str] = field(default_factory=dict)
    # Written to shop.toml unless they have a value there, by dotted name: {"checkout.url": "..."}.
    settings: Mapping[str, Any] = field(default_factory=dict)
    remarks: Sequence[str] = ()  # for the person who is connecting
    warnings: Sequence[str] = ()  # what won't work, and after ". " the fix. `doctor` repeats them


@dataclass(frozen=True, kw_only=True)
class AddOn:
    """A file for the owner to install on the platform."""

    name: str
    content: bytes = field(repr=False)
    instructions: str


@dataclass(frozen=True, kw_only=True)
class Plugin:
    secrets: Mapping[str, str]  # each one's name, and the words that ask a person for it
    # Tries the credentials, and raises `BadInput` with the fix if they or the platform's settings won't do.
    check: Callable[[Setup], Awaitable[Checked]]
    open: Callable[[Setup], Connector]  # makes no request, so that a shop starts during an outage
    # Also given this server's public address, which is empty if it isn't known.
    add_on: Callable[[Setup, str], AddOn] | None = None
