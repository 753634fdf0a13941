"""The values of `diagnostics` that templates can print."""

from dataclasses import dataclass, field

import numpy as np

from lecturekit.inference.models.assessment import AssessmentValues, build_assessment_values
from lecturekit.inference.models.checks import VIF_THRESHOLD
from lecturekit.kinds.diagnostics.compute import Diagnostics
from lecturekit.kinds.diagnostics.options import KIND
from lecturekit.kinds.framework.values import ABSENT, Absent
from lecturekit.results.numbers import Count, format_p_value, make_number
from lecturekit.stats.models.diagnostics import DiagnosticTest
from lecturekit.stats.models.goodness_of_fit import compute_condition_number


@dataclass(frozen=True)
class _TestValues:
    statistic: float
    df: int = field(doc="Its degrees of freedom.")
    p_value: float = field(doc="Its p-value.")


@dataclass(frozen=True)
class _ResetValues(_TestValues):
    statistic: float = field(doc="Ramsey's F, if the fitted values allow it.")
    df: int = field(doc="Its numerator degrees of freedom.")


@dataclass(frozen=True)
class _BreuschPaganValues(_TestValues):
    statistic: float = field(doc="Koenker's studentised statistic.")


@dataclass(frozen=True)
class _JarqueBeraValues(_TestValues):
    statistic: float = field(doc="The Jarque–Bera statistic.")


@dataclass(frozen=True)
class _ShapiroValues:
    statistic: float = field(doc="Shapiro and Wilk's W, for up to 5,000 rows.")
    p_value: float = field(doc="Its p-value.")


@dataclass(frozen=True)
class _ModelValues:
    n: int = field(doc="The number of rows.")
    assumptions_hold: bool = field(doc="Whether none of the tested assumptions is in doubt.")
    condition_number: float = field(doc="Of the design matrix, in the predictors' own units.")
    scaled_condition_number: float = field(doc="The same with every column scaled to length 1.")


@dataclass(frozen=True)
class _LinearValues:
    linear: bool = field(
        doc="Linear models: false if a significant curve of any form is 2% of the residual SS."
    )
    reset: _ResetValues | Absent
    constant_variance: bool = field(
        doc="Linear models: false if the spread differs significantly, by a factor above 1.3."
    )
    spread_ratio: float | Absent | None = field(
        doc="The residuals' spread where it is large, over where it is small."
    )
    breusch_pagan: _BreuschPaganValues | Absent
    outer_spread_ratio: float | Absent = field(
        doc="With one predictor: the residuals' root mean square when each is weighted by its "
        "squared distance from the predictor's mean, over the unweighted one."
    )
    independent: bool = field(
        doc="Linear models: false if neighbouring residuals correlate significantly, by more "
        "than 0.2."
    )
    durbin_watson: float = field(doc="The Durbin–Watson statistic, in the order of the rows.")
    durbin_watson_p_value: float = field(doc="Its two-sided p-value.")
    normal_residuals: bool = field(
        doc="Linear models: false if the test rejects, and skewness is beyond ±0.5 or kurtosis "
        "beyond 3 ± 1."
    )


@dataclass(frozen=True)
class _ShapeValues:
    skew: float = field(doc="The skewness of the residuals.")
    kurtosis: float = field(doc="Their kurtosis, 3 if normal.")
    shapiro: _ShapiroValues | Absent
    jarque_bera: _JarqueBeraValues


@dataclass(frozen=True)
class _PoissonValues:
    poisson_spread: bool = field(doc="Poisson models: false if the counts are overdispersed.")
    dispersion_ratio: float = field(
        doc="Poisson models: Pearson's chi-square per degree of freedom."
    )


@dataclass(frozen=True)
class _InfluenceValues:
    influential: bool = field(doc="Whether a row has a Cook's distance above 0.5, or leverage 1.")
    influential_rows: int = field(doc="The number of such rows.")
    max_cooks_distance: float = field(doc="The largest Cook's distance.")
    most_influential_row: int | Absent = field(
        doc="The row that has it, counted from 1, if the data set is shared."
    )
    max_leverage: float = field(doc="The largest leverage.")
    collinear: bool = field(doc="Whether a term's variance inflation factor is above 5.")


@dataclass(frozen=True)
class InflationValues:
    """The variance inflation of a model with an intercept and several terms."""

    vif: dict[str, float] = field(
        doc="With two terms or more, each one's VIF, generalised as in R's car package."
    )
    se_factor: dict[str, float] = field(
        doc="What that multiplies the standard error by: GVIF^(1/(2 df))."
    )
    max_vif: float = field(doc="The square of the largest such factor.")
    max_se_factor: float = field(doc="The largest such factor.")
    most_collinear: str = field(doc="The label of the term that has it.")


