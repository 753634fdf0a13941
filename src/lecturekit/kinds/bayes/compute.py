"""Updates a discrete prior, a beta prior for a probability, or a normal prior for a mean."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from lecturekit.errors import UnsupportedDataError
from lecturekit.inference.trials import Trials, read_trials
from lecturekit.kinds.bayes.options import (
    KIND,
    LOSS_ESTIMATES,
    BayesOptions,
    Hypotheses,
    read_prior,
)
from lecturekit.prose.probabilities import find_maxima
from lecturekit.results.numbers import NO_UNIT, Unit
from lecturekit.results.quantities import Scale
from lecturekit.runtime.context import StepContext
from lecturekit.runtime.rows import Rows
from lecturekit.stats.bayes import (
    apply_bayes_rule,
    compute_beta_mode,
    compute_expected_losses,
    summarise_distributions,
    update_beta_prior,
    update_normal_prior,
)
from lecturekit.stats.distributions.families import Distribution
from lecturekit.stats.likelihood import compute_likelihoods


@dataclass(frozen=True)
class Decision:
    """The actions and their expected losses."""

    table: pd.DataFrame = field(doc="A row for each action, from `compute_expected_losses`.")
    expected_losses: dict[str, float]
    best_actions: list[str] = field(doc="Those that share the least expected loss.")


@dataclass(frozen=True)
class DiscreteUpdate:
    """The posterior of a list of hypotheses."""

    hypotheses: Hypotheses
    options: BayesOptions
    trials: Trials | None = field(doc="None if the likelihoods were typed.")
    log_likelihoods: np.ndarray
    log_products: np.ndarray = field(doc="The logarithm of prior times likelihood.")
    log_evidence: float
    table: pd.DataFrame = field(doc="A row for each hypothesis, from `apply_bayes_rule`.")
    best_indices: list[int] = field(doc="The hypotheses with the highest posterior.")
    likeliest_indices: list[int] = field(doc="The hypotheses with the highest likelihood.")
    decision: Decision | None


@dataclass(frozen=True)
class MeanSample:
    """A sample whose standard deviation is treated as known."""

    mean: float
    sd: float
    n: int
    rows: Rows | None = field(default=None, doc="None if the sample's summary was typed.")
    column: str = ""

    @property
    def std_error(self) -> float:
        """The standard error of the mean."""
        return self.sd / math.sqrt(self.n)


@dataclass(frozen=True)
class ConjugateUpdate:
    """The posterior of a probability or a mean."""

    prior: Distribution
    posterior: Distribution
    options: BayesOptions
    data: Trials | MeanSample
    models: dict[str, Any] = field(doc="SciPy's Prior, Likelihood (with area 1) and Posterior.")
    summary: pd.DataFrame = field(doc="A row for each of `models`, with an interval at `level`.")
    level: float
    mode: float | None
    sample_estimate: float
    data_weight: float = field(doc="The weight of `sample_estimate` in the posterior mean.")
    probability_above: float | None = field(doc="Of exceeding `threshold`, if that is set.")

    @property
    def unit(self) -> Unit:
        """The unit of the parameter."""
        data = self.data
        return (
            data.rows[data.column].unit if isinstance(data, MeanSample) and data.rows else NO_UNIT
        )

    @property
    def scale(self) -> Scale:
        """How the parameter is printed."""
        return Scale(self.unit)

    @property
    def interval(self) -> tuple[float, float]:
        """The credible interval."""
        return float(self.summary["conf_low"].iloc[-1]), float(self.summary["conf_high"].iloc[-1])

    @property
    def estimate_name(self) -> str:
        """The summary of the posterior that minimises the expected loss."""
        return LOSS_ESTIMATES[str(self.options.loss or "squared")]


@KIND.compute
def _update_prior(options: BayesOptions, context: StepContext) -> DiscreteUpdate | ConjugateUpdate:
    prior = read_prior(options, context)
    if isinstance(prior, Hypotheses):
        return _update_hypotheses(prior, options, context)
    return _update_conjugate_prior(prior, options, context)


def _update_hypotheses(
    hypotheses: Hypotheses, options: BayesOptions, context: StepContext
) -> DiscreteUpdate:
    trials = read_trials(options, context) if options.likelihood is None else None
    with np.errstate(divide="ignore"):
        if trials:
            table = compute_likelihoods(hypotheses.probabilities, trials.successes, trials.trials)
            log_likelihoods = table["log_likelihood"].to_numpy()
        else:
            log_likelihoods = np.log(hypotheses.probabilities)
        log_products = np.log(hypotheses.prior) + log_likelihoods
    if log_products.max() == -math.inf:
        message = "The data are impossible under every hypothesis that the prior allows."
        raise UnsupportedDataError(message)
    table = apply_bayes_rule(hypotheses.names, hypotheses.prior, log_likelihoods)
    return DiscreteUpdate(
        hypotheses,
        options,
        trials,
        log_likelihoods,
        log_products,
        log_evidence=float(np.logaddexp.reduce(log_products)),
        table=table,
        best_indices=find_maxima(list(log_products)),
        likeliest_indices=find_maxima(list(log_likelihoods)),
        decision=_choose_action(hypotheses.losses, table) if hypotheses.losses else None,
    )


def _choose_action(losses: dict[str, list[float]], posterior: pd.DataFrame) -> Decision:
    table, actions = compute_expected_losses(losses, posterior), list(losses)
    expected = list(table["expected_loss"])
    best_actions = [actions[index] for index in find_maxima([-loss for loss in expected])]
    return Decision(table, dict(zip(actions, expected, strict=True)), best_actions)


def _update_conjugate_prior(
    prior: Distribution, options: BayesOptions, context: StepContext
) -> ConjugateUpdate:
    data: Trials | MeanSample
    if prior.name == "beta":
        data = read_trials(options, context)
        k, n, (a, b) = data.successes, data.trials, prior.parameters.values()
        posterior = Distribution("beta", update_beta_prior(a, b, k, n))
        likelihood = stats.beta(k + 1.0, n - k + 1.0)
        mode, estimate, weight = compute_beta_mode(**posterior.parameters), k / n, n / (n + a + b)
    else:
        data = _read_sample(options, context)
        prior_mean, prior_sd = prior.parameters.values()
        if min(data.std_error, prior_sd) < 1e-10 * max(abs(data.mean), abs(prior_mean)):
            message = "The uncertainty is too small beside the mean to be computed reliably."
            raise UnsupportedDataError(message)
        mode, sd = update_normal_prior(prior_mean, prior_sd, data.mean, data.sd, data.n).values()
        posterior = Distribution("normal", {"mean": mode, "sd": sd})
        likelihood = stats.norm(data.mean, data.std_error)
        estimate, weight = data.mean, prior_sd**2 / (prior_sd**2 + data.std_error**2)
    if mode is None and options.loss == "zero_one":
        raise UnsupportedDataError("This posterior has no single highest point.", option="loss")
    models = {"Prior": prior.frozen, "Likelihood": likelihood, "Posterior": posterior.frozen}
    threshold = options.threshold
    return ConjugateUpdate(
        prior,
        posterior,
        options,
        data,
        models,
        summary=summarise_distributions(models, context.level),
        level=context.level,
        mode=mode,
        sample_estimate=estimate,
        data_weight=weight,
        probability_above=None if threshold is None else float(models["Posterior"].sf(threshold)),
    )


def _read_sample(options: BayesOptions, context: StepContext) -> MeanSample:
    if options.column is None:
        assert options.mean is not None and options.sd and options.n
        return MeanSample(options.mean, options.sd, options.n)
    rows = context.select_rows(options.column)
    rows.require_independent("This model for a mean", "Keep one row for each with `where`.")
    values, variable = rows.frame[options.column].astype(float), rows[options.column]
    if values.abs().max() > 1e15:
        raise UnsupportedDataError(f"The values of {variable.label} are too large; rescale them.")
    if options.sd is None and values.nunique() == 1:
        raise UnsupportedDataError(
            f"There is no spread in {variable.label} from which to take a standard deviation.",
            "Give the known one as `sd`.",
        )
    sd = options.sd or float(values.std())
    return MeanSample(float(values.mean()), sd, rows.n, rows, options.column)
