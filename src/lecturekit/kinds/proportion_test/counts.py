"""The successes and trials of one or two groups, from a column or from the options."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from lecturekit.errors import UnsupportedDataError
from lecturekit.inference.comparisons.hypotheses import describe_groups
from lecturekit.inference.comparisons.samples import (
    order_groups,
    select_complete_sets,
    select_one_row_each,
)
from lecturekit.kinds.proportion_test.options import ProportionOptions
from lecturekit.prose.descriptions import quote_level
from lecturekit.results.metadata import DatasetMetadata
from lecturekit.results.numbers import Count
from lecturekit.results.words import infer_plural
from lecturekit.runtime.context import StepContext
from lecturekit.runtime.rows import Rows

_COIN_SIDES = {"h": "heads", "head": "heads", "t": "tails", "tail": "tails"}


@dataclass(frozen=True)
class Counts:
    """The counts of each group, with the reference first."""

    labels: dict[str, str] = field(doc="By level of `by`, by column, or by typed label.")
    successes: list[int]
    trials: list[int]
    event: str = field(doc='The noun phrase after "the proportion of".')
    about: DatasetMetadata
    grouping: str = field(default="group", doc="What the groups are levels of.")
    quantity_key: str = field(default="proportion", doc="The `quantity` of the `Interval`.")
    rows: Rows | None = None
    success_level: str = ""
    has_duplicates: bool = field(default=False, doc="Whether repeated rows were dropped.")
    pairs: list[list[int]] | None = field(
        default=None, doc="Paired failures and successes: the reference's in rows."
    )

    @property
    def shares(self) -> list[float]:
        """The proportion of successes in each group."""
        return [k / n for k, n in zip(self.successes, self.trials, strict=True)]

    @property
    def min_count(self) -> int:
        """The smallest number of successes or of failures in a group."""
        return min(min(k, n - k) for k, n in zip(self.successes, self.trials, strict=True))

    @property
    def discordant_count(self) -> int:
        """The number of pairs whose outcomes differ."""
        return self.pairs[0][1] + self.pairs[1][0] if self.pairs else 0

    @property
    def group_phrases(self) -> list[str]:
        """A prepositional phrase for each group, such as `in the “new” group`.

        Sentences mention the reference last, so only the other group's phrase names `grouping`.
        """
        if self.pairs:
            return [f"under {quote_level(label)}" for label in self.labels.values()]
        grouping = self.grouping if self.rows else ""
        return describe_groups(reversed(self.labels.values()), grouping)[::-1]

    @property
    def contrast(self) -> str:
        """The difference in words, such as `“new” minus “old”`."""
        return " minus ".join(map(quote_level, reversed(self.labels.values())))


def read_typed_counts(options: ProportionOptions) -> Counts:
    """Return the counts in `options.successes` and `options.trials`."""
    names = options.labels or (["first", "second"] if len(options.trials) == 2 else ["sample"])
    is_coin = options.success in ("heads", "tails")
    noun = options.trial or ("toss" if is_coin else "trial")
    plural = infer_plural(noun)
    event = options.success or "successes"
    if options.success and not is_coin:
        event = f"{plural} with the outcome {quote_level(options.success)}"
    about = DatasetMetadata("counts", "", noun, plural)
    return Counts({name: name for name in names}, options.successes, options.trials, event, about)


def read_column_counts(column: str, options: ProportionOptions, context: StepContext) -> Counts:
    """Return the counts of `column`, with each individual counted once in each group.

    Raises:
        UserError: The success is ambiguous, `by` does not have two levels, or the rows are
            neither independent nor paired.
    """
    by, paired_with = options.by, options.paired_with
    outcomes = [name for name in (paired_with, column) if name is not None]
    selected = context.select_rows(groups=[*outcomes, by])
    # A level that does not occur in these rows can still be the success.
    levels = {
        level: label
        for name in reversed(outcomes)
        for level, label in (context.dataset[name].levels or selected[name].levels).items()
    }
    if (
        paired_with
        and len(levels) > 2
        and selected[column].levels.keys().isdisjoint(selected[paired_with].levels)
    ):
        message = f'"{column}" and "{paired_with}" have no level in common.'
        hint = "Code the two outcomes in the same way."
        raise UnsupportedDataError(message, hint, option="paired_with")
    success = selected.find_shared_success(outcomes, options.success)
    rows = select_one_row_each(selected, outcomes, by, context, "A test of proportions")
    has_duplicates, key = rows.n < selected.n, ["proportion", column]
    if by is None:
        labels = {name: rows[name].label for name in outcomes}
        if len(set(labels.values())) < len(labels):
            labels = {name: name for name in labels}
        samples = [rows.frame[name] for name in labels]
        key += ["paired_with", paired_with] if paired_with else []
    else:
        labels = _order_two_groups(rows, by, options.reference)
        rows = select_complete_sets(rows, by, context) if rows.cluster else rows
        samples = [rows.frame.loc[rows.frame[by] == level, column] for level in labels]
        is_reordered = list(labels) != list(rows[by].levels)
        key += ["by", by, *(["from", next(iter(labels))] if is_reordered else [])]
    return Counts(
        labels,
        successes=[int((sample == success).sum()) for sample in samples],
        trials=list(map(len, samples)),
        event=_describe_event(rows, column, levels, success, is_wide=bool(paired_with)),
        about=rows.about,
        grouping=rows[by].label if by else "variable",
        quantity_key=":".join(key),
        rows=rows,
        success_level=success,
        has_duplicates=has_duplicates,
        pairs=_count_pairs(samples, success) if paired_with or rows.cluster else None,
    )


def _order_two_groups(rows: Rows, by: str, reference: str | None) -> dict[str, str]:
    labels = order_groups(rows, by, reference)
    if len(labels) > 2:
        raise UnsupportedDataError(
            f"This test compares two proportions, but there are {Count(len(labels))} levels "
            f"of {rows[by].label}.",
            "Use `contingency` to compare them all, or keep two with `where`.",
            option="by",
        )
    return labels


def _describe_event(
    rows: Rows, column: str, levels: dict[str, str], success: str, *, is_wide: bool
) -> str:
    sides = {k: _COIN_SIDES.get(v.casefold(), v.casefold()) for k, v in levels.items()}
    if set(sides.values()) == {"heads", "tails"}:
        return sides[success]
    label = levels.get(success, success)
    if is_wide:
        return f"{quote_level(label)} outcomes"
    return f"{rows.about.rows} with {quote_level(label)} for {rows[column].label}"


def _count_pairs(samples: list[pd.Series], success: str) -> list[list[int]]:
    reference, other = ((sample == success).to_numpy() for sample in samples)
    table: list[list[int]] = np.bincount(2 * reference + other, minlength=4).reshape(2, 2).tolist()
    return table
