"""The sentences about a model as a whole, and about its focal coefficient."""

from dataclasses import replace

from lecturekit.inference.models.assessment import Problem
from lecturekit.inference.models.labels import (
    get_level_label,
    is_nonlinear_factor,
    is_plain_main_effect,
)
from lecturekit.kinds.regression import equations, notes  # noqa: F401  They register outputs.
from lecturekit.kinds.regression.compute import Regression
from lecturekit.kinds.regression.options import KIND
from lecturekit.kinds.regression.readings import Reading
from lecturekit.prose.conclusions import (
    describe_conclusion,
    describe_confidence,
    describe_population,
    describe_scope,
)
from lecturekit.results.metadata import Variable
from lecturekit.results.numbers import (
    NO_UNIT,
    Count,
    format_p_value,
    format_percent,
    make_number,
)
from lecturekit.results.quantities import Quantity
from lecturekit.results.words import capitalize_sentence, format_count, join_sentences, join_words
from lecturekit.runtime.context import StepContext
from lecturekit.stats.models.standard_errors import run_wald_test

_MAX_READINGS = 8
_MAX_NAMED_TERMS = 6


@KIND.title
def _make_title(result: Regression) -> str:
    scale = result.model.scale
    return capitalize_sentence(f"{scale.name} for {(scale.logged or result.model.response).label}")


@KIND.sentence("interpretation")
def _interpret_model(result: Regression, context: StepContext) -> str:
    """The readings, how well the model fits, and what the design allows."""
    model, readings = result.model, _list_distinct_readings(result)
    shown = readings[:_MAX_READINGS]
    repeats_adjustment = sum(reading.is_adjusted for reading in shown) > 1
    sentences = [reading.format_text(states_adjustment=not repeats_adjustment) for reading in shown]
    if repeats_adjustment:
        sentences.insert(0, "Each comparison that follows holds the other predictors fixed.")
    if len(readings) > len(shown):
        sentences.append("The other coefficients are read in the same way.")
    if _is_focal_central(result):
        interval = _describe_interval(result, context) if _is_focal_tested(result) else None
    else:
        interval = _describe_open_signs(result, context)
    overall = [_describe_fit_quality(result), _describe_scope(result)] if model.terms else []
    return join_sentences(*sentences, interval, *overall)


def _is_focal_central(result: Regression) -> bool:
    return result.model.df_model <= 1 or result.model.spec.term is not None


def _describe_open_signs(result: Regression, context: StepContext) -> str:
    """Return which of the differences that the readings state are within sampling error."""
    model = result.model
    labels = [
        f"“{coefficient.label}”"
        for coefficient, column, p_value in zip(
            model.coefficients, model.design.columns, model.table["p_value"], strict=True
        )
        if p_value > 1 - context.level
        and any(piece.role != "level" for piece in column.pieces)
        and not any(is_nonlinear_factor(model.design, name) for name in column.factors)
    ]
    if not labels:
        return ""
    subject = (
        join_words(labels) if len(labels) <= _MAX_NAMED_TERMS else f"{len(labels)} coefficients"
    )
    return (
        f"For {subject}, the {format_percent(context.level)} confidence interval includes 0, so "
        "the data leave the direction open."
    )


