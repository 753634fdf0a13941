"""Covariance estimates, tests and intervals for a fitted model's coefficients."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import special
lazy from statsmodels.stats import sandwich_covariance

from lecturekit.errors import UnsupportedDataError
from lecturekit.stats.models.fit import Array, Fit
from lecturekit.stats.models.glm_families import FAMILIES


@dataclass(frozen=True)
class Covariance:
    """The sampling covariance of a model's estimates."""

    root: Array = field(doc="The matrix is `root @ root.T`; forming it loses half the digits.")
    df: int | None = field(doc="Degrees of freedom of t tests; None for z tests.")
    interval_df: int | None = field(doc="The same for confidence intervals.")
    cov_type: Literal["nonrobust", "HC3", "cluster"] = field(doc="As statsmodels names it.")

    def compute_std_errors(self, contrasts: Any = None) -> Array:
        """Return the standard error of each row of `contrasts`, or else of each coefficient."""
        rows = self.root if contrasts is None else np.asarray(contrasts) @ self.root
        return np.asarray(np.hypot.reduce(np.abs(rows), axis=1))

    def compute_critical_value(self, level: float) -> float:
        """Return the multiplier of a two-sided interval at the confidence `level`."""
        upper, df = (1 + level) / 2, self.interval_df
        return float(special.ndtri(upper) if df is None else special.stdtrit(df, upper))


def compute_classical_covariance(fit: Fit) -> Covariance:
    """Return the model-based covariance of `fit`, as in R's `summary` and `confint.default`."""
    df = fit.df_resid if FAMILIES[fit.family].estimates_dispersion else None
    root = fit.r_inverse * np.sqrt(fit.dispersion)
    return Covariance(root, df, df if fit.is_linear else None, "nonrobust")


def compute_hc3_covariance(fit: Fit, X: Any) -> Covariance:
    """Estimate a covariance that is robust to unequal variance.

    Args:
        fit: The fitted model.
        X: Its design matrix.

    Returns:
        The HC3 covariance, as in R's `sandwich`.

    Raises:
        UnsupportedDataError: A row has leverage 1.
    """
    scores = fit.compute_basis(X)
    residual_fraction = 1 - np.einsum("ij,ij->i", scores, scores)
    if residual_fraction.min() < 1e-9:
        raise UnsupportedDataError(
            "HC3 standard errors do not exist here: one row alone determines a coefficient, "
            "as happens when a level has a single row, so its residual says nothing of its error.",
            "Merge rare levels, or leave out `robust`.",
        )
    # The leverage is applied here because statsmodels returns HC0 when asked for a GLM's HC3.
    scores *= (fit.pearson_residuals / residual_fraction)[:, None]
    matrix = sandwich_covariance.cov_white_simple((scores, np.eye(scores.shape[1])), False)
    classical = compute_classical_covariance(fit)
    return Covariance(_compute_root(fit, matrix), classical.df, classical.interval_df, "HC3")


def compute_cluster_covariance(fit: Fit, X: Any, groups: Any) -> Covariance:
    """Estimate a covariance that is robust to correlation within clusters.

    Args:
        fit: The fitted model.
        X: Its design matrix.
        groups: Each row's cluster.

    Returns:
        The CR1 covariance, with one degree of freedom less than the number of clusters.
    """
    scores = fit.compute_basis(X) * fit.pearson_residuals[:, None]
    codes, clusters = pd.factorize(groups)
    matrix = sandwich_covariance.cov_cluster((scores, np.eye(scores.shape[1])), codes)
    return Covariance(_compute_root(fit, matrix), len(clusters) - 1, len(clusters) - 1, "cluster")


def _compute_root(fit: Fit, matrix: Array) -> Array:
    """Convert a covariance from the orthonormal basis, where collinearity costs no digits."""
    eigenvalues, eigenvectors = np.linalg.eigh(matrix)
    eigenvalues[eigenvalues < 1e-14 * eigenvalues.max()] = 0
    root: Array = fit.r_inverse @ (eigenvectors * np.sqrt(eigenvalues))
    # The mean of a constant group must have a standard error of exactly 0.
    scale = np.abs(fit.r_inverse).max(axis=1) * np.abs(fit.pearson_residuals).max()
    root[np.abs(root).max(axis=1) < 1e-12 * scale] = 0
    return root


def build_coefficient_table(
    names: list[str], fit: Fit, covariance: Covariance, level: float
) -> pd.DataFrame:
    """Tabulate each coefficient's estimate, test and interval.

    Args:
        names: Coefficient names.
        fit: The fitted model.
        covariance: The covariance of its estimates.
        level: Confidence level.

    Returns:
        One row per coefficient. The test is NaN where the standard error is 0.
    """
    std_errors, df = covariance.compute_std_errors(), covariance.df
    statistic = fit.estimates / np.where(std_errors > 0, std_errors, np.nan)
    tail = special.ndtr(-abs(statistic)) if df is None else special.stdtr(df, -abs(statistic))
    margin = covariance.compute_critical_value(level) * std_errors
    return pd.DataFrame(
        {
            "term": names,
            "estimate": fit.estimates,
            "std_error": std_errors,
            "statistic": statistic,
            "p_value": 2 * tail,
            "conf_low": fit.estimates - margin,
            "conf_high": fit.estimates + margin,
        }
    )


def run_wald_test(estimates: Array, root: Array, df: int | None) -> tuple[float, float] | None:
    """Test that all `estimates` are 0. statsmodels would test a singular subset instead of none.

    Args:
        estimates: Coefficients, or contrasts of them.
        root: The corresponding rows of `Covariance.root`.
        df: Denominator degrees of freedom; None for a chi-square test.

    Returns:
        F and its p-value, or None if the covariance is singular.
    """
    norms = np.linalg.norm(root, axis=1)
    if not norms.all():
        return None
    whitened, _, rank, _ = np.linalg.lstsq(root / norms[:, None], estimates / norms, rcond=1e-12)
    count = len(estimates)
    if rank < count or (df is not None and df < count):
        return None
    f = float(whitened @ whitened / count)
    return f, float(special.chdtrc(count, f * count) if df is None else special.fdtrc(count, df, f))
