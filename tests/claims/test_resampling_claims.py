"""Checks the claims of the resampling kinds against computations that do not use them."""

import functools
import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from data_family import MEMBER_NAMES, make_family_member
from harness import collect_text, run_spec
from modelling import make_regression_step, run_steps
from scipy import special, stats

from lecturekit.errors import UserError
from lecturekit.inference.resampling.shapes import classify_estimates
from lecturekit.stats.models import validation

FAMILY_STEPS = {
    "fit": make_regression_step("y ~ x", draw=[]),
    "large": make_regression_step("y ~ x + g + z", draw=[]),
    "boot": {"kind": "bootstrap", "model": "fit", "methods": ["percentile", "se"], "reps": 1000},
    "adjusted": {"kind": "bootstrap", "model": "large", "term": "g", "reps": 300},
    "shuffle": {"kind": "permutation", "model": "fit", "reps": 500},
    "intervals": {"kind": "compare", "intervals": ["boot", "fit"]},
    "models": {"kind": "compare", "models": ["fit", "large"]},
    "unseen": {"kind": "cross_validation", "models": ["fit", "large"], "folds": 5},
}
over_family = pytest.mark.parametrize("name", MEMBER_NAMES)
INDEPENDENT_MEMBERS = [name for name in MEMBER_NAMES if name != "clusters"]


@functools.cache
def run_member(name):
    member, steps = make_family_member(name), dict(FAMILY_STEPS)
    if name == "clusters":
        del steps["shuffle"]
    return member.frame, run_spec({"dataset": member.config, "steps": steps}, member.frame)


def assert_claims(text, claims):
    """Assert that each phrase of `claims` is in `text` if and only if its value is true."""
    assert {phrase: phrase in text for phrase in claims} == {
        phrase: bool(is_true) for phrase, is_true in claims.items()
    }, text


def run_kind(kind, data, formula=None, *, about=None, family="gaussian", **options):
    steps = {"fit": make_regression_step(formula, family=family, draw=[])} if formula else {}
    step = {"kind": kind, **({"model": "fit"} if formula else {}), **options}
    return run_steps(data, about=about, **steps, step=step)["step"]


def make_normal_scores(count):
    return stats.norm.ppf((np.arange(count) + 0.5) / count)


@pytest.mark.parametrize(
    ("expected", "distribution"),
    [
        ("normal", stats.norm()),
        ("skewed", stats.gamma(4)),
        ("heavy_tailed", stats.laplace()),
        ("flat", stats.uniform()),
        ("multimodal", stats.dgamma(5)),
        ("lumpy", stats.binom(10, 0.5)),
        ("constant", stats.binom(10, 0)),
    ],
)
def test_shape_names_match_known_distributions(expected, distribution):
    estimates = distribution.rvs(2000, random_state=1).astype(float)
    assert classify_estimates(estimates, lump_count=15, max_skewness=0.3) == expected


@over_family
def test_bootstrap_claims(name):
    frame, results = run_member(name)
    step, rows = results["boot"], frame.dropna(subset=["x", "y"])
    limits = [(each["low"], each["high"]) for each in step.values["intervals"].values()]
    includes_zero = [low <= 0 <= high for low, high in limits]
    is_reliable = name not in ("tiny", "outlier")
    agrees = is_reliable and len(set(includes_zero)) == 1
    assert step.values["estimate"] == pytest.approx(np.polyfit(rows.x, rows.y, 1)[0])
    assert_claims(
        step.text["interpretation"],
        {
            f"For the {len(rows)} ": True,
            "values of owner, each with all of its rows": name == "clusters",
            "should not be trusted": not is_reliable,
            "confident": is_reliable,
            "confident that, in the process": name == "census",
            "compatible with a slope of 0": agrees and includes_zero[0],
            "slope is positive": agrees and limits[0][0] > 0,
            "slope is negative": agrees and limits[0][1] < 0,
            "methods disagree": is_reliable and not agrees,
            "given the other terms": False,
            "was assigned at random, so": False,
        },
    )
    assert_claims(
        step.text["finding"],
        {"interval": is_reliable, "includes 0": is_reliable and includes_zero[0]},
    )
    assert_claims(step.text["shape"], {"separate peaks": name == "outlier"})
    assert_claims(" ".join(step.notes), {"Neighbouring rows": name == "time_order"})
    assert_claims(
        results["adjusted"].text["zero"], {"Irrigation was assigned": name == "randomized"}
    )
    caveats = {"curved": "curve", "wave": "curve", "time_order": "Neighbouring", "tiny": "too few"}
    assert (caveats | {"outlier": "jumps"}).get(name, "") in step.text["caveat"]
    assert not (name in ("linear", "negative", "census") and step.text["caveat"])


