"""Parsing and decoding of text files, and files long enough to span the parser's blocks."""

import numpy as np
import pandas as pd
import pytest
from courses import TemporaryCourse

from lecturekit.data.texts import BLOCK_SIZE, Texts
from lecturekit.errors import UserError

ROW_COUNT = 50_000
AMOUNTS = (np.arange(ROW_COUNT) * 7919 % 1_000_003 - 500_000) / 100
TIMES = pd.date_range("2023-12-30", periods=ROW_COUNT, freq="1001s")
POLISH = "miasto;x\nKraków;1\nŁódź;2\nKraków;3\n"


@pytest.fixture(scope="module")
def long_lines():
    """A title, a header and rows. The cell of every thousandth row spans two lines."""
    swap = str.maketrans(".,", ",.")
    rows = [
        f"S{index:06};{f'{amount:,.2f} €'.translate(swap) if index % 50 else 'NA'};{time};"
        + ('"two\r\nlines; ""quoted"""' if index % 1000 == 0 else f" note {index} ")
        for index, (amount, time) in enumerate(
            zip(AMOUNTS, TIMES.strftime("%d/%m/%Y %H:%M:%S"), strict=True)
        )
    ]
    return ["Payments", "", "id;amount;time;comment", *rows]


def test_long_untidy_file_has_exact_values(read, long_lines):
    frame = read(
        "\r\n".join([*long_lines, "Source: a;b;c;d;e"]), f"last_row: {ROW_COUNT + 53}"
    ).frame
    expected = np.where(np.arange(ROW_COUNT) % 50, AMOUNTS, np.nan)
    np.testing.assert_array_equal(frame["amount"], expected)
    assert (frame["time"] == TIMES).all()
    assert frame["id"].iloc[-1] == "S049999"
    assert frame["comment"].iloc[[49_000, -1]].tolist() == ['two lines; "quoted"', "note 49999"]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("S1;2", "Row 40044 has 2 cells"),
        ("S1;2;3;4;5", "Row 40044 has 5 cells"),
        ('S1;2;3;"open', "Row 40044 has a quotation mark"),
        ("S1;oops;01/01/2024;a", '"oops" in row 40044'),
    ],
)
def test_error_in_long_file_gives_physical_line(read, long_lines, row, message):
    # Three lines, 40,000 rows and 40 line breaks in cells precede it.
    with pytest.raises(UserError, match=message):
        read("\r\n".join([*long_lines[:40_003], row, *long_lines[40_003:]])).all_columns()


def test_invalid_cells_sorted_first_do_not_hide_a_numeric_column(read):
    cells = ["absent"] * 3000 + AMOUNTS.astype(str).tolist()
    with pytest.raises(UserError, match='"absent" in row 2, which is not a number'):
        read("x\n" + "\n".join(cells), "header_row: 1")["x"]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_line_numbers_count_blank_lines_and_rows_with_extra_cells(read, newline):
    rows = ["note,x", *["a,1"] * 300, "", f'"b{newline}c",2,,', "d,oops", "e,3"]
    dataset = read(newline.join(rows))
    assert dataset.frame["note"].tolist()[-3:] == ["b c", "d", "e"]
    assert dataset.column_errors["x"].location.line == 305


def test_quotes_after_spaces_still_quote(read):
    frame = read('x, note\n1, "a, b"\n2,"said, ""c"""\n3, ""\n', "share: true").frame
    assert frame["note"].dropna().tolist() == ["a, b", 'said, "c"']


def test_aligned_columns_are_separated_by_spaces(read):
    frame = read('  x   town\n 10   "La Paz"\n  2   Lima\n', "separator: space").frame
    assert frame.to_dict("list") == {"x": [10, 2], "town": ["La Paz", "Lima"]}


def test_repeated_headers_are_reported_once(read):
    dataset = read("x,y\n1,2\n" * 6)
    assert dataset.about.n == 6
    assert "Skipped rows 3, 5, 7 and 2 more, which repeat the header." in dataset.warnings[0]


def test_nul_character_is_rejected_with_its_line(read):
    with pytest.raises(UserError, match="row 3 has a NUL"):
        read("x,y\na,1\nb\0,2\n")


def test_patterns_keep_only_leading_zeros():
    texts = Texts(["10", "0.05", "", "$2,090", "007"] * (BLOCK_SIZE // 10))[1:]
    patterns, indices = texts.patterns
    assert patterns == ["0.01", "", "$1,011", "011", "11"]
    assert (indices == np.arange(len(texts)) % 5).all()


def test_assumed_encoding_is_reported_with_a_decoded_value(read):
    [warning] = read(POLISH.encode("cp1250")).warnings
    assert 'read as Windows-1252, which gives "£ódŸ"' in warning
    assert "`encoding:`" in warning


@pytest.mark.parametrize(
    ("encoding", "config"), [("cp1250", "encoding: cp1250"), ("utf-8", ""), ("utf-16", "")]
)
def test_unicode_or_declared_encoding_has_no_warning(read, encoding, config):
    dataset = read(POLISH.encode(encoding), config)
    assert (list(dataset["miasto"].levels), dataset.warnings) == (["Kraków", "Łódź"], [])


def test_undecodable_file_names_the_encoding_key(read):
    with pytest.raises(UserError, match=r"(?s)not UTF-8, UTF-16 or Windows-1252.*`encoding:`"):
        read("x,y\nšťastný,1\n".encode("cp1250"))


def test_decoded_value_of_private_column_is_in_no_result(tmp_path):
    course = TemporaryCourse(tmp_path)
    (tmp_path / "class.csv").write_bytes("name,x\nZqmärk Lee,1\nAnn Ray,2\n".encode("cp1252"))
    course.write("analyses/class.yml", "dataset: class.csv\nsteps: {look: {kind: overview}}\n")
    course.assert_success("run", "class", "--jobs", "1")
    files = course.read_files("build/results")
    # The cleaned copy of unshared data is for the lecturer alone.
    assert [name for name, content in files.items() if b"Zqm" in content] == [
        "class/data/class.csv"
    ]
