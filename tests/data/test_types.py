import pandas as pd
import pytest

from lecturekit.errors import UserError
from lecturekit.expressions.columns import bind_expression


@pytest.mark.parametrize(
    ("cells", "separator", "expected"),
    [
        (["3,25", "4"], ";", [3.25, 4]),
        (["3,25", "1.234,5"], ",", [3.25, 1234.5]),
        (["3,600", "1,800"], ";", [3.6, 1.8]),
        (["3.600", "1.800"], ",", [3.6, 1.8]),
        (["12.500", "950"], ";", [12500, 950]),
        (["12,500", "950"], ",", [12500, 950]),
        (["1,234,567", "3,333"], ",", [1234567, 3333]),
        (["1 234,5", "1'000"], ";", [1234.5, 1000]),
        (["1,23,456", "12"], ",", [123456, 12]),
        (["$3,333", "($12)", "-$5", "$-6"], ",", [3333, -12, -5, -6]),
        (["3,25 €", "−4 €"], ";", [3.25, -4]),
        (["3.25%", "0", "40 %"], ",", [3.25, 0, 40]),
        (["１２３", "－４．５", "１，２５０．５"], ",", [123, -4.5, 1250.5]),
        (["1.234,50-", "20-", "7,25"], ";", [-1234.5, -20, 7.25]),
        (["15-", "23", "140-", "3-", "0"], ",", [-15, 23, -140, -3, 0]),
        (["1e-3", "+2", ".5", "3."], ",", [0.001, 2, 0.5, 3]),
        (["1", "NA", ".", "#DIV/0!", "n/a", ""], ",", [1, None, None, None, None, None]),
    ],
)
def test_number_formats(column, cells, separator, expected):
    assert column(cells, separator=separator) == expected


@pytest.mark.parametrize(
    ("cells", "separator", "point", "comma"),
    [
        (["3.330", "4.125"], ";", [3.33, 4.125], [3330, 4125]),
        (["3,333", "4,125"], ",", [3333, 4125], [3.333, 4.125]),
        (["3.330", "950"], ",", [3.33, 950], [3330, 950]),
    ],
)
def test_ambiguous_mark_requires_config(column, cells, separator, point, comma):
    with pytest.raises(UserError, match=r"(?s)in row 2, which could mean.*`decimal: point`"):
        column(cells, separator=separator)
    assert column(cells, "decimal: point", separator) == point
    assert column(cells, "columns: {x: {decimal: ','}}", separator) == comma


def test_ambiguous_mark_follows_other_columns(read):
    assert read("x;y\n3.330;1,5\n4.125;2\n").frame["x"].tolist() == [3330, 4125]
    assert read("x;y\n3,330;1.5\n4,125;2\n").frame["x"].tolist() == [3330, 4125]


@pytest.mark.parametrize("invalid", ["absent", "1,5", "Inf", "1e999", "None", "<5", "1.2.3", "1_0"])
def test_invalid_cell_is_reported_with_its_row(column, invalid):
    with pytest.raises(UserError, match=rf'd\.csv:4\n  Column "x" has "{invalid}" in row 4'):
        column(["1.5", "2.5", invalid, "4"])


@pytest.mark.parametrize("cells", [["$1", "€2", "$3"], ["12%", "0.5", "3%"]])
def test_mixed_units_are_rejected(column, cells):
    with pytest.raises(UserError, match="in row 3, but other cells are in"):
        column(cells)


def test_invalid_column_fails_only_when_used(read):
    dataset = read("x,y\n1,1\n2,oops\n3,3\n", "derive: {z: y * 2}")
    assert list(dataset.frame) == ["x"]
    assert "y" in dataset
    assert '"oops" in row 3' in dataset.warnings[0]
    uses = [lambda: dataset["y"], lambda: dataset["z"], dataset.all_columns]
    for use in [*uses, lambda: bind_expression("x > $r", dataset.columns, {"r": "y"})]:
        with pytest.raises(UserError, match='"oops" in row 3'):
            use()


def test_column_may_be_empty(column):
    assert column(["", "NA"], "decimal: comma") == [None, None]


def test_config_names_missing_values(column):
    cells = ["1.5", "-99.0", "absent", "NA"]
    assert column(cells, "missing: [-99, absent]") == [1.5, None, None, None]


