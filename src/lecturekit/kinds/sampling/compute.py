"""Draws many samples from a known population, and computes a statistic of each."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from lecturekit.errors import UnsupportedDataError, UserError
from lecturekit.inference.resampling.measures import NOUNS, Measure, build_measure
from lecturekit.inference.resampling.options import check_size
from lecturekit.inference.resampling.populations import (
    SCHEME_LABELS,
    WEIGHTED_SCHEMES,
    Sampler,
    Scheme,
    build_distribution,
    make_sampler,
)
from lecturekit.inference.resampling.shapes import ShapeName, classify_estimates
from lecturekit.kinds.sampling.options import (
    KIND,
    SamplingOptions,
    get_column,
    get_weight_column,
    resolve_statistic,
)
from lecturekit.results.numbers import NO_UNIT, Number, Unit, format_amount
from lecturekit.runtime.context import StepContext
from lecturekit.runtime.rows import Rows
from lecturekit.stats.distributions.families import Distribution
from lecturekit.stats.resampling import coverage
from lecturekit.stats.resampling.bootstrap import compute_skewness, is_constant, run_bootstrap
from lecturekit.stats.resampling.draws import Floats, Mask, generate_batch_sizes
from lecturekit.stats.resampling.statistics import Summary, SummaryName, summarise_rows

RUN_COUNT = 3
MAX_DRAWN_INTERVALS = 100
_SCIPY_METHODS = {"median": "median", "sd": "std", "variance": "var"}
_FIGURE_REQUIREMENTS = {
    "population": "a data set of numbers",
    "coverage": "`method`",
    "running": "`running`",
}


@dataclass(frozen=True)
class Population:
    """Either `distribution`, or `measure` of a `column` of `rows`."""

    statistic: SummaryName
    quantity: str = field(doc='What is estimated, without an article: "mean sale price".')
    unit: Unit
    parameter: float | None = field(doc="None if it is not finite, as a Cauchy mean is not.")
    sd: float | None = field(doc="The standard deviation of one value, if it is finite.")
    distribution: Distribution | None = None
    rows: Rows | None = None
    column: str | None = None
    measure: Measure | None = None
    success: str | None = field(default=None, doc="The level of `column` that a proportion counts.")

    @property
    def noun(self) -> str:
        """The statistic's name in sentences."""
        return NOUNS.get(self.statistic, self.statistic)

    def format_value(self, value: float) -> Number:
        """Return a value of the statistic with its unit."""
        return format_amount(value, self.unit)

    def format_difference(self, difference: float) -> Number:
        """Return a difference between values of the statistic with its unit."""
        return format_amount(difference, self.unit.of_difference)


@dataclass(frozen=True)
class SampleDesign:
    """Samples of one size, under one scheme."""

    population: Population
    n: int
    sampler: Sampler | None
    seed: list[int] = field(doc="A stream of its own, so that adding a size changes no other.")

    @property
    def scheme(self) -> str:
        """The sampler's scheme, or `independent` for draws from a distribution."""
        return self.sampler.scheme if self.sampler else "independent"

    @property
    def theoretical_std_error(self) -> float | None:
        """The standard error of a mean or proportion of random draws, by its formula."""
        population = self.population
        if population.sd is None or population.statistic not in ("mean", "proportion"):
            return None
        if self.scheme == "simple" and population.rows:
            total = population.rows.n
            return float(population.sd * np.sqrt((total - self.n) / (total - 1) / self.n))
        is_independent = self.scheme in ("independent", "replacement")
        return float(population.sd / np.sqrt(self.n)) if is_independent else None

    def draw_batches(self, reps: int) -> Iterator[Floats]:
        """Yield arrays with a sample in each row, `reps` samples in all."""
        rng, population = np.random.default_rng(self.seed), self.population
        if population.distribution:
            frozen = population.distribution.frozen
            for size in generate_batch_sizes(reps, self.n):
                yield frozen.rvs((size, self.n), random_state=rng).astype(float)
        elif self.sampler and population.measure:
            for indices in self.sampler.draw_indices(self.n, reps, rng):
                yield population.measure.values[indices][None]


