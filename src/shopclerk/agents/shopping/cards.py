"""The shopping agent's cards. Every `id` in them is a handle; `templates/<kind>.html` draws each."""

from collections.abc import Container, Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from typing import Literal

from shopclerk.catalog.types import Availability, Review
from shopclerk.commerce.carts import CartTotals
from shopclerk.commerce.orders import OrderStatus, Shipment
from shopclerk.commerce.requests import RequestState, Topic
from shopclerk.commerce.shipping import Delivery, DeliveryOption
from shopclerk.core.cards import Action, Actions, Button, Card, FormField, Gettext, labelled_actions
from shopclerk.core.languages.translation import Locale
from shopclerk.core.money import Money
from shopclerk.core.settings import RequestAction


def topic_name(_: Gettext, topic: Topic) -> str:
    return {
        "cancel": _("Cancel order"),
        "address": _("Change address"),
        "options": _("Change options"),
        "return": _("Return items"),
        "exchange": _("Exchange items"),
        "ticket": _("Write to the shop"),
    }[topic]


def signed(money: Money, locale: Locale) -> str:
    return f"+{money.format(locale)}" if money.amount > 0 else f"−{(money * -1).format(locale)}"


def _joined(*parts: str) -> str:
    return " · ".join(filter(None, parts))


def _delivery_dates(_: Gettext, region: str = "") -> Actions:
    return {"delivery": Action("show_delivery", {"region": region} if region else {}, _("Delivery dates"))}


def _browse(_: Gettext) -> Actions:
    return {"browse": Action("browse", {}, _("Browse the shop"))}


@dataclass(frozen=True, kw_only=True)
class VariantChoice:
    """One variant in a picker."""

    id: str
    label: str
    price: Money | None
    availability: Availability
    can_buy: bool

    def remarks(self, _: Gettext, locale: Locale, priced: bool) -> str:
        """What sets it apart from the others: its price if they differ, and any trouble with its stock."""
        price = self.price.format(locale) if priced and self.can_buy and self.price else ""
        if self.availability == "in_stock":
            return price
        trouble = {
            "backorder": _("On backorder"),
            "sold_out": _("Sold out"),
            "not_for_sale": _("Not for sale"),
        }
        return _joined(price, trouble.get(self.availability, ""))


@dataclass(frozen=True, kw_only=True)
class HelpPage:
    id: str
    title: str
    is_size_guide: bool


@dataclass(frozen=True, kw_only=True)
class ProductOffer:
    """A product, or the part of it that was asked for, at today's price."""

    id: str
    title: str
    brand: str
    category: str
    image: str
    url: str
    price: Money | None
    price_varies: bool  # the price is the lowest of several
    was: Money | None
    availability: Availability
    rating: Decimal | None
    rating_count: int
    option_names: str  # "Size / Color"; empty if it has no options
    choices: tuple[VariantChoice, ...]  # every variant
    chosen: str  # the only variant, or the one that the customer asked for; otherwise empty
    notices: tuple[str, ...]
    pages: tuple[HelpPage, ...] = ()  # for its category
    has_alerts: bool = False  # the shop e-mails those who ask when a sold-out variant is back

    @property
    def prices_differ(self) -> bool:
        return len({choice.price for choice in self.choices if choice.price}) > 1

    def buy(
        self, _: Gettext, locale: Locale, key: Hashable, quantity: int = 1, roomy: bool = False
    ) -> Actions:
        """The action that puts it in the cart, if a variant can be bought. `roomy` allows a long label."""
        if not (buyable := [choice for choice in self.choices if choice.can_buy]):
            return {}
        label = _("Add to cart") if quantity == 1 else _("Add {count} to cart", count=quantity)
        if not self.option_names and len(self.choices) == 1:
            return {key: Action("add_to_cart", {"id": buyable[0].id, "quantity": quantity}, label)}
        priced = self.prices_differ
        choices = {choice.id: _joined(choice.label, choice.remarks(_, locale, priced)) for choice in buyable}
        variant = FormField(
            "id", self.option_names or _("Option"), self.chosen if self.chosen in choices else "", choices
        )
        return {key: Action("add_to_cart", {"quantity": quantity}, label if roomy else _("Add"), (variant,))}

    def details(self, _: Gettext, key: Hashable) -> Actions:
        return {key: Action("get_product", {"id": self.id, "show": True}, _("Details"))}

    def related(self, relation: str, label: str) -> Actions:
        return {
            relation: Action("related_products", {"id": self.id, "relation": relation, "show": True}, label)
        }

    def extras(self, _: Gettext, with_help: bool = False) -> Actions:
        """The small buttons under its picker. Their keys start with "extra"."""
        guides = [page.id for page in self.pages if page.is_size_guide][:3]
        actions = [Action("show_policy", {"ids": guides}, _("Size guide"))] if guides else []
        if self.has_alerts and any(choice.availability == "sold_out" for choice in self.choices):
            actions.append(Action("stock_alert", {"id": self.chosen or self.id}, _("Restock alert")))
        helps = [page for page in self.pages if with_help and not page.is_size_guide]
        actions += [Action("show_policy", {"ids": [page.id]}, page.title) for page in helps]
        return {("extra", n): action for n, action in enumerate(actions)}

    def similar_if_sold_out(self, _: Gettext) -> Actions:
        return self.related("similar", _("Show similar")) if self.availability == "sold_out" else {}


