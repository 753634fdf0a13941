"""The titles, sentences, equations and notes of `correlation`."""

import math
from collections.abc import Iterator

from lecturekit.kinds.correlation.compute import (
    MAX_NAMED_GROUPS,
    MAX_NAMED_PAIRS,
    CorrelationMatrix,
    Method,
    PairCorrelation,
)
from lecturekit.kinds.correlation.options import KIND
from lecturekit.prose.conclusions import (
    describe_conclusion,
    describe_confidence,
    describe_population,
    describe_scope,
)
from lecturekit.prose.descriptions import (
    describe_correlations,
    describe_direction,
    describe_r_limitation,
    describe_strength,
    describe_tendency,
    format_correlation,
    quote_level,
)
from lecturekit.results.metadata import Variable
from lecturekit.results.numbers import Count, Number, format_p_value, format_rounded, make_number
from lecturekit.results.step import Equation
from lecturekit.results.tex import format_digits
from lecturekit.results.words import capitalize_sentence, join_sentences, join_words
from lecturekit.runtime.context import StepContext
from lecturekit.stats.descriptive.shape import Association

_ALTERNATIVES = {"two-sided": "not zero", "greater": "positive", "less": "negative"}
_GROUPING_EFFECTS = {
    "reverses": "The association reverses within the groups, which is Simpson’s paradox: the "
    "overall sign comes from the differences between the groups, and describes none of them.",
    "opposes": "The association is positive in at least one group and negative in another, so no "
    "single figure describes them all.",
    "weakens": "The association is much weaker within the groups, so the overall figure comes "
    "largely from the differences between them.",
    "strengthens": "The association is stronger within the groups, so mixing them hides some of "
    "it.",
    "agrees": "Each group’s figure is close to the overall one.",
    "varies": "The groups differ from one another by more than chance would readily explain.",
    "unclear": "The differences between the groups’ figures could be due to chance.",
}


@KIND.title
def _get_title(result: PairCorrelation | CorrelationMatrix) -> str:
    if isinstance(result, CorrelationMatrix):
        return "Correlations"
    return f"Correlation of {result.x.label} and {result.y.label}"


@KIND.sentence("interpretation")
def _interpret_pair(pair: PairCorrelation, context: StepContext) -> str:
    """The correlation, its interval and its test, in words."""
    describers = (_describe_sample, _describe_interval, _describe_conclusion)
    sentences = [describe(pair, context) for describe in describers]
    if pair.p_value < context.alpha or pair.rows.about.design == "census":
        predictor = pair.y if pair.y.is_treatment else pair.x
        sentences.append(describe_scope(pair.rows.about, [predictor]))
    return join_sentences(*sentences)


@KIND.sentence("finding")
def _describe_pair_finding(pair: PairCorrelation, context: StepContext) -> str:
    """The result, in one sentence that stands alone."""
    method, r, x, y = pair.method, format_correlation(pair.estimate), pair.x, pair.y
    p_value = format_p_value(pair.p_value, context.alpha)
    if method.is_misleading(pair.association):
        claim = f"one correlation describes {x.label} and {y.label} poorly"
    elif p_value >= context.alpha:
        sign = {"greater": "positive ", "less": "negative "}.get(pair.alternative, "")
        claim = f"we find no clear {sign}{method.form} association between {x.label} and {y.label}"
    elif _describe_strength(pair) == "negligible":
        claim = f"the {method.form} association between {x.label} and {y.label} is very slight"
    else:
        claim = describe_tendency(r, x, y)
    return f"Among the {pair.rows.description}, {claim} ({method.symbol} = {r}, {p_value.stated})."


@KIND.sentence("caveat")
def _describe_pair_caveat(pair: PairCorrelation, context: StepContext) -> str:
    """The worst problem with that result, or nothing."""
    grouping = pair.grouping
    effect = grouping.classify_effect(context.alpha) if grouping else None
    if grouping and effect == "reverses":
        return f"Within every group of {grouping.by.label}, the correlation has the opposite sign."
    if grouping and effect in ("opposes", "weakens"):
        return f"The overall correlation does not describe the groups of {grouping.by.label}."
    return next(_iterate_problems(pair), "")


