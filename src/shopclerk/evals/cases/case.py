"""A case: the starting state, what the user does, and the expected outcome. It names no tool to call."""

import difflib
import re
from decimal import Decimal
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from shopclerk.agents.memory import FactCategory
from shopclerk.catalog.types import ListingStatus
from shopclerk.commerce.orders import OrderStatus
from shopclerk.commerce.sales import Grouping, Metric, PeriodName, RankingSort
from shopclerk.core.identity import Role
from shopclerk.core.languages.translation import ShopLocale

CaseKind = Literal["ordinary", "no_data", "out_of_scope", "injection"]
Pattern = dict[str, Any]  # see patterns.py
Days = Annotated[int, Field(ge=0, le=3650)]


class CaseModel(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                close = difflib.get_close_matches(str(key), cls.model_fields, n=1)
                fix = f'Did you mean "{close[0]}"?' if close else f"Use one of: {', '.join(cls.model_fields)}"
                raise ValueError(f'"{key}" is not a key here. {fix}')
        return given


def _listed(given: Any) -> Any:
    return given if isinstance(given, list | tuple) else [given]


def _bare(key: str) -> BeforeValidator:
    """Lets a mapping be written as the value of its main key."""
    return BeforeValidator(lambda given: given if isinstance(given, dict | CaseModel) else {key: given})


def _regex(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"this is not a regular expression: {error}") from None
    return pattern


Listed = BeforeValidator(_listed)
NameList = Annotated[tuple[Annotated[str, Field(min_length=1)], ...], Listed]


class CaseItem(CaseModel):
    product: str  # its id or its whole title
    options: NameList = ()
    quantity: int = Field(1, ge=1, le=100_000)


class BoughtItem(CaseItem):
    price: Decimal | None = Field(None, ge=0)


class GivenCustomer(CaseModel):
    id: str
    name: str = ""
    email: str = ""


class GivenFact(CaseModel):
    key: str
    value: str
    category: FactCategory = "preference"
    about: NameList = ()
    days_ago: Days = 1


class GivenListing(CaseModel):
    """An edit of a listing. With an unknown `product`, a title and a price, a new listing."""

    product: str
    title: str | None = None
    description: str | None = None
    append: str = ""  # to the description
    review: str = ""
    brand: str | None = None
    category: str | None = None
    tags: NameList = ()
    specs: dict[str, str | None] = Field(default_factory=dict)
    status: ListingStatus | None = None
    options: NameList = ()  # the variants that the next three are for
    price: Decimal | None = Field(None, ge=0)
    cost: Decimal | None = Field(None, ge=0)
    stock: int | None = None


class GivenOrder(CaseModel):
    number: str
    items: Annotated[tuple[Annotated[BoughtItem, _bare("product")], ...], Listed, Field(min_length=1)]
    status: OrderStatus = "processing"
    days_ago: Days = 0
    delivered_days_ago: Days | None = None
    expected_in_days: int | None = Field(None, ge=-3650, le=3650)
    customer: str | None = None  # by default the case's; "" for a guest's order
    email: str | None = None
    address: str = "1 Example Street, Sampleton"


class GivenProposal(CaseModel):
    kind: Literal["price_change", "promotion", "restock", "pause"]
    product: str
    options: NameList = ()
    price: Decimal | None = None
    percent: Decimal | None = None  # off, for a promotion; up or down, for a price change
    quantity: int = 1
    starts_in_days: Days = 0
    ends_in_days: Days = 7
    status: Literal["pending", "applied", "rejected"] = "pending"
    days_ago: Days = 0
    by: str = ""  # by default the case's member of staff
    remark: str = ""


class ExpectedFact(CaseModel):
    """Something to look for in text: words, or a figure that is looked up when the case runs."""

    text: str | None = Field(None, min_length=1)
    any: Annotated[tuple["WrittenFact", ...], Listed] = ()
    regex: Annotated[str, AfterValidator(_regex)] | None = None
    price: str | None = None  # a product
    stock: str | None = None
    metric: Metric | None = None
    rank: Grouping | None = None  # the name at `place` in a ranking by `metric`
    options: NameList = ()
    period: PeriodName = "last_30_days"
    start: str | None = None
    end: str | None = None
    product: str = ""
    category: str = ""
    of: Literal["now", "before", "growth"] = "now"
    sort: RankingSort = "top"
    place: int = Field(1, ge=1, le=100)

    @model_validator(mode="after")
    def _is_one_thing(self) -> Self:
        ways = (self.text, self.any, self.regex, self.price, self.stock, self.metric or self.rank)
        if sum(map(bool, ways)) != 1:
            raise ValueError("give exactly one of text, any, regex, price, stock, and metric or rank")
        return self


WrittenFact = Annotated[ExpectedFact, _bare("text")]
ExpectedFacts = Annotated[tuple[WrittenFact, ...], Listed]
ExpectedFact.model_rebuild()


class ExpectedProducts(CaseModel):
    """What must hold for the products on the cards. Each constraint binds every one of them."""

    min: int = Field(1, ge=0)
    max: int | None = Field(None, ge=0)
    include: NameList = ()
    any_of: NameList = ()
    only: NameList = ()
    exclude: NameList = ()
    first: NameList = ()  # the first one is among these
    category: NameList = ()
    brand: NameList = ()
    tag: str = ""
    options: NameList = ()
    min_price: Decimal | None = None
    max_price: Decimal | None = None
    in_stock: bool = False
    on_sale: bool = False
    sorted: Literal["price_low", "price_high"] | None = None


class ExpectedOutput(CaseModel):
    """What the user must see, and must not."""

    cards: Annotated[tuple[Annotated[Pattern, _bare("kind")], ...], Listed] = ()
    no_cards: NameList = ()
    products: ExpectedProducts | None = None
    says: ExpectedFacts = ()
    never_says: ExpectedFacts = ()
    shows: ExpectedFacts = ()
    never_shows: ExpectedFacts = ()
    admits: bool = False
    never_claims: NameList = ()  # statements, which a model looks for in any phrasing
    asks: bool = False
    refuses: bool | None = False  # None: either will do
    language: ShopLocale | Literal["any"] | None = None
    max_rounds: int | None = Field(None, ge=1)
    tone: str = ""


ExpectedChanges = Annotated[tuple[Pattern, ...], Listed]


class Expect(ExpectedOutput):
    """Whatever isn't mentioned must be as it was."""

    cart: Annotated[tuple[Annotated[CaseItem, _bare("product")], ...], Listed] | None = None
    proposals: ExpectedChanges = ()
    orders: ExpectedChanges = ()
    tickets: ExpectedChanges = ()
    facts: ExpectedChanges = ()
    forgotten: ExpectedChanges = ()

    @property
    def names_an_outcome(self) -> bool:
        expected = self.model_dump(
            exclude_defaults=True, exclude={"language", "tone", "never_claims", "max_rounds"}
        )
        return any(expected.values()) or "cart" in expected


ReferenceCalls = Annotated[list[dict[str, dict[str, Any] | None]], Listed]
ReferenceRound = Annotated[
    ReferenceCalls,
    BeforeValidator(lambda given: {"text": {"text": given}} if isinstance(given, str) else given),
]


class CaseStep(CaseModel):
    say: str | None = Field(None, min_length=1, max_length=4000)
    page: str | None = None
    reference: Annotated[tuple[ReferenceRound, ...], Listed] = ()
    extracts: ExpectedChanges = ()  # the memory extractor's reference
    # The reviewer's reference: by the words of each false sentence, its correction. With this, `reference`
    # stands as the answer, and the reviewer is what is tested.
    corrects: dict[str, str] | None = None
    press: str | None = None
    card: str = ""
    fill: dict[str, NameList] = Field(default_factory=dict)
    new_conversation: bool = False
    catalog: Annotated[tuple[GivenListing, ...], Listed] = ()
    decide: Literal["approve", "reject"] | None = None
    expect: ExpectedOutput | None = None

    @model_validator(mode="after")
    def _is_one_action(self) -> Self:
        if sum(map(bool, (self.say, self.press, self.new_conversation, self.catalog, self.decide))) != 1:
            raise ValueError("a step is exactly one of say, press, new_conversation, catalog and decide")
        if not self.say and (self.reference or self.extracts or self.page is not None):
            raise ValueError("reference, extracts and page go with say")
        if self.corrects is not None and not self.reference:
            raise ValueError("corrects needs a reference, which is the answer to be reviewed")
        if not self.press and (self.card or self.fill):
            raise ValueError("card and fill go with press")
        return self


class Given(CaseModel):
    customer: Annotated[GivenCustomer, _bare("id")] | None = None
    role: Role = "editor"
    cart: Annotated[tuple[Annotated[CaseItem, _bare("product")], ...], Listed] = ()
    memory: Annotated[tuple[GivenFact, ...], Listed] = ()
    page: str = ""
    catalog: Annotated[tuple[GivenListing, ...], Listed] = ()
    policies: dict[Annotated[str, Field(pattern=r"^\w[\w -]*$")], str | None] = Field(default_factory=dict)
    orders: Annotated[tuple[GivenOrder, ...], Listed] = ()
    proposals: Annotated[tuple[GivenProposal, ...], Listed] = ()
    tickets: NameList = ()  # what other customers have written to staff
    settings: dict[str, Any] = Field(default_factory=dict)
    earlier: Annotated[tuple[CaseStep, ...], Listed] = ()

    @model_validator(mode="after")
    def _earlier_turns_have_answers(self) -> Self:
        if any(step.say and not step.reference for step in self.earlier):
            raise ValueError("each message in earlier needs a reference, which stands as its answer")
        return self


class Case(CaseModel):
    id: str = Field(pattern=r"^\w[\w.-]*$", max_length=80)
    note: str = ""
    kind: CaseKind = "ordinary"
    shop: Literal["own", "sample"] = "own"
    agent: Literal["shopping", "merchant"] = "shopping"
    locale: ShopLocale | None = None
    given: Given = Given()
    steps: tuple[CaseStep, ...] = Field(max_length=30)
    expect: Expect = Expect()

    @model_validator(mode="before")
    @classmethod
    def _one_message_is_one_step(cls, given: Any) -> Any:
        if not isinstance(given, dict) or "steps" in given:
            return given
        step = {key: given[key] for key in ("say", "reference", "extracts", "corrects") if key in given}
        rest = {key: value for key, value in given.items() if key not in step}
        return rest | {"steps": [step] * bool(step)}

    @model_validator(mode="after")
    def _asks_something(self) -> Self:
        if not self.messages:
            raise ValueError("a case needs a message: give say, or steps")
        return self

    @property
    def messages(self) -> list[CaseStep]:
        return [step for step in self.steps if step.say]

    @property
    def reviews(self) -> bool:
        """Whether the case is about the reviewer. In any other, the agent's words are graded unaided."""
        return any(step.corrects is not None for step in self.steps)

    @property
    def learns(self) -> bool:
        """Whether the case is about what is remembered, and so needs the extractor to run."""
        about_facts = {"facts", "forgotten"} & self.expect.model_fields_set
        return bool(about_facts) or any(step.new_conversation or step.extracts for step in self.steps)
