"""Settings of the store: cart and checkout, customers' requests, limits on proposals, sales and search."""

from decimal import ROUND_CEILING, Decimal
from typing import Annotated, Literal, get_args

from pydantic import AfterValidator, Field

from shopclerk.core.languages import vocabulary
from shopclerk.core.languages.words import LONGEST_PHRASE, WORD
from shopclerk.core.money import Money, zeros_in_a_dollar
from shopclerk.core.settings.section import Link, Section

RequestAction = Literal["cancel", "address", "options", "return", "exchange"]
REQUEST_ACTIONS: tuple[RequestAction, ...] = ("cancel", "address", "options", "return", "exchange")


class CartSettings(Section):
    max_quantity: int = Field(20, ge=1, le=100_000)
    max_lines: int = Field(30, ge=1, le=200)


class CheckoutSettings(Section):
    url: Link = ""
    cart_link: Link = ""  # the platform's own, which an import finds. `url` comes before it.
    product_pages: bool = False  # the owner has chosen links to each product's page over `cart_link`
    prices_include_tax: bool = False


class Notice(Section):
    """Approved copy about a fee or a hazard: on matching products and, if they are in it, at checkout.

    With no categories and no tags it shows at every checkout.
    """

    text: str = Field(min_length=1, max_length=600)
    categories: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()


class AfterSaleSettings(Section):
    actions: tuple[RequestAction, ...] = REQUEST_ACTIONS
    need_approval: tuple[RequestAction, ...] = ()
    return_days: int | None = Field(None, ge=0, le=36_500)
    final_sale_tags: tuple[str, ...] = ()
    final_sale_categories: tuple[str, ...] = ()
    cancel_reasons: tuple[str, ...] = Field((), max_length=12)
    once_per_order: bool = False


class MerchantSettings(Section):
    storefront: Literal["here", "elsewhere"] | None = None
    proposal_days: int = Field(7, ge=1, le=90)


class LimitSettings(Section):
    price_move_percent: Decimal = Field(Decimal(20), ge=0)
    price_move_days: int = Field(30, ge=1, le=365)
    floor_over_cost_percent: Decimal = Field(Decimal(0), ge=-100)
    promotion_percent: Decimal = Field(Decimal(40), ge=0, lt=100)
    restock_units: int | None = Field(
        None,
        ge=0,
        description="Units added to one variant in seven days, and units of it on purchase orders. Unless "
        "set: what it sells in `sales.slow_cover_days` at its recent pace, and at least 500.",
    )
    purchase_value: Decimal | None = Field(
        None,
        ge=0,
        description="The value of all on purchase orders that is still to come. Unless set: 120 days of "
        "the shop's net sales at its recent pace, and at least about $5,000.",
    )
    standing_requests: int = Field(
        50, ge=0, le=500, description="Scheduled reports and alerts that run at once."
    )
    cost_cut_percent: Decimal = Field(
        Decimal(50),
        ge=0,
        le=100,
        description="How far proposals may lower a unit cost in 7 days, since the price floor follows it.",
    )
    campaign_budget: Decimal | None = Field(None, ge=0)
    items: int = Field(100, ge=1, le=2000)
    # The form that approves them must fit in one request.
    file_items: int = Field(
        2000, ge=1, le=4000, description="Lines in a proposal from a list or a file, in place of `items`"
    )

    def floor(self, cost: Money | None) -> Money | None:
        return cost and (cost * (1 + self.floor_over_cost_percent / 100)).rounded(ROUND_CEILING)

    @property
    def always_restockable(self) -> int:
        """The limit on restocks for what has sold nothing."""
        return 500 if self.restock_units is None else self.restock_units

    def campaign_budget_in(self, currency: str) -> Decimal:
        """Unless it is set, a sum that is modest in this currency."""
        if self.campaign_budget is not None:
            return self.campaign_budget
        return Decimal(5_000 * 10 ** zeros_in_a_dollar(currency))


StatusMeaning = Literal["sold", "processing", "shipped", "delivered", "cancelled", "returned", "refunded"]
STATUS_MEANINGS: tuple[StatusMeaning, ...] = get_args(StatusMeaning)


def _adjustments() -> tuple[str, ...]:
    return vocabulary.words("sales.fees") + vocabulary.words("sales.corrections")


class SalesSettings(Section):
    # Whole titles or SKUs of order lines, in any case; * stands for any text.
    not_products: tuple[str, ...] = Field(
        default_factory=lambda: _adjustments() + vocabulary.words("sales.charges")
    )
    # Which of those are fees and adjustments.
    adjustments: tuple[str, ...] = Field(default_factory=_adjustments)
    order_statuses: dict[str, StatusMeaning] = Field(default_factory=dict)  # the words of its order files
    # Which column is which field, for each order sheet, by a code made of its headers.
    order_columns: dict[str, dict[str, str]] = Field(default_factory=dict)
    pace_days: int = Field(30, ge=1, le=365)
    low_cover_days: int = Field(14, ge=1, le=365)
    restock_days: int = Field(45, ge=1, le=730)
    lead_days: int = Field(14, ge=0, le=365, description="The lead time of an item that has been given none.")
    slow_days: int = Field(90, ge=1, le=730)
    slow_cover_days: int = Field(180, ge=1, le=3650)


def _synonym_group(phrases: tuple[str, ...]) -> tuple[str, ...]:
    if len(phrases) < 2:
        raise ValueError('A group needs two or more phrases. Write it like [["sofa", "couch"]]')
    for phrase in phrases:
        if not 0 < len(WORD.findall(phrase)) <= LONGEST_PHRASE:
            raise ValueError(f'"{phrase}" can\'t be a synonym. Give it 1 to {LONGEST_PHRASE} words')
    return phrases


class SearchSettings(Section):
    write_guide: bool = True
    guide_languages: tuple[str, ...] = ("English", "Korean")
    synonyms: tuple[Annotated[tuple[str, ...], AfterValidator(_synonym_group)], ...] = ()
