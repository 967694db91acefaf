"""Stock alerts, from which to propose one restock for many variants, and how many customers are waiting."""

from typing import Literal

from fastapi import APIRouter, Response

from shopclerk.agents.merchant import StockCard
from shopclerk.commerce.proposals import OPEN_STATUSES, RESTOCK
from shopclerk.core.errors import Refusal
from shopclerk.server.portal import inbox
from shopclerk.server.portal.context import Editor, PageNumber, PortalPage, Viewer
from shopclerk.server.portal.form import FormData

routes = APIRouter(prefix="/stock")
PAGE = PortalPage(routes, "Stock alerts", "M12 3 4 7.5v9l8 4.5 8-4.5v-9zM4 7.5l8 4.5 8-4.5M12 12v9")

_PAGE_SIZE = 25
_PICK = "pick:"  # in the address, before a variant's id, with its units. stock.js keeps these up to date
View = Literal["out", "low", "slow", "waiting"]


@routes.get("")
async def index(ctx: Viewer, view: View = "out", page: PageNumber = 1) -> Response:
    shop = ctx.shop
    offset, waiting = (page - 1) * _PAGE_SIZE, await shop.stock_alerts.waiting()
    found = await shop.sales.stock_alerts(
        "out" if view == "waiting" else view, limit=_PAGE_SIZE, offset=offset
    )
    counts = {str(name): each.total for name, each in found.items()} | {"waiting": len(waiting)}
    if view == "waiting":
        rows = waiting[offset : offset + _PAGE_SIZE]
        return await ctx.render("stock_waiting.html", rows=rows, counts=counts, page=page, size=_PAGE_SIZE)
    _, reviews = await shop.proposals.find(ctx.principal, statuses=OPEN_STATUSES, limit=None)
    restocks = (review.proposal for review in reviews if review.proposal.kind == RESTOCK)
    picks = _picks(ctx.form) if ctx.is_write else _picks_in_address(ctx.form)
    elsewhere = picks.keys() - {row.variant_id for row in found[view].rows}
    return await ctx.render(
        "stock.html",
        picks=picks,
        action=ctx.url(page=page if page > 1 else "", **{_PICK + id: "" for id in picks}),
        elsewhere=await shop.database.read(shop.listings.of_variants, elsewhere),
        card=StockCard(page=await shop.purchasing.suggest_restocks(found[view])),
        counts=counts,
        waiting={row.variant_id: row.customers for row in waiting},
        proposed={line.key: proposal.id for proposal in restocks for line in proposal.lines},
        page=page,
        size=_PAGE_SIZE,
    )


@routes.post("")
async def restock(ctx: Editor, view: View = "out", page: PageNumber = 1) -> Response:
    shop, form = ctx.shop, ctx.form
    items = await shop.database.read(shop.listings.of_variants, ticked := _picks(form))
    try:
        if not ticked:
            raise Refusal("Tick at least one item to restock.")
        if set(ticked) - set(items):
            raise Refusal("That listing is no longer in the catalog.")
        change = shop.changes.stock.restock((items[id], form.whole(f"units:{id}")) for id in ticked)
        return await inbox.submit_proposal(ctx, change)
    except Refusal as refusal:
        return await index(ctx.with_error(refusal), view, page)


def _picks(form: FormData) -> dict[str, str]:
    """The units of each row that is ticked, or has another number than the one that was suggested."""
    rows = [name.removeprefix("units:") for name in form.fields if name.startswith("units:")]
    typed = [id for id in rows if form.raw(f"units:{id}").strip() not in ("", "0", form.raw(f"was:{id}"))]
    return {id: form.raw(f"units:{id}") for id in (*form.all("item"), *typed)}


def _picks_in_address(query: FormData) -> dict[str, str]:
    return {name.removeprefix(_PICK): query.raw(name) for name in query.fields if name.startswith(_PICK)}
