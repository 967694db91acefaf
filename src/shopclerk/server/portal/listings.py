"""The catalog as staff see it, and a page for each listing from which to propose a change."""

from base64 import b64encode
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Literal

from fastapi import APIRouter, Response

from shopclerk.agents.merchant import ListingRow, search_listings
from shopclerk.catalog.store import (
    LISTING_PROBLEMS,
    ListingFilter,
    ListingProblem,
    current_translations,
    read_translations,
    unfinished_promotions,
)
from shopclerk.catalog.types import Listing, ListingStatus
from shopclerk.commerce.proposals import (
    LISTING_FIELDS,
    OPEN_STATUSES,
    TRANSLATED_FIELDS,
    ChangeDrafts,
    LeftOut,
    ProposedChange,
    language_name,
    left_out_csv,
    margin_text,
    period_text,
    promotions_on,
    translations_csv,
)
from shopclerk.core.errors import NotFound, Refusal
from shopclerk.core.identity import secret_hash
from shopclerk.core.languages.translation import LOCALES, N_
from shopclerk.core.text import one_line
from shopclerk.server.portal import inbox, new_product
from shopclerk.server.portal.context import Editor, PageNumber, PortalContext, PortalPage, Viewer
from shopclerk.server.portal.form import FormData
from shopclerk.server.portal.list_forms import ListForm, propose_for_all

routes = APIRouter(prefix="/listings")
PAGE = PortalPage(routes, "Listings", "M4 4h7.5l8.5 8.5-7.5 7.5L4 11.5zM8.5 8.5h.01")
routes.include_router(new_product.routes)  # before the routes that take any id

_PAGE_SIZE = 25
_MOST_AUDITED = 20_000  # counting problems reads every listing, so a larger catalog waits to be asked
ListingForm = Literal["price", "promotion", "restock", "edit", "status", "count", "cost", "translation"]


@routes.get("")
async def index(
    ctx: Viewer,
    status: ListingStatus | Literal[""] = "",
    problem: ListingProblem | Literal[""] = "",
    page: PageNumber = 1,
    audit: bool = False,
    change: ListForm | Literal[""] = "",
) -> Response:
    return await _catalog_page(ctx, _search(ctx, status, problem), page, audit, change)


@routes.post("")
async def propose_for_matches(
    ctx: Editor,
    change: ListForm,
    status: ListingStatus | Literal[""] = "",
    problem: ListingProblem | Literal[""] = "",
) -> Response:
    search, left_out = _search(ctx, status, problem), list[LeftOut]()
    try:
        outcome = await propose_for_all(ctx, search, change)
        if outcome.proposal:
            return inbox.redirect_to(ctx, outcome.proposal)
        left_out += outcome.left_out
        raise (
            Refusal("Nothing was proposed: none of them can be changed so.")
            if left_out
            else Refusal("That would change nothing.")
        )
    except Refusal as refusal:
        return await _catalog_page(ctx.with_error(refusal), search, 1, False, change, left_out)


def _search(
    ctx: PortalContext, status: ListingStatus | Literal[""], problem: ListingProblem | Literal[""]
) -> ListingFilter:
    query = FormData(ctx.request.query_params)
    return ListingFilter(
        text=query.line("q"), category=query.line("category"), status=status or None, problem=problem or None
    )


async def _catalog_page(
    ctx: PortalContext,
    selection: ListingFilter,
    page: int,
    audit: bool,
    change: str,
    left_out: Sequence[LeftOut] = (),
) -> Response:
    shop = ctx.shop
    total, found = await search_listings(shop.desk, selection, _PAGE_SIZE, (page - 1) * _PAGE_SIZE)
    counts, problems = await shop.catalog.counts(), None
    if audit or max(counts.total, total) <= _MOST_AUDITED:
        _, problems = await shop.database.read(shop.listings.audit, replace(selection, problem=None))
    categories = {name for name, _ in counts.categories} | {selection.category}
    return await ctx.render(
        "catalog.html",
        selection=selection,
        rows=[*map(ListingRow.of, found)],
        problems=problems or dict.fromkeys(LISTING_PROBLEMS),
        audited=problems is not None,
        categories=sorted(categories - {""}),
        change=change,
        left_out=left_out,
        left_out_file=b64encode(
            left_out_csv(left_out, ctx.locale)
        ).decode(),  # there is no proposal to keep it with
        today=datetime.now(shop.settings.zone).date(),
        page=page,
        total=total,
        size=_PAGE_SIZE,
    )


@routes.get("/_translations.csv")
async def export_translations(ctx: Viewer) -> Response:
    return ctx.download("translations.csv", await translations_csv(ctx.shop.desk, ctx.principal))


@routes.get("/{id:path}")
async def show(ctx: Viewer, id: str, draft: ListingForm = "price") -> Response:
    shop, listing = ctx.shop, await _listing(ctx, id)
    variants = listing.product.variants
    _, reviews = await shop.proposals.find(ctx.principal, statuses=OPEN_STATUSES, limit=None)
    own = [r for r in reviews if any(line.facts.get("product") == id for line in r.proposal.lines)]
    offers = await shop.database.read(unfinished_promotions, [variant.id for variant in variants])
    boxes = _editable_texts(listing)
    texts = (await shop.database.read(read_translations, [id])).get(id, {})
    languages = {code: language_name(code, ctx.locale) for code in LOCALES}
    language = ctx.request.query_params.get("language", "")
    if language not in languages:
        language = next(code for code in languages if code != shop.settings.locale)
    return await ctx.render(
        "listing.html",
        listing=listing,
        draft=draft,
        margin=margin_text,
        bounds=await shop.database.read(shop.changes.prices.bounds, listing.with_variants),
        offers=promotions_on(listing, offers),
        period=partial(period_text, zone=shop.settings.zone, locale=ctx.locale),
        proposed=await shop.proposals.by_ids(ctx.principal, {offer.id for offer in offers}),
        waiting=inbox.proposal_cards(ctx, own),
        boxes=boxes,
        categories=(await shop.catalog.counts()).categories if draft == "edit" else (),
        languages=languages,
        language=language,
        texts=texts,
        translations=current_translations(texts, listing.product.title, listing.product.description),
        fingerprints={field: _fingerprint(field, text) for field, text in boxes.items()},
        today=datetime.now(shop.settings.zone).date(),
    )