@KIND.sentence("finding")
def _summarise_model(result: Regression, context: StepContext) -> str:
    """The main result, in one or two sentences that stand alone."""
    model, scale = result.model, result.model.scale
    target = scale.mean if model.event else (scale.logged or model.response).label
    opening = f"In a {scale.name} for {target}"
    if not (_is_focal_central(result) and _is_focal_tested(result)):
        return f"{opening}, {_summarise_terms(result, context.alpha)}."
    coefficient = model.coefficients[result.focal_index]
    effect, phrase = coefficient.effect, coefficient.phrase
    if _has_ratio(result):
        label = _list_predictors(result)[0].label
        is_named = model.predictor is not None and effect.scale.per.endswith(label)
        means = "geometric means" if scale.logged else "means"
        name = f"ratio of {means}" if scale.ratio_name == "ratio" else scale.ratio_name
        phrase = f"the {name}" + f" for “{coefficient.label}”" * (not is_named)
    else:
        phrase, effect = _choose_additive_effect(result)
        if model.predictor and scale.linear == scale.mean:
            # The phrase names the response.
            opening = f"In a {scale.name}"
    # The estimate gives the unit, but a currency's symbol belongs to each number.
    unit = effect.scale.unit if effect.scale.unit.is_currency else NO_UNIT
    limits = replace(effect, scale=replace(effect.scale, unit=unit, per="")).format_interval()
    row, null = model.table.iloc[result.focal_index], int(bool(effect.scale.base))
    is_open = bool(model.terms and row["conf_low"] <= 0 <= row["conf_high"])
    return (
        f"{opening}, {phrase} is {effect.format_estimate()} "
        f"({format_percent(context.level)} confidence interval {limits})."
    ) + f" The interval includes {null}, so the data leave the direction open." * is_open


def _summarise_terms(result: Regression, alpha: float) -> str:
    model, covariance = result.model, result.model.covariance
    if model.fit.is_exact:
        return "the fit is exact"
    columns = [column for column in model.design.columns if column.pieces]
    is_separable = model.has_intercept and all(
        is_plain_main_effect(model.design, column) for column in columns
    )
    indices = (list(term.columns) for term in model.terms)
    tests = [run_wald_test(model.estimates[i], covariance.root[i], covariance.df) for i in indices]
    if not (is_separable and tests and all(tests)):
        return _describe_share(result)
    phrases = [
        term.phrase
        for term, test in zip(model.terms, tests, strict=True)
        if test and test[1] < alpha
    ]
    if len(model.terms) == 1:
        verdict = "evidence" if phrases else "no convincing evidence"
        return f"there is {verdict} of a difference by {model.terms[0].phrase}"
    if not phrases:
        return (
            f"{_describe_share(result)}. No one predictor shows a convincing association once the "
            "others are allowed for"
        )
    subject = join_words(phrases) if len(phrases) <= _MAX_NAMED_TERMS else f"{len(phrases)} of them"
    return (
        f"{_describe_share(result)}. With the others allowed for, there is evidence of an "
        f"association for {'each of them' if len(phrases) == len(tests) else subject}"
    )


def _describe_share(result: Regression) -> str:
    model, statistics = result.model, result.statistics
    subject, suffix = ("the predictors", "") if _list_predictors(result)[1:] else ("the model", "s")
    if not model.is_linear:
        if (share := statistics["deviance_explained"]) is None:
            return f"the residual deviance is {make_number(model.fit.deviance)}"
        return f"{subject} reduce{suffix} the deviance by {format_percent(share)}"
    whole = "variation" if model.has_intercept else "sum of squares about 0"
    whole += " on the log scale" * bool(model.scale.logged)
    whole += " that the offset leaves" * bool(model.design.offsets)
    share = format_percent(statistics["r_squared"] or 0)
    return f"{subject} account{suffix} for {share} of the {whole}"


def _choose_additive_effect(result: Regression) -> tuple[str, Quantity]:
    """Return the focal coefficient's name and size, for the step of its reading if possible."""
    model, index = result.model, result.focal_index
    coefficient, scale = model.coefficients[index], model.scale
    effect = coefficient.effect
    if effect.scale.base:
        return coefficient.phrase, replace(effect, scale=coefficient.stored_scale)
    is_rescaled = effect.scale.factor != (100 if scale.is_linear_probability else 1)
    if is_rescaled and is_plain_main_effect(model.design, model.design.columns[index]):
        return f"the difference in {scale.linear}", effect
    return coefficient.phrase, effect


def _has_ratio(result: Regression) -> bool:
    """Return whether the focal coefficient gives one ratio for the whole of its factor's effect."""
    model, index = result.model, result.focal_index
    is_plain = model.has_intercept and is_plain_main_effect(
        model.design, model.design.columns[index]
    )
    return is_plain and model.coefficients[index].effect.scale.base is not None


