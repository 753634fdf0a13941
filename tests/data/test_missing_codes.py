from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from lecturekit.data.code_detection import find_missing_codes
from lecturekit.errors import UserError

INCOMES = list(range(20_000, 41_000, 900))
AGES = list(range(18, 71, 2))
RATINGS = [1, 2, 2, 3, 3, 3, 4, 4, 4, 4, 5, 5]
DATA_FILES = [
    *sorted((Path(__file__).parents[2] / "data").glob("*.csv")),
    *sorted((Path(find_spec("plotnine").origin).parent / "data").glob("*.csv")),
]


def format_csv(cells):
    return "x,k\n" + "".join(f"{cell},w\n" for cell in cells)


@pytest.mark.parametrize(
    ("header", "values", "codes"),
    [
        ("x", INCOMES, [-99, -99]),
        ("x", INCOMES, [-1]),
        ("x", INCOMES, [999]),
        ("x", INCOMES, [999_998, 999_999]),
        ("x", [0, 0, *INCOMES], [-9, -8, -1]),
        ("x", [0, 4000, *INCOMES], [9999] * 3),
        ("profit", list(range(-500, 900, 37)), [-99] * 3),
        ("x", AGES, [-9]),
        ("x", AGES, [-99, -98, 999]),
        ("x", AGES, [99, 99]),
        ("age", [18, 19, 19, 20, 21, 24], [99]),
        ("age", list(range(18, 86)), [99] * 4),
        ("children", [0, 0, 1, 1, 2, 3], [-1]),
        ("x", list(range(40)), [-1] * 3),
        ("x", RATINGS, [9]),
        ("education", list(range(8, 21)), [97]),
        ("children", [0, 0, 1, 1, 2, 2, 3, 4] * 3, [9, 9]),
        ("x", RATINGS, [8, 9]),
        ("x", RATINGS, [-1]),
        ("x", RATINGS, [-2]),
        ("x", AGES, [-32768]),
        ("x", AGES, [555, 9990]),
        ("x", list(range(51)), [99]),
        ("x", RATINGS, [-9, 97, 98, 99]),
        ("x", [*RATINGS, 6, 7, 7, 7], [9]),
        ("x", [1, 2] * 5, [7, 9]),
        ("x", [0, 1] * 5, [9]),
        ("x", [-2, -1, 0, 1, 2] * 2, [-9]),
        ("x", list(range(11)), [77, 88]),
        ("bmi", [18.5, 21.2, 24.9, 27.3, 31.8, 35.1], [99.9]),
        ("temperature", [-12.5, -3, 0.5, 8, 21, 30], [-99.9]),
        ("temperature", [18, 20, 21, 24, 26], [-9]),
        ("birth year", list(range(1950, 2000, 5)), [9999]),
        ("score", list(range(40, 100, 5)), [999]),
        ("price", [3, 5, 8, 12, 20], [9999]),
    ],
)
def test_code_is_detected(header, values, codes):
    assert find_missing_codes(np.array([*values, *codes, np.nan]), header) == sorted(set(codes))


