"""`format_summary` against statsmodels' summary of its own fit."""

import re

import numpy as np
import pytest
import statsmodels.api as sm

from lecturekit.stats.models import standard_errors
from lecturekit.stats.models.console import format_summary
from lecturekit.stats.models.fit import fit_model

RNG = np.random.default_rng(0)
X = np.column_stack([np.ones(60), RNG.normal(500, 90, 60), np.arange(60) % 2])
Y = X @ [1, 0.01, 2] + RNG.normal(size=60)
NAMES = ["(Intercept)", "area", "typeflat"]


def split_fields(text):
    """Return the header's left column, its right column, and the remaining lines."""
    text = re.sub(r"(?m)^(Date|Time|No\. Iterations):.*", blank_left_column, text)
    title, header, *rest = re.split(r"(?m)^=+$", text)
    rows = header.splitlines()
    columns = ([row[:39] for row in rows], [row[39:] for row in rows])
    return [" ".join(part).split() for part in ([title], *columns, rest)]


def blank_left_column(match):
    return " " * 39 + match[0][39:]


def assert_same_summary(actual, results, names=NAMES):
    assert not re.search("Date|Time|\n\n=", actual)
    assert split_fields(actual) == split_fields(results.summary("price", names).as_text())


@pytest.mark.parametrize("cov_type", ["nonrobust", "HC3", "cluster"])
@pytest.mark.parametrize(
    "design",
    [X, X[:, 1:], np.column_stack([1 - X[:, 2], X[:, 1:]])],
    ids=["intercept", "no_constant", "implicit_constant"],
)
def test_ols_summary_matches_statsmodels(design, cov_type):
    fit, groups, names = fit_model(design, Y), np.arange(60) // 4, NAMES[-design.shape[1] :]
    covariance = {
        "HC3": standard_errors.compute_hc3_covariance(fit, design),
        "cluster": standard_errors.compute_cluster_covariance(fit, design, groups),
    }.get(cov_type)
    options = {"groups": groups} if cov_type == "cluster" else None
    expected = sm.OLS(Y, design).fit(cov_type=cov_type, cov_kwds=options, use_t=True)
    assert_same_summary(format_summary(fit, "price", names, covariance), expected, names)


@pytest.mark.parametrize("offset", [None, np.linspace(0, 1, 60)], ids=["no_offset", "offset"])
@pytest.mark.parametrize(
    ("family", "link", "y", "reference"),
    [
        ("binomial", "logit", 1.0 * (Y > 7), sm.families.Binomial()),
        ("poisson", "log", Y.round(), sm.families.Poisson()),
        ("gamma", "log", Y, sm.families.Gamma(sm.families.links.Log())),
    ],
)
def test_glm_summary_matches_statsmodels(family, link, y, reference, offset):
    actual = format_summary(fit_model(X, y, family, link, offset), "price", NAMES)
    expected = sm.GLM(y, X, reference, offset).fit(tol=1e-13, use_t=family == "gamma")
    assert_same_summary(actual, expected)


def test_summary_is_accurate_for_cubic_in_years():
    years = np.arange(1990.0, 2021)
    y = (years - 2000) ** 3 + 50 * np.sin(years)
    text = format_summary(fit_model(np.vander(years, 4, True), y), "y", ["a", "b", "c", "cubic"])
    expected = sm.OLS(y, np.vander(years - 2000, 4, True)).fit()
    assert re.search(rf"cubic +{expected.params[3]:.4f} +{expected.bse[3]:.3f} ", text)
    assert re.search(r"Df Model: +3 ", text)


@pytest.mark.filterwarnings("error")
def test_summary_accepts_exact_fit_of_three_rows():
    text = format_summary(fit_model(np.vander([1, 2, 3], 2, True), [3, 5, 7]), "y", ["a", "b"])
    assert re.search(r"R-squared: +1\.000", text)
