"""Solves for the effect, the sample size or the power of a planned t test."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats

from lecturekit.errors import UnsupportedDataError
from lecturekit.kinds.power.options import KIND, PowerOptions
from lecturekit.results.numbers import NO_UNIT, Unit, format_rounded
from lecturekit.runtime.context import StepContext
from lecturekit.runtime.options import Alternative
from lecturekit.runtime.rows import Rows
from lecturekit.stats.hypothesis_tests.power import (
    MAX_EFFECT,
    MAX_SAMPLE_SIZE,
    compute_t_test_power,
    round_up_sample_size,
    solve_effect_size,
    solve_sample_size,
)

type Unknown = Literal["effect", "n", "power"]

_DEFAULT_TARGET_POWER = 0.8


@dataclass(frozen=True, kw_only=True)
class PowerAnalysis:
    """A planned t test, with its effect, sample size and power all determined."""

    test: str
    alternative: Alternative
    alpha: float
    group_count: int
    tail_count: int
    unknown: Unknown = field(doc="The quantity that was solved for.")
    target_power: float
    effect_size: float = field(doc="In standard deviations, with its sign.")
    n: int
    n_exact: float = field(doc="`n` before rounding up.")
    sd: float | None = field(doc="None unless the effect is in the data's units.")
    unit: Unit
    rows: Rows | None = field(doc="The pilot data that gave `sd`.")
    column: str

    @property
    def df(self) -> int:
        """The degrees of freedom of the test."""
        return self.group_count * (self.n - 1)

    @property
    def noncentrality(self) -> float:
        """The noncentrality parameter of t under the alternative."""
        return self.effect_size * math.sqrt(self.n / self.group_count)

    @cached_property
    def critical_value(self) -> float:
        """The absolute value of t beyond which the test rejects."""
        return float(stats.t.isf(self.alpha / self.tail_count, self.df))

    @cached_property
    def power(self) -> float:
        """The power at `n`."""
        return min(float(self.tabulate_power([self.n])["power"][0]), 1.0)

    @property
    def table_sizes(self) -> list[int]:
        """Sample sizes from a quarter of `n` to four times it."""
        return sorted({max(2, round(self.n * factor)) for factor in (0.25, 0.5, 1, 2, 4)})

    @cached_property
    def max_curve_size(self) -> int:
        """The sample size at which the power curve ends."""
        # By the normal approximation, power is nearly 1 at this size.
        size = self.group_count * (stats.norm.isf(self.alpha / self.tail_count) + 2.4) ** 2
        size /= max(self.effect_size**2, 1e-12)
        return math.ceil(min(max(size, 1.3 * self.n, 10), 20 * self.n, 2 * MAX_SAMPLE_SIZE))

    def is_extreme(self, n: int) -> bool:
        """Return whether statsmodels may give NaN at sizes up to `n`, where a tail underflows."""
        return abs(self.effect_size) * math.sqrt(n / self.group_count) + self.critical_value > 8.3

    def tabulate_power(self, sizes: ArrayLike) -> pd.DataFrame:
        """Return the columns `n` and `power`, with a row for each of `sizes`."""
        n, design = np.asarray(sizes), (self.group_count, self.alpha, self.tail_count)
        power = compute_t_test_power(abs(self.effect_size), n, *design)
        return pd.DataFrame({"n": n, "power": power})


@KIND.compute
def _solve_analysis(options: PowerOptions, context: StepContext) -> PowerAnalysis:
    rows, sd, unit = None, options.sd, NO_UNIT
    if options.column:
        rows = context.select_rows(options.column, groups=[options.by])
        sd = _estimate_pilot_sd(rows, options.column, options, context)
        unit = rows[options.column].unit.of_difference
    group_count = 2 if options.test == "two_sample" else 1
    tail_count = 2 if options.alternative == "two-sided" else 1
    design = (group_count, context.alpha, tail_count)
    effect_size = (options.effect or 0) / (sd or 1)
    if options.effect == 0:
        message = "With no effect there is nothing to detect: the test rejects at the rate alpha."
        raise UnsupportedDataError(message, option="effect")
    if abs(effect_size) > MAX_EFFECT:
        raise UnsupportedDataError(
            f"An effect of {format_rounded(effect_size)} standard deviations is too large to need "
            "a test.",
            "For an effect in the data's units, give `sd`.",
            option="effect",
        )
    n: float = options.n or 0
    unknown: Unknown = "power"
    if options.power is not None and options.n is not None:
        sign = -1 if options.alternative == "less" else 1
        unknown, effect_size = "effect", sign * solve_effect_size(options.power, options.n, *design)
    elif options.power is not None:
        unknown, n = "n", solve_sample_size(options.power, abs(effect_size), *design)
    return PowerAnalysis(
        test=options.test,
        alternative=options.alternative,
        alpha=context.alpha,
        group_count=group_count,
        tail_count=tail_count,
        unknown=unknown,
        target_power=options.power or _DEFAULT_TARGET_POWER,
        effect_size=effect_size,
        n=round_up_sample_size(n),
        n_exact=float(n),
        sd=sd,
        unit=unit,
        rows=rows,
        column=options.column or "",
    )


def _estimate_pilot_sd(
    rows: Rows, column: str, options: PowerOptions, context: StepContext
) -> float:
    rows.require_independent("This power calculation", "Give `sd` instead.")
    values, variable = rows.frame[column], rows[column]
    groups = values.groupby(rows.frame[options.by] if options.by else np.zeros(rows.n))
    if (groups.nunique() == 1).all():
        raise UnsupportedDataError(
            f"There is no spread in {variable.label} from which to plan a study."
        )
    sd = float((values - groups.transform("mean")).std(ddof=groups.ngroups))
    pooling = f", pooled within the levels of {rows[options.by].label}" if options.by else ""
    # Added before solving, so that it also accompanies a demonstrated failure.
    context.add_note(
        f"The standard deviation, {variable.format_difference(sd)}, is that of {variable.label} "
        f"for the {rows.description}{pooling}. The calculation treats it as known"
        + (", and as that of the paired differences." if options.test == "paired" else ".")
    )
    return sd
