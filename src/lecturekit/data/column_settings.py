"""Looks up what a data set's config says about one column."""

from lecturekit.data.table import normalize_text
from lecturekit.spec.dataset import CellFormat, ColumnConfig, DatasetConfig


def get_column_config(config: DatasetConfig, name: str) -> ColumnConfig:
    """Return the entry of `config.columns` for the column `name`, or the defaults."""
    entries = (entry for key, entry in config.columns.items() if normalize_text(key) == name)
    return next(entries, ColumnConfig())


def is_declared_non_numeric(config: DatasetConfig, name: str) -> bool:
    """Return whether `config` gives the column `name` levels, or a type other than number."""
    entry = get_column_config(config, name)
    return entry.type != "number" and bool(entry.type or entry.levels)


def resolve_column_config(config: DatasetConfig, name: str) -> ColumnConfig:
    """Return the config of the file's column `name`, with the data set's defaults and roles."""
    own = get_column_config(config, name)
    if config.frequency and name == normalize_text(config.frequency):
        # A count of 99 is no missing-value code.
        own = ColumnConfig(type="number", missing=[])
    keys = [key for key in CellFormat.model_fields if getattr(own, key) is None]
    inherited = {key: getattr(config, key) for key in keys}
    # Student 17 is not a quantity, nor a category to chart.
    if name == normalize_text(config.id or "") and not (own.type or own.levels):
        inherited["type"] = "text"
    return own.model_copy(update=inherited)
