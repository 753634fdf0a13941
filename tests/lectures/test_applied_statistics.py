import re

import pytest
from harness import R, run_lecture
from lecturing import ComposedLecture

INSURANCE_SPEC = """
dataset: insurance
variables:
  measure: bmi
  other: children
  group: smoker
  label: region
  features: [sex, smoker]
  prior_mean: 25
  prior_sd: 3
"""


def make_experiment_spec(outcomes, extra_key=""):
    return f"""
datasets:
  experiment:
    dataset:
      values:
        result: [{", ".join(outcomes)}]
      share: true
      {extra_key}
    variables:
      outcome: result
"""


def compose_handout(changes):
    return ComposedLecture("extends: applied-statistics\n" + changes).text


def test_lecture_matches_r():
    steps = run_lecture("applied-statistics")
    coin = R["coin_likelihood_9_of_13"]["values"]
    candidates = [*steps["fair"].values["candidates"], *steps["coins"].values["candidates"]]
    expected = [coin[f"sequence.p{p}"] for p in (50, 85, 75)]
    assert [candidate["likelihood"] for candidate in candidates] == pytest.approx(expected)
    for step, entry in (("one_sided", "binom_greater"), ("two_sided", "binom_two_sided")):
        assert steps[step].values["p_value"] == pytest.approx(R[entry]["values"]["p_value"])
    assert steps["fair"].text["sequence"].count("H") == 9
    assert steps["coins"].values["estimate"] == pytest.approx(9 / 13)


def test_swapped_data_replace_all_default_text():
    text = compose_handout(INSURANCE_SPEC + make_experiment_spec("HHTHTHHTH"))
    assert not re.findall(r"titanic|passenger|surviv|\bfares?\b|\b13 tosses|9 heads", text, re.I)
    assert "6 heads in 9 tosses" in text
    assert f"the p-value is {R['binom_printed_sequence']['values']['p_value']:.3f}" in text
    assert "Neither test rejects" in text
    assert "They are simulated" in text
    assert "Significant is not the same as strong" not in text


def test_verdict_follows_tosses():
    text = compose_handout(make_experiment_spec("T" * 12))
    assert "Only the two-sided test rejects" in text
    assert "no turning point" in text
    assert "Neither test rejects" not in text


def test_trial_noun_follows_data():
    text = compose_handout(make_experiment_spec(["scored"] * 14 + ["missed"], "row: penalty"))
    assert "14 successes in 15 penalties" in text
    assert "Both tests reject" in text
    assert "point the same way" in text
    assert "overcome the prior" not in text
    assert re.findall(r"(?<![-\w])(?:coins?|toss|tosses|heads)(?![-\w])", text) == []


def test_one_sided_test_alone_can_reject():
    text = compose_handout(make_experiment_spec("H" * 10 + "T" * 3))
    assert "the choice decides the verdict" in text
    assert "Set the derivative" in text
