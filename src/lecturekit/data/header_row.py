"""Finds a file's header, which may take several rows, below any titles and notes."""

import re
from dataclasses import dataclass, replace
from itertools import zip_longest

from lecturekit.data.body import Row
from lecturekit.data.headers import split_label_and_unit
from lecturekit.data.row_patterns import ANSWER_PLACEHOLDERS, RowClassifier, parse_unit
from lecturekit.data.summary_rows.labels import parse_label
from lecturekit.data.table import format_quoted_list, normalize_text
from lecturekit.errors import SourceLocation, UserError
from lecturekit.spec.dataset import DatasetConfig

_MAX_HEADER_OFFSET = 12
_MAX_NOVELTY = 0.01
# What Blackboard, Moodle and Qualtrics add to the title of an assessment or a question.
_EXPORT_AFFIX = re.compile(
    r" \[Total Pts: [^]]*\] ?\|\d+$| - Selected Choice$| \((?:Real|Percentage|Letter)\)$"
    r"|^(?:Quiz|Assignment|Workshop|Lesson|Forum): (?=.* \((?:Real|Percentage|Letter)\)$)"
)
_CANVAS_SUFFIX = re.compile(r" \(\d+\)$")


@dataclass(frozen=True)
class Header:
    """The columns' names, labels and units, and the rows that precede the data.

    `labels` and `units` are as long as `names`, with an empty string for none.
    """

    names: list[str]
    labels: list[str]
    units: list[str]
    # The rows above the names.
    notes: list[Row]
    # The rows between the names and the data.
    descriptions: list[Row]
    # The index of the first row of data.
    data_index: int


def read_header(rows: list[Row], config: DatasetConfig, location: SourceLocation) -> Header:
    """Return the header among `rows`, the first rows of a file that are not blank.

    Args:
        rows: If `config.header_row` is set, they start at that row.
        config: The data set's config.
        location: The file, for errors.

    Raises:
        UserError: No row holds names, or two rows could.
    """
    classifier = RowClassifier(rows, config)
    first, last = (0, 0) if config.header_row else _find_name_rows(classifier, config, location)
    while last + 1 < len(rows) and classifier.is_subheading(last + 1):
        last += 1
    names = _merge_name_rows(rows[first : last + 1]) if first < last else rows[first][1]
    # Under a MultiIndex, pandas writes the index's name in a row of its own.
    if first < last < len(rows) - 1 and not names[0] and classifier.list_filled(last + 1) == [0]:
        last += 1
        names[0] = rows[last][1][0]
    wording: list[str] = []
    if first and _has_wording(classifier, first - 1, first):
        wording = rows[first - 1][1]
    units, end = [], last + 1
    while end < len(rows) - 1:
        if classifier.is_unit_row(end):
            units = rows[end][1]
        elif not wording and _has_wording(classifier, end, last):
            wording = rows[end][1]
        elif not classifier.is_export_annotation(end) and not classifier.is_note(end):
            break
        end += 1
    is_canvas = "SIS Login ID" in names or "SIS User ID" in names
    described = [
        _describe_column(normalize_text(name), normalize_text(text), unit, is_canvas=is_canvas)
        for name, text, unit in zip_longest(names, wording, units, fillvalue="")
    ][: len(names)]
    labels, units = [label for label, _ in described], [unit for _, unit in described]
    return Header(names, labels, units, rows[:first], rows[last + 1 : end], end)


