"""Where an axis has its ticks, and how they are printed."""

from collections.abc import Callable, Sequence
from typing import Any

import matplotlib.dates
import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from lecturekit.results.numbers import count_decimals, format_fixed, format_scientific


def make_date_breaks(max_count: int) -> Callable[[Any], list[Any]]:
    """Return a function that chooses about `max_count` ticks on a date axis."""

    def breaks(limits: Any) -> list[Any]:
        dates: Any = matplotlib.dates
        locator = dates.AutoDateLocator(minticks=2, maxticks=max_count + 1)
        return list(dates.num2date(locator.tick_values(*limits)))

    return breaks


def format_date_labels(breaks: Sequence[Any]) -> list[str]:
    """As short as the spacing allows, and in English whatever the locale."""
    days = [pd.Timestamp(moment) for moment in breaks]
    if any(day != day.normalize() for day in days):
        return [f"{day:%H:%M}\n{day.day} {day.month_name()[:3]}" for day in days]
    if any(day.day != 1 for day in days):
        return [f"{day.day} {day.month_name()[:3]}\n{day.year}" for day in days]
    if any(day.month != 1 for day in days):
        return [f"{day.month_name()[:3]}\n{day.year}" for day in days]
    return [str(day.year) for day in days]


def make_number_breaks(
    max_count: int, *, whole: bool
) -> Callable[[tuple[float, float]], list[float]]:
    """Round numbers, at most `most` steps apart; only whole ones, if the data are."""

    def breaks(limits: tuple[float, float]) -> list[float]:
        locator = MaxNLocator(
            max_count, steps=[1, 2, 2.5, 5, 10], integer=whole, min_n_ticks=1 if whole else 2
        )
        found = locator.tick_values(*limits)
        # Wide labels need more room.
        if max_count > 3 and max(map(len, format_axis_numbers(list(found)))) > 8:
            return make_number_breaks(max_count * 2 // 3, whole=whole)(limits)
        return [float(value) for value in found]

    return breaks


def format_axis_numbers(breaks: Sequence[float]) -> list[str]:
    """Short enough not to collide: 250k and 1.5M. What may be years get no separator."""
    values = [float(value) for value in breaks]
    largest = max(map(abs, values), default=0)
    if largest >= 1e12 or 0 < largest < 1e-6:
        return [
            format_scientific(value, _count_digits(values)) if value else "0" for value in values
        ]
    if largest >= 1e5:
        short = [_format_abbreviated(value) for value in values]
        if all(len(text.partition(".")[2]) <= 3 for text in short):
            return short
    years = all(1500 <= value <= 2200 for value in values)
    return [text.replace(",", "") if years else text for text in _format_shortest(values)]


def _format_abbreviated(value: float) -> str:
    sizes = ((1e9, "B"), (1e6, "M"), (1e3, "k"))
    size, suffix = next((pair for pair in sizes if abs(value) >= pair[0]), (1, ""))
    return _format_shortest([round(value, 6) / size])[0] + suffix


def _count_digits(values: list[float]) -> int:
    exact = (
        n
        for n in range(1, 15)
        if np.allclose([float(f"{v:.{n}g}") for v in values], values, 1e-12, 0)
    )
    return next(exact, 15)


def _format_shortest(values: list[float]) -> list[str]:
    # Twelve digits of the largest hide the rounding error of breaks such as 0.30000000000000004.
    decimals = count_decimals(max(map(abs, values), default=0), 12)
    texts = [format_fixed(value, decimals) for value in values]
    return [text.rstrip("0").rstrip(".") if "." in text else text for text in texts]
