import numpy as np
import pandas as pd
import pytest
from drawing import draw_figure, find_overlapping_labels, list_labels
from harness import R, collect_text, run_spec

from lecturekit.errors import UnsupportedDataError, UserError
from lecturekit.stats.hypothesis_tests.correlation import CORRELATION_TESTS


def run_correlation(dataset, frame=None, **options):
    spec = {"dataset": dataset, "steps": {"s": {"kind": "correlation", **options}}}
    return run_spec(spec, frame)["s"]


def correlate_vectors(x, y, **options):
    return run_correlation({"values": {"x": list(x), "y": list(y)}}, x="x", y="y", **options)


GEYSER = {"x": "eruptions", "y": "waiting"}
PARTS = {"all": {}, "short": {"where": "eruptions < 3"}, "long": {"where": "eruptions >= 3"}}
REFERENCE = {
    f"faithful_{method}_{part}": {**GEYSER, "method": method, **where}
    for method in ("pearson", "spearman")
    for part, where in PARTS.items()
} | {
    "diamonds_pearson": {"x": "carat", "y": "price"},
    "midwest_pearson": {"x": "percollege", "y": "percpovertyknown"},
}


@pytest.mark.parametrize("name", REFERENCE)
def test_agrees_with_r(name):
    values = run_correlation(name.split("_")[0], **REFERENCE[name]).values
    for key, expected in R[name]["values"].items():
        assert values[key] == pytest.approx(expected, rel=R[name]["rtol"], abs=1e-300), key


def test_rank_methods_are_exact_for_few_pairs():
    # Of the 120 orders of five ranks, 5 are within one exchange of neighbours of a perfect match.
    for method, estimate in (("kendall", 0.8), ("spearman", 0.9)):
        values = correlate_vectors(range(5), [0, 1, 3, 2, 4], method=method).values
        assert (values["estimate"], values["p_value"]) == pytest.approx((estimate, 10 / 120))
    one_sided = correlate_vectors(range(5), range(5), method="spearman", alternative="greater")
    assert one_sided.values["p_value"] == pytest.approx(1 / 120)


def test_penguin_bills_reverse_within_species():
    options = {"x": "bill_length_mm", "y": "bill_depth_mm"}
    result = run_correlation("penguins", by="species", **options)
    assert result.values["reverses_within_groups"]
    assert "Simpson’s paradox" in result.text["within_groups"]
    assert not run_correlation("penguins", by="year", **options).values["reverses_within_groups"]


def test_cutoff_splits_x():
    result = run_correlation("faithful", by="3", **GEYSER)
    expected = [R[f"faithful_pearson_{p}"]["values"]["estimate"] for p in ("short", "long", "all")]
    assert [row["estimate"] for row in result.tables["groups"].rows] == pytest.approx(expected)
    assert result.values["weakens_within_groups"]
    assert not result.values["reverses_within_groups"]


def test_matrix_excludes_unordered_categories():
    result = run_correlation("insurance")
    assert list(result.values["matrix"]) == ["age", "bmi", "children", "charges"]
    assert "That leaves out region" in collect_text(result)
    with pytest.raises(UserError, match="in no order"):
        run_correlation("insurance", columns=["age", "region"])


def test_heat_map_names_level_of_binary_column():
    columns = ["age", "bmi", "children", "smoker", "sex", "charges"]
    step = {"kind": "correlation", "columns": columns}
    results = run_spec({"dataset": "insurance", "steps": {"s": step}})
    result = results["s"]
    # The square root of R² for charges on smoker.
    r_squared = R["insurance_smoker"]["values"]["r2"]
    assert result.values["matrix"]["smoker"]["charges"] == pytest.approx(r_squared**0.5)
    figure = draw_figure(results.findings["s"].figures["heat_map"])
    assert {"Smoking status: smoker", "0.79"} <= set(list_labels(figure))
    assert not find_overlapping_labels(figure)


def test_ordinal_defaults_to_spearman():
    dataset = {
        "values": {"x": ["b", "a", "c", "c", "a"], "y": [1, 4, 0, 2, 9]},
        "columns": {"x": {"type": "ordinal", "levels": ["c", "b", "a"]}},
    }
    result = run_correlation(dataset, x="x", y="y")
    assert "Spearman" in result.text["method"]
    assert result.values["positive"]
    assert "equal spacing" in collect_text(run_correlation(dataset, x="x", y="y", method="pearson"))


def test_wording_of_curved_perfect_and_tiny_samples():
    x = np.linspace(-1, 1, 21).tolist()
    curve = correlate_vectors(x, [v * v for v in x])
    assert "follow a curve" in collect_text(curve)
    assert "do not reject" in collect_text(curve)
    line = correlate_vectors(x, [-2 * v for v in x])
    assert "r = −1, a perfect negative" in collect_text(line)
    assert line.values["statistic"] is None
    assert correlate_vectors([1, 2, 3], [1, 3, 2]).values["conf_low"] is None


def test_unsupported_data_raises():
    with pytest.raises(UnsupportedDataError, match="no variation in y"):
        correlate_vectors([1, 2, 3], [5, 5, 5])
    with pytest.raises(UnsupportedDataError, match="at least 3 pairs"):
        correlate_vectors([1, 2], [5, 6])
    repeated = {"values": {"id": [1, 1, 2, 2], "x": [1, 2, 3, 4], "y": [2, 1, 4, 3]}, "id": "id"}
    with pytest.raises(UnsupportedDataError, match="independent"):
        run_correlation(repeated, x="x", y="y")


@pytest.mark.parametrize("method", CORRELATION_TESTS)
def test_result_is_invariant_to_order_and_units(method):
    x, y = np.random.default_rng(4).normal(size=(2, 30)).round(3)
    one = correlate_vectors(x.tolist(), y.tolist(), method=method).values
    other = correlate_vectors(
        (1e9 + 1e3 * x[::-1]).tolist(), y[::-1].tolist(), method=method
    ).values
    for key in ("estimate", "p_value", "conf_low"):
        assert one[key] == pytest.approx(other[key])


@pytest.mark.parametrize(
    ("method", "truth"),
    [
        ("pearson", 0.5),
        ("spearman", 6 / np.pi * np.arcsin(0.25)),
        ("kendall", 2 / np.pi * np.arcsin(0.5)),
    ],
)
def test_intervals_cover_and_tests_hold_their_level(method, truth):
    rng, covered, rejected = np.random.default_rng(5), 0, 0
    for _ in range(200):
        x, noise = rng.normal(size=(2, 30))
        related = pd.DataFrame({"x": x, "y": 0.5 * x + 0.75**0.5 * noise})
        actual = CORRELATION_TESTS[method](related, 0.95, "two-sided")
        covered += actual["conf_low"] < truth < actual["conf_high"]
        rejected += (
            CORRELATION_TESTS[method](related.assign(y=noise), 0.95, "two-sided")["p_value"] < 0.05
        )
    assert 181 <= covered <= 198
    assert 2 <= rejected <= 19