@routes.post("/{id:path}")
async def propose(ctx: Editor, id: str, draft: ListingForm = "price") -> Response:
    listing = await _listing(ctx, id)
    try:
        if draft == "translation":
            return await inbox.submit_proposal(ctx, await _translation(ctx, listing))
        return await inbox.submit_proposal(ctx, _FORM_READERS[draft](ctx.shop.changes, listing, ctx.form))
    except Refusal as refusal:
        return await show(ctx.with_error(refusal), id, draft)


async def _listing(ctx: PortalContext, id: str) -> Listing:
    if not (found := await ctx.shop.database.read(ctx.shop.listings.get, [id])):
        raise NotFound(N_("That listing is no longer in the catalog."))
    return found[id]


def _editable_texts(listing: Listing) -> dict[str, str]:
    """The text of each box in the edit form."""
    product = listing.product
    own = {field: getattr(product, field) for field in LISTING_FIELDS} | {"tags": "\n".join(product.tags)}
    return own | {f"spec:{name}": value for name, value in product.specs.items()}


def _fingerprint(field: str, text: str) -> str:
    """Of a box's text, as it comes back from a browser if it is left alone."""
    lines = text.replace("\r\n", "\n").replace("\r", "\n")
    sent = lines.strip() if field in ("description", "tags") else one_line(lines.replace("\n", ""))
    return secret_hash(sent)[:16]


def _price(changes: ChangeDrafts, listing: Listing, form: FormData) -> ProposedChange:
    """A price typed for a variant goes before the percentage."""
    prices = []
    for item in listing.with_variants:
        if form.is_signed_percent(name := f"price:{item[1].id}"):
            prices.append((item, changes.prices.moved_by(item, form.percent(name))))
        elif form.line(name):
            prices.append((item, form.amount(name, changes.prices.settings.currency)))
        elif form.line("percent") and item[1].priced:
            prices.append((item, changes.prices.moved_by(item, form.percent("percent"))))
    return changes.prices.change(prices)


def _promotion(changes: ChangeDrafts, listing: Listing, form: FormData) -> ProposedChange:
    if not (name := form.line("name")):
        raise Refusal("A promotion needs a name.")
    days = form.day("starts_on"), form.day("ends_on")
    return changes.prices.promotion(listing.with_variants, form.discount("percent"), name, *days)


def _restock(changes: ChangeDrafts, listing: Listing, form: FormData) -> ProposedChange:
    named = ((item, f"units:{item[1].id}") for item in listing.with_variants)
    return changes.stock.restock((item, form.whole(name)) for item, name in named if form.line(name))


def _edit(changes: ChangeDrafts, listing: Listing, form: FormData) -> ProposedChange:
    """Only the boxes that were typed in count, so a form left open can't take back a colleague's edit."""
    values: dict[str, str | list[str]] = {
        field: form.text(field).split("\n") if field == "tags" else form.text(field)
        for field in _editable_texts(listing)
        if field in form.fields and _fingerprint(field, form.raw(field)) != form.raw(f"was:{field}")
    }
    name, value = form.line("new_spec", 75), form.text("new_value")
    if bool(name) != bool(value):
        raise Refusal("A new spec needs both a name and a value.")
    return changes.copy.edit([(listing, values | ({f"spec:{name}": value} if name else {}))])


def _status(changes: ChangeDrafts, listing: Listing, form: FormData) -> ProposedChange:
    return changes.copy.set_status([listing], "active" if form.raw("status") == "active" else "paused")


def _count(changes: ChangeDrafts, listing: Listing, form: FormData) -> ProposedChange:
    named = ((item, f"counted:{item[1].id}") for item in listing.with_variants)
    return changes.counts.count((item, form.whole(name)) for item, name in named if form.line(name))


def _cost(changes: ChangeDrafts, listing: Listing, form: FormData) -> ProposedChange:
    named, currency = (
        ((item, f"cost:{item[1].id}") for item in listing.with_variants),
        changes.costs.settings.currency,
    )
    return changes.costs.change(
        (item, form.amount(name, currency)) for item, name in named if form.line(name)
    )


async def _translation(ctx: PortalContext, listing: Listing) -> ProposedChange:
    texts = [
        (listing, {field: ctx.form.text(field) for field in TRANSLATED_FIELDS if field in ctx.form.fields})
    ]
    return await ctx.shop.database.read(ctx.shop.changes.translations.translate, ctx.form.line("into"), texts)


# Each reads one of the forms on a listing's page.
_FORM_READERS: dict[str, Callable[[ChangeDrafts, Listing, FormData], ProposedChange]] = {
    "price": _price,
    "promotion": _promotion,
    "restock": _restock,
    "edit": _edit,
    "status": _status,
    "count": _count,
    "cost": _cost,
}
