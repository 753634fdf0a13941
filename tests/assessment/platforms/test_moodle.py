import itertools
import re
from decimal import Decimal

import pytest
from assessments import SPEC, write_assessment
from courses import TemporaryCourse
from platform_files import (
    AWKWARD_SPEC,
    AWKWARD_TEMPLATE,
    NUMBER,
    OUTPUT_DIRECTORY,
    export_files,
    extract_visible_text,
    make_exercise,
    read_moodle,
    read_stored_key,
)
from selectolax.lexbor import LexborHTMLParser

from lecturekit.assessment.platforms.cloze import escape_text


@pytest.fixture(scope="module")
def awkward_course(tmp_path_factory):
    course = TemporaryCourse(tmp_path_factory.mktemp("moodle"))
    template = AWKWARD_TEMPLATE.replace("CREDIT", ", credit=0.35")
    output = export_files(course, "moodle", template, AWKWARD_SPEC, "--jobs", "1")
    assert "add the essay questions" in output
    return course


@pytest.fixture
def question(awkward_course):
    return read_moodle(awkward_course)[0]


def test_marks_equal_those_of_key(awkward_course):
    *questions, _ = read_moodle(awkward_course)
    negative_count = 0
    for question, entries in zip(questions, read_stored_key(awkward_course).values(), strict=True):
        for field, entry in zip(question.fields, entries[:-1], strict=True):
            key = entry.question
            if field.kind == "NUMERICAL":
                negative_count += key.key < 0
                offsets = map(Decimal, ["0", "1", "-1", "1.01", "-1.01"])
                for (value, _), offset in itertools.product(key.list_targets(), offsets):
                    response = value + offset * key.tolerance
                    assert field.mark_number(response) == key.mark_response(response).credit
                continue
            assert field.kind == ("MR" if key.is_multiple else "MCV")
            for size in range(1, len(key.choices) + 1 if key.is_multiple else 2):
                for indices in itertools.combinations(range(len(key.choices)), size):
                    expected = key.mark_response(indices).credit
                    assert field.mark_selection(indices) == pytest.approx(expected, abs=1e-7)
    assert negative_count


def test_fractional_points_become_integer_weights(question):
    assert [field.weight for field in question.fields] == [9, 3, 6, 12, 2, 2, 2]
    assert question.category == "$course$/top/homework/Variants (6 points)"
    assert question.element.findtext("defaultgrade") == "6"
    assert "its points multiplied by 6" in question.element.findtext("generalfeedback/text")


def test_integer_points_are_weights(course):
    export_files(course, "moodle", "".join(make_exercise(NUMBER, f"points={n}") for n in (2, 4, 0)))
    assert [field.weight for field in read_moodle(course)[0].fields] == [2, 4, 0]


def test_fields_keep_special_characters(question):
    slope, _, symbols, *_ = question.fields
    assert extract_visible_text(slope.alternatives[1][2]) == "Sign of y\u0302: ~ # } = % <b> & é \\"
    assert sorted(
        (credit, *map(extract_visible_text, t)) for credit, *t in symbols.alternatives
    ) == [
        (0, "%50% of \\", ""),
        (0, "0", ""),
        (0.35, "= 5 ~ # } <b> &amp; é", r"Not \(\bar{x}_{1}\) ~ # }."),
        (1, r"\(\hat{y} \in \{1, 2\}\)", ""),
    ]


def test_text_survives_parser_and_filters(awkward_course, question):
    text = extract_visible_text(question.text)
    assert "size (n) of a set {a, b c} at level $$ is {1:SA:=x} {#1} ~ # } = % < & é" in text
    assert r"\(f = \left\{ x < 1 \right.\)" in text
    assert "(in kg, to 1 decimal place)" in text
    assert "decimal point, with a hyphen (-) for a minus sign, and with no unit" in text
    assert not re.search(r"\(n\)|\$\$|\{#\d|\{(?!\d+:)[^}]*<", question.text)
    assert "<text><![CDATA[<p>Download" in awkward_course.read(f"{OUTPUT_DIRECTORY}/moodle.xml")


@pytest.mark.parametrize("text", ["f(y)", "(h)", "( )", "x:(1)", "8-.5", "a:-)"])
def test_escape_text_hides_emoticon(text):
    assert "&#" in escape_text(text)
    assert extract_visible_text(escape_text(text)) == text


def test_files_are_beside_text_that_links_them(awkward_course, question):
    files, page = question.read_files(), LexborHTMLParser(question.text)
    assert page.css_first("a").attributes["href"] == "@@PLUGINFILE@@/data.csv"
    assert files["data.csv"].decode() == awkward_course.read(
        f"{OUTPUT_DIRECTORY}/variants/1/data.csv"
    )
    image = page.css_first("img").attributes
    assert files[image["src"].removeprefix("@@PLUGINFILE@@/")].startswith(b"\x89PNG")
    assert image["alt"].startswith("Scatter plot")
    assert "Récolte 収穫" in image["alt"]


