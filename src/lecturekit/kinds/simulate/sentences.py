"""The sentences and notes of `simulate`."""

from collections.abc import Iterator

from lecturekit.inference.resampling.populations import WEIGHTED_SCHEMES
from lecturekit.kinds.simulate.compute import GeneratedColumn, GeneratedData, Sample, Simulation
from lecturekit.kinds.simulate.options import KIND
from lecturekit.results.numbers import Count, format_percent
from lecturekit.results.words import format_count, join_words


@KIND.title
def _get_title(simulation: Simulation) -> str:
    return "One sample" if isinstance(simulation, Sample) else "Simulated data"


@KIND.sentence("interpretation")
def _describe_simulation(simulation: Simulation) -> str:
    """How the data were made."""
    sentences = [_describe_size(simulation)]
    if isinstance(simulation, GeneratedData):
        sentences += [
            f"The value of {simulation.dataset[name].label} is {describe_column(column)}."
            for name, column in simulation.columns.items()
        ]
    return " ".join(filter(None, sentences))


@KIND.sentence("size")
def _describe_size(simulation: Simulation) -> str:
    """The same in one sentence."""
    about = simulation.dataset.about
    if isinstance(simulation, GeneratedData):
        variables = format_count(len(simulation.columns), "variable")
        return f"We made up {about.format_count(about.n)}, with {variables}."
    sampler = simulation.sampler
    return (
        f"From the {sampler.rows.description} we drew a sample of {Count(about.n)}, "
        f"{sampler.description}."
    )


def describe_column(column: GeneratedColumn) -> str:
    """Return how `column` was generated, as a phrase that follows "is"."""
    spec, distribution = column.spec, column.distribution
    levels = [f"“{level}”" for level in spec.levels or []]
    if spec.formula:
        phrase = f"computed as {column.expressions['formula'].describe()}"
    elif distribution and column.varies:
        parameters = join_words(f"{k} = {e.describe()}" for k, e in column.expressions.items())
        phrase = f"drawn from the {distribution.family.display_name} distribution with {parameters}"
    elif distribution:
        phrase = f"drawn from the {distribution.description}"
    elif spec.probabilities is None:
        return f"{join_words(levels, 'or')}, with equal chances"
    else:
        pairs = zip(levels, map(format_percent, spec.probabilities), strict=True)
        return f"{join_words((f'{level} ({p})' for level, p in pairs), 'or')}, at random"
    if levels:
        return f"{phrase}; a success is {levels[1]}"
    return phrase if spec.decimals is None else f"{phrase}, then rounded"


@KIND.notes
def _iterate_conventions(data: GeneratedData) -> Iterator[str]:
    for column in data.columns.values():
        if column.distribution and column.distribution.family.convention:
            yield column.distribution.family.convention


@KIND.notes
def _iterate_bias_notes(sample: Sample) -> Iterator[str]:
    if sample.sampler.scheme in WEIGHTED_SCHEMES:
        yield (
            f"This sample favours {sample.dataset.about.rows} with high values of "
            f"{sample.sampler.label}. Estimates of anything related to that are biased, "
            "however large the sample is."
        )
