"""Neutral alt text and default captions describe a figure without answering for the student."""

import re

import numpy as np
import pandas as pd
import plotnine as p9
import pytest
from harness import ROOT, run_spec
from matplotlib.figure import Figure

from lecturekit.charts.neutral_alt import describe_plot
from lecturekit.kinds.registry import KIND_NAMES, get_kind

VERDICT = re.compile(
    r"\b(strong|weak|moderate|negligible|skewed|symmetric|outlier|bend|curved|highest|lowest"
    r"|constant|miss(es)?\b|None\b|(positive|negative)\b(?! rate)|[pr] [=<] |probability is)"
)


@pytest.mark.parametrize("name", KIND_NAMES)
def test_kind_figures_state_no_verdict(name):
    for result in run_spec(get_kind(name).example, root=ROOT).values():
        for figure in result.figures.values():
            assert re.fullmatch(r"[A-Z][\w ]+\. .*axis: .+ Marks: .+\.", figure.neutral_alt)
            assert not VERDICT.search(f"{figure.neutral_alt} {figure.caption}")


def test_neutral_alt_is_same_for_opposite_conclusions():
    steps = {
        "plot": {"kind": "plot", "x": "x", "y": "y"},
        "histogram": {"kind": "plot", "x": "y"},
        "boxes": {"kind": "t_test", "column": "y", "by": "arm"},
        "correlation": {"kind": "correlation", "x": "x", "y": "y"},
        "fit": {"kind": "regression", "formula": "y ~ x", "draw": ["fit", "residuals"]},
        "checks": {"kind": "diagnostics", "model": "fit"},
        "interval": {"kind": "bootstrap", "model": "fit", "reps": 100},
    }
    x, noise = np.linspace(0, 9, 60), np.random.default_rng(0).normal(size=60)
    figures = []
    for y in (noise, np.exp(-x) + noise / 100):
        frame = pd.DataFrame({"x": x, "y": 1 + 8 * (y - y.min()) / np.ptp(y), "arm": x < 4})
        results = run_spec({"dataset": "data.csv", "steps": steps}, frame)
        figures.append([figure for each in results.values() for figure in each.figures.values()])
    for first, second in zip(*figures, strict=True):
        assert first.alt != second.alt
        # The axis of the response also spans the fitted line.
        texts = {re.sub(r"Y, from about \S+", "", each.neutral_alt) for each in (first, second)}
        assert len(texts) == 1


def get_figure(**options):
    spec = {"dataset": "penguins", "steps": {"s": {"kind": "plot", **options}}}
    return run_spec(spec, root=ROOT)["s"].figures["plot"]


def test_neutral_alt_names_axes_marks_and_legend():
    assert get_figure(x="bill_length_mm", y="bill_depth_mm", by="species").neutral_alt == (
        "Scatter plot. Horizontal axis: Bill length (mm), from about 30 to 60. Vertical axis: "
        "Bill depth (mm), from about 12 to 22. Marks: points. Colour shows Species, with "
        "“Adélie”, “Chinstrap” and “Gentoo”."
    )


def test_neutral_alt_follows_figure_options():
    options = {"x_label": "Length", "x_limits": [40, 50], "y_log": True, "facet": "species"}
    assert get_figure(x="bill_length_mm", y="bill_depth_mm", figure=options).neutral_alt == (
        "Scatter plot. Horizontal axis: Length, from about 40 to 50. Vertical axis: Bill depth "
        "(mm), from about 10 to 22, on a logarithmic scale. Marks: points. It has 3 panels: "
        "“Adélie”, “Chinstrap” and “Gentoo”."
    )


def test_alt_option_sets_both_texts():
    figure = get_figure(x="bill_length_mm", figure={"alt": "Two peaks.", "facet": "species"})
    assert figure.alt == figure.neutral_alt == "Two peaks."


def test_describe_plot_reads_plotnine_and_matplotlib():
    plot = p9.ggplot() + p9.geom_boxplot() + p9.geom_hline(yintercept=0) + p9.coord_flip()
    assert describe_plot(plot, "Arm", "Score") == (
        "Box plot. Horizontal axis: Score. Vertical axis: Arm. "
        "Marks: boxes with whiskers and vertical reference lines."
    )
    figure = Figure()
    figure.add_subplot().plot([1, 2], "o")
    assert describe_plot(figure, "Age", "") == "Scatter plot. Horizontal axis: Age. Marks: points."
