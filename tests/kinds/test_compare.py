import functools

import pandas as pd
import pytest
from listing_runner import LANGUAGES, check_listings
from model_samples import AWKWARD, DATA, run_on_models
from modelling import make_regression_step, run_steps

from lecturekit.errors import UserError


def run_comparison(models):
    return run_on_models(DATA, "compare", models)["result"]


def test_nesting_is_found_from_columns_and_not_their_names():
    assert run_comparison(["y ~ poly(x, 3)", "y ~ x"]).values["df"] == 2
    unnested = run_comparison(["y ~ z", "y ~ x + g"]).values
    assert not unnested["nested"] and "p_value" not in unnested and unnested["best_aic"] == "m1"


def test_robust_errors_carry_over_to_comparison():
    steps = {
        "a": make_regression_step("y ~ x"),
        "b": make_regression_step("y ~ x + z", robust="hc3"),
    }
    results = run_steps(DATA, **steps, result={"kind": "compare", "models": ["a", "b"]})
    assert results["result"].values["p_value"] == pytest.approx(
        results["b"].values["terms"]["z"]["p_value"]
    )


@pytest.mark.parametrize(
    "models",
    [["x ~ y", "log(x) ~ y"], ["won ~ x", make_regression_step("won ~ x", family="binomial")]],
)
def test_likelihoods_in_different_units_are_not_compared(models):
    result = run_comparison(models)
    assert not result.values["comparable"] and "AIC" not in result.tables["fit"].headings


def test_intervals_are_compared_by_width_and_null_value():
    steps = {
        "fit": make_regression_step("price ~ area"),
        "robust": make_regression_step("price ~ area", robust="hc3"),
    }
    slope = {"kind": "compare", "intervals": list(steps)}
    results = run_steps("duke_forest", **steps, b=slope, a=slope | {"term": "(Intercept)"})
    assert results["b"].values["width_ratio"] == pytest.approx(34.6 / 18.17, rel=0.002)
    assert results["b"].values["agree"] and results["b"].values["widest"] == "robust"
    assert "only the robust interval contains it" in results["a"].text["agreement"]
    with pytest.raises(UserError, match="different scales"):
        run_steps(
            "duke_forest", **steps | {"robust": make_regression_step("log(price) ~ area")}, b=slope
        )


def make_models(*formulas, **options):
    return [make_regression_step(formula, **options) for formula in formulas]


LISTING_CASES = {
    "sequence": (["y ~ g", "y ~ g + `Dose (mg)`", "y ~ g + `Dose (mg)` * site + z"], None),
    "reversed": (["y ~ poly(x, 3)", "y ~ x", "y ~ z"], None),
    "lost_level": (
        [make_regression_step("y ~ x", where='site != "north"'), "y ~ x + site + z"],
        None,
    ),
    "filters": (
        [
            make_regression_step("y ~ x", where="x > 2"),
            make_regression_step("y ~ x + g", where="x < 8"),
        ],
        None,
    ),
    "robust": (make_models("y ~ x", "y ~ x + site", robust="hc3"), None),
    "clusters": (["y ~ x", "y ~ poly(x, 3)"], {"id": "person"}),
    "logistic": (
        make_models("passed ~ 1", "passed ~ x", "passed ~ x + g", family="binomial"),
        None,
    ),
    "robust_poisson": (
        make_models("visits ~ x", "visits ~ x + site", family="poisson", robust="hc3"),
        None,
    ),
    "gamma": (make_models("cost ~ x", "cost ~ x + g", family="gamma", link="log"), None),
    "incomparable": (["visits ~ x", make_regression_step("visits ~ x", family="poisson")], None),
}


@functools.cache
def run_listing_case(name):
    models, about = LISTING_CASES[name]
    return run_on_models(AWKWARD, "compare", models, about=about)


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("name", LISTING_CASES)
def test_model_listings_give_tables(name, language):
    results = run_listing_case(name)
    result = results["result"]
    is_linear = all("rss" in each for each in result.values["models"].values())
    check_listings(
        result,
        results.datasets,
        language,
        values=["statistic", "p_value"] if result.values["tests"] else ["models.m0.sigma"],
        hidden={"fit": ["rss", "log_likelihood"]},
        # R's glm stops earlier than the engine.
        monte_carlo=None if is_linear else {"rel": 1e-3, "abs": 1e-4},
    )


@pytest.mark.parametrize("language", LANGUAGES)
def test_interval_listings_give_limits_to_thousandth_of_width(language):
    steps = {
        "fit": make_regression_step("y ~ x"),
        "robust": make_regression_step("y ~ x", robust="hc3"),
    }
    results = run_steps(AWKWARD, **steps, result={"kind": "compare", "intervals": list(steps)})
    table = pd.DataFrame(results["result"].tables["intervals"].rows)
    expected = table[["estimate", "conf_low", "conf_high"]].to_numpy().ravel()
    hidden = {"intervals": list(table)}
    outputs = check_listings(results["result"], results.datasets, language, hidden=hidden)
    for output in outputs.values():
        assert output.variables["intervals"] == pytest.approx(
            expected, abs=table.width.min() / 1000
        )
