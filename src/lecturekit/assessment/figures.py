"""Draws the figures of a variant on demand, once for all formats."""

import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from lecturekit.assessment.variants import Variant
from lecturekit.documents.editions import Audience
from lecturekit.documents.labels import list_ids
from lecturekit.render.quarto import find_quarto
from lecturekit.templates.views import make_label
from lecturekit.workflow.progress import Progress
lazy from lecturekit.charts.raster import rasterize_chart
lazy from lecturekit.charts.theme import DPI


@dataclass(frozen=True)
class Image:
    """The file of one figure."""

    content: bytes
    suffix: Literal[".png", ".svg"]


def draw_figure(variant: Variant, figure_id: str) -> Image:
    """Return the figure `figure_id`, such as `fig-fit-fit`, for a page or a PDF."""
    if figure_id in variant.charts:
        return Image(draw_png(variant, figure_id), ".png")
    return Image(_get_drawn_svg(variant, figure_id), ".svg")


def draw_png(variant: Variant, figure_id: str) -> bytes:
    """Return the figure `figure_id` as PNG, which every platform accepts."""
    if figure_id not in variant.drawings:
        chart = variant.charts.get(figure_id)
        variant.drawings[figure_id] = (
            rasterize_chart(chart) if chart else (_convert_drawn_svg(variant, figure_id), [])
        )
    return variant.drawings[figure_id][0]


def draw_common_figures(variant: Variant) -> None:
    """Draw the charts that students see in every format, so that progress can count them."""
    web_ids, paper_ids = (
        list_ids(variant.lecture.select_nodes(Audience(target))) for target in ("html", "pdf")
    )
    for figure_id in variant.charts:
        if figure_id in web_ids and figure_id in paper_ids:
            draw_png(variant, figure_id)


def _get_drawn_svg(variant: Variant, figure_id: str) -> bytes:
    """A `python` step draws its own figures, and redacts them if its data is not shared."""
    return next(
        figure.svg
        for step_id, step in variant.lecture.results.steps.items()
        for name, figure in step.figures.items()
        if make_label("fig", step_id, name) == figure_id
    )


def _convert_drawn_svg(variant: Variant, figure_id: str) -> bytes:
    typst = find_quarto(variant.course.quarto, Progress().log_message).typst
    source = '#set page(width: auto, height: auto, margin: 0pt)\n#image("figure.svg")'
    with tempfile.TemporaryDirectory(prefix="lecturekit-") as directory:
        Path(directory, "figure.svg").write_bytes(_get_drawn_svg(variant, figure_id))
        options = ["--format=png", f"--ppi={DPI}"]
        return typst.compile(source, Path(directory), options, uses_system_fonts=False)
