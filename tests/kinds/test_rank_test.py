import numpy as np
import pandas as pd
import pytest
from harness import R, collect_text
from scipy import stats
from testing_steps import SCALE, SURVEY, assert_as_in_r, make_students, run_test_step

from lecturekit.errors import UserError
from lecturekit.stats.hypothesis_tests import ranks
from lecturekit.stats.hypothesis_tests.hodges_lehmann import PairwiseShifts, compute_limit_rank

WITH_ID = SURVEY | {"id": "student"}


def run_rank_test(dataset, frame=None, **options):
    return run_test_step("rank_test", dataset, frame, **options)


@pytest.mark.parametrize(
    ("entry", "dataset", "options"),
    [
        ("wilcoxon_rank_sum", "duke_forest", {"column": "price", "by": "cooling"}),
        ("wilcoxon_signed_rank", "faithful", {"column": "waiting", "mu": 72}),
        ("wilcoxon_paired", "mpg", {"column": "hwy", "paired_with": "cty"}),
        ("kruskal", "insurance", {"column": "charges", "by": "region"}),
    ],
)
def test_rank_tests_match_r(entry, dataset, options):
    assert_as_in_r(run_rank_test(dataset, **options).values, entry)


def test_statistic_refers_to_other_level():
    values = run_rank_test("duke_forest", column="price", by="cooling", reference="central").values
    assert values["statistic"] == 45 * 53 - R["wilcoxon_rank_sum"]["values"]["statistic"]
    assert values["estimate"] < 0 and values["superiority"] < 0.5


@pytest.mark.parametrize(
    ("size", "tie", "exact"), [(49, False, True), (50, False, False), (12, True, False)]
)
@pytest.mark.parametrize("side", ["two-sided", "less"])
def test_exact_p_value_follows_r_default(size, tie, exact, side):
    y = np.random.default_rng(size).normal(size=size + 9)
    y[0] = y[1] if tie else y[0]
    frame = pd.DataFrame({"y": y, "g": ["a"] * size + ["b"] * 9})
    method = "exact" if exact else "asymptotic"
    two = run_rank_test("data.csv", frame, column="y", by="g", alternative=side).values
    assert two["exact"] is exact
    assert two["p_value"] == pytest.approx(
        stats.mannwhitneyu(y[size:], y[:size], alternative=side, method=method).pvalue
    )
    one = run_rank_test("data.csv", frame[:size], column="y", alternative=side).values
    assert one["p_value"] == pytest.approx(
        stats.wilcoxon(y[:size], correction=True, alternative=side, method=method).pvalue
    )


def test_exact_distributions_give_exact_p_values():
    x, y = np.random.default_rng(2).normal([[0.5], [0]], size=(2, 14))
    for null, test in (
        (
            ranks.compute_signed_rank_distribution(14),
            stats.wilcoxon(x, alternative="greater", method="exact"),
        ),
        (
            ranks.compute_rank_sum_distribution(14, 9),
            stats.mannwhitneyu(x, y[:9], alternative="greater", method="exact"),
        ),
    ):
        assert null["height"][null["x"] >= test.statistic].sum() == pytest.approx(test.pvalue)


def test_confidence_limits_invert_test():
    frame = make_students()
    values = run_rank_test(SURVEY, frame, column="score", by="arm").values
    new, control = (frame["score"][frame["arm"] == arm] for arm in ("new", "control"))
    for limit, outward in ((values["conf_low"], -1e-6), (values["conf_high"], 1e-6)):
        beyond, within = (
            stats.mannwhitneyu(new - limit - offset, control, method="exact").pvalue
            for offset in (outward, -outward)
        )
        assert beyond < 0.05 <= within


@pytest.mark.parametrize("sizes", [[15], [80], [10, 14], [60, 20]])
def test_interval_has_nominal_coverage(sizes):
    rng, depth = np.random.default_rng(4), compute_limit_rank(sizes, 0.025)
    covered = []
    for _ in range(150):
        pairs = PairwiseShifts(*(rng.standard_t(3, size) for size in sizes))
        covered.append(
            pairs.find_order_statistic(depth)
            < 0
            < pairs.find_order_statistic(pairs.count + 1 - depth)
        )
    assert 0.9 < np.mean(covered) < 0.995


