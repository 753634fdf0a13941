from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lecturekit.assessment.grading.choices import mark_choice
from lecturekit.assessment.grading.numbers import detect_decimal_mark, mark_number, parse_number
from lecturekit.errors import UserError
from lecturekit.results.numbers import PROPORTION
from lecturekit.results.questions import Choice, ChoiceQuestion, Mark, NumberQuestion

SLOPE = NumberQuestion(-1159.483, 2, "$ per square foot", ((1159.483, Mark(0.5, "Sign.")),))
SHARE = NumberQuestion(0.4451, 3, PROPORTION)
MINUTES = NumberQuestion(10.73, 2, "minutes")


def make_choices(*texts, correct=(0,)):
    choices = tuple(Choice(text, Mark(float(i in correct))) for i, text in enumerate(texts))
    return ChoiceQuestion(choices, is_multiple=len(correct) > 1)


@pytest.mark.parametrize(
    ("question", "texts"),
    [
        (SLOPE, ["-1159.48", "−1,159.48", "–1.159,48", "— 1 159,48", "-1'159.48", "-1159,49"]),
        (SLOPE, ["-$1,159.48", "$-1159.48", "-1159.48 $", "-1159.48 dollars per sq. ft."]),
        (SLOPE, ["−$1159.48/ft²", "-1159.48 USD/sqft", "-1159.48 per square foot", "'-1159.48"]),
        (
            SLOPE,
            ["-1.15948e3", "-1,15948E+03", "−1.15948 × 10³", "-1.15948*10^3", "－１１５９.４８"],
        ),
        (SLOPE, ["b1 = -1159.48", "β̂₁≈-1159.48", "The slope is about -1159.48.", "=-1159.48"]),
        (SLOPE, ["slope: -1159.48", "b = -2318.96/2 = -1159.48", "(-1159.48)", "-1159·48"]),
        (SHARE, [".445", "0,445", "44.5%", "44,5 %", "44.5 per cent", "89/200", "R^2 = 0.445"]),
        (SHARE, ["4.45 x 10^-1", "4.45×10⁻¹", "R² = 44.5 percent", "0.446", "0.444"]),
        (MINUTES, ["10.73 min", "10.73mins", "10.73 Minutes", "10.73 (minutes)", "~10.73"]),
        (NumberQuestion(44.51, 1, "%"), ["44.5", "44.5%"]),
        (NumberQuestion(2.5, 1, "percentage points"), ["2.5%", "2.5 pp", "2½", "2 1/2", "5/2"]),
        (NumberQuestion(0.031, 3), ["p = 0.031", "3.1%"]),
        (NumberQuestion(1.234, 3), ["1.234"]),
        (NumberQuestion(3.2, 1), ["$3.20", "3.2 kg"]),
        (NumberQuestion(12, 0, "£"), ["£12", "12 pounds", "GBP 12", "12."]),
        (NumberQuestion(7, 0, "injuries per 100,000"), ["7 injuries", "7 per 100,000"]),
    ],
)
def test_number_formats_earn_full_credit(question, texts):
    credits = {text: mark_number(question, text).credit for text in texts}
    assert credits == dict.fromkeys(texts, 1)


@pytest.mark.parametrize(
    ("question", "text", "mark"),
    [
        (SLOPE, "$1,159.48", Mark(0.5, "Sign.")),
        (SLOPE, "-1159.50", Mark()),
        (SLOPE, "7,654", Mark()),
        (SHARE, "0.445%", Mark()),
        (SHARE, "1e999", Mark()),
    ],
)
def test_wrong_number_gets_its_mark(question, text, mark):
    assert mark_number(question, text) == mark


