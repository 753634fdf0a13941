"""A document's front matter: ours, with the template's own laid over it."""

import json
import re
from typing import Any

from lecturekit.documents.editions import Audience
from lecturekit.results.analysis import Results
from lecturekit.spec.course import CourseConfig, Format
from lecturekit.templates.escaping import escape_markdown

SLIDE_WIDTH, SLIDE_HEIGHT = 1280, 720
QUARTO_FORMATS: dict[Format, str] = {"html": "html", "pdf": "typst", "slides": "revealjs"}
PAPER_SIZES = {"a4": "a4", "letter": "us-letter"}
INSTRUCTOR_EDITION = "Instructor’s edition"
# Keys whose lists add to ours.
_LIST_KEYS = ("css", "filters", "include-in-header", "include-after-body", "template-partials")
_INCLUDE_KEYS = ("include-in-header", "include-before-body", "include-after-body")
# Keys that would replace the theme, need the network or change what slides were measured for.
_FIXED_KEYS = (
    *("theme", "minimal", "brand", "html-math-method", "embed-resources", "self-contained"),
    *("auto-stretch", "slide-level", "width", "height", "engine", "jupyter", "output-file"),
    *("from", "self-contained-math", "revealjs-url"),
)

_WEB = {
    "embed-resources": False,
    "html-math-method": "mathml",
    "code-copy": False,
    "code-annotations": False,
    "citations-hover": False,
    "footnotes-hover": False,
    "crossrefs-hover": False,
    "tabsets": False,
    # The default colours come from Quarto's theme, without which a diagram is black.
    "mermaid": {"theme": "neutral"},
    "html-table-processing": "none",
}
_BY_FORMAT: dict[Format, dict[str, Any]] = {
    "html": _WEB
    | {
        "minimal": True,
        "theme": "none",
        "template": "theme/handout.html",
        "css": ["theme/site.css", "theme/handout.css"],
        "document-css": False,
        "toc": True,
        "toc-depth": 2,
        "toc-title": "Contents",
        "number-sections": True,
        "number-depth": 2,
        "link-citations": True,
    },
    "slides": _WEB
    | {
        "template": "theme/slides.html",
        "css": ["theme/site.css", "theme/slides.css"],
        "width": SLIDE_WIDTH,
        "height": SLIDE_HEIGHT,
        "slide-level": 2,
        "menu": False,
        "code-line-numbers": False,
        # Quarto's stretching deletes a table that shares a slide with a figure.
        "auto-stretch": False,
        "suppress-bibliography": True,
        "link-citations": False,
    },
    "pdf": {
        "template-partials": ["theme/typst-template.typ", "theme/typst-show.typ", "theme/page.typ"],
        "font-paths": ["fonts"],
        "syntax-highlighting": "idiomatic",
        "citeproc": True,
        # Quarto would shift the levels, since it finds no top-level heading in the .qmd.
        "shift-heading-level-by": 0,
        "number-sections": True,
        "toc": True,
    },
}


def build_default_settings(
    results: Results, course: CourseConfig, audience: Audience
) -> dict[str, Any]:
    """Return our front matter for the document that `audience` gets."""
    format = audience.target
    assert format != "notebook"
    texts = {"title": results.title, "subtitle": results.subtitle, "lk-course": course.title}
    settings: dict[str, Any] = {key: escape_markdown(text) for key, text in texts.items() if text}
    if course.author:
        settings["author"] = [{"name": {"literal": escape_markdown(course.author)}}]
    if course.date:
        settings["date"] = course.date.isoformat()
    if format == "pdf":
        settings["papersize"] = PAPER_SIZES[course.paper]
    if "answers" in audience.rights:
        is_instructor = audience.edition == "instructor"
        settings["lk-edition"] = INSTRUCTOR_EDITION if is_instructor else "With answers"
    if format == "slides" and "notes" in audience.rights:
        settings["lk-speaker"] = True
    common = {
        "date-format": "D MMMM YYYY",
        "lang": "en-GB",
        "filters": [
            {"path": "theme/tree.lua", "at": "pre-ast"},
            {"path": "theme/lecturekit.lua", "at": "post-render"},
        ],
    }
    return settings | common | _BY_FORMAT[format]


def select_settings(overrides: dict[str, Any], format: Format) -> tuple[dict[str, Any], list[str]]:
    """Return the template's settings that apply to `format`, and a warning for each that cannot."""
    formats = overrides.get("format")
    if isinstance(formats, dict):
        format_settings = formats.get(QUARTO_FORMATS[format]) or formats.get(format)
        overrides = overrides | (format_settings if isinstance(format_settings, dict) else {})
    for key in overrides.keys() & _INCLUDE_KEYS:
        entries = overrides[key] if isinstance(overrides[key], list) else [overrides[key]]
        overrides = overrides | {key: [each for each in entries if _suits_format(each, format)]}
    warnings = [
        f'"{key}" in the front matter is ignored: lecturekit sets it.'
        for key in overrides
        if key in _FIXED_KEYS
    ]
    # The bibliography's files were gathered when the template was loaded.
    return {
        k: v for k, v in overrides.items() if k not in (*_FIXED_KEYS, "format", "bibliography")
    }, warnings


def list_author_names(author: Any) -> list[str]:
    """Return the names in Quarto's `author`: a name, a mapping with a `name`, or a list."""
    if isinstance(author, list):
        return [name for each in author for name in list_author_names(each)]
    name = author.get("name") if isinstance(author, dict) else author
    return [" ".join(map(str, name.values())) if isinstance(name, dict) else str(name or "")]


def _suits_format(entry: Any, format: Format) -> bool:
    """Quarto pastes an included file or text into any format, where another language breaks it."""
    text = str(entry.get("file", entry.get("text")) if isinstance(entry, dict) else entry).strip()
    is_typst, is_latex = re.search(r"^#|\.typ$", text), re.search(r"^[\\%]|\.(tex|sty)$", text)
    return not is_latex and bool(is_typst) == (format == "pdf")


def write_front_matter(defaults: dict[str, Any], overrides: dict[str, Any], format: Format) -> str:
    """Return the YAML block that has the template's `overrides` laid over our `defaults`."""
    name = QUARTO_FORMATS[format]
    settings = dict(defaults)
    for key, value in overrides.items():
        if key in _LIST_KEYS:
            settings[key] = [
                *defaults.get(key, []),
                *(value if isinstance(value, list) else [value]),
            ]
        else:
            settings[key] = value
    if overrides.keys() <= {"title", "subtitle", "abstract"}:
        # Checking takes a tenth of a render, and our own settings need none.
        settings["validate-yaml"] = False
    options = {key: settings.pop(key) for key in _BY_FORMAT[format]}
    lines = [f"{key}: {_write_yaml(value)}" for key, value in settings.items()]
    lines += ["engine: markdown", "format:", f"  {name}:"]
    lines += [f"    {key}: {_write_yaml(value)}" for key, value in options.items()]
    return "\n".join(["---", *lines, "---"])


def _write_yaml(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
