import functools

import numpy as np
import pandas as pd
import pytest
from harness import PUBLISHED, R, collect_text
from listing_runner import LANGUAGES, check_listings
from resampling_fixtures import CLUSTERED, SHARED, make_marks, run_step

from lecturekit.errors import UserError

ALL_METHODS = ["bca", "percentile", "se", "basic"]


def run_bootstrap(frame=None, **options):
    return run_step("bootstrap", frame, **options)["step"]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("boot_duke_slope", {"fit": {"formula": "price ~ area"}}),
        ("boot_duke_mean", {"column": "price"}),
        ("boot_duke_median", {"column": "price", "statistic": "median"}),
        ("boot_duke_median_area", {"column": "area", "statistic": "median"}),
    ],
)
def test_intervals_match_r(name, options):
    values = run_bootstrap(
        reps=20_000, methods=["percentile", "se", "basic", "bca"], **options
    ).values
    expected, atol = R[name]["values"], R[name]["atol"]
    assert values["estimate"] == pytest.approx(expected["estimate"])
    assert values["std_error"] == pytest.approx(expected["std_error"], abs=atol["std_error"])
    for method in set(atol) - {"std_error"}:
        for end, value in expected[method].items():
            assert values["intervals"][method][end] == pytest.approx(value, abs=atol[method][end])


def test_intervals_match_published_values():
    terms = run_bootstrap(fit={"formula": "price ~ area"}, methods=["percentile", "se"]).values[
        "terms"
    ]
    entries = [e for e in PUBLISHED["random"] if e["quantity"].endswith(("_low", "_high"))]
    assert len(entries) == 8
    for entry in entries:
        method, end = entry["quantity"].split("_")
        actual = terms[entry["term"]]["intervals"][method][end]
        assert actual == pytest.approx(float(entry["printed"]), abs=entry["atol"])


def test_coefficient_figure_describes_each_term():
    result = run_bootstrap(fit={"formula": "price ~ area + bed"}, reps=50)
    assert "dashed lines for “Number of bedrooms”" in result.figures["coefficients"].alt


def test_undefined_bca_interval_is_explained():
    result = run_bootstrap(column="price", statistic="median", methods=["percentile", "bca"])
    assert result.values["intervals"]["bca"]["low"] is None
    assert "0 divided by 0" in result.text["bca"]
    assert [row["method"] for row in result.tables["intervals"].rows] == ["percentile"]
    assert result.values["lumpy"]
    assert not result.values["unreliable"]
    alone = run_bootstrap(column="price", statistic="median", methods="bca")
    assert "(percentile interval)" in alone.text["interpretation"]
    assert "BCa interval is undefined" in alone.notes[0]


def test_maximum_is_marked_unreliable():
    result = run_bootstrap(column="price", statistic="max", reps=5000)
    assert result.values["unreliable"]
    assert result.values["at_estimate"] == pytest.approx(1 - (1 - 1 / 98) ** 98, abs=0.02)
    assert "confident" not in collect_text(result)


def test_difference_states_its_direction():
    result = run_bootstrap(column="price", by="cooling")
    assert result.values["estimate"] == pytest.approx(93911.928721174)
    assert "“central” minus “other”" in result.text["interpretation"]


def test_interval_including_zero_does_not_accept_null():
    frame = pd.DataFrame({"x": np.arange(40), "y": np.tile([1, 5, 5, 1], 10)})
    result = run_bootstrap(frame, fit={"formula": "y ~ x"})
    assert not result.values["excludes_zero"]
    assert "does not show that it is 0" in result.text["interpretation"]


def make_rare_level_frame():
    rng = np.random.default_rng(0)
    group = ["a", "b"] * 19 + ["rare"] * 2
    return pd.DataFrame({"x": rng.normal(size=40), "g": group, "y": rng.normal(size=40)})


def test_missing_level_counts_as_failure():
    frame = make_rare_level_frame()
    frame.loc[frame["g"] == "rare", "y"] += 50
    result = run_bootstrap(frame, fit={"formula": "y ~ x + g"}, reps=100)
    rare, slope = result.values["terms"]["grare"], result.values["terms"]["x"]
    assert 4 < rare["failed_resamples"] < 25
    assert rare["conf_low"] > 45
    assert rare["unreliable"]
    assert (slope["failed_resamples"], slope["unreliable"]) == (0, False)
    assert f"In {rare['failed_resamples']} of the 100 resamples some level" in result.notes[0]


def test_missing_group_counts_as_failure():
    result = run_bootstrap(make_rare_level_frame(), column="y", by="g", where='g != "b"', reps=100)
    assert result.values["failed_resamples"] > 4
    assert "a group was missing" in result.notes[0]


def test_separated_resamples_are_counted():
    frame = make_rare_level_frame().assign(y=[0, 0, 1, 1] * 9 + [0, 1, 0, 1])
    fit = {"formula": "y ~ x + g", "family": "binomial"}
    result = run_bootstrap(frame, fit=fit, reps=30)
    assert result.values["unreliable"]
    assert f"In {result.values['failed_resamples']} of the 30" in result.notes[0]
    assert "separation" in result.notes[0]
    assert abs(result.values["terms"]["grare"]["conf_high"]) < 5


