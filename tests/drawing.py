"""Looks inside a chart as it is drawn."""

import itertools
from unittest import mock

from matplotlib.figure import Figure
from matplotlib.text import Text

from lecturekit.charts.drawing import draw_chart


def draw_figure(chart):
    """The Matplotlib figure that was saved, with the texts that were put on the page."""
    with (
        mock.patch.object(Figure, "savefig", autospec=True, side_effect=Figure.savefig) as save,
        mock.patch.object(Text, "draw", autospec=True, side_effect=Text.draw) as write,
    ):
        draw_chart(chart)
    figure = save.call_args.args[0]
    texts = dict.fromkeys(call.args[0] for call in write.call_args_list)
    figure.written = [text for text in texts if text.get_visible() and text.get_text()]
    return figure


def list_labels(figure):
    return [" ".join(text.get_text().split()) for text in figure.written]


def find_overlapping_labels(figure):
    """Texts that touch one another or run off the page."""
    figure.draw_without_rendering()
    boxes = [(text.get_text(), text.get_window_extent()) for text in figure.written]
    page = figure.bbox.padded(1)
    cut = [name for name, box in boxes if page.count_contains(box.corners()) < 4]
    pairs = itertools.combinations(boxes, 2)
    return cut + [(a, b) for (a, one), (b, other) in pairs if one.overlaps(other)]
