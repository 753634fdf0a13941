"""The wording of the classical kinds on small inputs that the data family does not reach."""

import numpy as np
import pandas as pd
import pytest
from harness import collect_text
from scipy import stats
from testing_steps import run_test_step

COLUMNS = {"y": {"label": "height", "unit": "metres", "missing": []}, "g": {"label": "diet"}}


def make_scores(n, mean=0.0, sd=1.0):
    """Return `n` normal quantiles, in a fixed order that has no serial correlation."""
    scores = stats.norm.ppf((np.arange(n) + 0.5) / n, mean, sd).round(3)
    return np.column_stack([scores, scores[::-1]]).ravel()[:n]


def run_groups(kind, groups, config=None, **options):
    """Run `kind` on `y`, by `g` if there are several `groups`."""
    frame = pd.concat(pd.DataFrame({"g": key, "y": values}) for key, values in groups.items())
    dataset = {"file": "data.csv", "columns": COLUMNS} | (config or {})
    by = {"by": "g"} if len(groups) > 1 else {}
    return run_test_step(kind, dataset, frame, **{"column": "y"} | by | options)


def assert_phrases(result, *phrases):
    """Assert that the text has each of `phrases`, and lacks those that start with `!`."""
    text = collect_text(result)
    for phrase in phrases:
        assert (phrase.removeprefix("!") in text) != phrase.startswith("!"), f"{phrase}\n{text}"


@pytest.mark.parametrize("kind", ["t_test", "anova"])
@pytest.mark.parametrize(("outliers", "phrase"), [([-60], "one"), ([-60, -50], "2")])
def test_outliers_that_decide_verdict_are_main_caveat(kind, outliers, phrase):
    old, new = make_scores(30), make_scores(30, 1)
    result = run_groups(kind, {"old": old, "new": [*new, *outliers]})
    assert stats.ttest_ind(old, [*new, *outliers], equal_var=False).pvalue > 0.05
    assert stats.ttest_ind(old, new, equal_var=False).pvalue < 0.001
    noun, pronoun = ("values", "them") if outliers[1:] else ("value", "it")
    assert result.text["caveat"] == f"The verdict depends on {phrase} outlying {noun}."
    assert_phrases(result, "gives p < 0.001 and the opposite verdict", f"to check {pronoun},")


def test_outlier_that_leaves_verdict_is_not_said_to_decide_it():
    result = run_groups("t_test", {"old": make_scores(30), "new": [*make_scores(30, 5), 20]})
    assert_phrases(result, "skewed or have outliers", "!verdict depends")


def test_row_order_is_no_caveat_if_sorted_or_randomised():
    assert run_groups("t_test", {"all": np.sort(make_scores(60))}).text["caveat"] == ""
    groups = dict.fromkeys("ab", np.sin(np.arange(60) / 5).round(3))
    assert "Neighbouring rows" in run_groups("t_test", groups).text["caveat"]
    design = {"design": "randomized", "treatment": "g"}
    assert run_groups("t_test", groups, design).text["caveat"] == ""


@pytest.mark.parametrize("kind", ["t_test", "rank_test"])
@pytest.mark.parametrize(("side", "is_opposite"), [("less", True), ("greater", False)])
def test_one_sided_test_reports_opposite_direction(kind, side, is_opposite):
    groups = {"a": make_scores(20), "b": make_scores(20, 0.3)}
    text = run_groups(kind, groups, alternative=side).text
    assert ("opposite in direction" in text["finding"]) == is_opposite
    assert ("other direction" in text["caveat"]) == is_opposite
    assert "one-sided p" in text["finding"]
    assert ("at most" if side == "less" else "at least") in text["interval"]


def test_equal_means_have_no_direction():
    text = run_groups("t_test", {"a": [0.1, 0.2, 0.3], "b": [0.3, 0.2, 0.1]}).text
    assert "is 0 metres. That difference is not" in text["finding"]


