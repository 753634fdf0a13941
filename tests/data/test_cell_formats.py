import zipfile

import pandas as pd
import pytest
from workbook_writers import WRITERS


@pytest.fixture(params=WRITERS)
def read_cells(read, request):
    """Write `values` in `number_format` to each kind of workbook, and return them with the unit."""

    def read_cells(values, number_format, is_1904=False, config=""):
        name = f"d.{request.param}"
        WRITERS[request.param](name, values, number_format, is_1904)
        dataset = read(config=f"sheet: S\n{config}", name=name)
        return dataset.frame["x"].tolist(), dataset["x"].unit.name

    return read_cells


@pytest.mark.parametrize("number_format", ["0%", "0.0%;[Red]-0.0%"])
def test_percent_cell_is_percentage(read_cells, number_format):
    assert read_cells([0.12, -0.07, 1, 0.005], number_format) == ([12, -7, 100, 0.5], "%")


def test_xls_with_embedded_archive_is_read_as_xls(read):
    WRITERS["xls"]("d.xls", [0.12, 0.5], "0%", False)
    with zipfile.ZipFile("d.xls", "a") as archive:
        archive.writestr("theme/theme1.xml", "<theme/>")
    assert read(config="sheet: S", name="d.xls").frame["x"].tolist() == [12, 50]


def test_literal_percent_sign_does_not_scale(read_cells):
    assert read_cells([12, 0.5], '0.0"%"') == ([12, 0.5], "")


@pytest.mark.parametrize("is_1904", [False, True])
@pytest.mark.parametrize("number_format", ["h:mm", "[h]:mm:ss", "mm:ss"])
def test_time_cell_is_seconds(read_cells, number_format, is_1904):
    expected = [21_600, 86_400, 129_600, -21_600, 0]
    assert read_cells([0.25, 1, 1.5, -0.25, 0], number_format, is_1904) == (expected, "seconds")


def test_time_cell_declared_category_is_clock_time(read_cells):
    config = "columns: {x: {type: category}}"
    assert read_cells([0.375, 0.5], "h:mm", config=config)[0] == ["09:00:00", "12:00:00"]


@pytest.mark.parametrize(("is_1904", "serial"), [(False, 45352), (True, 43890)])
@pytest.mark.parametrize("number_format", ["mmm-yy", "dd/mm/yyyy hh:mm"])
def test_date_cell_is_date(read_cells, number_format, is_1904, serial):
    expected = [pd.Timestamp("2024-03-01"), pd.Timestamp("2024-03-02 12:00")]
    assert read_cells([serial, serial + 1.5], number_format, is_1904)[0] == expected