def test_worked_answers_are_only_in_feedback(awkward_course, question):
    feedback = extract_visible_text(question.element.findtext("generalfeedback/text"))
    assert r"WORKED \(\frac{a}{b}\)" in feedback
    assert "EXPLANATION" in feedback
    assert "The predictor is" not in feedback
    assert not re.search("WORKED|EXPLANATION", question.text)
    assert "PRIVATE" not in awkward_course.read(f"{OUTPUT_DIRECTORY}/moodle.xml")


def test_nested_answer_keeps_its_own_figure(course):
    answer = "\n\n::: {.answer}\nWORKED\n\n<< fit.figures.fit >>\n:::"
    export_files(course, "moodle", make_exercise(NUMBER + answer), SPEC.replace("t: 4", "t: 1"))
    [question] = read_moodle(course)
    assert list(question.read_files()) == ["data.csv"]
    assert list(question.read_files("generalfeedback")) == ["fig-fit-fit.png"]
    assert "WORKED" not in question.text


def test_open_exercise_is_asked_with_own_sample(awkward_course):
    *variants, essay = read_moodle(awkward_course)
    assert {each.element.get("type") for each in variants} == {"cloze"}
    prompt = "Explain the slope of Exercise 1. Type your answer in the box “Written answer 1”"
    assert all(prompt in extract_visible_text(each.text) for each in variants)
    assert essay.category == "$course$/top/homework/Written answers"
    assert "Written answer 1" in essay.text
    settings = [essay.element.findtext(tag) for tag in ("defaultgrade", "responsefieldlines")]
    assert (essay.element.get("type"), settings) == ("essay", ["3", "7"])


def test_variant_without_questions_is_one_essay(course):
    template = make_exercise("Describe.", "points=2") + "::: {.answer}\nWORKED\n:::\n\n"
    export_files(course, "moodle", template + make_exercise("Explain."))
    questions = read_moodle(course)
    assert [each.element.get("type") for each in questions] == ["essay"] * 4
    assert questions[0].element.findtext("defaultgrade") == "3"
    assert "WORKED" in questions[0].element.findtext("graderinfo/text")
    assert len({each.read_files()["data.csv"] for each in questions}) == 4


def test_roster_id_is_only_in_question_name(course):
    course.write("data/roster.csv", "student\nzoë<1>\nS0042\n")
    spec = SPEC.replace("count: 4", "roster: data/roster.csv\n  id: student")
    export_files(course, "moodle", make_exercise(), spec)
    names = [each.element.findtext("name/text") for each in read_moodle(course)]
    assert names == ["homework: variant zoë<1>", "homework: variant S0042"]
    assert len(re.findall("zoë|S0042", course.read(f"{OUTPUT_DIRECTORY}/moodle.xml"))) == 2


def test_image_in_choice_is_embedded(course):
    course.write("reports/a.svg", '<svg xmlns="http://www.w3.org/2000/svg"/>')
    choices = (
        '<< ask_choice({"![Skewed](a.svg)" | markdown: true, "None": false}, shuffle=false) >>'
    )
    export_files(course, "moodle", make_exercise(choices))
    assert 'src="data:image/svg+xml' in read_moodle(course)[0].fields[0].alternatives[0][1]


def test_control_character_leaves_xml_well_formed(course):
    export_files(course, "moodle", make_exercise(f'<< "a\\x01b" >> {NUMBER}'))
    assert re.search("a.?b", extract_visible_text(read_moodle(course)[0].text))


@pytest.mark.parametrize(
    ("template", "message"),
    [
        (make_exercise("<< ask_number(123456.7, decimals=10) >>"), "16 digits"),
        (make_exercise(NUMBER, "points=100000"), "Moodle's limit is 99,999"),
        (
            make_exercise()
            + f':::: {{.content-visible when-format="pdf"}}\n{make_exercise()}::::\n',
            "This exercise is in only some formats",
        ),
        (
            f"{make_exercise()}:::: {{.pool}}\n{make_exercise(NUMBER, '#exr-a')}"
            f"{make_exercise('Explain.', '#exr-b')}::::\n",
            "the same maximum marks for all",
        ),
    ],
    ids=["digits", "weights", "format condition", "mixed pool"],
)
def test_unsupported_assessment_is_refused(course, template, message):
    write_assessment(course, SPEC.replace("count: 4", "count: 8"), template)
    output = course.assert_failure("export", "homework", "--to", "moodle")
    assert message in output
    assert "reports/homework.qmd" in output
    assert not (course.root / OUTPUT_DIRECTORY).exists()
