from decimal import Decimal

import pytest
from assessments import SPEC, TEMPLATE, write_assessment
from courses import TemporaryCourse
from platform_files import (
    AWKWARD_SPEC,
    AWKWARD_TEMPLATE,
    NUMBER,
    OUTPUT_DIRECTORY,
    export_files,
    extract_visible_text,
    make_exercise,
    read_canvas,
    read_stored_key,
)
from selectolax.lexbor import LexborHTMLParser

from lecturekit.assessment.export import WRITERS

SINGLE_SPEC = SPEC.replace("count: 4", "count: 1")


@pytest.fixture(scope="module")
def awkward_course(tmp_path_factory):
    course = TemporaryCourse(tmp_path_factory.mktemp("canvas"))
    template = AWKWARD_TEMPLATE.replace("CREDIT", "")
    output = export_files(course, "canvas", template, AWKWARD_SPEC, "--jobs", "1")
    assert output.count("In Canvas each wrong selection cancels a right one") == 1
    return course


@pytest.fixture
def items(awkward_course):
    """The first variant's items, by question id."""
    return {group[0].source_ids[0]: group[0] for _, group in read_canvas(awkward_course).groups}


def extract_expanded_text(item):
    page = LexborHTMLParser(item.text)
    page.strip_tags(["details"])
    return extract_visible_text(page.html)


def test_package_has_one_group_per_question(awkward_course):
    package = read_canvas(awkward_course)
    actual = [
        (points, len(group), *{item.metadata["question_type"] for item in group})
        for points, group in package.groups
    ]
    assert actual == [
        (1.5, 6, "numerical_question"),
        (0.5, 6, "multiple_choice_question"),
        (1, 6, "multiple_choice_question"),
        (2, 6, "multiple_answers_question"),
        *[(pytest.approx(1 / 3), 6, "numerical_question")] * 3,
        (3, 6, "essay_question"),
    ]
    metadata = package.parse_xml(f"{package.assessment.get('ident')}/assessment_meta.xml")
    assert [metadata.findtext(tag) for tag in ("title", "points_possible", "shuffle_answers")] == [
        "Reading a slope",
        "9",
        "false",
    ]
    assert len({item.get("ident") for item in package.assessment.iter("item")}) == 48


def test_items_have_own_data_figure_and_key(awkward_course):
    key = read_stored_key(awkward_course)
    for index, (_, group) in enumerate(read_canvas(awkward_course).groups):
        assert len({item.read_linked_file("img", "src") for item in group}) == 6
        for item in group:
            variant_id = item.source_ids[1]
            csv = awkward_course.read(f"{OUTPUT_DIRECTORY}/variants/{variant_id}/data.csv")
            assert item.read_linked_file("a", "href").decode() == csv
            assert "Récolte 収穫" in LexborHTMLParser(item.text).css_first("img").attributes["alt"]
            assert "The predictor is" in item.text
            assert not any(word in item.text for word in ("WORKED", "EXPLANATION", "PRIVATE"))
            if item.choices:
                indices = [list(item.choices).index(ident) for ident in item.correct_idents]
                assert indices == key[variant_id][index].question.correct_indices


def test_small_answer_is_rescaled_to_four_decimals(awkward_course, items):
    key = read_stored_key(awkward_course)["1"][5].question.key
    assert items["parts.2"].limits == [100 * key - Decimal("0.0001"), 100 * key + Decimal("0.0001")]
    text = extract_visible_text(items["parts.2"].text)
    assert "Answer only part 2 here. Give your answer to 6 decimal places." in text
    assert "Then multiply it by 100" in text
    assert "multiply" not in items["parts.1"].text


def test_choices_keep_maths_and_special_characters(items):
    item = items["symbols"]
    [correct] = item.correct_idents
    assert item.choices[correct].startswith("<math")
    idents = {extract_visible_text(markup): ident for ident, markup in item.choices.items()}
    assert {"0", "%50% of \\"} < idents.keys()
    feedback = item.read_feedback(f"{idents['= 5 ~ # } <b> &amp; é']}_fb")
    assert "<msub><mover" in feedback
    assert extract_visible_text(feedback).endswith("~ # }.")


def test_feedback_has_own_answer_and_mistakes(items):
    assert "WORKED" in items["slope"].read_feedback("general_fb")
    assert "EXPLANATION" not in items["slope"].read_feedback("general_fb")
    assert "EXPLANATION" in items["open"].read_feedback("general_fb")
    mistake = f"{sum(items['slope'].limits) / 2 + 7}: Too large."
    assert mistake in extract_visible_text(items["slope"].read_feedback("general_incorrect_fb"))


def test_several_right_choices_state_penalty(items):
    assert "Each wrong selection cancels a right one." in extract_visible_text(
        items["several"].text
    )
    assert len(items["several"].key_condition.findall("and/not")) == 2


@pytest.mark.parametrize(
    ("question_id", "is_expanded"), [("decision", True), ("open", True), ("symbols", False)]
)
def test_earlier_exercise_is_quoted(items, question_id, is_expanded):
    assert "What is the slope" in extract_visible_text(items[question_id].text)
    assert ("What is the slope" in extract_expanded_text(items[question_id])) == is_expanded
    assert "Which hold?" not in extract_expanded_text(items[question_id])


