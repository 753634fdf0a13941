import pytest
from courses import TemporaryCourse

from lecturekit.authoring.labels import derive_label, draft_label
from lecturekit.authoring.yaml_writer import format_entry
from lecturekit.spec.yaml_file import parse_yaml

SCALE = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Don't know"]
SURVEY = (
    "Class survey\n\n"
    "Student ID;Sex;Height (cm);I like it: a lot #1;Shoe;Exam score\n"
    + "".join(
        f"0{i};{'FM'[i % 2]};{i + 99},5;{SCALE[i % 5]};{i + 30 if i else 'big'};{i * 7 % 40}\n"
        for i in range(30)
    )
)


@pytest.fixture
def course(tmp_path, monkeypatch):
    monkeypatch.setattr("lecturekit.charts.drawing.draw_chart", lambda chart: (b"<svg/>", []))
    monkeypatch.setattr("lecturekit.workflow.request._count_cores", lambda: 1)
    (tmp_path / "Class Survey.csv").write_text(SURVEY)
    return TemporaryCourse(tmp_path / "course")


def read_config(course, name):
    return parse_yaml(course.read(f"config/datasets/{name}.yml"), name)


def test_draft_describes_file_and_runs_unedited(course):
    course.write("config/course.yml", "lectures: [marks]\n")
    course.assert_success("add", "../Class Survey.csv")
    drafted = read_config(course, "class_survey")
    assert course.read(drafted["file"]) == SURVEY
    assert (drafted["row"], drafted["share"], "id" in drafted) == ("student", "false", False)
    assert drafted["columns"]["Height (cm)"] == {"type": "number", "label": "height", "unit": "cm"}
    rating = drafted["columns"]["I like it: a lot #1"]
    assert (rating["type"], rating["levels"], rating["missing"]) == (
        "ordinal",
        [*SCALE[:4], "Strongly agree"],
        SCALE[4:],
    )
    assert 'TO FIX: Column "Shoe" has "big" in row 4' in course.read(
        "config/datasets/class_survey.yml"
    )
    assert course.read("config/course.yml") == "lectures: [marks]\n"
    course.assert_success("run", "class_survey")
    steps = course.read_results("class_survey")["steps"]
    assert steps["fit"]["values"]["n"] == steps["comparison"]["values"]["n"] == 30


@pytest.mark.parametrize(
    "text", ["x\n1\n", "a,b\nyes,no\nno,no\n", "x,y\n1,2\n2,4\n3,6\n", "$x,`y`\n1,5\n2,3\n4,4\n"]
)
def test_draft_omits_unsupported_steps(course, text):
    course.write("data/small.csv", text)
    course.assert_success("add", "data/small.csv")
    course.assert_success("run", "small")
    assert course.read_results("small")["steps"]["overview"]["values"]["n"] == text.count("\n") - 1


