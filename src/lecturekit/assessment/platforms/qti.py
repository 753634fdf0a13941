"""The subset of QTI 1.2 that Canvas reads: items, a quiz of groups, and the package."""

import io
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from xml.etree.ElementTree import Element

from lecturekit.assessment.platforms.xml_tree import make_element, serialize_xml

GENERAL_FEEDBACK, INCORRECT_FEEDBACK = "general_fb", "general_incorrect_fb"

_RESPONSE = "response1"
_QTI_NAMESPACE = "http://www.imsglobal.org/xsd/ims_qtiasiv1p2"
_MANIFEST_NAMESPACE = "http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1"
_METADATA_NAMESPACE = "http://canvas.instructure.com/xsd/cccv1p0"
_METADATA_TYPE = "associatedcontent/imscc_xmlv1p1/learning-application-resource"


@dataclass(frozen=True)
class Response:
    """The elements of an item that depend on its question type."""

    question_type: str
    control: Element
    correct: Element = field(doc="The `respcondition` of the key.")
    feedback: dict[str, str] = field(default_factory=dict, doc="HTML by choice identifier.")


@dataclass(frozen=True)
class Group:
    """Items of which each student gets one."""

    ident: str
    title: str
    points: float
    items: list[Element]


def make_number_response(key: Decimal, tolerance: Decimal) -> Response:
    """Return a response that is right within `tolerance` of `key`, inclusive."""
    limits = (
        _make_test("vargte", f"{key - tolerance:f}"),
        _make_test("varlte", f"{key + tolerance:f}"),
    )
    test = make_element("or", _make_test("varequal", f"{key:f}"), make_element("and", *limits))
    return Response("numerical_question", _make_text_box(fibtype="Decimal"), _make_key(test))


def make_choice_response(
    choices: Sequence[str], feedback: Sequence[str], correct: Sequence[int], *, is_multiple: bool
) -> Response:
    """Return a selection among `choices`, whose `feedback` is HTML too. `correct` has indices."""
    idents = [str(number) for number in range(1, len(choices) + 1)]
    labels = (
        make_element("response_label", _make_material(markup), ident=ident)
        for ident, markup in zip(idents, choices, strict=True)
    )
    control = make_element(
        "response_lid",
        make_element("render_choice", *labels),
        ident=_RESPONSE,
        rcardinality="Multiple" if is_multiple else "Single",
    )
    tests = [_make_test("varequal", ident) for ident in idents]
    signed = (test if i in correct else make_element("not", test) for i, test in enumerate(tests))
    return Response(
        "multiple_answers_question" if is_multiple else "multiple_choice_question",
        control,
        _make_key(make_element("and", *signed) if is_multiple else tests[correct[0]]),
        {ident: markup for ident, markup in zip(idents, feedback, strict=True) if markup},
    )


def make_essay_response() -> Response:
    """Return a response that a person marks."""
    return Response("essay_question", _make_text_box(), _make_condition(make_element("other")))


def make_item(
    ident: str, title: str, points: float, prompt: str, response: Response, feedback: dict[str, str]
) -> Element:
    """Return one question.

    Args:
        ident: Unique in the course. Importing it again updates the question.
        title: The name in the question bank. Canvas replaces it for students.
        points: The maximum mark.
        prompt: HTML.
        response: The answer box or the choices, with the key.
        feedback: HTML by `GENERAL_FEEDBACK` or `INCORRECT_FEEDBACK`.
    """
    metadata = {"question_type": response.question_type, "points_possible": f"{points:.10g}"}
    fields = (
        make_element(
            "qtimetadatafield", make_element("fieldlabel", label), make_element("fieldentry", entry)
        )
        for label, entry in metadata.items()
    )
    feedback = {name: markup for name, markup in feedback.items() if markup}
    score = make_element("decvar", maxvalue="100", minvalue="0", varname="SCORE", vartype="Decimal")
    processing = make_element("resprocessing", make_element("outcomes", score))
    if GENERAL_FEEDBACK in feedback:
        processing.append(_make_feedback_condition(make_element("other"), GENERAL_FEEDBACK))
    for choice, markup in response.feedback.items():
        feedback[f"{choice}_fb"] = markup
        processing.append(_make_feedback_condition(_make_test("varequal", choice), f"{choice}_fb"))
    processing.append(response.correct)
    if INCORRECT_FEEDBACK in feedback:
        processing.append(_make_feedback_condition(make_element("other"), INCORRECT_FEEDBACK))
    return make_element(
        "item",
        make_element("itemmetadata", make_element("qtimetadata", *fields)),
        make_element("presentation", _make_material(prompt), response.control),
        processing,
        *(_make_feedback(name, markup) for name, markup in feedback.items()),
        ident=ident,
        title=title,
    )


