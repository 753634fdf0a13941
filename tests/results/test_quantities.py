import math
import pickle

import pytest

from lecturekit.data.headers import get_singular_unit
from lecturekit.results.numbers import (
    Unit,
    format_amount,
    format_fixed,
    format_percent,
    format_scientific,
)
from lecturekit.results.quantities import PERCENTAGE, Quantity, Scale
from lecturekit.results.words import infer_plural

PER_INCH = Scale(Unit("pounds", "pound"), "per inch")


@pytest.mark.parametrize(
    ("scale", "expected"),
    [
        (PER_INCH, ("0.5 pounds per inch", "0.3 to 0.7 pounds per inch", "0.1 pounds per inch")),
        (PERCENTAGE, ("50%", "30% to 70%", "10 percentage points")),
        (Scale(factor=math.log(1.1)), ("0.0477", "0.0286 to 0.0667", "0.00953")),
        (Scale(factor=-1), ("−0.5", "−0.7 to −0.3", "0.1")),
    ],
)
def test_quantity_prints_estimate_interval_and_error_on_one_scale(scale, expected):
    quantity = Quantity(estimate=0.5, scale=scale, std_error=0.1, low=0.3, high=0.7)
    actual = quantity.format_estimate(), quantity.format_interval(), quantity.format_std_error()
    assert tuple(map(str, actual)) == expected
    assert (quantity.format_estimate(), quantity.format_std_error()) == (0.5, 0.1)


def test_ratio_does_not_round_to_one_and_has_no_standard_error():
    quantity = Quantity(estimate=1e-4, scale=Scale(base=math.e), std_error=1e-5)
    assert str(quantity.format_estimate()) == "1.00010"
    with pytest.raises(ValueError, match="no standard error"):
        quantity.format_std_error()


def test_full_text_survives_caching_and_leaves_text_unchanged():
    number = PER_INCH.attach_full_text(format_amount(3.5, PER_INCH.unit))
    cached = pickle.loads(pickle.dumps(number))
    assert (cached, str(cached), cached.full_text) == (3.5, "3.5 pounds", "3.5 pounds per inch")


def test_percentages_round_halves_up():
    for denominator in (16, 80, 400, 2000):
        for count in range(denominator // 100 + 1, denominator * 99 // 100):
            tenths = (2000 * count + denominator) // (2 * denominator)
            assert str(format_percent(count / denominator)) == f"{tenths / 10:g}%"


def test_numbers_round_halves_away_from_zero():
    actual = [format_fixed(value, 2) for value in (2.675, 0.125, -1.005, 1.00499999, 1e14)]
    assert actual == ["2.68", "0.13", "−1.01", "1.00", "100,000,000,000,000.00"]
    assert format_scientific(1.005e-9) == "1.01 × 10⁻⁹"


@pytest.mark.parametrize(
    ("noun", "expected"),
    [
        *[("child", "children"), ("person", "people"), ("sheep", "sheep"), ("MP", "MPs")],
        *[("head of household", "heads of household"), ("US county", "US counties")],
    ],
)
def test_infer_plural(noun, expected):
    assert infer_plural(noun) == expected


@pytest.mark.parametrize(
    ("unit", "expected"),
    [
        *[("square miles", "square mile"), ("cubic feet", "cubic foot"), ("bushels", "bushel")],
        *[("degrees Celsius", "degree Celsius"), ("deaths per 100,000", "death per 100,000")],
        *[("euros at current prices", "euro at current prices"), ("cups a day", "cup a day")],
        *[("thousands of dollars", "thousand dollars"), ("miles/hour", "mile/hour")],
        *[(unit, "") for unit in ("ms", "m/s", "per 100,000", "per 1,000 births", "mm Hg", "")],
    ],
)
def test_get_singular_unit(unit, expected):
    assert get_singular_unit(unit) == expected
