import numpy as np
import pandas as pd
import pyreadstat
import pytest

from lecturekit.errors import UserError

AGREEMENT = dict(enumerate(["Disagree", "Neutral", "Agree"], 1))
ORDINAL = {"variable_measure": {"x": "ordinal"}}


@pytest.fixture
def read_column(read):
    """Write `values` as the column x of an SPSS or Stata file, and load it."""

    def read_column(values, labels=None, config="{}", suffix="sav", **options):
        frame = pd.DataFrame({"x": values, "k": "w"})
        write = getattr(pyreadstat, f"write_{suffix}")
        write(frame, f"d.{suffix}", variable_value_labels=labels and {"x": labels}, **options)
        return read(config=f"columns: {{x: {config}}}", name=f"d.{suffix}")

    return read_column


def list_values(dataset):
    return dataset.frame[dataset["x"].name].dropna().tolist()


@pytest.mark.parametrize("suffix", ["dta", "sav"])
def test_labels_are_kept(read_column, suffix):
    arguments = {"suffix": suffix, "column_labels": ["Sex at birth", None]}
    column = read_column([2, 1, 2], {1: "Male", 2: "Female"}, **arguments)["x"]
    assert (column.label, list(column.levels)) == ("Sex at birth", ["Male", "Female"])
    as_codes = read_column([2, 1, 2], {1: "Male", 2: "Female"}, "{type: number}", suffix)
    assert list_values(as_codes) == [2, 1, 2]


@pytest.mark.parametrize(
    ("labels", "config", "expected"),
    [
        ({1: "0", 2: "1", 9: "2+"}, "{levels: ['0', '1', 2+]}", ["0", "1", "2+"]),
        ({1: "a", 2: "b", 9: "c"}, "{levels: {1: x, 2: y, 9: z}}", ["1", "2", "9"]),
        ({1: "low", 9: "high"}, "{type: ordinal}", ["low", "2", "high"]),
        ({1: "low", 2: "high", 9: "Refused"}, "{type: ordinal}", ["low", "high"]),
        ({1: "a", 2: "b", 9: "Refused"}, "{type: ordinal, levels: [a, b]}", ["a", "b"]),
        ({9: "Refused"}, "{levels: [1, 2]}", ["1", "2"]),
        ({1: "a", 2: "b", 9: "Refused"}, "{}", ["a", "b", "Refused"]),
        ({1: "a", 2: "b", 9: "b"}, "{}", ["a", "b (2)", "b (9)"]),
        ({1: "a", 2: ".", 9: "."}, "{}", ["a", "2", "9"]),
        ({1: "a", 2: "", 9: "b"}, "{levels: [a, 2, b]}", ["a", "2", "b"]),
        ({1: "a", 9: "b"}, "{levels: [a, 2, b]}", ["a", "2", "b"]),
        ({1: "2", 9: "b"}, "{type: category}", ["2 (1)", "2 (2)", "b"]),
    ],
)
def test_levels_follow_labels_and_config(read_column, labels, config, expected):
    dataset = read_column([1, 2, 9], labels, config)
    assert list_values(dataset) == list(dataset["x"].levels) == expected


@pytest.mark.parametrize("config", ["{}", "{type: number}", "{missing: [-99]}"])
@pytest.mark.parametrize(
    "label",
    ["Inapplicable", "Proxy", "Refusal", "Don’t know", "IAP", "Not ascertained", "Keine Angabe"],
)
def test_non_response_among_numbers_is_missing(read_column, label, config):
    dataset = read_column([170.5, -8, 160], {-8: label}, config)
    assert list_values(dataset) == [170.5, 160]
    assert label in dataset.warnings[0]


@pytest.mark.parametrize(("suffix", "options"), [("dta", {}), ("sav", ORDINAL)])
def test_non_response_on_scale_is_missing(read_column, suffix, options):
    labels = AGREEMENT | {8: "Not sure", 9: "No answer"}
    dataset = read_column([1, 2, 8, 3, 9], labels, suffix=suffix, **options)
    assert list_values(dataset) == list(dataset["x"].levels) == list(AGREEMENT.values())


def test_no_opinion_inside_scale_is_midpoint(read_column):
    dataset = read_column([1, 2, 3], AGREEMENT | {2: "No opinion"}, **ORDINAL)
    assert list_values(dataset) == ["Disagree", "No opinion", "Agree"]


@pytest.mark.parametrize(
    ("values", "labels"),
    [
        ([25, 40, 61, 89], {89: "89 or older"}),
        ([18, 19, 20, 21, 22, 99], {99: "99 or older"}),
        ([0, 1, 2, 8], {0: "None", 8: "Eight or more"}),
        ([0, 3, 5, 6, 10], {0: "Left", 10: "Right"}),
        ([1, 2, 3, 4, 7], {1: "Low", 4: "Middle", 7: "High"}),
        ([-3, -1, 0, 2, 3], {-3: "Cold", 3: "Hot"}),
        ([0, 4, 12], {0: "No teeth missing"}),
    ],
)
def test_top_codes_and_anchors_are_amounts(read_column, values, labels):
    assert list_values(read_column(values, labels)) == values


@pytest.mark.parametrize(
    ("values", "labels", "code"),
    [
        ([900, 1200, 0, 3000], {0: "Not in the labour force"}, 0),
        ([5, 12, 30, 96], {96: "Varies"}, 96),
        ([50, 99, 120], {99: "Too heavy for the scales"}, 99),
        ([1, 3, 4, 5, 7, 8], {1: "Low", 7: "High", 8: "Other"}, 8),
        ([1, 2, 3, 2, 1, 3, 99], AGREEMENT, 99),
    ],
)
def test_ambiguous_code_is_rejected(read_column, values, labels, code):
    with pytest.raises(UserError, match=rf"`missing: \[{code}\]`"):
        read_column(values, labels)["x"]
    assert (
        len(list_values(read_column(values, labels, f"{{missing: [{code}]}}"))) == len(values) - 1
    )
    assert list_values(read_column(values, labels, "{missing: []}")) == values


