"""The likelihood of candidate success probabilities, and the maximum-likelihood estimate."""

import math
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from pydantic import Field

from lecturekit.charts.spec import INK, ChartSpec, gg
from lecturekit.errors import UserError
from lecturekit.inference.comparisons import problems
from lecturekit.inference.trials import Trials, TrialsOptions, check_trials, read_trials
from lecturekit.kinds.framework.kind import Kind
from lecturekit.prose.probabilities import (
    ProbabilityOrFraction,
    find_maxima,
    format_from_log,
    format_probability,
    make_probability_formatter,
)
from lecturekit.results import tex
from lecturekit.results.numbers import Count, Number, format_rounded
from lecturekit.results.step import Equation
from lecturekit.results.words import join_sentences, join_words
from lecturekit.runtime.context import StepContext
from lecturekit.runtime.tables import ColumnFormat, TableSpec
from lecturekit.spec.model import OneOrMore
from lecturekit.stats.distributions.families import format_parameter
from lecturekit.stats.likelihood import compute_likelihoods, compute_log_binomial_coefficient

# Below this maximum, axis labels would be powers of ten, so the relative likelihood is plotted.
_MIN_PLOTTED_LOG = math.log(1e-5)


class LikelihoodOptions(TrialsOptions):
    """The options of `likelihood`."""

    candidates: OneOrMore[ProbabilityOrFraction] = Field([0.5], min_length=1, max_length=25)
    """The success probabilities to compare. Fractions such as 2/3 will do."""


@dataclass(frozen=True)
class Likelihood:
    """The likelihood of some trials at each candidate, and at its maximum."""

    trials: Trials
    candidates: pd.DataFrame
    estimate: float
    max_log: float
    log_orderings: float
    best_indices: list[int] = field(doc="The candidates with the highest likelihood.")

    @property
    def logs(self) -> list[float]:
        """The log-likelihood of each candidate."""
        return self.candidates["log_likelihood"].tolist()

    @property
    def second_index(self) -> int | None:
        """The candidate after the first best one, unless its likelihood is 0."""
        logs, best_index = self.logs, self.best_indices[0]
        indices = [i for i, log in enumerate(logs) if i != best_index and log > -math.inf]
        return max(indices, key=logs.__getitem__, default=None)

    @property
    def is_plotted_relative(self) -> bool:
        """Whether the curve is divided by its maximum."""
        return self.max_log < _MIN_PLOTTED_LOG


@dataclass(frozen=True)
class CandidateValues:
    """The values of one candidate."""

    p: Number = field(doc="Each candidate, in the order given.")
    likelihood: Number = field(doc="The probability of the sequence.")
    count_probability: Number = field(doc="The probability of this many successes.")
    log_likelihood: float | None = field(doc="The natural logarithm of the likelihood.")
    relative: Number = field(doc="The likelihood as a share of the maximum.")


@dataclass(frozen=True)
class LikelihoodValues:
    """The values that templates can print."""

    n: int = field(doc="The number of trials.")
    successes: int = field(doc="The number of successes.")
    failures: int = field(doc="The number of failures.")
    is_coin: bool = field(doc="Whether a success is heads.")
    estimate: Number = field(doc="The maximum-likelihood estimate of the success probability.")
    max_likelihood: Number = field(doc="The likelihood at the estimate.")
    max_log_likelihood: float = field(doc="Its natural logarithm.")
    orderings: Count | Number = field(doc="The number of sequences with this many successes.")
    best: Number | None = field(
        doc="The candidate with the highest likelihood; none if all are impossible."
    )
    tied: bool = field(doc="Whether several candidates share the highest likelihood.")
    ratio: float | None = field(
        doc="The best candidate's likelihood over the next best's, if that is not 0."
    )
    candidates: list[CandidateValues]


KIND = Kind(
    "likelihood",
    LikelihoodOptions,
    summary="The likelihood of candidate success probabilities, its curve and its maximum.",
    section=("interpretation", "formula", "tables.candidates", "figures.curve"),
    example="""\
steps:
  coin:
    kind: likelihood
    sequence: HHTHHTHHHTHTH
    candidates: [0.5, 0.75, 0.85]
""",
)


@KIND.check
def _check_options(options: LikelihoodOptions, context: StepContext) -> None:
    check_trials(options)
    if len(set(options.candidates)) < len(options.candidates):
        raise UserError("A candidate is listed twice.", option="candidates")


@KIND.compute
def _compute_likelihood(options: LikelihoodOptions, context: StepContext) -> Likelihood:
    trials = read_trials(options, context)
    k, n = trials.successes, trials.trials
    candidates = compute_likelihoods(options.candidates, k, n)
    return Likelihood(
        trials,
        candidates,
        estimate=k / n,
        max_log=float(compute_likelihoods([k / n], k, n)["log_likelihood"][0]),
        log_orderings=compute_log_binomial_coefficient(k, n),
        best_indices=find_maxima(candidates["log_likelihood"].tolist()),
    )


