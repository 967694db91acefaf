"""Whether the assistant pays, and the holdout that can prove it."""

from fastapi import APIRouter, Response

from shopclerk.agents.merchant import results_cards
from shopclerk.commerce.sales import PeriodName
from shopclerk.core.errors import Refusal
from shopclerk.core.languages.translation import N_
from shopclerk.server.portal.context import Approver, PortalPage, Viewer

routes = APIRouter(prefix="/results")
PAGE = PortalPage(routes, "Results", "m4 17 5.5-5.5 3.5 3.5 7-7.5M15 7.5h5v5")


@routes.get("")
async def show(ctx: Viewer, period: PeriodName = "last_30_days") -> Response:
    shop = ctx.shop
    results, missed, holdout = await results_cards(shop.results, shop.demand, shop.holdouts, period)
    return await ctx.render("results.html", period=period, results=results, missed=missed, holdout=holdout)


@routes.post("/holdout")
async def start_holdout(ctx: Approver) -> Response:
    try:
        await ctx.shop.holdouts.start(ctx.principal, ctx.form.whole("percent"))
    except Refusal as error:
        return await show(ctx.with_error(error))
    return ctx.redirect("/portal/results", N_("The holdout has started."))


@routes.post("/holdout/stop")
async def stop_holdout(ctx: Approver) -> Response:
    await ctx.shop.holdouts.stop(ctx.principal)
    return ctx.redirect("/portal/results", N_("The holdout has ended. Everyone gets the assistant again."))
