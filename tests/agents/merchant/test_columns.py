import pytest

from shopclerk.agents.merchant.columns import cell_text, column_kinds, heading
from shopclerk.agents.sandbox.sheets import Sheet


@pytest.mark.parametrize(
    ("name", "cell", "title", "shown"),
    [
        ("net_sales", "279489.02", "Net sales", "£279,489.02"),
        ("avg_order_value", "-1250.456789", "Average order value", "-£1,250.46"),
        ("sales_per_order", "12.50", "Sales per order", "£12.50"),
        ("unit_price", "0.001", "Unit price", "0.001"),
        ("total_units", "53847", "Total units", "53,847"),
        ("units_per_order", "12.3456", "Units per order", "12.35"),
        ("sales", "1200", "Sales", "1,200"),
        ("refund_rate", "0.021456", "Refund rate", "0.0215"),
        ("margin_pct", "43.2891", "Margin", "43.3%"),
        ("Cost (EUR)", "1250.50", "Cost (EUR)", "1,250.50"),
        ("cost_eur", "4.50", "Cost eur", "4.50"),
        ("year", "2011", "Year", "2011"),
        ("order_number", "536365", "Order number", "536365"),
        ("sku", "85123", "SKU", "85123"),
        ("month", "2011-11-01 00:00:00", "Month", "2011-11-01"),
        ("cost", "", "Cost", ""),
        ("{x}", "1", "{x}", "1"),
    ],
)
def test_a_column_reads_as_its_name_says(name, cell, title, shown):
    [kind] = column_kinds(Sheet([name], [[cell]]), "GBP")
    assert (heading(str, name, kind), cell_text(cell, kind, "GBP", "en")) == (title, shown)


def test_won_have_no_decimals_and_korean_names_are_understood():
    row = ["1250000", "1200", "3"]
    kinds = column_kinds(Sheet(["순매출", "판매수량", "매출순위"], [row]), "KRW")
    assert [cell_text(*cell, "KRW", "ko") for cell in zip(row, kinds, strict=True)] == [
        "1,250,000원",
        "1,200",
        "3",
    ]
