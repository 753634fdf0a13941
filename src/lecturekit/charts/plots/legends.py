"""Legends for groups that share a panel."""

from typing import Any

from lecturekit.charts.spec import Call, gg, make_palette
from lecturekit.results.metadata import Variable
from lecturekit.spec.course import Colours

# Beyond this many groups, colours are hard to tell apart, so each group gets a panel.
MAX_OVERLAID_GROUPS = 6
_SCALE_VALUES: dict[str, list[Any]] = {
    "shape": ["o", "^", "s", "D", "v", "P"],
    "linetype": ["solid", "dashed", "dotted", "dashdot", (0, (8, 2)), (0, (4, 1, 1, 1, 1, 1))],
}


def build_legend(by: Variable, colours: Colours, aesthetic: str) -> list[Call]:
    """Return scales that show `by` in colour, and in `aesthetic` for colour-blind readers."""
    count = len(by.levels)
    return [
        gg.scale_color_manual(values=make_palette(colours, count)),
        Call(f"scale_{aesthetic}_manual", (), {"values": _SCALE_VALUES[aesthetic][:count]}),
        gg.labs(color=by.heading, **{aesthetic: by.heading}),
    ]
