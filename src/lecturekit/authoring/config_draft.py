"""Drafts a data set's config from what was read."""

from dataclasses import replace
from typing import Any

from lecturekit.authoring import heuristics
from lecturekit.authoring.labels import draft_label, find_question_unit
from lecturekit.authoring.layout_draft import draft_layout
from lecturekit.authoring.yaml_writer import (
    format_comment,
    format_document,
    format_entry,
    format_scalar,
)
from lecturekit.results.words import capitalize_sentence, infer_plural
from lecturekit.spec.dataset import ColumnConfig, DatasetSpec
lazy from lecturekit.data.dataset import Dataset
lazy from lecturekit.data.headers import get_singular_unit
lazy from lecturekit.data.load import load_dataset
lazy from lecturekit.data.missing import NO_ANSWER
lazy from lecturekit.data.privacy.detection import is_ambiguous
lazy from lecturekit.data.scales import find_family, find_known_order

_MAX_LISTED_LEVELS = 15
# YAML allows no longer key.
_MAX_NAME_LENGTH = 500
_MAX_LABEL_LENGTH = 40
_ROW_NOTE = "what one row is, such as student or house"
_ROW_PLACEHOLDER = f"row: observation  # {_ROW_NOTE}"
_COLUMNS_PLACEHOLDER = "# Once the file can be read, `lecturekit add` drafts the columns here."
_COLUMNS_COMMENT = (
    "A type is number, category, ordinal, date or text. A label is the column's name in "
    "sentences, in lower case. A unit is plural, or a symbol. The first level is the reference; "
    "to reword levels, write them as `no: non-smoker`, one a line. Of two levels, a proportion "
    "counts yes, pass and the like, or else the second; `success:` names the other."
)


def draft_header(name: str, source: list[str]) -> str:
    """Return an unfinished config for the data set `name`, whose file the lines `source` give."""
    comment = "What the data is. Handouts take their words from here, so check each line."
    return format_document(
        [
            *format_comment(comment),
            *source,
            *format_entry("title", capitalize_sentence(name.replace("_", " ").replace("-", " "))),
            _ROW_PLACEHOLDER,
            '# population: first-year students  # what the rows stand for; it follows "among"',
            "design: observational  # or census; simulated; randomized, with `treatment: COLUMN`",
            "# credit: Who collected the data",
            "share: false  # true publishes the rows, the data file and a notebook",
            _COLUMNS_PLACEHOLDER,
        ]
    )


def is_unfinished(text: str) -> bool:
    """Return whether the config `text` still has the placeholder for its columns."""
    return _COLUMNS_PLACEHOLDER in text.splitlines()


def complete_config(text: str, spec: DatasetSpec) -> str:
    """Return the unfinished config `text` with its columns, keeping the lecturer's edits.

    Args:
        text: The output of `draft_header`, perhaps edited.
        spec: The parsed `text`.

    Raises:
        UserError: The file cannot be read.
    """
    dataset = load_dataset(spec)
    settings, layout_lines = draft_layout(dataset, spec.config)
    if settings:
        spec = _update_spec(spec, settings)
        dataset = load_dataset(spec)
    dataset, non_responses = _convert_scales(dataset, spec)
    id_column = dataset.about.id
    if not (id_column or spec.config.frequency):
        id_column = heuristics.find_repeating_id(dataset)
    lines = text.splitlines()
    if lines[0].startswith("# TO FIX") and "" in lines:
        advice = lines[: lines.index("")]
        lines = lines[len(advice) :] if all(line[0] == "#" for line in advice) else lines
    lines.remove(_COLUMNS_PLACEHOLDER)
    index = next((i for i, line in enumerate(lines) if line.startswith("row:")), None)
    if index is not None and not spec.config.rows:
        noun = dataset.about.row
        if lines[index] == _ROW_PLACEHOLDER:
            noun = heuristics.infer_row_noun(dataset, is_repeated=id_column is not None)
            lines[index] = format_entry("row", noun, note=_ROW_NOTE)[0]
        lines[index + 1 : index + 1] = format_entry("rows", infer_plural(noun), note="its plural")
    lines += layout_lines
    if id_column and not dataset.about.id:
        count = dataset.frame[id_column].nunique()
        lines += format_comment(
            f'The {dataset.about.n:,} rows belong to {count:,} values of "{id_column}", so they '
            "are treated as repeated measures. Remove this line if the rows are independent."
        )
        lines += format_entry("id", id_column)
    lines += ["", *format_comment(_COLUMNS_COMMENT), "columns:"]
    for name in [*dataset.columns, *dataset.column_errors]:
        if len(name) > _MAX_NAME_LENGTH:
            continue
        lines.append(f"  {format_scalar(name)}:")
        if fault := dataset.column_errors.get(name):
            lines += format_comment(f"TO FIX: {fault.message} {fault.hint}", 4)
            lines += format_entry("label", draft_label(name), 4)
        else:
            lines += _draft_column(dataset, name, is_id=name == id_column)
        if missing := non_responses.get(name):
            lines += format_entry("missing", missing, 4, "these are not on the scale")
    return format_document(lines)


