import itertools
import warnings

import numpy as np
import pandas as pd
import pytest
from drawing import draw_figure, find_overlapping_labels, list_labels
from harness import collect_text, run_spec

from lecturekit.charts.drawing import draw_chart
from lecturekit.errors import UnsupportedDataError, UserError

SCALE = ["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly agree"]
LIKERT = {name: {"type": "ordinal", "levels": SCALE} for name in ("clear", "useful")}


def run_plot(dataset, frame=None, config=None, **options):
    dataset = dataset or {"file": "data.csv", "columns": config or {}}
    spec = {"dataset": dataset, "steps": {"s": {"kind": "plot", **options}}}
    results = run_spec(spec, frame)
    return results["s"], results.findings["s"].figures["plot"]


def make_survey():
    return pd.DataFrame(
        {
            "clear": [SCALE[i] for i in (1, 2, 2, 3, 3, 3, 4, 4, 4, 4)],
            "useful": [SCALE[i] for i in (0, 0, 1, 1, 1, 2, 3, 3, 4, 4)],
            "class": list("ababababab"),
            "day": pd.date_range("2024-01-01", periods=10, freq="9D").strftime("%Y-%m-%d"),
            "mark": [3, 1, 4, 1, 5, 9, 2, 6, 5, 3],
        }
    )


@pytest.mark.parametrize(
    ("options", "geom"),
    [
        ({"x": "mark", "mark": ["mean", "quartiles"], "density": "gamma"}, "histogram"),
        ({"x": "mark", "by": "class", "geom": "density"}, "density"),
        ({"x": "clear"}, "bar"),
        ({"x": "clear", "by": "class"}, "diverging"),
        ({"columns": ["clear", "useful"]}, "diverging"),
        ({"x": ["class", "clear"]}, "bar"),
        ({"x": "class", "y": "clear", "proportions": True}, "bar"),
        ({"x": "mark", "y": "class"}, "box"),
        ({"x": "class", "y": "mark", "geom": "bar"}, "bar"),
        ({"x": "day", "y": "mark", "by": "class"}, "line"),
        ({"x": "day"}, "line"),
    ],
)
def test_geom_follows_column_types(options, geom):
    result, chart = run_plot(None, make_survey(), LIKERT, **options)
    assert result.values["geom"] == geom
    assert draw_chart(chart)[0].startswith(b"<?xml")


def test_scatter_plot_describes_association():
    result, _ = run_plot("duke_forest", x="area", y="price", line=True)
    assert result.values["r"] == pytest.approx(0.6672290, abs=1e-6)
    assert "rises from left to right" in result.figures["plot"].alt
    assert "positive and moderate (r = 0.67)" in result.text["interpretation"]


@pytest.mark.parametrize(
    ("y", "expected"),
    [
        (lambda x, noise: -x + noise / 50, "lower values of y"),
        (lambda x, noise: noise, "no clear straight-line trend"),
        (lambda x, noise: x**2, "follow a curve"),
        (lambda x, noise: 0 * x, "too few different values"),
    ],
)
def test_interpretation_follows_pattern(y, expected):
    x = np.linspace(-1, 1, 60)
    frame = pd.DataFrame({"x": x, "y": y(x, np.random.default_rng(3).normal(size=60))})
    assert expected in run_plot(None, frame, x="x", y="y")[0].text["interpretation"]


def test_box_plot_describes_medians():
    result, chart = run_plot("insurance", x="smoker", y="charges")
    assert "$7,345 for “non-smoker” and $34,456 for “smoker”" in result.text["interpretation"]
    assert "highest for “smoker”, and lowest for “non-smoker”" in result.figures["plot"].alt
    assert chart.data["mean"].tolist() == pytest.approx([8434.268, 32050.232])


def test_default_bin_widths_and_dense_scatter_cells():
    steps = {
        "widths": {"kind": "plot", "x": "carat", "bins": [5, 10, 50]},
        "dense": {"kind": "plot", "x": "carat", "y": "price"},
    }
    results = run_spec({"dataset": "diamonds", "steps": steps})
    assert results["widths"].values["binwidths"] == [1, 0.5, 0.1]
    bins = results.findings["widths"].figures["plot"].data
    assert set(bins.groupby("group")["count"].sum()) == {53940}
    cells = results.findings["dense"].figures["plot"]
    assert cells.data["count"].sum() == 53940
    assert len(draw_chart(cells)[0]) < 400_000


