"""Ranks a fitted model's problems. Every sentence on a model's adequacy reads this assessment."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from lecturekit.errors import UnsupportedDataError
from lecturekit.inference.models.checks import MAX_SEARCHED_ROWS, VIF_THRESHOLD, ModelChecks
from lecturekit.inference.models.model import FittedModel
from lecturekit.results.numbers import Count, format_percent, make_number
from lecturekit.results.words import capitalize_sentence, format_count, join_words
from lecturekit.stats.models import diagnostics, residual_patterns
from lecturekit.stats.models.fit import fit_model

type ProblemName = Literal[
    "influence", "curvature", "intercept", "serial_correlation", "clusters", "overdispersion",
    "unequal_spread", "non_normality", "collinearity", "few_rows",
]  # fmt: skip
SERIAL_CORRELATION_THRESHOLD = 0.2
_INTRACLASS_THRESHOLD = 0.3
_MIN_RELIABLE_CLUSTER_COUNT = 30
_MIN_LARGE_SAMPLE_DF = 50
# Among ten checks, one is often significant by chance, so a marginal test alone makes no caveat.
MARGINAL_SEVERITY = 0.9
_COUNT_WORDS = ("one", "two", "three", "four", "five")
_DEPARTURES = {
    "right_skew": "are skewed to the right",
    "left_skew": "are skewed to the left",
    "heavy_tails": "have heavy tails",
    "short_tails": "have short tails",
    "curved_qq": "bend away from the line of a QQ plot",
}


@dataclass(frozen=True)
class Problem:
    """One reason to doubt a model. Its clauses are in lower case, with no final full stop."""

    name: ProblemName
    severity: float = field(doc="For ranking. Below 1, inference on the coefficients is sound.")
    clause: str = field(doc="What was found, without numbers: `the residuals follow a curve`.")
    consequence: str = field(doc="A clause that can follow `so`.")
    evidence: str = field(doc="What was found, as a clause with numbers.")
    remedy: str = field(default="", doc="A whole sentence, or empty.")

    @property
    def sentence(self) -> str:
        """The problem and its consequence."""
        return f"{capitalize_sentence(self.clause)}, so {self.consequence}."

    @property
    def explanation(self) -> str:
        """The evidence, with the remedy or else the consequence."""
        ending = f". {self.remedy}" if self.remedy else f", so {self.consequence}."
        return capitalize_sentence(self.evidence) + ending

    @property
    def is_serious(self) -> bool:
        """Whether it puts the coefficients or their standard errors in doubt."""
        return self.severity >= 1


@dataclass(frozen=True)
class Assessment:
    """A model's problems, the worst first, and the measurements behind them."""

    checks: ModelChecks
    problems: tuple[Problem, ...]

    @property
    def worst(self) -> Problem | None:
        """The most severe problem, if any is serious."""
        return next((each for each in self.problems if each.is_serious), None)

    @property
    def caveat(self) -> str:
        """The sentence of `worst`, or an empty string."""
        return self.worst.sentence if self.worst else ""

    @property
    def caveats(self) -> str:
        """`caveat`, followed by the clauses of the other serious problems."""
        others = [each.clause for each in self.problems if each.is_serious][1:]
        # A clause may itself contain "and".
        return self.caveat + f" In addition, {', and '.join(others)}." * bool(others)

    def get_problem(self, name: ProblemName) -> Problem | None:
        """Return the problem `name`, if it was found."""
        return next((each for each in self.problems if each.name == name), None)


@dataclass(frozen=True)
class AssessmentValues:
    """The assessment, as values of a step."""

    problems: list[str] = field(
        doc="The problems found, worst first: influence, curvature, intercept, "
        "serial_correlation, clusters, overdispersion, unequal_spread, non_normality, "
        "collinearity or few_rows."
    )
    worst_problem: str = field(
        doc="The first that puts the coefficients or their standard errors in doubt, or empty."
    )


def build_assessment_values(assessment: Assessment) -> AssessmentValues:
    """Return the names of the problems in `assessment`."""
    worst = assessment.worst
    return AssessmentValues(
        [each.name for each in assessment.problems], worst.name if worst else ""
    )


def assess_model(model: FittedModel, alpha: float) -> Assessment:
    """Return the assessment of `model` at the significance level `alpha`, which is cached."""
    if alpha not in model.assessments:
        checks, problems = ModelChecks(model, alpha), []
        if not model.fit.is_exact:
            finders = (
                _find_influence, _find_curvature, _find_missing_intercept, _find_serial_correlation,
                _find_clusters, _find_overdispersion, _find_unequal_spread, _find_non_normality,
            )  # fmt: skip
            problems = [find(checks) for find in finders if model.fit.df_resid > 1]
            problems += [_find_collinearity(checks), _find_few_rows(checks)]
        ranked = sorted(filter(None, problems), key=lambda each: -each.severity)
        model.assessments[alpha] = Assessment(checks, tuple(ranked))
    assessment: Assessment = model.assessments[alpha]
    return assessment


