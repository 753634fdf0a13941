import io

import numpy as np
import pytest
from assessments import SPEC, TEMPLATE, make_generator, write_assessment
from PIL import Image

from lecturekit.assessment import figures

FUNCTION = """\
from matplotlib.figure import Figure


def draw_plots(data):
    shown, unused = Figure(figsize=(4, 3)), Figure()
    shown.add_subplot().scatter(data["rain"], data["harvest"], color="red")
    return {"shown": shown, "unused": unused}
"""


@pytest.fixture
def drawn_charts(monkeypatch):
    charts, rasterize = [], figures.rasterize_chart
    monkeypatch.setattr(figures, "rasterize_chart", lambda c: charts.append(c) or rasterize(c))
    return charts


def test_export_draws_each_shown_figure_once(course, drawn_charts):
    spec = SPEC.replace("count: 4", "count: 2") + "  checks: {kind: diagnostics, model: fit}\n"
    hidden = "\n<% if fit.n > 99 %>\n<< checks.figures.qq >>\n<% endif %>\n"
    write_assessment(course, spec, TEMPLATE + hidden)
    course.assert_success("export", "homework", "--to", "html")
    assert [chart.caption.split()[:2] for chart in drawn_charts] == [["Harvest", "against"]] * 2


def test_unshared_variant_is_drawn_redacted(course, drawn_charts):
    write_assessment(course, SPEC.replace("share: true", "share: false"))
    variant = make_generator(course).draw_variant("1")
    image = figures.draw_figure(variant, "fig-fit-fit")
    assert image.content == figures.draw_png(variant, "fig-fit-fit")
    assert [chart.is_shared for chart in drawn_charts] == [False]


def test_python_step_figure_is_svg_or_png(course, monkeypatch):
    monkeypatch.delenv("LECTUREKIT_QUARTO")
    spec = SPEC + "  own: {kind: python, function: 'analyses/plots.py:draw_plots'}\n"
    write_assessment(course, spec, TEMPLATE + "\n<< own.figures.shown >>\n")
    course.write("analyses/plots.py", FUNCTION)
    variant = make_generator(course).draw_variant("1")
    image = figures.draw_figure(variant, "fig-own-shown")
    assert image.suffix == ".svg" and b"<svg" in image.content
    assert not variant.lecture.results.steps["own"].figures["unused"].svg
    png = Image.open(io.BytesIO(figures.draw_png(variant, "fig-own-shown")))
    assert png.size == (800, 600)
    assert (np.asarray(png.convert("RGB")) == (255, 0, 0)).all(axis=2).sum() > 1000
