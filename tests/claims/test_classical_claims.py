"""The claims of the classical tests and of their lecture, recomputed with SciPy on the family."""

import functools
import json
import re

import numpy as np
import pandas as pd
import pytest
from data_family import MEMBER_NAMES, make_family_member
from harness import collect_text, run_spec
from lecturing import ComposedLecture
from scipy import stats

from lecturekit.errors import UserError

ALPHA = 0.05
NUMBER = r"(−?[\d,]*\.?\d+)"
INDEPENDENT_NAMES = [name for name in MEMBER_NAMES if name != "clusters"]
STEPS = {
    "means": {"kind": "t_test", "column": "y", "by": "g"},
    "ranks": {"kind": "rank_test", "column": "y", "by": "g"},
    "regions": {"kind": "anova", "column": "y", "by": "h", "equal_variance": True},
    "shares": {"kind": "proportion_test", "column": "b", "by": "g", "method": "exact"},
    "table": {"kind": "contingency", "x": "g", "y": "b", "method": "chi_square"},
    "normal": {"kind": "distribution", "family": "normal", "column": "y", "shade": {"above": 40}},
}


@functools.cache
def run_member(name):
    member = make_family_member(name)
    return member.frame, run_spec({"dataset": member.config, "steps": STEPS}, member.frame)


def split_response(frame, by):
    return [group["y"].to_numpy() for _, group in frame.dropna(subset=["y", by]).groupby(by)]


def compute_p_values(frame):
    no, yes = split_response(frame, "g")
    table = pd.crosstab(frame["g"], frame["b"])
    return {
        "means": stats.ttest_ind(yes, no, equal_var=False).pvalue,
        "ranks": stats.mannwhitneyu(yes, no).pvalue,
        "regions": stats.f_oneway(*split_response(frame, "h")).pvalue,
        "shares": stats.fisher_exact(table).pvalue,
        "table": stats.chi2_contingency(table, correction=False).pvalue,
    }


def assert_printed(pattern, text, *expected):
    """Assert that each `#` of `pattern` matches its `expected` value, to the printed digits."""
    match = re.search(pattern.replace("#", NUMBER), text)
    assert match, f"{pattern!r} is not in {text!r}"
    for printed, value in zip(match.groups(), expected, strict=True):
        tolerance = 0.501 * 10.0 ** -len(printed.partition(".")[2])
        number = float(printed.replace("−", "-").replace(",", ""))
        assert number == pytest.approx(value, abs=tolerance)


@pytest.mark.parametrize("name", INDEPENDENT_NAMES)
def test_verdicts_follow_p_values_and_design(name):
    frame, steps = run_member(name)
    for step, p_value in compute_p_values(frame).items():
        text, is_significant = steps[step].text, p_value < ALPHA
        assert ("is statistically significant" in text["finding"]) == is_significant
        assert ("does not rule out a real one" in text["finding"]) != is_significant
        assert ("we reject" in text["conclusion"]) == is_significant
        assert ("strong evidence" in text["conclusion"]) == (p_value < 0.001)
        assert ("rule of thumb" in text["effect"]) == is_significant
        is_causal = is_significant and name == "randomized" and step != "regions"
        assert ("can be put down to it" in text["interpretation"]) == is_causal
        is_observed = is_significant and name not in ("randomized", "census")
        assert ("observational" in text["interpretation"]) == is_observed
        for key in ("hypotheses", "conclusion"):
            assert ("process that produced" in text[key]) == (name == "census")
        assert text["finding"] not in text["discussion"]
        assert text["caveat"] not in steps[step].notes


@pytest.mark.parametrize("name", INDEPENDENT_NAMES)
def test_findings_state_sample_statistics(name):
    frame, steps = run_member(name)
    no, yes = split_response(frame, "g")
    difference, text = yes.mean() - no.mean(), steps["means"].text
    direction = "higher" if difference > 0 else "lower"
    pattern = rf"Among the # .* is # [a-z ]+ {direction} in the group with “yes”"
    assert_printed(pattern, text["finding"], len(no) + len(yes), abs(difference))
    limits = stats.ttest_ind(yes, no, equal_var=False).confidence_interval()
    assert_printed("between # and #", text["interval"], *limits)
    superiority = np.mean((np.sign(yes[:, None] - no) + 1) / 2)
    assert_printed("“yes”.* exceeds .* in #%", steps["ranks"].text["finding"], 100 * superiority)
    means = frame.groupby("h")["y"].mean()
    pattern = f"from #.* “{means.idxmin()}” group to #%? in the “{means.idxmax()}”"
    assert_printed(pattern, steps["regions"].text["finding"], means.min(), means.max())
    shares = 100 * pd.crosstab(frame["g"], frame["b"], normalize="index")["premium"]
    for step in ("shares", "table"):
        for level, share in shares.items():
            pattern = rf"#% \(\d+ of \d+\) in the (?:group with )?“{level}”"
            if shares.nunique() > 1:
                assert_printed(pattern, steps[step].text["finding"], share)
    y = frame["y"].dropna()
    expected = stats.norm(y.mean(), y.std()).sf(40), (y > 40).sum(), len(y)
    if expected[0] > 1e-6:
        assert_printed(r"is #; in the data.*\(# of #\)", steps["normal"].text["shaded"], *expected)