def _update_spec(spec: DatasetSpec, settings: dict[str, Any]) -> DatasetSpec:
    return replace(spec, config=spec.config.model_copy(update=settings))


def _convert_scales(dataset: Dataset, spec: DatasetSpec) -> tuple[Dataset, dict[str, list[str]]]:
    """Return `dataset` with each familiar scale as an ordinal, and the scales' other answers."""
    answers = {
        name: [level for level in column.levels if not NO_ANSWER.search(level)]
        for name, column in dataset.public_columns.items()
        if column.type == "category"
    }
    families = {find_family(levels) for levels in answers.values() if len(levels) > 2} - {None}
    scales = [
        name
        for name, levels in answers.items()
        if find_known_order(levels) or find_family(levels) in families
    ]
    if not scales:
        return dataset, {}
    # `missing:` replaces the default markers, so it must list those that occur too.
    marked = {
        name: ColumnConfig(type="category", missing=[])
        for name in scales
        if len(answers[name]) < len(dataset[name].levels)
    }
    unfiltered = load_dataset(_update_spec(spec, {"columns": marked})) if marked else dataset
    others = {n: [x for x in unfiltered[n].levels if x not in answers[n]] for n in marked}
    columns = {name: ColumnConfig(type="ordinal", missing=others.get(name)) for name in scales}
    return load_dataset(_update_spec(spec, {"columns": columns})), others


def _draft_column(dataset: Dataset, name: str, *, is_id: bool) -> list[str]:
    column = dataset[name]
    column_type, levels, note = column.type, list(column.levels), ""
    if is_id or column.sensitive:
        column_type, levels, note = "text", [], "identifiers or free text, withheld from students"
    elif is_ambiguous(column, dataset.frame):
        note = "if these are people, say text and delete the levels"
    elif codes := heuristics.list_small_integers(dataset, name):
        if heuristics.is_group_name(name):
            column_type, levels = "category", codes
        else:
            note = "if these are codes or ratings, say category or ordinal"
    elif not dataset.frame[name].count():
        note = "every value is missing"
    label = draft_label(column.label)
    advice = "a shorter one would read better" * (len(label) > _MAX_LABEL_LENGTH)
    lines = format_entry("type", column_type, 4, note) + format_entry("label", label, 4, advice)
    if column_type == "number" and (unit := column.unit.name or find_question_unit(name)):
        lines += format_entry("unit", unit, 4)
        if singular := get_singular_unit(unit):
            lines += format_entry("unit_one", singular, 4)
    if levels and column.possible_scales:
        lines += format_comment("TO FIX: uncomment the scale that was offered.", 4)
        for scale in column.possible_scales:
            lines.append(f"    # levels: [{', '.join(map(format_scalar, scale))}]")
    elif levels and (len(levels) <= _MAX_LISTED_LEVELS or column_type == "ordinal"):
        lines += format_entry("levels", levels, 4)
    return lines
