"""Assessments for Moodle and Canvas, and readers that interpret the exports as the platforms do."""

import base64
import html
import io
import re
import zipfile
from dataclasses import dataclass
from decimal import Decimal
from urllib.parse import unquote
from xml.etree import ElementTree

from assessments import SPEC, write_assessment
from selectolax.lexbor import LexborHTMLParser

from lecturekit.assessment.key import StoredKey

OUTPUT_DIRECTORY = "build/assessments/homework"
AWKWARD_SPEC = SPEC.replace("{unit: kg}", "{unit: kg, label: Récolte 収穫}").replace(
    "count: 4", "count: 6"
)
# CREDIT is an argument of `mistake`, or nothing for Canvas.
AWKWARD_TEMPLATE = r"""
<% set slope = fit.terms[roles.predictor].estimate %>
The predictor is << roles.predictor >>. The size (n) of a set {a, *b* **c**} at level << "$$" >> is
<< "{1:SA:=x} {#1} ~ # } = % < & é" >>, and $f = \left\{ x < 1 \right.$ holds.

<< fit.figures.fit >>

::: {.exercise #exr-slope points=1.5}
What is the slope of $\hat{y}$?
<< ask_number(slope, decimals=2, mistakes={
  -slope: mistake("Sign of $\\hat{y}$: ~ # } = % <b> & é \\"CREDIT), slope + 7: "Too large."}) >>
:::

::: {.answer}
WORKED $\frac{a}{b}$ << fit.interpretation >>

<< fit.tables.coefficients >>
:::

::: {.notes}
PRIVATE
:::

::: {.exercise #exr-decision points=0.5}
For the line of @exr-slope:
<< ask_choice({"Reject it": fit.significant, "Do not reject it": not fit.significant}) >>
:::

::: {.exercise #exr-symbols}
Which?
<< ask_choice({
  "$\\hat{y} \\in \\{1, 2\\}$" | markdown: true,
  "= 5 ~ # } <b> &amp; é": mistake("Not $\\bar{x}_{1}$ ~ # }."CREDIT),
  "%50% of \\": false, "0": false}) >>
:::

::: {.exercise #exr-several points=2}
Which hold?
<< ask_choice({"A": true, "B": true, "C": mistake("Not C."), "D": false, "E": true}) >>
:::

::: {.exercise #exr-parts}
The intercept is << ask_number(fit.terms["(Intercept)"].estimate, decimals=1) >>, and $R^2$ is
<< ask_number(fit.r_squared, decimals=6) >>, from << ask_number(fit.n) >> rows.
:::

::: {.exercise #exr-open points=3 lines=7}
Explain the slope of Exercise 1.
:::

::: {.answer}
EXPLANATION
:::
"""
NUMBER = "<< ask_number(fit.r_squared, decimals=2) >>"


def make_exercise(text=NUMBER, attributes=""):
    return f"::: {{.exercise {attributes}}}\n{text}\n:::\n\n"


def export_files(course, formats, template, spec=SPEC, *options):
    """Export `homework`, and return the command's output."""
    write_assessment(course, spec, template)
    return course.assert_success("export", "homework", "--to", formats, *options)


def read_stored_key(course):
    return StoredKey.model_validate_json(course.read(f"{OUTPUT_DIRECTORY}/key.json")).variants


def extract_visible_text(markup):
    return " ".join(LexborHTMLParser(markup).body.text().replace("\u2060", "").split())


@dataclass
class ClozeField:
    weight: int
    kind: str
    alternatives: list[tuple[float, str, str]]

    def mark_number(self, response):
        for fraction, answer, _ in self.alternatives:
            key, tolerance = map(Decimal, answer.split(":"))
            if abs(response - key) <= tolerance:
                return fraction
        return 0

    def mark_selection(self, indices):
        fractions = [fraction for fraction, _, _ in self.alternatives]
        # Moodle scales the positive fractions of checkboxes to a total of 1.
        total = sum(each for each in fractions if each > 0) if self.kind == "MR" else 1
        return max(0, sum(fractions[i] / (total if fractions[i] > 0 else 1) for i in indices))


