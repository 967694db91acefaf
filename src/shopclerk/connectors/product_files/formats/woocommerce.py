"""WooCommerce's product export. A variation has its own row, and names its parent by SKU or as "id:44"."""

import re
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from functools import lru_cache

from shopclerk.catalog.types import Listing, ListingStatus, Product, Variant
from shopclerk.connectors.product_files.formats import common
from shopclerk.connectors.product_files.formats.common import FileEdit, ProductFormat, ProductRowReader
from shopclerk.connectors.product_files.formats.woocommerce_columns import (
    ATTRIBUTES,
    LAYOUT,
    MEASURE,
    WORDS,
    by_position,
)
from shopclerk.core.languages.translation import N_
from shopclerk.core.sheets import (
    YES_OR_NO,
    BadRow,
    FileRow,
    html_to_text,
    keyword_reader,
    text_to_html,
)
from shopclerk.core.text import shorten

_NAMES = frozenset(name for name, _, _ in ATTRIBUTES)
_NOT_SOLD = ("grouped", "external")  # a page for other products; one that is bought on another site
_NO_CATEGORY = {"Uncategorized", *WORDS["uncategorized"]}
_ANSWERS = YES_OR_NO | {
    word.casefold(): answer == "yes" for answer in ("yes", "no") for word in WORDS[answer]
}

# 0 is private, -1 a draft and 2 awaiting review.
_published = keyword_reader({**_ANSWERS, "-1": False, "2": False})
_listed = keyword_reader(
    {word.casefold(): True for word in ("visible", "catalog", "search", *WORDS["listed"])}
    | {word.casefold(): False for word in ("hidden", *WORDS["hidden"])}
)
_in_stock = keyword_reader(
    {**{word: "yes" if yes else "no" for word, yes in _ANSWERS.items()}, "backorder": "later"}
)
_backorder = keyword_reader({**_ANSWERS, "notify": True})
_yes = keyword_reader(_ANSWERS)


def _is(row: FileRow, *types: str) -> bool:
    return not _types(row.cells.get("type", "")).isdisjoint(types)


