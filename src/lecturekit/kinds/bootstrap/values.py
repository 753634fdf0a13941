"""The values of `bootstrap` that templates can print."""

from dataclasses import dataclass, field
from statistics import NormalDist

from lecturekit.inference.resampling.shapes import SHAPE_DOC
from lecturekit.kinds.bootstrap.compute import Bootstrap, BootstrapDistribution
from lecturekit.kinds.bootstrap.options import KIND, Method
from lecturekit.kinds.bootstrap.sentences import explain_unreliability
from lecturekit.kinds.framework.values import ABSENT, Absent
from lecturekit.results.numbers import Number, format_percent, make_number
from lecturekit.stats.resampling.bootstrap import (
    compute_skewness,
    count_ties,
    is_discrete_distribution,
    is_skewed,
)


@dataclass(frozen=True)
class SettingValues:
    """The size and the level of the bootstrap."""

    n: int = field(doc="The number of rows.")
    reps: int = field(doc="The number of resamples.")
    level: Number = field(doc="The confidence level.")
    clustered: bool = field(doc="Whether whole groups of rows with one `id` are resampled.")


@dataclass(frozen=True)
class IntervalValues:
    """One method's interval."""

    low: Number | None = field(doc="The lower limit by each method; none if it is undefined.")
    high: Number | None = field(doc="The upper limit by each method.")
    width: Number | None = field(doc="The upper limit minus the lower.")
    excludes_zero: bool | None = field(doc="Whether that interval excludes 0.")
    interval: str | None = field(default=None, doc="Both limits, with the full unit once.")


@dataclass(frozen=True)
class EstimateValues:
    """One quantity's estimate and intervals."""

    estimate: Number = field(doc="The statistic in the sample itself.")
    std_error: Number | None = field(doc="The standard deviation of the resampled estimates.")
    conf_low: Number | None = field(doc="The lower limit of the first interval.")
    conf_high: Number | None = field(doc="The upper limit of the first interval.")
    excludes_zero: bool = field(doc="Whether the first interval excludes 0.")
    methods_agree: bool = field(doc="Whether all of the intervals exclude 0, or none does.")
    intervals: dict[Method, IntervalValues]
    failed_resamples: int = field(doc="How many resamples gave no estimate.")
    unreliable: bool = field(
        doc="Whether the interval should not be trusted, as for a maximum or a tiny sample."
    )


@dataclass(frozen=True)
class DistributionValues:
    """The shape of the focal distribution, and a model's coefficients."""

    bias: Number = field(doc="The mean of the resampled estimates, minus the estimate.")
    critical: Number = field(doc="The multiplier z of the standard-error interval.")
    borderline: bool = field(doc="Whether another run could move a limit to the other side of 0.")
    shape_name: str = field(doc=SHAPE_DOC)
    near_normal: bool = field(doc="Whether that is `normal`.")
    skewness: Number = field(doc="The skewness of the resampled estimates.")
    skewed: bool = field(doc="Whether their distribution is visibly skewed.")
    lumpy: bool = field(doc="Whether fifteen values make up half of it.")
    distinct: int = field(doc="How many different values it takes.")
    at_estimate: Number = field(doc="The share of resamples that give exactly the estimate.")
    terms: dict[str, EstimateValues] | Absent


@KIND.values
def _build_setting_values(bootstrap: Bootstrap) -> SettingValues:
    level, is_clustered = format_percent(bootstrap.level), bootstrap.target.clusters is not None
    return SettingValues(bootstrap.rows.n, bootstrap.reps, level, is_clustered)


@KIND.values
def _build_focal_values(bootstrap: Bootstrap) -> EstimateValues:
    return _build_estimate_values(bootstrap, bootstrap.focal)


@KIND.values
def _build_distribution_values(bootstrap: Bootstrap) -> DistributionValues:
    focal, replicates = bootstrap.focal, bootstrap.focal.replicates
    terms: dict[str, EstimateValues] | Absent = ABSENT
    if model := bootstrap.target.model:
        values = [_build_estimate_values(bootstrap, each) for each in bootstrap.distributions]
        terms = {name: values[index] for name, index in model.aliases.items()}
    return DistributionValues(
        bias=focal.quantity.format_difference(replicates.mean() - focal.estimate),
        critical=make_number(NormalDist().inv_cdf((1 + bootstrap.level) / 2), 2),
        borderline=bootstrap.is_borderline,
        shape_name=focal.shape_name,
        near_normal=focal.shape_name == "normal",
        skewness=make_number(compute_skewness(replicates), 2),
        skewed=is_skewed(replicates),
        lumpy=is_discrete_distribution(replicates),
        distinct=len(count_ties(replicates)),
        at_estimate=format_percent(focal.tie_fraction),
        terms=terms,
    )


def _build_estimate_values(
    bootstrap: Bootstrap, distribution: BootstrapDistribution
) -> EstimateValues:
    quantity, std_error = distribution.quantity, distribution.std_error
    undefined = IntervalValues(None, None, None, None)
    intervals = dict.fromkeys(bootstrap.methods, undefined)
    for method, (low, high) in distribution.limits.items():
        intervals[method] = IntervalValues(
            low=quantity.format_value(low, high - low),
            high=quantity.format_value(high, high - low),
            width=quantity.format_difference(high - low),
            excludes_zero=distribution.excludes_zero(method),
            interval=quantity.scale.format_limits(low, high),
        )
    first = intervals[distribution.method] if distribution.limits else undefined
    return EstimateValues(
        estimate=quantity.format_value(distribution.estimate, std_error),
        std_error=None if std_error is None else quantity.format_difference(std_error),
        conf_low=first.low,
        conf_high=first.high,
        excludes_zero=bool(first.excludes_zero),
        methods_agree=distribution.methods_agree,
        intervals=intervals,
        failed_resamples=distribution.failure_count,
        unreliable=bool(explain_unreliability(bootstrap, distribution)),
    )
