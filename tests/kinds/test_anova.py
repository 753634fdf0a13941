import numpy as np
import pandas as pd
import pytest
from harness import collect_text, run_spec
from scipy import stats
from statsmodels.formula.api import ols
from statsmodels.stats.anova import anova_lm
from testing_steps import SURVEY, assert_as_in_r, make_students, run_test_step

from lecturekit.errors import UserError
from lecturekit.stats.distributions import studentised_range


def run_model_anova(dataset, frame, formula, sums=None, **fit):
    earlier = {"fit": {"kind": "regression", "formula": formula, **fit}}
    return run_test_step("anova", dataset, frame, model="fit", type=sums, earlier=earlier)


def index_by_term(table):
    """Return the columns of `table` by term, as the reference values have them."""
    return {
        key: {row["term"]: row[key] for row in table.rows if row[key] is not None}
        for key in table.rows[0]
    }


@pytest.fixture(scope="module")
def unbalanced_frame():
    rng = np.random.default_rng(8)
    g, h = (
        rng.choice(list("abc"), 60, p=[0.55, 0.3, 0.15]),
        rng.choice(["u", "v"], 60, p=[0.7, 0.3]),
    )
    x = rng.normal(size=60) + 2 * (g == "b")
    y = 2 * x + 1.5 * (g == "c") * (h == "v") + rng.normal(size=60)
    return pd.DataFrame({"y": y, "x": x, "g": g, "h": h, "k": rng.poisson(np.exp(1 + x / 4))})


def test_one_way_agrees_with_r():
    result = run_test_step("anova", "insurance", column="bmi", by="region")
    assert_as_in_r(index_by_term(result.tables["anova"]), "anova_one_way")
    assert_as_in_r(result.values["welch"], "anova_welch")
    assert result.values["statistic"] == result.values["classical"]["statistic"]
    rows = result.tables["tukey"].rows
    tukey = {
        key: {f"{row['other']}-{row['reference']}": row[key] for row in rows} for key in rows[0]
    }
    assert_as_in_r(tukey, "anova_tukey", atol=1e-6)
    assert "5 pairs differ" in result.text["comparisons"]
    assert "“south-east” has a higher mean than “south-west”" in result.text["comparisons"]


@pytest.mark.parametrize("sums", [1, 2])
def test_model_tables_agree_with_r(sums):
    result = run_model_anova("insurance", None, "charges ~ age + bmi + smoker + region", sums)
    assert_as_in_r(index_by_term(result.tables["anova"]), f"insurance_anova_type{sums}")
    assert f"type {'I' * sums}." in result.tables["anova"].caption


def test_type_one_keeps_written_order(unbalanced_frame):
    after, before = (
        run_model_anova("data.csv", unbalanced_frame, f, "I").values["terms"]["g"]
        for f in ("y ~ x + g", "y ~ g + x")
    )
    assert before["p_value"] < 1e-4 and after["p_value"] > 0.05
    assert after == pytest.approx(
        run_model_anova("data.csv", unbalanced_frame, "y ~ g + x").values["terms"]["g"]
    )


@pytest.mark.parametrize(("sums", "robust"), [(2, None), (3, None), (3, "hc3")])
def test_interactions_agree_with_statsmodels_given_sum_contrasts(unbalanced_frame, sums, robust):
    expected = anova_lm(
        ols("y ~ C(g, Sum) * C(h, Sum)", unbalanced_frame).fit(), typ=sums, robust=robust
    )
    result = run_model_anova("data.csv", unbalanced_frame, "y ~ g * h", sums, robust=robust)
    actual = [term["p_value"] for term in result.values["terms"].values()]
    assert actual == pytest.approx(expected["PR(>F)"].iloc[-4:-1].tolist())
    assert "Read an interaction first" in collect_text(result)


def test_logistic_table_gives_likelihood_ratio_tests():
    result = run_model_anova("titanic", None, "survived ~ sex + pclass", family="binomial")
    fits = {
        name: {"kind": "regression", "formula": f"survived ~ {terms}", "family": "binomial"}
        for name, terms in (("small", "sex"), ("large", "sex + pclass"))
    }
    results = run_spec({"dataset": "titanic", "steps": fits})
    drop = (
        results.findings["small"].product.fit.deviance
        - results.findings["large"].product.fit.deviance
    )
    assert result.values["terms"]["pclass"]["p_value"] == pytest.approx(
        stats.chi2.sf(drop, 1), abs=0
    )


def test_repeated_measures_are_respected_in_model():
    dataset, fit = SURVEY | {"id": "student"}, {"kind": "regression", "formula": "score ~ arm"}
    slope = (
        run_spec({"dataset": dataset, "steps": {"fit": fit}}, make_students())["fit"]
        .tables["coefficients"]
        .rows[1]
    )
    values = run_model_anova(dataset, make_students(), "score ~ arm").values
    assert values["terms"]["arm"]["p_value"] == pytest.approx(slope["p_value"])
    assert values["df_resid"] == 11


def test_unequal_spreads_get_welch_and_games_howell_by_default():
    rng = np.random.default_rng(2)
    groups = [rng.normal(0, sd, n) for sd, n in ((6, 8), (1, 40), (1, 30))]
    frame = pd.DataFrame({"y": np.concatenate(groups), "g": np.repeat(list("abc"), [8, 40, 30])})
    result = run_test_step("anova", "data.csv", frame, column="y", by="g")
    assert result.values["p_value"] == pytest.approx(
        stats.f_oneway(*groups, equal_var=False).pvalue
    )
    expected = stats.tukey_hsd(*groups, equal_var=False).pvalue[np.triu_indices(3, 1)]
    assert [row["p_value"] for row in result.tables["comparisons"].rows] == pytest.approx(expected)
    assert "rests on Welch’s test" in collect_text(result)
    forced = run_test_step("anova", "data.csv", frame, column="y", by="g", equal_variance=True)
    assert forced.values["p_value"] == pytest.approx(stats.f_oneway(*groups).pvalue)
    assert "pooling the variances is doubtful" in collect_text(forced)


@pytest.mark.parametrize(("groups", "df"), [(2, 1), (4, 2.5), (5, 30), (60, 1334)])
def test_studentised_range_matches_scipy(groups, df):
    q = [0.3, 3.5, 7]
    assert studentised_range.compute_upper_tail(q, groups, df) == pytest.approx(
        stats.studentized_range.sf(q, groups, df), abs=1e-8
    )
    critical = studentised_range.compute_critical_value(0.99, groups, [df])
    assert stats.studentized_range.cdf(critical, groups, df) == pytest.approx(0.99)


def test_large_offset_preserves_precision():
    frame = pd.DataFrame({"y": [1, 2, 4, 3, 5, 8, 6, 7, 11], "g": list("aaabbbccc")})
    near, far = (
        run_test_step(
            "anova", "data.csv", frame.assign(y=frame["y"] + shift), column="y", by="g"
        ).values
        for shift in (0, 10**13)
    )
    assert far["statistic"] == pytest.approx(near["statistic"], rel=1e-12)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"column": "score"}, "needs `column` and `by`"),
        ({"column": "score", "by": "arm", "type": 3}, "needs a `model`"),
        ({"column": "score", "by": "time"}, "needs independent groups"),
    ],
)
def test_invalid_options_raise(options, message):
    with pytest.raises(UserError, match=message):
        run_test_step("anova", SURVEY | {"id": "student"}, make_students(), **options)
