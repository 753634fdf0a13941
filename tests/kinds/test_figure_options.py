import numpy as np
import pytest
from drawing import draw_figure, list_labels
from harness import run_spec

from lecturekit.charts.ticks import format_axis_numbers, make_number_breaks
from lecturekit.errors import UserError


def build_adjusted_chart(figure, **options):
    step = {"kind": "plot", **(options or {"x": "bmi", "y": "charges"}), "figure": figure}
    results = run_spec({"dataset": "insurance", "steps": {"s": step}})
    return results.findings["s"].figures["plot"]


def test_labels_size_limits_and_lines():
    labels = {"title": "Costs", "x_label": "Across", "y_label": "Up"}
    limits = {"x_limits": [20, 40], "y_limits": [0, 30000], "x_lines": [25, 30], "y_lines": 9000}
    chart = build_adjusted_chart(
        labels | limits | {"caption": "Mine.", "alt": "Dots.", "width": 5, "height": 4}
    )
    figure = draw_figure(chart)
    axes = figure.axes[0]
    assert (chart.caption, chart.alt) == ("Mine.", "Dots.")
    assert tuple(figure.get_size_inches()) == (5, 4)
    assert set(labels.values()) <= set(list_labels(figure))
    assert axes.get_xlim() == pytest.approx((19, 41))
    assert axes.get_ylim() == pytest.approx((-1500, 31500))
    vertical, horizontal = (layer.get_segments() for layer in axes.collections[1:])
    assert [line[0, 0] for line in vertical] == [25, 30]
    assert [line[0, 1] for line in horizontal] == [9000]
    assert len(chart.data) == 1338


def test_log_scales_are_drawn_and_declared():
    chart = build_adjusted_chart({"x_log": True, "y_log": True})
    points = draw_figure(chart).axes[0].collections[0].get_offsets()
    np.testing.assert_allclose(points, np.log10(chart.data[["x", "y"]]))
    assert "Both axes are logarithmic" in chart.caption


def test_log_histogram_has_geometric_bins():
    bins = build_adjusted_chart({"x_log": True}, x="charges").data
    assert np.ptp(bins["right"] / bins["left"]) < 1e-9
    assert bins["count"].sum() == 1338


def test_options_refer_to_visible_axes_when_flipped():
    chart = build_adjusted_chart(
        {"x_limits": [0, 20000], "x_label": "Across"}, x="charges", y="smoker"
    )
    figure = draw_figure(chart)
    assert figure.axes[0].get_xlim() == pytest.approx((-1000, 21000))
    assert next(t for t in figure.written if t.get_text() == "Across").get_rotation() == 0
    assert "zoomed in" in chart.caption


@pytest.mark.parametrize("options", [{"x": "bmi"}, {"x": "region"}])
def test_facets_recount_each_panel(options):
    counts = build_adjusted_chart({"facet": "smoker"}, **options).data
    assert counts.groupby("panel")["count"].sum().tolist() == [1064, 274]


def test_facets_are_drawn_in_one_font_with_titles_that_explain_codes():
    chart = build_adjusted_chart(
        {"facet": "children"}, x="smoker", y="charges", where="children < 2"
    )
    figure = draw_figure(chart)
    assert {"Number of children: 0", "Number of children: 1"} <= set(list_labels(figure))
    assert {text.get_fontfamily()[0] for text in figure.written} == {"Source Sans Pro"}


@pytest.mark.parametrize(
    ("figure", "options", "message"),
    [
        ({"x_log": True}, {"x": "children", "y": "age"}, "values above 0"),
        ({"x_lines": 2}, {"x": "region"}, "an axis that shows numbers"),
        ({"facet": "sex"}, {"x": ["age", "bmi"]}, "already has panels"),
        ({"x_limits": [2, 1]}, {}, "low below high"),
    ],
)
def test_inapplicable_option_raises(figure, options, message):
    with pytest.raises(UserError, match=message):
        build_adjusted_chart(figure, **options)


def test_ticks():
    assert format_axis_numbers([0, 5e5, 1e6, 1.5e6]) == ["0", "500k", "1M", "1.5M"]
    assert format_axis_numbers([1990, 2000]) == ["1990", "2000"]
    assert format_axis_numbers([-0.1, 0.1 + 0.2]) == ["−0.1", "0.3"]
    assert format_axis_numbers([1000100, 1000200]) == ["1,000,100", "1,000,200"]
    assert all(tick % 1 == 0 for tick in make_number_breaks(7, whole=True)((-0.1, 2.1)))
