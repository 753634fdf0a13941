"""Checks that qualify the verdict of a test."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from lecturekit.inference.trials import Trials
from lecturekit.results.numbers import Count, format_p_value, format_percent, make_number
from lecturekit.results.words import capitalize_sentence, format_count
from lecturekit.runtime.context import StepContext
from lecturekit.runtime.rows import Rows
from lecturekit.stats.descriptive.moments import compute_skewness
from lecturekit.stats.descriptive.shape import count_outliers, is_sorted
from lecturekit.stats.likelihood import compute_likelihoods

SMALL_SAMPLE_SIZE = 10
# The share of incomplete rows from which their omission is a caveat.
_MIN_DROPPED_SHARE = 0.1
# The likelihood-ratio statistic whose p-value is 0.001.
_MAX_DEVIANCE = 10.83


@dataclass(frozen=True)
class Problem:
    """A reason for caution. Kinds list theirs from the worst to the mildest."""

    summary: str = field(doc="A short sentence that stands alone, for `caveat`.")
    note: str = field(default="", doc="The details, unless the step gives them elsewhere.")


def report_problems(problems: list[Problem], context: StepContext) -> str:
    """Add the notes of `problems` to `context`, and return the first summary, if any."""
    for problem in problems:
        if problem.note:
            context.add_note(problem.note)
    return problems[0].summary if problems else ""


def check_design(rows: Rows | None) -> Iterator[Problem]:
    """Yield a problem if `rows` are a census, or else if many rows were incomplete."""
    if rows is None:
        return
    if rows.about.design == "census":
        yield Problem(
            "There is no sampling error in a census, so any uncertainty is about the process "
            "behind the data."
        )
    elif rows.dropped_count >= _MIN_DROPPED_SHARE * (rows.n + rows.dropped_count):
        yield Problem(
            f"The result leaves out {format_count(rows.dropped_count, 'row')} with a missing "
            "value, which may differ from the rest."
        )


def check_row_order(samples: list[pd.Series]) -> Iterator[Problem]:
    """Yield a problem if consecutive values within `samples` are clearly correlated."""
    # Sorting by the measurement causes such a correlation, and says nothing about independence.
    if all(map(is_sorted, samples)):
        return
    # Clipped, so that a few adjacent outliers do not make a correlation.
    clipped = [np.clip(each, *np.quantile(each, [0.1, 0.9])) for each in map(np.asarray, samples)]
    deviations = [each - each.mean() for each in clipped if np.ptp(each)]
    r = float(sum(d[1:] @ d[:-1] for d in deviations) / (sum(d @ d for d in deviations) or 1))
    if r > max(0.3, 3.3 / math.sqrt(sum(map(len, samples)))):
        size = f"about {make_number(r, 1)}" if r < 0.95 else "above 0.9"
        yield Problem(
            "Neighbouring rows resemble each other, so they may not be independent.",
            f"Consecutive values are correlated (r is {size}). If the rows are "
            "in order of time, or come in related groups, the stated uncertainty is unreliable.",
        )


def check_outliers(
    samples: list[pd.Series],
    p_value: float,
    compute_p_value: Callable[[list[pd.Series]], float],
    context: StepContext,
    noun: str = "value",
) -> Iterator[Problem]:
    """Yield a problem if the verdict changes when the outliers of `samples` are left out.

    Args:
        samples: The samples that were tested.
        p_value: The p-value of all their values.
        compute_p_value: Runs the same test on other samples.
        context: The step's context.
        noun: What one element of a sample is called.
    """
    inliers = []
    for sample in samples:
        ordered = np.sort(sample.to_numpy(float))
        low_count, high_count = count_outliers(ordered)
        inliers.append(pd.Series(ordered[low_count : len(ordered) - high_count]))
    count = sum(map(len, samples)) - sum(map(len, inliers))
    if not count or not any(map(np.ptp, inliers)):
        return
    with np.errstate(all="ignore"):
        other = compute_p_value(inliers)
    if math.isfinite(other) and (other < context.alpha) != (p_value < context.alpha):
        outliers = f"one outlying {noun}" if count == 1 else f"{Count(count)} outlying {noun}s"
        yield Problem(
            f"The verdict depends on {outliers}.",
            f"Without {outliers}, the test gives {format_p_value(other, context.alpha).stated} "
            f"and the opposite verdict. That is a reason to check {'it' if count == 1 else 'them'}"
            ", not to delete data.",
        )


def measure_clear_skewness(values: pd.Series) -> float:
    """Return the skewness of `values` if it is above 1 in size and beyond chance, or else 0."""
    if len(values) < SMALL_SAMPLE_SIZE:
        return 0.0
    skewness = compute_skewness(values.to_numpy(float))
    return skewness if abs(skewness) > max(1, 2 * math.sqrt(6 / len(values))) else 0.0


def check_normality(samples: dict[str, pd.Series], noun: str = "value") -> Iterator[Problem]:
    """Yield a problem if the sampling distribution of a mean may be far from normal.

    Args:
        samples: Each sample by a phrase such as `in the “yes” group`, which may be empty.
        noun: What one element of a sample is called.
    """
    skews = {phrase: measure_clear_skewness(values) for phrase, values in samples.items()}
    # Cochran's rule: a mean needs about 25 values for each unit of squared skewness.
    skewed = [phrase for phrase, skew in skews.items() if len(samples[phrase]) < 25 * skew**2]
    smallest = min(samples, key=lambda phrase: len(samples[phrase]))
    if skewed:
        phrase = max(skewed, key=lambda phrase: abs(skews[phrase]))
        yield Problem(
            "Skewed or outlying values may make the stated uncertainty inaccurate.",
            f"The {f'{noun}s {phrase}'.strip()} are skewed or have outliers (skewness "
            f"{make_number(skews[phrase])}), so the mean of {Count(len(samples[phrase]))} of them "
            "may be far from normally distributed. A method based on ranks is a useful check.",
        )
    if (size := len(samples[smallest])) < SMALL_SAMPLE_SIZE:
        yield Problem(
            "There are too few values to check that they are close to normal.",
            f"With only {f'{format_count(size, noun)} {smallest}'.strip()}, the method relies on "
            "the population being close to normal, which so few values cannot confirm.",
        )


def check_agreement(
    p_value: float, other_p_value: float, other_method: str, context: StepContext
) -> Iterator[Problem]:
    """Yield a problem if `other_method`, a test that is also printed, gives another verdict."""
    if (other_p_value < context.alpha) != (p_value < context.alpha):
        yield Problem(
            "The verdict depends on which test is used.",
            f"{capitalize_sentence(other_method)} gives "
            f"{format_p_value(other_p_value, context.alpha).stated}, so at the "
            f"{format_percent(context.alpha)} level the two tests disagree.",
        )


def check_candidates(trials: Trials, max_log_likelihood: float) -> Iterator[Problem]:
    """Yield a problem if the best candidate, with `max_log_likelihood`, fits `trials` badly."""
    k, n = trials.successes, trials.trials
    maximum = float(compute_likelihoods([k / n], k, n)["log_likelihood"][0])
    if 2 * (maximum - max_log_likelihood) > _MAX_DEVIANCE:
        yield Problem(
            "None of the candidate probabilities fits the data well.",
            f"The observed share of {trials.events}, {format_percent(k / n)}, would be very "
            "surprising under every candidate, so the true probability may be none of them.",
        )
