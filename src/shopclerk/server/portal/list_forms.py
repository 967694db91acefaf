"""The forms that apply one rule to every listing that a search finds."""

from collections.abc import Callable
from typing import Literal

from shopclerk.agents.merchant import Selection, search_items
from shopclerk.catalog.store import ListingFilter
from shopclerk.commerce.proposals import ChangeDrafts, DraftEntry, ListOutcome, PriceRule, propose_list
from shopclerk.core.errors import Refusal
from shopclerk.server.portal.context import PortalContext
from shopclerk.server.portal.form import FormData

ListForm = Literal["price", "promotion", "restock", "edit", "status"]
_STOCK_VIEWS: tuple[Literal["low", "out", "slow"], ...] = ("low", "out", "slow")


async def propose_for_all(ctx: PortalContext, search: ListingFilter, change: ListForm) -> ListOutcome:
    shop, form = ctx.shop, ctx.form
    selection = Selection(
        query=search.text,
        category=search.category,
        status="paused" if search.status == "draft" else search.status,
        problem=search.problem,
        stock=next((view for view in _STOCK_VIEWS if view == form.raw("stock")), None),
    )
    draft, at = _READERS[change](shop.changes, form), form.moment("at", shop.settings.zone)
    items = await search_items(shop.desk, selection, per_product=change in ("edit", "status"))
    return await propose_list(shop.proposals, ctx.principal, items, draft, form.text("reason"), apply_at=at)


def _price(changes: ChangeDrafts, form: FormData) -> DraftEntry:
    way, ending = form.raw("way"), form.line("ending")
    if not form.line("value"):
        rule = PriceRule(ending=ending)
    elif way in ("amount", "price"):
        amount = form.amount("value", changes.prices.settings.currency)
        rule = (
            PriceRule(amount=amount, ending=ending)
            if way == "amount"
            else PriceRule(price=amount, ending=ending)
        )
    elif way == "margin":
        rule = PriceRule(margin=form.percent("value"), ending=ending)
    else:
        rule = PriceRule(percent=form.percent("value"), ending=ending)
    return lambda entry: changes.prices.by_rule(entry.item, rule)


def _promotion(changes: ChangeDrafts, form: FormData) -> DraftEntry:
    if not (name := form.line("name")):
        raise Refusal("A promotion needs a name.")
    draft = changes.prices.promotion_of(
        form.discount("percent"), name, form.day("starts_on"), form.day("ends_on")
    )
    return lambda entry: draft(entry.item)


def _restock(changes: ChangeDrafts, form: FormData) -> DraftEntry:
    if (units := form.whole("units")) < 1:
        raise Refusal("A restock adds at least one unit.")
    if form.raw("way") == "up_to":
        return lambda entry: changes.stock.top_up(entry.item, units)
    return lambda entry: changes.stock.restock([(entry.item, units)])


def _edit(changes: ChangeDrafts, form: FormData) -> DraftEntry:
    values = {field: text for field in ("brand", "category") if (text := form.line(f"new_{field}"))}
    name, value = form.line("new_spec", 75), form.line("new_value")
    if bool(name) != bool(value):
        raise Refusal("A new spec needs both a name and a value.")
    values |= {f"spec:{name}": value} if name else {}
    add, remove = (
        [tag.strip() for tag in form.line(box).split(",") if tag.strip()] for box in ("add", "remove")
    )
    return lambda entry: changes.copy.edit_with_tags(entry.listing, values, add, remove)


def _status(changes: ChangeDrafts, form: FormData) -> DraftEntry:
    is_pause = form.raw("new_status") != "active"
    return lambda entry: changes.copy.set_status_of(
        entry.listing, "paused" if is_pause else "active", entry.whole
    )


_READERS: dict[ListForm, Callable[[ChangeDrafts, FormData], DraftEntry]] = {
    "price": _price,
    "promotion": _promotion,
    "restock": _restock,
    "edit": _edit,
    "status": _status,
}