def _format_estimate(result: Likelihood) -> Number:
    if result.estimate < 0.9999:
        return format_probability(result.estimate, exact=True)
    return Number(result.estimate, format_parameter(result.estimate))


def _format_orderings(result: Likelihood) -> Count | Number:
    if result.log_orderings < 30:
        return Count(math.comb(result.trials.trials, result.trials.successes))
    return format_from_log(result.log_orderings)


@KIND.title
def _get_title(result: Likelihood) -> str:
    return "Likelihood"


@KIND.values
def _build_values(result: Likelihood) -> LikelihoodValues:
    trials, logs, is_tied = result.trials, result.logs, len(result.best_indices) > 1
    candidates = [
        CandidateValues(
            p=Number(p, format_parameter(p)),
            likelihood=format_from_log(log),
            count_probability=format_from_log(log + result.log_orderings),
            log_likelihood=log if math.isfinite(log) else None,
            relative=format_from_log(log - result.max_log),
        )
        for p, log in zip(result.candidates["p"], logs, strict=True)
    ]
    ratio = None
    if (second_index := result.second_index) is not None:
        ratio = 1.0 if is_tied else format_from_log(max(logs) - logs[second_index])
    return LikelihoodValues(
        n=trials.trials,
        successes=trials.successes,
        failures=trials.trials - trials.successes,
        is_coin=trials.is_coin,
        estimate=_format_estimate(result),
        max_likelihood=format_from_log(result.max_log),
        max_log_likelihood=result.max_log,
        orderings=_format_orderings(result),
        best=candidates[result.best_indices[0]].p if max(logs) > -math.inf else None,
        tied=is_tied,
        ratio=ratio,
        candidates=candidates,
    )


@KIND.sentence("finding")
def _summarise_estimate(result: Likelihood) -> str:
    """The estimate, in sentences that stand alone."""
    trials = result.trials
    return join_sentences(
        trials.definition,
        f"From {trials.description}, the estimated probability of {trials.event} is "
        f"{_format_estimate(result)}.",
    )


@KIND.sentence("caveat")
def _report_problems(result: Likelihood, context: StepContext) -> str:
    """The worst problem with the result, or nothing."""
    found = []
    if result.estimate in (0, 1):
        found.append(
            problems.Problem(
                "An estimate of 0 or 1 does not show that either outcome is impossible.",
                "Only one of the two outcomes occurred, so the estimate lies at the end of its "
                "range. The other outcome may still be possible.",
            )
        )
    # A single candidate is not being preferred to another.
    if len(result.logs) > 1:
        found += problems.check_candidates(result.trials, max(result.logs))
    return problems.report_problems([*found, *problems.check_design(result.trials.rows)], context)


@KIND.sentence("interpretation")
def _describe_likelihood(result: Likelihood) -> str:
    """The data, the best candidate and the estimate."""
    trials = result.trials
    opening = f"We saw {trials.description}. Let p be the probability of {trials.event}."
    return join_sentences(
        trials.definition, opening, _compare_candidates(result), _describe_maximum(result)
    )


@KIND.sentence("data")
def _describe_data(result: Likelihood) -> str:
    """Such as "9 heads in 13 tosses"."""
    return result.trials.description


@KIND.sentence("definition")
def _define_success(result: Likelihood) -> str:
    """A sentence that says what a success is; empty for a coin."""
    return result.trials.definition


@KIND.sentence("event")
def _get_event_noun(result: Likelihood) -> str:
    """Either "heads" or "success"."""
    return result.trials.event


@KIND.sentence("events")
def _get_event_plural(result: Likelihood) -> str:
    """Either "heads" or "successes"."""
    return result.trials.events


@KIND.sentence("trial")
def _get_trial_noun(result: Likelihood) -> str:
    """What one trial is called."""
    return result.trials.trial_noun


@KIND.sentence("trials")
def _get_trial_plural(result: Likelihood) -> str:
    """What several are called."""
    return result.trials.trial_plural


@KIND.sentence("sequence")
def _format_sequence(result: Likelihood) -> str:
    """The outcomes as letters, if there are at most 40 and they may be shared."""
    return " ".join(result.trials.letters)


@KIND.sentence("comparison")
def _compare_candidates(result: Likelihood) -> str:
    """Which candidate accounts best for the data."""
    logs, best_index = result.logs, result.best_indices[0]
    names = [f"p = {format_parameter(p)}" for p in result.candidates["p"]]
    if max(logs) == -math.inf:
        return f"These outcomes are impossible if {join_words(names, 'or')}."
    likelihood = format_from_log(logs[best_index])
    clause = f"these outcomes, in the order that they came, have probability {likelihood}"
    if len(logs) == 1:
        return f"If {names[0]}, {clause}."
    if len(result.best_indices) > 1:
        tied_names = join_words(names[index] for index in result.best_indices)
        return f"The candidates {tied_names} share the highest likelihood: under each, {clause}."
    rank = "higher" if len(logs) == 2 else "highest"
    opening = (
        f"Of the candidates, {names[best_index]} has the {rank} likelihood: under it, {clause}"
    )
    if (second_index := result.second_index) is None:
        return f"{opening}, and otherwise they are impossible."
    ratio = format_from_log(max(logs) - logs[second_index])
    return f"{opening}, which is {ratio} times their probability under {names[second_index]}."


