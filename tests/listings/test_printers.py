"""Printed expressions and formulas are run, and compared with the engine."""

import pickle

import numpy as np
import pytest
from listing_fixtures import DATASET, SOURCE, render_text, run_listing
from listing_runner import LANGUAGES

from lecturekit.expressions.columns import bind_expression
from lecturekit.expressions.design import learn_design
from lecturekit.expressions.formula import read_formula
from lecturekit.expressions.functions import FUNCTIONS
from lecturekit.listings import Selection

ROLES = {"v": "x", "cut": "2", "level": "yes", "levels": ["low", "high"]}
CONDITIONS = [
    *("$v > $cut", "2 != m", "m != k", "!(m < 2)", "g != $level", "g", "!flag", "g == TRUE"),
    *("m > 1 & g", "m > 3 | g", "!(m < 3 & g)", "(m > 3 | g) & x < 4", 'o >= "mid"', 'o < "low"'),
    *("o not in $levels", "m %in% 2:3", "!((m + 1) %in% c(2, 3))", "between(m, 2, 3)", "is.na(m)"),
    *("!is.na(m > 2)", "g != h", "x > mean(m)", "x < quantile(x, 0.3)", "abs(scale(m)) < 1"),
    *('day < "2024-02-01"', 'day >= "2024-01-01 10:00"', 'time > "2023-12-01"', "day != time"),
    *('code == "007"', 'id == "01"', '`=odd` %in% c("NA", "-1", "=1+1;@x", "größer")'),
    *('ifelse(m > 1, "it\'s", g) == "it\'s"', 'ifelse(x > 2, h, g) != "no"', "(m > 2) == (x > 2)"),
]
NUMBERS = [
    *("-x^2 + 1", "(-k)^2", "`big n`^3", "`big n` * `big n` * `big n`", "2^-k", "k^-1", "k^0.5"),
    *("8 / (x * 2) - (1 - x)", "-x %% 3", "(x * 2) %% 3", "2 * (k %/% 3)", "log(x, base = 4)"),
    *("log(x, 10)", "round(x)", "round(x, 1)", "round(`big n`, -6)", "1 / scale(x)", "rank(m)"),
    *("pmax(m, 2)", "pmin(m, x)", "as.numeric(o)", "as.numeric(code)", 'I(g == "yes") * pi * C'),
    *("ifelse(m > 1, x, NA)", "ifelse(m %in% 1:2, 0, x)", "ifelse(g | m > 2, 1, -1)", "time - day"),
    *("year(day) + month(day) * day(time)", "year(time)^3"),
    *(f"{name}(m / 2)" for name in ("log", "log2", "log10", "log1p", "exp", "sqrt", "abs")),
    *(f"{name}(m / 2)" for name in ("floor", "ceiling", "sign", "sin", "cos")),
    *(f"x - {name}(m)" for name in ("mean", "median", "sd", "var", "min", "max", "sum")),
]
FORMULAS = [
    *("y ~ x:k + x:g", "y ~ x:k + x:g + g"),
    *("y ~ 1", "y ~ x", "log(y) ~ log(x) + I(x^2)", "y ~ x * g", "y ~ g * h * x", "y ~ 0 + h + g"),
    *("y ~ (x + g + k)^2", "y ~ x:h", "y ~ h / x", "y ~ x:g + g", "y ~ o + code + flag"),
    *("y ~ `=odd` + `big n` + C", "y ~ factor(k) + factor(m)", "y ~ factor(round(x))"),
    *("y ~ poly(x, 3) + poly(k, 1)", "y ~ poly(x, 2, raw = TRUE) * g", "y ~ scale(x) + I(-k)"),
    *("y ~ I(x - mean(x)) + I(scale(k)^2)", "y ~ I(x > 3)", "y ~ 0 + I(x > 3)", "y ~ day + time"),
    *('y ~ I(h != "a"):x', 'y ~ I(h %in% c("a", "b"))', 'y ~ ifelse(x > 3, "big", "Small")'),
    *("y ~ x + offset(log(k)) + offset(C)", "g ~ x", "o ~ x", "I(y > 10) ~ x", "y ~ as.numeric(o)"),
    *(
        "y ~ factor(id)",
        "y ~ . - id - day - time - `=odd`",
        "y/k ~ I(1/x)",
        "y ~ I(`big n`^3/1e19)",
    ),
]