def _find_name_rows(
    classifier: RowClassifier, config: DatasetConfig, location: SourceLocation
) -> tuple[int, int]:
    """Return the indices of the first and the last row of names."""
    rows = classifier.rows
    index = _find_likeliest_header(classifier)
    for last in range(1, min(len(rows) - 1, index + _MAX_HEADER_OFFSET)):
        if classifier.is_subheading(last):
            return last - 1, last
        if last > index and classifier.is_data(last):
            break
    has_data_between = False
    for other in range(index + 1, min(len(rows) - 1, index + _MAX_HEADER_OFFSET)):
        if classifier.is_export_annotation(other) or classifier.is_unit_row(other):
            break
        if _is_rival_header(classifier, index, other, has_data_between=has_data_between):
            chosen = _choose_header(classifier, index, other, config, has_data_between)
            if chosen is None:
                raise _build_ambiguity_error(rows[index], rows[other], location)
            index, has_data_between = chosen, has_data_between and chosen == index
        else:
            has_data_between |= classifier.is_data(other)
    line, cells = rows[index]
    if classifier.has_only_values(index):
        values = classifier.body.list_values(cells)
        raise UserError(
            f"Row {line} holds values ({format_quoted_list(values)}), not column names.",
            "Add a row of names. Or, in the data set's config, say `header_row: 0` if there is "
            f"none, or `header_row: {line}` if these are the names.",
            replace(location, line=line),
        )
    return index, index


def _find_likeliest_header(classifier: RowClassifier) -> int:
    rows, body = classifier.rows, classifier.body
    # An index column has no name.
    sizes = [
        len(classifier.list_filled(i)) + (not cells[0].strip() and bool(cells[-1].strip()))
        for i, (_, cells) in enumerate(rows)
    ]
    wide = [
        i
        for i, (_, cells) in enumerate(rows)
        if 2 * sizes[i] > body.complete_row_size
        and not (cells[0].startswith("# ") and sizes[i] == 1)
    ] or [0]
    words = [i for i in wide[:10] if not body.is_data(rows[i][1])]
    before_gap = {i for i in range(len(rows) - 1) if not classifier.is_adjacent(i + 1)}
    if len(before_gap) > len(rows) / 2:
        before_gap = set()
    # Lines such as "Year:,2024" above the header have fewer cells, or a gap after them.
    for i in words if body.value_columns else []:
        is_wider = all(sizes[j] < sizes[i] for j in wide if j < i)
        is_apart = i - 1 in before_gap and len(body.list_values(rows[i][1])) == len(
            body.value_columns
        )
        if is_wider or (is_apart and i + 1 not in words and i < len(rows) - 1):
            is_next_wider = (
                i + 1 in words and sizes[i + 1] > sizes[i] and not classifier.is_unit_row(i + 1)
            )
            if not is_next_wider and not (i in before_gap and i + 1 in words):
                return i
    first = wide[0]
    return first + (first in before_gap and sizes[first] < sizes[first + 1])


def _is_rival_header(
    classifier: RowClassifier, upper: int, lower: int, *, has_data_between: bool
) -> bool:
    """Return whether row `lower` could hold the names in place of row `upper`."""
    cells = classifier.rows[lower][1]
    if cells == classifier.rows[upper][1]:
        return False
    label = parse_label(cells[0])
    if label and label.strength == "certain" and not classifier.is_metadata(upper):
        return False
    if not classifier.is_wide(lower) or not classifier.is_heading(lower):
        return False
    # Below a row of data, one word among numbers is more likely a mistyped cell.
    return not has_data_between or (
        bool(classifier.value_columns)
        and (
            len(set(classifier.body.list_values(cells))) > 1
            or not classifier.is_adjacent(lower)
            or classifier.has_metadata_key(upper)
            or classifier.has_only_values(upper)
        )
    )


def _choose_header(
    classifier: RowClassifier, upper: int, lower: int, config: DatasetConfig, has_data_between: bool
) -> int | None:
    """Return which of two rows holds the names, or None if that is ambiguous."""
    upper_cells, lower_cells = classifier.rows[upper][1], classifier.rows[lower][1]
    configured = set(map(normalize_text, config.columns))
    if configured.intersection(map(normalize_text, upper_cells)):
        return upper
    if configured.intersection(map(normalize_text, lower_cells)):
        return lower
    if classifier.is_metadata(upper) and (
        classifier.has_only_values(upper) or not has_data_between
    ):
        return lower
    # Maximum marks and averages may be kept above the names.
    if classifier.has_only_values(upper) and (not upper_cells[0] or parse_label(upper_cells[0])):
        return lower
    if has_data_between:
        return None
    if _has_wording(classifier, upper, lower):
        return lower
    if _has_wording(classifier, lower, upper):
        return upper
    # Rare categories are no evidence of a second header.
    if not classifier.value_columns and classifier.estimate_novelty() > _MAX_NOVELTY:
        return upper
    size = len(classifier.list_filled(lower))
    is_apart = lower > upper + 1 or not classifier.is_adjacent(lower)
    is_complete = size >= classifier.body.complete_row_size and len(set(lower_cells) - {""}) == size
    is_wider = size > len(classifier.list_filled(upper)) + (not upper_cells[0])
    if is_complete and (is_apart or is_wider) and len(classifier.regular) > 1:
        return lower
    return None if classifier.value_columns or is_complete else upper


