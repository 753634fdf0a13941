"""Formulas mean what they mean in R, and give R's columns."""

import numpy as np
import pandas as pd
import pytest

from lecturekit.errors import UserError
from lecturekit.expressions.design import learn_design
from lecturekit.expressions.design_factors import compute_orthogonal_polynomials
from lecturekit.expressions.formula import read_formula
from lecturekit.results.metadata import Variable

rng = np.random.default_rng(0)
FRAME = pd.DataFrame({name: rng.uniform(1, 9, 24) for name in ["y", "x", "z", "my var"]})
FRAME["a"] = pd.Categorical(list("pqr") * 8)
FRAME["b"] = pd.Categorical(list("uuuvvvwwwuuu") * 2)
COLUMNS = {name: Variable(name, name, "number") for name in ["y", "x", "z", "my var"]} | {
    name: Variable(name, name, "category", levels={k: k for k in FRAME[name].cat.categories})
    for name in "ab"
}
ROLES = {"response": "y", "features": ["z", "my var"], "cut": "3", "none": []}


def design(text):
    return learn_design(read_formula(text, COLUMNS, ROLES), FRAME)


@pytest.mark.parametrize(
    ("right", "expected"),
    [
        ("x + a", "1|x|aq|ar"),
        ("x:z + a + x", "1|aq|ar|x|x:z"),
        ("z:x + x * z", "1|x|z|z:x"),
        ("a * b", "1|aq|ar|bv|bw|aq:bv|ar:bv|aq:bw|ar:bw"),
        ("a / x", "1|aq|ar|ap:x|aq:x|ar:x"),
        ("a + x %in% a", "1|aq|ar|ap:x|aq:x|ar:x"),
        ("x + x:a", "1|x|x:aq|x:ar"),
        ("0 + x + a + b", "x|ap|aq|ar|bv|bw"),
        ("-1 + x", "x"),
        ("x - 1 + 1", "1|x"),
        ("1", "1"),
        ("(x + z + `my var`)^2 - x:z", "1|x|z|`my var`|x:`my var`|z:`my var`"),
        (". - a - b", "1|x|z|`my var`"),
        ("$features + z + $none", "1|z|`my var`"),
        ("log(x)+I(x**2)+I(2*z)+I(z/x)", "1|log(x)|I(x^2)|I(2 * z)|I(z/x)"),
        ("I(x > $cut) + I(a=='q')", '1|I(x > 3)|I(a == "q")'),
        ("poly(x,2) + offset(z)", "1|poly(x, 2)1|poly(x, 2)2"),
    ],
)
def test_column_names_match_r(right, expected):
    found = design(f"$response ~ {right}")
    matrix = found.build_matrix(FRAME)
    assert "|".join(matrix).replace("(Intercept)", "1") == expected


def test_poly_is_rs():
    # contr.poly(5)
    expected = np.array([[-2, -1, 0, 1, 2], [2, -1, -2, -1, 2]]).T / np.sqrt([10, 14])
    x = np.arange(2001.0, 2006)
    np.testing.assert_allclose(compute_orthogonal_polynomials(x, 2, x), expected, atol=1e-14)


def test_new_rows_keep_summaries_of_fitted_ones():
    found = design("y ~ scale(x) + I(z - mean(z)) + poly(`my var`, 3)")
    pd.testing.assert_frame_equal(
        found.build_matrix(FRAME.head(2)), found.build_matrix(FRAME).head(2)
    )
    assert found.build_matrix(FRAME)["scale(x)"].std(ddof=1) == pytest.approx(1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("y ~ x^2", r"I\(x\^2\)"),
        ("y ~ x**2", r"I\(x\^2\)"),
        ("y ~ 2 * x", r"I\(2 \* x\)"),
        ("y ~ 2020", "`2020`"),
        ("y = x", "=="),
        ("x + z", "response ~ predictors"),
        ("y ~ y + x", "cannot also be a predictor"),
        ("y ~ 0", "nothing to estimate"),
        ("y ~ x - zz", 'no column "zz"'),
        ("y ~ x + (1 | a)", "Random effects"),
        ("y ~ poly(x, 0)", "whole number"),
        ("y ~ poly(a, 2)", "needs numbers"),
        ("y ~ $feature", 'Did you mean "features"'),
        ("y ~ open('f')", 'no function "open"'),
        ("y ~ np", 'no column "np"'),
    ],
)
def test_errors_are_named(text, message):
    with pytest.raises(UserError, match=message):
        design(text)
