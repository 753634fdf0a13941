"""Bar charts: of one or two categories, of several in a grid, and diverging bars of ordinals."""

from dataclasses import replace
from functools import partial

import pandas as pd

from lecturekit.charts.panels import add_panel_titles, list_grouping_columns
from lecturekit.charts.plots.diverging import build_diverging_chart
from lecturekit.charts.spec import (
    INK,
    ChartSpec,
    gg,
    make_palette,
    needs_flip,
    tint_colour,
)
from lecturekit.kinds.plot.figures.alt_text import describe_bar_grid, describe_bars
from lecturekit.kinds.plot.results import BarChart, BarGrid, DivergingBars, Plot
from lecturekit.kinds.plot.sentences import join_labels
from lecturekit.results.numbers import Count
from lecturekit.results.words import join_words
from lecturekit.spec.course import Colours

_MAX_LABELLED_BARS = 16


def _choose_statistic(plot: Plot) -> tuple[str, str]:
    """Return the column that sets the lengths of frequency bars, and the title of its axis."""
    if plot.request.options.proportions:
        return "percent", f"Percentage of {plot.rows.about.rows}"
    return "count", f"Number of {plot.rows.about.rows}"


def build_bar_chart(plot: BarChart, colours: Colours) -> ChartSpec:
    """Return bars for each level of x, clustered by `plot.fill` and in panels by `plot.panel`."""
    rows, points, x = plot.rows, plot.points, plot.rows[plot.plan.x]
    fill, panel = (rows[name] if name else None for name in (plot.fill, plot.panel))
    subject = join_words(variable.label for variable in (x, fill, panel) if variable)
    statistic, heading = _choose_statistic(plot)
    if number := plot.number:
        statistic, heading, subject = "mean", number.heading, f"{number.label} by {subject}"
    caption = f"Bar chart of {subject}, for {rows.description}."
    if plot.level_limit:
        caption += (
            f" Only the {plot.level_limit} commonest of {Count(len(x.levels))} levels have their "
            "own bars."
        )
    if fill and statistic == "percent":
        caption += f" Percentages add up to 100 within each level of {x.label}."
    parts = [gg.labs(x=x.heading, y=heading, **({"fill": fill.heading} if fill else {}))]
    if panel:
        points = add_panel_titles(points, panel, "panel")
        parts.append(gg.facet_wrap("panel"))
    labels, count, height = list(points["x"].cat.categories), len(fill.levels) if fill else 1, 3.3
    if plot.plan.is_transposed or needs_flip(labels, len(panel.levels) if panel else 1):
        parts += [gg.scale_x_discrete(limits=labels[::-1]), gg.coord_flip()]
        height = min(max(1.1 + len(labels) * (0.12 + 0.17 * count), 2.4), 8.5)
    fills = [tint_colour(colour, 0.2) for colour in make_palette(colours, count)]
    if fill and fill.type == "ordinal":
        tints = (0.8 * (1 - index / max(count - 1, 1)) for index in range(count))
        fills = [tint_colour(colours.primary, tint) for tint in tints]
    alt = f"Bar chart of {subject}. {describe_bars(plot)}"
    chart = ChartSpec(caption, alt, points, gg.aes("x", statistic), parts, height=height)
    return _add_bars(chart, statistic, fills, points)


def _add_bars(
    chart: ChartSpec, statistic: str, fills: list[str], points: pd.DataFrame
) -> ChartSpec:
    keys = ["x", *list_grouping_columns(points)]
    is_clustered, is_flipped = "group" in keys, chart.find_part("coord_flip") is not None
    if statistic == "mean":
        bars = points.groupby(keys)["y"].mean().reset_index(name="mean")
    else:
        bars = points.groupby(keys, observed=False).size().reset_index(name="count")
        strata = [key for key in keys if key == "panel" or (is_clustered and key == "x")]
        totals = bars.groupby(strata)["count"].transform("sum") if strata else len(points)
        bars["percent"] = (100 * bars["count"] / totals).fillna(0)
    layers, dodge = [gg.geom_col(width=0.72, fill=fills[0])], {}
    if is_clustered:
        # A negative width puts horizontal bars in the legend's order.
        dodge = {"position": gg.position_dodge(width=-0.8 if is_flipped else 0.8)}
        layers = [
            gg.geom_col(gg.aes(fill="group"), width=0.75, color="white", **dodge),
            gg.scale_fill_manual(values=fills),
        ]
    template = "{:,}" if statistic == "count" else "{:.0f}%" if is_clustered else "{:.1f}%"
    label_width = len(bars) * (len(template.format(bars[statistic].max())) + 1)
    labels_fit = is_flipped or label_width <= (45 if is_clustered else 70)
    if statistic != "mean" and len(bars) <= _MAX_LABELLED_BARS and labels_fit:
        alignment = {"va": "bottom", "format_string": template}
        if is_flipped:
            alignment = {"ha": "left", "format_string": f" {template}"}
        mapping = gg.aes(label=statistic, **({"group": "group"} if is_clustered else {}))
        layers += [
            gg.geom_text(mapping, size=10, color=INK, **dodge, **alignment),
            gg.scale_y_continuous(expand=(0, 0, 0.12, 0)),
        ]
    rebuild = (partial(_add_bars, chart, statistic, fills), points)
    return replace(chart, data=bars, parts=[*layers, *chart.parts], rebuild=rebuild)


def build_bar_grid(plot: BarGrid, colours: Colours) -> ChartSpec:
    """Return a panel of horizontal bars for each category."""
    panels, titles = [], plot.points["group"].cat.categories
    for title, counts in zip(titles, plot.counts.values(), strict=True):
        kept = counts.nlargest(plot.level_limit) if len(counts) > plot.level_limit else counts
        panel = pd.DataFrame({"group": title, "x": list(kept.index), "count": kept.to_numpy()})
        panels.append(panel.assign(percent=100 * panel["count"] / counts.sum()))
    bars = pd.concat(panels, ignore_index=True)
    bars["group"] = pd.Categorical(bars["group"], titles)
    # A key for each bar, since two columns may have a level of the same label.
    bars["bar"] = pd.Categorical(bars.index.astype(str), bars.index[::-1].astype(str))
    subject = f"Bar charts of {join_labels(plot)}"
    caption = f"{subject}, for {plot.rows.description}."
    if labels := join_words(plot.rows[name].label for name in plot.truncated_columns):
        caption += f" Only the {plot.level_limit} commonest levels of {labels} are shown."
    statistic, heading = _choose_statistic(plot)
    fill = tint_colour(colours.primary, 0.2)
    parts = [
        gg.geom_tile(gg.aes(x=f"{statistic} / 2", width=statistic), height=0.72, fill=fill),
        gg.geom_blank(gg.aes(x=statistic)),
        gg.scale_y_discrete(labels=dict(zip(bars["bar"], bars["x"], strict=True))),
        gg.facet_wrap("group", ncol=2, scales="free_y"),
        gg.labs(x=heading, y=""),
    ]
    height = 0.7 + (len(panels) + 1) // 2 * (0.45 + 0.22 * max(4, *map(len, panels)))
    alt = f"{subject}. {describe_bar_grid(plot)}"
    return ChartSpec(caption, alt, bars, gg.aes(y="bar"), parts, height=min(height, 8.5))


def build_diverging_bars(plot: DivergingBars, colours: Colours) -> ChartSpec:
    """Return a stacked bar for each group or item, with the middle of the scale at 0."""
    return build_diverging_chart(plot.responses, colours)
