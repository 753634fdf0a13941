"""Headers of several rows, and notes above the header."""

import pytest
from exports import EXAM, QUIZ, STUDENTS, format_workbook, read_export

from lecturekit.errors import UserError

HEADER = ["name", "group", "quiz", "exam"]
CODES = ["ResponseId", "Q1", "Q2", "Q3"]
WORDING = ["Response ID", "Which group are you in?", "How many hours?", "What was your mark?"]
IMPORT_IDS = [f'{{"ImportId":"QID{number}"}}' for number in range(4)]
MOODLE = ["First name", "Group", "Quiz: Week 1 (Real)", "Course total (Real)"]
BLACKBOARD = ["Last Name", "Group", "Quiz [Total Pts: 10 Score] |4471", "Exam [Total Pts: 100] |9"]

# The rows above the data, and the expected names of the last two columns.
HEADERS = {
    "qualtrics": ([CODES, WORDING, IMPORT_IDS], "Q2", "Q3"),
    "qualtrics without import ids": ([CODES, WORDING], "Q2", "Q3"),
    "qualtrics without wording": ([CODES, IMPORT_IDS], "Q2", "Q3"),
    "qualtrics legacy": (
        [["V1", "V2", "Q2", "Q3"], ["Name", "Set", "Hours slept", "Mark"]],
        "Q2",
        "Q3",
    ),
    "wording above codes": ([WORDING, CODES], "Q2", "Q3"),
    "wording below a title": ([["Sleep survey"], [], CODES, WORDING], "Q2", "Q3"),
    "variable labels": ([HEADER, ["Student", "Set", "Weekly quiz", "Final exam"]], "quiz", "exam"),
    "statements": ([HEADER, ["Who", "Set", "I like the course", "My final mark"]], "quiz", "exam"),
    "maximum as text": ([HEADER, ["", "", "out of 10", "out of 100"]], "quiz", "exam"),
    "units beside types": ([HEADER, ["text", "text", "points", "%"]], "quiz", "exam"),
    "canvas posting": ([HEADER, ["", "", "Manual Posting", "Manual Posting"]], "quiz", "exam"),
    "canvas muted": ([HEADER, ["", "", "", "Muted"]], "quiz", "exam"),
    "surveymonkey": (
        [["Name", "Group?", "Hours?", "Mark?"], ["", "Response", *["Open-Ended Response"] * 2]],
        "Hours?",
        "Mark?",
    ),
    "surveymonkey matrix": (
        [["Name", "Group?", "Rate:", ""], ["", "Response", "Labs", "Lectures"]],
        "Rate: Labs",
        "Rate: Lectures",
    ),
    "merged": (
        [["Name", "Group", "Score", ""], ["", "", "Before", "After"]],
        "Score Before",
        "Score After",
    ),
    "merged years": (
        [["Name", "Group", "Score", ""], ["", "", 2023, 2024]],
        "Score 2023",
        "Score 2024",
    ),
    "merged below a title": (
        [["Trial results"], [], ["Name", "Group", "Score", ""], ["", "", "Pre", "Post"]],
        "Score Pre",
        "Score Post",
    ),
    "section titles": ([["Student", "", "Marks", ""], HEADER], "quiz", "exam"),
    "metadata": ([["Module", "PSY 101", "Term", "Autumn"], HEADER], "quiz", "exam"),
    "metadata with a number": ([["Module", "PSY 101", "Year", 2024], HEADER], "quiz", "exam"),
    "metadata with colons": ([["Marker:", "Lee", "Checked:", "yes"], HEADER], "quiz", "exam"),
    "metadata in cells": ([["Lab: 3", "Rig: B", "Day: Mon", "By: Lee"], HEADER], "quiz", "exam"),
    "metadata block": (
        [["Reaction times"], ["Site", "Leeds", "Rig", "North"], ["Lamp", "on"], HEADER],
        "quiz",
        "exam",
    ),
    "metadata with counts": (
        [["Site", "Leeds", "Rig", "North"], ["Bench", "East", "Seats", 40], HEADER],
        "quiz",
        "exam",
    ),
    "metadata above years": (
        [["Source", "ONS", "Updated", "March"], ["name", "group", 2023, 2024]],
        "2023",
        "2024",
    ),
    "metadata above qualtrics": (
        [["Course", "STAT 1", "Term", "Fall"], CODES, WORDING],
        "Q2",
        "Q3",
    ),
    "maximum above the names": ([["Points possible", "", 10, 100], HEADER], "quiz", "exam"),
    "note below the names": ([HEADER, ["These marks are provisional", "", "", ""]], "quiz", "exam"),
    "moodle": ([MOODLE], *MOODLE[2:]),
    "blackboard": ([BLACKBOARD], *BLACKBOARD[2:]),
    "google forms": ([WORDING], *WORDING[2:]),
}


@pytest.mark.parametrize("file_format", ["csv", "xlsx"])
@pytest.mark.parametrize("export", HEADERS)
def test_header_gives_names_and_all_rows(read, export, file_format):
    rows, quiz_name, exam_name = HEADERS[export]
    frame = read_export(read, rows + STUDENTS, file_format).frame
    assert (frame[quiz_name].tolist(), frame[exam_name].tolist()) == (QUIZ, EXAM)