def test_order_statistics_of_pairs_are_exact_with_ties():
    rng = np.random.default_rng(6)
    x, y = rng.normal(size=9).round(1), rng.normal(size=7).round(1)
    averages = (np.add.outer(x, x) / 2)[np.triu_indices(9)]
    for pairs, expected in (
        (PairwiseShifts(x, y), np.subtract.outer(x, y).ravel()),
        (PairwiseShifts(x), averages),
    ):
        assert [pairs.find_order_statistic(k + 1) for k in range(pairs.count)] == pytest.approx(
            np.sort(expected)
        )


def test_differences_tie_despite_rounding_errors():
    frame = pd.DataFrame({"a": [0.3, 0.3, 1.1, 2.4, 0.9, 3.3], "b": [0.1, 0.5, 0.9, 1.4, 0.4, 3.0]})
    tenths, whole = (
        run_rank_test("data.csv", f, column="a", paired_with="b").values
        for f in (frame, (10 * frame).round())
    )
    assert tenths["statistic"] == whole["statistic"] == 19
    assert tenths["p_value"] == pytest.approx(whole["p_value"])


def test_ordinal_item_is_described_by_levels():
    frame = make_students()
    result = run_rank_test(SURVEY, frame, column="use", by="arm")
    scores = frame["use"].map(SCALE.index).groupby(frame["arm"]).apply(list)
    assert result.values["p_value"] == pytest.approx(
        stats.mannwhitneyu(scores["new"], scores["control"]).pvalue
    )
    assert result.values["estimate"] is None and "equally spaced" not in collect_text(result)
    assert "the median of use is" in result.text["description"] and "“sometimes”" in collect_text(
        result
    )
    assert "Diverging bars" in result.figures["groups"].caption


def test_matched_groups_get_signed_ranks_or_friedmans_test():
    frame = make_students().sample(frac=1, random_state=1)
    wide = frame.pivot(index="student", columns="time", values="use").map(SCALE.index)
    three = run_rank_test(WITH_ID, frame, column="use", by="time")
    assert three.values["statistic"] == pytest.approx(
        stats.friedmanchisquare(*wide.to_numpy().T).statistic
    )
    assert three.values["effect_size"] == pytest.approx(three.values["statistic"] / (12 * 2))
    two = run_rank_test(WITH_ID, frame, column="use", by="time", where="time != 'mid'")
    assert two.values["p_value"] == pytest.approx(
        stats.wilcoxon(wide["post"], wide["pre"], correction=True, method="asymptotic").pvalue
    )


def test_dunns_test_of_two_groups_is_rank_sum_test():
    x, y = (pd.Series(each) for each in np.random.default_rng(1).integers(0, 6, (2, 20)))
    dunn = ranks.run_dunn_tests(ranks.rank_pooled_samples({"x": x, "y": y}), matched=False)
    assert dunn["p_value"][0] == pytest.approx(
        stats.mannwhitneyu(x, y, use_continuity=False).pvalue
    )


def test_too_few_values_are_noted():
    result = run_rank_test("data.csv", pd.DataFrame({"y": [1.5, 2, 4, 7]}), column="y")
    assert result.values["p_value"] == 0.125 and result.values["conf_low"] is None
    assert "no order of them could give" in collect_text(result)


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        ([0, 0, 0], {}, "nothing to rank"),
        ([2, 2, 2], {"by": "g"}, "no order to test"),
        ([1, 1, 2], {"exact": True}, "no ties"),
        ([1, 2, 3], {"by": "g", "alternative": "less"}, "for one or two samples"),
    ],
)
def test_unsupported_data_and_options_raise(y, options, message):
    with pytest.raises(UserError, match=message):
        run_rank_test("data.csv", pd.DataFrame({"y": y, "g": list("abc")}), column="y", **options)


@pytest.mark.parametrize(
    ("values", "options", "reason"),
    [
        ([3, 4, 5, 7, 9], {"mu": 3}, "A value equals 3"),
        ([0, 0, 1, -2, 4], {"paired_with": "before"}, "Some differences equal 0"),
        ([3, 2, 4, 7, 9], {"mu": 3}, "There are ties"),
        ([4, 4, 5, 7, 9], {"mu": 3}, "There are ties"),
    ],
)
def test_approximation_note_distinguishes_zeros_from_ties(values, options, reason):
    frame = pd.DataFrame({"y": values, "before": 0})
    notes = run_rank_test("data.csv", frame, column="y", **options).notes
    assert any(note.startswith(f"{reason}, so the p-value is from") for note in notes)
