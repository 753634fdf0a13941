"""`lecturekit grade`: finds the key, marks the responses, and writes all files or none."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from lecturekit.assessment.grading.manual_marks import read_manual_marks
from lecturekit.assessment.grading.marking import mark_sheet
from lecturekit.assessment.grading.reports import (
    MANUAL_MARKS_FILE,
    build_report_files,
    list_report_lines,
)
from lecturekit.assessment.grading.sheet import Sheet, read_sheet
from lecturekit.assessment.key import EARLIER_KEYS, JSON_FILE, StoredKey, read_key
from lecturekit.errors import UserError
from lecturekit.files import format_path
from lecturekit.spec.analysis import load_analysis
from lecturekit.spec.directories import is_path
from lecturekit.spec.library import Course
from lecturekit.workflow.output.directory import update_output
from lecturekit.workflow.output.manifest import DirectoryRecord, has_digest
from lecturekit.workflow.progress import Progress
from lecturekit.workflow.request import ASSESSMENTS, GRADES, Request
lazy from lecturekit.assessment.export import draw_key


def grade_assessment(
    request: Request,
    responses_path: Path,
    progress: Progress,
    *,
    id_column: str | None = None,
    sheet_name: str | None = None,
    marks_paths: Sequence[Path] = (),
    key_path: Path | None = None,
) -> list[str]:
    """Mark a file of responses, write the results under `grades/`, and return a report's lines.

    Args:
        request: Its only target is the assessment.
        responses_path: A text file or workbook, with a row for each student or each response.
        progress: Receives warnings.
        id_column: The column of variant ids, if it is not the roster's, `variant` or `id`.
        sheet_name: The sheet of a workbook.
        marks_paths: Files of the marks that the lecturer entered.
        key_path: A key to use instead of the latest export's key.json.

    Raises:
        UserError: A file is invalid, or an edited output would be replaced. Nothing is written.
    """
    target = request.targets[0]
    name = Path(target).stem if is_path(target) else target
    id_names = [id_column] if id_column else [*_list_roster_columns(request), "variant", "id"]
    sheet = read_sheet(responses_path, list(dict.fromkeys(id_names)), sheet_name)
    export_directory = request.out / ASSESSMENTS / name
    latest_path = export_directory / JSON_FILE
    if key_path or latest_path.exists():
        key = read_key(key_path or latest_path)
    else:
        key = draw_key(request, progress)
        progress.warn(
            f"There is no exported key at {format_path(latest_path)}, so it was drawn from the "
            "current files. If they have changed since students got their variants, so have the "
            "marks."
        )
    for warning in sheet.warnings:
        progress.warn(warning)
    gradebook = mark_sheet(sheet, key, read_manual_marks(marks_paths, key))
    if not key_path and (paths := sorted((export_directory / EARLIER_KEYS).glob("*.json"))):
        count, best_path = max((_count_correct(sheet, read_key(path)), path) for path in paths)
        if count > _count_correct(sheet, key):
            progress.warn(
                "More responses are right under the key of an earlier export. If students were "
                f"given that export, grade again with --key {format_path(best_path)}."
            )
    files, directory = build_report_files(gradebook), f"{GRADES}/{name}"
    form_name = f"{directory}/{MANUAL_MARKS_FILE}"
    form_path = request.out / form_name
    with update_output(request.out) as output:
        recorded = output.directories.get(directory, DirectoryRecord()).files
        digest = recorded.get(MANUAL_MARKS_FILE, "")
        if form_path.is_file() and not has_digest(request.out, form_name, digest):
            if not any(map(form_path.samefile, marks_paths)):
                raise UserError(
                    f"{format_path(form_path)} has been edited, and its marks would be lost.",
                    f"Add --marks {format_path(form_path)}, or move or delete it.",
                )
            # Once edited, it is the lecturer's file.
            del files[MANUAL_MARKS_FILE]
        output.put(directory, DirectoryRecord(), files)
    lines = list_report_lines(gradebook)
    lines.append(f"{format_path(request.out / directory)}/  {', '.join(files)}")
    if any(marked.points is None for each in gradebook.students.values() for marked in each):
        path = format_path(form_path)
        lines.append(f"To finish the totals, fill in `mark` in {path} and pass it with --marks.")
    return lines


def _count_correct(sheet: Sheet, key: StoredKey) -> int:
    try:
        students = mark_sheet(sheet, key, {}).students
    except UserError:
        # An earlier key may have none of the questions of `sheet`.
        return 0
    return sum(each.status == "correct" for marked in students.values() for each in marked)


def _list_roster_columns(request: Request) -> list[str]:
    # An exported key outlives its spec.
    with suppress(UserError):
        variants = load_analysis(Course.load(request.root), request.targets[0]).variants
        if variants and variants.config.id:
            return [variants.config.id]
    return []
