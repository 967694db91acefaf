"""Approved new products as a file of drafts to upload: Shopify's, WooCommerce's, or a plain sheet."""

from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal

from shopclerk.commerce.proposals import NewProduct, NewVariant, Proposal, change_list_csv, proposed_product
from shopclerk.connectors.product_files.exporting import ExportFile
from shopclerk.core.files import csv_file
from shopclerk.core.languages.translation import N_
from shopclerk.core.sheets import text_to_html

_Rows = Iterator[dict[str, str]]  # cells by header


def export_new_products(waiting: Sequence[Proposal], format_key: str) -> list[ExportFile]:
    files = []
    if made := [proposed_product(line) for one in waiting if not one.undoes for line in one.lines]:
        format_key = format_key if format_key in _FORMATS else "plain"
        rows_of, advice = _FORMATS[format_key]
        rows = [row for product in made for row in rows_of(product)]
        header = list(dict.fromkeys(name for row in rows for name in row))
        content = csv_file(header, ([row.get(name, "") for name in header] for row in rows))
        files.append(ExportFile(f"new-products-{format_key}.csv", content, len(made), advice))
    if removed := [(one, line) for one in waiting if one.undoes for line in one.lines]:
        advice = N_("Delete these drafts on your platform.")
        files.append(ExportFile("drafts-to-delete.csv", change_list_csv(removed), len(removed), advice))
    return files


def _number(value: Decimal | int | None) -> str:
    return "" if value is None else f"{Decimal(value):f}"


def _shopify(product: NewProduct) -> _Rows:
    """Its file has no place for specs. Published, so that making it active is all that is left to do."""
    for at, variant in enumerate(product.variants):
        row = {"Handle": product.id}
        if not at:
            row |= {"Title": product.title, "Body (HTML)": text_to_html(product.description)}
            row |= {"Vendor": product.brand, "Type": product.category, "Tags": ", ".join(product.tags)}
            row |= {"Published": "true", "Status": "draft"}
        for number, (name, value) in enumerate((variant.options or {"Title": "Default Title"}).items(), 1):
            row |= {f"Option{number} Name": "" if at else name, f"Option{number} Value": value}
        yield row | {
            "Variant SKU": variant.sku,
            "Variant Inventory Tracker": "" if variant.stock is None else "shopify",
            "Variant Inventory Qty": _number(variant.stock),
            "Variant Inventory Policy": "deny",
            "Variant Fulfillment Service": "manual",
            "Variant Price": _number(variant.price),
            "Cost per item": _number(variant.cost),
        }
    yield from ({"Handle": product.id, "Image Src": url} for url in product.images)


def _woocommerce(product: NewProduct) -> _Rows:
    def listed(*values: str) -> str:
        return ", ".join(value.replace(",", "\\,") for value in values)

    def attributes(values: dict[str, str]) -> dict[str, str]:
        cells: dict[str, str] = {}
        for number, (name, value) in enumerate(values.items(), 1):
            parts = {"name": name, "value(s)": value, "visible": "1", "global": "0"}
            cells |= {f"Attribute {number} {part}": text for part, text in parts.items()}
        return cells

    def sold(variant: NewVariant) -> dict[str, str]:
        amounts = {"Regular price": variant.price, "Cost of goods": variant.cost, "Stock": variant.stock}
        return {"SKU": variant.sku} | {name: _number(value) for name, value in amounts.items()}

    options = {name: listed(*values) for name, values in product.options.items()}
    head = {"Type": "variable" if options else "simple", "SKU": product.id, "Name": product.title}
    head |= {"Published": "-1", "Description": text_to_html(product.description).replace("[", "&#91;")}
    head |= {"Categories": listed(product.category), "Tags": listed(*product.tags)}
    head |= {"Brands": listed(product.brand), "Images": listed(*product.images)}
    head |= attributes(
        {**options, **{name: listed(text) for name, text in product.specs.items() if name not in options}}
    )
    if not options:
        yield head | sold(product.variants[0]) | {"SKU": product.variants[0].sku or product.id}
        return
    yield head
    for variant in product.variants:  # each names its parent by SKU
        chosen = attributes({name: listed(variant.options[name]) for name in options})
        name = f"{product.title} - {', '.join(variant.options.values())}"
        yield (
            {"Type": "variation", "Name": name, "Published": "1", "Parent": product.id}
            | sold(variant)
            | chosen
        )


def _plain(product: NewProduct) -> _Rows:
    for variant in product.variants:
        row = {"Group ID": product.id, "Title": product.title, "Status": "draft", "SKU": variant.sku}
        row |= {"Option": " / ".join(variant.options.values()), "Price": _number(variant.price)}
        row |= {"Cost": _number(variant.cost), "Stock": _number(variant.stock), "Brand": product.brand}
        row |= {"Category": product.category, "Tags": ", ".join(product.tags)}
        row |= {"Description": product.description, "Images": ", ".join(product.images)}
        yield row | {name: text for name, text in product.specs.items() if name not in row}


_FORMATS: dict[str, tuple[Callable[[NewProduct], _Rows], str]] = {
    "shopify": (_shopify, N_("In Shopify, import it under Products. They arrive as drafts.")),
    "woocommerce": (
        _woocommerce,
        N_("In WordPress, choose Products, then Import, and leave “Update existing products” unticked."),
    ),
    "plain": (_plain, N_("Add these products to your storefront as drafts, and import its products again.")),
}
