"""The format `moodle`: one cloze question for each variant, in Moodle XML.

Moodle draws each random question independently, so all that depends on a sample is in one
question. That includes an open exercise, whose response goes in an essay question that all variants
share.
"""

import base64
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from lecturekit.assessment.platforms import cloze
from lecturekit.assessment.platforms.fragments import Fragment, FragmentBatch, convert_documents
from lecturekit.assessment.platforms.sheet import (
    NUMBER_FORMAT,
    Sheet,
    build_data_links,
    build_sheet,
    is_exercise,
    parse_feedback,
)
from lecturekit.assessment.platforms.xml_tree import make_element, serialize_xml
from lecturekit.assessment.variants import Variant
from lecturekit.assessment.writer import ExportContext, UnsupportedFormatError
from lecturekit.documents.boxes import format_points
from lecturekit.errors import SourceLocation
from lecturekit.pandoc.tree import Node, make_paragraph, make_raw_block, make_text, transform_nodes
from lecturekit.render.html_postprocessing import make_data_url
from lecturekit.results.questions import ChoiceQuestion, Exercise, KeyEntry, NumberQuestion

_FILE_PREFIX = "@@PLUGINFILE@@/"
# A comment holds a field's position in the HTML.
_FIELD_MARKER = re.compile(r"<!--lk-field (\d+)-->")
_ESSAY_NAME = "Written answer {}"
_SCALE_NOTE = "<p>The mark shown beside each part is its points multiplied by {}.</p>"
# The range of the database column `defaultmark`.
_MAX_TOTAL_WEIGHT = 99_999
_MIN_LINE_COUNT, _DEFAULT_LINE_COUNT, _MAX_LINE_COUNT = 5, 10, 40


@dataclass(frozen=True)
class MoodlePart:
    """One variant's question."""

    question: Element
    points: float = field(doc="The maximum mark of `question`.")
    open_exercises: list[Exercise] = field(doc="Those that need a shared essay question.")
    location: SourceLocation


@dataclass(frozen=True)
class _Field:
    entry: KeyEntry
    choices: list[Fragment]
    feedback: list[Fragment]


@dataclass(frozen=True)
class _Draft:
    """A question whose fragments are not converted yet."""

    sheet: Sheet
    text: Fragment
    worked_answers: Fragment
    fields: list[_Field]
    open_exercises: list[Exercise]


class MoodleWriter:
    """Writes moodle.xml."""

    def __init__(self, context: ExportContext) -> None:
        self.context = context
        self.name = context.analysis.name

    def render_variants(self, variants: Sequence[Variant]) -> list[MoodlePart]:
        """Return each variant's question.

        Raises:
            UnsupportedFormatError: Moodle would not give the marks of the key.
        """
        pandoc = self.context.quarto.pandoc
        batch = FragmentBatch(pandoc, lambda name, _: name, _FILE_PREFIX, writes_tex=True)
        drafts = [_draft_question(build_sheet(variant, "Moodle"), batch) for variant in variants]
        # A number's feedback appears in a popover, which shows neither TeX nor MathML.
        popovers = [
            fragment
            for draft in drafts
            for each in draft.fields
            for fragment in each.feedback
            if not each.choices and fragment.blocks
            if any(node.tag == "Math" for node in fragment.blocks[0].children)
        ]
        texts = convert_documents(pandoc, [fragment.blocks for fragment in popovers], "plain")
        for fragment, text in zip(popovers, texts, strict=True):
            fragment.blocks = [Node("Plain", [make_text(text)])]
        batch.convert_fragments()
        return list(map(self._finish_question, drafts))

    def assemble_files(self, parts: dict[str, MoodlePart]) -> dict[str, bytes]:
        """Return moodle.xml, with one category for the variants and one for the essays.

        Raises:
            UnsupportedFormatError: The variants cannot share the maximum marks of one quiz.
        """
        (first_id, first), *_ = parts.items()
        for variant_id, part in parts.items():
            if _describe_points(part) != _describe_points(first):
                raise UnsupportedFormatError(
                    f'A Moodle quiz has the same maximum marks for all, but variant "{first_id}" '
                    f'has {_describe_points(first)} and "{variant_id}" {_describe_points(part)}.',
                    "Keep open exercises and questions in separate pools, and give each branch of "
                    "a condition the same `points`.",
                    part.location,
                )
        # A random question's maximum mark is set in the quiz, so the lecturer needs to see it.
        total = format_points(first.points)
        usage = f"Add one random question from here, and set its maximum mark to {first.points:g}."
        quiz = make_element("quiz", self._make_category(f"Variants ({total})", usage))
        quiz.extend(part.question for part in parts.values())
        if first.open_exercises:
            usage = "Add each of these after the random question, on the same page."
            quiz.append(self._make_category("Written answers", usage))
            quiz.extend(self._make_essay(*each) for each in enumerate(first.open_exercises, 1))
            self.context.warn(
                f"{self.name}: Moodle cannot mark open exercises. In the quiz, add the essay "
                'questions of the category "Written answers" after the random question.'
            )
        # Outside CDATA, Moodle's parser drops a space between two entities, as in `</em> <b>`.
        return {"moodle.xml": serialize_xml(quiz, cdata_tag="text")}

    def _finish_question(self, draft: _Draft) -> MoodlePart:
        variant = draft.sheet.variant
        location = draft.sheet.locate_exercise(variant.exercises[0])
        weights, factor = cloze.compute_weights(variant.exercises)
        if (total_weight := sum(weights.values())) > _MAX_TOTAL_WEIGHT:
            raise UnsupportedFormatError(
                f"As integer weights these points total {total_weight:,}, but Moodle's limit is "
                f"{_MAX_TOTAL_WEIGHT:,}.",
                "Use smaller or rounder `points`.",
                location,
            )
        fields = [_format_field(each, weights[each.entry.id]) for each in draft.fields]
        text = _FIELD_MARKER.sub(lambda m: fields[int(m[1])], cloze.escape_text(draft.text.html))
        note = _SCALE_NOTE.format(factor) if factor > 1 else ""
        answers = note + cloze.escape_text(draft.worked_answers.html), draft.worked_answers.files
        points = sum(entry.points for entry in variant.key if entry.question or not fields)
        question = make_element(
            "question",
            _make_name(f"{self.name}: variant {variant.id}"),
            _make_html("questiontext", text, draft.text.files),
            _make_html("generalfeedback", *answers),
            make_element("defaultgrade", f"{points:.10g}"),
            type="cloze" if fields else "essay",
        )
        if not fields:
            question.append(_make_html("graderinfo", *answers))
            question.extend(_make_response_options(variant.exercises))
        return MoodlePart(question, points, draft.open_exercises, location)

    def _make_category(self, name: str, description: str) -> Element:
        path = f"$course$/top/{self.name.replace('/', '//')}/{name}"
        category = make_element("category", make_element("text", path))
        return make_element("question", category, _make_html("info", description), type="category")

    def _make_essay(self, number: int, exercise: Exercise) -> Element:
        name = _ESSAY_NAME.format(number)
        prompt = f"<p><strong>{name}</strong></p><p>Answer the exercise that names this box.</p>"
        guidance = (
            "<p>The exercise, the student's data and the worked answer are in the random question "
            "of the same attempt.</p>"
        )
        return make_element(
            "question",
            _make_name(f"{self.name}: {name.lower()}"),
            _make_html("questiontext", prompt),
            make_element("defaultgrade", f"{exercise.points:.10g}"),
            _make_html("graderinfo", guidance),
            *_make_response_options([exercise]),
            type="essay",
        )


