"""Which columns count as identifiers or free text."""

import string

import pandas as pd
import pytest

from lecturekit.data.privacy.pseudonyms import pseudonymize
from lecturekit.errors import UserError


def make_names(count, template="Pupil{}x"):
    letters = string.ascii_lowercase
    return [
        template.format("".join(letters[index // 26**power % 26] for power in range(3)))
        for index in range(count)
    ]


def repeat_each(values, count):
    return [value for value in values for _ in range(count)]


@pytest.fixture
def load_column(read):
    def load_column(header, values, config=""):
        indices = range(len(values))
        frame = pd.DataFrame({header: values, "y": [index * 7 % 11 + 0.5 for index in indices]})
        frame["occasion"] = frame.groupby(header).cumcount()
        return read(frame.to_csv(index=False), f"header_row: 1\n{config}")

    return load_column


COMMENTS = [f"marked remark {name} about the lecture" for name in make_names(3)]
SENSITIVE = {
    "two names": ("Name", make_names(2)),
    "four names, placeholder header": ("V1", make_names(4)),
    "six names": ("Kenning", make_names(6)),
    "eighteen names": ("a", make_names(18)),
    "5,000 names": ("a", make_names(5000)),
    "three repeated names": ("Nachname", repeat_each(make_names(3), 20)),
    "Chinese header": ("姓名", repeat_each(make_names(3), 5)),
    "Korean header": ("이름", repeat_each(make_names(3), 5)),
    "long format": ("a", repeat_each(make_names(6), 3)),
    "long format, many occasions": ("a", repeat_each(make_names(6), 12)),
    "long format, large": ("a", repeat_each(make_names(50), 100)),
    "long format, unbalanced": ("a", make_names(18) + make_names(11) + make_names(5) * 2),
    "full names": ("a", repeat_each(make_names(4, "Given Family{}"), 10)),
    "given names": ("group", ["Anna", "Ben", "Chloe"] * 10),
    "e-mail addresses": ("group", repeat_each(make_names(2, "{}@example.invalid"), 10)),
    "student codes": ("a", repeat_each([f"s2027{index:03}" for index in range(3)], 10)),
    "student numbers": ("Student no.", [411, 873, 529, 640]),
    "student numbers, no header": ("a", [20270011, 20261873, 20250529, 20270641] * 3),
    "leading zeros": ("a", [f"00{index}731" for index in range(4)]),
    "comments, mostly none": ("Q7", ["none"] * 500 + COMMENTS),
    "one comment": ("Q7", ["none"] * 17 + COMMENTS[:1]),
    "one-word comments": ("Q7", ["N/A"] * 9 + ["none"] * 12 + make_names(2)),
    "comments in another language": ("Q7", ["ei mitään"] * 15 + COMMENTS),
    "repeated comments": ("Q7", ["none"] * 60 + COMMENTS * 10),
    "one comment, long format": ("Q7", ["none"] * 60 + COMMENTS[:1] * 6),
    "few comments, long format": ("Q7", COMMENTS * 3),
    "comment header": ("Any comments?", make_names(3) * 6),
    "plural person header": ("Lab partners", make_names(5)),
    "passive header": ("Graded by", make_names(3) * 2),
    "header with an aside": ("Student (last, first)", make_names(3)),
    "name before a group noun": ("Student name in class", make_names(18)),
    "name or group": ("Name / group", make_names(18)),
    "three full names": ("Kenning", make_names(3, "Family{}, Given")),
    "comments on a group noun": ("Feedback on module", COMMENTS),
    "sentences under a group noun": ("Assessment", COMMENTS),
    "IP addresses": ("a", ["192.0.2.1", "192.0.2.7"] * 3),
    "id number": ("Student ID number", [411, 873, 529, 640]),
    "dates of birth": ("Date of birth", ["2005-01-03", "2004-07-09", "2006-11-21"]),
    "written-in answer": ("gender", ["female", "male"] * 9 + COMMENTS[:1]),
}
PUBLIC = {
    "species": ("species", ["Adelie", "Gentoo", "Chinstrap"] * 2),
    "species name": ("Species name", make_names(12)),
    "one row for each region": ("region", make_names(9)),
    "one row for each country": ("Country", make_names(40)),
    "one row for each of a few groups": ("tribe", ["Oak", "Ash", "Elm", "Yew"]),
    "plural group header": ("Countries", make_names(9)),
    "qualified group header": ("Country of birth", make_names(9)),
    "group header with an aside": ("Region (NUTS 2)", make_names(9)),
    "name of a group": ("Name of the school", make_names(9)),
    "countries, any header": ("Name", ["France", "Spain", "Chad", "Peru", "Fiji", "Italy"]),
    "cities with given names": ("city", ["San Jose", "Santa Clara", "St. Paul"] * 5),
    "assessments in long format": ("Test name", make_names(6) * 18),
    "survey items": ("Question", COMMENTS),
    "kinds of patient": ("Patient", ["inpatient", "outpatient"] * 3),
    "habit about e-mail": ("Email frequency", ["daily", "hourly", "seldom"] * 6),
    "count of people": ("Students", [23, 45, 67]),
    "length of a name": ("Name length", [11, 14, 9, 12]),
    "weekdays": ("a", ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]),
    "letters": ("a", list("ABCDEFGH")),
    "treatment arms": ("a", ["Low Dose", "High Dose", "Placebo Control", "Usual Care"] * 3),
    "block design": ("treatment", repeat_each(make_names(8), 4)),
    "uneven categories": ("a", make_names(7) + make_names(4) * 3 + make_names(2) * 5),
    "long labels": ("a", ["watched the video before the class", "read the book after it"] * 9),
    "none as a level": ("exercise", ["none"] * 9 + ["some"] * 5 + ["lots"] * 4),
    "rating scale": ("feedback", ["Agree", "Disagree", "Neither agree nor disagree", "Agree"]),
    "declined answer": ("a", ["red", "teal"] * 5 + ["I prefer not to say"]),
    "yes or no": ("student", ["yes", "no"] * 3),
    "school subjects": ("Subject", ["maths", "art", "music", "latin"] * 8),
    "group codes": ("class_id", [101, 102, 103] * 6),
    "prices": ("price", [1520001, 1030003, 4200007]),
    "round amounts": ("a", [152000, 103000, 420000]),
    "count about a name": ("Letters in your name", [11, 14, 9, 12]),
    "rating of a person": ("tutor", [1, 2, 3, 4, 5] * 3),
}


@pytest.mark.parametrize("case", SENSITIVE)
def test_sensitive_column_becomes_masked_text(load_column, case):
    header, values = SENSITIVE[case]
    dataset = load_column(header, values)
    variable = dataset[header]
    assert (variable.type, variable.levels, variable.masked) == ("text", {}, True)
    assert dataset.frame[header].iloc[-1] == str(values[-1])
    assert any("`type: text`" in warning for warning in dataset.warnings)


@pytest.mark.parametrize("case", PUBLIC)
def test_public_column_is_not_sensitive(load_column, case):
    header, values = PUBLIC[case]
    assert not load_column(header, values)[header].sensitive


@pytest.mark.parametrize(
    ("other_header", "config", "is_masked"),
    [
        ("Exam score", "", True),
        ("Student no.", "", True),
        ("y", "row: student", True),
        ("Mean exam score", "", False),
        ("y", "", False),
    ],
)
def test_few_unknown_words_are_masked_if_rows_are_people(read, other_header, config, is_masked):
    rows = [f"{name},{60 + index}\n" for index, name in enumerate(make_names(4))]
    dataset = read(f"Kenning,{other_header}\n" + "".join(rows), config)
    assert dataset["Kenning"].masked == is_masked
    assert any('"Kenning"' in warning for warning in dataset.warnings)


def test_repeated_comment_among_blanks_is_masked(read):
    assert read("y,Q7\n" + f"1,{COMMENTS[0]}\n2,\n3,\n" * 4)["Q7"].masked


def test_frequency_table_keeps_its_groups(read):
    dataset = read("a,count\n" + "".join(f"{name},12\n" for name in make_names(8)))
    assert len(dataset["a"].levels) == 8


@pytest.mark.parametrize("setting", ["type: category", f"levels: {make_names(6)}"])
def test_declaration_overrides_inference(load_column, setting):
    variable = load_column("name", make_names(6), f"columns: {{name: {{{setting}}}}}")["name"]
    assert (sorted(variable.levels), variable.sensitive) == (make_names(6), False)


def test_alias_of_the_id_column_is_masked(read):
    rows = [f"{index},{name}\n" for index, name in enumerate(make_names(3))] * 4
    assert read("key,alias\n" + "".join(rows), "id: key")["alias"].masked


def test_stored_factor_is_no_declaration(read, tmp_path):
    pd.DataFrame({"a": pd.Categorical(make_names(18)), "y": 1.5}).to_parquet(tmp_path / "d.parquet")
    assert read(name="d.parquet")["a"].masked


def test_derived_column_is_masked_only_if_it_copies_values(load_column):
    config = """derive:
      copy: name
      top: ifelse(y > 10, name, "other")
      is_first: name == "Pupilaaax"
      side: ifelse(name == "Pupilaaax", "left", "right")
    """
    columns = load_column("name", make_names(6), config).columns
    assert [name for name in columns if columns[name].masked] == ["name", "copy", "top"]


def test_shared_column_keeps_its_type(load_column):
    variable = load_column("name", make_names(6), "share: true")["name"]
    assert (variable.type, variable.sensitive, variable.masked) == ("category", True, False)


def test_column_share_needs_a_shared_data_set(load_column):
    config = "columns: {name: {share: true}}"
    assert load_column("name", make_names(6), config)["name"].masked
    assert not load_column("name", make_names(6), f"share: true\n{config}")["name"].sensitive
    with pytest.raises(UserError, match="type: text"):
        load_column("name", make_names(6), "columns: {name: {share: false}}")


def test_masked_column_keeps_no_level(read):
    dataset = read("name,x\nZelda,1\nYusuf,2\nXenia,4\n")
    assert dataset["name"].masked
    assert "Zelda" not in repr(dataset["name"])


def test_pseudonyms_keep_order():
    values = pd.Series(["b", None, "B", "10", "9", "é", "b", *make_names(5)], dtype="str")
    actual = pseudonymize(values)
    assert list(actual.sort_values(kind="stable").index) == list(
        values.sort_values(kind="stable").index
    )


def test_elevation_is_not_identifier(read):
    assert read("elev,x\n1200,1\n340,2\n2875,4\n")["elev"].type == "number"
