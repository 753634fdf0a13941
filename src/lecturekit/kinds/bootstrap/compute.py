"""Runs the bootstrap, and computes each quantity's intervals."""

from dataclasses import dataclass, field
from functools import cached_property
from statistics import NormalDist

import numpy as np

from lecturekit.errors import UnsupportedDataError
from lecturekit.inference.intervals import Interval, Intervals
from lecturekit.inference.resampling.options import FITTED_LINE_COUNT
from lecturekit.inference.resampling.refits import build_glm, get_response_array
from lecturekit.inference.resampling.shapes import ShapeName, classify_estimates
from lecturekit.inference.resampling.target import Estimand, ResamplingTarget, build_target
from lecturekit.kinds.bootstrap.options import KIND, METHOD_LABELS, BootstrapOptions, Method
from lecturekit.results.numbers import Count
from lecturekit.runtime.context import StepContext
from lecturekit.runtime.rows import Rows
from lecturekit.stats.resampling import intervals
from lecturekit.stats.resampling.bootstrap import (
    JACKKNIFE_GROUPS,
    TIE_TOLERANCE,
    compute_max_skewness,
    is_constant,
    run_bootstrap,
    run_jackknife,
)
from lecturekit.stats.resampling.draws import Floats, Indices
from lecturekit.stats.resampling.linear import LeastSquares
from lecturekit.stats.resampling.schemes import split_group_indices
from lecturekit.stats.resampling.statistics import (
    ORDER_STATISTICS,
    Correlation,
    Difference,
    Statistic,
    Summary,
)

_MIN_REPLICATES = 10
_LISTED_RESAMPLE_COUNT = 5
_INTERVAL_FUNCTIONS = {
    "percentile": intervals.compute_percentile_interval,
    "se": intervals.compute_se_interval,
    "basic": intervals.compute_basic_interval,
}


@dataclass(frozen=True)
class BootstrapDistribution:
    """The bootstrap distribution of one quantity."""

    quantity: Estimand
    estimate: float
    replicates: Floats = field(doc="The estimates of the resamples that gave one.")
    failure_count: int
    limits: dict[Method, tuple[float, float]] = field(doc="Without the undefined intervals.")
    bca_failure: str = field(doc="Why the BCa interval is undefined, as a clause; or empty.")

    @cached_property
    def std_error(self) -> float | None:
        """The standard deviation of the replicates, if there are enough for an interval."""
        return float(self.replicates.std(ddof=1)) if self.limits else None

    @property
    def method(self) -> Method:
        """The first method whose interval is defined."""
        return next(iter(self.limits))

    @property
    def tie_fraction(self) -> float:
        """The fraction of the replicates that equal the estimate, up to rounding error."""
        tolerance = TIE_TOLERANCE * self.replicates.std() + 1e-13 * abs(self.estimate)
        return float(np.mean(np.abs(self.replicates - self.estimate) <= tolerance))

    @cached_property
    def shape_name(self) -> ShapeName:
        """The shape of the distribution of the replicates."""
        max_skewness = compute_max_skewness(len(self.replicates))
        return classify_estimates(self.replicates, lump_count=15, max_skewness=max_skewness)

    @property
    def methods_agree(self) -> bool:
        """Whether all of the intervals exclude 0, or none does."""
        return len({self.excludes_zero(method) for method in self.limits}) <= 1

    def excludes_zero(self, method: Method) -> bool:
        """Return whether the interval by `method` excludes 0."""
        low, high = self.limits[method]
        return low > 0 or high < 0


@dataclass(frozen=True)
class Bootstrap:
    """The result of `bootstrap`."""

    options: BootstrapOptions
    target: ResamplingTarget
    level: float
    methods: list[Method]
    replicates: Floats = field(doc="A row for each resample, and a column for each quantity.")
    distributions: list[BootstrapDistribution]
    first_resamples: list[Indices] = field(doc="With `stages`, the first few, as row indices.")
    jackknife_group_count: int | None = field(doc="Set if the jackknife omits groups of units.")

    @property
    def rows(self) -> Rows:
        """The rows that were resampled."""
        return self.target.rows

    @property
    def reps(self) -> int:
        """The number of resamples."""
        return len(self.replicates)

    @property
    def focal(self) -> BootstrapDistribution:
        """The distribution that sentences describe."""
        return self.distributions[self.target.focal_index]

    @property
    def tests_zero(self) -> bool:
        """Whether it is of interest if the focal interval contains 0."""
        return self.focal.quantity.has_null and self.focal.quantity.noun != "intercept"

    @property
    def is_borderline(self) -> bool:
        """Whether a limit of the first interval is within two Monte Carlo errors of 0."""
        focal, tail, normal = self.focal, (1 - self.level) / 2, NormalDist()
        # The standard error of a quantile of normal replicates, in standard deviations.
        error = (tail * (1 - tail) / self.reps) ** 0.5 / normal.pdf(normal.inv_cdf(tail))
        distance = min(map(abs, focal.limits[focal.method]))
        return self.tests_zero and 0 < distance < 2 * error * (focal.std_error or 0)

    @property
    def first_fits(self) -> Floats:
        """The coefficients of the resamples whose fitted lines are drawn."""
        return self.replicates[:FITTED_LINE_COUNT]

    @property
    def has_failures(self) -> bool:
        """Whether some resample gave no estimate of some quantity."""
        return any(each.failure_count for each in self.distributions)

    @property
    def has_divergent_fits(self) -> bool:
        """Whether some resample gave no estimate of any quantity, as under separation."""
        return bool(np.isnan(self.replicates).all(axis=1).any())

    @property
    def terms(self) -> list[BootstrapDistribution]:
        """The distributions that have an interval, other than the intercept's."""
        candidates = (each for each in self.distributions if each.limits)
        return [each for each in candidates if each.quantity.noun != "intercept"]

    @cached_property
    def compared_terms(self) -> list[BootstrapDistribution]:
        """The terms that vary, if there are several and the option `term` selects none."""
        terms = [each for each in self.terms if not is_constant(each.replicates)]
        return terms if len(terms) > 1 and self.options.term is None else []


