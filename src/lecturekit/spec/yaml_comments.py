"""Detects a YAML comment that was meant as part of a value, as in `Student #5 was absent`."""

import re

_PROSE_KEYS = frozenset(
    ["title", "subtitle", "label", "labels", "caption", "message", "credit", "author", "remarks"]
)
_KEYWORD_KEYS = ("kind", "type", "design", "paper")
# A comment on the same line, or a more deeply indented one on the next line.
_COMMENT = re.compile(r":?(?P<gap>[ \t]*\r?\n +|[ \t]+)(?P<text>#[^\r\n]*)")
_DISABLED_ENTRY = re.compile(r"#+(?:- |[\w.-]+:(?: |$))")
_AUTHOR_NOTE = re.compile(
    r"#+(?:to-?do|fix(?:me)?|xxx|tb[acd]|wip|nb|note|comment|check|draft|old|was|change[ds]?"
    r"|updated?|edit|reword|rename|remove|optional|default|see|or|from|for|the|this|in)\b",
    re.IGNORECASE,
)
_PHRASE = re.compile(r"[^\W\d_]+(?:[,.'’-]? [^\W\d_]+|['’-][^\W\d_]+)+")
_LITERAL = re.compile(r"(?:[-+\d.e_%]+|true|false|yes|no|null|~)|.*[~<>=].* [\w.]+", re.IGNORECASE)
_HASH_VALUE = re.compile(r"#(?:[0-9a-fA-F]{3}(?:[0-9a-fA-F]{3})?|N/A|[A-Z/0]+[!?])(?!\S)")
# The sign stands for the word "number": "Item # 5", "total # of visits".
_NUMBER_SIGN = re.compile(r"# (?:\d{1,3}\b|(?:of|per) )")
_UNFINISHED = re.compile(
    r"(?:^| )(?:the|an?|of|by|per|and|or|with|vs\.?|total|average|mean)$", re.I
)


def find_truncated_text(source: str, index: int, value: str, path: tuple[str, ...]) -> str | None:
    """Return the comment at `index` of `source`, if it looks like the rest of `value`.

    Args:
        source: The text of the YAML file.
        index: The end of a plain scalar, or of its key.
        value: The scalar; empty if `index` is the end of its key.
        path: The keys that enclose the scalar.
    """
    if not (match := _COMMENT.match(source, index)):
        return None
    gap, comment = match["gap"], match["text"].rstrip()
    is_prose = bool(_PROSE_KEYS.intersection(path) or _PHRASE.fullmatch(value))
    is_numbered = comment[1:2].isdigit()
    is_note = bool(_DISABLED_ENTRY.match(comment) or _AUTHOR_NOTE.match(comment))
    is_note |= value.endswith((".", "?", "!")) and not is_numbered
    is_attached = bool(comment[1:2].strip("# \t")) and not is_note
    if "\n" in gap:
        is_text = is_prose and is_attached and _is_continuation(source, index, gap)
    elif not value and _HASH_VALUE.match(comment):
        is_text = True
    elif len(gap) > 1:
        is_text = is_prose and is_numbered
    elif is_prose:
        is_unfinished = " " in value and _UNFINISHED.search(value)
        is_text = is_attached or bool(_NUMBER_SIGN.match(comment) or is_unfinished)
    else:
        is_text = is_numbered and path[-1] not in _KEYWORD_KEYS and not _LITERAL.fullmatch(value)
    return comment if is_text else None


def _is_continuation(source: str, index: int, gap: str) -> bool:
    """Return whether the comment after `gap` is indented as a further line of the scalar."""
    line = source[source.rfind("\n", 0, index) + 1 : index]
    indent = len(line) - len(line.lstrip(" "))
    comment_indent = len(gap.rpartition("\n")[2])
    # Below a line that is itself a continuation, the same indentation continues the scalar.
    starts_entry = ": " in line or line.lstrip().startswith("- ") or source[index] == ":"
    return comment_indent > indent or (comment_indent == indent and not starts_entry)