@dataclass(frozen=True, kw_only=True)
class ProductCard(Card):
    kind = "product"
    offer: ProductOffer
    reason: str = ""
    near_miss: bool = False  # it lacks something that was asked for

    def offered_actions(self, _: Gettext, locale: Locale) -> Actions:
        offer = self.offer
        actions = offer.details(_, "details") | offer.buy(_, locale, "buy") | offer.similar_if_sold_out(_)
        return actions | offer.extras(_)


@dataclass(frozen=True, kw_only=True)
class PicturesCard(Card):
    """Only ever a preview: the look-ahead's matches, while the model is choosing among them."""

    kind = "pictures"
    images: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class HeadingCard(Card):
    """Says what the product cards after it are."""

    kind = "heading"
    text: str

    def offered_actions(self, _: Gettext, locale: Locale) -> Actions:
        return {}


@dataclass(frozen=True, kw_only=True)
class ResultsCard(Card):
    """Follows a page of product cards."""

    kind = "results"
    first: int
    last: int
    total: int
    exact: bool  # False: nothing matched in full, and these are the closest
    corrected: str
    sort: str
    sorts: Mapping[str, Button]  # by the keys of `sort_names`
    more: Button | None
    is_cut: bool = False  # there are more matches than `total`
    by_guide: bool = False  # they may suit a need, and needn't have its words
    near_misses: int = 0  # product cards that follow the matches
    unsorted: bool = False  # the shop lacks the sales or the dates that `sort` goes by

    def offered_actions(self, _: Gettext, locale: Locale) -> Actions:
        if not self.total:
            return _browse(_)
        names = self.sort_names(_) if self.total > 1 else {}
        sorts = {key: (self.sorts.get(key), name) for key, name in names.items() if key != self.sort}
        return labelled_actions(more=(self.more, _("Show more")), **sorts)

    def sort_names(self, _: Gettext) -> dict[str, str]:
        return {
            "relevance": _("Best match"),
            "price_low": _("Lowest price"),
            "price_high": _("Highest price"),
            "best_selling": _("Best-selling"),
            "newest": _("Newest"),
        }


@dataclass(frozen=True, kw_only=True)
class DetailCard(Card):
    kind = "detail"
    offer: ProductOffer
    description: str
    specs: Mapping[str, str | None]  # None: asked about, but the listing doesn't say
    reviews: tuple[Review, ...]
    missing_notice: str
    has_companions: bool = False  # orders show what is bought with it
    answers_question: bool = False  # the first specs were asked about, so they aren't folded away

    def offered_actions(self, _: Gettext, locale: Locale) -> Actions:
        offer = self.offer
        actions = offer.buy(_, locale, "buy", roomy=True) | offer.extras(_, with_help=True)
        if any(choice.availability == "sold_out" for choice in offer.choices):
            actions |= offer.related("similar", _("Show similar"))
        return actions | (offer.related("goes_with", _("Often bought with")) if self.has_companions else {})


@dataclass(frozen=True, kw_only=True)
class PickerCard(Card):
    """Asks the customer which variant to add."""

    kind = "picker"
    offer: ProductOffer
    quantity: int

    def offered_actions(self, _: Gettext, locale: Locale) -> Actions:
        return self.offer.buy(_, locale, "buy", self.quantity, roomy=True) | self.offer.extras(_)


