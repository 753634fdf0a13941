"""The options of a Bayesian step, and the prior that they describe."""

import math
import re
from dataclasses import dataclass, field
from typing import Any

from pydantic import Field, TypeAdapter, ValidationError

from lecturekit.errors import UserError, build_unknown_name_error
from lecturekit.inference.trials import MAX_TRIALS, TrialsOptions, check_trials, has_trials
from lecturekit.kinds.framework.kind import Kind
from lecturekit.prose.probabilities import NumberOrFraction, ProbabilityOrFraction
from lecturekit.results.words import join_words
from lecturekit.runtime.context import StepContext
from lecturekit.runtime.options import describe_contents
from lecturekit.stats.distributions.families import (
    Distribution,
    format_parameter,
    make_distribution,
    resolve_family_name,
)

MAX_HYPOTHESES = 25
# The estimate that is best under each loss.
LOSS_ESTIMATES = {"squared": "mean", "absolute": "median", "zero_one": "mode"}
_TRIAL_OPTIONS = ("sequence", "successes", "trials", "success")
_PRIOR_HINT = (
    "Give hypotheses and their probabilities, as in `{0.5: 0.9, 0.75: 0.1}`; or "
    "`{family: beta, a: 1, b: 1}`; or `{family: normal, mean: 60, sd: 5}`."
)


class BayesOptions(TrialsOptions):
    """The options of `bayes`."""

    prior: dict[str, float | str] | list[float | str] | str | None = None
    """Hypotheses with their probabilities (`{0.5: 0.9, 0.75: 0.1}`, or names as keys); a list with
    a probability for each of the `candidates`; `{family: beta, a: 1, b: 1}` for a probability; or
    `{family: normal, mean: 60, sd: 5}` for a mean. It defaults to equal probabilities for
    hypotheses, and otherwise to the flat beta prior."""
    candidates: list[ProbabilityOrFraction] | dict[str, ProbabilityOrFraction] | None = None
    """The probability of success under each hypothesis: a list, or a mapping from their names."""
    likelihood: dict[str, ProbabilityOrFraction] | None = None
    """In place of trials, the probability of what was observed under each named hypothesis."""
    evidence: str | None = None
    """What was observed, in words: a positive test."""
    loss: dict[str, dict[str, NumberOrFraction] | list[NumberOrFraction]] | str | None = None
    """For hypotheses, each action with its loss under each of them. For a beta or normal prior,
    squared (the default), absolute or zero_one, which choose the estimate."""
    mean: float | None = Field(None, ge=-1e15, le=1e15)
    """For a normal prior, the mean of the sample, in place of a `column`."""
    n: int | None = Field(None, ge=1, le=MAX_TRIALS)
    """The size of that sample."""
    sd: float | None = Field(None, ge=1e-15, le=1e15)
    """The known standard deviation of one observation. It defaults to that of the column."""
    threshold: NumberOrFraction | None = None
    """A value for which to give the posterior probability of exceeding it."""


KIND = Kind(
    "bayes",
    BayesOptions,
    summary="Bayes' rule for hypotheses and decisions, for a probability, or for a mean.",
    section=("interpretation", "formula", "tables.posterior", "figures.posterior", "tables.loss"),
)


@dataclass(frozen=True)
class Hypotheses:
    """A discrete prior. Each list has an entry for each hypothesis."""

    keys: list[str] = field(doc="As typed.")
    names: list[str] = field(doc="As printed.")
    prior: list[float]
    probabilities: list[float] = field(doc="Of success, or of the evidence if there are no trials.")
    losses: dict[str, list[float]] = field(doc="By action.")


@KIND.check
def read_prior(options: BayesOptions, context: StepContext) -> Hypotheses | Distribution:
    """Return the prior that `options` specify, without reading any rows.

    Raises:
        UserError: The options are incomplete or conflict.
    """
    prior = options.prior
    has_numeric_keys = isinstance(prior, dict) and all(
        _parse_number(key) is not None for key in prior
    )
    if has_numeric_keys or options.candidates is not None or options.likelihood is not None:
        _reject_options(options, ("mean", "n", "sd", "threshold"), "a list of hypotheses")
        if options.likelihood is None:
            check_trials(options)
        else:
            _reject_options(
                options, (*_TRIAL_OPTIONS, "column", "candidates"), "a typed `likelihood`"
            )
        return _read_hypotheses(options)
    conjugate = _read_conjugate_prior(prior)
    _reject_options(options, ("evidence",), f"a {conjugate.name} prior")
    if isinstance(options.loss, dict) or options.loss not in (None, *LOSS_ESTIMATES):
        message = f"With a {conjugate.name} prior, `loss` is {join_words(LOSS_ESTIMATES, 'or')}."
        raise UserError(message, option="loss")
    if conjugate.name == "normal":
        _check_sample(options, context)
        return conjugate
    if prior is None and (options.mean is not None or not has_trials(options)):
        raise UserError("This step needs a `prior` and data.", _PRIOR_HINT)
    _reject_options(
        options, ("mean", "n", "sd"), "a beta prior, which takes `successes` and `trials`"
    )
    check_trials(options)
    if options.threshold is not None and not 0 < options.threshold < 1:
        raise UserError("The threshold must lie between 0 and 1.", option="threshold")
    return conjugate


def _reject_options(options: BayesOptions, names: tuple[str, ...], conflict: str) -> None:
    for name in names:
        if getattr(options, name) is not None:
            raise UserError(f"`{name}` does not go with {conflict}.", option=name)


