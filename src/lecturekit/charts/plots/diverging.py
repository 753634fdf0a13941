"""Diverging bars: the shares of an ordinal's levels in each group, or of several ordinals."""

from dataclasses import dataclass, field, replace
from functools import partial

import pandas as pd

from lecturekit.charts.panels import list_grouping_columns
from lecturekit.charts.plots.long_form import stack_columns
from lecturekit.charts.spec import INK, LIGHT_GREY, ChartSpec, gg, tint_colour
from lecturekit.errors import UnsupportedDataError
from lecturekit.prose.alt_text import describe_ranking
from lecturekit.prose.descriptions import quote_level
from lecturekit.results.numbers import Count, format_percent
from lecturekit.results.words import join_words
from lecturekit.runtime.context import StepContext
from lecturekit.runtime.rows import Rows
from lecturekit.spec.course import Colours

_MAX_SCALE_LEVELS, _MAX_BARS = 11, 30


@dataclass(frozen=True)
class OrdinalResponses:
    """The values of one ordinal by groups, or of several ordinals on one scale."""

    rows: Rows
    columns: tuple[str, ...]
    by: str | None
    points: pd.DataFrame = field(doc="Column x has the level, and group the bar.")
    scale: list[str] = field(doc="The labels of all levels, unused ones included.")
    upper_shares: pd.Series = field(doc="Each bar's share above the middle of the scale.")


def can_draw_diverging_bars(level_count: int, bar_count: int) -> bool:
    """Return whether `level_count` and `bar_count` are within the chart's limits."""
    return 2 <= level_count <= _MAX_SCALE_LEVELS and bar_count <= _MAX_BARS


def select_responses(
    columns: tuple[str, ...], by: str | None, context: StepContext
) -> OrdinalResponses:
    """Return the data of a bar for each level of `by`, or without it for each of `columns`.

    Raises:
        UnsupportedDataError: A column is empty, or the level or bar count is outside the limits.
    """
    scale = list(context.dataset[columns[0]].levels.values())
    if by:
        rows = context.select_rows(columns[0], groups=[by])
        points = rows.build_plot_frame(x=columns[0], group=by)
    else:
        rows, points = stack_columns(columns, context, as_groups=True)
    bar_count = len(points["group"].cat.categories)
    if not can_draw_diverging_bars(len(scale), bar_count):
        raise UnsupportedDataError(
            f"Diverging bars show a scale of 2 to {_MAX_SCALE_LEVELS} levels in up to "
            f"{_MAX_BARS} bars, but these data have {Count(len(scale))} and "
            f"{Count(bar_count)}.",
            "Use `geom: bar` or `geom: box`.",
        )
    upper_shares = points["x"].isin(scale[(len(scale) + 1) // 2 :]).groupby(points["group"]).mean()
    return OrdinalResponses(rows, columns, by, points, scale, upper_shares)


def _describe_items(responses: OrdinalResponses) -> str:
    rows, columns, by = responses.rows, responses.columns, responses.by
    items = join_words(rows[name].label for name in columns) if len(columns) <= 3 else "each item"
    return items + (f" by {rows[by].label}" if by else "")


def describe_responses(responses: OrdinalResponses) -> str:
    """Return a sentence on the range of `responses.upper_shares`."""
    rows, by, shares = responses.rows, responses.by, responses.upper_shares
    first_level, *higher_levels = responses.scale[(len(responses.scale) + 1) // 2 :]
    subject = f"share at {quote_level(first_level)}{' or above' if higher_levels else ''}"
    low, high = format_percent(shares.min()), format_percent(shares.max())
    if shares.min() == shares.max():
        return f"For {_describe_items(responses)}, the {subject} is {low}."
    labels = {} if by else {rows[name].heading: rows[name].label for name in responses.columns}
    lowest, highest = (
        labels.get(str(bar), quote_level(bar)) for bar in (shares.idxmin(), shares.idxmax())
    )
    opening = f"For {_describe_items(responses)}, the" if by else "The"
    return f"{opening} {subject} runs from {low} for {lowest} to {high} for {highest}."


def build_diverging_chart(responses: OrdinalResponses, colours: Colours) -> ChartSpec:
    """Return a stacked bar for each group or item, with the middle of the scale at 0."""
    rows, by, labels = responses.rows, responses.by, list(responses.points["group"].cat.categories)
    subject = f"Diverging bars of {_describe_items(responses)}"
    caption = (
        f"{subject}, for {rows.description}. Each bar is 100% long, with the lower half of the "
        "scale to the left of the line and the upper half to its right."
    )
    y, fill = (rows[by].heading, rows[responses.columns[0]].heading) if by else ("", "")
    parts = [
        gg.scale_y_discrete(limits=labels[::-1]),
        gg.labs(x=f"Percentage of {rows.about.rows}", y=y, fill=fill),
    ]
    height = min(max(1.2 + 0.5 * len(labels), 0.9 + 0.28 * len(responses.scale)), 8.5)
    part = "part of the bar for the upper half of the scale"
    alt = f"{subject}. {describe_ranking(responses.upper_shares, part, 'longest', 'shortest')}"
    chart = ChartSpec(
        caption, alt, responses.points, gg.aes("centre", "group"), parts, height=height
    )
    return _add_segments(chart, responses.scale, colours, responses.points)


def _add_segments(
    chart: ChartSpec, scale: list[str], colours: Colours, points: pd.DataFrame
) -> ChartSpec:
    keys, (half, odd), bars = list_grouping_columns(points), divmod(len(scale), 2), []
    for _, group in points.groupby(keys):
        shares = group["x"].value_counts(normalize=True).reindex(scale, fill_value=0)
        percent = 100 * shares.to_numpy()
        offset = percent[:half].sum() + odd * percent[half] / 2
        bar = group[keys].iloc[[0] * len(scale)].assign(level=pd.Categorical(scale, scale))
        bars.append(bar.assign(percent=percent, centre=percent.cumsum() - percent / 2 - offset))
    segments = pd.concat(bars, ignore_index=True)
    # All are light enough for dark labels.
    tints = [0.35 + 0.45 * index / max(half - 0.5, 1) for index in range(half)]
    fills = [
        *(tint_colour(colours.accent, tint) for tint in tints),
        *[tint_colour(LIGHT_GREY, 0.5)] * odd,
        *(tint_colour(colours.primary, tint + 0.05) for tint in reversed(tints)),
    ]
    labelled, breaks = segments[segments["percent"] >= 10], list(range(-100, 101, 25))
    layers = [
        gg.geom_vline(xintercept=0, color=INK, size=0.5),
        gg.geom_tile(gg.aes(width="percent", fill="level"), height=0.7, color="white"),
        gg.geom_text(
            gg.aes(label="percent"), data=labelled, format_string="{:.0f}", size=10, color=INK
        ),
        gg.scale_fill_manual(values=fills),
        gg.scale_x_continuous(breaks=breaks, labels=[str(abs(value)) for value in breaks]),
    ]
    rebuild = (partial(_add_segments, chart, scale, colours), points)
    return replace(chart, data=segments, parts=[*layers, *chart.parts], rebuild=rebuild)
