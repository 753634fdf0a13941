"""Removes the row order and precision that `redact_svg` cannot reach: in jitter and in images."""

import copy
import zlib
from typing import Any

import numpy as np
import pandas as pd
import plotnine as p9
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import Collection, LineCollection, PathCollection, PolyCollection
from matplotlib.figure import Figure, FigureBase
from matplotlib.lines import Line2D
from matplotlib.path import Path
from matplotlib.transforms import Transform
from plotnine.layer import layer  # type: ignore[attr-defined]

from lecturekit.charts.svg_redaction import ARTIST_PREFIX, GRID


def reseed_jitter(plot: p9.ggplot) -> p9.ggplot:
    """Make jitter independent of the row order: offsets from a known seed number the rows.

    Args:
        plot: Any plotnine plot. It is not changed.

    Returns:
        A copy whose jittered layers take their offsets from their values.
    """
    plot = copy.deepcopy(plot)
    for each in plot.layers:
        each.__class__ = _ReseededLayer
    return plot


class _ReseededLayer(layer):  # type: ignore[misc]
    data: pd.DataFrame

    def compute_statistic(self, layout: Any) -> None:
        if "random_state" in self.stat.params and len(self.data):
            self.data, self.stat.params["random_state"] = sort_and_seed(self.data)
        super().compute_statistic(layout)

    def compute_position(self, layout: Any) -> None:
        if "random_state" not in self.position.params or not len(self.data):
            super().compute_position(layout)
            return
        # A path joins its rows in order, so that is restored. The marks are sorted later.
        numbered = self.data.assign(row_index=range(len(self.data)))
        self.data, self.position.params["random_state"] = sort_and_seed(numbered)
        super().compute_position(layout)
        self.data = self.data.sort_values("row_index", ignore_index=True).drop(columns="row_index")


def sort_and_seed(data: pd.DataFrame) -> tuple[pd.DataFrame, np.random.RandomState]:
    """Return `data` sorted, and a generator seeded from its positions.

    The seed hashes coarse values: with exact ones, it would confirm a guess of them.
    """
    axes = [name for name in "xy" if name in data]
    data = data.sort_values([*axes, *data.columns.drop(axes)], ignore_index=True)
    values = data[axes].to_numpy(dtype=float)
    values = np.where(np.isfinite(values), values, 0)
    cells = np.rint(251 * (values - values.min(axis=0)) / np.maximum(np.ptp(values, 0), 1e-300))
    return data, np.random.RandomState(zlib.crc32(cells.astype(np.uint8).tobytes()))


def prepare_artists(figure: Figure) -> None:
    """Tag the artists that `redact_svg` sorts, and redact those that are drawn as images.

    Args:
        figure: A figure that is about to be saved. It is changed in place.
    """
    parents: list[Any] = figure.findobj(lambda each: isinstance(each, Axes | FigureBase))
    for parent in parents:
        artists: list[Artist] = [*parent.lines, *parent.patches, *parent.texts, *parent.artists]
        if isinstance(parent, Axes):
            artists += parent.collections
            parent.set(rasterized=False, rasterization_zorder=None)
            # Pending autoscaling would change the transforms.
            parent.get_xlim()
        for artist in artists:
            name = type(artist).__name__
            # A surface is drawn from back to front, and must stay so.
            name = "Surface" if name == "Poly3DCollection" else name
            artist.set_gid(f"{ARTIST_PREFIX}{artist.get_zorder()}:{name}")
            if arrow := getattr(artist, "arrow_patch", None):
                arrow.set_gid(artist.get_gid())
            if isinstance(artist, Collection) and not isinstance(artist, PathCollection):
                # With one URL, Matplotlib writes a lone polygon as if it were a marker.
                artist.set_urls([None, None])
            if not artist.get_rasterized():
                continue
            if type(artist) in (PathCollection, LineCollection, PolyCollection):
                redact_marks(artist)
            elif name != "QuadMesh":
                artist.set_rasterized(False)


def redact_marks(artist: Any) -> None:
    """Snap a line or a collection that is drawn as pixels to the grid, and reorder its marks."""
    step = GRID * artist.get_figure(root=True).dpi / 72
    if isinstance(artist, Line2D):
        artist.set_data(_snap_vertices(artist.get_xydata(), artist.get_transform(), step).T)
    else:
        _redact_collection(artist, step)


def _snap_vertices(vertices: Any, transform: Transform, step: float) -> np.ndarray:
    pixels = transform.transform(np.ma.filled(vertices, np.nan))
    # Off the edges of pixels, where the rounding error of the transform would show.
    return transform.inverted().transform(np.rint(pixels / step) * step + 0.0123)


def _redact_collection(collection: Any, step: float) -> None:
    """Antialiasing records fractions of a pixel, and blending records which mark came first."""
    collection.update_scalarmappable()
    collection.set_array(None)
    styles = {
        name: np.asarray(getattr(collection, f"get_{name}")())
        for name in ("facecolor", "edgecolor", "linewidth", "sizes")
        if hasattr(collection, f"get_{name}")
    }
    if is_scatter := isinstance(collection, PathCollection):
        keys = _snap_vertices(collection.get_offsets(), collection.get_offset_transform(), step)
        styles["offsets"] = keys
    else:
        paths = collection.get_paths()
        if not paths:
            return
        stacked = np.concatenate([path.vertices for path in paths])
        snapped = _snap_vertices(stacked, collection.get_transform(), step)
        pieces = np.split(snapped, np.cumsum([len(path) for path in paths])[:-1])
        keys = np.array([zlib.crc32(piece.astype(np.float32).tobytes()) for piece in pieces])
    per_mark = {name: values for name, values in styles.items() if len(values) == len(keys)}
    order = np.lexsort(np.column_stack([keys, *per_mark.values()]).T)
    # A fixed shuffle of the sorted marks, so that no colour lies on top throughout.
    order = np.random.default_rng(0).permutation(order)
    collection.set_alpha(None)
    collection.set(**styles | {name: values[order] for name, values in per_mark.items()})
    if not is_scatter:
        paths[:] = [Path(pieces[index], paths[index].codes) for index in order]
