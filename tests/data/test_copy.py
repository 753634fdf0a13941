import csv
import pickle
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from listing_fixtures import make_source, render_text, run_listing

from lecturekit.data.build import build_dataset
from lecturekit.data.copy import format_cleaned_csv
from lecturekit.data.table import format_cell_text
from lecturekit.results.analysis import Source
from lecturekit.results.listing import merge_setup
from lecturekit.results.metadata import DatasetMetadata
from lecturekit.spec.dataset import ColumnConfig

AWKWARD = {
    "x": [0.1 + 0.2, 1e-300, np.nan, -1e22],
    "NA": ["NA", "None", None, "null"],
    'a "b", c': ["0003", "1.10", "2", None],
    "{{< meta title >}}": ["=1+1", 'a,"b"', "größe", "$5-$10"],
    "=HYPERLINK(1)": ["'=1", "@a;-b;'c", "''", "-1"],
    "+day": pd.to_datetime(["2024-03-01"] * 4),
    "flag": ["TRUE", "FALSE", "TRUE", None],
    "day": pd.to_datetime(["2024-03-01", "2024-03-02 10:30", None, "1900-01-01"], format="ISO8601"),
}


def convert_to_lists(frame):
    return frame.astype(object).where(frame.notna(), None).to_dict("list")


@pytest.mark.parametrize("names", [list(AWKWARD), *([name] for name in AWKWARD)])
def test_copy_reads_back_with_the_same_values(tmp_path, monkeypatch, names):
    frame = pd.DataFrame({name: AWKWARD[name] for name in names})
    dataset = build_dataset(
        frame, DatasetMetadata("d", "D"), {'a "b", c': ColumnConfig(type="category")}
    )
    monkeypatch.chdir(tmp_path)
    Path("data").mkdir()
    Path("data/d.csv").write_bytes(format_cleaned_csv(dataset))
    source, scope = make_source(dataset), {}
    listing = render_text("{{ frame(source) }}[{{ columns() }}]", source=source)
    exec(merge_setup([listing.python]), scope)
    assert (
        convert_to_lists(scope["d"].set_axis(names, axis=1))
        == convert_to_lists(dataset.frame)
        == convert_to_lists(frame)
    )


@pytest.mark.slow
@pytest.mark.parametrize("name", AWKWARD)
def test_copy_reads_back_in_r(name):
    config = {'a "b", c': ColumnConfig(type="category")}
    dataset = build_dataset(pd.DataFrame({name: AWKWARD[name]}), DatasetMetadata("d", "D"), config)
    values = dataset.frame[name]
    if values.dtype.kind == "M":
        values = values.map(format_cell_text, na_action="ignore")
    template = """
        {% set _ = frame(source) %}
        is_equal <- all.equal(as.character({{ series(name) }}), as.character({{ expected }}))"""
    expected = convert_to_lists(values.to_frame())[name]
    listing = render_text(template, source=make_source(dataset), name=name, expected=expected)
    assert run_listing(listing, "r", dataset).variables["is_equal"].tolist() == [1]


@pytest.mark.parametrize("delimiter", ",;")
def test_copy_has_no_cell_that_starts_a_formula(delimiter):
    frame = pd.DataFrame({"=A1": ["=1+1", "+A1", "-A1", "@SUM(A1)", "a; =A1", "\t=A1"], "x": 1})
    text = format_cleaned_csv(build_dataset(frame, DatasetMetadata("d", "D"))).decode()
    cells = [cell for row in csv.reader(text.splitlines(), delimiter=delimiter) for cell in row]
    assert len(cells) > len(frame)
    assert not [cell for cell in cells if cell.lstrip().startswith(("=", "+", "-", "@"))]


def test_copy_writes_numbers_and_dates_as_python_does():
    numbers = [1e-5, 1e-4, -0.0, 0.1 + 0.2, 9999999999.5, 1e10, 123456789012345.0, 1e16, 5e-324]
    times = ["2024-03-01", "2024-03-01 00:00:01", "2024-03-01 00:00:00.250000"] * 3
    frame = pd.DataFrame({"x": numbers, "time": pd.to_datetime(times, format="ISO8601")})
    copy = format_cleaned_csv(build_dataset(frame, DatasetMetadata("d", "D"))).decode()
    expected = [f"{format_cell_text(x)},{time}" for x, time in zip(numbers, times, strict=True)]
    assert copy.splitlines() == ["x,time", *expected]


def test_source_formats_its_copy_once_and_pickles_the_bytes():
    format_csv = Mock(return_value=b"x\n1\n")
    source = Source(DatasetMetadata("d", "D"), {}, format_csv=format_csv)
    format_csv.assert_not_called()
    assert pickle.loads(pickle.dumps(source)).csv == source.csv == b"x\n1\n"
    format_csv.assert_called_once()


def test_plain_data_needs_no_options(read):
    dataset = read("x;g\n1,5;a\n2;b\n", "derive: {y: x * 2}")
    listing = render_text("{{ frame(source) }}", source=make_source(dataset))
    assert listing.python.setup[-1] == 'd = pd.read_csv("data/d.csv")'
    assert listing.r.setup == ('d <- read.csv("data/d.csv")',)
    assert format_cleaned_csv(dataset) == b"x,g,y\n1.5,a,3\n2,b,4\n"


def test_computed_frame_is_typed_and_described():
    frame = pd.DataFrame({"n": [1, 2], "g": pd.Categorical(["b", "a"], ["b", "a"])}, index=[7, 3])
    dataset = build_dataset(
        frame, DatasetMetadata("d", "D"), {"n": ColumnConfig(label="wait", unit="days")}
    )
    assert (dataset.about.n, list(dataset.frame.index)) == (2, [0, 1])
    assert dataset.frame["n"].dtype == "float64"
    assert (dataset["n"].heading, list(dataset["g"].levels)) == ("Wait (days)", ["b", "a"])
