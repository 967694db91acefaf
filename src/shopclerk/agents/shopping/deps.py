"""What the shopping tools work with, and the handle types of their arguments."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, TypeAlias

from shopclerk.agents.memory import Memory
from shopclerk.catalog.catalog import Catalog
from shopclerk.catalog.index import variants_with_options
from shopclerk.catalog.outline import Outlines
from shopclerk.catalog.query import Hit
from shopclerk.commerce.carts import CartService, Checkout
from shopclerk.commerce.demand import Demand
from shopclerk.commerce.orders import OrderService
from shopclerk.commerce.policies import Policies
from shopclerk.commerce.proposals import Proposals
from shopclerk.commerce.requests import CustomerRequests, RequestService
from shopclerk.commerce.sales import Popularity
from shopclerk.commerce.shipping import Shipping
from shopclerk.commerce.stock_alerts import StockAlerts
from shopclerk.core.errors import Refusal
from shopclerk.core.settings import Settings
from shopclerk.engine.context import Context
from shopclerk.engine.handles import HandleArgument, RecordRef


@dataclass(frozen=True)
class ShoppingDeps:
    settings: Settings
    catalog: Catalog
    outlines: Outlines
    carts: CartService
    checkout: Checkout
    shipping: Shipping
    orders: OrderService
    policies: Policies
    demand: Demand
    stock_alerts: StockAlerts
    popularity: Popularity
    proposals: Proposals
    after_sale: RequestService
    memory: Memory


ShoppingContext: TypeAlias = Context[ShoppingDeps]

PRODUCT, VARIANT, ORDER, POLICY, REQUEST = "p", "v", "o", "d", "r"


ItemId = Annotated[RecordRef, HandleArgument(PRODUCT + VARIANT, "Find the product with search_products.")]
OrderId = Annotated[RecordRef, HandleArgument(ORDER, "Find the order with find_orders.")]
PolicyId = Annotated[RecordRef, HandleArgument(POLICY, "Find the policy with find_policies.")]
RequestId = Annotated[RecordRef, HandleArgument(REQUEST, "The turn note lists their requests.")]


def customer_requests(ctx: ShoppingContext) -> CustomerRequests:
    after_sale, proposals = ctx.deps.after_sale, ctx.deps.proposals
    return CustomerRequests(
        after_sale, proposals, ctx.principal, ctx.conversation_id, ctx.locale, ctx.client, ctx.relayed
    )


async def find_items(ctx: ShoppingContext, refs: Iterable[RecordRef]) -> dict[RecordRef, Hit]:
    """Today's record behind each handle. What the shop has taken off sale is left out."""
    refs = list(refs)
    keys = ([ref.key for ref in refs if ref.kind == kind] for kind in (PRODUCT, VARIANT))
    products, variants = await ctx.deps.catalog.items(*keys)
    found = {RecordRef(PRODUCT, id): Hit(product, product.variants) for id, product in products.items()}
    return found | {RecordRef(VARIANT, id): Hit(product, (one,)) for id, (product, one) in variants.items()}


def pick(
    ctx: ShoppingContext, found: dict[RecordRef, Hit], ref: RecordRef, options: tuple[str, ...] = ()
) -> Hit:
    """One of `find_items`' records, narrowed to the variants that have these option values."""
    if ref not in found:
        handle = ctx.handles.issue(ref.kind, ref.key)
        raise Refusal("That item is no longer sold.", hint=f"Leave {handle} out.")
    product = found[ref].product
    if not options or not product.options:
        return found[ref]
    if variants := variants_with_options(product.variants, options):
        return Hit(product, variants)
    wanted, hint = " / ".join(options), "get_product lists its variants."
    raise Refusal("{item} doesn't come in {options}.", item=product.title, options=wanted, hint=hint)