@over_family
def test_slope_has_denominator_wherever_it_has_unit(name):
    _, results = run_member(name)
    unit = "percentage points" if name == "odd_units" else "tonnes?"
    for key in results.keys() & {"boot", "shuffle", "intervals"}:
        assert not re.search(rf"\d {unit}\b(?! per)", collect_text(results[key]))
    low = results["intervals"].values["intervals"]["percentile"]["low"]
    for number in (low, results["boot"].values["std_error"]):
        assert re.fullmatch(rf"\S+ {unit}", str(number))
        assert number.full_text.startswith(f"{number} per ")


def test_logged_predictor_has_one_scale_in_sentences():
    frame = make_family_member("linear").frame
    step = run_kind("bootstrap", frame, "y ~ log(x)", reps=400)
    numbers = re.findall(r"\d+\.\d+", step.text["finding"])
    expected = [step.values[key] * np.log(1.1) for key in ("estimate", "conf_low", "conf_high")]
    assert list(map(float, numbers)) == pytest.approx(expected, abs=0.006)
    assert "per 10% increase" in step.text["finding"]
    assert "per unit of “Log of x”" in step.tables["intervals"].footnote


@pytest.mark.parametrize(
    ("family", "response", "phrase"),
    [("binomial", "b", "an odds ratio"), ("poisson", "y", "a ratio of means")],
)
def test_ratio_limits_exponentiate_limits(family, response, phrase):
    frame = make_family_member("ties").frame
    step = run_kind("bootstrap", frame, f"{response} ~ x + z", family=family, reps=100)
    actual = list(map(float, re.findall(r"\d+\.\d+", step.text["ratio_limits"])))
    expected = np.exp([step.values["conf_low"], step.values["conf_high"]])
    assert actual == pytest.approx(expected, abs=0.006)
    assert f"{phrase} of {step.text['ratio_limits']}" in step.text["reading"]
    assert_claims(step.text["zero"], {"given the other terms": True})
    assert "only 100 resamples" in step.notes[-1]


@pytest.mark.parametrize(("shift", "is_borderline"), [(0, True), (0.5, False)])
def test_limit_near_zero_is_borderline(shift, is_borderline):
    scores = make_normal_scores(100)
    frame = {"after": scores + 1.96 * scores.std() / 10 + shift, "before": np.zeros(100)}
    step = run_kind("bootstrap", frame, column="after", paired_with="before")
    assert step.values["borderline"] == is_borderline == ("so near 0" in step.text["caveat"])


def test_skewed_bootstrap_reports_disagreement_of_methods():
    differences = np.exp(1.5 * make_normal_scores(40))
    frame = {"after": differences - 1.33, "before": np.zeros(40)}
    options = {"column": "after", "paired_with": "before", "methods": ["percentile", "se"]}
    step = run_kind("bootstrap", frame, **options)
    intervals = step.values["intervals"]
    assert intervals["se"]["low"] < 0 < intervals["percentile"]["low"]
    assert not step.values["methods_agree"]
    assert step.text["zero"].endswith("only the standard-error interval includes it.")
    assert "skewed to the right (skewness" in step.text["shape"]
    assert "assumes a normal" in step.text["se"]
    assert (
        "assumes a normal"
        not in step.text["percentile"] + run_member("linear")[1]["boot"].text["se"]
    )


