"""Renders one macro of a kind's templates into a set-up and a body in each language."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from jinja2 import TemplateNotFound

from lecturekit.listings.dialect import FRAME_MARKER
from lecturekit.listings.environment import CURRENT_HELPERS, PACKAGE_DIRECTORY, get_environment
from lecturekit.listings.helpers import DIALECTS, Helpers
from lecturekit.listings.imports import find_imports
from lecturekit.listings.wrapping import mask_text, wrap_code
from lecturekit.results.listing import IMPORT_STATEMENT, Language, Listing, Program


def render_listing(
    template: str, macro: str, variables: Mapping[str, Any], directory: Path = PACKAGE_DIRECTORY
) -> Listing | None:
    """Render a listing in both languages.

    Args:
        template: The path of the two templates without `.py.jinja` and `.R.jinja`.
        macro: The macro to call, without arguments.
        variables: What the templates see, such as `result` and `context`.
        directory: The directory that `template` is relative to.

    Returns:
        None if no template exists or defines `macro`. If one does, the other program is empty.

    Raises:
        jinja2.TemplateError: If a template is malformed or uses an undefined name.
    """
    python = _render_program("python", template, macro, variables, directory)
    r = _render_program("r", template, macro, variables, directory)
    return Listing(python or Program(), r or Program()) if python or r else None


def _render_program(
    language: Language, template: str, macro: str, variables: Mapping[str, Any], directory: Path
) -> Program | None:
    try:
        compiled = get_environment(language, directory).get_template(template)
    except TemplateNotFound:
        return None
    helpers = Helpers(language, variables)
    with CURRENT_HELPERS.set(helpers):
        function = vars(compiled.make_module(dict(variables))).get(macro)
        if function is None:
            return None
        lines = [line.rstrip() for line in function().strip().split("\n")]
    if lines == [""]:
        return Program()
    imports = [line for line in lines if IMPORT_STATEMENT.fullmatch(line)]
    body = "\n".join(line for line in lines if line not in imports).strip()
    body = re.sub(r"\n{3,}", "\n\n", "\n".join([*helpers.selection_lines, body]))
    for name, literal in reversed(helpers.constants.items()):
        # A template may call a helper and discard its output.
        if name in body:
            body = f"{name} {DIALECTS[language].assignment} {literal}\n{body}"
    setup = list(helpers.definitions)
    for dialect in helpers.dialects.values():
        if statements := dialect.build_setup():
            setup += statements
            body = _rename_variable(body, dialect.source.variable_name)
    setup = [statement.replace(FRAME_MARKER, "") for statement in setup]
    body = body.replace(FRAME_MARKER, "")
    imports += find_imports("\n".join([*imports, *setup, body]), language)
    statements = [
        each if IMPORT_STATEMENT.fullmatch(each) else wrap_code(each, language)
        for each in dict.fromkeys([*imports, *setup])
    ]
    return Program(tuple(statements), wrap_code(body, language))


def _rename_variable(body: str, name: str) -> str:
    """If the template binds the `name` of a frame, as `counts` in counts.csv, append `_` to it."""
    masked = mask_text(body)
    variable = rf"(?<![\w.${FRAME_MARKER}]){name}\b"
    if not re.search(rf"(?m)^[\w, ]*{variable}[\w, ]* (=|<-|in) |for \({variable} in ", masked):
        return body
    # Keyword arguments and R's functions are in other namespaces.
    for match in reversed(list(re.finditer(rf"{variable}(?!=[^=]|\()", masked))):
        is_argument = masked.startswith(" = ", match.end()) and "<-" in masked
        if not is_argument:
            body = f"{body[: match.end()]}_{body[match.end() :]}"
    return body
