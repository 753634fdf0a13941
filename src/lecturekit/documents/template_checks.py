"""Checks of a template's text that cover the branches not taken too."""

import re
from collections.abc import Collection

from lecturekit.documents.labels import parse_label
from lecturekit.documents.references import build_reference_error
from lecturekit.documents.source import Source
from lecturekit.results.analysis import Results
from lecturekit.templates.comments import mask_jinja_tags
from lecturekit.templates.loader import FRONT_MATTER
from lecturekit.templates.marks import probe_offsets
from lecturekit.templates.namespace import build_namespace
from lecturekit.templates.views import make_label

_MENTION = re.compile(r"(?<![\w@/\\])@(\w+(?:[:.#$%&+?<>~/-]\w+)*)")
_UNSPACED_PLACEHOLDER = re.compile(r"<<(\w+)[^<>\n]*>>|\{\{ *(\w+)[.\w]* *\}\}")


def check_all_branches(source: Source, results: Results, citation_keys: Collection[str]) -> None:
    """Add an error for each `@key` that can never resolve, and each misspelt placeholder."""
    template = source.template
    text = mask_jinja_tags(template.text)
    start = head.end() if (head := FRONT_MATTER.match(text)) else 0
    known_keys = [*re.findall(r"(?:#|\(@|label: *)([\w.:-]+)", text), *citation_keys]
    for name, step in results.steps.items():
        for prefix, group in (("tbl", "tables"), ("fig", "figures"), ("eq", "equations")):
            outputs = getattr(step.declared, group) | getattr(step, group)
            known_keys += [make_label(prefix, name, output) for output in outputs]
    mentions = {
        match.end(): match
        for match in _MENTION.finditer(text, start)
        if (parse_label(match[1]) or match[1]) not in known_keys
        # Otherwise a placeholder gives part of the key.
        and match[0] == template.text[match.start() : match.end()]
    }
    names = build_namespace(results)
    typos = {
        match.end(): match
        for match in _UNSPACED_PLACEHOLDER.finditer(text, start)
        if (match[1] or match[2]) in names
    }
    # These patterns only nominate positions. Pandoc says which of them are prose.
    nodes = probe_offsets(text, sorted(mentions | typos), source.pandoc)
    for offset, node in nodes.items():
        location = template.locate_offset(offset)
        if offset in mentions and node.tag == "Citation":
            source.errors.append(build_reference_error(mentions[offset][1], known_keys, location))
        elif offset in typos and node.tag == "Text":
            hint = "Write a placeholder as << name >>, with the spaces."
            source.add_error(f"{typos[offset][0]} would be printed as it is.", hint, location)


def warn_of_unused_remarks(source: Source, results: Results) -> None:
    """An absent remark prints nothing, so a misspelt one would go unnoticed."""
    for name in dict.fromkeys(name for slot in results.slots.values() for name in slot.remarks):
        pattern = rf"remarks(\.|\[['\"]){re.escape(name)}(?!\w)|in remarks"
        if not re.search(pattern, source.template.text):
            source.warnings.append(f'The template does not use the remark "{name}".')
