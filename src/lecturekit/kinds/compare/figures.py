"""Confidence intervals on one axis."""

from lecturekit.charts.spec import GREY, ChartSpec, gg
from lecturekit.kinds.compare import sentences
from lecturekit.kinds.compare.intervals import IntervalComparison
from lecturekit.kinds.compare.options import KIND
from lecturekit.kinds.compare.tables import build_interval_frame
from lecturekit.results.numbers import make_number
from lecturekit.results.words import capitalize_sentence
from lecturekit.runtime.context import StepContext


@KIND.figure("intervals")
def _build_interval_chart(result: IntervalComparison, context: StepContext) -> ChartSpec:
    """The intervals on one axis."""
    frame, reference, entries = build_interval_frame(result), result.reference, result.entries[::-1]
    low, high, null = frame["conf_low"].min(), frame["conf_high"].max(), reference.null
    null_layers, remark = [], ""
    # A line far from every interval would take up most of the axis.
    if null is not None and low - (high - low) <= null <= high + (high - low):
        null_layers.append(gg.geom_hline(yintercept=null, color=GREY, linetype="dashed"))
        remark = f" The dashed line is at {make_number(null)}."
    unit = f" ({reference.scale.full_unit})" if reference.scale.full_unit else ""
    subject = capitalize_sentence(sentences.describe_subject(result))
    return ChartSpec(
        f"{subject}. Dots mark the estimates.{remark}",
        "A horizontal bar for each interval. Together they reach from "
        f"{reference.scale.format_limits(low, high)}. "
        f"{'They overlap' if result.overlap else 'They do not all overlap'}.",
        frame,
        gg.aes("method", "estimate", ymin="conf_low", ymax="conf_high"),
        [
            *null_layers,
            gg.geom_errorbar(color=context.colours.primary, size=1.1, width=0.2),
            gg.geom_point(color=context.colours.primary, size=3.5),
            gg.scale_x_discrete(
                limits=[entry.name for entry in entries],
                labels=[sentences.make_interval_heading(entry) for entry in entries],
            ),
            gg.coord_flip(),
            gg.labs(x="", y=f"Estimate{unit}"),
        ],
        height=1.1 + 0.5 * len(entries),
    )