def test_groups_with_unlabelled_code_are_category(read_column):
    dataset = read_column([1, 2, 3, 4], {1: "North", 2: "South", 3: "East"})
    assert list_values(dataset) == ["North", "South", "East", "4"]


def test_spss_user_missing_is_missing_and_no_level(read_column):
    ranges = {"x": [{"lo": -9, "hi": -1}, 4]}
    dataset = read_column([1, -5, 3, 4], AGREEMENT | {4: "Other"}, missing_ranges=ranges, **ORDINAL)
    assert list_values(dataset) == ["Disagree", "Agree"]
    assert list(dataset["x"].levels) == list(AGREEMENT.values())
    assert 'read "-5" and "4" as missing (2 cells)' in dataset.warnings[0]


def test_spss_user_missing_string_is_missing(read_column):
    dataset = read_column(
        ["m", "z", "f"], {"m": "Male", "f": "Female"}, missing_ranges={"x": ["z"]}
    )
    assert list_values(dataset) == ["Male", "Female"]


def test_stata_extended_missing_is_missing_and_no_level(read_column):
    options = {"suffix": "dta", "missing_user_values": {"x": ["a"]}}
    dataset = read_column([1, "a", 3], AGREEMENT | {"a": "Away"}, "{type: ordinal}", **options)
    assert list_values(dataset) == ["Disagree", "Agree"]
    assert list(dataset["x"].levels) == list(AGREEMENT.values())


@pytest.mark.parametrize(
    ("display", "value", "expected"),
    [
        ("%tdDD/NN/CCYY", 22000, "2020-03-26"),
        ("%-td", -1, "1959-12-31"),
        ("%dD_m_Y", 22000, "2020-03-26"),
        ("%tcHH:MM", 22000 * 86_400_000 + 1500, "2020-03-26 00:00:01.5"),
        ("%tC", 22000 * 86_400_000 + 27_000, "2020-03-26"),
        ("%tw", 60 * 52 + 2, "2020-01-15"),
        ("%tmMon_CCYY", 722, "2020-03-01"),
        ("%tq", -1, "1959-10-01"),
        ("%th", 121, "2020-07-01"),
        *(
            (display, (141_428 + 18347) * 86400, "2020-03-26")
            for display in ["DATE11", "ADATE10", "EDATE10", "JDATE7", "SDATE10", "QYR8", "MOYR8"]
        ),
        ("WKYR10", 141_428 * 86400, "1970-01-01"),
        ("DATETIME20", 141_428 * 86400 + 90, "1970-01-01 00:01:30"),
        ("YMDHMS19", 141_428 * 86400 + 90, "1970-01-01 00:01:30"),
    ],
)
def test_date_format_gives_date(read_column, display, value, expected):
    suffix = "dta" if display[0] == "%" else "sav"
    dataset = read_column([value, np.nan], suffix=suffix, variable_format={"x": display})
    assert list_values(dataset) == [pd.Timestamp(expected)]


@pytest.mark.parametrize(("display", "config"), [("%ty", "{}"), ("%tm", "{type: number}")])
def test_stata_count_stays_number(read_column, display, config):
    dataset = read_column([2020], None, config, "dta", variable_format={"x": display})
    assert list_values(dataset) == [2020]


def test_stata_business_date_is_rejected(read_column):
    with pytest.raises(UserError, match="business calendar"):
        read_column([5], suffix="dta", variable_format={"x": "%tbnyse"})["x"]


@pytest.mark.parametrize("display", ["TIME8", "DTIME12", "MTIME8"])
def test_spss_duration_is_seconds(read_column, display):
    options = {"variable_format": {"x": display}}
    dataset = read_column([3600, 90_000, -60], **options)
    assert (list_values(dataset), dataset["x"].unit.name) == ([3600, 90_000, -60], "seconds")
    as_groups = read_column([3600, 90_000], config="{type: category}", **options)
    assert list_values(as_groups) == ["01:00:00", "25:00:00"]


def test_parquet_duration_and_time_are_seconds(read):
    times = pd.to_datetime(pd.Series(["2024-03-01 01:00:00", None])).dt.time
    pd.DataFrame({"x": pd.to_timedelta(["25h", None]), "t": times}).to_parquet("d.parquet")
    assert read(name="d.parquet").frame.iloc[0].tolist() == [90_000, 3600]


def test_repeated_labels_keep_codes_as_scores(read_column):
    labels = {0: "Low", 1: "Some", 2: "Some", 3: ".", 4: ".", 5: "High", 97: "Other"}
    column = read_column([0, 1, 2, 4], labels, **ORDINAL)["x"]
    assert column.scores == {"Low": 0, "Some (1)": 1, "Some (2)": 2, "3": 3, "4": 4, "High": 5}


@pytest.mark.parametrize(("code", "label"), [(6, "Did not attend"), (0, "Not used")])
def test_label_beside_symmetric_scale_is_missing(read_column, code, label):
    scale = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
    labels = dict(sorted({**dict(enumerate(scale, 1)), code: label}.items()))
    dataset = read_column([1, 2, 3, 4, 5, code], labels, **ORDINAL)
    assert list_values(dataset) == list(dataset["x"].levels) == scale
    assert any(label in warning for warning in dataset.warnings)
