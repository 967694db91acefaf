import pytest

from shopclerk.core.money import Money


def test_precision_is_kept_until_the_one_rounding():
    assert (Money.of("0.001", "GBP") * 1000).plain() == "1.00"
    assert Money.of("2.665", "USD").plain() == "2.67"


@pytest.mark.parametrize(
    ("money", "locale", "shown"),
    [
        (("12000.00", "KRW"), "ko", "12,000원"),
        (("80", "JPY"), "en", "¥80"),
        (("1.5", "KWD"), "en", "KWD1.500"),
    ],
)
def test_an_amount_is_shown_in_its_currencys_digits(money, locale, shown):
    assert Money.of(*money).format(locale) == shown


def test_floats_and_mixed_currencies_are_refused():
    with pytest.raises(TypeError):
        Money.of(0.1, "USD")
    with pytest.raises(ValueError, match="mixed"):
        Money.of(1, "USD") + Money.of(1, "KRW")


def test_a_unit_cost_has_the_currencys_digits_and_loses_none():
    costs = (("85.8", "USD"), ("0.125", "USD"), ("1200", "KRW"))
    assert [Money.of(*cost).unrounded() for cost in costs] == ["85.80", "0.125", "1200"]
