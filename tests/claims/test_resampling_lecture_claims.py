"""Checks the claims of the lectures bootstrap and data-modeling on awkward data sets."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest
import statsmodels.formula.api as smf
from data_family import MEMBER_NAMES, make_family_member
from lecturing import ComposedLecture
from statsmodels.stats.stattools import durbin_watson, jarque_bera

from lecturekit.errors import UserError

pytestmark = pytest.mark.slow
FEWER_REPS = {
    **{name: {"reps": 100, "resamples": 100} for name in ("coverage", "tiny")},
    **{name: {"reps": 400} for name in ("means", "maxima", "logit_boot")},
}


def make_member(name):
    """Return a member of the family, or a variant that reaches other passages."""
    if name in MEMBER_NAMES:
        return make_family_member(name)
    member, rng = make_family_member("linear"), np.random.default_rng(5)
    frame, noise = member.frame, rng.normal(size=len(member.frame))
    columns = {
        "collinear": {"v": frame.x + noise / 2, "z": frame.x + rng.normal(size=len(frame))},
        "precise": {"v": frame.y - 1.2 * frame.x + noise},
        "indicator": {"y": (frame.y > frame.y.quantile(0.7)) * 5},
        "treated": {"z": np.where(noise > 0, "yes", "no")},
    }[name]
    config = member.config
    if name == "treated":
        config = config | {"design": "randomized", "treatment": "z"}
        config["columns"] = config["columns"] | {"z": {"label": "fertiliser"}}
    return replace(member, frame=frame.assign(**columns), config=config)


def compose_lecture(lecture, member, **overrides):
    """Return the text of `lecture` on `member`, and the values of each step."""
    composed = ComposedLecture(
        json.dumps(member.make_lecture_spec(lecture) | overrides), member.frame
    )
    return composed.text, {name: step.values for name, step in composed.results.steps.items()}


def assert_claims(text, claims):
    """Assert that each phrase of `claims` is in `text` if and only if its value is true."""
    assert {phrase: phrase in text for phrase in claims} == {
        phrase: bool(is_true) for phrase, is_true in claims.items()
    }


def contains_value(interval, value):
    return interval["conf_low"] <= value <= interval["conf_high"]


@pytest.mark.parametrize(
    "name",
    [
        *("linear", "no_effect", "tiny", "curved", "outlier", "skewed", "ties", "time_order"),
        *("census", "clusters", "missing", "odd_units"),
        *("collinear", "precise", "indicator", "treated"),
    ],
)
def test_bootstrap_lecture_claims(name):
    member = make_member(name)
    frame, (text, steps) = member.frame, compose_lecture("bootstrap", member, steps=FEWER_REPS)
    y, sample = frame.y.dropna(), steps["mean_boot"]
    true_error = re.search(rf"error for samples of {sample['n']} is (\d+\.\d+)", text)
    assert float(true_error[1]) == pytest.approx(y.std(ddof=0) / sample["n"] ** 0.5, rel=0.01)
    reachable_count = int(((y >= y.median()) & (y > y.min())).sum())
    assert reachable_count < len(y)
    small, large = steps["fit_boot"]["terms"]["x"], steps["crowded_boot"]
    growth = (large["conf_high"] - large["conf_low"]) / (small["conf_high"] - small["conf_low"])
    vif = 1 / (1 - smf.ols("x ~ z + w + v", frame.dropna(subset="y")).fit().rsquared)
    raw, adjusted = (steps[key]["terms"]["z"] for key in ("alone_boot", "fit_boot"))
    overlaps = max(raw["conf_low"], adjusted["conf_low"]) <= min(
        raw["conf_high"], adjusted["conf_high"]
    )
    is_comparable = not (raw["unreliable"] or adjusted["unreliable"])
    assert_claims(
        text,
        {
            "are a whole population": name == "census",
            "one outcome of a process": name == "census",
            f"pretend that our {len(y)} ": name != "census",
            "So it is biased": name not in ("indicator",) and steps["maxima"]["biased"],
            "contributes the larger part": name != "indicator",
            "The bias contributes": -steps["maxima"]["bias"] > steps["maxima"]["std_error"],
            "interval contains the parameter": contains_value(sample, y.mean()),
            "That is short of": steps["coverage"]["coverage"] < 0.895,
            "lumpy, but usable": name not in ("ties", "indicator"),
            "which no resample can reach": steps["max_boot"]["estimate"] < y.max(),
            f"only the {reachable_count} ": True,
            "They all have the same value": name == "indicator",
            "The interval misses the population's mean": name != "indicator"
            and not contains_value(steps["lopsided_boot"], y.mean()),
            "the 40 rows count as": False,
            "whole groups of rows": name == "clusters",
            "come in groups. That has not mattered": name == "clusters",
            "which this interval includes": contains_value(steps["logit_boot"], 0),
            "too unreliable to compare": not is_comparable,
            "two intervals overlap": is_comparable and overlaps,
            "The two differ clearly": name == "collinear",
            "was assigned at random, features": name == "treated",
            "It also rests on only": name == "missing",
            "Missing values leave the larger model": name == "missing",
            "The interval widens": growth > 1.2,
            "which should get the credit": growth > 1.2 and vif > 1.44,
            "not the main reason": growth > 1.2 and vif <= 1.44,
            "becomes narrower": growth < 1 / 1.2,
            "about as wide as before": 1 / 1.2 <= growth <= 1.2,
            "larger model are collinear": name == "collinear",
        },
    )
    caution = text.partition("A caution on our linear model")[2][:200]
    expected = {"curved": "curve", "outlier": "unreliable", "time_order": "Neighbouring"}
    assert expected.get(name, "") in caution
    assert not (caution and name == "linear")


@pytest.mark.parametrize("name", sorted(set(MEMBER_NAMES) - {"tiny", "clusters", "negative"}))
def test_data_modeling_lecture_claims(name):
    member = make_member(name)
    text, steps = compose_lecture("data-modeling", member)
    frame = member.frame.assign(b=member.frame.b.map({"basic": 0, "premium": 1}))
    fit, robust = (
        smf.ols("b ~ x + g", frame).fit(cov_type=errors, use_t=True)
        for errors in ("nonrobust", "HC3")
    )
    logistic = smf.logit("b ~ x + g", frame).fit(disp=0)
    row_counts = [len(frame[list(columns)].dropna()) for columns in ("yx", "yxzwg")]
    statistic = durbin_watson(fit.resid)
    assert_claims(
        text,
        {
            "It is below 0.05": fit.pvalues.x < 0.05,
            "That changes the verdict": (fit.pvalues.x < 0.05) != (robust.pvalues.x < 0.05),
            "Jarque–Bera rejects": jarque_bera(fit.resid)[1] < 0.05,
            "any link between them is weak": abs(statistic - 2) <= 0.4,
            "so neighbouring rows have similar": name == "time_order",
            "an impossible probability": not fit.fittedvalues.between(0, 1).all(),
            "the same sign": (fit.params * logistic.params > 0)[1:].all(),
            "For a census": name == "census",
            "Irrigation was assigned at random": name == "randomized",
            "exercises use all 120": name != "missing",
            "can use {} and the multiple model {}".format(*row_counts): name == "missing",
            "rest on different rows": name == "missing",
            "Use robust (HC3)": True,
            # The added columns are independent of the response in every member.
            "so they help to rank": False,
            "even changes sign": False,
            "overfits: it does better": steps["curves"]["overfits"],
            "no clear overfitting": not steps["curves"]["overfits"],
            "neither AUC is clearly": steps["unseen"]["gains"]["wider_logistic"]["auc_verdict"]
            == "guessing",
        },
    )
    assert name != "outlier" or "A caution on our logistic model" in text


def test_data_modeling_lecture_refuses_clusters_only_in_main_data():
    member = make_member("clusters")
    with pytest.raises(UserError, match="independent rows"):
        compose_lecture("data-modeling", member)
    independent = {key: value for key, value in member.config.items() if key != "id"}
    text, _ = compose_lecture("data-modeling", member, dataset=independent)
    assert_claims(text, {"use cluster-robust standard errors": True, "Use robust (HC3)": False})


def test_data_modeling_lecture_keeps_notes_with_simple_model():
    text = compose_lecture("data-modeling", make_member("curved"))[0]
    start, end = text.index("Simple model."), text.index("Multiple model.")
    assert "The residuals follow a curve" in text[start:end]
