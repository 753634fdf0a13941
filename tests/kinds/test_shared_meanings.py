"""Every kind counts the same level, subtracts in the same order and uses the same scores."""

import numpy as np
import pandas as pd
import pytest
from harness import collect_text, run_spec
from listing_runner import LANGUAGES, check_listings

from lecturekit.errors import UserError

# 5 of 20 succeed in group a, and 12 of 20 in group b.
IS_SUCCESS = np.repeat([True, False, True, False], [5, 15, 12, 8])
GROUPS = np.repeat(["a", "b"], 20)
CODINGS = {
    "labelled": ("1", "2", {"levels": {"1": "Yes", "2": "No"}}),
    "labelled_zero": ("0", "1", {"levels": {"0": "Yes", "1": "No"}}),
    "numbered": ("1 - Yes", "2 - No", {}),
    "coin": ("heads", "tails", {}),
    "logical": ("TRUE", "FALSE", {"levels": ["TRUE", "FALSE"]}),
    "exam": ("Pass", "Fail", {"levels": ["Pass", "Fail"]}),
    "second": ("urban", "rural", {}),
    "declared": ("cured", "ill", {"success": "cured"}),
    "declared_number": ("1", "2", {"success": "1"}),
}
BINARY_STEPS = {
    "one": {"kind": "proportion_test", "column": "y", "p": 0.5},
    "likelihood": {"kind": "likelihood", "column": "y"},
    "bayes": {"kind": "bayes", "column": "y"},
    "sampling": {"kind": "sampling", "column": "y", "sizes": 10, "reps": 200},
    "two": {"kind": "proportion_test", "column": "y", "by": "g"},
    "bootstrap": {"kind": "bootstrap", "column": "y", "by": "g", "reps": 200},
    "permutation": {"kind": "permutation", "column": "y", "by": "g", "reps": 20},
    "logistic": {"kind": "regression", "formula": "y ~ g", "family": "binomial"},
    "table": {"kind": "contingency", "x": "g", "y": "y", "alternative": "greater"},
    "correlation": {"kind": "correlation", "x": "g", "y": "y"},
    "both": {"kind": "compare", "intervals": ["two", "bootstrap"]},
}
AGREEMENT = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]


def run_steps(frame, columns, steps):
    dataset = {"file": "data.csv", "share": True, "columns": columns}
    return run_spec({"dataset": dataset, "steps": steps}, pd.DataFrame(frame))


def run_binary_steps(coding, steps, **columns):
    success, failure, config = CODINGS[coding]
    frame = {"y": np.where(IS_SUCCESS, success, failure), "g": GROUPS, "x": np.arange(40) % 7}
    return run_steps(frame, {"y": config, **columns}, steps)


def run_item_step(answers, config=None, **step):
    frame = {
        "y": answers,
        "x": np.arange(len(answers)) % 7,
        "g": np.resize(["a", "b"], len(answers)),
    }
    return run_steps(frame, {"y": config or {"type": "ordinal"}}, {"step": step})["step"]


@pytest.mark.parametrize("coding", CODINGS)
def test_kinds_count_same_level(coding):
    values = {name: step.values for name, step in run_binary_steps(coding, BINARY_STEPS).items()}
    assert [values[name]["successes"] for name in ("one", "likelihood", "bayes")] == [17] * 3
    assert values["sampling"]["parameter"] == pytest.approx(17 / 40)
    for name in ("two", "bootstrap", "permutation"):
        assert values[name]["estimate"] == pytest.approx(0.35), name
    assert values["logistic"]["terms"]["gb"]["estimate"] == pytest.approx(np.log(4.5))
    # R: phyper(11, 17, 23, 20, lower.tail = FALSE)
    assert values["table"]["p_value"] == pytest.approx(0.02676, abs=1e-4)
    assert values["correlation"]["estimate"] == pytest.approx(140 / np.sqrt(20 * 20 * 17 * 23))


