"""The values of `sampling`."""

from dataclasses import dataclass, field

from lecturekit.inference.resampling.shapes import SHAPE_DOC
from lecturekit.kinds.framework.values import ABSENT, Absent
from lecturekit.kinds.sampling.compute import Case, SamplingStudy
from lecturekit.kinds.sampling.options import KIND
from lecturekit.results.numbers import Number, format_percent, make_number


@dataclass(frozen=True)
class CaseValues:
    """The values of one scheme and size."""

    n: int = field(doc="The sample size.")
    scheme: str = field(doc="How the samples were drawn.")
    mean: Number = field(doc="The average of the estimates.")
    bias: Number | None = field(doc="That average minus the parameter.")
    std_error: Number = field(doc="The standard deviation of the estimates.")
    theoretical_std_error: Number | None = field(
        doc="The same by formula, for a mean or proportion of random draws."
    )
    rmse: Number | None = field(doc="The root mean squared error of the estimates.")
    skewness: Number = field(doc="The skewness of the estimates.")
    biased: bool = field(
        doc="Whether the bias is clear, and at least a tenth of the standard error."
    )
    shape_name: str = field(doc=SHAPE_DOC)
    near_normal: bool = field(doc="Whether that is `normal`.")
    coverage: Number | Absent = field(
        doc="With `method`, the share of intervals that contain the parameter."
    )
    falls_short: bool | Absent = field(doc="Whether that is clearly below the confidence level.")
    drawn: int | Absent = field(doc="How many intervals the figure shows.")
    missed: int | Absent = field(doc="How many of those miss the parameter.")


@dataclass(frozen=True)
class StudyValues:
    """The values of the whole step."""

    parameter: Number | None = field(
        doc="The statistic in the population; none if it is not finite."
    )
    population_n: int | Absent = field(doc="The size of the population, if it is a data set.")
    reps: int = field(doc="The number of samples of each size.")
    level: Number = field(doc="The confidence level.")
    final: Number | Absent = field(doc="With `running`, where the first run ends.")
    cases: list[CaseValues] = field(doc="The same values for each scheme and size in turn.")
    schemes: dict[str, CaseValues] = field(doc="The same values for each scheme's largest size.")


@KIND.values
def _build_main_case_values(study: SamplingStudy) -> CaseValues:
    return _build_case_values(study.main_case, study)


@KIND.values
def _build_study_values(study: SamplingStudy) -> StudyValues:
    population, parameter = study.population, study.population.parameter
    return StudyValues(
        parameter=None if parameter is None else population.format_value(parameter),
        population_n=population.rows.n if population.rows else ABSENT,
        reps=study.reps,
        level=format_percent(study.level),
        final=population.format_value(float(study.runs[0].mean())) if study.runs else ABSENT,
        cases=[_build_case_values(case, study) for case in study.cases],
        schemes={key: _build_case_values(case, study) for key, case in study.largest_cases.items()},
    )


def _build_case_values(case: Case, study: SamplingStudy) -> CaseValues:
    bias, theoretical_std_error, rmse = (
        None if value is None else study.population.format_difference(value)
        for value in (case.bias, case.design.theoretical_std_error, case.rmse)
    )
    return CaseValues(
        n=case.design.n,
        scheme=case.design.scheme,
        mean=study.population.format_value(case.mean),
        bias=bias,
        std_error=study.population.format_difference(case.std_error),
        theoretical_std_error=theoretical_std_error,
        rmse=rmse,
        skewness=make_number(case.skewness, 2),
        biased=case.is_biased,
        shape_name=case.shape_name,
        near_normal=case.shape_name == "normal",
        coverage=format_percent(case.coverage) if study.method else ABSENT,
        falls_short=case.is_undercovering(study.level) if study.method else ABSENT,
        drawn=study.drawn_interval_count if study.method else ABSENT,
        missed=case.drawn_miss_count if study.method else ABSENT,
    )
