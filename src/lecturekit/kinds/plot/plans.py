"""Chooses the figures of a `plot` step from its options and the types of its columns."""

from dataclasses import dataclass, field, replace

from lecturekit.charts.panels import MAX_PANELS
from lecturekit.data.dataset import Dataset
from lecturekit.errors import UserError
from lecturekit.kinds.plot.options import Geom, PlotOptions
from lecturekit.results.words import join_words
from lecturekit.runtime.options import describe_contents


@dataclass(frozen=True)
class Plan:
    """One figure. Several `xs` make a grid."""

    geom: Geom
    xs: tuple[str, ...]
    y: str | None = None
    by: str | None = None
    is_transposed: bool = field(default=False, doc="Whether `x` and `y` are the options exchanged.")

    @property
    def x(self) -> str:
        """The first column."""
        return self.xs[0]


# For the types of x and y, the charts that suit them, the default first.
_GEOMS_BY_TYPES: dict[tuple[str, str | None], tuple[Geom, ...]] = {
    ("number", None): ("histogram", "density", "box", "bar"),
    ("category", None): ("bar",),
    ("ordinal", None): ("bar", "diverging"),
    ("date", None): ("line",),
    ("number", "number"): ("scatter", "line", "box", "bar"),
    ("date", "number"): ("line", "scatter"),
    ("category", "number"): ("box", "histogram", "density", "bar", "scatter"),
    ("ordinal", "number"): ("box", "histogram", "density", "bar", "scatter"),
    ("category", "category"): ("bar",),
    ("ordinal", "category"): ("bar",),
    ("category", "ordinal"): ("diverging", "bar", "box"),
    ("ordinal", "ordinal"): ("diverging", "bar", "box"),
}
_GEOM_BY_OPTION = dict.fromkeys(("binwidths", "bins", "density", "mark", "zoom"), "histogram") | {
    "line": "scatter",
    "proportions": "bar",
}


def plan_figures(options: PlotOptions, dataset: Dataset) -> list[Plan]:
    """Return a plan for each figure.

    Raises:
        UserError: The options do not suit the columns' types, or name too many columns.
    """
    xs, y = options.x or options.columns, options.y
    if not xs and y:
        xs, y = [y], None
    xs = xs or _list_default_columns(options, dataset)
    if len(xs) > 2 * MAX_PANELS:
        raise UserError(
            f"{len(xs)} columns are too many for one step; the limit is {2 * MAX_PANELS}.",
            "Choose some with `columns`.",
        )
    plans = [_plan_figure(x, y, options, dataset) for x in xs]
    for option, geom in _GEOM_BY_OPTION.items():
        if getattr(options, option) and all(plan.geom != geom for plan in plans):
            message = f"`{option}` is for `geom: {geom}`, but this is `geom: {plans[0].geom}`."
            raise UserError(message, option=option)
    needs_own_figure = options.binwidths or options.bins or options.mark or options.zoom
    return (
        plans if y or options.by or needs_own_figure else _merge_into_grids(plans, options, dataset)
    )


def _list_default_columns(options: PlotOptions, dataset: Dataset) -> list[str]:
    names = [
        name
        for name, variable in dataset.all_columns().items()
        if name not in (options.by, dataset.about.id)
        and variable.type != "text"
        and dataset.frame[name].notna().any()
        and options.geom in (None, *_GEOMS_BY_TYPES[variable.type, None])
    ]
    if not names:
        raise UserError("The data have no column that suits this plot.", "Name one with `x`.")
    return names


def _plan_figure(x: str, y: str | None, options: PlotOptions, dataset: Dataset) -> Plan:
    by = options.by
    types = (dataset[x].type, dataset[y].type if y else None)
    is_transposed = y is not None and types not in _GEOMS_BY_TYPES
    if y and is_transposed:
        x, y, types = y, x, (dataset[y].type, dataset[x].type)
    geoms = _GEOMS_BY_TYPES.get(types, ())
    if types == ("ordinal", None) and by:
        geoms = ("diverging", "bar", "box")
    geom = options.geom or next(iter(geoms), None)
    if geom == "diverging" and not options.geom and options.proportions:
        geom = "bar"
    if geom is None or geom not in geoms:
        contents = join_words(
            f'"{name}" holds {describe_contents(dataset[name])}' for name in (x, y) if name
        )
        choices = f"Choose from: {', '.join(geoms)}." if geoms else ""
        chart = f"`geom: {geom}` does not suit" if geom else "No chart suits"
        raise UserError(f"{chart} these data: {contents}.", choices, option="geom")
    if y and geom in ("histogram", "density", "diverging"):
        if by:
            hint = "Use `figure: {facet: ...}` for a second grouping."
            raise UserError(f'This chart is already split by "{x}".', hint, option="by")
        return Plan(geom, (y,), by=x)
    if geom == "scatter" and dataset[x].is_categorical and options.line:
        raise UserError(f'A line needs numbers, but "{x}" holds categories.', option="line")
    return Plan(geom, (x,), y, by, is_transposed)


def _merge_into_grids(plans: list[Plan], options: PlotOptions, dataset: Dataset) -> list[Plan]:
    """Merge columns with the same chart into one figure, and ordinals on the same scale."""
    scales = {
        p.x: tuple(dataset[p.x].levels.values()) for p in plans if dataset[p.x].type == "ordinal"
    }
    grids: dict[object, list[Plan]] = {}
    for plan in plans:
        scale = scales.get(plan.x)
        is_shared = scale and list(scales.values()).count(scale) > 1
        if is_shared and not options.geom and not options.proportions:
            plan = replace(plan, geom="diverging")
        key = {"diverging": scale, "line": plan.x}.get(plan.geom, plan.geom)
        grids.setdefault(key, []).append(plan)
    return [
        Plan(grid[0].geom, tuple(plan.x for plan in grid[start : start + size]))
        for grid in grids.values()
        for size in [MAX_PANELS if grid[0].geom == "diverging" else 6]
        for start in range(0, len(grid), size)
    ]
