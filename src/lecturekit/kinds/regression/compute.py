"""Fits the model, and computes its summary statistics and the data of its figures."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from lecturekit.data.dataset import Dataset
from lecturekit.errors import UserError
from lecturekit.expressions.syntax import Name, Role
from lecturekit.inference.models.assessment import Assessment, assess_model
from lecturekit.inference.models.checks import MAX_SEARCHED_ROWS
from lecturekit.inference.models.fitting import fit_model_spec
from lecturekit.inference.models.model import FittedModel
from lecturekit.kinds.regression.layout import FitPlot, build_fit_plot
from lecturekit.kinds.regression.options import KIND, RegressionOptions, build_model_spec
from lecturekit.kinds.regression.readings import Reading, interpret_coefficient
from lecturekit.results.words import capitalize_sentence
from lecturekit.runtime.context import StepContext
from lecturekit.stats.models import goodness_of_fit
from lecturekit.stats.models.goodness_of_fit import FitStatistics
from lecturekit.stats.models.standard_errors import run_wald_test

# A category with fewer levels is an omitted predictor rather than a cluster.
_MIN_CLUSTER_COUNT = 10


@dataclass(frozen=True)
class Regression:
    """The result of a `regression` step."""

    model: FittedModel
    alpha: float
    statistics: FitStatistics
    figure_names: tuple[str, ...]
    plot: FitPlot | None = field(doc="None if no figure has a predictor on its axis.")

    @property
    def assessment(self) -> Assessment:
        """The problems of the model, which are searched for on first use."""
        return assess_model(self.model, self.alpha)

    @cached_property
    def readings(self) -> list[Reading]:
        """The interpretation of each coefficient, which both values and sentences use."""
        return [interpret_coefficient(self.model, i) for i in range(len(self.model.coefficients))]

    @property
    def focal_index(self) -> int:
        """The index of the coefficient that is tested in words."""
        return self.model.find_coefficient(None)

    @cached_property
    def median_residual(self) -> float:
        """The median of the absolute residuals, which outliers do not inflate."""
        return float(np.median(np.abs(self.model.fit.residuals)))

    @property
    def impossible_fit_count(self) -> int:
        """The number of fitted values outside 0 to 1."""
        fitted = self.model.fit.fitted
        return int(((fitted < -1e-9) | (fitted > 1 + 1e-9)).sum())

    @property
    def plots_residuals_by_predictor(self) -> bool:
        """Whether the fitted values lie on one curve, from which residuals can be drawn."""
        return self.plot is not None and len(self.model.design.sources) == 1

    @property
    def has_plain_response(self) -> bool:
        """Whether `y` is a numeric column of the data, without transformation or recoding."""
        model, name = self.model, self.model.response.name
        is_column = isinstance(model.spec.formula.response, Name | Role)
        return is_column and model.rows[name].type == "number" and model.success is None

    @property
    def is_straight_line(self) -> bool:
        """Whether the fit and its band are those of `geom_smooth(method="lm")`."""
        model = self.model
        return (
            model.is_linear
            and model.errors == "classical"
            and model.predictor is not None
            and self.has_plain_response
            and all(f.kind == "number" and f.is_plain for f in model.design.factors.values())
            and not (self.plot and self.plot.layout.levels)
        )

    @property
    def y_title(self) -> str:
        """The title of the response's axis."""
        return capitalize_sentence(self.model.scale.probability) or self.model.response.heading


@KIND.compute
def _fit_regression(options: RegressionOptions, context: StepContext) -> Regression:
    spec = build_model_spec(options, context)
    try:
        rows = context.select_rows(*spec.formula.columns)
        model = fit_model_spec(spec, rows, context.level, context.add_note)
    except UserError as error:
        error.option = error.option or "formula"
        raise
    model = replace(model, groupings=_find_groupings(model, context.dataset))
    statistics = _compute_statistics(model)
    plot = build_fit_plot(model, context.level) if options.draw else None
    is_simple = model.predictor and model.is_linear and len(model.design.sources) == 1
    if "error_curves" in options.draw and not (is_simple and plot):
        raise UserError(
            "Error curves are drawn for a linear model with an intercept and one predictor, "
            "which is a number or a date, or has two levels.",
            option="draw",
        )
    return Regression(model, context.alpha, statistics, tuple(options.draw), plot)


@KIND.product
def _get_model(result: Regression) -> FittedModel:
    return result.model


def _find_groupings(model: FittedModel, dataset: Dataset) -> dict[str, Any]:
    index, groupings = model.X.index[:MAX_SEARCHED_ROWS], {}
    for name, variable in dataset.columns.items():
        if variable.type in ("category", "text") and name not in model.rows.columns:
            codes, levels = dataset.frame[name].loc[index].factorize()
            if _MIN_CLUSTER_COUNT <= len(levels) <= (codes >= 0).sum() / 2:
                groupings[variable.label] = codes
    return groupings


def _compute_statistics(model: FittedModel) -> FitStatistics:
    fit, y, intercept = model.fit, model.y, model.has_intercept
    if model.is_linear:
        statistics = goodness_of_fit.summarise_linear_fit(fit, y, model.offset, intercept=intercept)
        statistics |= goodness_of_fit.summarise_residuals(fit.residuals)
    else:
        statistics = goodness_of_fit.summarise_glm_fit(fit, y, model.offset, intercept=intercept)
    statistics |= goodness_of_fit.compute_information_criteria(fit, y)
    statistics["condition_number"] = goodness_of_fit.compute_condition_number(model.X)
    if model.errors != "classical":
        # The F and likelihood ratio tests need the assumptions that robust errors relax.
        slopes, covariance, wald = slice(int(intercept), None), model.covariance, None
        if model.terms:
            wald = run_wald_test(fit.estimates[slopes], covariance.root[slopes], covariance.df)
        statistics["f_statistic"], statistics["f_p_value"] = wald or (None, None)
        if not model.is_linear:
            statistics["lr_statistic"] = statistics["lr_p_value"] = None
    return statistics
