"""The course's front page."""

from dataclasses import dataclass, field
from pathlib import Path

import jinja2

from lecturekit.files import read_text
from lecturekit.render import fonts, theming
from lecturekit.render.html_postprocessing import make_data_url
from lecturekit.spec.course import CourseConfig
from lecturekit.templates.loader import MAX_TEMPLATE_BYTES

_DOCUMENT_NAMES = {
    "handout.html": "Handout",
    "handout.pdf": "PDF",
    "slides.html": "Slides",
    "notebook.ipynb": "Python notebook",
    "notebook-r.qmd": "R notebook",
}


@dataclass(frozen=True)
class IndexEntry:
    """One lecture of the site."""

    name: str
    title: str
    subtitle: str
    files: list[str] = field(doc="Paths in the lecture's directory, such as data/ames.csv.")

    @property
    def documents(self) -> list[str]:
        """The files that are not data, in the order of their links."""
        return [file for file in _DOCUMENT_NAMES if file in self.files]

    @property
    def links(self) -> list[tuple[str, str]]:
        """The path and text of each link."""
        data = [(f, f.removeprefix("data/")) for f in sorted(self.files) if f.startswith("data/")]
        return [(file, _DOCUMENT_NAMES[file]) for file in self.documents] + data


def build_index_page(course: CourseConfig, root: Path, entries: list[IndexEntry]) -> bytes:
    """Return index.html for the course in the directory `root`.

    Raises:
        UserError: The logo or the course's style sheet cannot be read.
    """
    names = ("site.css", "handout.css", "index.css")
    css = "".join(theming.read_theme_file(name, course) for name in names)
    own_css = root / "reports" / "theme" / "site.css"
    css += read_text(own_css, limit=MAX_TEMPLATE_BYTES) if own_css.is_file() else ""
    logo = theming.read_logo(course, root)
    template = theming.read_theme_file("index.html", course)
    page: str = jinja2.Template(template, autoescape=True, trim_blocks=True).render(
        title=course.title or "Lectures",
        byline=" · ".join(filter(None, [course.author, course.long_date])),
        css=fonts.build_font_faces(has_maths=False) + css,
        logo=logo and make_data_url(f"logo{logo[0]}", logo[1]),
        entries=entries,
    )
    return page.encode()
