"""What the data is: the model of config/datasets/NAME.yml."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from lecturekit.results.metadata import ColumnType, Design
from lecturekit.spec.model import InvalidValueError, Model, OneOrMore

DecimalMark = Literal["point", "comma"]
DateOrder = Literal["dmy", "mdy", "ymd"]
# In `names_to`, the part of a wide column's name that names a column of values.
VALUE_PART = ".value"


class CellFormat(Model):
    """How cells are written. A column's own setting overrides the data set's."""

    decimal: DecimalMark | None = None
    """The decimal mark, which says whether 1.234 is a fraction or over a thousand."""
    date_order: DateOrder | None = None
    """The order of day, month and year in dates such as 01/03/2024."""
    missing: OneOrMore[str] | None = None
    """Cells that mean a missing value. Once given, no other category is taken for one."""

    @field_validator("decimal", mode="before")
    @classmethod
    def _normalize_decimal_mark(cls, raw: Any) -> Any:
        return {".": "point", ",": "comma"}.get(raw, raw) if isinstance(raw, str) else raw


class ColumnConfig(CellFormat):
    """The type and description of one column."""

    type: ColumnType | None = None
    """What the column holds; `text` is for identifiers and free text. Inferred if absent."""
    label: str | None = None
    """Its name in sentences, in lower case."""
    unit: str | None = None
    """Its unit, in the plural, or a symbol such as $."""
    unit_one: str = ""
    """The unit in the singular."""
    levels: list[str] | dict[str, str] | None = None
    """The categories in order, the first being the reference; or each with its label."""
    reference: str | None = None
    """The level of a category that others are compared with. It moves to the front."""
    success: str | None = None
    """The level that proportions and odds count. It defaults to yes, pass, heads and the like,
    or else to the second of two."""
    scores: list[float] | None = None
    """The number for each of an ordinal's `levels`, in increasing order."""
    not_missing: OneOrMore[float] = []
    """Values that resemble a missing-value code, such as 999, but are real."""
    year: bool | None = None
    """Whether the numbers are calendar years, which print as 1972. Inferred if absent."""
    share: bool | None = None
    """`true` publishes identifiers or free text of a shared data set even if no step names them."""

    @field_validator("share")
    @classmethod
    def _reject_false(cls, share: bool | None) -> bool | None:
        if share is False:
            raise InvalidValueError(
                "A column's `share` can only be true.", "To withhold it, say `type: text`."
            )
        return share

    @field_validator("levels", mode="before")
    @classmethod
    def _fill_level_labels(cls, raw: Any) -> Any:
        if isinstance(raw, dict):
            return {level: level if label is None else label for level, label in raw.items()}
        return raw

    @model_validator(mode="before")
    @classmethod
    def _imply_type(cls, raw: Any) -> Any:
        if isinstance(raw, dict) and not raw.get("type") and not raw.get("bin"):
            if raw.get("scores"):
                return raw | {"type": "ordinal"}
            if raw.get("success") is not None or raw.get("reference") is not None:
                return raw | {"type": "category"}
        return raw

    @model_validator(mode="after")
    def _check_levels(self) -> Self:
        if self.scores and (self.type == "category" or self.scores != sorted(set(self.scores))):
            raise InvalidValueError(
                "`scores` must increase, and needs `type: ordinal`.",
                "To reverse a scale, list its `levels` in reverse.",
            )
        if (self.levels or self.success or self.reference or self.scores) and self.type in (
            "number",
            "date",
            "text",
        ):
            raise InvalidValueError(f"A {self.type} column has no levels.", "Use `type: category`.")
        levels = list(self.levels or [])
        if len(set(levels)) < len(levels):
            raise InvalidValueError(f'The level "{max(levels, key=levels.count)}" is listed twice.')
        return self


class DerivedColumn(ColumnConfig):
    """A column that is computed from others."""

    formula: str | None = None
    """How to compute it from other columns, such as price / area."""
    bin: str | None = None
    """The column, or formula, to cut into intervals."""
    breaks: OneOrMore[float] | None = None
    """Where to cut, in increasing order."""
    groups: int | None = Field(None, ge=2, le=100)
    """Cut at quantiles, into this many groups of about equal size."""
    labels: list[str] | None = None
    """The intervals' names, from lowest to highest."""
    closed: Literal["left", "right"] = "left"
    """`left` puts a value on a break in the interval above it, `right` in the one below."""

    @model_validator(mode="before")
    @classmethod
    def _expand_shorthand(cls, raw: Any) -> Any:
        return {"formula": raw} if isinstance(raw, str) else raw

    @model_validator(mode="after")
    def _check_derivation(self) -> Self:
        if (self.formula is None) == (self.bin is None):
            raise InvalidValueError("A derived column needs either `formula` or `bin`.")
        if self.bin is None and (self.breaks or self.groups or self.labels):
            raise InvalidValueError("`breaks`, `groups` and `labels` go with `bin`, not `formula`.")
        if self.bin is not None and bool(self.breaks) == bool(self.groups):
            raise InvalidValueError("`bin` needs either `breaks` or `groups`.")
        if self.breaks and self.breaks != sorted(set(self.breaks)):
            raise InvalidValueError("The breaks must increase.")
        if self.labels and len(set(self.labels)) < len(self.labels):
            raise InvalidValueError("Each interval needs a label of its own.")
        return self