def _find_influence(checks: ModelChecks) -> Problem | None:
    model, about = checks.model, checks.model.rows.about
    deletion, unit_leverage_count = checks.influence
    if deletion is None:
        if not unit_leverage_count:
            return None
        return Problem(
            "influence",
            # With one predictor, it is the slope that rests on that row.
            3 if model.df_model == 1 else 1.05,
            f"a coefficient rests on a single {about.row}",
            "that estimate cannot be checked against the rest of the data",
            f"the model is forced through {about.format_count(unit_leverage_count)} with leverage "
            "1, on which a coefficient depends entirely",
            "The rest of the data cannot check that coefficient.",
        )
    shifts, count = deletion.shifts.copy(), len(deletion.rows)
    shifts[0] *= not (model.has_intercept and model.terms)
    index = int(shifts.round(9).argmax())
    coefficient = model.coefficients[index]
    rows, pronoun = deletion.rows, f"that {about.row}" if count == 1 else "them"
    deleted = pronoun
    if count == 1 and len(deletion.other_rows):
        # Two rows can shift a coefficient in opposite directions, so neither may be omitted.
        deleted = f"row {model.X.index[rows[0]] + 1} alone" if about.share else "one of them"
        rows, pronoun = np.union1d(rows, deletion.other_rows), "any one of them"
        count = len(rows)
    count_word = _COUNT_WORDS[count - 1] if count <= len(_COUNT_WORDS) else count
    subject, verb = f"{count_word} {about.rows}", "have"
    if count == 1:
        subject, verb = f"one {about.row}", "has"
    numbers = join_words(model.X.index[rows] + 1)
    location = f" ({'row' if count == 1 else 'rows'} {numbers})" * about.share
    outcome, severity = "could not be estimated", max(1.5 * float(shifts[index]), 1.2)
    with suppress(UnsupportedDataError):
        X, y, offset = (
            None if each is None else np.delete(each.to_numpy(), deletion.rows, axis=0)
            for each in (model.X, model.y, model.offset)
        )
        estimate = fit_model(X, y, model.family, model.link, offset).estimates[index]
        scale = coefficient.stored_scale
        outcome = f"would move from {scale.format_change(coefficient.estimate, estimate)}"
        # In many rows, a shift of several standard errors can be a small part of the estimate.
        if abs(estimate - coefficient.estimate) < 0.05 * abs(coefficient.estimate):
            severity = 1.2
    return Problem(
        "influence",
        severity,
        f"{subject} {verb} a large influence on the fit",
        f"the estimates would be noticeably different without {pronoun}",
        f"{subject}{location} {verb} a large influence on the fit: without {deleted}, "
        f"{coefficient.phrase} {outcome}",
        "It is worth checking the data for errors, and reporting the fit both ways.",
    )


def _find_curvature(checks: ModelChecks) -> Problem | None:
    model, threshold = checks.model, diagnostics.CURVATURE_THRESHOLD
    if _find_missing_intercept(checks):
        return None
    has_one_axis = len(checks.axes) == len(model.design.sources) == 1
    axis = model.rows[checks.axes[0]].label if has_one_axis else "the fitted values"
    is_marginal = False
    if (curve := checks.curve) and curve.share > threshold:
        share, size = curve.share, max(curve.penalised_share, 0)
        if curve.axis < len(checks.axes):
            axis = model.rows[checks.axes[curve.axis]].label
    # In many rows RESET is slow, and can find nothing large that the search has missed.
    elif (
        (curve or model.fit.n <= MAX_SEARCHED_ROWS)
        and checks.reset
        and checks.reset[0].p_value < checks.alpha
    ):
        test, n = checks.reset[0], model.fit.n
        share = test.effect_size or 0
        size = max(1 - (1 - share) * n ** (test.df / n), 0)
        is_marginal = test.p_value >= checks.search_alpha
    else:
        return None
    if share <= threshold:
        return None
    amount = "nearly all" if share > 0.99 else f"about {format_percent(round(share, 2))}"
    verb = "seem to follow" if is_marginal else "follow"
    is_line = model.is_linear and model.predictor and all(
        each.is_plain for each in model.design.factors.values()
    )  # fmt: skip
    return Problem(
        "curvature",
        MARGINAL_SEVERITY if is_marginal and size < 0.1 else 1 + 10 * size,
        f"the residuals {verb} a curve",
        f"{'a straight line' if is_line else 'the model'} may miss part of the pattern",
        f"plotted against {axis}, the residuals {verb} a curve that accounts for {amount} of their "
        "variation",
        "A transformation or a further term may describe the data better.",
    )


