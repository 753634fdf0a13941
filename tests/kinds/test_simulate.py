import functools
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from harness import run_spec
from listing_runner import LANGUAGES, check_listings, publish_data, run_program

from lecturekit.errors import UserError

COLUMNS = {
    "a": {"family": "gamma", "shape": 2, "scale": 3},
    "wait": {"family": "exponential", "mean": "a"},
    "between": {"family": "uniform", "min": "a", "max": "a + 1", "decimals": 2},
    "Group name": {"levels": ["z", "y"], "probabilities": ["1/4", "3/4"]},
    "took": {"family": "bernoulli", "p": 'ifelse(`Group name` == "z", 1, 0)',
             "levels": ["no", "yes"]},
    "size": 'ifelse(a > 6, "big", "small")',
    "die": {"family": "discrete_uniform", "max": 6},
}  # fmt: skip


def simulate_dataset(**options):
    results = run_spec({"steps": {"s": {"kind": "simulate", **options}}})
    return results.findings["s"].product.dataset


def test_generated_effect_is_recovered_by_regression():
    results = run_spec(
        """
        variables: {effect: 3}
        steps:
          days:
            kind: simulate
            n: 5000
            columns:
              heat: {family: normal, mean: 20, sd: 4}
              sales: {family: normal, mean: 10 + $effect * heat, sd: 2}
          fit: {kind: regression, dataset: days, formula: sales ~ heat}
        """,
    )
    assert results["fit"].values["terms"]["heat"]["estimate"] == pytest.approx(3, abs=0.03)
    assert "simulated" in results["fit"].text["interpretation"]


def test_columns_follow_their_specs():
    dataset = simulate_dataset(n=4000, columns=COLUMNS)
    frame = dataset.frame
    assert (frame["wait"] / frame["a"]).mean() == pytest.approx(1, abs=0.05)
    assert (frame["between"] - frame["a"]).between(-0.005, 1.005).all()
    assert list(dataset["Group name"].levels) == ["z", "y"]
    assert (frame["took"] == "yes").mean() == pytest.approx(0.25, abs=0.02)
    assert set(frame["die"]) == set(range(1, 7))


def test_sample_holds_distinct_population_rows():
    results = run_spec(
        """
        steps:
          all: {kind: simulate, n: 200, population: {family: normal}}
          some: {kind: simulate, population: all, fraction: 1/4, where: x > -9}
          mean: {kind: bootstrap, dataset: some, column: x, reps: 20}
        """,
    )
    population, sample = (
        results.findings[name].product.dataset.frame["x"] for name in ("all", "some")
    )
    assert sample.nunique() == results["mean"].values["n"] == 50
    assert np.isin(sample, population).all()


def test_sample_of_unshared_data_is_private():
    spec = """
        dataset: {values: {mark: [1, 2, 3, 4]}}
        steps:
          s: {kind: simulate, n: 2}
        """
    results = run_spec(spec)
    assert results["s"].tables["head"].private
    assert not results.findings["s"].product.dataset.about.share


def test_biased_sample_restricts_population():
    dataset = simulate_dataset(population="duke_forest", scheme="convenience", weight="lot", n=30)
    assert dataset.about.population.endswith("in the upper half by lot size")
    assert dataset.frame["lot"].min() >= 0.5


def test_cluster_sample_sets_id_column():
    dataset = simulate_dataset(population="ames", scheme="cluster", by="neighborhood", n=500)
    assert dataset.about.id == "neighborhood"
    assert dataset.frame["neighborhood"].nunique() == 5


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": {"x": {"family": "normal", "mean": "y"}, "y": "1"}}, 'no column "y"'),
        ({"columns": {"x": {"family": "normal", "men": 1}}}, 'Did you mean "mean"'),
        ({"columns": {"x": {"family": "normal"}, "y": {"family": "poisson", "mean": "x"}}},
         "above 0"),
        ({"columns": {"x": {"family": "normal"}, "y": "log(x)"}}, "not a finite number"),
        ({"columns": {"x": "open(1)"}}, 'no function "open"'),
        ({"columns": {"x": {"levels": ["a", "b"], "probabilities": [0.5, 0.6]}}}, "add up to 1.1"),
        ({"columns": {"x": {"label": "x"}}}, "needs one of"),
        ({"population": "duke_forest"}, "either `n` or `fraction`"),
        ({"population": "duke_forest", "n": 5, "scheme": "size_biased"}, "needs `weight`"),
    ],
)  # fmt: skip
def test_invalid_options_raise(options, message):
    with pytest.raises(UserError, match=message):
        simulate_dataset(**options)


SCHEMES = {
    "simple": {},
    "replacement": {},
    "systematic": {},
    "size_biased": {"weight": "Sale price"},
    "convenience": {"weight": "Sale price"},
    "stratified": {"by": "zone"},
    "cluster": {"by": "zone"},
}


@functools.cache
def run_listing_spec():
    rng = np.random.default_rng(1)
    prices = rng.integers(1, 9, 60).astype(float)
    prices[::11] = np.nan
    zones = rng.choice(["w", "e", "n", "s", "c", None], 60)
    frame = pd.DataFrame({"x": rng.normal(size=60), "Sale price": prices, "zone": zones})
    columns = {
        "a": COLUMNS["a"],
        "is_long": "a > 5",
        "side": {"levels": ["left", "right"]},
        "count": {"family": "poisson", "lambda": "exp(is_long + 1)"},
        "delay": {"family": "gamma", "shape": "1/3", "rate": "a + 1"},
        "trials": {"family": "binomial", "n": "max(count) + 1", "p": "1/6"},
        "x": "delay + trials + (side == 'left')",
    }
    steps = {
        name: {"kind": "simulate", "n": 12, "scheme": name, "where": "x > -1.5", **options}
        for name, options in SCHEMES.items()
    }
    steps["dependent"] = {"kind": "simulate", "n": 12, "columns": columns}
    columns = COLUMNS | {"x": "wait + between + die + (took == 'yes')"}
    steps["generated"] = {"kind": "simulate", "n": 12, "columns": columns}
    steps["nested"] = {"kind": "simulate", "population": "generated", "fraction": 0.5}
    for name in list(steps):
        steps[f"{name}_rows"] = {"kind": "overview", "dataset": name, "columns": "x"}
    return run_spec({"dataset": "data.csv", "steps": steps}, frame)


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("name", [*SCHEMES, "generated", "dependent", "nested"])
def test_listings_draw_engine_rows(name, language):
    results = run_listing_spec()
    product = results.findings[name].product
    frame, variable = product.dataset.frame, product.source.variable_name
    # R's random stream differs, so only the size of its sample can be compared.
    hidden = {"head": list(frame)} if language == "r" else None
    check_listings(results[name], results.datasets, language, hidden=hidden)
    program = results[f"{name}_rows"].listing["r" if language == "r" else "python"]
    body = f"x <- {variable}$x" if language == "r" else f'x = {variable}["x"]'
    with publish_data(results.datasets.values()) as directory:
        actual = run_program(replace(program, body=body), language, directory).variables["x"]
    if language != "r":
        assert actual == pytest.approx(frame["x"].to_numpy(), rel=1e-12)
    elif name != "cluster":
        assert np.isfinite(actual).sum() == len(frame)
    if name in SCHEMES:
        assert len(actual) and actual.min() > -1.5
