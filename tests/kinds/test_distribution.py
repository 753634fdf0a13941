import functools
import math

import numpy as np
import pandas as pd
import pytest
from harness import R, collect_text, run_spec
from listing_runner import LANGUAGES, check_listings
from scipy import stats

from lecturekit.charts.drawing import draw_chart
from lecturekit.charts.plots.tails import build_tail_chart, find_tail_regions
from lecturekit.errors import UnsupportedDataError, UserError
from lecturekit.spec.course import Colours
from lecturekit.stats.distributions.families import FAMILIES, make_distribution


def run_step(options, frame=None):
    head = "" if frame is None else "dataset: data.csv\n"
    spec = f"{head}steps:\n  s: {{kind: distribution, {options}}}"
    return run_spec(spec, frame)["s"]


# The mean and variance by the textbook formulas.
MOMENTS = {
    "normal": ({"mean": 3, "sd": 2}, 3, 4),
    "t": ({"df": 5}, 0, 5 / 3),
    "chi_square": ({"df": 3}, 3, 6),
    "f": ({"df1": 3, "df2": 10}, 1.25, 2 * 100 * 11 / (3 * 64 * 6)),
    "uniform": ({"min": 2, "max": 8}, 5, 3),
    "exponential": ({"rate": 4}, 0.25, 0.0625),
    "gamma": ({"shape": 3, "rate": 2}, 1.5, 0.75),
    "beta": ({"a": 2, "b": 3}, 0.4, 0.04),
    "lognormal": ({"meanlog": 1, "sdlog": 1}, math.exp(1.5), (math.e - 1) * math.exp(3)),
    "weibull": ({"shape": 2, "scale": 2}, math.sqrt(math.pi), 4 - math.pi),
    "pareto": ({"shape": 3, "min": 2}, 3, 3),
    "cauchy": ({}, None, None),
    "bernoulli": ({"p": 0.3}, 0.3, 0.21),
    "binomial": ({"n": 13, "p": 0.5}, 6.5, 3.25),
    "poisson": ({"mean": 4}, 4, 4),
    "geometric": ({"p": 0.25}, 4, 12),
    "negative_binomial": ({"successes": 3, "p": 0.5}, 3, 6),
    "hypergeometric": ({"total": 10, "successes": 4, "n": 5}, 2, 2 / 3),
    "discrete_uniform": ({"max": 6}, 3.5, 35 / 12),
}


@pytest.mark.parametrize("family", FAMILIES)
def test_moments_match_textbook(family):
    parameters, mean, variance = MOMENTS[family]
    options = "".join(f", {name}: {value}" for name, value in parameters.items())
    result = run_step(f"family: {family}{options}, shade: {{above: 0.5}}")
    assert result.values["mean"] == pytest.approx(mean)
    assert result.values["variance"] == pytest.approx(variance)


def test_parameter_aliases_are_equivalent():
    assert make_distribution("Gamma", shape=2, scale=4) == make_distribution(
        "gamma", shape=2, rate=0.25
    )
    assert make_distribution("exponential", mean=5).frozen.mean() == pytest.approx(5)
    assert run_step("family: beta, alpha: 2, beta: 6").values["mean"] == pytest.approx(0.25)
    assert run_step("family: Poisson, lambda: 3").values["mean"] == 3
    assert run_step("family: binomial, size: 12, prob: 1/6").values["mean"] == pytest.approx(2)


def test_binomial_tail_matches_r():
    result = run_step("family: binomial, n: 13, p: 0.5, shade: {at_least: 9}")
    assert result.values["probability"] == pytest.approx(R["binom_greater"]["values"]["p_value"])
    assert result.equations["area"].tex == r"P(X \ge 9) = 0.133"


