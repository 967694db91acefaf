"""How a table's columns read to a person. A file has only names and digits, so the names decide.

Where a name leaves a doubt, the figure is shown as a plain number, which is never wrong.
"""

import re
from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Decimal
from typing import Literal

from babel.numbers import format_decimal, is_currency

from shopclerk.agents.sandbox.sheets import Sheet, number_in, numeric_columns
from shopclerk.core.cards import Gettext
from shopclerk.core.languages import vocabulary
from shopclerk.core.languages.translation import N_
from shopclerk.core.money import Money, smallest_unit

ColumnKind = Literal["text", "number", "money", "percent"]

_WORDS = {
    kind: vocabulary.pattern(f"cells.columns.{kind}") for kind in ("money", "number", "percent", "label")
}
_SPELLED = vocabulary.table("cells.heading_words")
# The views' and reports' own columns, which have a translation.
_TRANSLATED = {
    *(N_("Net sales"), N_("Gross sales"), N_("Orders"), N_("Units"), N_("Refunds"), N_("Discounts")),
    *(N_("Customer"), N_("Customers"), N_("Country"), N_("Region"), N_("Title"), N_("Category")),
    *(N_("Brand"), N_("Price"), N_("Cost"), N_("Stock"), N_("Status"), N_("Share"), N_("Margin")),
    *(N_("First order"), N_("Last order"), N_("Description"), N_("Rating"), N_("Month"), N_("Day")),
}


def heading(_: Gettext, name: str, kind: ColumnKind = "text") -> str:
    """`net_sales` is "Net sales". A heading that a person wrote stays as it is."""
    if name != name.lower() or not re.fullmatch(r"\w+(?: \w+)*", name):
        return name
    words = name.replace("_", " ").split() or [name]
    if kind == "percent" and len(words) > 1 and words[-1] in ("pct", "percent"):
        words.pop()  # each cell has the sign
    text = " ".join(_SPELLED.get(word, word) for word in words)
    text = text[0].upper() + text[1:]
    if text == "Orders" and kind != "text":  # in Korean, a list of orders is another word
        return _("Order count")
    return _(text) if text in _TRANSLATED else text


def column_kinds(sheet: Sheet, currency: str) -> list[ColumnKind]:
    return [
        _kind(name, [row[at] for row in sheet.rows], currency) if is_numeric else "text"
        for at, (name, is_numeric) in enumerate(zip(sheet.columns, numeric_columns(sheet), strict=True))
    ]


def cell_text(cell: str, kind: ColumnKind, currency: str, locale: str) -> str:
    if kind == "text" or (number := number_in(cell)) is None:
        return cell.removesuffix(" 00:00:00")
    if kind == "money" and (not number or abs(number) >= smallest_unit(currency)):
        return Money(number, currency).rounded().format(locale)
    places = 1 if kind == "percent" else 2
    if number and abs(number) < (Decimal("0.05") if kind == "percent" else 1):
        # A share, or a price of a tenth of a penny, must not round to nothing.
        places = max(places, places - number.adjusted())
    written = max(-int(number.as_tuple().exponent), 0)
    shown = number.quantize(Decimal(1).scaleb(-min(places, written)), ROUND_HALF_UP)
    pattern = "#,##0" + ("." + "0" * min(places, written) if written else "")
    return format_decimal(shown, pattern, locale=locale) + "%" * (kind == "percent")


def _kind(name: str, cells: Sequence[str], currency: str) -> ColumnKind:
    """The last telling word decides: "sales_count" is a count, and "order_value" is money."""
    words = re.sub(r"[\W_]+", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).replace("%", " pct ")).lower()
    if _WORDS["percent"].search(words):
        return "percent"
    subject = vocabulary.pattern("cells.columns.qualifier").split(words)[0]
    found = [(hit.end(), kind) for kind, pattern in _WORDS.items() for hit in pattern.finditer(subject)]
    kind = max(found, default=(0, "number"))[1]
    if kind == "label":  # a year, or a postcode
        return "text"
    # A query gives an amount the currency's places, so whole numbers are more likely a count.
    is_whole = smallest_unit(currency or "USD") < 1 and not any("." in cell for cell in cells)
    return (
        "money"
        if kind == "money" and currency and not is_whole and not _names_a_unit(name, currency)
        else "number"
    )


def _names_a_unit(name: str, currency: str) -> bool:
    """As a supplier's sheet may: "Cost (EUR)", "price_eur", "Price €"."""
    codes = {
        word.upper() for word in re.split(r"[\W_]+", name) if word.isupper() or name.lower().endswith(word)
    }
    return bool(re.search("[$€£¥₩]", name)) or any(
        is_currency(code) for code in codes - {currency, "ALL", "TOP"}
    )
