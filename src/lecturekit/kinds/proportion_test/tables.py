"""The tables of `proportion_test`."""

import pandas as pd

from lecturekit.inference.comparisons.hypotheses import (
    build_result_table,
    format_table_percent,
    make_percent_formatter,
)
from lecturekit.kinds.proportion_test.compute import ProportionTest
from lecturekit.kinds.proportion_test.options import KIND
from lecturekit.kinds.proportion_test.sentences import get_method_name
from lecturekit.results.quantities import Scale
from lecturekit.results.words import capitalize_sentence
from lecturekit.runtime.context import StepContext
from lecturekit.runtime.tables import ColumnFormat, TableSpec


@KIND.table("groups")
def _build_groups_table(test: ProportionTest) -> TableSpec:
    """The counts and proportions."""
    counts = test.counts
    columns = {"successes": counts.successes, "trials": counts.trials, "share": counts.shares}
    group_format = ColumnFormat(capitalize_sentence(counts.grouping), counts.labels)
    return TableSpec(
        f"The number of {counts.event}.",
        pd.DataFrame({"group": list(counts.labels), **columns}),
        {
            **({} if test.p else {"group": group_format}),
            "successes": "Count",
            "trials": "Out of",
            "share": ColumnFormat("Proportion", format_table_percent),
        },
    )


@KIND.table("test")
def _build_test_table(test: ProportionTest, context: StepContext) -> TableSpec:
    """The test."""
    heading = "Proportion" if test.p else "Difference (percentage points)"
    width = test["conf_high"] - test["conf_low"]
    formatter = make_percent_formatter(width) if test.p else Scale(factor=100).format_value
    formats: dict[str, str | ColumnFormat] = {"estimate": ColumnFormat(heading, formatter)}
    notes = [] if test.p else [f"The difference is {test.counts.contrast}."]
    if not test.is_exact:
        formats["statistic"] = "z"
        notes.append(
            "z has a continuity correction, as in R by default."
            if test.options.correction
            else "z has no continuity correction, which R applies by default; R reports z²."
        )
    elif test.options.alternative == "two-sided":
        notes.append(
            "The p-value adds up every count that is no more probable than the one observed."
        )
    notes.append(f"The limits are those of the {test.interval_name} interval.")
    return build_result_table(
        get_method_name(test),
        test.table,
        formats,
        context,
        side=test.options.alternative,
        limits=ColumnFormat("", formatter),
        footnote=" ".join(notes),
    )
