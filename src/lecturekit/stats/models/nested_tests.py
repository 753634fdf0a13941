"""Tests of a reduced model against a full model that contains it.

statsmodels' `compare_f_test` and `anova_lm` assume nesting without checking it, and cover only
linear models.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import linalg, special

from lecturekit.stats.models.fit import Array, Fit
from lecturekit.stats.models.glm_families import FAMILIES
from lecturekit.stats.models.standard_errors import Covariance, run_wald_test


@dataclass(frozen=True)
class NestedTest:
    """The result of comparing two nested models."""

    method: str = field(doc='"F", "likelihood ratio" or "robust F".')
    statistic: float
    df: int
    df_resid: int | None
    p_value: float


def find_restrictions(
    reduced: Fit, reduced_design: Any, full: Fit, full_design: Any
) -> Array | None:
    """Find the linear restrictions that turn one model into another.

    Args:
        reduced: The smaller model.
        reduced_design: Its design matrix.
        full: The larger model, fitted to the same rows.
        full_design: Its design matrix.

    Returns:
        One row per restriction, in the orthonormal basis of `full`; None if they are not nested.
    """
    is_same_family = (reduced.family, reduced.link) == (full.family, full.link)
    if not is_same_family or reduced.df_resid <= full.df_resid:
        return None
    columns = np.asarray(reduced_design) @ reduced.r_inverse * full.sqrt_weights[:, None]
    columns /= np.linalg.norm(columns, axis=0)
    basis = full.compute_basis(full_design)
    coordinates = np.linalg.solve(basis.T @ basis, basis.T @ columns)
    if np.linalg.norm(columns - basis @ coordinates, axis=0).max() > 1e-6:
        return None
    return np.asarray(linalg.null_space(coordinates.T).T)


def run_nested_test(reduced: Fit, full: Fit, largest: Fit) -> NestedTest | None:
    """Compare deviances, as R's `anova` does.

    Args:
        reduced: The smaller model.
        full: The larger model.
        largest: The largest model of the sequence, which supplies the dispersion.

    Returns:
        A likelihood ratio test if the dispersion is fixed; otherwise an F test, or None if
        `largest` fits exactly.
    """
    df, reduction = reduced.df_resid - full.df_resid, max(reduced.deviance - full.deviance, 0.0)
    if not FAMILIES[full.family].estimates_dispersion:
        p_value = float(special.chdtrc(df, reduction))
        return NestedTest("likelihood ratio", reduction, df, None, p_value)
    if largest.is_exact:
        return None
    f = reduction / df / largest.dispersion
    return NestedTest("F", f, df, largest.df_resid, float(special.fdtrc(df, largest.df_resid, f)))


def run_robust_nested_test(
    restrictions: Array, full: Fit, covariance: Covariance
) -> NestedTest | None:
    """Test restrictions by a Wald test.

    Args:
        restrictions: The result of `find_restrictions`.
        full: The larger model.
        covariance: Its robust covariance.

    Returns:
        The test, or None if the covariance of the restrictions is singular.
    """
    estimates = restrictions @ linalg.solve_triangular(full.r_inverse, full.estimates)
    root = restrictions @ linalg.solve_triangular(full.r_inverse, covariance.root)
    test = run_wald_test(estimates, root, covariance.df)
    return test and NestedTest("robust F", test[0], len(restrictions), covariance.df, test[1])