class PivotConfig(Model):
    """How to reshape a wide table to long."""

    columns: OneOrMore[str]
    """The columns to stack, in the order of their levels: names, `week1:week8` or `week*`."""
    names_to: OneOrMore[str] = ["variable"]
    """The new column that holds their names. Several split each name at `names_sep`, and the part
    given to `.value` names a column of values."""
    values_to: str = "value"
    """The new column that holds their values."""
    names_prefix: str = ""
    """Text to remove from the start of each name."""
    names_sep: str | None = Field(None, min_length=1)
    """What separates the parts of a name, if `names_to` has several. The default is _."""
    paired: bool | None = None
    """Whether a row of the file is one subject; `false` if each column is an independent group."""

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        if len(set(self.names_to)) < len(self.names_to) or not set(self.names_to) - {VALUE_PART}:
            raise InvalidValueError("`names_to` needs a new column's name, and no name twice.")
        if not all(name.strip() for name in [*self.names_to, self.values_to]):
            raise InvalidValueError("`names_to` and `values_to` cannot be blank.")
        if self.names_sep and len(self.names_to) == 1:
            raise InvalidValueError("`names_sep` needs two or more names in `names_to`.")
        if VALUE_PART in self.names_to and "values_to" in self.model_fields_set:
            raise InvalidValueError("`values_to` has no effect if `names_to` has `.value`.")
        return self


class DatasetConfig(CellFormat):
    """A data set: its source and its description."""

    file: str | None = None
    """The data file: CSV, TSV, a spreadsheet, Parquet, Stata, SPSS or R."""
    package: str | None = None
    """A data set that comes with a package, such as plotnine/faithful."""
    values: dict[str, list[str]] | None = None
    """Columns typed here."""
    title: str | None = None
    """The data set's name in headings."""
    row: str = "observation"
    """What one row is."""
    rows: str | None = None
    """The plural of `row`. Inferred if absent."""
    population: str = "the population"
    """What the rows stand for, phrased to follow "among"."""
    design: Design = "observational"
    """How the data arose."""
    treatment: OneOrMore[str] = []
    """With `design: randomized`, the assigned column or columns. Only they get causal words."""
    credit: str = ""
    """Who made the data."""
    share: bool = False
    """Whether rows, the data file and the notebook may be published."""
    id: str | None = None
    """The column that tells whose row it is, for repeated measures."""
    columns: dict[str, ColumnConfig] = {}
    """Types, labels, units and levels, by column."""
    derive: dict[str, DerivedColumn] = {}
    """Computed and binned columns, by name. Each may use those before it."""
    drop: OneOrMore[str] = []
    """Columns to leave out: names, `first:last` or `Q1*`. `derive` can still use them."""
    frequency: str | None = None
    """For tallied data, the column that says how many cases each row stands for."""
    pivot_longer: PivotConfig | None = None
    """Reshapes wide data to long. `derive` and steps see the long columns."""
    sheet: str | None = None
    """The sheet of a workbook, or the data frame in an R file."""
    encoding: str | None = None
    """The text encoding, if it is not UTF-8, UTF-16 or Windows-1252."""
    separator: Literal["comma", "semicolon", "tab", "pipe", "space", "none"] | None = None
    """What separates cells in a text file; `none` for a single column."""
    header_row: int | None = Field(None, ge=0)
    """The row that holds the column names, counting from 1; 0 if there is none."""
    last_row: int | None = Field(None, ge=1)
    """The last row of data."""
    skip_rows: OneOrMore[int] = []
    """Rows to leave out, such as one of units under the header."""
    keep_rows: Literal["all"] | OneOrMore[int] = []
    """Rows that are observations, though they look like totals or averages; or `all`."""

    @field_validator("separator", mode="before")
    @classmethod
    def _normalize_separator(cls, raw: Any) -> Any:
        names = {
            ",": "comma",
            ";": "semicolon",
            "\t": "tab",
            "\\t": "tab",
            "|": "pipe",
            " ": "space",
        }
        return names.get(raw, raw) if isinstance(raw, str) else raw

    @field_validator("columns", mode="before")
    @classmethod
    def _fill_column_configs(cls, raw: Any) -> Any:
        if isinstance(raw, dict):
            return {name: {} if column is None else column for name, column in raw.items()}
        return raw

    @field_validator("values", mode="before")
    @classmethod
    def _convert_values_to_text(cls, raw: Any) -> Any:
        if not isinstance(raw, dict) or not all(isinstance(v, list) for v in raw.values()):
            return raw
        return {
            name: [str(cell) if isinstance(cell, int | float) else cell or "" for cell in cells]
            for name, cells in raw.items()
        }

    @model_validator(mode="after")
    def _check_treatment(self) -> Self:
        if self.treatment and self.design != "randomized":
            raise InvalidValueError(
                f"`treatment` names a column that was assigned at random, but `design` is "
                f"{self.design}.",
                "Add `design: randomized` if it was, and otherwise remove `treatment`.",
            )
        return self

    @model_validator(mode="after")
    def _check_conflicts(self) -> Self:
        if self.keep_rows != "all" and (rows := set(self.keep_rows) & set(self.skip_rows)):
            raise InvalidValueError(f"Row {min(rows)} is in both `keep_rows` and `skip_rows`.")
        if self.frequency and self.frequency in (self.id, *self.treatment):
            raise InvalidValueError(
                f'"{self.frequency}" cannot be both `frequency` and an `id` or a `treatment`.'
            )
        return self

    @model_validator(mode="after")
    def _check_single_source(self) -> Self:
        if sum(source is not None for source in (self.file, self.package, self.values)) != 1:
            raise InvalidValueError(
                "A data set needs exactly one of `file`, `package` and `values`."
            )
        return self


@dataclass(frozen=True)
class DatasetSpec:
    """A data set's validated config, with its name and root directory."""

    # A safe file stem, unique within an analysis.
    name: str
    config: DatasetConfig
    # The config as typed, for `get_location`.
    raw: dict[str, Any]
    # Where `file` starts from.
    root: Path

    @property
    def path(self) -> Path | None:
        """The data file, or None if the data has another source."""
        return self.root / self.config.file if self.config.file else None
