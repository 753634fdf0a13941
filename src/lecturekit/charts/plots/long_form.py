"""Several columns in long form, for a chart with a panel or a bar for each."""

import pandas as pd

from lecturekit.errors import UnsupportedDataError
from lecturekit.prose.descriptions import describe_omitted_values
from lecturekit.results.words import join_words
from lecturekit.runtime.context import StepContext
from lecturekit.runtime.rows import Rows


def stack_columns(
    names: tuple[str, ...], context: StepContext, *, as_groups: bool = False
) -> tuple[Rows, pd.DataFrame]:
    """Return the rows, and their long form: x has the values, and group the column's heading."""
    rows = context.select_rows(*names, groups=names if as_groups else (), complete=False)
    missing = {name: int(rows.frame[name].isna().sum()) for name in names}
    if empty := [rows[name].label for name in names if missing[name] == rows.n]:
        message = f"None of the {rows.about.rows} has a value for {join_words(empty, 'or')}."
        raise UnsupportedDataError(message)
    if counts := {rows[name].label: n for name, n in missing.items() if n}:
        context.add_note(describe_omitted_values(counts))
    headings, columns = [rows[name].heading for name in names], {}
    for heading, name in zip(headings, names, strict=True):
        title = heading if headings.count(heading) == 1 else f"{heading} [{name}]"
        columns[title] = rows.get_labelled(name).astype(object) if as_groups else rows.frame[name]
    points = pd.concat(columns, names=["group"]).dropna().reset_index("group", name="x")
    return rows, points.assign(group=pd.Categorical(points["group"], list(columns)))
