"""Measures the fit of several models on the same rows, and tests those that are nested."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np

from lecturekit.errors import UserError
from lecturekit.inference.models.common_rows import make_model_names, refit_on_common_rows
from lecturekit.inference.models.labels import is_plain_main_effect
from lecturekit.inference.models.model import Coefficient, FittedModel
from lecturekit.kinds.compare.options import CompareOptions
from lecturekit.runtime.context import StepContext
from lecturekit.stats.models import goodness_of_fit, nested_tests
from lecturekit.stats.models.fit import Array
from lecturekit.stats.models.glm_families import FAMILIES


@dataclass(frozen=True, eq=False)
class Candidate:
    """One of the models."""

    number: int = field(doc="Its position, from 1.")
    name: str = field(doc="As it appears inside a sentence.")
    model: FittedModel
    measures: dict[str, Any] = field(doc="The measures of fit that apply to it.")

    @property
    def measure_names(self) -> tuple[str, ...]:
        """The keys of `measures`, by which listings group the models."""
        return tuple(self.measures)


@dataclass(frozen=True)
class NestedPair:
    """The test between two consecutive models, of which `full` contains `reduced`."""

    reduced: Candidate
    full: Candidate
    largest: Candidate = field(doc="The model whose dispersion an F test uses.")
    test: nested_tests.NestedTest

    @property
    def is_nested_by_name(self) -> bool:
        """Whether `full` has all the terms and coefficients of `reduced`, by the same names."""
        reduced, full = self.reduced.model, self.full.model
        has_terms = {term.name for term in reduced.terms} <= {term.name for term in full.terms}
        return has_terms and set(reduced.names) <= set(full.names)

    @property
    def procedure(self) -> tuple[object, ...]:
        """A key that is equal for pairs which a listing can test with the same statements."""
        model, method = self.full.model, self.test.method
        if method == "robust F":
            return method, self.is_nested_by_name, bool(self.test.df_resid)
        return method, model.family, model.link, self.largest.number if method == "F" else 0


@dataclass(frozen=True)
class Shift:
    """The change in a coefficient from the first model to the last."""

    before: Coefficient
    after: Coefficient
    max_p_value: float = field(doc="The larger of the coefficient's two p-values.")

    def is_reversal(self, alpha: float) -> bool:
        """Return whether the estimates have opposite signs, and both are significant at `alpha`."""
        return self.before.estimate * self.after.estimate < 0 and self.max_p_value < alpha

    @property
    def size(self) -> float:
        """The absolute change, in standard errors of the first model."""
        return abs(self.after.estimate - self.before.estimate) / self.before.std_error


@dataclass(frozen=True)
class ModelComparison:
    """Two or more models on the same rows."""

    candidates: list[Candidate]
    is_comparable: bool = field(doc="Whether the likelihoods are in the same units.")
    pairs: list[NestedPair]
    shifts: list[Shift] = field(doc="For the main effects in both the first and the last model.")

    @property
    def tested_candidates(self) -> list[Candidate]:
        """The models that some test uses."""
        used = {each for pair in self.pairs for each in (pair.reduced, pair.full, pair.largest)}
        return [each for each in self.candidates if each in used]

    def find_best(self, criterion: str) -> Candidate | None:
        """Return the model with the lowest `criterion`, or None if some model lacks it."""
        if not all(criterion in each.measures for each in self.candidates):
            return None
        return min(self.candidates, key=lambda each: each.measures[criterion])


def compare_models(options: CompareOptions, context: StepContext) -> ModelComparison:
    """Return the comparison of the steps `options.models`.

    Raises:
        UserError: There are fewer than two models, or they cannot be fitted to common rows.
    """
    if len(options.models) < 2:
        raise UserError("Name at least two models to compare.", option="models")
    models = refit_on_common_rows(options.models, context)
    names = make_model_names(len(models), options.labels)
    # A density and a probability, or densities of y and of log y, are not in the same units.
    is_comparable = len({FAMILIES[model.family].estimates_dispersion for model in models}) == 1
    is_comparable &= all(np.array_equal(model.y, models[0].y) for model in models)
    candidates = [
        Candidate(number, name, model, _measure_fit(model, is_comparable=is_comparable))
        for number, (name, model) in enumerate(zip(names, models, strict=True), 1)
    ]
    pairs = list(_test_nested_pairs(candidates)) if is_comparable else []
    return ModelComparison(candidates, is_comparable, pairs, _list_shifts(models[0], models[-1]))


def _measure_fit(model: FittedModel, *, is_comparable: bool) -> dict[str, Any]:
    fit = model.fit
    measures: dict[str, Any] = {"coefficients": len(model.coefficients)}
    if model.is_linear:
        summary = goodness_of_fit.summarise_linear_fit(
            fit, model.y, model.offset, intercept=model.has_intercept
        )
        # An uncentred R² beside a centred one would mislead.
        names = ["rss", "sigma", *["r_squared", "adj_r_squared"] * model.has_intercept]
        measures |= {name: summary[name] for name in names}
    else:
        measures["deviance"] = fit.deviance
    if is_comparable and not fit.is_exact:
        criteria = goodness_of_fit.compute_information_criteria(fit, model.y)
        measures |= {name: criteria[name] for name in ("log_likelihood", "aic", "bic")}
    return measures


def _find_restrictions(reduced: FittedModel, full: FittedModel) -> Array | None:
    offsets = [0 if model.offset is None else model.offset for model in (reduced, full)]
    if not np.allclose(offsets[0] - offsets[1], 0):
        return None
    return nested_tests.find_restrictions(reduced.fit, reduced.X, full.fit, full.X)


def _test_nested_pairs(candidates: list[Candidate]) -> Iterator[NestedPair]:
    def count_coefficients(candidate: Candidate) -> int:
        return len(candidate.model.coefficients)

    for neighbours in pairwise(candidates):
        reduced, full = sorted(neighbours, key=count_coefficients)
        model, largest = full.model, max(candidates, key=count_coefficients)
        if (restrictions := _find_restrictions(reduced.model, model)) is None:
            continue
        if _find_restrictions(model, largest.model) is None:
            largest = full
        if model.errors == "classical":
            test = nested_tests.run_nested_test(reduced.model.fit, model.fit, largest.model.fit)
        else:
            test = nested_tests.run_robust_nested_test(restrictions, model.fit, model.covariance)
        if test:
            yield NestedPair(reduced, full, largest, test)


def _list_shifts(first: FittedModel, last: FittedModel) -> list[Shift]:
    if first.scale.linear != last.scale.linear:
        return []
    shifts = []
    for index, column in enumerate(first.design.columns):
        if column not in last.design.columns or not first.coefficients[index].std_error > 0:
            continue
        if all(is_plain_main_effect(model.design, column) for model in (first, last)):
            other = last.design.columns.index(column)
            p_value = max(first.table["p_value"].iloc[index], last.table["p_value"].iloc[other])
            shifts.append(Shift(first.coefficients[index], last.coefficients[other], p_value))
    return shifts
