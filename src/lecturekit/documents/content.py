"""From the parsed template to the content of one document, in any format."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from lecturekit.documents import alt_text, boxes, labels
from lecturekit.documents.conditions import TARGETS, Target
from lecturekit.documents.editions import Audience, select_nodes
from lecturekit.documents.notes import PrivateNotes, add_notes, find_private_notes
from lecturekit.documents.questions import write_questions
from lecturekit.documents.references import check_references, write_references
from lecturekit.documents.resources import Resources
from lecturekit.documents.result_blocks import update_result
from lecturekit.documents.steps import expand_steps
from lecturekit.errors import raise_all
from lecturekit.pandoc.tree import Node, transform_nodes, walk_nodes
from lecturekit.results.analysis import Results


@dataclass(frozen=True)
class Content:
    """All that one reader gets of a template."""

    blocks: list[Node]
    fields: dict[str, list[Node]] = field(doc="The template's own title, subtitle and abstract.")
    labels: dict[str, str] = field(doc='The handout\'s numbers, such as "Table 2", by id.')
    has_citations: bool


@dataclass
class ParsedLecture:
    """A filled, parsed and validated template, from which every document is selected."""

    results: Results
    nodes: list[Node] = field(doc="The whole tree, with its `Conditional` nodes.")
    settings: dict[str, Any] = field(doc="The front matter, without the printed fields.")
    resources: Resources
    citation_keys: list[str]
    is_draft: bool
    _selections: dict[Audience, list[Node]] = field(default_factory=dict)

    @property
    def warnings(self) -> list[str]:
        """What the lecturer should know about the template."""
        return list(dict.fromkeys(self.resources.source.warnings))

    def select_content(self, audience: Audience, *, keep_questions: bool = False) -> Content:
        """Return the content for `audience`. With `keep_questions`, its nodes hold their keys.

        Raises:
            UserError: A cross-reference or a citation cannot be resolved for that reader.
        """
        self.check_references(audience)
        raise_all(self.resources.source.errors)
        nodes = add_notes(self.select_nodes(audience), self.results, self._private_notes)
        nodes = nodes if keep_questions else write_questions(nodes, audience)
        nodes = alt_text.add_alt_text(nodes, self._exercise_figures)
        own_ids, handout_ids = labels.list_ids(nodes), self._list_other_ids(audience)
        ids = [*handout_ids, *own_ids] if audience.target == "slides" else own_ids
        numbers = self._private_labels | labels.number_ids(
            name for name in ids if name not in self._private_labels
        )
        fixed_numbers = dict(self._private_labels)
        if audience.target == "slides":
            # Quarto must number the floats that a template writes itself, and so all of that kind.
            typed_kinds = {node.id.partition("-")[0] for node in walk_nodes(nodes)}
            kinds = {"eq"} | {"fig", "tbl"} - typed_kinds
            fixed_numbers |= {k: n for k, n in numbers.items() if k.partition("-")[0] in kinds}

        def get_reference_text(label: str) -> str | None:
            if label in self._box_labels_by_id:
                return self._box_labels_by_id[label]
            is_slides = audience.target == "slides"
            if label in fixed_numbers:
                suffix = " of the handout" * (is_slides and label not in own_ids)
                return fixed_numbers[label].replace(" ", "\xa0") + suffix
            if label in own_ids:
                return None
            kind = labels.LABEL_KINDS[label.partition("-")[0]]
            return f"the {kind} {'in the handout' if is_slides else 'on the slides'}"

        nodes = _apply_numbers(write_references(nodes, get_reference_text), fixed_numbers)
        keys = [node.text for node in walk_nodes(nodes) if node.tag == "Citation"]
        return Content(
            blocks=labels.add_heading_ids([node for node in nodes if node.tag != "Field"]),
            fields={node.data: node.children for node in nodes if node.tag == "Field"},
            labels=numbers,
            has_citations=not all(map(labels.parse_label, keys)),
        )

    def select_nodes(self, audience: Audience) -> list[Node]:
        """Return the tree that `audience` gets, with its boxes titled and its steps expanded."""
        if audience not in self._selections:
            nodes = boxes.add_box_titles(select_nodes(self.nodes, audience), self._box_labels)
            nodes = expand_steps(nodes, self._referenced_ids)
            if audience.target == "slides":
                nodes = _remove_handout_headings(
                    nodes, self.select_nodes(replace(audience, target="html"))
                )
            self._selections[audience] = nodes
        return self._selections[audience]

    def check_references(self, audience: Audience) -> None:
        """Record an error for each reference that `audience` could not follow."""
        nodes = self.select_nodes(audience)
        known_keys = [*labels.list_ids(nodes), *self._list_other_ids(audience)]
        known_keys += [*self._box_labels_by_id, *self.citation_keys]
        check_references(nodes, dict.fromkeys(known_keys), self.resources.source)

    def _list_other_ids(self, audience: Audience) -> list[str]:
        """Return the ids of the handout for slides, and those of the slides for the rest."""
        target: Target = "html" if audience.target == "slides" else "slides"
        return labels.list_ids(self.select_nodes(replace(audience, target=target)))

    @cached_property
    def _referenced_ids(self) -> set[str]:
        return labels.list_referenced_ids(self.nodes)

    @cached_property
    def _box_labels(self) -> dict[int, str]:
        return boxes.number_boxes(self.nodes)

    @cached_property
    def _box_labels_by_id(self) -> dict[str, str]:
        labelled = filter(boxes.is_box_label, walk_nodes(self.nodes))
        return {node.id: self._box_labels[node.serial] for node in labelled}

    @cached_property
    def _private_notes(self) -> PrivateNotes:
        return find_private_notes(self.nodes, self.results)

    @cached_property
    def _exercise_figures(self) -> set[str]:
        trees = (self.select_nodes(Audience(target)) for target in sorted(TARGETS))
        return {name for nodes in trees for name in alt_text.find_exercise_figures(nodes)}

    @cached_property
    def _private_labels(self) -> dict[str, str]:
        """What only private text shows is "Figure A1", so all editions number the rest alike."""
        conditionals = [node for node in walk_nodes(self.nodes) if node.tag == "Conditional"]
        if not any(node.tag == "Result" for node in walk_nodes(conditionals)):
            # Selecting every edition is the main cost of exporting a variant.
            return {}
        targets = sorted(TARGETS)
        public_ids = {n for t in targets for n in labels.list_ids(self.select_nodes(Audience(t)))}
        # Answers come first, so that released answers have no gaps in their numbers.
        audiences = [Audience(target, answers_released=True) for target in ("html", "slides")]
        audiences += [Audience(target, "instructor") for target in targets]
        nodes = (node for each in audiences for node in walk_nodes(self.select_nodes(each)))
        ids = filter(None, map(labels.get_result_id, nodes))
        return labels.number_ids((name for name in ids if name not in public_ids), "A")


def _remove_handout_headings(slides: list[Node], handout: list[Node]) -> list[Node]:
    """A heading whose whole section is in the handout only makes no slide."""

    def find_empty_sections(nodes: list[Node]) -> set[int]:
        visible = [node for node in nodes if "notes" not in node.classes or node.tag == "Header"]
        return {
            node.serial
            for node, following in zip(visible, [*visible[1:], None], strict=False)
            if node.tag == "Header" and node.data == 2
            if following is None or (following.tag == "Header" and following.data <= 2)
        }

    handout_serials = {node.serial for node in handout if node.tag == "Header"}
    removed = find_empty_sections(slides) & handout_serials - find_empty_sections(handout)
    return [node for node in slides if node.serial not in removed]


def _apply_numbers(nodes: list[Node], numbers: dict[str, str]) -> list[Node]:
    """Mark repeated results, and write the `numbers` that Quarto is not to assign."""
    seen_ids: set[str] = set()

    def visit(node: Node) -> list[Node] | None:
        if node.tag == "Math" and node.id in numbers:
            return [node.copy(id="", text=rf"{node.text} \qquad({numbers[node.id].split()[1]})")]
        if not (result_id := labels.get_result_id(node)):
            return None
        repetition = "repeated" if result_id in seen_ids else ""
        seen_ids.add(result_id)
        return [update_result(node, repetition=repetition, label=numbers.get(result_id, ""))]

    return transform_nodes(nodes, visit)
