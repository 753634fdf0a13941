"""The values of `bayes`."""

import math
from dataclasses import dataclass, field

import numpy as np

from lecturekit.inference.trials import Trials
from lecturekit.kinds.bayes.compute import ConjugateUpdate, DiscreteUpdate
from lecturekit.kinds.bayes.options import KIND
from lecturekit.kinds.framework.values import ABSENT, Absent
from lecturekit.prose.probabilities import (
    find_maxima,
    format_from_log,
    format_probability,
    format_proportion,
)
from lecturekit.results.numbers import Number, format_amount
from lecturekit.stats.distributions.families import format_parameter


@dataclass(frozen=True)
class HypothesisValues:
    """The values of one hypothesis."""

    name: str = field(doc="Each hypothesis, in the order given.")
    prior: Number = field(doc="Its prior probability.")
    likelihood: Number = field(doc="The probability of the data under it.")
    posterior: Number = field(doc="Its posterior probability.")


@dataclass(frozen=True)
class DiscreteValues:
    """The values of a list of hypotheses."""

    hypotheses: list[HypothesisValues]
    posterior: dict[str, Number] = field(
        doc="The posterior probability of each hypothesis, by name."
    )
    best: str = field(doc="The most probable hypothesis.")
    best_posterior: Number = field(doc="Its posterior probability.")
    likeliest: str = field(doc="The hypothesis with the highest likelihood.")
    tied: bool = field(doc="Whether several hypotheses are most probable.")
    prior_decides: bool = field(doc="Whether the most probable hypothesis is not the likeliest.")
    evidence: Number = field(doc="The overall probability of the data.")
    bayes_factor: Number | None = field(
        doc="For two hypotheses, the first's likelihood over the second's."
    )


@dataclass(frozen=True)
class DecisionValues:
    """The values of `loss` for a list of hypotheses."""

    action: str = field(doc="The action with the least expected loss.")
    expected_loss: float = field(doc="Its expected loss.")
    loss_decides: bool = field(
        doc="Whether it would be wrong if the most probable hypothesis were true."
    )


@dataclass(frozen=True)
class ConjugateValues:
    """The values of a beta or normal prior."""

    n: int = field(doc="For a beta or normal prior, the number of trials or observations.")
    successes: int | Absent = field(doc="The number of successes.")
    a: float | Absent = field(doc="The first parameter of the beta posterior.")
    b: float | Absent = field(doc="Its second parameter.")
    mean: Number = field(doc="The posterior mean.")
    median: Number = field(doc="The posterior median.")
    mode: Number | None = field(doc="The posterior mode, if there is just one.")
    sd: Number = field(doc="The posterior standard deviation.")
    estimate: Number | None = field(doc="The best estimate under the loss; by default the mean.")
    conf_low: Number = field(doc="The lower end of the credible interval, which has equal tails.")
    conf_high: Number = field(doc="Its upper end.")
    prior_mean: Number = field(doc="The prior mean.")
    sample_estimate: Number = field(doc="The sample's proportion or mean.")
    data_weight: Number = field(doc="Its weight in the posterior mean.")
    probability_above: Number | Absent = field(
        doc="The posterior probability of exceeding `threshold`."
    )


def build_hypothesis_values(update: DiscreteUpdate) -> list[HypothesisValues]:
    """Return the values of each hypothesis, in order."""
    is_possible = np.isfinite(update.log_products)
    return [
        HypothesisValues(
            row["hypothesis"],
            Number(row["prior"], format_parameter(row["prior"])),
            format_from_log(update.log_likelihoods[i]),
            format_probability(
                row["posterior"], exact=is_possible.sum() == 1 or not is_possible[i]
            ),
        )
        for i, row in enumerate(update.table.to_dict("records"))
    ]


@KIND.values
def _build_discrete_values(update: DiscreteUpdate) -> DiscreteValues:
    rows = build_hypothesis_values(update)
    log_factor = float(update.log_likelihoods[0]) - float(update.log_likelihoods[1])
    has_factor = len(rows) == 2 and math.isfinite(log_factor)
    return DiscreteValues(
        hypotheses=rows,
        posterior={key: rows[i].posterior for i, key in enumerate(update.hypotheses.keys)},
        best=rows[update.best_indices[0]].name,
        best_posterior=rows[update.best_indices[0]].posterior,
        likeliest=rows[update.likeliest_indices[0]].name,
        tied=len(update.best_indices) > 1,
        prior_decides=set(update.best_indices).isdisjoint(update.likeliest_indices),
        evidence=format_from_log(update.log_evidence),
        bayes_factor=format_from_log(log_factor) if has_factor else None,
    )


@KIND.values
def _build_decision_values(update: DiscreteUpdate) -> DecisionValues | None:
    if not (decision := update.decision):
        return None
    losses, (best_index, *ties) = update.hypotheses.losses, update.best_indices
    # The actions that would be best if the most probable hypothesis were certain.
    indices = find_maxima([-row[best_index] for row in losses.values()])
    actions_if_certain = {list(losses)[index] for index in indices}
    return DecisionValues(
        action=decision.best_actions[0],
        expected_loss=decision.expected_losses[decision.best_actions[0]],
        loss_decides=not ties and actions_if_certain.isdisjoint(decision.best_actions),
    )


@KIND.values
def build_conjugate_values(update: ConjugateUpdate) -> ConjugateValues:
    """Return the summaries of the posterior, rounded to suit the credible interval."""
    posterior, (low, high) = update.summary.iloc[-1], update.interval
    data, unit, above = update.data, update.unit, update.probability_above
    mean, median, conf_low, conf_high, sample_estimate = (
        format_amount(value, unit, within=high - low)
        for value in (posterior["mean"], posterior["median"], low, high, update.sample_estimate)
    )
    mode = None
    if update.mode is not None:
        sd = update.posterior.parameters.get("sd")
        mode = format_amount(update.mode, unit, within=sd) if sd else Number(update.mode)
    return ConjugateValues(
        n=data.trials if isinstance(data, Trials) else data.n,
        successes=data.successes if isinstance(data, Trials) else ABSENT,
        a=update.posterior.parameters.get("a", ABSENT),
        b=update.posterior.parameters.get("b", ABSENT),
        mean=mean,
        median=median,
        mode=mode,
        sd=format_amount(posterior["sd"], unit.of_difference),
        estimate={"mean": mean, "median": median, "mode": mode}[update.estimate_name],
        conf_low=conf_low,
        conf_high=conf_high,
        prior_mean=format_amount(update.summary["mean"][0], unit),
        sample_estimate=sample_estimate,
        data_weight=format_proportion(update.data_weight),
        probability_above=ABSENT if above is None else format_probability(above),
    )