@KIND.sentence("maximum")
def _describe_maximum(result: Likelihood) -> str:
    """The maximum-likelihood estimate, as a sentence."""
    return (
        f"Of all values of p, the likelihood is greatest at {Count(result.trials.successes)}/"
        f"{Count(result.trials.trials)} = {_format_estimate(result)}, the maximum-likelihood "
        "estimate."
    )


@KIND.equation("formula")
def _build_formula(result: Likelihood) -> Equation:
    """The likelihood function, with the counts put in."""
    k, n = result.trials.successes, result.trials.trials
    return Equation(
        f"L(p) = p^{{{k}}} (1 - p)^{{{n - k}}}",
        f"The likelihood of p is p to the power {k}, times 1 minus p to the power {n - k}.",
    )


@KIND.equation("solution")
def _build_solution(result: Likelihood) -> Equation:
    """Its maximum, found by calculus."""
    k, n = result.trials.successes, result.trials.trials
    solution = rf"\hat p = \frac{{{k}}}{{{n}}} = {tex.format_digits(_format_estimate(result))}"
    if 0 < k < n:
        derivative = rf"\frac{{d}}{{dp}} \log L(p) = \frac{{{k}}}{{p}} - \frac{{{n - k}}}{{1 - p}}"
        solution = rf"{derivative} = 0\quad\Rightarrow\quad {solution}"
    return Equation(solution, _describe_maximum(result))


@KIND.table("candidates")
def _build_candidates_table(result: Likelihood) -> TableSpec:
    """The probability of the sequence and of the count under each."""
    formatter = make_probability_formatter(result.logs)
    return TableSpec(
        f"The likelihood of each candidate, given {result.trials.description}.",
        result.candidates,
        {
            "p": ColumnFormat(f"Probability of {result.trials.event}, p", format_parameter),
            "likelihood": ColumnFormat("Likelihood", formatter),
            "log_likelihood": "Log-likelihood",
            "count_probability": ColumnFormat("Probability of the count", formatter),
        },
        footnote="The likelihood is the probability of the outcomes in one particular order. The "
        "probability of the count is that times the number of orders, "
        f"{_format_orderings(result)}. Logarithms are natural.",
    )


def _make_grid(estimate: float, trial_count: int) -> np.ndarray:
    """Return values of p from 0 to 1, with additional points around a narrow peak."""
    radius = 5 * math.sqrt(estimate * (1 - estimate) / trial_count) + 6 / trial_count
    low, high = round(max(0, estimate - radius), 10), round(min(1, estimate + radius), 10)
    grid = np.linspace(0, 1, 201)
    return np.union1d(grid, np.linspace(low, high, 101)) if high - low < 0.5 else grid


@KIND.figure("curve")
def _build_curve_chart(result: Likelihood, context: StepContext) -> ChartSpec:
    """The likelihood function, with the candidates and the maximum."""
    trials, estimate = result.trials, _format_estimate(result)
    curve, maximum = (
        compute_likelihoods(p, trials.successes, trials.trials)
        for p in (_make_grid(result.estimate, trials.trials), [result.estimate])
    )
    points, y, y_label = result.candidates, "likelihood", "Likelihood"
    peak = float(f"{math.exp(result.max_log):.4g}")
    if result.is_plotted_relative:
        y, y_label, peak = "relative", "Relative likelihood", 1.0
        curve, points, maximum = (
            frame.assign(relative=np.exp(frame["log_likelihood"] - result.max_log))
            for frame in (curve, points, maximum)
        )
    above_half = curve["p"][curve["log_likelihood"] >= result.max_log - math.log(2)]
    return ChartSpec(
        f"The likelihood of each value of p, given {trials.description}. "
        "Points mark the candidates.",
        f"The likelihood peaks at p = {estimate}, and is at least half as high from about "
        f"{format_rounded(above_half.min())} to {format_rounded(above_half.max())}. "
        f"Points mark p = {join_words(map(format_rounded, points['p']))}.",
        curve,
        gg.aes("p", y),
        [
            gg.geom_segment(gg.aes(xend="p"), data=maximum, yend=0, color=INK, linetype="dashed"),
            gg.geom_line(color=context.colours.primary, size=1),
            gg.geom_point(data=points, color=context.colours.accent, size=3.5),
            gg.annotate(
                "text",
                x=result.estimate,
                y=float(f"{1.08 * peak:.3g}"),
                label=f"Maximum at {estimate}",
                ha="left" if estimate < 0.15 else "right" if estimate > 0.85 else "center",
                color=INK,
                size=11,
            ),
            gg.labs(x=f"Probability of {trials.event}, p", y=y_label),
        ],
        height=3.3,
    )