@pytest.mark.parametrize(
    ("question", "texts"),
    [
        (MINUTES, ["?", "-", "n/a", "ten", "10.73 or 11", "10.73, 11", "10-11", "10.7.3", "1/0"]),
        (MINUTES, ["10.73 hours", "$10.73", "10.73%", "10.73k", "10.73 min/kg", "10.73 ± 0.2"]),
        (
            MINUTES,
            ["< 10.73", "x >= 10.73", "x != 10.73", "b0 = 3, b1 = 10.73", "10 73", "--10.73"],
        ),
        (MINUTES, ["3, p = 10.73", "not 10.73", "it is not 10.73", "10:44", "10.73-", "1/4/2027"]),
        (SLOPE, ["(1159.48)", "-€1159.48", "-1159.48 $/m²"]),
        (SHARE, ["44.5", "0.445 kg"]),
        (NumberQuestion(44.5, 1, "%"), ["0.445"]),
        (NumberQuestion(3.2, 1), ["3200 g", "3.2 million", "y = 3.2x"]),
        (NumberQuestion(1234, 0), ["1,234", "1.234"]),
        (NumberQuestion(1.234, 3), ["1,234"]),
    ],
)
def test_doubtful_number_gets_no_mark(question, texts):
    for text in texts:
        with pytest.raises(UserError):
            pytest.fail(f"{text} got {mark_number(question, text)}")


def test_decimal_mark_settles_ambiguity_only_in_students_favour():
    question = NumberQuestion(1234, 0)
    assert detect_decimal_mark(["1,234", "12", "0,5", "text"]) == "comma"
    assert detect_decimal_mark(["0.5", "0,5"]) is None
    assert mark_number(question, "1,234", ["point", None]).credit == 1
    assert mark_number(question, "1.234", ["comma"]).credit == 1
    with pytest.raises(UserError, match=r"1234 or 1\.234"):
        mark_number(question, "1,234", ["comma", "comma"])


@settings(max_examples=150, deadline=None)
@given(st.floats(-1e9, 1e9), st.integers(0, 10))
def test_key_earns_full_credit(answer, decimals):
    question = NumberQuestion(answer, decimals)
    assert mark_number(question, f"{question.key:f}").credit == 1


@settings(max_examples=300, deadline=None)
@given(st.text("0123456789.,' -+e/%$()=x^·²½٣", max_size=12))
def test_parser_returns_finite_values_or_none(text):
    number = parse_number(text)
    assert number is None or all(map(Decimal.is_finite, number.values.values()))


@pytest.mark.parametrize(
    ("question", "texts", "credit"),
    [
        (make_choices("Reject it", "Do not"), ["a", "A", "(a)", "[A]", "a)", "A.", "Option a"], 1),
        (make_choices("Reject it", "Do not"), ["reject  IT.", "(a) Reject it", "A. reject it"], 1),
        (make_choices("Reject it", "Reject it, twice"), ["b", "Reject it, twice", "a, b"], 0),
        (make_choices("x, y", "z", "w", correct=(0, 2)), ["a c", "C,A", "ac", "(a)(c)"], 1),
        (make_choices("x, y", "z", "w", correct=(0, 2)), ["a and c", "w, x, y", "x, y; w"], 1),
        (make_choices("x, y", "z", "w", correct=(0, 2)), ["a", "w"], 0.5),
        (make_choices("−1", "1", "+2", correct=(0, 2)), ["'-1;' +2", "–1, +2"], 1),
        (make_choices("Aa", "AA", "aa"), ["Aa", "(a)"], 1),
        (make_choices("B", "A"), ["(a)"], 1),
    ],
)
def test_choice_formats_earn_expected_credit(question, texts, credit):
    credits = {text: mark_choice(question, text).credit for text in texts}
    assert credits == dict.fromkeys(texts, credit)


@pytest.mark.parametrize("text", ["e", "bad", "a or b", "not a", "(b) 1", "1.2", "-", "a-c", "5"])
def test_doubtful_choice_gets_no_mark(text):
    with pytest.raises(UserError, match="from a to d"):
        mark_choice(make_choices("1", "2", "3", "4"), text)


def test_letter_that_is_another_choices_text_is_ambiguous():
    question = make_choices("B", "A")
    with pytest.raises(UserError, match="marks differ"):
        mark_choice(question, "B")
    assert mark_choice(question, "B", letters="a").credit == 1
