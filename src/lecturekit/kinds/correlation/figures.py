"""The figures of `correlation`."""

from dataclasses import replace

import pandas as pd

from lecturekit.charts.plots.boxes import build_group_boxplot
from lecturekit.charts.plots.scatter import (
    build_scatter_chart,
    fit_group_lines,
    measure_log_association,
)
from lecturekit.charts.spec import GREY, INK, ChartSpec, gg
from lecturekit.kinds.correlation.compute import CorrelationMatrix, PairCorrelation
from lecturekit.kinds.correlation.options import KIND
from lecturekit.kinds.correlation.sentences import make_matrix_labels
from lecturekit.prose.alt_text import describe_point_cloud
from lecturekit.runtime.context import StepContext

_MAX_LABELLED_COLUMNS = 12


@KIND.figure("scatter")
def _build_scatter_figure(pair: PairCorrelation, context: StepContext) -> ChartSpec:
    """The pair's points."""
    rows, x, y = pair.rows, pair.x.name, pair.y.name
    by = pair.grouping.by.name if pair.grouping else None
    if pair.x.is_categorical or pair.y.is_categorical:
        column, category = (y, x) if pair.x.is_categorical else (x, y)
        return build_group_boxplot(rows, column, category, context.colours, within=by)
    points = rows.build_plot_frame(x=x, y=y)
    shown = measure_log_association(points, pair.figure_options) or pair.association
    description = describe_point_cloud(shown)
    chart = build_scatter_chart(
        rows, x, y, by, context.colours, description, pair.figure_options, has_line=pair.has_line
    )
    if not (by and pair.has_line):
        return chart
    endpoints = fit_group_lines(points, [])
    line = gg.geom_line(gg.aes("x", "y"), data=endpoints, color=GREY, linetype="dashed", size=1)
    caption = f"{chart.caption} The dashed one ignores the groups."
    return replace(chart, parts=[*chart.parts, line], caption=caption)


@KIND.figure("heat_map")
def _build_heat_map(matrix: CorrelationMatrix, context: StepContext) -> ChartSpec:
    """The matrix."""
    labels = make_matrix_labels(matrix)
    order, column_count = list(labels.values()), len(labels)
    pairs = matrix.pairs.dropna()
    cells = pairs.assign(
        x=pd.Categorical(pairs["x"].map(labels), order),
        y=pd.Categorical(pairs["y"].map(labels), order[::-1]),
        label=pairs["estimate"].map("{:z.2f}".format).str.replace("-", "−"),
        ink=(pairs["estimate"].abs() > 0.75).map({True: "white", False: INK}),
    )
    parts = [
        gg.geom_tile(gg.aes(fill="estimate"), color="white", size=1),
        gg.scale_fill_gradient2(
            low=context.colours.accent,
            mid="#f6f7f9",
            high=context.colours.primary,
            limits=(-1, 1),
            breaks=[-1, -0.5, 0, 0.5, 1],
            labels=["−1", "−0.5", "0", "0.5", "1"],
        ),
        gg.guides(fill=gg.guide_legend(reverse=True)),
        gg.labs(x="", y="", fill=matrix.method.symbol),
    ]
    if column_count <= _MAX_LABELLED_COLUMNS:
        text = gg.geom_text(gg.aes(label="label", color="ink"), size=11 if column_count <= 8 else 8)
        parts += [text, gg.scale_color_identity()]
    max_word_length = max(len(word) for label in order[:-1] for word in label.split())
    is_rotated = max_word_length * (column_count - 1) > 48 or column_count > 9
    if is_rotated:
        font = {"size": 7} if column_count > 16 else {}
        rotated = gg.element_text(rotation=40, ha="right", rotation_mode="anchor", **font)
        parts.append(gg.theme(axis_text_x=rotated, axis_text_y=gg.element_text(**font)))
    return ChartSpec(
        f"{matrix.method.name} for each pair of variables, for {matrix.rows.description}.",
        f"Heat map of the correlations of {column_count} variables, with a cell for each pair. "
        f"The deepest colour is where “{cells['x'].iloc[0]}” meets “{cells['y'].iloc[0]}”.",
        cells,
        gg.aes("x", "y"),
        parts,
        height=min(max(0.7 + 0.45 * column_count, 2.4) + is_rotated, 6.6),
    )
