"""The table of `sampling`."""

from functools import partial

import pandas as pd

from lecturekit.inference.resampling.populations import SCHEME_LABELS
from lecturekit.kinds.sampling.compute import SamplingStudy
from lecturekit.kinds.sampling.options import KIND
from lecturekit.results.numbers import Count, count_decimals, format_fixed, format_percent
from lecturekit.runtime.tables import ColumnFormat, TableSpec


@KIND.table("summary", listing="step")
def _build_summary_table(study: SamplingStudy) -> TableSpec:
    """Bias, standard error and any coverage, for each scheme and size."""
    population = study.population
    frame = pd.DataFrame(
        {"scheme": c.design.scheme, "n": c.design.n, "mean": c.mean, "std_error": c.std_error}
        | ({} if c.bias is None else {"bias": c.bias, "rmse": c.rmse})
        | ({"coverage": c.coverage} if study.method else {})
        for c in study.cases
    )
    min_std_error = min(case.std_error for case in study.cases)
    decimals = count_decimals(min_std_error)
    formatter = partial(format_fixed, decimals=decimals) if min_std_error and decimals < 7 else None
    schemes = {scheme: label.capitalize() for scheme, label in SCHEME_LABELS.items()}
    formats = {
        **({"scheme": ColumnFormat("Sample", schemes)} if study.has_several_schemes else {}),
        "n": ColumnFormat("Size"),
        "mean": ColumnFormat("Average estimate", formatter),
        "bias": ColumnFormat("Bias", formatter),
        "std_error": ColumnFormat("Std. error", formatter),
        "rmse": ColumnFormat("Root MSE", formatter),
        "coverage": ColumnFormat("Coverage", format_percent),
    }
    caption, footnote = f"The {population.quantity} over {Count(study.reps)} samples.", ""
    if population.parameter is not None:
        caption += f" In the population it is {population.format_value(population.parameter)}."
        footnote = (
            "Bias is the average estimate minus the population's value. Even for an unbiased "
            "estimator, a simulation leaves it a little off 0. MSE is the mean squared error."
        )
    return TableSpec(caption, frame, {k: v for k, v in formats.items() if k in frame}, footnote)