def test_repeated_measures_are_resampled_together():
    scores = np.random.default_rng(0).normal(size=40)
    frame = pd.DataFrame({"student": np.tile(np.arange(40), 4), "score": np.tile(scores, 4)})
    options = {"column": "score", "methods": "bca", "stages": True, "reps": 1000}
    result = run_bootstrap(frame, dataset=CLUSTERED, **options)
    assert result.values["std_error"] == pytest.approx(scores.std() / 40**0.5, rel=0.08)
    assert "160 rows count as 40" in result.notes[0]


def test_rescaling_rescales_interval():
    frame = make_rare_level_frame()
    plain, scaled = (
        run_bootstrap(f, fit={"formula": "y ~ x"}) for f in (frame, frame.assign(x=frame.x * 1e6))
    )
    assert scaled.values["conf_low"] * 1e6 == pytest.approx(plain.values["conf_low"])


def test_ordinal_mean_states_its_assumption():
    frame = pd.DataFrame({"view": ["low", "mid", "high", "high"] * 6})
    columns = {"view": {"type": "ordinal", "levels": ["low", "mid", "high"]}}
    result = run_bootstrap(frame, dataset=SHARED | {"columns": columns}, column="view")
    assert result.values["estimate"] == 2.25
    assert "equally spaced" in result.notes[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "nothing to resample"),
        ({"column": "cooling", "statistic": "mean"}, "A mean needs numbers"),
        ({"column": "price", "by": "bed"}, "compares two groups"),
        ({"column": "bed", "statistic": "proportion"}, "Add `success:`"),
        ({"column": "price", "term": "area"}, "without `model`"),
        ({"fit": {"formula": "price ~ area"}, "statistic": "mean"}, "beside `model`"),
        ({"statistic": "correlation", "x": "area"}, "two columns"),
        ({"column": "bed", "where": "bed == 3"}, "no variation"),
        ({"column": "price", "where": "price > 1500000"}, "only one house"),
        ({"column": "price", "reps": 10**7}, "1000000"),
    ],
)
def test_invalid_options_raise(options, message):
    with pytest.raises(UserError, match=message):
        run_bootstrap(**options)


LISTING_CASES = {
    "mean": {"column": "Mark (%)", "methods": ALL_METHODS, "stages": True},
    "tied_variance": {"column": "quiz", "statistic": "variance", "where": "hours > 2"},
    "tied_proportion": {"column": "absences", "success": "3", "methods": "bca"},
    "medians": {"column": "hours", "statistic": "median", "by": "passed", "stages": True},
    "paired": {"column": "hours", "paired_with": "quiz", "methods": "se"},
    "correlation": {"x": "hours", "y": "Mark (%)"},
    "clusters": {"dataset": CLUSTERED, "column": "hours", "methods": "bca", "stages": True},
    "slope": {"fit": {"formula": "`Mark (%)` ~ log(hours)"}, "stages": True},
    "factor": {"fit": {"formula": "quiz ~ hours + school"}},
    "poly": {"fit": {"formula": "log(quiz) ~ poly(hours, 2)"}, "methods": ["se", "bca"]},
    "logistic": {"fit": {"formula": "passed ~ hours", "family": "binomial"}, "stages": True},
    "offset": {"fit": {"formula": "absences ~ term + offset(log(hours))", "family": "poisson"}},
    "missing_level": {"fit": {"formula": "y ~ x + g"}},
    "missing_separation": {"fit": {"formula": "event ~ x + g", "family": "binomial"}},
}


@functools.cache
def run_listing_case(name, reps):
    frame = make_marks()
    if name.startswith("missing"):
        frame = make_rare_level_frame().assign(event=[0, 0, 1, 1] * 9 + [0, 1, 0, 1])
    return run_step("bootstrap", frame, reps=reps, **LISTING_CASES[name])


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("name", LISTING_CASES)
def test_listings_match_results(name, language):
    results = run_listing_case(name, 200 if language == "r" else 30)
    step = results["step"]
    limits = [step.values["conf_low"], step.values["conf_high"]]
    variables = {"estimate": "estimate"}
    if language != "r":
        variables |= {"interval": limits}
    outputs = check_listings(
        step,
        results.datasets,
        language,
        values=variables,
        hidden={"resamples": ["n", "different", "estimate"]} if language == "r" else None,
        coordinates={"distribution": {"xintercept": limits}},
        monte_carlo={"rel": 0.3, "abs": step.values["std_error"]},
    )
    # These do not depend on the random stream, or only through a standard deviation.
    assert outputs["step"].variables["estimate"] == pytest.approx([step.values["estimate"]])
    tolerance = {"rel": 0.25 if language == "r" else 1e-6}
    assert outputs["step"].has_number(step.values["std_error"], tolerance)


def test_grouped_jackknife_listing_matches_results():
    frame = pd.DataFrame({"y": np.random.default_rng(0).exponential(size=1100)})
    results = run_step("bootstrap", frame, column="y", methods="bca", reps=30)
    step = results["step"]
    limits = [step.values["conf_low"], step.values["conf_high"]]
    check_listings(step, results.datasets, "python", values={"interval": limits}, only=["step"])
