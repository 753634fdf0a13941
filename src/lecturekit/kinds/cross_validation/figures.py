"""Training against test error, and ROC curves."""

import pandas as pd

from lecturekit.charts.spec import GREY, ChartSpec, gg, make_palette, needs_flip
from lecturekit.kinds.cross_validation.compute import CrossValidation
from lecturekit.kinds.cross_validation.options import KIND
from lecturekit.kinds.cross_validation.tables import build_score_frame
from lecturekit.results.numbers import make_number
from lecturekit.results.quantities import Scale
from lecturekit.results.words import capitalize_sentence, join_words
from lecturekit.runtime.context import StepContext
from lecturekit.stats.models.validation import compute_roc_curve

_SERIES = {"training_rmse": "Rows used in fitting", "rmse": "Unseen rows"}
_LINE_TYPES = ["solid", "dashed", "dotted", "dashdot"]
# Beyond this ratio, the largest error would hide the differences between the others.
_MAX_LINEAR_AXIS_RATIO = 8


@KIND.figure("errors")
def _build_error_chart(result: CrossValidation, context: StepContext) -> ChartSpec:
    """Training against test error."""
    scores, response = build_score_frame(result), result.model.response
    errors = scores.rename(columns=_SERIES).melt("model", list(_SERIES.values()), "rows")
    low, high = errors["value"].min(), errors["value"].max()
    is_logarithmic = bool(low > 0 and high > _MAX_LINEAR_AXIS_RATIO * low)
    ticks = [
        str(degree) if result.is_polynomial else capitalize_sentence(each.name)
        for degree, each in enumerate(result.candidates, 1)
    ]
    unit = response.unit.of_difference.name
    parts = [
        gg.geom_point(size=3),
        gg.scale_x_discrete(limits=list(scores["model"]), labels=ticks),
        gg.scale_color_manual(values=make_palette(context.colours, 2)),
        gg.labs(
            x="Degree of the polynomial" * result.is_polynomial,
            y="RMSE" + (f" ({unit})" if unit else ""),
            **dict.fromkeys(("color", "shape", "linetype"), ""),
        ),
        gg.theme(legend_position="top"),
    ]
    if len(ticks) > 1:
        parts.append(gg.geom_line(gg.aes(group="rows", linetype="rows"), size=0.8))
    if is_logarithmic:
        parts.append(gg.scale_y_log10())
    if needs_flip(ticks):
        parts.append(gg.coord_flip())
    scale = Scale(response.unit.of_difference)
    training, test = (
        f"runs from {scale.format_limits(scores[key].min(), scores[key].max())}"
        if len(scores) > 1
        else f"is {scale.format_value(scores[key].iloc[0])}"
        for key in _SERIES
    )
    lowest = f", and is lowest for {result.best.name}" * (len(scores) > 1)
    return ChartSpec(
        "Root mean squared error on the rows used in fitting and on unseen rows."
        + " The axis is logarithmic." * is_logarithmic,
        f"Two dots for each model. The error on the rows used in fitting {training}. On unseen "
        f"rows it {test}{lowest}.",
        errors,
        gg.aes("model", "value", color="rows", shape="rows"),
        parts,
        plot_type="Dot plot of training and test errors",
    )


@KIND.figure("roc")
def _build_roc_chart(result: CrossValidation, context: StepContext) -> ChartSpec | None:
    """With two outcomes, each model's ROC curve."""
    if not result.model.event:
        return None
    observed, curves, labels = result.observed, [], []
    areas = [make_number(each.scores["auc"], 3) for each in result.candidates]
    for candidate, area in zip(result.candidates, areas, strict=True):
        labels.append(f"{capitalize_sentence(candidate.name)} ({area})")
        curve = compute_roc_curve(observed, candidate.test_predictions)
        curves.append(curve.assign(model=labels[-1]))
    line_types = [_LINE_TYPES[index % len(_LINE_TYPES)] for index in range(len(labels))]
    return ChartSpec(
        "ROC curves on unseen rows, with the area under each in brackets. Guessing gives the "
        "diagonal.",
        f"A curve for each model rises from the bottom left corner to the top right, over an area "
        f"of {join_words(areas)}.",
        pd.concat(curves, ignore_index=True),
        gg.aes("false", "true", color="model", linetype="model"),
        [
            gg.geom_abline(intercept=0, slope=1, color=GREY, size=0.4),
            gg.geom_path(size=1),
            gg.scale_color_manual(values=make_palette(context.colours, len(labels)), limits=labels),
            gg.scale_linetype_manual(values=line_types, limits=labels),
            gg.coord_fixed(),
            gg.labs(x="False positive rate", y="True positive rate", color="", linetype=""),
        ],
        plot_type="ROC curves",
    )
