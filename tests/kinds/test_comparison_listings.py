"""Runs the listings of t_test, rank_test and anova, and compares them with the results."""

import functools

import numpy as np
import pytest
from harness import run_spec
from listing_runner import LANGUAGES, check_listings
from testing_steps import SURVEY, make_students

SCORE = "Score (%)"
BY_ARM, BY_TIME = {"column": SCORE, "by": "arm"}, {"column": SCORE, "by": "time"}
BY_CLASS = {"column": SCORE, "by": "class"}
# The key `id` names the column of individuals in the data set's config.
T_TESTS = {
    "one": {"column": SCORE, "mu": 60, "alternative": "less", "level": 0.9},
    "welch_missing_filtered": {"column": "sparse", "by": "time", "where": "time != 'mid'"},
    "pooled_shifted": BY_ARM | {"equal_variance": True, "mu": -1.5, "reference": "new"},
    "paired_columns": {"column": "after", "paired_with": "before", "alternative": "greater"},
    "paired_ids": {"column": "sparse", "by": "time", "where": "time != 'mid'", "id": "student"},
    "averaged_ordinal": {"column": "use", "by": "arm", "id": "student"},
    "averaged_pairs": {"column": "after", "paired_with": "before", "id": "student"},
}
RANK_TESTS = {
    "one_exact": {"column": SCORE, "mu": 60},
    "two_exact": BY_ARM | {"alternative": "greater", "mu": 1},
    "two_ties": {"column": "k", "by": "arm", "correction": False},
    "paired_ties": {"column": "after", "paired_with": "before", "alternative": "less"},
    "one_too_small": {"column": SCORE, "where": "student == 's1'"},
    "one_ordinal": {"column": "use", "where": "use != 'rarely'"},
    "two_ordinal": {"column": "use", "by": "arm"},
    "one_large": {"column": "weight", "mu": 70, "copies": 2},
    "two_large": {"column": "weight", "by": "arm", "copies": 3},
    "kruskal_codes": BY_CLASS | {"reference": "2"},
    "friedman": {"column": "sparse", "by": "time", "id": "student"},
}
ONE_WAY = {
    "classical": BY_TIME | {"equal_variance": True, "level": 0.9},
    "welch": BY_CLASS | {"equal_variance": False},
    "singleton": {"column": SCORE, "by": "site"},
    "averaged": {"column": "use", "by": "arm", "id": "student"},
}
MODELS = {
    "type_1": {"formula": "before ~ arm + time + after", "type": 1},
    "type_1_reordered": {"formula": "before ~ after + time", "type": 1},
    "type_2": {"formula": "sparse ~ time * arm"},
    "type_3": {"formula": "sparse ~ time * arm", "type": 3},
    "no_intercept": {"formula": "before ~ 0 + time + offset(after)", "type": 1},
    "hc3_type_2": {"formula": "sparse ~ time * arm", "robust": "hc3"},
    "hc3_type_3": {"formula": "sparse ~ time * arm", "robust": "hc3", "type": 3},
    "cluster": {"formula": "sparse ~ time + arm", "id": "student"},
    "cluster_type_1": {"formula": "sparse ~ time + arm", "id": "student", "type": 1},
    "logistic": {"formula": "passed ~ after + time", "family": "binomial"},
    "poisson_offset": {"formula": "k ~ 0 + time + offset(after)", "family": "poisson", "type": 1},
    "poisson_hc3": {"formula": "k ~ after + time", "family": "poisson", "robust": "hc3", "type": 1},
    "ill_conditioned": {"formula": "before ~ I(after * 1e13) + time"},
    "gamma": {"formula": "sparse ~ time * arm", "family": "gamma", "link": "log", "type": 3},
    "gamma_type_1": {"formula": "sparse ~ time + arm", "family": "gamma", "link": "log", "type": 1},
}
# The columns of each table's rows that the handout does not print.
PAIR_COLUMNS = ["std_error", "df"]
T_HIDDEN = {"groups": ["q1", "q3"], "test": ["effect_size"]}
ANOVA_HIDDEN = {"groups": ["q1", "q3"], "tukey": PAIR_COLUMNS, "comparisons": PAIR_COLUMNS}


