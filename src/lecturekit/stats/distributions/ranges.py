"""The range of values over which to draw a distribution."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from lecturekit.stats.distributions.tail_areas import Region

# In widths of the central range. Including a value further away would compress the curve.
_MAX_EXTENSION = 0.75


def find_central_range(model: Any, discrete: bool) -> Region:
    """Return a range with nearly all the probability of `model`, short of any very long tail."""
    start, end = map(float, model.support())
    if discrete and end - start <= 30:
        return start, end
    low, lower, upper, high = map(float, model.ppf([0.0002, 0.25, 0.75, 0.9998]))
    if discrete:
        return (start if low - start <= 3 else low), min(end, max(high, low + 3))
    iqr = upper - lower
    max_iqrs = 3 if math.isinf(start) else 6
    low, high = max(low, lower - max_iqrs * iqr), min(high, upper + max_iqrs * iqr)
    width = high - low
    low = start if low - start < 0.2 * width else low
    high = end if end - high < 0.2 * width else high
    decimals = 5 - math.floor(math.log10(width))
    low, high = max(start, round(low, decimals)), min(end, round(high, decimals))
    # A density that is infinite at an end is drawn from just inside it.
    with np.errstate(divide="ignore"):
        if not math.isfinite(model.pdf(low)):
            low = round(low + width / 2000, decimals)
        if not math.isfinite(model.pdf(high)):
            high = round(high - width / 2000, decimals)
    return low, high


def choose_axis_range(model: Any, discrete: bool, values: Sequence[float] = ()) -> Region:
    """Return the central range of `model`, extended to those `values` that are near it."""
    first, last = low, high = find_central_range(model, discrete)
    start, end = map(float, model.support())
    width = last - first
    margin = 0 if discrete else 0.06 * width
    for value in values:
        if first - _MAX_EXTENSION * width <= value < first and value - margin > start:
            low = min(low, value - margin)
        elif last < value <= last + _MAX_EXTENSION * width and value + margin < end:
            high = max(high, value + margin)
    return low, high