def _list_distinct_readings(result: Regression) -> list[Reading]:
    return list(dict.fromkeys(result.readings[result.model.has_intercept :] or result.readings))


def _list_predictors(result: Regression) -> list[Variable]:
    design = result.model.design
    names = (name for factor in design.factors.values() for name in factor.sources)
    return [result.model.rows[name] for name in dict.fromkeys(names)]


def _is_focal_tested(result: Regression) -> bool:
    return result.model.coefficients[result.focal_index].std_error > 0


@KIND.sentence("caveat")
def _get_caveat(result: Regression) -> str:
    """The model's worst problem and its consequence. It may be empty."""
    return result.assessment.caveat


@KIND.sentence("doubt")
def _get_doubt(result: Regression) -> str:
    """That problem as a clause, such as `the residuals follow a curve`. It may be empty."""
    return worst.clause if (worst := result.assessment.worst) else ""


@KIND.sentence("name")
def _get_model_name(result: Regression) -> str:
    """The kind of model, such as `logistic regression`."""
    return result.model.scale.name


@KIND.sentence("formula")
def _get_formula(result: Regression) -> str:
    """The formula, with roles filled in."""
    return result.model.formula


@KIND.sentence("event")
def _get_event(result: Regression) -> str | None:
    """With two outcomes, the one that is modelled, as a clause."""
    return result.model.event or None


@KIND.sentence("description")
def _describe_model(result: Regression) -> str:
    """What was fitted to what."""
    model, rows = result.model, result.model.rows
    predictors = join_words(each.label for each in _list_predictors(result))
    target = model.scale.mean if model.event else model.response.label
    method = "least squares" if model.is_linear else "maximum likelihood"
    return (
        f"We fit a {model.scale.name} to {rows.description} by {method}, estimating {target} "
        f"{f'from {predictors}' if predictors else 'by one number'}."
    )


@KIND.sentence("reading")
def _format_focal_reading(result: Regression) -> str:
    """The focal coefficient in a sentence."""
    return result.readings[result.focal_index].format_text()


@KIND.sentence("readings")
def _format_readings(result: Regression) -> str:
    """Every coefficient but the intercept."""
    return " ".join(reading.format_text() for reading in _list_distinct_readings(result))


@KIND.sentence("interval")
def _describe_interval(result: Regression, context: StepContext) -> str:
    """The focal coefficient's interval in a sentence."""
    if not _is_focal_tested(result):
        return "With no estimated error there is no confidence interval."
    model, scale = result.model, result.model.scale
    effect = model.coefficients[result.focal_index].effect
    phrase, additive = _choose_additive_effect(result)
    opening = describe_confidence(context.level, model.rows.about)
    text = f"{opening} {phrase} is between {additive.format_interval('and')}"
    if _has_ratio(result):
        if effect.scale.per == additive.scale.per:
            effect = replace(effect, scale=replace(effect.scale, per=""))
        article = "an" if scale.link == "logit" else "a"
        text += f", which is {article} {scale.ratio_name} of {effect.format_interval()}"
    return text + (", if the model can be trusted." if _find_doubt(result) else ".")


def _find_doubt(result: Regression) -> Problem | None:
    """Return the worst problem that invalidates tests. Standard errors allow for collinearity."""
    problems = (each for each in result.assessment.problems if each.name != "collinearity")
    return next((each for each in problems if each.is_serious), None)


def _qualify_test(result: Regression) -> str:
    problem = _find_doubt(result)
    return f" The test calls for caution, because {problem.clause}." if problem else ""


@KIND.sentence("hypotheses")
def _describe_hypotheses(result: Regression) -> str:
    """Both hypotheses about the focal coefficient."""
    null, alternative = _describe_null(result), _describe_alternative(result)
    return f"The null hypothesis is that {null}. The alternative is that {alternative}."


@KIND.sentence("null_hypothesis")
def _describe_null(result: Regression) -> str:
    """As a clause."""
    return _describe_hypothesis(result, is_null=True)