@lru_cache(maxsize=64)
def _types(cell: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", cell.lower()))


def _is_variation(row: FileRow) -> bool:
    """Where the type is missing or translated, having a parent tells."""
    return _is(row, "variation") or ("parent" in row.cells and not _is(row, "simple", "variable", *_NOT_SOLD))


def _id(row: FileRow) -> str:
    return row.code("id") or row.code("sku")


def _product_key(row: FileRow, headers: Mapping[str, str]) -> str:
    return f"\n{row.code('parent')}" if _is_variation(row) else _id(row)


def _aliases(row: FileRow) -> list[str]:
    names = (row.code("sku"), row.code("id") and f"id:{row.code('id')}")
    return [] if _is_variation(row) else [f"\n{name}" for name in names if name]


def _listing(rows: Sequence[FileRow], reader: ProductRowReader) -> Listing:
    heads = [row for row in rows if not _is_variation(row)]
    if not heads:
        parent = shorten(rows[0].code("parent"), 40)
        raise BadRow('Its parent "{parent}" is not in the file. Export it too.', parent=parent)
    head, variations = common.first_of(heads, reader), [row for row in rows if _is_variation(row)]
    title, status = reader.title(head), _status(head, reader)
    variants, costs = reader.variants(variations or [head], lambda row: [_variant(row, head, reader)])
    if _is(head, *_NOT_SOLD):
        reader.not_sold_here.add(_id(head))
    category, *others = [
        common.category_path(name) for name in _list(head, "category") if name not in _NO_CATEGORY
    ] or [""]
    product = Product(
        id=_id(head),
        title=title,
        variants=variants,
        description=reader.description(head, "summary", "description", read=_text),
        brand=", ".join(_list(head, "brand")),
        category=category,
        tags=tuple(dict.fromkeys([*_list(head, "tags"), *others])),
        url=reader.url(_id(head), head.code("sku"), head.code("id")),
        images=common.unique([*reader.pictures([head], "image"), *(v.image for v in variants)]),
        specs=dict(_specs(head, variants, reader)) | reader.specs(head),
    )
    return Listing(product=product, status=status, costs=costs)


def _status(row: FileRow, reader: ProductRowReader) -> ListingStatus:
    hidden = False in (reader.cell(row, "published", _published), reader.cell(row, "visibility", _listed))
    return "draft" if hidden else "active"


def _variant(row: FileRow, head: FileRow, reader: ProductRowReader) -> Variant:
    own = row is not head
    counted = head if row.text("stock").lower() == "parent" else row
    stock, in_stock = (
        reader.cell(counted, "stock", reader.amounts.count),
        reader.cell(row, "in_stock", _in_stock),
    )
    # A blank value means "any": the storefront asks for it, and every choice is this variation.
    options = {name: values[0] for name, values, _ in _attributes(row) if values} if own else {}
    is_any = own and len(options) < sum(1 for _ in _attributes(row))  # the cart link would drop it
    variant = Variant(
        id=_id(row) or "/".join((_id(head), *options.values())),
        sku=row.code("sku"),
        cart_id="" if is_any else row.code("id"),
        options=options,
        price=reader.cell(row, "price", reader.price),
        stock=min(stock or 0, 0) if in_stock in ("no", "later") else stock,
        said_in_stock=stock is None and in_stock == "yes",
        backorder=in_stock == "later"
        or (in_stock != "no" and bool(reader.cell(counted, "backorder", _backorder))),
        # A variation that isn't published is disabled.
        for_sale=reader.cell(row, "published", _published) is not False if own else not _is(row, *_NOT_SOLD),
        image=reader.picture(row) if own else "",
    )
    return reader.on_sale(variant, _id(head), row)


def _attributes(row: FileRow) -> Iterator[tuple[str, list[str], str]]:
    for name, values, shown in () if _NAMES.isdisjoint(row.cells) else ATTRIBUTES:
        if name in row.cells:
            yield row.text(name), _list(row, values), shown


def _specs(head: FileRow, variants: Sequence[Variant], reader: ProductRowReader) -> Iterator[tuple[str, str]]:
    for name, values, shown in _attributes(head):
        is_option = all(name in variant.options for variant in variants)
        if values and not is_option and reader.optional(head, shown, _yes) is not False:
            yield name, ", ".join(values)
    for field in head.cells:
        if field not in LAYOUT.columns and (match := MEASURE.fullmatch(field)):
            number = re.sub(r"^(?=[.,])", "0", head.text(field))
            yield match[1].title(), f"{number} {match[2].lower()}"


def _list(row: FileRow, field: str) -> list[str]:
    items = re.split(r"(?<!\\),", row.text(field)) if field in row.cells else ()
    return [item.replace("\\,", ",").replace("&amp;", "&").strip() for item in items if item.strip()]


def _text(cell: str) -> str:
    """WordPress shows line breaks as they were typed, and its export writes each as a backslash and an n."""
    text = re.sub(r"(?<!\\)\\n", "\n", cell).replace("\\\\n", "\\n") if "\\" in cell else cell
    return html_to_text(text.replace("\n", "<br>") if "<" in text else text)


def _cells(edit: FileEdit, row: FileRow) -> dict[str, str]:
    if edit.field == "price":
        if edit.on_sale and edit.was and Decimal(edit.text) >= edit.was:
            return {"price": edit.text, "sale_price": ""}
        return {"sale_price" if edit.on_sale else "price": edit.text}
    if edit.field == "cost":
        return {"cost": edit.text}
    if edit.period:
        starts, ends = (f"{moment:%Y-%m-%d %H:%M:%S}" for moment in edit.period)
        return {"sale_price": edit.text, "sale_starts": starts, "sale_ends": ends}
    if _is_variation(row):
        return {}
    if edit.field == "status":
        shown = {"visibility": "visible"} if row.text("visibility") == "hidden" else {}
        return {"published": "1", **shown} if edit.text == "active" else {"published": "-1"}
    if edit.field == "description":  # ours begins with the short description, which is left as it is
        return {"description": text_to_html(edit.text.removeprefix(_text(row.cells.get("summary", ""))))}
    if edit.field == "tags":
        return {"tags": ", ".join(tag for tag in edit.text.split(", ") if tag not in _list(row, "category"))}
    if edit.field == "category":
        names = filter(None, [edit.text, *_list(row, "category")[1:]])
        return {"category": ", ".join(name.replace(",", "\\,") for name in names)}
    if edit.field == "brand":
        return {"brand": edit.text.replace(",", "\\,")}
    return {"title": edit.text} if edit.field == "title" else {}


FORMAT = ProductFormat(
    key="woocommerce",
    title="WooCommerce",
    layout=LAYOUT,
    signatures=(
        {"title", "visibility"},
        {"title", "type", "price", "published"},
        {"type", "price", "parent"},
    ),
    listing=_listing,
    product_key=_product_key,
    aliases=_aliases,
    by_position=by_position,
    sources={"status": ("published",), "for_sale": ("published",), "all_specs": ("name1",)},
    hidden_by=("published", "visibility"),
    sold_by=lambda stored: ("type",),
    discounted_by=lambda headers: ("sale_price",),
    keys=("id", "sku", "type", "parent"),
    link="{site}/?p={number}",
    export_rules=common.ExportRules(
        cells=_cells,
        always=("id", "type", "sku", "parent"),
        adds=("sale_price", "sale_starts", "sale_ends"),
        unescapes=True,
        advice=N_("In WordPress, choose Products, then Import, and tick “Update existing products”."),
    ),
)