def _iterate_problems(pair: PairCorrelation) -> Iterator[str]:
    """Yield the limitations of the overall correlation, worst first."""
    rows, association, method = pair.rows, pair.association, pair.method
    if method.key == "pearson" and (limitation := describe_r_limitation(association)):
        yield limitation
    elif method.is_misleading(association):
        yield f"The points {_describe_feature(association)}, which {method.name} does not reveal."
    if pair.is_serially_correlated:
        yield (
            "Neighbouring rows resemble each other. If they are in order of time, or come in "
            f"related groups, the p-value and interval for {method.symbol} are unreliable."
        )
    if rows.n < 10 and rows.about.design != "census":
        yield f"With only {rows.about.format_count(rows.n)}, one more could change the result."


def _describe_feature(association: Association) -> str:
    if association.clustered:
        return "form separate clusters"
    return "follow a curve" if association.curved else "include influential outliers"


@KIND.sentence("description")
def _describe_sample(pair: PairCorrelation, context: StepContext) -> str:
    """The correlation in the sample, in one sentence."""
    r, method, strength = format_correlation(pair.estimate), pair.method, _describe_strength(pair)
    opening = (
        f"Among the {pair.rows.description}, {method.name} between {pair.x.label} and "
        f"{pair.y.label} is {method.symbol} = {r}"
    )
    if method.is_misleading(pair.association):
        return f"{opening}, but the points {_describe_feature(pair.association)}."
    if strength == "negligible":
        return f"{opening}: they show almost no {method.form} association."
    if strength == "weak" and pair.p_value >= context.alpha and not pair.association.is_significant:
        return f"{opening}: they show no clear {method.form} association."
    opening += f", a {strength} {describe_direction(r)} {method.form} association"
    if pair.p_value < context.alpha:
        return f"{opening}: {describe_tendency(r, pair.x, pair.y)}."
    return f"{opening} in these data."


@KIND.sentence("interval")
def _describe_interval(pair: PairCorrelation, context: StepContext) -> str:
    """The confidence interval, in words."""
    lower, upper = map(pair.test.get_statistic, ("conf_low", "conf_high"))
    if lower is None or upper is None or _describe_strength(pair) == "perfect":
        return ""
    decimals = max(2, math.ceil(-math.log10(max(upper - lower, 1e-9))))
    low, high = (
        max(str(limit), str(make_number(limit, decimals)), key=len) if abs(limit) < 1 else limit
        for limit in map(format_correlation, (lower, upper))
    )
    predicate = {
        "two-sided": f"lies between {low} and {high}",
        "greater": f"is above {low}",
        "less": f"is below {high}",
    }[pair.alternative]
    about = pair.rows.about
    subject = "correlation" if about.design == "census" else "population correlation"
    return f"{describe_confidence(context.level, about)} the {subject} {predicate}."


@KIND.sentence("hypotheses")
def _describe_hypotheses(pair: PairCorrelation) -> str:
    """The null and alternative hypotheses."""
    return (
        f"The null hypothesis is that the correlation between {pair.x.label} and {pair.y.label} "
        f"is zero {describe_population(pair.rows)}; the alternative is that it is "
        f"{_ALTERNATIVES[pair.alternative]}."
    )


@KIND.sentence("conclusion")
def _describe_conclusion(pair: PairCorrelation, context: StepContext) -> str:
    """The test's conclusion."""
    population = describe_population(pair.rows)
    claim = f"the correlation {population} is {_ALTERNATIVES[pair.alternative]}"
    return describe_conclusion(pair.p_value, context.alpha, claim)


