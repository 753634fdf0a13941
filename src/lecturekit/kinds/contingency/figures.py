"""The figures of `contingency`."""

import numpy as np
import pandas as pd

from lecturekit.charts.plots.histogram import build_histogram
from lecturekit.charts.spec import INK, ChartSpec, gg, make_palette, needs_flip, tint_colour
from lecturekit.inference.comparisons.hypotheses import (
    build_count_chart,
    build_null_chart,
    describe_group,
    describe_level,
    make_fisher_null,
)
from lecturekit.kinds.contingency.compute import ContingencyTest
from lecturekit.kinds.contingency.counts import CountTable, Margin
from lecturekit.kinds.contingency.options import KIND
from lecturekit.prose.descriptions import quote_level
from lecturekit.results.numbers import Count, format_fixed, format_p_value, make_number
from lecturekit.results.words import capitalize_sentence, join_words
from lecturekit.runtime.context import StepContext
from lecturekit.spec.course import Colours
from lecturekit.stats.distributions.families import make_distribution
from lecturekit.stats.hypothesis_tests.contingency import compute_table_statistics

_MAX_NAMED_CELLS = 6


def _order_labels(labels: pd.Series, *, reverse: bool = False) -> pd.Categorical:
    return pd.Categorical(labels, labels.unique()[:: -1 if reverse else 1])


@KIND.figure("counts")
def _build_counts_chart(test: ContingencyTest, context: StepContext) -> ChartSpec:
    """The shares within each row, or observed against expected counts."""
    table, row_margin = test.table, test.table.row_margin
    if row_margin is None:
        return _build_one_way_chart(table, context.colours)
    build_chart = _build_heat_map if table.is_wide else _build_stacked_bars
    return build_chart(table, row_margin, context.colours)


def _build_stacked_bars(table: CountTable, row_margin: Margin, colours: Colours) -> ChartSpec:
    cells, margin, count = table.cells, table.column_margin, len(table.column_margin.levels)
    fills = [tint_colour(colour, 0.5) for colour in make_palette(colours, count)]
    if margin.is_ordered:
        middle = (count - 1) / 2
        fills = [
            tint_colour(
                colours.accent if i < middle else colours.primary,
                0.9 - 0.5 * abs(i - middle) / middle,
            )
            for i in range(count)
        ]
    percentages = 100 * cells["share"]
    subject = f"{capitalize_sentence(margin.label)} within each level of {row_margin.label}"
    column, shares = table.most_varied_column
    longest, shortest = (row_margin.labels[i] for i in (shares.argmax(), shares.argmin()))
    extremes = (
        f"longest in the {quote_level(longest)} bar and shortest in the {quote_level(shortest)} bar"
    )
    text_position = gg.position_stack(vjust=0.5, reverse=True)
    return ChartSpec(
        f"{'The shares within each row' if table.is_unlabelled else subject}. Under independence, "
        "the bars would be divided alike, apart from chance.",
        f"A bar for each of {Count(len(shares))} groups, divided into {Count(count)} segments. The "
        f"segment for {quote_level(margin.labels[column])} is "
        f"{extremes if longest != shortest else 'equally long in all of them'}.",
        cells.assign(
            x=_order_labels(cells["x"], reverse=True),
            y=_order_labels(cells["y"]),
            percent=percentages,
            text=[f"{format_fixed(value, 0)}%" if value >= 7 else "" for value in percentages],
        ),
        gg.aes("x", "percent", fill="y"),
        [
            gg.geom_col(position=gg.position_stack(reverse=True), width=0.75, color="white"),
            gg.geom_text(gg.aes(label="text"), position=text_position, size=10, color=INK),
            gg.scale_fill_manual(values=fills),
            gg.coord_flip(),
            gg.labs(
                x=capitalize_sentence(row_margin.label),
                y=f"Percentage of {table.about.rows}",
                fill=capitalize_sentence(margin.label),
            ),
        ],
        height=max(min(1.7 + 0.36 * len(row_margin.levels), 9), 1 + 0.3 * count),
    )


def _build_heat_map(table: CountTable, row_margin: Margin, colours: Colours) -> ChartSpec:
    # The margin with more levels is on the vertical axis, where its labels fit.
    cells, margins = table.cells, {"x": row_margin, "y": table.column_margin}
    (x, x_margin), (y, y_margin) = sorted(margins.items(), key=lambda item: len(item[1].levels))
    fills = [tint_colour(colours.accent, 0.55), "#f4f5f7", tint_colour(colours.primary, 0.55)]
    layers = [
        gg.geom_tile(gg.aes(fill="deviation"), color="white"),
        gg.scale_fill_manual(values=fills, drop=False),
        gg.labs(
            x=capitalize_sentence(x_margin.label),
            y=capitalize_sentence(y_margin.label),
            fill="Against expected",
        ),
    ]
    if len(x_margin.levels) <= 12:
        layers.append(gg.geom_text(gg.aes(label="observed"), size=9, color=INK))
    if needs_flip(x_margin.labels, 2):
        layers.append(gg.theme(axis_text_x=gg.element_text(angle=45, ha="right")))
    extreme_count = int((cells["residual"].round(9).abs() > 2).sum())
    classes = ["well below", "near", "well above"]
    return ChartSpec(
        f"Counts of {table.about.rows} by {row_margin.label} and {table.column_margin.label}. "
        "Colour marks those that are more than two standard errors from what independence "
        "predicts.",
        f"A heat map of {Count(len(cells))} cells, with colour in {Count(extreme_count)} of them.",
        cells.assign(
            x=_order_labels(cells[x]),
            y=_order_labels(cells[y], reverse=True),
            deviation=pd.cut(cells["residual"].round(9), [-np.inf, -2, 2, np.inf], labels=classes),
        ),
        gg.aes("x", "y"),
        layers,
        height=min(2 + 0.26 * len(y_margin.levels), 9),
    )