def _build_ambiguity_error(upper: Row, lower: Row, location: SourceLocation) -> UserError:
    (upper_line, upper_cells), (lower_line, lower_cells) = upper, lower
    return UserError(
        f"The column names could be in row {upper_line} ({_quote_cells(upper_cells)}) or in "
        f"row {lower_line} ({_quote_cells(lower_cells)}).",
        f"In the data set's config, say `header_row: {lower_line}` or `header_row: {upper_line}`. "
        f"With the second, add `skip_rows: [{lower_line}]` unless that row is data.",
        replace(location, line=lower_line),
    )


def _has_wording(classifier: RowClassifier, index: int, name_index: int) -> bool:
    """Return whether row `index` describes the columns that row `name_index` names."""
    if abs(index - name_index) > 1 or classifier.is_export_annotation(index):
        return False
    if index < name_index:
        return (
            classifier.is_adjacent(name_index)
            and classifier.list_filled(index) == classifier.list_filled(name_index)
            and not classifier.is_metadata(index)
            and classifier.is_description(index, name_index)
        )
    if index + 1 < len(classifier.rows) and "ImportId" in classifier.rows[index + 1][1][0]:
        return True
    # A row such as "Out of, /10, /100" is left to `summary_rows`.
    label = parse_label(classifier.rows[index][1][0])
    if label and label.statistic in ("limit", "weight"):
        return False
    return classifier.is_heading(index) and classifier.is_description(index, name_index)


def _quote_cells(cells: list[str]) -> str:
    return format_quoted_list([normalize_text(cell) for cell in cells if cell.strip()])


def _merge_name_rows(rows: list[Row]) -> list[str]:
    """Return a name such as `Before pulse` for each column. A merged cell spans to the right."""
    columns = [
        [normalize_text(cell) for cell in cells]
        for cells in zip_longest(*(cells for _, cells in rows), fillvalue="")
    ]
    leaves = [cells[-1] for cells in columns]
    has_duplicates = any(leaf and leaves.count(leaf) > 1 for leaf in leaves)
    names, previous = [], [""] * len(rows)
    for cells in columns:
        start = next((level for level, cell in enumerate(cells) if cell), 0)
        # Where the lower row names every column, a name that it has once is outside the groups.
        if (
            start == len(rows) - 1
            and all(leaves)
            and has_duplicates
            and leaves.count(cells[-1]) < 2
        ):
            start = 0
        previous = previous[:start] + cells[start:]
        parts = [part for part in previous if part and part not in ANSWER_PLACEHOLDERS]
        names.append(" ".join(dict.fromkeys(parts)))
    return names


def _describe_column(name: str, wording: str, unit: str, *, is_canvas: bool) -> tuple[str, str]:
    """Return the label and the unit that the header gives the column `name`."""
    if parse_unit(wording):
        wording, unit = "", wording
    elif wording and (wording[0] in "([/" or wording.lower().startswith("out of")):
        wording = f"{name} {wording}"
    label = _EXPORT_AFFIX.sub("", wording or name)
    if is_canvas:
        label = _CANVAS_SUFFIX.sub("", label)
    if label == name:
        return "", parse_unit(unit)
    return label, parse_unit(unit) or split_label_and_unit(name)[1]
