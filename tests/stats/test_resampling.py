import itertools

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

from lecturekit.stats.models.fit import fit_model
from lecturekit.stats.models.glm_families import FAMILIES
from lecturekit.stats.models.separation import is_separated
from lecturekit.stats.resampling import coverage, intervals, linear, permutation, schemes
from lecturekit.stats.resampling.bootstrap import (
    compute_skewness,
    run_bootstrap,
    run_jackknife,
)
from lecturekit.stats.resampling.glm import Glm
from lecturekit.stats.resampling.linear import LeastSquares
from lecturekit.stats.resampling.statistics import Correlation, Difference, Summary

REFERENCE_STATISTICS = {
    "mean": np.mean,
    "median": np.median,
    "sd": lambda v: np.std(v, ddof=1),
    "variance": lambda v: np.var(v, ddof=1),
    "maximum": np.max,
    "minimum": np.min,
}


def make_rng(seed=0):
    return np.random.default_rng(seed)


def draw_indices(n, reps):
    rng = make_rng(1)
    return [rng.integers(n, size=n) for _ in range(reps)]


def build_design(n, p, seed=0):
    return np.column_stack([np.ones(n), make_rng(seed).normal(size=(n, p - 1))])


def compute_p_value(shuffle, reps=199, alternative="two-sided", seed=1):
    extreme = permutation.is_extreme(
        shuffle.simulate_null(reps, make_rng(seed)), shuffle.observed, alternative
    )
    return permutation.compute_p_value(extreme.sum(), reps)


@pytest.mark.parametrize("n", [30, 31, 5000])
@pytest.mark.parametrize("name", REFERENCE_STATISTICS)
def test_bootstrap_matches_unbatched_loop(name, n):
    values, other = make_rng().exponential(size=n).round(1), np.arange(n) % 2 == 0
    statistic, indices = REFERENCE_STATISTICS[name], draw_indices(n, 20)
    actual = run_bootstrap(Summary(name, values), 20, make_rng(1))[:, 0]
    np.testing.assert_allclose(actual, [statistic(values[i]) for i in indices])
    actual = run_bootstrap(Difference(name, values, other), 20, make_rng(1))[:, 0]
    expected = [statistic(values[i][other[i]]) - statistic(values[i][~other[i]]) for i in indices]
    np.testing.assert_allclose(actual, expected, atol=1e-12)


def test_correlation_is_nan_for_resample_with_constant_column():
    x, y = np.array([1.0, 1, 1, 1, 2]), np.array([3.0, 1, 4, 2, 5])
    actual = run_bootstrap(Correlation(x + 1e9, y), 100, make_rng(1))[:, 0]
    expected = [
        np.corrcoef(x[i], y[i])[0, 1] if np.ptp(x[i]) else np.nan for i in draw_indices(5, 100)
    ]
    assert np.isnan(expected).sum() > 20
    np.testing.assert_allclose(actual, expected, atol=1e-6)


@pytest.mark.parametrize("precomputed", [True, False])
def test_least_squares_is_accurate_on_cubic_in_years(precomputed, monkeypatch):
    if not precomputed:
        monkeypatch.setattr(linear, "_MAX_PRODUCTS", 0)
    year = np.arange(1980.0, 2020)
    X, y = np.vander(year, 4, increasing=True), (year - 2000) ** 3 + make_rng().normal(0, 50, 40)
    expected = [fit_model(X[i], y[i]).estimates for i in draw_indices(40, 20)]
    np.testing.assert_allclose(
        run_bootstrap(LeastSquares(X, y), 20, make_rng(1)), expected, rtol=1e-6
    )


@pytest.mark.parametrize(("rare", "inestimable"), [(2, [3]), (0, [0, 2, 3])])
def test_least_squares_is_nan_only_for_coefficients_of_absent_level(rare, inestimable):
    level = np.array([rare, *[value for value in range(3) if value != rare] * 20])
    X = np.column_stack([build_design(41, 2), level == 1, level == 2])
    y = make_rng(2).normal(size=41)
    actual = run_bootstrap(LeastSquares(X, y), 40, make_rng(1))
    for row, indices in zip(actual, draw_indices(41, 40), strict=True):
        expected = np.linalg.lstsq(X[indices], y[indices])[0]
        expected[[] if 0 in indices else inestimable] = np.nan
        np.testing.assert_allclose(row, expected)
    assert 5 < np.isnan(actual[:, 3]).sum() < 25


def make_glm(X, y, family, link, offset=None):
    return Glm(X, y, family, link, X @ fit_model(X, y, family, link, offset).estimates, offset)


@pytest.mark.parametrize(
    ("family", "link"),
    [
        (family, link)
        for family in FAMILIES
        for link in FAMILIES[family].links
        if (family, link) != ("gaussian", "identity")
    ],
)
def test_glm_matches_maximum_likelihood_fit(family, link):
    X, rng = build_design(150, 3), make_rng(3)
    mean = np.exp(2 + 0.15 * X[:, 1])
    y = {
        "gaussian": rng.normal(mean) * 1e6,
        "binomial": rng.binomial(1, stats.norm.cdf(X[:, 1])),
        "poisson": rng.poisson(mean),
        "gamma": rng.gamma(5, mean) * 1e-6,
    }[family].astype(float)
    offset = rng.uniform(0, 0.2, 150) if link in ("log", "logit") else np.zeros(150)
    expected = [
        fit_model(X[i], y[i], family, link, offset[i]).estimates for i in draw_indices(150, 8)
    ]
    actual = run_bootstrap(make_glm(X, y, family, link, offset), 8, make_rng(1))
    np.testing.assert_allclose(actual, expected, rtol=1e-6)


