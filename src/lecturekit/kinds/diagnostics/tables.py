"""The tables of `diagnostics`."""

from functools import partial

import pandas as pd

from lecturekit.kinds.diagnostics.compute import Diagnostics
from lecturekit.kinds.diagnostics.options import KIND
from lecturekit.kinds.diagnostics.sentences import METHOD_NAMES
from lecturekit.results.numbers import count_decimals, format_fixed, format_p_value
from lecturekit.runtime.tables import ColumnFormat, TableSpec

_ASSUMPTIONS = {
    "linearity": "Linearity",
    "variance": "Constant variance",
    "normality": "Normal errors",
    "independence": "Unrelated neighbours",
    "dispersion": "Variance equal to the mean",
}


@KIND.table("checks")
def _build_checks_table(result: Diagnostics) -> TableSpec | None:
    """Each assumption's test and verdict."""
    records = [
        (METHOD_NAMES[check.method], test.statistic, test.p_value, _ASSUMPTIONS[name], check.holds)
        for name, check in result.checks.items()
        if check.method and (test := check.test)
    ]
    if not records:
        return None
    return TableSpec(
        "Tests of the model's assumptions.",
        pd.DataFrame(records, columns=["test", "statistic", "p_value", "assumption", "holds"]),
        {
            "assumption": "Assumption",
            "test": "Test",
            "statistic": "Statistic",
            "p_value": ColumnFormat("p-value", partial(format_p_value, alpha=result.alpha)),
            "holds": ColumnFormat("Verdict", {True: "reasonable", False: "doubtful"}),
        },
        "A verdict also weighs the size of a departure, and patterns that its test cannot see."
        + " The tests treat repeated measurements as independent, so they are rough."
        * bool(result.model.cluster),
    )


@KIND.table("vif")
def _build_vif_table(result: Diagnostics) -> TableSpec | None:
    """Variance inflation, with two terms or more."""
    if result.inflation is None:
        return None
    is_generalised = bool((result.inflation["df"] > 1).any())
    return TableSpec(
        "Variance inflation factors.",
        result.inflation,
        {
            "term": ColumnFormat("Term", {term.name: term.label for term in result.model.terms}),
            **({"df": "Coefficients"} if is_generalised else {}),
            "vif": "GVIF" if is_generalised else "VIF",
            "se_factor": "Factor on the standard error",
        },
        "A term with d coefficients has one generalised VIF, as in R's car package; its factor "
        "is GVIF to the power 1/(2d)." * is_generalised,
    )


@KIND.table("influence")
def _build_influence_table(result: Diagnostics) -> TableSpec:
    """The most unusual rows."""
    # Rounding keeps equal measures tied despite floating-point error.
    sizes = result.influence[["leverage", "standardised"]].abs().round(10)
    is_extreme = (sizes.rank(ascending=False, method="first") <= 3).any(axis=1)
    order = result.influence_order
    is_extreme.loc[order[:3]] = True
    index = order[is_extreme.loc[order].to_numpy()]
    decimals = max(3, count_decimals(result.most_influential["cooks_distance"], 2))
    residual = "studentised" if result.model.is_linear else "standardised"
    return TableSpec(
        f"The {result.model.rows.about.rows} with the most influence, the most leverage or the "
        "largest residuals.",
        result.influence.loc[index],
        {
            **({"row": ColumnFormat("Row", str)} if result.is_shared else {}),
            "cooks_distance": ColumnFormat(
                "Cook's distance", partial(format_fixed, decimals=decimals)
            ),
            "leverage": ColumnFormat("Leverage", decimals=3),
            residual: f"{residual.capitalize()} residual",
        },
        "Rows are counted from 1 in the data, without the header." * result.is_shared,
    )
