"""What a data set and its columns are, in the words that a handout uses."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal

from lecturekit.errors import UserError
from lecturekit.results.numbers import NO_UNIT, Number, Unit, format_amount
from lecturekit.results.words import capitalize_sentence, format_count, join_words

ColumnType = Literal["number", "category", "ordinal", "date", "text"]
Design = Literal["observational", "randomized", "census", "simulated"]


@dataclass(frozen=True)
class Variable:
    """The metadata of one column."""

    name: str
    label: str
    type: ColumnType
    unit: Unit = NO_UNIT
    # Level to label, in order; the first is the reference.
    levels: dict[str, str] = field(default_factory=dict)
    # Identifiers or free text: a step uses the column only if it names it.
    sensitive: bool = False
    # Sensitive and not shared: no value may be published.
    masked: bool = False
    # Assigned at random. Causal words apply to such a column alone.
    is_treatment: bool = False
    # The number for each level of the whole scale, even if `levels` lists only some.
    scores: dict[str, float] = field(default_factory=dict)
    # The level that a proportion counts, if the config or the levels settle it.
    success: str | None = None
    # Whether an ordinal's levels come from its cells, and not from the config or the file's labels.
    is_scale_inferred: bool = False
    # If the cells fit several scales, the scores of each.
    possible_scales: tuple[dict[str, float], ...] = ()

    def __post_init__(self) -> None:
        if not self.scores:
            object.__setattr__(self, "scores", {k: n for n, k in enumerate(self.levels, 1)})

    @property
    def reference(self) -> str | None:
        """The level that others are compared with, which is the first."""
        return next(iter(self.levels), None)

    @property
    def has_default_scores(self) -> bool:
        """Whether `levels` score 1, 2, 3 and so on, as the codes of a factor do."""
        return all(self.scores[level] == n for n, level in enumerate(self.levels, 1))

    @property
    def is_evenly_scored(self) -> bool:
        """Whether consecutive scores differ by a constant."""
        return len({round(b - a, 9) for a, b in pairwise(self.scores.values())}) <= 1

    @property
    def midpoint(self) -> float:
        """The score at the middle of the scale."""
        return _compute_midpoint(self.scores)

    def require_spacing(self) -> None:
        """Raise `UserError` if the distances between `levels` depend on an unsettled scale."""
        first = self.reference or ""
        self._require_agreement(
            "the distances between its levels",
            lambda scale: tuple(scale[level] - scale[first] for level in self.levels),
        )

    def require_origin(self, *, is_midpoint: bool) -> None:
        """Raise `UserError` if the scores, or their distances from the midpoint, are unsettled."""
        self._require_agreement(
            "its midpoint" if is_midpoint else "the scores that `mu` refers to",
            lambda scale: tuple(
                scale[level] - is_midpoint * _compute_midpoint(scale) for level in self.levels
            ),
        )

    def require_levels(self) -> None:
        """Raise `UserError` if the number of levels is unsettled."""
        self._require_agreement("its number of levels", len)

    def _require_agreement(
        self, subject: str, compute: Callable[[dict[str, float]], object]
    ) -> None:
        if len(set(map(compute, self.possible_scales))) <= 1:
            return
        sizes = join_words(sorted({len(scale) for scale in self.possible_scales}), "or")
        lines = (
            f"  {_quote_yaml(self.name)}: {{type: ordinal, levels: "
            f"[{', '.join(map(_quote_yaml, scale))}]}}"
            for scale in self.possible_scales
        )
        raise UserError(
            f'The values of "{self.name}" fit more than one scale, of {sizes} points, and this '
            f"step depends on {subject}.",
            "List every level that was offered, under `columns:` in the data set's config, "
            "as in one of:\n" + "\n".join(lines),
        )

    @property
    def is_categorical(self) -> bool:
        """Whether the column is a category or an ordinal."""
        return self.type in ("category", "ordinal")

    @property
    def heading(self) -> str:
        """For an axis or a table's column: `Sale price ($)`."""
        return capitalize_sentence(self.label) + self.unit_suffix

    @property
    def unit_suffix(self) -> str:
        """The unit in brackets after a space, if the label needs it."""
        # "Number of children (children)" would say it twice.
        named = self.unit.name and self.label != f"number of {self.unit.name}"
        return f" ({self.unit.name})" if named else ""

    def format_amount(self, value: float, *, within: float | None = None) -> Number:
        """Return `value` in the column's unit, precise enough to show the distance `within`."""
        return format_amount(value, self.unit, within=within)

    def format_difference(self, value: float, *, within: float | None = None) -> Number:
        """Return `value` as `format_amount` does, in the unit of a difference."""
        return format_amount(value, self.unit.of_difference, within=within)


def _compute_midpoint(scores: Mapping[str, float]) -> float:
    # Bare numbers may omit values between the ends, whereas worded levels are all listed.
    if any(re.fullmatch(r"-?[0-9.]+", level) for level in scores):
        return (min(scores.values()) + max(scores.values())) / 2
    values = list(scores.values())
    return (values[len(values) // 2] + values[(len(values) - 1) // 2]) / 2


def _quote_yaml(text: str) -> str:
    return text if re.fullmatch(r"\w[\w -]*", text) else json.dumps(text, ensure_ascii=False)


@dataclass(frozen=True)
class DatasetMetadata:
    """The metadata of one data set."""

    # A safe file stem: the cleaned copy is data/NAME.csv.
    name: str
    title: str
    row: str = "observation"
    rows: str = "observations"
    population: str = "the population"
    design: Design = "observational"
    credit: str = ""
    share: bool = False
    n: int = 0
    checksum: str = ""
    # The column that tells whose row it is, for repeated measures.
    id: str | None = None
    has_repeated_ids: bool = False

    def format_count(self, count: int) -> str:
        """Return `count` with the noun for a row: `98 houses`."""
        return format_count(count, self.row, self.rows)
