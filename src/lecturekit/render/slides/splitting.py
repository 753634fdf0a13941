"""Splits a block that is too big for any slide into parts that fit."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from lecturekit.documents.result_blocks import update_result
from lecturekit.documents.values import is_generated_paragraph
from lecturekit.pandoc.tree import LIST_TAGS, TEXT_TAGS, Node, extract_text, make_text
from lecturekit.render.slides.heights import CONTINUED_LIST, TABLE_FONT_SIZE, estimate_height
from lecturekit.render.tables.layout import split_columns
from lecturekit.results.step import Table

# Not after an initial or a short form such as "Std." or "vs.".
_SENTENCE_END = re.compile(
    r"(?<=\.)(?<!\b[A-Za-z]\.)(?<!\b[A-Z][a-z]\.)(?<!\b[A-Z][a-z]{2}\.)(?<!\bvs\.) (?=[A-Z“])"
)


def group_items[T](
    items: list[T], make_block: Callable[[list[T]], Node], width: float, max_height: float
) -> list[Node]:
    """Return as few blocks as fit in `max_height`, made from runs of `items` of similar height."""

    def group(limit: float) -> list[list[T]]:
        groups: list[list[T]] = [[]]
        for item in items:
            if groups[-1] and estimate_height(make_block([*groups[-1], item]), width) > limit:
                groups.append([])
            groups[-1].append(item)
        return groups

    fewest = group(max_height)
    options = (group(max_height * tenths / 10) for tenths in range(6, 10) if len(fewest) < 5)
    return list(map(make_block, next((o for o in options if len(o) == len(fewest)), fewest)))


def convert_to_points(paragraph: Node) -> list[Node]:
    """Return a long paragraph that a step wrote as one list item for each sentence."""
    sentences = _SENTENCE_END.split(extract_text([paragraph]))
    if paragraph.tag != "Para" or not is_generated_paragraph(paragraph) or len(sentences) < 3:
        return [paragraph]
    items = [Node("ListItem", [Node("Plain", [make_text(sentence)])]) for sentence in sentences]
    return split_list(Node("BulletList", items))


def split_list(node: Node) -> list[Node]:
    """Return a list for each item, numbered as in `node`. `join_lists` reverses this."""
    parts = []
    for index, item in enumerate(node.children):
        data = [node.data[0] + index, *node.data[1:]] if node.tag == "OrderedList" else None
        classes = (CONTINUED_LIST,) if index else node.classes
        parts.append(node.copy(children=[item], data=data, classes=classes))
    return parts


def join_lists(nodes: list[Node]) -> list[Node]:
    """Return `nodes` with the adjacent parts of each split list as one list again."""
    result: list[Node] = []
    for node in nodes:
        if node.tag == "Div":
            result.append(node.copy(children=join_lists(node.children)))
        elif CONTINUED_LIST in node.classes and result and result[-1].tag == node.tag:
            result[-1] = result[-1].copy(children=result[-1].children + node.children)
        else:
            result.append(node)
    return result


def split_step_table(node: Node, width: float, max_height: float) -> list[Node]:
    """Return the parts of a step's table, split by columns and then by rows."""
    view = node.data.view
    parts = split_columns(view._table, width / TABLE_FONT_SIZE)

    def make_part(part: Table, rows: list[list[str]]) -> Node:
        is_last = not rows or rows[-1] is part.cells[-1]
        table = replace(part, cells=rows, footnote=part.footnote if is_last else "")
        is_first = part is parts[0] and (not rows or rows[0] is part.cells[0])
        repetition = node.data.repetition if is_first else "continued"
        return update_result(node, view=replace(view, _table=table), repetition=repetition)

    groups = (
        group_items(part.cells, partial(make_part, part), width, max_height) for part in parts
    )
    return [block for blocks in groups for block in blocks]


def split_text_block(node: Node, width: float, max_height: float) -> list[Node]:
    """Return the parts of a paragraph, list, quotation, listing or typed table."""
    if estimate_height(node, width) <= max_height:
        return [node]
    group = partial(group_items, width=width, max_height=max_height)
    if node.tag == "CodeBlock":
        # A break goes before a rule of `=`, as between a summary's tables, if the sections fit.
        items = re.split(r"\n(?====)", node.text)
        if any(estimate_height(node.copy(text=item), width) > max_height for item in items):
            items = node.text.split("\n")
        parts = group(items, lambda run: node.copy(text="\n".join(run), id=""))
        return [parts[0].copy(id=node.id), *parts[1:]]
    if node.tag == "Table":
        return _split_typed_table(node, width, max_height)
    if node.tag in ("Para", "Plain"):
        sentences = _split_sentences(node.children)
        return group(sentences, lambda run: Node("Para", [n for each in run for n in each]))
    if node.tag in LIST_TAGS and len(node.children) > 1:
        return [p for part in split_list(node) for p in split_text_block(part, width, max_height)]
    if node.tag in LIST_TAGS:
        # An item that needs more than a slide continues without its marker.
        [item] = node.children
        blocks = [p for c in item.children for p in split_text_block(c, width - 2, max_height - 1)]
        return [node.copy(children=[item.copy(children=blocks[:1])]), *blocks[1:]]
    if node.tag in ("BlockQuote", "DefinitionList", "LineBlock"):
        blocks = [p for c in node.children for p in split_text_block(c, width - 2, max_height - 1)]
        return group(blocks, lambda run: node.copy(children=run))
    return [node]


def _split_typed_table(node: Node, width: float, max_height: float) -> list[Node]:
    caption, head, *bodies, foot = node.children
    rows = [row for body in bodies for row in body.children]
    if not rows:
        return [node]

    def make_part(run: list[Node]) -> Node:
        is_first, is_last = run[0] is rows[0], run[-1] is rows[-1]
        children = [
            caption if is_first else caption.copy(children=[]),
            head,
            bodies[0].copy(children=run),
            foot if is_last else foot.copy(children=[]),
        ]
        return (
            Node("Table", children, data=node.data)
            if not is_first
            else node.copy(children=children)
        )

    return group_items(rows, make_part, width, max_height)


def _split_sentences(inlines: list[Node]) -> list[list[Node]]:
    sentences: list[list[Node]] = [[]]
    for inline in inlines:
        if inline.tag not in TEXT_TAGS:
            sentences[-1].append(inline)
            continue
        first, *others = re.split(r"(?<=[.?!;][ \n])", inline.text)
        sentences[-1].append(inline.copy(text=first))
        sentences += [[inline.copy(text=text)] for text in others]
    return sentences
