"""Proposing new products, from what the model was told or from a table."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Annotated

from pydantic import Field

from shopclerk.agents.merchant.deps import MerchantContext
from shopclerk.agents.merchant.tools.bulk import number_of, propose_items, whole_number_of
from shopclerk.agents.merchant.tools.files import FilePath, files_of
from shopclerk.agents.merchant.tools.showing import propose
from shopclerk.agents.sandbox.sheets import Sheet
from shopclerk.agents.workspace import tidy_path
from shopclerk.commerce.proposals import ItemList, LeftOut, ListEntry, NewProduct, NewVariant
from shopclerk.core.errors import Refusal
from shopclerk.core.text import one_line, shorten
from shopclerk.engine.tools import DRAFT, AmountArgument, Arguments, Effect, ShortText, ToolResult, tool

_FIELDS = ("title", "sku", "price", "cost", "stock", "description", "brand", "category", "tags", "image")
_COLUMNS = (
    f"Field to the file's column, where their names differ. Fields: {', '.join(_FIELDS)}, option:NAME and "
    "spec:NAME. Rows with one title are one product's variants"
)
_Row = Mapping[str, str]  # cells by field


class VariantArguments(Arguments):
    options: Annotated[dict[str, str], Field(description='Like {"Size": "M"}')]
    sku: ShortText = ""
    price: AmountArgument | None = None
    cost: AmountArgument | None = None
    stock: Annotated[int | None, Field(ge=0, le=10**9)] = None


class ProductArguments(Arguments):
    title: str
    description: str = ""
    brand: str = ""
    category: str = ""
    tags: tuple[str, ...] = ()
    specs: dict[str, str] = Field(default_factory=dict)
    sku: ShortText = ""
    price: AmountArgument | None = None
    cost: AmountArgument | None = None
    stock: Annotated[int | None, Field(ge=0, le=10**9)] = None
    variants: Annotated[
        tuple[VariantArguments, ...],
        Field(
            max_length=100,
            description="Only if it has options. Each takes the price and cost above unless given",
        ),
    ] = ()

    def product(self) -> NewProduct:
        if self.variants[1:] and self.stock is not None:
            raise Refusal("{item} has several variants. Say how many of each.", item=shorten(self.title, 80))
        shared = self.model_dump(include={"price", "cost", "stock"})
        given = [one.model_dump(exclude_none=True) for one in self.variants] or [{"sku": self.sku}]
        words = self.model_dump(exclude={"sku", "variants", *shared})
        return NewProduct(**words, variants=tuple(NewVariant(**shared | one) for one in given))


@tool(Effect.PROPOSES, streams=DRAFT, seconds=60)
async def propose_products(
    ctx: MerchantContext,
    reason: ShortText,
    products: Annotated[tuple[ProductArguments, ...], Field(max_length=50)] = (),
    file: Annotated[FilePath, Field(description="Instead: a table with a row for each")] = "",
    columns: Annotated[dict[str, str] | None, Field(description=_COLUMNS)] = None,
) -> ToolResult:
    """Propose new products. Each is made as a draft, hidden until propose_status_change puts it on sale.
    Give only facts that you were given, and no text on prices, fees, tax, returns, warranty, allergens or
    warnings."""
    ctx.principal.require("editor")
    if bool(products) == bool(file):
        raise Refusal("Give either products or a file.")
    draft = await ctx.deps.database.read(ctx.deps.changes.products.drafter)
    if products:
        return await propose(ctx, draft(one.product() for one in products), reason)
    async with files_of(ctx) as folder:
        sheet = await folder.table(path := tidy_path(file))
    if len(sheet.rows) > (limit := ctx.deps.settings.limits.file_items):
        raise Refusal("A proposal holds at most {limit} items.", limit=limit, hint="Split the file.")
    wanted, entries, left_out = dict[int | None, NewProduct](), [], []
    for number, rows in _by_product(sheet, columns or {}).items():
        try:
            wanted[number] = _product(rows)
        except Refusal as why:
            left_out.append(
                LeftOut.because(why, row=number, sku=rows[0].get("sku", ""), title=rows[0]["title"], value="")
            )
        else:
            listing = wanted[number].listing(ctx.deps.settings.currency)
            entries.append(ListEntry(listing, listing.product.variants[0], number))
    items = ItemList(entries, {"file": path}, left_out)
    return await propose_items(ctx, items, lambda entry: draft([wanted[entry.row]]), reason)


def _by_product(sheet: Sheet, columns: Mapping[str, str]) -> dict[int, list[_Row]]:
    """Each product's rows, by the number of its first."""
    for field in columns:
        if field not in _FIELDS and not field.startswith(("option:", "spec:")):
            raise Refusal(
                "{field} is not a field that can be proposed.", field=shorten(field, 40), hint=_COLUMNS
            )
    own = {name.casefold(): name for name in sheet.columns if name.casefold() in _FIELDS}
    places = {field: sheet.column(name) for field, name in {"title": "title", **own, **columns}.items()}
    first, found = dict[str, int](), dict[int, list[_Row]]()
    for number, cells in enumerate(sheet.rows, 2):
        row = {field: cells[at].strip() for field, at in places.items()}
        title = one_line(row["title"]).casefold()
        found.setdefault(first.setdefault(title, number) if title else number, []).append(row)
    return found


def _product(rows: Sequence[_Row]) -> NewProduct:
    said = {field: text for row in reversed(rows) for field, text in row.items() if text}
    product = NewProduct(
        title=said.get("title", ""),
        variants=tuple(map(_variant, rows)),
        description=said.get("description", ""),
        brand=said.get("brand", ""),
        category=said.get("category", ""),
        tags=tuple(said.get("tags", "").split(",")),
        specs=_named(said, "spec:"),
    )
    return replace(product, images=tuple(dict.fromkeys(row["image"] for row in rows if row.get("image"))))


def _variant(row: _Row) -> NewVariant:
    price, cost = (number_of(row[field]) if row.get(field) else None for field in ("price", "cost"))
    stock = whole_number_of(row["stock"]) if row.get("stock") else None
    return NewVariant(
        sku=row.get("sku", ""), options=_named(row, "option:"), price=price, cost=cost, stock=stock
    )


def _named(row: _Row, prefix: str) -> dict[str, str]:
    return {
        field.removeprefix(prefix): text for field, text in row.items() if field.startswith(prefix) and text
    }
