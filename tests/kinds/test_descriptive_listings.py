"""Runs the listings of `plot`, `correlation` and `summary`, with and without figure options."""

import functools
import re

import numpy as np
import pandas as pd
import pytest
from harness import run_spec
from listing_runner import LANGUAGES, check_listings

SCALE = ["never", "rarely", "sometimes", "often", "always"]
MASS = "Body mass"


def make_frame():
    rng, n = np.random.default_rng(7), 60
    length = rng.normal(40, 5, n).round(3)
    frame = pd.DataFrame(
        {
            "length": length,
            MASS: (np.exp(length / 20 + rng.normal(0, 0.3, n)) * 100).round(2),
            "value": rng.integers(0, 5, n),
            "age": [20, 60, *rng.integers(21, 60, n - 2)],
            "class": rng.choice(["b", "a", "c"], n),
            "sex": rng.choice(["f", "m"], n),
            "site": [f"s{min(index // 7, 6)}" for index in range(n - 2)] + ["s7"] * 2,
            "town": [f"t{index % 45:02}" for index in range(n)],
            "reads": rng.choice(["never", "sometimes", "often", "always"], n),
            "writes": rng.choice(SCALE, n),
            "draws": rng.integers(1, 6, n),
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 30, n) * 17, "D"),
            "time": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 900, n), "min"),
        }
    )
    frame.loc[[3, 40], MASS] = None
    frame.loc[[5], "sex"] = None
    return frame


FRAME = make_frame()
COLUMNS = {
    **{name: {"type": "ordinal", "levels": SCALE} for name in ("reads", "writes")},
    "draws": {"type": "ordinal", "levels": dict(zip("12345", SCALE, strict=True))},
    **{name: {"type": "category"} for name in ("site", "town")},
}
PAIR = {"x": "length", "y": MASS}
POINTS, BINS, BOXES = {"x": "x", "y": "y"}, {"xmin": "left", "ymax": "count"}, {"middle": "median"}
DENSITIES, SEGMENTS = {"xmin": "left", "ymax": "density"}, {"x": "centre"}
# The options, and the column of the handout's chart that each of the listing's aesthetics includes.
PLOTS = {
    "histogram": ({"x": MASS, "mark": ["mean", "quartiles"], "zoom": 0.9}, BINS),
    "histogram_maximum_on_edge": ({"x": "age", "binwidths": 10}, BINS),
    "histogram_widths": ({"x": "length", "binwidths": [1, 5]}, BINS),
    "histogram_widths_on_edge": ({"x": "age", "binwidths": [5, 10]}, BINS),
    "histogram_groups": ({"x": MASS, "by": "sex", "mark": ["median", "quartiles"]}, BINS),
    "histogram_kernel": ({"x": "length", "density": "kernel", "where": "age > 25"}, DENSITIES),
    "histogram_gamma": ({"x": MASS, "density": "gamma"}, DENSITIES),
    "histogram_lognormal": ({"x": MASS, "by": "class", "density": "lognormal"}, DENSITIES),
    "histogram_log": ({"x": MASS, "figure": {"x_log": True}}, {"ymax": "count"}),
    "histogram_log_counts": ({"x": MASS, "bins": 30, "figure": {"y_log": True}}, {}),
    "histogram_facet": ({"x": "age", "mark": "mean", "figure": {"facet": "class"}}, BINS),
    "histogram_grid": ({"x": ["length", MASS, "value"], "density": "normal"}, {}),
    "all_columns": ({}, {}),
    "density_groups": ({"x": "length", "by": "sex", "geom": "density"}, {}),
    "density_grid": ({"x": ["length", MASS], "geom": "density"}, {}),
    "box": ({"x": MASS, "geom": "box", "figure": {"x_limits": [0, 900], "x_lines": 500}}, BOXES),
    "box_panels": ({"x": "value", "y": MASS, "by": "sex", "geom": "box"}, BOXES),
    "box_ordinal": ({"x": "class", "y": "reads", "geom": "box", "figure": {"facet": "sex"}}, BOXES),
    "box_grid": ({"x": ["length", MASS], "geom": "box"}, BOXES),
    "scatter": (PAIR | {"by": "class", "line": True}, POINTS),
    "scatter_panels": (PAIR | {"by": "site"}, POINTS),
    "line_means": ({"x": "day", "y": "length", "by": "sex"}, {"y": "y"}),
    "line_months": ({"x": "day", "by": "sex", "figure": {"facet": "class"}}, {"y": "y"}),
    "line_hours": ({"x": "time"}, {"y": "y"}),
    "bar_percent": ({"x": "sex", "proportions": True}, {"y": "percent"}),
    "bar_clusters": ({"x": "class", "y": "sex", "by": "value"}, {}),
    "bar_shares": (
        {"x": "class", "y": "sex", "proportions": True, "figure": {"facet": "value"}},
        {"y": "percent"},
    ),
    "bar_means": ({"x": MASS, "y": "class", "by": "sex", "geom": "bar"}, {"y": "mean"}),
    "bar_many_levels": ({"x": "town"}, {"y": "count"}),
    "bar_grid": ({"x": ["town", "sex"], "proportions": True}, {"y": "percent"}),
    "diverging_groups": ({"x": "reads", "by": "sex", "figure": {"facet": "class"}}, SEGMENTS),
    "diverging_items": ({"x": ["reads", "writes", "draws"]}, SEGMENTS),
}
CORRELATIONS = {
    "pearson": PAIR | {"level": 0.9, "alternative": "greater"},
    "pearson_small_groups": PAIR | {"by": "site"},
    "pearson_cutoff": PAIR | {"by": "40"},
    "binary_cutoff": {"x": "length", "y": "sex", "by": "40"},
    "spearman_ordinal": {"x": "reads", "y": "writes", "by": "sex", "alternative": "less"},
    "spearman_exact": PAIR | {"method": "spearman", "where": "site == 's1'"},
    "spearman_exact_ties": {"x": "value", "y": "reads", "where": "site == 's2'"},
    "spearman_mixed": {"x": "value", "y": "reads", "by": "site"},
    "kendall_ties": {"x": "value", "y": "age", "method": "kendall"},
    "kendall_mixed": PAIR | {"method": "kendall", "by": "class"},
    "matrix": {"columns": ["length", MASS, "reads", "sex"], "method": "pearson"},
    "matrix_ranks": {"columns": ["age", MASS, "writes"]},
}
SUMMARIES = {
    "one_number": {"columns": MASS, "where": "age > 25"},
    "several": {"columns": ["length", MASS, "class", "writes"]},
    "one_by_code": {"columns": [MASS, "sex"], "by": "value"},
    "several_by_group": {"columns": ["length", MASS, "class", "writes"], "by": "sex"},
    "statistics": {"columns": ["age", MASS], "by": "sex", "statistics": ["missing", "iqr"]},
}


