"""Correlation tests.

Each takes complete pairs in the columns `x` and `y`, and omits the statistics that are undefined.
"""

from itertools import permutations

import numpy as np
import pandas as pd
from scipy import special, stats

_PERFECT_CORRELATION = 1 - 1e-12


def run_pearson_test(pairs: pd.DataFrame, level: float, alternative: str) -> dict[str, float]:
    """Test Pearson's r.

    Args:
        pairs: The observations.
        level: Confidence level.
        alternative: "two-sided", "less" or "greater".

    Returns:
        `n`, `estimate`, the t `statistic`, `df`, `p_value`, `conf_low` and `conf_high`.
    """
    n = len(pairs)
    r, p_value = _correlate(pairs["x"], pairs["y"], alternative)
    t = np.nan if abs(r) > _PERFECT_CORRELATION else r * np.sqrt((n - 2) / (1 - r**2))
    limits = _compute_fisher_limits(r, (n - 3) ** -0.5, level, alternative) if n > 3 else {}
    return {"n": n, "estimate": r, "statistic": t, "df": n - 2, "p_value": p_value, **limits}


def run_spearman_test(pairs: pd.DataFrame, level: float, alternative: str) -> dict[str, float]:
    """Test Spearman's rho.

    Args:
        pairs: The observations.
        level: Confidence level.
        alternative: "two-sided", "less" or "greater".

    Returns:
        `n`, `estimate`, R's S as `statistic`, `p_value`, and Bonett and Wright's limits.
    """
    n, x, y = len(pairs), pairs["x"].rank(), pairs["y"].rank()
    r, p_value = _correlate(x, y, alternative)
    if n <= 9:  # SciPy has only the t approximation, and these permutations can be enumerated.
        centred = x.to_numpy() - x.mean()
        null, observed = np.array(list(permutations(y))) @ centred, y.to_numpy() @ centred
        tails = {"less": null <= observed, "greater": null >= observed}
        p_value = tails.get(alternative, abs(null) >= abs(observed)).mean()
    result = {"n": n, "estimate": r, "statistic": (n**3 - n) * (1 - r) / 6, "p_value": p_value}
    if n > 3 and abs(r) < _PERFECT_CORRELATION:
        result |= _compute_fisher_limits(r, np.sqrt((1 + r**2 / 2) / (n - 3)), level, alternative)
    return result


def run_kendall_test(pairs: pd.DataFrame, level: float, alternative: str) -> dict[str, float]:
    """Test Kendall's tau-b.

    Args:
        pairs: The observations.
        level: Confidence level.
        alternative: "two-sided", "less" or "greater".

    Returns:
        `n`, `estimate`, `p_value`, and limits from Fieller's standard error.
    """
    n, has_ties = len(pairs), (pairs.nunique() < len(pairs)).any()
    method = "asymptotic" if has_ties or n >= 50 else "exact"
    tau, p_value = stats.kendalltau(pairs["x"], pairs["y"], method=method, alternative=alternative)
    result = {"n": n, "estimate": tau, "p_value": p_value}
    if n > 4 and abs(tau) < _PERFECT_CORRELATION:
        result |= _compute_fisher_limits(tau, np.sqrt(0.437 / (n - 4)), level, alternative)
    return result


CORRELATION_TESTS = {
    "pearson": run_pearson_test,
    "spearman": run_spearman_test,
    "kendall": run_kendall_test,
}


def has_correlation(pairs: pd.DataFrame) -> bool:
    """Return whether `pairs` has at least 3 rows and neither column is constant."""
    return len(pairs) >= 3 and pairs["x"].nunique() > 1 and pairs["y"].nunique() > 1


def _correlate(x: pd.Series, y: pd.Series, alternative: str) -> tuple[float, float]:
    """Return Pearson's r and its p-value."""
    r = x.corr(y)
    if abs(r) > _PERFECT_CORRELATION:
        # Otherwise rounding error in r would decide the p-value.
        return r, float(alternative == ("less" if r > 0 else "greater"))
    # Subtracting one value avoids SciPy's warning about nearly constant input.
    shifted = (values - values[0] for values in (x.to_numpy(float), y.to_numpy(float)))
    return r, stats.pearsonr(*shifted, alternative=alternative).pvalue


def _compute_fisher_limits(
    r: float, std_error: float, level: float, alternative: str
) -> dict[str, float]:
    """Return limits from the arctanh scale. SciPy has none for rank correlations."""
    margin = std_error * special.ndtri((1 + level) / 2 if alternative == "two-sided" else level)
    z = np.arctanh(np.clip(r, -1 + 1e-15, 1 - 1e-15))
    return {
        "conf_low": -1.0 if alternative == "less" else np.tanh(z - margin),
        "conf_high": 1.0 if alternative == "greater" else np.tanh(z + margin),
    }