def test_unit_is_given_once_for_group_means():
    result = run_groups("t_test", {"new": [1, 2, 3], "old": [5, 6, 7]}, mu=1, where="y > 0")
    assert_phrases(
        result,
        "for which height is above 0 metres, grouped by diet, the mean height is 6 metres in the "
        "“old” group (n = 3) and 2 in the “new” group (n = 3).",
        "(“old” minus “new”) is 4 metres. Its difference from 1 metre is",
        "observed distance from 1 metre is 3 times the pooled standard deviation",
        "that is large",
    )


@pytest.mark.parametrize(
    ("d", "label"), [(0.15, "very small"), (0.3, "small"), (0.6, "medium"), (0.9, "large")]
)
def test_effect_size_label_follows_cohen(d, label):
    result = run_groups("t_test", {"all": make_scores(400, d)})
    assert result.text["effect"].endswith(f"that is {label}.")


def test_interval_at_another_level_is_said_to_disagree():
    values = make_scores(30, 0.34)
    assert 0.05 < stats.ttest_1samp(values, 0).pvalue < 0.1
    assert run_groups("t_test", {"all": values}).text["caveat"] == ""
    assert_phrases(
        run_groups("t_test", {"all": values}, level=0.9),
        "The 90% interval excludes 0 metres, although the test does not reject",
        "goes with a test at the 10% level",
    )


def test_exact_test_and_its_interval_are_said_to_disagree():
    test = stats.binomtest(4, 13, 0.1)
    assert test.pvalue < 0.05 and test.proportion_ci().low < 0.1
    assert_phrases(
        run_test_step("proportion_test", successes=4, trials=13, p=0.1),
        "interval includes 10%, although the test rejects",
        "different methods",
        "In 13 trials, the proportion of successes is 30.8% (4 of 13). Its difference from 10%",
    )


def test_rank_test_is_not_read_as_test_of_medians():
    groups = {"a": np.repeat([1, 2, 3], [20, 25, 5]), "b": np.repeat([1, 2, 3], [5, 25, 20])}
    assert np.median(groups["a"]) == np.median(groups["b"])
    result = run_groups("rank_test", groups)
    assert "must not be read as one about medians" in result.text["caveat"]
    assert_phrases(result, "the medians do not show", "Tied values put a limit exactly there")
    assert_phrases(run_groups("rank_test", groups | {"c": groups["a"]}), "the medians do not show")
    assert_phrases(run_groups("rank_test", {"b": groups["b"]}, mu=2), "the median does not show")


@pytest.mark.parametrize("means", [[3], [0, 3], [0, 3, 6]])
def test_rank_test_that_agrees_with_medians_has_no_caveat(means):
    result = run_groups("rank_test", {f"diet {m}": make_scores(20, m + 0.0001) for m in means})
    assert result.values["significant"]
    assert result.text["caveat"] == ""


def test_rank_findings_give_direction():
    assert_phrases(
        run_groups("rank_test", {"all": [-1, 2, 3, 4]}),
        "Of the 4 values of height, 3 are above 0 metres and 1 below; those above have 90%",
        "too few values for an exact test",
        "!rough",
    )
    groups = {"low": [1, 2, 3, 4], "top": [9, 10, 11, 12], "mid": [5, 6, 7, 8]}
    assert_phrases(
        run_groups("rank_test", groups),
        "highest in the “top” group and lowest in the “low” group",
        "2.5 metres in the “low” group, 6.5 in the “mid” group and 10.5 in the “top” group",
        "1 pair differs at the 5% level: “top” has higher ranks than “low”.",
        "fewer than 5 values",
        "(ε²)",
        "!disagree",
    )


def test_rank_test_spread_note_ignores_one_outlier():
    narrow = make_scores(20)
    assert_phrases(run_groups("rank_test", {"a": narrow, "b": 4 * narrow}), "differ in spread")
    assert_phrases(run_groups("rank_test", {"a": narrow, "b": [*narrow, 99]}), "!differ in spread")
    assert_phrases(run_groups("rank_test", {"a": np.exp(2 * narrow)}), "not symmetric")


