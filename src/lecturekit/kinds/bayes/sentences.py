"""The sentences, equations and notes of `bayes`."""

import math
from collections.abc import Iterator

from scipy import stats

from lecturekit.inference.comparisons import problems
from lecturekit.inference.comparisons.hypotheses import (
    describe_mean,
    get_repeated_unit,
)
from lecturekit.inference.trials import Trials
from lecturekit.kinds.bayes.compute import ConjugateUpdate, DiscreteUpdate, MeanSample
from lecturekit.kinds.bayes.options import KIND
from lecturekit.kinds.bayes.values import build_conjugate_values, build_hypothesis_values
from lecturekit.prose.probabilities import format_equality, format_from_log, format_probability
from lecturekit.results import tex
from lecturekit.results.numbers import format_amount, format_percent, format_rounded
from lecturekit.results.step import Equation
from lecturekit.results.words import capitalize_sentence, format_count, join_sentences, join_words
from lecturekit.runtime.context import StepContext
from lecturekit.stats.distributions.families import format_parameter

# Below this size, treating the sample's standard deviation as known matters.
_SMALL_SAMPLE_SIZE = 30
# The prior predictive tail area below which the data conflict with the prior: 3 normal SDs.
_CONFLICT_TAIL_AREA = 0.00135
_LOSS_LABELS = {"zero_one": "zero–one"}


def quote_names(update: DiscreteUpdate) -> list[str]:
    """Return the name of each hypothesis for a sentence: quoted, unless it is an equation."""
    return [name if name.startswith("p = ") else f"“{name}”" for name in update.hypotheses.names]


def describe_parameter(update: ConjugateUpdate, *, article: str = "the ") -> str:
    """Return what is estimated: `the probability of heads`."""
    data = update.data
    if isinstance(data, Trials):
        return f"{article}probability of {data.event}"
    if not data.rows:
        return f"{article}mean"
    return describe_mean(data.rows[data.column].label, article=article)


@KIND.title
def _get_title(update: DiscreteUpdate | ConjugateUpdate) -> str:
    if isinstance(update, DiscreteUpdate):
        return "Bayes’ rule"
    return f"Bayesian inference for a {'probability' if update.prior.name == 'beta' else 'mean'}"


@KIND.sentence("interpretation")
def _interpret_update(update: DiscreteUpdate | ConjugateUpdate) -> str:
    """How the data change the prior, and any decision."""
    if isinstance(update, DiscreteUpdate):
        return join_sentences(
            _describe_hypotheses(update), _describe_posterior(update), _describe_action(update)
        )
    return join_sentences(
        _describe_prior_and_data(update),
        _describe_weights(update),
        _describe_interval(update),
        _describe_threshold(update),
        _describe_estimate(update),
    )


@KIND.sentence("finding")
def _summarise_update(update: DiscreteUpdate | ConjugateUpdate) -> str:
    """The posterior, in sentences that stand alone."""
    data = update.trials if isinstance(update, DiscreteUpdate) else update.data
    opening = f"After {describe_data(update)},"
    if isinstance(update, DiscreteUpdate):
        names = join_words(quote_names(update)[index] for index in update.best_indices)
        posterior = build_hypothesis_values(update)[update.best_indices[0]].posterior
        subject = f"{names} {'share' if update.best_indices[1:] else 'has'}"
        if update.trials and not isinstance(update.options.candidates, dict):
            opening += f" with p the probability of {update.trials.event},"
        sentence = f"{opening} {subject} the highest posterior probability, {posterior}."
    else:
        sentence = (
            f"From the prior and {describe_data(update)}, {describe_parameter(update)} is "
            f"estimated at {build_conjugate_values(update).estimate} "
            f"({format_percent(update.level)} credible interval "
            f"{update.scale.format_limits(*update.interval)})."
        )
    return join_sentences(data.definition if isinstance(data, Trials) else "", sentence)


@KIND.sentence("data")
def describe_data(update: DiscreteUpdate | ConjugateUpdate) -> str:
    """The data in a few words."""
    data = update.trials if isinstance(update, DiscreteUpdate) else update.data
    if data is None or isinstance(data, Trials):
        return update.options.evidence or (data.description if data else "the evidence")
    return data.rows.description if data.rows else format_count(data.n, "observation")


def _describe_hypotheses(update: DiscreteUpdate) -> str | None:
    if not (trials := update.trials):
        return None
    sentence = f"Let p be the probability of {trials.event}."
    if isinstance(candidates := update.options.candidates, dict):
        phrases = (f"{format_parameter(p)} under “{name}”" for name, p in candidates.items())
        sentence = f"The probability of {trials.event} is {join_words(phrases)}."
    return join_sentences(trials.definition, sentence)


