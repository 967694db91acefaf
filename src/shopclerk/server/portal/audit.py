"""The audit trail."""

from functools import partial

from fastapi import APIRouter, Response

from shopclerk.commerce.proposals import read_excerpts
from shopclerk.commerce.segments import EXPORT_WORDING
from shopclerk.core.languages.translation import N_, retranslate
from shopclerk.server.portal import shipping
from shopclerk.server.portal.context import PageNumber, PortalPage, Viewer

routes = APIRouter(prefix="/audit")
PAGE = PortalPage(routes, "Audit trail", "M12 20a8 8 0 1 0 0-16 8 8 0 0 0 0 16M12 7.5V12l3 2")

_PAGE_SIZE = 50
_OTHER_KINDS = {
    "import": N_("Product import"),
    "order_import": N_("Order import"),
    "customer_export": N_("Customer export"),
    "guide": N_("Search guide"),
    "shipping": N_("Shipping"),
    "staff": N_("Staff"),
}


@routes.get("")
async def index(ctx: Viewer, page: PageNumber = 1) -> Response:
    shop, text, kind = ctx.shop, ctx.form.line("q"), ctx.form.line("kind")
    found = await shop.proposals.audit_trail(
        ctx.principal, kind=kind, text=text, limit=_PAGE_SIZE + 1, offset=(page - 1) * _PAGE_SIZE
    )
    entries, more = found[:_PAGE_SIZE], len(found) > _PAGE_SIZE
    kinds = {name: one.translate(ctx.locale, one.title) for name, one in shop.proposals.kinds.items()}
    kinds |= {name: ctx.translate(title) for name, title in _OTHER_KINDS.items()}
    return await ctx.render(
        "audit.html",
        entries=entries,
        excerpts=await shop.database.read(read_excerpts, entries, text),
        kinds=kinds,
        chosen=kind,
        text=text,
        shipping_change=partial(shipping.describe_change, ctx),
        customer_export=partial(retranslate, ctx.locale, templates=EXPORT_WORDING),
        page=page,
        more=more,
    )
