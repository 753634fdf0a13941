"""The options of `regression`, and the model that they specify."""

from typing import Literal

from lecturekit.errors import UserError
from lecturekit.expressions.formula import read_formula
from lecturekit.expressions.syntax import Dot, parse_expression, walk
from lecturekit.inference.models.model import FamilyName, ModelSpec
from lecturekit.kinds.framework.kind import Kind
from lecturekit.results.words import join_words
from lecturekit.runtime.context import StepContext
from lecturekit.runtime.options import Options
from lecturekit.spec.model import OneOrMore
from lecturekit.stats.models.glm_families import FAMILIES


class RegressionOptions(Options):
    """The options of `regression`."""

    formula: str
    """The model, as in R: `y ~ x + group`, with `*`, `:`, `0 +`, `.`, `log(x)`, `I(x^2)`,
    `poly(x, 2)`, `factor(x)` and `offset(x)`."""
    family: FamilyName = "gaussian"
    """The response's distribution. With gaussian, two outcomes give a linear probability model."""
    link: Literal["identity", "log", "logit", "probit", "cloglog", "inverse", "sqrt"] | None = None
    """It defaults to R's: identity, logit, log and inverse for the four families."""
    success: str | None = None
    """The outcome whose probability is modelled. It defaults to the second level."""
    robust: Literal["hc3"] | None = None
    """Standard errors that allow unequal variance. With `id:` they are cluster-robust anyway."""
    term: str | None = None
    """The coefficient that is tested in words. It defaults to the first after the intercept."""
    draw: OneOrMore[Literal["fit", "residuals", "error_curves"]] = ["fit"]
    """The figures: the fit with its band, the residuals drawn as lines, and normal curves along
    the line. `[]` draws none."""


KIND = Kind(
    "regression",
    RegressionOptions,
    summary="A linear or generalised linear model: coefficients, fit, equation and readings.",
    section=(
        "description",
        "equation",
        "symbols",
        "tables.coefficients",
        "tables.ratios",
        "interpretation",
        "figures.*",
        "tables.summary",
    ),
)


@KIND.check
def build_model_spec(options: RegressionOptions, context: StepContext) -> ModelSpec:
    """Validate `options` and parse the formula.

    Raises:
        UserError: The formula is invalid, or `link` or `success` does not suit the family.
    """
    links = FAMILIES[options.family].links
    link = options.link or links[0]
    if link not in links:
        message = (
            f"The {options.family} family takes the {join_words(links, 'or')} link, not {link}."
        )
        raise UserError(message, option="link")
    if options.success is not None and options.family not in ("gaussian", "binomial"):
        message = f"`success` names one of two outcomes, which a {options.family} model lacks."
        raise UserError(message, "Use `family: binomial`.", option="success")
    dataset = context.dataset
    try:
        if any(isinstance(node, Dot) for node in walk(parse_expression(options.formula))):
            dataset.all_columns()  # Raises if one of them could not be read.
        ids = [
            name for name, c in dataset.columns.items() if c.sensitive or name == dataset.about.id
        ]
        formula = read_formula(options.formula, dataset.columns, context.roles, not_in_dot=ids)
    except UserError as error:
        error.option = "formula"
        raise
    robust = options.robust is not None
    return ModelSpec(
        context.id, formula, options.family, link, options.success, robust, options.term
    )
