"""The output of one run of a step kind."""

from dataclasses import dataclass, field
from typing import Any

from lecturekit.charts.spec import ChartSpec
from lecturekit.results.listing import Listing
from lecturekit.results.step import Equation, Figure, Outputs
from lecturekit.runtime.tables import TableSpec


@dataclass
class StepOutput:
    """All that one run of a kind gives, before it becomes plain data."""

    title: str
    # Plain floats and ints get default rounding; results/numbers.py gives any other.
    values: dict[str, Any] = field(default_factory=dict)
    text: dict[str, str] = field(default_factory=dict)
    equations: dict[str, Equation] = field(default_factory=dict)
    tables: dict[str, TableSpec] = field(default_factory=dict)
    figures: dict[str, ChartSpec] = field(default_factory=dict)
    # What later steps get from `StepContext.get_product`. It must pickle.
    product: Any = None
    # For the `python` kind: figures that are drawn already, and the outputs of this one run.
    drawn: dict[str, Figure] = field(default_factory=dict)
    declared: Outputs | None = None
    console: str = ""
    # By "step", "tables.NAME" or "figures.NAME".
    listings: dict[str, Listing] = field(default_factory=dict)
