"""Tests of proportions, with the conventions of R's `binom.test` and `prop.test`.

Each test returns one row with `estimate`, `statistic`, `p_value`, `conf_low` and `conf_high`.
Of two groups, the first is the reference.
"""

import numpy as np
import pandas as pd
from scipy import special, stats
lazy from statsmodels.stats.proportion import proportions_ztest

from lecturekit.stats.resampling.coverage import compute_wilson_limit

_STATSMODELS_ALTERNATIVES = {"two-sided": "two-sided", "less": "smaller", "greater": "larger"}


def compute_normal_p_value(z: float, alternative: str) -> float:
    """Return the standard normal tail area of `z` in the direction of `alternative`."""
    lower, upper = special.ndtr(z), special.ndtr(-z)
    return float({"less": lower, "greater": upper, "two-sided": 2 * min(lower, upper)}[alternative])


def _compute_critical_z(level: float, alternative: str) -> float:
    return float(-special.ndtri((1 - level) / (2 if alternative == "two-sided" else 1)))


def run_binomial_test(
    successes: int, trials: int, p: float, alternative: str, level: float
) -> pd.DataFrame:
    """Test one proportion exactly.

    Args:
        successes: Number of successes.
        trials: Number of trials.
        p: The proportion under the null hypothesis.
        alternative: "two-sided", "less" or "greater".
        level: Confidence level.

    Returns:
        The test, with `std_error` and the Clopper–Pearson interval.
    """
    test = stats.binomtest(successes, trials, p, alternative)
    low, high = test.proportion_ci(level)
    estimate = successes / trials
    row = {"estimate": estimate, "std_error": np.sqrt(estimate * (1 - estimate) / trials)}
    row |= {"statistic": successes, "p_value": test.pvalue, "conf_low": low, "conf_high": high}
    return pd.DataFrame([row])


def run_score_test(
    successes: int, trials: int, p: float, alternative: str, level: float, correction: bool
) -> pd.DataFrame:
    """Test one proportion by a z test with the variance under the null hypothesis.

    Args:
        successes: Number of successes.
        trials: Number of trials.
        p: The proportion under the null hypothesis.
        alternative: "two-sided", "less" or "greater".
        level: Confidence level.
        correction: Whether to apply the continuity correction, which statsmodels lacks.

    Returns:
        The test, with `std_error` and Wilson's interval.
    """
    estimate = successes / trials
    shift = min(0.5 / trials, abs(estimate - p)) if correction else 0
    null_value = p + np.sign(estimate - p) * shift
    statistic, p_value = proportions_ztest(
        successes, trials, null_value, _STATSMODELS_ALTERNATIVES[alternative], prop_var=p
    )
    z = _compute_critical_z(level, alternative)
    low = 0 if alternative == "less" else compute_wilson_limit(estimate - shift, trials, -z)
    high = 1 if alternative == "greater" else compute_wilson_limit(estimate + shift, trials, z)
    row = {"estimate": estimate, "std_error": np.sqrt(p * (1 - p) / trials)}
    row |= {"statistic": statistic, "p_value": p_value, "conf_low": low, "conf_high": high}
    return pd.DataFrame([row])


def run_two_proportion_test(
    successes: list[int], trials: list[int], alternative: str, level: float, correction: bool
) -> pd.DataFrame:
    """Test a difference of proportions by the pooled z test.

    Args:
        successes: Number of successes in each group.
        trials: Number of trials in each group.
        alternative: "two-sided", "less" or "greater".
        level: Confidence level.
        correction: Whether to apply the continuity correction, which statsmodels lacks.

    Returns:
        The test, with the pooled `std_error` and the unpooled Wald interval.
    """
    n = np.array(trials)
    proportions, pooled = successes / n, sum(successes) / sum(trials)
    estimate = proportions[1] - proportions[0]
    shift = min(0.5 * np.sum(1 / n), abs(estimate)) if correction else 0
    statistic, p_value = proportions_ztest(
        successes[::-1], n[::-1], np.sign(estimate) * shift, _STATSMODELS_ALTERNATIVES[alternative]
    )
    unpooled_error = np.sqrt(np.sum(proportions * (1 - proportions) / n))
    margin = _compute_critical_z(level, alternative) * unpooled_error + shift
    low = -1 if alternative == "less" else max(estimate - margin, -1)
    high = 1 if alternative == "greater" else min(estimate + margin, 1)
    row = {"estimate": estimate, "std_error": np.sqrt(pooled * (1 - pooled) * np.sum(1 / n))}
    row |= {"statistic": statistic, "p_value": p_value, "conf_low": low, "conf_high": high}
    return pd.DataFrame([row])


