"""The values of `plot`, which describe its first figure."""

from dataclasses import dataclass, field

from lecturekit.kinds.framework.values import ABSENT, Absent
from lecturekit.kinds.plot.options import KIND
from lecturekit.kinds.plot.results import Histogram, PlotResult
from lecturekit.prose.descriptions import format_correlation


@dataclass(frozen=True)
class PlotValues:
    """The values of any chart."""

    n: int = field(doc="The number of rows in the first figure.")
    geom: str = field(doc="The chart of the first figure.")


@dataclass(frozen=True)
class AssociationValues:
    """The values of a scatter plot."""

    r: float = field(doc="Of two numbers, Pearson's correlation.")
    positive: bool = field(doc="Of two numbers, whether that is above 0.")
    curved: bool = field(doc="Of two numbers, whether they follow a clear curve.")
    clustered: bool = field(doc="Of two numbers, whether the points form separate clusters.")
    influential_points: int = field(
        doc="Of two numbers, how many outlying points together move r by more than 0.1."
    )


@dataclass(frozen=True)
class DistributionValues:
    """The values of one ungrouped number."""

    mean: float = field(doc="Of one number, its mean.")
    median: float = field(doc="Of one number, its median.")
    skewed: bool = field(doc="Of one number, whether it has a clearly longer tail on one side.")
    multimodal: bool = field(doc="Of one number, whether it has several well-parted peaks.")
    outliers: int = field(doc="Of one number, how many values a wide gap parts from the rest.")


@dataclass(frozen=True)
class HistogramValues:
    """The values of a histogram."""

    binwidths: list[float] = field(doc="A histogram's bin widths.")
    parameters: dict[str, float] | Absent = field(
        default=ABSENT, doc="The parameters of the density that was fitted to a histogram."
    )
    density_gap: float | Absent = field(
        default=ABSENT, doc="The largest gap between the fitted and observed cumulative shares."
    )
    density_fits: bool | Absent = field(
        default=ABSENT,
        doc="Whether that gap is below 0.05 or within what chance would give, and the curve "
        "misses no clear feature of the shape.",
    )


@KIND.values
def _build_plot_values(result: PlotResult) -> PlotValues:
    return PlotValues(result.first.rows.n, result.first.plan.geom)


@KIND.values
def _build_association_values(result: PlotResult) -> AssociationValues | None:
    if not (association := result.association):
        return None
    r = format_correlation(association.r)
    return AssociationValues(
        r, r > 0, association.curved, association.clustered, association.influential_count
    )


@KIND.values
def _build_distribution_values(result: PlotResult) -> DistributionValues | None:
    if not (distribution := result.distribution):
        return None
    variable, values, shape = distribution.variable, distribution.values, distribution.shape
    return DistributionValues(
        mean=variable.format_amount(values.mean(), within=values.std()),
        median=variable.format_amount(values.median(), within=values.std()),
        skewed=bool(shape and shape.skewed),
        multimodal=bool(shape and len(shape.modes) > 1),
        outliers=shape.outlier_count if shape else 0,
    )


@KIND.values
def _build_histogram_values(result: PlotResult) -> HistogramValues | None:
    if not isinstance(plot := result.first, Histogram):
        return None
    if not (fit := plot.fit):
        return HistogramValues(plot.widths)
    x = plot.rows[plot.plan.x]
    parameters: dict[str, float] = {
        "mean": x.format_amount(fit.mean),
        "sd": x.format_difference(fit.sd),
    }
    return HistogramValues(plot.widths, parameters, fit.distance, plot.density_fits)
