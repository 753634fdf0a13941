"""The published listings of `regression` and `predict`, run in Python and R."""

import functools
import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from listing_runner import LANGUAGES, check_listings
from modelling import make_regression_step, run_steps

ALL_FIGURES = ["fit", "residuals", "error_curves"]
CLUSTERED = {"id": "who"}


def build_data():
    rng, row_count = np.random.default_rng(5), 60
    x, t = rng.uniform(10, 20, row_count).round(2), np.arange(row_count) % 30
    noise = rng.normal(size=(6, row_count)).round(3)
    return pd.DataFrame(
        {
            "x": x,
            "y": 50 - 2 * x + noise[0],
            "k": rng.poisson(x / 4),
            "g": list("abc") * 20,
            "h": rng.choice(["no", "yes"], row_count),
            "code": rng.choice([1, 2, 10], row_count),
            "who": [f"s{index // 3}" for index in range(row_count)],
            "Floor area": [None, *noise[1, 1:]],
            "class": noise[2],
            "mean": noise[3],
            "fit": noise[4],
            "year": 1990 + t,
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(t * 80, "D"),
            "visit": pd.to_datetime(["2024-01-01", "2024-02-01"] * 30),
            "skewed": np.exp(x / 2 - 5 + 1.2 * noise[5]).round(3),
        }
    )


# The formula, its options, the data set's config and the `at` of the prediction.
CASES = {
    "simple": ("y ~ x", {"draw": ALL_FIGURES, "level": 0.9}, {}, [11, 25]),
    "two_levels": ("y ~ h", {"draw": ALL_FIGURES}, {}, {}),
    "log_log": ("log10(y) ~ log(x)", {"draw": ALL_FIGURES}, {}, {}),
    "filtered": (
        "`class` ~ `Floor area` * g + mean + fit + factor(code) + h",
        {"where": 'g != "b"', "robust": "hc3", "draw": ["fit", "residuals"]},
        {},
        {"Floor area": [0, 1], "g": "c"},
    ),
    "clustered": ("y ~ poly(x, 2) + I(mean - mean(mean))", {}, CLUSTERED, {}),
    "factors": ("y ~ factor(code) * h", {}, {}, {}),
    "no_intercept": ("y ~ 0 + g + offset(x)", {}, {}, {}),
    "intercept_only": ("y ~ 1", {"draw": "residuals"}, {}, {}),
    "six_rows": ("y ~ x", {"where": 'who %in% c("s0", "s1")', "draw": []}, {}, None),
    "date": ("y ~ day", {"draw": ALL_FIGURES}, {}, "2024-03-31"),
    "two_dates": ("y ~ x + visit", {}, {}, None),
    "cubic_in_years": ("I(y / 1000) ~ year + I(year^2) + I(year^3)", {}, {}, {}),
    "linear_probability": ("g ~ k", {"success": "a"}, {}, {}),
    "logistic": ("h ~ x + g", {"family": "binomial"}, {}, {}),
    "probit": ("I(k > 3) ~ x", {"family": "binomial", "link": "probit"}, CLUSTERED, {}),
    "rate": ("k ~ g + offset(log(x))", {"family": "poisson", "robust": "hc3"}, {}, {}),
    "rate_clustered": ("k ~ x", {"family": "poisson", "draw": []}, CLUSTERED, {}),
    "sqrt_link": ("k ~ x", {"family": "poisson", "link": "sqrt", "draw": []}, {}, {}),
    "gamma": ("y ~ x * g", {"family": "gamma"}, {}, {}),
    "invalid_start": ("skewed ~ x + h", {"family": "gamma", "draw": []}, {}, 12),
    "log_link": ("y ~ scale(x)", {"link": "log", "robust": "hc3", "draw": []}, {}, {}),
}


@functools.cache
def run_case(name):
    formula, options, about, at = CASES[name]
    steps = {"fit": make_regression_step(formula, **options)}
    if at is not None:
        steps["new"] = {"kind": "predict", "model": "fit", "at": at}
    return run_steps(build_data(), about=about, **steps)


def get_tolerance(name):
    """R's `glm` takes its standard errors from the iteration before the last."""
    is_exact = run_case(name).findings["fit"].product.is_linear and name != "cubic_in_years"
    return None if is_exact else {"rel": 1e-3, "abs": 1e-5}


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("name", CASES)
def test_regression_listings(name, language):
    results = run_case(name)
    step, model = results["fit"], results.findings["fit"].product
    if language == "r" and (table := step.tables.get("residual_summary")):
        rows = [row for row in table.rows if not row["name"].startswith("omnibus")]
        step = replace(step, tables=step.tables | {"residual_summary": replace(table, rows=rows)})
    coordinates = {}
    for key, chart in results.findings["fit"].figures.items():
        frame = next((frame for part in chart.parts for frame in part.iterate_frames()), None)
        if key == "fit":
            # geom_smooth has its own grid, which shares only the ends with ours.
            line = frame.iloc[[0, -1]]
            coordinates[key] = {"ymin": line["conf_low"], "ymax": line["conf_high"]}
            if name in ("rate", "cubic_in_years") and language != "r":
                # The Python listing omits the band of these models.
                coordinates[key] = {"y": line["estimate"] if name != "rate" else model.y}
        elif key == "residuals":
            coordinates[key] = {"y": model.y, "yend": model.fit.fitted}
        else:
            coordinates[key] = {"y": frame["y"]}
    check_listings(
        step,
        results.datasets,
        language,
        values=[f"focal.{key}" for key in ("estimate", "std_error", "p_value", "conf_low")],
        coordinates=coordinates,
        monte_carlo=get_tolerance(name),
    )


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("name", [name for name, case in CASES.items() if case[-1] is not None])
def test_predict_listings(name, language):
    results = run_case(name)
    check_listings(
        results["new"],
        results.datasets,
        language,
        values=["estimate", "conf_low", "conf_high"],
        hidden={"predictions": ["std_error"]},
        monte_carlo=get_tolerance(name),
    )


def test_simple_listing_is_the_standard_call():
    listing = run_case("two_levels")["fit"].listing
    assert listing["python"].body == 'fit = smf.ols("y ~ h", data).fit()\nprint(fit.summary())'
    assert listing["r"].body.startswith("fit <- lm(y ~ h, data = data)\nsummary(fit)")


@pytest.mark.parametrize("name", ["simple", "clustered", "invalid_start"])
def test_model_pickles(name):
    model = pickle.loads(pickle.dumps(run_case(name).findings["fit"].product))
    assert (model.errors == "cluster") == (name == "clustered")
    assert model.library_limits.needs_start == (name == "invalid_start")
