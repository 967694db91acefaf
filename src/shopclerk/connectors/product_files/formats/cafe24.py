"""Cafe24's product download. It has no stock, no links and no option surcharges, and codes for names."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from shopclerk.catalog.types import Listing, Product, Variant
from shopclerk.connectors.product_files.formats import common
from shopclerk.connectors.product_files.formats.common import FileEdit, ProductFormat, ProductRowReader
from shopclerk.core.languages.translation import N_
from shopclerk.core.money import Money
from shopclerk.core.sheets import (
    YES_OR_NO,
    BadCell,
    FileRow,
    Layout,
    html_to_text,
    keyword_reader,
    text_to_html,
)
from shopclerk.core.text import one_line

LAYOUT = Layout(
    name="a Cafe24 product download",
    source="In Cafe24's admin, open 상품 목록 and choose 엑셀 다운로드.",
    columns={
        "id": ("상품코드",),
        "number": ("상품번호",),
        "sku": ("자체 상품코드",),
        "displayed": ("진열상태",),
        "selling": ("판매상태",),
        "category": ("상품분류 번호",),
        "title": ("상품명",),
        "english_title": ("영문 상품명",),
        "model": ("모델명",),
        "summary": ("상품 요약설명",),
        "brief": ("상품 간략설명",),
        "description": ("상품 상세설명",),
        "tags": ("검색어설정",),
        "tax": ("과세구분",),
        "compare_at": ("소비자가",),
        "cost": ("공급가",),
        "before_tax": ("상품가",),
        "price": ("판매가",),
        "price_hidden": ("판매가 대체문구 사용",),
        "has_options": ("옵션사용",),
        "options": ("옵션입력",),
        "image": ("이미지등록(상세)",),
        "brand": ("브랜드",),
        "material": ("상품소재",),
    },
    required=("id", "title", "price", "displayed"),
)

_OWN_BRAND = "B0000000"
_yes = keyword_reader({"y": True, "n": False, "t": True, "f": False, **YES_OR_NO})


def _listing(rows: Sequence[FileRow], reader: ProductRowReader) -> Listing:
    head, id = rows[0], rows[0].code("id")
    title = reader.title(head)
    shown = reader.cell(head, "displayed", _yes) or "displayed" not in reader.headers
    variants, costs = reader.variants(rows, lambda row: _variants(row, reader))
    names = reader.answers.categories
    category, *others = [names[code] for code in _categories(head) if names.get(code)] or [""]
    product = Product(
        id=id,
        title=one_line(html_to_text(title)) if re.search(r"</\w+>|<br", title, re.IGNORECASE) else title,
        variants=variants,
        description=reader.description(head, "summary", "brief", "description"),
        brand=reader.answers.brands.get(head.text("brand"), ""),
        category=category,
        tags=tuple(dict.fromkeys([*common.split_list(head.text("tags")), *others])),
        url=reader.url(id, head.code("sku"), head.code("number") or _number(id)),
        images=reader.pictures([head], "image"),
        specs=reader.specs(head, "english_title", "model", "material"),
    )
    costs = {id: cost for id, cost in costs.items() if cost.amount}  # Cafe24 writes 0 where none was entered
    return Listing(product=product, status="active" if shown else "draft", costs=costs)


def _variants(row: FileRow, reader: ProductRowReader) -> Iterator[Variant]:
    has_options = reader.cell(row, "has_options", _yes) is not False
    choices = reader.cell(row, "options", _choices) if has_options else None
    priced = not reader.cell(row, "price_hidden", _yes)  # the shop shows words in place of the price
    price = reader.cell(row, "price", reader.price) if priced else None
    compare_at = reader.optional(row, "compare_at", reader.price)
    if any(len(values) > 1 for values in (choices or {}).values()) and not reader.answers.no_surcharges:
        price = compare_at = None  # 10 kg may be an option of the 350 g jar
    for options in common.combinations(choices or {}):
        yield Variant(
            id=common.variant_id(row.code("id"), options.values()),
            sku=row.code("sku") or row.code("id"),
            options=options,
            price=price,
            compare_at=compare_at,
            for_sale=reader.cell(row, "selling", _yes) is not False,
        )


def _choices(cell: str) -> dict[str, tuple[str, ...]]:
    matches = [re.fullmatch(r"([^{}]+){([^{}]+)}", part.strip()) for part in one_line(cell).split("//")]
    choices = {match[1].strip(): common.split_list(match[2], "|") for match in matches if match}
    if len(choices) < len(matches) or not all(choices.values()):
        raise BadCell(
            '{header} "{value}" is not understood. Write {choices}.',
            choices="it like 색상{블랙|화이트}//사이즈{S|M}",
        )
    return choices


def _number(code: str) -> str:
    """A page's address has the product's number, which its code spells in base 26: P00000NB is 339."""
    match = re.fullmatch(r"P0*([A-Z]+)", code)
    return str(sum((ord(c) - 65) * 26**at for at, c in enumerate(reversed(match[1])))) if match else ""


def _categories(row: FileRow) -> tuple[str, ...]:
    return common.split_list(row.code("category"), "|")


def _cells(edit: FileEdit, row: FileRow) -> dict[str, str]:
    if edit.field == "price":
        # A shop's settings decide which of the two prices Cafe24 reads, so they are kept in step.
        rate = re.fullmatch(r"A\|(\d\d?(?:\.\d+)?)", row.text("tax"))
        before_tax = Money(Decimal(edit.text) / (1 + Decimal(rate[1] if rate else 0) / 100), edit.currency)
        return {"price": edit.text} | ({"before_tax": before_tax.plain()} if "tax" in row.cells else {})
    if edit.field == "status":
        return {"displayed": "Y" if edit.text == "active" else "N"}
    if edit.field == "description" and "description" not in row.cells:  # a page of pictures is never replaced
        first, _, rest = edit.text.partition("\n")
        return {"summary": first, "brief": text_to_html(rest)}
    return {"title": {"title": edit.text}, "tags": {"tags": edit.text.replace(", ", ",")}}.get(edit.field, {})


FORMAT = ProductFormat(
    key="cafe24",
    title=N_("Cafe24"),
    layout=LAYOUT,
    signatures=({"id", "category"}, {"id", "options", "has_options"}, {"id", "displayed", "image"}),
    listing=_listing,
    link="{site}/product/detail.html?product_no={number}",
    image_base="{site}/web/product/big/",
    currency="KRW",
    lacks_surcharges=True,
    codes={
        "categories": _categories,
        "brands": lambda row: [c for c in [row.text("brand")] if c not in ("", _OWN_BRAND)],
    },
    export_rules=common.ExportRules(
        cells=_cells,
        always=("id",),
        needs=lambda rows, cells, columns: dict.fromkeys(cells, ("title",)),
        advice=N_("In Cafe24's admin, upload it under 상품 엑셀 관리 as a change to existing products."),
    ),
)
