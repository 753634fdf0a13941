"""The `lecturekit` command. Its imports are lazy, so that each subcommand starts quickly."""

import atexit
import gc
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

from lecturekit.errors import UserError, collect_errors, raise_all
from lecturekit.files import format_path
from lecturekit.terminal import Terminal
from lecturekit.workflow.request import EDITIONS, make_request
lazy from lecturekit.assessment.export import check_assessment, export_assessment
lazy from lecturekit.assessment.grading.grade import grade_assessment
lazy from lecturekit.authoring.add import add_dataset
lazy from lecturekit.authoring.kind_reference import format_kind_help, format_kind_list
lazy from lecturekit.authoring.new import create_course
lazy from lecturekit.authoring.schemas import write_schemas
lazy from lecturekit.preview.watcher import serve_preview
lazy from lecturekit.snapshots.recording import list_changes, write_snapshots
lazy from lecturekit.spec.analysis import load_analysis
lazy from lecturekit.spec.library import Course
lazy from lecturekit.templates.namespace import list_placeholders
lazy from lecturekit.workflow.build import build_documents
lazy from lecturekit.workflow.check import check_course
lazy from lecturekit.workflow.run import run_analyses as run_analyses

pass_terminal = click.make_pass_decorator(Terminal)
analyses_argument = click.argument("targets", metavar="[NAME or SPEC.yml]...", nargs=-1)
analysis_argument = click.argument("target", metavar="NAME")
out_option = click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="The output directory. It defaults to build/ in the course.",
)
jobs_option = click.option(
    "--jobs", "-j", type=click.IntRange(1), help="How many workers. It defaults to one per core."
)
existing_file = click.Path(exists=True, dir_okay=False, path_type=Path)
edition_option = click.option(
    "--edition",
    type=click.Choice(EDITIONS),
    default="student",
    help="The instructor's edition has the answers and speaker notes.",
)


class Commands(click.Group):
    """A group whose commands report a user's error without a traceback."""

    def invoke(self, ctx: click.Context) -> Any:
        """Run the chosen command."""
        terminal = ctx.ensure_object(Terminal)
        try:
            return super().invoke(ctx)
        except UserError as error:
            terminal.print_error(error)
        except OSError as error:
            if error.filename is None:
                raise
            terminal.print_error(
                UserError(f"{error.filename2 or error.filename}: {error.strerror}.")
            )
        ctx.exit(1)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="lecturekit")
def main() -> None:
    """Statistics handouts and slides whose numbers, figures and sentences follow the data."""
    # Figures go to files, and BLAS's idle threads would only slow the start.
    os.environ["MPLBACKEND"] = "agg"
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    # Imports make millions of objects that all stay alive, so searching them for cycles is waste.
    gc.set_threshold(200_000, 20, 20)
    atexit.register(gc.freeze)


@main.command()
@analyses_argument
@click.option("--to", "formats", default="", help="Some of html,pdf,slides.")
@edition_option
@out_option
@jobs_option
@pass_terminal
def build(terminal: Terminal, /, targets: tuple[str, ...], **options: Any) -> None:
    """Compute the results and make the documents."""
    result = build_documents(make_request(targets, **options), terminal)
    for directory in dict.fromkeys(path.parent for path in result.documents):
        names = ", ".join(path.name for path in result.documents if path.parent == directory)
        if directory.parent not in (path.parent for path in result.documents):
            terminal.print_result(f"{format_path(directory)}/  {names}")
    if result.front_page:
        terminal.print_result(f"Open {format_path(result.front_page)}")


@main.command()
@analyses_argument
@out_option
@jobs_option
@pass_terminal
def run(terminal: Terminal, /, targets: tuple[str, ...], **options: Any) -> None:
    """Compute the results only. This needs no Quarto."""
    request = make_request(targets, **options)
    for results in run_analyses(request, terminal):
        terminal.print_result(format_path(request.out / "results" / results.name / "results.json"))


@main.command()
@analyses_argument
@pass_terminal
def check(terminal: Terminal, targets: tuple[str, ...]) -> None:
    """List every problem in the specs, data and templates."""
    request, errors = make_request(targets), list[UserError]()
    course = Course.load(request.root)
    targets = request.targets or tuple(course.list_analyses())
    assessments = [target for target in targets if course.is_assessment(target)]
    lectures, names = tuple(t for t in targets if t not in assessments), []
    with collect_errors(errors):
        if lectures or not assessments:
            names += check_course(request._replace(targets=lectures), terminal)
    for target in assessments:
        with collect_errors(errors):
            check_assessment(request._replace(targets=(target,)), terminal)
            names.append(Path(target).stem)
    raise_all(errors)
    terminal.print_result(f"No problems in {', '.join(names)}.")


