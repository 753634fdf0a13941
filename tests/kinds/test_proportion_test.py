import functools

import numpy as np
import pandas as pd
import pytest
from harness import R, collect_text, run_spec
from listing_runner import LANGUAGES, check_listings
from scipy import stats
from statsmodels.stats.proportion import confint_proportions_2indep
from testing_steps import SURVEY, assert_as_in_r, make_students, run_test_step

from lecturekit.errors import UnsupportedDataError, UserError
from lecturekit.inference.comparisons.hypotheses import find_improbable_regions
from lecturekit.stats.distributions.families import make_distribution
from lecturekit.stats.hypothesis_tests.proportions import compute_newcombe_limits, run_mcnemar_test

WITH_ID = SURVEY | {"id": "student"}


def run_proportion_test(dataset=None, frame=None, **options):
    return run_test_step("proportion_test", dataset, frame, **options)


@pytest.mark.parametrize(
    ("entry", "options"),
    [
        ("binom_two_sided", {}),
        ("binom_greater", {"alternative": "greater"}),
        ("binom_unequal", {"p": 0.85}),
        ("binom_printed_sequence", {"successes": 6, "trials": 9, "alternative": "greater"}),
    ],
)
def test_binomial_test_matches_r(entry, options):
    result = run_proportion_test(**{"successes": 9, "trials": 13} | options)
    assert_as_in_r(result.values, entry)


@pytest.mark.parametrize("is_corrected", [True, False])
def test_score_tests_match_r(is_corrected):
    suffix = "corrected" if is_corrected else "uncorrected"
    options = {"column": "smoker", "method": "score", "correction": is_corrected}
    one = run_proportion_test("insurance", p=0.18, **options).values
    assert_as_in_r(one | {"statistic": one["chi_square"], "df": 1}, f"prop_one_{suffix}")
    two = run_proportion_test("insurance", by="sex", reference="male", **options).values
    shares = {"first": two["groups"]["female"]["share"], "second": two["groups"]["male"]["share"]}
    assert_as_in_r(
        two | {"statistic": two["chi_square"], "df": 1, "estimate": shares}, f"prop_two_{suffix}"
    )


def test_coin_wording():
    typed = run_proportion_test(successes=9, trials=13, success="heads")
    assert typed.text["description"] == "In 13 tosses, the proportion of heads is 69.2% (9 of 13)."
    column = run_proportion_test("data.csv", pd.DataFrame({"side": list("HHTH")}), column="side")
    assert "The proportion of heads is 75%" in column.text["description"]


def test_small_counts_default_to_fisher():
    result = run_proportion_test(successes=[2, 7], trials=[10, 10], labels=["old", "new"])
    assert result.values["p_value"] == pytest.approx(R["fisher_small"]["values"]["p_value"])
    assert "“new” minus “old”, is 50 percentage points" in result.text["description"]
    assert "too small for the normal approximation" in result.notes[0]


@pytest.mark.parametrize(("successes", "trials"), [([1, 1], [1_000_000, 9]), ([0, 1], [1, 1])])
def test_fisher_test_accepts_any_total(successes, trials):
    table = [[k, n - k] for k, n in zip(successes, trials, strict=True)]
    expected = pytest.approx(stats.fisher_exact(table).pvalue)
    assert run_proportion_test(successes=successes, trials=trials).values["p_value"] == expected
    assert run_test_step("contingency", counts=table).values["p_value"] == expected


@pytest.mark.parametrize(
    ("options", "estimate", "variance", "text"),
    [
        ({"successes": [20, 35], "trials": [100, 100]}, "15 percentage points", 0.0039875, "6.31"),
        ({"successes": 51, "trials": 80}, "63.8%", 51 * 29 / 80**3, "5.37"),
    ],
)
def test_standard_error_prints_on_scale_of_estimate(options, estimate, variance, text):
    result = run_proportion_test(**options)
    assert str(result.values["estimate"]) == estimate
    assert estimate.split()[0] == result.tables["test"].cells[0][0]
    assert result.values["std_error"] == pytest.approx(variance**0.5)
    assert str(result.values["std_error"]) == f"{text} percentage points"


def test_interval_has_positive_width():
    values = run_proportion_test(successes=[0, 20], trials=[20, 20], method="score").values
    assert 0.7 < values["conf_low"] < 0.9 and values["conf_high"] == 1


def test_newcombe_interval_matches_statsmodels():
    for k, n in (([3, 9], [10, 10]), ([0, 5], [29, 56]), ([48, 56], [80, 70])):
        expected = confint_proportions_2indep(k[1], n[1], k[0], n[0], method="newcomb")
        assert tuple(compute_newcombe_limits(k, n, "two-sided", 0.95).values()) == pytest.approx(
            expected
        )


def test_unobserved_success_counts_as_zero():
    result = run_proportion_test("insurance", column="smoker", where="charges < 5000")
    assert result.values["estimate"] == result.values["conf_low"] == 0


@pytest.mark.parametrize(
    ("k", "n", "p"), [(9, 13, 0.5), (9, 13, 0.85), (0, 7, 0.2), (5, 10, 0.5), (40, 300, 0.1)]
)
def test_shaded_counts_sum_to_p_value(k, n, p):
    counts = np.arange(n + 1)
    regions = find_improbable_regions(make_distribution("binomial", n=n, p=p), k)
    shaded = np.any([(counts >= low) & (counts <= high) for low, high in regions], axis=0)
    assert stats.binom.pmf(counts[shaded], n, p).sum() == pytest.approx(
        stats.binomtest(k, n, p).pvalue
    )


