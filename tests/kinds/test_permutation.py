import functools

import numpy as np
import pandas as pd
import pytest
from harness import R
from listing_runner import LANGUAGES, check_listings
from resampling_fixtures import CLUSTERED, make_marks, run_step
from scipy import stats

from lecturekit.errors import UserError


def run_permutation(frame=None, **options):
    return run_step("permutation", frame, **options)["step"]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("permutation_duke_slope", {"fit": {"formula": "price ~ area"}}),
        ("permutation_duke_cooling", {"column": "price", "by": "cooling"}),
    ],
)
def test_values_match_r(name, options):
    values = run_permutation(reps=10_000, **options).values
    for key, expected in R[name]["values"].items():
        assert values[key] == pytest.approx(expected, abs=R[name]["atol"].get(key, 1e-5))


def test_p_value_is_never_zero():
    result = run_permutation(fit={"formula": "price ~ area"}, reps=999)
    assert (result.values["p_value"], result.values["at_floor"]) == (0.001, True)
    assert "the smallest that this many shuffles can give" in result.text["interpretation"]


@pytest.mark.parametrize("alternative", ["two-sided", "greater", "less"])
def test_ties_count_and_shading_follows_rule(alternative):
    frame = pd.DataFrame({"g": ["a"] * 10 + ["b"] * 10, "y": ["no"] * 7 + ["yes"] * 9 + ["no"] * 4})
    results = run_step(
        "permutation", frame, column="y", by="g", alternative=alternative, reps=10_000
    )
    exact = stats.fisher_exact([[6, 4], [3, 7]], alternative).pvalue
    assert results["step"].values["p_value"] == pytest.approx(exact, abs=0.02)
    layers = [
        p for p in results.findings["step"].figures["null"].parts if p.function == "geom_rect"
    ]
    shaded = layers[-1].kwargs["data"]
    assert shaded["count"].sum() == results["step"].values["extremes"]
    midpoints = (shaded["left"] + shaded["right"]) / 2
    is_extreme = {
        "two-sided": midpoints.abs() > 0.29,
        "greater": midpoints > 0.29,
        "less": midpoints < 0.31,
    }
    assert is_extreme[alternative].all()


def test_coefficient_is_tested_given_other_terms():
    result = run_permutation(fit={"formula": "price ~ area + bed"})
    assert list(result.values["terms"]) == ["area", "bed"]
    assert result.values["terms"]["area"]["significant"]
    assert not result.values["terms"]["bed"]["significant"]
    assert run_permutation(fit={"formula": "price ~ bed"}).values["significant"]
    assert "Freedman–Lane" in result.text["procedure"]


def make_separable_frame():
    return pd.DataFrame({"g": ["a"] * 3 + ["b"] * 9, "y": [1, 1, 0] + [0] * 6 + [1] * 3})


def test_separated_shuffles_count_as_extreme():
    result = run_permutation(
        make_separable_frame(), fit={"formula": "y ~ g", "family": "binomial"}, reps=40
    )
    assert "separation" in result.notes[0]
    assert result.values["extremes"] >= int(result.notes[0].split()[1]) > 0


def make_students():
    rng = np.random.default_rng(1)
    frame = pd.DataFrame({"student": np.tile(np.arange(16), 2), "time": np.repeat(["a", "b"], 16)})
    frame["score"] = np.tile(rng.normal(0, 10, 16), 2) + rng.normal(size=32) + (frame.time == "b")
    return frame.assign(school=np.where(frame.student < 7, "x", "y"), hours=rng.normal(size=32))


def test_long_and_wide_pairs_agree():
    frame = make_students()
    long = run_permutation(frame, dataset=CLUSTERED, column="score", by="time", reps=10_000)
    wide = frame.pivot(index="student", columns="time", values="score")
    paired = run_permutation(wide, column="b", paired_with="a", reps=10_000)
    exact = stats.permutation_test(
        (wide.b - wide.a,), np.mean, permutation_type="samples", n_resamples=np.inf
    )
    assert long.values["estimate"] == pytest.approx(paired.values["estimate"])
    for result in (long, paired):
        assert result.values["p_value"] == pytest.approx(exact.pvalue, abs=0.01)


