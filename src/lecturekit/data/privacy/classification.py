"""Marks a data set's identifiers and free text, so that every step treats them alike."""

from dataclasses import replace

import pandas as pd

from lecturekit.data.column_settings import get_column_config
from lecturekit.data.dataset import Dataset
from lecturekit.data.privacy.detection import is_ambiguous, is_sensitive
from lecturekit.data.table import format_cell_texts, normalize_text
from lecturekit.results.metadata import Variable
from lecturekit.spec.dataset import ColumnConfig, DatasetConfig


def classify_columns(dataset: Dataset, config: DatasetConfig) -> None:
    """Set `sensitive` and `masked` on the columns of `dataset`, in place.

    A `type` or `levels` in `config` overrides inference, except for the id column. In unshared
    data, a column that is inferred to be sensitive becomes text, which has no levels to print.
    """
    frame, is_shared = dataset.frame, dataset.about.share
    recipes = {normalize_text(name): recipe for name, recipe in config.derive.items()}
    sensitive_names: list[str] = []
    for name, variable in list(dataset.columns.items()):
        declarations = [get_column_config(config, name), recipes.get(name, ColumnConfig())]
        is_declared = any(column.type or column.levels for column in declarations)
        if name == dataset.about.id:
            sensitive = True
        elif is_declared:
            sensitive = variable.type == "text"
        elif name in recipes:
            formula = recipes[name].formula or ""
            sources = [frame[source] for source in sensitive_names if source in formula]
            sensitive = any(_is_copy(frame[name], source, formula) for source in sources)
        else:
            # A package's data sets are public already.
            sensitive = not config.package and (
                is_sensitive(variable, frame, dataset.about.row) or _is_alias_of_id(dataset, name)
            )
            if not (sensitive or is_shared or config.package) and is_ambiguous(variable, frame):
                dataset.warnings.append(
                    f'Column "{name}" has one row for each value, and its values can be published '
                    "as groups. In the data set's config, confirm that with `type: category`, or "
                    "say `type: text` if they are people."
                )
        if not sensitive or (is_shared and any(column.share for column in declarations)):
            continue
        sensitive_names.append(name)
        if not is_declared and name != dataset.about.id:
            dataset.warnings.append(_format_warning(variable, is_shared))
            if not is_shared:
                frame[name] = _convert_to_text(frame[name])
                variable = Variable(
                    name, variable.label, "text", is_treatment=variable.is_treatment
                )
        dataset.columns[name] = replace(variable, sensitive=True, masked=not is_shared)


def _is_alias_of_id(dataset: Dataset, name: str) -> bool:
    """Whether the categories of `name` match the values of the id column one to one."""
    if dataset.about.id is None or dataset[name].type != "category":
        return False
    pairs = dataset.frame[[name, dataset.about.id]].drop_duplicates()
    return len(pairs) > 2 and all(values.is_unique for _, values in pairs.items())


def _convert_to_text(values: pd.Series) -> pd.Series:
    return pd.Series(pd.array(format_cell_texts(values), dtype="str"), index=values.index)


def _is_copy(derived: pd.Series, source: pd.Series, formula: str) -> bool:
    """Whether `derived` repeats values of `source` that `formula` does not itself produce."""
    texts = _convert_to_text(derived)
    is_equal = texts == _convert_to_text(source)
    if derived.dtype.kind == "f":
        return bool(is_equal.mean() > 0.5)
    return any(text not in ("yes", "no") and text not in formula for text in set(texts[is_equal]))


def _format_warning(variable: Variable, is_shared: bool) -> str:
    effect = "it is published only if a step names it" if is_shared else "its values are withheld"
    other_type = variable.type if variable.type in ("number", "date") else "category"
    return (
        f'Column "{variable.name}" looks like identifiers or free text, so {effect}. In the data '
        f"set's config, confirm that with `type: text`, or say `type: {other_type}`."
    )