@pytest.mark.parametrize(
    ("header", "values"),
    [
        ("x", [-9, -6, -4, -1, 0, 2, 3, 7, 11]),
        ("x", [-9, -2, 3, 8, 15, 22, 25]),
        ("Temp (°C)", [-9, 0, 1, 2, 3, 4, 5, 6]),
        ("x", [21, 28, 33, 35, 80, 99]),
        ("exam", [55, 58, 60, 61, 64, 70, 99]),
        ("price", [199, 249, 299, 349, 999]),
        ("price", [20, 35, 60, 80, 120, 999, 999]),
        ("age", [*AGES, 99]),
        ("x", [95, 96, 97, 98, 99]),
        ("x", [-1, 0, 1] * 5),
        ("x", [-1, 1] * 5),
        ("x", [-3, -1, 1, 3] * 5),
        ("x", [-1, 0, 0, 1, 1, 2, 3]),
        ("x", [0] * 30 + [1] * 12 + [2] * 5 + [3, 4, 9]),
        ("x", [4, 6, 8] * 5),
        ("x", [3, 6, 9] * 5),
        ("x", list(range(1, 10))),
        ("longitude", [-99, -95.5, -87, -80.2, -71]),
        ("x", [0, 0, 1, 1, 2, 2, 3, 9]),
        ("x", [1, 2, 3, 4, 4, 5, 5, 8]),
        ("x", [1, 2, 3, 4, 5, 6] * 3 + [8, 8, 8, 9] * 3),
        ("x", [-9, -8, -6, -5, -4, 3, 6]),
        ("x", [-5, 0, 1, 1, 3, 3, 3, 4]),
        ("x", [94, 95, 95, 96, 97, 98, 98, 99] * 3),
        ("x", [97.6, 97.8, 98.0, 98.2, 98.3, 98.4, 98.6] * 2 + [99.9]),
        ("age", [18, 19, 19, 20, 21, 24, 77]),
        ("absences", [0, 1, 2, 3, 4] * 5 + [9]),
        ("x", [np.nan]),
    ],
)
def test_ordinary_value_is_not_detected(header, values):
    assert find_missing_codes(np.array(values, dtype=float), header) == []


@pytest.mark.parametrize("path", DATA_FILES, ids=lambda path: path.stem)
def test_packaged_data_has_no_false_alarm(path):
    numbers = pd.read_csv(path).select_dtypes("number")
    codes = {
        name: find_missing_codes(column.to_numpy(float), name) for name, column in numbers.items()
    }
    assert not any(codes.values()), codes


def test_error_names_row_value_and_settings(read):
    dataset = read(format_csv([21, 35, -99, 40, 28, 999, 33]))
    assert list(dataset.columns) == ["k"]
    with pytest.raises(UserError, match=r'(?s)"-99" in row 4.*`missing: \[-99, 999\]`.*: \[\]`'):
        dataset["x"]


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ("columns: {x: {missing: [-99]}}", 30),
        ("missing: [-99]", 30),
        ("columns: {x: {missing: []}}", 4.2),
        ("missing: []", 4.2),
    ],
)
def test_config_settles_code(read, config, expected):
    assert read(format_csv([20, 25, -99, 35, 40]), config).frame["x"].mean() == expected


@pytest.mark.parametrize("config", ["missing: [-99]", "columns: {x: {missing: [-99]}}"])
def test_declared_code_does_not_settle_other_codes(read, config):
    with pytest.raises(UserError, match=r"`missing: \[-99, 999\]`.*`not_missing: \[999\]`"):
        read(format_csv([*AGES, -99, 999]), config)["x"]
    values = read(config="columns: {x: {missing: [-99], not_missing: [999]}}").frame["x"]
    assert values.dropna().tolist() == [*AGES, 999]


@pytest.mark.parametrize(
    ("template", "code"),
    [("${}", "$9999"), ("{}%", "999%"), ('"{},5"', '"999,9"'), ("{}.25", "-99.00")],
)
def test_suggested_setting_settles_code_as_written(read, template, code):
    with pytest.raises(UserError) as caught:
        read(format_csv([*map(template.format, AGES), code]))["x"]
    setting = caught.value.hint.split("`")[1]
    values = read(config=f"columns:\n  x:\n    {setting}").frame["x"]
    assert values.isna().tolist() == [False] * len(AGES) + [True]


def test_code_on_ordinal_scale_is_rejected(read):
    with pytest.raises(UserError, match=r"`missing: \[9\]`"):
        read(format_csv([*RATINGS, 9]), "columns: {x: {type: ordinal}}")["x"]


def test_non_response_on_numbered_scale_is_missing(read):
    dataset = read(format_csv(["1 - Poor", 2, 3, 4, "5 - Good", "9 - Don't know"]))
    assert list(dataset["x"].levels) == ["1 - Poor", "2", "3", "4", "5 - Good"]
    assert 'read "9 - Don\'t know" as missing' in dataset.warnings[0]