def test_references_bring_their_blocks(course):
    template = (
        make_exercise(f"FIRST, from @tbl-fit-coefficients. {NUMBER}")
        + make_exercise(f"SECOND, from the previous exercise. {NUMBER}")
        + make_exercise(f"THIRD, with the hint below. {NUMBER}")
        + "HINT\n\n## More\n\nCONTEXT\n\n<< fit.tables.coefficients >>\n\n"
        + f":::: {{.callout-note}}\n{make_exercise(f'FOURTH {NUMBER}')}::::\n\nAPPENDIX\n"
    )
    export_files(course, "canvas", template, SINGLE_SPEC)
    words = ["FIRST", "SECOND", "THIRD", "HINT", "CONTEXT", "Std. error", "FOURTH", "APPENDIX"]
    texts = [extract_expanded_text(item) for _, [item] in read_canvas(course).groups]
    assert [[word for word in words if word in text] for text in texts] == [
        ["FIRST", "Std. error", "APPENDIX"],
        ["FIRST", "SECOND", "Std. error", "APPENDIX"],
        ["THIRD", "HINT", "APPENDIX"],
        ["HINT", "CONTEXT", "Std. error", "FOURTH", "APPENDIX"],
    ]


def test_heading_without_content_is_omitted(course):
    template = "".join(f"## {name}\n\n{make_exercise()}" for name in ("Slope", "Spread"))
    export_files(course, "canvas", f"{template}## Solutions\n", SINGLE_SPEC)
    pages = [LexborHTMLParser(item.text) for _, [item] in read_canvas(course).groups]
    assert [[each.text() for each in page.css("h1, h2")] for page in pages] == [
        ["Slope"],
        ["Spread"],
    ]


def test_pool_never_repeats_exercise(course):
    pool = "".join(make_exercise(f"{name} {NUMBER}", f"#exr-{name} points=2") for name in "abcd")
    spec = SPEC.replace("count: 4", "count: 8")
    export_files(course, "canvas", f":::: {{.pool draw=2}}\n{pool}::::\n", spec)
    groups = read_canvas(course).groups
    first, second = ({item.source_ids[0] for item in group} for _, group in groups)
    assert [points for points, _ in groups] == [2, 2]
    assert sorted([*first, *second]) == list("abcd")
    assert sum(len(group) for _, group in groups) == 16


def test_roster_id_is_only_in_item_title(course):
    course.write("data/roster.csv", "student\nzoë<1>\nS0042\n")
    spec = SPEC.replace("count: 4", "roster: data/roster.csv\n  id: student")
    export_files(course, "canvas", make_exercise(), spec)
    package = read_canvas(course)
    assert [item.source_ids[1] for item in package.groups[0][1]] == ["zoë<1>", "S0042"]
    assert sum((n.encode() + data).count(b"S0042") for n, data in package.files.items()) == 1


def test_long_quiz_omits_unreferenced_exercises(course):
    template = "".join(make_exercise(f"{name} {'word ' * 1200} {NUMBER}") for name in "XYZ")
    export_files(course, "canvas", template, SINGLE_SPEC)
    _, second, third = (item.text for _, [item] in read_canvas(course).groups)
    assert "X word" in second
    assert "X word" not in third
    assert "Z word" in third
    assert "Give your answer" in third
    assert len(third) <= 16_384


@pytest.mark.parametrize(
    ("template", "message"),
    [
        (TEMPLATE, "reports/homework.qmd:8\n  A mistake has `credit=0.5`"),
        (
            make_exercise('<< ask_choice({"a": true, "b": mistake(credit=0.25)}) >>'),
            "reports/homework.qmd:2\n  A mistake has `credit=0.25`",
        ),
        ("word " * 3300 + "\n\n" + make_exercise(), "Canvas's limit is 16,384"),
        (f":::: {{.exercise}}\nOuter.\n\n{make_exercise()}::::\n", "inside another exercise"),
        (
            f":::: {{.pool}}\n{make_exercise(NUMBER, '#exr-a')}"
            f"{make_exercise(NUMBER * 2, '#exr-b')}::::\n",
            'exercise "b" (points: 0.5 + 0.5)',
        ),
        (
            f"{make_exercise()}<% if fit.significant %>\n{make_exercise()}<% endif %>\n",
            "the same length for all",
        ),
    ],
    ids=["number credit", "choice credit", "length", "nesting", "pool structure", "branch"],
)
def test_unsupported_assessment_is_refused(course, template, message):
    write_assessment(course, SPEC.replace("count: 4", "count: 8"), template)
    assert message in course.assert_failure("export", "homework", "--to", "canvas")
    assert not (course.root / OUTPUT_DIRECTORY).exists()


def test_default_formats_skip_unsupported_canvas(course, monkeypatch):
    for name in ("html", "pdf"):
        monkeypatch.delitem(WRITERS, name)
    template = TEMPLATE.replace("<< fit.figures.fit >>", "")
    export_files(course, "", template.replace(", credit=0.5", ""), SINGLE_SPEC)
    assert "canvas.zip" in course.read_files(OUTPUT_DIRECTORY)
    output = export_files(course, "", template, SINGLE_SPEC)
    assert "The format canvas is skipped. reports/homework.qmd:8" in output
    assert course.read_files(OUTPUT_DIRECTORY).keys() & {"canvas.zip", "moodle.xml"} == {
        "moodle.xml"
    }


def test_optional_partial_credit_lists_only_key(course):
    spec = SINGLE_SPEC.replace("count: 1", "count: 1\n  partial_credit: optional")
    export_files(course, "canvas", TEMPLATE.replace("<< fit.figures.fit >>", ""), spec)
    (_, [item]), *_ = read_canvas(course).groups
    assert sum(item.limits) / 2 == read_stored_key(course)["1"][0].question.key
    assert "Check the sign." in item.read_feedback("general_incorrect_fb")
