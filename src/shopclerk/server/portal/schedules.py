"""Standing requests: those that run, a button to stop each, and forms to propose one."""

from collections.abc import Iterable
from datetime import time
from typing import TypeVar

from babel.dates import get_day_names
from fastapi import APIRouter, Response

from shopclerk.commerce.proposals import OPEN_STATUSES
from shopclerk.commerce.sales import SalesScope
from shopclerk.commerce.standing import (
    MEASURES,
    PERIODS,
    SECTIONS,
    STANDING_REQUEST,
    AlertTerms,
    ScheduleTerms,
    what_text,
    when_text,
)
from shopclerk.core.db import now
from shopclerk.core.errors import Forbidden, Refusal
from shopclerk.core.languages.translation import N_
from shopclerk.core.settings import WEEKDAYS, time_of_day
from shopclerk.server.portal import inbox
from shopclerk.server.portal.context import Editor, PortalContext, PortalPage, Viewer

T = TypeVar("T")


async def _tripped(ctx: PortalContext) -> int:
    return await ctx.shop.standing.tripped()


routes = APIRouter(prefix="/schedules")
PAGE = PortalPage(routes, "Schedules", "M4 6h16v14H4zM4 10h16M8 3.5v4M16 3.5v4", waiting=_tripped)


@routes.get("")
async def index(ctx: Viewer) -> Response:
    shop = ctx.shop
    _, reviews = await shop.proposals.find(ctx.principal, statuses=OPEN_STATUSES, limit=None)
    running = await shop.standing.find(ctx.principal)
    return await ctx.render(
        "schedules.html",
        running=running,
        ended=await shop.standing.find(ctx.principal, ended=True),
        latest={one.id: await shop.reports.latest(one.occasion) for one in running},
        waiting=inbox.proposal_cards(ctx, (one for one in reviews if one.proposal.kind == STANDING_REQUEST)),
        when_text=when_text,
        what_text=what_text,
        now=now(),
        weekdays={
            day: get_day_names("abbreviated", locale=ctx.locale)[at] for at, day in enumerate(WEEKDAYS)
        },
        sections={name: ctx.translate(text) for name, text in SECTIONS.items()},
        measures={name: ctx.translate(text) for name, text in MEASURES.items()},
        periods={name: ctx.translate(text) for name, text in PERIODS.items()},
    )


@routes.post("/report")
async def propose_report(ctx: Editor) -> Response:
    form = ctx.form
    try:
        terms = ScheduleTerms(
            name=form.line("name"),
            scope=_scope(ctx, ""),
            at=_time(form.line("time")),
            days=_among(WEEKDAYS, form.all("day")),
            day_of_month=form.whole("day_of_month") if form.line("day_of_month") else None,
            sections=_among(SECTIONS, form.all("section")),
            period=next(iter(_among(PERIODS, form.all("period"))), None),
        )
        return await inbox.submit_proposal(ctx, await ctx.shop.standing.draft(terms))
    except Refusal as refusal:
        return await index(ctx.with_error(refusal))


@routes.post("/alert")
async def propose_alert(ctx: Editor) -> Response:
    form = ctx.form
    try:
        if not (measures := _among(MEASURES, form.all("measure"))):
            raise Refusal("Choose at least one thing to report.")
        terms = AlertTerms(
            name=form.line("alert_name"),
            scope=_scope(ctx, "alert_"),
            measure=measures[0],
            direction="over" if form.raw("direction") == "over" else "under",
            threshold=form.amount("threshold", ctx.shop.settings.currency),
            period=next(iter(_among(PERIODS, form.all("alert_period"))), None),
        )
        return await inbox.submit_proposal(ctx, await ctx.shop.standing.draft(terms))
    except Refusal as refusal:
        return await index(ctx.with_error(refusal))


@routes.post("/{id}/stop")
async def stop(ctx: Editor, id: str) -> Response:
    try:
        await ctx.shop.standing.stop(ctx.principal, id)
    except Forbidden:
        raise
    except Refusal as refusal:
        return await index(ctx.with_error(refusal))
    return ctx.redirect(PAGE.url, N_("Stopped. It will send nothing more."))


def _among(choices: Iterable[T], given: list[str]) -> tuple[T, ...]:
    return tuple(choice for choice in choices if choice in given)


def _scope(ctx: PortalContext, prefix: str) -> SalesScope:
    category, words = ctx.form.line(f"{prefix}category"), ctx.form.line(f"{prefix}item")
    if category and words:
        raise Refusal("Give a category or a product, not both.")
    return SalesScope(category=category, words=words)


def _time(text: str) -> time:
    try:
        return time.fromisoformat(str(time_of_day(text.zfill(5))))
    except ValueError:
        raise Refusal("“{value}” is not a time of day. Write it like 08:00.", value=text) from None
