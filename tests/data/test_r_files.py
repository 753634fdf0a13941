from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import rdata
from rdata.parser import RObject

from lecturekit.errors import UserError


def make_vector(values, classes=None, **attributes):
    # A shared converter would write references to symbols in the order of creation, not of output.
    converter = rdata.conversion.ConverterFromPythonToR()
    vector = converter.convert_to_r_object(np.array(values) if len(values) else [])
    attributes |= {"class": classes} if classes else {}
    if attributes:
        vector.attributes = converter.convert_to_r_attributes(dict.fromkeys(attributes, 0))
        vector.info.attributes = True
    pair = vector.attributes
    for value in attributes.values():
        item = value if isinstance(value, RObject) else make_vector(np.atleast_1d(value))
        pair.value = (item, pair.value[1])
        pair = pair.value[1]
    return vector


@pytest.fixture
def read_vector(read):
    """Write `vector` as the column x of a data frame of two rows, and load it."""

    def read_vector(vector, config=""):
        frame = make_vector([], "data.frame", names=["x", "k"])
        frame.value = [vector, make_vector([1.5, 2.5])]
        data = replace(rdata.conversion.convert_python_to_r_data(0), object=frame)
        rdata.unparser.unparse_file("d.rds", data)
        return read(config=config, name="d.rds")

    return read_vector


@pytest.mark.parametrize("suffix", ["rds", "rda"])
def test_factors_integers_and_strings(read, suffix):
    frame = pd.DataFrame(
        {
            "dose": pd.Categorical(["low", "high", None], ["low", "high"]),
            "n": pd.array([1, None, 3], dtype="Int32"),
            "word": pd.array(["größe", None, "b"], dtype="string[python]"),
        }
    )
    getattr(rdata, f"write_{suffix}")(f"d.{suffix}", frame if suffix == "rds" else {"d": frame})
    dataset = read(name=f"d.{suffix}")
    assert list(dataset["dose"].levels) == ["low", "high"]
    assert dataset.frame.iloc[0].tolist() == ["low", 1, "größe"]
    assert dataset.frame.isna().sum().tolist() == [1, 1, 1]


@pytest.mark.parametrize(
    ("values", "classes", "attributes", "expected", "unit"),
    [
        (np.array([-120, -(2**63)]).view(float), "integer64", {}, [-120], ""),
        (np.array([3 * 10**9, 0]).view(float), "integer64", {}, [3e9, 0], ""),
        ([90.0, 5.0], "difftime", {"units": "mins"}, [90, 5], "minutes"),
        ([90_000.0, 5.0], ["hms", "difftime"], {"units": "secs"}, [90_000, 5], "seconds"),
        (np.int32([19783, 19783]), ["IDate", "Date"], {}, [pd.Timestamp("2024-03-01")] * 2, ""),
        ([19783.0, np.inf], "Date", {}, [pd.Timestamp("2024-03-01")], ""),
        ([0.0, np.nan], "POSIXct", {"tzone": "Asia/Tokyo"}, [pd.Timestamp("1970-01-01 9:00")], ""),
        ([722.0, np.nan], None, {"format.stata": "%tm"}, [pd.Timestamp("2020-03-01")], ""),
        ([4.0, 5.0], "haven_labelled_spss", {"na_values": [5.0, 6.0]}, [4], ""),
        ([4.0, -2.0], "haven_labelled_spss", {"na_range": [-np.inf, -1]}, [4], ""),
        (["a", "z"], "haven_labelled_spss", {"na_values": "z"}, ["a"], ""),
    ],
)
def test_class_gives_values_and_unit(read_vector, values, classes, attributes, expected, unit):
    dataset = read_vector(make_vector(values, classes, **attributes))
    assert (dataset.frame["x"].dropna().tolist(), dataset["x"].unit.name) == (expected, unit)


def test_labels_are_kept_and_tagged_na_is_missing(read_vector):
    tagged_na = np.array([0x7FF00061000007A2]).view(float)[0]
    labels = make_vector([2.0, 1.0, tagged_na], names=["High", "Low", "Away"])
    vector = make_vector([2.0, tagged_na], "haven_labelled", labels=labels, label="Dose")
    dataset = read_vector(vector, "columns: {x: {type: ordinal}}")
    assert (dataset["x"].label, list(dataset["x"].levels)) == ("Dose", ["Low", "High"])
    assert dataset.frame["x"].dropna().tolist() == ["High"]


def test_invalid_bytes_stay_distinct_and_are_reported(read_vector):
    vector = make_vector(["a", "b"])
    for string, content in zip(vector.value, [b"Caf\xe9", b"Caf\xe8"], strict=True):
        string.value, string.info.gp = content, 0
    dataset = read_vector(vector)
    assert dataset.frame["x"].tolist() == [r"Caf\xe9", r"Caf\xe8"]
    assert "`encoding:`" in dataset.warnings[0]
    assert read_vector(vector, "encoding: latin1").frame["x"].tolist() == ["Café", "Cafè"]


@pytest.mark.parametrize(
    ("values", "classes", "expected"),
    [([1.0, 2.0, 3.0, 4.0], None, "a list or a matrix"), ([1.0, 2.0], "Period", "Period objects")],
)
def test_unsupported_column_stops_only_its_own_steps(read_vector, values, classes, expected):
    dataset = read_vector(make_vector(values, classes))
    assert dataset.frame["k"].tolist() == [1.5, 2.5]
    with pytest.raises(UserError, match=expected):
        dataset["x"]
