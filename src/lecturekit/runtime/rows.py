"""The rows that a step works on: filtered, complete, and typed."""

import zlib
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from lecturekit.data.dataset import Dataset
from lecturekit.data.outcomes import find_default_success, find_level
from lecturekit.data.privacy.pseudonyms import pseudonymize
from lecturekit.errors import UnsupportedDataError, UserError
from lecturekit.expressions.columns import Expression
from lecturekit.expressions.conditions import WITHHELD
from lecturekit.listings import DataSource, Selection
from lecturekit.results.metadata import DatasetMetadata, Variable
from lecturekit.results.numbers import Count
from lecturekit.results.words import format_count, join_words, make_missing_value_note

MAX_CODES = 50


@dataclass(frozen=True)
class StepData:
    """A data set, and how listings get it. It is also the product of `simulate`."""

    dataset: Dataset
    source: DataSource


@dataclass(frozen=True)
class Rows:
    """The rows of a data set that a step uses."""

    about: DatasetMetadata
    # Categories list only the levels that occur in these rows.
    columns: dict[str, Variable]
    # It keeps the data set's index. Categorical columns are Categoricals of their levels.
    frame: pd.DataFrame
    # How a listing selects the same rows.
    selection: Selection
    # The filter in words ("eruption length is below 3 minutes"), or empty.
    condition: str
    # Rows that met the filter, but lack a value.
    dropped_count: int
    notes: tuple[str, ...]
    # Equal for steps whose data set and `where` give the same rows, complete or not.
    sample_key: str

    @property
    def n(self) -> int:
        """The row count."""
        return len(self.frame)

    def __getitem__(self, name: str) -> Variable:
        return self.columns[name]

    @property
    def description(self) -> str:
        """`98 houses`, or `97 eruptions for which ...`."""
        return self.about.format_count(self.n) + self._restriction

    @property
    def population(self) -> str:
        """Whom a conclusion is about. It can follow "among"."""
        return self.about.population + self._restriction

    @property
    def _restriction(self) -> str:
        return f" for which {self.condition}" if self.condition else ""

    @property
    def cluster(self) -> str | None:
        """The id column, if an id repeats in these rows."""
        name = self.about.id
        return name if name is not None and self.frame[name].duplicated().any() else None

    def require_independent(self, method: str, instead: str) -> None:
        """Raise `UnsupportedDataError` for `method`, with the hint `instead`, if an id repeats."""
        if self.cluster:
            raise UnsupportedDataError(
                f"{method} treats every row as independent, but these {Count(self.n)} rows come "
                f"from only {Count(self.frame[self.cluster].nunique())} values of "
                f"{self[self.cluster].label}, so it would overstate the evidence.",
                instead,
            )

    def find_level(self, name: str, given: str, option: str) -> str:
        """Return the level of column `name` that `option` gives, by level or by label."""
        return find_level(name, self[name].levels, given, option)

    def find_success(self, name: str, given: str | None) -> str:
        """Return the level of column `name` that is counted, which need not occur in these rows.

        Raises:
            UserError: `given` is no level or label, or it is None and the column has no default.
        """
        variable = self[name]
        if given is not None:
            return find_level(name, self.get_all_levels(name), given, "success")
        if variable.success is None and len(variable.levels) == 1:
            (level,) = variable.levels
            raise UserError(
                f'"{name}" is "{level}" in all of the {self.description}, so it has one outcome.',
                "Check the column and any `where`. To count that outcome nonetheless, add "
                f"`success: {level}`.",
                option="column",
            )
        if variable.success is None:
            raise UserError(
                f'"{name}" has {format_count(len(variable.levels), "level")}, so it is not clear '
                "which is a success.",
                f"Add `success:` with {join_words(list(variable.levels)[:10], 'or')}, to the step "
                "or to the column in the data set's config.",
                option="column",
            )
        return variable.success

    def find_shared_success(self, names: list[str], given: str | None) -> str:
        """Return `find_success` for columns of one outcome, such as before and after.

        Raises:
            UserError: As `find_success` does, or if the columns count different levels.
        """
        name = max(reversed(names), key=lambda each: len(self.get_all_levels(each)))
        levels = {k: v for each in names for k, v in self.get_all_levels(each).items()}
        if given is not None:
            return find_level(name, levels, given, "success")
        defaults = {self[each].success for each in names} & levels.keys()
        if len(defaults) > 1:
            raise UserError(
                f"The columns {join_words(names)} count different levels as a success.",
                f"Add `success:` with {join_words(sorted(map(str, defaults)), 'or')}.",
                option="paired_with",
            )
        return next(iter(defaults), None) or self.find_success(name, None)

    def get_all_levels(self, name: str) -> dict[str, str]:
        """Return the labels by level of column `name`, including levels absent from these rows."""
        return self.selection.source.columns[name].levels or self[name].levels

    def get_scores(self, name: str, *, order_only: bool = False) -> pd.Series:
        """Return column `name` as numbers, which for levels are `Variable.scores`.

        Raises:
            UserError: The spacing of the levels is unsettled, unless only their order matters.
        """
        column, variable = self.frame[name], self[name]
        if not variable.is_categorical:
            return column
        if not order_only:
            variable.require_spacing()
        return column.map(variable.scores).astype(float)

    def get_labelled(self, name: str) -> pd.Series:
        """Return a column for a figure: categories by label, in order."""
        column, variable = self.frame[name], self[name]
        return column.cat.rename_categories(variable.levels) if variable.is_categorical else column

    def build_plot_frame(self, **columns: str | None) -> pd.DataFrame:
        """Return a frame with our own names (x="Sale Price"), since plotnine evaluates names."""
        return pd.DataFrame({k: self.get_labelled(c) for k, c in columns.items() if c is not None})