@pytest.mark.parametrize("name", INDEPENDENT_MEMBERS)
def test_permutation_claims(name):
    frame, results = run_member(name)
    step, fit = results["shuffle"], smf.ols("y ~ x", frame).fit()
    is_significant = step.values["p_value"] < 0.05
    robust_p_value = fit.get_robustcov_results("HC3", use_t=True).pvalues[1]
    if name != "outlier" and not 0.02 < fit.pvalues["x"] < 0.1:
        assert is_significant == (fit.pvalues["x"] < 0.05)
    assert_claims(
        collect_text(step),
        {
            "finds evidence": is_significant,
            "finds no clear evidence": not is_significant,
            "we reject": is_significant,
            "are observational": is_significant and name not in ("census", "randomized"),
            "in the process that produced": name == "census",
            "was assigned at random, so": False,
            "lies outside that range": step.values["extremes"] == 0,
            "robust standard error": is_significant and robust_p_value > 0.1,
            "Neighbouring rows": name == "time_order",
            "so few different results": False,
            "so near": abs(step.values["p_value"] - 0.05) < 0.0195,
        },
    )


def test_permutation_reports_disagreement_with_robust_test():
    values = np.r_[make_normal_scores(80), 6 * make_normal_scores(8) + 2.5]
    frame = pd.DataFrame({"y": values, "g": ["a"] * 80 + ["b"] * 8})
    step = run_kind("permutation", frame, column="y", by="g")
    expected = smf.ols("y ~ g", frame).fit(cov_type="HC3", use_t=True).pvalues.iloc[1]
    assert step.values["significant"]
    assert step.text["caveat"].endswith(f"disagrees (p = {expected:.3f}).")


def test_permutation_of_six_rows_cannot_be_significant():
    frame = {"y": [1, 2, 3, 11, 12, 13], "g": list("aaabbb")}
    step = run_kind("permutation", frame, column="y", by="g")
    assert step.values["p_value"] == pytest.approx(2 / special.comb(6, 3), abs=0.02)
    assert "so few different results" in step.text["caveat"]
    sparse = run_kind("permutation", frame, column="y", by="g", statistic="sd", reps=20, alpha=0.01)
    assert "no result could be significant" in sparse.text["caveat"]
    assert "same distribution" in sparse.notes[-1]


@over_family
def test_interval_comparison_claims(name):
    step = run_member(name)[1]["intervals"]
    table = pd.DataFrame(step.tables["intervals"].rows)
    widths = table.conf_high - table.conf_low
    ratio, contains_zero = widths.max() / widths.min(), table.conf_low * table.conf_high <= 0
    is_mixed = contains_zero.nunique() > 1
    assert_claims(
        collect_text(step),
        {
            "about equally wide": ratio <= 1.2,
            f"The {table.method[widths.argmax()]} interval is {ratio:.1f} times": ratio > 1.2,
            "None of them contains 0": not contains_zero.any(),
            "All of them contain 0": contains_zero.all(),
            "They disagree about 0": is_mixed,
            "depends on which interval": is_mixed,
            "They overlap": True,
            "lies in every interval": False,
        },
    )
    relative_width = widths[0] / widths[2]
    expected = "wider" if relative_width > 1.2 else "similar"
    expected = "narrower" if relative_width < 1 / 1.2 else expected
    assert step.values["intervals"]["percentile"]["width_verdict"] == expected


@over_family
def test_model_comparison_claims(name):
    frame, results = run_member(name)
    rows, step = frame.dropna(subset=["x", "y", "g", "z"]), results["models"]
    options = {"cov_type": "cluster", "use_t": True} if name == "clusters" else {}
    options |= {"cov_kwds": {"groups": rows.owner.factorize()[0]}} if options else {}
    small, large = (smf.ols(f, rows).fit(**options) for f in ("y ~ x", "y ~ x + g + z"))
    is_significant = large.f_test("g[T.yes] = 0, z = 0").pvalue < 0.05
    aic_choice, bic_choice = 1 + (large.aic < small.aic), 1 + (large.bic < small.bic)
    assert_claims(
        collect_text(step),
        {
            "Model 2 adds irrigation and": True,
            "There is evidence": is_significant,
            "There is no clear evidence": not is_significant,
            f"Both AIC and BIC are lowest for model {aic_choice}": aic_choice == bic_choice,
            f"for model {bic_choice}.": True,
            "a near tie": abs(large.aic - small.aic) < 2,
            "criteria disagree with the test": aic_choice == bic_choice != 1 + is_significant,
            "more than its standard error": abs(large.params.x - small.params.x) > small.bse.x,
            "moves most": False,
            "AIC and BIC treat rows with the same owner": name == "clusters",
        },
    )
    assert "curve" in step.text["caveat"] or name != "curved"
    assert not step.text["caveat"] or name != "linear"


