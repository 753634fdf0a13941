"""Decides which columns the lecturer's function gets, and checks what it would publish."""

import ast
import html
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from lecturekit.data.privacy.scanning import find_masked_value
from lecturekit.errors import UserError
from lecturekit.kinds.framework.output import StepOutput
from lecturekit.runtime.context import StepContext


def select_columns(context: StepContext, source_code: str, arguments: Any) -> list[str]:
    """Return the names of the columns to pass to the function.

    Students rerun the listing of shared data on the published copy, so the function gets a
    sensitive column only if `source_code` or `arguments` names it, which publishes it.

    Raises:
        UserError: If a column could not be read.
    """
    dataset = context.dataset
    public_columns = dataset.all_columns()
    names = find_named_texts(source_code, arguments)
    return [
        name
        for name in dataset.columns
        if name in public_columns or name in names or not dataset.about.share
    ]


def find_named_texts(source_code: str, arguments: Any) -> set[str]:
    """Return every text in `source_code` or `arguments` that could name a column."""
    names = {*_list_texts(arguments)}
    tree = ast.parse(source_code)
    first_parameters = {
        node.args[0].arg for node in ast.walk(tree) if isinstance(node, ast.arguments) and node.args
    }
    for node in ast.walk(tree):
        match node:
            case ast.Constant(str(text)):
                names.add(text)
            case ast.Attribute(ast.Name(owner), attribute) if owner in first_parameters:
                names.add(attribute)
    return names


@contextmanager
def explain_omitted_columns(context: StepContext) -> Iterator[None]:
    """Raise UserError in place of a failed lookup of a column that `select_columns` omitted."""
    try:
        yield
    except (KeyError, AttributeError, NameError) as error:
        for name, variable in context.dataset.columns.items() if context.source else ():
            if (
                variable.sensitive
                and name not in context.used_columns
                and f"'{name}'" in str(error)
            ):
                raise UserError(
                    f'The function does not get "{name}", which holds identifiers or free text.',
                    "To use and publish it, give it `share: true` in the data set's config.",
                    option="function",
                ) from None
        raise


def check_outputs(output: StepOutput, code: str, context: StepContext) -> None:
    """Check the published parts of `output` and the listing `code` for masked values.

    Raises:
        UserError: If one holds an identifier or free text of an unshared data set.
    """
    outputs = output.values | output.text
    texts = {f'The output "{name}"': [*_list_texts({name: v})] for name, v in outputs.items()}
    for name, spec in output.tables.items():
        table = spec.build_table()
        content = [] if table.private else [table.headings, table.rows]
        texts[f'The table "{name}"'] = [*_list_texts([name, table.caption, content])]
    for name, figure in output.drawn.items():
        # Matplotlib draws each label as a path, with its text in a comment.
        labels = map(html.unescape, re.findall(r"(?s)<!-- (.*?) -->", figure.svg.decode()))
        texts[f'The figure "{name}"'] = [
            name,
            figure.caption,
            figure.alt,
            figure.neutral_alt,
            *labels,
        ]
    constants = [node.value for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Constant)]
    texts["The function's listing"] = [*_list_texts(constants), *re.findall("#.*", code)]
    if match := find_masked_value(context.dataset, texts):
        subject, column, text = match
        raise UserError(
            f'{subject} holds "{text}" from the column "{column}", which is private because the '
            "data set is not shared.",
            "Leave such values out, and select individuals with the step's `where`. If the column "
            "holds no identifiers or free text, give it `type: category` in the data set's config.",
            option="function",
        )


def _list_texts(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        value = list(value.items())
    if isinstance(value, list | tuple):
        for item in value:
            yield from _list_texts(item)
    elif isinstance(value, str | int | float):
        yield str(value).removesuffix(".0") if isinstance(value, float) else str(value)
