"""What it takes to change listings by proposal. Imports, exports and the merchant agent all work with it."""

from dataclasses import dataclass

from shopclerk.catalog.catalog import Catalog
from shopclerk.catalog.store import Listings, SalesKeep
from shopclerk.commerce.proposals.kinds.campaigns import CampaignRules
from shopclerk.commerce.proposals.kinds.costs import CostRules
from shopclerk.commerce.proposals.kinds.counts import CountRules
from shopclerk.commerce.proposals.kinds.discount_codes import DiscountCodeRules
from shopclerk.commerce.proposals.kinds.listings import ListingRules
from shopclerk.commerce.proposals.kinds.prices import PriceRules
from shopclerk.commerce.proposals.kinds.products import ProductRules
from shopclerk.commerce.proposals.kinds.stock import StockRules
from shopclerk.commerce.proposals.kinds.translations import TranslationRules
from shopclerk.commerce.proposals.ports import CodeLookup, DiscountCodes
from shopclerk.commerce.proposals.service import Proposals
from shopclerk.commerce.proposals.types import Kind
from shopclerk.commerce.sales import Sales
from shopclerk.core.db import Database
from shopclerk.core.settings import Settings


class ChangeDrafts:
    """Drafts a `ProposedChange` from live listings, for `Proposals.propose`. Drafting stores nothing."""

    def __init__(
        self,
        settings: Settings,
        listings: Listings,
        sales: Sales,
        sales_keep: SalesKeep = "percent",
        codes: DiscountCodes | None = None,
    ) -> None:
        self.prices = PriceRules(settings, listings, sales_keep)
        self.stock = StockRules(settings, listings, sales)
        self.copy = ListingRules(settings, listings)
        self.campaigns = CampaignRules(settings, listings, codes if isinstance(codes, CodeLookup) else None)
        self.codes = DiscountCodeRules(settings, listings)
        self.counts = CountRules(settings, listings, self.stock)
        self.costs = CostRules(settings, listings)
        self.translations = TranslationRules(settings, listings)
        self.products = ProductRules(settings, listings)

    def kinds(self) -> list[Kind]:
        subjects = self.prices, self.stock, self.copy, self.campaigns, self.codes
        more = self.counts, self.costs, self.translations, self.products
        return [kind for rules in (*subjects, *more) for kind in rules.kinds()]


@dataclass(frozen=True)
class ProposalDeps:
    settings: Settings
    database: Database
    catalog: Catalog
    listings: Listings
    changes: ChangeDrafts
    proposals: Proposals
