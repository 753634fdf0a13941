"""Checks the sentences of the descriptive kinds against independent computations."""

import functools
import json
import re

import numpy as np
import pandas as pd
import pytest
from data_family import MEMBER_NAMES, make_family_member
from harness import run_spec
from lecturing import ComposedLecture
from scipy import stats

STEPS = {
    "overview": {"kind": "overview"},
    "summary": {"kind": "summary", "columns": "y"},
    "histogram": {"kind": "plot", "x": "y"},
    "scatter": {"kind": "plot", "x": "x", "y": "y"},
    "boxes": {"kind": "plot", "x": "h", "y": "y"},
    "matrix": {"kind": "correlation", "columns": ["x", "y", "z"]},
}
PAIR = {"kind": "correlation", "x": "x", "y": "y"}
# Normal scores in a fixed random order, so that no shape is left to chance.
Z, NOISE = (
    np.random.default_rng(seed).permutation(stats.norm.ppf(np.arange(0.5, 300) / 300))
    for seed in (1, 2)
)
UNIFORM, IS_ODD = stats.norm.cdf(Z), np.arange(300) % 2 == 1


def run_step(step, config=None, **columns):
    spec = {"dataset": {"file": "data.csv", **(config or {})}, "steps": {"s": step}}
    return run_spec(spec, pd.DataFrame(columns).round(4))["s"]


def find_number(pattern, text):
    number = re.search(pattern.replace("#", r"(−?[\d,]*\.?\d+)"), text)[1]
    return float(number.replace("−", "-").replace(",", ""))


@functools.cache
def run_member(name):
    member = make_family_member(name)
    steps = STEPS if name == "clusters" else STEPS | {"pair": PAIR | {"by": "g"}}
    return member.frame, run_spec({"dataset": member.config, "steps": steps}, member.frame)


@pytest.mark.parametrize("name", MEMBER_NAMES)
def test_scatter_claims_match_generated_pattern(name):
    frame, results = run_member(name)
    frame, text = frame[["x", "y"]].dropna(), results["scatter"].text["interpretation"]
    r, p_value = stats.pearsonr(frame["x"], frame["y"])
    assert find_number("Among the #", text) == len(frame)
    assert find_number("r = #", text) == pytest.approx(r, abs=0.0051)
    if name != "time_order":
        assert ("follow a curve" in text) == (name in ("curved", "wave"))
    if match := re.search(r"go with (higher|lower)", text):
        assert p_value < 0.05 and (match[1] == "higher") == (r > 0)
    if "no clear straight-line trend" in text:
        assert p_value > 0.04
    if name == "outlier":
        expected = frame[1:].corr().iloc[0, 1]
        assert find_number("without it, r is #", text) == pytest.approx(expected, abs=0.0051)


@pytest.mark.parametrize("name", MEMBER_NAMES)
def test_distribution_claims_match_sample(name):
    frame, results = run_member(name)
    y, text = frame["y"].dropna(), results["histogram"].text["interpretation"]
    assert find_number("median of #", text) == pytest.approx(y.median(), abs=0.0051)
    mean = find_number("mean is #", results["summary"].text["finding"])
    assert mean == pytest.approx(y.mean(), abs=0.0051)
    assert ("bimodal" in text) == (name == "wave")
    assert ("skewed to the right," in text) == (name in ("curved", "skewed", "ties"))
    if "roughly symmetric" in text and "apart from" not in text:
        assert abs(stats.skew(y)) <= 0.4
    assert text.count("tonnes") <= 2
    medians = frame.groupby("h")["y"].median()
    if medians.is_unique:
        expected = f"highest for “{medians.idxmax()}”, and lowest for “{medians.idxmin()}”"
        assert expected in results["boxes"].figures["plot"].alt


@pytest.mark.parametrize("name", MEMBER_NAMES)
def test_overview_and_correlation_claims_match_design(name):
    frame, results = run_member(name)
    overview = results["overview"].text
    assert bool(overview["caveat"]) == (name == "missing")
    if name == "missing":
        assert find_number("farms, # have", overview["caveat"]) == frame.isna().any(axis=1).sum()
    if name == "clusters":
        assert find_number("into # groups", overview["finding"]) == frame["owner"].nunique()
        return
    text = results["pair"].text
    assert ("in the process" in text["interval"]) == (name == "census")
    assert "put down to" not in text["interpretation"]
    assert ("negative in another" in text["within_groups"]) == (name == "reversal")
    if name in ("curved", "wave", "outlier"):
        assert "linear association" not in text["description"] and text["caveat"]


@pytest.mark.parametrize("name", MEMBER_NAMES)
def test_alt_text_does_not_repeat_interpretation(name):
    for step in run_member(name)[1].values():
        sentences = re.split(r"(?<=\.) ", step.text["interpretation"])
        assert not any(s in figure.alt for figure in step.figures.values() for s in sentences)


