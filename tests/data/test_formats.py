import datetime
import sys

import numpy as np
import pandas as pd
import pytest

from lecturekit.errors import UserError

TABLE = [["id", 2020, "region", "day"]] + [
    [f"000{i}", 1.234 + i, region, datetime.date(2024, 3, i + 1)]
    for i, region in enumerate(["NA", "EU", "AS"])
]


@pytest.fixture
def read_workbook(read):
    openpyxl = pytest.importorskip("openpyxl")

    def read_workbook(sheets, config="", edit=lambda sheet: None):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        edit(sheet)
        book.save("d.xlsx")
        return read(config=config, name="d.xlsx")

    return read_workbook


def test_sheet_is_typed_like_csv(read_workbook):
    dataset = read_workbook({"Notes": [["About"], ["Week one"]], "Data": [["Survey"], [], *TABLE]})
    assert dataset.frame.iloc[0].tolist() == ["0000", 1.234, "NA", pd.Timestamp("2024-03-01")]
    assert list(dataset.columns)[1] == "2020"
    assert 'Read the sheet "Data"' in dataset.warnings[0]


def test_several_sheets_of_data_need_a_choice(read_workbook):
    sheets = {"A": TABLE, "B": TABLE + TABLE[1:]}
    with pytest.raises(UserError, match="`sheet: B`"):
        read_workbook(sheets)
    assert read_workbook(sheets, "sheet: b").about.n == 6
    with pytest.raises(UserError, match=r'd\.yml:2\n  The file has no sheet or table called "C"'):
        read_workbook(sheets, "sheet: C")


def test_errors_formulas_and_merged_cells(read_workbook):
    rows = [["group", "x"], ["a", 1], [None, "#DIV/0!"], ["b", "=1+1"], ["c", 4]]
    dataset = read_workbook({"S": rows}, edit=lambda sheet: sheet.merge_cells("A2:A3"))
    assert dataset.frame["group"].tolist() == ["a", "a", "b", "c"]
    assert dataset.frame["x"].fillna(0).tolist() == [1, 0, 0, 4]
    assert "1 empty cell" in dataset.warnings[0]
    assert '"#DIV/0!" as missing' in dataset.warnings[1]


def test_stored_fraction_is_not_called_a_percentage(read_workbook):
    assert read_workbook({"S": [["Score (%)"], [0.12], [0.5]]})["Score (%)"].unit.name == ""


@pytest.mark.parametrize("config", ["", "decimal: comma"])
@pytest.mark.parametrize(
    ("number_format", "values", "unit"),
    [
        ("0%", [7, 100, 0.5, 1.234], "%"),
        ("0.0%;[Red]-0.0%", [7, 100, 0.5, 1.234], "%"),
        ('0.00"%"', [0.07, 1, 0.005, 0.01234], ""),
        (r"0.00\%", [0.07, 1, 0.005, 0.01234], ""),
    ],
)
def test_percent_cell_is_read_as_displayed(read_workbook, number_format, values, unit, config):
    def apply_format(sheet):
        for (cell,) in sheet["C1:C40"]:
            cell.number_format = number_format

    rows = [[], [None, "n", "rate"], *([None, 2, x] for x in (0.07, 1, 0.005, 0.01234))]
    dataset = read_workbook({"Notes": [["About"]], "S": rows}, config, apply_format)
    assert (dataset.frame["rate"].tolist(), dataset["rate"].unit.name) == (values, unit)
    assert dataset.frame["n"].tolist() == [2] * 4


def test_decimal_setting_leaves_stored_numbers_alone(read_workbook):
    rows = [["x"], [1.234], ["2,5"]]
    assert read_workbook({"S": rows}, "decimal: comma").frame["x"].tolist() == [1.234, 2.5]


def test_stray_cell_names_its_sheet_and_row(read_workbook):
    with pytest.raises(UserError, match=r'd\.xlsx:4: sheet "S"'):
        read_workbook({"S": [[], ["x"], [1], ["oops"], [3], [4]]})


def test_parquet(read):
    pytest.importorskip("pyarrow")
    size = pd.Categorical(["S", "L", None], ["S", "L"], ordered=True)
    columns = {"size": size, "n": pd.array([1, None, 3]), "x": np.float32([0.1, 0.2, 0.3])}
    pd.DataFrame(columns | {"ok": [True, False, True]}).to_parquet("d.parquet")
    dataset = read(name="d.parquet")
    assert dataset.frame.iloc[0].tolist() == ["S", 1, 0.1, "TRUE"]
    assert (dataset["size"].type, list(dataset["size"].levels)) == ("ordinal", ["S", "L"])
    assert dataset.frame["n"].dtype == "float64"


@pytest.mark.parametrize("suffix", ["xlsx", "parquet", "dta", "sav", "rds"])
def test_damaged_file_is_a_clear_error(read, suffix):
    with pytest.raises(UserError, match=r"cannot be read as|formats"):
        read("x,y\n1,2\n", name=f"d.{suffix}")


def test_missing_reader_names_the_extra(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    with pytest.raises(UserError, match=r"lecturekit\[formats\]"):
        read("", name="d.sav")
