"""The options of `compare`."""

from lecturekit.errors import UserError
from lecturekit.kinds.framework.kind import Kind
from lecturekit.runtime.context import StepContext
from lecturekit.runtime.options import Options
from lecturekit.spec.model import OneOrMore


class CompareOptions(Options):
    """The options of `compare`."""

    models: OneOrMore[str] = []
    """The ids of `regression` steps. Each is tested against the one before, if they are nested."""
    intervals: OneOrMore[str] = []
    """The ids of steps that give confidence intervals for the same quantity."""
    term: str | None = None
    """With `intervals`, the coefficient to compare. It defaults to the first step's."""
    labels: list[str] = []
    """A name for each model or interval, as it would stand inside a sentence."""


KIND = Kind(
    "compare",
    CompareOptions,
    summary="Models side by side on the same rows, or confidence intervals on one plot.",
    section=("comparison", "tables.*", "figures.*"),
)


@KIND.check
def check_options(options: CompareOptions, _: StepContext) -> None:
    """Raise `UserError` unless `options` describes either models or intervals."""
    if bool(options.models) == bool(options.intervals):
        raise UserError("Give either `models` or `intervals`.")
    if options.models and options.term:
        raise UserError("`term` goes with `intervals`, not with `models`.", option="term")