@pytest.mark.parametrize(
    ("values", "shape", "outline", "feature"),
    [
        (Z, "roughly symmetric$", "one main group of", ""),
        (UNIFORM, "roughly symmetric, and flatter", "short tails", ""),
        (np.exp(Z / 2), "skewed to the right, with a tail of high", "off to the right", "skewness"),
        (-np.exp(Z / 2), "skewed to the left, with a tail of low", "off to the left", "skewness"),
        (np.exp(Z * 0.155), "somewhat skewed to the right", "one main group of", ""),
        (stats.laplace.ppf(UNIFORM), "roughly symmetric, with longer tails", "thin tails", ""),
        (np.r_[Z, 12], ".* apart from one value far above", "a gap", "outlying"),
        (np.r_[Z, -12, -13], ".* apart from 2 values far below", "a gap", "outlying"),
        (np.r_[Z, -12, 13], ".* apart from 2 values far from", "a gap", "outlying"),
        (Z + 20 * IS_ODD, "bimodal, with peaks near 0 and 20", "two humps", "peak"),
        (Z + np.arange(300) % 3 * 20, "multimodal, with peaks near", "several humps", "peak"),
        (np.r_[Z, [0.5] * 40], "uneven, with many values of exactly 0.5", "a pile", ""),
        (np.repeat([1, 2, 3], [9, 12, 9]), "limited to 3 different", "only 3", ""),
        (Z[:9], "hard to judge", "too few", ""),
    ],
)
def test_shape_wording_matches_distribution(values, shape, outline, feature):
    plot = run_step({"kind": "plot", "x": "x", "geom": "histogram"}, x=values)
    assert re.match(shape, plot.text["shape"])
    assert outline in plot.figures["plot"].alt
    assert bool(plot.text["caveat"]) == (len(values) < 20)
    caveat = run_step({"kind": "summary"}, x=values).text["caveat"]
    assert feature in caveat and bool(caveat) == bool(feature)


@pytest.mark.parametrize(
    ("values", "verdict"),
    [
        (Z, "follows the data closely"),
        (Z[:15], "no further from the data than chance"),
        (np.exp(Z), "does not follow the data well: the share"),
        (np.r_[Z, 8], "does not follow the data well: their distribution"),
    ],
)
def test_density_verdict_matches_distribution(values, verdict):
    result = run_step({"kind": "plot", "x": "x", "density": "normal"}, x=values)
    assert verdict in result.text["density_fit"]
    assert result.values["density_fits"] == ("does not" not in verdict)


@pytest.mark.parametrize(
    ("x", "y", "expected", "alt"),
    [
        (Z, Z + NOISE / 4, "positive and very strong", "narrow band that rises"),
        (Z, NOISE - Z / 4, "negative and weak", "loose cloud that falls"),
        (Z, NOISE, "no clear straight-line trend", "no clear tilt"),
        (Z, Z**2 + NOISE / 4, "falls and then rises", "lowest between"),
        (Z, NOISE / 4 - Z**2, "rises and then falls", "highest between"),
        (UNIFORM, UNIFORM * NOISE, "wider at high values", "spread out on the right"),
        (-UNIFORM, UNIFORM * NOISE, "wider at low values", "spread out on the left"),
        (Z + 9 * IS_ODD, NOISE + 9 * IS_ODD, "separate clusters", "separate clusters"),
        (np.r_[Z, 40], np.r_[NOISE, 40], "correlation between x and y is", "one point far"),
        (np.r_[Z, 50, 51], np.r_[Z + NOISE, 50, 51], "go with higher values of y (", "few points"),
        ([8] * 10 + [19], range(11), "one of the variables is constant", "single line"),
    ],
)
def test_pattern_wording_matches_points(x, y, expected, alt):
    result = run_step({"kind": "plot", "x": "x", "y": "y"}, x=x, y=y)
    assert expected in result.text["interpretation"]
    assert alt in result.figures["plot"].alt


def test_log_scatter_describes_points_as_drawn():
    step = {"kind": "plot", "x": "x", "y": "y", "figure": {"y_log": True}}
    result = run_step(step, x=UNIFORM, y=np.exp(5 * UNIFORM + NOISE / 9))
    assert re.search("follow a curve.*log scale.*very strong", result.text["interpretation"])
    assert "narrow band" in result.figures["plot"].alt


def test_line_plot_qualifies_partial_periods_and_ties():
    days = pd.date_range("2024-01-29", "2024-06-30").strftime("%Y-%m-%d")
    text = run_step({"kind": "plot", "x": "day"}, day=days).text["interpretation"]
    assert "is 3 (in January 2024), and the highest is 31 (first in March 2024)" in text
    assert "only part of the first month" in text