def test_density_integrates_to_one_and_reports_poor_fit():
    result, chart = run_plot("insurance", x="charges", density="normal")
    bins = chart.data
    assert ((bins["right"] - bins["left"]) * bins["density"]).sum() == pytest.approx(1)
    assert chart.find_part("labs").kwargs["y"] == "Density"
    assert result.values["parameters"]["sd"] == pytest.approx(12110.011237)
    assert not result.values["density_fits"]
    assert run_plot("insurance", x="bmi", density="normal")[0].values["density_fits"]


def test_shapes_are_named():
    assert "bimodal" in run_plot("faithful", x="eruptions")[0].text["shape"]
    assert "bimodal" in run_plot("penguins", x="flipper_length_mm")[0].text["shape"]
    result, _ = run_plot("insurance", x=["age", "children"], density=True)
    assert "age is roughly symmetric, and flatter than a bell" in collect_text(result)
    assert "children is skewed to the right" in collect_text(result)


def test_boundary_mass_is_not_symmetric():
    days = np.repeat(range(8), [16, 10, 15, 13, 9, 11, 4, 38])
    result, _ = run_plot(None, pd.DataFrame({"days": days}), x="days")
    assert result.text["shape"] == "piled up at one end of the range (7)"


def test_log_scale_mode_is_not_rounded_to_zero():
    bell = np.exp(np.random.default_rng(1).normal(0, 0.01, 200))
    frame = pd.DataFrame({"mass": np.r_[3 * bell, 3000 * bell]})
    result, _ = run_plot(None, frame, x="mass", figure={"x_log": True})
    assert "log scale, the shape is bimodal, with peaks near 3 and " in collect_text(result)


def test_log_histogram_describes_log_shape():
    frame = pd.DataFrame({"mass": np.exp(np.linspace(-3, 3, 40))})
    result, _ = run_plot(None, frame, x="mass", figure={"x_log": True})
    assert "mass is skewed to the right" in collect_text(result)
    assert "log scale, the shape is roughly symmetric" in collect_text(result)


def test_grid_merges_equal_shapes_and_shortens_title():
    frame = pd.DataFrame({"a": np.arange(30.0) ** 6, "b": np.arange(30.0) ** 6})
    result, _ = run_plot(None, frame, {"a": {"label": "a " * 30 + "a"}}, x=["a", "b"])
    assert result.title == "Numerical variables"
    assert "and b are each skewed to the right" in collect_text(result)


def test_diverging_bars_centre_with_unused_level():
    _, chart = run_plot(None, make_survey(), LIKERT, x=["clear", "useful"])
    clear = chart.data.iloc[:5]
    assert clear["percent"].tolist() == pytest.approx([0, 10, 20, 30, 40])
    assert clear["centre"].tolist() == pytest.approx([-20, -15, 0, 25, 60])


def test_ordinal_keeps_unused_levels_and_median_level():
    _, chart = run_plot(None, make_survey(), LIKERT, x="clear")
    assert chart.data["count"].tolist() == [0, 1, 2, 3, 4]
    result, _ = run_plot(None, make_survey(), LIKERT, x="class", y="clear", geom="box")
    assert "the median is “Agree” for “a”" in result.text["interpretation"]


def test_integer_ticks_and_bar_labels_do_not_overlap():
    figure = draw_figure(run_plot("titanic", x="survived", geom="histogram")[1])
    assert [tick.get_text() for tick in figure.axes[0].get_xticklabels()] == ["0", "1"]
    _, chart = run_plot(None, make_survey(), LIKERT, x="class", y="useful", proportions=True)
    assert not find_overlapping_labels(draw_figure(chart))


def test_every_column_is_plotted_by_default():
    result, _ = run_plot("insurance")
    assert list(result.figures) == ["plot", "plot_2"]


def test_dollar_signs_are_not_maths_and_any_name_works():
    frame = pd.DataFrame({"a b": ["$5-$10", "$10-$15"] * 3, "class": range(6)})
    columns = {"class": {"label": "Cost ($) as % of pay ($)"}}
    labels = list_labels(draw_figure(run_plot(None, frame, columns, x="a b", y="class")[1]))
    assert {"$5-$10", "Cost ($) as % of pay ($)"} <= set(labels)


def test_missing_glyph_warning_names_label():
    frame = pd.DataFrame({"g": ["東京 east", "αβγ"]})
    (warning,) = draw_chart(run_plot(None, frame, {"g": {"type": "category"}}, x="g")[1])[1]
    assert '"東京 east"' in warning


