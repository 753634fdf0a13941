"""Tests on tables of counts. A table with one row is a test of goodness of fit."""

import numpy as np
import pandas as pd
from scipy import optimize, special, stats

MIN_EXPECTED_COUNT = 5


def compute_expected_counts(observed: np.ndarray) -> np.ndarray:
    """Return the counts that are expected if rows and columns of `observed` are independent."""
    return np.asarray(stats.contingency.expected_freq(observed))


def run_chi_square_test(
    observed: np.ndarray, expected: np.ndarray, correction: bool = False
) -> pd.DataFrame:
    """Run Pearson's chi-square test.

    Args:
        observed: Observed counts.
        expected: Expected counts.
        correction: Whether to apply Yates's continuity correction.

    Returns:
        One row: `n`, `statistic`, `df`, `p_value` and `effect_size`, which is Cramér's V for a two-
        way table and Cohen's w for a single row.
    """
    rows, columns = observed.shape
    df = max(rows - 1, 1) * (columns - 1)
    # SciPy has Yates's correction only for two-way tables.
    corrected = observed + correction * np.clip(expected - observed, -0.5, 0.5)
    test = stats.chisquare(corrected, expected, observed.size - 1 - df, None, sum_check=False)
    maximum = observed.sum() * max(min(rows, columns) - 1, 1)
    effect_size = np.sqrt(np.sum((observed - expected) ** 2 / expected) / maximum)
    row = {"n": observed.sum(), "statistic": test.statistic, "df": df, "p_value": test.pvalue}
    return pd.DataFrame([row | {"effect_size": effect_size}])


def is_too_sparse(expected: np.ndarray) -> bool:
    """Return whether any `expected` count is below 1, or over a fifth are below 5 (Cochran)."""
    return bool(expected.min() < 1 - 1e-9 or np.mean(expected < MIN_EXPECTED_COUNT - 1e-9) > 0.2)


def simulate_tables(
    observed: np.ndarray, expected: np.ndarray, reps: int, seed: int
) -> pd.DataFrame:
    """Draw tables with the observed totals under the null hypothesis.

    Args:
        observed: Observed counts.
        expected: Expected counts.
        reps: Number of tables.
        seed: Random seed.

    Returns:
        The result of `compute_table_statistics` for the tables.
    """
    rng = np.random.default_rng(seed)
    totals = observed.sum(axis=1), observed.sum(axis=0)
    batches = []
    for start in range(0, reps, 1000):
        size = min(1000, reps - start)
        if len(observed) == 1:
            tables = rng.multinomial(observed.sum(), expected / expected.sum(), (size, 1))
        else:
            tables = stats.random_table.rvs(*totals, size=size, random_state=rng)
        batches.append(compute_table_statistics(tables, expected))
    return pd.concat(batches, ignore_index=True)


def compute_table_statistics(tables: np.ndarray, expected: np.ndarray) -> pd.DataFrame:
    """Measure the distance of tables from the null hypothesis.

    Args:
        tables: Tables of counts, stacked on the first axis.
        expected: Expected counts.

    Returns:
        One row per table: `pearson`, the chi-square statistic, and `fisher`, the negative log
        probability less a constant.
    """
    pearson = (tables - expected) ** 2 / expected
    fisher = special.gammaln(tables + 1) - tables * np.log(expected)
    return pd.DataFrame({"pearson": pearson.sum(axis=(1, 2)), "fisher": fisher.sum(axis=(1, 2))})


def compute_simulated_p_value(
    simulated: pd.DataFrame, observed: np.ndarray, expected: np.ndarray, statistic: str
) -> float:
    """Compute a Monte Carlo p-value.

    Args:
        simulated: The result of `simulate_tables`.
        observed: Observed counts.
        expected: Expected counts.
        statistic: "pearson" or "fisher".

    Returns:
        The fraction of tables at least as extreme, counting the observed one and ties with it.
    """
    observed_value = compute_table_statistics(observed[np.newaxis], expected)[statistic][0]
    extreme_count = np.sum(
        simulated[statistic] >= observed_value - 1e-9 - 1e-13 * abs(observed_value)
    )
    return float((extreme_count + 1) / (len(simulated) + 1))


def run_fisher_test(observed: np.ndarray, alternative: str, level: float) -> pd.DataFrame:
    """Run Fisher's exact test.

    Args:
        observed: A 2 by 2 table of counts.
        alternative: "two-sided", "less" or "greater".
        level: Confidence level.

    Returns:
        One row: the conditional odds ratio as `estimate`, `conf_low`, `conf_high` and `p_value`, as
        in R. An unbounded ratio is NaN.
    """
    (a, b), (c, d) = observed.tolist()
    # SciPy's `odds_ratio` agrees, but is 1,000 times slower on large counts.
    # With the totals fixed, a table is the observed one with `shift` moved to its diagonal.
    # At the odds ratios of interest, shifts beyond 40 standard deviations have no probability.
    max_shift = int(40 * np.sqrt(observed.min() + 1) + 200)
    shift = np.arange(-min(a, d, max_shift), min(b, c, max_shift) + 1)
    step = shift[1:].astype(float)
    ratios = (b - step + 1) * (c - step + 1) / ((a + step) * (d + step))
    log_weights = np.append(0, np.cumsum(np.log(ratios)))

    def solve_odds_ratio(values: np.ndarray, target: float) -> float:
        def compute_deviation(log_ratio: float) -> float:
            return float(special.softmax(log_weights + log_ratio * shift) @ values - target)

        return float(np.exp(optimize.brentq(compute_deviation, -200, 200, xtol=1e-13)))

    tail = (1 - level) / (2 if alternative == "two-sided" else 1)
    is_minimum, is_maximum = min(a, d) == 0, min(b, c) == 0
    row = {
        "estimate": 0.0 if is_minimum else np.nan if is_maximum else solve_odds_ratio(shift, 0),
        "conf_low": 0.0
        if is_minimum or alternative == "less"
        else solve_odds_ratio(shift >= 0, tail),
        "conf_high": np.nan
        if is_maximum or alternative == "greater"
        else solve_odds_ratio(shift <= 0, tail),
        "p_value": stats.fisher_exact(observed, alternative).pvalue,
    }
    return pd.DataFrame([row])


def compute_adjusted_residuals(observed: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """Return `observed - expected` in standard errors, as R's `stdres`; also for a single row."""
    n = observed.sum()
    row_factor = 1 - expected.sum(axis=1, keepdims=True) / n if len(observed) > 1 else 1
    variance = expected * row_factor * (1 - expected.sum(axis=0) / n)
    return np.asarray((observed - expected) / np.sqrt(variance))


def adjust_holm(p_values: pd.Series) -> pd.Series:
    """Return `p_values` with Holm's adjustment for the family-wise error rate."""
    # statsmodels' `multipletests` runs a full garbage collection on each call.
    ordered = p_values.sort_values(kind="stable")
    return (ordered * np.arange(len(ordered), 0, -1)).cummax().clip(upper=1).sort_index()
