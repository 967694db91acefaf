"""Seeded simulations of shops whose owner looks at the result every day.

`pytest -m long -s tests/commerce/holdout` prints the rates.
"""

import math
from collections import Counter
from random import Random
from statistics import NormalDist

import pytest

from shopclerk.commerce.holdout import GroupSums, lifts
from shopclerk.commerce.holdout.lift import order_cap

MEASURES = ("conversion", "basket", "revenue")
BUYING, AGAIN = 0.03, 0.1  # of visitors, and of buyers


def order_value(chance):
    """Log-normal, and one order in a hundred is a trade buyer's, from a tail that has no finite variance."""
    return int(
        60e6
        * chance.lognormvariate(0, 0.9)
        * (5 * chance.paretovariate(1.5) if chance.random() < 0.01 else 1)
    )


def daily_lifts(seed, *, days, visitors, held_out, conversion=1.0, basket=1.0):
    chance = Random(seed)
    cap = order_cap([order_value(chance) for _ in range(1000)])

    def a_day(count, rate, scale):
        buyers, place = [], 0
        while (place := place + 1 + int(math.log(1 - chance.random()) / math.log(1 - rate))) <= count:
            buyers.append([int(order_value(chance) * scale) for _ in range(1 + (chance.random() < AGAIN))])
        return GroupSums.of(count, buyers, cap)

    shown, held = GroupSums(), GroupSums()
    for _ in range(days):
        shown += a_day(round(visitors * (1 - held_out)), BUYING * conversion, basket)
        held += a_day(round(visitors * held_out), BUYING, 1)
        if found := lifts(shown, held):
            yield found


def rates(runs, truth, **shop):
    """The shares of runs in which an interval missed the truth on any day, and that ended as "higher"."""
    missed, higher = Counter(), Counter()
    for seed in range(runs):
        looks = list(daily_lifts(seed, **shop))
        wrong = {m for look in looks for m in MEASURES if not look[m].low <= truth.get(m, 0) <= look[m].high}
        missed.update([*wrong, "any"] if wrong else [])
        higher.update(m for m in MEASURES if looks[-1][m].verdict == "higher")
    missed, higher = ({name: count / runs for name, count in one.items()} for one in (missed, higher))
    print(shop, "missed", missed, "higher at the end", higher)
    return Counter(missed), Counter(higher)


def test_there_is_no_estimate_until_the_smaller_group_could_have_fifty_buyers():
    shown = GroupSums.of(9000, [[10]] * 440, 99)
    assert lifts(shown, GroupSums.of(1000, [[10]] * 59, 99)) == lifts(GroupSums(), GroupSums()) == {}
    found = lifts(shown, GroupSums.of(1000, [[10]] * 60, 99))
    z = 2.7955
    assert 2 * (1 - NormalDist().cdf(z) + z * NormalDist().pdf(z)) == pytest.approx(0.05, abs=1e-5)
    low = 440 / 9000 / 0.06 / math.exp(z * math.sqrt(1 / 440 - 1 / 9000 + 1 / 60 - 1 / 1000))
    assert float(found["conversion"].low) == pytest.approx(100 * (low - 1), abs=0.05)
    assert (found["basket"].percent, found["basket"].verdict) == (0, "unclear")


def test_neither_conversion_nor_basket_is_a_finding_while_revenue_is_none():
    found = lifts(GroupSums.of(9000, [[80]] * 1000, 999), GroupSums.of(9000, [[100]] * 800, 999))
    assert [found[m].percent for m in MEASURES] == [25, -20, 0]
    assert all(one.low <= 0 <= one.high and one.verdict == "unclear" for one in found.values())


def test_a_planted_lift_is_found_and_lies_inside_its_interval():
    *_, last = daily_lifts(1, days=10, visitors=150_000, held_out=0.5, conversion=1.1)
    assert [last[m].verdict for m in MEASURES] == ["higher", "unclear", "higher"]
    assert last["revenue"].low < 10 < last["revenue"].high


@pytest.mark.long
@pytest.mark.parametrize("held_out", [0.5, 0.1])
def test_no_effect_is_called_one_in_about_one_year_of_daily_looks_in_twenty(held_out):
    missed, _ = rates(500, {}, days=365, visitors=1000, held_out=held_out)
    assert 0.01 <= missed["any"] <= 0.06


@pytest.mark.long
@pytest.mark.parametrize("planted", ["conversion", "basket"])
def test_a_lift_of_a_tenth_stays_inside_its_interval_every_day(planted):
    truth = {planted: 10, "revenue": 10}
    missed, higher = rates(200, truth, days=180, visitors=4000, held_out=0.5, **{planted: 1.1})
    assert all(missed[m] <= 0.07 for m in MEASURES) and higher[planted] > 0.8
