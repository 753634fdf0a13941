"""The values of `anova`."""

from dataclasses import dataclass, field
from typing import Any

from lecturekit.inference.comparisons.hypotheses import (
    TEST_VALUES,
    build_verdict_values,
    format_degrees,
)
from lecturekit.inference.comparisons.sample_outputs import GroupValues, build_group_values
from lecturekit.kinds.anova.compute import OneWayAnova
from lecturekit.kinds.anova.options import KIND
from lecturekit.kinds.anova.term_tests import TermTests
from lecturekit.kinds.framework.values import ABSENT, Absent
from lecturekit.results.numbers import Count, Number
from lecturekit.runtime.context import StepContext

_SIGNIFICANT_DOC = "Whether the p-value, or for a model any term's, is below `alpha`."
_DF_RESID_DOC = "The denominator's degrees of freedom, in the test that is used."


@dataclass(frozen=True)
class FTestValues:
    """The values of the classical test, or of Welch's."""

    statistic: float = field(doc="That test's F. Welch's exists if every group has a spread.")
    df: Count | Number = field(doc="Its numerator's degrees of freedom.")
    df_resid: Count | Number = field(doc="Its denominator's degrees of freedom.")
    p_value: Number = field(doc="Its p-value.")
    significant: bool = field(doc="Whether that is below `alpha`.")


@dataclass(frozen=True)
class OneWayValues:
    """The values of a one-way analysis."""

    n: int = field(doc=TEST_VALUES["n"])
    statistic: float = field(doc="F, in the test that is used.")
    df: Count | Number = field(doc="The numerator's degrees of freedom, in the test that is used.")
    df_resid: Count | Number = field(doc=_DF_RESID_DOC)
    p_value: Number = field(doc=TEST_VALUES["p_value"])
    significant: bool = field(doc=_SIGNIFICANT_DOC)
    classical: FTestValues
    welch: FTestValues | Absent
    equal_variance: bool = field(doc="Whether the conclusion rests on the classical test.")
    eta_squared: float = field(
        doc="The share of the sample's variation that lies between the groups."
    )
    omega_squared: float = field(doc="A less biased estimate of that share in the population.")
    groups: dict[str, GroupValues]


@dataclass(frozen=True)
class TermValues:
    """The values of one term of a model."""

    df: int = field(doc="For a model, each term's degrees of freedom.")
    sum_sq: float | None = field(doc="Its sum of squares, in a linear model with classical errors.")
    statistic: float = field(doc="Its F or chi-square.")
    p_value: Number = field(doc="Its p-value.")
    significant: bool = field(doc="Whether that is below `alpha`.")
    partial_eta_squared: float | None = field(
        doc="Its sum of squares, over that plus the residuals'."
    )


@dataclass(frozen=True)
class ModelValues:
    """The values of a model's table."""

    n: int = field(doc=TEST_VALUES["n"])
    df_resid: int | None = field(doc=_DF_RESID_DOC)
    significant: bool = field(doc=_SIGNIFICANT_DOC)
    terms: dict[str, TermValues]


@KIND.values
def _build_one_way_values(result: OneWayAnova, context: StepContext) -> OneWayValues:
    def format_test(test: dict[Any, Any]) -> dict[str, Any]:
        degrees = {name: format_degrees(test[name]) for name in ("df", "df_resid")}
        verdict = build_verdict_values(test["p_value"], context)
        return {"statistic": test["statistic"], **degrees, **verdict}

    welch = result.welch
    return OneWayValues(
        n=result.samples.n,
        **format_test(result.test),
        classical=FTestValues(**format_test(result.classical_test)),
        welch=ABSENT if welch is None else FTestValues(**format_test(welch.to_dict("records")[0])),
        equal_variance=result.is_pooled,
        eta_squared=result.eta_squared,
        omega_squared=result.omega_squared,
        groups=build_group_values(result.samples),
    )


@KIND.values
def _build_model_values(result: TermTests, context: StepContext) -> ModelValues:
    model, terms = result.model, {}
    for row in result.term_rows:
        sum_sq = row.get("sum_sq")
        terms[row["term"]] = TermValues(
            df=row["df"],
            sum_sq=sum_sq,
            statistic=row["statistic"],
            **build_verdict_values(row["p_value"], context),
            partial_eta_squared=None if sum_sq is None else sum_sq / (sum_sq + model.fit.deviance),
        )
    is_significant = any(term.significant for term in terms.values())
    return ModelValues(model.rows.n, model.covariance.df, is_significant, terms)
