"""Backtests the forecast on an order file, against repeating the last weeks.

    python benchmarks/forecast.py online_retail.csv.gz --currency GBP

The smoothing is chosen on the first 30 weeks: the lowest error among those that are within 10% of what sold
in all. The figures are then reported on later weeks only. Error is the sum of misses over the sum of sales.
"""

import argparse
import asyncio
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from shopclerk.commerce.sales import LedgerReader, item_outlook
from shopclerk.commerce.sales.forecast import RANGE_PERCENT, Backtest, Forecaster, Smoothing
from shopclerk.commerce.sales.outlook import forecast_history
from shopclerk.shop import Shop

SPLIT, AHEAD = 30, 4
CANDIDATES = [Smoothing(weight, cap) for weight in (0.1, 0.2, 0.3, 0.4) for cap in (None, 2, 3)]
Series = Sequence[Sequence[float]]


def backtest(series: Series, smoothing: Smoothing, weeks: int, origins: range) -> Backtest:
    return Backtest.total(Forecaster(one, smoothing).backtest(weeks, origins) for one in series)


def line(name: str, test: Backtest) -> str:
    return (
        f"{name:34} error {test.error / test.actual:6.1%}  naive {test.naive_error / test.actual:6.1%}  "
        f"bias {test.expected / test.actual - 1:+6.1%}  in range {test.in_range / test.forecasts:6.1%}  "
        f"({test.forecasts:,} forecasts)"
    )


def weekly(reader: LedgerReader) -> tuple[Series, Series]:
    """Each item's units, and the shop's net sales."""
    history = forecast_history(reader)
    assert history, "The file needs more weeks of orders."
    shop = [0.0] * (history.days // 7)
    for day, sums in reader.days(history).items():
        shop[(day - history.first.toordinal()) // 7] += float(reader.money(sums.net).amount)
    return [item.units.weeks for item in item_outlook(reader).items.values()], [shop]


def report(shop: Shop) -> None:
    items, whole = asyncio.run(shop.sales.read(weekly))
    print(f"Choosing, on weeks 9 to {SPLIT}:")
    tried = {one: backtest(items, one, AHEAD, range(8, SPLIT - AHEAD + 1)) for one in CANDIDATES}
    for one, test in tried.items():
        print(line(str(one), test))
    fair = [one for one, test in tried.items() if abs(test.expected / test.actual - 1) < 0.1]
    best = min(fair or tried, key=lambda one: tried[one].error)
    print(f"Best: {best}. Built in: {Smoothing()}.")
    print(
        f"\nBuilt in, on weeks {SPLIT + 1} to {len(whole[0])}, with a range meant to hold {RANGE_PERCENT}%:"
    )
    for name, series in (("each item's units", items), ("the shop's net sales", whole)):
        for weeks in (1, AHEAD, 8):
            test = backtest(series, Smoothing(), weeks, range(SPLIT, len(whole[0])))
            print(line(f"{name}, {weeks} weeks", test))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--currency", default="USD")
    given = parser.parse_args()
    command = Path(sys.executable).with_name("shopclerk")
    with TemporaryDirectory() as folder:
        subprocess.run(
            [command, "init", folder, "--currency", given.currency], check=True, capture_output=True
        )
        subprocess.run([command, "--shop", folder, "import", "orders", given.file], check=True)
        with Shop.open(folder, model="basic") as shop:
            report(shop)


if __name__ == "__main__":
    main()
