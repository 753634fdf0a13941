"""Chooses the predictors that a figure of the fit shows, and builds the frames that it draws."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from lecturekit.inference.models import predictions
from lecturekit.inference.models.model import FittedModel
from lecturekit.inference.models.predictions import list_discrete_values

_GRID_SIZE = 81
# The share of the distance between two levels that their groups occupy.
_DODGE_WIDTH = 0.7
_MAX_GROUPS, _MAX_LEVELS = 6, 40


@dataclass(frozen=True)
class Layout:
    """The role of each predictor in a figure."""

    x: str
    levels: dict[Any, str] = field(doc="The labels of a discrete x, drawn at 0, 1, 2 and so on.")
    group: str | None = field(doc="The column that has a line for each of its values.")
    fixed_values: dict[str, Any] = field(doc="The values of the other predictors.")
    has_log_axis: bool
    jitter: tuple[float, float] = field(doc="The width and height.")
    is_date: bool


@dataclass(frozen=True)
class FitPlot:
    """The data of the figures that have a predictor on the x axis."""

    layout: Layout
    points: pd.DataFrame = field(doc="The columns x, y, fitted and optionally group.")
    line: pd.DataFrame = field(doc="The result of `compute_predictions`, with x and group.")


def build_fit_plot(model: FittedModel, level: float) -> FitPlot | None:
    """Return the points and the fit with its band, or None if no predictor suits an axis."""
    if (layout := _choose_layout(model)) is None:
        return None
    grid = _build_grid(model, layout)
    line = predictions.compute_predictions(model, grid, level)
    line = line.assign(**_compute_positions(model, layout, grid))
    # A term such as 1/x may be undefined between the rows.
    return FitPlot(layout, _build_points(model, layout), line[np.isfinite(line["estimate"])])


def _choose_layout(model: FittedModel) -> Layout | None:
    design, frame = model.design, model.rows.frame
    if not design.factors or predictions.uses_ranks(model):
        return None
    columns = [name for name in design.sources if design.list_factors(name)]
    counts = {name: frame[name].nunique() for name in columns}
    discrete = [name for name in columns if name in model.discrete_columns or counts[name] == 2]
    continuous = [name for name in columns if name not in discrete]
    focal = design.columns[model.find_coefficient(None)].factors if model.spec.term else ()
    requested = [name for factor in focal for name in design.factors[factor].sources]
    interacting = {
        name
        for term in design.formula.terms
        if len(term) > 1
        for factor in term
        for name in design.factors[factor].sources
    }

    def rank_as_axis(name: str) -> tuple[bool, bool, bool]:
        return name in requested, name in interacting, name in discrete or counts[name] > 5

    def rank_as_group(name: str) -> tuple[bool, float]:
        factors = {factor.name for factor in design.list_factors(name)}
        indices = [i for term in model.terms if term.factors & factors for i in term.columns]
        contribution = model.X.iloc[:, indices].to_numpy() @ model.estimates[indices]
        return name in interacting, float(contribution.std())

    x = max(continuous or discrete, key=rank_as_axis)
    if x in discrete and counts[x] > _MAX_LEVELS:
        return None
    groups = [name for name in discrete if name != x and counts[name] <= _MAX_GROUPS]
    group = max(groups, key=rank_as_group, default=None)
    is_date = model.rows[x].type == "date"
    is_log = all(factor.log and factor.log[1].name == x for factor in design.list_factors(x))
    has_ties = x in continuous and not is_date and not is_log and 1 < counts[x] <= 12
    spacing = float(np.diff(np.unique(frame[x])).min()) if has_ties else 0
    jitter = (float(f"{0.12 * spacing:.2g}"), 0.04) if model.event else (0, 0)
    levels = _label_values(model, x) if x in discrete and not is_date else {}
    fixed_values = predictions.find_typical_values(model, excluding=(x, group))
    return Layout(x, levels, group, fixed_values, is_log and not levels, jitter, is_date)


def _label_values(model: FittedModel, column: str) -> dict[Any, str]:
    variable, values = model.rows[column], list_discrete_values(model, column)
    if variable.type == "date":
        return dict(zip(values, pd.Index(values).astype(str), strict=True))
    return {
        value: variable.levels.get(value) or (value if isinstance(value, str) else f"{value:.12g}")
        for value in values
    }


def _compute_positions(
    model: FittedModel, layout: Layout, frame: pd.DataFrame
) -> dict[str, pd.Series]:
    """Return the columns x and group for the rows of `frame`."""
    x = frame[layout.x]
    if layout.levels:
        x = x.map({value: index for index, value in enumerate(layout.levels)}).astype(float)
    if layout.group is None:
        return {"x": x}
    groups, labels = frame[layout.group], _label_values(model, layout.group)
    if layout.levels:
        width, centre = _DODGE_WIDTH / len(labels), (len(labels) - 1) / 2
        shifts = {value: round((index - centre) * width, 3) for index, value in enumerate(labels)}
        x = x + groups.map(shifts).astype(float)
    dtype = pd.CategoricalDtype(list(labels.values()))
    return {"x": x, "group": groups.astype(object).map(labels).astype(dtype)}


def _build_points(model: FittedModel, layout: Layout) -> pd.DataFrame:
    positions = _compute_positions(model, layout, model.rows.frame)
    points = pd.DataFrame({**positions, "y": model.y, "fitted": model.fit.fitted})
    if layout.levels:
        if not model.rows.about.share:
            # In file order, jitter from a known seed would reveal each row's index.
            points = points.sort_values(list(points.columns))
        width = round(0.25 / len(points["group"].cat.categories), 2) if layout.group else 0.2
        points["x"] += np.random.default_rng(0).uniform(-width, width, len(points))
    return points


def _build_grid(model: FittedModel, layout: Layout) -> pd.DataFrame:
    column = model.rows.frame[layout.x]
    values: Any
    if layout.levels:
        values = list(layout.levels)
    elif layout.is_date:
        values = pd.date_range(column.min(), column.max(), periods=_GRID_SIZE)
    elif layout.has_log_axis:
        values = np.geomspace(column.min(), column.max(), _GRID_SIZE)
    else:
        values = np.linspace(column.min(), column.max(), _GRID_SIZE)
    grid = pd.DataFrame({layout.x: values, **layout.fixed_values})
    if layout.group is None:
        return grid
    groups = pd.DataFrame({layout.group: list_discrete_values(model, layout.group)})
    return grid.merge(groups, how="cross")