@pytest.mark.parametrize("link", ["logit", "probit"])
def test_glm_is_nan_exactly_for_separated_resamples(link):
    X = np.column_stack([build_design(24, 2), np.arange(24) < 6])
    y = (X[:, 1] + make_rng(5).normal(size=24) > 0).astype(float)
    y[:6] = [0, 1, 0, 1, 1, 0]
    actual = run_bootstrap(make_glm(X, y, "binomial", link), 120, make_rng(1))
    separated = [is_separated(X[i], y[i], "binomial") for i in draw_indices(24, 120)]
    assert 10 < sum(separated) < 100
    assert list(np.isnan(actual).all(axis=1)) == separated


def test_bca_matches_scipy_on_same_resamples():
    values = make_rng().exponential(size=40)
    expected = stats.bootstrap((values,), np.mean, n_resamples=500, rng=make_rng(1))
    jackknife_estimates = run_jackknife(Summary("mean", values), 0)[:, 0]
    actual = intervals.compute_bca_interval(
        values.mean(), expected.bootstrap_distribution, 0.95, jackknife_estimates
    )
    np.testing.assert_allclose(actual, expected.confidence_interval)


def test_grouped_jackknife_preserves_acceleration():
    values = make_rng().lognormal(size=6000)
    grouped = run_jackknife(Summary("mean", values), 0)[:, 0]
    acceleration = -compute_skewness(grouped) / (6 * len(grouped) ** 0.5)
    assert acceleration == pytest.approx(stats.skew(values) / (6 * 6000**0.5), abs=0.003)


def test_cluster_bootstrap_restores_coverage():
    ids, rng, covered = np.repeat(np.arange(50), 4), make_rng(), np.zeros(2)
    for _ in range(200):
        mean = Summary("mean", rng.normal(size=50)[ids] + rng.normal(0, 0.3, 200))
        for index, clusters in enumerate([ids, None]):
            low, high = intervals.compute_percentile_interval(
                0, run_bootstrap(mean, 200, rng, clusters), 0.95
            )
            covered[index] += low < 0 < high
    assert 0.89 < covered[0] / 200 < 0.98
    assert covered[1] / 200 < 0.8


@pytest.mark.parametrize("alternative", ["two-sided", "greater", "less"])
def test_permutation_counts_ties_as_in_exact_arithmetic(alternative):
    tenths, other = np.array([1, 2, 3, 1, 2, 3, 3, 2]), np.arange(8) >= 4

    def compute_statistic(members):
        difference = 2 * tenths[list(members)].sum() - tenths.sum()
        return {"two-sided": abs(difference), "greater": difference, "less": -difference}[
            alternative
        ]

    exact = np.mean(
        [
            compute_statistic(m) >= compute_statistic(range(4, 8))
            for m in itertools.combinations(range(8), 4)
        ]
    )
    shuffle = permutation.make_difference_permutation("mean", 1e5 + tenths / 10, other)
    assert compute_p_value(shuffle, 20_000, alternative) == pytest.approx(exact, abs=0.012)


def test_coefficient_permutations_have_nominal_type_one_error():
    rng, rejected = make_rng(), np.zeros(2)
    for seed in range(400):
        X = build_design(60, 3, seed + 10)
        X[:, 2] += 2 * X[:, 1]
        y = 3 * X[:, 1] + rng.exponential(size=60)
        rejected[0] += (
            compute_p_value(permutation.make_freedman_lane_permutation(X, y, 2), 99, seed=seed)
            <= 0.1
        )
        y = rng.binomial(1, stats.logistic.cdf(X[:, 1])).astype(float)
        reduced = Glm(X[:, :2], y, "binomial", "logit", X[:, 1])
        working = reduced.compute_weights_and_scores(reduced.observed, X[:, :2])
        rejected[1] += (
            compute_p_value(
                permutation.make_regressor_residual_permutation(X, 2, *working), 99, seed=seed
            )
            <= 0.1
        )
    np.testing.assert_allclose(rejected / 400, 0.1, atol=0.04)


def test_freedman_lane_statistic_is_ols_t_statistic():
    X, y = build_design(30, 4), make_rng(1).normal(size=30)
    actual = [permutation.make_freedman_lane_permutation(X, y, j).observed for j in (1, 2, 3)]
    np.testing.assert_allclose(actual, sm.OLS(y, X).fit().tvalues[1:])


@pytest.mark.parametrize("scheme", ["simple", "replacement", "systematic", "stratified", "cluster"])
def test_unbiased_schemes_have_equal_inclusion_probabilities(scheme):
    key = np.repeat([0, 1, 2], [2, 4, 7])
    samples = getattr(schemes, f"draw_{scheme}_samples")(key, 4, 3000, make_rng())
    counts = np.bincount(np.concatenate(list(samples)))
    np.testing.assert_allclose(counts, counts.mean(), rtol=0.1)


def test_coverage_intervals_match_scipy():
    sample = np.array([1.0, 0, 0, 1, 1, 1, 0, 1])
    wilson = stats.binomtest(5, 8).proportion_ci(method="wilson")
    np.testing.assert_allclose(coverage.compute_wilson_limits(sample, 0.95), wilson)
    t = stats.ttest_1samp(sample, 0).confidence_interval(0.9)
    np.testing.assert_allclose(coverage.compute_t_limits(sample, 0.9), t)