def _describe_prior_and_data(update: ConjugateUpdate) -> str:
    data, unit, prior = update.data, update.unit, update.prior
    if isinstance(data, Trials):
        flatness = ", which is flat," * (prior.parameters == {"a": 1, "b": 1})
        return join_sentences(
            data.definition,
            f"The prior {prior.label}{flatness} and {data.description} give the posterior "
            f"{update.posterior.label}.",
        )
    (mean, sd), repeated = prior.parameters.values(), get_repeated_unit(unit)
    return (
        f"The prior is normal, with mean {format_amount(mean, unit)} and standard deviation "
        f"{format_amount(sd, repeated.of_difference)}. The mean for the {describe_data(update)} is "
        f"{format_amount(data.mean, repeated, within=data.std_error)}, with standard error "
        f"{format_amount(data.std_error, repeated.of_difference)}."
    )


@KIND.sentence("update")
def _describe_posterior(update: DiscreteUpdate) -> str:
    """How the data change the prior."""
    rows, names, data = build_hypothesis_values(update), quote_names(update), describe_data(update)
    best_index, rival_index = update.best_indices[0], update.likeliest_indices[0]
    best, rival = rows[best_index], rows[rival_index]
    if len(update.best_indices) > 1:
        return (
            f"Given {data}, {join_words(names[i] for i in update.best_indices)} are equally "
            f"probable, each with a posterior probability of {best.posterior}."
        )
    degree = "more" if len(rows) == 2 else "most"
    sentence = (
        f"Given {data}, the {degree} probable hypothesis is {names[best_index]}: its probability "
        f"was {best.prior} beforehand and is now {best.posterior}."
    )
    if best_index in update.likeliest_indices:
        return sentence
    if update.hypotheses.prior[rival_index] == 0:
        return f"{sentence} The data favour {names[rival_index]}, but the prior rules it out."
    return (
        f"{sentence} The data favour {names[rival_index]}, whose probability rises from "
        f"{rival.prior} to {rival.posterior}, but not by enough to overcome the prior."
    )


@KIND.sentence("update")
def _describe_weights(update: ConjugateUpdate) -> str:
    values = build_conjugate_values(update)
    unit, (low, high) = get_repeated_unit(update.unit), update.interval
    estimate = format_amount(update.sample_estimate, unit, within=high - low)
    prior_mean = format_amount(values.prior_mean, unit)
    return (
        f"The posterior mean, {values.mean}, gives {values.data_weight} of the weight to the "
        f"data’s own estimate, {estimate}, and the rest to the prior mean, {prior_mean}."
    )


@KIND.sentence("interval")
def _describe_interval(update: ConjugateUpdate) -> str:
    """The credible interval, as a sentence."""
    return (
        f"Given this prior and model, {describe_parameter(update)} lies in the credible interval "
        f"from {update.scale.format_limits(*update.interval)} with posterior probability "
        f"{format_percent(update.level)}."
    )


@KIND.sentence("above")
def _describe_threshold(update: ConjugateUpdate) -> str | None:
    """The probability of exceeding `threshold`, as a sentence."""
    if update.options.threshold is None or update.probability_above is None:
        return None
    return (
        f"{capitalize_sentence(describe_parameter(update))} is above "
        f"{update.unit.attach(format_parameter(update.options.threshold))} with posterior "
        f"probability {format_probability(update.probability_above)}."
    )


@KIND.sentence("decision")
def _describe_action(update: DiscreteUpdate) -> str | None:
    """The best action or estimate under `loss`."""
    if not update.decision:
        return None
    losses, (best, *ties) = update.decision.expected_losses, update.decision.best_actions
    if ties:
        actions = join_words(f"“{action}”" for action in (best, *ties))
        return (
            f"The actions {actions} share the least expected loss, {format_rounded(losses[best])}."
        )
    rival = min((action for action in losses if action != best), key=losses.__getitem__)
    best_loss, rival_loss = (
        format_rounded(losses[each], within=losses[rival] - losses[best]) for each in (best, rival)
    )
    return (
        f"The best action is “{best}”: its expected loss is {best_loss}, against {rival_loss} "
        f"for “{rival}”."
    )


@KIND.sentence("decision")
def _describe_estimate(update: ConjugateUpdate) -> str | None:
    if not isinstance(loss := update.options.loss, str):
        return None
    return (
        f"Under {_LOSS_LABELS.get(loss, loss)} loss the best estimate is the posterior "
        f"{update.estimate_name}, {build_conjugate_values(update).estimate}."
    )