@pytest.mark.parametrize(
    ("shade", "faces"),
    [
        ("{above: 4}", 2),
        ("{above: 3.5}", 3),
        ("{at_least: 4}", 3),
        ("x >= 4", 3),
        ("{below: 2}", 1),
        ("{at_most: 2.5}", 2),
        ("{exactly: 3}", 1),
        ("{exactly: 3.5}", 0),
        ("[2, 4]", 3),
        ("{outside: [2, 4]}", 3),
        ("{beyond: 5}", 4),
        ("{beyond: 3.5}", 6),
        ("{upper_tail: 0.4}", 2),
        ("{upper_tail: 1/3}", 2),
        ("{lower_tail: 1/3}", 2),
        ("{middle: 0.5}", 4),
        ("{above: 6}", 0),
    ],
)
def test_shade_includes_ends_as_specified(shade, faces):
    result = run_step(f"family: discrete_uniform, max: 6, shade: {shade}")
    assert result.values["probability"] == pytest.approx(faces / 6)
    assert "than" not in str(result.values["probability"])


def test_tail_area_sets_cutoffs():
    result = run_step("family: t, df: [2, 10], against: normal, shade: {middle: 0.95}")
    cutoffs = [each["upper"] for each in result.values["distributions"]]
    assert cutoffs == pytest.approx([4.302653, 2.228139, 1.959964])
    assert "its variance is infinite" in result.text["interpretation"]


def test_far_tail_keeps_precision():
    probability = run_step("family: normal, shade: {above: 10}").values["probability"]
    assert probability == pytest.approx(7.619853e-24, rel=1e-6, abs=0)
    assert "less than 10⁻³⁰⁰" in run_step("family: normal, shade: {above: 50}").text["shaded"]
    assert "more than 0.9999" in run_step("family: normal, shade: {below: 50}").text["shaded"]


def test_empty_tail_is_omitted():
    assert (
        "is at least 6 is"
        in run_step("family: poisson, mean: 2, shade: {both_tails: 0.1}").text["shaded"]
    )


def test_mean_of_t_with_one_df_is_undefined():
    result = run_step("family: t, df: 1")
    assert result.values["mean"] is None
    assert "1 degree of freedom has no finite mean" in collect_text(result)


@pytest.mark.parametrize(
    "options",
    [
        "family: binomial, n: 20, p: 0.3, against: {family: normal, mean: 6, sd: 2}",
        "family: poisson, mean: [1, 400], shade: {at_least: 3}",
    ],
)
def test_comparison_chart_draws(options):
    results = run_spec(f"steps:\n  s: {{kind: distribution, {options}}}")
    assert b"<svg" in draw_chart(results.findings["s"].figures["distribution"])[0]


def test_column_sets_parameters():
    x = np.random.default_rng(1).gamma(3, size=50)
    result = run_step("family: gamma, column: x", pd.DataFrame({"x": x}))
    assert (result.values["mean"], result.values["sd"]) == pytest.approx((x.mean(), x.std(ddof=1)))
    tosses = pd.DataFrame({"x": list("HHTH")})
    result = run_step("family: binomial, column: x, p: 0.5", tosses)
    assert result.values["parameters"] == {"n": 4, "p": 0.5}
    assert run_step("family: bernoulli, column: x", tosses).values["mean"] == 0.75


@pytest.mark.parametrize(
    ("family", "values", "message"),
    [
        ("normal", [2, 2, 2], "are the same"),
        ("poisson", [1.5, 2, 3], "is for counts"),
        ("lognormal", [0, 2, 3], "positive values"),
    ],
)
def test_data_outside_family_raise(family, values, message):
    with pytest.raises(UnsupportedDataError, match=message):
        run_step(f"family: {family}, column: x", pd.DataFrame({"x": values}))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("family: poison", 'Did you mean "poisson"'),
        ("family: t", "needs `df`"),
        ("family: normal, sd: 0", "`sd` must be above 0"),
        ("family: normal, df: 3", "It takes `mean` and `sd`"),
        ("family: binomial, n: 2.5, p: 0.5", "whole number"),
        ("family: gamma, shape: 1, rate: 1, scale: 1", "the same parameter"),
        ("family: uniform, min: 3, max: 2", "`min` must be below"),
        ("family: normal, mean: [1, 2], sd: [1, 2, 3]", "has 2 values"),
        ("family: normal, against: normal", "given twice"),
        ("family: normal, shade: {above: 1, below: 2}", "one rule"),
    ],
)
def test_invalid_options_raise(options, message):
    with pytest.raises(UserError, match=message):
        run_step(options)


