"""One lecture, from an empty cache and after edits, beside the same lecture as a notebook."""

import itertools
import shutil
import sys
from pathlib import Path

import lecturekit
from benchmarks.peer import LECTURE, write_peer
from benchmarks.timing import (
    LECTUREKIT,
    format_duration,
    format_verdict,
    make_temporary_directory,
    measure_medians,
    print_heading,
    print_row,
    run_command,
)
from lecturekit.documents.editions import Audience
from lecturekit.documents.lecture import parse_lecture
from lecturekit.render.document import compose_document
from lecturekit.render.quarto import find_quarto
from lecturekit.spec.library import Course
from lecturekit.templates.loader import load_template

# Long enough to stay warm between runs, short enough to be gone soon after.
DAEMON = ("--execute-daemon", "60")
_edits = itertools.count()


class Comparison:
    def __init__(self, directory: Path) -> None:
        self.quarto = find_quarto(None, print)
        self.environment = self.quarto.environment | {"QUARTO_PYTHON": sys.executable}
        run_command(LECTUREKIT, "new", "course", cwd=directory)
        self.course = directory / "course"
        self.template = self.course / f"reports/{LECTURE}.qmd"
        self.plain = write_peer(directory / "plain", cache=False)
        self.cached = write_peer(directory / "cached", cache=True)

    def time_build(self, *options: str) -> float:
        return run_command(LECTUREKIT, "build", LECTURE, *options, cwd=self.course).seconds

    def time_render(self, path: Path, *options: str) -> float:
        arguments = [self.quarto.program, "render", path.name, *options]
        try:
            return run_command(*arguments, cwd=path.parent, environment=self.environment).seconds
        except RuntimeError as error:
            # Now and then Quarto reads its daemon's file before it has been written.
            if "kernel transport file" not in str(error):
                raise
            return self.time_render(path, *options)

    def time_clean_build(self, *options: str) -> list[float]:
        """Time our build, the peer's, and the peer's when its cache serves the later formats."""

        def time_own() -> float:
            shutil.rmtree(self.course / "build", ignore_errors=True)
            return self.time_build(*options)

        def time_peer(path: Path) -> float:
            shutil.rmtree(path.parent / ".jupyter_cache", ignore_errors=True)
            return self.time_render(path, *options, *DAEMON, "--execute-daemon-restart")

        return measure_medians(
            time_own, lambda: time_peer(self.plain), lambda: time_peer(self.cached)
        )

    def time_prose_edit(self) -> list[float]:
        """Time our build, the peer's, and Quarto alone on our three documents one after another."""

        def append_edit(path: Path) -> None:
            with path.open("a", encoding="utf-8") as file:
                file.write(f"\n\nEdit {next(_edits)}.\n")

        def time_own() -> float:
            append_edit(self.template)
            return self.time_build()

        def time_peer() -> float:
            append_edit(self.cached)
            return self.time_render(self.cached, *DAEMON)

        time_own(), time_peer()
        sources = self.write_documents()
        return measure_medians(time_own, time_peer, lambda: sum(map(self.time_render, sources)))

    def write_documents(self) -> list[Path]:
        course = Course.load(self.course)
        results = lecturekit.run(self.course / f"analyses/{LECTURE}.yml")
        template = load_template(self.template, course.report_directories, self.quarto.pandoc)
        lecture, sources = parse_lecture(template, results, course.config, self.quarto.pandoc), []
        for format in course.config.formats:
            document = compose_document(lecture, Audience(format), course.config, course.root)
            directory = self.course.parent / format
            for name, content in document.files.items():
                (directory / name).parent.mkdir(parents=True, exist_ok=True)
                (directory / name).write_bytes(content)
            sources.append(directory / document.source)
        return sources

    def time_step_edit(self) -> list[float]:
        def time_own() -> float:
            (self.course / "analyses/edited.yml").write_text(
                f"extends: {LECTURE}\nsteps: {{shuffle: {{reps: {2001 + next(_edits)}}}}}"
            )
            return run_command(LECTUREKIT, "build", "edited", cwd=self.course).seconds

        def time_peer() -> float:
            text = self.cached.read_text(encoding="utf-8")
            self.cached.write_text(text.replace("p_value = ", "p_value = 1 * "), encoding="utf-8")
            return self.time_render(self.cached, *DAEMON)

        time_own()
        return measure_medians(time_own, time_peer)


def main() -> None:
    def print_comparison(work: str, own: float, peer: float, target: float | None = None) -> None:
        verdict = format_verdict(f"{target}x", peer / own >= target) if target else "none"
        print_row(work, format_duration(own), format_duration(peer), f"{peer / own:.1f}x", verdict)

    with make_temporary_directory() as directory:
        comparison = Comparison(directory)
        # Once untimed, so that neither pays for Quarto's own first run.
        comparison.time_build(), comparison.time_render(comparison.plain, *DAEMON)
        print_heading(f"`{LECTURE}`", "lecturekit", "peer", "ratio", "target")
        own, peer, cached_peer = comparison.time_clean_build()
        print_comparison(
            "empty cache, three formats; the peer runs its cells for each", own, peer, 4
        )
        print_comparison("the same; the peer caches its cells between formats", own, cached_peer, 4)
        own, *peers = comparison.time_clean_build("--to", "html")
        print_comparison("empty cache, HTML only", own, min(peers), 2)
        own, peer, bare = comparison.time_prose_edit()
        print_comparison("after a prose edit", own, peer)
        verdict = format_verdict("at most 1.15", own / bare <= 1.15)
        cells = [
            format_duration(own),
            format_duration(bare),
            f"{own / bare:.2f} of its time",
            verdict,
        ]
        print_row("the same, against bare `quarto render` of our documents", *cells)
        print_comparison("after one step changes", *comparison.time_step_edit())
        comparison.time_build()
        unchanged, help_seconds, peer = measure_medians(
            comparison.time_build,
            lambda: run_command(LECTUREKIT, "--help", cwd=directory).seconds,
            lambda: comparison.time_render(comparison.cached, *DAEMON),
        )
        print_comparison("nothing changed", unchanged, peer, 50)
        print_comparison("`--help`, against the same", help_seconds, peer, 50)
