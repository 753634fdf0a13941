"""The result of a `plot` step: one subclass of `Plot` for each type of chart."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd

from lecturekit.charts.plots.diverging import OrdinalResponses
from lecturekit.charts.plots.histogram import choose_bin_edges
from lecturekit.kinds.plot.options import PlotOptions
from lecturekit.kinds.plot.plans import Plan
from lecturekit.results.metadata import Variable
from lecturekit.runtime.options import FigureOptions
from lecturekit.runtime.rows import Rows
from lecturekit.stats.descriptive.densities import DensityFit, is_continuous
from lecturekit.stats.descriptive.shape import Association, Shape, measure_shape


@dataclass(frozen=True)
class PlotRequest:
    """The inputs of one figure."""

    plan: Plan
    options: PlotOptions
    figure_options: FigureOptions = field(doc="Bins and cells must suit its scales and limits.")


@dataclass(frozen=True)
class Distribution:
    """The values of one numeric column, without the missing ones."""

    variable: Variable
    values: pd.Series

    @cached_property
    def shape(self) -> Shape | None:
        """The shape, or None if there are too few values."""
        return measure_shape(self.values)

    @cached_property
    def is_continuous(self) -> bool:
        """Whether there are enough distinct values for a density curve."""
        return is_continuous(self.values)


@dataclass(frozen=True)
class Plot:
    """The data of one figure."""

    request: PlotRequest
    rows: Rows
    points: pd.DataFrame = field(doc="Columns x, y, group and panel. A grid's group is a column.")

    @property
    def plan(self) -> Plan:
        """The chart and its columns."""
        return self.request.plan

    @property
    def groups(self) -> list[str]:
        """The columns by which a listing must summarise: `by`, and the lecturer's `facet`."""
        return list(dict.fromkeys(filter(None, [self.plan.by, self.request.figure_options.facet])))

    @property
    def type_name(self) -> str:
        """The name of the subclass, by which the listing templates choose a macro."""
        return type(self).__name__


@dataclass(frozen=True)
class DistributionPlot(Plot):
    """One number, optionally by groups, or a grid of several."""

    distributions: list[Distribution]
    by: str | None


@dataclass(frozen=True)
class Binning:
    """Bins of equal width."""

    width: float
    start: float
    stop: float
    ends_on_edge: bool = field(doc="Whether ggplot would put the maximum in the bin before it.")

    @property
    def boundary(self) -> float:
        """An edge near 0."""
        return float(f"{round(self.start / self.width, 6) % 1 * self.width:.6g}")


@dataclass(frozen=True)
class Histogram(DistributionPlot):
    """A histogram of one number."""

    edges: list[Any] = field(doc="An array for each bin width.")
    limits: tuple[float, float] | None
    log_shape: Shape | None = field(doc="Of the logarithms, with its modes in the original unit.")
    fit: DensityFit | None

    @property
    def density_fits(self) -> bool:
        """Whether `fit` is close or within sampling error, and misses no feature of the shape."""
        fit, shape = self.fit, self.distributions[0].shape
        if not fit or not (fit.is_close or fit.is_plausible):
            return False
        missed = ("outliers", "skewed", "heavy_tailed", "flat") if fit.family == "normal" else ()
        return not shape or shape.form not in ("multimodal", "heaped", *missed)

    @property
    def widths(self) -> list[float]:
        """The bin widths, of which a log scale has none."""
        if self.request.figure_options.x_log:
            return []
        widths = (float(f"{edges[1] - edges[0]:.6g}") for edges in self.edges)
        return list(map(self.rows[self.plan.x].format_difference, widths))

    @property
    def binnings(self) -> list[Binning]:
        """The same bins as `edges`, as arguments of a listing; none on a log scale."""
        maximum = self.distributions[0].values.max()
        return [
            Binning(float(width), float(edges[0]), float(edges[-1]), maximum in edges)
            for width, edges in zip(self.widths, self.edges, strict=False)
        ]


@dataclass(frozen=True)
class HistogramGrid(DistributionPlot):
    """A histogram for each of several numbers."""

    @property
    def edges(self) -> list[Any]:
        """The bin edges of each of `distributions`."""
        return [choose_bin_edges(each.values) for each in self.distributions]


@dataclass(frozen=True)
class DensityPlot(DistributionPlot):
    """Kernel density estimates."""


@dataclass(frozen=True)
class BoxPlot(DistributionPlot):
    """Box plots of one number or ordinal."""

    panel: str | None


@dataclass(frozen=True)
class BoxGrid(DistributionPlot):
    """A box plot for each of several numbers."""


@dataclass(frozen=True)
class ScatterPlot(Plot):
    """Two numbers."""

    y: str
    association: Association | None
    log_association: Association | None = field(doc="On the figure's axes, if one is logarithmic.")
    group_correlations: dict[Any, float]


@dataclass(frozen=True)
class LinePlot(Plot):
    """A number, or the count of rows in each period, against a date or a number."""

    y: Variable
    period: str = field(doc='For counts, "hour", "day", "month" or "year"; otherwise empty.')
    is_averaged: bool = field(doc="Whether several rows share a value of x in a group.")
    series: pd.DataFrame = field(doc="The plotted x and y of each group.")


@dataclass(frozen=True)
class BarChart(Plot):
    """Counts or percentages of one or two categories, or the mean of a number in each."""

    number: Variable | None
    fill: str | None
    panel: str | None
    level_limit: int | None = field(doc="How many levels of x have their own bars, if not all.")


@dataclass(frozen=True)
class BarGrid(Plot):
    """A bar chart for each of several categories."""

    level_limit: int
    counts: dict[str, pd.Series] = field(doc="For each column, of all its levels by label.")

    @property
    def truncated_columns(self) -> list[str]:
        """The columns with more than `level_limit` levels."""
        return [name for name, counts in self.counts.items() if len(counts) > self.level_limit]


@dataclass(frozen=True)
class DivergingBars(Plot):
    """The shares of an ordinal's levels in each group, or of several ordinals on one scale."""

    responses: OrdinalResponses


@dataclass(frozen=True)
class PlotResult:
    """The figures of a step."""

    options: PlotOptions
    plots: dict[str, Plot] = field(doc="By the figure's name.")

    @property
    def first(self) -> Plot:
        """The figure that the step's values describe."""
        return self.plots["plot"]

    @property
    def association(self) -> Association | None:
        """That of the first figure, if it shows two numbers."""
        return self.first.association if isinstance(self.first, ScatterPlot) else None

    @property
    def distribution(self) -> Distribution | None:
        """That of the first figure, if it shows one ungrouped number."""
        plot = self.first
        if isinstance(plot, DistributionPlot) and not plot.by and len(plot.distributions) == 1:
            return plot.distributions[0]
        return None
