"""The options of `python`."""

from typing import Any

from lecturekit.kinds.framework.kind import Kind
from lecturekit.kinds.python.source import find_function
from lecturekit.runtime.context import StepContext
from lecturekit.runtime.options import Options
from lecturekit.spec.model import OneOrMore


class PythonOptions(Options):
    """The function to call, and what to give it."""

    function: str
    """`path.py:name` or `module:name`, in the course's folder. The step's rows are its first
    argument, and parameters called `roles`, `rng`, `level` and `alpha` are filled in. It returns
    a dict of numbers, text, DataFrames, and plotnine or Matplotlib figures, or one of those."""
    arguments: dict[str, Any] = {}
    """Keyword arguments for the function, or one dict if it has a parameter `arguments`."""
    aggregates: OneOrMore[str] = []
    """The returned tables that summarise groups and show no individual. If the data set is not
    shared, only these are published."""


KIND = Kind(
    "python",
    PythonOptions,
    summary="Your own function in the course's folder, returning values, text, tables and figures.",
    section=("text.*", "tables.*", "figures.*"),
)


@KIND.check
def _check_function(options: PythonOptions, context: StepContext) -> None:
    find_function(options.function, context.root)
