"""Statistics of a model as a whole, by R's conventions. An undefined statistic is None."""

from typing import Any

import numpy as np
from scipy import special
lazy from scipy import stats
lazy from statsmodels.stats import stattools

from lecturekit.stats.models.diagnostics import compute_jarque_bera
from lecturekit.stats.models.fit import Array, Fit, fit_model
from lecturekit.stats.models.glm_families import FAMILIES

type FitStatistics = dict[str, float | None]
# The omnibus test's approximation for kurtosis is poor below this.
OMNIBUS_MIN_ROWS = 20
SKEWNESS_TOLERANCE = 1e-12


def compute_information_criteria(fit: Fit, y: Any) -> FitStatistics:
    """Compute the log-likelihood, AIC and BIC.

    Args:
        fit: The fitted model.
        y: Its response.

    Returns:
        `aic` and `bic` count an estimated dispersion as a parameter, as R does. `aic_no_sigma`
        and `bic_no_sigma` do not, as in statsmodels. All are None for an exact fit.
    """
    if fit.is_exact:
        return dict.fromkeys(["log_likelihood", "aic", "bic", "aic_no_sigma", "bic_no_sigma"])
    family, p = FAMILIES[fit.family], len(fit.estimates)
    log_likelihood = float(family.log_likelihood(np.asarray(y), fit.fitted, fit.deviance))
    k, log_n = p + family.estimates_dispersion, float(np.log(fit.n))
    return {
        "log_likelihood": log_likelihood,
        "aic": 2 * k - 2 * log_likelihood,
        "bic": log_n * k - 2 * log_likelihood,
        "aic_no_sigma": 2 * p - 2 * log_likelihood,
        "bic_no_sigma": log_n * p - 2 * log_likelihood,
    }


def compute_null_means(fit: Fit, y: Array) -> Array:
    """Return the fitted means of `y` in the model with only an intercept and `fit.offset`."""
    if not np.any(fit.offset):
        return np.full(fit.n, y.mean())
    return fit_model(np.ones((fit.n, 1)), y, fit.family, fit.link, fit.offset).fitted


def compute_null_deviance(fit: Fit, y: Any, offset: Any, *, intercept: bool) -> float:
    """Return the deviance of `y` given only `offset` and, if `intercept`, an intercept."""
    with np.errstate(all="ignore"):
        if intercept and offset is None and fit.family != "gaussian":
            return float(FAMILIES[fit.family].deviance(np.asarray(y), np.mean(y)).sum())
        return fit_model(np.ones((fit.n, int(intercept))), y, fit.family, fit.link, offset).deviance


def summarise_linear_fit(fit: Fit, y: Any, offset: Any, *, intercept: bool) -> FitStatistics:
    """Compute R², the residual standard deviation, sums of squares and the overall F test.

    Args:
        fit: A linear model.
        y: Its response.
        offset: Its offset, or None.
        intercept: Whether it has an intercept. If not, R² and F are uncentred, as in R.

    Returns:
        The statistics by name.
    """
    total = compute_null_deviance(fit, y, offset, intercept=intercept)
    centred = total if intercept else compute_null_deviance(fit, y, offset, intercept=True)
    df_model = len(fit.estimates) - intercept
    explained = max(total - fit.deviance, 0.0) if df_model else 0.0
    f = explained / df_model / fit.dispersion if df_model and not fit.is_exact else None
    return {
        "r_squared": explained / total,
        "adj_r_squared": 1 - fit.dispersion / (total / (fit.n - intercept)),
        "r_squared_centred": 1 - fit.deviance / centred if centred else None,
        "sigma": float(np.sqrt(fit.dispersion)),
        "rss": fit.deviance,
        "tss": total,
        "f_statistic": f,
        "f_p_value": None if f is None else float(special.fdtrc(df_model, fit.df_resid, f)),
    }


def summarise_glm_fit(fit: Fit, y: Any, offset: Any, *, intercept: bool) -> FitStatistics:
    """Compute the deviances, the dispersion and the likelihood ratio test against the null model.

    Args:
        fit: A generalised linear model.
        y: Its response.
        offset: Its offset, or None.
        intercept: Whether it has an intercept.

    Returns:
        The statistics by name.
    """
    null = compute_null_deviance(fit, y, offset, intercept=intercept)
    df_model = len(fit.estimates) - intercept
    statistic = None
    if df_model and not fit.is_exact and np.isfinite(null):
        statistic = max(null - fit.deviance, 0.0) / fit.dispersion
    return {
        "deviance": fit.deviance,
        "null_deviance": null if np.isfinite(null) else None,
        "deviance_explained": max(1 - fit.deviance / null, 0.0) if 0 < null < np.inf else None,
        "dispersion": fit.dispersion,
        "lr_statistic": statistic,
        "lr_p_value": None if statistic is None else float(special.chdtrc(df_model, statistic)),
    }


def summarise_residuals(residuals: Array) -> FitStatistics:
    """Return the statistics of `residuals` that end statsmodels' summary; normal kurtosis is 3."""
    names = ["jarque_bera", "jarque_bera_p_value", "skew", "kurtosis", "durbin_watson"]
    result: FitStatistics = dict.fromkeys(["omnibus", "omnibus_p_value", *names])
    if np.ptp(residuals) <= 1e-9 * np.abs(residuals).max():
        return result
    skew, kurtosis, jarque_bera = compute_jarque_bera(residuals)
    p_value = special.chdtrc(2, jarque_bera)
    if len(residuals) >= OMNIBUS_MIN_ROWS:
        z = (residuals - residuals.mean()) / residuals.std()
        # SciPy treats a skewness of exactly 0, which paired residuals have, as 1 standard error.
        skew_statistic = stats.skewtest(z).statistic if abs(skew) > SKEWNESS_TOLERANCE else 0.0
        omnibus = float(skew_statistic**2 + stats.kurtosistest(z).statistic ** 2)
        if np.isfinite(omnibus):
            result |= {"omnibus": omnibus, "omnibus_p_value": float(special.chdtrc(2, omnibus))}
    values = jarque_bera, p_value, skew, kurtosis, stattools.durbin_watson(residuals)
    return result | dict(zip(names, map(float, values), strict=True))


def compute_condition_number(X: Any, *, scaled: bool = False) -> float:
    """Return the condition number of `X`; if `scaled`, with its columns scaled to norm 1."""
    r = np.linalg.qr(np.asarray(X), mode="r")
    r = r / np.hypot.reduce(np.abs(r), axis=0) if scaled else r
    return float(np.linalg.norm(r, 2)) * float(np.linalg.norm(np.linalg.inv(r), 2))
