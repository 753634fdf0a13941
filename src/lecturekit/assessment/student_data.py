"""The data file that a student gets."""

from collections.abc import Collection
from dataclasses import replace

from lecturekit.data.copy import format_cleaned_csv
from lecturekit.data.dataset import Dataset


def format_student_csv(dataset: Dataset, used_columns: Collection[str]) -> bytes:
    """Return the cleaned copy of `dataset`, with the labels and scores that its cells lack.

    A handout prints labels and a step averages scores, so a coded column is followed by
    `NAME_label`, and a worded ordinal by `NAME_score`.
    """
    columns, frame = {}, dataset.frame.copy(deep=False)
    for name, column in dataset.columns.items():
        columns[name] = column
        if column.sensitive:
            continue
        mappings = {"label": column.levels}
        if column.type == "ordinal":
            mappings["score"] = {level: f"{column.scores[level]:g}" for level in column.levels}
        for suffix, mapping in mappings.items():
            added_name = f"{name}_{suffix}"
            is_informative = any(a.casefold() != b.casefold() for a, b in mapping.items())
            if is_informative and added_name not in dataset.columns:
                columns[added_name] = replace(column, name=added_name)
                frame[added_name] = frame[name].map(mapping)
    return format_cleaned_csv(replace(dataset, columns=columns, frame=frame), used_columns)
