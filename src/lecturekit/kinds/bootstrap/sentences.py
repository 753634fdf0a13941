"""The title, sentences and notes of `bootstrap`."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from lecturekit.inference.intervals import abbreviate_scale, make_difference_scale
from lecturekit.inference.models.labels import is_plain_main_effect
from lecturekit.inference.resampling.shapes import describe_shape_name
from lecturekit.inference.resampling.target import DEPENDENCE_PROBLEMS, ResamplingTarget
from lecturekit.kinds.bootstrap.compute import Bootstrap, BootstrapDistribution
from lecturekit.kinds.bootstrap.options import KIND, METHOD_LABELS, Method
from lecturekit.prose.conclusions import describe_confidence, describe_population, describe_scope
from lecturekit.results.numbers import NO_UNIT, Count, format_percent, make_number
from lecturekit.results.words import format_count, join_sentences, join_words
from lecturekit.runtime.context import StepContext
from lecturekit.stats.resampling.bootstrap import compute_skewness, count_ties, is_constant
from lecturekit.stats.resampling.statistics import ORDER_STATISTICS

# Below this, a nominal 95% percentile interval for a normal mean covers less than 92% of the time.
_MIN_UNIT_COUNT = 15
_MIN_GROUP_SIZE = 8
_MAX_NAMED_TERMS = 4
# The exponential of a larger coefficient is too long to print.
_MAX_LOG_RATIO = 30


@KIND.title
def _get_title(bootstrap: Bootstrap) -> str:
    subject = "the coefficients" if bootstrap.compared_terms else bootstrap.focal.quantity.phrase
    return f"Bootstrapping {subject}"


@KIND.sentence("interpretation")
def _interpret_bootstrap(bootstrap: Bootstrap) -> str:
    """What was done, the estimate, and the first interval read in words."""
    return join_sentences(
        _describe_procedure(bootstrap),
        _describe_estimate(bootstrap),
        _interpret_interval(bootstrap, bootstrap.focal.method),
        _interpret_zero(bootstrap),
    )


@KIND.sentence("finding")
def _describe_finding(bootstrap: Bootstrap) -> str:
    """The estimate and the first interval, in one sentence."""
    focal = bootstrap.focal
    scale = focal.quantity.prose_scale
    limits = abbreviate_scale(scale).format_limits(*focal.limits[focal.method])
    opening = (
        f"Among the {bootstrap.rows.description}, {focal.quantity.phrase} is "
        f"{scale.format_value(focal.estimate, within=focal.std_error)}"
    )
    if _explain_focal_unreliability(bootstrap):
        return f"{opening}."
    ending = ", which includes 0" * (bootstrap.tests_zero and not focal.excludes_zero(focal.method))
    return f"{opening} ({format_percent(bootstrap.level)} bootstrap interval {limits}{ending})."


@KIND.sentence("caveat")
def _describe_caveat(bootstrap: Bootstrap, context: StepContext) -> str:
    """The worst problem with the interval; otherwise empty."""
    problem = bootstrap.target.find_problem(context.alpha)
    if problem and not _explain_focal_unreliability(bootstrap):
        return problem.sentence
    return next(_iterate_problems(bootstrap), "")


@KIND.sentence("limits")
def _describe_limits(bootstrap: Bootstrap) -> str:
    """The limits of the first interval, with the full unit once."""
    focal = bootstrap.focal
    return focal.quantity.prose_scale.format_limits(*focal.limits[focal.method])


@KIND.sentence("ratio_limits")
def _describe_first_ratios(bootstrap: Bootstrap) -> str | None:
    """With a logit or log link, those limits as ratios."""
    return _describe_ratios(bootstrap, bootstrap.focal.method)


@KIND.sentence("quantity")
def _get_quantity_phrase(bootstrap: Bootstrap) -> str:
    """What is estimated, as a noun phrase."""
    return bootstrap.focal.quantity.phrase


@KIND.sentence("procedure")
def _describe_procedure(bootstrap: Bootstrap) -> str:
    """What was resampled, and how often."""
    target = bootstrap.target
    units = _describe_units(target)
    if target.clusters is not None:
        units += ", each with all of its rows,"
    action = "refitted the model to" if target.model else f"found the {target.quantity.noun} in"
    return (
        f"We drew {Count(bootstrap.reps)} resamples, each of {units} picked from the data with "
        f"replacement, and {action} each."
    )


def _describe_units(target: ResamplingTarget) -> str:
    if target.clusters is None:
        return target.rows.about.format_count(target.rows.n)
    return f"{Count(target.unit_count)} values of {target.id_label}"


def _describe_estimate(bootstrap: Bootstrap) -> str:
    focal, scale = bootstrap.focal, bootstrap.focal.quantity.prose_scale
    std_error = 0 if is_constant(focal.replicates) else focal.std_error or 0
    return (
        f"For the {bootstrap.rows.description}, {focal.quantity.phrase} is "
        f"{scale.format_value(focal.estimate, within=std_error)}, with a bootstrap standard error "
        f"of {make_difference_scale(abbreviate_scale(scale)).format_value(std_error)}."
    )


@KIND.sentence("reading")
def _interpret_first_interval(bootstrap: Bootstrap, context: StepContext) -> str:
    """The first interval, read in words."""
    reading = _interpret_interval(bootstrap, bootstrap.focal.method)
    if _explain_focal_unreliability(bootstrap):
        return reading
    return join_sentences(
        reading, bootstrap.target.describe_dependence(context.alpha, "The interval")
    )


def _register_method_sentence(method: Method) -> None:
    def interpret_method(bootstrap: Bootstrap) -> str | None:
        is_given = method in (*bootstrap.methods, bootstrap.focal.method)
        return _interpret_interval(bootstrap, method) if is_given else None

    interpret_method.__doc__ = f"The {METHOD_LABELS[method]} interval, read in words."
    KIND.sentence(method)(interpret_method)


for _method in METHOD_LABELS:
    _register_method_sentence(_method)


def _interpret_interval(bootstrap: Bootstrap, method: Method) -> str:
    focal, level, name = bootstrap.focal, bootstrap.level, f"{METHOD_LABELS[method]} interval"
    if method not in focal.limits:
        return f"The BCa interval is undefined here: {focal.bca_failure}."
    quantity, (low, high), rows = focal.quantity, focal.limits[method], bootstrap.rows
    scale = quantity.prose_scale
    if _explain_focal_unreliability(bootstrap):
        # A note gives the reason.
        return (
            f"The {format_percent(level)} {name} is {scale.format_limits(low, high)}, but it "
            "should not be trusted."
        )
    reading = (
        f"{describe_confidence(level)}, {describe_population(rows)}, {quantity.phrase} is "
        f"between {scale.format_limits(low, high, 'and')} ({name})."
    )
    if method == "se" and focal.shape_name not in ("normal", "unknown"):
        reading += " That method assumes a normal bootstrap distribution, which this one is not."
    model, index = bootstrap.target.model, bootstrap.target.focal_index
    ratios = _describe_ratios(bootstrap, method)
    if model and ratios and is_plain_main_effect(model.design, model.design.columns[index]):
        ratio = "an odds ratio" if model.link == "logit" else "a ratio of means"
        reading += f" The limits correspond to {ratio} of {ratios}."
    return reading


def _describe_ratios(bootstrap: Bootstrap, method: Method) -> str | None:
    model, focal = bootstrap.target.model, bootstrap.focal
    if not (model and model.link in ("logit", "log") and model.has_intercept):
        return None
    if not bootstrap.tests_zero or max(map(abs, focal.limits[method])) > _MAX_LOG_RATIO:
        return None
    return replace(focal.quantity.prose_scale, unit=NO_UNIT, base=math.e).format_limits(
        *focal.limits[method]
    )


@KIND.sentence("zero")
def _interpret_zero(bootstrap: Bootstrap) -> str:
    """What it means that 0 is or is not in the interval, if it means anything."""
    focal, target, noun = bootstrap.focal, bootstrap.target, bootstrap.focal.quantity.noun
    if not bootstrap.tests_zero or _explain_focal_unreliability(bootstrap):
        return ""
    if not focal.methods_agree:
        labels = [METHOD_LABELS[each] for each in focal.limits if not focal.excludes_zero(each)]
        verb = "intervals include" if labels[1:] else "interval includes"
        return f"The methods disagree about 0: only the {join_words(labels)} {verb} it."
    is_adjusted = target.model is not None and len(target.model.terms) > 1
    condition = ", given the other terms of the model" * is_adjusted
    if not focal.excludes_zero(focal.method):
        return (
            f"The interval includes 0, so the data are compatible with a {noun} of 0{condition}. "
            "That does not show that it is 0."
        )
    sign = "positive" if focal.limits[focal.method][0] > 0 else "negative"
    scope = describe_scope(target.rows.about, target.predictors)
    verdict = f"The interval excludes 0, so the data give evidence that the {noun} is {sign}"
    return join_sentences(f"{verdict}{condition}.", scope)


@KIND.sentence("shape")
def _describe_shape(bootstrap: Bootstrap) -> str:
    """The shape of the bootstrap distribution."""
    replicates, name = bootstrap.focal.replicates, bootstrap.focal.shape_name
    if name == "constant":
        return "Every resample gives the same value."
    skewness = compute_skewness(replicates)
    detail = f" (skewness {make_number(skewness, 2)})" * (name == "skewed")
    if name == "lumpy":
        counts = count_ties(replicates)
        detail = (
            f": it takes only {Count(len(counts))} different values, and the commonest comes up "
            f"in {format_percent(counts[0] / len(replicates))} of the resamples"
        )
    return f"The bootstrap distribution is {describe_shape_name(name, skewness)}{detail}."


@KIND.sentence("doubt")
def _explain_focal_unreliability(bootstrap: Bootstrap) -> str:
    """Why the interval is unreliable, as a clause; otherwise empty."""
    return explain_unreliability(bootstrap, bootstrap.focal)


def explain_unreliability(bootstrap: Bootstrap, distribution: BootstrapDistribution) -> str:
    """Return a clause that says why the interval of `distribution` is unreliable, or nothing."""
    target, measure, reps = bootstrap.target, bootstrap.target.measure, bootstrap.reps
    if measure and measure.name in ("maximum", "minimum"):
        side = "above the largest" if measure.name == "maximum" else "below the smallest"
        return (
            f"no resample can hold a value {side} in the sample, though the population may well do"
        )
    failure_count = distribution.failure_count
    if not distribution.limits or failure_count > reps * (1 - bootstrap.level) / 2:
        return f"{format_percent(failure_count / reps)} of the resamples give no estimate"
    if target.unit_count < _MIN_UNIT_COUNT:
        return f"{_describe_units(target)} are too few to stand in for the population"
    if measure and target.pair:
        group_size = int(np.bincount(target.pair.x.astype(int)).min())
        if group_size < _MIN_GROUP_SIZE:
            return f"one group has only {target.rows.about.format_count(group_size)}"
    if is_constant(np.array(distribution.limits[distribution.method])):
        return "so many values are tied that nearly every resample gives the same estimate"
    # Gaps in the data split the distribution of a median, which does no harm.
    is_smooth = not (measure and measure.name in ORDER_STATISTICS)
    if is_smooth and distribution.shape_name == "multimodal":
        return "the estimate jumps according to which few rows a resample happens to hold"
    return ""


@KIND.sentence("across_terms")
def _compare_terms(bootstrap: Bootstrap) -> str | None:
    """Which coefficients' intervals include 0, if there are several."""
    model, terms = bootstrap.target.model, bootstrap.terms
    if model is None or model.df_model < 2:
        return None
    labels = [f"“{each.quantity.label}”" for each in terms if not each.excludes_zero(each.method)]
    subject = format_count(len(terms), "coefficient")
    if model.has_intercept:
        subject += " besides the intercept"
    if len(terms) < model.df_model:
        subject += " that could be resampled"
    if not labels:
        return f"Of the {subject}, none has an interval that includes 0."
    if len(labels) == len(terms):
        return f"Of the {subject}, none has an interval that excludes 0."
    return (
        f"Of the {subject}, the interval includes 0 for {_join_labels(labels)}, and excludes it "
        f"for the {'other' if len(terms) - len(labels) == 1 else 'rest'}."
    )


