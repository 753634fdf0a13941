"""Breaks long lines of Python or R where the language allows it."""

import itertools
import re
import textwrap

from lecturekit.results.listing import LINE_WIDTH, Language

_TEXT_OR_COMMENT = re.compile(r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|#.*""")
_STATEMENT_HEAD = re.compile(r"(?:[\w.$, ]+ (?:=|<-) )?")
# In order of preference. A line breaks at the last character of a match.
_SEPARATORS = (", ", r" (?=for )", r" \| ", " & ", " [-+] ", " [*/] ")


def mask_text(code: str) -> str:
    """Return `code` at the same length, with `"` for each character of text and `#` of comments."""
    return _TEXT_OR_COMMENT.sub(lambda m: ("#" if m[0][0] == "#" else '"') * len(m[0]), code)


def wrap_code(code: str, language: Language) -> str:
    """Return `code` with its long lines broken. A line with no safe break is left as it is."""
    if max(map(len, code.split("\n"))) <= LINE_WIDTH:
        return code
    lines, depth = [], 0
    for line in code.split("\n"):
        masked = mask_text(line)
        indent = line[: len(line) - len(line.lstrip())]
        start = masked.find("#")
        if len(line) > LINE_WIDTH and start >= 0:
            prefix, comment = indent + "# ", line[start + 1 :].strip()
            lines += [prefix + part for part in textwrap.wrap(comment, LINE_WIDTH - len(prefix))]
            line = line[:start].rstrip()
        if line or start < 0:
            lines += _wrap_line(indent, line.strip(), language, is_bracketed=depth > 0)
        depth += sum(map(masked.count, "([{")) - sum(map(masked.count, ")]}"))
    return "\n".join(lines)


def _wrap_line(indent: str, code: str, language: Language, *, is_bracketed: bool) -> list[str]:
    if len(indent + code) <= LINE_WIDTH:
        return [indent + code]
    inner = indent + ("    " if language == "python" else "  ")
    outline = mask_brackets(code)
    head = code[: match.end()] if (match := _STATEMENT_HEAD.match(outline)) else ""
    if language == "r" and (" |> " in outline or "ggplot(" in outline):
        first, *others = _split_code(code, outline, r" (\|>|\+) ", language)
        if others:
            parts = [(indent, first), *((inner, part) for part in others)]
            return [line for p in parts for line in _wrap_line(*p, language, is_bracketed=False)]
    if language == "python" and re.match(r"ggplot\(.* \+ ", outline[len(head) :]):
        layers = _split_code(code[len(head) :], outline[len(head) :], r" \+ ", language)
        margin = indent if is_bracketed else inner
        lines = [
            line for p in layers for line in _wrap_line(margin, p, language, is_bracketed=True)
        ]
        return lines if is_bracketed else [f"{indent}{head}(", *lines, f"{indent})"]
    if head and not is_bracketed and (lines := _wrap_formula(indent, head, code, language)):
        return lines
    if is_bracketed and (parts_in_brackets := _split_operands(code, outline, language)):
        return _fill_lines(indent, parts_in_brackets, language)
    if not (span := _find_bracket(code, LINE_WIDTH - len(indent))):
        return [indent + code]
    start, end = span
    return [
        indent + code[:start],
        *_wrap_line(inner, code[start:end].strip(), language, is_bracketed=True),
        *_wrap_line(indent, code[end:], language, is_bracketed=False),
    ]


def _wrap_formula(indent: str, head: str, code: str, language: Language) -> list[str]:
    """Return the lines of an assignment of a formula, or no lines for any other statement."""
    value = code[len(head) :]
    if language == "python" and re.fullmatch(r'"[^"\\]* ~ [^"\\]*"', value):
        lines = _wrap_line(indent + "    ", value, language, is_bracketed=True)
        return [f"{indent}{head}(", *lines, f"{indent})"]
    if language == "r" and " ~ " in (outline := mask_brackets(code)):
        parts = _split_code(code, outline, r" \+ ", language)
        if len(parts) > 1:
            first, *others = _fill_lines(indent + "  ", parts, language)
            return [first.removeprefix("  "), *others]
    return []


def mask_brackets(code: str) -> str:
    """Mask text, and all that is inside brackets. A bracket with no partner stays as it is."""
    characters, openings = list(mask_text(code)), []
    for index, character in enumerate(characters):
        if character in "([{":
            openings.append(index)
        elif character in ")]}" and openings:
            start = openings.pop() + 1
            characters[start:index] = "\1" * (index - start)
    return "".join(characters)


def _find_bracket(code: str, available_width: int) -> tuple[int, int] | None:
    """Return the span of the longest bracketed content, or of the content of its only call."""
    outline = mask_brackets(code)
    spans = [match.span() for match in re.finditer("\1+", outline)]
    fitting = [span for span in spans if span[0] <= available_width] or spans[:1]
    if not fitting:
        return None
    start, end = max(fitting, key=lambda span: span[1] - span[0])
    content = code[start:end]
    if re.fullmatch(r"[\w.]*[(\[{]\x01+[)\]}]", mask_brackets(content)):
        nested = _find_bracket(content, available_width - start)
        # R's [[ is one token.
        if nested and (start + nested[0] <= available_width or content[0] == "["):
            return start + nested[0], start + nested[1]
    return start, end


def _split_code(code: str, outline: str, separator: str, language: Language) -> list[str]:
    """An operator starts the next part in Python, and ends the previous one in R."""
    breaks = [
        match.start() if language == "python" and match[0][0] == " " else match.end()
        for match in re.finditer(separator, outline)
    ]
    return [code[start:end].strip() for start, end in itertools.pairwise([0, *breaks, len(code)])]


def _split_operands(code: str, outline: str, language: Language) -> list[str]:
    # The commas of a comprehension separate its targets, which belong on one line.
    is_comprehension = " for " in f" {outline}"
    for separator in _SEPARATORS[is_comprehension:]:
        if len(parts := _split_code(code, outline, separator, language)) > 1:
            return parts
    # A formula is split between its terms, into adjacent literals.
    if language == "python" and re.fullmatch(r'"[^"\\]* ~ [^"\\]*",?', code):
        text, _, comma = code[1:].rpartition('"')
        chunks = textwrap.wrap(text, LINE_WIDTH - 16, drop_whitespace=False, break_long_words=False)
        if len(chunks) > 1:
            return [*(f'"{chunk}"' for chunk in chunks[:-1]), f'"{chunks[-1]}"{comma}']
    return []


def _fill_lines(indent: str, parts: list[str], language: Language) -> list[str]:
    lines = [parts[0]]
    for part in parts[1:]:
        if len(f"{indent}{lines[-1]} {part}") <= LINE_WIDTH:
            lines[-1] += f" {part}"
        else:
            lines.append(part)
    return [
        each for line in lines for each in _wrap_line(indent, line, language, is_bracketed=True)
    ]
