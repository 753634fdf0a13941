"""statsmodels' `summary()` text for a fitted model."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import linalg

from lecturekit.stats.models.fit import Fit
from lecturekit.stats.models.glm_families import FAMILIES, LINKS
from lecturekit.stats.models.goodness_of_fit import compute_null_means
from lecturekit.stats.models.standard_errors import (
    Covariance,
    compute_classical_covariance,
    run_wald_test,
)
lazy from lecturekit.stats.models.library import (
    GLM,
    OLS,
    GLMResults,
    OLSResults,
    descriptions,
    families,
)

_OMITTED_ROWS = ("Date:", "Time:", "No. Iterations:")


def format_summary(
    fit: Fit, response_name: str, term_names: Sequence[str], covariance: Covariance | None = None
) -> str:
    """Format a fit as statsmodels prints it, without fitting it again.

    Args:
        fit: The fitted model.
        response_name: Name of the dependent variable.
        term_names: One name per coefficient.
        covariance: A robust or clustered covariance; by default, the classical one.

    Returns:
        The summary with 95% intervals, and without the date, time and iteration count.
    """
    covariance = covariance or compute_classical_covariance(fit)
    # Exact fits and tiny samples have undefined statistics, which print as nan.
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        results = _build_ols_results(fit, covariance) if fit.is_linear else _build_glm_results(fit)
        results.use_t, results.df_resid_inference = covariance.df is not None, covariance.df
        results.cov_params_default = covariance.root @ covariance.root.T
        if covariance.cov_type != "nonrobust":
            results.cov_type = covariance.cov_type
            results.cov_kwds = {"description": descriptions[covariance.cov_type]}
        summary = results.summary(yname=response_name, xname=list(term_names))
    header = summary.tables[0]
    cells = [(row[0].data, row[1].data) for row in header if row[0].data not in _OMITTED_ROWS]
    for row, texts in zip(header, cells + [("", "")] * len(header), strict=False):
        row[0].data, row[1].data = texts
    header[:] = [row for row in header if any(str(cell.data).strip() for cell in row)]
    return "\n".join(line.rstrip() for line in summary.as_text().splitlines())


def _build_ols_results(fit: Fit, covariance: Covariance) -> Any:
    # `Fit` has no design matrix, so the model gets a placeholder column and the results get
    # every value that depends on the design.
    y, p = fit.fitted + fit.residuals - fit.offset, len(fit.estimates)
    model = OLS(y, np.ones((fit.n, 1)), hasconst=False)
    # The projection of a unit constant on the basis has norm 1 if the design spans a constant.
    projection = fit.column_means @ fit.r_inverse * np.sqrt(fit.n)
    model.k_constant, model.rank = int(abs(projection @ projection - 1) < 1e-6), p
    model.wexog_singular_values = linalg.svdvals(linalg.solve_triangular(fit.r_inverse, np.eye(p)))
    results = OLSResults(model, fit.estimates)
    log_likelihood = FAMILIES["gaussian"].log_likelihood(y, None, np.float64(fit.deviance))
    results._cache |= {"wresid": fit.residuals, "llf": log_likelihood}
    if covariance.cov_type != "nonrobust":
        first, test = model.k_constant, None
        # As in statsmodels, a constant that is not a column of its own leaves F undefined.
        if p > first and (not first or abs(projection[0] ** 2 - 1) < 1e-6):
            test = run_wald_test(fit.estimates[first:], covariance.root[first:], covariance.df)
        results._cache["fvalue"], results._cache["f_pvalue"] = test or (np.nan, np.nan)
    return results


def _build_glm_results(fit: Fit) -> Any:
    link = getattr(families.links, LINKS[fit.link].statsmodels_name)()
    family = getattr(families, FAMILIES[fit.family].statsmodels_name)(link)
    y = fit.fitted + fit.residuals
    # The sum has rounding error, and the discrete families need integers.
    y = y if FAMILIES[fit.family].estimates_dispersion else y.round()
    model = GLM(y, np.ones((fit.n, 1)), family, hasconst=False)
    model.df_model, model.df_resid = len(fit.estimates) - 1, fit.df_resid
    results = GLMResults(model, fit.estimates, None, fit.dispersion)
    results.method, results.fit_history = "IRLS", {"iteration": 0}
    results._cache |= {"mu": fit.fitted, "null": compute_null_means(fit, y)}
    return results
