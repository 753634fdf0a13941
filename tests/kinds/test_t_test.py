import numpy as np
import pandas as pd
import pytest
from harness import R, collect_text
from scipy import stats
from testing_steps import SCALE, SURVEY, assert_as_in_r, make_students, run_test_step

from lecturekit.errors import UnsupportedDataError, UserError
from lecturekit.stats.hypothesis_tests.t_tests import (
    run_one_sample_t_test,
    run_pooled_t_test,
    run_welch_t_test,
)

WITH_ID = SURVEY | {"id": "student"}


def run_t_test(dataset, frame=None, **options):
    return run_test_step("t_test", dataset, frame, **options)


@pytest.mark.parametrize(
    ("entry", "dataset", "options"),
    [
        ("t_one_sample", "insurance", {"column": "bmi", "mu": 30}),
        (
            "t_one_sample_greater",
            "insurance",
            {"column": "bmi", "mu": 30, "alternative": "greater"},
        ),
        ("t_paired", "mpg", {"column": "hwy", "paired_with": "cty"}),
    ],
)
def test_one_sample_and_paired_tests_match_r(entry, dataset, options):
    assert_as_in_r(run_t_test(dataset, **options).values, entry)


@pytest.mark.parametrize("method", ["welch", "pooled"])
@pytest.mark.parametrize(
    ("suffix", "dataset", "column", "by", "first", "second"),
    [
        ("", "duke_forest", "price", "cooling", "central", "other"),
        ("_smoker", "insurance", "charges", "smoker", "no", "yes"),
    ],
)
def test_two_sample_tests_match_r(method, suffix, dataset, column, by, first, second):
    pooled = method == "pooled"
    options = {"column": column, "by": by, "reference": second, "equal_variance": pooled}
    values = run_t_test(dataset, **options).values
    means = {"first": values["groups"][first]["mean"], "second": values["groups"][second]["mean"]}
    assert_as_in_r(values | {"estimate": means}, f"t_{method}{suffix}")


def test_difference_is_other_level_minus_reference():
    result = run_t_test("insurance", column="charges", by="smoker")
    assert result.values["statistic"] == pytest.approx(-R["t_welch_smoker"]["values"]["statistic"])
    assert "“smoker” minus “non-smoker”, is $23,616." in result.text["description"]


@pytest.mark.parametrize(
    ("side", "bound", "absent"),
    [("less", "at most", "conf_low"), ("greater", "at least", "conf_high")],
)
def test_one_sided_test_has_one_limit(side, bound, absent):
    frame = make_students()
    result = run_t_test(SURVEY, frame, column="score", by="arm", mu=-1, alternative=side, level=0.9)
    groups = frame.groupby("arm")["score"].apply(list)
    expected = stats.ttest_ind(
        np.add(groups["new"], 1), groups["control"], equal_var=False, alternative=side
    )
    end = "conf_high" if side == "less" else "conf_low"
    assert result.values["p_value"] == pytest.approx(expected.pvalue)
    assert result.values[end] == pytest.approx(
        expected.confidence_interval(0.9)[side == "less"] - 1
    )
    assert result.values[absent] is None
    assert bound in result.text["interval"] and "90% confident" in result.text["interval"]


def test_long_and_wide_files_give_same_paired_test():
    long = make_students().query("time != 'mid'").iloc[1:].sample(frac=1, random_state=1)
    wide = long.pivot(index="student", columns="time", values="score")
    by_id = run_t_test(WITH_ID, long, column="score", by="time")
    by_row = run_t_test("data.csv", wide, column="post", paired_with="pre")
    for name in ("n", "estimate", "statistic", "p_value", "conf_low", "effect_size"):
        assert by_id.values[name] == pytest.approx(by_row.values[name])
    assert by_id.values["n"] == 11 and by_id.values["paired"]
    assert "Of the 12 students, 1 was not measured at every level" in collect_text(by_id)


def test_repeated_rows_count_once_for_each_individual():
    frame = make_students()
    result = run_t_test(WITH_ID, frame, column="score", by="arm")
    means = frame.groupby(["arm", "student"])["score"].mean()
    expected = stats.ttest_ind(means["new"], means["control"], equal_var=False)
    assert result.values["p_value"] == pytest.approx(expected.pvalue)
    assert result.values["n"] == 12
    assert "one average for each student" in collect_text(result)