@main.command()
@analysis_argument
@click.option("--to", "formats", default="", help="Some of pdf,html,moodle,canvas.")
@out_option
@jobs_option
@pass_terminal
def export(terminal: Terminal, /, target: str, formats: str, **options: Any) -> None:
    """Write an assessment's variants, key and files for Moodle and Canvas."""
    request = make_request([target], **options)
    directory = export_assessment(request, formats.replace(",", " ").split(), terminal)
    names = (path.name + "/" * path.is_dir() for path in sorted(directory.iterdir()))
    terminal.print_result(f"{format_path(directory)}/  {', '.join(names)}")


@main.command()
@analysis_argument
@click.argument("responses", type=existing_file)
@click.option("--id", "id_column", metavar="COLUMN", help="The column of variant ids.")
@click.option("--sheet", "sheet_name", help="The sheet of a workbook.")
@click.option(
    "--marks",
    "marks_paths",
    type=existing_file,
    multiple=True,
    help="A file of your marks for open questions and unreadable responses.",
)
@click.option("--key", "key_path", type=existing_file, help="The key of an earlier export.")
@out_option
@pass_terminal
def grade(
    terminal: Terminal, /, target: str, responses: Path, out: Path | None, **options: Any
) -> None:
    """Mark a file of responses against an assessment's exported key."""
    lines = grade_assessment(make_request([target], out=out), responses, terminal, **options)
    terminal.print_result("\n".join(lines))


@main.command()
@analysis_argument
@pass_terminal
def show(terminal: Terminal, target: str) -> None:
    """List what a template can use, with its current value."""
    request = make_request([target])
    [results] = run_analyses(request, terminal, write=False, draw=False, guarded=False)
    for name, value in list_placeholders(results):
        terminal.print_result(
            f"{click.style(name, bold=True)}{' ' * max(2, 44 - len(name))}{value}"
        )


@main.command()
@click.argument("kind", required=False)
@pass_terminal
def steps(terminal: Terminal, kind: str | None) -> None:
    """List the step kinds, or one kind's options and outputs."""
    terminal.print_result(format_kind_help(kind) if kind else format_kind_list())


@main.command()
@click.argument("directory", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@pass_terminal
def new(terminal: Terminal, directory: Path) -> None:
    """Start a course that builds as it is."""
    _print_written_paths(terminal, create_course(directory))
    terminal.print_result(f"Next: cd {directory} && lecturekit build")


@main.command()
@click.argument("file", type=existing_file)
@click.option("--name", help="The data set's name. It defaults to the file's.")
@click.option("--sheet", help="The sheet of a workbook.")
@click.option("--lecture", help="Write a swap of this lecture, not a first analysis.")
@click.option("--set", "roles", multiple=True, metavar="ROLE=COLUMN", help="Fill one of its roles.")
@click.option("--slot", help="Which of the lecture's data sets to swap.")
@pass_terminal
def add(
    terminal: Terminal, /, file: Path, lecture: str | None, roles: tuple[str, ...], **options: Any
) -> None:
    """Draft a data set's config and an analysis from a data file."""
    if unpaired := [role for role in roles if "=" not in role]:
        raise UserError(f'--set takes ROLE=COLUMN, but found "{unpaired[0]}".')
    root = make_request().root
    paths = add_dataset(
        file,
        root,
        lecture=load_analysis(Course.load(root), lecture) if lecture else None,
        settings=dict(role.split("=", 1) for role in roles),
        **options,
    )
    _print_written_paths(terminal, paths)
    terminal.print_result(f"Next: read and edit these, then run  lecturekit build {paths[-1].stem}")


@main.command()
@analysis_argument
@click.option("--to", "formats", default="html,slides", show_default=True, help="The formats.")
@edition_option
@out_option
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="It defaults to a free one.")
@click.option("--open/--no-open", "browse", default=True, help="Whether to open a browser.")
@pass_terminal
def preview(terminal: Terminal, /, target: str, port: int, browse: bool, **options: Any) -> None:
    """Rebuild on every save, and reload the browser."""
    serve_preview(make_request([target], **options), terminal, port=port, browse=browse)


@main.command()
@analyses_argument
@pass_terminal
def snapshot(terminal: Terminal, targets: tuple[str, ...]) -> None:
    """Record the results in snapshots/, for git."""
    _print_written_paths(terminal, write_snapshots(make_request(targets), terminal))


@main.command()
@analyses_argument
@pass_terminal
def diff(terminal: Terminal, targets: tuple[str, ...]) -> None:
    """Say what has moved since the snapshot. Exits with 1 if anything has."""
    lines = list_changes(make_request(targets), terminal)
    terminal.print_result("\n".join(lines) or "No result has changed.")
    if lines:
        raise UserError(
            "The results differ from the snapshot.", "To accept them, run `lecturekit snapshot`."
        )


@main.command()
@pass_terminal
def schema(terminal: Terminal) -> None:
    """Write JSON Schemas to config/schemas/, for completion in editors."""
    _print_written_paths(terminal, write_schemas(make_request().root))


def _print_written_paths(terminal: Terminal, paths: Iterable[Path]) -> None:
    for path in paths:
        terminal.print_result(f"wrote {format_path(path)}")
