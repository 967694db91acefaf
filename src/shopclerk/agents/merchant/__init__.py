"""The merchant agent: its tools, cards, look-ahead, and the changes that it can propose."""

from .agent import merchant_agent
from .cards import (
    MERCHANT_CARDS,
    ChartCard,
    DemandCard,
    FiguresCard,
    FilesCard,
    ListingRow,
    RankingCard,
    StockCard,
)
from .deps import MerchantContext, MerchantDeps
from .digest import DIGEST_JOB, Digest, digest_schedule
from .evidence import UNVERIFIED
from .planning_cards import ForecastCard
from .results_cards import results_cards
from .selection import Selection, search_items
from .standing_reports import write_scheduled
from .tools.listings import search_listings
from .tools.showing import propose