@dataclass(frozen=True, kw_only=True)
class StockAlertRow:
    id: str  # the variant, or the product if any of its variants will do
    title: str
    label: str
    verified: bool
    until: datetime


@dataclass(frozen=True, kw_only=True)
class StockAlertCard(Card):
    """The customer's restock alerts, under a form to ask for one on `offer`."""

    kind = "stock_alert"
    offer: ProductOffer | None
    asks_address: bool
    rows: tuple[StockAlertRow, ...]
    inbox_url: str = ""  # the demo's

    def offered_actions(self, _: Gettext, locale: Locale) -> Actions:
        actions: Actions = {
            n: Action("cancel_stock_alert", {"id": row.id}, _("Cancel alert"))
            for n, row in enumerate(self.rows)
        }
        offer = self.offer
        choices = (
            {one.id: one.label for one in offer.choices if one.availability == "sold_out"} if offer else {}
        )
        if not offer or not choices:
            return actions
        args, fields = {"id": offer.choices[0].id}, []
        if len(offer.choices) > 1:
            if not any(one.can_buy for one in offer.choices):
                choices = {offer.id: _("Any option")} | choices
            only = next(iter(choices)) if len(choices) == 1 else ""
            default = offer.chosen if offer.chosen in choices else only
            args, fields = {}, [FormField("id", offer.option_names or _("Option"), default, choices)]
        if self.asks_address:
            fields.append(FormField("email", _("Your e-mail address")))
        return {
            "set": Action("set_stock_alert", args, _("E-mail me when it’s back"), tuple(fields))
        } | actions


@dataclass(frozen=True, kw_only=True)
class ComparisonCard(Card):
    kind = "comparison"
    offers: tuple[ProductOffer, ...]
    rows: Mapping[str, tuple[str | None, ...]]  # a spec or option, and each product's value if it has one
    missing_notice: str

    def offered_actions(self, _: Gettext, locale: Locale) -> Actions:
        actions: Actions = {}
        for n, offer in enumerate(self.offers):
            actions |= offer.buy(_, locale, ("buy", n)) | offer.details(_, ("details", n))
        return actions


@dataclass(frozen=True, kw_only=True)
class PlanItem:
    offer: ProductOffer
    quantity: int
    total: Money | None  # None when it can't be bought, and is left out of the plan's total


@dataclass(frozen=True, kw_only=True)
class PlanStep:
    title: str
    note: str
    items: tuple[PlanItem, ...]


@dataclass(frozen=True, kw_only=True)
class PlanCard(Card):
    kind = "plan"
    title: str
    steps: tuple[PlanStep, ...]
    total: Money
    total_varies: bool  # it may rise with the options still to be chosen
    budget: Money | None
    left: Money | None  # negative when over budget
    add_all: Button | None  # None while an item still needs an option chosen

    def offered_actions(self, _: Gettext, locale: Locale) -> Actions:
        actions: Actions = {}
        for s, step in enumerate(self.steps):
            for n, item in enumerate(step.items):
                actions |= item.offer.buy(_, locale, ("buy", s, n), item.quantity)
                actions |= item.offer.details(_, ("details", s, n))
        return actions | labelled_actions(add_all=(self.add_all, _("Add all to cart")))


@dataclass(frozen=True, kw_only=True)
class CartRow:
    id: str
    title: str
    label: str
    image: str
    url: str
    quantity: int
    price: Money | None
    total: Money | None  # None when it can no longer be bought
    availability: Availability
    can_add_more: bool
    at_cart_limit: bool = False  # it is the shop's limit for one cart that allows no more, not the stock


@dataclass(frozen=True, kw_only=True)
class TotalledCard(Card):
    total: Money  # of the items
    totals: CartTotals | None = None  # a stored card may lack them
    sign_in_url: str = ""  # if its discount code waits for that

    @property
    def sums(self) -> CartTotals:
        return self.totals or CartTotals(subtotal=self.total)


