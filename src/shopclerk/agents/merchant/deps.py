"""What the merchant agent, the portal and the CLI work with, and the handle types of the tools' arguments."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Annotated, TypeAlias

from shopclerk.agents.memory import Memory
from shopclerk.agents.sql_views.views import SqlViews
from shopclerk.agents.workspace import Sandbox, Workspace
from shopclerk.catalog.index import variants_with_options
from shopclerk.catalog.types import Listing
from shopclerk.commerce.demand import Demand
from shopclerk.commerce.holdout import Holdouts
from shopclerk.commerce.proposals import ListedVariant, ProposalDeps
from shopclerk.commerce.purchasing import Purchasing
from shopclerk.commerce.reports import Reports
from shopclerk.commerce.requests import RequestService
from shopclerk.commerce.results import AssistantResults
from shopclerk.commerce.sales import Sales
from shopclerk.commerce.segments import Segments
from shopclerk.commerce.standing import StandingRequests
from shopclerk.commerce.stock_alerts import StockAlerts
from shopclerk.core.errors import Refusal
from shopclerk.engine.context import Context
from shopclerk.engine.handles import HandleArgument, RecordRef
from shopclerk.engine.model import Model, Purpose
from shopclerk.engine.releases import Releases


@dataclass(frozen=True)
class MerchantDeps(ProposalDeps):
    sales: Sales
    segments: Segments
    demand: Demand
    results: AssistantResults
    holdouts: Holdouts
    stock_alerts: StockAlerts
    memory: Memory
    workspace: Workspace
    sandbox: Sandbox
    views: SqlViews
    releases: Releases
    reports: Reports
    purchasing: Purchasing
    standing: StandingRequests
    after_sale: RequestService
    model_for: Callable[[Purpose], Model | None]


MerchantContext: TypeAlias = Context[MerchantDeps]

PRODUCT, VARIANT, PROPOSAL = "p", "v", "r"

ListingId = Annotated[RecordRef, HandleArgument(PRODUCT + VARIANT, "Find the listing with find_listings.")]
ProposalId = Annotated[RecordRef, HandleArgument(PROPOSAL, "Find the proposal with find_proposals.")]


@dataclass(frozen=True)
class ResolvedListings:
    """The live records behind some handles."""

    listings: dict[str, Listing]
    variants: dict[str, ListedVariant]

    @classmethod
    async def of(cls, ctx: MerchantContext, refs: Iterable[RecordRef]) -> "ResolvedListings":
        refs, listings = list(refs), ctx.deps.listings
        ids = {kind: [ref.key for ref in refs if ref.kind == kind] for kind in (PRODUCT, VARIANT)}
        return await ctx.deps.database.read(
            lambda c: cls(listings.get(c, ids[PRODUCT]), listings.of_variants(c, ids[VARIANT]))
        )

    def listing(self, ref: RecordRef) -> Listing:
        return self.items(ref)[0][0]

    def items(self, ref: RecordRef, options: tuple[str, ...] = ()) -> list[ListedVariant]:
        """A product stands for all of its variants, or for those that have these option values."""
        if ref.key not in (self.listings if ref.kind == PRODUCT else self.variants):
            raise Refusal("That listing is no longer in the catalog.")
        if ref.kind == VARIANT:
            return [self.variants[ref.key]]
        listing = self.listings[ref.key]
        variants = listing.product.variants
        if options and not (variants := variants_with_options(variants, options)):
            raise Refusal(
                "{item} doesn't come in {options}.", item=listing.product.title, options=" / ".join(options)
            )
        return [(listing, variant) for variant in variants]
