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
    """Of one variant."""
    max_lines: int = Field(30, ge=1, le=200)
    """Different variants."""


class CheckoutSettings(Section):
    url: Link = ""
    """Your page that takes the cart."""
    cart_link: Link = ""
    """The platform's own, which an import finds. `url` comes before it."""
    product_pages: bool = False
    """Link to each product's page, in place of `cart_link`."""
    prices_include_tax: bool = False
    """Cards don't say that checkout adds tax."""


class Notice(Section):
    """Approved copy about a fee or a hazard: on matching products and, if they are in it, at checkout.

    With no categories and no tags it shows at every checkout.
    """

    text: str = Field(min_length=1, max_length=600)
    categories: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()


class AfterSaleSettings(Section):
    actions: tuple[RequestAction, ...] = REQUEST_ACTIONS
    """What customers may ask for. Tickets are always offered."""
    need_approval: tuple[RequestAction, ...] = ()
    """Actions that an approver must also approve."""
    return_days: int | None = Field(None, ge=0, le=36_500)
    """Days after delivery. Without it, staff decide every return and exchange."""
    final_sale_tags: tuple[str, ...] = ()
    """Products that can't be returned or exchanged."""
    final_sale_categories: tuple[str, ...] = ()
    """The same, by category."""
    cancel_reasons: tuple[str, ...] = Field((), max_length=12)
    """If set, a cancellation must give one of these."""
    once_per_order: bool = False
    """After a change of options, a return or an exchange, an order takes no other request."""


class MerchantSettings(Section):
    storefront: Literal["here", "elsewhere"] | None = None
    """"here" applies approved changes at once, and "elsewhere" keeps them to upload. By default it is
    elsewhere once these settings name another site."""
    proposal_days: int = Field(7, ge=1, le=90)
    """A proposal expires if nobody decides within this."""


class LimitSettings(Section):
    price_move_percent: Decimal = Field(Decimal(20), ge=0)
    """How far a list price may be from its value `price_move_days` ago."""
    price_move_days: int = Field(30, ge=1, le=365)
    """See above."""
    floor_over_cost_percent: Decimal = Field(Decimal(0), ge=-100)
    """The lowest price paid, promotions included. With no known cost there is no floor."""
    promotion_percent: Decimal = Field(Decimal(40), ge=0, lt=100)
    """The most off, by a promotion, a code and recent price cuts together."""
    restock_units: int | None = Field(None, ge=0)
    """Units added to one variant in seven days, and units of it on purchase orders. Unless set: what it sells
    in `sales.slow_cover_days` at its recent pace, and at least 500."""
    purchase_value: Decimal | None = Field(None, ge=0)
    """The value of all on purchase orders that is still to come. Unless set: 120 days of the shop's net sales
    at its recent pace, and at least about $5,000."""
    standing_requests: int = Field(50, ge=0, le=500)
    """Scheduled reports and alerts that run at once."""
    cost_cut_percent: Decimal = Field(Decimal(50), ge=0, le=100)
    """How far proposals may lower a unit cost in 7 days, since the price floor follows it."""
    campaign_budget: Decimal | None = Field(None, ge=0)
    """For all campaigns that run on one day. By default 5,000, with more zeros in a currency of smaller
    units."""
    items: int = Field(100, ge=1, le=2000)
    """Lines in a proposal that names them one by one."""
    # The form that approves them must fit in one request.
    file_items: int = Field(2000, ge=1, le=4000)
    """Lines in a proposal from a list or a file, in place of `items`"""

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
    """Titles or SKUs, like "* fee", that stay out of rankings and units. It replaces a built-in list."""
    # Which of those are fees and adjustments.
    adjustments: tuple[str, ...] = Field(default_factory=_adjustments)
    """Which of those are fees and adjustments."""
    order_statuses: dict[str, StatusMeaning] = Field(default_factory=dict)
    """What your order files' statuses mean. Imports write it."""
    # Which column is which field, for each order sheet, by a code made of its headers.
    order_columns: dict[str, dict[str, str]] = Field(default_factory=dict)
    """The columns chosen for your order files. Imports write it."""
    pace_days: int = Field(30, ge=1, le=365)
    """The days over which an item's pace of sale is measured."""
    low_cover_days: int = Field(14, ge=1, le=365)
    """Stock for fewer days than this is low."""
    restock_days: int = Field(45, ge=1, le=730)
    """A suggested restock lasts this long."""
    lead_days: int = Field(14, ge=0, le=365)
    """The lead time of an item that has been given none."""
    slow_days: int = Field(90, ge=1, le=730)
    """The days over which a slow item's pace is measured."""
    slow_cover_days: int = Field(180, ge=1, le=3650)
    """Stock for more days than this is slow."""


def _synonym_group(phrases: tuple[str, ...]) -> tuple[str, ...]:
    if len(phrases) < 2:
        raise ValueError('A group needs two or more phrases. Write it like [["sofa", "couch"]]')
    for phrase in phrases:
        if not 0 < len(WORD.findall(phrase)) <= LONGEST_PHRASE:
            raise ValueError(f'"{phrase}" can\'t be a synonym. Give it 1 to {LONGEST_PHRASE} words')
    return phrases


class SearchSettings(Section):
    write_guide: bool = True
    """The server has the background model write the search guide."""
    guide_languages: tuple[str, ...] = ("English", "Korean")
    """What customers type in. After a change, run `shopclerk guide --all`."""
    synonyms: tuple[Annotated[tuple[str, ...], AfterValidator(_synonym_group)], ...] = ()
    """Groups of phrases that find each other."""
