"""lecturekit from Python. A spec is an analysis's name, or the path of its file."""

import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import override

from lecturekit.workflow.progress import Progress
from lecturekit.workflow.request import make_request
lazy from lecturekit.assessment.export import export_assessment
lazy from lecturekit.results.analysis import Results
lazy from lecturekit.spec.course import Edition, Format
lazy from lecturekit.workflow.build import build_documents
lazy from lecturekit.workflow.run import run_analyses as run_analyses

# Elsewhere, starting a worker would run the caller's script again from its first line.
_DEFAULT_JOBS = None if sys.platform == "linux" else 1


class _WarningProgress(Progress):
    @override
    def log_message(self, text: str) -> None:
        print(text, file=sys.stderr)

    @override
    def warn(self, text: str) -> None:
        warnings.warn(text, stacklevel=4)


def run(
    spec: str | Path, *, out: str | Path | None = None, jobs: int | None = _DEFAULT_JOBS
) -> Results:
    """Compute the results of one analysis.

    Args:
        spec: The analysis's name, or the path of its file.
        out: The output directory. Without it, nothing is written or cached.
        jobs: The number of workers that draw figures. None is one for each core.

    Returns:
        The results, by step id.

    Raises:
        UserError: The spec, a config or the data has a fault.
    """
    request = make_request([spec], out=out, jobs=jobs)
    return run_analyses(request, _WarningProgress(), write=out is not None)[0]


def build(
    *specs: str | Path,
    to: Format | Sequence[Format] = (),
    edition: Edition = "student",
    out: str | Path | None = None,
    jobs: int | None = _DEFAULT_JOBS,
) -> list[Path]:
    """Compute the results of some analyses, and make their documents.

    Args:
        *specs: Names or paths. With none, it is the course of the working directory.
        to: Some of "html", "pdf" and "slides". It defaults to the course's formats.
        edition: "student" or "instructor".
        out: The output directory. It defaults to build/ in the course.
        jobs: The number of workers. None is one for each core.

    Returns:
        The paths of the documents.

    Raises:
        UserError: A spec, config, template or data file has a fault, or Quarto failed.
    """
    request = make_request(specs, out=out, formats=to, edition=edition, jobs=jobs)
    return build_documents(request, _WarningProgress()).documents


def export(
    spec: str | Path,
    *,
    to: str | Sequence[str] = (),
    out: str | Path | None = None,
    jobs: int | None = 1,
) -> Path:
    """Write an assessment's key, and each variant's data and documents.

    Args:
        spec: The assessment's name, or the path of its file.
        to: Some of "pdf", "html", "moodle" and "canvas". It defaults to all.
        out: The output directory. It defaults to build/ in the course.
        jobs: The number of workers. None is one for each core. Workers may be spawned, so a
            script that asks for several needs an `if __name__ == "__main__":` guard.

    Returns:
        The directory of the files, `assessments/NAME` in `out`.

    Raises:
        UserError: An input is invalid, or a variant cannot be drawn. Nothing is then written.
    """
    formats = to.replace(",", " ").split() if isinstance(to, str) else to
    return export_assessment(make_request([spec], out=out, jobs=jobs), formats, _WarningProgress())
