"""Writes a lecture as Markdown for a spec, without drawing or rendering."""

import re
import tempfile
import textwrap
from functools import cached_property
from pathlib import Path

from document_fixtures import get_quarto, write_markdown

from lecturekit.documents.editions import Audience
from lecturekit.render.document import compose_document
from lecturekit.spec.library import Course
from lecturekit.workflow.cache import Cache
from lecturekit.workflow.plan import plan_lectures
from lecturekit.workflow.progress import Progress
from lecturekit.workflow.request import make_request
from lecturekit.workflow.run import run_analyses


class ComposedLecture:
    """`spec` is YAML, such as `extends: bootstrap`. A `frame` is saved as data.csv beside it."""

    def __init__(self, spec, frame=None):
        with tempfile.TemporaryDirectory() as directory:
            path = Path(directory) / "lecture.yml"
            path.write_text(textwrap.dedent(spec), encoding="utf-8")
            if frame is not None:
                frame.to_csv(Path(directory) / "data.csv", index=False)
            [self.results] = run_analyses(make_request([path]), Progress(), write=False, draw=False)
            self.course = Course.load(Path(directory))
            [lecture] = plan_lectures(self.course, [str(path)], Cache(None), [])
            self.config = lecture.analysis.config
            self.lecture = lecture.parse_template(self.results, get_quarto().pandoc)

    def write_markdown(self, format="html", edition="instructor"):
        course, audience = self.course, Audience(format, edition)
        return write_markdown(compose_document(self.lecture, audience, self.config, course.root))

    @cached_property
    def text(self):
        """The instructor's handout on one line, without its listings or escapes."""
        listing = r"^(`{3,}) (?:lk-)?(?:python|r|console)$.*?^\1"
        prose = re.sub(listing, "", self.write_markdown(), flags=re.S | re.M)
        return " ".join(re.sub(r"\\([^\w\s])", r"\1", prose).replace("’", "'").split())