@pytest.mark.parametrize(
    "cells",
    [
        ["NA", "EU", "AS"],
        ["None", "Some"],
        ["NA", "None", "null", "n/a"],
        ["0003", "0012"],
        ["yes", "no"],
        ["T", "F"],
        ["12345678901234567891", "12345678901234567892"],
    ],
)
def test_categories_stay_as_typed(column, cells):
    assert column(cells) == cells


def test_na_among_categories_is_reported(read):
    text = "sex,n\nmale,1\nNA,2\nfemale,3\nNA,4\n"
    dataset = read(text)
    assert list(dataset["sex"].levels) == ["female", "male"]
    assert 'read "NA" as missing (2 cells)' in dataset.warnings[0]
    assert list(read(text, "missing: []")["sex"].levels) == ["female", "male", "NA"]


def test_spellings_of_one_level_are_merged_and_reported(read):
    dataset = read("x,gene\nnorth ,Aa\nNorth,aa\nnorth,AA\nsouth,Aa\n")
    assert dataset.frame["x"].tolist() == ["north", "north", "north", "south"]
    assert '"north" and "North"' in dataset.warnings[0]
    assert list(dataset["gene"].levels) == ["aa", "Aa", "AA"]


def test_levels_are_alphabetical_and_codes_in_numeric_order(read):
    dataset = read("x,y\n10,b\n2.0,C\n1,a\n-1,É\n", "columns: {x: {type: category}}")
    assert list(dataset["x"].levels) == ["-1", "1", "2", "10"]
    assert list(dataset["y"].levels) == ["a", "b", "C", "É"]


def test_levels_order_label_and_merge(read):
    dataset = read(
        "x,n\nm,1\nf,2\nman,3\n", "columns: {x: {levels: {m: male, f: female, man: male}}}"
    )
    assert dataset["x"].levels == {"m": "male", "f": "female"}
    assert dataset.frame["x"].cat.codes.tolist() == [0, 1, 0]


def test_value_outside_the_levels_is_an_error(column):
    with pytest.raises(UserError, match=r'(?s)"hihg" in row 3.*Did you mean "high"'):
        column(["low", "hihg"], "columns: {x: {levels: [low, high]}}")


def test_ordinals_take_a_known_order_or_ask_for_one(read):
    config = "columns: {x: {type: ordinal}}"
    values = read("x,n\nAgree,1\nStrongly disagree,2\nNeutral,3\n", config).frame["x"]
    assert values.cat.ordered
    assert values.cat.codes.tolist() == [3, 0, 2]
    with pytest.raises(UserError, match=r"d\.yml:2\n.*order of"):
        read("x,n\ntin,1\ngold,2\n", config)["x"]


@pytest.mark.parametrize(
    "cell",
    [
        "2024-03-15",
        "15/03/2024",
        "3/15/24",
        "15.3.2024",
        "15-Mar-24",
        "March 15, 2024",
        "2024/3/15",
        "２０２４／３／１５",
    ],
)
def test_dates(column, cell):
    assert column([cell, "NA", cell]) == [
        pd.Timestamp("2024-03-15"),
        None,
        pd.Timestamp("2024-03-15"),
    ]


def test_times_and_day_counts(column):
    assert column(["3/15/2024 1:05 PM"] * 2)[0] == pd.Timestamp("2024-03-15 13:05")
    assert column(["45352.5"], "columns: {x: {type: date}}") == [pd.Timestamp("2024-03-01 12:00")]


def test_ambiguous_date_asks_for_the_order(column):
    cells = ["01/03/2024", "02/03/2024"]
    with pytest.raises(UserError, match="date_order: dmy"):
        column(cells)
    assert column(cells, "date_order: dmy")[0] == pd.Timestamp("2024-03-01")
    assert column(cells, "date_order: mdy")[0] == pd.Timestamp("2024-01-03")
    with pytest.raises(UserError, match='"31/02/2024" in row 4, which is not a date'):
        column([*cells, "31/02/2024"])


