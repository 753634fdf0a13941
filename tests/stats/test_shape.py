import numpy as np
import pytest
from scipy import stats

from lecturekit.stats.descriptive.shape import estimate_density, measure_association, measure_shape


def test_density_matches_scipy_with_silverman_bandwidth():
    values = np.random.default_rng(1).gamma(3, size=500)
    sd = values.std(ddof=1)
    bandwidth = 0.9 * min(sd, stats.iqr(values) / 1.34) * 500**-0.2
    curve = estimate_density(values)
    expected = stats.gaussian_kde(values, bandwidth / sd)(curve["x"])
    np.testing.assert_allclose(curve["density"], expected, atol=1e-4)


@pytest.mark.parametrize("n", [12, 25, 60, 400, 5000])
def test_false_positive_rates_are_low(n):
    rng, count = np.random.default_rng(n), 60 if n < 1000 else 15
    shapes = [measure_shape(rng.normal(size=max(n, 20))) for _ in range(count)]
    assert sum(shape.form not in ("bell", "flat") for shape in shapes) <= count / 8
    x, noise = rng.normal(size=(2, count, n))
    lines = list(map(measure_association, x, x + noise, strict=True))
    assert sum(line.is_r_misleading or bool(line.spread_ratio) for line in lines) <= count / 15


@pytest.mark.parametrize(
    ("draw", "form"),
    [
        (lambda rng, z: z, "bell"),
        (lambda rng, z: rng.random(len(z)), "flat"),
        (lambda rng, z: np.exp(z), "skewed"),
        (lambda rng, z: rng.laplace(size=len(z)), "heavy_tailed"),
        (lambda rng, z: np.r_[z, -9, 12], "outliers"),
        (lambda rng, z: rng.binomial(8, 0.5, len(z)), "discrete"),
        (lambda rng, z: np.where(rng.random(len(z)) < 0.1, 0.5, z), "heaped"),
        (
            lambda rng, z: np.where(
                rng.random(len(z)) < 0.4, 5 * (2 * z).round(), (10 * z).round()
            ),
            "heaped",
        ),
        (lambda rng, z: z + 4 * (rng.random(len(z)) < 0.5), "multimodal"),
    ],
)
@pytest.mark.parametrize("scale", [1e-100, 1, 1e100])
def test_shape_form_matches_distribution(draw, form, scale):
    rng = np.random.default_rng(1)
    assert measure_shape(scale * draw(rng, rng.normal(size=2000))).form == form


@pytest.mark.parametrize(
    ("centres", "sizes"),
    [((0, 7, 14), (50, 50, 50)), ((0, 500), (4900, 100)), ((-40, 0), (12, 200))],
)
def test_modes_include_small_and_distant_ones(centres, sizes):
    values = np.repeat(centres, sizes) + np.random.default_rng(0).normal(size=sum(sizes))
    assert measure_shape(values).modes == pytest.approx(centres, abs=1)


def test_shape_ignores_rounding_error_in_resampled_means():
    means = np.random.default_rng(0).choice([0.1, 0.2, 0.3], (5000, 4)).mean(axis=1)
    assert measure_shape(means).distinct_count == 9


@pytest.mark.parametrize(
    ("trend", "form"),
    [
        (lambda x: 3 * x, None),
        (lambda x: np.exp(3 * x), "rising"),
        (lambda x: -2.0 * (x > 0.5), "falling"),
        (lambda x: 8 * (x - 0.5) ** 2, "valley"),
        (lambda x: -4 * abs(x - 0.5), "peak"),
        (lambda x: np.sin(40 * x), "wave"),
    ],
)
@pytest.mark.parametrize("n", [200, 20_000])
def test_curve_form_matches_trend(trend, form, n):
    rng = np.random.default_rng(1)
    x = rng.random(n)
    assert measure_association(x, trend(x) + rng.normal(0, 0.3, n)).curve == form


def test_association_separates_anscombe_patterns():
    x = np.arange(4.0, 15)
    assert measure_association(x, -((x - 11) ** 2)).curved
    displaced = measure_association(x, x + 12 * (x == 13))
    assert (displaced.influential_count, displaced.inlier_r) == (1, pytest.approx(1))
    leveraged = measure_association([8] * 10 + [19], x)
    assert (leveraged.influential_count, leveraged.inlier_r) == (1, None)


def test_association_detects_clusters_and_unequal_spread():
    rng = np.random.default_rng(1)
    x, y = rng.normal(size=(2, 300))
    offsets = 9 * (np.arange(300) % 2)
    within_r = measure_association(x + offsets, y + offsets).within_cluster_r
    assert within_r == pytest.approx(stats.pearsonr(x, y).statistic, abs=0.02)
    x = rng.uniform(0, 1, 300)
    # The thirds of x have means 1/6 and 5/6.
    assert measure_association(x, x * y).spread_ratio == pytest.approx(5, rel=0.3)


def test_shape_of_rounded_normal_has_one_mode():
    values = np.random.default_rng(3).normal(50, 4, 200_000).round()
    assert len(measure_shape(values).modes) == 1


def test_shape_detects_skewness_modes_and_curvature():
    rng = np.random.default_rng(2)
    values = rng.exponential(size=200)
    assert measure_shape(values).skewness == pytest.approx(stats.skew(values))
    assert measure_shape(values).skewed
    mixture = np.r_[rng.normal(0, 1, 200), rng.normal(8, 1, 100)]
    assert measure_shape(mixture).modes == pytest.approx((0, 8), abs=0.6)
    x = np.linspace(-1, 1, 50)
    assert measure_association(x, x**2).curved
    assert measure_association(x, x**2).r == pytest.approx(0, abs=1e-12)


def test_shape_preserves_skewness_around_large_mean():
    values = np.repeat([0.0, 1, 2, 8], [20, 10, 5, 5])
    assert measure_shape(values + 1e14).skewness == pytest.approx(stats.skew(values), rel=0.01)