@KIND.sentence("alternative_hypothesis")
def _describe_alternative(result: Regression) -> str:
    """As a clause."""
    return _describe_hypothesis(result, is_null=False)


def _describe_hypothesis(result: Regression, *, is_null: bool) -> str:
    model, index = result.model, result.focal_index
    column, scope = model.design.columns[index], describe_population(model.rows)
    if not (model.has_intercept and is_plain_main_effect(model.design, column)):
        return f"{model.coefficients[index].phrase} is {'0' if is_null else 'not 0'} {scope}"
    piece = column.pieces[0]
    factor = model.design.factors[piece.factor]
    label, scale = factor.variable.label, model.scale
    if factor.kind == "category":
        levels = f"“{get_level_label(factor, piece.index)}” and “{get_level_label(factor, 0)}”"
        effect = f"difference in {scale.mean} between the levels {levels} of {label}"
    elif factor.kind == "condition":
        effect = f"difference in {scale.mean} by {label}"
    else:
        target = model.response.label if model.is_linear and not model.event else scale.linear
        effect = f"linear association between {label} and {target}"
    adjustment = ", once the other predictors are allowed for" * (len(model.terms) > 1)
    return f"there is {'no' if is_null else 'a'} {effect} {scope}{adjustment}"


@KIND.sentence("conclusion")
def _describe_conclusion(result: Regression, context: StepContext) -> str:
    """The outcome of that test."""
    if not _is_focal_tested(result):
        return "With no estimated error there is nothing to base a test on."
    p_value = result.model.table["p_value"].iloc[result.focal_index]
    claim = _describe_hypothesis(result, is_null=False)
    return describe_conclusion(p_value, context.alpha, claim) + _qualify_test(result)


@KIND.sentence("goodness")
def _describe_fit_quality(result: Regression) -> str:
    """How much of the variation the model accounts for."""
    model, statistics, label = result.model, result.statistics, result.model.response.label
    if model.fit.is_exact:
        return f"The model reproduces every value of {label} exactly."
    if not model.is_linear:
        return f"{capitalize_sentence(_describe_share(result))}."
    share = format_percent(statistics["r_squared"] or 0)
    if not model.has_intercept:
        return (
            f"The model accounts for {share} of the sum of squares of {label} about 0, which is "
            "not the share of its variation about its mean."
        )
    sentence = f"The model accounts for {share} of the variation in {label}"
    sentence += " that the offset leaves" * bool(model.design.offsets)
    if model.event:
        return f"{sentence}."
    distance = model.response.format_difference(result.median_residual)
    return f"{sentence}, and half of the {model.rows.about.rows} lie within {distance} of the fit."


@KIND.sentence("overall")
def _describe_overall_test(result: Regression, context: StepContext) -> str:
    """The test of all the slopes together."""
    model, statistics, df = result.model, result.statistics, result.model.df_model
    test = "lr" if statistics.get("f_statistic") is None else "f"
    statistic, p_value = statistics.get(f"{test}_statistic"), statistics.get(f"{test}_p_value")
    if statistic is None or p_value is None:
        return "There is no test of the model as a whole."
    if test == "lr":
        name, degrees = "likelihood ratio", format_count(df, "degree")
    elif model.covariance.df:
        name, degrees = "F", f"{df} and {Count(model.covariance.df)} degrees"
    else:
        name, degrees, statistic = "Wald", format_count(df, "degree"), statistic * df
    subject = "at least one of the coefficients" + " other than the intercept" * model.has_intercept
    verdict = "evidence" if p_value < context.alpha else "no convincing evidence"
    return (
        f"The {name} statistic is {make_number(statistic)} on {degrees} of freedom "
        f"({format_p_value(p_value, context.alpha).stated}), which is {verdict} that "
        f"{subject if df > 1 else model.coefficients[-1].phrase} differs from 0."
    ) + _qualify_test(result)


@KIND.sentence("scope")
def _describe_scope(result: Regression) -> str:
    """What the design of the study allows one to say."""
    return describe_scope(result.model.rows.about, _list_predictors(result))
