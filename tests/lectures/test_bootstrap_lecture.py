import re

import pytest
from lecturing import ComposedLecture

SWAP = """
    extends: bootstrap
    dataset: insurance
    variables:
      response: charges
      predictor: age
      adjusted: smoker
      features: bmi
      overlapping: region
    datasets:
      binary:
        dataset: penguins
        variables: {response: sex, features: body_mass_g}
    steps:
      coverage: {reps: 200, resamples: 200}
      tiny: {reps: 200, resamples: 200}
    """


@pytest.fixture(scope="module")
def shipped():
    return ComposedLecture("extends: bootstrap")


@pytest.fixture(scope="module")
def swapped():
    return ComposedLecture(SWAP)


def test_simulations_match_theory(shipped):
    steps = {name: step.values for name, step in shipped.results.steps.items()}
    for case in steps["means"]["cases"]:
        assert case["std_error"] == pytest.approx(79_873 / case["n"] ** 0.5, rel=0.06)
    assert steps["tiny"]["coverage"] < 0.85 < 0.9 < steps["coverage"]["coverage"] < 0.96
    assert steps["max_boot"]["at_estimate"] == pytest.approx(0.637, abs=0.04)
    assert steps["median_boot"]["lumpy"]
    assert not steps["median_boot"]["unreliable"]


def test_claims_on_shipped_data(shipped):
    for phrase in (
        "The interval misses the population's mean",
        "the probability of survival",
        "The sign reverses",
        "The interval widens",
        "the features of the larger model are collinear",
        "the predictions are no worse",
        "exact linear function",
    ):
        assert phrase in shipped.text


def test_claims_change_without_collinearity(swapped):
    for phrase in ("not seriously collinear", "about as wide as before", "two intervals overlap"):
        assert phrase in swapped.text
    for phrase in ("The interval widens", "The sign reverses", "far less certain"):
        assert phrase not in swapped.text


def test_swap_omits_nouns_of_shipped_data(swapped):
    shipped_nouns = (
        r"\b(houses?|Ames|sale price|bedrooms?|floor|living area|passengers?|Titanic|fare)\b"
    )
    assert re.findall(shipped_nouns, swapped.text, flags=re.IGNORECASE) == []


def test_student_edition_omits_answers(shipped):
    assert "nine times as many" in shipped.write_markdown()
    assert "nine times as many" not in shipped.write_markdown(edition="student")
