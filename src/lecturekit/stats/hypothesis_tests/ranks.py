"""Rank tests, with the statistics and corrections of R's `wilcox.test` and `kruskal.test`."""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats

from lecturekit.stats.hypothesis_tests.contingency import adjust_holm
from lecturekit.stats.hypothesis_tests.proportions import compute_normal_p_value


def compute_nonzero_differences(values: pd.Series, mu: float) -> np.ndarray:
    """Return `values - mu` without its zeros, rounded to 11 significant digits."""
    differences = np.asarray(values - mu)
    # In binary, 0.3 - 0.1 and 0.5 - 0.3 differ, and SciPy would not rank them as a tie.
    fraction, exponent = np.frexp(differences[np.abs(differences) > 1e-13 * abs(mu)])
    return np.asarray(np.ldexp(np.round(fraction * 2**36) / 2**36, exponent))


def _compute_z(deviation: float, variance: float, alternative: str, correction: bool) -> float:
    """Standardise a centred rank sum. SciPy reports z without its sign, or not at all."""
    shift = {"two-sided": np.sign(deviation) / 2, "greater": 0.5, "less": -0.5}[alternative]
    return float((deviation - shift * correction) / np.sqrt(variance))


def run_signed_rank_test(
    differences: np.ndarray, alternative: str, exact: bool, correction: bool
) -> pd.DataFrame:
    """Run Wilcoxon's signed-rank test.

    Args:
        differences: The result of `compute_nonzero_differences`.
        alternative: "two-sided", "less" or "greater".
        exact: Whether to use the exact null distribution.
        correction: Whether the normal approximation has a continuity correction.

    Returns:
        One row: the sum of the positive ranks as `statistic`, `z`, `p_value`, and the
        rank-biserial correlation as `effect_size`.
    """
    # SciPy's two-sided statistic is the smaller of the two rank sums, which has no direction.
    ranks = stats.rankdata(np.abs(differences))
    statistic, total = ranks[differences > 0].sum(), ranks.sum()
    z = _compute_z(statistic - total / 2, np.sum(ranks**2) / 4, alternative, correction)
    row = {"statistic": statistic, "z": z, "p_value": compute_normal_p_value(z, alternative)}
    if exact:
        row["p_value"] = stats.wilcoxon(differences, alternative=alternative, method="exact").pvalue
    return pd.DataFrame([row | {"effect_size": 2 * statistic / total - 1}])


def run_rank_sum_test(
    other: pd.Series,
    reference: pd.Series,
    mu: float,
    alternative: str,
    exact: bool,
    correction: bool,
) -> pd.DataFrame:
    """Run the Wilcoxon–Mann–Whitney test.

    Args:
        other: The first sample.
        reference: The second sample.
        mu: The shift of `other` under the null hypothesis.
        alternative: "two-sided", "less" or "greater".
        exact: Whether to use the exact null distribution.
        correction: Whether the normal approximation has a continuity correction.

    Returns:
        One row: U of `other` as `statistic`, `z`, `p_value`, and the rank-biserial correlation
        as `effect_size`.
    """
    x, y = other.to_numpy(float) - mu, reference.to_numpy(float)
    method = "exact" if exact else "asymptotic"
    u, p_value = stats.mannwhitneyu(x, y, correction, alternative, method=method)
    pair_count, n = len(x) * len(y), len(x) + len(y)
    variance = stats.tiecorrect(np.concatenate([x, y])) * pair_count * (n + 1) / 12
    z = _compute_z(u - pair_count / 2, variance, alternative, correction)
    row = {"statistic": u, "z": z, "p_value": p_value, "effect_size": 2 * u / pair_count - 1}
    return pd.DataFrame([row])


def rank_pooled_samples(samples: dict[str, pd.Series]) -> pd.Series:
    """Return each value's rank among all `samples`, indexed by its group."""
    return pd.Series(pd.concat(samples)).rank().droplevel(1)


def rank_within_subjects(samples: dict[str, pd.Series]) -> pd.Series:
    """Return each value's rank among its subject's values in `samples`, indexed by its group."""
    ranks = pd.DataFrame(samples).rank(axis=1)
    return pd.Series(ranks.unstack()).droplevel(1)


def run_mean_ranks_test(ranks: pd.Series, matched: bool) -> pd.DataFrame:
    """Run the Kruskal–Wallis test or Friedman's test, both corrected for ties.

    Args:
        ranks: The result of `rank_pooled_samples` or, if `matched`, of `rank_within_subjects`.
        matched: Whether the groups hold the same subjects. It needs at least 3 groups.

    Returns:
        One row: `statistic`, `df`, `p_value`, and ε² (Kendall's W if matched) as `effect_size`.
    """
    groups = [group.to_numpy() for _, group in ranks.groupby(level=0)]
    statistic, p_value = (stats.friedmanchisquare if matched else stats.kruskal)(*groups)
    effect_size = statistic / (len(ranks) - (len(groups[0]) if matched else 1))
    row = {"statistic": statistic, "df": len(groups) - 1, "p_value": p_value}
    return pd.DataFrame([row | {"effect_size": effect_size}])


def run_dunn_tests(ranks: pd.Series, matched: bool) -> pd.DataFrame:
    """Compare each pair of groups by mean rank. Neither SciPy nor statsmodels has this test.

    Args:
        ranks: As for `run_mean_ranks_test`.
        matched: Whether the groups hold the same subjects.

    Returns:
        One row per pair: `other`, `reference`, `estimate`, `std_error`, `statistic`, and
        `p_value` with Holm's adjustment.
    """
    groups = ranks.groupby(level=0, sort=False)
    mean, n = groups.mean(), groups.size()
    variance = np.sum((ranks - ranks.mean()) ** 2) / (len(ranks) - (n.iloc[0] if matched else 1))
    pairs = pd.DataFrame(
        {
            "other": b,
            "reference": a,
            "estimate": mean[b] - mean[a],
            "std_error": np.sqrt(variance * (1 / n[a] + 1 / n[b])),
        }
        for a, b in combinations(mean.index, 2)
    )
    pairs["statistic"] = pairs["estimate"] / pairs["std_error"]
    pairs["p_value"] = adjust_holm(pd.Series(2 * stats.norm.sf(pairs["statistic"].abs())))
    return pairs


def compute_signed_rank_distribution(n: int) -> pd.DataFrame:
    """Return the null probability (`height`) of each signed-rank statistic `x` for `n` values."""
    probabilities = np.ones(1)
    for rank in range(1, n + 1):
        probabilities = (np.pad(probabilities, (0, rank)) + np.pad(probabilities, (rank, 0))) / 2
    return pd.DataFrame({"x": np.arange(len(probabilities)), "height": probabilities})


def compute_rank_sum_distribution(m: int, n: int) -> pd.DataFrame:
    """Return the null probability (`height`) of each U statistic `x` for sizes `m` and `n`."""
    # The counts are the coefficients of a Gaussian binomial, kept as exact integers.
    counts = [1] + [0] * (m * n)
    for i in range(1, m + 1):
        for u in range(m * n, n + i - 1, -1):
            counts[u] -= counts[u - n - i]
        for u in range(i, m * n + 1):
            counts[u] += counts[u - i]
    total = sum(counts)
    return pd.DataFrame({"x": range(len(counts)), "height": [count / total for count in counts]})
