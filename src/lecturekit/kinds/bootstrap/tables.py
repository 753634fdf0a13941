"""The tables of `bootstrap`."""

from functools import partial

import numpy as np
import pandas as pd

from lecturekit.inference.intervals import describe_unit
from lecturekit.kinds.bootstrap.compute import Bootstrap, BootstrapDistribution
from lecturekit.kinds.bootstrap.options import KIND, METHOD_LABELS
from lecturekit.results.numbers import (
    Count,
    count_decimals,
    format_fixed,
    format_percent,
    format_rounded,
)
from lecturekit.results.words import capitalize_sentence, join_words
from lecturekit.runtime.tables import ColumnFormat, TableSpec

_NUMBER_HEADINGS = {
    "estimate": "Estimate",
    "std_error": "Std. error",
    "conf_low": "Lower limit",
    "conf_high": "Upper limit",
}


@KIND.table("intervals")
def _build_focal_table(bootstrap: Bootstrap) -> TableSpec:
    """The interval by each method."""
    return _build_interval_table(bootstrap, [bootstrap.focal])


@KIND.table("coefficients")
def _build_coefficient_table(bootstrap: Bootstrap) -> TableSpec | None:
    """The same for every coefficient of a model."""
    if bootstrap.target.model is None:
        return None
    return _build_interval_table(bootstrap, bootstrap.distributions)


@KIND.table("resamples")
def _build_resample_table(bootstrap: Bootstrap) -> TableSpec | None:
    """With `stages`, the first few resamples."""
    if not (resamples := bootstrap.first_resamples):
        return None
    target, row_noun = bootstrap.target, bootstrap.rows.about.rows
    frame = pd.DataFrame(
        {
            "resample": range(1, len(resamples) + 1),
            "n": [len(indices) for indices in resamples],
            "different": [len(np.unique(indices)) for indices in resamples],
            "estimate": bootstrap.replicates[: len(resamples), target.focal_index],
        }
    )
    formatter = partial(_format_estimate, std_error=bootstrap.focal.std_error or 0)
    return TableSpec(
        f"The first {len(resamples)} resamples, which can repeat some {row_noun} and miss others.",
        frame,
        {
            "resample": "Resample",
            "n": "Draws" if target.clusters is None else capitalize_sentence(row_noun),
            # The sample may itself repeat a member of the population.
            "different": "Different rows",
            "estimate": ColumnFormat(target.heading, formatter),
        },
    )


def _format_estimate(value: float, std_error: float) -> str:
    if not 1e-6 < std_error < 1e12:
        return format_rounded(value, within=std_error)
    return format_fixed(value, 0 if std_error >= 1000 else max(2, count_decimals(std_error)))


def _build_interval_table(
    bootstrap: Bootstrap, distributions: list[BootstrapDistribution]
) -> TableSpec:
    records = [
        (each.quantity.key, method, each.estimate, each.std_error, *limits)
        for each in distributions
        for method, limits in each.limits.items()
    ]
    frame = pd.DataFrame(records, columns=["term", "method", *_NUMBER_HEADINGS])
    level, methods = format_percent(bootstrap.level), list(frame["method"].unique())
    formats: dict[str, str | ColumnFormat] = {}
    caption = f"Bootstrap {level} intervals for {bootstrap.focal.quantity.phrase}"
    if len(distributions) > 1:
        labels = {each.quantity.key: each.quantity.label for each in distributions}
        formats["term"] = ColumnFormat("Term", labels)
        name = f"{METHOD_LABELS[methods[0]]} intervals" if len(methods) == 1 else "intervals"
        caption = f"The coefficients, with bootstrap standard errors and {level} {name}"
    if len(distributions) == 1 or len(methods) > 1:
        labels = {method: capitalize_sentence(label) for method, label in METHOD_LABELS.items()}
        formats["method"] = ColumnFormat("Method", labels | {"se": "Standard error"})
    for key, heading in _NUMBER_HEADINGS.items():
        # Each row's standard error sets its number of digits.
        texts = list(map(_format_estimate, frame[key], frame["std_error"], strict=True))
        formats[key] = ColumnFormat(heading, texts=texts)
    footnotes = [describe_unit(distributions[0].quantity.scale)] if len(distributions) == 1 else []
    if "se" in methods:
        footnotes.append(
            "The standard-error interval is centred on the estimate, with no shift for bias."
        )
    if omitted := [f"“{each.quantity.label}”" for each in distributions if not each.limits]:
        footnotes.append(f"Too few resamples give an estimate for {join_words(omitted)}.")
    caption += f", from {Count(bootstrap.reps)} resamples."
    return TableSpec(caption, frame, formats, " ".join(filter(None, footnotes)))
