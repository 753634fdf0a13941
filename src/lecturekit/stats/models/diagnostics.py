"""Diagnostics of a fitted model: heteroscedasticity, curvature, influence and collinearity.

The auxiliary regressions go through `fit_model`, because statsmodels' `het_breuschpagan` and
`linear_reset` neither scale their columns nor return what the effect sizes need.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy import special
lazy from statsmodels.stats.stattools import durbin_watson

from lecturekit.errors import UnsupportedDataError
from lecturekit.stats.models.fit import Array, Fit, fit_model
from lecturekit.stats.models.standard_errors import compute_hc3_covariance, run_wald_test

# On thousands of rows, tests detect harmless departures, so a verdict also needs an effect size.
_SD_RATIO_THRESHOLD = 1.3
CURVATURE_THRESHOLD = 0.02


@dataclass(frozen=True)
class DiagnosticTest:
    """The result of testing one assumption of a model."""

    statistic: float
    df: int
    p_value: float
    effect_size: float | None = field(doc="Defined by the function that runs the test.")


def _add_constant(X: Any) -> Array:
    """Return `X` with a column of ones, unless its columns already span one."""
    X = np.asarray(X, dtype=float)
    if (X[:, 0] == 1).all() or fit_model(X, np.ones(len(X))).deviance < 1e-18 * len(X):
        return np.asarray(X)
    return np.column_stack([np.ones(len(X)), X])


def run_breusch_pagan_test(fit: Fit, X: Any) -> DiagnosticTest | None:
    """Test for heteroscedasticity, in Koenker's studentised form.

    Args:
        fit: A linear model.
        X: Its design matrix.

    Returns:
        The test, or None if it is undefined. The effect size is the residual standard deviation
        where the predicted variance is above average, divided by that in the other rows.
    """
    if fit.is_exact:
        return None
    squares, design = (fit.residuals / np.abs(fit.residuals).max()) ** 2, _add_constant(X)
    if design.shape[1] == 1 or len(design) <= design.shape[1] + 1 or np.ptp(squares) < 1e-9:
        return None
    try:
        auxiliary = fit_model(design, squares)
    except UnsupportedDataError:
        return None
    statistic = fit.n * max(1 - auxiliary.deviance / (fit.n * float(squares.var())), 0.0)
    is_high = auxiliary.fitted > squares.mean()
    sd_ratio = None
    if 0 < is_high.sum() < fit.n and squares[~is_high].mean() > 1e-20:
        sd_ratio = float(np.sqrt(squares[is_high].mean() / squares[~is_high].mean()))
    df = design.shape[1] - 1
    return DiagnosticTest(statistic, df, float(special.chdtrc(df, statistic)), sd_ratio)


def is_heteroscedastic(test: DiagnosticTest | None, alpha: float) -> bool:
    """Return whether a Breusch–Pagan `test` is significant at `alpha` and its effect is large."""
    if test is None or test.p_value >= alpha:
        return False
    return test.effect_size is None or test.effect_size > _SD_RATIO_THRESHOLD


def run_reset_test(fit: Fit, X: Any) -> tuple[DiagnosticTest, bool] | None:
    """Test for curvature by Ramsey's RESET, with squared and cubed fitted values.

    Args:
        fit: A linear model.
        X: Its design matrix.

    Returns:
        The test and whether it uses HC3, as it does where HC3 exists; None if it is undefined.
        The effect size is the fraction of the residual sum of squares that the powers explain.
    """
    if fit.is_exact or np.ptp(fit.fitted) <= 1e-9 * np.ptp(fit.residuals):
        return None
    z = (fit.fitted - fit.fitted.mean()) / fit.fitted.std()
    for powers in ([z * z, z * z * z], [z * z]):
        design = np.column_stack([X, *powers])
        try:
            auxiliary = fit_model(design, fit.residuals)
        except UnsupportedDataError:
            continue
        df, robust = len(powers), None
        with suppress(UnsupportedDataError):
            root = compute_hc3_covariance(auxiliary, design).root
            robust = run_wald_test(auxiliary.estimates[-df:], root[-df:], auxiliary.df_resid)
        return _test_added_columns(fit, auxiliary, robust), robust is not None
    return None


def run_intercept_test(fit: Fit, X: Any) -> DiagnosticTest | None:
    """Test whether a model without a constant needs one.

    Args:
        fit: A linear model.
        X: Its design matrix.

    Returns:
        The F test, with the effect size of `run_reset_test`; None if it is undefined.
    """
    design = _add_constant(X)
    if design.shape[1] == len(fit.estimates) or fit.df_resid < 2:
        return None
    return _test_added_columns(fit, fit_model(design, fit.residuals))


def _test_added_columns(
    fit: Fit, auxiliary: Fit, robust: tuple[float, float] | None = None
) -> DiagnosticTest:
    df, explained = fit.df_resid - auxiliary.df_resid, max(fit.deviance - auxiliary.deviance, 0.0)
    f = robust[0] if robust else explained / df / max(auxiliary.dispersion, 1e-30 * fit.deviance)
    p_value = float(special.fdtrc(df, auxiliary.df_resid, f))
    return DiagnosticTest(f, df, p_value, explained / fit.deviance)


def compute_influence(fit: Fit, X: Any) -> pd.DataFrame:
    """Compute each row's influence, in closed form: statsmodels refits the model for each row.

    Args:
        fit: The fitted model.
        X: Its design matrix.

    Returns:
        `leverage`, `standardised`, `cooks_distance` and, for a linear model, `studentised`, as
        in R. A row with leverage 1 has NaN for the others.
    """
    leverage = fit.compute_leverage(X)
    residual_fraction = np.where(leverage < 1 - 1e-9, 1 - leverage, np.nan)
    standardised = fit.pearson_residuals / np.sqrt(fit.dispersion * residual_fraction)
    columns = {"leverage": leverage, "standardised": standardised}
    columns["cooks_distance"] = standardised**2 * leverage / residual_fraction / len(fit.estimates)
    if fit.is_linear:
        remainder = fit.df_resid - standardised**2
        remainder = np.where(remainder > 1e-9, remainder, np.nan)
        columns["studentised"] = standardised * np.sqrt((fit.df_resid - 1) / remainder)
    return pd.DataFrame(columns)


def compute_variance_inflation(fit: Fit, terms: Sequence[Sequence[int]]) -> list[float]:
    """Compute Fox and Monette's generalised VIF, which statsmodels lacks.

    Args:
        fit: A model whose first column is the intercept.
        terms: The column indices of each term.

    Returns:
        One factor per term, as in R's `car::vif`.
    """
    root = fit.r_inverse[1:]
    root = root / np.linalg.norm(root, axis=1)[:, None]

    def compute_log_determinant(columns: Sequence[int]) -> float:
        r = np.linalg.qr(root[[column - 1 for column in columns]].T, mode="r")
        return float(2 * np.log(np.abs(np.diag(r))).sum())

    all_columns = range(1, len(root) + 1)
    total = compute_log_determinant(all_columns)
    partitions = ((term, [i for i in all_columns if i not in term]) for term in terms)
    return [float(np.exp(sum(map(compute_log_determinant, pair)) - total)) for pair in partitions]


def run_overdispersion_test(fit: Fit) -> DiagnosticTest:
    """Return Pearson's test of a Poisson `fit`; the effect size is the statistic over its df."""
    statistic, df = float(np.sum(fit.pearson_residuals**2)), fit.df_resid
    return DiagnosticTest(statistic, df, float(special.chdtrc(df, statistic)), statistic / df)