def test_column_reference_reverses_every_difference():
    steps = {name: BINARY_STEPS[name] for name in ("two", "bootstrap", "permutation", "logistic")}
    steps["t"] = {"kind": "t_test", "column": "x", "by": "g"}
    run = run_binary_steps("labelled", steps, g={"reference": "b"})
    for name in ("two", "bootstrap", "permutation"):
        assert run[name].values["estimate"] == pytest.approx(-0.35), name
    assert run["logistic"].values["terms"]["ga"]["estimate"] == pytest.approx(-np.log(4.5))
    assert run["t"].values["estimate"] == pytest.approx((57 - 58) / 20)


def test_filtered_third_level_leaves_conventional_success():
    answers = ["Yes"] * 6 + ["No"] * 14 + ["Unsure"] * 3
    config = {"levels": ["Yes", "No", "Unsure"]}
    for step in ({"kind": "proportion_test", "p": 0.5}, {"kind": "bootstrap", "reps": 200}):
        result = run_item_step(answers, config, column="y", where='y != "Unsure"', **step)
        assert result.values["estimate"] == pytest.approx(0.3)


@pytest.mark.parametrize(
    "change", [{"success": "No"}, {"reference": "b"}, {"where": "x > 0"}], ids=str
)
def test_compare_refuses_different_quantities(change):
    steps = {name: BINARY_STEPS[name] for name in ("two", "bootstrap", "both")}
    with pytest.raises(UserError, match="not for the same quantity"):
        run_binary_steps("labelled", steps | {"two": steps["two"] | change})


def test_compare_refuses_bootstrap_of_opposite_model():
    steps = {
        "yes": BINARY_STEPS["logistic"],
        "no": BINARY_STEPS["logistic"] | {"success": "No"},
        "bootstrap": {"kind": "bootstrap", "model": "no", "reps": 200},
        "both": {"kind": "compare", "intervals": ["yes", "bootstrap"]},
    }
    with pytest.raises(UserError, match="not for the same quantity"):
        run_binary_steps("labelled", steps)


SCORED_STEPS = {
    "t": {"kind": "t_test", "column": "y", "mu": 3},
    "ranks": {"kind": "rank_test", "column": "y", "by": "g"},
    "bootstrap": {"kind": "bootstrap", "column": "y", "reps": 200},
    "model": {"kind": "regression", "formula": "y ~ x"},
    "expression": {"kind": "regression", "formula": "as.numeric(y) ~ x"},
    "correlation": {"kind": "correlation", "x": "x", "y": "y", "method": "pearson"},
}
SCORINGS = {
    "numbers": (["2", "3", "4", "5"], {"type": "ordinal"}, [2, 3, 4, 5]),
    "completed": (AGREEMENT[1:], {"type": "ordinal"}, [2, 3, 4, 5]),
    "numbered": (["0 - Nothing", "1", "2", "4 - All"], {}, [0, 1, 2, 4]),
    "declared": (list("DCBA"), {"levels": list("DCBA"), "scores": [1, 2, 3.5, 6]}, [1, 2, 3.5, 6]),
}


def run_scored_steps(scoring):
    levels, config, scores = SCORINGS[scoring]
    counts = [2, 4, 8, 6]
    frame = {"y": np.repeat(levels, counts), "x": np.arange(20) % 7, "g": ["a", "b"] * 10}
    return run_steps(frame, {"y": config}, SCORED_STEPS), frame["x"], np.repeat(scores, counts)


@pytest.mark.parametrize("scoring", SCORINGS)
def test_kinds_use_same_scores(scoring):
    run, x, y = run_scored_steps(scoring)
    for name in ("t", "bootstrap"):
        assert run[name].values["estimate"] == pytest.approx(y.mean()), name
    for name in ("model", "expression"):
        estimates = [term["estimate"] for term in run[name].values["terms"].values()]
        assert estimates == pytest.approx(np.polyfit(x, y, 1)[::-1]), name
    assert run["correlation"].values["estimate"] == pytest.approx(np.corrcoef(x, y)[0, 1])


