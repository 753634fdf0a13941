import functools

import numpy as np
import pandas as pd
import pytest
from harness import R, run_spec
from listing_runner import LANGUAGES, check_listings
from scipy import stats

from lecturekit.errors import UnsupportedDataError, UserError
from lecturekit.stats.bayes import update_normal_prior

COIN = "successes: 9, trials: 13"
SCREENING = "prior: {ill: 0.01, well: 0.99}, likelihood: {well: 0.05, ill: 0.95}"
VALUE_NAMES_BY_R_NAME = {
    "alpha": "a",
    "beta": "b",
    "low": "conf_low",
    "high": "conf_high",
    "p_above_half": "probability_above",
}


def run_step(options, frame=None, dataset=None):
    dataset = dataset or (None if frame is None else "data.csv")
    head = f"dataset: {dataset}\n" if dataset else ""
    return run_spec(f"{head}steps:\n  s: {{kind: bayes, {options}}}", frame)["s"]


@pytest.mark.parametrize(
    ("entry", "options"),
    [
        ("beta_binomial_flat", f"{COIN}, threshold: 0.5"),
        ("beta_binomial_informative", f"{COIN}, threshold: 0.5, prior: {{alpha: 10, beta: 10}}"),
        ("beta_binomial_informative", f"{COIN}, threshold: 1/2, prior: 'Beta(10, 10)'"),
        ("normal_normal", "column: waiting, sd: 13.5, prior: {family: normal, mean: 60, sd: 5}"),
    ],
)
def test_conjugate_posteriors_agree_with_r(entry, options):
    values = run_step(options, dataset="faithful" if "column" in options else None).values
    for name, expected in R[entry]["values"].items():
        assert values[VALUE_NAMES_BY_R_NAME.get(name, name)] == pytest.approx(expected, rel=1e-8)


def test_hypotheses_are_matched_by_name_not_by_order():
    values = run_step(SCREENING).values
    assert values["posterior"]["ill"] == pytest.approx(0.0095 / 0.059)
    assert (values["best"], values["likeliest"], values["prior_decides"]) == ("well", "ill", True)


def test_posterior_odds_are_prior_odds_times_bayes_factor():
    likelihood = R["coin_likelihood_9_of_13"]["values"]
    factor = likelihood["sequence.p85"] / likelihood["sequence.p75"]
    equal = run_step(f"{COIN}, candidates: [0.85, 0.75]")
    assert equal.values["bayes_factor"] == pytest.approx(factor)
    assert equal.values["posterior"]["0.85"] == pytest.approx(factor / (1 + factor))
    assert "overcome the prior" not in equal.text["update"]
    unequal = run_step(f"{COIN}, prior: {{0.85: 0.8, 3/4: 0.2}}")
    assert unequal.values["posterior"]["0.85"] == pytest.approx(4 * factor / (1 + 4 * factor))
    assert "overcome the prior" in unequal.text["update"]


def test_loss_overrides_most_probable_hypothesis():
    values = run_step(
        f"{SCREENING}, loss: {{treat: {{ill: 0, well: 1}}, wait: {{ill: 20, well: 0}}}}"
    ).values
    assert (values["action"], values["loss_decides"]) == ("treat", True)
    assert values["expected_loss"] == pytest.approx(0.0495 / 0.059)
    assert run_step(f"{SCREENING}, loss: zero_one").values["action"] == "choose well"


def test_loss_list_follows_prior_order():
    values = run_step(f"{SCREENING}, loss: {{treat: [0, 1], wait: [20, 0]}}").values
    assert values["expected_loss"] == pytest.approx(0.0495 / 0.059)


def test_loss_selects_estimate():
    estimates = [
        run_step(f"{COIN}, loss: {loss}").values["estimate"]
        for loss in ("squared", "absolute", "zero_one")
    ]
    assert estimates == pytest.approx([2 / 3, stats.beta.median(10, 5), 9 / 13])


def test_ties_and_near_certainty_are_described():
    assert "equally probable" in run_step("sequence: HT, candidates: [0.3, 0.7]").text["update"]
    certain = run_step("successes: 60000, trials: 100000, candidates: [0.5, 0.6]")
    assert "is now more than 0.9999" in certain.text["update"]
    assert "is now 1." in run_step("sequence: HT, candidates: [0.5, 1]").text["update"]


def test_impossible_data_raise():
    with pytest.raises(UnsupportedDataError, match="impossible under every"):
        run_step("sequence: HT, prior: {0.5: 0, 1: 1}")