@dataclass(frozen=True)
class Case:
    """The estimates from the samples of one design."""

    design: SampleDesign
    estimates: Floats
    limits: Floats = field(doc="A row (low, high) for each sample; no rows without `method`.")

    @cached_property
    def mean(self) -> float:
        """The mean of the estimates."""
        return float(self.estimates.mean())

    @cached_property
    def std_error(self) -> float:
        """The standard deviation of the estimates."""
        return 0.0 if is_constant(self.estimates) else float(self.estimates.std(ddof=1))

    @cached_property
    def skewness(self) -> float:
        """The skewness of the estimates."""
        return compute_skewness(self.estimates)

    @property
    def bias(self) -> float | None:
        """The mean of the estimates minus the parameter, if that is finite."""
        parameter = self.design.population.parameter
        return None if parameter is None else self.mean - parameter

    @property
    def rmse(self) -> float | None:
        """The root mean squared error, if the parameter is finite."""
        return None if self.bias is None else math.hypot(self.bias, self.std_error)

    @property
    def is_unbiased_in_theory(self) -> bool:
        """Whether it is a mean or proportion, under a scheme that does not bias one."""
        is_equal_probability = self.design.scheme not in (*WEIGHTED_SCHEMES, "cluster")
        return is_equal_probability and self.design.population.statistic in ("mean", "proportion")

    @property
    def is_biased(self) -> bool:
        """Whether the bias exceeds both the Monte Carlo error and a tenth of the standard error."""
        if self.bias is None or self.is_unbiased_in_theory:
            return False
        threshold = max(0.1, 3.5 / len(self.estimates) ** 0.5) * self.std_error
        return bool(abs(self.bias) > threshold + 1e-12 * abs(self.mean))

    @cached_property
    def shape_name(self) -> ShapeName:
        """The shape of the distribution of the estimates."""
        max_skewness = max(0.5, 2.5 * (6 / len(self.estimates)) ** 0.5)
        return classify_estimates(self.estimates, lump_count=5, max_skewness=max_skewness)

    @cached_property
    def is_covered(self) -> Mask:
        """Whether each sample's interval contains the parameter."""
        parameter = self.design.population.parameter
        assert parameter is not None
        return np.asarray((self.limits[:, 0] <= parameter) & (parameter <= self.limits[:, 1]))

    @property
    def coverage(self) -> float:
        """The share of intervals that contain the parameter."""
        return float(self.is_covered.mean())

    @property
    def drawn_miss_count(self) -> int:
        """How many of the intervals in the figure miss the parameter."""
        return int((~self.is_covered[:MAX_DRAWN_INTERVALS]).sum())

    def is_undercovering(self, level: float) -> bool:
        """Return whether the coverage is below `level` by more than the Monte Carlo error."""
        return bool(self.coverage < level - 2.5 * (level * (1 - level) / len(self.limits)) ** 0.5)


@dataclass(frozen=True)
class SamplingStudy:
    """The cases of a step, ordered by scheme and then by size."""

    population: Population
    cases: list[Case]
    largest_cases: dict[str, Case] = field(doc="The case of the largest size, by scheme.")
    reps: int
    method: str | None
    level: float
    runs: list[Floats] = field(doc="With `running`, the first samples of `main_case`.")
    figure_names: list[str]

    @property
    def main_case(self) -> Case:
        """The largest size of the first scheme."""
        return next(iter(self.largest_cases.values()))

    @property
    def has_several_schemes(self) -> bool:
        """Whether the cases differ in their scheme."""
        return len(self.largest_cases) > 1

    @property
    def follows_root_n(self) -> bool:
        """Whether theory gives each standard error, and all are within 10% of c / sqrt(n)."""
        if not all(case.design.theoretical_std_error for case in self.cases):
            return False
        constants = [case.std_error * math.sqrt(case.design.n) for case in self.cases]
        return max(constants) < 1.2 * min(constants)

    @property
    def drawn_interval_count(self) -> int:
        """How many intervals of each case the figure shows."""
        return min(self.reps, MAX_DRAWN_INTERVALS)


@KIND.compute
def _run_study(options: SamplingOptions, context: StepContext) -> SamplingStudy:
    statistic = resolve_statistic(options, context)
    if distribution := build_distribution(options):
        population = _build_infinite_population(distribution, statistic, options.success)
    else:
        population = _build_finite_population(statistic, options, context)
    designs = _build_designs(population, options, context)
    cases = [_simulate_case(design, options, context.level) for design in designs]
    largest_cases = {case.design.scheme: case for case in cases}
    main_design = largest_cases[designs[0].scheme].design
    batches = main_design.draw_batches(RUN_COUNT) if options.running else ()
    return SamplingStudy(
        population,
        cases,
        largest_cases,
        options.reps,
        options.method,
        context.level,
        runs=[run for batch in batches for run in batch],
        figure_names=_select_figures(population, options),
    )


def _select_figures(population: Population, options: SamplingOptions) -> list[str]:
    is_available = {
        "running": options.running,
        "coverage": options.method is not None,
        "distribution": True,
        "population": population.rows is not None and population.statistic != "proportion",
    }
    if options.draw is None:
        return [name for name in is_available if is_available[name]]
    for name in options.draw:
        if not is_available[name]:
            message = f"The `{name}` figure needs {_FIGURE_REQUIREMENTS[name]}."
            raise UserError(message, option="draw")
    return list(options.draw)