def test_integer_groups_are_categories_and_years_are_whole():
    frame = pd.DataFrame({"year": [2019, 2020, 2021] * 4, "g": [1, 2] * 6, "y": range(12)})
    assert len(run_plot(None, frame, x="y", by="g", geom="box")[1].data) == 2
    figure = draw_figure(run_plot(None, frame, x="year", y="y", by="g")[1])
    assert [t.get_text() for t in figure.axes[0].get_xticklabels()] == ["2019", "2020", "2021"]


def test_long_labels_keep_their_order_and_do_not_collide():
    title = "How clear the students found the lectures of the second half of the autumn term " * 2
    figure = draw_figure(
        run_plot(None, make_survey(), LIKERT, x="useful", figure={"title": title})[1]
    )
    assert [label for label in list_labels(figure) if label in SCALE] in (SCALE, SCALE[::-1])
    assert not find_overlapping_labels(figure)


@pytest.mark.parametrize("levels", [np.arange(1, 6) * 1e100, [c * 120 for c in "abc"]])
def test_bar_chart_draws_very_long_labels(levels):
    frame = pd.DataFrame({"x": np.repeat(levels, 3)})
    config = {"x": {"type": "category" if isinstance(levels, list) else "number"}}
    figure = draw_figure(run_plot(None, frame, config, x="x", geom="bar")[1])
    assert figure.axes[0].get_position().width > 0.3


def test_missing_categories_are_removed_and_counted():
    result, chart = run_plot("titanic", x="embarked")
    assert chart.data["count"].sum() == 885
    assert "Of the 887 passengers, 2 have" in result.notes[0]


def test_infinite_value_is_rejected():
    dataset = {"values": {"x": [0, 1, 2, 3], "y": [1, 2, 3, 5]}, "derive": {"z": "log(x)"}}
    with pytest.raises(UserError, match="log"):
        run_plot(dataset, x="z", y="y")


def test_jittered_svg_is_deterministic():
    _, chart = run_plot("duke_forest", x="cooling", y="price")
    assert chart.find_part("geom_jitter")
    assert draw_chart(chart) == draw_chart(chart)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"x": "region", "geom": "histogram"}, "does not suit these data"),
        ({"x": "age", "y": "bmi", "binwidths": 2}, "`binwidths` is for `geom: histogram`"),
        ({"x": "age", "y": "age"}, "named twice"),
        ({"x": "children", "density": "gamma"}, "for positive values"),
        ({"x": "children", "geom": "density"}, "too few different values"),
        ({"x": "charges", "binwidths": 0.1}, "more than 2,000"),
    ],
)
def test_invalid_options_raise_user_error(options, message):
    with pytest.raises(UserError, match=message):
        run_plot("insurance", **options)


EDGE_CASES = {
    "one row": {"x": [1], "y": [2], "g": ["a"]},
    "constant": {"x": [3] * 30, "y": [0] * 30, "g": ["a", "b"] * 15},
    "gaps": {"x": [1, None, 2, 7], "y": [None, 1, 5, 2], "g": ["a", "b", None, "b"]},
    "huge": {"x": np.arange(30) * 1e100, "y": 1e15 + np.arange(30), "g": ["a", "b"] * 15},
}
STEPS = [
    {"kind": "plot", **options}
    for options in (
        {},
        {"x": "x", "y": "y", "by": "g", "line": True},
        {"x": "y", "density": "gamma", "zoom": 0.5},
        {"x": "x", "by": "g", "bins": 10, "mark": "mean"},
        {"x": "g", "y": "y"},
        {"x": "x", "geom": "bar", "by": "g"},
    )
] + [{"kind": "summary", "by": "g"}, {"kind": "correlation"}]
STEPS.append({"kind": "correlation", "x": "x", "y": "y", "by": "g"})


@pytest.mark.parametrize(("table", "step"), list(itertools.product(EDGE_CASES, STEPS)))
def test_edge_case_data_gives_interpretation_or_error(table, step):
    dataset = {"file": "data.csv", "columns": {"g": {"type": "category"}}}
    with warnings.catch_warnings():
        warnings.simplefilter("error", RuntimeWarning)
        try:
            results = run_spec(
                {"dataset": dataset, "steps": {"s": step}}, pd.DataFrame(EDGE_CASES[table])
            )
        except UnsupportedDataError as error:
            assert error.message.endswith(".")
        else:
            assert results["s"].text["interpretation"].endswith(".")
