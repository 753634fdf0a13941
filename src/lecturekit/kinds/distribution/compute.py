"""The moments and shaded probabilities of distributions, specified or fitted to a column."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from lecturekit.errors import UnsupportedDataError, UserError
from lecturekit.inference.trials import Trials, read_column_trials
from lecturekit.kinds.distribution.options import (
    KIND,
    TRIAL_FAMILIES,
    DistributionOptions,
    add_compared_distributions,
)
from lecturekit.kinds.distribution.shading import Shading, compute_shading
from lecturekit.results.numbers import NO_UNIT, Unit
from lecturekit.runtime.context import StepContext
from lecturekit.runtime.rows import Rows
from lecturekit.stats.distributions.families import (
    FAMILIES,
    Distribution,
    make_distribution,
    resolve_family_name,
)
from lecturekit.stats.distributions.ranges import choose_axis_range
from lecturekit.stats.distributions.tail_areas import Region, compute_moments


@dataclass(frozen=True)
class Member:
    """One of the distributions of a step. A moment that is not finite is None."""

    distribution: Distribution
    model: Any = field(doc="SciPy's frozen distribution.")
    mean: float | None
    variance: float | None
    sd: float | None
    median: float
    shading: Shading | None
    axis_range: Region = field(doc="Its central range, extended to nearby cut-offs.")
    is_fitted: bool = field(doc="Whether it was built from the step's column.")


@dataclass(frozen=True)
class DistributionSet:
    """The distributions of a step, and the data that they describe."""

    members: list[Member]
    moments: pd.DataFrame = field(doc="A row for each member, from `compute_moments`.")
    label: str = field(doc="The variable's name in sentences, or empty.")
    unit: Unit
    observed: float | None
    rows: Rows | None = field(doc="The rows of `column`, if its moments were matched.")
    column: str
    trials: Trials | None
    is_estimated: bool = field(doc="Whether the probability of success is estimated from `trials`.")

    @property
    def grid_limits(self) -> Region:
        """Round limits that include each member's range, at which every density is finite."""
        low = min(member.axis_range[0] for member in self.members)
        high = max(member.axis_range[1] for member in self.members)
        if all(member.distribution.discrete for member in self.members):
            return math.floor(low), math.ceil(high)
        decimals = 1 - math.floor(math.log10(high - low))
        step = 10.0**-decimals
        limits = np.array([math.floor(low / step), math.ceil(high / step)]) * step
        with np.errstate(all="ignore"):
            densities = [m.model.pdf(limits) for m in self.members if not m.distribution.discrete]
        limits += np.isinf(densities).any(axis=0) * np.array([step, -step]) / 10
        return round(float(limits[0]), decimals + 1), round(float(limits[1]), decimals + 1)


@KIND.compute
# Far in a tail, SciPy overflows on its way to the correct result, 0.
@np.errstate(over="ignore")
def _compute_distributions(options: DistributionOptions, context: StepContext) -> DistributionSet:
    family, column = resolve_family_name(options.family), options.column or ""
    label, unit, observed, rows, trials = "", NO_UNIT, options.observed, None, None
    parameters: dict[str, float] = {}
    if column and family not in TRIAL_FAMILIES:
        rows = context.select_rows(column)
        label, unit = rows[column].label, rows[column].unit
        main = [_fit_distribution(family, rows, column)]
    else:
        if column:
            trials = read_column_trials(column, options.success, context)
            label = f"number of {trials.events}"
            if not options.collect_parameters():
                parameters["p"] = trials.successes / trials.trials
            if family == "binomial":
                parameters["n"] = trials.trials
                observed = trials.successes if observed is None else observed
            else:
                label += f" in one {trials.trial_noun}"
        main = options.build_distributions(**parameters)
    distributions = add_compared_distributions(main, options)
    models = {each.label: each.frozen for each in distributions}
    shade, moments = options.shade, compute_moments(models)
    shadings = [
        compute_shading(shade, d, models[d.label]) if shade else None for d in distributions
    ]
    cutoffs = [end for each in shadings if each for region in each.regions for end in region]
    members = []
    for each, shading, row in zip(distributions, shadings, moments.to_dict("records"), strict=True):
        mean, variance, sd = (
            row[name] if math.isfinite(row[name]) else None for name in ("mean", "variance", "sd")
        )
        model, is_fitted = models[each.label], bool(column) and each in main
        limits = choose_axis_range(model, each.discrete, cutoffs)
        members.append(
            Member(each, model, mean, variance, sd, row["median"], shading, limits, is_fitted)
        )
    label, is_estimated = options.label or label, "p" in parameters
    return DistributionSet(
        members, moments, label, unit, observed, rows, column, trials, is_estimated
    )


def _fit_distribution(family: str, rows: Rows, column: str) -> Distribution:
    variable, family_name = rows[column], FAMILIES[family].display_name
    x = rows.frame[column].to_numpy(dtype=float)
    if x.min() == x.max():
        raise UnsupportedDataError(
            f"All values of {variable.label} are the same, so no distribution fits them."
        )
    if family == "poisson" and (x.min() < 0 or (x % 1).any()):
        raise UnsupportedDataError(
            f"A Poisson distribution is for counts, and {variable.label} is not one."
        )
    if family != "normal" and (x.min() <= 0 if family == "lognormal" else x.min() < 0):
        raise UnsupportedDataError(
            f"The {family_name} distribution is for positive values, but {variable.label} "
            f"goes down to {variable.format_amount(x.min())}."
        )
    try:
        return make_distribution(family, **_match_moments(family, x))
    except UserError:
        raise UnsupportedDataError(
            f"No {family_name} distribution can be drawn for {variable.label}."
        ) from None


def _match_moments(family: str, x: np.ndarray) -> dict[str, float]:
    if family == "lognormal":
        return {"meanlog": np.log(x).mean(), "sdlog": np.log(x).std(ddof=1)}
    with np.errstate(all="ignore"):
        mean, sd = x.mean(), x.std(ddof=1)
        if family == "gamma":
            return {"shape": (mean / sd) ** 2, "rate": mean / sd**2}
    return {"mean": mean, "sd": sd} if family == "normal" else {"mean": mean}
