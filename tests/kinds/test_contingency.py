import functools
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from harness import R, collect_text, run_spec
from listing_runner import LANGUAGES, check_listings
from scipy import stats
from testing_steps import SURVEY, assert_as_in_r, make_students, run_test_step

from lecturekit.errors import UnsupportedDataError, UserError
from lecturekit.stats.hypothesis_tests.contingency import (
    compute_adjusted_residuals,
    compute_expected_counts,
    run_fisher_test,
)


def run_contingency(dataset=None, frame=None, **options):
    return run_test_step("contingency", dataset, frame, **options)


@pytest.mark.parametrize(
    ("entry", "dataset", "options"),
    [
        ("chisq_yates", "insurance", {"x": "sex", "y": "smoker", "correction": True}),
        ("chisq_no_yates", "insurance", {"x": "sex", "y": "smoker"}),
        ("chisq_titanic_class", "titanic", {"x": "pclass", "y": "survived"}),
        (
            "chisq_typed_table",
            None,
            {"counts": [[10, 20, 30], [40, 50, 60], [70, 80, 90], [0, 10, 40]]},
        ),
        ("chisq_fit_equal", "insurance", {"x": "region"}),
        ("chisq_fit_given", "titanic", {"x": "pclass", "proportions": [0.25, "1/4", 0.5]}),
        ("chisq_fit_given", "titanic", {"x": "pclass", "proportions": {"3": 2, "1": 1, "2": 1}}),
    ],
)
def test_chi_square_matches_r(entry, dataset, options):
    assert_as_in_r(run_contingency(dataset, **options).values, entry)


def test_fisher_matches_r_and_is_default_for_small_counts():
    assert_as_in_r(run_contingency("insurance", x="sex", y="smoker").values["fisher"], "fisher")
    small = run_contingency(counts=[[8, 2], [3, 7]])
    assert_as_in_r(small.values["fisher"], "fisher_small")
    assert small.values["p_value"] == pytest.approx(R["fisher_small"]["values"]["p_value"])
    # The chi-square curve would have called this significant.
    assert small.values["chi_square_p_value"] < 0.05 and not small.values["significant"]
    assert "expected counts are below 5" in small.notes[0]


@pytest.mark.parametrize("side", ["two-sided", "less", "greater"])
@pytest.mark.parametrize(
    "table", [[[0, 5], [4, 2]], [[7, 0], [1, 3]], [[300, 2], [500, 40]], [[260, 240], [230, 290]]]
)
def test_conditional_odds_ratio_matches_scipy(table, side):
    reference = stats.contingency.odds_ratio(table)
    expected = np.array([reference.statistic, *reference.confidence_interval(0.9, side)])
    actual = run_fisher_test(np.array(table), side, 0.9).iloc[0, :3].fillna(np.inf)
    assert list(actual) == pytest.approx(expected, rel=1e-7)


def test_zero_cell_gives_unbounded_odds_ratio():
    result = run_contingency(counts=[[7, 0], [1, 5]])
    assert result.values["fisher"]["estimate"] is None
    assert "no finite estimate" in collect_text(result) and "it is at least" in collect_text(result)


@pytest.mark.parametrize("method", [None, "fisher"])
def test_sparse_table_is_simulated(method):
    # Of the 90 ways to deal 2, 2 and 2 cases to three columns of 2, six are this extreme.
    result = run_contingency(counts=(2 * np.eye(3, dtype=int)).tolist(), method=method)
    assert result.values["p_value"] == pytest.approx(6 / 90, abs=0.01)
    assert result.values["chi_square_p_value"] < 0.02
    assert "9,999 simulated tables" in result.notes[0]


def test_sparse_goodness_of_fit_is_simulated():
    result = run_contingency(counts={"rare": 2, "usual": 8}, proportions=[0.03, 0.97])
    assert result.values["p_value"] == pytest.approx(stats.binom.sf(1, 10, 0.03), abs=0.007)