@KIND.sentence("within_groups")
def _describe_groups(pair: PairCorrelation, context: StepContext) -> str | None:
    """With `by`, how the groups compare with the whole."""
    if not (grouping := pair.grouping):
        return None
    predicate = describe_correlations(grouping.estimates.to_dict(), MAX_NAMED_GROUPS)
    effect = grouping.classify_effect(context.alpha)
    text = (
        f"Within groups of {grouping.by.label}, {pair.method.symbol} {predicate}, against "
        f"{format_correlation(pair.estimate)} overall."
    )
    influenced = {
        label: each.inlier_r
        for label, each in pair.group_associations.items()
        if pair.method.key == "pearson" and each.inlier_r is not None
    }
    if any(r * pair.group_associations[label].r < 0 for label, r in influenced.items()):
        predicate = describe_correlations(influenced, MAX_NAMED_GROUPS)
        return f"{text} Outliers decide a sign here: without them, r {predicate}."
    # A census has no sampling error with which to compare the differences.
    if pair.rows.about.design != "census" or effect not in ("varies", "unclear"):
        text += f" {_GROUPING_EFFECTS[effect]}"
    if effect == "weakens" and grouping.cutoff is not None:
        text += f" Narrowing the range of {pair.x.label} does this even to a straight-line trend."
    labels: dict[str, list[str]] = {}
    for label, association in pair.group_associations.items():
        if pair.method.is_misleading(association):
            labels.setdefault(_describe_feature(association), []).append(quote_level(label))
    if features := [f"{feature} for {join_words(each)}" for feature, each in labels.items()]:
        text += f" These correlations do not reveal that the points {', and '.join(features)}."
    return text


@KIND.sentence("strength")
def _describe_strength(pair: PairCorrelation) -> str:
    """`negligible`, `weak`, `moderate`, `strong`, `very strong` or `perfect`."""
    return describe_strength(pair.estimate)


@KIND.sentence("direction")
def _describe_direction(pair: PairCorrelation) -> str:
    """`positive` or `negative`."""
    return describe_direction(pair.estimate)


@KIND.sentence("method")
def _get_method_name(result: PairCorrelation | CorrelationMatrix) -> str:
    """The method's name."""
    return result.method.name


@KIND.sentence("interpretation")
def _describe_matrix(matrix: CorrelationMatrix) -> str:
    """The strongest pairs, and the number of negligible ones."""
    first, *others = phrases = _list_pairs(matrix)
    opening, name = f"Among the {matrix.rows.description}", matrix.method.name
    if not others:
        return f"{opening}, we have {name} for one pair: {first}."
    text = f"{opening}, {name} is furthest from zero for {first}"
    strengths = [describe_strength(r) for r in matrix.pairs["estimate"].dropna()]
    negligible_count = strengths.count("negligible")
    if following := phrases[1 : min(MAX_NAMED_PAIRS, len(phrases) - negligible_count)]:
        text += f", followed by {', and by '.join(following)}"
    if not negligible_count:
        return f"{text}."
    return (
        f"{text}. For {Count(negligible_count)} of the {Count(len(phrases))} pairs it is within "
        "0.1 of zero, which does not rule out a curved relationship."
    )


def _list_pairs(matrix: CorrelationMatrix) -> list[str]:
    """Return each pair with its correlation, strongest first."""
    rows, phrases = matrix.rows, []
    for x, y, n, r in matrix.pairs.dropna().itertuples(index=False):
        size = f", from {rows.about.format_count(n)}" if n < rows.n else ""
        estimate = f"{matrix.method.symbol} = {format_correlation(r)}"
        phrases.append(f"{rows[x].label} with {rows[y].label} ({estimate}{size})")
    return phrases


@KIND.sentence("finding")
def _describe_matrix_finding(matrix: CorrelationMatrix) -> str:
    """The result, in one sentence that stands alone."""
    first, *others = _list_pairs(matrix)
    if not others:
        return f"The one correlation in these data is that of {first}."
    return f"The strongest of {Count(len(others) + 1)} correlations is that of {first}."


@KIND.sentence("caveat")
def _describe_matrix_caveat(matrix: CorrelationMatrix) -> str:
    """The worst problem with that result, or nothing."""
    for (x, y), association in matrix.associations.items():
        if matrix.method.is_misleading(association):
            return (
                f"For {matrix.rows[x].label} with {matrix.rows[y].label}, the points "
                f"{_describe_feature(association)}, which the correlation does not reveal."
            )
    return ""


def make_matrix_labels(matrix: CorrelationMatrix) -> dict[str, str]:
    """Return a distinct label for each column. That of a category names the level scored 1."""
    labels = [
        f"{each.label}: {each.levels[max(each.levels, key=each.scores.__getitem__)]}"
        if each.type == "category"
        else each.label
        for each in matrix.variables
    ]
    folded = [label.casefold() for label in labels]
    return {
        each.name: capitalize_sentence(
            label if folded.count(label.casefold()) == 1 else f"{label} [{each.name}]"
        )
        for each, label in zip(matrix.variables, labels, strict=True)
    }


