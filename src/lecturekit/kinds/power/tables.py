"""The tables of `power`."""

import pandas as pd

from lecturekit.kinds.power.compute import PowerAnalysis
from lecturekit.kinds.power.options import KIND
from lecturekit.kinds.power.sentences import (
    SIZE_LABELS,
    describe_effect,
    describe_method,
    describe_size,
)
from lecturekit.prose.probabilities import format_proportion
from lecturekit.runtime.tables import ColumnFormat, TableSpec


@KIND.table("errors")
def _build_errors_table(analysis: PowerAnalysis) -> TableSpec:
    """The probability of each decision under each truth."""
    columns = {
        "truth": ["No effect", "The stated effect"],
        "error": ["Type I: rejecting", "Type II: not rejecting"],
        "rejected": [analysis.alpha, analysis.power],
        "not_rejected": [1 - analysis.alpha, 1 - analysis.power],
    }
    return TableSpec(
        f"The probability of each outcome of the test, with {describe_size(analysis)}.",
        pd.DataFrame(columns),
        {
            "truth": "Truth",
            "not_rejected": ColumnFormat("Null hypothesis not rejected", format_proportion),
            "rejected": ColumnFormat("Null hypothesis rejected", format_proportion),
            "error": "The possible error",
        },
    )


@KIND.table("sizes")
def _build_sizes_table(analysis: PowerAnalysis) -> TableSpec:
    """The power at smaller and larger sizes."""
    return TableSpec(
        f"Power at other sample sizes, for an effect of {describe_effect(analysis)}.",
        analysis.tabulate_power(analysis.table_sizes),
        {"n": SIZE_LABELS[analysis.test], "power": ColumnFormat("Power", format_proportion)},
        footnote=describe_method(analysis),
    )