def test_goodness_of_fit_includes_unobserved_levels():
    frame = make_students().query("use != 'never'")
    assert run_contingency(SURVEY, frame, x="use").values["df"] == 4
    assert run_contingency(SURVEY, frame, x="use", where="use != 'never'").values["df"] == 3
    die = pd.DataFrame({"face": [1, 2, 3, 4, 5] * 12})
    values = run_contingency(
        "data.csv", die, x="face", proportions=dict.fromkeys("123456", "1/6")
    ).values
    assert (values["df"], values["statistic"]) == (5, pytest.approx(12))


def test_ranking_orders_by_p_value():
    result = run_contingency("titanic", x=["embarked", "pclass", "sex"], y="survived")
    rows = result.tables["ranking"].rows
    assert result.values["ranked"] == [row["x"] for row in rows] == ["sex", "pclass", "embarked"]
    assert rows[1]["statistic"] == pytest.approx(R["chisq_titanic_class"]["values"]["statistic"])
    assert rows[1]["p_adjusted"] == pytest.approx(2 * rows[1]["p_value"], abs=0)
    assert [row["n"] for row in rows] == [887, 887, 885]


def test_ranking_handles_constant_column_and_underflow():
    y = np.arange(6000) % 2
    frame = pd.DataFrame({"y": y, "most": np.where(np.arange(6000) % 7, y, 0), "all": y, "none": 1})
    result = run_contingency("data.csv", frame, x=["none", "most", "all"], y="y")
    assert result.values["ranked"] == ["all", "most"]
    assert "The ranking leaves out none." in result.notes[0]


def test_typed_tallied_and_raw_counts_agree():
    named = {"drug": {"total": 30, "level": 12}, "placebo": {"level": 25, "total": 18}}
    tallied = pd.DataFrame(
        [(x, y, k) for x in named for y, k in named[x].items()], columns=["x", "y", "k"]
    )
    typed = run_contingency(counts=named, x_label="treatment", y_label="outcome")
    for other in (
        run_contingency("data.csv", tallied, x="x", y="y", frequency="k"),
        run_contingency("data.csv", tallied.loc[tallied.index.repeat(tallied["k"])], x="x", y="y"),
    ):
        assert other.values["statistic"] == pytest.approx(typed.values["statistic"])
    assert typed.tables["observed"].cells[0] == ["drug", "30", "12", "42"]
    assert typed.text["description"].startswith(
        "The share of observations with “level” for outcome is 28.6% (12 of 42)"
    )
    assert typed.text["null_hypothesis"] == "treatment and outcome are independent"


def test_adjusted_residuals_of_2_by_2_square_to_chi_square():
    observed = np.array([[30, 12], [18, 25]])
    chi_square = stats.chi2_contingency(observed, correction=False).statistic
    assert compute_adjusted_residuals(
        observed, compute_expected_counts(observed)
    ) ** 2 == pytest.approx(chi_square)


def test_empty_row_is_dropped_with_note():
    result = run_contingency(counts=[[10, 20], [0, 0], [30, 15]])
    assert result.values["df"] == 1 and "“row 2”" in result.notes[0]


def test_repeated_measures_are_rejected():
    with pytest.raises(UnsupportedDataError, match="treats every row as independent"):
        run_contingency(SURVEY | {"id": "student"}, make_students(), x="arm", y="passed")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "either `x`"),
        ({"counts": [[1, 2], [3]]}, "same columns"),
        ({"counts": [1.5, 2]}, "whole number"),
        ({"counts": [0, 0]}, "Every count is 0"),
        ({"counts": [[1, 2], [0, 0]]}, "two rows and in two columns"),
        ({"counts": [5, 6], "proportions": [0.2, 0.3]}, "add up to 0.5"),
        ({"counts": [5, 6], "proportions": [1, 2, 3]}, "2 categories, but 3 shares"),
        ({"counts": [[5, 6], [1, 2]], "proportions": [1, 2]}, "single variable"),
        ({"counts": [5, 6, 7], "alternative": "less"}, "Only a 2 by 2"),
    ],
)
def test_invalid_options(options, message):
    with pytest.raises(UserError, match=message):
        run_contingency(**options)


