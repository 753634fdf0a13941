"""Fits linear and generalised linear models with statsmodels, and rejects inaccurate fits."""

import warnings
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import linalg

from lecturekit.errors import UnsupportedDataError
from lecturekit.stats.models.glm_families import FAMILIES, LINKS, UNIT_DEPENDENT_LINKS
from lecturekit.stats.models.separation import is_separated
lazy from lecturekit.stats.models.library import OLS, discrete_model

type Array = NDArray[np.float64]
_EPS = float(np.finfo(float).eps)
# A column is aliased if the others reproduce it to 12 digits. NIST's Filip, at 10, is not.
_ALIASING_TOLERANCE = 1e-12
_MAX_OLS_CELLS = 10_000
_MAX_ITERATIONS, _MAX_HALVINGS = 100, 40
# statsmodels' general GLM class takes up to 6 times the time and memory of `_fit_glm`, so only
# these specialised classes are used.
_DISCRETE_MODELS = {
    ("binomial", "logit"): "Logit",
    ("binomial", "probit"): "Probit",
    ("poisson", "log"): "Poisson",
}


class AliasedColumnError(UnsupportedDataError):
    """The design's column `column` is a linear combination of `other_columns`."""

    column: int = 0
    other_columns: tuple[int, ...] = ()


class SeparationError(UnsupportedDataError):
    """The likelihood has no maximum."""


@dataclass(frozen=True)
class Fit:
    """A fitted model. Unlike a statsmodels result, it holds no copy of the design matrix."""

    family: str
    link: str
    estimates: Array
    fitted: Array = field(doc="Fitted means, on the scale of the response.")
    residuals: Array
    deviance: float = field(doc="For a linear model, the residual sum of squares.")
    sqrt_weights: Array = field(doc="Roots of the working weights, signed as the link's slope.")
    r_inverse: Array = field(doc="The inverse of R in the QR decomposition of the weighted design.")
    is_exact: bool = field(doc="Whether every residual is 0, within rounding error.")
    column_means: Array = field(doc="Means of the design's columns.")
    offset: Array | float = field(doc="Known term of the linear predictor; 0 if there is none.")

    @property
    def n(self) -> int:
        """The number of rows."""
        return len(self.fitted)

    @property
    def df_resid(self) -> int:
        """The residual degrees of freedom."""
        return self.n - len(self.estimates)

    @property
    def is_linear(self) -> bool:
        """Whether this is a least squares fit."""
        return (self.family, self.link) == ("gaussian", "identity")

    @property
    def pearson_residuals(self) -> Array:
        """The residuals divided by the square root of the variance function."""
        return np.asarray(self.residuals / np.sqrt(FAMILIES[self.family].variance(self.fitted)))

    @property
    def dispersion(self) -> float:
        """Pearson's estimate (σ² for a linear model), or 1 where the family fixes it."""
        if not FAMILIES[self.family].estimates_dispersion:
            return 1.0
        return float(np.sum(self.pearson_residuals**2) / self.df_resid)

    def compute_basis(self, X: Any) -> Array:
        """Return orthonormal columns that span the weighted design matrix `X`."""
        return np.asarray(np.asarray(X) @ self.r_inverse * self.sqrt_weights[:, None])

    def compute_leverage(self, X: Any) -> Array:
        """Return the diagonal of the hat matrix of the design matrix `X`."""
        basis = self.compute_basis(X)
        return np.asarray(np.einsum("ij,ij->i", basis, basis))


def fit_model(
    X: Any, y: Any, family: str = "gaussian", link: str = "identity", offset: Any = None
) -> Fit:
    """Fit a model by maximum likelihood.

    Args:
        X: Design matrix, including any intercept column. It may have no columns.
        y: Response; 0 or 1 for the binomial family.
        family: A key of `FAMILIES`.
        link: A key of `LINKS`.
        offset: Known term of the linear predictor.

    Returns:
        The fit, on the original scale of the columns.

    Raises:
        AliasedColumnError: `X` does not have full column rank.
        SeparationError: The predictors separate the outcomes.
        UnsupportedDataError: `X` has too few rows, or the fit does not converge to valid means.
    """
    X, y = np.asarray(X, dtype=float), np.asarray(y, dtype=float)
    if len(y) <= X.shape[1]:
        raise UnsupportedDataError("A model needs more rows than coefficients.")
    offset = 0.0 if offset is None else np.asarray(offset, dtype=float)
    if not X.shape[1]:
        mu = LINKS[link].inverse(np.zeros(len(y)) + offset)
        deviance = float(FAMILIES[family].deviance(y, mu).sum())
        empty, weights, r_inverse = np.empty(0), np.ones(len(y)), np.empty((0, 0))
        return Fit(
            family, link, empty, mu, y - mu, deviance, weights, r_inverse, False, empty, offset
        )
    if (family, link) == ("gaussian", "identity"):
        return _fit_ols(X, y, offset)
    # The checks in `_fit_glm` replace statsmodels' warnings.
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        return _fit_glm(X, y, family, link, offset)