def _find_missing_intercept(checks: ModelChecks) -> Problem | None:
    test = checks.intercept_test
    share = test.effect_size or 0 if test and test.p_value < checks.alpha else 0
    if share <= diagnostics.CURVATURE_THRESHOLD:
        return None
    return Problem(
        "intercept",
        1 + 10 * share,
        "the data call for an intercept, which the model lacks",
        "its coefficients are distorted",
        f"adding an intercept would remove {format_percent(share)} of the residual sum of squares",
    )


def _find_serial_correlation(checks: ModelChecks) -> Problem | None:
    model, residuals = checks.model, checks.model.fit.pearson_residuals
    r, p_value = residual_patterns.compute_autocorrelation(residuals)
    if model.is_linear and abs(r) > SERIAL_CORRELATION_THRESHOLD / 2:
        r, p_value = checks.durbin_watson.effect_size or 0, checks.durbin_watson.p_value
    if model.errors == "cluster":
        # The standard errors allow for any correlation within a cluster, so it must hold between
        # clusters too.
        ids = model.rows.frame[model.cluster].factorize()[0]
        between = residual_patterns.compute_autocorrelation(residuals, ids[1:] != ids[:-1])
        if between[0] * np.sign(r) <= SERIAL_CORRELATION_THRESHOLD:
            return None
        p_value = max(p_value, between[1])
    is_large = abs(r) > SERIAL_CORRELATION_THRESHOLD and p_value < checks.alpha
    if not is_large or checks.is_sorted_by_response:
        return None
    is_marginal = p_value >= checks.search_alpha
    verb = "seem to have" if is_marginal else "have"
    clause = f"neighbouring rows {verb} {'similar' if r > 0 else 'opposite'} residuals"
    # Long runs of one outcome look the same in batches that were sorted and in a time series.
    may_be_sorted = bool(model.event) and r > 0.9
    return Problem(
        "serial_correlation",
        # On the scale of a curve's severity, since either can mimic the other in sorted rows.
        MARGINAL_SEVERITY if is_marginal else 1 + 10 * r**2,
        clause + " (perhaps only from sorting the file by outcome)" * may_be_sorted,
        "the errors may not be independent, as the intervals and tests assume",
        f"{clause}, with a correlation of {make_number(r, 2)} from one to the next",
        # Omitted groups inflate the standard error of a predictor that is balanced within them.
        "If the rows are in order of time or place, the standard errors are "
        f"{'probably too small' if r > 0 else 'in doubt'}; if they are listed by group, the "
        "model should allow for the groups.",
    )


def _find_clusters(checks: ModelChecks) -> Problem | None:
    model, rows = checks.model, checks.model.rows
    if model.errors == "cluster":
        count = (model.covariance.df or 0) + 1
        if count >= _MIN_RELIABLE_CLUSTER_COUNT or not model.cluster:
            return None
        clause = f"the rows come from only {Count(count)} values of {rows[model.cluster].label}"
        consequence = "even cluster-robust standard errors tend to be too small"
        return Problem("clusters", 1 + 5 / count, clause, consequence, clause)
    residuals, candidates = model.fit.pearson_residuals[:MAX_SEARCHED_ROWS], []
    for label, codes in model.groupings.items():
        r, p_value = residual_patterns.compute_intraclass_correlation(
            residuals[codes >= 0], codes[codes >= 0]
        )
        if r > _INTRACLASS_THRESHOLD and p_value * len(model.groupings) < checks.search_alpha:
            candidates.append((r, label))
    if not candidates:
        return None
    r, label = max(candidates)
    clause = f"{rows.about.rows} with the same {label} have similar residuals"
    return Problem(
        "clusters",
        1 + 10 * r,
        clause,
        "the errors may not be independent, as the intervals and tests assume",
        f"{clause}, with a correlation of {make_number(r, 2)} within a group",
        "If those are natural groups, the standard errors may be too small.",
    )


def _find_overdispersion(checks: ModelChecks) -> Problem | None:
    test = checks.dispersion
    if test is None or not diagnostics.is_overdispersed(test, checks.alpha):
        return None
    ratio, is_classical = test.statistic / test.df, checks.model.errors == "classical"
    return Problem(
        "overdispersion",
        1 + ratio if is_classical else 0.5,
        "the counts vary more than a Poisson model allows",
        "its usual standard errors and p-values are too small",
        f"the counts vary {make_number(ratio)} times as much as a Poisson model allows",
        "The usual standard errors and p-values are therefore too small."
        if is_classical
        else "The model's robust standard errors allow for this.",
    )


