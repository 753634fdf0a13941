"""Draws simple charts by moving the artists of a figure that plotnine has drawn once.

That figure shows constants, never data, so no picture depends on the charts before it.
"""

import itertools
import math
import warnings
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, override

import numpy as np
import pandas as pd
import plotnine as p9
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import PathCollection
from matplotlib.lines import Line2D
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import Bbox, IdentityTransform

from lecturekit.charts.drawing import (
    complete_parts,
    list_font_warnings,
    prepare_figure,
    record_warnings,
)
from lecturekit.charts.figure_redaction import redact_marks
from lecturekit.charts.geometry import Layer, LayerStyle, UnsupportedChartError, compute_geometry
from lecturekit.charts.spec import ChartSpec
from lecturekit.charts.theme import make_theme

# In pixels. A glyph may reach beyond the box of its text.
_PADDING = 8


@dataclass(frozen=True)
class _Structure:
    """All of a chart that does not depend on the data."""

    size: tuple[float, float]
    layers: tuple[LayerStyle, ...]
    titles: tuple[tuple[str, str], ...]
    blank_elements: tuple[str, ...]
    has_tick_labels: tuple[bool, bool]
    is_flipped: bool
    is_shared: bool


@dataclass(frozen=True)
class _Sprite:
    """Text that has been drawn on white."""

    pixels: np.ndarray
    box: np.ndarray = field(doc="The corners (x0, y0) and (x1, y1), relative to its anchor.")

    @property
    def size(self) -> np.ndarray:
        return np.asarray(self.box[1] - self.box[0])


class _MarkerPath(Path):
    """Each draw checks that a marker fits in the figure. Exact extrema of its curves take 1 ms."""

    @override
    def get_extents(self, transform: Any = None, **kwargs: Any) -> Bbox:
        return Path(self.vertices).get_extents(transform)


def draw_simple_chart(chart: ChartSpec) -> tuple[np.ndarray, list[str]]:
    """Return the RGBA pixels of `chart`, valid until the next call, and warnings.

    Raises:
        UnsupportedChartError: The chart is not simple.
    """
    grid_theme, *parts = complete_parts(chart)
    titles = {k: text for p in parts if p.function == "labs" for k, text in p.kwargs.items()}
    if not {"x", "y"} <= titles.keys() <= {"x", "y", "title"}:
        raise UnsupportedChartError(f"labs has {list(titles)}")
    layers, view = compute_geometry(chart, [part for part in parts if part.function != "labs"])
    if view.x.name or view.y.name:
        raise UnsupportedChartError("a scale has a name")
    structure = _Structure(
        (chart.width, chart.height),
        tuple(layer.style for layer in layers),
        tuple(titles.items()),
        tuple(grid_theme.kwargs),
        (any(view.x.labels), any(view.y.labels)),
        chart.find_part("coord_flip") is not None,
        chart.is_shared,
    )
    with record_warnings() as caught:
        prototype = _get_prototype(structure)
        pixels = prototype.draw_layers(layers, (view.x, view.y))
    # Cached text does not repeat its warnings.
    prototype.warnings |= {str(warning.message): warning for warning in caught}
    labels = [*titles.values(), *view.x.labels, *view.y.labels]
    return pixels, list_font_warnings(prototype.warnings.values(), labels)


def _build_prototype_plot(structure: _Structure) -> Any:
    plot = p9.ggplot() + make_theme(*structure.size) + p9.labs(**dict(structure.titles))
    plot += p9.theme(**dict.fromkeys(structure.blank_elements, p9.element_blank()))
    for layer in structure.layers:
        # With one mark, each style has one value, which then applies to any number of marks.
        values = [0.0, 1.0] if layer.function in ("geom_line", "geom_ribbon") else [0.0]
        mapping = p9.aes(**dict.fromkeys(layer.aesthetics, "value"))
        geom = getattr(p9, layer.function)
        plot += geom(mapping, pd.DataFrame({"value": values}), **dict(layer.arguments))
    scales = [p9.scale_x_continuous, p9.scale_y_continuous][:: -1 if structure.is_flipped else 1]
    for scale, has_labels in zip(scales, structure.has_tick_labels, strict=True):
        plot += scale(limits=(-2, 2), breaks=[0], labels=["0" * has_labels], minor_breaks=[])
    return plot + p9.coord_flip() if structure.is_flipped else plot


