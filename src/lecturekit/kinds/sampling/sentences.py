"""The sentences and notes of `sampling`."""

from collections.abc import Iterator

from lecturekit.inference.intervals import abbreviate_scale, make_difference_scale
from lecturekit.inference.resampling.populations import SCHEME_LABELS
from lecturekit.inference.resampling.shapes import describe_shape_name
from lecturekit.kinds.sampling.compute import Case, Population, SamplingStudy
from lecturekit.kinds.sampling.options import KIND
from lecturekit.results.numbers import Count, format_percent, make_number
from lecturekit.results.quantities import Scale
from lecturekit.results.words import join_words

_METHOD_LABELS = {"wald": "Wald", "wilson": "Wilson", "percentile": "bootstrap percentile"}


def describe_source(population: Population) -> str:
    """Return the population as a noun phrase."""
    if population.distribution:
        return f"the {population.distribution.description}"
    assert population.rows is not None
    return f"all {population.rows.description}"


def describe_method(study: SamplingStudy) -> str:
    """Return the level and method of the intervals: `95% Wald`."""
    return f"{format_percent(study.level)} {_METHOD_LABELS.get(study.method or '', study.method)}"


def format_case_label(case: Case, study: SamplingStudy, *, capitalize: bool = False) -> str:
    """Return the size of `case`, after its scheme if there are several."""
    size = f"n {'≈' if case.design.scheme == 'cluster' else '='} {Count(case.design.n)}"
    if not study.has_several_schemes:
        return size
    scheme = SCHEME_LABELS[case.design.scheme]
    return f"{scheme.capitalize() if capitalize else scheme}, {size}"


def join_by_case(study: SamplingStudy, values: list[object]) -> str:
    """Return a list of one value for each case, labelled if there are several."""
    return join_words(
        f"{value} ({format_case_label(case, study)})" if len(values) > 1 else f"{value}"
        for value, case in zip(values, study.cases, strict=True)
    )


def _format_size(case: Case) -> str:
    return f"{'about ' * (case.design.scheme == 'cluster')}{Count(case.design.n)}"


@KIND.title
def _get_title(study: SamplingStudy) -> str:
    return f"The sampling distribution of the {study.population.quantity}"


@KIND.sentence("interpretation")
def _describe_study(study: SamplingStudy) -> str:
    """The population, what was drawn, and how the estimates behave."""
    return (
        f"{_describe_population(study)} {_describe_procedure(study)} {_describe_estimates(study)}"
    )


@KIND.sentence("finding")
def _describe_finding(study: SamplingStudy) -> str:
    """The standard error at the largest size, in one sentence."""
    population, case = study.population, study.main_case
    if _lacks_variance(population):
        return (
            f"The sample {population.noun} of {describe_source(population)} has no standard error."
        )
    scheme = f", drawn {sampler.description}" if (sampler := case.design.sampler) else ""
    return (
        f"In samples of {_format_size(case)} from {describe_source(population)}{scheme}, the "
        f"{population.quantity} has a standard error of "
        f"{population.format_difference(case.std_error)}."
    )


@KIND.sentence("caveat")
def _describe_caveat(study: SamplingStudy) -> str:
    """Any bias or short coverage at that size; otherwise empty."""
    case = study.main_case
    if case.is_biased and case.bias and not _lacks_variance(study.population):
        side = "high" if case.bias > 0 else "low"
        return f"The sample {study.population.noun} is too {side} on average."
    if study.method and case.is_undercovering(study.level):
        return (
            f"Only {format_percent(case.coverage)} of the {describe_method(study)} intervals "
            "contain the population's value."
        )
    return ""


def _lacks_variance(population: Population) -> bool:
    return population.sd is None and population.statistic in ("mean", "sd", "variance")


@KIND.sentence("quantity")
def _describe_quantity(study: SamplingStudy) -> str:
    """What is estimated, as a noun phrase."""
    return f"the {study.population.quantity}"


@KIND.sentence("population")
def _describe_population(study: SamplingStudy) -> str:
    """The population and its parameter."""
    population = study.population
    opening = f"The population is {describe_source(population)}"
    if population.parameter is None:
        return f"{opening}, which has no finite {population.noun}."
    parameter = population.format_value(population.parameter)
    return f"{opening}, in which the {population.quantity} is {parameter}."


@KIND.sentence("procedure")
def _describe_procedure(study: SamplingStudy) -> str:
    """What was drawn."""
    reps, noun, sampler = Count(study.reps), study.population.noun, study.main_case.design.sampler
    if study.has_several_schemes:
        return f"We drew {reps} samples in each way, and found the {noun} of each."
    sizes = join_words(map(_format_size, study.cases))
    sizes = f"each of the sizes {sizes}" if len(study.cases) > 1 else f"size {sizes}"
    scheme = f", {sampler.description}," if sampler else ""
    return f"We drew {reps} samples of {sizes}{scheme} and found the {noun} of each."


