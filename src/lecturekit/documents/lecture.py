"""The passes that take a template and results to one validated tree."""

from functools import partial
from typing import Any

from lecturekit.documents import cells, front_matter, maths
from lecturekit.documents.conditions import TARGETS, apply_conditions
from lecturekit.documents.content import ParsedLecture
from lecturekit.documents.editions import Audience
from lecturekit.documents.exercises import attach_keys, draw_pools
from lecturekit.documents.marker_checks import check_markers
from lecturekit.documents.parsing import parse_template
from lecturekit.documents.questions import lift_choice_questions
from lecturekit.documents.raw_markup import convert_raw_markup
from lecturekit.documents.resources import Resources
from lecturekit.documents.shortcodes import restore_tokens
from lecturekit.documents.source import Source
from lecturekit.documents.syntax_checks import check_syntax
from lecturekit.documents.template_checks import check_all_branches, warn_of_unused_remarks
from lecturekit.documents.values import write_attribute_values, write_values
from lecturekit.errors import UserErrorGroup, raise_all
from lecturekit.pandoc.runner import Pandoc
from lecturekit.pandoc.tree import Node, transform_nodes
from lecturekit.results.analysis import Results
from lecturekit.spec.course import CourseConfig
from lecturekit.templates.filling import fill_template
from lecturekit.templates.loader import Template
from lecturekit.templates.name_checks import check_names
from lecturekit.templates.namespace import build_namespace


def parse_lecture(
    template: Template, results: Results, course: CourseConfig, pandoc: Pandoc
) -> ParsedLecture:
    """Fill, parse and validate a template, for every edition and format.

    Args:
        template: The template. The files that it names are added to its `inputs`.
        results: The values of its placeholders.
        course: The course that it belongs to.
        pandoc: The parser.

    Raises:
        UserError: All the faults that were found, each with its file and line.
    """
    if not template.valid_texts:
        raise_all(template.errors + check_names(template, results))
    source = Source(template, fill_template(template, build_namespace(results, course)), pandoc)
    typed_settings, body = front_matter.split_front_matter(source)
    settings = front_matter.fill_settings(typed_settings, source)

    # Structure: these passes read what was typed, so no value can satisfy or trip them.
    nodes = cells.convert_cells(parse_template(source, body, typed_settings), source, settings)
    nodes = transform_nodes(nodes, lambda node: [write_attribute_values(node, source)])
    check_markers(nodes, source)
    check_syntax(nodes, source)
    _raise_errors(source)
    nodes = draw_pools(apply_conditions(nodes, source, settings), source, results.seed)

    metadata = {"title": results.title, "subtitle": results.subtitle, "author": course.author}
    metadata |= {"date": course.long_date} | typed_settings
    resources = Resources(source)
    nodes = attach_keys(_write_text(nodes, source, metadata), source, results.seed)
    _raise_errors(source)
    nodes = transform_nodes(nodes, lift_choice_questions)
    nodes = transform_nodes(nodes, resources.resolve_node)
    settings = {
        key: value for key, value in settings.items() if key not in front_matter.TEXT_FIELDS
    }
    settings = resources.resolve_settings(settings)
    resources.add_default_files()

    citation_keys = resources.read_citation_keys() + _list_inline_keys(settings)
    is_draft = not front_matter.is_false(settings.pop("draft", False))
    lecture = ParsedLecture(results, nodes, settings, resources, citation_keys, is_draft)
    if not template.valid_texts:
        check_all_branches(source, results, citation_keys)
    maths.check_maths(nodes, source)
    _raise_errors(source)
    if source.filled.text not in template.valid_texts:
        for target in sorted(TARGETS):
            for edition in ("instructor", "student"):
                lecture.check_references(Audience(target, edition))
        _raise_errors(source)
        template.valid_texts.add(source.filled.text)
    warn_of_unused_remarks(source, results)
    return lecture


def _write_text(nodes: list[Node], source: Source, metadata: dict[str, Any]) -> list[Node]:
    """Replace all marks, and convert what only some formats would print."""

    def check_typed_text(node: Node) -> list[Node] | None:
        cells.check_inline_code(node, source)
        return [maths.clean_maths(node, source)] if node.tag == "Math" else None

    for visit in (
        partial(restore_tokens, source=source, settings=metadata),
        partial(convert_raw_markup, source=source),
        check_typed_text,
        partial(write_values, source=source),
        maths.attach_equation_labels,
    ):
        nodes = transform_nodes(nodes, visit)
    return nodes


def _list_inline_keys(settings: dict[str, Any]) -> list[str]:
    entries = settings.get("references")
    entries = entries if isinstance(entries, list) else []
    return [str(entry["id"]) for entry in entries if isinstance(entry, dict) and "id" in entry]


def _raise_errors(source: Source) -> None:
    """Each edition finds the faults of public text again, so duplicates are removed."""
    raise_all(UserErrorGroup(source.errors).errors)