class _Prototype:
    """The figure of one structure. Lengths are in pixels, and pairs are (horizontal, vertical)."""

    def __init__(self, structure: _Structure) -> None:
        self.is_shared = structure.is_shared
        self.warnings: dict[str, warnings.WarningMessage] = {}
        plot = _build_prototype_plot(structure)
        figure = prepare_figure(plot, FigureCanvasAgg)
        self.renderer: Any = figure.canvas.get_renderer()  # type: ignore[attr-defined]
        self.pixels = np.asarray(self.renderer.buffer_rgba())
        self.size = figure.bbox.size
        self.margin = plot.theme.getp("plot_margin_left") * self.size[0]
        [self.axes] = figure.axes
        self.ticks = [axis.get_major_ticks()[0] for axis in (self.axes.xaxis, self.axes.yaxis)]
        artists = [*self.axes.collections, *self.axes.lines, *self.axes.texts]
        for points in artists:
            if isinstance(points, PathCollection):
                points.set_paths([_MarkerPath(p.vertices, p.codes) for p in points.get_paths()])
        # plotnine numbers its layers from 1. A ribbon's outlines, which follow it, are invisible.
        self.artists: list[list[Any]] = [
            [a for a in artists if a.get_zorder() == number][
                : 1 if "ribbon" in s.function else None
            ]
            for number, s in enumerate(structure.layers, 1)
        ]
        panel = self.axes.bbox.get_points().copy()
        # The distance from the panel to its tick labels, and the space that is not theirs.
        self.label_gaps, self.spaces = np.zeros(2), np.array([panel[0], self.size - panel[1]])
        for tick, across in zip(self.ticks, (1, 0), strict=True):
            box = self._measure_text(tick.label1)
            self.label_gaps[across] = panel[0, across] - box[1, across]
            self.spaces[0, across] -= box[1, across] - box[0, across]
        self._sprites: dict[tuple[Text, str], _Sprite] = {}
        # Each title with its corner, and whether it is centred on the panel in each direction.
        targets = plot.theme.targets
        titles = [
            (targets.axis_title_x, (True, False)),
            (targets.axis_title_y, (False, True)),
            (targets.plot_title, (False, False)),
        ]
        self.titles = [
            (self._measure_text(text)[0], is_centred, self._get_sprite(text, text.get_text()))
            for text, is_centred in titles
            if text
        ]

    def draw_layers(self, layers: list[Layer], scales: tuple[Any, Any]) -> np.ndarray:
        """Return the pixels of `layers`, with the limits and ticks of plotnine's `scales`."""
        labels = [
            [
                ((value - scale.range[0]) / (scale.range[1] - scale.range[0]), sprite)
                for value, text in zip(scale.breaks, scale.labels, strict=True)
                if text and (sprite := self._get_sprite(tick.label1, text))
            ]
            for scale, tick in zip(scales, self.ticks, strict=True)
        ]
        panel, shift = self._compute_layout(labels)
        self.axes.set_position(Bbox(panel / self.size))
        self.axes.set_xlim(scales[0].range)
        self.axes.set_ylim(scales[1].range)
        self.pixels.fill(255)
        for along, (scale, tick) in enumerate(zip(scales, self.ticks, strict=True)):
            lines = np.repeat(scale.breaks, 3), np.tile([0, 1, np.nan], len(scale.breaks))
            tick.gridline.set_data(lines[::-1] if along else lines)
            tick.gridline.draw(self.renderer)
            for fraction, sprite in labels[along]:
                corner = panel[0] - self.label_gaps - sprite.size
                position = panel[0, along] + fraction * (panel[1, along] - panel[0, along])
                corner[along] = position + sprite.box[0, along]
                self._paste_sprite(sprite, corner)
        for corner, is_centred, sprite in self.titles:
            centred = panel.mean(axis=0) - sprite.size / 2
            shifted = corner + shift * (1, any(is_centred))
            self._paste_sprite(sprite, np.where(is_centred, centred, shifted))
        for layer, artists in zip(layers, self.artists, strict=True):
            for artist, vertices in zip(itertools.cycle(artists), layer.vertices):
                self._draw_artist(artist, vertices, layer.labels)
        return self.pixels

    def _compute_layout(
        self, labels: list[list[tuple[float, _Sprite]]]
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the panel's corners as plotnine's layout gives them, and the titles' shift."""
        spaces, protrusions = self.spaces.copy(), np.zeros((2, 2))
        for along, across in ((0, 1), (1, 0)):
            spaces[0, across] += max((s.size[across] for _, s in labels[along]), default=0)
            for fraction, sprite in labels[along]:
                # plotnine measures this while the panel still fills the figure.
                low, high = fraction * self.size[along] + sprite.box[:, along]
                protrusions[:, along] = np.maximum(
                    protrusions[:, along], (-low, high - self.size[along])
                )
        widened = np.maximum(spaces, self.margin + protrusions)
        return np.array([widened[0], self.size - widened[1]]), widened[0] - spaces[0]

    def _draw_artist(self, artist: Any, vertices: np.ndarray, labels: list[str]) -> None:
        if isinstance(artist, Text):
            for position, label in zip(vertices[:, 0], labels, strict=True):
                artist.set(position=position, text=label)
                artist.draw(self.renderer)
            return
        if isinstance(artist, PathCollection):
            artist.set_offsets(vertices[:, 0])
        elif isinstance(artist, Line2D):
            artist.set_data(vertices[0].T)
        else:
            artist.set_verts(vertices)
        if not self.is_shared:
            redact_marks(artist)
        artist.draw(self.renderer)

    def _measure_text(self, text: Text) -> np.ndarray:
        if not text.get_text():
            return np.zeros((2, 2))
        return text.get_window_extent(self.renderer).get_points().copy()

    def _get_sprite(self, style: Text, content: str) -> _Sprite:
        """Return `content` as `style` would draw it. A cache miss overwrites `self.pixels`."""
        if (style, content) not in self._sprites:
            style.set(text=content, position=(0, 0), transform=IdentityTransform())
            box = self._measure_text(style)
            style.set_position(_PADDING - box[0])
            self.pixels.fill(255)
            style.draw(self.renderer)
            width, height = (math.ceil(length) + 2 * _PADDING for length in box[1] - box[0])
            if width > self.size[0] or height > self.size[1]:
                raise UnsupportedChartError(f"{content!r} is larger than the figure")
            self._sprites[style, content] = _Sprite(self.pixels[-height:, :width].copy(), box)
        return self._sprites[style, content]

    def _paste_sprite(self, sprite: _Sprite, corner: np.ndarray) -> None:
        """Paste `sprite` with its lower left at the pixel nearest to `corner`."""
        left, bottom = (round(value) - _PADDING for value in corner)
        source = sprite.pixels[::-1][max(-bottom, 0) :, max(-left, 0) :]
        target = self.pixels[::-1][max(bottom, 0) :, max(left, 0) :][
            : len(source), : source.shape[1]
        ]
        np.minimum(target, source[: len(target), : target.shape[1]], out=target)


_get_prototype = lru_cache(32)(_Prototype)
