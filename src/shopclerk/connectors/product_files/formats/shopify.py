"""Shopify's product export, with its old or new headers.

A product is all the rows with one handle. One has the title and the other facts about the product;
each row with an option value, a price or a SKU is a variant; any row may add an image.
"""

import re
from collections.abc import Iterator, Sequence, Set
from itertools import filterfalse

from shopclerk.catalog.types import Listing, ListingStatus, Product, Variant
from shopclerk.connectors.product_files.formats import common
from shopclerk.connectors.product_files.formats.common import FileEdit, ProductFormat, ProductRowReader
from shopclerk.core.languages.translation import N_, Translatable
from shopclerk.core.sheets import (
    YES_OR_NO,
    BadRow,
    FileRow,
    Layout,
    keyword_reader,
    read_count,
    read_link,
    text_to_html,
)

# Only Shopify's own namespace, which holds its public category attributes. What a shop or an app
# keeps in any other metafield may be a supplier's name or a margin.
_SPEC = re.compile(r"(.+?) ?\(product\.metafields\.shopify\.[\w-]+\)", re.IGNORECASE)

LAYOUT = Layout(
    name="a Shopify product export",
    source="In Shopify's admin, choose Products, then Export, and import the CSV file that it gives you.",
    columns={
        "id": ("Handle", "URL handle"),
        "title": ("Title",),
        "description": ("Body (HTML)", "Description"),
        "brand": ("Vendor",),
        "type": ("Type", "Custom Product Type"),
        "taxonomy": ("Product Category", "Standardized Product Type"),
        "tags": ("Tags",),
        "published": ("Published", "Published on online store"),
        "status": ("Status",),
        **{f"{part}{n}": (f"Option{n} {part}",) for n in (1, 2, 3) for part in ("name", "value")},
        **{f"linked{n}": (f"Option{n} Linked To",) for n in (1, 2, 3)},
        "sku": ("Variant SKU", "SKU"),
        "tracker": ("Variant Inventory Tracker", "Inventory tracker"),
        "stock": ("Variant Inventory Qty", "Inventory quantity"),
        "backorder": ("Variant Inventory Policy", "Continue selling when out of stock"),
        "price": ("Variant Price", "Price"),
        "compare_at": ("Variant Compare At Price", "Compare-at price"),
        "cost": ("Cost per item",),
        "image": ("Image Src", "Product image URL"),
        "position": ("Image Position",),
        "variant_image": ("Variant Image", "Variant image URL"),
    },
    required=("id", "title", "price"),
    extra=_SPEC,
)

_NO_OPTION = "Default Title"
_REPEATED = N_("Row {row} has the same handle and option values. Change or delete one.")
_RETITLED = N_("Row {row} has the same handle and another title. Give each its own handle.")
_VALUES = ("value1", "value2", "value3")
_LINKS = ("linked1", "linked2", "linked3")
_OPTIONS = ("name1", "name2", "name3", *_VALUES, *_LINKS)
_VARIANT_FIELDS = frozenset((*_VALUES, "price", "compare_at", "cost", "sku", "stock"))
# An unlisted product opens from a direct link, but must stay out of search and recommendations.
_STATUSES: dict[str, ListingStatus] = {
    "active": "active",
    "draft": "draft",
    "archived": "archived",
    "unlisted": "draft",
}
_status = keyword_reader(_STATUSES)
_published = keyword_reader(YES_OR_NO)
_backorder = keyword_reader({"continue": True, "deny": False, **YES_OR_NO})


def listing(rows: Sequence[FileRow], reader: ProductRowReader) -> Listing:
    """Raises BadRow if the product as a whole can't be read."""
    head = next((row for row in rows if row.text("title")), None)
    if head is None:
        raise BadRow('No row with the handle "{handle}" has a title. Add one.', handle=rows[0].text("id"))
    if len(rows) > 1:
        rows = [head, *(row for row in rows if row is not head and _belongs(row, head, reader))]
        # Where titles were filled down and then sorted, the first titled row need not have the other facts.
        head = common.merge_rows(rows)
    status = _listing_status(rows, reader)
    selling = [row for row in rows if not _VARIANT_FIELDS.isdisjoint(row.cells)] or rows[:1]
    variants, costs = reader.variants(selling, lambda row: [_variant(row, head, reader)], _REPEATED)
    product = Product(
        id=head.text("id"),
        title=head.text("title"),
        variants=variants,
        description=reader.description(head, "description"),
        brand=head.text("brand"),
        category=head.text("type") or _last_category(head.text("taxonomy")),
        tags=common.split_list(head.text("tags")),
        url=reader.url(head.text("id")),
        images=_images(rows, variants, reader),
        specs=dict(_specs(head, variants[0])) | reader.specs(head),
    )
    return Listing(product=product, status=status, costs=costs)


def _belongs(row: FileRow, head: FileRow, reader: ProductRowReader) -> bool:
    if "title" not in row.cells or row.text("title") == head.text("title"):
        return True
    reader.skip(row, Translatable(_RETITLED, row=head.number))
    return False


def _listing_status(rows: Sequence[FileRow], reader: ProductRowReader) -> ListingStatus:
    statuses = {reader.cell(row, "status", _status) for row in rows if "status" in row.cells}
    published = {reader.cell(row, "published", _published) for row in rows if "published" in row.cells}
    if "archived" in statuses:
        return "archived"
    return "draft" if "draft" in statuses or False in published else "active"