def _join_labels(labels: list[str]) -> str:
    if len(labels) <= _MAX_NAMED_TERMS + 1:
        return join_words(labels)
    return join_words([*labels[:_MAX_NAMED_TERMS], f"{len(labels) - _MAX_NAMED_TERMS} more"])


@KIND.notes
def _report_failures(bootstrap: Bootstrap) -> Iterator[str]:
    target, model = bootstrap.target, bootstrap.target.model
    is_missing = np.isnan(bootstrap.replicates)

    def describe_count(count: int) -> str:
        return f"In {Count(count)} of the {Count(bootstrap.reps)} resamples"

    if model and not model.is_linear and bootstrap.has_divergent_fits:
        is_divergent = is_missing.all(axis=1)
        cause = "the fit did not settle on finite coefficients"
        if model.family == "binomial":
            cause = f"some of the outcomes could be predicted perfectly (separation), so {cause}"
        yield (
            f"{describe_count(int(is_divergent.sum()))} {cause}. We left those resamples out. They "
            "tend to be the most extreme, so the intervals may be too narrow."
        )
        is_missing = is_missing[~is_divergent]
    if not (failure_count := int(is_missing.any(axis=1).sum())):
        return
    if model:
        counts = zip(target.quantities, is_missing.sum(axis=0), strict=True)
        labels = [f"“{quantity.label}” ({Count(count)})" for quantity, count in counts if count]
        yield (
            f"{describe_count(failure_count)} some level or value was not drawn, which left no "
            f"estimate for {_join_labels(labels)}. Each interval uses only the resamples that can "
            "estimate its coefficient, and is rough if that rests on only a few rows."
        )
    else:
        cause = "a group was missing or too small" if target.measure else "a column did not vary"
        yield (
            f"{describe_count(failure_count)} {cause}, so the {target.quantity.noun} could not be "
            "computed. We left those resamples out."
        )