def is_overdispersed(test: DiagnosticTest, alpha: float) -> bool:
    """Return whether an overdispersion `test` is significant at `alpha` and its effect is large."""
    return test.p_value < alpha and test.statistic > 1.2 * test.df


def compute_jarque_bera(residuals: Array) -> tuple[float, float, float]:
    """Return the skewness, kurtosis and statistic, 30 times as fast as statsmodels does."""
    z = (residuals - residuals.mean()) / residuals.std()
    skew, kurtosis = float(np.mean(z * z * z)), float(np.mean((z * z) ** 2))
    return skew, kurtosis, len(z) / 6 * (skew**2 + (kurtosis - 3) ** 2 / 4)


def run_durbin_watson_test(fit: Fit, X: Any) -> DiagnosticTest:
    """Test for serial correlation. statsmodels gives the statistic, but no p-value.

    Args:
        fit: A linear model.
        X: Its design matrix.

    Returns:
        The two-sided test, by a normal approximation with the statistic's exact mean and
        variance. The effect size is the lag-1 autocorrelation of the residuals.
    """
    differences = np.diff(fit.compute_basis(X), axis=0)
    gram, df = differences.T @ differences, fit.df_resid
    second_differences = np.diff(differences, axis=0, prepend=0, append=0)
    mean = (2 * (fit.n - 1) - np.trace(gram)) / df
    squares = 2 * (3 * fit.n - 4) - 2 * np.sum(second_differences**2) + np.sum(gram**2)
    variance = 2 * (squares - df * mean**2) / (df * (df + 2))
    statistic = float(durbin_watson(fit.residuals))
    p = 2 * special.ndtr(-abs(statistic - mean) / np.sqrt(variance)) if variance > 1e-12 else 1
    # Without an intercept the residuals can have a nonzero mean, which mimics autocorrelation.
    centred = fit.residuals - fit.residuals.mean()
    autocorrelation = 1 - float(durbin_watson(centred)) / 2 if centred.any() else 0
    return DiagnosticTest(statistic, df, float(p), autocorrelation)
