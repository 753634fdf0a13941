import re

import numpy as np
import pandas as pd
import pytest
from harness import PUBLISHED
from lecturing import ComposedLecture

from lecturekit.errors import UserError

VALUE_NAMES = {"r2": "r_squared", "adj_r2": "adj_r_squared", "f": "f_statistic", "f_df": "df_model"}
VALUE_NAMES |= {"loglik": "log_likelihood"}
SWAP = """
extends: data-modeling
dataset:
  file: data.csv
  row: seed
variables: {response: sprouted, predictors: [water], additions: [ADDED]}
datasets:
  measured:
    dataset: mpg
    variables: {response: hwy, predictor: displ, additions: [drv, year]}
"""


def make_seed_frame():
    rng = np.random.default_rng(1)
    frame = pd.DataFrame({"salt": rng.normal(size=500), "luck": rng.normal(size=500)})
    frame["water"] = frame.salt + rng.normal(0, 0.5, 500)
    log_odds = 4 * frame.salt - 2 * frame.water + rng.logistic(size=500)
    return frame.assign(sprouted=np.where(log_odds > 0, "yes", "no"))


@pytest.fixture(scope="module")
def titanic():
    return ComposedLecture("extends: data-modeling")


def test_summary_matches_published_values(titanic):
    values = titanic.results["linear"].values
    entries = [e for e in PUBLISHED["entries"] if e.get("model") == "survived ~ pclass + sex"]
    assert len(entries) > 30
    for entry in entries:
        term = values["terms"][entry["term"]] if entry["term"] else values
        value = term[VALUE_NAMES.get(entry["quantity"], entry["quantity"])]
        assert abs(value - float(entry["printed"])) <= entry["atol"] * 1.001, entry


def test_claims_on_shipped_data(titanic):
    for phrase in (
        "linear probability model",
        "from 0.09 to 0.92, so all are possible",
        "each step of 1 makes the same difference",
        "“male” rather than “female” (the baseline)",
        "The errors need not be normal",
        "fitted again to the 714 passengers",
        "overfits: it does better",
    ):
        assert phrase in titanic.text


@pytest.mark.parametrize(
    ("added", "phrases"),
    [
        ("salt", ["even changes sign", "so they help to rank"]),
        ("luck", ["makes little difference", "we cannot tell whether"]),
    ],
)
def test_claims_follow_swapped_data(added, phrases):
    text = ComposedLecture(SWAP.replace("ADDED", added), make_seed_frame()).text
    assert not re.search(r"Titanic|passenger|surviv|Windsor|house|price|lot size", text, re.I)
    assert all(phrase in text for phrase in phrases)


def test_numeric_response_raises():
    with pytest.raises(UserError, match="two outcomes"):
        ComposedLecture(
            SWAP.replace("ADDED", "salt").replace("sprouted", "luck"), make_seed_frame()
        )
