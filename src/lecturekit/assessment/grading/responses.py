"""Assigns each cell of a file of responses, in either shape, to a variant and a question."""

from collections import defaultdict
from dataclasses import dataclass, field

from lecturekit.assessment.grading.lookup import VariantIndex, find_entry
from lecturekit.assessment.grading.sheet import Sheet, SheetRow
from lecturekit.assessment.key import StoredKey
from lecturekit.errors import SourceLocation, UserError, suggest_name
from lecturekit.results.words import format_count, join_words

NO_COLUMN = "No column has this question."
# The other columns of key.csv.
_KEY_COLUMNS = ("tolerance", "points", "letters")


@dataclass(frozen=True)
class Response:
    """One student's response to one question."""

    location: SourceLocation
    text: str = ""
    error: str = field(default="", doc="Why it cannot be marked, whatever its text.")
    letters: str = field(default="", doc="The cell of a `letters` column.")


@dataclass(frozen=True)
class Problem:
    """Something that the lecturer must look at."""

    location: SourceLocation
    message: str
    variant_id: str = ""
    question_id: str = ""
    response: str = ""


class ResponseReader:
    """Reads `sheet`. Every variant with a row gets a `Response` for each of its questions."""

    def __init__(self, sheet: Sheet, key: StoredKey) -> None:
        self.sheet, self.key = sheet, key
        self.problems: list[Problem] = []
        self._variants = VariantIndex(key.variants)
        self._question_ids = key.list_question_ids()
        self._first_rows: dict[str, SheetRow] = {}
        self._found: dict[tuple[str, str], list[Response]] = defaultdict(list)

    def read_responses(self) -> dict[str, dict[str, Response]]:
        """Return the responses by variant and question id, and fill `problems` with the rest.

        Raises:
            UserError: No column holds responses.
        """
        question_index = self.sheet.find_column("question")
        answer_index = self.sheet.find_column("response", "answer")
        if question_index is None or answer_index is None:
            self._read_wide_rows()
            absence = NO_COLUMN
        else:
            self._read_long_rows(question_index, answer_index)
            absence = "No row has this student's response to this question."
        return {
            variant_id: {
                entry.id: _merge_responses(
                    self._found[variant_id, entry.id] or [Response(row.location, error=absence)]
                )
                for entry in self.key.variants[variant_id]
            }
            for variant_id, row in self._first_rows.items()
        }

    def _read_long_rows(self, question_index: int, answer_index: int) -> None:
        sheet = self.sheet
        key_indices = map(sheet.find_column, _KEY_COLUMNS)
        self._report_unknown_columns({question_index, answer_index, *key_indices})
        for row in sheet.rows:
            if variant_id := self._identify_row(row):
                name = row.get_cell(question_index)
                self._add_response(row, variant_id, name, answer_index)

    def _read_wide_rows(self) -> None:
        sheet = self.sheet
        entries = [*{(e.id, e.label): e for v in self.key.variants.values() for e in v}.values()]
        indices = [
            index
            for index, name in enumerate(sheet.names)
            if index != sheet.id_index and find_entry(name, entries, self._question_ids)
        ]
        if not indices:
            raise UserError(
                "No column is named after a question.",
                f"Name each by its number, or by its id: {', '.join(self._question_ids)}. Or give "
                "one row for each response, with the columns `question` and `response`.",
                sheet.location,
            )
        self._report_unknown_columns({*indices})
        for row in sheet.rows:
            if variant_id := self._identify_row(row):
                for index in indices:
                    self._add_response(row, variant_id, sheet.names[index], index)

    def _report_unknown_columns(self, known_indices: set[int | None]) -> None:
        for index, name in enumerate(self.sheet.names):
            if index in known_indices or index == self.sheet.id_index:
                continue
            if name or any(row.get_cell(index) for row in self.sheet.rows):
                subject = f'The column "{name}"' if name else f"Column {index + 1}, with no name,"
                message = f"{subject} is unknown, so it was not marked."
                self.problems.append(Problem(self.sheet.location, message))

    def _identify_row(self, row: SheetRow) -> str | None:
        text = row.get_cell(self.sheet.id_index)
        if variant_id := self._variants.find_id(text):
            self._first_rows.setdefault(variant_id, row)
            return variant_id
        problem = f'No variant has the id "{text}"' if text else "The id is empty"
        self.problems.append(Problem(row.location, f"{problem}, so the row was not marked.", text))
        return None

    def _add_response(self, row: SheetRow, variant_id: str, name: str, index: int) -> None:
        entries, text, error = self.key.variants[variant_id], row.get_cell(index), ""
        if row.is_overlong or index >= len(row.cells):
            error = (
                f"The row has {format_count(len(row.cells), 'cell')}, but the header has "
                f"{len(self.sheet.names)}."
            ) + " A cell with the separator needs double quotes." * row.is_overlong
        if entry := find_entry(name, entries, self._question_ids):
            letters = row.get_cell(self.sheet.find_column("letters"))
            self._found[variant_id, entry.id].append(Response(row.location, text, error, letters))
        # With a pool, each student leaves the columns of the other questions blank.
        elif text:
            hint = suggest_name(name, (entry.id for entry in entries))
            message = f'This variant has no question "{name}", so it was not marked. {hint}'
            self.problems.append(Problem(row.location, message, variant_id, name, text))


def _merge_responses(responses: list[Response]) -> Response:
    if len(responses) == 1:
        return responses[0]
    lines = dict.fromkeys(response.location.line for response in responses)
    error = f"The id is repeated, in lines {join_words(lines)}."
    if len(lines) == 1:
        error = "Several columns have this question."
    return Response(responses[-1].location, " | ".join(each.text for each in responses), error)