def _decompose(X: Array, y: Any, weights: Array | None = None) -> tuple[Array, Array]:
    """Return R of the weighted `[X / scales, y]`, and the scales: about each column's norm."""
    p = X.shape[1]
    augmented = np.empty((len(X), p + 1), order="F")
    augmented[:, :p], augmented[:, p] = X, y
    if weights is not None:
        augmented *= weights[:, None]
    # Unscaled, statsmodels gets no digit of a cubic in calendar years. Powers of 2 do not round.
    scales = np.ldexp(1.0, np.frexp([linalg.blas.dnrm2(column) for column in augmented.T[:p]])[1])
    augmented[:, :p] /= scales
    return linalg.qr(augmented, mode="raw", overwrite_a=True, check_finite=False)[1], scales


def _invert(r: Array, scales: Array) -> Array:
    """Return the inverse of the unscaled design's R, from the result of `_decompose`."""
    return np.asarray(linalg.solve_triangular(r[:-1, :-1], np.eye(len(scales))) / scales[:, None])


def _require_full_rank(r: Array) -> None:
    """Reject aliased columns, among which statsmodels would share an effect."""
    r = r[:-1, :-1]
    # Column j of the inverse is proportional to the regression of column j on those before it.
    inverse = np.abs(linalg.lapack.dtrtri(r + np.diag(1e-100 * (np.diag(r) == 0)))[0])
    for column, weights in enumerate(inverse.T):
        if weights.sum() >= 1 / _ALIASING_TOLERANCE:
            error = AliasedColumnError(
                "One column of the model is a linear combination of the others."
            )
            is_involved = weights[:column] > 1e-7 * weights[:column].max(initial=0)
            error.column, error.other_columns = column, tuple(np.flatnonzero(is_involved).tolist())
            raise error


def _zero_rounding_errors(estimates: Array, covariance_root: Array) -> Array:
    """Groups with equal means must differ by exactly 0."""
    return np.where(np.abs(estimates) < 1e-12 * np.abs(covariance_root).max(axis=1), 0.0, estimates)


def _fit_ols(X: Array, y: Array, offset: Array | float) -> Fit:
    r, scales = _decompose(X, y - offset)
    _require_full_rank(r)
    r_inverse = _invert(r, scales)
    # statsmodels copies its input four times, so a large design is replaced by its R factor,
    # which has the same solution.
    is_small = X.size <= _MAX_OLS_CELLS
    response, design = (y - offset, X / scales) if is_small else (r[:, -1], r[:, :-1])
    initial = (OLS(response, design, hasconst=False).fit().params / scales).astype(np.longdouble)
    # One refinement step in extended precision recovers the digits that large residuals or a
    # large mean cost (NIST's Wampler and SmLs data sets).
    remainder = y.astype(np.longdouble) - offset
    for column, estimate in zip(X.T, initial, strict=True):
        remainder -= column.astype(np.longdouble) * estimate
    gradient = np.array([column @ remainder for column in X.T], dtype=float)
    correction = r_inverse @ (gradient @ r_inverse)
    estimates = (initial + correction).astype(float)
    residuals = (remainder - X @ correction).astype(float)
    tolerance = 16 * _EPS * (linalg.norm(y) + np.abs(estimates) @ scales)
    if is_exact := bool(linalg.norm(residuals) <= tolerance):
        residuals = np.zeros(len(y))
        estimates[np.abs(estimates) * scales <= tolerance] = 0
    deviance, ones = float(residuals @ residuals), np.ones(len(y))
    estimates = _zero_rounding_errors(estimates, r_inverse * np.sqrt(deviance / len(y)))
    return Fit(
        "gaussian", "identity", estimates, y - residuals, residuals, deviance, ones, r_inverse,
        is_exact, ones @ X / len(y), offset,
    )  # fmt: skip


