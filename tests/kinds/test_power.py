import functools

import numpy as np
import pandas as pd
import pytest
from harness import R, run_spec
from listing_runner import LANGUAGES, check_listings
from scipy import stats

from lecturekit.errors import UserError
from lecturekit.stats.hypothesis_tests.power import compute_t_test_power


def run_power(options, frame=None):
    header = "" if frame is None else "dataset: data.csv\n"
    return run_spec(f"{header}steps:\n  s: {{kind: power, {options}}}", frame)


def compute_values(options, frame=None):
    return run_power(options, frame)["s"].values


@pytest.mark.parametrize(
    ("entry", "options"),
    [
        ("power_two_sample", "n: 20, effect: 0.5"),
        ("power_two_sample", "n: 20, effect: -0.5"),
        (
            "power_one_sample_one_sided",
            "n: 15, effect: 2, sd: 4, test: one_sample, alternative: greater",
        ),
        ("power_one_sample_one_sided", "n: 15, effect: -0.5, test: paired, alternative: less"),
    ],
)
def test_power_matches_r(entry, options):
    power = run_power(options)["s"].values["power"]
    assert power == pytest.approx(R[entry]["values"]["power"], rel=R[entry]["rtol"])


def test_sample_size_matches_r_and_rounds_up():
    values = compute_values("effect: 0.5, power: 0.8")
    assert values["n_exact"] == pytest.approx(R["power_solve_n"]["values"]["n"], rel=1e-5)
    assert (values["n"], values["n_total"], values["underpowered"]) == (64, 128, False)
    assert compute_values("effect: 0.5, n: 63")["underpowered"]


def test_detectable_effect_inverts_power():
    power = R["power_two_sample"]["values"]["power"]
    assert compute_values(f"n: 20, power: {power}, sd: 10")["effect"] == pytest.approx(5)


def test_power_matches_simulated_rejection_rate():
    rng = np.random.default_rng(3)
    samples = rng.normal(size=(2, 20_000, 6))
    rejected = stats.ttest_ind(samples[0] + 1, samples[1], axis=1).pvalue < 0.1
    assert compute_t_test_power(1, 6, 2, 0.1, 2) == pytest.approx(rejected.mean(), abs=0.015)


def test_shaded_areas_equal_error_rates():
    results = run_power("effect: 0.5, n: 20, alpha: 0.1")
    frames = [p.kwargs["data"] for p in results.findings["s"].figures["errors"].parts[:3]]
    beta = np.trapezoid(frames[0]["alternative"], frames[0]["t"])
    assert beta == pytest.approx(results["s"].values["beta"], abs=1e-3)
    assert sum(np.trapezoid(f["null"], f["t"]) for f in frames[1:]) == pytest.approx(0.1, abs=1e-3)


def test_pilot_data_give_pooled_sd():
    pilot = pd.DataFrame({"y": [1, 3, 5, 11, 13, 15], "g": list("aaabbb")})
    assert compute_values("effect: 1, n: 20, column: y, by: g", pilot)[
        "effect_size"
    ] == pytest.approx(0.5)


@pytest.mark.parametrize(
    "options", ["effect: 5, n: 5000", "effect: 60, n: 2", "effect: 9, power: 0.5"]
)
def test_power_near_one_never_prints_as_100_percent(options):
    result = run_power(options)["s"]
    assert result.values["power"] > 0.9
    assert "100%" not in result.text["interpretation"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("effect: 0.5", "Two of"),
        ("effect: 0.5, n: 20, power: 0.8", "Two of"),
        ("effect: 0, n: 20", "nothing to detect"),
        ("effect: 0.5, power: 0.04", "above alpha"),
        ("effect: 0.5, n: 20, alternative: less", "opposite sign"),
        ("effect: 0.000001, power: 0.8", "more than 100,000,000"),
        ("effect: 5000, n: 20", "give `sd`"),
    ],
)
def test_invalid_options(options, message):
    with pytest.raises(UserError, match=message):
        run_power(options)


LISTING_STEPS = {
    "size": {"effect": 0.5, "power": 0.8},
    "size_less": {"effect": -2, "sd": 4, "power": 0.9, "alternative": "less", "test": "paired"},
    "size_extreme": {"effect": 0.3, "power": 0.99, "alpha": 0.001},
    "size_minimal": {"effect": 9, "power": 0.5},
    "effect_less": {"n": 20, "power": 0.8, "sd": 3, "alternative": "less"},
    "effect_extreme": {"n": 3, "power": 0.9, "alpha": 0.01, "column": "my y", "test": "one_sample"},
    "pilot": {"effect": 3, "n": 5, "column": "my y", "by": "g", "where": "g < 3"},
}


@functools.cache
def run_listing_spec():
    pilot = pd.DataFrame({"my y": [1, 3, 6, None, 11, 13, 15, 40], "g": [1, 1, 1, 1, 2, 2, 2, 3]})
    steps = {name: {"kind": "power"} | options for name, options in LISTING_STEPS.items()}
    return run_spec({"dataset": "data.csv", "steps": steps}, pilot)


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("name", LISTING_STEPS)
def test_power_listings(name, language):
    results = run_listing_spec()
    result, charts = results[name], results.findings[name].figures
    # R's solver stops at about 1e-4, and R reports an effect without its sign.
    outputs = check_listings(
        result,
        results.datasets,
        language,
        coordinates={"curve": {"y": charts["curve"].data["power"]}},
        monte_carlo={"rel": 1e-5},
    )
    unknown = "effect" if name.startswith("effect") else "n_exact" if "size" in name else "power"
    expected = abs(result.values[unknown]) if language == "r" else result.values[unknown]
    assert outputs["step"].has_number(expected, {"rel": 1e-5})
    type_2_area = outputs["figures.errors"].layers[0]
    area = np.trapezoid(np.nan_to_num(type_2_area["y"]), type_2_area["x"])
    assert area == pytest.approx(result.values["beta"], abs=0.01)
