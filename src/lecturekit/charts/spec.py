"""A figure as a list of plotnine calls, which a worker process can draw."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
from matplotlib.colors import to_hex, to_rgb
lazy import plotnine

from lecturekit.spec.course import Colours

GREY = "#6b7280"
LIGHT_GREY = "#c9ced6"
INK = "#1d2530"
# After the course's two colours: Okabe and Ito's, then Tol's, all safe for colour-blind readers.
_MORE_COLOURS = ("#009e73", "#cc79a7", "#56b4e9", "#e69f00", "#882255", "#999933", "#000000")
MAX_COLOURS = 2 + len(_MORE_COLOURS)


@dataclass(frozen=True, eq=False)
class Call:
    """A call of one of plotnine's functions, which can be recorded without importing plotnine."""

    function: str
    args: tuple[Any, ...] = ()
    kwargs: dict[str, Any] = field(default_factory=dict)

    def evaluate(self) -> Any:
        """Make the call, and those among its arguments."""

        def evaluate_argument(argument: Any) -> Any:
            return argument.evaluate() if isinstance(argument, Call) else argument

        kwargs = {key: evaluate_argument(value) for key, value in self.kwargs.items()}
        return getattr(plotnine, self.function)(*map(evaluate_argument, self.args), **kwargs)

    def iterate_frames(self) -> Iterator[pd.DataFrame]:
        """Yield the data frames among the arguments."""
        arguments = (*self.args, *self.kwargs.values())
        return (argument for argument in arguments if isinstance(argument, pd.DataFrame))


class _Plotnine:
    """`gg.geom_point(alpha=0.5)` records that call of plotnine's `geom_point`."""

    def __getattr__(self, function: str) -> Callable[..., Call]:
        return lambda *args, **kwargs: Call(function, args, kwargs)


gg = _Plotnine()


def make_palette(colours: Colours, count: int) -> list[str]:
    """Colours for `count` groups. They repeat beyond MAX_COLOURS, so use panels or an axis."""
    distinct = (colours.primary, colours.accent, *_MORE_COLOURS)
    return [distinct[index % MAX_COLOURS] for index in range(count)]


def tint_colour(colour: str, white: float = 0.35) -> str:
    """The colour mixed with white, for bars and boxes; or with black, if `white` is negative."""
    red, green, blue = (
        c + (1 - c) * white if white > 0 else c * (1 + white) for c in to_rgb(colour)
    )
    return to_hex((red, green, blue))


def needs_flip(labels: Sequence[str], panels: int = 1) -> bool:
    """Whether these categories would collide along the foot of a figure, even when wrapped."""
    max_characters = 70 / panels / max(len(labels), 1) - 1
    return any(
        len(label) > 2 * max_characters or max(map(len, label.split() or [""])) > max_characters
        for label in labels
    )


@dataclass(frozen=True)
class ChartSpec:
    """A figure and its description. `aes` names only columns that we named, never the user's.

    Drawing adds the theme, prints axis numbers, wraps long labels and rasterises dense points.
    """

    caption: str
    # States what the data in the figure show.
    alt: str
    data: pd.DataFrame
    mapping: Call
    parts: Sequence[Call]
    width: float = 6.4
    height: float = 3.6
    # True if `data` has the data set's index, as from `Rows.for_plot`; then it can be faceted.
    shows_rows: bool = False
    # For a chart of summaries, such as bins: the function that made it from a frame of rows, and
    # that frame. To facet it, the function is called again on the frame with a column `panel`.
    rebuild: tuple[Callable[[pd.DataFrame], ChartSpec], pd.DataFrame] | None = None
    # For the neutral alt text, where the layers do not tell the type: "Normal QQ plot".
    plot_type: str = ""
    # The lecturer's own text, which replaces the one from `neutral_alt.describe_chart`.
    neutral_alt: str = ""
    # Set by `execute`. Unless it is true, the SVG is redacted.
    is_shared: bool = False

    def find_part(self, *prefixes: str) -> Call | None:
        """The last part whose function starts with one of the prefixes."""
        return next((p for p in reversed(self.parts) if p.function.startswith(prefixes)), None)

    def get_axis_values(self, axis: str) -> list[pd.Series]:
        """The columns that any layer puts on the x or y axis."""
        layers = [Call("ggplot", (self.data, self.mapping)), *self.parts]
        found = []
        for layer in layers:
            arguments = [*layer.args, *layer.kwargs.values()]
            frame = next(layer.iterate_frames(), self.data)
            for mapping in (a for a in arguments if isinstance(a, Call) and a.function == "aes"):
                names = dict(zip("xy", mapping.args, strict=False)) | mapping.kwargs
                for aesthetic in (axis, f"{axis}min", f"{axis}max", f"{axis}end"):
                    name = names.get(aesthetic)
                    if isinstance(name, str) and name in frame:
                        found.append(frame[name])
        return found

    def is_continuous(self, axis: str) -> bool:
        """Return whether every layer has numbers on `axis`."""
        return all(pd.api.types.is_any_real_numeric_dtype(c) for c in self.get_axis_values(axis))