def _draft_question(sheet: Sheet, batch: FragmentBatch) -> _Draft:
    variant, fields, open_exercises = sheet.variant, list[_Field](), list[Exercise]()
    questions = [entry.question for entry in variant.key if entry.question]

    def replace_node(node: Node) -> list[Node] | None:
        if is_exercise(node) and questions and node.data.entries[0].question is None:
            open_exercises.append(node.data)
            name = _ESSAY_NAME.format(len(open_exercises))
            text = make_text(f"Type your answer in the box “{name}”, after this question.")
            return [node.copy(children=[*node.children, make_paragraph(Node("Emph", [text]))])]
        if node.tag != "Question":
            return None
        question, marker = node.data.question, f"<!--lk-field {len(fields)}-->"
        if isinstance(question, NumberQuestion):
            marks = [mark for _, mark in question.list_targets()]
            nodes = [Node("RawInline", text=marker, data="html")]
            nodes.append(make_text(f" ({question.instruction})"))
        else:
            marks = [choice.mark for choice in question.choices]
            nodes = [make_paragraph(Node("Emph", [make_text(question.instruction)]))]
            nodes.append(make_raw_block("html", f"<div>{marker}</div>"))
        choices = [batch.add_inlines(variant, span.children) for span in node.children]
        feedback = [batch.add_inlines(variant, parse_feedback(mark.feedback)) for mark in marks]
        fields.append(_Field(node.data, choices, feedback))
        return nodes

    blocks = build_data_links(variant, "Download your data:")
    if any(isinstance(question, NumberQuestion) for question in questions):
        blocks.append(make_paragraph(NUMBER_FORMAT))
    text = batch.add_blocks(variant, [*blocks, *transform_nodes(sheet.blocks, replace_node)])
    answers = batch.add_blocks(variant, [block for each in sheet.answers for block in each])
    return _Draft(sheet, text, answers, fields, open_exercises)


def _format_field(cloze_field: _Field, weight: int) -> str:
    question, feedback = cloze_field.entry.question, [each.html for each in cloze_field.feedback]
    if isinstance(question, NumberQuestion):
        return cloze.format_number_field(question, weight, feedback)
    assert isinstance(question, ChoiceQuestion)
    choices = list(map(_embed_files, cloze_field.choices))
    return cloze.format_choice_field(question, weight, choices, feedback)


def _embed_files(fragment: Fragment) -> str:
    """A cloze field cannot have files."""
    markup = fragment.html
    for name, content in fragment.files.items():
        markup = markup.replace(_FILE_PREFIX + name, make_data_url(name, content))
    return markup


def _describe_points(part: MoodlePart) -> str:
    essays = (f" + {exercise.points:g} (open)" for exercise in part.open_exercises)
    return format_points(part.points) + "".join(essays)


def _make_name(name: str) -> Element:
    return make_element("name", make_element("text", name))


def _make_html(tag: str, markup: str, files: dict[str, bytes] | None = None) -> Element:
    element = make_element(tag, make_element("text", markup), format="html")
    for name, content in (files or {}).items():
        element.append(make_element("file", name=name, path="/", encoding="base64"))
        element[-1].text = base64.b64encode(content).decode()
    return element


def _make_response_options(exercises: Sequence[Exercise]) -> list[Element]:
    count = sum(exercise.line_count or _DEFAULT_LINE_COUNT for exercise in exercises)
    count = min(max(count, _MIN_LINE_COUNT), _MAX_LINE_COUNT)
    return [
        make_element("responseformat", "editor"),
        make_element("responsefieldlines", str(count)),
    ]
