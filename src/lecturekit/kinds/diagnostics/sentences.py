"""The verdicts of `diagnostics` in words."""

from lecturekit.inference.models.assessment import (
    MARGINAL_SEVERITY,
    SERIAL_CORRELATION_THRESHOLD,
    Problem,
    ProblemName,
)
from lecturekit.inference.models.checks import VIF_THRESHOLD
from lecturekit.kinds.diagnostics.compute import Check, Diagnostics
from lecturekit.kinds.diagnostics.options import KIND
from lecturekit.kinds.diagnostics.values import (
    build_inflation_values,
    format_spread_ratio,
    list_collinear_labels,
)
from lecturekit.results.numbers import format_p_value, format_percent, make_number
from lecturekit.results.words import capitalize_sentence, join_words
from lecturekit.stats.models.diagnostics import DiagnosticTest, is_heteroscedastic
from lecturekit.stats.models.residual_patterns import COOKS_THRESHOLD

METHOD_NAMES = {
    "reset": "RESET",
    "robust_reset": "RESET, robust",
    "breusch_pagan": "Breusch–Pagan",
    "shapiro": "Shapiro–Wilk",
    "jarque_bera": "Jarque–Bera",
    "durbin_watson": "Durbin–Watson",
    "pearson": "Pearson's chi-square",
}
# For each sentence, the problems that it reports, and what its check looks for.
_TOPICS: dict[str, tuple[tuple[ProblemName, ...], str]] = {
    "linearity": (("curvature", "intercept"), "a curve"),
    "variance": (("unequal_spread",), "unequal spread"),
    "normality": (("non_normality",), "non-normal residuals"),
    "independence": (("serial_correlation", "clusters"), "related residuals"),
    "dispersion": (("overdispersion",), "overdispersion"),
    "influence": (("influence",), "influential rows"),
    "collinearity": (("collinearity",), "overlapping predictors"),
}


@KIND.title
def _get_title(result: Diagnostics) -> str:
    return "Checking the model"


@KIND.sentence("finding")
def _summarise_checks(result: Diagnostics) -> str:
    """What the checks found, in a sentence."""
    problems = result.assessment.problems
    found = [
        "a missing intercept" if each.name == "intercept" else noun
        for each in problems
        for names, noun in _TOPICS.values()
        if each.name in names and (each.name != "clusters" or result.model.errors != "cluster")
    ]
    if found:
        return f"The checks of the model point to {join_words(dict.fromkeys(found))}."
    if result.assessment.get_problem("few_rows"):
        return "The checks of the model find no clear problem, but they have little to go on."
    return "The checks of the model find no clear problem, which does not prove it right."


@KIND.sentence("caveat")
def _get_caveat(result: Diagnostics) -> str:
    """The model's worst problem and its consequence. It may be empty."""
    return result.assessment.caveat


@KIND.sentence("caveats")
def _get_caveats(result: Diagnostics) -> str:
    """That, and the other serious problems. It may be empty."""
    return result.assessment.caveats


@KIND.sentence("doubt")
def _get_doubt(result: Diagnostics) -> str:
    """The worst problem as a clause, such as `the residuals follow a curve`. It may be empty."""
    return worst.clause if (worst := result.assessment.worst) else ""


@KIND.sentence("interpretation")
def _describe_diagnostics(result: Diagnostics) -> str:
    """The sentences below that report a problem, worst first, and then which checks found none."""
    ranks = {each.name: rank for rank, each in enumerate(result.assessment.problems)}
    sentences = {
        "linearity": _describe_linearity(result),
        "variance": _describe_variance(result),
        "normality": _describe_normality(result),
        "independence": _describe_independence(result),
        "dispersion": _describe_dispersion(result),
        "influence": _describe_influence(result),
        "collinearity": None if result.inflation is None else _describe_collinearity(result),
    }
    # A check can fail where the assessment finds nothing to rank, as in sorted rows.
    is_failed = {name: not check.holds for name, check in result.checks.items()}
    is_failed["influence"] = result.influential_count > 0
    is_failed["collinearity"] = bool(list_collinear_labels(result))
    reported, passed = [], []
    for topic, (names, noun) in _TOPICS.items():
        rank = min((ranks[name] for name in names if name in ranks), default=len(ranks))
        if not (sentence := sentences[topic]):
            continue
        if rank < len(ranks) or is_failed.get(topic):
            reported.append((rank, sentence))
        elif topic not in result.checks or result.checks[topic].test:
            passed.append(noun)
    parts = [sentence for _, sentence in sorted(reported)]
    if passed:
        remark = ", though influential rows can mask such signs" * ("influence" in ranks)
        parts.append(f"There is no clear, sizeable sign of {join_words(passed, 'or')}{remark}.")
    if problem := result.assessment.get_problem("few_rows"):
        parts.append(problem.sentence)
    return " ".join(parts)