def _convert_test[T: _TestValues](cls: type[T], test: DiagnosticTest, alpha: float) -> T:
    return cls(test.statistic, test.df, format_p_value(test.p_value, alpha))


def format_spread_ratio(result: Diagnostics) -> float | None:
    """Return the effect size of the Breusch–Pagan test, if it has one."""
    ratio = result.tests["breusch_pagan"].effect_size
    decimals = 2 if result.checks["variance"].holds else 1
    return None if ratio is None else make_number(ratio, decimals)


def _compute_outer_spread_ratio(result: Diagnostics) -> float:
    x, squares = result.model.X.iloc[:, 1].to_numpy(), result.model.fit.residuals**2
    return float(np.sqrt(np.average(squares, weights=(x - x.mean()) ** 2) / squares.mean()))


def list_collinear_labels(result: Diagnostics) -> list[str]:
    """Return the labels of the terms whose variance inflation is above the threshold."""
    if result.inflation is None:
        return []
    factors = zip(result.model.terms, result.inflation["se_factor"], strict=True)
    return [term.label for term, factor in factors if factor**2 > VIF_THRESHOLD]


@KIND.values
def _build_model_values(result: Diagnostics) -> _ModelValues:
    return _ModelValues(
        n=result.model.rows.n,
        assumptions_hold=all(check.holds for check in result.checks.values())
        and not any(
            each.name in ("curvature", "serial_correlation") for each in result.assessment.problems
        ),
        condition_number=compute_condition_number(result.model.X),
        scaled_condition_number=compute_condition_number(result.model.X, scaled=True),
    )


@KIND.values
def _build_assessment_values(result: Diagnostics) -> AssessmentValues:
    return build_assessment_values(result.assessment)


@KIND.values
def _build_linear_values(result: Diagnostics) -> _LinearValues | None:
    if not result.model.is_linear:
        return None
    checks, tests, alpha = result.checks, result.tests, result.alpha
    reset, variance = tests.get("reset") or tests.get("robust_reset"), checks["variance"].test
    return _LinearValues(
        linear=checks["linearity"].holds,
        reset=_convert_test(_ResetValues, reset, alpha) if reset else ABSENT,
        constant_variance=checks["variance"].holds,
        spread_ratio=format_spread_ratio(result) if variance else ABSENT,
        breusch_pagan=_convert_test(_BreuschPaganValues, variance, alpha) if variance else ABSENT,
        outer_spread_ratio=_compute_outer_spread_ratio(result)
        if result.model.predictor
        else ABSENT,
        independent=checks["independence"].holds,
        durbin_watson=make_number(tests["durbin_watson"].statistic, 2),
        durbin_watson_p_value=format_p_value(tests["durbin_watson"].p_value, alpha),
        normal_residuals=checks["normality"].holds,
    )


@KIND.values
def _build_shape_values(result: Diagnostics) -> _ShapeValues | None:
    if (shape := result.assessment.checks.shape) is None:
        return None
    shapiro: _ShapiroValues | Absent = ABSENT
    if test := shape.shapiro:
        shapiro = _ShapiroValues(test.statistic, format_p_value(test.p_value, result.alpha))
    jarque_bera = _convert_test(_JarqueBeraValues, shape.jarque_bera, result.alpha)
    return _ShapeValues(shape.skew, shape.kurtosis, shapiro, jarque_bera)


@KIND.values
def _build_poisson_values(result: Diagnostics) -> _PoissonValues | None:
    if (test := result.tests.get("pearson")) is None:
        return None
    ratio = make_number(test.statistic / test.df, 2)
    return _PoissonValues(result.checks["dispersion"].holds, ratio)


@KIND.values
def _build_influence_values(result: Diagnostics) -> _InfluenceValues:
    count, row = result.influential_count + result.unit_leverage_count, result.most_influential
    return _InfluenceValues(
        influential=count > 0,
        influential_rows=count,
        max_cooks_distance=make_number(row["cooks_distance"]),
        most_influential_row=Count(row["row"]) if result.is_shared else ABSENT,
        max_leverage=result.influence["leverage"].max(),
        collinear=bool(list_collinear_labels(result)),
    )


@KIND.values
def build_inflation_values(result: Diagnostics) -> InflationValues | None:
    """Return the variance inflation, if it is defined."""
    if (frame := result.inflation) is None:
        return None
    factors = frame["se_factor"]
    return InflationValues(
        vif=dict(zip(frame["term"], frame["vif"], strict=True)),
        se_factor=dict(zip(frame["term"], factors, strict=True)),
        max_vif=make_number(factors.max() ** 2),
        max_se_factor=make_number(factors.max(), 1),
        most_collinear=result.model.terms[int(factors.argmax())].label,
    )