@pytest.mark.parametrize("language", LANGUAGES)
def test_listings_use_same_meanings(language):
    binary = {name: BINARY_STEPS[name] for name in ("two", "logistic", "table", "correlation")}
    runs = [run_binary_steps("labelled", binary), run_scored_steps("declared")[0]]
    values = {name: ["p_value"] for name in ("two", "table", "t")} | {
        "logistic": ["terms.gb.estimate"],
        "ranks": ["p_value"],
    }
    values |= dict.fromkeys(["model", "expression"], ("terms.x.estimate",))
    for run in runs:
        for name, step in run.items():
            expected = values.get(name, ["estimate"])
            if name != "bootstrap":
                check_listings(step, run.datasets, language, values=expected, only=["step"])


def test_midpoint_includes_unchosen_levels():
    result = run_item_step(np.repeat(AGREEMENT[2:], [6, 8, 6]), kind="t_test", column="y")
    # R: t.test(rep(3:5, c(6, 8, 6)), mu = 3)
    assert result.values["statistic"] == pytest.approx(5.627314338711377)
    assert "from 1 (“Strongly disagree”) to 5 (“Strongly agree”)" in collect_text(result)


@pytest.mark.parametrize(
    "step",
    [
        {"kind": "t_test", "column": "y", "by": "g"},
        {"kind": "bootstrap", "column": "y"},
        {"kind": "regression", "formula": "as.numeric(y) ~ x"},
        {"kind": "correlation", "x": "x", "y": "y", "method": "pearson"},
        {"kind": "contingency", "x": "y"},
    ],
    ids=lambda step: step["kind"],
)
def test_ambiguous_spacing_stops_dependent_step(step):
    answers = np.repeat(["Disagree", "Agree", "Strongly agree"], [5, 8, 7])
    with pytest.raises(UserError, match="4 or 5 points") as raised:
        run_item_step(answers, **step)
    assert f"y: {{type: ordinal, levels: [{', '.join(AGREEMENT)}]}}" in raised.value.hint


def test_ambiguous_spacing_allows_ranks():
    answers = np.repeat(["Disagree", "Agree", "Strongly agree"], [5, 8, 7])
    for step in (
        {"kind": "rank_test", "column": "y", "by": "g"},
        {"kind": "correlation", "x": "x", "y": "y"},
    ):
        declared = run_item_step(answers, {"type": "ordinal", "levels": AGREEMENT}, **step)
        assert run_item_step(answers, **step).values["p_value"] == declared.values["p_value"]


def test_unknown_range_stops_only_default_mu():
    answers = np.repeat([2, 3, 4, 5], [2, 4, 8, 6])
    with pytest.raises(UserError, match="midpoint") as raised:
        run_item_step(answers, kind="t_test", column="y")
    assert "levels: [1, 2, 3, 4, 5]" in raised.value.hint


@pytest.mark.parametrize(
    "levels",
    [["Never", "Rarely", "Sometimes", "Often", "Always"], AGREEMENT, ["1", "2", "3", "4", "5"]],
    ids=lambda levels: levels[0],
)
def test_items_with_different_unchosen_levels_pair_up(levels):
    before, after = np.array([0, 1, 1, 3, 3, 1]), np.array([1, 2, 3, 4, 3, 4])
    frame = {"before": np.array(levels)[before], "after": np.array(levels)[after]}
    pair = {"column": "after", "paired_with": "before"}
    steps = {
        "t": {"kind": "t_test", **pair},
        "bootstrap": {"kind": "bootstrap", "reps": 200, **pair},
        "both": {"kind": "compare", "intervals": ["t", "bootstrap"]},
    }
    run = run_steps(frame, {name: {"type": "ordinal"} for name in frame}, steps)
    assert run["t"].values["estimate"] == run["bootstrap"].values["estimate"] == 8 / 6


def test_single_outcome_is_named_as_cause():
    with pytest.raises(UserError, match="so it has one outcome"):
        run_item_step(["urban"] * 12, {"type": "category"}, kind="proportion_test", column="y")
