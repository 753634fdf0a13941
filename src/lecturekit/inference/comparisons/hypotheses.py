"""What the classical tests share: hypotheses in words, a one-row table and the null curve."""

import math
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from lecturekit.charts.plots.tails import build_tail_chart, find_tail_regions
from lecturekit.charts.spec import ChartSpec
from lecturekit.inference.comparisons.problems import Problem, check_design, report_problems
from lecturekit.inference.intervals import Interval, Intervals
from lecturekit.prose.conclusions import (
    describe_conclusion,
    describe_confidence,
    describe_population,
    describe_scope,
)
from lecturekit.results.metadata import Variable
from lecturekit.results.numbers import (
    NO_UNIT,
    Count,
    Number,
    Unit,
    format_amount,
    format_p_value,
    format_percent,
    round_half_up,
)
from lecturekit.results.quantities import PERCENTAGE, Quantity
from lecturekit.results.words import capitalize_sentence, format_count, join_sentences
from lecturekit.runtime.context import StepContext
from lecturekit.runtime.rows import Rows
from lecturekit.runtime.tables import ColumnFormat, TableSpec
from lecturekit.stats.distributions.families import Distribution
from lecturekit.stats.distributions.tail_areas import Region

_BOOLEAN_LEVELS = ("yes", "no", "true", "false")
_RELATIONS = {"two-sided": "differs from", "greater": "is greater than", "less": "is less than"}
# Below this p-value, the shaded area of a null distribution is too small to see.
_MIN_VISIBLE_AREA = 1e-4
TEST_VALUES = {
    "n": "The number of independent observations, or of pairs.",
    "p_value": "The p-value on which the conclusion rests.",
    "significant": "Whether the p-value is below `alpha`.",
}
TEST_TEXT = {
    "interpretation": "The finding, its size, the test's verdict and how far it reaches.",
    "finding": "The result, in sentences that stand alone.",
    "caveat": "The worst problem with the result, or nothing.",
    "discussion": "The interpretation without the numbers that the tables give.",
    "scope": "What the study's design allows a reader to conclude, or nothing.",
    "description": "What the sample shows.",
    "hypotheses": "The two hypotheses, as sentences.",
    "null_hypothesis": "The null hypothesis, as a clause.",
    "alternative_hypothesis": "The alternative hypothesis, as a clause.",
    "method": "The name of the test that was used.",
    "result": "The statistic and the p-value, as a paper reports them.",
    "conclusion": "The verdict.",
    "effect": "The size of the effect.",
}


@dataclass(frozen=True)
class Hypotheses:
    """A null and an alternative hypothesis, as clauses that can follow "that"."""

    null: str
    alternative: str
    side: str = "two-sided"

    @classmethod
    def from_value(cls, quantity: str, value: object, side: str) -> Hypotheses:
        """Return the hypotheses that compare `quantity` with `value`."""
        return cls(f"{quantity} is {value}", f"{quantity} {_RELATIONS[side]} {value}", side)

    @classmethod
    def from_groups(cls, quantity: str, other: str, reference: str, side: str) -> Hypotheses:
        """Return the hypotheses for two groups, each a phrase such as `in the “yes” group`."""
        claim = {
            "two-sided": f"{other} differs from that",
            "greater": f"is higher {other} than",
            "less": f"is lower {other} than",
        }[side]
        null = f"{quantity} is the same {other} as {reference}"
        return cls(null, f"{quantity} {claim} {reference}", side)