def _fit_glm(X: Array, y: Array, family: str, link: str, offset: Array | float) -> Fit:
    """Verify statsmodels' estimates by Fisher scoring, and iterate if they are absent or inexact.

    statsmodels does not halve its steps, so it can stop at negative gamma means, or report
    convergence under separation.
    """
    distribution, link_function = FAMILIES[family], LINKS[link]

    def compute_deviance(eta: Array) -> float:
        mu = link_function.inverse(eta)
        is_valid = family == "gaussian" or np.all((eta if link == "sqrt" else mu) > 0)
        total = float(distribution.deviance(y, mu).sum())
        return total if is_valid and np.isfinite(total) else np.inf

    constant = link_function.link(np.abs(y).mean())
    r, scales = _decompose(X, constant - offset)
    _require_full_rank(r)
    r_inverse = _invert(r, scales)
    eta = link_function.link((y + y.mean()) / 2)
    eta = np.where(np.isfinite(eta), eta, constant)
    estimates = _fit_discrete_model(X, y, family, link, offset, r_inverse, eta)
    if estimates is None:
        # The starting means are not in the model, so a failed first step retreats to a constant.
        estimates, deviance = r_inverse @ r[:-1, -1], np.inf
    else:
        eta = X @ estimates + offset
        deviance = compute_deviance(eta)
    may_separate = family == "binomial" or (family, link) == ("poisson", "log")
    for _ in range(_MAX_ITERATIONS):
        mu, slope = link_function.inverse(eta), link_function.derivative(eta)
        if may_separate and np.min(distribution.variance(mu)) < 1e-8:
            may_separate = False
            if is_separated(X, y, family):
                raise SeparationError("The predictors separate the outcomes perfectly.")
        weights = slope / np.sqrt(distribution.variance(mu))
        working_response = eta - offset + (y - mu) / slope
        if not np.isfinite(weights * working_response).all():
            break
        r, scales = _decompose(X, working_response, weights)
        if not np.diag(r)[:-1].all():
            break
        step = linalg.solve_triangular(r[:-1, :-1], r[:-1, -1]) / scales - estimates
        tolerance = 1e3 * _EPS * (np.abs(X) @ np.abs(estimates))
        tolerance += 1e-10 * (np.abs(eta) if link in UNIT_DEPENDENT_LINKS else 1)
        if np.isfinite(deviance) and np.all(np.abs(X @ step) <= tolerance):
            r_inverse = _invert(r, scales)
            is_exact = distribution.estimates_dispersion and np.allclose(mu, y, rtol=1e-9, atol=0)
            mu, deviance = (y, 0.0) if is_exact else (mu, max(deviance, 0.0))
            if not distribution.estimates_dispersion:
                estimates = _zero_rounding_errors(estimates, r_inverse)
            return Fit(
                family, link, estimates, mu, y - mu, deviance, weights, r_inverse, is_exact,
                X.mean(axis=0), offset,
            )  # fmt: skip
        for _ in range(_MAX_HALVINGS):
            eta = X @ (estimates + step) + offset
            if (trial_deviance := compute_deviance(eta)) < deviance * (1 + 1e-9) + 1e-12:
                break
            step /= 2
        else:
            break
        estimates, deviance = estimates + step, trial_deviance
    raise UnsupportedDataError(
        f"The {family} model with the {link} link does not converge on these rows: no finite "
        "coefficients fit best while keeping every fitted mean possible.",
        "Try another link, such as `link: log`, or fewer terms.",
    )


def _fit_discrete_model(
    X: Array, y: Array, family: str, link: str, offset: Any, r_inverse: Array, eta: Array
) -> Array | None:
    """Return statsmodels' estimates from the start `eta`, or None if it has no converged ones."""
    if (name := _DISCRETE_MODELS.get((family, link))) is None:
        return None
    # On orthogonal columns of mean square 1, one tolerance suits data in any units.
    transform = r_inverse * np.sqrt(len(y))
    basis = (transform.T @ X.T).T
    model = getattr(discrete_model, name)(
        y, basis, offset=offset if np.ndim(offset) else None, hasconst=False, check_rank=False
    )
    start = (eta - offset) @ basis / len(y)
    try:
        # Newton's method squares the error, so a last step of 1e-6 leaves about 1e-12. The
        # callback replaces a slow and incomplete test for separation.
        result = model.fit(start, maxiter=12, tol=1e-6, disp=False, callback=lambda _: None)
    except np.linalg.LinAlgError:
        return None
    estimates = transform @ result.params
    return estimates if result.converged and np.isfinite(estimates).all() else None