LISTING_STEPS = {
    "filtered": {"x": "my group", "y": "outcome", "where": "code > 1"},
    "corrected": {"x": "flag", "y": "outcome", "correction": True, "level": 0.9},
    "fisher": {"counts": [[8, 2], [3, 7]], "alternative": "greater"},
    "simulated": {"counts": [[2, 0, 1], [0, 2, 3], [4, 1, 0]]},
    "simulated_fisher": {"counts": [[2, 0, 1], [0, 2, 3], [4, 1, 0]], "method": "fisher"},
    "heat_map": {"x": "flag", "y": "wide", "frequency": "k"},
    "unobserved_level": {"x": "code", "proportions": {"1": 3, "2": 3, "3": 3, "4": 1}},
    "tallied_one_way": {"x": "my group", "frequency": "k"},
    "simulated_one_way": {"counts": {"rare": 2, "usual": 8}, "proportions": [0.03, 0.97]},
    "ranking": {"x": ["my group", "code", "rare"], "y": "outcome"},
}


@functools.cache
def run_listing_spec(is_repeated):
    """Return `LISTING_STEPS`, or with `is_repeated` those that allow each row to appear twice."""
    rng = np.random.default_rng(2)
    levels = {
        "my group": ["a", "b", "c", None],
        "outcome": ["no", "yes"],
        "flag": ["off", "on"],
        "code": [1, 2, 3],
        "wide": list("ABCDEFGHI"),
        "k": [1, 2, 5],
    }
    frame = pd.DataFrame({name: rng.choice(values, 150) for name, values in levels.items()})
    frame["rare"] = np.where(frame.index < 6, "yes", "no")
    frame.loc[frame["wide"] == "I", "k"] = 0
    steps = {name: {"kind": "contingency"} | options for name, options in LISTING_STEPS.items()}
    if not is_repeated:
        return run_spec({"dataset": "data.csv", "steps": steps}, frame)
    frame = pd.concat([frame, frame]).reset_index(names="student")
    steps = {name: steps[name] for name in ("filtered", "ranking")}
    return run_spec({"dataset": {"file": "data.csv", "id": "student"}, "steps": steps}, frame)


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize(
    ("name", "is_repeated"),
    [*((name, False) for name in LISTING_STEPS), ("filtered", True), ("ranking", True)],
)
def test_contingency_listings(name, is_repeated, language):
    results = run_listing_spec(is_repeated)
    result = results[name]
    # Columns of `rows` that the handout does not print, and totals that repeat `observed`.
    hidden = {
        key: {"x", "y", "observed", "expected", "share", "contribution", "residual"} - printed
        for key, printed in {
            "observed": {"observed", "share"},
            "expected": {"observed", "expected", "contribution"},
            "shares": {"share"},
            "cells": {"observed", "expected", "contribution", "residual"},
        }.items()
    }
    hidden |= {"test": {"n"}, "ranking": {"n"}}
    hidden["shares"].add("total")
    tables = dict(result.tables)
    if result.values["cramers_v"] is not None:
        tables["expected"] = replace(tables["expected"], rows=tables["expected"].rows[:-1])
        hidden["expected"].add("total")
    check_listings(
        replace(result, tables=tables),
        results.datasets,
        language,
        values=["p_value"],
        hidden=hidden,
        coordinates={"null": {"xintercept": [result.values["statistic"]]}}
        if name in ("filtered", "simulated", "simulated_one_way")
        else None,
        # R solves for the odds ratio to about 1e-4.
        monte_carlo={"abs": 0.015} if "simulated" in name else {"rel": 1e-3},
    )