@dataclass(frozen=True, kw_only=True)
class Estimate(Quantity):
    """The quantity that a test is about. An open confidence limit is NaN."""

    low: float = field()
    high: float = field()
    null: float = field(doc="The value under the null hypothesis.")
    side: str

    def describe_interval(
        self,
        subject: str,
        context: StepContext,
        rows: Rows | None,
        formatter: Callable[[float], Number] | None = None,
    ) -> str:
        """Return the interval for `subject` as a sentence. `formatter` overrides the scale."""
        format_limit = formatter or self.scale.format_value
        if self.side == "greater":
            limits = f"at least {format_limit(self.low)}"
        elif self.side == "less":
            limits = f"at most {format_limit(self.high)}"
        elif formatter:
            limits = f"between {formatter(self.low)} and {formatter(self.high)}"
        else:
            limits = f"between {self.format_interval('and')}"
        opening = describe_confidence(context.level, rows.about if rows else None)
        return f"{opening} {subject} is {limits}."

    def check_interval(
        self, p_value: float, context: StepContext, noun: str = "interval"
    ) -> Iterator[Problem]:
        """Yield a problem if the interval, or `noun`, and `p_value` disagree about `null`."""
        is_excluded = self.low > self.null or self.high < self.null
        if is_excluded == (p_value < context.alpha):
            return
        level, alpha = format_percent(context.level), format_percent(context.alpha)
        reason = "The two come from different methods"
        if not math.isclose(context.level + context.alpha, 1):
            reason = f"Such an interval goes with a test at the {format_percent(1 - context.level)}"
            reason += " level"
        elif self.null in (self.low, self.high):
            reason = "Tied values put a limit exactly there"
        yield Problem(
            "The test and the confidence interval disagree.",
            f"The {level} {noun} {'excludes' if is_excluded else 'includes'} "
            f"{self.scale.format_value(self.null)}, although the test "
            f"{'does not reject' if is_excluded else 'rejects'} that value at the {alpha} level. "
            f"{reason}.",
        )


def build_verdict_values(p: float, context: StepContext) -> dict[str, Any]:
    """Return the values `p_value` and `significant`."""
    return {"p_value": format_p_value(p, context.alpha), "significant": bool(p < context.alpha)}


def describe_test(
    hypotheses: Hypotheses,
    p: float,
    context: StepContext,
    *,
    rows: Rows | None,
    predictors: list[Variable],
    description: str,
    observation: tuple[str, str],
    method: str,
    statistic: str,
    effect: str,
    problems: Iterable[Problem],
    interval: str = "",
    restatement: str = "",
    deviation: float = 0,
    directional_claim: str = "",
) -> dict[str, str]:
    """Return every sentence of a test, by its name in `TEST_TEXT`, and add its notes.

    Args:
        hypotheses: The hypotheses that are tested.
        p: The p-value.
        context: The step's context.
        rows: The rows that are tested; None for typed counts.
        predictors: The column whose groups are compared, if any.
        description: Sentences about the sample.
        observation: A sentence that stands alone, and the subject by which the verdict refers to
            it, such as `That difference`.
        method: The test's name as a noun phrase, such as `the paired t test`.
        statistic: The statistic with its value, such as `t(12) = 2.31`; empty if there is none.
        effect: A sentence about the effect size.
        problems: The test's problems, from the worst to the mildest.
        interval: A sentence that states the confidence interval.
        restatement: A sentence that precedes `effect` with the number that `finding` gives, and
            which `discussion` therefore omits.
        deviation: For a one-sided test, a number with the sign of the estimate minus its null.
        directional_claim: A clause that replaces the alternative in a significant conclusion.
    """
    alpha, side, problems = context.alpha, hypotheses.side, list(problems)
    stated, level = format_p_value(p, alpha).stated, format_percent(alpha)
    claim = directional_claim if directional_claim and p < alpha else hypotheses.alternative
    conclusion = describe_conclusion(p, alpha, claim, rows.about if rows else None)
    significance = (
        f"statistically significant at the {level} level "
        f"({'' if side == 'two-sided' else 'one-sided '}{stated})"
    )
    verdict = f"is {significance}"
    if deviation * {"two-sided": 0, "greater": 1, "less": -1}[side] < 0 and p >= alpha:
        verdict = f"is opposite in direction to the one tested for, so it is not {significance}"
        problems.append(
            Problem(
                "A one-sided test cannot detect a departure in the other direction.",
                "The data point the other way from the alternative. However far they did so, this "
                "test would not reject the null hypothesis.",
            )
        )
    elif p >= alpha:
        verdict = f"is not {significance}, which does not rule out a real one"
    scope = ""
    # The warning against a causal reading applies only if an association was found.
    if rows and predictors and (p < alpha or rows.about.design == "census"):
        scope = describe_scope(rows.about, predictors)
    population = f", {describe_population(rows)}," if rows else ""
    used = f"{capitalize_sentence(method)} gives {statistic}." if statistic else f"We use {method}."
    discussion = join_sentences(conclusion, interval, effect, scope)
    return {
        "interpretation": join_sentences(
            description, used, conclusion, interval, restatement, effect, scope
        ),
        "finding": f"{observation[0]} {observation[1]} {verdict}.",
        "caveat": report_problems([*problems, *check_design(rows)], context),
        "discussion": discussion,
        "scope": scope,
        "description": description,
        "hypotheses": f"The null hypothesis is that{population} {hypotheses.null}. "
        f"The alternative is that {hypotheses.alternative}.",
        "null_hypothesis": hypotheses.null,
        "alternative_hypothesis": hypotheses.alternative,
        "method": method,
        "result": f"{statistic}, {stated}" if statistic else stated,
        "conclusion": conclusion,
        "effect": join_sentences(restatement, effect),
    }