def _variant(row: FileRow, head: FileRow, reader: ProductRowReader) -> Variant:
    values = [row.text(field) if field in row.cells else "" for field in _VALUES]
    for field, value in zip(_VALUES, values, strict=True) if row is not head else ():
        if not value and head.cells.get(field, _NO_OPTION) != _NO_OPTION:
            raise BadRow(
                "{header} is blank, but other variants have one. Fill it in.", header=reader.headers[field]
            )
    # A quantity means nothing for a variant that Shopify doesn't track: it sells on at zero.
    tracked = "tracker" in row.cells or "tracker" not in reader.headers
    return Variant(
        id=common.variant_id(head.text("id"), [values[0] or _NO_OPTION, *values[1:]]),
        sku=row.text("sku").removeprefix("'"),
        options=_options(head, values),
        price=reader.cell(row, "price", reader.price),
        stock=reader.cell(row, "stock", reader.amounts.count) if tracked else None,
        backorder=bool(reader.cell(row, "backorder", _backorder)),
        compare_at=reader.optional(row, "compare_at", reader.price),
        image=reader.optional(row, "variant_image", read_link) or "",
    )


def _options(head: FileRow, values: Sequence[str]) -> dict[str, str]:
    options: dict[str, str] = {}
    for n, value in enumerate(values, 1):
        if value and value != _NO_OPTION:
            name = head.text(f"name{n}")
            options[name if name and name not in options else f"Option {n}"] = value
    # Older exports repeat the product's title where newer ones say "Default Title".
    return {} if options == {"Title": head.text("title")} else options


def _images(
    rows: Sequence[FileRow], variants: Sequence[Variant], reader: ProductRowReader
) -> tuple[str, ...]:
    pictured = [row for row in rows if "image" in row.cells]
    if len(pictured) > 1:
        pictured.sort(key=lambda row: reader.optional(row, "position", read_count) or len(rows))
    urls = [reader.optional(row, "image", read_link) for row in pictured] + [v.image for v in variants]
    return common.unique(urls)


def _last_category(path: str) -> str:
    return "" if path == "Uncategorized" else path.rpartition(">")[2].strip()


def _specs(head: FileRow, variant: Variant) -> Iterator[tuple[str, str]]:
    for field in filterfalse(LAYOUT.columns.__contains__, head.cells):
        options = {name.casefold() for name in variant.options}
        match = _SPEC.fullmatch(field)
        # A metafield that is linked to an option only repeats it, and a "gid://" is a reference.
        if match and match[1].casefold() not in options and "gid://" not in head.cells[field]:
            yield match[1], re.sub(r" ?; ?", ", ", head.text(field))


def _cells(edit: FileEdit, row: FileRow) -> dict[str, str]:
    if edit.field == "price":
        return {"price": edit.text}
    if "title" not in row.cells:
        return {}
    if edit.field == "status":
        publishes = edit.text == "active" and YES_OR_NO.get(row.text("published").casefold()) is False
        return {"status": edit.text} | ({"published": "true"} if publishes else {})
    if edit.field == "description":
        return {"description": text_to_html(edit.text)}
    field = {"title": "title", "brand": "brand", "category": "type", "tags": "tags"}.get(edit.field)
    return {field: edit.text} if field else {}


def _predates_status(columns: Set[str]) -> bool:
    """A whole export from before Shopify had drafts, and not a later one whose Status column was deleted."""
    return {"published", "tracker", "backorder"} <= columns and columns.isdisjoint(("status", "taxonomy"))


def _needs(
    rows: Sequence[FileRow], cells: common.EditedCells, columns: Set[str]
) -> common.RequiredCells | str:
    """Shopify overwrites every column that a file has, blank or not, and leaves the others alone.

    But it requires the title, may activate and publish a product that comes without those columns, and
    rebuilds the variants from the options of any file that has a price.
    """
    changed = dict.fromkeys(field for each in cells.values() for field in each)
    head = common.merge_rows(rows)
    status, published = head.text("status").casefold(), YES_OR_NO.get(head.text("published").casefold())
    is_hidden = "published" not in changed and published is False
    if is_hidden or ("status" not in changed and status not in ("active", "")):
        return N_("It is not on sale, and Shopify’s import could put it on sale.")
    if "status" not in changed and not status and not (published and _predates_status(columns)):
        return N_(
            "Your export gives it no Status, so a file could put a draft on sale. Import a whole export."
        )
    if "price" not in changed:
        return {min(cells): ("title", *changed)}
    selling = [row for row in rows if "title" in row.cells or not _VARIANT_FIELDS.isdisjoint(row.cells)]
    if any("price" not in cells.get(row.number, ()) for row in selling):
        # A variant left out could be deleted, and one put in would get its old price back.
        return N_("Only some of its variants change price, and a file could delete or reprice the others.")
    if not head.cells.keys() >= {"name1", "value1"}:
        return N_(
            "Your export has no options for it, so a file would delete its variants. Import a whole export."
        )
    linked = [head.text(field) for field in _LINKS if field in head.cells]
    if not all(name.startswith("product.metafields.shopify.") for name in linked):
        return N_("One of its options is linked to a custom metafield, which a file would lose.")
    metafields = [field for field in head.cells if any(f"({name})" in field for name in linked)]
    selling.sort(key=lambda row: ("title" not in row.cells, "name1" not in row.cells))
    return {row.number: ("title", *_OPTIONS, *metafields, *changed) for row in selling}


FORMAT = ProductFormat(
    key="shopify",
    title="Shopify",
    layout=LAYOUT,
    signatures=({"id", "title"},),
    listing=listing,
    sources={"category": ("type", "taxonomy"), "images": ("image",), "image": ("variant_image",)},
    link="{site}/products/{id}",
    export_rules=common.ExportRules(
        cells=_cells,
        always=("id",),
        needs=_needs,
        adds=("status",),
        has_defaults=True,
        advice=N_(
            "In Shopify, import it under Products, and tick “Overwrite products with matching handles”."
        ),
    ),
)