def test_expressions_cover_every_function():
    text = " ".join(CONDITIONS + NUMBERS)
    assert [name for name in FUNCTIONS if f"{name}(" not in text] == []


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("text", CONDITIONS)
def test_condition_selects_engine_rows(text, language):
    condition = bind_expression(text, DATASET.columns, ROLES).as_condition()
    selection = pickle.loads(pickle.dumps(Selection(SOURCE, ("y",), condition)))
    template = "{% set _ = frame(rows) %}\ny = {{ series('y') }}"
    output = run_listing(render_text(template, rows=selection), language)
    expected = DATASET.frame["y"][condition.compute_mask(DATASET.frame)]
    np.testing.assert_allclose(output.variables["y"], expected)


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("text", NUMBERS + [f"1 * ({c})" for c in CONDITIONS if " " in c])
def test_expression_gives_engine_values(text, language):
    expression = bind_expression(text, DATASET.columns, ROLES)
    template = "{% set _ = frame(source) %}\nvalues = {{ expression(tree) }}"
    output = run_listing(render_text(template, source=SOURCE, tree=expression), language)
    np.testing.assert_allclose(output.variables["values"], expression.evaluate(DATASET.frame))


def prepare_model(text):
    formula = read_formula(text, DATASET.columns, {})
    frame = DATASET.frame[list(formula.columns)]
    required = tuple(frame.columns[frame.isna().any()])
    frame = frame.dropna()
    levels = {"o": ("low", "mid", "high")} if "o" in frame else {}
    selection = Selection(SOURCE, tuple(frame), required_columns=required, levels=levels)
    response = bind_expression(formula.response, formula.columns).evaluate(frame)
    if formula.response_name in ("g", "o"):
        response = response.map({"yes": 0, "no": 1, "low": 1, "mid": 2, "high": 4})
    return learn_design(formula, frame), selection, frame, response


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("text", FORMULAS)
def test_formula_gives_engine_coefficients(text, language):
    design, selection, frame, response = prepare_model(text)
    names = """
        {% set data = frame(rows) %}{% set names = [] %}
        {% for each in design.columns %}{% set _ = names.append(coefficient(design, each.name)) %}
        {% endfor %}"""
    python = """
        fit = smf.ols({{ formula(design, subtract_offset=true) }}, {{ data }}).fit()
        estimates = fit.params[{{ names }}]"""
    r = """
        fit <- lm({{ formula(design) }}, data = {{ data }})
        estimates <- coef(fit)[{{ names }}]"""
    listing = render_text(names + python, names + r, rows=selection, design=design)
    target = response - (design.compute_offset(frame) if design.offsets else 0)
    matrix = design.build_matrix(frame)
    lengths = np.linalg.norm(matrix, axis=0)
    expected = np.linalg.lstsq(matrix / lengths, target)[0] / lengths
    actual = run_listing(listing, language).variables["estimates"]
    np.testing.assert_allclose(actual, expected, rtol=1e-5)


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize(
    ("text", "is_fixed", "is_summed"),
    [
        ("y ~ poly(x, 3) + scale(k)", False, False),
        ("y ~ I(x - mean(x)) + I(scale(k)^2)", True, False),
        ("y ~ h * factor(k)", False, True),
    ],
)
def test_formula_predicts_and_labels_terms(text, is_fixed, is_summed, language):
    design, selection, frame, response = prepare_model(text)
    design = design.with_sum_contrasts() if is_summed else design
    python = """
        {% set data = frame(rows) %}
        fit = smf.ols({{ formula(design, fixed=fixed) }}, {{ data }}).fit()
        predictions = fit.predict({{ data }}.head(5))
        test = anova_lm(fit, typ=3).loc[{{ term(design, design.formula.terms[-1], fixed) }}, "F"]
        intercept = fit.params.iloc[0]"""
    r = """
        {% set data = frame(rows) %}
        fit <- lm({{ formula(design, fixed=fixed) }}, data = {{ data }})
        predictions <- suppressWarnings(predict(fit, head({{ data }}, 5)))
        test <- anova(fit)[{{ term(design, design.formula.terms[-1], fixed) }}, "F value"]
        intercept <- coef(fit)[1]"""
    listing = render_text(python, r, rows=selection, design=design, fixed=is_fixed)
    variables = run_listing(listing, language).variables
    matrix = design.build_matrix(frame)
    estimates = np.linalg.lstsq(matrix, response)[0]
    np.testing.assert_allclose(variables["predictions"], (matrix @ estimates)[:5])
    np.testing.assert_allclose(variables["intercept"], estimates[0])
    assert variables["test"] > 0


@pytest.mark.parametrize(
    ("text", "python", "r"),
    [
        ("y ~ x * g + k", '"y ~ x * g + k"', "y ~ x * g + k"),
        ("log(y) ~ I(k^2) - 1", '"np.log(y) ~ 0 + I(k ** 2)"', "log(y) ~ 0 + I(k^2)"),
        ("g ~ factor(k)", "\"I(1 * (g == 'no')) ~ C(k)\"", 'I(g == "no") ~ factor(k)'),
    ],
)
def test_formula_text_is_idiomatic(text, python, r):
    design, *_ = prepare_model(text)
    template = "{% set _ = frame(source) %}{{ formula(design) }}"
    listing = render_text(template, source=SOURCE, design=design)
    assert (listing.python.body, listing.r.body) == (python, r)
