"""Confidence intervals from bootstrap replicates. Each returns the lower and upper limit."""

from statistics import NormalDist

import numpy as np

from lecturekit.stats.descriptive.moments import compute_skewness
from lecturekit.stats.resampling.bootstrap import TIE_TOLERANCE


def compute_percentile_interval(
    estimate: float, replicates: np.ndarray, level: float
) -> np.ndarray:
    """Return the central quantiles of `replicates` at `level`. `estimate` is unused."""
    return np.nanquantile(replicates, [(1 - level) / 2, (1 + level) / 2])


def compute_se_interval(estimate: float, replicates: np.ndarray, level: float) -> np.ndarray:
    """Return `estimate` ± z standard deviations of `replicates`, at `level`."""
    margin = NormalDist().inv_cdf((1 + level) / 2) * np.nanstd(replicates, ddof=1)
    return np.array([estimate - margin, estimate + margin])


def compute_basic_interval(estimate: float, replicates: np.ndarray, level: float) -> np.ndarray:
    """Return the percentile interval of `replicates` at `level`, reflected about `estimate`."""
    low, high = compute_percentile_interval(estimate, replicates, level)
    return np.array([2 * estimate - high, 2 * estimate - low])


def compute_bca_interval(
    estimate: float, replicates: np.ndarray, level: float, jackknife_estimates: np.ndarray
) -> np.ndarray:
    """Compute the bias-corrected and accelerated interval.

    Args:
        estimate: The statistic of the data.
        replicates: The statistic of each resample.
        level: Confidence level.
        jackknife_estimates: The result of `run_jackknife` for this statistic.

    Returns:
        The limits. Call `explain_undefined_bca` first.
    """
    normal = NormalDist()
    replicates = replicates[~np.isnan(replicates)]
    # As in R, a tie with the estimate does not count as below it.
    bias = normal.inv_cdf(np.mean(replicates < estimate - TIE_TOLERANCE * replicates.std(ddof=1)))
    acceleration = _compute_acceleration(jackknife_estimates)
    z = bias + np.array([-1, 1]) * normal.inv_cdf((1 + level) / 2)
    tails = [normal.cdf(end) for end in bias + z / (1 - acceleration * z)]
    return np.quantile(replicates, tails)


def explain_undefined_bca(
    estimate: float, replicates: np.ndarray, level: float, jackknife_estimates: np.ndarray
) -> str:
    """Check whether the BCa interval is defined.

    Args:
        estimate: The statistic of the data.
        replicates: The statistic of each resample.
        level: Confidence level.
        jackknife_estimates: The result of `run_jackknife` for this statistic.

    Returns:
        A clause for the handout that says why it is undefined, or an empty string.
    """
    replicates = replicates[~np.isnan(replicates)]
    tolerance = TIE_TOLERANCE * replicates.std(ddof=1) + 1e-13 * abs(estimate)
    fraction_below = float(np.mean(replicates < estimate - tolerance))
    if fraction_below == 0 or not (replicates > estimate + tolerance).any():
        side = "below" if fraction_below == 0 else "above"
        return f"no resample gives a value {side} the estimate, so its bias cannot be gauged"
    prefix = "its correction for skew leaves out each observation in turn, and "
    if not np.isfinite(jackknife_estimates).all():
        return prefix + "without one of them there is no estimate"
    if np.ptp(jackknife_estimates) <= tolerance:
        return prefix + "the estimate is the same every time, so the correction is 0 divided by 0"
    acceleration = _compute_acceleration(jackknife_estimates)
    z = NormalDist().inv_cdf(fraction_below) + np.array([-1, 1]) * NormalDist().inv_cdf(
        (1 + level) / 2
    )
    if (acceleration * z >= 1).any():
        return "the estimates are too skewed for its correction to work at this level"
    return ""


def _compute_acceleration(jackknife_estimates: np.ndarray) -> float:
    return float(-compute_skewness(jackknife_estimates) / (6 * np.sqrt(len(jackknife_estimates))))
