"""The values of `power`."""

from dataclasses import dataclass, field

from lecturekit.kinds.power.compute import PowerAnalysis
from lecturekit.kinds.power.options import KIND
from lecturekit.prose.probabilities import format_proportion
from lecturekit.results.numbers import Number, format_amount, format_percent


@dataclass(frozen=True)
class PowerValues:
    """The values that templates can print."""

    power: Number = field(
        doc="The probability of rejecting if the effect is real, at the whole size `n`."
    )
    beta: Number = field(doc="The probability of a type II error.")
    alpha: Number = field(doc="The probability of a type I error.")
    target: Number = field(doc="The power that was asked for, or else the customary 80%.")
    underpowered: bool = field(doc="Whether the power is below the target.")
    n: int = field(doc="The size of each group, rounded up.")
    n_exact: float = field(doc="The size before rounding, as R reports it.")
    n_total: int = field(doc="The size of both groups together.")
    effect: Number = field(doc="The effect, in the units of `sd` or `column` if one is given.")
    effect_size: float = field(doc="The effect in standard deviations.")
    df: int = field(doc="The degrees of freedom of the test.")
    critical: float = field(doc="The size of t beyond which the test rejects.")


@KIND.values
def _build_values(analysis: PowerAnalysis) -> PowerValues:
    return PowerValues(
        power=format_proportion(analysis.power),
        beta=format_proportion(1 - analysis.power),
        alpha=format_percent(analysis.alpha),
        target=format_percent(analysis.target_power),
        underpowered=analysis.power < analysis.target_power - 1e-9,
        n=analysis.n,
        n_exact=analysis.n_exact,
        n_total=analysis.n * analysis.group_count,
        effect=format_amount(analysis.effect_size * (analysis.sd or 1), analysis.unit),
        effect_size=analysis.effect_size,
        df=analysis.df,
        critical=analysis.critical_value,
    )