def _format_estimate(pair: PairCorrelation) -> Number:
    decimals = len(str(format_correlation(pair.estimate)).partition(".")[2])
    return make_number(pair.estimate, max(3, decimals))


@KIND.equation("formula")
def _build_formula(pair: PairCorrelation) -> Equation | None:
    """Pearson's r from the covariance, with the numbers put in."""
    if pair.method.key != "pearson":
        return None
    r = _format_estimate(pair)
    covariance, sd_x, sd_y = map(format_rounded, (pair.covariance, pair.sd_x, pair.sd_y))
    return Equation(
        rf"r = \frac{{s_{{xy}}}}{{s_x \, s_y}} = \frac{{{format_digits(covariance)}}}"
        rf"{{{format_digits(sd_x)} \times {format_digits(sd_y)}}} \approx {format_digits(r)}",
        f"r equals the covariance, {covariance}, over the product of the standard deviations, "
        f"{sd_x} and {sd_y}, which is {r}.",
    )


@KIND.equation("t_statistic")
def _build_t_statistic(pair: PairCorrelation) -> Equation | None:
    """Its t statistic, with the numbers put in."""
    statistic = pair.test.get_statistic("statistic")
    if pair.method.key != "pearson" or statistic is None:
        return None
    t = Number(statistic)
    r, df = map(format_digits, (_format_estimate(pair), Count(pair.test.statistics["df"])))
    return Equation(
        rf"t = r \sqrt{{\frac{{n - 2}}{{1 - r^2}}}} = {r} "
        rf"\sqrt{{\frac{{{df}}}{{1 - ({r})^2}}}} \approx {format_digits(t)}",
        f"t equals r times the square root of n minus 2 over 1 minus r squared, which is {t}.",
    )


@KIND.notes
def _iterate_pair_notes(pair: PairCorrelation) -> Iterator[str]:
    yield from _iterate_scoring_notes([pair.x, pair.y], pair.method)
    yield from _iterate_problems(pair)
    grouping = pair.grouping
    if grouping and (labels := [k for k in pair.group_tests if k not in grouping.estimates]):
        yield f"Too few different values for a correlation: {join_words(map(quote_level, labels))}."


@KIND.notes
def _iterate_matrix_notes(matrix: CorrelationMatrix) -> Iterator[str]:
    rows, min_count = matrix.rows, matrix.pairs["n"].min()
    if caveat := _describe_matrix_caveat(matrix):
        yield caveat
    if labels := [variable.label for variable in matrix.constant_variables]:
        yield f"Left out for lack of variation: {join_words(labels)}."
    yield from _iterate_scoring_notes(matrix.variables, matrix.method)
    if min_count < rows.n:
        yield (
            f"Each correlation uses the {rows.about.rows} that have both values, as few as "
            f"{Count(min_count)} of the {Count(rows.n)}."
        )
    if matrix.pairs["estimate"].isna().any():
        yield "Pairs with too few different values in common have no correlation."
    if rows.cluster:
        yield (
            f"Rows with the same {rows[rows.cluster].label} are not independent, so these "
            "correlations mix differences between such groups of rows with changes within them."
        )


def _iterate_scoring_notes(variables: list[Variable], method: Method) -> Iterator[str]:
    ordinals = [variable.label for variable in variables if variable.type == "ordinal"]
    if ordinals and method.key == "pearson":
        is_even = all(variable.is_evenly_scored for variable in variables)
        yield (
            f"Pearson’s r assumes {'equal spacing' if is_even else 'the spacing of the scores'} "
            f"between the levels of {join_words(ordinals)}. A rank correlation does not."
        )
    for variable in variables:
        if variable.type == "category" and len(variable.levels) == 2:
            order = sorted(variable.levels, key=variable.scores.__getitem__)
            zero, one = (quote_level(variable.levels[level]) for level in order)
            yield f"For {variable.label}, {zero} counts as 0 and {one} as 1."
