"""Tests each term of a fitted model, by sums of squares, deviances or Wald statistics."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from lecturekit.errors import UnsupportedDataError
from lecturekit.inference.models.model import FittedModel, Term
from lecturekit.stats.hypothesis_tests.anova import compute_term_contrasts
from lecturekit.stats.models.fit import fit_model
from lecturekit.stats.models.glm_families import FAMILIES
from lecturekit.stats.models.standard_errors import run_wald_test

# For each term, the indices of the columns that it is adjusted for, and of its own.
type NestedColumns = list[tuple[list[int], list[int]]]


@dataclass(frozen=True, eq=False)
class TermTests:
    """The test of each term of a model."""

    model: FittedModel
    sums_type: str = field(doc="`I`, `II` or `III`.")
    table: pd.DataFrame = field(doc="A row for each term, and with `sum_sq` for the residuals.")

    @property
    def term_rows(self) -> list[dict[Any, Any]]:
        """The rows of `table` for the terms."""
        return self.table.to_dict("records")[: len(self.model.terms)]

    @property
    def symbol(self) -> str:
        """The statistic's symbol."""
        return "χ²" if self.model.covariance.df is None else "F"

    @property
    def has_marginal_terms(self) -> bool:
        """Whether an interaction contains another term."""
        return any(a.factors > b.factors for a in self.model.terms for b in self.model.terms)

    @property
    def is_adjusted_for_all(self) -> bool:
        """Whether each term is tested after all the others."""
        if self.sums_type == "I":
            return len(self.model.terms) == 1
        return self.sums_type == "III" or not self.has_marginal_terms

    @property
    def has_patsy_order(self) -> bool:
        """Whether patsy, which groups terms by their numeric factors, keeps the terms' order."""
        factors = self.model.design.factors
        numeric = {name for name in factors if factors[name].kind not in ("category", "condition")}
        keys = [term.factors & numeric for term in self.model.terms]
        return keys == sorted(keys, key=[frozenset(), *keys].index)


def run_term_tests(model: FittedModel, sums_type: str) -> TermTests:
    """Test each term of `model`, with sums of squares of type `I`, `II` or `III`.

    Raises:
        UnsupportedDataError: The model has no term, or no error to test one against.
    """
    if not model.terms:
        raise UnsupportedDataError("The model has no terms to test.", option="model")
    if model.fit.is_exact:
        raise UnsupportedDataError(
            "The model fits every row exactly, so no error is left to test a term against."
        )
    nested = [
        (_list_adjusting_columns(model, term, sums_type), list(term.columns))
        for term in model.terms
    ]
    X = model.build_sum_coded_matrix() if sums_type == "III" else model.X
    table = pd.DataFrame({"term": term.name, "df": len(term.columns)} for term in model.terms)
    if model.errors != "classical":
        table = _add_wald_tests(table, model, X, nested)
    elif model.is_linear:
        table = _add_sums_of_squares(table, model, X, nested)
    else:
        table = _add_deviances(table, model, X, nested)
    return TermTests(model, sums_type, table)


def _list_adjusting_columns(model: FittedModel, term: Term, sums_type: str) -> list[int]:
    others = [other for other in model.terms if other is not term]
    if sums_type == "I":
        others = others[: model.terms.index(term)]
    elif sums_type == "II":
        others = [other for other in others if not other.factors > term.factors]
    return [0] * model.has_intercept + [index for other in others for index in other.columns]


def _add_sums_of_squares(
    table: pd.DataFrame, model: FittedModel, X: pd.DataFrame, nested: NestedColumns
) -> pd.DataFrame:
    fit = model.fit
    contrasts = compute_term_contrasts(fit, model.X, X, nested)
    table["sum_sq"] = [np.sum((contrast @ fit.estimates) ** 2) for contrast in contrasts]
    table["mean_sq"] = table["sum_sq"] / table["df"]
    table["statistic"] = table["mean_sq"] / fit.dispersion
    table["p_value"] = stats.f.sf(table["statistic"], table["df"], fit.df_resid)
    residuals = {"df": fit.df_resid, "sum_sq": fit.deviance, "mean_sq": fit.dispersion}
    return pd.concat([table, pd.DataFrame([{"term": "Residuals", **residuals}])], ignore_index=True)


def _add_deviances(
    table: pd.DataFrame, model: FittedModel, X: pd.DataFrame, nested: NestedColumns
) -> pd.DataFrame:
    fit, matrix = model.fit, X.to_numpy()
    pairs = [(frozenset(others), frozenset(others + own)) for others, own in nested]
    with np.errstate(all="ignore"):
        deviances = {
            columns: fit_model(
                matrix[:, sorted(columns)], model.y, model.family, model.link, model.offset
            ).deviance
            for columns in {columns for pair in pairs for columns in pair}
        }
    if not np.isfinite(list(deviances.values())).all():
        raise UnsupportedDataError(
            "With no intercept and this link, there is no simpler model to test against."
        )
    table["deviance"] = [max(deviances[small] - deviances[large], 0) for small, large in pairs]
    if FAMILIES[model.family].estimates_dispersion:
        f = table["deviance"] / table["df"] / fit.dispersion
        return table.assign(statistic=f, p_value=stats.f.sf(f, table["df"], fit.df_resid))
    chi_square = table["deviance"]
    return table.assign(statistic=chi_square, p_value=stats.chi2.sf(chi_square, table["df"]))


def _add_wald_tests(
    table: pd.DataFrame, model: FittedModel, X: pd.DataFrame, nested: NestedColumns
) -> pd.DataFrame:
    """Use the model's robust or clustered covariance, which sums of squares would ignore."""
    fit, covariance = model.fit, model.covariance
    tests = [
        run_wald_test(contrast @ fit.estimates, contrast @ covariance.root, covariance.df)
        for contrast in compute_term_contrasts(fit, model.X, X, nested)
    ]
    if None in tests:
        raise UnsupportedDataError(
            "There are too few independent observations to test "
            f"{model.terms[tests.index(None)].label} with this model’s standard errors."
        )
    table[["statistic", "p_value"]] = np.array(tests)
    if covariance.df is None:
        table["statistic"] *= table["df"]
    return table
