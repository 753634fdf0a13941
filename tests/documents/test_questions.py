from decimal import Decimal

import pytest
from document_fixtures import compose_text, parse_text, read_all_targets, write_markdown

from lecturekit.results.questions import Choice, ChoiceQuestion, Mark, NumberQuestion

TEMPLATE = """\
<% set maths %>$\\hat{y} = 2$<% endset %>
::: {.exercise points=3}
How many? << ask_number(-4321.987, decimals=2, unit="kg", mistakes={7: "HINT"}) >>

Which? << ask_choice({"*a* <b>": false, maths: true, 2.5: mistake("HINT")}, shuffle=false) >>
:::
"""


def test_student_documents_hold_no_key(tmp_path):
    for text in read_all_targets(parse_text(tmp_path, TEMPLATE)).values():
        assert "places" in text
        assert not [secret for secret in ("4321", "HINT", "Key:", "weights") if secret in text]


def test_instructor_edition_prints_key(tmp_path):
    text = write_markdown(compose_text(tmp_path, TEMPLATE, "pdf", edition="instructor"))
    for expected in ("Exercise 1 (3 points)", "**−4321.99**", "(b) $\\hat{y} = 2$", "Key: (b)"):
        assert expected in " ".join(text.replace("\\(", "(").replace("\\)", ")").split())


@pytest.mark.parametrize(
    ("response", "credit"),
    [("2.68", 1), ("2.67", 1), ("2.69", 1), ("2.675", 1), ("2.66", 0), ("-2.68", 0.5), ("0", 0)],
)
def test_number_tolerance_is_one_unit_of_last_decimal(response, credit):
    question = NumberQuestion(2.675, 2, mistakes=((-2.675, Mark(0.5)), (2.68, Mark(0.1))))
    assert question.mark_response(Decimal(response)).credit == credit


def test_count_must_be_exact():
    credits = [NumberQuestion(25.0, 0).mark_response(Decimal(n)).credit for n in (24, 25, 26)]
    assert credits == [0, 1, 0]


@pytest.mark.parametrize(
    ("indices", "credit"), [([0, 1], 1), ([0], 0.5), ([0, 1, 2], 2 / 3), (range(5), 0), ([4], 0)]
)
def test_wrong_choices_cancel_right_ones(indices, credit):
    choices = tuple(Choice(str(index), Mark(float(index < 2))) for index in range(5))
    mark = ChoiceQuestion(choices, is_multiple=True).mark_response(indices)
    assert mark.credit == pytest.approx(credit)