def test_units_come_from_headers_and_cells(read):
    dataset = read(
        "Height (cm),Sleep [hrs],Rating (1-5),fee,year\n170,1,3,$5,1972\n160,7,4,$6,1999\n"
    )
    assert [(v.label, v.unit.name) for v in dataset.columns.values()] == [
        ("Height", "cm"),
        ("Sleep", "hours"),
        ("Rating (1-5)", ""),
        ("fee", "$"),
        ("year", ""),
    ]
    assert str(dataset["Sleep [hrs]"].format_amount(1)) == "1 hour"
    assert str(dataset["year"].format_amount(1972)) == "1972"


def test_free_text_is_not_a_category(read):
    assert read("x\n" + "".join(f"remark {i}\n" for i in range(30)))["x"].type == "text"


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("", None),
        ("NA", None),
        ("-", None),
        ("1e3", 1000),
        ("0.1234567890123456789", 0.1234567890123456789),
    ],
)
def test_long_column_parses_as_short_one(column, cell, value):
    for index in (0, 300, 600):
        cells, expected = ["1.5"] * 600, [1.5] * 600
        cells.insert(index, cell)
        expected.insert(index, value)
        assert column(cells) == expected


@pytest.mark.parametrize("invalid", ["1.2.3", "1e999", "1-2", "1\n2", "e"])
def test_invalid_cell_in_a_long_column_is_found(column, invalid):
    with pytest.raises(UserError, match="in row 502"):
        column(["1.5"] * 500 + [invalid, "2"])


@pytest.mark.parametrize(
    "scale",
    [
        ["1 - Not at all", "2", "3", "4 - Very"],
        ["under 18", "18-24", "25-64", "65+"],
        ["0", "1", "2+"],
    ],
)
def test_numbered_scales_and_bands_have_their_order(read, scale):
    text = "x,n\n" + "".join(f"{level},1\n" for level in reversed(scale))
    assert list(read(text, "columns: {x: {type: ordinal}}")["x"].levels) == scale


def test_scale_with_worded_ends_is_not_a_column_of_numbers(read):
    assert read("x,n\n1 - Poor,1\n2,1\n3,1\n4,1\n5 - Good,1\n")["x"].type == "ordinal"


@pytest.mark.parametrize(
    "cells",
    [["1", "2-", "3", "4-"], ["20", "65-", "30"], ["1985", "1990-", "2001-", "1970"]],
    ids=["grades", "band", "periods"],
)
def test_ambiguous_trailing_minus_is_rejected(column, cells):
    with pytest.raises(UserError, match=r"(?s)in row 3, which is not a number.*minus sign first"):
        column(cells)


@pytest.mark.parametrize("cells", [["20-", "30-", "40-"], ["12.-", "15.-"], ["10²", "10³"]])
def test_bands_prices_and_powers_are_not_misread_as_numbers(column, cells):
    assert column(cells) == cells


def test_missing_code_is_compared_by_value(column):
    assert column(["99,000", "99", "1,250,000"], "missing: [99]") == [99_000, None, 1_250_000]
    assert column(["-99.000", "−99", "0.125"], "missing: [-99]") == [None, None, 0.125]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("2024-02-29T23:59:58.25Z", "2024-02-29 23:59:58.25"),
        ("12/31/1969 12:05 am", "1969-12-31 00:05"),
        ("Mon, 1st Sept 69 12:30 PM", "1969-09-01 12:30"),
        ("31.1.68 7:00:01.1234567", "2068-01-31 07:00:01.123456"),
    ],
)
def test_dates_of_mixed_forms(column, cell, expected):
    assert column([cell, "2000-01-02"]) == [pd.Timestamp(expected), pd.Timestamp("2000-01-02")]


@pytest.mark.parametrize("cell", ["1900-02-29", "2024-13-01", "2024-01-00", "2024-01-01 24:30"])
def test_impossible_date_is_rejected(column, cell):
    with pytest.raises(UserError, match="in row 3, which is not a date"):
        column(["2000-02-29", cell, "2024-12-31"])


@pytest.mark.parametrize("zone", ["GMT", "GMT+1", "EST", "CEST", "UTC-05:00"])
def test_timestamp_with_zone_is_local_time(column, zone):
    assert str(column([f"2026/03/01 1:11:12 PM {zone}"])[0]) == "2026-03-01 13:11:12"
