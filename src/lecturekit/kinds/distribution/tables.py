"""The table of `distribution`."""

from lecturekit.kinds.distribution.compute import DistributionSet
from lecturekit.kinds.distribution.options import KIND
from lecturekit.kinds.distribution.sentences import describe_range
from lecturekit.kinds.distribution.values import format_shaded_probability
from lecturekit.runtime.tables import ColumnFormat, TableSpec


@KIND.table("summary", listing="step")
def _build_summary_table(result: DistributionSet) -> TableSpec:
    """Each distribution's mean, variance and shaded probability."""
    frame, footnote = result.moments, ""
    if frame["variance"].isna().any():
        footnote = "A dash marks a moment that is infinite or undefined."
    headings = {"distribution": "Distribution", "mean": "Mean", "variance": "Variance", "sd": "SD"}
    shaded = [(m.shading, m.distribution.discrete) for m in result.members if m.shading]
    if not shaded:
        return TableSpec("Centre and spread.", frame, headings | {"median": "Median"}, footnote)
    texts = [str(format_shaded_probability(shading)) for shading, _ in shaded]
    return TableSpec(
        "Centre and spread, and the probability of the shaded range.",
        frame.assign(
            probability=[shading.probability for shading, _ in shaded],
            shaded=[describe_range(shading, discrete=discrete) for shading, discrete in shaded],
        ),
        {**headings, "shaded": "Range", "probability": ColumnFormat("Probability", texts=texts)},
        footnote,
    )
