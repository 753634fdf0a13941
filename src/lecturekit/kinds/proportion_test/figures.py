"""The figures of `proportion_test`."""

import numpy as np
import pandas as pd
from scipy import stats

from lecturekit.charts.spec import INK, ChartSpec, gg
from lecturekit.inference.comparisons.hypotheses import (
    build_count_chart,
    build_null_chart,
    make_percent_formatter,
)
from lecturekit.kinds.proportion_test.compute import ProportionTest
from lecturekit.kinds.proportion_test.options import KIND
from lecturekit.prose.descriptions import quote_level
from lecturekit.results.numbers import format_percent
from lecturekit.results.words import capitalize_sentence, format_count, join_words
from lecturekit.runtime.context import StepContext
from lecturekit.stats.distributions.families import make_distribution


@KIND.figure("groups")
def _build_groups_chart(test: ProportionTest, context: StepContext) -> ChartSpec:
    """Each proportion with its confidence interval."""
    counts, p, colour = test.counts, test.p, context.colours.primary
    labels = [""] if p else list(counts.labels.values())
    method = "exact" if test.method == "binomial" else "Wilson"
    limits = [
        stats.binomtest(k, n).proportion_ci(context.level, method.lower())
        for k, n in zip(counts.successes, counts.trials, strict=True)
    ]
    frame = pd.DataFrame(100 * np.array(limits), columns=["low", "high"])
    layers = [
        gg.geom_errorbar(gg.aes(ymin="low", ymax="high"), width=0.15, color=colour, size=0.9),
        gg.geom_point(color=colour, size=4),
        gg.scale_x_discrete(limits=labels[::-1]),
        gg.expand_limits(y=0),
        gg.coord_flip(),
        gg.labs(
            x=capitalize_sentence(counts.grouping) if counts.rows and not p else "",
            y=f"Percentage of {counts.event}",
        ),
    ]
    entries: list[str] = []
    for (low, high), phrase in zip(limits, counts.group_phrases, strict=True):
        formatter = make_percent_formatter(high - low)
        entry = f"{formatter(low)} to {formatter(high)}"
        entries.insert(0, entry if p else f"{entry} {phrase}")
    remark = " Two such intervals can overlap even when the difference is significant."
    if p:
        layers.insert(0, gg.geom_hline(yintercept=100 * p, linetype="dashed", color=INK))
        remark = f" The dashed line is at {format_percent(p)}, as in the null hypothesis."
    return ChartSpec(
        f"The percentage of {counts.event}, with a two-sided {format_percent(context.level)} "
        f"{method} confidence interval.{remark}",
        f"{'A point with an error bar' if p else 'Two points with error bars'}, spanning "
        f"{join_words(entries)}.",
        frame.assign(percent=100 * np.array(counts.shares), group=labels),
        gg.aes("group", "percent"),
        layers,
        height=1.3 + 0.5 * len(labels),
    )


@KIND.figure("null")
def _build_null_chart(test: ProportionTest, context: StepContext) -> ChartSpec:
    """The distribution of the count or of z, with the p-value shaded."""
    counts, side, p_value = test.counts, test.options.alternative, test["p_value"]
    if test.null is None:
        normal = make_distribution("normal")
        return build_null_chart(normal, "z", test["statistic"], side, p_value, context)
    event = counts.event if test.p else f"{counts.event} {counts.group_phrases[1]}"
    if counts.pairs:
        event = (
            f"pairs with the outcome only under {quote_level(list(counts.labels.values())[1])}, of "
            f"the {format_count(counts.discordant_count, 'pair')} whose outcomes differ"
        )
    return build_count_chart(test.null, round(test["statistic"]), event, side, p_value, context)