def test_cluster_label_is_permuted_between_clusters():
    frame = make_students()
    grouped = run_permutation(frame, dataset=CLUSTERED, column="score", by="school", reps=5000)
    means = frame.groupby(["student", "school"], as_index=False)["score"].mean()
    alone = run_permutation(means, column="score", by="school", reps=5000)
    assert grouped.values["null_sd"] == pytest.approx(alone.values["null_sd"], rel=0.05)


@pytest.mark.parametrize("column", ["time", "school"])
def test_clustered_slope_matches_clustered_difference(column):
    options = {"dataset": CLUSTERED, "reps": 20, "stages": True}
    by_model = run_permutation(make_students(), fit={"formula": f"score ~ {column}"}, **options)
    by_groups = run_permutation(make_students(), column="score", by=column, **options)
    assert by_model.values["null_sd"] == pytest.approx(by_groups.values["null_sd"])


@pytest.mark.parametrize("formula", ["score ~ hours", "score ~ time + school"])
def test_nonexchangeable_clusters_raise(formula):
    with pytest.raises(UserError, match="resamples whole groups"):
        run_permutation(make_students(), dataset=CLUSTERED, fit={"formula": formula})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"column": "price"}, "would change nothing"),
        ({"fit": {"formula": "price ~ area"}, "term": "(Intercept)"}, "cannot test the intercept"),
        ({"fit": {"formula": "price ~ 0 + area"}}, "no intercept"),
        ({"column": "bed", "paired_with": "bath", "statistic": "sd"}, "mean or median"),
    ],
)
def test_invalid_options_raise(options, message):
    with pytest.raises(UserError, match=message):
        run_permutation(**options)


LISTING_CASES = {
    "tied_medians": {"column": "quiz", "statistic": "median", "by": "school", "stages": True},
    "sd": {"column": "hours", "statistic": "sd", "by": "term", "alternative": "less"},
    "proportions": {"column": "passed", "by": "school", "alternative": "greater"},
    "paired": {"column": "hours", "paired_with": "quiz", "where": "hours < 8"},
    "correlation": {"x": "absences", "y": "Mark (%)"},
    "within": {"dataset": CLUSTERED, "column": "hours", "by": "term", "stages": True},
    "between": {"dataset": CLUSTERED, "fit": {"formula": "hours ~ school"}, "stages": True},
    "slope": {"fit": {"formula": "`Mark (%)` ~ absences"}, "stages": True},
    "freedman_lane": {"fit": {"formula": "log(quiz) ~ absences + school"}},
    "logistic": {"fit": {"formula": "passed ~ absences", "family": "binomial"}},
    "score": {"fit": {"formula": "hours ~ absences + term", "family": "gamma", "link": "log"}},
    "offset": {"fit": {"formula": "absences ~ term + offset(log(hours))", "family": "poisson"}},
    "separation": {"fit": {"formula": "y ~ g", "family": "binomial"}},
}


@functools.cache
def run_listing_case(name, reps):
    frame = make_separable_frame() if name == "separation" else make_marks()
    return run_step("permutation", frame, reps=reps, **LISTING_CASES[name])


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("name", LISTING_CASES)
def test_listings_match_results(name, language):
    results = run_listing_case(name, 300 if language == "r" else 30)
    step = results["step"]
    # The listing of a shuffle prints groups by name, where the table's rows have 0 and 1.
    hidden = {"test": ["reps"], "shuffle": ["x", "shuffled"] if name == "within" else ["x"]}
    if language == "r":
        hidden = {"test": ["reps", "extremes"], "shuffle": ["x", "shuffled"]}
    outputs = check_listings(
        step,
        results.datasets,
        language,
        values={"p_value": "p_value"},
        hidden=hidden,
        coordinates={"null": {"xintercept": [step.values["statistic"]]}},
        monte_carlo={"abs": 0.12},
    )
    variables = outputs["step"].variables
    assert variables["observed"] == pytest.approx([step.values["statistic"]], rel=1e-4)
    if name != "separation":
        tolerance = 0.2 if language == "r" else 1e-5
        assert variables["null"].std(ddof=1) == pytest.approx(step.values["null_sd"], rel=tolerance)
