"""The key of all variants: key.csv for people, and key.json for `grade`."""

import csv
import io
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from lecturekit.errors import SourceLocation, UserError
from lecturekit.files import format_path, read_bytes
from lecturekit.results.questions import CHOICE_LETTERS, ChoiceQuestion, KeyEntry, NumberQuestion
from lecturekit.results.spreadsheet import escape_formula

CSV_FILE, JSON_FILE = "key.csv", "key.json"
EARLIER_KEYS = "earlier-keys"
_MAX_BYTES = 1_000_000_000


class StoredKey(BaseModel):
    """The key as it was exported, so that a later edit cannot change the marks."""

    format: Literal[1] = 1
    variants: dict[str, list[KeyEntry]]

    def list_question_ids(self) -> list[str]:
        """Return the id of every question that some variant has, in the order of their numbers."""
        labels = {entry.id: entry.label for entries in self.variants.values() for entry in entries}
        return sorted(labels, key=lambda name: int(labels[name].partition(".")[0]))

    def list_changed_ids(self, new_key: StoredKey) -> list[str]:
        """Return the ids of the variants that `new_key` lacks, or gives other answers or points."""

        def summarize_entries(entries: list[KeyEntry]) -> list[object]:
            return [(each.id, each.label, each.points, format_answer(each)) for each in entries]

        return [
            variant_id
            for variant_id, entries in self.variants.items()
            if summarize_entries(entries) != summarize_entries(new_key.variants.get(variant_id, []))
        ]


def read_key(path: Path) -> StoredKey:
    """Return the key in the JSON file `path`.

    Raises:
        UserError: The file is unreadable or damaged, or has another format.
    """
    try:
        return StoredKey.model_validate_json(read_bytes(path, limit=_MAX_BYTES))
    except ValidationError:
        raise UserError(
            "This key is damaged, or is from a later release of lecturekit.",
            "Restore it from a copy, or delete it and export again from unchanged files.",
            SourceLocation(format_path(path)),
        ) from None


def build_key_files(key: StoredKey) -> dict[str, bytes]:
    """Return the content of both files of `key`, by name."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["variant", "question", "answer", "tolerance", "points", "letters"])
    for variant_id, entries in key.variants.items():
        for entry in entries:
            answer, tolerance, letters = format_answer(entry)
            answer = escape_formula(answer) if letters else answer
            ids = map(escape_formula, (variant_id, entry.id))
            writer.writerow([*ids, answer, tolerance, f"{entry.points:.10g}", letters])
    return {CSV_FILE: text.getvalue().encode(), JSON_FILE: key.model_dump_json().encode()}


def format_answer(entry: KeyEntry) -> tuple[str, str, str]:
    """Return the answer, the tolerance and the letters of `entry`, each empty if it has none."""
    match question := entry.question:
        case NumberQuestion():
            return f"{question.key:f}", f"{question.tolerance:f}", ""
        case ChoiceQuestion():
            indices = question.correct_indices
            text = "; ".join(question.choices[index].text for index in indices)
            return text, "", " ".join(CHOICE_LETTERS[index] for index in indices)
    return "", "", ""
