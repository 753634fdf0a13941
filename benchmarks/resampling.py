"""Our bootstrap and permutation against vectorised SciPy and a loop of statsmodels fits.

Each callable starts from arrays, so ours includes its set-up, such as a QR decomposition.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import statsmodels.api as sm
from scipy import special, stats

from lecturekit.stats.models.fit import fit_model
from lecturekit.stats.resampling import draws, permutation
from lecturekit.stats.resampling.bootstrap import run_bootstrap
from lecturekit.stats.resampling.glm import Glm
from lecturekit.stats.resampling.linear import LeastSquares
from lecturekit.stats.resampling.statistics import Summary

# Rows to replicates.
SIZES = {100: 10_000, 1_000: 5_000, 10_000: 1_000, 100_000: 100}
MODEL_SIZES = {200: 1_000, 1_000: 1_000, 10_000: 200}
TERMS = 10


@dataclass(frozen=True)
class Case:
    """It is met if `peer / own` reaches `target`, or `own` is within 1.2 times `floor`."""

    name: str
    own: Callable[[], object]
    peer: Callable[[], object]
    # Only drawing the same random numbers.
    floor: Callable[[], object] | None
    target: float


def make_rng() -> np.random.Generator:
    return np.random.default_rng(1)


def exhaust_iterator(batches: Iterator[object]) -> None:
    for _ in batches:
        pass


def compute_slope(x, y, axis=-1):
    x = x - x.mean(axis=axis, keepdims=True)
    return np.vecdot(x, y, axis=axis) / np.vecdot(x, x, axis=axis)


def iterate_simple_cases(n: int, reps: int) -> Iterator[Case]:
    x, noise = np.random.default_rng(0).normal(size=(2, n))
    y, other = x + noise, np.arange(n) % 2 == 0
    shared = {"n_resamples": reps, "vectorized": True}

    def make_bootstrap_case(name, statistic, data, function):
        return Case(
            f"bootstrap {name}, {n:,} rows",
            lambda: np.quantile(
                run_bootstrap(statistic(), reps, make_rng())[:, -1], [0.025, 0.975]
            ),
            lambda: stats.bootstrap(
                data, function, paired=len(data) > 1, method="percentile", rng=make_rng(), **shared
            ),
            lambda: exhaust_iterator(draws.draw_resamples(make_rng(), n, reps)),
            2,
        )

    def make_permutation_case(name, plan, data, function, kind):
        def count_extremes():
            test = plan()
            return permutation.is_extreme(
                test.simulate_null(reps, make_rng()), test.observed, "two-sided"
            ).sum()

        return Case(
            f"permutation {name}, {n:,} rows",
            count_extremes,
            lambda: stats.permutation_test(
                data, function, permutation_type=kind, rng=make_rng(), **shared
            ),
            lambda: exhaust_iterator(draws.draw_permutations(make_rng(), y, reps)),
            2,
        )

    for name, function in (("mean", np.mean), ("median", np.median)):
        yield make_bootstrap_case(name, partial(Summary, name, y), (y,), function)
        yield make_permutation_case(
            name,
            partial(permutation.make_difference_permutation, name, y, other),
            (y[other], y[~other]),
            lambda a, b, axis, f=function: f(a, axis=axis) - f(b, axis=axis),
            "independent",
        )
    yield make_bootstrap_case(
        "slope", partial(LeastSquares, sm.add_constant(x), y), (x, y), compute_slope
    )
    weights = (x - x.mean()) / (n * x.var())
    plan = partial(permutation.make_slope_permutation, x, y)
    yield make_permutation_case("slope", plan, (y,), lambda y, axis: y @ weights, "pairings")


def iterate_model_cases(n: int, reps: int) -> Iterator[Case]:
    data = np.random.default_rng(0)
    X = sm.add_constant(data.normal(size=(n, TERMS)))
    eta = X @ np.linspace(-0.5, 0.5, TERMS + 1)
    y, outcome = eta + data.normal(size=n), data.binomial(1, special.expit(eta)).astype(float)

    def refit_in_loop(fit):
        generator = make_rng()
        return [fit(generator.integers(n, size=n)).params for _ in range(reps)]

    def bootstrap_logistic():
        start = X @ fit_model(X, outcome, "binomial", "logit").estimates
        return run_bootstrap(Glm(X, outcome, "binomial", "logit", start), reps, make_rng())

    yield Case(
        f"bootstrap linear model, {n:,} rows",
        lambda: run_bootstrap(LeastSquares(X, y), reps, make_rng()),
        partial(refit_in_loop, lambda i: sm.OLS(y[i], X[i]).fit()),
        None,
        20,
    )
    yield Case(
        f"bootstrap logistic model, {n:,} rows",
        bootstrap_logistic,
        # Logit is the faster of statsmodels' two ways to fit this; GLM takes longer.
        partial(refit_in_loop, lambda i: sm.Logit(outcome[i], X[i]).fit(disp=False)),
        None,
        10,
    )


def list_cases() -> list[Case]:
    simple = [case for size in SIZES.items() for case in iterate_simple_cases(*size)]
    return simple + [case for size in MODEL_SIZES.items() for case in iterate_model_cases(*size)]