@pytest.mark.parametrize(
    ("x", "y", "effect"),
    [
        (Z + 3 * IS_ODD, NOISE - Z + 9 * IS_ODD, "reverses"),
        (Z, NOISE + Z * np.where(IS_ODD, 3, -1), "opposes"),
        (Z + 3 * IS_ODD, NOISE + 3 * IS_ODD, "weakens"),
        (Z, Z + NOISE / 3 + 4 * IS_ODD, "strengthens"),
        (Z, Z + NOISE / 2, "agrees"),
        (Z, NOISE + 2 * Z * IS_ODD, "varies"),
        (Z[:12], NOISE[:12], "unclear"),
    ],
)
def test_group_effect_matches_generating_model(x, y, effect):
    result = run_step(PAIR | {"by": "g"}, x=x, y=y, g=np.where(IS_ODD, "a", "b")[: len(x)])
    assert result.values["group_effect"] == effect
    is_misleading = effect in ("reverses", "opposes", "weakens")
    expected = "opposite sign" if effect == "reverses" else "does not describe the groups"
    assert (expected in result.text["caveat"]) == is_misleading


@pytest.mark.parametrize(
    ("y", "options", "finding", "caveat"),
    [
        (Z + NOISE, {}, "go with higher values of y", ""),
        (Z + NOISE, {"alternative": "less"}, "no clear negative linear association", ""),
        (NOISE, {}, "no clear linear association", ""),
        (np.exp(Z), {}, "describes x and y poorly", "straight-line part"),
        (np.exp(Z), {"method": "spearman"}, "go with higher values of y", ""),
        (Z**2, {"method": "spearman"}, "describes x and y poorly", "follow a curve"),
        (NOISE[:6], {}, "no clear linear association", "With only 6"),
    ],
)
def test_correlation_finding_and_caveat_match_points(y, options, finding, caveat):
    text = run_step(PAIR | options, x=Z[: len(y)], y=y).text
    assert finding in text["finding"]
    assert caveat in text["caveat"] and bool(text["caveat"]) == bool(caveat)


@pytest.mark.parametrize("treatment", ["x", "y", "z"])
def test_correlation_is_causal_only_for_treatment(treatment):
    config = {"design": "randomized", "treatment": treatment}
    text = run_step(PAIR, config, x=Z, y=Z + NOISE, z=NOISE).text["interpretation"]
    assert (f"{treatment.upper()} was assigned at random" in text) == (treatment != "z")


@pytest.mark.parametrize("name", ["linear", "curved"])
def test_matrix_names_strongest_pair_and_its_curve(name):
    frame, results = run_member(name)
    text, expected = results["matrix"].text, frame["x"].corr(frame["y"])
    r = find_number(r"field area with crop yield \(r = #", text["finding"])
    assert r == pytest.approx(expected, abs=0.0051)
    assert ("follow a curve" in text["caveat"]) == (name == "curved")


@pytest.mark.parametrize("design", ["observational", "census"])
def test_group_comparison_mentions_chance_only_for_sample(design):
    groups = np.where(IS_ODD, "a", "b")[:12]
    result = run_step(PAIR | {"by": "g"}, {"design": design}, x=Z[:12], y=NOISE[:12], g=groups)
    assert ("chance" in result.text["within_groups"]) == (design != "census")


def compose_lecture(member):
    spec = member.make_lecture_spec("statistical-inference")
    return ComposedLecture(json.dumps(spec), member.frame).text


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in MEMBER_NAMES if name != "clusters"])
def test_lecture_claims_match_data_and_design(name):
    member = make_family_member(name)
    text, frame = compose_lecture(member), member.frame.dropna(subset=["y", "g"])
    groups = [group for _, group in frame.groupby("g")["y"]]
    is_significant = stats.ttest_ind(*groups).pvalue < 0.05
    assert ("Ours leaves out 0" in text) == is_significant
    residuals = frame["y"] - frame.groupby("g")["y"].transform("mean")
    durbin_watson = (residuals.diff() ** 2).sum() / (residuals**2).sum()
    assert find_number(r"Ours is #", text) == pytest.approx(durbin_watson, abs=0.0051)
    is_normal = stats.jarque_bera(residuals).pvalue >= 0.05
    assert ("finds no clear departure from that" in text) == is_normal
    if "Others still might" in text:
        assert is_significant and name != "randomized"
    assert ("no confounding to remove" in text) == (name == "randomized")
    assert ("Ours were formed at random" in text) == (name == "randomized")
    assert ("is known exactly" in text) == (name == "census")
    assert ("Missing values leave this model" in text) == (name == "missing")
    assert ("more than one useful width" in text) == (name == "ties")
    assert ("negative in another" in text) == (name == "reversal")
    assert ("In our case study neighbouring rows" in text) == (name == "time_order")
    if name == "linear":
        assert "In our case study" not in text and "describe single farms badly" not in text
