"""The reorder plan, forecasts, purchase orders, and items' suppliers. Each form drafts a proposal."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response
from starlette.datastructures import UploadFile

from shopclerk.agents.attachments.unpacking import unpack
from shopclerk.agents.merchant import ForecastCard
from shopclerk.agents.sandbox.sheets import is_sheet, read_sheet
from shopclerk.commerce.proposals import OPEN_STATUSES, LeftOut, ProposalCard
from shopclerk.commerce.purchasing import (
    ORDER_NUMBER,
    PURCHASE_ORDER,
    PlanQuery,
    PurchaseItem,
    PurchaseOrder,
    SupplyField,
    listed_from,
    plan_csv,
    purchase_order_csv,
)
from shopclerk.commerce.sales import FURTHEST_WEEKS, ForecastMetric, SalesScope
from shopclerk.core.errors import NotFound, Refusal
from shopclerk.core.languages.translation import N_
from shopclerk.core.text import one_line
from shopclerk.server.portal import inbox
from shopclerk.server.portal.context import Editor, PageNumber, PortalContext, PortalPage, Viewer

routes = APIRouter(prefix="/reorder")
PAGE = PortalPage(routes, "Reorder", "M3 7h11v9H3zM14 10h4l3 3v3h-7M6 19h2M16 19h2")

_PAGE_SIZE = 50
_MOST_SHOWN = 20  # of a sheet's refused rows
Name = Annotated[str, Query(max_length=200)]


def _plan_query(ctx: PortalContext) -> PlanQuery:
    """A dash stands for no supplier."""
    supplier = one_line(ctx.request.query_params.get("supplier", ""))
    return PlanQuery(supplier="" if supplier == "-" else supplier or None)


@routes.get("")
async def index(ctx: Viewer, page: PageNumber = 1) -> Response:
    query, offset = _plan_query(ctx), (page - 1) * _PAGE_SIZE
    plan = await ctx.shop.purchasing.plan(query)
    return await ctx.render(
        "reorder.html",
        plan=plan,
        rows=plan.rows[offset : offset + _PAGE_SIZE],
        supplier=query.supplier,
        waiting=await _waiting(ctx, None),
        page=page,
        size=_PAGE_SIZE,
    )


@routes.get("/plan.csv")
async def download_plan(ctx: Viewer) -> Response:
    return ctx.download("reorder-plan.csv", plan_csv((await ctx.shop.purchasing.plan(_plan_query(ctx))).rows))


@routes.post("")
async def order(ctx: Editor, page: PageNumber = 1) -> Response:
    """The page's quantities as typed, and the plan's own for the lines on its other pages."""
    purchasing, form = ctx.shop.purchasing, ctx.form
    try:
        keys = form.all("item")
        typed = {key: form.whole(f"units:{key}") if form.line(f"units:{key}") else 0 for key in keys}
        wanted = [(item, typed[item.key]) for item in await purchasing.items(keys) if typed[item.key]]
        if form.raw("lines") == "all":
            planned = (await purchasing.plan(_plan_query(ctx))).quantities()
            wanted += [(item, units) for item, units in planned if item.key not in typed]
        return await inbox.submit_proposal(ctx, *await purchasing.order_plan(wanted))
    except Refusal as refusal:
        return await index(ctx.with_error(refusal), page)


@routes.get("/forecast")
async def forecast(
    ctx: Viewer,
    item: Name = "",
    weeks: Annotated[int, Query(ge=1, le=FURTHEST_WEEKS)] = 4,
    metric: ForecastMetric = "net_sales",
    variant: Name = "",
) -> Response:
    scope, card = SalesScope(variant_id=one_line(variant), words=one_line(item)), None
    try:
        card = ForecastCard(forecast=await ctx.shop.sales.forecast(weeks, scope, metric=metric))
    except Refusal as refusal:
        ctx = ctx.with_error(refusal)
    values = {"item": item, "weeks": weeks, "metric": metric, "most": FURTHEST_WEEKS}
    return await ctx.render("reorder_forecast.html", 200, card=card, **values)


@routes.get("/orders")
async def orders(ctx: Viewer, view: Literal["open", "closed"] = "open", page: PageNumber = 1) -> Response:
    offset = (page - 1) * _PAGE_SIZE
    found = await ctx.shop.purchasing.orders(is_open=view == "open", limit=_PAGE_SIZE + 1, offset=offset)
    values = {
        "view": view,
        "page": page,
        "more": len(found) > _PAGE_SIZE,
        "waiting": await _waiting(ctx, None),
    }
    return await ctx.render("purchase_orders.html", 0, orders=found[:_PAGE_SIZE], **values)


@routes.post("/orders")
async def order_one(ctx: Editor) -> Response:
    purchasing = ctx.shop.purchasing
    try:
        item = await purchasing.one_named(ctx.form.line("sku"))
        change = await purchasing.order([(item, ctx.form.whole("units"))], ctx.form.line("supplier"))
        return await inbox.submit_proposal(ctx, change)
    except Refusal as refusal:
        return await orders(ctx.with_error(refusal))


@routes.get("/orders/{number}")
async def show_order(ctx: Viewer, number: int) -> Response:
    found = await _order(ctx, number)
    return await ctx.render("purchase_order.html", order=found, waiting=await _waiting(ctx, number))


@routes.get("/orders/{number}/download")
async def download_order(ctx: Viewer, number: int) -> Response:
    found = await _order(ctx, number)
    return ctx.download(f"{found.name}.csv", purchase_order_csv(found, ctx.shop.settings))


@routes.post("/orders/{number}")
async def update_order(ctx: Editor, number: int) -> Response:
    shop, form, found = ctx.shop, ctx.form, await _order(ctx, number)
    try:
        units = {
            x.key: form.whole(f"units:{at}") for at, x in enumerate(found.lines) if form.line(f"units:{at}")
        }
        if form.raw("outcome") == "cancelled":
            return await inbox.submit_proposal(ctx, await shop.purchasing.cancel(found, units))
        changes = await shop.purchasing.receive(found, units, adds_stock=not form.raw("counted"))
        responses = [await inbox.submit_proposal(ctx, change) for change in changes]
        return responses[0] if len(responses) == 1 else ctx.redirect(f"{PAGE.url}/orders/{number}")
    except Refusal as refusal:
        return await show_order(ctx.with_error(refusal), number)


@routes.get("/suppliers")
async def suppliers(ctx: Viewer, page: PageNumber = 1) -> Response:
    return await _suppliers(ctx, page, [])


@routes.post("/suppliers")
async def set_supply(ctx: Editor) -> Response:
    purchasing, form = ctx.shop.purchasing, ctx.form
    try:
        values: dict[SupplyField, object] = {"supplier": name} if (name := form.line("supplier")) else {}
        for field in ("lead_days", "on_order"):
            if form.line(field):
                values[field] = form.whole(field)
        items, source = await _chosen_items(ctx, one=bool(values.get("on_order")))
        change = await purchasing.set_supply([(item, values) for item in items])
        return await inbox.submit_proposal(ctx, listed_from(change, source))
    except Refusal as refusal:
        return await suppliers(ctx.with_error(refusal))


@routes.post("/suppliers/sheet")
async def read_supply_sheet(ctx: Editor) -> Response:
    shop, file, refused = ctx.shop, ctx.form.fields.get("file"), list[LeftOut]()
    try:
        if not isinstance(file, UploadFile) or not file.filename:
            raise Refusal("It is not a table. Save it as CSV or XLSX.")
        name = one_line(file.filename)[-255:]
        async with shop.workspace.unpacking:
            upload = await unpack(name, await file.read(), shop.settings)
        if not upload.contents:
            raise Refusal(upload.notes[0].template, **upload.notes[0].values)
        if not (path := next(filter(is_sheet, upload.contents), None)):
            raise Refusal("It is not a table. Save it as CSV or XLSX.")
        sheet = read_sheet(path, upload.contents[path])
        change, refused = await shop.purchasing.set_supply_from(name, sheet.columns, sheet.rows)
        if refused and not ctx.form.raw("skip"):
            raise Refusal(
                "Rows that can’t be used: {count}. Correct them, or tick the box to leave them out.",
                count=len(refused),
            )
        return await inbox.submit_proposal(ctx, change, refused)
    except Refusal as refusal:
        return await _suppliers(ctx.with_error(refusal), 1, refused)


async def _suppliers(ctx: PortalContext, page: int, refused: list[LeftOut]) -> Response:
    found, offset = await ctx.shop.purchasing.supplies(), (page - 1) * _PAGE_SIZE
    why = {one.row: one.reason(ctx.locale) for one in refused[:_MOST_SHOWN]}
    values = {
        "rows": found[offset : offset + _PAGE_SIZE],
        "total": len(found),
        "page": page,
        "size": _PAGE_SIZE,
    }
    return await ctx.render("reorder_suppliers.html", 0, refused=why, **values)


async def _chosen_items(ctx: PortalContext, *, one: bool) -> tuple[list[PurchaseItem], dict[str, str]]:
    purchasing, which, name = ctx.shop.purchasing, ctx.form.raw("which"), ctx.form.line("name")
    if which == "item":
        return [await purchasing.one_named(name)] if one else await purchasing.named(name), {"query": name}
    if one:
        raise Refusal("Units on order are set for one item at a time, or from a sheet.")
    if which == "category":
        return await purchasing.in_category(name), {"category": name}
    return await purchasing.supplied_by(name), {"supplier": name or "–"}


async def _order(ctx: PortalContext, number: int) -> PurchaseOrder:
    try:
        return await ctx.shop.purchasing.find(f"PO-{number}")
    except Refusal:
        raise NotFound(N_("There is no such page.")) from None


async def _waiting(ctx: PortalContext, number: int | None) -> list[ProposalCard]:
    """The open proposals about this order or, with none, those for new orders."""
    _, reviews = await ctx.shop.proposals.find(ctx.principal, statuses=OPEN_STATUSES, limit=None)
    if number is None:
        return inbox.proposal_cards(ctx, (one for one in reviews if one.proposal.kind == PURCHASE_ORDER))
    return inbox.proposal_cards(
        ctx, (one for one in reviews if one.proposal.terms.get(ORDER_NUMBER) == number)
    )
