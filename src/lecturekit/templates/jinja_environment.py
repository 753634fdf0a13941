"""The sandboxed Jinja dialect of templates."""

import re
from functools import cache
from typing import Any

import jinja2
from jinja2 import nodes
from jinja2.sandbox import SandboxedEnvironment

from lecturekit.errors import UserError, suggest_name
from lecturekit.templates.filters import FILTERS
from lecturekit.templates.loader import Template
from lecturekit.templates.questions import QUESTION_FUNCTIONS
from lecturekit.templates.views import Group


class _Environment(SandboxedEnvironment):
    def getattr(self, obj: Any, attribute: str) -> Any:
        if isinstance(obj, Group):
            return self.getitem(obj, attribute)
        return super().getattr(obj, attribute)

    def getitem(self, obj: Any, argument: Any) -> Any:
        if isinstance(argument, jinja2.Undefined):
            argument._fail_with_undefined_error()
        if not isinstance(obj, Group):
            return super().getitem(obj, argument)
        try:
            return obj[argument]
        except KeyError, TypeError:
            hint = suggest_name(str(argument), map(str, obj))
            message = f'There is no "{argument}" here on this data. {hint}\n'
            return self.undefined(message + "Test for it with `is defined`.", obj, argument)


@cache
def get_environment() -> jinja2.Environment:
    """Return the environment that parses and runs every template."""
    environment = _Environment(
        variable_start_string="<< ",
        variable_end_string=">>",
        block_start_string="<%",
        block_end_string="%>",
        comment_start_string="<#",
        comment_end_string="#>",
        undefined=jinja2.StrictUndefined,
        # So that the output of a macro or a `set` block is known to be Markdown.
        autoescape=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(FILTERS)
    environment.globals.update(QUESTION_FUNCTIONS)
    # A build must give the same bytes each time.
    del environment.filters["random"], environment.globals["lipsum"]
    return environment


def parse_jinja(template: Template, text: str) -> nodes.Template:
    """Return the Jinja tree of `text`, whose lines are those of `template`.

    Raises:
        UserError: The syntax is invalid.
    """
    try:
        # To Jinja, `<< -x >>` would be x with the space before it removed.
        return get_environment().parse(re.sub(r"<< (?=[-+])", "<<  ", text))
    except jinja2.TemplateSyntaxError as error:
        raise convert_syntax_error(template, error) from None


def convert_syntax_error(template: Template, error: jinja2.TemplateSyntaxError) -> UserError:
    """Return Jinja's `error` as one that names the file and line."""
    hint = "A placeholder is << name >>, and a tag is <% ... %>."
    location = template.get_location(error.lineno)
    return UserError(f"This is not a valid template: {error.message}", hint, location)
