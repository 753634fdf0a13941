"""The options of `diagnostics`."""

from typing import Literal

from lecturekit.kinds.framework.kind import Kind
from lecturekit.runtime.options import Options
from lecturekit.spec.model import OneOrMore


class DiagnosticsOptions(Options):
    """The options of `diagnostics`."""

    model: str
    """The id of a `regression` step."""
    draw: OneOrMore[Literal["residuals", "qq", "influence"]] | None = None
    """The figures. It defaults to all that suit the model; `[]` draws none."""


KIND = Kind(
    "diagnostics",
    DiagnosticsOptions,
    summary="Residual, QQ and influence plots, tests of a model's assumptions, and VIF.",
    section=("interpretation", "tables.checks", "figures.*", "tables.vif"),
)
