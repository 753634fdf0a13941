"""Runs the Pandoc that Quarto bundles."""

import json
import subprocess
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from lecturekit.errors import UserError

_TIMEOUT_SECONDS = 120
_SCRIPT = Path(__file__).with_name("convert.lua")


@dataclass(frozen=True)
class Conversion:
    """The result of one conversion. If it failed, `output` is Pandoc's error message."""

    succeeded: bool
    output: str
    messages: list[dict[str, Any]]


@dataclass(frozen=True)
class Pandoc:
    """A Pandoc program, with the environment variables that it needs."""

    command: tuple[str, ...]
    environment: tuple[tuple[str, str], ...] | None = None

    def run(self, arguments: Sequence[str], text: str, directory: Path | None = None) -> str:
        """Return the standard output of Pandoc, given `text` on standard input.

        Raises:
            UserError: Pandoc failed or timed out.
        """
        try:
            process = subprocess.run(
                [*self.command, *arguments],
                input=text,
                cwd=directory,
                env=dict(self.environment) if self.environment else None,
                capture_output=True,
                encoding="utf-8",
                timeout=_TIMEOUT_SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired:
            hint = "Look for many brackets or tags that are opened and never closed."
            raise UserError(f"Pandoc timed out after {_TIMEOUT_SECONDS} seconds.", hint) from None
        except OSError as error:
            raise UserError(f"Pandoc could not be started: {error}") from None
        if process.returncode:
            raise UserError("Pandoc failed.", process.stderr.strip()[:1500])
        return process.stdout

    def convert(self, texts: Iterable[str], source: str, target: str = "json") -> list[Conversion]:
        """Convert each of `texts` from the format `source` to `target`, in one process.

        Markdown's indented code blocks get the class `lk-indented`, and HTML gets MathML.
        """
        requests = [{"text": text, "source": source, "target": target} for text in texts]
        responses = json.loads(_run_script(self, json.dumps(requests))) if requests else []
        return [Conversion(**response) for response in responses]


@lru_cache(128)
def _run_script(pandoc: Pandoc, requests: str) -> str:
    return pandoc.run(["lua", str(_SCRIPT)], requests)
