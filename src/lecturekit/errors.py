"""Errors in user input: the location, the cause and a hint."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

_MAX_LISTED_NAMES = 20


@dataclass(frozen=True)
class SourceLocation:
    """A file, with an optional line and a description of the entry there."""

    file: str
    line: int | None = None
    context: str = ""

    def with_context(self, context: str) -> SourceLocation:
        """Return this location with another `context`."""
        return replace(self, context=context)

    def __str__(self) -> str:
        where = self.file if self.line is None else f"{self.file}:{self.line}"
        return f"{where}: {self.context}" if self.context else where


class UserError(Exception):
    """An error in the user's files. It is shown without a traceback."""

    def __init__(
        self,
        message: str,
        hint: str = "",
        location: SourceLocation | None = None,
        *,
        option: str = "",
    ) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint
        self.location = location
        # The step option at fault, which the workflow turns into a line of the spec.
        self.option = option

    def __str__(self) -> str:
        lines = f"{self.message}\n{self.hint}".strip().splitlines()
        if self.location is None:
            return "\n".join(lines)
        return "\n  ".join([str(self.location), *lines])


class UnsupportedDataError(UserError):
    """The data cannot support the computation. Its message may be printed for students."""


class UserErrorGroup(UserError):  # noqa: N818 - named like ExceptionGroup
    """Several errors, reported together."""

    def __init__(self, errors: Iterable[UserError]) -> None:
        flat = (one for e in errors for one in (e.errors if isinstance(e, UserErrorGroup) else [e]))
        self.errors: list[UserError] = list({str(error): error for error in flat}.values())
        super().__init__("\n\n".join(map(str, self.errors)))

    def __reduce__(self) -> tuple[type[UserErrorGroup], tuple[list[UserError]]]:
        return UserErrorGroup, (self.errors,)


def raise_all(errors: list[UserError]) -> None:
    """Raise the one error, or a `UserErrorGroup` of several. Do nothing if `errors` is empty."""
    if errors:
        raise errors[0] if len(errors) == 1 else UserErrorGroup(errors)


@contextmanager
def collect_errors(errors: list[UserError]) -> Iterator[None]:
    """Append a raised `UserError` to `errors` and continue, so that one run reports them all."""
    try:
        yield
    except UserError as error:
        errors.append(error)


@contextmanager
def attach_error_location(location: SourceLocation | None) -> Iterator[None]:
    """Set the location of a raised `UserError` that has none."""
    try:
        yield
    except UserError as error:
        error.location = error.location or location
        raise


def suggest_name(found: str, valid: Iterable[str]) -> str:
    """Return a hint with the valid name nearest to `found`, or else a list of the valid names."""
    names = list(valid)
    folded = {name.casefold(): name for name in names}
    if nearest := difflib.get_close_matches(found.casefold(), folded, n=1):
        return f'Did you mean "{folded[nearest[0]]}"?'
    if not names:
        return ""
    omitted_count = len(names) - _MAX_LISTED_NAMES
    return f"Choose from: {', '.join(names[:_MAX_LISTED_NAMES])}" + (
        f" and {omitted_count} more." if omitted_count > 0 else "."
    )


def build_unknown_name_error(
    what: str, found: str, valid: Iterable[str], location: SourceLocation | None = None
) -> UserError:
    """Return an error for the name `found`, of the category `what`, with a hint from `valid`."""
    return UserError(f'There is no {what} "{found}".', suggest_name(found, valid), location)
