"""t tests, computed by SciPy.

Each returns one row: `estimate`, `std_error`, `statistic`, `df`, `p_value`, `conf_low`,
`conf_high` and Cohen's d as `effect_size`. A one-sided interval has NaN at its open end.
"""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

# SciPy warns of cancellation for a constant group, whose variance of 0 is valid here.
_IGNORE_WARNINGS: dict[str, Any] = {"action": "ignore", "category": RuntimeWarning}


def run_one_sample_t_test(
    values: pd.Series, mu: float, alternative: str, level: float
) -> pd.DataFrame:
    """Test a mean. A paired test is this test of the differences.

    Args:
        values: The sample.
        mu: The mean under the null hypothesis.
        alternative: "two-sided", "less" or "greater".
        level: Confidence level.

    Returns:
        The test, as one row.
    """
    sample = values.to_numpy(float)
    with warnings.catch_warnings(**_IGNORE_WARNINGS):
        test = stats.ttest_1samp(sample, mu, alternative=alternative)
    mean, sd = sample.mean(), sample.std(ddof=1)
    limits = test.confidence_interval(level)
    return _build_row(test, mean, sd / np.sqrt(len(sample)), limits, (mean - mu) / sd)


def run_welch_t_test(
    other: pd.Series, reference: pd.Series, mu: float, alternative: str, level: float
) -> pd.DataFrame:
    """Test a difference of means, without assuming equal variances.

    Args:
        other: The first sample.
        reference: The sample whose mean is subtracted.
        mu: The difference under the null hypothesis.
        alternative: "two-sided", "less" or "greater".
        level: Confidence level.

    Returns:
        The test, as one row.
    """
    return _run_two_sample_test(other, reference, mu, alternative, level, equal_var=False)


def run_pooled_t_test(
    other: pd.Series, reference: pd.Series, mu: float, alternative: str, level: float
) -> pd.DataFrame:
    """Return the test of `run_welch_t_test`, with the same arguments, assuming equal variances."""
    return _run_two_sample_test(other, reference, mu, alternative, level, equal_var=True)


def _run_two_sample_test(
    other: Any, reference: Any, mu: float, alternative: str, level: float, *, equal_var: bool
) -> pd.DataFrame:
    other, reference = np.asarray(other, float), np.asarray(reference, float)
    n = np.array([len(other), len(reference)])
    variances = np.array([other.var(ddof=1), reference.var(ddof=1)])
    pooled = np.average(variances, weights=n - 1)
    # SciPy squares the variances, and falls back to 1 degree of freedom if they overflow.
    scale = np.ldexp(1.0, np.frexp(np.sqrt(pooled))[1])
    with warnings.catch_warnings(**_IGNORE_WARNINGS):
        test = stats.ttest_ind(
            (other - mu) / scale, reference / scale, equal_var=equal_var, alternative=alternative
        )
    estimate = other.mean() - reference.mean()
    std_error = np.sqrt(np.sum((pooled if equal_var else variances) / n))
    limits = mu + scale * np.array(test.confidence_interval(level))
    row = _build_row(test, estimate, std_error, limits, (estimate - mu) / np.sqrt(pooled))
    return row.astype({"df": int}) if equal_var else row


def _build_row(
    test: Any, estimate: float, std_error: float, limits: Any, effect_size: float
) -> pd.DataFrame:
    low, high = np.where(np.isinf(limits), np.nan, limits)
    row = {"estimate": estimate, "std_error": std_error, "statistic": test.statistic}
    row |= {"df": test.df, "p_value": test.pvalue, "conf_low": low, "conf_high": high}
    return pd.DataFrame([row | {"effect_size": effect_size}])