def register_test_sentences[ResultT](
    register: Callable[[str], Callable[[Callable[..., str | None]], object]],
    result_type: type[ResultT],
    describe: Callable[[ResultT, StepContext], dict[str, str]],
    **docs: str,
) -> None:
    """Register each sentence of `TEST_TEXT`, calling `describe` once for each result.

    Args:
        register: The kind's `sentence` decorator.
        result_type: The kind's result. It must be hashable, as a dataclass with `eq=False` is.
        describe: Returns the sentences by name, as `describe_test` does.
        **docs: The documentation of any further sentences that `describe` returns.
    """
    cache = weakref.WeakKeyDictionary[ResultT, dict[str, str]]()

    def make_reader(name: str, doc: str) -> Callable[..., str | None]:
        def get_sentence(result: ResultT, context: StepContext) -> str | None:
            if result not in cache:
                cache[result] = describe(result, context)
            return cache[result].get(name)

        get_sentence.__doc__, get_sentence.__annotations__ = doc, {"result": result_type}
        return get_sentence

    for name, doc in (TEST_TEXT | docs).items():
        register(name)(make_reader(name, doc))


def describe_mean(label: str, word: str = "mean", *, article: str = "the ") -> str:
    """Return a singular subject for any label: `the mean price`, `the mean of charges`."""
    return f"{article}{word} of {label}" if _looks_plural(label) else f"{article}{word} {label}"


def _looks_plural(label: str) -> bool:
    # The head of `number of visits` is not its last word.
    return " of " not in label and label.endswith("s") and not label.endswith(("ss", "us", "is"))


def _is_ambiguous(level: str) -> bool:
    """Return whether `level`, such as 3 or yes, means nothing without its column's label."""
    is_number = level.lstrip("-").replace(".", "").isdecimal()
    return len(level) == 1 or is_number or level.casefold() in _BOOLEAN_LEVELS


def describe_level(level: str, label: str) -> str:
    """Return `“survived”`, or with the column's `label` if that is needed: `“yes” for smoking`."""
    return f"“{level}” for {label}" if label and _is_ambiguous(level) else f"“{level}”"


def describe_group(level: str, grouping: str) -> str:
    """Return `in the “central” group`. A level such as 3 or yes also names its `grouping`."""
    if grouping and _is_ambiguous(level):
        return f"in the group with {describe_level(level, grouping)}"
    return f"in the “{level}” group"


def describe_groups(levels: Iterable[str], grouping: str) -> list[str]:
    """Return `describe_group` for the `levels` of one sentence, which names `grouping` once."""
    return [describe_group(level, "" if index else grouping) for index, level in enumerate(levels)]


def describe_rows(rows: Rows, by: str | None = None, pair_count: int = 0) -> str:
    """Return the opening of a description: `Among the 98 houses, grouped by cooling system`."""
    if pair_count:
        condition = f" for which {rows.condition}" if rows.condition else ""
        return f"Over {format_count(pair_count, 'pair')}{condition}"
    # `describe_group` names the column beside an ambiguous level.
    is_unnamed = by and not all(map(_is_ambiguous, rows[by].levels.values()))
    grouping = f", grouped by {rows[str(by)].label}" if is_unnamed else ""
    return f"Among the {rows.description}{grouping}"


