"""Forecasts one series of weekly figures. It knows nothing of shops; benchmarks/forecast.py measures it.

The method is exponential smoothing that caps a freak week, as one bulk order says little of the next month.
The range is that of a gamma distribution, which can't go below zero, with the variance of past errors.
With over a year of weeks, no week is forecast far above what it sold last year, scaled by growth since.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import ceil, floor, inf, sqrt
from statistics import NormalDist, fmean, median
from typing import NamedTuple

RANGE_PERCENT = 80  # the aim. It often holds less, so people are told only what the backtest found
ACTIVE_WEEKS = 13  # what has sold nothing for so long is neither planned nor scored
_Z = NormalDist().inv_cdf(0.5 + RANGE_PERCENT / 200)
_SETTLED = 4  # weeks, before which a series' own spread is not to be trusted
_YEAR = 52
_SEASON_MUST_CUT = 0.8  # of the error, or a year of luck would be taken for a season
_STRONGEST_SEASON = 3
_HEADROOM = 1.25  # over what last year supports, which is one noisy sample
_LEAST_SHARE = 0.1  # of the recent pace, as last year's zero may only mean that it was sold out


class Smoothing(NamedTuple):
    weight: float = 0.3  # of the newest week
    cap: float | None = 3  # in standard deviations above the level


_CHOSEN = Smoothing()


class Estimate(NamedTuple):
    expected: float
    low: int
    high: int
    is_lowered: bool = False  # markedly, as last year's sales fell after this time of year


class _State(NamedTuple):
    level: float
    variance: float  # of the error one week ahead
    weeks: int  # since the first sale


@dataclass(frozen=True)
class Backtest:
    """Forecasts from earlier weeks alone, against what then sold. Naive ones repeat the last weeks."""

    forecasts: int = 0
    actual: float = 0
    expected: float = 0
    error: float = 0
    naive_error: float = 0
    in_range: int = 0

    @classmethod
    def total(cls, parts: Iterable["Backtest"]) -> "Backtest":
        return cls(*map(sum, zip(*(vars(part).values() for part in parts), strict=True)))

    @property
    def score(self) -> "ForecastScore | None":
        if self.forecasts < _SETTLED or not self.actual:
            return None
        error, naive = (round(100 * each / self.actual) for each in (self.error, self.naive_error))
        return ForecastScore(self.forecasts, error, naive, round(100 * self.in_range / self.forecasts))


@dataclass(frozen=True)
class ForecastScore:
    forecasts: int
    error_percent: int  # of what sold
    naive_error_percent: int
    in_range_percent: int


class Forecaster:
    """`at` is how many of the weeks a forecast may know, so that one method serves today and the backtest."""

    def __init__(
        self, weeks: Sequence[float], smoothing: Smoothing = _CHOSEN, *, part_of: "Forecaster | None" = None
    ) -> None:
        """`part_of` has the same weeks. Its year stands in if this series wasn't selling a year ago."""
        self.weeks, self._smoothing, self._part_of = [max(week, 0) for week in weeks], smoothing, part_of

    @cached_property
    def _states(self) -> list[_State]:
        (weight, cap), level, variance, count = self._smoothing, 0.0, 0.0, 0
        states = [_State(0, 0, 0)]
        for value in self.weeks:
            if count or value:
                count += 1
                if cap and count > _SETTLED:
                    value = min(value, level + cap * sqrt(max(variance, level, 1)))
                if count > 1:
                    variance += max(weight / 2, 1 / (count - 1)) * ((value - level) ** 2 - variance)
                level += max(weight, 1 / count) * (value - level)
            states.append(_State(level, variance, count))
        return states

    def is_active(self, at: int | None = None) -> bool:
        return any(self.weeks[:at][-ACTIVE_WEEKS:])

    @property
    def last_sale(self) -> int:
        """The `at` that follows the last week with a sale."""
        return next((at for at in range(len(self.weeks), 0, -1) if self.weeks[at - 1]), 0)

    def estimate(
        self,
        weeks: float,
        *,
        after: float = 0,
        at: int | None = None,
        pace_at: int | None = None,
        late: float = 0,
    ) -> Estimate:
        """The total of so many weeks, which begin `after` weeks from now.

        Now is `late` weeks past `at`. The pace of sales is that of `pace_at`, if that is earlier.
        """
        at = len(self.weeks) if at is None else at
        pace_at = at if pace_at is None else pace_at
        (level, variance, known), weight = self._states[pace_at], self._smoothing.weight
        start = late + after
        season = self._season(pace_at, weeks, at - pace_at + start) if self.is_seasonal(pace_at) else 1
        if not (expected := (unchecked := level * weeks * season)):
            return Estimate(0, 0, 0)
        if at > _YEAR:
            ceiling = self._ceiling(at, level)
            expected -= sum(part * max(level * season - ceiling(n), 0) for n, part in _parts(start, weeks))
            season *= expected / unchecked
        variance = max(variance, level, level**2 / 4 if known < _SETTLED else 0) * season**2
        # Each week's surprise also moves the level, and so the weeks after it.
        later = max(weeks - 1, 0)
        variance *= weeks * (1 + weight * later + weight**2 * (later * (2 * weeks - 1) / 6 + after * weeks))
        spread = min(variance / expected**2, 4) / 9
        low, high = (expected * max(1 - spread + z * sqrt(spread), 0) ** 3 for z in (-_Z, _Z))
        return Estimate(expected, floor(low), ceil(high), expected * _HEADROOM < unchecked)

    def last_year(self, weeks: float, *, after: float = 0) -> float | None:
        """What sold a year before those weeks, if it is on record. Part of a week has its share."""
        if (at := len(self.weeks)) < _YEAR:
            return None
        return sum(part * self.weeks[at - _YEAR + n % _YEAR] for n, part in _parts(after, weeks))

    def _ceiling(self, at: int, level: float) -> Callable[[int], float]:
        """The most that each coming week is forecast to sell, so that a peak isn't carried past its end."""
        year_ago = at - _YEAR
        overlap = fmean(self.weeks[max(year_ago - _SETTLED, 0) : year_ago])

        def same_week(week: int) -> float:
            then = year_ago + week % _YEAR
            return _HEADROOM * max(self.weeks[then], fmean(self.weeks[then - 1 : min(then + 2, at)]))

        if overlap:
            # What sells all year is not at a peak, whatever a few weeks of last year say.
            months = (sum(self.weeks[n : n + _SETTLED]) for n in range(year_ago, at, _SETTLED))
            least = max(median(months) / _SETTLED, _LEAST_SHARE * level)
            return lambda week: max(same_week(week) * max(level / overlap, 1), least)
        if not self._part_of or not (whole := self._part_of._states[at].level):
            return lambda week: inf
        of_whole = self._part_of._ceiling(at, whole)
        return lambda week: max(same_week(week), level * of_whole(week) / whole)

    def backtest(self, weeks: int, origins: Iterable[int]) -> Backtest:
        count = in_range = 0
        sold = forecast = error = naive_error = 0.0
        for at in origins:
            if weeks <= at <= len(self.weeks) - weeks and self.is_active(at):
                actual, guess = sum(self.weeks[at : at + weeks]), self.estimate(weeks, at=at)
                count, in_range = count + 1, in_range + (guess.low <= actual <= guess.high)
                sold, forecast = sold + actual, forecast + guess.expected
                error += abs(guess.expected - actual)
                naive_error += abs(sum(self.weeks[at - weeks : at]) - actual)
        return Backtest(count, sold, forecast, error, naive_error, in_range)

    def recent_backtest(self, weeks: int) -> Backtest:
        last = len(self.weeks) - weeks
        return self.backtest(weeks, range(last - ACTIVE_WEEKS + 1, last + 1))

    def is_seasonal(self, at: int | None = None) -> bool:
        """Whether following last year's shape would have been clearly better, in the weeks known by then."""
        known = (len(self.weeks) if at is None else at) - _YEAR - 2 * _SETTLED
        return known >= _SETTLED and self._season_gains[known] > 0

    @cached_property
    def _season_gains(self) -> list[float]:
        """A running total over the forecasts that had a year behind them."""
        gains = [0.0]
        for at in range(_YEAR + _SETTLED, len(self.weeks) - _SETTLED + 1):
            actual, plain = sum(self.weeks[at : at + _SETTLED]), self._states[at].level * _SETTLED
            seasonal = plain * self._season(at, _SETTLED, 0)
            gains.append(gains[-1] + _SEASON_MUST_CUT * abs(plain - actual) - abs(seasonal - actual))
        return gains

    def _season(self, at: int, weeks: float, after: float) -> float:
        """How last year's same weeks compared with the level before them."""
        then = self._states[at - _YEAR]
        start = at - _YEAR + round(after)
        same = self.weeks[start : min(start + ceil(weeks), at)]
        if then.weeks < _SETTLED or not then.level or not same:
            return 1
        return min(max(sum(same) / len(same) / then.level, 1 / _STRONGEST_SEASON), _STRONGEST_SEASON)


def _parts(start: float, weeks: float) -> Iterator[tuple[int, float]]:
    """Each week that the span touches, and how much of it."""
    end = start + weeks
    return ((week, min(week + 1, end) - max(week, start)) for week in range(floor(start), ceil(end)))
