import pytest

from lecturekit.errors import UserError

ROWS = ["name,größe,fee £", "Zoë,1.5,10", "Ann,2.25,20", "Bob,3.5,35", "Cy,4.75,40"]
CLEAN = "\n".join(ROWS) + "\n"
EXPECTED = {"name": ["Zoë", "Ann", "Bob", "Cy"], "größe": [1.5, 2.25, 3.5, 4.75]}
EXPECTED["fee £"] = [10, 20, 35, 40]

UNTIDY = {
    "clean": CLEAN,
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "cp1252": CLEAN.encode("cp1252"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "double spaced": CLEAN.replace("\n", "\r\r\n"),
    "semicolons": CLEAN.replace(",", ";").replace(".", ","),
    "pipes": CLEAN.replace(",", " | "),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "title": "Class survey\n" + CLEAN,
    "title with a comma": "Class survey, autumn\n\n" + CLEAN,
    "padded title": "Class survey,,\n,,\n" + CLEAN,
    "details": "Year:,2024\nTutor:,Lee\n" + CLEAN,
    "blank rows": CLEAN.replace("Ann", ",,\n\nAnn") + ",,\n",
    "footer": CLEAN + "Collected in week one\n",
    "padded footer": CLEAN + ",,\nSource: the registry,,\n",
    "total": CLEAN + "Total,12,105\n",
    "mean": CLEAN + "\nMean,3,26.25\n",
    "unlabelled total": CLEAN + ",12,105\n",
    "trailing commas": ROWS[0] + "\n" + ",\n".join(ROWS[1:]) + ",\n",
    "padding": CLEAN.replace("\n", "," * 5000 + "\n"),
    "spaces": CLEAN.replace(",", " ,\u00a0"),
    "index": "\n".join(f"{i - 1 if i else ''},{row}" for i, row in enumerate(ROWS)),
    "row names": "\n".join(f"{i}," * bool(i) + row for i, row in enumerate(ROWS)),
    "repeated header": CLEAN.replace("Bob", ROWS[0] + "\nBob"),
    "units row": CLEAN.replace("Zoë", ",(cm),£\nZoë"),
    "qualtrics": CLEAN.replace("Zoë", 'Who?,Tall?,Paid?\n"{""ImportId"":""1""}",a,b\nZoë'),
}


@pytest.mark.parametrize("kind", UNTIDY)
def test_untidy_file_equals_clean_file(read, kind):
    assert read(UNTIDY[kind]).frame.to_dict("list") == EXPECTED


def test_skipped_rows_are_reported(read):
    warnings = " ".join(read("Class survey\n" + CLEAN + "\nSource: the registry\n").warnings)
    assert 'row 1, above the column names: "Class survey"' in warnings
    assert 'row 8, below the data: "Source: the registry"' in warnings


def test_row_of_units_gives_the_units(read):
    assert read(UNTIDY["units row"])["größe"].unit.name == "cm"


@pytest.mark.parametrize("last", ["Di,,", "Average,5,1", "#5,1,2", ",1,2"])
def test_unusual_last_row_of_data_is_kept(read, last):
    assert read(f"{CLEAN}{last}\n").about.n == 5


def test_config_sets_table_bounds(read):
    config = "header_row: 2\nlast_row: 5\nskip_rows: 4"
    assert read("a,b,c\n" + CLEAN, config).frame["name"].tolist() == ["Zoë", "Bob"]
    assert read(CLEAN + "Total,12,105\n", "last_row: 6").about.n == 5


@pytest.mark.parametrize("row", ["Ann,2", "Ann,2,3,4", 'Ann,"2,3'])
def test_ragged_row_is_rejected_with_its_line(read, row):
    with pytest.raises(UserError, match=r"d\.csv:3\n  Row 3 has"):
        read(CLEAN.replace(ROWS[2], row))


def test_long_last_row_is_not_taken_for_a_footer(read):
    with pytest.raises(UserError, match="Row 6 has 4 cells"):
        read(CLEAN + "Di,1,2,3\n")


def test_line_numbers_count_breaks_within_cells(read):
    dataset = read('note,x\n"two\nlines",1\na,2\nb,oops\nc,4\n')
    assert dataset.column_errors["x"].location.line == 5


def test_apostrophes_and_hashes_are_literal(read):
    frame = read("x,n\n#5,1\n'90s,2\nkids',3\n5\" nail,4\n").frame
    assert frame["x"].tolist() == ["#5", "'90s", "kids'", '5" nail']


@pytest.mark.parametrize("text", ["score\n1.5\n2\n", "score\n1,5\n2\n", "Marks\n\nscore\n1.5\n2\n"])
def test_single_column_file(read, text):
    assert read(text).frame.to_dict("list") == {"score": [1.5, 2]}


def test_column_names_are_unrestricted(read):
    names = ["Sale Price", "Sepal.Length", "2020", "class", "C", "NA"]
    assert list(read(",".join(names) + "\n1,2,3,4,5,6\n2,3,4,5,6,7\n").columns) == names
    assert list(read("country,2020,2021\nPeru,1,2\nChad,3,4\n").columns)[1:] == ["2020", "2021"]


def test_file_without_a_header_does_not_lose_its_first_row(read):
    text = "a,1.5\nb,2\nc,3\n"
    with pytest.raises(UserError, match="header_row: 0"):
        read(text)
    assert read(text, "header_row: 0").frame["column_2"].tolist() == [1.5, 2, 3]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("x,y,x\n1,2,3\n", 'Columns 1 and 3 have the same name, "x"'),
        ("", "empty"),
        ("x,y\n", "no rows"),
        (b"PK\x03\x04\0\0\0\x08\0abc", "not text"),
    ],
)
def test_unusable_files_are_rejected(read, content, message):
    with pytest.raises(UserError, match=message):
        read(content)


def test_config_sets_encoding_and_separator(read):
    content = "город n\nОмск 1\nУфа 2\n".encode("cp1251")
    assert read(content, "encoding: cp1251\nseparator: space").frame["город"][1] == "Уфа"
    with pytest.raises(UserError, match=r'd\.yml:2\n  There is no text encoding "klingon"'):
        read(content, "encoding: klingon")


def test_long_file_keeps_every_row_in_order(read):
    text = "i,x\n" + "".join(f"{i},{i % 7}.5\n" for i in range(25_001)) + "Source: none\n"
    assert read(text).frame["i"].tolist() == list(range(25_001))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("cell", ["°C", "±1", "½", "€ and £", "“a”–b"])
def test_symbols_survive_each_encoding(read, encoding, cell):
    assert read(f"x\n{cell}\n".encode(encoding)).frame["x"][0] == cell