@pytest.mark.parametrize(
    ("export", "labels"),
    [
        ("qualtrics", WORDING[2:]),
        ("qualtrics without import ids", WORDING[2:]),
        ("wording above codes", WORDING[2:]),
        ("maximum as text", ["quiz out of 10", "exam out of 100"]),
        ("canvas posting", ["quiz", "exam"]),
        ("moodle", ["Week 1", "Course total"]),
        ("blackboard", ["Quiz", "Exam"]),
    ],
)
def test_header_gives_labels(read, export, labels):
    rows, *names = HEADERS[export]
    dataset = read_export(read, rows + STUDENTS)
    assert [dataset[name].label for name in names] == labels


def test_merged_cells_prefix_repeated_names(read):
    header = [["Name", "Before", "", "After", ""], ["", "Quiz", "Exam", "Quiz", "Exam"]]
    rows = [[name, quiz, exam, quiz + 1, exam + 2] for name, _, quiz, exam in STUDENTS]
    content = format_workbook(header + rows, ["A1:A2", "B1:C1", "D1:E1"])
    frame = read(content, name="d.xlsx").frame
    assert list(frame) == ["Name", "Before Quiz", "Before Exam", "After Quiz", "After Exam"]
    assert frame["After Quiz"].tolist() == [quiz + 1 for quiz in QUIZ]


@pytest.mark.parametrize(
    ("header", "names"),
    [
        (",Pre,,Post,\nid,x,y,x,y", "id,Pre x,Pre y,Post x,Post y"),
        (",Pre,Pre,Post,Post\n,x,y,x,y\nid,,,,", "id,Pre x,Pre y,Post x,Post y"),
        ("id,Left,,Right,\n,1,2,1,2", "id,Left 1,Left 2,Right 1,Right 2"),
        (",2023,,2024,\nid,x,y,x,y", "id,2023 x,2023 y,2024 x,2024 y"),
        ("id,Arm,,,\n,L,,R,\n,x,y,x,y", "id,Arm L x,Arm L y,Arm R x,Arm R y"),
    ],
)
def test_name_rows_are_merged(read, header, names):
    rows = [f"p{i},{i}.5,{i + 2},{i * i},{9 - i}" for i in range(6)]
    frame = read("\n".join([header, *rows])).frame
    assert (list(frame), len(frame)) == (names.split(","), 6)


@pytest.mark.parametrize(
    "header",
    [[["Q1", "Q2"], ["Do you agree?", "Which hand?"]], [["Term:", "Autumn"], ["Q1", "Q2"]]],
)
def test_header_is_found_without_numbers(read, header):
    rows = [["Agree", "left"], ["Disagree", "right"], ["Agree", "right"]] * 4
    assert read_export(read, header + rows).frame.to_numpy().tolist() == rows


def test_ambiguous_header_names_both_rows(read):
    rows = [["Site", "Leeds", "Rig", "North"], HEADER, *STUDENTS]
    with pytest.raises(UserError, match="`header_row: 2` or `header_row: 1`"):
        read_export(read, rows)
    assert read_export(read, rows, config="header_row: 2").frame["exam"].tolist() == EXAM
    dataset = read_export(read, rows, config="header_row: 1\nskip_rows: 2")
    assert dataset.frame["North"].tolist() == EXAM


@pytest.mark.parametrize("cell", ["absent", "did not sit the exam", "<5", "n/a", "deferred"])
def test_first_row_with_text_for_number_is_data(read, cell):
    rows = [["name", "exam"], ["Zed", cell], *([name, exam] for name, *_, exam in STUDENTS)]
    dataset = read_export(read, rows, config="missing: deferred")
    assert (dataset.about.n, dataset.frame["name"][0]) == (13, "Zed")


def test_skipped_wording_row_is_no_label(read):
    rows = [CODES, WORDING, IMPORT_IDS, *STUDENTS]
    dataset = read_export(read, rows, config="header_row: 1\nskip_rows: [2]")
    assert (dataset.about.n, dataset["Q2"].label) == (12, "Q2")


def test_numeric_metadata_in_narrow_table_stops(read):
    rows = [["Site", "Leeds"], ["Samples", 12], ["name", "exam"], *(row[::3] for row in STUDENTS)]
    with pytest.raises(UserError, match="`header_row: 3`"):
        read_export(read, rows)


def test_google_forms_scores_are_numbers(read):
    rows = [["Name", "Score"], *([name, f"{quiz} / 10"] for name, _, quiz, _ in STUDENTS)]
    assert read_export(read, rows).frame["Score"].tolist() == QUIZ
    dataset = read_export(read, rows, config="columns: {Score: {type: category}}")
    assert dataset.frame["Score"][0] == "5 / 10"


def test_row_of_years_among_years_is_data(read):
    assert read("year,decade\n1905,1900\n1913,1910\n1955,1950\n1881,1880\n").about.n == 4


def test_rare_answers_of_first_respondent_are_not_wording(read):
    others = "".join(f"P{i},{['Agree', 'Neutral'][i % 2]},A little\n" for i in range(20))
    dataset = read(f"Name,Q1,Q2\nAna Okafor,Strongly disagree,Not at all\n{others}")
    assert (dataset.about.n, dataset["Name"].label) == (21, "Name")
