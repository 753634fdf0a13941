import csv

import pytest
from assessments import SPEC, read_key, write_assessment
from openpyxl import Workbook

import lecturekit
from lecturekit.assessment.key import StoredKey, build_key_files
from lecturekit.results.questions import Choice, ChoiceQuestion, KeyEntry, Mark, NumberQuestion

SLOPE = KeyEntry("slope", "1", 2, NumberQuestion(-3.25, 2, "kg", ((3.25, Mark(0.5, "Sign.")),)))
DECISION = KeyEntry(
    "decision", "2", 1, ChoiceQuestion((Choice("No", Mark()), Choice("Yes", Mark(1))), False)
)
ESSAY = KeyEntry("essay", "3", 3, None)
FORM = "build/grades/test/manual-marks.csv"


def write_key(course, entries=(SLOPE, DECISION), **other_variants):
    variants = {"007": list(entries), "Zoë": list(entries)} | other_variants
    for name, content in build_key_files(StoredKey(variants=variants)).items():
        course.write(f"build/assessments/test/{name}", content.decode())


def grade_text(course, text, *options):
    course.write("responses.csv", text)
    return course.assert_success("grade", "test", "responses.csv", *options)


def read_report(course, file, name="test"):
    text = course.read(f"build/grades/{name}/{file}.csv").removeprefix("\ufeff")
    return list(csv.DictReader(text.splitlines()))


def read_column(course, file, column):
    return [row[column] for row in read_report(course, file)]


@pytest.mark.parametrize(
    "text",
    [
        "variant,slope,decision\n007,-3.25,b\nZoë,3.25,\n",
        "Homework 1\n\nID;exr-slope;Q2\n7;−3,25 kg;Yes\nZOË;3,25;\n",
        "id\t1\t2\n007\t-3.25\t(B)\t\nZoë\t3.25\t\t\n",
        'Question 2: Is it?,Q1,id\nb,"-3,25",007\n,3.25,Zoë\n',
        "variant,question,response\n007,1,-3.25\nZoë,slope,3.25\n007,Q2,b\nZoë,exr-decision,\n",
    ],
)
def test_file_shapes_give_same_marks(course, text):
    write_key(course)
    assert "Mean of 2 complete totals: 2 out of 3." in grade_text(course, text)
    assert read_column(course, "marks", "total") == ["3", "1"]
    assert read_column(course, "feedback", "status") == ["correct", "correct", "partial", "blank"]
    assert read_column(course, "feedback", "feedback") == ["", "", "Sign.", ""]
    assert read_report(course, "problems") == []
    summary = read_report(course, "questions")[0]
    assert (summary["mean_mark"], summary["commonest_mistake"]) == ("1.5", "Sign.")


def test_workbook_number_is_not_ambiguous(course):
    write_key(course, [KeyEntry("count", "1", 1, NumberQuestion(1234, 0))])
    book = Workbook()
    for row in [["Quiz"], ["Student", 1], [7, 1.234], ["Zoë", "1,234"]]:
        book.active.append(row)
    book.save(course.root / "responses.xlsx")
    course.assert_success("grade", "test", "responses.xlsx", "--id", "student")
    assert read_column(course, "marks", "total") == ["0", "1"]


@pytest.mark.parametrize(
    ("rows", "subtotal", "expected"),
    [
        ("007,dunno,b", "1", 'csv:2: id "007", question "slope", response "dunno": This is not'),
        ("007,-3.25 g,b", "1", 'This has "g" beside the number, but the key has "kg".'),
        ("007,-3.25,b\n7,1,a", "0", "The id is repeated, in lines 2 and 3."),
        ("007,-3,25,b", "0", "The row has 4 cells, but the header has 3."),
        ("007,-3.25", "2", "The row has 2 cells, but the header has 3."),
        ("008,-3.25,b", "", 'csv:2: id "008": No variant has the id "008"'),
        ("", "", 'responses.csv: id "007": This student has no row.'),
    ],
)
def test_problem_is_listed_and_leaves_total_empty(course, rows, subtotal, expected):
    write_key(course)
    assert expected in grade_text(course, f"id,slope,decision\n{rows}\nZoë,-3.25,b\n")
    assert read_column(course, "marks", "total") == ["", "3"]
    assert read_column(course, "marks", "subtotal") == [subtotal, "3"]


def test_misnamed_column_is_not_blank(course):
    write_key(course)
    output = grade_text(course, "id,slop,decision\n007,-3.25,b\nZoë,1,a\n")
    assert 'responses.csv:1: The column "slop" is unknown' in output
    assert read_column(course, "marks", "slope") == ["", ""]
    assert read_column(course, "problems", "line") == ["1", "2", "3"]