@dataclass(frozen=True, kw_only=True)
class CartCard(TotalledCard):
    kind = "cart"
    rows: tuple[CartRow, ...]
    count: int
    typed_code: str = ""  # in the field, for the customer to apply

    def offered_actions(self, _: Gettext, locale: Locale) -> Actions:
        if not self.rows:
            return self._code_actions(_) | _browse(_)
        actions: Actions = {}
        for n, row in enumerate(self.rows):
            can_lower = bool(row.total) and row.quantity > 1
            actions["fewer", n] = Action("step_quantity", {"id": row.id, "by": -1}, "−", enabled=can_lower)
            actions["more", n] = Action(
                "step_quantity", {"id": row.id, "by": 1}, "+", enabled=row.can_add_more
            )
            actions["remove", n] = Action(
                "update_cart", {"lines": [{"id": row.id, "quantity": 0}]}, _("Remove")
            )
        actions |= _delivery_dates(_, self.sums.region) if self.sums.shipping else {}
        return actions | self._code_actions(_) | {"checkout": Action("checkout", {}, _("Check out"))}

    def _code_actions(self, _: Gettext) -> Actions:
        actions: Actions = {}
        if self.typed_code or (self.rows and not (self.sums.discount and self.sums.discount.applies)):
            code = FormField("code", _("Discount code"), self.typed_code)
            actions["apply_code"] = Action("apply_code", {}, _("Apply"), (code,))
        if self.sums.discount:
            actions["remove_code"] = Action("apply_code", {"code": ""}, _("Remove the code"))
        return actions


@dataclass(frozen=True, kw_only=True)
class DeliveryCard(Card):
    kind = "delivery"
    delivery: Delivery
    needed_by: date | None = None
    regions: tuple[str, ...] = ()  # all that have terms of their own
    has_backorder: bool = False  # in the cart

    def verdict(self, option: DeliveryOption) -> Literal["in_time", "maybe", "late", ""]:
        if not (self.needed_by and option.earliest and option.latest):
            return ""
        if self.needed_by < option.earliest:
            return "late"
        return "in_time" if option.latest <= self.needed_by and not self.has_backorder else "maybe"

    def offered_actions(self, _: Gettext, locale: Locale) -> Actions:
        labels = {name: name for name in self.regions} | {"": _("Anywhere else")}
        by = {"by": self.needed_by.isoformat()} if self.needed_by else {}
        return {
            name: Action("choose_region", {"region": name} | by, label)
            for name, label in labels.items()
            if name != self.delivery.region
        }


@dataclass(frozen=True, kw_only=True)
class ReceiptRow:
    title: str
    label: str
    image: str
    before: int
    after: int
    price: Money | None


@dataclass(frozen=True, kw_only=True)
class ReceiptCard(Card):
    """A change to the cart. It has `undo` if it was made, and `confirm` if it waits for the customer."""

    kind = "receipt"
    rows: tuple[ReceiptRow, ...]
    count: int
    total: Money
    to_free_shipping: Money | None = None
    undo: Button | None = None
    confirm: Button | None = None

    def offered_actions(self, _: Gettext, locale: Locale) -> Actions:
        return labelled_actions(undo=(self.undo, _("Undo")), confirm=(self.confirm, _("Confirm")))


@dataclass(frozen=True, kw_only=True)
class CheckoutChange:
    """What differs from when the customer put the item in the cart."""

    what: Literal["repriced", "reduced", "removed"]
    title: str
    label: str
    old_price: Money
    new_price: Money | None
    quantity: int  # now


@dataclass(frozen=True, kw_only=True)
class CheckoutCard(TotalledCard):
    kind = "checkout"
    rows: tuple[CartRow, ...]
    changes: tuple[CheckoutChange, ...]
    notices: tuple[str, ...]
    url: str  # empty if the shop has no checkout URL: then each row links to its product page
    site: str = ""  # the shop's, for a row that has no page either

    @property
    def code(self) -> str:
        """The discount code, if it applies or the shop's checkout may find that it does."""
        discount = self.sums.discount
        return discount.code if discount and discount.state in ("applied", "at_checkout", "not_yet") else ""

    def offered_actions(self, _: Gettext, locale: Locale) -> Actions:
        return {} if self.rows else _browse(_)

    def waits_for_a_person(self, tools: Container[str]) -> bool:
        """Only a person may follow its link to payment."""
        return bool(self.url)