def test_reversal_needs_significance_in_both_models():
    rng = np.random.default_rng(1)
    z, noise = rng.normal(size=(2, 200))
    x = z + rng.normal(0, 0.5, 200)
    for slope, expected in ((-1, True), (-0.1, False)):
        steps = {"a": make_regression_step("y ~ x"), "b": make_regression_step("y ~ x + z")}
        steps["models"] = {"kind": "compare", "models": ["a", "b"]}
        steps["intervals"] = {"kind": "compare", "intervals": ["a", "b"]}
        frame = pd.DataFrame({"x": x, "z": z, "y": 3 * z + noise})
        frame["y"] += (slope - smf.ols("y ~ x + z", frame).fit().params.x) * x
        results = run_steps(frame, **steps)
        assert results["models"].values["sign_reverses"]
        assert results["models"].values["clearly_reverses"] == expected
        assert results["intervals"].text["caveat"].endswith("lies in every interval.")


@pytest.mark.parametrize(("other", "is_near_tie"), [("z", False), ("I(x + v / 100)", True)])
def test_unnested_models_are_judged_by_aic(other, is_near_tie):
    steps = {"a": make_regression_step("y ~ x"), "b": make_regression_step(f"y ~ {other}")}
    frame = make_family_member("linear").frame
    step = run_steps(frame, **steps, step={"kind": "compare", "models": ["a", "b"]})["step"]
    assert_claims(step.text["finding"], {"lowest AIC": True, "only just": is_near_tie})


@over_family
def test_cross_validation_claims(name):
    step = run_member(name)[1]["unseen"]
    small, large = (step.values["models"][key]["rmse"] for key in ("fit", "large"))
    assert_claims(
        collect_text(step),
        {
            "model 2 has the lowest": large < small,
            "model 1 has the lowest": small < large,
            "keeping rows with the same owner": name == "clusters",
            "not clearly better than model": not step.values["clear_best"],
            "though not clearly": not step.values["clear_best"],
            "None of the larger models": small < large and not step.values["overfits"],
        },
    )
    # In these members, y is independent of the predictors, or has no trend in them.
    if name in ("no_effect", "wave", "time_order"):
        assert step.values["gains"]["large"]["rmse_verdict"] != "better"
        assert step.text["caveat"].startswith("No model predicts")
        assert "Always predicting the mean" in step.text["result"]
    elif name in ("linear", "negative", "census"):
        assert not step.text["caveat"]
        assert "Always predicting the mean" not in step.text["result"]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [("u", "u + x", "better"), ("x", "u", "worse"), ("x", "x + u + v", "unclear"),
     ("u", "u + v", "guessing")],
)  # fmt: skip
def test_auc_verdict_matches_generating_model(first, second, expected):
    rng = np.random.default_rng(3)
    frame = pd.DataFrame(rng.normal(size=(300, 3)), columns=["x", "u", "v"])
    frame["y"] = (frame.x + rng.logistic(size=300) > 0) * 1
    steps = {
        name: make_regression_step(f"y ~ {terms}", family="binomial", draw=[])
        for name, terms in (("a", first), ("b", second))
    }
    step = run_steps(frame, **steps, step={"kind": "cross_validation", "models": ["a", "b"]})[
        "step"
    ]
    assert step.values["gains"]["b"]["auc_verdict"] == expected


def test_auc_std_error_matches_jackknife():
    rng = np.random.default_rng(0)
    y = rng.integers(0, 2, 150)
    first, second = (np.round(y + rng.normal(0, sd, 150), 1) for sd in (1, 2))

    def compute_gain(kept):
        events, others = kept & (y == 1), kept & (y == 0)
        wins = [stats.mannwhitneyu(p[events], p[others]).statistic for p in (first, second)]
        return (wins[1] - wins[0]) / events.sum() / others.sum()

    expected = np.std([compute_gain(np.arange(150) != i) for i in range(150)]) * 149**0.5
    terms = np.subtract(*(validation.compute_auc_contributions(y, p) for p in (second, first)))
    assert validation.compute_std_error(terms, np.arange(150)) == pytest.approx(expected, rel=0.02)
    # Duplicated rows add no information if they share a unit.
    assert validation.compute_std_error(
        np.tile(terms, 2) / 2, np.tile(np.arange(150), 2)
    ) == pytest.approx(expected, rel=0.02)


