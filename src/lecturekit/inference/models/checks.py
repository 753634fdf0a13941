"""The measurements of a fitted model's adequacy. Each is computed on first use."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd
from scipy import special
lazy from scipy import stats

from lecturekit.inference.models.model import FittedModel
from lecturekit.stats.descriptive.curves import SEARCH_ALPHA, Curve, find_curve
from lecturekit.stats.descriptive.shape import is_sorted, measure_association
from lecturekit.stats.models import diagnostics, residual_patterns
from lecturekit.stats.models.diagnostics import DiagnosticTest
from lecturekit.stats.models.fit import Array
from lecturekit.stats.models.residual_patterns import Deletion, Indices

VIF_THRESHOLD = 5.0
_SKEW_THRESHOLD = 0.5
_EXCESS_KURTOSIS_THRESHOLD = 1.0
# Below this value of Shapiro and Wilk's W, a QQ plot is visibly curved.
_SHAPIRO_THRESHOLD = 0.95
# As in R, whose approximation of the p-value is valid up to this size.
_SHAPIRO_MAX_ROWS = 5000
# A pattern that is large enough to report is evident in this many rows.
MAX_SEARCHED_ROWS = 5000
_MAX_SEARCHED_AXES = 12

type Departure = Literal["right_skew", "left_skew", "heavy_tails", "short_tails", "curved_qq"]


@dataclass(frozen=True)
class ResidualShape:
    """How the distribution of the residuals differs from a normal one."""

    skew: float
    kurtosis: float
    jarque_bera: DiagnosticTest
    shapiro: DiagnosticTest | None
    departures: list[Departure] = field(doc="Those that are large, significant or not.")

    @property
    def test(self) -> DiagnosticTest:
        """The test that decides the verdict."""
        return self.shapiro or self.jarque_bera


def _is_monotonic(values: pd.Series) -> bool:
    return values.is_monotonic_increasing or values.is_monotonic_decreasing


def _is_secondary_sort_key(values: pd.Series, primary_key: pd.Series) -> bool:
    if not _is_monotonic(primary_key):
        return False
    keys = primary_key.to_numpy()
    signs = np.sign(np.diff(values.to_numpy(dtype=float)))[keys[1:] == keys[:-1]]
    # Ten differences of one sign are unlikely by chance.
    return bool(abs(signs.sum()) == np.count_nonzero(signs) >= 10)


@dataclass(frozen=True)
class ModelChecks:
    """Tests and searches for `model`, at the significance level `alpha`."""

    model: FittedModel
    alpha: float

    @property
    def search_alpha(self) -> float:
        """The significance level of a search."""
        return min(self.alpha, SEARCH_ALPHA)

    @cached_property
    def influence(self) -> tuple[Deletion | None, int]:
        """The rows that move a coefficient, and the number of rows with leverage 1."""
        model = self.model
        basis = model.fit.compute_basis(model.X)
        columns = slice(int(model.has_intercept and bool(model.terms)), None)
        unit_leverage_count = int((np.einsum("ij,ij->i", basis, basis) >= 1 - 1e-9).sum())
        return residual_patterns.find_influential_rows(
            model.fit, basis, columns
        ), unit_leverage_count

    @cached_property
    def _searched_rows(self) -> Indices:
        """A sample without the influential rows, which would tilt the others' residuals."""
        n, (deletion, _) = self.model.fit.n, self.influence
        rows = np.random.default_rng(0).choice(n, min(n, MAX_SEARCHED_ROWS), replace=False)
        return np.setdiff1d(rows, deletion.rows if deletion else [])

    @cached_property
    def axes(self) -> list[str]:
        """The numeric source columns along which curves are searched for."""
        model = self.model
        names = (name for name in model.design.sources if model.design.list_factors(name))
        return [name for name in names if name not in model.discrete_columns][:_MAX_SEARCHED_AXES]

    @cached_property
    def curve(self) -> Curve | None:
        """A trend in the residuals along one of `axes` or, after them, the fitted values."""
        model, curve = self.model, self._search_curve(self._searched_rows)
        deletion, _ = self.influence
        if curve or not (deletion and model.is_linear and model.predictor):
            return curve
        # The influential rows may be the end of a curve that the scatter plot reports.
        association = measure_association(model.X.iloc[:, 1], model.y)
        if not (association and association.curved):
            return None
        return self._search_curve(np.union1d(self._searched_rows, deletion.rows))

    def _search_curve(self, rows: Indices) -> Curve | None:
        model, fit = self.model, self.model.fit
        frame, weights = model.rows.frame.iloc[rows], fit.sqrt_weights[rows]
        X = model.X.iloc[rows].to_numpy()
        axes: list[Array] = [pd.to_numeric(frame[name]).to_numpy(float) for name in self.axes]
        axes += [X @ fit.estimates] * (len(model.design.sources) > 1)
        groups = pd.factorize(frame[name])[0] if (name := model.cluster) else None
        return find_curve(
            X @ fit.r_inverse * weights[:, None],
            fit.pearson_residuals[rows], axes,
            weights=weights, groups=groups, alpha=self.search_alpha,
        )  # fmt: skip

    @cached_property
    def reset(self) -> tuple[DiagnosticTest, bool] | None:
        """The result of `run_reset_test`, for a linear model with an intercept."""
        model = self.model
        is_defined = model.is_linear and model.has_intercept
        return diagnostics.run_reset_test(model.fit, model.X) if is_defined else None

    @cached_property
    def intercept_test(self) -> DiagnosticTest | None:
        """For a linear model without an intercept, the test of adding one."""
        model = self.model
        is_defined = model.is_linear and not model.has_intercept
        return diagnostics.run_intercept_test(model.fit, model.X) if is_defined else None

    @cached_property
    def breusch_pagan(self) -> DiagnosticTest | None:
        """For a linear model, the test of a spread that rises or falls."""
        model = self.model
        return diagnostics.run_breusch_pagan_test(model.fit, model.X) if model.is_linear else None

    @cached_property
    def spread_ratio_by_thirds(self) -> float | None:
        """The result of `compare_spreads`, which also detects a spread that falls and rises."""
        fit, rows = self.model.fit, self._searched_rows
        if np.ptp(fit.fitted) <= 1e-9 * np.ptp(fit.residuals):
            return None
        # Rounding keeps equal fitted values tied despite floating-point error.
        axis = ((fit.fitted[rows] - fit.fitted.mean()) / np.ptp(fit.fitted)).round(9)
        return residual_patterns.compare_spreads(fit.residuals[rows], axis, self.search_alpha)

    @cached_property
    def durbin_watson(self) -> DiagnosticTest:
        """The test of serial correlation in a linear model."""
        return diagnostics.run_durbin_watson_test(self.model.fit, self.model.X)

    @cached_property
    def is_sorted_by_predictor(self) -> bool:
        """Whether a curve along one of `axes` would make neighbouring residuals similar."""
        return any(_is_monotonic(self.model.rows.frame[name]) for name in self.axes)

    @cached_property
    def is_sorted_by_response(self) -> bool:
        """Whether the row order alone makes neighbouring residuals similar."""
        y, frame = self.model.y, self.model.rows.frame
        if not self.is_sorted_by_predictor:
            return is_sorted(y)
        # A steadily growing time series is sorted by its predictor too.
        return not _is_monotonic(y) and any(
            _is_secondary_sort_key(y, frame[name]) for name in self.axes
        )

    @cached_property
    def dispersion(self) -> DiagnosticTest | None:
        """For a Poisson model, the test of overdispersion."""
        fit = self.model.fit
        return diagnostics.run_overdispersion_test(fit) if fit.family == "poisson" else None

    @cached_property
    def shape(self) -> ResidualShape | None:
        """For a linear model, the shape of the residuals, unless they are too few or equal."""
        residuals, n = self.model.fit.residuals, self.model.fit.n
        size = np.abs(residuals).max()
        if not self.model.is_linear or n < 3 or np.ptp(residuals) <= 1e-9 * size:
            return None
        skew, kurtosis, statistic = diagnostics.compute_jarque_bera(residuals)
        jarque_bera = DiagnosticTest(statistic, 2, float(special.chdtrc(2, statistic)), None)
        shapiro = None
        if n <= _SHAPIRO_MAX_ROWS:
            statistic, p_value = stats.shapiro(residuals / size)
            shapiro = DiagnosticTest(float(statistic), 0, float(p_value), None)
        departures: list[Departure] = []
        if abs(skew) > _SKEW_THRESHOLD:
            departures.append("right_skew" if skew > 0 else "left_skew")
        if abs(kurtosis - 3) > _EXCESS_KURTOSIS_THRESHOLD:
            departures.append("heavy_tails" if kurtosis > 3 else "short_tails")
        if not departures and shapiro and shapiro.statistic < _SHAPIRO_THRESHOLD:
            departures.append("curved_qq")
        return ResidualShape(skew, kurtosis, jarque_bera, shapiro, departures)

    @cached_property
    def inflation(self) -> pd.DataFrame | None:
        """Each term's df, vif and se_factor, given an intercept and several terms."""
        model = self.model
        if len(model.terms) < 2 or not model.has_intercept:
            return None
        columns = [term.columns for term in model.terms]
        frame = pd.DataFrame(
            {
                "term": [term.name for term in model.terms],
                "df": list(map(len, columns)),
                "vif": diagnostics.compute_variance_inflation(model.fit, columns),
            }
        )
        return frame.assign(se_factor=frame["vif"] ** (1 / (2 * frame["df"])))
