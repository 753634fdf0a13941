"""Self-checking questions, through the real Quarto and a real browser."""

import itertools

import pytest
from browser_checks import check_page, launch_chromium, open_page
from document_fixtures import compose_text, get_quarto, parse_text

from lecturekit.assessment.grading.numbers import mark_number
from lecturekit.documents.editions import Audience
from lecturekit.errors import UserError
from lecturekit.pandoc.tree import walk_nodes
from lecturekit.render.document import TREE_FILE

TEMPLATE = """\
<% set maths %>$\\hat{y} = 2$<% endset %>
<% set sign = mistake('Check the "sign" </script> {{< meta title >}} & -- retry.', credit=0.5) %>
::: {.exercise #exr-slope points=2}
What is the slope?
<< ask_number(-1159.483, decimals=2, unit="$ per square foot", mistakes={1159.483: sign}) >>

What share is explained? << ask_number(fit.r_squared, decimals=3) >> [INLINE]{.answer}

How long? << ask_number(2.675, decimals=3, unit="minutes") >>
:::

::: {.answer}
WORKED
:::

::: {.exercise title="Choices"}
Which one? << ask_choice({maths: true, "Nearly": mistake("Close.", credit=0.25), "No": false}) >>

Which ones?
<< ask_choice({"p": true, "q": true, "r": true, "s": mistake("Not s."), "t": mistake("Not t.")}) >>
:::
"""
NUMBER_RESPONSES = [
    [
        *("-1159.48", "−1,159.49", "–1.159,47", "-1159.4901", "-1159.4699", "1159.48", "0", "?"),
        *("-$1,159.48", "-1 159,48 $", "-1159.48 $ per square foot", "-1.15948E3", "-1159.48 kg"),
    ],
    ["0.445", ",446", ".444", "0.4461", "44.5%", "44,4 %", "89/200", "4.45e-1", "1/0", "1e999"],
    ["2.674", "2.676 minutes", "2.6761", "2,675", "2,6750", "9,999", "2.6.7", "2 or 3", "3."],
]


@pytest.fixture(scope="module")
def handout(tmp_path_factory):
    root = tmp_path_factory.mktemp("practice")
    path = root / "handout.html"
    path.write_bytes(get_quarto().render(compose_text(root, TEMPLATE, answers=True)))
    return path


@pytest.fixture(scope="module")
def questions(tmp_path_factory):
    nodes = parse_text(tmp_path_factory.mktemp("key"), TEMPLATE).select_nodes(Audience("html"))
    return [node.data.question for node in walk_nodes(nodes) if node.tag == "Question"]


@pytest.fixture(scope="module")
def browser():
    with launch_chromium() as launched:
        yield launched


def assert_mark(element, mark):
    credit, text = element.evaluate(
        "e => (s => [s.dataset.credit, s.textContent])(e.querySelector('[role=status]'))"
    )
    assert (float(credit) if credit else None) == (mark and mark.credit)
    assert text.endswith(mark.feedback if mark else ".")


@pytest.mark.parametrize(
    ("template", "options"),
    [
        (TEMPLATE, {}),
        (TEMPLATE, {"edition": "instructor"}),
        (TEMPLATE, {"answers": True, "format": "slides"}),
        ("::: {.exercise}\nWhy?\n:::\n\n::: {.answer}\nSo.\n:::\n", {"answers": True}),
    ],
    ids=["unreleased", "instructor", "slides", "no-question"],
)
def test_other_pages_have_no_script_key_or_fold(tmp_path, template, options):
    tree = compose_text(tmp_path, template, **options).files[TREE_FILE].decode()
    assert not [word for word in ("<script", '"key"', "lk-key", "lk-folded") if word in tree]


@pytest.mark.slow
def test_browser_marks_match_python(browser, handout, questions):
    with open_page(browser, handout) as page:
        elements = page.query_selector_all("[data-key]")
        assert len(elements) == len(questions) == 5
        for element, question, texts in zip(elements, questions, NUMBER_RESPONSES, strict=False):
            field = element.query_selector("input")
            for text in texts:
                field.fill(text)
                field.press("Enter")
                try:
                    expected = mark_number(question, text)
                except UserError:
                    expected = None
                assert_mark(element, expected)
        for element, question in zip(elements[3:], questions[3:], strict=True):
            count = len(question.choices)
            for size in range(1, 1 + (count if question.is_multiple else 1)):
                for indices in itertools.combinations(range(count), size):
                    element.evaluate(
                        """(element, indices) => {
                          element.querySelectorAll("input")
                            .forEach((input, index) => (input.checked = indices.includes(index)));
                          element.querySelector("button").click();
                        }""",
                        list(indices),
                    )
                    assert_mark(element, question.mark_response(indices))


@pytest.mark.slow
def test_practice_page_is_accessible_by_keyboard(browser, handout):
    check_page(browser, handout)
    with open_page(browser, handout) as page:
        page.get_by_role("textbox", name="Exercise 1, part 1 (in $ per square foot").focus()
        page.keyboard.type("-1159.48")
        page.keyboard.press("Tab")
        page.keyboard.press("Space")
        assert page.get_by_role("status").first.text_content() == "Correct."
        group = page.get_by_role("group", name="Exercise 2, part 2")
        group.get_by_role("checkbox", name=") t").focus()
        page.keyboard.press("Space")
        page.keyboard.press("Enter")
        assert group.get_by_role("status").text_content() == "Not right. Not t."
        page.keyboard.press("Space")
        assert group.get_by_role("status").text_content() == ""


@pytest.mark.slow
def test_answers_unfold_without_scripts(browser, handout):
    page = browser.new_page(java_script_enabled=False, offline=True)
    page.goto(handout.as_uri())
    secrets = ("WORKED", "INLINE", "−1159.48; 0.445; 2.675")
    assert not [text for text in secrets if text in page.inner_text("main")]
    assert "____" in page.inner_text("main")
    for summary in page.query_selector_all(".lk-box > summary"):
        summary.click()
    assert all(text in page.inner_text("main") for text in secrets)
    page.close()