def test_anova_reports_rival_test_that_disagrees():
    groups = {"a": make_scores(60), "b": make_scores(60), "c": make_scores(10, 1.5, 4)}
    assert stats.f_oneway(*groups.values()).pvalue < 0.05
    assert stats.f_oneway(*groups.values(), equal_var=False).pvalue > 0.05
    assert_phrases(
        run_groups("anova", groups),
        "The classical F test gives",
        "rests on Welch’s test",
        "!pooling",
        "no single pair",
        "!overall test",
    )
    pooled = run_groups("anova", groups, equal_variance=True)
    assert_phrases(pooled, "Welch’s test gives", "theirs differ", "!rests on Welch’s test")


@pytest.mark.parametrize(
    ("means", "phrase"),
    [([0, 0, 0, 0.6, 0.6, 0.6], "finds a"), ([-0.47, 0, 0, 0, 0, 0, 0, 0.47], "finds no")],
)
def test_anova_pairs_that_contradict_overall_test_say_so(means, phrase):
    groups = {f"diet {index}": make_scores(25, mean) for index, mean in enumerate(means)}
    has_pair = stats.tukey_hsd(*groups.values()).pvalue.min() < 0.05
    assert has_pair != (stats.f_oneway(*groups.values()).pvalue < 0.05)
    assert (
        f"The overall test {phrase} significant" in run_groups("anova", groups).text["comparisons"]
    )


@pytest.mark.parametrize(
    ("formula", "phrases"),
    [
        ("y ~ g + x", ["1 of the 2 terms is", "no such evidence for x", "put down to it"]),
        ("y ~ g", ["the term for diet is statistically", "passed by"]),
        ("y ~ x", ["the term for x is not", "No bar passes", "!random"]),
        ("y ~ x + z", ["none of the 2 terms", "they play no part", "!random"]),
        ("z ~ g + x", ["take the model as given, but one"]),
    ],
)
def test_model_anova_follows_terms_and_treatment(formula, phrases):
    noise = np.random.default_rng(1).normal(size=(3, 40))
    frame = pd.DataFrame(dict(zip("xyz", noise, strict=True))).assign(g=["old", "new"] * 20)
    frame["y"] += 3 * (frame["g"] == "new")
    frame.loc[0, "z"] = 30
    dataset = {"file": "data.csv", "columns": COLUMNS, "design": "randomized", "treatment": "g"}
    earlier = {"fit": {"kind": "regression", "formula": formula}}
    result = run_test_step("anova", dataset, frame, earlier=earlier, model="fit")
    assert_phrases(result, *phrases)
    assert "(F(" in result.text["interpretation"] and "(F(" not in result.text["discussion"]


def test_rare_outcome_has_no_effect_size_label():
    successes, trials = [142, 57], [201_229, 200_745]
    table = [[n - k, k] for k, n in zip(successes, trials, strict=True)]
    for result in (
        run_test_step("proportion_test", successes=successes, trials=trials),
        run_test_step("contingency", counts=table),
    ):
        assert result.values["significant"]
        assert_phrases(result, "!rule of thumb", "0.0284% (57 of 200,745)")


def test_chi_square_and_fisher_are_said_to_disagree():
    table = [[14, 6], [7, 12]]
    assert stats.chi2_contingency(table, correction=False).pvalue < 0.05
    assert stats.fisher_exact(table).pvalue > 0.05
    assert_phrases(
        run_test_step("contingency", counts=table),
        f"Fisher’s exact test gives p = {stats.fisher_exact(table).pvalue:.3f}",
        "counted as “column 2” is 30% (6 of 20) in the “row 1” group and 63.2% (12 of 19)",
        "longest in the “row 2” bar",
        "that is medium.",
        "!too small to rely",
    )