@pytest.mark.parametrize(
    ("name", "cell", "is_id"),
    [
        ("student_id", lambda i: i // 3, True),
        ("Subject", lambda i: f"S{i // 3}", True),
        ("Plot", lambda i: f"p{i // 3}", True),
        ("Subject", lambda i: ["maths", "art", "music", "latin"][i % 4], False),
        ("student", lambda i: ["yes", "no"][i % 2], False),
        ("class_id", lambda i: i % 4, False),
        ("paid", lambda i: i % 7, False),
        ("id", lambda i: i, False),
    ],
)
def test_repeating_id_is_detected(course, name, cell, is_id):
    rows = "".join(f"{cell(i)},{'abc'[i % 3]},{i * 7 % 11}\n" for i in range(30))
    course.write("data/long.csv", f"{name},test,score\n{rows}")
    course.assert_success("add", "data/long.csv")
    assert read_config(course, "long").get("id") == (name if is_id else None)


def test_existing_files_are_not_overwritten(course):
    course.write("../marks.csv", "x\n1\n")
    before = course.read_files(".")
    assert "analyses/marks.yml already exists" in course.assert_failure("add", "../marks.csv")
    swap = ["--lecture", "marks", "--set", "response=x", "--set", "predictor=x"]
    assert "describes other data" in course.assert_failure("add", "../marks.csv", *swap)
    assert "cannot be" in course.assert_failure("add", "../marks.csv", "--name", "../up")
    assert course.read_files(".") == before


def test_ambiguous_file_leaves_unfinished_config(course):
    course.write("../bare.csv", "1,2\n3,5\n4,4\n")
    assert "config/datasets/bare.yml" in course.assert_failure("add", "../bare.csv")
    course.edit("config/datasets/bare.yml", "title:", "header_row: 0\ntitle:")
    course.assert_success("add", "../bare.csv")
    drafted = read_config(course, "bare")
    assert (drafted["header_row"], list(drafted["columns"])) == ("0", ["column_1", "column_2"])
    assert "TO FIX" not in course.read("config/datasets/bare.yml")
    course.assert_success("run", "bare")
    assert course.read_results("bare")["steps"]["overview"]["values"]["n"] == 3


def read_analysis(course, name):
    return parse_yaml(course.read(f"analyses/{name}.yml"), name)


def test_skewed_numbers_are_logged_or_ranked(course):
    rows = "".join(f"{i * 7 % 19},{'ab'[i % 2]},{1.4**i:.2f}\n" for i in range(40))
    course.write("data/sleep.csv", f"Total sleep,Diet,Weight\n{rows}")
    course.assert_success("add", "data/sleep.csv")
    drafted = read_analysis(course, "sleep")
    assert drafted["variables"]["response"] == "Total sleep"
    assert drafted["steps"]["fit"]["formula"] == "$response ~ log($predictor)"
    assert drafted["steps"]["skewed_1"]["figure"] == {"x_log": "true"}
    course.assert_success("add", "data/sleep.csv", "--name", "other", "--set", "response=Weight")
    steps = read_analysis(course, "other")["steps"]
    assert steps["fit"]["formula"] == "log($response) ~ $predictor"
    assert steps["comparison"]["kind"] == "rank_test"
    command = ["add", "data/sleep.csv", "--name", "third", "--set"]
    assert 'Did you mean "Weight"' in course.assert_failure(*command, "response=wieght")
    assert 'Did you mean "group"' in course.assert_failure(*command, "grup=Diet")


def test_repeated_survey_compares_repeated_item_and_omits_names(course):
    rows = "".join(
        f"{i // 2},Sam{'abcdef'[i // 2 % 6]},{'xy'[i % 2]},{i // 2 + 18},{SCALE[i * i % 7 % 4]}\n"
        for i in range(40)
    )
    course.write("data/poll.csv", f"Student ID,First name,Talk,How old are you?,I like it\n{rows}")
    course.assert_success("add", "data/poll.csv")
    drafted = read_analysis(course, "poll")
    assert drafted["variables"] == {"response": "I like it", "group": "Talk"}
    assert drafted["steps"]["comparison"]["kind"] == "rank_test"
    course.assert_success("run", "poll")
    assert "First name" not in course.read("analyses/poll.yml")
    assert "Sama" not in course.read("config/datasets/poll.yml")


@pytest.mark.parametrize(
    ("heading", "label"),
    [
        ('To what extent do you agree with this: "I sleep well"', "agreement with “I sleep well”"),
        ("How far do you agree? [The pace was right.]", "agreement with “The pace was right”"),
        ("How often do you use these? [Library]", "answer for “Library”"),
        ("Q3. What is your favourite subject?", "favourite subject"),
        ("How old are you?", "age"),
        ('Did you read "Emma"? Be honest', "answer to “Did you read ‘Emma’? Be honest”"),
        ("Single-parent households", "single-parent households"),
        ("Score [raw]", "score [raw]"),
    ],
)
def test_labels_from_questions(heading, label):
    assert draft_label(heading) == label


def make_swap_command(*roles):
    return ["add", "../Class Survey.csv", "--lecture", "marks", *(f"--set={r}" for r in roles)]


def test_swap_runs(course):
    course.assert_success(*make_swap_command("response=Exam score", "predictor=Height (cm)"))
    course.assert_success("run", "marks-class_survey")
    terms = course.read_results("marks-class_survey")["steps"]["fit"]["tables"]["coefficients"]
    assert "Height (cm)" in terms[1]["term"]


@pytest.mark.parametrize(
    ("roles", "message"),
    [
        (["response=Exam score"], "--set predictor=..."),
        (["respnse=Exam score", "predictor=Sex"], 'Did you mean "response"'),
        (["response=Exam scor", "predictor=Sex"], 'Did you mean "Exam score"'),
        (["response=Shoe", "predictor=Sex"], '"big" in row 4'),
        (["response=Student ID", "predictor=Sex"], "response"),
    ],
)
def test_invalid_swap_writes_nothing(course, roles, message):
    before = course.read_files(".")
    assert message in course.assert_failure(*make_swap_command(*roles))
    assert course.read_files(".") == before


def test_swap_that_fails_expectation_is_refused(course):
    course.edit("analyses/marks.yml", "steps:", "expect: fit.n > 50\nsteps:")
    assert "fit.n is 30" in course.assert_failure(
        *make_swap_command("response=Exam score", "predictor=Sex")
    )
    assert not (course.root / "config/datasets/class_survey.yml").exists()


def test_swap_on_unsupported_repeated_measures_is_refused(course):
    course.edit(
        "analyses/marks.yml",
        "steps:",
        "steps:\n  r: {kind: correlation, x: $predictor, y: $response}",
    )
    rows = "".join(f"S{i // 3},{i % 3},{i * 7 % 11}\n" for i in range(30))
    course.write("../long.csv", f"subject,week,score\n{rows}")
    before = course.read_files(".")
    roles = ["--set=response=score", "--set=predictor=week"]
    output = course.assert_failure("add", "../long.csv", "--lecture", "marks", *roles)
    assert "treats every row as independent" in output
    assert course.read_files(".") == before


def test_swap_that_reaches_invalid_template_branch_is_refused(course):
    course.write("reports/marks.qmd", "It is << fit.terms[roles.predictor].estimate >>.\n")
    course.assert_success("check", "marks")
    course.write(
        "../three.csv", "y,g\n" + "".join(f"{i * 7 % 11},{'abc'[i % 3]}\n" for i in range(30))
    )
    roles = ["--set=response=y", "--set=predictor=g"]
    assert "marks.qmd" in course.assert_failure("add", "../three.csv", "--lecture", "marks", *roles)


def test_one_slot_of_several_is_swapped(course):
    course.write(
        "analyses/two.yml",
        """
        datasets:
          first: {dataset: marks, variables: {columns: [mark], cut: 3}}
          second: {dataset: marks, variables: {columns: [hours]}}
        steps:
          one: {kind: summary, dataset: first, columns: $columns}
          other: {kind: summary, dataset: second, columns: $columns}
        """,
    )
    command = ["add", "../Class Survey.csv", "--lecture", "two"]
    assert "--slot first --set columns=... --set cut=..." in course.assert_failure(*command)
    course.assert_success(
        *command, "--slot", "first", "--set", "columns=Sex, Exam score", "--set", "cut=5"
    )
    written = parse_yaml(course.read("analyses/two-class_survey.yml"), "")["datasets"]
    assert written["first"]["variables"] == {"columns": ["Sex", "Exam score"], "cut": "5"}
    course.assert_success("run", "two-class_survey")


@pytest.mark.parametrize(
    "text",
    ["null", "a: b", "a #1", "it's", "[x], y", "- a", "%", "*a", "010", "why? no", "a\x9db", "~"],
)
def test_yaml_entry_round_trips(text):
    lines = [*format_entry(text, text), *format_entry("list", [text, text])]
    assert parse_yaml("\n".join(lines), "") == {text: text, "list": [text, text]}


def test_labels_from_names():
    names = [
        "Sale_Price",
        "salePrice",
        "Sepal.Length",
        "BMI",
        "pH",
        "TOTAL_COST",
        "Years lived in Spain",
    ]
    labels = [
        "sale price",
        "sale price",
        "sepal length",
        "BMI",
        "pH",
        "total cost",
        "years lived in Spain",
    ]
    assert list(map(derive_label, names)) == labels


def test_draft_flags_column_that_may_hold_people(course):
    course.write("data/few.csv", "Kenning,y\nPupilax,1.5\nPupilbx,2.5\nPupilcx,4.5\n")
    course.assert_success("add", "data/few.csv")
    assert "if these are people, say text" in course.read("config/datasets/few.yml")
