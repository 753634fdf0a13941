"""Runs the Typst that Quarto bundles."""

import json
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from lecturekit.errors import UserError
from lecturekit.templates.escaping import collapse_whitespace

_TIMEOUT_SECONDS = 900


def quote_string(text: str) -> str:
    """Return `text`, on one line, as a Typst string literal."""
    return json.dumps(collapse_whitespace(text), ensure_ascii=False)


@dataclass(frozen=True)
class Typst:
    """A Typst program, with the environment variables that it needs."""

    command: tuple[str, ...]
    environment: tuple[tuple[str, str], ...] | None = None

    def compile(
        self, source: str, directory: Path, options: Sequence[str], *, uses_system_fonts: bool
    ) -> bytes:
        """Return the PDF of `source`, unless `options` names another format.

        Args:
            source: A Typst document.
            directory: Holds the files that `source` names, and the fonts in `fonts/`.
            options: Further options of `typst compile`.
            uses_system_fonts: Whether to search the machine's fonts too, which is slow.

        Raises:
            UserError: Typst failed or timed out.
        """
        arguments = ["compile", "--root=.", "--font-path=fonts", "--diagnostic-format=short"]
        arguments += [*options, *["--ignore-system-fonts"] * (not uses_system_fonts), "-", "-"]
        try:
            process = subprocess.run(
                [*self.command, *arguments],
                input=source.encode(),
                cwd=directory,
                env=dict(self.environment) if self.environment else None,
                capture_output=True,
                timeout=_TIMEOUT_SECONDS,
                check=False,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise UserError(f"Typst could not make a PDF: {error}") from None
        if process.returncode:
            log = process.stderr.decode(errors="replace").strip()
            raise UserError("Typst could not make a PDF.", log[:1500])
        return process.stdout