def compute_newcombe_limits(
    successes: list[int], trials: list[int], alternative: str, level: float, phi: float = 0
) -> dict[str, float]:
    """Compute limits for a difference of proportions. statsmodels has none for paired data.

    Args:
        successes: Number of successes in each group.
        trials: Number of trials in each group.
        alternative: "two-sided", "less" or "greater".
        level: Confidence level.
        phi: For paired data, the correlation between the two outcomes.

    Returns:
        `conf_low` and `conf_high`.
    """
    z = _compute_critical_z(level, alternative)
    reference, other = np.array(successes) / trials
    limits = {}
    for key, sign in (("conf_low", -1), ("conf_high", 1)):
        a = abs(compute_wilson_limit(reference, trials[0], -sign * z) - reference)
        b = abs(compute_wilson_limit(other, trials[1], sign * z) - other)
        margin = np.sign(z) * np.sqrt(max(a**2 + b**2 - 2 * phi * a * b, 0))
        is_open = alternative == ("less" if sign < 0 else "greater")
        limits[key] = sign if is_open else other - reference + sign * margin
    return limits


def run_fisher_proportion_test(
    successes: list[int], trials: list[int], alternative: str, level: float
) -> pd.DataFrame:
    """Test a difference of proportions by Fisher's exact test.

    Args:
        successes: Number of successes in each group.
        trials: Number of trials in each group.
        alternative: "two-sided", "less" or "greater".
        level: Confidence level.

    Returns:
        The test, with Newcombe's interval.
    """
    table = [[successes[i], trials[i] - successes[i]] for i in (1, 0)]
    row = {
        "estimate": successes[1] / trials[1] - successes[0] / trials[0],
        "statistic": successes[1],
        "p_value": stats.fisher_exact(table, alternative).pvalue,
    }
    return pd.DataFrame([row | compute_newcombe_limits(successes, trials, alternative, level)])


def run_mcnemar_test(
    table: list[list[int]], alternative: str, level: float, exact: bool, correction: bool
) -> pd.DataFrame:
    """Test a difference of paired proportions. statsmodels' `mcnemar` is only two-sided.

    Args:
        table: Counts of failure and success: the first outcome in rows, the second in columns.
        alternative: "two-sided", "less" or "greater".
        level: Confidence level.
        exact: Whether to use the binomial test instead of the normal approximation.
        correction: Whether the approximation has a continuity correction.

    Returns:
        The test, with Newcombe's interval.
    """
    (neither, second_only), (first_only, both) = table
    discordant, difference = second_only + first_only, second_only - first_only
    n, successes = neither + discordant + both, [first_only + both, second_only + both]
    if exact:
        statistic = float(second_only)
        p_value = stats.binomtest(second_only, discordant, 0.5, alternative).pvalue
    else:
        statistic = np.sign(difference) * (abs(difference) - correction) / np.sqrt(discordant)
        p_value = compute_normal_p_value(statistic, alternative)
    # Newcombe shrinks a positive correlation slightly, which maintains the coverage.
    determinant = neither * both - second_only * first_only
    scale = np.sqrt(np.prod([float(count) * (n - count) for count in successes]))
    phi = (max(determinant - n / 2, 0) if determinant > 0 else determinant) / scale if scale else 0
    row = {"estimate": difference / n, "statistic": statistic, "p_value": p_value}
    return pd.DataFrame([row | compute_newcombe_limits(successes, [n, n], alternative, level, phi)])
