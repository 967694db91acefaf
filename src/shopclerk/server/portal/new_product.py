"""A form to propose a new product."""

from itertools import islice, product

from fastapi import APIRouter, Response

from shopclerk.commerce.proposals import NewProduct, NewVariant
from shopclerk.core.errors import Refusal
from shopclerk.server.portal import inbox
from shopclerk.server.portal.context import Editor
from shopclerk.server.portal.form import FormData

routes = APIRouter(prefix="/_new")

_TOO_MANY = 101  # variants, which drafting then refuses


@routes.get("")
async def show(ctx: Editor) -> Response:
    counts = await ctx.shop.catalog.counts()
    return await ctx.render(
        "new_product.html", categories=sorted(name for name, _ in counts.categories if name)
    )


@routes.post("")
async def propose(ctx: Editor) -> Response:
    try:
        wanted = _product(ctx.form, ctx.shop.settings.currency)
        return await inbox.submit_proposal(
            ctx, await ctx.shop.database.read(ctx.shop.changes.products.create, [wanted])
        )
    except Refusal as refusal:
        return await show(ctx.with_error(refusal))


def _product(form: FormData, currency: str) -> NewProduct:
    price, cost = (form.amount(name, currency) if form.line(name) else None for name in ("price", "cost"))
    stock, sku, options = (
        form.whole("stock") if form.line("stock") else None,
        form.line("sku"),
        _options(form),
    )
    variants = (
        NewVariant(
            sku=sku and "-".join((sku, *values)),
            options=dict(zip(options, values, strict=True)),
            price=price,
            cost=cost,
            stock=stock,
        )
        for values in islice(product(*options.values()), _TOO_MANY)
    )
    return NewProduct(
        title=form.text("title"),
        variants=tuple(variants),
        description=form.text("description"),
        brand=form.line("brand"),
        category=form.line("category"),
        tags=tuple(form.text("tags").split(",")),
        images=tuple(filter(None, [form.line("image", 2000)])),
    )


def _options(form: FormData) -> dict[str, list[str]]:
    options: dict[str, list[str]] = {}
    for number in (1, 2):
        name = form.line(f"option{number}")
        values = [value.strip() for value in form.line(f"values{number}", 2000).split(",") if value.strip()]
        if bool(name) != bool(values) or name in options:
            raise Refusal("Each option needs a name of its own, and its values.")
        options |= {name: values} if name else {}
    return options
