import pickle

import pytest

from lecturekit.results import tex
from lecturekit.results.numbers import (
    Count,
    Unit,
    format_amount,
    format_column,
    format_interval,
    format_p_value,
    format_percent,
    format_rounded,
)
from lecturekit.results.words import capitalize_sentence, format_count, join_words


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (116652.325, "116,652"),
        (159.4832, "159.48"),
        (-0.44519, "−0.445"),
        (0.00003, "0.00003"),
        (0.0000312345, "0.0000312"),
        (2.5, "2.5"),
        (2.4999, "2.50"),
        (0.09996, "0.100"),
        (-0.0, "0"),
        (3.1e-9, "3.10 × 10⁻⁹"),
        (4e18, "4.00 × 10¹⁸"),
    ],
)
def test_prose_rounding(value, text):
    assert format_rounded(value) == text


@pytest.mark.parametrize(
    ("p", "stated"),
    [
        (0, "p < 0.001"),
        (0.00099, "p < 0.001"),
        (0.0311, "p = 0.031"),
        (0.04996, "p = 0.04996"),
        (0.0502, "p = 0.0502"),
        (0.9996, "p > 0.999"),
        (1, "p = 1.000"),
    ],
)
def test_p_values_are_never_zero_and_never_hide_verdict(p, stated):
    assert format_p_value(p).stated == stated


def test_only_none_and_all_print_as_0_and_100_percent():
    shares = [0, 0.0002, 0.4451, 0.95, 0.9996, 1 - 1e-9, 1]
    printed = ["0%", "0.02%", "44.5%", "95%", "99.96%", "more than 99.999%", "100%"]
    assert [str(format_percent(share)) for share in shares] == printed


def test_units():
    assert str(format_amount(-3.5, Unit("$"))) == "−$3.50"
    assert [str(format_amount(v, Unit("$"))) for v in (0.8, 0.8123)] == ["$0.80", "$0.812"]
    assert str(format_amount(1, Unit("square feet", "square foot"))) == "1 square foot"
    assert str(format_amount(2, Unit("%").of_difference)) == "2 percentage points"
    assert str(format_amount(1972, Unit(grouped=False))) == "1972"


def test_narrow_interval_keeps_its_ends_apart():
    assert format_interval(123.4144, 195.5521, Unit("$")) == "$123.41 to $195.55"
    assert format_interval(1000.012, 1000.034, Unit("kg")) == "1,000.012 to 1,000.034 kg"


def test_column_shares_its_decimals_unless_that_would_print_false_zero():
    assert format_column([116652.325, 159.4832]) == ["116,652.33", "159.48"]
    assert format_column([3, 40]) == ["3", "40"]
    assert format_column([5012.3456, 0.0000312]) == ["5,012.35", "0.0000312"]
    assert format_column([1.25, 2e-17]) == ["1.25", "0.00"]


def test_numbers_compute_format_and_pickle():
    price = format_amount(159.4832, Unit("$"))
    assert price * 100 == pytest.approx(15948.32)
    assert f"{price} {price:.1f} {Count(2930)}" == "$159.48 159.5 2,930"
    assert str(pickle.loads(pickle.dumps(price))) == "$159.48"


def test_words():
    assert join_words("abc") == "a, b and c"
    assert format_count(2, "county") == "2 counties"
    assert [capitalize_sentence(t) for t in ("été", "pH level", "µg")] == ["Été", "pH level", "µg"]


def test_tex():
    assert tex.format_text("50% of a_b") == r"\text{50\%\ of a\_b}"
    assert tex.format_digits("−3.10 × 10⁻⁹") == r"-3.10 \times 10^{-9}"


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("thousands of dollars", "−2.5 to 18.57 thousand dollars"),
        ("thousands", "−2.5 to 18.57 thousand"),
        ("millions per year", "−2.5 to 18.57 million per year"),
        ("$ million", "−$2.5 million to $18.57 million"),
        ("thousands of £", "−£2.5 thousand to £18.57 thousand"),
        ("thousandths", "−2.5 to 18.57 thousandths"),
    ],
)
def test_multiplier_is_singular_and_follows_digits(name, expected):
    assert format_interval(-2.5, 18.57, Unit(name)) == expected
