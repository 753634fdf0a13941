"""The values of `distribution`."""

import math
from dataclasses import dataclass, field

from lecturekit.kinds.distribution.compute import DistributionSet, Member
from lecturekit.kinds.distribution.options import KIND
from lecturekit.kinds.distribution.shading import Shading
from lecturekit.kinds.framework.values import ABSENT, Absent
from lecturekit.prose.probabilities import format_probability
from lecturekit.results.numbers import Number, Unit, format_amount, format_rounded
from lecturekit.stats.distributions.families import format_parameter


@dataclass(frozen=True)
class MemberValues:
    """The values of one distribution. At the top level they are those of the first."""

    mean: Number | None = field(doc="The distribution's expected value; none if it is not finite.")
    variance: Number | None = field(doc="Its variance; none if it is not finite.")
    sd: Number | None = field(doc="Its standard deviation.")
    median: Number = field(doc="Its median.")
    probability: Number | Absent = field(doc="The probability of the shaded values.")
    lower: Number | Absent | None = field(
        doc="The cut-off of a lower tail, or the lower end of a shaded range."
    )
    upper: Number | Absent | None = field(
        doc="The cut-off of an upper tail, or the upper end of a shaded range."
    )


@dataclass(frozen=True)
class LabelledValues(MemberValues):
    """An entry of `distributions`."""

    label: str = field(doc="The distribution's name in the legend.")


@dataclass(frozen=True)
class DistributionValues(MemberValues):
    """The values that templates can print."""

    discrete: bool = field(doc="Whether it takes only whole numbers.")
    parameters: dict[str, float] = field(doc="Its parameters, by name.")
    distributions: list[LabelledValues] = field(
        doc="The values of each distribution, in order. Those above are the first one's."
    )


def format_shaded_probability(shading: Shading) -> Number:
    """Return the probability of `shading`, which prints as 0 or 1 only if that is exact."""
    return format_probability(shading.probability, exact=shading.is_exact)


def format_cutoffs(shading: Shading) -> list[Number | None]:
    """Return the lower and upper cut-offs. One that was typed keeps its digits."""

    def format_cutoff(value: float) -> Number:
        if shading.resolution is None:
            return Number(value, format_parameter(value))
        return Number(value, format_rounded(value, within=shading.resolution))

    return [None if math.isinf(x) else format_cutoff(x) for x in (shading.lower, shading.upper)]


def build_member_values(member: Member, unit: Unit) -> MemberValues:
    """Return the values of `member`, with `unit` attached."""
    mean, sd, shading = member.mean, member.sd, member.shading
    return MemberValues(
        mean=None if mean is None else format_amount(mean, unit, within=sd),
        variance=None if member.variance is None else Number(member.variance),
        sd=None if sd is None else format_amount(sd, unit.of_difference),
        median=format_amount(member.median, unit, within=sd),
        probability=format_shaded_probability(shading) if shading else ABSENT,
        lower=format_cutoffs(shading)[0] if shading else ABSENT,
        upper=format_cutoffs(shading)[1] if shading else ABSENT,
    )


@KIND.values
def _build_values(result: DistributionSet) -> DistributionValues:
    first = result.members[0].distribution
    values = {m.distribution.label: build_member_values(m, result.unit) for m in result.members}
    return DistributionValues(
        **vars(values[first.label]),
        discrete=first.discrete,
        parameters=first.parameters,
        distributions=[LabelledValues(**vars(each), label=label) for label, each in values.items()],
    )