def _check_sample(options: BayesOptions, context: StepContext) -> None:
    _reject_options(options, _TRIAL_OPTIONS, "a normal prior")
    if options.column is None:
        if None in (options.mean, options.n, options.sd):
            raise UserError("A normal prior needs a `column`, or else `mean`, `n` and `sd`.")
        return
    _reject_options(options, ("mean", "n"), "`column`")
    variable = context.dataset[options.column]
    if variable.type != "number":
        message = (
            f'A mean needs numbers, but "{variable.name}" holds {describe_contents(variable)}.'
        )
        raise UserError(message, option="column")


_QUANTITY = TypeAdapter(NumberOrFraction)


def _parse_number(raw: Any) -> float | None:
    try:
        value = _QUANTITY.validate_python(raw)
    except ValidationError:
        return None
    return value if math.isfinite(value) else None


def _parse_numbers(raw: Any) -> list[float]:
    values = [_parse_number(item) for item in raw]
    if None in values:
        message = f'Expected a number, but found "{list(raw)[values.index(None)]}".'
        raise UserError(message, _PRIOR_HINT, option="prior")
    return [value for value in values if value is not None]


def _read_conjugate_prior(
    prior: dict[str, float | str] | list[float | str] | str | None,
) -> Distribution:
    if prior is None or prior in ("flat", "uniform"):
        return make_distribution("beta", a=1, b=1)
    names = {"beta": ("a", "b"), "normal": ("mean", "sd")}
    call = re.fullmatch(r"(beta|normal) *\((.*),(.*)\)", str(prior).casefold())
    if call:
        prior = {"family": call[1], **dict(zip(names[call[1]], call.groups()[1:], strict=True))}
    if not isinstance(prior, dict):
        raise UserError("This is not a prior that can be read.", _PRIOR_HINT, option="prior")
    entries = {key: value for key, value in prior.items() if key != "family"}
    if "family" in prior:
        family = str(prior["family"])
    elif entries.keys() & {"mean", "sd", "mu", "sigma"}:
        family = "normal"
    elif entries.keys() & {"a", "alpha", "shape1"}:
        family = "beta"
    else:
        hint = (
            "Add `likelihood:` with the probability of the evidence under each, or `candidates:`."
        )
        raise UserError("These hypotheses say nothing about the data.", hint, option="prior")
    try:
        if resolve_family_name(family) not in names:
            raise UserError(f"A prior is beta or normal, not {family}.", _PRIOR_HINT)
        if len(entries) < 2:
            expected = join_words(f"`{name}`" for name in names[resolve_family_name(family)])
            raise UserError(f"A {family} prior needs {expected}.")
        return make_distribution(
            family, **dict(zip(entries, _parse_numbers(entries.values()), strict=True))
        )
    except UserError as error:
        error.option = "prior"
        raise


def _read_hypotheses(options: BayesOptions) -> Hypotheses:
    prior = options.prior
    listed = options.candidates if options.likelihood is None else options.likelihood
    if isinstance(listed, dict):
        # The prior's order is the one that a list of losses follows.
        order = prior if isinstance(prior, dict) and prior.keys() == listed.keys() else listed
        keys = names = list(order)
        probabilities = [listed[key] for key in keys]
    else:
        probabilities = _parse_numbers(prior) if listed is None else listed
        keys = [format_parameter(p) for p in probabilities]
        names = [f"p = {key}" for key in keys]
        if not all(0 <= p <= 1 for p in probabilities):
            raise UserError("A probability of success lies from 0 to 1.", option="prior")
    if not 2 <= len(set(keys)) == len(keys) <= MAX_HYPOTHESES:
        raise UserError(f"Give from 2 to {MAX_HYPOTHESES} different hypotheses.")
    if prior is None or prior in ("flat", "uniform", "equal"):
        weights = [1 / len(keys)] * len(keys)
    else:
        weights = _parse_numbers(_align_entries(prior, keys, "prior"))
    if min(weights) < 0 or not math.isclose(sum(weights), 1, abs_tol=1e-6):
        raise UserError(
            f"Prior probabilities are not negative and add up to 1, but these are "
            f"{join_words(map(format_parameter, weights))}, with sum "
            f"{format_parameter(round(sum(weights), 9))}.",
            "Fractions such as 1/3 will do.",
            option="prior",
        )
    return Hypotheses(keys, names, weights, probabilities, _read_losses(options.loss, keys, names))


def _align_entries(entries: Any, keys: list[str], option: str) -> list[Any]:
    """Return one entry for each of `keys`, from a list in their order or a mapping."""
    if isinstance(entries, dict):
        by_key = {}
        for key, value in entries.items():
            # 0.50 and 1/2 both name the hypothesis 0.5.
            number = _parse_number(key)
            name = key if key in keys or number is None else format_parameter(number)
            if name not in keys:
                error = build_unknown_name_error("hypothesis", key, keys)
                error.option = option
                raise error
            by_key[name] = value
        entries = [by_key[key] for key in keys if key in by_key]
    if not isinstance(entries, list) or len(entries) != len(keys):
        message = f"One number is needed for each hypothesis: {join_words(keys)}."
        raise UserError(message, option=option)
    return entries


def _read_losses(loss: Any, keys: list[str], names: list[str]) -> dict[str, list[float]]:
    if loss is None:
        return {}
    if loss == "zero_one":
        return {f"choose {name}": [float(other != name) for other in names] for name in names}
    if not isinstance(loss, dict) or not 2 <= len(loss) <= MAX_HYPOTHESES:
        raise UserError(
            f"For hypotheses, `loss` is zero_one, or from 2 to {MAX_HYPOTHESES} actions.",
            "Give each action its loss under each hypothesis: `treat: {ill: 0, well: 1}`.",
            option="loss",
        )
    return {action: _align_entries(row, keys, f"loss.{action}") for action, row in loss.items()}