def test_cross_validation_warns_of_serial_correlation():
    frame = make_family_member("time_order").frame.eval("y = y + 3 * x")
    steps = {"fit": make_regression_step("y ~ x"), "step": {"kind": "cross_validation"}}
    steps["step"]["models"] = "fit"
    step = run_steps(frame, **steps)["step"]
    assert "a random split may misjudge" in step.text["caveat"]
    assert (step.text["description"], step.text["overfitting"]) == ("The model uses x.", "")


@pytest.mark.parametrize(("scheme", "expected"), [("replacement", True), ("simple", False)])
def test_root_n_law_is_claimed_only_where_it_holds(scheme, expected):
    frame = {"y": make_normal_scores(100)}
    step = run_kind("sampling", frame, scheme=scheme, sizes=[10, 90], reps=500)
    assert_claims(
        collect_text(step),
        {"square root": expected, "They are unbiased": True, "normal, as it is with": True},
    )
    assert not step.text["caveat"]


def test_sampling_distribution_with_outlier_has_separate_peaks():
    frame = {"y": np.r_[make_normal_scores(59), 100]}
    step = run_kind("sampling", frame, sizes=30, reps=500, method="t")
    assert "separate peaks" in step.text["shape"]
    assert_claims(collect_text(step), {"falls short": True, "more than a tenth": True})
    assert step.text["caveat"].startswith(f"Only {step.values['coverage']}")


@pytest.mark.parametrize(
    ("statistic", "phrase"), [("max", "too low"), ("min", "too high"), ("median", "No bias")]
)
def test_bias_direction_matches_theory(statistic, phrase):
    options = {"population": {"family": "uniform"}, "statistic": statistic, "sizes": 9}
    step = run_spec({"steps": {"s": {"kind": "sampling", **options}}})["s"]
    assert phrase in step.text["result"]
    assert (phrase in step.text["caveat"]) == (statistic != "median")


@pytest.mark.parametrize("independent", [True, False])
def test_independent_sample_is_resampled_by_row(independent):
    sample = {"kind": "simulate", "n": 40, "scheme": "replacement", "independent": independent}
    boot = {"kind": "bootstrap", "dataset": "sample", "column": "y", "reps": 50}
    frame = make_family_member("clusters").frame
    results = run_steps(frame, about={"id": "owner"}, sample=sample, boot=boot)
    assert results["boot"].values["clustered"] != independent


def test_independent_cluster_sample_raises():
    with pytest.raises(UserError, match="not independent"):
        run_kind("simulate", {"g": list("aabb")}, n=2, scheme="cluster", by="g", independent=True)


def make_wording_frame():
    frame = make_family_member("clusters").frame
    return frame.assign(rare=["a"] * 2 + ["b", "c"] * 59)


