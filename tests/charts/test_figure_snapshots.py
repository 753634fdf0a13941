"""A few figures as pictures. Look at a new picture before you accept it."""

import io

import numpy as np
import pytest
from drawing import draw_figure
from harness import run_lecture


@pytest.fixture(scope="module")
def lectures():
    return {name: run_lecture(name).findings for name in ("slr-inference", "data-modeling")}


@pytest.mark.parametrize(
    ("lecture", "step", "figure"),
    [
        ("slr-inference", "fit", "error_curves"),
        ("slr-inference", "interval", "distribution"),
        ("slr-inference", "shuffle", "shuffle"),
        ("data-modeling", "logistic", "fit"),
    ],
)
def test_figure_matches_snapshot(lectures, image_regression, lecture, step, figure):
    picture = io.BytesIO()
    draw_figure(lectures[lecture][step].figures[figure]).savefig(picture, format="png", dpi=80)
    image_regression.check(picture.getvalue(), diff_threshold=0.2, basename=f"{step}_{figure}")


def test_jitter_is_independent_on_each_axis(lectures):
    figure = draw_figure(lectures["data-modeling"]["logistic"].figures["fit"])
    points = np.vstack([c.get_offsets() for c in figure.axes[0].collections if c.get_sizes().size])
    moved = points - points.round()
    assert len(points) == 887
    assert abs(np.corrcoef(moved.T)[0, 1]) < 0.15
