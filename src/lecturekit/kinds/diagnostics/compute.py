"""Tests a model's assumptions, and measures influence and collinearity."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from lecturekit.errors import UnsupportedDataError, UserError
from lecturekit.inference.models.assessment import (
    SERIAL_CORRELATION_THRESHOLD,
    Assessment,
    assess_model,
)
from lecturekit.inference.models.model import FittedModel
from lecturekit.kinds.diagnostics.options import KIND, DiagnosticsOptions
from lecturekit.runtime.context import StepContext
from lecturekit.stats.models import diagnostics
from lecturekit.stats.models.diagnostics import DiagnosticTest
from lecturekit.stats.models.goodness_of_fit import compute_condition_number
from lecturekit.stats.models.residual_patterns import COOKS_THRESHOLD

# A smaller Cook's distance is ranked as 0, since it may be only floating-point error.
_MIN_COOKS_DISTANCE = 1e-10
# Above this, the libraries' auxiliary regressions may treat the design matrix as singular.
_MAX_SCALED_CONDITION_NUMBER = 1e3

type Method = Literal[
    "reset", "robust_reset", "breusch_pagan", "shapiro", "jarque_bera", "durbin_watson", "pearson"
]


@dataclass(frozen=True)
class Check:
    """The verdict on one assumption."""

    holds: bool = True
    test: DiagnosticTest | None = field(default=None, doc="None if the data allow no test.")
    method: Method | None = field(default=None, doc="None if the table has no row for the test.")


@dataclass(frozen=True)
class Diagnostics:
    """The checks of one model."""

    model: FittedModel
    alpha: float
    is_shared: bool = field(doc="If not, row numbers are omitted: they identify individuals.")
    figure_names: list[str]
    checks: dict[str, Check] = field(doc="Those that apply, by the name of their sentence.")
    assessment: Assessment
    influence: pd.DataFrame = field(doc="Each row's measures, after its number if `is_shared`.")
    inflation: pd.DataFrame | None = field(doc="Each term's df, vif and se_factor.")

    @property
    def tests(self) -> dict[Method, DiagnosticTest]:
        """The tests in the table of checks, by method."""
        return {
            each.method: each.test for each in self.checks.values() if each.method and each.test
        }

    @cached_property
    def needs_orthonormal_basis(self) -> bool:
        """Whether a listing's tests need better conditioned columns than the model's own."""
        return self.model.library_limits.is_ill_conditioned or (
            compute_condition_number(self.model.X, scaled=True) > _MAX_SCALED_CONDITION_NUMBER
        )

    @property
    def has_nonzero_residual_mean(self) -> bool:
        """Whether the residuals' mean differs from 0 by more than floating-point error."""
        residuals = self.model.fit.residuals
        is_nonzero = abs(residuals.mean()) > 1e-9 * np.abs(residuals).max()
        return not self.model.has_intercept and bool(is_nonzero)

    @cached_property
    def influence_order(self) -> pd.Index:
        """The index of `influence` by descending Cook's distance; ties by row, and NaN last."""
        distances = self.influence["cooks_distance"]
        # 30 bits are about 9 significant digits, so floating-point error does not break a tie.
        fraction, exponent = np.frexp(distances.mask(distances < _MIN_COOKS_DISTANCE, 0))
        rounded = np.ldexp(np.round(fraction * 2**30) / 2**30, exponent)
        return distances.index[np.argsort(-np.asarray(rounded), kind="stable")]

    @property
    def most_influential(self) -> pd.Series:
        """The row of `influence` with the largest Cook's distance."""
        return self.influence.loc[self.influence_order[:1]].iloc[0]

    @property
    def influential_count(self) -> int:
        """The number of rows with a Cook's distance above the threshold."""
        return int((self.influence["cooks_distance"] > COOKS_THRESHOLD).sum())

    @property
    def unit_leverage_count(self) -> int:
        """The number of rows with leverage 1, which have no Cook's distance."""
        return int(self.influence["cooks_distance"].isna().sum())


@KIND.compute
def _diagnose_model(options: DiagnosticsOptions, context: StepContext) -> Diagnostics:
    model, alpha = context.get_product(options.model, FittedModel, "a regression"), context.alpha
    if model.fit.is_exact:
        raise UnsupportedDataError("The model fits exactly, so there are no residuals to examine.")
    if model.fit.df_resid < 2:
        raise UnsupportedDataError(
            "With one residual degree of freedom, the residuals have no pattern to show."
        )
    if "qq" in (options.draw or ()) and not model.is_linear:
        message = f"A {model.scale.name} does not assume normal errors, so it has no QQ plot."
        raise UserError(message, option="draw")
    assessment = assess_model(model, alpha)
    influence = diagnostics.compute_influence(model.fit, model.X).set_index(model.rows.frame.index)
    if context.is_shared:
        influence.insert(0, "row", influence.index + 1)
    default_figures = ["residuals", *["qq"] * model.is_linear, "influence"]
    return Diagnostics(
        model,
        alpha,
        is_shared=context.is_shared,
        figure_names=list(default_figures if options.draw is None else options.draw),
        assessment=assessment,
        checks=_build_checks(assessment),
        influence=influence,
        inflation=assessment.checks.inflation,
    )


def _build_checks(assessment: Assessment) -> dict[str, Check]:
    checks, names = assessment.checks, {each.name for each in assessment.problems}
    if checks.dispersion:
        return {"dispersion": Check("overdispersion" not in names, checks.dispersion, "pearson")}
    if not checks.model.is_linear:
        return {}
    is_linear, shape = not names & {"curvature", "intercept"}, checks.shape
    linearity = Check(is_linear, checks.intercept_test)
    if checks.reset:
        test, is_robust = checks.reset
        linearity = Check(is_linear, test, "robust_reset" if is_robust else "reset")
    normality = Check()
    if shape:
        is_normal = not checks.model.event and "non_normality" not in names
        normality = Check(is_normal, shape.test, "shapiro" if shape.shapiro else "jarque_bera")
    serial = checks.durbin_watson
    is_serial = abs(serial.effect_size or 0) > SERIAL_CORRELATION_THRESHOLD
    return {
        "linearity": linearity,
        "variance": Check("unequal_spread" not in names, checks.breusch_pagan, "breusch_pagan"),
        "normality": normality,
        "independence": Check(
            not (is_serial and serial.p_value < checks.alpha), serial, "durbin_watson"
        ),
    }