@dataclass
class MoodleQuestion:
    category: str
    element: ElementTree.Element

    @property
    def text(self):
        return self.element.findtext("questiontext/text")

    @property
    def fields(self):
        """A field ends at its first `}`, and its weight must be an integer."""
        return [
            ClozeField(int(weight), kind, list(map(_parse_alternative, body.split("~"))))
            for weight, kind, body in re.findall(
                r"\{(\d*):([A-Z_]+):(.*?)(?<!\\)\}", self.text, re.S
            )
        ]

    def read_files(self, tag="questiontext"):
        files = self.element.iterfind(f"{tag}/file")
        return {file.get("name"): base64.b64decode(file.text) for file in files}


def _parse_alternative(text):
    pattern = r"(?:(=)|%(-?[\d.]+)%)?(.+?)(?:(?<![&\\])#(.*))?"
    is_key, percent, *texts = re.fullmatch(pattern, text, re.S).groups("")
    # Moodle decodes entities once, and then removes the backslash before } and #.
    answer, feedback = (re.sub(r"\\([}#])", r"\1", html.unescape(each)) for each in texts)
    return 1 if is_key else float(percent or 0) / 100, answer, feedback


def read_moodle(course):
    questions, category = [], ""
    for element in ElementTree.parse(course.root / OUTPUT_DIRECTORY / "moodle.xml").getroot():
        if element.get("type") == "category":
            category = element.findtext("category/text")
        else:
            questions.append(MoodleQuestion(category, element))
    return questions


@dataclass
class CanvasItem:
    element: ElementTree.Element
    files: dict[str, bytes]

    @property
    def metadata(self):
        fields = self.element.iterfind(".//qtimetadatafield")
        return {field.findtext("fieldlabel"): field.findtext("fieldentry") for field in fields}

    @property
    def source_ids(self):
        """The ids of the question and of the variant."""
        return re.fullmatch(r"homework: (.*), variant (.*)", self.element.get("title")).groups()

    @property
    def text(self):
        return self.element.findtext("presentation/material/mattext")

    @property
    def choices(self):
        labels = self.element.iterfind(".//render_choice/response_label")
        return {label.get("ident"): label.findtext(".//mattext") for label in labels}

    @property
    def key_condition(self):
        """Canvas gives full credit for each condition that sets a score, so there is one."""
        [condition] = self.element.findall(".//respcondition[setvar]/conditionvar")
        return condition

    @property
    def correct_idents(self):
        tests = [
            *self.key_condition.iterfind("varequal"),
            *self.key_condition.iterfind("and/varequal"),
        ]
        return [test.text for test in tests]

    @property
    def limits(self):
        return [Decimal(self.key_condition.findtext(f".//{tag}")) for tag in ("vargte", "varlte")]

    def read_feedback(self, ident):
        assert self.element.find(f".//displayfeedback[@linkrefid='{ident}']") is not None
        return self.element.findtext(f"itemfeedback[@ident='{ident}']//mattext")

    def read_linked_file(self, selector, attribute):
        address = unquote(LexborHTMLParser(self.text).css_first(selector).attributes[attribute])
        return self.files[address.removeprefix("$IMS-CC-FILEBASE$/")]


@dataclass
class CanvasPackage:
    files: dict[str, bytes]

    def parse_xml(self, path):
        root = ElementTree.fromstring(self.files[path])
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
        return root

    @property
    def assessment(self):
        resource = self.parse_xml("imsmanifest.xml").find(".//resource[@type='imsqti_xmlv1p2']")
        return self.parse_xml(resource.find("file").get("href")).find("assessment")

    @property
    def groups(self):
        """The points and the items of each group. Canvas drops a file that is not listed."""
        listed = self.parse_xml("imsmanifest.xml").iterfind(".//resource[@type='webcontent']/file")
        files = {file.get("href"): self.files[file.get("href")] for file in listed}
        groups = []
        for section in self.assessment.iterfind("section[@ident='root_section']/section"):
            assert section.findtext("selection_ordering/selection/selection_number") == "1"
            items = [CanvasItem(item, files) for item in section.iterfind("item")]
            groups.append((float(section.findtext(".//points_per_item")), items))
        return groups


def read_canvas(course):
    content = (course.root / OUTPUT_DIRECTORY / "canvas.zip").read_bytes()
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return CanvasPackage({name: archive.read(name) for name in archive.namelist()})