@dataclass(frozen=True, kw_only=True)
class OrderRow:
    id: str  # the variant, to buy again; empty if the shop no longer lists it
    title: str
    label: str
    image: str
    quantity: int
    paid: Money | None  # for one, at the time
    marks: tuple[str, ...] = ()  # that it is final sale, or has been asked to go back


@dataclass(frozen=True, kw_only=True)
class OrderCard(Card):
    kind = "order"
    topic_name = staticmethod(topic_name)
    id: str
    number: str
    placed_at: datetime
    status: OrderStatus
    rows: tuple[OrderRow, ...]
    discount: Money
    shipping: Money
    tax: Money
    total: Money
    refunded: Money
    shipments: tuple[Shipment, ...]
    actions: tuple[RequestAction, ...] = ()  # what may be asked of it now
    under_way: tuple[Topic, ...] = ()  # what has been asked, and the order itself doesn't show
    obstacles: tuple[str, ...] = ()  # why other actions are missing

    def offered_actions(self, _: Gettext, locale: Locale) -> Actions:
        actions: Actions = {
            n: Action("add_to_cart", {"id": row.id}, _("Buy again"))
            for n, row in enumerate(self.rows)
            if row.id
        }
        for asked in self.actions:
            tool = "change_order" if asked == "cancel" else "request_form"
            actions[asked] = Action(tool, {"id": self.id, "action": asked}, topic_name(_, asked))
        return actions | {"help": Action("get_help", {"order": self.id}, _("Write to the shop"))}


@dataclass(frozen=True, kw_only=True)
class OrdersCard(Card):
    kind = "orders"
    orders: tuple[OrderCard, ...]
    total: int
    more: Button | None
    first: int = 1  # the place of this page's first order

    def offered_actions(self, _: Gettext, locale: Locale) -> Actions:
        actions: Actions = {
            n: Action("show_order", {"id": one.id}, _("Details")) for n, one in enumerate(self.orders)
        }
        return actions | labelled_actions(more=(self.more if self.orders else None, _("Show more")))


@dataclass(frozen=True, kw_only=True)
class SignInCard(Card):
    kind = "sign_in"
    url: str

    def offered_actions(self, _: Gettext, locale: Locale) -> Actions:
        fields = (
            FormField("number", _("Order number")),
            FormField("email", _("E-mail address on the order")),
        )
        return {"find": Action("find_guest_order", {}, _("Find the order"), fields)}


@dataclass(frozen=True, kw_only=True)
class PolicyCard(Card):
    kind = "policy"
    title: str
    heading: str  # of the section; empty if this is the whole policy
    markdown: str
    is_help: bool = False  # a size guide or a help page
    has_dates: bool = False  # the server can work them out

    def offered_actions(self, _: Gettext, locale: Locale) -> Actions:
        return _delivery_dates(_) if self.has_dates else {}


@dataclass(frozen=True, kw_only=True)
class MenuCard(Card):
    """Orders, Help and things to browse. The keys are the shop's own category names and policy titles."""

    kind = "menu"
    categories: Mapping[str, Button] = field(default_factory=dict)
    policies: Mapping[str, Button] = field(default_factory=dict)
    offers_help: bool = False  # it starts with Orders and Help

    def offered_actions(self, _: Gettext, locale: Locale) -> Actions:
        actions: Actions = {}
        if self.offers_help:
            actions["help", "orders"] = Action("find_orders", {"show": True}, _("Orders"))
            actions["help", "ticket"] = Action("get_help", {}, _("Help"))
            if not self.categories:
                actions["help", "browse"] = _browse(_)["browse"]
        groups = {"categories": self.categories, "policies": self.policies}
        return actions | {
            (group, name): Action(one.tool, one.args, name)
            for group in groups
            for name, one in groups[group].items()
        }


@dataclass(frozen=True, kw_only=True)
class RequestRow:
    title: str
    label: str
    replacement: str  # its options; empty for a return
    quantity: int


@dataclass(frozen=True, kw_only=True)
class TicketMessageRow:
    by_staff: bool
    text: str
    at: datetime