def make_frame(copies):
    rng = np.random.default_rng(5)
    frame = make_students().rename(columns={"score": SCORE})
    frame = frame.assign(
        sparse=frame[SCORE].mask(frame.index == 3),
        before=rng.integers(10, 20, 36) / 10,
        after=rng.integers(10, 20, 36) / 10,
        k=rng.poisson(4, 36),
        site=["a", *rng.choice(["b", "c"], 35)],
        **{"class": rng.integers(1, 4, 36)},
    )
    frame = frame.loc[frame.index.repeat(copies)]
    return frame.assign(weight=rng.normal(70, 9, len(frame)).round(3))


@functools.cache
def run_case(kind, case):
    cases = {"t_test": T_TESTS, "rank_test": RANK_TESTS, "anova": ONE_WAY | MODELS}[kind]
    options, steps = dict(cases[case]), {}
    dataset = SURVEY | {"share": True} | ({"id": options.pop("id")} if "id" in options else {})
    frame = make_frame(options.pop("copies", 1))
    if "formula" in options:
        sums_type = options.pop("type", 2)
        steps["fit"], options = (
            {"kind": "regression", **options},
            {"model": "fit", "type": sums_type},
        )
    results = run_spec(
        {"dataset": dataset, "steps": steps | {"test": {"kind": kind, **options}}}, frame
    )
    return results["test"], results.datasets


def get_box_coordinates(step):
    """Return the medians that the box plot shows, unless it shows differences or bars."""
    groups = step.values["groups"]
    is_paired = step.values.get("paired") and len(groups) == 2
    if is_paired or "Diverging" in step.figures["groups"].caption:
        return {}
    return {"middle": [group["median"] for group in groups.values()]}


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("case", T_TESTS)
def test_t_test_listings_match_results(case, language):
    step, datasets = run_case("t_test", case)
    limits = [name for name in ("conf_low", "conf_high") if step.values[name] is not None]
    check_listings(
        step,
        datasets,
        language,
        values=["statistic", "df", "p_value", *limits],
        hidden=T_HIDDEN,
        coordinates={
            "groups": get_box_coordinates(step),
            "null": {"xintercept": step.values["statistic"]},
        },
    )


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("case", RANK_TESTS)
def test_rank_test_listings_match_results(case, language):
    step, datasets = run_case("rank_test", case)
    values = step.values
    observed = values["statistic"] if values["z"] is None else values["z"]
    outputs = check_listings(
        step,
        datasets,
        language,
        values=["statistic", "p_value"],
        hidden={"groups": ["mean", "sd"], "test": ["z"] if values["exact"] else []},
        coordinates={
            "groups": get_box_coordinates(step),
            "null": {} if values["exact"] else {"xintercept": observed},
        },
    )
    if values["exact"]:
        [bars] = outputs["figures.null"].layers
        probabilities = bars["y"][np.argsort(bars["x"])]
        observed = int(values["statistic"])
        below, above = probabilities[: observed + 1].sum(), probabilities[observed:].sum()
        tails = {"greater": above, "two-sided": 2 * min(below, above)}
        side = RANK_TESTS[case].get("alternative", "two-sided")
        assert tails[side] == pytest.approx(values["p_value"])


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("case", ONE_WAY)
def test_one_way_listings_match_results(case, language):
    step, datasets = run_case("anova", case)
    check_listings(
        step,
        datasets,
        language,
        values=["statistic", "df", "df_resid", "p_value"],
        hidden=ANOVA_HIDDEN,
        coordinates={
            "groups": get_box_coordinates(step),
            "null": {"xintercept": step.values["statistic"]},
            "comparisons": {"y": [row["estimate"] for row in step.tables["comparisons"].rows]},
        },
        # R's qtukey is accurate to about four digits.
        monte_carlo={"rel": 1e-4, "abs": 1e-4},
    )


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("case", MODELS)
def test_model_listings_match_results(case, language):
    step, datasets = run_case("anova", case)
    statistics = [term["statistic"] for term in step.values["terms"].values()]
    check_listings(
        step,
        datasets,
        language,
        # The libraries give mean squares only in some of their tables.
        hidden={"anova": ["mean_sq"]},
        coordinates={"terms": {"y": statistics}},
        # R's glm stops at a looser tolerance.
        monte_carlo={"rel": 1e-4} if "family" in MODELS[case] else None,
    )