@KIND.notes
def _report_limitations(bootstrap: Bootstrap, context: StepContext) -> Iterator[str]:
    target, distributions = bootstrap.target, bootstrap.distributions
    if target.clusters is not None:
        yield (
            f"Rows that share a value of {target.id_label} are not independent, so they are "
            f"resampled together: the {Count(target.rows.n)} rows count as "
            f"{_describe_units(target)}."
        )
    if problem := target.find_problem(context.alpha, DEPENDENCE_PROBLEMS):
        yield problem.sentence
    yield from _iterate_problems(bootstrap)
    for reason in dict.fromkeys(each.bca_failure for each in distributions if each.bca_failure):
        labels = [f"“{d.quantity.label}”" for d in distributions if d.bca_failure == reason]
        subject = f" for {_join_labels(labels)}" if target.model else ""
        yield f"The BCa interval is undefined{subject}: {reason}."


def _iterate_problems(bootstrap: Bootstrap) -> Iterator[str]:
    """Yield the reasons to doubt the focal interval, the worst first."""
    if reason := _explain_focal_unreliability(bootstrap):
        yield f"The bootstrap is unreliable here: {reason}."
    if bootstrap.reps * (1 - bootstrap.level) / 2 < 10 - 1e-9:
        yield (
            f"With only {Count(bootstrap.reps)} resamples, few fall beyond each end of a "
            f"{format_percent(bootstrap.level)} interval, so another run could give noticeably "
            "different ends."
        )
    elif bootstrap.is_borderline and not reason:
        yield (
            f"One limit for {bootstrap.focal.quantity.phrase} is so near 0 that another "
            f"{Count(bootstrap.reps)} resamples could put it on the other side."
        )
