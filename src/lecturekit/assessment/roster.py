"""The ids of an assessment's variants."""

import re

from lecturekit.data.sources import read_table
from lecturekit.errors import UserError, attach_error_location, build_unknown_name_error
from lecturekit.spec.analysis import AnalysisSpec
from lecturekit.spec.dataset import DatasetConfig, DatasetSpec
from lecturekit.spec.variants import MAX_VARIANT_COUNT

_MAX_ID_LENGTH = 100
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)", re.I)


def make_directory_name(variant_id: str) -> str:
    """Return `variant_id` without the characters that some file system rejects."""
    name = re.sub(r'[<>:"/\\|?*\x00-\x1f]|^\.|[. ]$', "_", variant_id)
    return f"_{name}" if _WINDOWS_DEVICE.match(name) else name


def list_variant_ids(analysis: AnalysisSpec) -> list[str]:
    """Return the id of each variant, as typed in the roster. With no `variants` there is one.

    Raises:
        UserError: The roster cannot be read, or an id is absent, repeated or too long.
    """
    variants = analysis.variants
    if variants is None or variants.config.roster is None:
        count = variants.config.count if variants else 1
        return [str(number) for number in range(1, (count or 1) + 1)]
    roster = variants.raw["roster"]
    spec = DatasetSpec("roster", DatasetConfig(file=roster), {"file": roster}, analysis.course.root)
    table, _ = read_table(spec)
    columns = {column.name: column for column in table.columns}
    name = str(variants.config.id)
    with attach_error_location(variants.locate_key("id")):
        if name not in columns:
            raise build_unknown_name_error("column in the roster called", name, columns)
    cells = columns[name].to_cells(table.source)
    if len(cells.codes) > MAX_VARIANT_COUNT:
        raise UserError(
            f"The roster has {len(cells.codes):,} rows, but the limit is {MAX_VARIANT_COUNT:,} "
            "variants.",
            location=variants.locate_key("roster"),
        )
    texts = [*cells.texts, ""]
    ids, first_indices = [texts[code] for code in cells.codes], dict[str, int]()
    for index, variant_id in enumerate(ids):
        if not 0 < len(variant_id.encode()) <= _MAX_ID_LENGTH:
            problem = f"is longer than {_MAX_ID_LENGTH} bytes" if variant_id else "is empty"
            raise table.source.build_error(index, f'The id in column "{name}" {problem}.')
        first = first_indices.setdefault(make_directory_name(variant_id).casefold(), index)
        if first != index:
            raise table.source.build_error(
                index,
                f'The id "{variant_id}" is a duplicate of "{ids[first]}" in row '
                f"{table.source.get_row_number(first)}.",
                "Each student needs an id of their own, whatever its case.",
            )
    return ids