def _find_unequal_spread(checks: ModelChecks) -> Problem | None:
    model, test = checks.model, checks.breusch_pagan
    location = "for some fitted values as for others"
    if test and diagnostics.is_heteroscedastic(test, checks.alpha):
        ratio, location = test.effect_size, "for some values of the predictors as for others"
        if predictor := model.predictor:
            x = model.X.iloc[:, 1].to_numpy()
            order = 1 if (x - x.mean()) @ model.fit.residuals**2 > 0 else -1
            if predictor.is_categorical:
                low, high = list(predictor.levels.values())[::order]
                location = f"where {predictor.label} is “{high}” as where it is “{low}”"
            elif np.isin(x, ends := (x.min(), x.max())).all():
                low, high = (predictor.format_amount(end).text for end in ends[::order])
                location = f"where {predictor.label} is {high} as where it is {low}"
            else:
                low, high = ("below", "above")[::order]
                location = f"where {predictor.label} is {high} its mean as {low} it"
    # A curve also varies the size of the residuals.
    elif not test or model.event or checks.curve or (checks.spread_ratio_by_thirds or 0) < 1.5:
        return None
    else:
        ratio = checks.spread_ratio_by_thirds
    is_marginal = checks.search_alpha <= test.p_value < checks.alpha
    clause = f"the residuals do not {'seem to ' * is_marginal}have constant spread"
    is_classical = model.errors == "classical"
    size = f": it is about {make_number(ratio, 1)} times as large {location}" if ratio else ""
    severity = min(ratio or 3, 3)
    if is_marginal and severity < 2:
        severity = MARGINAL_SEVERITY
    return Problem(
        "unequal_spread",
        severity if is_classical else 0.6,
        clause,
        "the usual standard errors may be wrong",
        clause + size,
        "The usual standard errors assume constant spread, so robust ones are safer."
        if is_classical
        else "The model's robust standard errors allow for this.",
    )


def _find_non_normality(checks: ModelChecks) -> Problem | None:
    model, shape = checks.model, checks.shape
    if model.event or not (shape and shape.departures and shape.test.p_value < checks.alpha):
        return None
    clause = f"the residuals {join_words(_DEPARTURES[name] for name in shape.departures)}"
    # Cochran's rule for the sample size at which a mean is close to normal.
    is_rough = model.fit.df_resid < max(_MIN_LARGE_SAMPLE_DF, 25 * shape.skew**2)
    affected = "p-values and intervals" if is_rough else "prediction intervals"
    consequence = f"{affected} that assume normal errors are only rough"
    severity = MARGINAL_SEVERITY if shape.test.p_value >= checks.search_alpha else 1.1
    return Problem("non_normality", severity if is_rough else 0.4, clause, consequence, clause)


def _find_collinearity(checks: ModelChecks) -> Problem | None:
    model, frame = checks.model, checks.inflation
    if frame is None:
        return None
    factors = model.design.factors
    sources = [{s for name in term.factors for s in factors[name].sources} for term in model.terms]
    # Powers and interactions overlap with their own columns by construction.
    candidates = [
        (round(factor, 9), term.label)
        for term, own, factor in zip(model.terms, sources, frame["se_factor"], strict=True)
        if factor**2 > VIF_THRESHOLD and sum(bool(own & other) for other in sources) == 1
    ]
    if not candidates:
        return None
    factor, label = max(candidates, key=lambda pair: pair[0])
    return Problem(
        "collinearity",
        min(factor / 2, 3),
        "the predictors overlap heavily",
        "their separate coefficients are hard to tell apart",
        f"the predictors overlap heavily: the standard error for “{label}” is about "
        f"{make_number(factor, 1)} times what it would be if they were uncorrelated",
        "Their separate coefficients are hard to tell apart.",
    )


def _find_few_rows(checks: ModelChecks) -> Problem | None:
    model, fit = checks.model, checks.model.fit
    if model.family == "binomial":
        count = int(min(model.y.sum(), fit.n - model.y.sum()))
        if count >= 10 * model.df_model:
            return None
        clause = f"the rarer outcome occurs in only {model.rows.about.format_count(count)}"
        evidence = f"{clause}, fewer than 10 for each coefficient"
        consequence = "the tests and intervals are rough"
    elif fit.df_resid < 10:
        freedom = f"{format_count(fit.df_resid, 'residual degree')} of freedom"
        clause = evidence = f"the model has only {freedom}"
        consequence = "the tests and intervals lean on assumptions that the data can hardly check"
    else:
        return None
    return Problem("few_rows", 1.5, clause, consequence, evidence)
