import pandas as pd
import pytest
from harness import R, collect_text, run_spec

from lecturekit.errors import UserError


def run_summary(dataset, frame=None, **options):
    spec = {"dataset": dataset, "steps": {"s": {"kind": "summary", **options}}}
    return run_spec(spec, frame)["s"]


@pytest.mark.parametrize("name", ["insurance_describe_charges", "titanic_describe_age"])
def test_agrees_with_r(name):
    dataset, _, column = name.split("_")
    result = run_summary(dataset, columns=column)
    for key, expected in R[name]["values"].items():
        assert result.values[key] == pytest.approx(expected, rel=1e-8)
        assert result.tables["numbers"].rows[0][key] == pytest.approx(expected, rel=1e-8)
    assert result.values["variance"] == pytest.approx(R[name]["values"]["sd"] ** 2)


def test_table_names_variable_once_with_own_decimals():
    frame = pd.DataFrame({"a": [0.011, 0.035], "b": [100, 211], "g": list("xy"), "h": list("uv")})
    tables = run_summary({"file": "data.csv"}, frame).tables
    assert [row[2] for row in tables["numbers"].cells] == ["0.023", "155.50"]
    assert [row[0] for row in tables["counts"].cells] == ["G", "", "H", ""]


def test_mean_precision_follows_spread():
    frame = pd.DataFrame({"year": range(1935, 1955)})
    assert "the mean is 1944.5 and the median 1944.5" in collect_text(
        run_summary({"file": "data.csv"}, frame)
    )


def test_equal_values_have_no_spread_and_no_extra_decimals():
    dataset = {"file": "data.csv", "columns": {"fee": {"unit": "$"}}}
    frame = pd.DataFrame({"fee": [2.35] * 37})
    result = run_summary(dataset, frame)
    assert "every value is $2.35." in collect_text(result) and result.values["sd"] == 0
    plotted = run_spec({"dataset": dataset, "steps": {"p": {"kind": "plot", "x": "fee"}}}, frame)
    assert str(plotted["p"].values["mean"]) == "$2.35"


def test_groups_with_missing_values():
    result = run_summary("titanic", columns=["age", "sex"], by="embarked")
    assert sum(group["n"] for group in result.values["groups"].values()) == 885
    assert "for 885 passengers" in result.tables["counts"].caption
    assert "173 for age" in collect_text(result)
    costs = run_summary("insurance", columns="charges", by="smoker")
    assert costs.values["groups"]["yes"]["mean"] == pytest.approx(32050.2318)
    assert "$8,434 for “non-smoker” and $32,050 for “smoker”" in costs.text["interpretation"]


def test_ordinal_has_ordered_counts_and_median_but_no_mean():
    scale = {"type": "ordinal", "levels": ["low", "middling", "high", "top"]}
    frame = pd.DataFrame({"a": ["high", "low", "top", "high", "top"]})
    result = run_summary({"file": "data.csv", "columns": {"a": scale}}, frame)
    assert [row["count"] for row in result.tables["counts"].rows] == [1, 0, 2, 2]
    assert result.values["median"] == "high"
    assert "mean" not in result.values


def test_years_have_no_separator():
    mass, year = run_summary("penguins", columns=["body_mass_g", "year"]).tables["numbers"].cells
    assert (mass[2], year[2]) == ("4,201.75", "2008.03")


def test_one_value_has_no_spread():
    result = run_summary({"values": {"x": [4]}})
    assert result.values["sd"] is None
    assert result.text["interpretation"] == "For x, the only value is 4."


def test_statistics_option_selects_columns():
    table = run_summary("faithful", statistics=["median", "iqr"]).tables["numbers"]
    assert table.headings == ["Variable", "Median", "IQR"]
    assert table.rows[1]["iqr"] == 24
    with pytest.raises(UserError, match="needs a column of numbers"):
        run_summary("insurance", columns="sex", statistics="mean")
