"""The options of `plot`."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from lecturekit.kinds.framework.kind import Kind
from lecturekit.runtime.options import FigureOptions, GroupColumn, Options, make_column_check
from lecturekit.spec.model import InvalidValueError, OneOrMore

Geom = Literal["bar", "histogram", "density", "box", "scatter", "line", "diverging"]
Curve = Literal["kernel", "normal", "lognormal", "gamma", "exponential"]
PlottedColumn = Annotated[
    str, AfterValidator(make_column_check("number", "category", "ordinal", "date"))
]
_TRUE_IS_KERNEL = BeforeValidator(
    lambda value: {"true": "kernel", "false": None}.get(str(value).lower(), value)
)


class PlotOptions(Options):
    """The options of `plot`."""

    x: OneOrMore[PlottedColumn] = []
    """The column to plot, or several. With no `x`, `y` or `columns`, all are plotted."""
    y: PlottedColumn | None = None
    """A column to plot against `x`."""
    columns: OneOrMore[PlottedColumn] = []
    """Several columns, as a grid. It is another name for `x`."""
    by: GroupColumn | None = None
    """Compares the levels of this column, by colour or in panels."""
    geom: Geom | None = None
    """The chart to draw. It defaults to what suits the columns' types."""
    binwidths: OneOrMore[Annotated[float, Field(gt=0)]] = Field([], max_length=6)
    """A histogram's bin width, or several to compare. It defaults from the data."""
    bins: OneOrMore[Annotated[int, Field(ge=2, le=1000)]] = Field([], max_length=6)
    """Roughly how many bins, instead of `binwidths`. The widths become round numbers."""
    density: Annotated[Curve | None, _TRUE_IS_KERNEL] = None
    """A curve over a histogram: `kernel` (or `true`) smooths it, the others fit that family."""
    mark: OneOrMore[Literal["mean", "median", "quartiles"]] = []
    """Lines on a histogram, at these summaries of the data."""
    zoom: float | None = Field(None, gt=0, lt=1)
    """Zooms a histogram in on this middle share of the values, such as 0.9."""
    line: bool = False
    """Adds the least-squares line to a scatter plot, for each level of `by`."""
    proportions: bool = False
    """Bars show percentages, within each level of `x` if there are two columns."""

    @model_validator(mode="after")
    def _check_consistency(self) -> Self:
        for one, other in (("x", "columns"), ("binwidths", "bins")):
            if getattr(self, one) and getattr(self, other):
                raise InvalidValueError(f"Give `{one}` or `{other}`, not both.")
        names = [*self.x, *self.columns, *filter(None, [self.y, self.by])]
        if duplicate := next((name for name in names if names.count(name) > 1), None):
            raise InvalidValueError(
                f'"{duplicate}" is named twice, but can have only one place in a plot.'
            )
        return self

    def get_figure_options(self, figure: str) -> FigureOptions:
        """Return the options of the figure called `figure`."""
        first = self.figure if figure == "plot" else None
        return self.figures.get(figure) or first or FigureOptions()


KIND = Kind(
    "plot",
    PlotOptions,
    summary="A bar chart, histogram, density, box, scatter or line plot, chosen by type.",
    section=("interpretation", "figures.*", "density_fit"),
)
