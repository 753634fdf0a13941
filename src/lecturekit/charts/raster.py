"""Draws a chart as a small PNG, with the same bytes every time."""

import io

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text
from PIL import Image

from lecturekit.charts.drawing import (
    build_plot,
    list_font_warnings,
    prepare_figure,
    record_warnings,
)
from lecturekit.charts.figure_redaction import redact_marks, reseed_jitter
from lecturekit.charts.geometry import UnsupportedChartError
from lecturekit.charts.prototype import draw_simple_chart
from lecturekit.charts.spec import ChartSpec
from lecturekit.charts.theme import DPI

_PALETTE_SIZE = 256


def rasterize_chart(chart: ChartSpec) -> tuple[bytes, list[str]]:
    """Return the PNG of `chart`, and warnings for the lecturer."""
    try:
        pixels, warnings = draw_simple_chart(chart)
    except UnsupportedChartError:
        pixels, warnings = draw_with_plotnine(chart)
    return encode_png(pixels), warnings


def draw_with_plotnine(chart: ChartSpec) -> tuple[np.ndarray, list[str]]:
    """Return the RGBA pixels of any chart, and warnings for the lecturer."""
    plot = build_plot(chart) if chart.is_shared else reseed_jitter(build_plot(chart))
    with record_warnings() as caught:
        figure = prepare_figure(plot, FigureCanvasAgg)
        for axes in () if chart.is_shared else figure.axes:
            for artist in (*axes.collections, *axes.lines):
                redact_marks(artist)
        figure.canvas.draw()
    labels = (text.get_text() for text in figure.findobj(Text))
    pixels = np.asarray(figure.canvas.buffer_rgba())  # type: ignore[attr-defined]
    return pixels, list_font_warnings(caught, labels)


def encode_png(pixels: np.ndarray) -> bytes:
    """Return opaque RGBA `pixels` as a PNG with a palette, which keeps solid areas exact.

    Pillow's quantizers take longer than all the drawing, and would turn white to off-white.
    """
    flat = pixels.view("<u4").ravel()
    starts = np.concatenate([[0], np.flatnonzero(flat[1:] != flat[:-1]) + 1])
    run_lengths = np.diff(starts, append=len(flat))
    colours, run_indices = np.unique(flat[starts], return_inverse=True)
    channels = colours.view(np.uint8).reshape(-1, 4)[:, :3]
    by_area = np.argsort(-np.bincount(run_indices, run_lengths), kind="stable")
    # Of colours that differ only in their lowest three bits, the commonest stands for all.
    first_indices = np.unique(colours[by_area] & 0xF8F8F8, return_index=True)[1]
    palette = channels[by_area[np.sort(first_indices)[:_PALETTE_SIZE]]]
    # These products are integers below 2**24, so they are exact in any order of summation.
    entries = palette.astype(np.float32)
    distances = (entries**2).sum(axis=1) - 2 * channels.astype(np.float32) @ entries.T
    indices = np.repeat(distances.argmin(axis=1).astype(np.uint8)[run_indices], run_lengths)
    image, output = Image.fromarray(indices.reshape(pixels.shape[:2])), io.BytesIO()
    image.putpalette(palette.tobytes())
    image.save(output, "png", dpi=(DPI, DPI), compress_level=3)
    return output.getvalue()
