"""Accuracy on hard problems, and error rates in simulation."""

import pickle
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats
from statsmodels.datasets import longley

from lecturekit.stats.models import diagnostics, standard_errors
from lecturekit.stats.models.fit import AliasedColumnError, SeparationError, fit_model
from lecturekit.stats.models.goodness_of_fit import summarise_residuals
from lecturekit.stats.models.validation import (
    assign_split_positions,
    compute_classification_metrics,
)


def solve_exactly(X, y):
    """Solve the normal equations in rational arithmetic, which has no rounding."""
    augmented = np.array([[Fraction(v) for v in row] for row in np.column_stack([X, y])])
    system = augmented[:, :-1].T @ augmented
    for j in range(len(system)):
        system[j] /= system[j, j]
        for i in range(len(system)):
            if i != j:
                system[i] -= system[i, j] * system[j]
    return system[:, -1].astype(float)


def build_polynomial_design(x, degree):
    return np.asarray(x, dtype=float)[:, None] ** np.arange(degree + 1)


def test_ols_matches_nist_longley():
    data = longley.load_pandas()
    fit = fit_model(np.column_stack([np.ones(16), data.exog]), data.endog)
    errors = standard_errors.compute_classical_covariance(fit).compute_std_errors()
    assert fit.estimates[:2] == pytest.approx([-3482258.63459582, 15.0618722713733], rel=1e-12)
    assert errors[:2] == pytest.approx([890420.383607373, 84.9149257747669], rel=1e-11)


def test_ols_matches_nist_without_intercept():
    fit = fit_model(np.arange(60.0, 71)[:, None], np.arange(130.0, 141))
    assert fit.estimates[0] == pytest.approx(2.07438016528926, rel=1e-14)
    assert standard_errors.compute_classical_covariance(fit).compute_std_errors()[
        0
    ] == pytest.approx(0.0165289256198347)


@pytest.mark.parametrize("expected", [np.ones(6), 10.0 ** -np.arange(6)])
def test_ols_fits_wampler_polynomials_exactly(expected):
    X = build_polynomial_design(range(21), 5)
    fit = fit_model(X, (X @ expected).round(5))
    assert fit.is_exact and fit.deviance == 0
    assert fit.estimates == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize(
    ("x", "degree", "noise", "digits"),
    [
        (np.arange(21), 5, 2e7, 10),  # Like Wampler 5.
        (np.linspace(-8.78, -3.13, 82), 10, 0.003, 7),  # Like Filip.
        (np.arange(1, 41) * 75_000, 2, 2e-4, 10),  # Like Pontius.
        (np.arange(1990, 2021), 3, 1, 9),
    ],
)
@pytest.mark.parametrize("max_cells", [0, 10_000])
def test_ols_is_accurate_on_ill_conditioned_polynomials(
    x, degree, noise, digits, max_cells, monkeypatch
):
    monkeypatch.setattr("lecturekit.stats.models.fit._MAX_OLS_CELLS", max_cells)
    X = build_polynomial_design(x, degree)
    y = np.sin(x / np.ptp(x) * 5) + np.random.default_rng(1).normal(0, noise, len(x))
    fit = fit_model(X, y)
    assert not fit.is_exact
    assert fit.estimates == pytest.approx(solve_exactly(X, y), rel=10.0**-digits, abs=0)


def test_ols_preserves_small_residuals_around_large_mean():
    y = 1e12 + np.tile([0.25, 0.5, 0.75], 20)
    fit = fit_model(np.ones((60, 1)), y)
    assert fit.deviance == pytest.approx(40 * 0.25**2, rel=1e-12)


def test_rank_check_detects_small_difference_of_large_columns():
    rng = np.random.default_rng(2)
    birth_time, age = rng.uniform(1e6, 2e6, 50), rng.uniform(0, 1, 50)
    with pytest.raises(AliasedColumnError) as error:
        fit_model(
            np.column_stack([np.ones(50), birth_time, birth_time + age, age]), rng.normal(size=50)
        )
    assert (error.value.column, error.value.other_columns) == (3, (1, 2))


def test_separation_check_accepts_one_overlapping_row():
    x = np.linspace(-30, 30, 3001)
    X, y = build_polynomial_design(x, 1), (x > 0).astype(float)
    with pytest.raises(SeparationError):
        fit_model(X, y, "binomial", "logit")
    y[1490] = 1
    fit = fit_model(X, y, "binomial", "logit")
    assert X.T @ fit.residuals == pytest.approx([0, 0], abs=1e-7)