@functools.cache
def run_case(kind, name):
    cases = {"correlation": CORRELATIONS, "summary": SUMMARIES}
    options = PLOTS[name][0] if kind == "plot" else cases[kind][name]
    return run_step(kind=kind, **options)


def run_step(**step):
    dataset = {"file": "data.csv", "columns": COLUMNS, "share": True}
    return run_spec({"dataset": dataset, "steps": {"s": step}}, FRAME)


def get_coordinates(results, figure, columns):
    data = results.findings["s"].figures[figure].data
    return {figure: {aesthetic: data[column] for aesthetic, column in columns.items()}}


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("name", PLOTS)
def test_plot_listing(name, language):
    results, columns = run_case("plot", name), PLOTS[name][1]
    coordinates = get_coordinates(results, "plot", columns)
    check_listings(results["s"], results.datasets, language, coordinates=coordinates)
    assert results["s"].listing == results["s"].figures["plot"].listing


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("name", CORRELATIONS)
def test_correlation_listings(name, language):
    results = run_case("correlation", name)
    step = results["s"]
    is_pearson = "formula" in step.equations
    hidden = {"test": ["n"] if is_pearson else ["statistic", "covariance"]}
    hidden["groups"] = ["statistic", "df"]
    if "matrix" in step.values:
        values, coordinates = ["strongest.estimate"], None
    else:
        values, is_scatter = ["r", "p_value"], step.figures["scatter"].alt.startswith("Scatter")
        coordinates = get_coordinates(results, "scatter", POINTS if is_scatter else BOXES)
    check_listings(
        step, results.datasets, language, values=values, hidden=hidden, coordinates=coordinates
    )


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("name", SUMMARIES)
def test_summary_listings(name, language):
    results = run_case("summary", name)
    table = results["s"].tables["numbers"]
    printed = [heading.lower() for heading in table.headings]
    hidden = {"numbers": [column for column in table.rows[0] if column not in printed]}
    check_listings(results["s"], results.datasets, language, hidden=hidden)


@pytest.mark.parametrize("language", LANGUAGES)
def test_figure_options_reach_listing(language):
    figure = {"facet": "class", "y_log": True, "x_lines": [35, 45], "x_limits": [30, 50]}
    results = run_step(kind="plot", **PAIR, figure=figure | {"x_label": "a + b) # c"})
    masses = np.log10(FRAME[MASS].dropna())
    coordinates = {"plot": {"y": masses, "xintercept": [35, 45]}}
    check_listings(results["s"], results.datasets, language, coordinates=coordinates)
    body = results["s"].listing["r" if language == "r" else "python"].body
    assert "coord_cartesian(xlim" in body
    assert re.search(r"facet_wrap\(.class_", body)
    assert body.count("labs(") == 1
    assert '"a + b) # c"' in body


@pytest.mark.parametrize("language", LANGUAGES)
def test_dense_scatter_listing_counts_cells(language):
    x = np.arange(10_001.0)
    spec = {"dataset": {"file": "data.csv"}, "steps": {"s": {"kind": "plot", "x": "x", "y": "y"}}}
    results = run_spec(spec, pd.DataFrame({"x": x, "y": x % 7}))
    (layer,) = check_listings(results["s"], results.datasets, language)["step"].layers
    assert layer["count"].sum() == 10_001