def test_credible_intervals_cover_means_drawn_from_prior():
    rng = np.random.default_rng(5)
    means = rng.normal(10, 2, 20_000)
    posterior = update_normal_prior(10, 2, rng.normal(means, 6 / np.sqrt(4)), 6, 4)
    covered = np.abs(means - posterior["loc"]) < stats.norm.isf(0.05) * posterior["scale"]
    assert covered.mean() == pytest.approx(0.9, abs=0.01)


def test_posterior_scales_with_data_and_prior():
    x = pd.DataFrame({"x": [4.0, 7, 5, 9]})
    small = run_step("column: x, prior: {mean: 5, sd: 2}, level: 0.9", x)
    large = run_step("column: x, prior: {mean: -5000, sd: 2000}, level: 0.9", -1000 * x[::-1])
    assert large.values["conf_low"] == pytest.approx(-1000 * small.values["conf_high"])
    assert "understates the uncertainty" in small.notes[0]


def test_prior_data_conflict_adds_note():
    assert (
        "question the prior" in run_step("mean: 50, n: 9, sd: 3, prior: {mean: 0, sd: 1}").notes[0]
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("level: 0.9", "needs a `prior` and data"),
        (f"{COIN}, prior: {{0.5: 0.5, 0.7: 0.6}}", "add up to 1"),
        (f"{COIN}, prior: {{fair: 0.5, bent: 0.5}}", "say nothing about the data"),
        (f"{COIN}, prior: {{family: gamma, shape: 1, rate: 1}}", "beta or normal"),
        (f"{COIN}, prior: {{a: 0, b: 1}}", "must be above 0"),
        (f"{COIN}, prior: {{mean: 0, sd: 1}}", "does not go with a normal prior"),
        ("mean: 1, n: 3, prior: {mean: 0, sd: 1}", "`mean`, `n` and `sd`"),
        ("mean: 1, n: 3, sd: 1, prior: {mean: 0}", "needs `mean` and `sd`"),
        (f"{SCREENING}, loss: {{treat: {{il: 0}}, wait: [1, 0]}}", 'Did you mean "ill"'),
        (f"{SCREENING}, loss: {{treat: [0], wait: [1, 0]}}", "for each hypothesis"),
        (f"{SCREENING}, sequence: HT", "does not go with"),
    ],
)
def test_invalid_options_raise(options, message):
    with pytest.raises(UserError, match=message):
        run_step(options)


CONJUGATE_VALUES = ["estimate", "mean", "sd", "conf_low", "conf_high", "probability_above"]
LISTING_STEPS = {
    "losses": (f"{SCREENING}, loss: {{treat: [0, 1], wait: [20, 0]}}", ["expected_loss"]),
    "zero_one": ("sequence: HHTH, candidates: [1/3, 0.5, 1], loss: zero_one", ["expected_loss"]),
    "underflow": ("successes: 5030, trials: 10000, candidates: [0.5, 0.51]", ["best_posterior"]),
    "beta": (f"{COIN}, prior: 'Beta(0.5, 0.5)', threshold: 2/3, loss: zero_one", CONJUGATE_VALUES),
    "many_trials": ("successes: 0, trials: 5000, threshold: 0.001", CONJUGATE_VALUES),
    "trials_column": ("column: sold, threshold: 0.5, loss: absolute", CONJUGATE_VALUES),
    "normal": ("mean: -2, n: 9, sd: 3, prior: {mean: -1, sd: 2}, threshold: 0", CONJUGATE_VALUES),
    "normal_column": (
        """column: Sale price, where: 'sold == "yes"', prior: {mean: 5, sd: 2}, threshold: 6""",
        CONJUGATE_VALUES,
    ),
}


@functools.cache
def run_listing_step(name):
    prices, sold = [4, 7, np.nan, 5, 9, 3], ["yes", "yes", "yes", "no", "yes", None]
    spec = f"dataset: data.csv\nsteps:\n  s: {{kind: bayes, {LISTING_STEPS[name][0]}}}"
    return run_spec(spec, pd.DataFrame({"Sale price": prices, "sold": sold}))


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("name", LISTING_STEPS)
def test_listings_match_results(name, language):
    results = run_listing_step(name)
    step, coordinates = results["s"], {}
    if "posterior" in step.values:
        coordinates["posterior"] = {"y": list(step.values["posterior"].values())}
    values = LISTING_STEPS[name][1]
    check_listings(step, results.datasets, language, values=values, coordinates=coordinates)
