import re

import numpy as np
import pandas as pd
import pytest
from harness import PUBLISHED, run_lecture
from lecturing import ComposedLecture

from lecturekit.errors import UserError

# Every data set is swapped, and the case study's groups do not differ.
SWAP = """
extends: statistical-inference
dataset: {file: data.csv, row: plant}
variables:
  response: height
  group: watered
  level: often
  other: bed
  numbers: [height, shade]
  categories: [watered, bed]
  measurement: shade
datasets:
  shapes:
    dataset: ames
    variables: {category: central_air, x: gr_liv_area, y: sale_price}
  loose:
    dataset: mpg
    variables: {x: displ, y: hwy}
  pair:
    dataset: penguins
    variables: {x: bill_length_mm, y: bill_depth_mm, split: species}
"""
ORIGINAL_DATA_WORDS = re.compile(
    r"smok|medical|insur|policyholder|body mass|diamond|carat|stones|count(y|ies)\b|poverty"
    r"|geyser|eruption|waiting",
    re.I,
)
VALUE_NAMES = {
    "r2": "r_squared",
    "adj_r2": "adj_r_squared",
    "f": "f_statistic",
    "f_df": "df_model",
    "loglik": "log_likelihood",
}


@pytest.fixture(scope="module")
def shipped():
    return ComposedLecture("extends: statistical-inference")


@pytest.fixture(scope="module")
def swapped():
    rng = np.random.default_rng(2)
    plants = {
        "height": rng.normal(50, 5, 90).round(1),
        "shade": rng.exponential(2, 90).round(2),
        "watered": ["never", "often"] * 45,
        "bed": ["east", "north", "west"] * 30,
    }
    return ComposedLecture(SWAP, pd.DataFrame(plants))


def test_numbers_match_published_lecture(shipped):
    entries = [e for e in PUBLISHED["entries"] if e["lecture"] == "statistical-inference"]
    assert entries
    for entry in entries:
        if entry["model"]:
            values = shipped.results["origin"].values
            values = values["focal"] if entry["term"] else values
        elif entry["term"]:
            values = shipped.results["described"].values["columns"][entry["term"]]
        else:
            values = shipped.results["look"].values
        value = values[VALUE_NAMES.get(entry["quantity"], entry["quantity"])]
        assert value == pytest.approx(float(entry["printed"]), abs=entry["atol"] * 1.001), entry


def test_shipped_data_gives_expected_sentences(shipped):
    for expected in (
        "$23,616 higher",
        "$22,623",
        "$24,609",
        "looks better only because it is measured about 0",
        "The data are simulated",
        "much weaker within the groups",
        "Ours leaves out 0",
        "has fallen from 2.03 to 1.19",
        "poverty rate",
    ):
        assert expected in shipped.text
    assert "Simpson" not in shipped.text
    assert "region" not in shipped.results["heat"].values["matrix"]
    assert shipped.results["widths"].values["binwidths"] == [1, 0.5, 0.1]


def test_simulations_support_text(shipped):
    schemes = shipped.results["tenths"].values["schemes"]
    assert not schemes["simple"]["biased"]
    assert schemes["size_biased"]["bias"] > 10
    assert schemes["size_biased"]["std_error"] < schemes["simple"]["std_error"]
    assert abs(shipped.results["bend"].values["r"]) < 0.1
    assert shipped.results["spurious"].values["r"] > 0.5


def test_swap_replaces_original_labels_and_verdicts(swapped):
    assert not ORIGINAL_DATA_WORDS.findall(swapped.text)
    for expected in (
        "Simpson's paradox",
        "would get the direction wrong for every group",
        "we do not reject the null hypothesis",
        "Ours includes 0",
        "does not follow the data well",
        "the events are independent in this table",
        "The data are observational",
    ):
        assert expected in swapped.text
    assert "The first rows" not in swapped.text


def test_student_edition_omits_answers(shipped):
    assert "The dashed one ignores the groups" in shipped.write_markdown()
    assert "The dashed one ignores the groups" not in shipped.write_markdown(edition="student")


def test_reference_level_is_rejected_as_compared_level():
    with pytest.raises(UserError, match="must be the second level"):
        ComposedLecture("extends: statistical-inference\nvariables: {level: no}")


@pytest.mark.slow
def test_steps_meet_output_contract():
    run_lecture("statistical-inference")
