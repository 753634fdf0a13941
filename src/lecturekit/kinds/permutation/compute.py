"""Runs a permutation test of each quantity."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np
lazy from scipy import special

from lecturekit.errors import UnsupportedDataError, UserError
from lecturekit.inference.resampling.options import FITTED_LINE_COUNT, check_size
from lecturekit.inference.resampling.refits import build_glm
from lecturekit.inference.resampling.target import Estimand, Pair, ResamplingTarget, build_target
from lecturekit.kinds.permutation.options import KIND, PermutationOptions, check_options
from lecturekit.kinds.permutation.schemes import choose_permutation
from lecturekit.results.metadata import Variable
from lecturekit.runtime.context import StepContext
from lecturekit.runtime.rows import Rows
from lecturekit.stats.descriptive.moments import standardise_values
from lecturekit.stats.resampling.bootstrap import TIE_TOLERANCE
from lecturekit.stats.resampling.draws import Floats, Mask
from lecturekit.stats.resampling.permutation import (
    Alternative,
    Permutation,
    Scheme,
    compute_p_value,
    is_extreme,
)


@dataclass(frozen=True)
class PermutationTest:
    """The test of one quantity."""

    quantity: Estimand
    scheme: Scheme
    pivot: Literal["t", "score"] | None = field(doc="The test statistic, unless the estimate is.")
    alternative: Alternative
    estimate: float
    observed: float = field(doc="The test statistic in the data.")
    null: Floats = field(doc="The test statistic in each permutation.")

    @property
    def statistic(self) -> Estimand:
        """The names and the unit of the test statistic."""
        if self.pivot is None:
            return self.quantity
        name = f"{self.pivot} statistic"
        return Estimand(name, f"shuffled {name}", f"the {name} for {self.quantity.phrase}", name)

    @property
    def reps(self) -> int:
        """The number of permutations."""
        return len(self.null)

    @cached_property
    def finite_null(self) -> Floats:
        """The finite values of `null`."""
        return self.null[np.isfinite(self.null)]

    @cached_property
    def is_extreme(self) -> Mask:
        """Whether each permutation is at least as extreme as the data."""
        return is_extreme(self.null, self.observed, self.alternative)

    @property
    def extreme_count(self) -> int:
        """The number of permutations that are at least as extreme as the data."""
        return int(self.is_extreme.sum())

    @property
    def p_value(self) -> float:
        """The p-value, which counts the data as one more permutation."""
        return compute_p_value(self.extreme_count, self.reps)

    @property
    def min_p_value(self) -> float:
        """The p-value that the most extreme of the permutations would have had."""
        scores = {"two-sided": abs(self.null), "greater": self.null, "less": -self.null}
        most_extreme = self.null[np.nanargmax(scores[self.alternative])]
        count = int(is_extreme(self.null, most_extreme, self.alternative).sum())
        return compute_p_value(min(count, self.extreme_count), self.reps)

    @cached_property
    def has_ties(self) -> bool:
        """Whether a permutation equals the data in magnitude, up to rounding error."""
        magnitudes = np.abs(self.finite_null)
        tolerance = TIE_TOLERANCE * magnitudes.max()
        return bool((np.abs(magnitudes - abs(self.observed)) <= tolerance).any())

    @property
    def failure_count(self) -> int:
        """The number of permutations that give no finite statistic."""
        return self.reps - len(self.finite_null)


@dataclass(frozen=True)
class Stages:
    """The first permutations, for the option `stages`."""

    pair: Pair
    permutes_predictor: bool
    first_permutation: Floats
    fits: Floats | None = field(doc="A model's intercept and slope in the first permutations.")

    @property
    def permuted_variable(self) -> Variable:
        """The predictor or the response."""
        return self.pair.predictor if self.permutes_predictor else self.pair.response


@dataclass(frozen=True)
class PermutationResult:
    """The result of `permutation`."""

    target: ResamplingTarget
    alpha: float
    tests: dict[int, PermutationTest] = field(doc="By the index of the target's quantity.")
    stages: Stages | None

    @property
    def rows(self) -> Rows:
        """The rows that were permuted."""
        return self.target.rows

    @property
    def focal(self) -> PermutationTest:
        """The test that sentences describe."""
        return self.tests[self.target.focal_index]

    @property
    def is_significant(self) -> bool:
        """Whether the focal p-value is below `alpha`."""
        return self.focal.p_value < self.alpha

    @property
    def is_borderline(self) -> bool:
        """Whether the focal p-value is within two Monte Carlo errors of `alpha`."""
        error = math.sqrt(self.alpha * (1 - self.alpha) / self.focal.reps)
        return abs(self.focal.p_value - self.alpha) < 2 * error

    @cached_property
    def robust_p_value(self) -> float | None:
        """For a slope, correlation or difference in means, the p-value by an HC3 standard error."""
        pair, model, measure = self.target.pair, self.target.model, self.target.measure
        if pair is None or self.focal.scheme != "rows" or len(pair.x) < 4:
            return None
        if (model and not model.is_linear) or (measure and measure.name != "mean"):
            return None
        x, y = standardise_values(pair.x), standardise_values(pair.y)
        slope, leverages = np.mean(x * y), (1 + x * x) / len(x)
        if leverages.max() > 1 - 1e-9:
            return None
        std_error = np.linalg.norm(x * (y - slope * x) / (1 - leverages)) / len(x)
        tail = float(special.stdtr(len(x) - 2, -abs(slope) / max(std_error, 1e-300)))
        return 2 * tail if self.focal.alternative == "two-sided" else tail


@KIND.compute
def _compute_tests(options: PermutationOptions, context: StepContext) -> PermutationResult:
    check_options(options, context)
    target = build_target(options, context)
    indices = _select_quantities(target, options)
    check_size(options.reps, target.rows.n * len(indices))
    tests = {index: _run_test(target, index, options, context.seed) for index in indices}
    focal = tests[target.focal_index]
    stages = _compute_stages(target, focal, context.seed) if options.stages else None
    return PermutationResult(target, context.alpha, tests, stages)


def _select_quantities(target: ResamplingTarget, options: PermutationOptions) -> list[int]:
    if (model := target.model) is None:
        return [0]
    if not model.has_intercept:
        raise UnsupportedDataError(
            "Shuffling keeps the mean of the response, so it cannot test a model that has no "
            "intercept to take that mean.",
            "Put the intercept back, or use `bootstrap`.",
            option="model",
        )
    if target.focal_index == 0:
        raise UnsupportedDataError(
            "Shuffling cannot test the intercept: it breaks associations, and leaves the "
            "intercept near the mean of the response rather than near 0.",
            "Use the regression's own test, or `bootstrap`.",
            option="term",
        )
    return [target.focal_index] if options.term else list(range(1, len(model.names)))


def _run_test(
    target: ResamplingTarget, index: int, options: PermutationOptions, seed: int
) -> PermutationTest:
    permutation, quantity = choose_permutation(target, index), target.quantities[index]
    estimate = observed = permutation.observed
    pivot: Literal["t", "score"] | None = None
    if model := target.model:
        estimate = model.coefficients[index].estimate
        quantity = replace(quantity, label=quantity.noun)
        if target.pair is None:
            pivot = "t" if model.is_linear else "score"
    null = permutation.simulate_null(options.reps, np.random.default_rng(seed))
    test = PermutationTest(
        quantity, permutation.scheme, pivot, options.alternative, estimate, observed, null
    )
    if len(test.finite_null) < 2:
        raise UnsupportedDataError(f"Hardly any shuffle gives an estimate of {quantity.phrase}.")
    return test


def _compute_stages(target: ResamplingTarget, test: PermutationTest, seed: int) -> Stages:
    if (pair := target.pair) is None:
        message = "`stages` shows a shuffle of two columns, which this test does not have."
        raise UserError(message, "Remove it.", option="stages")
    permutes_predictor = target.clusters is not None
    # The test permutes centred values, so repeat its draws on the original ones.
    values = pair.x if permutes_predictor else pair.y
    permutation = Permutation(
        values, lambda batch: batch.mean(axis=1), test.scheme, target.clusters
    )
    first = next(permutation.draw_arrangements(1, np.random.default_rng(seed)))[0]
    count, rng, fits = min(FITTED_LINE_COUNT, test.reps), np.random.default_rng(seed), None
    if target.model and target.model.is_linear:
        slopes = test.null[:count]
        means = permutation.simulate_null(count, rng) if permutes_predictor else pair.x.mean()
        fits = np.column_stack([pair.y.mean() - slopes * means, slopes])
    elif target.model:
        glm, batches = build_glm(target.model), permutation.draw_arrangements(count, rng)
        fits = np.concatenate([glm.compute_from_responses(batch) for batch in batches])
        fits[np.isinf(fits)] = np.nan
    return Stages(pair, permutes_predictor, first, fits)
