"""The studentised range distribution of Tukey's comparisons, for many pairs at once.

SciPy evaluates a double integral for each value, which is about 50 times slower. Here the inner
integral is tabulated once per number of groups.
"""

import functools
from typing import Any

import numpy as np
from scipy import interpolate, special
from scipy.optimize import elementwise

_MAX_RANGE = 30


@functools.cache
def _tabulate_log_range_tail(groups: int) -> Any:
    """Return a spline of log P(range > width) for `groups` standard normal values."""
    width = np.linspace(0, _MAX_RANGE, 1501)[1:, np.newaxis]
    # The largest value is z, and at least one other lies more than the width below it.
    z = np.arange(-9, _MAX_RANGE / 2 + 9, 0.08)
    maximum_density = (
        groups * np.exp(-(z**2) / 2 + (groups - 1) * special.log_ndtr(z)) / np.sqrt(2 * np.pi)
    )
    below_fraction = np.minimum(special.ndtr(z - width) / special.ndtr(z), 1 - 1e-16)
    tail = -np.expm1((groups - 1) * np.log1p(-below_fraction)) @ maximum_density * 0.08
    return interpolate.CubicSpline(np.append(0, width), np.append(0, np.log(tail)))


def compute_upper_tail(q: Any, groups: int, df: Any) -> np.ndarray:
    """Return P(Q > `q`) for `groups` means and `df` degrees of freedom; arrays broadcast."""
    q, df = (np.asarray(x, dtype=float)[..., np.newaxis] for x in (q, df))
    first, last = -45 / df - 7 / np.sqrt(df), np.minimum(7 / np.sqrt(df), 2.5)
    log_sd = first + (last - first) * np.linspace(0, 1, 1200 if df.min() < 8 else 300)
    weights = special.softmax(df * (log_sd - np.expm1(2 * log_sd) / 2), axis=-1)
    tails = np.exp(_tabulate_log_range_tail(groups)(np.minimum(q * np.exp(log_sd), _MAX_RANGE)))
    return np.asarray(np.clip(np.sum(weights * tails, axis=-1), 0, 1))


def compute_critical_value(level: float, groups: int, df: Any) -> np.ndarray:
    """Return the `level` quantile for `groups` means and each of the degrees of freedom `df`."""
    distinct, indices = np.unique(df, return_inverse=True)
    # It lies between the value for a single pair and Bonferroni's for all of them.
    low, high = (
        -np.sqrt(2) * special.stdtrit(distinct, (1 - level) / tails)
        for tails in (2, groups * (groups - 1))
    )
    root = elementwise.find_root(
        lambda q, df: compute_upper_tail(q, groups, df) - (1 - level),
        (0.9 * low, 1.1 * high),
        args=(distinct,),
        tolerances={"xrtol": 1e-10},
    )
    return np.asarray(root.x[indices])
