"""Analysis of variance: of independent groups, and of the terms of a fitted model."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import linalg
lazy from statsmodels.stats.oneway import anova_generic

from lecturekit.stats.models.fit import Array, Fit


def _compute_group_moments(samples: dict[str, pd.Series]) -> tuple[Array, Array, Any]:
    """Return the means (less a common constant), variances and sizes of the groups."""
    # Subtracting a typical value preserves the digits of data that are far from 0.
    centre = next(iter(samples.values())).median()
    groups = [values.to_numpy(float) - centre for values in samples.values()]
    moments = np.array(
        [(values.mean(), values.var(ddof=min(1, len(values) - 1))) for values in groups]
    )
    return moments[:, 0], moments[:, 1], np.array([len(values) for values in groups])


def run_one_way_anova(samples: dict[str, pd.Series], term: str) -> pd.DataFrame:
    """Test equality of means, assuming equal variances.

    Args:
        samples: The values of each group.
        term: Label of the between-groups row.

    Returns:
        The ANOVA table: a row for `term` and a row for the residuals.
    """
    means, variances, n = _compute_group_moments(samples)
    test = anova_generic(means, variances, n, use_var="equal")
    sums = [n @ (means - np.average(means, weights=n)) ** 2, (n - 1) @ variances]
    df = np.array(test.df, int)
    table = pd.DataFrame({"term": [term, "Residuals"], "df": df, "sum_sq": sums})
    return table.assign(
        mean_sq=sums / df, statistic=[test.statistic, np.nan], p_value=[test.pvalue, np.nan]
    )


def run_welch_anova(samples: dict[str, pd.Series]) -> pd.DataFrame:
    """Return Welch's test of equal means in `samples`: `statistic`, `df`, `df_resid`, `p_value`."""
    test = anova_generic(*_compute_group_moments(samples), use_var="unequal")
    row = {"statistic": test.statistic, "df": int(test.df_num), "df_resid": test.df_denom}
    return pd.DataFrame([row | {"p_value": test.pvalue}])


def compute_pairwise_differences(samples: dict[str, pd.Series], pooled: bool) -> pd.DataFrame:
    """Compute the difference of means for each pair of groups.

    Args:
        samples: The values of each group.
        pooled: True for Tukey's pooled variance; false for Games and Howell's method.

    Returns:
        One row per pair: `other`, `reference`, `estimate`, `std_error` and `df`.
    """
    means, variances, n = _compute_group_moments(samples)
    squared_errors = (np.average(variances, weights=n - 1) if pooled else variances) / n
    a, b = np.triu_indices(len(n), 1)
    variance, names = squared_errors[a] + squared_errors[b], pd.Index(list(samples))
    df = (n - 1).sum()
    if not pooled:
        df = 1 / sum((squared_errors[i] / variance) ** 2 / (n[i] - 1) for i in (a, b))
    pairs = pd.DataFrame({"other": names[b], "reference": names[a]})
    return pairs.assign(estimate=means[b] - means[a], std_error=np.sqrt(variance), df=df)


def compute_term_contrasts(
    fit: Fit, X: Any, recoded_design: Any, tests: list[tuple[list[int], list[int]]]
) -> list[np.ndarray]:
    """Compute the contrasts of coefficients that are 0 if a term adds nothing.

    In a linear model their squares add up to the term's sum of squares, without subtracting large
    residual sums of squares. statsmodels' `anova_lm` reorders terms, and uses treatment contrasts
    for type III.

    Args:
        fit: The fitted model.
        X: Its design matrix.
        recoded_design: `X` itself, or the same design with other contrasts.
        tests: For each test, the columns of `recoded_design` already in the model, and the term's.

    Returns:
        One matrix per test, with a row for each degree of freedom.
    """
    r = linalg.solve_triangular(fit.r_inverse, np.eye(len(fit.estimates)))
    columns = r
    if recoded_design is not X:
        columns = fit.compute_basis(X).T @ (np.asarray(recoded_design) * fit.sqrt_weights[:, None])
    return [np.linalg.qr(columns[:, base + term])[0][:, len(base) :].T @ r for base, term in tests]