def test_pooled_questions_follow_each_variant(course):
    write_key(course, [SLOPE], other=[KeyEntry("mean", "1", 2, NumberQuestion(5, 0))])
    grade_text(course, "id,Q1\n007,-3.25\nZoë,5\nother,5\n")
    assert read_column(course, "marks", "total") == ["2", "0", "2"]
    grade_text(course, "id,slope,mean\n007,-3.25,\nZoë,-3.25,5\nother,,5\n")
    assert read_column(course, "marks", "total") == ["2", "2", "2"]
    assert read_column(course, "problems", "variant") == ["Zoë"]


def test_manual_marks_complete_totals_and_survive(course):
    write_key(course, [SLOPE, DECISION, ESSAY])
    responses = "id,1,2,3\n007,about three,b,Because\nZoë,-3.25,b,\n"
    grade_text(course, responses)
    assert read_column(course, "marks", "status") == ["2 not marked", "1 not marked"]
    lines = course.read(FORM).splitlines()
    entries = ["mark,feedback", "1,Use digits.", '"2,5",', "0,"]
    form = "".join(f"{a.rsplit(',', 2)[0]},{b}\n" for a, b in zip(lines, entries, strict=True))
    course.write(FORM, form)
    assert f"Add --marks {FORM}" in course.assert_failure("grade", "test", "responses.csv")
    for _ in range(2):
        grade_text(course, responses, "--marks", FORM)
        assert read_column(course, "marks", "total") == ["4.5", "3"]
    assert read_column(course, "feedback", "feedback")[0] == "Use digits."
    assert course.read(FORM) == form


def test_invalid_manual_marks_write_nothing(course):
    write_key(course, [ESSAY])
    course.write("responses.csv", "id,essay\n007,text\n")
    rows = "007,essay,4\n9,essay,1\n007,x,1\nZoë,3,1\nZoë,essay,2\n"
    course.write("marks.csv", f"variant,question,mark\n{rows}")
    output = course.assert_failure("grade", "test", "responses.csv", "--marks", "marks.csv")
    assert [f"marks.csv:{line}\n" in output for line in range(2, 7)] == [1, 1, 1, 0, 1]
    assert not (course.root / "build/grades").exists()


def test_reports_escape_formulas(course):
    write_key(course)
    grade_text(course, "id,slope,decision\n007,=1+1,@x\n=2+2,1,a\nZoë,-3.25,b\n")
    assert read_column(course, "feedback", "response")[:3] == ["'=1+1", "'@x", "-3.25"]
    assert read_column(course, "problems", "variant")[-1] == "'=2+2"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("name,slope\n007,1\n", "--id names the column"),
        ("id,height\n007,1\n", "No column is named after a question."),
        ("id,slope\n", "no rows"),
        ("", "There is no column"),
    ],
)
def test_unusable_file_is_rejected(course, text, expected):
    write_key(course)
    course.write("responses.csv", text)
    assert expected in course.assert_failure("grade", "test", "responses.csv")


def test_damaged_key_is_rejected(course):
    course.write("build/assessments/test/key.json", '{"variants"')
    course.write("responses.csv", "id,slope\n007,1\n")
    assert "key is damaged" in course.assert_failure("grade", "test", "responses.csv")


def test_exported_key_earns_full_marks_despite_later_edits(course):
    write_assessment(course, SPEC.replace("count: 4", "roster: roster.csv\n  id: Student"))
    course.write("roster.csv", "Student,Name\ns1,Ann\n-s2,Bo\n")
    course.write("responses.csv", "Student,slope\ns1,0\n")
    assert "no exported key" in course.assert_success("grade", "homework", "responses.csv")
    directory = lecturekit.export(course.root / "analyses/homework.yml", to="html")
    assert len(read_key(course)) == 6
    course.edit("analyses/homework.yml", "sample: 25", "sample: 30")
    output = course.assert_success("grade", "homework", str(directory / "key.csv"))
    assert "no exported key" not in output
    marks = read_report(course, "marks", "homework")
    assert [(row["subtotal"], row["total"]) for row in marks] == [("3", "")] * 2
    course.assert_success("export", "homework", "--to", "html")
    course.assert_success("build", "--to", "html")
    assert read_report(course, "marks", "homework") == marks
    assert not [name for name in course.read_files("build/site") if "homework" in name]