@KIND.equation("formula")
def _build_bayes_rule_equation(update: DiscreteUpdate) -> Equation:
    """The update, with the numbers put in."""
    rows, evidence = build_hypothesis_values(update), format_from_log(update.log_evidence)
    first = rows[0]
    terms = [
        rf"{tex.format_digits(r.prior)} \times {tex.format_digits(r.likelihood)}" for r in rows
    ]
    total = " + ".join(terms) if len(terms) == 2 else tex.format_digits(evidence)
    return Equation(
        rf"P({tex.format_text(first.name)} \mid \text{{data}}) = \frac{{{terms[0]}}}{{{total}}} "
        + format_equality(first.posterior),
        f"The posterior probability of {first.name} is its prior, {first.prior}, times its "
        f"likelihood, {first.likelihood}, divided by {evidence}, which is {first.posterior}.",
    )


@KIND.equation("formula")
def _build_conjugate_equation(update: ConjugateUpdate) -> Equation:
    data, prior, posterior = update.data, update.prior.parameters, update.posterior.parameters
    if isinstance(data, Trials):
        a, b, new_a, new_b = (
            tex.format_digits(format_parameter(x)) for x in (*prior.values(), *posterior.values())
        )
        return Equation(
            rf"p \mid \text{{data}} \sim \operatorname{{Beta}}({a} + {data.successes},\ {b} + "
            rf"{data.trials - data.successes}) = \operatorname{{Beta}}({new_a},\ {new_b})",
            "Adding the successes and failures to the prior’s parameters gives "
            f"{update.posterior.label}.",
        )
    prior_weight = data.std_error**2 / (prior["sd"] ** 2 + data.std_error**2)
    sample_mean, posterior_mean = format_rounded(data.mean), format_rounded(posterior["mean"])
    terms = (
        _format_product(update.data_weight, sample_mean),
        _format_product(prior_weight, format_parameter(prior["mean"])),
    )
    return Equation(
        rf"E[\mu \mid \text{{data}}] = {' + '.join(terms)} "
        rf"\approx {tex.format_digits(posterior_mean)}",
        f"The posterior mean, {posterior_mean}, is a weighted average of the sample mean, "
        f"{sample_mean}, and the prior mean, {format_rounded(prior['mean'])}.",
    )


def _format_product(weight: float, mean: str) -> str:
    digits = tex.format_digits(mean)
    factor = f"({digits})" if digits.startswith("-") else digits
    return rf"{tex.format_digits(format_rounded(weight))} \times {factor}"


@KIND.notes
def _iterate_notes(update: ConjugateUpdate) -> Iterator[str]:
    data = update.data
    if not data.rows:
        return
    if not isinstance(data, Trials) and update.options.sd is None:
        sd = data.rows[data.column].format_difference(data.sd)
        warning = " With so few values, that understates the uncertainty."
        is_small = data.n < _SMALL_SAMPLE_SIZE
        yield f"The standard deviation of the data, {sd}, is treated as known.{warning * is_small}"
    if data.rows.about.design == "census":
        yield (
            "The data cover the whole population, so the posterior is about the process that "
            "produced them."
        )


def _check_prior(update: ConjugateUpdate) -> Iterator[problems.Problem]:
    """Yield a problem if the data lie far in a tail of the prior predictive distribution."""
    data, (first, second) = update.data, update.prior.parameters.values()
    if isinstance(data, Trials):
        # A beta distribution with the predictive moments, as SciPy sums a beta-binomial's terms.
        weight = first + second
        size = max(data.trials * (weight + 1) / (data.trials + weight) - 1, 1e-9)
        predictive = stats.beta(size * first / weight, size * second / weight)
        low, high = ((data.successes + shift) / data.trials for shift in (-0.5, 0.5))
    else:
        predictive = stats.norm(first, math.hypot(second, data.std_error))
        low = high = data.mean
    # A flat or U-shaped prior expects any share, though its tails are short.
    is_vague = isinstance(data, Trials) and max(first, second) <= 1
    if not is_vague and min(predictive.cdf(high), predictive.sf(low)) < _CONFLICT_TAIL_AREA:
        yield problems.Problem(
            "The data conflict with the prior.",
            "The data’s own estimate is far from anything that the prior expected, which is a "
            "reason to question the prior.",
        )


@KIND.sentence("caveat")
def _report_problems(update: DiscreteUpdate | ConjugateUpdate, context: StepContext) -> str:
    """The worst problem with the result, or nothing."""
    found: list[problems.Problem] = []
    data = update.trials if isinstance(update, DiscreteUpdate) else update.data
    if isinstance(update, ConjugateUpdate):
        found += _check_prior(update)
    elif update.trials:
        found += problems.check_candidates(update.trials, update.log_likelihoods.max())
    if isinstance(data, MeanSample) and data.rows:
        values = data.rows.frame[data.column]
        found += [*problems.check_row_order([values]), *problems.check_normality({"": values})]
    found += problems.check_design(data.rows if data else None)
    return problems.report_problems(found, context)
