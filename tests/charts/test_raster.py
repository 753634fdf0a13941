import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from harness import run_spec
from PIL import Image
from scipy import ndimage

from lecturekit.charts import prototype
from lecturekit.charts.geometry import UnsupportedChartError
from lecturekit.charts.prototype import draw_simple_chart
from lecturekit.charts.raster import draw_with_plotnine, encode_png, rasterize_chart
from lecturekit.charts.spec import ChartSpec, gg

FIT = {"kind": "regression", "formula": "y ~ x"}
SIMPLE_STEPS = {
    "fit": FIT,
    "residual_lines": FIT | {"draw": ["residuals"]},
    "residuals": {"kind": "diagnostics", "model": "model"},
    "histogram": {"kind": "plot", "x": "y"},
    "bars": {"kind": "plot", "x": "group"},
    "boxes": {"kind": "plot", "x": "group", "y": "y"},
    "box": {"kind": "plot", "x": "y", "geom": "box"},
    "scatter": {"kind": "plot", "x": "x", "y": "y"},
    "two_levels": FIT | {"formula": "y ~ arm"},
    "logistic": FIT | {"formula": "arm ~ x", "family": "binomial"},
    "long_bars": {"kind": "plot", "x": "answer"},
    "long_boxes": {"kind": "plot", "x": "answer", "y": "y"},
    "adjusted": FIT | {"figure": {"title": "From $1 to $2", "x_log": True, "x_lines": [5]}},
    "zoomed": FIT | {"figure": {"x_limits": [2, 8], "y_lines": [20], "y_label": "", "width": 4}},
}
ANSWERS = [f"Answer {letter}, which is unusually long-winded" for letter in "ABCDEFG"]


def build_charts(step, seed=0, *, is_shared=True):
    rng = np.random.default_rng(seed)
    row_count = 30 + 7 * seed
    x = rng.uniform(1, 10, row_count)
    columns = {
        "x": x,
        "y": (3 * x + rng.normal(5, 6, row_count)) * 30.0 ** (seed % 3),
        "group": rng.choice(["a", "b", "c", "d"][: 3 + seed % 2], row_count),
        "arm": rng.choice(["drug", "placebo"], row_count),
        "answer": rng.choice(ANSWERS, row_count),
    }
    dataset = {"file": "data.csv", "share": is_shared, "columns": {"answer": {"type": "category"}}}
    steps = {"model": FIT, "step": step}
    run = run_spec({"dataset": dataset, "steps": steps}, pd.DataFrame(columns).round(3))
    return run.findings["step"].figures


def build_chart(step, seed=0, *, is_shared=True):
    return next(iter(build_charts(step, seed, is_shared=is_shared).values()))


def decode_png(content):
    return np.asarray(Image.open(io.BytesIO(content)).convert("RGBA")).astype(int)


def assert_matches_plotnine(chart):
    """Marks must have the same pixels. Text may be moved to the nearest whole pixel."""
    actual = draw_simple_chart(chart)[0][..., :3].astype(int)
    expected = draw_with_plotnine(chart)[0][..., :3].astype(int)
    assert actual.shape == expected.shape
    is_coloured = (np.ptp(expected, axis=2) > 24) | (np.ptp(actual, axis=2) > 24)
    assert is_coloured.sum() > 1000
    is_near_text = ndimage.minimum_filter(np.minimum(actual, expected).max(axis=2), 9) < 200
    assert np.abs(actual - expected)[is_coloured | ~is_near_text].max() <= 2
    blurred = ndimage.gaussian_filter((actual - expected).mean(axis=2), 2)
    assert np.abs(blurred).max() < 22


@pytest.mark.parametrize("name", list(SIMPLE_STEPS)[:7])
def test_simple_chart_matches_plotnine(name):
    assert_matches_plotnine(build_chart(SIMPLE_STEPS[name]))


@pytest.mark.slow
@pytest.mark.parametrize("name", SIMPLE_STEPS)
def test_simple_chart_matches_plotnine_on_other_data(name):
    for seed in (1, 2):
        assert_matches_plotnine(build_chart(SIMPLE_STEPS[name], seed, is_shared=seed == 1))


def test_qq_plot_matches_plotnine():
    assert_matches_plotnine(build_charts(SIMPLE_STEPS["residuals"])["qq"])


def test_tick_labels_beyond_panel_widen_margins():
    frame = pd.DataFrame({"x": np.linspace(-18_100, 18_100, 30), "y": np.linspace(0.46, 9.56, 30)})
    parts = [gg.geom_point(color="blue", size=3), gg.labs(x="", y="")]
    assert_matches_plotnine(ChartSpec("", "", frame, gg.aes("x", "y"), parts, is_shared=True))


@pytest.mark.parametrize("is_shared", [True, False])
def test_png_is_independent_of_earlier_charts(is_shared):
    charts = [build_chart(SIMPLE_STEPS["boxes"], seed, is_shared=is_shared) for seed in range(3)]
    prototype._get_prototype.cache_clear()
    forward = [rasterize_chart(chart) for chart in charts]
    assert prototype._get_prototype.cache_info().misses == 1
    prototype._get_prototype.cache_clear()
    assert [rasterize_chart(chart) for chart in reversed(charts)] == forward[::-1]
    assert len({content for content, _ in forward}) == 3


@pytest.mark.parametrize("draw", [draw_simple_chart, draw_with_plotnine])
def test_unshared_pixels_hide_row_order_and_precision(draw):
    rng = np.random.default_rng(1)
    frame = pd.DataFrame({"x": [0, 10, *rng.integers(1, 9, 40)], "y": [0, 10, *[5] * 40]}) * 1.0
    changed = frame.assign(y=frame["y"] + 0.001 * (frame["y"] == 5)).sample(frac=1, random_state=1)
    parts = [gg.geom_jitter(width=0.2, height=0, alpha=0.5), gg.labs(x="x", y="y")]
    chart = ChartSpec("", "", frame, gg.aes("x", "y"), parts)
    assert encode_png(draw(chart)[0]) == encode_png(draw(replace(chart, data=changed))[0])


def test_chart_with_legend_falls_back_to_plotnine():
    chart = build_chart(FIT | {"formula": "y ~ x + group"})
    with pytest.raises(UnsupportedChartError):
        draw_simple_chart(chart)
    content, warnings = rasterize_chart(chart)
    errors = np.abs(decode_png(content) - draw_with_plotnine(chart)[0]).max(axis=2)
    assert (errors > 16).mean() < 0.001
    assert not warnings


def test_png_is_small_and_keeps_solid_colours():
    chart = build_chart(FIT)
    content, _ = rasterize_chart(chart)
    actual, expected = decode_png(content), draw_simple_chart(chart)[0]
    assert actual.shape == (720, 1280, 4)
    assert len(content) < 25_000
    assert (actual[0, 0] == 255).all()
    assert (actual == expected).all(axis=2).mean() > 0.97
    assert np.abs(actual - expected).max() <= 16


def test_missing_glyph_is_reported_for_each_chart():
    chart = build_chart(FIT | {"figure": {"x_label": "雨"}})
    expected = ['The font of figures lacks "雨", so "雨" shows empty boxes.']
    assert [rasterize_chart(chart)[1] for _ in range(2)] == [expected, expected]
