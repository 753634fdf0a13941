import numpy as np
import pandas as pd
import pytest

from lecturekit.errors import UserError
from lecturekit.expressions.columns import bind_expression
from lecturekit.results.metadata import Variable
from lecturekit.results.numbers import Unit

NA = np.nan
COLUMNS = {
    "x": Variable("x", "eruption length", "number", Unit("minutes", "minute")),
    "big n": Variable("big n", "price", "number", Unit("$")),
    "g": Variable("g", "status", "category", levels={"no": "non-smoker", "yes": "smoker"}),
    "o": Variable("o", "rating", "ordinal", levels={"low": "low", "mid": "mid", "high": "high"}),
    "day": Variable("day", "day", "date"),
}
FRAME = pd.DataFrame(
    {
        "x": [1, 2, 4, NA],
        "big n": [4_000_000, 1, 2, 3],
        "g": ["no", "yes", None, "yes"],
        "o": ["high", "low", "mid", None],
        "day": pd.to_datetime(["2024-01-01", "2024-03-01", None, "2025-01-01"]),
    }
).astype({"big n": float, "g": "category", "o": "category"})
ROLES = {"v": "x", "cut": "2", "level": "yes", "levels": ["low", "high"], "typo": "xx"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-x^2 + 1", [0, -3, -15, NA]),
        ("`big n`^3", [6.4e19, 1, 8, 27]),
        ("2^-x", [0.5, 0.25, 0.0625, NA]),
        ("8 / (x * 2) - (1 - x)", [4, 3, 4, NA]),
        ("-x %% 3", [2, 1, 2, NA]),
        ("log(x, base = 4)", [0, 0.5, 1, NA]),
        ("round(x / 2 + 2)", [2, 3, 4, NA]),
        ("scale(x)", np.array([-4, -1, 5, NA]) / 3 / np.sqrt(7 / 3)),
        ("x - median(x, na.rm = TRUE)", [-1, 0, 2, NA]),
        ("pmax(x, 2)", [2, 2, 4, NA]),
        ("3", [3, 3, 3, 3]),
        ("$v > $cut", [0, 0, 1, NA]),
        ("2 != x", [1, 0, 1, NA]),
        ("!(x < 2)", [0, 1, 1, NA]),
        ("g != $level", [1, 0, NA, 0]),
        ('I(g == "smoker") * 2', [0, 2, NA, 2]),
        ("g == TRUE", [0, 1, NA, 1]),
        ("x > 1 & g", [0, 1, NA, NA]),
        ("x > 3 | g", [0, 1, 1, 1]),
        ("!(x < 3 & g)", [1, 0, 1, NA]),
        ('o >= "mid"', [1, 0, 1, NA]),
        ("o not in $levels", [0, 0, 1, NA]),
        ("x %in% 2:4", [0, 1, 1, NA]),
        ("between(x, 2, 3)", [0, 1, 0, NA]),
        ("is.na(x)", [0, 0, 0, 1]),
        ("as.numeric(o)", [3, 1, 2, NA]),
        ("ifelse(x > 1, x, NA)", [NA, 2, 4, NA]),
        ('ifelse(x > 1, "it\'s", g) == "it\'s"', [0, 1, 1, NA]),
        ('day < "2024-02-01"', [1, 0, NA, 0]),
        ("year(day) + (day - day)", [2024, 2024, NA, 2025]),
    ],
)
def test_expression_has_expected_values(text, expected):
    expression = bind_expression(text, COLUMNS, ROLES)
    assert expression.evaluate(FRAME).dtype == "float64"
    np.testing.assert_allclose(expression.evaluate(FRAME), expected)
    if expression.is_condition:
        kept = [value == 1 for value in expected]
        assert expression.compute_mask(FRAME).tolist() == kept


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("x < 3", "eruption length is below 3 minutes"),
        ("!(1 < x)", "eruption length is at most 1 minute"),
        ("`big n` >= 1234.567", "price is at least $1,234.567"),
        (
            'g == "no" & (o > "low" | is.na(o))',
            "status is non-smoker and (rating is above low or rating is missing)",
        ),
        ("o in $levels", "rating is low or high"),
        ("log(x + 1)", "log of (eruption length + 1)"),
        ("log(x)^2", "(log of eruption length) squared"),
    ],
)
def test_words(text, words):
    assert bind_expression(text, COLUMNS, ROLES).describe() == words


def test_it_lists_its_columns():
    assert bind_expression("g & $v > $cut & x < 9", COLUMNS, ROLES).columns == ["g", "x"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dya > 1", 'Did you mean "day"'),
        ('g == "yse"', 'Did you mean "yes"'),
        ("g == yes", 'goes in quotes: "yes"'),
        ("x > $cot", 'Did you mean "cut"'),
        ("$typo > 1", "neither a column nor a number"),
        ("g + 1", "needs numbers"),
        ('x == "a"', "cannot be compared"),
        ('g < "yes"', "no order"),
        ("x == NA", "is.na"),
        ("x & g", "A condition is needed"),
        ("log(x, 2, 3)", r"log\(x, base\)"),
        ("lgo(x)", 'Did you mean "log"'),
        ("__import__('os')", "no function"),
        ("x.to_csv('f')", "no function"),
        ("x[1]", "cannot be computed"),
    ],
)
def test_faults_are_found_before_any_row_is_read(text, message):
    with pytest.raises(UserError, match=message):
        bind_expression(text, COLUMNS, ROLES)


def test_longest_expression_allowed_can_be_computed():
    assert bind_expression("+".join(["x"] * 200), COLUMNS).evaluate(FRAME)[0] == 200
    condition = bind_expression(" | ".join(["x < 2"] * 100), COLUMNS)
    assert condition.compute_mask(FRAME).sum() == 1
