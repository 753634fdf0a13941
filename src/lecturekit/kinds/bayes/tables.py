"""The tables of `bayes`."""

from lecturekit.kinds.bayes.compute import ConjugateUpdate, DiscreteUpdate
from lecturekit.kinds.bayes.options import KIND
from lecturekit.kinds.bayes.sentences import describe_data, describe_parameter, quote_names
from lecturekit.kinds.bayes.values import build_hypothesis_values
from lecturekit.prose.probabilities import format_from_log, make_probability_formatter
from lecturekit.results.numbers import format_percent, format_rounded
from lecturekit.results.words import capitalize_sentence
from lecturekit.runtime.tables import ColumnFormat, TableSpec
from lecturekit.stats.distributions.families import format_parameter


@KIND.table("posterior", listing="hypotheses_table")
def _build_hypotheses_table(update: DiscreteUpdate) -> TableSpec:
    """The prior beside the posterior."""
    log_posteriors = update.log_products - update.log_evidence
    logs = [*update.log_products, *update.log_likelihoods, *log_posteriors]
    formatter = make_probability_formatter(logs)
    posteriors = [str(row.posterior) for row in build_hypothesis_values(update)]
    return TableSpec(
        f"From prior to posterior, given {describe_data(update)}.",
        update.table,
        {
            "hypothesis": "Hypothesis",
            "prior": ColumnFormat("Prior", format_parameter),
            "likelihood": ColumnFormat("Likelihood", formatter),
            "product": ColumnFormat("Prior × likelihood", formatter),
            "posterior": ColumnFormat("Posterior", texts=posteriors),
        },
        footnote=f"The products add up to {format_from_log(update.log_evidence)}. "
        "Dividing each by that sum gives the posterior.",
    )


@KIND.table("posterior", listing="conjugate_table")
def _build_conjugate_table(update: ConjugateUpdate) -> TableSpec:
    unit = f" ({update.unit.name})" if update.unit.name else ""
    return TableSpec(
        f"What is believed about {describe_parameter(update)}{unit}, before and after the data.",
        update.summary[update.summary["stage"] != "Likelihood"],
        {
            "stage": "Distribution",
            "mean": "Mean",
            "sd": "SD",
            "conf_low": f"{format_percent(update.level)} from",
            "conf_high": f"{format_percent(update.level)} to",
        },
        footnote="The intervals leave equal probability in each tail.",
    )


@KIND.table("loss")
def _build_loss_table(update: DiscreteUpdate) -> TableSpec | None:
    """Each action's losses and expected loss."""
    if not update.decision:
        return None
    actions = {action: capitalize_sentence(action) for action in update.hypotheses.losses}
    return TableSpec(
        "The loss of each action under each hypothesis, and its posterior expectation.",
        update.decision.table,
        {
            "action": ColumnFormat("Action", actions),
            **{f"loss_{i}": f"Loss if {name}" for i, name in enumerate(quote_names(update), 1)},
            "expected_loss": ColumnFormat("Expected loss", format_rounded),
        },
    )