def _cite_test(result: Diagnostics, test: DiagnosticTest, name: str) -> str:
    remark = ", treating the rows as independent" * bool(result.model.cluster)
    return f"{name} test, {format_p_value(test.p_value, result.alpha).stated}{remark}"


def _describe_problem(problem: Problem, citation: str) -> str:
    return f"{capitalize_sentence(problem.evidence)} ({citation}), so {problem.consequence}."


@KIND.sentence("linearity")
def _describe_linearity(result: Diagnostics) -> str | None:
    """Whether the residuals follow a curve. Other than linear models have it only if they do."""
    assessment, check = result.assessment, result.checks.get("linearity", Check())
    test, is_significant = check.test, check.test and check.test.p_value < result.alpha
    if (problem := assessment.get_problem("intercept")) and test:
        p_value = format_p_value(test.p_value, result.alpha).stated
        opening = "The data speak against the choice to leave out the intercept"
        return f"{opening} ({p_value}): {problem.evidence}."
    if problem := assessment.get_problem("curvature"):
        if test and check.method and is_significant:
            return _describe_problem(problem, _cite_test(result, test, "RESET"))
        remark = " The RESET test looks only for a simple bend, and misses this one."
        return problem.explanation + remark * bool(check.method)
    if not result.model.is_linear:
        return None
    if test is None:
        if assessment.checks.axes and not result.model.has_intercept:
            return "The residuals show no clear curve."
        return "The fitted values take too few different values for a bend to be looked for."
    if not result.model.has_intercept:
        return "Adding an intercept would make no clear, sizeable difference to the fit."
    citation = _cite_test(result, test, "RESET")
    if not is_significant:
        return f"The residuals show no clear curve ({citation})."
    return (
        f"The residuals bend detectably ({citation}), but the bend accounts for only "
        f"{format_percent(test.effect_size or 0)} of their variation."
    )


@KIND.sentence("variance")
def _describe_variance(result: Diagnostics) -> str | None:
    """Linear models: whether their spread is constant."""
    if (check := result.checks.get("variance")) is None:
        return None
    if check.test is None:
        return "These data give no way to test whether the spread of the residuals changes."
    citation = _cite_test(result, check.test, "Breusch–Pagan")
    if problem := result.assessment.get_problem("unequal_spread"):
        if is_heteroscedastic(check.test, result.alpha):
            if result.model.errors == "classical":
                return _describe_problem(problem, citation)
            return f"{capitalize_sentence(problem.evidence)} ({citation}). {problem.remedy}"
        remark = "The Breusch–Pagan test looks only for a steady change, and misses this one."
        return f"{problem.explanation} {remark}"
    if check.test.p_value < result.alpha:
        return (
            f"The spread of the residuals changes detectably ({citation}), but on average only by "
            f"a factor of about {format_spread_ratio(result)}."
        )
    return f"There is no clear, steady change in the spread of the residuals ({citation})."


@KIND.sentence("normality")
def _describe_normality(result: Diagnostics) -> str | None:
    """Linear models: whether they look normal."""
    if (check := result.checks.get("normality")) is None:
        return None
    assessment, shape = result.assessment, result.assessment.checks.shape
    if not (shape and check.method):
        return "The residuals are too few or too alike for their shape to be judged."
    if result.model.event:
        return "With a response of only 0 and 1, the errors cannot be normal."
    citation = _cite_test(result, shape.test, METHOD_NAMES[check.method])
    if problem := assessment.get_problem("non_normality"):
        sentence = f"{capitalize_sentence(problem.clause)} ({citation}), so {problem.consequence}."
        remark = " With this many rows, the coefficients' tests depend little on normality."
        return sentence + remark * (
            assessment.worst is None and problem.severity < MARGINAL_SEVERITY
        )
    if shape.test.p_value < result.alpha:
        return (
            f"The residuals are detectably not normal ({citation}), though their skewness, "
            f"{make_number(shape.skew, 2)}, and kurtosis, {make_number(shape.kurtosis, 2)}, are "
            "near a normal distribution's 0 and 3."
        )
    return f"The residuals show no clear departure from a normal distribution ({citation})."


@KIND.sentence("independence")
def _describe_independence(result: Diagnostics) -> str | None:
    """Whether rows have related residuals. Other than linear models have it only if they do."""
    assessment = result.assessment
    serial = assessment.get_problem("serial_correlation")
    clusters = assessment.get_problem("clusters")
    sentence = _describe_serial_correlation(result)
    if not clusters:
        return sentence
    is_relevant = serial or not result.checks.get("independence", Check()).holds
    return clusters.explanation + f" {sentence}" * bool(is_relevant)