def build_t_chart(observed):
    return build_tail_chart(
        make_distribution("t", df=20),
        find_tail_regions(observed, "two-sided"),
        colours=Colours(),
        x_label="t",
        caption="The null distribution.",
        alt="A bell.",
        observed=observed,
    )


def test_shaded_area_equals_p_value():
    layers = [part.kwargs["data"] for part in build_t_chart(2.1).parts if "data" in part.kwargs]
    area = sum(np.trapezoid(layer["height"], layer["x"]) for layer in layers)
    assert area == pytest.approx(2 * stats.t.sf(2.1, 20), abs=1e-3)


def test_far_observed_value_keeps_axis_range():
    chart = build_t_chart(-46)
    assert chart.data["x"].abs().max() < 5
    assert "−46, is off the left end" in chart.caption


LISTING_STEPS = {
    **{
        family: {"family": family, **parameters, "shade": {"both_tails": 0.3}}
        for family, (parameters, _, _) in MOMENTS.items()
    },
    "overlaid": {"family": "chi_square", "df": [1, 4], "against": {"family": "poisson", "mean": 3}},
    "panels": {"family": "t", "df": [2, 10], "against": "normal", "shade": {"middle": 0.95}},
    "vectors": {"family": "t", "df": [1, 2, 3, 5, 10, 30], "shade": {"both_tails": 0.05}},
    "means": {"family": "normal", "mean": [0, 2], "sd": [1, 3], "shade": {"above": 1}},
    "between": {"family": "poisson", "mean": [2, 5], "shade": {"middle": 0.8}},
    "exactly": {"family": "binomial", "n": 12, "p": "1/6", "shade": {"exactly": 2}, "observed": 2},
    "outside": {"family": "geometric", "p": 0.3, "shade": {"outside": [2, 5]}},
    "trials": {"family": "binomial", "column": "sold", "shade": {"above": 15.5}},
    **{
        f"fitted_{family}": {"family": family, "column": "Room count", "where": "sold == 'yes'"}
        for family in ("normal", "gamma", "lognormal", "exponential", "poisson")
    },
}


@functools.cache
def run_listing_step(name):
    rng = np.random.default_rng(1)
    counts = [np.nan, *rng.integers(1, 9, 29)]
    frame = pd.DataFrame({"Room count": counts, "sold": ["yes", "yes", "no"] * 10})
    step = {"kind": "distribution", **LISTING_STEPS[name]}
    return run_spec({"dataset": "data.csv", "steps": {"s": step}}, frame)


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("name", LISTING_STEPS)
def test_listings_match_results(name, language):
    results = run_listing_step(name)
    step = results["s"]
    has_area = {"both_tails", "middle"} & LISTING_STEPS[name].get("shade", {}).keys()
    cutoffs = [key for key in ("lower", "upper") if has_area and step.values[key] is not None]
    outputs = check_listings(step, results.datasets, language, values=cutoffs)
    if len(step.values["distributions"]) == 1:
        model = make_distribution(LISTING_STEPS[name]["family"], **step.values["parameters"]).frozen
        x = outputs["figures.distribution"].variables["x"]
        expected = model.pmf(x) if step.values["discrete"] else model.pdf(x)
        heights = np.concatenate(
            [layer.get("y", []) for layer in outputs["figures.distribution"].layers]
        )
        assert np.isclose(expected[:, None], heights).any(axis=1).all()