def test_mcnemar_on_long_and_wide_data():
    long = make_students().query("time != 'mid'")
    wide = long.pivot(index="student", columns="time", values="passed")
    gained = int(((wide["pre"] == "no") & (wide["post"] == "yes")).sum())
    expected = stats.binomtest(
        gained, int((wide["pre"] != wide["post"]).sum()), alternative="less"
    ).pvalue
    options = {"alternative": "less"}
    for result in (
        run_proportion_test(
            WITH_ID, long.sample(frac=1, random_state=1), column="passed", by="time", **options
        ),
        run_proportion_test("data.csv", wide, column="post", paired_with="pre", **options),
    ):
        assert result.values["p_value"] == pytest.approx(expected)
        assert result.values["n"] == 12 and "McNemar" in collect_text(result)


def test_paired_interval_coverage():
    tables = np.random.default_rng(5).multinomial(30, [0.4, 0.2, 0.05, 0.35], 300)
    intervals = pd.concat(
        run_mcnemar_test(t.reshape(2, 2).tolist(), "two-sided", 0.95, False, False)
        for t in tables
        if t[1] + t[2]
    )
    assert 0.92 < ((intervals["conf_low"] < 0.15) & (intervals["conf_high"] > 0.15)).mean() < 0.99


def test_repeated_rows_are_counted_once_or_rejected():
    assert run_proportion_test(WITH_ID, make_students(), column="arm").values["n"] == 12
    with pytest.raises(UnsupportedDataError, match="treats every row as independent"):
        run_proportion_test(WITH_ID, make_students(), column="passed", by="arm")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "either a `column`"),
        ({"successes": 5}, "needs its number of `trials`"),
        ({"successes": 5, "trials": 4}, "cannot be 5 successes in 4"),
        ({"successes": [0, 0], "trials": [4, 9]}, "0% in both groups"),
        ({"successes": [1, 2], "trials": [4, 9], "p": 0.2}, "`p` is for one proportion"),
        ({"column": "smoker", "by": "region"}, "Use `contingency`"),
        ({"column": "smoker", "paired_with": "sex", "success": "yes"}, "no level in common"),
        ({"column": "smoker", "success": "yess"}, 'Did you mean "yes"'),
        ({"column": "smoker", "method": "exact", "correction": True}, "no continuity correction"),
    ],
)
def test_invalid_options(options, message):
    with pytest.raises(UserError, match=message):
        run_proportion_test("insurance" if "column" in options else None, **options)


PAIRED = {"column": "passed", "by": "time", "where": "time != 'mid'"}
WIDE = {"column": "post test", "paired_with": "pre"}
LISTING_STEPS = {
    "binomial": {"successes": 9, "trials": 13, "p": 0.85},
    "binomial_filtered": {"column": "pre", "where": "arm == 'new'", "alternative": "greater"},
    "score": {"successes": 40, "trials": 300, "p": 0.1, "method": "score", "level": 0.9},
    "score_corrected": {"successes": 3, "trials": 9, "p": 0.3, "correction": True},
    "fisher": {"column": "post test", "by": "arm", "reference": "new", "alternative": "less"},
    "pooled": {"successes": [30, 45], "trials": [80, 70], "labels": ["old", 'the "new"']},
    "pooled_corrected": {"successes": [1, 9], "trials": [10, 10], "correction": True},
    "pooled_newcombe": {"successes": [3, 20], "trials": [40, 40]},
    "long": PAIRED,
    "long_corrected": PAIRED | {"correction": True, "alternative": "greater"},
    "wide": WIDE | {"method": "score"},
}


@functools.cache
def run_listing_spec():
    """Return `LISTING_STEPS` on repeated measures, in which one student misses an occasion."""
    frame = make_students().drop(index=2)
    number = frame["student"].factorize()[0]
    frame["pre"] = np.where(number % 3 == 0, "yes", "no")
    frame["post test"] = np.where((number % 3 == 0) ^ np.isin(number, [1, 3, 4]), "yes", "no")
    frame.loc[number == 11, "post test"] = None
    steps = {name: {"kind": "proportion_test"} | options for name, options in LISTING_STEPS.items()}
    return run_spec({"dataset": WITH_ID, "steps": steps}, frame)


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("name", LISTING_STEPS)
def test_proportion_test_listings(name, language):
    results = run_listing_spec()
    result, shares = results[name], results.findings[name].figures["groups"].data
    open_limit = {"greater": "conf_high", "less": "conf_low"}
    outputs = check_listings(
        result,
        results.datasets,
        language,
        values=["p_value"],
        hidden={"test": ["std_error", open_limit.get(LISTING_STEPS[name].get("alternative"))]},
        coordinates={"groups": {"ymin": shares["low"] / 100, "ymax": shares["high"] / 100}},
    )
    variables = outputs["figures.null"].variables
    if not result.values["exact"]:
        assert variables["z"] == pytest.approx([result.values["statistic"]], abs=1e-9)
    elif language != "r":
        _, probability, is_extreme = variables["bars"].reshape(-1, 3).T
        assert probability @ is_extreme == pytest.approx(result.values["p_value"])