@KIND.sentence("result")
def _describe_estimates(study: SamplingStudy) -> str:
    """The bias and standard error."""
    population, first, last = study.population, study.cases[0], study.cases[-1]
    if _lacks_variance(population):
        return (
            "The population's variance is not finite, so a few huge values rule the average and "
            "the spread of the estimates, and the central limit theorem does not apply."
        )
    sentences = [_describe_case(case, study) for case in study.largest_cases.values()]
    if first is not last and not study.has_several_schemes:
        std_error = _format_later_difference(population, first.std_error)
        sentences.append(f"In samples of {_format_size(first)} the standard error is {std_error}.")
        if study.follows_root_n:
            sentences.append("It falls roughly as one over the square root of the sample size.")
    return " ".join(sentences)


def _format_later_difference(population: Population, value: float) -> str:
    """Return `value` for a passage in which an earlier number has the unit."""
    return str(make_difference_scale(abbreviate_scale(Scale(population.unit))).format_value(value))


def _describe_case(case: Case, study: SamplingStudy) -> str:
    population, sampler = study.population, case.design.sampler
    scheme = f" drawn {sampler.description}" if sampler and study.has_several_schemes else ""
    sentence = (
        f"In samples of {_format_size(case)}{scheme}, the estimates average "
        f"{population.format_value(case.mean)}, with a standard error of "
        f"{_format_later_difference(population, case.std_error)}."
    )
    if case.bias is None:
        return sentence
    if case.is_biased:
        side = "high" if case.bias > 0 else "low"
        amount = _format_later_difference(population, abs(case.bias))
        return f"{sentence} They are biased: too {side} by {amount} on average."
    if case.is_unbiased_in_theory:
        return (
            f"{sentence} They are unbiased: the average is off only by the luck of the simulation."
        )
    return f"{sentence} No bias stands out against that spread."


@KIND.sentence("shape")
def _describe_shapes(study: SamplingStudy) -> str:
    """The shape of the sampling distribution."""
    first, last, sampler = study.cases[0], study.main_case, study.main_case.design.sampler
    first_shape, last_shape = _describe_shape(first), _describe_shape(last)
    scheme = f" drawn {sampler.description}" if sampler and study.has_several_schemes else ""
    opening = (
        f"With samples of {_format_size(first)}{scheme}, the sampling distribution is {first_shape}"
    )
    if first is last:
        return f"{opening}."
    samples = f"with samples of {_format_size(last)}"
    if first_shape == last_shape:
        return f"{opening}, as it is {samples}."
    is_still_skewed = first.shape_name == last.shape_name == "skewed"
    if is_still_skewed and 0 < last.skewness / first.skewness < 0.7:
        return f"{opening}; {samples}, it is still {last_shape}, but less so."
    return f"{opening}; {samples}, it is {last_shape}."


def _describe_shape(case: Case) -> str:
    population, name = case.design.population, case.shape_name
    # The sign of the skewness is then an accident of the largest draw.
    if population.sd is None and population.statistic == "mean":
        return "stretched by a few huge values"
    detail = f" (skewness {make_number(case.skewness, 1)})" * (name == "skewed")
    return describe_shape_name(name, case.skewness) + detail


@KIND.sentence("intervals")
def _describe_coverage(study: SamplingStudy) -> str | None:
    """With `method`, how often the intervals contain the parameter."""
    if not study.method:
        return None
    cases, level = study.cases, format_percent(study.level)
    labels = [format_case_label(c, study) for c in cases if c.is_undercovering(study.level)]
    if all(case.coverage >= study.level for case in cases):
        verdict = f"That meets the stated {level}."
    elif labels:
        subset = f" ({'; '.join(labels)})" if len(labels) < len(cases) else ""
        verdict = f"That falls short of the stated {level}{subset}."
    else:
        verdict = f"That is no further below {level} than the luck of the simulation explains."
    shares = join_by_case(study, [format_percent(case.coverage) for case in cases])
    return (
        f"Each sample gave a {describe_method(study)} interval. Of the {Count(study.reps)} "
        f"intervals, {shares} contain the population's {study.population.noun}. {verdict}"
    )


@KIND.sentence("running")
def _describe_first_run(study: SamplingStudy) -> str | None:
    """With `running`, where the first run ends."""
    if not study.runs:
        return None
    population, run = study.population, study.runs[0]
    opening = (
        f"After {Count(len(run))} draws, the {population.quantity} in the first run is "
        f"{population.format_value(float(run.mean()))}"
    )
    if population.parameter is None:
        return f"{opening}. With no population mean to settle on, it never stops jumping."
    return f"{opening}, against {population.format_value(population.parameter)} in the population."


@KIND.notes
def _iterate_notes(study: SamplingStudy) -> Iterator[str]:
    distribution, rows = study.population.distribution, study.population.rows
    if distribution and distribution.family.convention:
        yield distribution.family.convention
    case = study.largest_cases.get("simple")
    if study.method and rows and case and case.design.n > rows.n / 10:
        yield (
            f"A sample of {Count(case.design.n)} is more than a tenth of this population. The "
            "intervals would be narrower if they allowed for that."
        )