@pytest.mark.parametrize("cov_type", ["classical", "hc3", "cluster", "logistic", "poisson"])
def test_confidence_intervals_have_nominal_coverage(cov_type):
    rng, covered = np.random.default_rng(3), 0
    groups = np.repeat(np.arange(40), 3)
    for _ in range(300):
        x = rng.normal(size=40)[groups] if cov_type == "cluster" else rng.normal(size=120)
        X, noise = build_polynomial_design(x, 1), rng.normal(size=120)
        if cov_type == "logistic":
            fit = fit_model(X, 0.5 * x + rng.logistic(size=120) > 0, "binomial", "logit")
        elif cov_type == "poisson":
            fit = fit_model(X, rng.poisson(np.exp(1 + 0.5 * x)), "poisson", "log")
        else:
            noise = {"hc3": noise * x, "cluster": noise + 2 * noise[groups]}.get(cov_type, noise)
            fit = fit_model(X, 0.5 * x + noise)
        covariance = standard_errors.compute_classical_covariance(fit)
        if cov_type in ("hc3", "cluster"):
            robust = cov_type == "hc3"
            covariance = (
                standard_errors.compute_hc3_covariance(fit, X)
                if robust
                else standard_errors.compute_cluster_covariance(fit, X, groups)
            )
        covered += (
            abs(fit.estimates[1] - 0.5)
            < covariance.compute_critical_value(0.95) * covariance.compute_std_errors()[1]
        )
    assert 0.90 <= covered / 300 <= 0.985


def test_diagnostics_have_nominal_type_one_error():
    rng, X = np.random.default_rng(4), build_polynomial_design(np.linspace(0, 1, 60), 1)
    fits = [fit_model(X, X[:, 1] + rng.normal(size=60)) for _ in range(300)]
    for check in (
        diagnostics.run_breusch_pagan_test,
        diagnostics.run_durbin_watson_test,
        lambda fit, X: diagnostics.run_reset_test(fit, X)[0],
    ):
        assert 0.015 <= np.mean([check(fit, X).p_value < 0.05 for fit in fits]) <= 0.09


def test_folds_are_equal_stratified_and_keep_units_whole():
    units = np.repeat(np.arange(50), 2)
    y = units < 10
    fold = (assign_split_positions(units, y, 5) * 5).astype(int)
    assert (fold[::2] == fold[1::2]).all()
    assert list(np.bincount(fold)) == [20] * 5
    assert list(np.bincount(fold[y])) == [4] * 5


def test_auc_counts_tie_as_half():
    assert compute_classification_metrics([0, 0, 1, 1], [0.1, 0.6, 0.6, 0.9]) == {
        "accuracy": 0.75,
        "auc": 0.875,
    }


def test_omnibus_statistic_has_no_skew_term_for_symmetric_residuals():
    half = np.arange(1.0, 17)
    exact = summarise_residuals(np.ravel([half, -half], order="F"))
    expected = stats.normaltest(np.r_[half, -half + 1e-7 * half])
    assert exact["omnibus"] == pytest.approx(expected.statistic, rel=1e-5)


@pytest.mark.parametrize("link", ["logit", "probit"])
def test_separation_check_detects_level_with_one_outcome(link):
    X = build_polynomial_design(np.arange(40) < 6, 1)
    y = np.r_[np.ones(6), np.tile([0, 1], 17)]
    with pytest.raises(SeparationError):
        fit_model(X, y, "binomial", link)


@pytest.mark.parametrize(
    ("family", "link"), [("binomial", "logit"), ("binomial", "probit"), ("poisson", "log")]
)
def test_glm_estimates_from_statsmodels_need_no_further_step(family, link, monkeypatch):
    rng = np.random.default_rng(5)
    X, offset = build_polynomial_design(rng.normal(2000, 10, 200), 1), rng.uniform(size=200)
    y = rng.binomial(1, stats.norm.cdf(X[:, 1], 2000, 20))
    with monkeypatch.context() as patch:
        patch.setattr("lecturekit.stats.models.fit._DISCRETE_MODELS", {})
        expected = fit_model(X, y, family, link, offset).estimates
    monkeypatch.setattr("lecturekit.stats.models.fit._MAX_ITERATIONS", 1)
    assert fit_model(X, y, family, link, offset).estimates == pytest.approx(expected, rel=1e-8)


def test_gamma_means_stay_positive_with_inverse_link():
    rng = np.random.default_rng(6)
    X = build_polynomial_design(rng.normal(size=60), 1)
    fit = fit_model(X, rng.gamma(3, np.exp(2 * X[:, 1])), "gamma", "inverse")
    assert fit.fitted.min() > 0
    assert X.T @ fit.residuals == pytest.approx([0, 0], abs=1e-5)


def test_hc3_error_of_constant_group_is_zero():
    X = build_polynomial_design(np.arange(12) >= 5, 1)
    fit = fit_model(X, np.r_[np.full(5, 0.3), np.arange(7) ** 2])
    std_errors = standard_errors.compute_hc3_covariance(fit, X).compute_std_errors()
    assert std_errors[0] == 0 < std_errors[1]


def test_fit_pickles_without_design_matrix():
    rng = np.random.default_rng(7)
    X = rng.normal(size=(1000, 20))
    fit = fit_model(X, rng.poisson(2, 1000), "poisson", "log")
    serialised = pickle.dumps(fit)
    assert len(serialised) < X.nbytes / 4
    assert pickle.loads(serialised).dispersion == fit.dispersion


def test_importing_stats_does_not_load_statsmodels():
    script = """
import importlib, pkgutil, sys, lecturekit.stats as package
for module in pkgutil.walk_packages(package.__path__, "lecturekit.stats."):
    # The others import this one lazily.
    if module.name != "lecturekit.stats.models.library":
        importlib.import_module(module.name)
print("statsmodels" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"
