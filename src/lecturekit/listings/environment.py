"""The Jinja environment of each language, in which a value prints as a literal by default."""

import functools
from collections.abc import Callable, Iterable
from contextlib import suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import jinja2
from jinja2.bccache import Bucket
from jinja2.filters import do_indent
from jinja2.runtime import Context, Macro

from lecturekit.expressions.printers.literals import Code, format_literal
from lecturekit.listings.helpers import HELPER_METHODS, Helpers
from lecturekit.results.listing import Language

SUFFIXES: dict[Language, str] = {"python": ".py.jinja", "r": ".R.jinja"}
PACKAGE_DIRECTORY = Path(__file__).parents[1]
# Helpers are globals so that imported macros see them; this holds the listing that they act on.
CURRENT_HELPERS: ContextVar[Helpers] = ContextVar("CURRENT_HELPERS")


class _Loader(jinja2.FileSystemLoader):
    """Finds a template by its path without a suffix."""

    def __init__(self, directories: list[Path], suffix: str) -> None:
        super().__init__(directories)
        self.suffix = suffix

    def get_source(
        self, environment: jinja2.Environment, template: str
    ) -> tuple[str, str, Callable[[], bool]]:
        return super().get_source(environment, template + self.suffix)


class _BytecodeCache(jinja2.FileSystemBytecodeCache):
    """Like Python's own bytecode, it is optional: the package may be read-only."""

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            super().dump_bytecode(bucket)


class _Context(Context):
    """Marks the output of a macro as code."""

    def call(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        output = super().call(function, *args, **kwargs)
        return Code(str(output).rstrip()) if isinstance(function, Macro) else output


@functools.cache
def get_environment(language: Language, directory: Path) -> jinja2.Environment:
    """Return the environment for `language` that loads from `directory`, then from the package."""

    def join_code(items: Iterable[Any], separator: str = "") -> Code:
        return Code(separator.join(format_literal(item, language) for item in items))

    @jinja2.pass_context
    def format_output(_: Context, value: Any) -> str:
        return format_literal(value, language)

    is_packaged = directory == PACKAGE_DIRECTORY
    environment = jinja2.Environment(
        loader=_Loader([directory, PACKAGE_DIRECTORY], SUFFIXES[language]),
        bytecode_cache=_BytecodeCache(str(directory / "__pycache__")) if is_packaged else None,
        undefined=jinja2.StrictUndefined,
        finalize=format_output,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.context_class = _Context
    environment.filters |= {
        "code": Code,
        "join": join_code,
        "indent": lambda value, *args, **kwargs: Code(
            do_indent(format_literal(value, language), *args, **kwargs)
        ),
    }
    environment.globals["zip"] = zip
    for name, method in HELPER_METHODS.items():
        environment.globals[name] = functools.partial(_call_helper, method)
    return environment


def _call_helper(method: str, /, *args: Any, **kwargs: Any) -> Any:
    return getattr(CURRENT_HELPERS.get(), method)(*args, **kwargs)
