"""The tables of `permutation`."""

from functools import partial

import pandas as pd

from lecturekit.kinds.permutation.compute import PermutationResult
from lecturekit.kinds.permutation.options import KIND
from lecturekit.results.metadata import Variable
from lecturekit.results.numbers import Count, format_column, format_p_value
from lecturekit.runtime.tables import ColumnFormat, TableSpec

_LISTED_ROW_COUNT = 6


@KIND.table("test")
def _build_test_table(result: PermutationResult) -> TableSpec:
    """The count of extreme shuffles and the p-value."""
    focal, subject = result.focal, result.focal.quantity.phrase
    frame = pd.DataFrame(
        {
            "term": test.quantity.key,
            "estimate": test.estimate,
            "statistic": test.observed,
            "extremes": test.extreme_count,
            "reps": test.reps,
            "p_value": test.p_value,
        }
        for test in result.tests.values()
    )
    formats: dict[str, str | ColumnFormat] = {}
    if len(frame) > 1:
        subject = "each coefficient but the intercept"
        labels = {quantity.key: quantity.label for quantity in result.target.quantities}
        formats["term"] = ColumnFormat("Term", labels)
    formats["estimate"] = "Estimate"
    if focal.pivot:
        formats["statistic"] = {"t": "t", "score": "Score z"}[focal.pivot]
    formats |= {"extremes": "Extreme shuffles", "reps": "Shuffles"}
    formats["p_value"] = ColumnFormat("p-value", partial(format_p_value, alpha=result.alpha))
    footnote = "p = (extreme shuffles + 1) / (shuffles + 1)."
    if focal.alternative == "two-sided":
        footnote += " Extreme means at least as far from 0; some software doubles the smaller tail."
    if len(frame) == 1 and (unit := focal.quantity.scale.full_unit):
        formats["estimate"] = f"Estimate ({unit})"
    caption = f"A permutation test of {subject}, from {Count(focal.reps)} shuffles."
    return TableSpec(caption, frame, formats, footnote)


@KIND.table("shuffle")
def _build_shuffle_table(result: PermutationResult) -> TableSpec | None:
    """With `stages`, the first rows of one shuffle, if the data set is shared."""
    if (stages := result.stages) is None:
        return None
    pair, permuted = stages.pair, stages.permuted_variable
    frame = pd.DataFrame({"x": pair.x, "y": pair.y, "shuffled": stages.first_permutation})
    frame = frame.head(_LISTED_ROW_COUNT)
    return TableSpec(
        f"The first {result.rows.about.format_count(len(frame))}, before and after one "
        f"shuffle of {permuted.label}.",
        frame,
        {
            "x": _make_column_format(pair.predictor, frame["x"]),
            "y": _make_column_format(pair.response, frame["y"]),
            "shuffled": _make_column_format(permuted, frame["shuffled"], ", shuffled"),
        },
        private=True,
    )


def _make_column_format(variable: Variable, values: pd.Series, suffix: str = "") -> ColumnFormat:
    heading = variable.heading + suffix
    if len(variable.levels) == 2 and values.isin((0, 1)).all():
        return ColumnFormat(heading, dict(enumerate(variable.levels.values())))
    texts = format_column(values, decimals=3)
    if not variable.unit.grouped:
        texts = [text.replace(",", "") for text in texts]
    return ColumnFormat(heading, texts=texts)
