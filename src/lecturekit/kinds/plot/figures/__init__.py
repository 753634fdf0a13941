"""The figures of `plot`."""

from collections.abc import Callable
from typing import Any

from lecturekit.charts.spec import ChartSpec
from lecturekit.kinds.plot import results
from lecturekit.kinds.plot.figures import bars, distributions, relationships
from lecturekit.kinds.plot.options import KIND
from lecturekit.runtime.context import StepContext
from lecturekit.spec.course import Colours

_BUILDERS: dict[type[results.Plot], Callable[[Any, Colours], ChartSpec]] = {
    results.Histogram: distributions.build_single_histogram,
    results.HistogramGrid: distributions.build_histogram_grid,
    results.DensityPlot: distributions.build_density_plot,
    results.BoxPlot: distributions.build_box_plot,
    results.BoxGrid: distributions.build_box_grid,
    results.ScatterPlot: relationships.build_scatter_plot,
    results.LinePlot: relationships.build_line_plot,
    results.BarChart: bars.build_bar_chart,
    results.BarGrid: bars.build_bar_grid,
    results.DivergingBars: bars.build_diverging_bars,
}


@KIND.figure("plot")
def _build_first_figure(result: results.PlotResult, context: StepContext) -> ChartSpec:
    """The chart."""
    return _BUILDERS[type(result.first)](result.first, context.colours)


@KIND.figure_family("plot_*", listing="plot_figure")
def _build_other_figures(result: results.PlotResult, context: StepContext) -> dict[str, ChartSpec]:
    """`plot_2` and so on, where the columns need more than one figure."""
    _, *others = result.plots.items()
    return {name: _BUILDERS[type(plot)](plot, context.colours) for name, plot in others}