def select_rows(
    data: StepData,
    condition: Expression | None,
    names: list[str],
    groups: list[str],
    *,
    complete: bool,
    unmasked: bool = False,
) -> Rows:
    """Return the rows of `data` that meet `condition`, as `StepContext.select_rows` describes.

    Raises:
        UnsupportedDataError: No row is left, or a column of `groups` has too many values.
    """
    dataset = data.dataset
    about = dataset.about
    requested = [*names, *groups]
    names = list(dict.fromkeys([*requested, *([about.id] if about.id else [])]))
    columns = {name: dataset[name] for name in names}
    frame, notes, row_indices = dataset.frame[names], [], None
    sample_key = f"{about.checksum or about.name}:{about.n}"

    if condition is not None:
        for name in condition.columns:
            dataset[name]  # Raises if the column could not be read.
        if undecided := int(condition.evaluate(dataset.frame).isna().sum()):
            notes.append(
                f"For {about.format_count(undecided)} a missing value leaves it unknown whether "
                f"{condition.describe()}, so {'it is' if undecided == 1 else 'they are'} left out."
            )
        mask = condition.compute_mask(dataset.frame)
        frame = frame[mask]
        if not mask.all():
            sample_key += f":{zlib.crc32(np.packbits(mask).tobytes())}"
        if WITHHELD in condition.describe():
            # The condition's own code would name individuals.
            row_indices = tuple(np.flatnonzero(mask).tolist())
        if frame.empty:
            raise UnsupportedDataError(
                f"There are no {about.rows} for which {condition.describe()}.", option="where"
            )

    filtered_count = len(frame)
    required_columns = tuple(name for name in names if complete and frame[name].isna().any())
    if incomplete_labels := [columns[name].label for name in required_columns]:
        frame = frame.dropna()
        if frame.empty:
            raise UnsupportedDataError(
                f"None of the {about.rows} has a value for {join_words(incomplete_labels)}."
            )
        dropped = filtered_count - len(frame)
        has, is_ = ("has", "is") if dropped == 1 else ("have", "are")
        note = (
            f"Of the {about.format_count(filtered_count)}, {Count(dropped)} {has} "
            f"no value for {join_words(incomplete_labels, 'or')} and {is_} left "
            f"out, which leaves {Count(len(frame))}."
        )
        notes.append(make_missing_value_note(note, incomplete_labels))

    group_levels, remaining_levels, pseudonymized = {}, {}, []
    for name in names:
        variable = columns[name]
        if name in groups and variable.type == "number":
            codes = _make_level_codes(variable, frame[name])
            frame[name] = pd.Categorical(frame[name].map(codes), list(codes.values()))
            group_levels[name] = codes
            levels = {level: level for level in codes.values()}
            columns[name] = _restrict_levels(replace(variable, type="category"), levels)
        elif variable.type == "text" and variable.sensitive and name not in requested:
            # The published copy holds the same codes, so the listing needs no line for them.
            frame[name] = pseudonymize(dataset.frame[name])
        elif variable.type == "text" and variable.masked and not unmasked:
            frame[name] = pseudonymize(dataset.frame[name])
            pseudonymized.append(name)
        elif variable.is_categorical:
            # Counting is ten times faster than the search for unused categories.
            if not frame[name].value_counts().all():
                frame[name] = frame[name].cat.remove_unused_categories()
            levels = {level: variable.levels[level] for level in frame[name].cat.categories}
            columns[name] = _restrict_levels(variable, levels)
            if len(levels) < len(variable.levels):
                remaining_levels[name] = tuple(levels)
    selection = Selection(
        data.source,
        tuple(names),
        condition=condition if row_indices is None else None,
        row_indices=row_indices,
        required_columns=required_columns,
        group_levels=group_levels,
        levels=remaining_levels,
        pseudonymized=tuple(pseudonymized),
    )
    words = condition.describe() if condition else ""
    dropped_count = filtered_count - len(frame)
    return Rows(about, columns, frame, selection, words, dropped_count, tuple(notes), sample_key)


def _restrict_levels(variable: Variable, levels: dict[str, str]) -> Variable:
    """Return `variable` with only `levels`. Of a category's two, the success scores higher."""
    success, scores = variable.success, variable.scores
    # One remaining level of several says nothing about which of them is a success.
    if success is None and (len(levels) == 2 or len(variable.levels) <= 1):
        success = find_default_success(levels)
    if variable.type == "category":
        is_reversed = len(levels) == 2 and success == next(iter(levels))
        scores = dict(zip(levels, (2, 1), strict=True)) if is_reversed else {}
    return replace(variable, levels=levels, success=success, scores=scores)


def _make_level_codes(variable: Variable, values: pd.Series) -> dict[float, str]:
    distinct = np.unique(values.dropna())
    if len(distinct) > MAX_CODES:
        raise UnsupportedDataError(
            f'"{variable.name}" has {Count(len(distinct))} different numbers, too many for groups.',
            "Cut it into bins with `derive:` in the data set's config.",
        )
    short_codes = {float(value): f"{value:.12g}" for value in distinct}
    if np.abs(distinct).max(initial=0) >= 1e21 and len({*short_codes.values()}) == len(distinct):
        return short_codes
    return {float(value): np.format_float_positional(value, trim="-") for value in distinct}
