"""The power of a t test, from the noncentral t distribution.

statsmodels' power is NaN for large effects, such as d = 3 at n = 200.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import optimize, stats

from lecturekit.errors import UnsupportedDataError

MAX_SAMPLE_SIZE = 100_000_000
MAX_EFFECT = 100


def compute_t_test_power(effect: Any, n: Any, groups: int, alpha: float, sides: int) -> Any:
    """Compute the probability of rejecting the null hypothesis.

    Args:
        effect: Effect size, in standard deviations.
        n: Size of each group.
        groups: Number of groups: 1 or 2.
        alpha: Significance level.
        sides: 1 or 2.

    Returns:
        The power, broadcast over `effect` and `n`.
    """
    df = groups * (n - 1)
    noncentrality = effect * np.sqrt(n / groups)
    critical = stats.t.isf(alpha / sides, df)
    power = stats.nct.sf(critical, df, noncentrality)
    if sides == 2:
        power = power + stats.nct.sf(critical, df, -noncentrality)  # The opposite tail.
    return power


def solve_sample_size(power: float, effect: float, groups: int, alpha: float, sides: int) -> float:
    """Find the sample size that has a given power.

    Args:
        power: Target power.
        effect: Effect size, in standard deviations.
        groups: Number of groups: 1 or 2.
        alpha: Significance level.
        sides: 1 or 2.

    Returns:
        The size of each group, not rounded, and at least 2.

    Raises:
        UnsupportedDataError: The size exceeds `MAX_SAMPLE_SIZE`.
    """

    def compute_excess_power(n: float) -> float:
        return float(compute_t_test_power(effect, n, groups, alpha, sides)) - power

    root = _find_root(compute_excess_power, 2, MAX_SAMPLE_SIZE)
    if root is None:
        raise UnsupportedDataError(
            f"An effect this small needs a sample of more than {MAX_SAMPLE_SIZE:,}."
        )
    return root


def solve_effect_size(power: float, n: int, groups: int, alpha: float, sides: int) -> float:
    """Find the effect size that is detected with a given power.

    Args:
        power: Target power.
        n: Size of each group.
        groups: Number of groups: 1 or 2.
        alpha: Significance level.
        sides: 1 or 2.

    Returns:
        The effect size, in standard deviations.

    Raises:
        UnsupportedDataError: The effect size exceeds `MAX_EFFECT`.
    """

    def compute_excess_power(effect: float) -> float:
        return float(compute_t_test_power(effect, n, groups, alpha, sides)) - power

    root = _find_root(compute_excess_power, 1e-12, MAX_EFFECT)
    if root is None:
        raise UnsupportedDataError(
            f"So small a sample misses even effects of {MAX_EFFECT} standard deviations."
        )
    return root


def round_up_sample_size(n: float) -> int:
    """Return the ceiling of `n`, ignoring the solver's error."""
    return math.ceil(n - 1e-7)


def _find_root(increasing: Callable[[float], float], low: float, limit: float) -> float | None:
    """Bracket by doubling, since the noncentral t is slow and unstable far beyond the root."""
    if increasing(low) >= 0:
        return low
    while low < limit:
        high = min(2 * low, limit)
        if increasing(high) >= 0:
            return float(optimize.brentq(increasing, low, high, xtol=1e-13 * high))
        low = high
    return None