def build_package(
    ident: str, title: str, groups: Sequence[Group], files: Mapping[str, bytes]
) -> bytes:
    """Return the zip of the quiz `ident`, with the `files` that its items link to, by path."""
    quiz_path, metadata_path = f"{ident}/{ident}.xml", f"{ident}/assessment_meta.xml"
    root = make_element("section", *map(_make_section, groups), ident="root_section")
    assessment = make_element("assessment", root, ident=ident, title=title)
    settings = {
        "title": title,
        "quiz_type": "assignment",
        "points_possible": f"{sum(group.points for group in groups):.10g}",
        "allowed_attempts": "1",
        "shuffle_answers": "false",
    }
    elements = (make_element(tag, text) for tag, text in settings.items())
    quiz_resource = _make_resource(ident, "imsqti_xmlv1p2", quiz_path)
    quiz_resource.append(make_element("dependency", identifierref=f"{ident}_meta"))
    resources = make_element(
        "resources",
        quiz_resource,
        _make_resource(f"{ident}_meta", _METADATA_TYPE, metadata_path, href=metadata_path),
        *(
            _make_resource(f"{ident}_{index}", "webcontent", path, href=path)
            for index, path in enumerate(files)
        ),
    )
    documents = {
        "imsmanifest.xml": make_element(
            "manifest",
            make_element("organizations"),
            resources,
            identifier=f"{ident}_manifest",
            xmlns=_MANIFEST_NAMESPACE,
        ),
        quiz_path: make_element("questestinterop", assessment, xmlns=_QTI_NAMESPACE),
        metadata_path: make_element("quiz", *elements, identifier=ident, xmlns=_METADATA_NAMESPACE),
    }
    return _build_zip({path: serialize_xml(root) for path, root in documents.items()} | dict(files))


def _build_zip(files: Mapping[str, bytes]) -> bytes:
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as archive:
        for path, content in files.items():
            # A `ZipInfo` has a fixed date, so equal input gives equal bytes.
            info = zipfile.ZipInfo(path)
            info.external_attr = 0o644 << 16
            is_compressed = path.endswith(".png")
            method = zipfile.ZIP_STORED if is_compressed else zipfile.ZIP_DEFLATED
            archive.writestr(info, content, method)
    return output.getvalue()


def _make_resource(identifier: str, kind: str, path: str, **attributes: str) -> Element:
    file = make_element("file", href=path)
    return make_element("resource", file, identifier=identifier, type=kind, **attributes)


def _make_section(group: Group) -> Element:
    points = make_element("points_per_item", f"{group.points:.10g}")
    selection = make_element(
        "selection",
        make_element("selection_number", "1"),
        make_element("selection_extension", points),
    )
    ordering = make_element("selection_ordering", selection)
    return make_element("section", ordering, *group.items, ident=group.ident, title=group.title)


def _make_material(markup: str) -> Element:
    return make_element("material", make_element("mattext", markup, texttype="text/html"))


def _make_feedback(ident: str, markup: str) -> Element:
    # Canvas stores feedback without any element as plain text, with its entities undecoded.
    material = _make_material(f'<div class="lk-feedback">{markup}</div>')
    return make_element("itemfeedback", make_element("flow_mat", material), ident=ident)


def _make_text_box(**attributes: str) -> Element:
    box = make_element("render_fib", make_element("response_label", ident="answer1"), **attributes)
    return make_element("response_str", box, ident=_RESPONSE, rcardinality="Single")


def _make_test(tag: str, value: str) -> Element:
    return make_element(tag, value, respident=_RESPONSE)


def _make_condition(test: Element, *actions: Element, continues: bool = False) -> Element:
    attributes = {"continue": "Yes" if continues else "No"}
    return make_element("respcondition", make_element("conditionvar", test), *actions, **attributes)


def _make_key(test: Element) -> Element:
    return _make_condition(test, make_element("setvar", "100", action="Set", varname="SCORE"))


def _make_feedback_condition(test: Element, ident: str) -> Element:
    display = make_element("displayfeedback", feedbacktype="Response", linkrefid=ident)
    return _make_condition(test, display, continues=True)
