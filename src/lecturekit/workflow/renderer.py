"""Renders documents concurrently, and only those that have changed."""

from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial

from lecturekit.documents.content import ParsedLecture
from lecturekit.documents.editions import Audience
from lecturekit.render.document import Document, compose_document
from lecturekit.render.notebook import build_notebooks
from lecturekit.render.quarto import Quarto
from lecturekit.workflow.cache import Cache
from lecturekit.workflow.fingerprint import hash_environment, hash_values
from lecturekit.workflow.output.layout import Rendered, releases_answers
from lecturekit.workflow.plan import Lecture, list_warnings
from lecturekit.workflow.request import Request


class Renderer:
    """Thread pools that compose and render the documents of one request."""

    def __init__(self, request: Request, quarto: Quarto, cache: Cache) -> None:
        self.request = request
        self.quarto = quarto
        self.cache = cache
        # One more than the cores, so that three formats on two cores end together.
        workers = request.jobs + (request.jobs > 1)
        self._renders = ThreadPoolExecutor(workers)
        self._lectures = ThreadPoolExecutor(workers)

    def submit(self, lecture: Lecture, parsed: ParsedLecture) -> Future[Rendered]:
        """Start on the documents of `lecture`, whose figures may still be being drawn."""
        return self._lectures.submit(self._render_lecture, lecture, parsed)

    def close(self) -> None:
        """Cancel the work that has not started."""
        self._renders.shutdown(wait=False, cancel_futures=True)
        self._lectures.shutdown(wait=False, cancel_futures=True)

    def _render_lecture(self, lecture: Lecture, parsed: ParsedLecture) -> Rendered:
        course, name = lecture.analysis.course, lecture.analysis.name
        make_audience = partial(
            Audience, edition=self.request.edition, answers_released=releases_answers(course, name)
        )
        downloads = build_notebooks(
            parsed, make_audience("notebook"), lecture.analysis.config, self.quarto.pandoc
        )
        results = lecture.computation.finish()
        requested_formats = self.request.formats or course.config.formats
        renders, digests, warnings = {}, {}, parsed.warnings
        for format in dict.fromkeys([*requested_formats, *course.config.formats]):
            document = compose_document(
                parsed,
                make_audience(format),
                lecture.analysis.config,
                course.root,
                results=results,
                downloads=downloads,
            )
            digests[document.output] = key = hash_values(
                hash_environment(), document.digest, self.quarto.version
            )
            if format in requested_formats:
                renders[document.output] = self._renders.submit(
                    self._render_document, document, key
                )
                warnings += document.warnings
        contents = {file: render.result() for file, render in renders.items()}
        warnings = list_warnings(results) + [f"{name}: {text}" for text in warnings]
        return Rendered(results, contents | downloads, digests, warnings, is_draft=parsed.is_draft)

    def _render_document(self, document: Document, key: str) -> bytes:
        content: bytes | None = self.cache.get(key)
        if content is None:
            content = self.quarto.render(document)
            self.cache.put(key, content)
        return content
