import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from harness import PUBLISHED
from lecturing import ComposedLecture

from lecturekit.errors import UserError

SWAP = """
extends: slr-inference
dataset:
  file: data.csv
  row: plant
  columns:
    y: {label: height, unit: cm}
    x: {label: shade, unit: hours, unit_one: hour}
variables: {response: y, predictor: x}
"""
ORIGINAL_DATASET_TERMS = re.compile(r"Duke|house|price|floor|square f|159\.48|Durham", re.I)


def select_entries(entries):
    return [entry for entry in entries if entry["lecture"] == "slr-inference"]


def make_plant_frame(slope, noise=1.0):
    rng = np.random.default_rng(4)
    x = rng.uniform(1, 12, 80)
    return pd.DataFrame({"x": x, "y": 50 + slope * x + noise * rng.normal(size=80)})


@pytest.fixture(scope="module")
def duke():
    return ComposedLecture("extends: slr-inference")


def test_coefficients_match_published_values(duke):
    values = duke.results["fit"].values
    for entry in select_entries(PUBLISHED["entries"]):
        value = values["terms"][entry["term"]][entry["quantity"]] if entry["term"] else values["n"]
        assert value == pytest.approx(float(entry["printed"]), abs=entry["atol"] * 1.001), entry
    for printed in ("116,652.33", "159.48", "18.17", "8.78"):
        assert printed in duke.text


def test_resampled_limits_match_published_values(duke):
    for entry in select_entries(PUBLISHED["random"]):
        method, end = entry["quantity"].split("_", 1)
        if method != "permutation":
            value = duke.results["interval"].values["terms"][entry["term"]]["intervals"][method][
                end
            ]
            assert value == pytest.approx(float(entry["printed"]), abs=entry["atol"]), entry
    assert duke.results["shuffle"].values["p_value"] == 1 / 2001
    assert "(Intercept)" not in duke.results["shuffle"].values["terms"]


def test_duke_forest_text_states_expected_verdicts(duke):
    for expected in (
        "the variance does not look constant",
        "the formula understates the uncertainty",
        "far outside the data",
        "disagree about the intercept",
        "does not show that one variable causes the other",
    ):
        assert expected in duke.text
    assert not re.search(r"p = 0\.000\b|95% probability|accept the null", duke.text)


@pytest.mark.parametrize("format", ["html", "slides"])
def test_the_generated_qmd(duke, format, file_regression):
    qmd = re.sub(r"^.*\*\*Software.*$", "(versions)", duke.write_markdown(format), flags=re.M)
    file_regression.check(qmd, extension=".qmd", encoding="utf-8")


def test_listings_reproduce_resampled_values_without_lecturekit(duke, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/duke_forest.csv").write_bytes(duke.results.sources["duke_forest"].csv)
    interval, shuffle = duke.results["interval"], duke.results["shuffle"]
    code = ["import sys; sys.modules['lecturekit'] = None", interval.code, shuffle.code]
    process = subprocess.run(
        [sys.executable, "-c", "\n".join(code)], cwd=tmp_path, capture_output=True, text=True
    )
    printed = [float(text) for text in re.findall(r"\d+\.\d+", process.stdout)]
    for value in (interval.values["conf_low"], interval.values["conf_high"], 1 / 2001):
        assert any(value == pytest.approx(actual, abs=1e-5) for actual in printed), process.stderr


@pytest.mark.parametrize(
    ("name", "expected", "forbidden"),
    [
        ("slr-faithful", "mean waiting time to be 10.73 minutes higher", ORIGINAL_DATASET_TERMS),
        ("slr-ames", "mean sale price to be $111.69 higher", re.compile("Duke|floor area|Durham")),
    ],
)
def test_shipped_swap_omits_original_dataset_terms(name, expected, forbidden):
    swap = ComposedLecture(f"extends: {name}")
    assert expected in swap.text
    assert not forbidden.search(swap.write_markdown() + swap.write_markdown("slides"))


def test_negative_slope_is_read_as_lower():
    text = ComposedLecture(SWAP, make_plant_frame(-2)).text
    assert re.search(r"additional hour of shade, .* mean height to be [\d.]+ cm lower", text)
    assert "cm lower. That is a statement about means" in text
    assert "Why the standard errors agree" in text
    assert not ORIGINAL_DATASET_TERMS.search(text)


def test_tiny_slope_is_never_printed_as_zero():
    text = ComposedLecture(SWAP, make_plant_frame(0.00003, noise=0.00002)).text
    assert re.search(r"the slope is 0\.0000(29|30)\d cm per hour", text)
    assert not re.search(r"\b0\.0+ cm|[=±] 0\.0+\b", text)


def test_insignificant_slope_is_not_rejected():
    text = ComposedLecture(SWAP, make_plant_frame(0)).text
    assert "we do not reject the null hypothesis" in text
    assert "none gives convincing evidence" in text
    assert "we reject" not in text
    assert "Even if no shuffle had been" in text


def test_two_level_predictor_is_read_as_difference():
    frame = make_plant_frame(-2).assign(x=lambda rows: np.where(rows["x"] > 6, "shaded", "open"))
    lecture = ComposedLecture(SWAP.replace(", unit: hours, unit_one: hour", ""), frame)
    means = frame.groupby("x")["y"].mean()
    assert "$x = 0$ for “open” and $x = 1$ for “shaded”" in lecture.text
    assert f"{means['open'] - means['shaded']:.2f} cm lower" in lecture.text
    assert not re.search("each additional|Extrapolation", lecture.text)


def test_dropped_row_count_is_reported():
    frame = make_plant_frame(1)
    frame.loc[:2, "x"] = np.nan
    assert "77 plants, after we leave out 3 plants" in ComposedLecture(SWAP, frame).text


def test_three_level_predictor_is_rejected():
    frame = make_plant_frame(1).assign(x=np.resize(list("abc"), 80))
    with pytest.raises(UserError, match=r"one predictor|two levels"):
        ComposedLecture(SWAP, frame)


def test_default_report_includes_every_step(duke):
    text = ComposedLecture("extends: slr-inference\nreport: null").text
    for step in duke.results.steps.values():
        assert step.title in text
    assert "116,652.33" in text