def _describe_serial_correlation(result: Diagnostics) -> str | None:
    assessment, model = result.assessment, result.model
    problem, test = assessment.get_problem("serial_correlation"), result.tests.get("durbin_watson")
    if test is None:
        return problem.explanation if problem else None
    statistic = f"Durbin–Watson statistic {make_number(test.statistic, 2)}"
    if problem:
        curve = assessment.get_problem("curvature")
        is_comparable = curve is not None and curve.severity > problem.severity / 2
        is_suspect = is_comparable and assessment.checks.is_sorted_by_predictor
        remark = " The curve in the residuals may be the cause." * is_suspect
        return f"{capitalize_sentence(problem.evidence)} ({statistic}). {problem.remedy}{remark}"
    if not result.checks["independence"].holds:
        direction = "similar" if (test.effect_size or 0) > 0 else "opposite"
        opening = f"Neighbouring rows have {direction} residuals ({statistic})"
        if model.cluster and model.errors == "cluster":
            return (
                f"{opening}. The cluster-robust standard errors allow for that among rows with the "
                f"same {model.rows[model.cluster].label}, but not for links between the others."
            )
        scope = " where a predictor is tied" * assessment.checks.is_sorted_by_predictor
        return (
            f"{opening}, but the rows are sorted by {model.response.label}{scope}, so that says "
            "nothing of their independence."
        )
    is_low = 2 - test.statistic > 2 * SERIAL_CORRELATION_THRESHOLD
    if test.p_value < result.alpha and is_low and result.has_nonzero_residual_mean:
        return (
            f"The residuals do not average 0, which accounts for the low {statistic}; about their "
            "own mean, neighbours show no sizeable link."
        )
    return (
        "There is no clear, sizeable link between the residuals of neighbouring rows "
        f"({statistic}), though independence depends above all on how the data were collected."
    )


@KIND.sentence("dispersion")
def _describe_dispersion(result: Diagnostics) -> str | None:
    """Poisson models: whether the counts vary too much."""
    if (test := result.tests.get("pearson")) is None:
        return None
    if problem := result.assessment.get_problem("overdispersion"):
        return problem.explanation
    return (
        f"The counts vary {make_number(test.statistic / test.df, 2)} times as much as a Poisson "
        "model expects, which is no clear, sizeable excess."
    )


@KIND.sentence("influence")
def _describe_influence(result: Diagnostics) -> str:
    """Whether a few rows decide the fit."""
    about, count = result.model.rows.about, result.influential_count
    measures = result.most_influential
    largest = f"the largest Cook's distance is {make_number(measures['cooks_distance'])}"
    if not (problem := result.assessment.get_problem("influence")):
        if not count:
            return f"No single {about.row} moves the fit much: {largest}."
        # Only in a Poisson model, whose distances assume that the variance equals the mean.
        return (
            f"{capitalize_sentence(largest)}, but the excess variation of the counts inflates it."
        )
    largest += f", in row {measures['row']:.0f}" if result.is_shared else ""
    if count > 1:
        largest += f". It is above {COOKS_THRESHOLD} for {about.format_count(count)}"
    deletion, unit_leverage_count = result.assessment.checks.influence
    if deletion is None:
        return f"{problem.explanation} Among the other {about.rows}, {largest}."
    forced = (
        f" The model is also forced through {about.format_count(unit_leverage_count)} with "
        "leverage 1."
    )
    evidence, largest = map(capitalize_sentence, (problem.evidence, largest))
    return f"{evidence}. {problem.remedy} {largest}." + forced * bool(unit_leverage_count)


@KIND.sentence("collinearity")
def _describe_collinearity(result: Diagnostics) -> str:
    """Whether the predictors overlap."""
    if (values := build_inflation_values(result)) is None:
        requirement = "an intercept" if len(result.model.terms) > 1 else "at least two terms"
        return f"Variance inflation is defined only with {requirement}."
    if not (labels := list_collinear_labels(result)):
        return (
            f"The largest variance inflation factor is {values.max_vif}, below the usual warning "
            f"level of {VIF_THRESHOLD:g}."
        )
    sentence = (
        f"The variance inflation factor is above {VIF_THRESHOLD:g} for "
        f"{join_words(f'“{label}”' for label in labels)}."
    )
    if problem := result.assessment.get_problem("collinearity"):
        return f"{sentence} {problem.explanation}"
    return (
        f"{sentence} Powers and interactions overlap with their own columns by construction, so "
        "that need not be a fault."
    )