LOGISTIC = make_regression_step("b ~ x", family="binomial", draw=[])
LINE, PLANE = (make_regression_step(f, draw=[]) for f in ("y ~ x", "y ~ x + z + g"))
NORMAL, CAUCHY = ({"family": family} for family in ("normal", "cauchy"))
# The models `m0`, `m1`, ..., the options of a step, and patterns that its text must match.
WORDING_CASES = {
    "holdout": ([LINE], {"kind": "cross_validation", "holdout": 0.25},
                ["set aside a random 30 of the 120", "predicts y for unseen"]),
    "two_folds": ([LOGISTIC], {"kind": "cross_validation", "folds": 2},
                  [r"fit to the other\.", "the model classifies", "predicts the probability"]),
    "f_test": ([LINE, PLANE], {"kind": "compare"}, ["on 2 and 116 degrees of", "Model 1 uses x"]),
    "ratio_test": ([LOGISTIC, LOGISTIC | {"formula": "b ~ x + z"}], {"kind": "compare"},
                   ["on 1 degree of freedom"]),
    "polynomial": ([LINE, LINE | {"formula": "y ~ poly(x, 2)"}], {"kind": "compare"},
                   ["Model 2 extends model 1"]),
    "shifts": ([PLANE, PLANE | {"formula": "y ~ x + z + g + w"}], {"kind": "compare"},
               ["the coefficient that moves most"]),
    "families": ([LINE | {"formula": "b ~ x"}, LOGISTIC], {"kind": "compare"},
                 ["is a logistic regression for", "No test applies", "cannot be compared"]),
    "terms": ([PLANE], {"kind": "bootstrap"},
              ["Bootstrapping the coefficients", "refitted the model", "besides the intercept,",
               "includes 0 for “Z”.*and excludes it for the"]),
    "rare": ([LINE | {"formula": "y ~ x + rare"}], {"kind": "bootstrap"},
             ["some level or value was not drawn"]),
    "minimum": ([], {"kind": "bootstrap", "column": "y", "statistic": "min"},
                ["found the minimum in", "below the smallest", "lumpy"]),
    "maximum": ([], {"kind": "bootstrap", "column": "y", "statistic": "max"},
                ["above the largest"]),
    "freedman_lane": ([PLANE], {"kind": "permutation", "term": "x"},
                      ["Freedman–Lane", "in either direction", "none is extreme"]),
    "score": ([LOGISTIC | {"formula": "b ~ x + z"}], {"kind": "permutation", "term": "z"},
              ["score statistic for adding it", r"\d+ are extreme", r"\+ 1\) = 0\."]),
    "paired": ([], {"kind": "permutation", "column": "y", "paired_with": "x",
                    "alternative": "greater"},
               ["interchangeable", "swapped the two measurements", r"observed [\d.]+; ties"]),
    "groups": ([], {"kind": "permutation", "column": "y", "by": "g"},
               ["g and y are unrelated", "we shuffled y 200 times"]),
    "sizes": ([], {"kind": "sampling", "population": {"family": "exponential"}, "sizes": [2, 8],
                   "reps": 2000},
              ["the exponential distribution", "each of the sizes 2 and 8 and found",
               r"still skewed to the right \(skewness 0\.\d\), but less so"]),
    "schemes": ([], {"kind": "sampling", "column": "y", "by": "owner", "sizes": 30,
                     "scheme": ["simple", "cluster"], "method": "t"},
                ["samples in each way", "In samples of about 30 drawn as whole groups",
                 r"short of the stated 95% \(cluster, n ≈ 30\)", "With samples of 30 drawn"]),
    "covers": ([], {"kind": "sampling", "column": "y", "sizes": 100, "method": "t"},
               ["samples of size 100, at random", "meets the stated 95%",
                r"intervals, \S+% contain"]),
    "cauchy": ([], {"kind": "sampling", "population": CAUCHY, "running": True, "sizes": 50},
               ["no finite mean", "has no standard error", "a few huge values", "never stops"]),
    "running": ([], {"kind": "sampling", "population": NORMAL, "running": True, "sizes": 50},
                ["against 0 in the population", "has a standard error of",
                 r"is close to normal\."]),
    "generated": ([], {"kind": "simulate", "columns": {
                      "a": NORMAL | {"decimals": 1}, "b": NORMAL | {"mean": "a"}, "c": "a + b",
                      "d": {"levels": ["p", "q"]},
                      "e": {"levels": ["p", "q"], "probabilities": [0.2, 0.8]},
                      "f": {"family": "bernoulli", "p": 0.5, "levels": ["no", "yes"]}}},
                  ["Simulated data", "We made up 100", "then rounded", "with mean = a",
                   "computed as", "with equal chances", r"“q” \(80%\), at random",
                   "a success is “yes”"]),
    "biased": ([], {"kind": "simulate", "n": 9, "scheme": "convenience", "weight": "x"},
               ["One sample", "we drew a sample of 9", "favours"]),
}  # fmt: skip


@pytest.mark.parametrize("name", WORDING_CASES)
def test_wording_follows_options(name):
    models, options, patterns = WORDING_CASES[name]
    steps, kind = {f"m{index}": model for index, model in enumerate(models)}, options["kind"]
    if kind in ("compare", "cross_validation"):
        options = options | {"models": list(steps)}
    elif kind != "simulate":
        options = {"reps": 200} | options | ({"model": "m0"} if models else {})
    text = collect_text(run_steps(make_wording_frame(), **steps, step=options)["step"])
    assert [pattern for pattern in patterns if not re.search(pattern, text)] == [], text
