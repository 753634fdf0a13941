import ast

import pytest

from lecturekit.listings.wrapping import wrap_code
from lecturekit.results.listing import LINE_WIDTH

NAMES = [f"variable_{index}" for index in range(14)]
LABELS = 'labs(x="Floor area (square feet), + more", y="Sale price, in # of dollars")'


@pytest.mark.parametrize(
    "code",
    [
        f'ggplot(houses, aes("area", "price")) + geom_point() + {LABELS}',
        f'plot = ggplot(houses, aes("area", "price")) + geom_point() + {LABELS}',
        f'(\n    ggplot(houses, aes("area", "price")) + {LABELS}\n)',
        f'fit = smf.ols("y ~ {" + ".join(NAMES)}", houses).fit()',
        f'formula = "y ~ {" + ".join(NAMES)}"',
        f"print(houses[{NAMES}].describe())",
        f"rows = houses[{' & '.join(f'({name} > 1)' for name in NAMES)}].dropna(subset={NAMES})",
        f"for index in range(3):\n    values = [f({', '.join(NAMES[:6])}) for each in others]",
        f"x = 1  # {' '.join(NAMES)}",
    ],
)
def test_wrapped_python_is_same_program(code):
    wrapped = wrap_code(code, "python")
    assert ast.dump(ast.parse(wrapped)) == ast.dump(ast.parse(code))
    assert max(map(len, wrapped.split("\n"))) <= LINE_WIDTH


def test_r_lines_end_with_operator():
    assert wrap_code(f"ggplot(houses, aes(area, price)) + geom_point() + {LABELS}", "r") == (
        f"ggplot(houses, aes(area, price)) +\n  geom_point() +\n  {LABELS}"
    )
    assert wrap_code(f"fit <- lm(y ~ {' + '.join(NAMES[:8])}, data = houses)", "r") == (
        f"fit <- lm(\n  y ~ {' + '.join(NAMES[:6])} +\n  variable_6 + variable_7,\n"
        "  data = houses\n)"
    )


def test_assigned_r_formula_breaks_between_terms():
    assert wrap_code(f"formula <- y ~ {' + '.join(NAMES[:8])}", "r") == (
        f"formula <- y ~ {' + '.join(NAMES[:5])} +\n  {' + '.join(NAMES[5:8])}"
    )


def test_long_text_is_not_broken():
    code = f'x = "{", ".join(NAMES)}"'
    assert wrap_code(code, "python") == code