@KIND.compute
def _compute_bootstrap(options: BootstrapOptions, context: StepContext) -> Bootstrap:
    target, methods = build_target(options, context), list(dict.fromkeys(options.methods))
    statistic, seed, level = _make_statistic(target), context.seed, context.level
    replicates = run_bootstrap(
        statistic, options.reps, np.random.default_rng(seed), target.clusters
    )
    jackknife = np.empty((0, replicates.shape[1]))
    if "bca" in methods:
        jackknife = run_jackknife(statistic, seed, target.clusters)
    estimates = target.model.estimates if target.model else statistic.observed
    columns = zip(target.quantities, estimates.tolist(), replicates.T, jackknife.T, strict=True)
    bootstrap = Bootstrap(
        options,
        target,
        level,
        methods,
        replicates,
        distributions=[_build_distribution(*column, methods, level) for column in columns],
        first_resamples=_draw_first_resamples(target, seed) if options.stages else [],
        jackknife_group_count=JACKKNIFE_GROUPS if target.unit_count > JACKKNIFE_GROUPS else None,
    )
    _require_variation(bootstrap)
    return bootstrap


def _make_statistic(target: ResamplingTarget) -> Statistic:
    model, pair, measure = target.model, target.pair, target.measure
    if model and model.is_linear:
        return LeastSquares(model.X.to_numpy(), get_response_array(model))
    if model:
        return build_glm(model)
    if measure is None:
        assert pair is not None
        return Correlation(pair.x, pair.y)
    if pair is None:
        return Summary(measure.name, measure.values)
    return Difference(measure.name, pair.y, pair.x == 1)


def _build_distribution(
    quantity: Estimand,
    estimate: float,
    replicates: Floats,
    jackknife: Floats,
    methods: list[Method],
    level: float,
) -> BootstrapDistribution:
    valid = replicates[~np.isnan(replicates)]
    bca_failure = ""
    if len(valid) < _MIN_REPLICATES:
        methods = []
    if "bca" in methods and (
        bca_failure := intervals.explain_undefined_bca(estimate, valid, level, jackknife)
    ):
        # If BCa is the only method, fall back on the interval that it would have adjusted.
        methods = [method for method in methods if method != "bca"] or ["percentile"]
    limits = {}
    for method in methods:
        if method == "bca":
            low, high = intervals.compute_bca_interval(estimate, valid, level, jackknife)
        else:
            low, high = _INTERVAL_FUNCTIONS[method](estimate, valid, level)
        limits[method] = float(low), float(high)
    failure_count = len(replicates) - len(valid)
    return BootstrapDistribution(quantity, estimate, valid, failure_count, limits, bca_failure)


def _draw_first_resamples(target: ResamplingTarget, seed: int) -> list[Indices]:
    shape = _LISTED_RESAMPLE_COUNT, target.unit_count
    draws = np.random.default_rng(seed).integers(target.unit_count, size=shape)
    if target.clusters is None:
        return list(draws)
    cluster_rows = split_group_indices(target.clusters)
    return [np.concatenate([cluster_rows[index] for index in draw]) for draw in draws]


def _require_variation(bootstrap: Bootstrap) -> None:
    focal, measure = bootstrap.focal, bootstrap.target.measure
    if not focal.limits:
        raise UnsupportedDataError(
            f"Only {Count(len(focal.replicates))} of the {Count(bootstrap.reps)} resamples give an "
            f"estimate of {focal.quantity.phrase}, too few for an interval.",
            "Merge rare levels, drop a term, or raise `reps`.",
        )
    # A constant median is worth showing to students, unlike a perfect fit.
    if is_constant(focal.replicates) and not (measure and measure.name in ORDER_STATISTICS):
        raise UnsupportedDataError(
            f"Every resample gives the same value of {focal.quantity.phrase}, so the bootstrap "
            "cannot say how uncertain it is."
        )


@KIND.product
def _build_intervals(bootstrap: Bootstrap) -> Intervals:
    focal_first = sorted(bootstrap.distributions, key=lambda each: each is not bootstrap.focal)
    return Intervals(
        intervals=tuple(
            Interval(
                quantity=each.quantity.key,
                sample_key=bootstrap.target.rows.sample_key,
                outcome=bootstrap.target.outcome,
                phrase=each.quantity.phrase,
                key=method,
                method=f"bootstrap {METHOD_LABELS[method]}",
                label="bootstrap standard error" if method == "se" else "",
                estimate=each.estimate,
                low=low,
                high=high,
                level=bootstrap.level,
                scale=each.quantity.scale,
                null=0.0 if each.quantity.has_null else None,
            )
            for each in focal_first
            for method, (low, high) in each.limits.items()
        )
    )