def test_contingency_wording_follows_table_shape():
    assert_phrases(
        run_test_step("contingency", counts=[[30, 5, 5], [5, 30, 6], [9, 5, 30]]),
        "runs from 12.2% (5 of 41)",
        "large for a table of this size",
        "is too small to see",
    )
    assert_phrases(
        run_test_step("contingency", counts=[[2, 2], [3, 3]], method="chi_square"),
        "is 50% in every group",
        "equally long",
        "too small to rely on the chi-square",
        "is shaded",
    )
    assert_phrases(
        run_test_step("contingency", counts={"red": 30, "blue": 10, "pink": 12}),
        "is that of “red”: 30, against 17.33 expected. The overall departure is",
        "Cohen’s w",
    )


def run_ranking(*successes):
    """Rank columns that each match `y` in the given number of 60 rows."""
    y = np.arange(60) % 2
    columns = {f"x{i}": y ^ (np.arange(60) >= count) for i, count in enumerate(successes)}
    frame = pd.DataFrame(columns | {"y": y})
    return run_test_step("contingency", "data.csv", frame, x=list(columns), y="y", rank=True)


def test_ranking_verdict_allows_for_number_of_tests():
    result = run_ranking(38, 30, 32)
    assert 0.05 / 3 < stats.chi2_contingency([[19, 11], [11, 19]], correction=False).pvalue < 0.05
    assert "do not reject" in result.text["conclusion"]
    assert_phrases(result, "none has", "none of them", "!rule of thumb", "!observational")
    assert_phrases(run_ranking(50, 30), "tested, x0 has a", "!largest Cramér’s", "observational")
    assert_phrases(run_ranking(50, 56), "x1 and x0 have a", "for x1 and x0.", "x1 also has")
    assert_phrases(run_ranking(50, 52, 56), "for all of them", "tested alone")
    assert_phrases(run_ranking(30), "association is not convincing", "!tested alone")


@pytest.mark.parametrize("kind", ["likelihood", "bayes"])
@pytest.mark.parametrize(("successes", "is_poor"), [(3, True), (15, False)])
def test_candidates_that_all_fit_badly_are_caveat(kind, successes, is_poor):
    result = run_test_step(kind, successes=successes, trials=20, candidates=[0.75, 0.85])
    assert (stats.binomtest(successes, 20, 0.75).pvalue < 0.001) == is_poor
    assert ("None of the candidate" in result.text["caveat"]) == is_poor
    phrase = f"success is {successes / 20}." if kind == "likelihood" else "success, p = 0.75 has"
    assert phrase in result.text["finding"]


@pytest.mark.parametrize(
    ("a", "b", "successes"), [(40, 4, 13), (40, 4, 29), (4, 40, 15), (1, 1, 0), (2, 2, 0)]
)
def test_beta_prior_conflict_follows_predictive_distribution(a, b, successes):
    prior, predictive = {"family": "beta", "a": a, "b": b}, stats.betabinom(32, a, b)
    result = run_test_step("bayes", successes=successes, trials=32, prior=prior)
    tail = min(predictive.cdf(successes), predictive.sf(successes - 1))
    assert ("conflict" in result.text["caveat"]) == (tail < 0.00135)
    limits = stats.beta(a + successes, b + 32 - successes).interval(0.95)
    assert f"to {limits[1]:.2f}"[:-1] in result.text["finding"]


@pytest.mark.parametrize(("n", "design"), [(12, "census"), (40, "observational")])
def test_bayes_notes_follow_size_and_design(n, design):
    prior = {"family": "normal", "mean": 0, "sd": 5}
    result = run_groups("bayes", {"all": make_scores(n)}, {"design": design}, prior=prior)
    assert ("understates the uncertainty" in collect_text(result)) == (n == 12)
    assert ("posterior is about the process" in collect_text(result)) == (design == "census")
    assert_phrases(result, "mean 0 metres and standard deviation 5.", "!conflict")