def _build_infinite_population(
    distribution: Distribution, statistic: SummaryName, success: str | None
) -> Population:
    frozen = distribution.frozen
    if statistic in ("minimum", "maximum"):
        value = frozen.support()[int(statistic == "maximum")]
    else:
        value = getattr(frozen, _SCIPY_METHODS.get(statistic, "mean"))()
    parameter, sd = (float(x) if np.isfinite(x) else None for x in (value, frozen.std()))
    quantity = NOUNS.get(statistic, statistic)
    quantity += f" of {success or 'successes'}" if statistic == "proportion" else ""
    return Population(statistic, quantity, NO_UNIT, parameter, sd, distribution)


def _build_finite_population(
    statistic: SummaryName, options: SamplingOptions, context: StepContext
) -> Population:
    column, is_proportion = get_column(options, context), statistic == "proportion"
    is_weighted = any(scheme in WEIGHTED_SCHEMES for scheme in options.scheme)
    weight = get_weight_column(options, context) if is_weighted else None
    if is_proportion and weight == column:
        message = "A proportion needs another column as its `weight`."
        raise UnsupportedDataError(message, option="scheme")
    rows = context.select_rows(column, weight, options.by, groups=[column] if is_proportion else [])
    measure = build_measure(rows, column, statistic, options.success, context)
    values = measure.values
    if not np.ptp(values):
        raise UnsupportedDataError(
            f"There is no variation in {rows[column].label} among these {rows.description}, so "
            "every sample would give the same result."
        )
    # A population's variance divides by its size, not by one less.
    parameter = {"sd": values.std(), "variance": values.var()}.get(
        statistic, summarise_rows(statistic, values[None].copy())[0]
    )
    return Population(
        statistic,
        measure.phrase,
        measure.unit,
        float(parameter),
        float(values.std()),
        rows=rows,
        column=column,
        measure=measure,
        success=rows.frame[column].iloc[int(values.argmax())] if is_proportion else None,
    )


def _build_designs(
    population: Population, options: SamplingOptions, context: StepContext
) -> list[SampleDesign]:
    samplers: list[Sampler | None] = [None]
    if rows := population.rows:
        weight = get_weight_column(options, context)
        schemes: list[Scheme] = list(dict.fromkeys(options.scheme)) or ["simple"]
        samplers = [make_sampler(rows, scheme, weight, options.by) for scheme in schemes]
    default_sizes = [30] if options.method or len(samplers) > 1 else [5, 30, 100]
    default_sizes = [1000] if options.running else default_sizes
    if rows:
        default_sizes = [n for n in default_sizes if 2 * n <= rows.n] or [max(2, rows.n // 2)]
    designs = []
    for sampler in samplers:
        sizes = options.sizes or default_sizes
        if sampler and options.fraction:
            sizes = [sampler.compute_sample_size(options.fraction)]
        stream = list(SCHEME_LABELS).index(sampler.scheme) if sampler else 0
        for n in sorted(set(sizes)):
            designs.append(SampleDesign(population, n, sampler, [context.seed, stream, n]))
    resample_count = options.resamples if options.method == "percentile" else 1
    check_size(options.reps, resample_count * sum(design.n for design in designs))
    return designs


def _simulate_case(design: SampleDesign, options: SamplingOptions, level: float) -> Case:
    statistic, noun, method = design.population.statistic, design.population.noun, options.method
    if method and design.population.parameter is None:
        message = f"This population has no finite {noun} for an interval to cover."
        raise UnsupportedDataError(message)
    method = "wald" if (method, statistic) == ("z", "proportion") else method
    bootstrap_rng = np.random.default_rng([*design.seed, 1])
    estimates, limits = [], []
    for batch in design.draw_batches(options.reps):
        if batch.shape[1] < 2 and (method or statistic in ("sd", "variance")):
            subject = "An interval" if method else f"A {noun}"
            raise UnsupportedDataError(f"{subject} needs a sample of at least 2.", option="sizes")
        if np.abs(batch).max() > 1e70:
            raise UnsupportedDataError("This population gives values too large to compute with.")
        if method == "percentile":
            for sample in batch:
                values = run_bootstrap(Summary(statistic, sample), options.resamples, bootstrap_rng)
                limits.append(np.quantile(values, [(1 - level) / 2, (1 + level) / 2]))
        elif method:
            limits += [
                getattr(coverage, f"compute_{method}_limits")(sample, level) for sample in batch
            ]
        estimates.append(summarise_rows(statistic, batch))
    return Case(design, np.concatenate(estimates), np.array(limits))