def get_repeated_unit(unit: Unit) -> Unit:
    """Return the unit for the later numbers of a passage: a symbol stays, and words go."""
    return unit if unit.is_repeated else Unit(grouped=unit.grouped)


def format_amounts(values: list[float], unit: Unit) -> list[str]:
    """Return `values` with digits that resolve their range, and the full `unit` only once."""
    within = max(values) - min(values)
    repeated = get_repeated_unit(unit)
    return [
        str(format_amount(value, repeated if index else unit, within=within))
        for index, value in enumerate(values)
    ]


def make_percent_formatter(within: float) -> Callable[[float], Number]:
    """Return a formatter of proportions as percentages that resolves the distance `within`."""
    if 0 < abs(within) < 0.01:
        return partial(PERCENTAGE.format_value, within=within)
    return format_percent


def format_table_percent(share: float) -> str:
    """Return a percentage with at least one decimal, so that a column is aligned."""
    text = str(format_percent(share))
    return text if "." in text else text.replace("%", ".0%")


def format_degrees(df: float) -> Count | Number:
    """Return degrees of freedom as an integer, or with one decimal if fractional."""
    return Count(round(df)) if df == round(df) else Number(df, f"{df:,.1f}")


def format_with_degrees(symbol: str, *df: float) -> str:
    """Return `F(3, 1334)`, without thousands separators, which would be ambiguous."""
    texts = (f"{each:.{0 if each == round(each) else 1}f}" for each in df)
    return f"{symbol}({', '.join(texts)})"


def describe_effect_size(size: float, thresholds: tuple[float, ...], *, is_labelled: bool) -> str:
    """Return a clause with Cohen's label for `size`, to end the sentence that states it.

    Args:
        size: The effect size. It is rounded as it is printed, so that the two agree.
        thresholds: The least sizes that are small, medium and large.
        is_labelled: False gives nothing, as for an effect that chance could explain.
    """
    index = sum(round_half_up(abs(size), 3) >= threshold for threshold in thresholds)
    label = ("very small", "small", "medium", "large")[index]
    return f"; by the usual rule of thumb, that is {label}" if is_labelled else ""


def replace_non_finite(value: float) -> float | None:
    """Return `value`, or None if it is NaN or infinite."""
    return float(value) if math.isfinite(value) else None


def build_limit_values(low: float, high: float, unit: Unit = NO_UNIT) -> dict[str, Number | None]:
    """Return the values `conf_low` and `conf_high`; None for an open end."""
    width = replace_non_finite(high - low)
    ends = {"conf_low": low, "conf_high": high}
    return {
        name: format_amount(end, unit, within=width) if math.isfinite(end) else None
        for name, end in ends.items()
    }


def build_result_table(
    method: str,
    test: pd.DataFrame,
    headings: Mapping[str, str | ColumnFormat],
    context: StepContext,
    *,
    side: str = "two-sided",
    limits: ColumnFormat | None = None,
    footnote: str = "",
) -> TableSpec:
    """Return the one-row table of a test.

    Args:
        method: The test's name, for the caption.
        test: The row, with the columns of `headings` and any `p_value`, `conf_low`, `conf_high`.
        headings: The columns that precede the p-value.
        context: The step's context.
        side: The alternative. A one-sided test has one confidence limit.
        limits: The format of the confidence limits; None omits them.
        footnote: The table's footnote.
    """
    formats = dict(headings)
    if "p_value" in test:
        formats["p_value"] = make_p_value_column(context)
    for name, end, absent in (("conf_low", "lower", "less"), ("conf_high", "upper", "greater")):
        if limits is not None and side != absent:
            formats[name] = ColumnFormat(
                f"{format_percent(context.level)} {end}", limits.formatter, limits.decimals
            )
    sided = "" if side == "two-sided" else ", one-sided"
    return TableSpec(f"{capitalize_sentence(method)}{sided}.", test, formats, footnote)


def make_p_value_column(context: StepContext, text: str = "p-value") -> ColumnFormat:
    """Return the format of a column of p-values, with the heading `text`."""
    return ColumnFormat(text, lambda p: format_p_value(p, context.alpha))


