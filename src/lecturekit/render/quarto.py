"""Finds Quarto and runs it."""

import os
import platform
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from lecturekit.errors import UserError
from lecturekit.pandoc.runner import Pandoc
from lecturekit.render import install
from lecturekit.render.document import FONT_FACES, Document
from lecturekit.render.html_postprocessing import postprocess_page
from lecturekit.render.typst import Typst

# The first release whose Typst writes tagged PDF.
MIN_VERSION = (1, 9)
_TIMEOUT_SECONDS = 900
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
_SILENT_FAILURE = re.compile(
    r"Unable to resolve crossref.*|Citeproc: citation .* not found|Could not fetch resource.*"
    r"|Could not convert TeX math(?:.*\n){1,12}?\s*unexpected.*"
)


@dataclass(frozen=True)
class Quarto:
    """A Quarto program, with the environment variables that it needs."""

    program: Path
    version: str
    environment: dict[str, str] = field(default_factory=dict)

    @property
    def inputs(self) -> list[Path]:
        """The files that change when this Quarto is upgraded in place."""
        share = self.program.resolve().parent.parent / "share"
        return [self.program, share / "version", share / "quarto" / "version"]

    @property
    def pandoc(self) -> Pandoc:
        """The Pandoc that this Quarto runs."""
        return Pandoc(*self._find_tool("pandoc"))

    @property
    def typst(self) -> Typst:
        """The Typst that this Quarto runs."""
        return Typst(*self._find_tool("typst"))

    def _find_tool(self, name: str) -> tuple[tuple[str, ...], tuple[tuple[str, str], ...] | None]:
        """Return the command of a bundled program, and its environment if it needs one."""
        environment = os.environ | self.environment
        tools = self.program.resolve().parent / "tools"
        directories = os.pathsep.join(
            map(str, [tools / platform.machine().replace("arm64", "aarch64"), tools])
        )
        if path := environment.get(f"QUARTO_{name.upper()}") or shutil.which(
            name, path=directories
        ):
            return (path,), None
        # Slower, since it starts Quarto first.
        return (str(self.program), name), tuple(environment.items())

    def render(self, document: Document) -> bytes:
        """Return the content of the document's output file.

        Raises:
            UserError: Quarto failed, or left a reference or a formula unresolved.
        """
        with tempfile.TemporaryDirectory(prefix="lecturekit-") as temporary:
            directory = Path(temporary).resolve()
            # An empty project stops Quarto from taking settings from a parent directory.
            for name, content in (document.files | {"_quarto.yml": b""}).items():
                (directory / name).parent.mkdir(parents=True, exist_ok=True)
                (directory / name).write_bytes(content)
            self._run_quarto(document, directory)
            output = (directory / document.output).read_bytes()
            if FONT_FACES not in document.files:
                return output
            faces = document.files[FONT_FACES].decode()
            return postprocess_page(output.decode(), directory, faces).encode()

    def _run_quarto(self, document: Document, directory: Path) -> None:
        fixed_variables = {
            "SOURCE_DATE_EPOCH": str(document.epoch),
            "TZ": "UTC",
            "LC_ALL": "C.UTF-8",
        }
        try:
            process = subprocess.run(
                [self.program, "render", document.source],
                cwd=directory,
                env=os.environ | self.environment | fixed_variables | {"NO_COLOR": "1"},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
                errors="replace",
                timeout=_TIMEOUT_SECONDS,
                check=False,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise UserError(f"Quarto could not make {document.output}: {error}") from None
        log = _COLOUR_CODE.sub("", process.stdout).replace(f"{directory}{os.sep}", "")
        failures = _SILENT_FAILURE.findall(log)
        if failures or process.returncode or not (directory / document.output).is_file():
            message = "\n".join(dict.fromkeys(failures)) or _extract_error(log)
            raise UserError(f"Quarto could not make {document.output}.", message)


def _extract_error(log: str) -> str:
    """Return Quarto's own message, without its list of settings or its stack trace."""
    start = re.search(r"error", log, re.I)
    message = log[log.rfind("\n", 0, start.start()) + 1 :] if start else log[-1500:]
    return "\n".join(
        re.split(r"Stack trace:|stack traceback:", message)[0].strip().splitlines()[:25]
    )


def _read_version(program: Path) -> str:
    """Quarto's launcher answers this without starting Quarto. Empty if it does not run."""
    try:
        process = subprocess.run(
            [program, "--version"], capture_output=True, timeout=60, check=False
        )
    except OSError, subprocess.TimeoutExpired:
        return ""
    found = re.fullmatch(rb"\d+\.\d+\.\d+", process.stdout.strip())
    return found[0].decode() if found else ""


def _is_recent(version: str) -> bool:
    return bool(version) and tuple(map(int, version.split("."))) >= MIN_VERSION


def find_quarto(setting: str | None, report: Callable[[str], None]) -> Quarto:
    """Return the Quarto that is named, or a recent one on PATH, or else our own.

    Args:
        setting: The value of `quarto:` in the course's config.
        report: Receives a message before Quarto is installed.

    Raises:
        UserError: The named Quarto is too old or does not run, or ours cannot be installed.
    """
    if name := setting or os.environ.get("LECTUREKIT_QUARTO"):
        source = "quarto: in config/course.yml" if setting else "LECTUREKIT_QUARTO"
        program = Path(shutil.which(Path(name).expanduser()) or name).absolute()
        if not _is_recent(version := _read_version(program)):
            found = f"is Quarto {version}" if version else "is not a Quarto that runs"
            raise UserError(
                f'{source} names "{name}", which {found}.',
                f"Name version {MIN_VERSION[0]}.{MIN_VERSION[1]} or later, or remove the setting.",
            )
        return Quarto(program, version)
    if (on_path := shutil.which("quarto")) and _is_recent(version := _read_version(Path(on_path))):
        return Quarto(Path(on_path).absolute(), version)
    program, environment = install.install_quarto(report)
    return Quarto(program, install.VERSION, environment)