@dataclass(frozen=True, kw_only=True)
class RequestCard(Card):
    """A request from its draft to its outcome, with its ticket's messages."""

    kind = "request"
    topic_name, signed = staticmethod(topic_name), staticmethod(signed)
    id: str
    topic: Topic
    state: RequestState
    order: str  # empty if it is about none
    number: str
    rows: tuple[RequestRow, ...] = ()
    address: str = ""
    text: str = ""  # the customer's reason or message
    amount: Money | None = None  # for the shop to settle
    shop_decides: bool = False
    is_last_change: bool = False  # the order takes no other request after it
    asks_contact: bool = False
    ticket: int | None = None
    closed: bool = False
    photos: int = 0  # how many were sent with it
    messages: tuple[TicketMessageRow, ...] = ()

    def offered_actions(self, _: Gettext, locale: Locale) -> Actions:
        this = {"id": self.id}
        actions: Actions = {}
        if self.state == "draft":
            request = _("Send the request") if self.shop_decides else _("Confirm")
            contact = (FormField("contact", _("Your e-mail address")),) if self.asks_contact else ()
            actions["confirm"] = Action(
                "confirm_request", this, _("Send") if self.topic == "ticket" else request, contact
            )
            actions["withdraw"] = Action("withdraw_request", this, _("Never mind"))
        elif self.state in ("declined", "expired", "stale") and self.order:
            actions["order"] = Action("show_order", {"id": self.order}, _("Show the order"))
            actions["help"] = Action("get_help", {"order": self.order}, _("Write to the shop"))
        elif self.state == "waiting" and not self.closed and not self.messages:
            actions["withdraw"] = Action("withdraw_request", this, _("Withdraw the request"))
        if self.messages:
            args, text = {**this, "after": len(self.messages)}, FormField("text", _("Reply to the shop"))
            actions["reply"] = Action("reply_to_ticket", args, _("Send the reply"), (text,))
        return actions


@dataclass(frozen=True, kw_only=True)
class Replacement:
    id: str
    label: str
    difference: Money | None  # for one


@dataclass(frozen=True, kw_only=True)
class FormRow:
    position: int
    title: str
    label: str
    image: str
    most: int
    replacements: tuple[Replacement, ...]

    def fields(self, _: Gettext, locale: Locale, alone: bool) -> Iterator[FormField]:
        """What to swap it for, if it can be swapped, and how many. A row that is `alone` starts at all."""
        name, keep = f"{self.title} ({self.label})" if self.label else self.title, _("Keep as it is")
        if self.replacements:
            choices = {"": keep}
            for new in self.replacements:
                more = new.difference
                choices[new.id] = _joined(new.label, signed(more, locale) if more and more.amount else "")
            yield FormField("replacements[]", _("New option") + f": {name}", "", choices)
        label = _("How many") + f": {name}"
        if self.replacements:
            yield FormField("quantities[]", "" if self.most == 1 else label, str(self.most))
        elif self.most > 20:  # too many to list
            yield FormField("quantities[]", label, "0")
        else:
            counts = {str(count): _("Return {count}", count=count) for count in range(1, self.most + 1)}
            yield FormField("quantities[]", label, str(self.most) if alone else "0", {"0": keep} | counts)


@dataclass(frozen=True, kw_only=True)
class RequestFormCard(Card):
    """Asks for what a request still lacks. Sending it only drafts the request."""

    kind = "request_form"
    topic_name = staticmethod(topic_name)
    topic: Topic
    order: str = ""
    number: str = ""
    rows: tuple[FormRow, ...] = ()
    reasons: tuple[str, ...] = ()
    last_day: date | None = None
    address: str | None = ""  # the one to be replaced; None if this person may not see it

    def offered_actions(self, _: Gettext, locale: Locale) -> Actions:
        fields = [one for row in self.rows for one in row.fields(_, locale, len(self.rows) == 1)]
        positions = [row.position for row in self.rows]
        call = Button("fill_request", {"id": self.order, "action": self.topic, "positions": positions})
        if self.topic == "ticket":
            call = Button("open_ticket", {"order": self.order} if self.order else {})
            fields.append(FormField("text", _("What can a person at the shop help with?")))
        elif self.topic == "address":
            fields.append(FormField("address", _("New address, with the city and postal code")))
        elif self.reasons:
            choices = {"": _("Choose a reason")} | {reason: reason for reason in self.reasons}
            fields.append(FormField("reason", _("Reason"), "", choices))
        elif self.topic != "options":
            fields.append(FormField("reason", _("Reason (optional)")))
        return {"review": Action(call.tool, call.args, _("Review the request"), tuple(fields))}