def test_partly_matched_groups_raise():
    frame = make_students().assign(arm=["control"] * 17 + ["new"] * 19)
    with pytest.raises(UnsupportedDataError, match="neither matched nor independent"):
        run_t_test(WITH_ID, frame, column="score", by="arm")


def test_ordinal_mean_notes_equal_spacing():
    frame = make_students()
    result = run_t_test(SURVEY, frame, column="use")
    assert result.values["mu"] == 3
    assert result.values["estimate"] == pytest.approx(frame["use"].map(SCALE.index).mean() + 1)
    assert "equally spaced" in collect_text(result)


def test_doubtful_conditions_are_noted():
    result = run_t_test("insurance", column="charges", by="smoker", equal_variance=True)
    assert "pooling the variances is doubtful" in collect_text(result)
    skewed = pd.DataFrame({"wages": 2.0 ** np.arange(12)})
    result = run_t_test("data.csv", skewed, column="wages")
    assert "skewed" in collect_text(result) and "the mean of wages is" in collect_text(result)


def test_non_significant_result_does_not_accept_null():
    result = run_t_test("duke_forest", column="price", by="cooling", alpha=0.01)
    assert not result.values["significant"]
    assert "does not show that the null hypothesis is true" in result.text["interpretation"]


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"y": [1.5]}, {}, "only one value"),
        ({"y": [0.1] * 3}, {}, "Every value is the same"),
        ({"y": [0.3, 0.5, 0.9], "x": [0.1, 0.3, 0.7]}, {"paired_with": "x"}, "Every difference"),
        ({"y": [1, 2, 3], "g": list("aab")}, {"by": "g"}, "only one value in the group"),
        ({"y": [1, 2, 3], "g": list("abc")}, {"by": "g"}, "Use `anova`"),
        ({"y": [1, 2, 3], "g": list("aaa")}, {"by": "g"}, "nothing to compare"),
        ({"y": [1e200, 2e200]}, {}, "too large"),
        ({"y": [1, 2]}, {"equal_variance": True}, "two independent groups"),
        ({"y": [1, 2], "x": [1, 2]}, {"by": "x", "paired_with": "x"}, "not both"),
    ],
)
def test_unsupported_data_and_options_raise(columns, options, message):
    with pytest.raises(UserError, match=message):
        run_t_test("data.csv", pd.DataFrame(columns), column="y", **options)


def test_results_are_invariant_to_order_names_and_scale():
    frame = make_students()
    before = run_t_test("data.csv", frame, column="score", by="arm").values
    transformed = frame.sample(frac=1, random_state=2).assign(score=lambda f: f["score"] * 1e90)
    transformed = transformed.rename(columns={"score": "Sale Price", "arm": "class"})
    after = run_t_test("data.csv", transformed, column="Sale Price", by="class").values
    assert after["p_value"] == pytest.approx(before["p_value"])
    assert after["conf_low"] == pytest.approx(1e90 * before["conf_low"])


def test_welch_controls_type_one_error_unlike_pooling():
    rng = np.random.default_rng(3)
    pairs = [(pd.Series(rng.normal(0, 4, 8)), pd.Series(rng.normal(0, 1, 40))) for _ in range(200)]
    welch, pooled = (
        pd.concat(f(*pair, 0, "two-sided", 0.95) for pair in pairs)
        for f in (run_welch_t_test, run_pooled_t_test)
    )
    assert (welch["p_value"] < 0.05).mean() < 0.09 < 0.2 < (pooled["p_value"] < 0.05).mean()
    assert ((welch["conf_low"] * welch["conf_high"] > 0) == (welch["p_value"] < 0.05)).all()


def test_cohens_d_is_in_standard_deviations():
    assert run_one_sample_t_test(pd.Series([2.0, 4, 6]), 1, "less", 0.95)["effect_size"][0] == 1.5


def test_interval_is_available_to_compare():
    same = {"column": "price", "by": "cooling"}
    earlier = {
        "t": {"kind": "t_test", **same},
        "boot": {"kind": "bootstrap", "statistic": "mean", "reps": 200, **same},
    }
    result = run_test_step("compare", "duke_forest", intervals=["t", "boot"], earlier=earlier)
    assert "Welch t" in collect_text(result)
