"""The values, table, figure and problems that describe the samples of a test."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from lecturekit.charts.plots.boxes import build_group_boxplot
from lecturekit.charts.spec import INK, ChartSpec, gg
from lecturekit.inference.comparisons.hypotheses import describe_groups, describe_rows
from lecturekit.inference.comparisons.problems import Problem, check_row_order
from lecturekit.inference.comparisons.samples import Samples
from lecturekit.prose.scoring import list_scores
from lecturekit.results.metadata import Variable
from lecturekit.results.numbers import Number, make_number
from lecturekit.results.words import capitalize_sentence
from lecturekit.runtime.context import StepContext
from lecturekit.runtime.tables import ColumnFormat, TableSpec


@dataclass(frozen=True)
class GroupValues:
    """The values of one sample."""

    n: int = field(doc="The size of each sample, by level or by column.")
    mean: Number = field(doc="The mean of each sample, by level or by column.")
    sd: Number | None = field(doc="The standard deviation of each sample, by level or by column.")
    median: Number = field(doc="The median of each sample, by level or by column.")


def build_groups_table(samples: Samples, *, quartiles: bool = False) -> TableSpec:
    """Return the size of each sample, with its mean and spread or with its `quartiles`."""
    rows, variable = samples.rows, samples.variable
    labels = {k: v if samples.by else capitalize_sentence(v) for k, v in samples.labels.items()}
    headings: dict[str, str | ColumnFormat] = {
        "group": ColumnFormat(rows[samples.by].heading if samples.by else "Variable", labels),
        "n": "n",
    }
    if quartiles:
        headings |= {"q1": "Lower quartile", "median": "Median", "q3": "Upper quartile"}
    else:
        headings |= {"mean": "Mean", "sd": "Standard deviation", "median": "Median"}
    if samples.by:
        caption = f"{variable.heading} by {rows[samples.by].label}."
    else:
        unit = f" ({variable.unit.name})" if variable.unit.name else ""
        caption = f"The {'two measurements' if samples.matched else 'sample'}{unit}."
    footnote = f"Levels are scored {list_scores(variable)}." if variable.is_categorical else ""
    return TableSpec(caption, samples.summary, headings, footnote)


def build_group_values(samples: Samples) -> dict[str, GroupValues]:
    """Return the values of each sample, by level or by column."""
    variable = samples.variable
    return {
        row["group"]: GroupValues(
            n=row["n"],
            mean=variable.format_amount(row["mean"]),
            sd=variable.format_difference(row["sd"]) if math.isfinite(row["sd"]) else None,
            median=variable.format_amount(row["median"]),
        )
        for row in samples.summary.to_dict("records")
    }


def build_groups_chart(
    samples: Samples, context: StepContext, *, means: bool, mu: float = 0
) -> ChartSpec:
    """Return box plots of the groups, or of one sample or the paired differences against `mu`."""
    rows, column = samples.rows, samples.column
    if samples.by and samples.design != "paired":
        return build_group_boxplot(rows, column, samples.by, context.colours, means=means)
    if samples.design == "paired":
        differences, column = samples.differences, "difference"
        unit = samples.unit
        rows = replace(
            rows,
            frame=differences.to_frame(column),
            columns={column: Variable(column, samples.difference_phrase, "number", unit)},
            about=replace(rows.about, row="pair", rows="pairs", id=None),
        )
    line = gg.geom_hline(yintercept=mu, linetype="dashed", color=INK)
    chart = build_group_boxplot(rows, column, None, context.colours, means=means, over=[line])
    marked = f" The dashed line is at {rows[column].format_amount(mu)}, as in the null hypothesis."
    return replace(chart, caption=chart.caption + marked, height=2.3)


def describe_samples(samples: Samples) -> str:
    """Return the opening of a sentence about `samples`: `Over 12 pairs`."""
    return describe_rows(samples.rows, samples.by, samples.n if samples.design == "paired" else 0)


def name_samples(samples: Samples, keys: Iterable[object] = ()) -> list[str]:
    """Return a phrase for each of `keys` in one sentence; by default, with the reference last."""
    names = [str(key) for key in keys] or list(reversed(samples.labels))
    if samples.matched or samples.by is None:
        return [samples.describe_sample(name) for name in names]
    return describe_groups((samples.labels[name] for name in names), samples.grouping)


def list_predictors(samples: Samples) -> list[Variable]:
    """Return the column whose groups are compared, if there is one."""
    return [samples.rows[samples.by]] if samples.by else []


def check_independence(samples: Samples) -> Iterator[Problem]:
    """Yield a problem if the order of the rows suggests that they are not independent."""
    # An id states the dependence, and random assignment justifies a test whatever the order.
    if not samples.rows.about.id and not any(v.is_treatment for v in list_predictors(samples)):
        yield from check_row_order(samples.operands)


def describe_spreads(samples: Samples) -> str:
    """Return a sentence, without its full stop, that compares the standard deviations."""
    ratio = samples.spread_ratio
    if ratio > 1e12:
        return "The values vary in some groups but not in all"
    return f"The largest standard deviation of a group is {make_number(ratio)} times the smallest"


def check_pooling(samples: Samples) -> Iterator[Problem]:
    """Yield a problem, for a test that pools the variances, if they clearly differ."""
    if samples.has_unequal_spread:
        yield Problem(
            "The test assumes that the groups have equal variances, and theirs differ.",
            f"{describe_spreads(samples)}, so pooling the variances is doubtful.",
        )