@pytest.mark.parametrize("name", INDEPENDENT_NAMES)
def test_caveats_follow_how_data_were_generated(name):
    frame, steps = run_member(name)
    for step in ("means", "ranks", "regions"):
        assert ("Neighbouring rows" in steps[step].text["caveat"]) == (name == "time_order")
    assert ("too few values to check" in steps["means"].text["caveat"]) == (name == "tiny")
    assert ("no sampling error" in steps["means"].text["caveat"]) == (name == "census")
    assert ("leaves out" in steps["means"].text["caveat"]) == (name == "missing")
    assert name != "skewed" or "Skewed" in steps["means"].text["caveat"]
    y = frame["y"].dropna()
    distance = stats.kstest(y, stats.norm(y.mean(), y.std()).cdf).statistic
    is_poor = distance > max(0.07, 1.1 / len(y) ** 0.5)
    assert ("poorly" in steps["normal"].text["caveat"]) == is_poor
    if is_poor:
        assert_printed("about # percentage", collect_text(steps["normal"]), 100 * distance)


def test_clusters_are_averaged_or_refused():
    member = make_family_member("clusters")
    spec = {"dataset": member.config, "steps": {"mean": {"kind": "t_test", "column": "y"}}}
    means = member.frame.groupby("owner")["y"].mean()
    finding = run_spec(spec, member.frame)["mean"].text["finding"]
    assert_printed("Among the # owners, .* is # tonnes", finding, len(means), means.mean())
    with pytest.raises(UserError, match="treats every row as independent"):
        run_spec(spec | {"steps": {"table": STEPS["table"]}}, member.frame)


def compose_lecture(member):
    return ComposedLecture(json.dumps(member.make_lecture_spec("applied-statistics")), member.frame)


@pytest.mark.slow
@pytest.mark.parametrize("name", INDEPENDENT_NAMES)
def test_lecture_claims(name):
    member = make_family_member(name)
    lecture, frame = compose_lecture(member), member.frame
    text, p_values = lecture.text, compute_p_values(frame)
    means, _, rest = text.partition("## Is the difference more than chance?")[2].partition("## ")
    has_difference = min(p_values["means"], p_values["table"]) < ALPHA
    assert ("we reject" in means) == (p_values["means"] < ALPHA)
    assert ("Consecutive values are correlated" in means) == (name == "time_order")
    assert ("was assigned at random" in text) == (name == "randomized" and has_difference)
    assert ("They are the whole population" in text) == (name == "census")
    assert "They are simulated" not in text
    assert ("that have a value" in text) == (name == "missing")
    assert ("and not from the chi-square curve" in text) == (name == "tiny")
    pairs = frame[["x", "y"]].dropna()
    r, p_value = stats.pearsonr(pairs["x"], pairs["y"])
    if "Significant is not the same as strong" in rest:
        assert p_value < ALPHA
        assert_printed("accounts for only #% of the variance", rest, 100 * r**2)
    y = frame["y"].dropna()
    weight = len(y) / y.var() / (len(y) / y.var() + 1 / 25)
    answer = text.partition("## More data, less prior")[2]
    assert_printed(
        "mean, #.*? gives #%", answer, weight * y.mean() + (1 - weight) * 40, 100 * weight
    )
    has_grown = weight > lecture.results["mean_of_few"].values["data_weight"]
    assert ("precision of the data has grown" in answer) == has_grown
    assert "Most alarms are false" in text
    assert ("chi-square p-value falls" in text) == (p_values["table"] < 1)


@pytest.mark.slow
def test_lecture_explains_weight_that_falls_with_more_data():
    member = make_family_member("linear")
    member.frame.loc[0, "y"] = 5000
    text = compose_lecture(member).text
    assert "the few values that we drew understated it" in text
    assert "precision of the data has grown" not in text
