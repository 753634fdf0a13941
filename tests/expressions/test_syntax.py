import subprocess
import sys

import pytest

from lecturekit.errors import UserError
from lecturekit.expressions import syntax
from lecturekit.expressions.syntax import Name, parse_expression, quote_name


def format_with_brackets(node):
    match node:
        case syntax.Binary(op, left, right):
            return f"({format_with_brackets(left)} {op} {format_with_brackets(right)})"
        case syntax.Unary(op, operand):
            return f"({op}{format_with_brackets(operand)})"
    return node.text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-2^2", "(-(2 ^ 2))"),
        ("2^3**-4", "(2 ^ (3 ^ (-4)))"),
        ("a - b - c", "((a - b) - c)"),
        ("$y ~ . - a + b:c * d", "($y ~ ((. - a) + ((b : c) * d)))"),
        ("!a == b | c & d", "((!(a == b)) | (c & d))"),
        ("not a or b and c", "((!a) | (b & c))"),
        ("x<-1", "(x < (-1))"),
        ("1 < x <= 3", "((1 < x) & (x <= 3))"),
        ("a + 1 not in [1, 2]", "(!((a + 1) in [1, 2]))"),
        ("Sepal.Length %in% c(1) & größe", "((Sepal.Length in c(1)) & größe)"),
        ("poly(x, degree = 2) + t[1].b", "(poly(x, degree = 2) + t[1].b)"),
    ],
)
def test_precedence_is_that_of_r(text, expected):
    assert format_with_brackets(parse_expression(text)) == expected


@pytest.mark.parametrize("name", ["x", "Sale Price", "2020", "in", "not", "a`b\\c", "µg", "$x"])
def test_any_name_can_be_written(name):
    assert parse_expression(quote_name(name)) == Name(name)


def test_error_points_at_column():
    with pytest.raises(UserError) as caught:
        parse_expression("x + y = 3")
    assert str(caught.value).splitlines()[1:] == [
        "  x + y = 3",
        "        ^",
        "To compare two values, write ==.",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "x +",
        "(x",
        "'a",
        "Sale Price",
        "1e999",
        "x; y",
        "lambda x: x",
        "(" * 500,
        "-" * 500 + "1",
        "1+" * 900 + "1",
    ],
    ids=lambda text: text[:12],
)
def test_bad_syntax_is_user_error(text):
    with pytest.raises(UserError):
        parse_expression(text)


def test_parsing_and_expectations_need_no_pandas():
    code = "import sys, lecturekit.expressions.expect; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
