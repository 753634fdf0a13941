import functools

import numpy as np
import pandas as pd
import pytest
from harness import run_spec
from listing_runner import LANGUAGES, check_listings
from scipy import stats

from lecturekit.errors import UserError


def run_step(frame=None, **options):
    spec = {"steps": {"s": {"kind": "sampling", **options}}}
    if frame is not None:
        spec["dataset"] = "data.csv"
    return run_spec(spec, frame)["s"]


def test_means_of_skewed_population_become_normal():
    result = run_step(population={"family": "exponential", "mean": 2}, sizes=[2, 100], reps=5000)
    small, large = result.values["cases"]
    assert result.values["parameter"] == 2
    assert large["theoretical_std_error"] == pytest.approx(0.2)
    assert large["std_error"] == pytest.approx(0.2, rel=0.04)
    assert (small["near_normal"], large["near_normal"]) == (False, True)
    assert "skewed to the right" in result.text["shape"]


def test_bias_of_maximum_matches_theory():
    values = run_step(population={"family": "uniform"}, statistic="max", sizes=9, reps=5000).values
    assert values["biased"]
    assert values["bias"] == pytest.approx(-0.1, abs=0.005)


def test_size_biased_mean_matches_theory():
    mails = np.arange(1.0, 101)
    result = run_step(
        pd.DataFrame({"mails": mails}), fraction=0.1, scheme=["simple", "size_biased"]
    )
    simple, size_biased = result.values["cases"]
    assert (simple["n"], size_biased["n"]) == (10, 505)
    assert (simple["biased"], size_biased["biased"]) == (False, True)
    assert size_biased["mean"] == pytest.approx(np.sum(mails**2) / mails.sum(), rel=0.003)
    assert simple["std_error"] == pytest.approx(simple["theoretical_std_error"], rel=0.05)


def test_coverage_matches_theory():
    normal = {"population": {"family": "normal"}, "sizes": 4, "reps": 3000}
    t_values, z_values = (
        run_step(method="t", **normal).values,
        run_step(method="z", **normal).values,
    )
    assert t_values["coverage"] == pytest.approx(0.95, abs=0.012)
    assert z_values["coverage"] == pytest.approx(1 - 2 * stats.t.sf(1.96, 3), abs=0.02)
    assert (t_values["falls_short"], z_values["falls_short"]) == (False, True)


def test_running_proportion_converges():
    coin = {"family": "bernoulli", "p": "1/2"}
    result = run_step(population=coin, success="heads", running=True, sizes=5000, reps=20)
    assert result.values["final"] == pytest.approx(0.5, abs=0.03)
    assert "proportion of heads" in result.text["running"]


def test_population_without_mean_has_no_parameter():
    result = run_step(population={"family": "cauchy"}, reps=200)
    assert result.values["parameter"] is None
    assert "does not apply" in result.text["interpretation"]


LISTING_STEPS = {
    "variance": {"population": {"family": "normal"}, "statistic": "variance", "sizes": [9, 30]},
    "maximum": {"population": {"family": "uniform", "min": 2, "max": 3}, "statistic": "max"},
    "t": {"population": {"family": "poisson", "mean": 3}, "method": "t", "running": True,
          "sizes": 50},
    "wald": {"population": {"family": "bernoulli", "p": "1/3"}, "method": "z", "sizes": [30, 60]},
    "percentile": {"column": "Sale price", "statistic": "median", "method": "percentile",
                   "resamples": 100, "scheme": "replacement"},
    "fraction": {"column": "Sale price", "statistic": "sd", "fraction": 0.2,
                 "scheme": ["simple", "size_biased"]},
    "wilson": {"column": "sold", "method": "wilson", "weight": "Sale price", "sizes": 20,
               "where": "zone != 'c'", "scheme": ["systematic", "convenience"]},
    "stratified": {"column": "sold", "scheme": "stratified", "by": "zone", "sizes": 30},
    "cluster": {"column": "Sale price", "method": "z", "scheme": "cluster", "by": "zone",
                "sizes": 30, "running": True},
}  # fmt: skip


@functools.cache
def run_listing_step(name):
    rng = np.random.default_rng(1)
    prices = rng.integers(10, 40, 120) / 10
    prices[::11] = np.nan
    sold, zones = rng.choice(["no", "yes"], 120), rng.choice(list("wensc"), 120)
    frame = pd.DataFrame({"Sale price": prices, "sold": sold, "zone": zones})
    step = {"kind": "sampling", "reps": 100, **LISTING_STEPS[name]}
    return run_spec({"dataset": "data.csv", "steps": {"s": step}}, frame)


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("name", LISTING_STEPS)
def test_listings_match_results(name, language):
    results = run_listing_step(name)
    step, charts = results["s"], results.findings["s"].figures
    coordinates = {"distribution": {"xintercept": step.values["parameter"]}}
    if "coverage" in charts and language != "r":
        intervals = charts["coverage"].data
        coordinates["coverage"] = {"ymin": intervals["low"], "ymax": intervals["high"]}
    if "running" in charts and language != "r":
        coordinates["running"] = {"y": charts["running"].data["mean"]}
    outputs = check_listings(
        step, results.datasets, language, coordinates=coordinates, monte_carlo={"abs": 0.15}
    )
    variables, last = outputs["step"].variables, step.values["cases"][-1]
    assert variables["parameter"] == pytest.approx(step.values["parameter"])
    std_error = variables["estimates"].std(ddof=1)
    assert std_error == pytest.approx(last["std_error"], rel=0.4 if language == "r" else 1e-9)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"population": {"family": "normall"}}, 'Did you mean "normal"'),
        ({"population": {"family": "normal", "sd": "wide"}}, "must be a number"),
        ({"population": {"family": "normal"}, "scheme": "cluster"}, "needs a data set"),
        ({"population": {"family": "normal"}, "statistic": "median", "method": "t"}, "for a mean"),
        ({"population": {"family": "normal"}, "statistic": "sd", "sizes": 1}, "at least 2"),
        ({"population": "duke_forest"}, "which `column`"),
        ({"population": "duke_forest", "column": "price", "sizes": 99}, "at most 98 houses"),
        ({"population": "duke_forest", "column": "price", "scheme": "cluster"}, "needs `by`"),
        ({"population": {"family": "normal"}, "sizes": 10**6, "reps": 10**6}, "limit"),
    ],
)
def test_invalid_options_raise(options, message):
    with pytest.raises(UserError, match=message):
        run_step(**options)
