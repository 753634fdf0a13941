"""Collects the confidence intervals that several steps give for one quantity."""

import math
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Literal

from lecturekit.errors import UnsupportedDataError, UserError, build_unknown_name_error
from lecturekit.inference.intervals import Interval, Intervals
from lecturekit.inference.models.common_rows import make_model_names
from lecturekit.inference.models.model import FittedModel
from lecturekit.kinds.compare.options import CompareOptions
from lecturekit.results.numbers import format_percent
from lecturekit.results.quantities import Scale
from lecturekit.results.words import join_words
from lecturekit.runtime.context import StepContext

# Widths within this ratio differ by little more than simulation error.
SIMILAR_WIDTH_RATIO = 1.2


@dataclass(frozen=True)
class NamedInterval:
    """An interval, with names that are unique in its comparison."""

    key: str = field(doc="For templates.")
    name: str = field(doc="Precedes `interval` in a sentence.")
    label: str = field(doc="Stands on its own.")
    interval: Interval
    excludes_null: bool

    @property
    def width(self) -> float:
        """The distance between the limits."""
        return self.interval.high - self.interval.low


@dataclass(frozen=True)
class IntervalComparison:
    """Two or more intervals for one quantity."""

    entries: list[NamedInterval]
    reference: Interval = field(doc="Gives the quantity's phrase, unit and null value.")
    level: float | None = field(doc="None if the confidence levels differ.")

    @property
    def widest(self) -> NamedInterval:
        """The first entry with the largest width."""
        return max(self.entries, key=lambda entry: entry.width)

    @property
    def narrowest(self) -> NamedInterval:
        """The first entry with the smallest width."""
        return min(self.entries, key=lambda entry: entry.width)

    @property
    def width_ratio(self) -> float | None:
        """The largest width over the smallest, or None if that is 0."""
        return self.widest.width / self.narrowest.width if self.narrowest.width > 0 else None

    @property
    def has_similar_widths(self) -> bool:
        """Whether the widths are within `SIMILAR_WIDTH_RATIO` of each other."""
        return self.widest.width <= SIMILAR_WIDTH_RATIO * self.narrowest.width

    @property
    def agree_about_null(self) -> bool:
        """Whether all of the intervals exclude the null value, or none does."""
        return len({entry.excludes_null for entry in self.entries}) == 1

    @property
    def overlap(self) -> bool:
        """Whether some value is in every interval."""
        intervals = [entry.interval for entry in self.entries]
        return max(each.low for each in intervals) <= min(each.high for each in intervals)

    def compare_width(self, entry: NamedInterval) -> Literal["wider", "narrower", "similar"]:
        """Return how the width of `entry` compares with that of the last entry."""
        last_width = self.entries[-1].width
        if entry.width > SIMILAR_WIDTH_RATIO * last_width:
            return "wider"
        return "narrower" if last_width > SIMILAR_WIDTH_RATIO * entry.width else "similar"

    @property
    def decimal_count(self) -> int:
        """The decimals in a listing's limits, which give each width four significant digits."""
        widths = [entry.width for entry in self.entries if 0 < entry.width < math.inf]
        return max(0, 3 - math.floor(math.log10(min(widths, default=1))))


def compare_intervals(options: CompareOptions, context: StepContext) -> IntervalComparison:
    """Return the intervals of the steps `options.intervals` for their shared quantity.

    Raises:
        UserError: The steps share no quantity, or give fewer than two intervals for it.
    """
    products = {
        step: context.get_product(step, Intervals, "a confidence interval", "intervals")
        for step in options.intervals
    }
    quantity = _choose_quantity(products, options.term)
    matches = [
        (step, interval)
        for step, product in products.items()
        for interval in product.intervals
        if interval.quantity == quantity
    ]
    if len(matches) < 2:
        raise UserError("There is only one interval here to compare.", option="intervals")
    intervals = [interval for _, interval in matches]
    # The table and the figure show stored values, so a scale that converts them does not apply.
    scales = [each.scale for each in intervals if each.scale.factor == 1 and not each.scale.base]
    scale = max(scales, key=lambda each: len(each.full_unit), default=Scale())
    reference = replace(intervals[0], scale=scale)
    level = reference.level if len({each.level for each in intervals}) == 1 else None
    prefixes = ["" if level else f"{format_percent(each.level)} " for each in intervals]
    methods = [prefix + each.method for prefix, each in zip(prefixes, intervals, strict=True)]
    labels = make_model_names(len(matches), options.labels) if options.labels else []
    key_counts, null, entries = Counter(each.key for each in intervals), reference.null, []
    for index, (step, each) in enumerate(matches):
        suffix = f" ({step})" * (methods.count(methods[index]) > 1)
        name, label = (
            methods[index] + suffix,
            prefixes[index] + (each.label or each.method) + suffix,
        )
        entries.append(
            NamedInterval(
                key=each.key if key_counts[each.key] == 1 else f"{step}_{each.key}",
                name=labels[index] if labels else name,
                label=labels[index] if labels else label,
                interval=each,
                excludes_null=null is not None and not each.low <= null <= each.high,
            )
        )
    return IntervalComparison(entries, reference, level)


def _choose_quantity(products: dict[str, Intervals], term: str | None) -> str:
    for step, product in products.items():
        if not product.intervals:
            message = f'The step "{step}" has no interval to compare.'
            raise UnsupportedDataError(message, option="intervals")
    quantities = [[each.quantity for each in product.intervals] for product in products.values()]
    shared = [name for name in quantities[0] if all(name in each for each in quantities)]
    if not shared:
        subjects = (f'"{k}" is about {v.intervals[0].phrase}' for k, v in products.items())
        message = f"These intervals are not for the same quantity: {join_words(subjects)}."
        raise UserError(message, option="intervals")
    quantity = term or next((each[0] for each in quantities if each[0] in shared), shared[0])
    models = [product for product in products.values() if isinstance(product, FittedModel)]
    for model in models:
        if quantity not in shared and quantity in model.aliases:
            quantity = model.names[model.aliases[quantity]]
    if quantity not in shared:
        noun = "quantity in all of these steps called"
        error = build_unknown_name_error(noun, quantity, dict.fromkeys(shared))
        error.option = "term"
        raise error
    if len({model.scale.linear for model in models}) > 1:
        scales = join_words(f'"{model.step}" adds to {model.scale.linear}' for model in models)
        message = f"These coefficients are on different scales: {scales}."
        raise UserError(message, option="intervals")
    chosen = {
        k: next(x for x in v.intervals if x.quantity == quantity) for k, v in products.items()
    }
    if len({each.outcome for each in chosen.values() if each.sample_key}) > 1:
        subjects = (f'"{step}" is about {each.phrase}' for step, each in chosen.items())
        message = f"These intervals are not for the same quantity: {join_words(subjects)}."
        hint = "Give the steps the same response and the same `success`."
        raise UserError(message, hint, option="intervals")
    if len({each.sample_key for each in chosen.values()} - {""}) > 1:
        steps = join_words(f'"{step}"' for step in chosen)
        message = f"These intervals are not for the same quantity: {steps} use different rows."
        hint = "Give the steps the same `dataset` and `where`. To compare groups, use `by`."
        raise UserError(message, hint, option="intervals")
    return quantity
