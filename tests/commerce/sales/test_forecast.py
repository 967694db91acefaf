"""Forecasts, and that what is said of their past errors could not have known the future."""

import random
from datetime import date, timedelta

import pytest

from shopclerk.commerce.sales import SalesScope
from shopclerk.commerce.sales.forecast import Backtest, Forecaster
from shopclerk.core.errors import Refusal
from tests.commerce.sales.office import period


def test_one_bulk_order_barely_moves_the_forecast():
    assert Forecaster([10] * 12 + [5000]).estimate(4).expected < 55


def test_the_weeks_before_a_product_was_launched_do_not_count_against_it():
    assert Forecaster([0] * 20 + [10, 10]).estimate(4).expected == 40


def test_a_past_forecast_knows_nothing_of_the_weeks_after_it():
    weeks = [10 + 40 * (at % 52 in range(10, 20)) + at % 3 for at in range(104)]
    for at in range(1, 104):
        assert Forecaster(weeks).estimate(4, at=at) == Forecaster(weeks[:at]).estimate(4)


def test_a_season_is_followed_only_once_it_has_proved_itself():
    year = [100 if at in range(10, 18) or at in range(40, 48) else 40 for at in range(52)]
    assert Forecaster(year + year[:40]).estimate(4).expected == pytest.approx(400, rel=0.02)
    assert Forecaster(year + [40] * 40).estimate(4).expected == pytest.approx(160, rel=0.02)


def test_on_steady_noisy_sales_it_beats_repeating_the_last_week_and_its_range_holds():
    chance = random.Random(1)
    series = ([chance.gammavariate(4, 25) for _ in range(40)] for _ in range(100))
    score = Backtest.total(Forecaster(one).recent_backtest(1) for one in series).score
    assert score.error_percent < 0.85 * score.naive_error_percent and 72 <= score.in_range_percent <= 88


async def test_a_month_under_way_is_what_has_sold_and_a_forecast_of_the_rest(office):
    days = [date(2025, 6, 10) - timedelta(n) for n in range(140)]
    office.take(*(f"{n},{day},A,Lamp,2,5.00" for n, day in enumerate(days)), "x,2025-06-02,B,Rug,1,90.00")
    found = await office.sales.forecast(period("2025-06-01", "2025-06-30"), SalesScope(words="lamp"))
    assert (found.so_far.plain(), found.total.value.plain()) == ("100.00", "300.00")
    assert found.so_far < found.total.low < found.total.value < found.total.high
    assert (found.score.error_percent, found.last_year) == (0, None)
    units = await office.sales.forecast(2, SalesScope(words="A"), metric="units")
    assert (units.total.period, units.total.value) == (period("2025-06-11", "2025-06-24"), 28)
    with pytest.raises(Refusal, match="end on 2025-06-10"):
        await office.sales.forecast(period("2026-06-01", "2026-06-30"))


async def test_a_few_days_of_orders_give_no_forecast(quick_office):
    quick_office.take("1,2025-06-02,B,Rug,1,90.00")
    with pytest.raises(Refusal, match="at least a week"):
        await quick_office.sales.forecast(4)


PEAK = [400] + [10] * 44 + [800] * 8  # 53 weeks: twice last year's, whose peak ended now


def test_a_peak_ends_when_it_did_last_year_and_growth_is_allowed_for():
    found = Forecaster(PEAK).estimate(4, after=2)
    assert found.is_lowered and 4 * 20 <= found.expected < 4 * 80
    assert Forecaster(PEAK).last_year(4.5, after=2) == 45
    sold_out = Forecaster([*PEAK[:-3], 0, 0, 0])
    assert sold_out.estimate(4, after=2, pace_at=sold_out.last_sale).is_lowered


def test_steady_sales_are_not_lowered_by_growth_or_by_a_stock_out_last_year():
    for weeks in ([10] * 40 + [50] * 13, [50] + [0] * 8 + [50] * 44, [0] * 40 + [50] * 13):
        assert Forecaster(weeks).estimate(4).expected == pytest.approx(200, rel=0.1)


def test_what_is_new_since_last_year_comes_down_with_the_shop():
    assert Forecaster([0] * 45 + [50] * 8, part_of=Forecaster(PEAK)).estimate(4, after=2).expected < 25
