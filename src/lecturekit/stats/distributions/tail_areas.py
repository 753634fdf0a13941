"""Moments and tail areas of frozen SciPy distributions."""

import math
from typing import Any

import pandas as pd

# The values from low to high, both included. Either may be infinite.
type Region = tuple[float, float]


def compute_moments(distributions: dict[str, Any]) -> pd.DataFrame:
    """Return `mean`, `variance`, `sd` and `median` of `distributions`; NaN where one diverges."""
    table = pd.DataFrame(
        {"distribution": name, "mean": distribution.mean(), "variance": distribution.var()}
        for name, distribution in distributions.items()
    ).replace(math.inf, math.nan)
    return table.assign(
        sd=table["variance"] ** 0.5,
        median=[distribution.median() for distribution in distributions.values()],
    )


def compute_probability(distribution: Any, regions: list[Region]) -> float:
    """Return the probability of the disjoint `regions` under `distribution`."""
    total = 0.0
    for low, high in regions:
        # The cdf includes its argument, which matters for a discrete distribution.
        exclusive_low = low - 1 if hasattr(distribution, "pmf") else low
        # Far in the upper tail, 1 - cdf would lose every digit; sf keeps them.
        if distribution.cdf(exclusive_low) > 0.5:
            total += distribution.sf(exclusive_low) - distribution.sf(high)
        else:
            total += distribution.cdf(high) - distribution.cdf(exclusive_low)
    return min(float(total), 1.0)


def find_lower_tail(distribution: Any, area: float) -> Region:
    """Return the widest lower tail of `distribution` with probability at most `area`."""
    quantile = float(distribution.ppf(area))
    exceeds_area = hasattr(distribution, "pmf") and distribution.cdf(quantile) > area * (1 + 1e-10)
    return -math.inf, quantile - 1 if exceeds_area else quantile


def find_upper_tail(distribution: Any, area: float) -> Region:
    """Return the widest upper tail of `distribution` with probability at most `area`."""
    quantile = float(distribution.isf(area))
    exceeds_area = hasattr(distribution, "pmf") and distribution.sf(quantile - 1) > area * (
        1 + 1e-10
    )
    return quantile + 1 if exceeds_area else quantile, math.inf


def is_certain_or_impossible(distribution: Any, regions: list[Region]) -> bool:
    """Return whether `regions` cover all or none of the support of `distribution`."""
    start, end = distribution.support()
    is_discrete = hasattr(distribution, "pmf")
    if is_discrete and distribution.var() == 0:
        return True
    spacing = 1 if is_discrete else 0
    overlaps = [min(high, end) - max(low, start) + spacing for low, high in regions]
    is_contiguous = len(regions) == 2 and regions[0][1] + spacing >= regions[1][0]
    covers_support = any(low <= start and high >= end for low, high in regions)
    return is_contiguous or covers_support or all(overlap <= 0 for overlap in overlaps)