@pytest.mark.parametrize(
    ("values", "caveat"),
    [(make_scores(40), ""), (make_scores(12), "is small"), ([*make_scores(40), 50], "Outliers")],
)
def test_power_caveat_follows_pilot_data(values, caveat):
    text = run_groups("power", {"all": values}, effect=1, n=20).text
    assert caveat in text["caveat"] and bool(caveat) == bool(text["caveat"])
    assert f"among the {len(values)} observations" in text["finding"]


@pytest.mark.parametrize(
    ("shade", "count"), [({"above": 3}, 1), ({"at_least": 3}, 3), ({"between": [1, 2]}, 5)]
)
def test_fitted_distribution_counts_shaded_values(shade, count):
    values = [0, 0, 1, 1, 1, 2, 2, 3, 3, 4]
    result = run_groups("distribution", {"all": values}, family="poisson", shade=shade)
    assert_phrases(result, f"({count} of 10)", "height, in metres, are modelled", "!poorly")


def test_distribution_phrase_agrees_with_parameter():
    result = run_test_step("distribution", family="hypergeometric", total=9, successes=1, n=2)
    assert result.text["name"].endswith("for 2 draws from 9 items that include 1 success")


@pytest.mark.parametrize(
    ("values", "phrase"),
    [
        ([0, 1, 2, 4], "1 value equals 0 metres and so has no sign"),
        ([0, 0, 1, 2], "2 values equal 0 metres and so have no sign"),
    ],
)
def test_zero_note_agrees_with_count(values, phrase):
    assert_phrases(run_groups("rank_test", {"all": values}), phrase)


@pytest.mark.parametrize(("side", "is_powerless"), [("two-sided", True), ("greater", False)])
def test_five_signed_ranks_can_reject_only_one_sided(side, is_powerless):
    values = [1, 2, 3, 4, 5]
    assert (stats.wilcoxon(values, alternative=side).pvalue >= 0.05) == is_powerless
    result = run_groups("rank_test", {"all": values}, alternative=side)
    assert ("too few values for an exact test" in result.text["caveat"]) == is_powerless


def test_spread_note_names_constant_group_or_ratio():
    constant = run_groups("anova", {"a": [2, 2, 2], "b": [1, 4, 7]})
    assert_phrases(constant, "vary in some groups but not in all", "pooling")
    groups = {"a": [1, 2, 3], "b": [1, 4, 7]}
    assert_phrases(run_groups("t_test", groups, equal_variance=True), "is 3 times the smallest")
    assert_phrases(run_groups("t_test", groups), "!pooling", "only 3 values in the group with “a”")


def test_census_hypothesis_keeps_filter():
    result = run_groups("t_test", {"all": make_scores(12)}, {"design": "census"}, where="y > 0")
    assert "produced the data on the population for which height" in result.text["hypotheses"]


def test_cause_is_claimed_for_treatment_alone():
    x = np.random.default_rng(2).normal(size=40)
    frame = pd.DataFrame({"x": x, "g": ["old", "new"] * 20})
    frame["y"] = 5 * x + 5 * (frame["g"] == "new") + make_scores(40) / 5
    dataset = {"file": "data.csv", "columns": COLUMNS, "design": "randomized", "treatment": "g"}
    for formula, ending in [("y ~ g + x", "does not extend to x."), ("y ~ x", "at random.")]:
        earlier = {"fit": {"kind": "regression", "formula": formula}}
        result = run_test_step("anova", dataset, frame, earlier=earlier, model="fit")
        assert result.text["scope"].endswith(ending)


def test_bayes_reports_hypothesis_that_prior_excludes():
    options = {"successes": 9, "trials": 10, "candidates": [0.5, 0.9]}
    assert_phrases(run_test_step("bayes", prior=[1, 0], **options), "the prior rules it out")


def test_typed_effect_keeps_its_digits():
    assert "1.2345 standard" in run_test_step("power", effect=1.2345, n=9).text["answer"]


def test_ambiguous_levels_name_their_column_once():
    finding = run_groups("t_test", {"no": [1, 2, 3], "yes": [4, 5, 7]}).text["finding"]
    assert "higher in the group with “yes” for diet than in the “no” group." in finding