def _build_one_way_chart(table: CountTable, colours: Colours) -> ChartSpec:
    cells, margin, labels = table.cells, table.column_margin, table.column_margin.labels
    expected = gg.aes(ymin="expected", ymax="expected")
    layers = [
        gg.geom_col(fill=tint_colour(colours.primary), width=0.7),
        gg.geom_errorbar(expected, color=colours.accent, size=1.3, width=0.85),
        gg.labs(x=capitalize_sentence(margin.label), y=f"Number of {table.about.rows}"),
    ]
    height = 3.2
    if needs_flip(labels):
        layers += [gg.scale_x_discrete(limits=labels[::-1]), gg.coord_flip()]
        height = min(1.4 + 0.3 * len(labels), 9)
    indices = cells["residual"].abs().round(9).nlargest(_MAX_NAMED_CELLS).index.sort_values()
    entries = join_words(
        f"{Count(cell['observed'])} against {make_number(cell['expected'])} for "
        + quote_level(cell["y"])
        for cell in cells.loc[indices].to_dict("records")
    )
    connector = ", of which the furthest apart are" if len(labels) > _MAX_NAMED_CELLS else ":"
    return ChartSpec(
        f"The observed counts by {margin.label} (bars), and those expected under the null "
        "hypothesis (lines).",
        f"Bars of observed against expected counts{connector} {entries}.",
        cells.assign(y=_order_labels(cells["y"])),
        gg.aes("y", "observed"),
        layers,
        height=height,
    )


@KIND.figure("null")
def _build_null_chart(test: ContingencyTest, context: StepContext) -> ChartSpec:
    """The null distribution, with the p-value shaded."""
    table, observed, p_value = test.table, test.table.observed, test["p_value"]
    if test.simulated is not None:
        return _build_simulation_chart(test, test.simulated, context)
    if test.method == "chi_square" or table.row_margin is None:
        null = make_distribution("chi_square", df=test["df"])
        return build_null_chart(null, "χ²", test["statistic"], "greater", p_value, context)
    successes, n = int(observed[:, 1].sum()), int(observed[1].sum())
    null, columns = make_fisher_null(table.n, successes, n), table.column_margin
    event = (
        f"{table.about.rows} counted as {describe_level(columns.labels[1], columns.label)} "
        + describe_group(table.row_margin.labels[1], table.row_margin.label)
    )
    return build_count_chart(null, int(observed[1, 1]), event, test.alternative, p_value, context)


def _build_simulation_chart(
    test: ContingencyTest, simulated: pd.Series, context: StepContext
) -> ChartSpec:
    statistics = compute_table_statistics(test.table.observed[np.newaxis], test.table.expected)
    draws, observed = simulated.to_numpy(), float(statistics[simulated.name][0])
    label, clause = "χ² statistic", f"whose χ² is at least {make_number(observed)}"
    if test.method == "fisher":
        draws, observed = draws - observed, 0.0
        label = "Log of the observed table’s probability over the simulated table’s"
        clause = "that are no more probable than it"
    extreme_draws = draws[draws >= observed - 1e-7]
    return build_histogram(
        draws,
        context.colours,
        caption=f"{Count(test.reps)} tables simulated under the null hypothesis. The dashed line "
        f"marks the observed table, and any {clause} are highlighted.",
        alt=f"A histogram of the simulated tables, with {Count(len(extreme_draws))} at or beyond "
        f"the dashed line ({format_p_value(test['p_value'], context.alpha).stated}).",
        x_label=label,
        y_label="Simulated tables",
        marked=extreme_draws,
        over=[gg.geom_vline(xintercept=observed, linetype="dashed", color=INK)],
    )


@KIND.figure("ranking")
def _build_ranking_chart(test: ContingencyTest, context: StepContext) -> ChartSpec | None:
    """Cramér's V of each `x`."""
    if (ranking := test.ranking) is None:
        return None
    headings = [capitalize_sentence(label) for label in ranking.labels.values()]
    names = headings if len(set(headings)) == len(headings) else list(ranking.tests)
    entries = join_words(
        f"{make_number(ranking.tests[x]['effect_size'])} for {label}"
        for x, label in ranking.labels.items()
    )
    return ChartSpec(
        f"Each variable’s observed association with {test.table.column_margin.label}, in order of "
        "evidence. Chance alone gives a V above 0.",
        f"Bars of Cramér’s V: {entries}.",
        ranking.summary.assign(name=names),
        gg.aes("name", "effect_size"),
        [
            gg.geom_col(fill=tint_colour(context.colours.primary), width=0.7),
            gg.scale_x_discrete(limits=names[::-1]),
            gg.coord_flip(),
            gg.labs(x="", y="Cramér’s V (0 is no association, 1 is the most possible)"),
        ],
        height=min(1.2 + 0.38 * len(names), 9),
    )
