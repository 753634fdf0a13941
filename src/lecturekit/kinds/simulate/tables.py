"""The tables of `simulate`."""

import pandas as pd

from lecturekit.kinds.simulate.compute import GeneratedData, Sample, Simulation
from lecturekit.kinds.simulate.options import KIND
from lecturekit.kinds.simulate.sentences import describe_column
from lecturekit.results.words import capitalize_sentence
from lecturekit.runtime.tables import ColumnFormat, TableSpec


@KIND.table("recipe", listing="step")
def _build_recipe_table(data: GeneratedData) -> TableSpec:
    """How each made-up column was made."""
    descriptions = [describe_column(column) for column in data.columns.values()]
    headings = {name: variable.heading for name, variable in data.dataset.columns.items()}
    return TableSpec(
        f"How each variable was made for each {data.dataset.about.row}.",
        pd.DataFrame({"column": list(data.columns), "how": descriptions}),
        {
            "column": ColumnFormat("Variable", headings),
            "how": ColumnFormat("How it was made", capitalize_sentence),
        },
    )


@KIND.table("head", listing="step")
def _build_head_table(simulation: Simulation) -> TableSpec:
    """The first rows. A sample's are published only if its data set is shared."""
    dataset = simulation.dataset
    head = dataset.frame[list(dataset.public_columns)].head()
    formats = {
        name: ColumnFormat(
            variable.heading, (variable.levels or None) if variable.unit.grouped else "{:g}".format
        )
        for name, variable in dataset.public_columns.items()
    }
    caption = f"The first {dataset.about.format_count(len(head))}."
    return TableSpec(caption, head, formats, private=isinstance(simulation, Sample))
