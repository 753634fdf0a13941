import numpy as np
import pytest

from lecturekit.errors import UnsupportedDataError
from lecturekit.stats.descriptive.bins import choose_bins, count_bins, count_edge_decimals


def compute_edges(values, width=None):
    first, width, count = choose_bins(values, width)
    return np.round(first + width * np.arange(count + 1), count_edge_decimals(width))


@pytest.mark.parametrize("seed", range(20))
def test_bins_cover_all_values_at_any_scale(seed):
    rng = np.random.default_rng(seed)
    for _ in range(10):
        scale = 10.0 ** rng.integers(-9, 12)
        values = rng.standard_t(2, rng.integers(1, 300)).round(rng.integers(0, 4))
        values = (values + rng.choice([0, 1000])) * scale
        edges = compute_edges(values)
        assert count_bins(values, edges)["count"].sum() == len(values)
        assert len(edges) < 130


def test_bins_include_their_left_edge():
    values = np.arange(1, 31) / 10
    bins = count_bins(values, compute_edges(values, 0.1))
    assert list(bins["left"]) == list(values)
    assert set(bins["count"]) == {1}


@pytest.mark.parametrize("step", [1, 1 / 37, 0.02])
def test_bins_have_equal_counts_on_uniform_grid(step):
    values = np.repeat(np.arange(90), 50) * step
    assert count_bins(values, compute_edges(values))["count"][1:-1].nunique() == 1


def test_bins_have_unit_width_for_small_integers():
    assert choose_bins([0, 0, 1, 1, 2, 3, 5] * 30) == (-0.5, 1, 6)


def test_bins_reject_excessive_count():
    with pytest.raises(UnsupportedDataError, match="more than 2,000"):
        choose_bins([0, 1e6], 0.1)