def _describe_shading(p: float) -> str:
    return f"the p-value, and is {'too small to see' if p < _MIN_VISIBLE_AREA else 'shaded'}"


def build_null_chart(
    null: Distribution, symbol: str, observed: float, side: str, p: float, context: StepContext
) -> ChartSpec:
    """Return the `null` density with the p-value shaded. If two-sided, it is symmetric about 0."""
    stated = format_p_value(p, context.alpha).stated
    region = {
        "two-sided": f"at least as far from 0 as the observed {symbol}",
        "greater": f"at or above the observed {symbol}",
        "less": f"at or below the observed {symbol}",
    }[side]
    return build_tail_chart(
        null,
        find_tail_regions(observed, side),
        colours=context.colours,
        x_label=f"{symbol} statistic",
        caption=f"How {symbol} would vary from sample to sample if the null hypothesis were true. "
        f"The area {region} is {_describe_shading(p)}.",
        alt=f"The {null.description}, with the observed {symbol} of {Number(observed)} marked "
        f"({stated}).",
        observed=observed,
        symbol=symbol,
    )


def build_test_intervals(
    test: pd.DataFrame, side: str, context: StepContext, **fields: Any
) -> Intervals:
    """Return the interval of `test` if it has both limits. `fields` are those of `Interval`."""
    row = test.iloc[0]
    if side != "two-sided" or row[["conf_low", "conf_high"]].isna().any():
        return Intervals()
    interval = Interval(
        estimate=float(row["estimate"]),
        low=float(row["conf_low"]),
        high=float(row["conf_high"]),
        level=context.level,
        **fields,
    )
    return Intervals(intervals=(interval,))


def make_fisher_null(total: int, successes: int, n: int) -> Distribution:
    """Return the null distribution of a cell of a 2 by 2 table, whose margins are given."""
    # `make_distribution` would apply the limits on a typed `total`.
    return Distribution("hypergeometric", {"total": total, "successes": successes, "n": n})


def find_improbable_regions(null: Distribution, observed: int) -> list[Region]:
    """Return the tails of counts that are no more probable than the observed one."""
    model = null.frozen
    limit = model.logpmf(observed) + 1e-7
    low, high = map(int, model.support())
    candidates = range(max(int(model.mean()) - 1, low), min(int(model.mean()) + 2, high) + 1)
    mode = max(candidates, key=model.logpmf)
    if model.logpmf(mode) <= limit:
        return [(-math.inf, math.inf)]
    ends = []
    for outer in (low - 1, high + 1):
        inner = mode
        while abs(outer - inner) > 1:
            middle = (outer + inner) // 2
            outer, inner = (middle, inner) if model.logpmf(middle) <= limit else (outer, middle)
        ends.append(outer)
    tails = [(-math.inf, ends[0])] if ends[0] >= low else []
    return [*tails, *([(ends[1], math.inf)] if ends[1] <= high else [])]


# SciPy computes a kurtosis with the mean, which is 0 / 0 for a table of under 4 cases.
@np.errstate(invalid="ignore", divide="ignore")
def build_count_chart(
    null: Distribution, observed: int, what: str, side: str, p: float, context: StepContext
) -> ChartSpec:
    """Return the `null` probabilities with the p-value shaded. `what` follows "the number of"."""
    regions = (
        find_improbable_regions(null, observed)
        if side == "two-sided"
        else find_tail_regions(observed, side)
    )
    extreme = {
        "two-sided": f"no more probable than the observed {Count(observed)}",
        "greater": f"of {Count(observed)} or more",
        "less": f"of {Count(observed)} or fewer",
    }[side]
    return build_tail_chart(
        null,
        regions,
        colours=context.colours,
        x_label=f"Number of {what}",
        caption=f"The number of {what}, if the null hypothesis were true. The total probability "
        f"of counts {extreme} is {_describe_shading(p)}.",
        alt=f"The {null.description}, with the observed count of {Count(observed)} marked "
        f"({format_p_value(p, context.alpha).stated}).",
        observed=observed,
    )
