import functools
import math

import pandas as pd
import pytest
from harness import R, collect_text, run_spec
from listing_runner import LANGUAGES, check_listings

from lecturekit.errors import UnsupportedDataError, UserError


def run_likelihood(options, frame=None, dataset="data.csv"):
    header = "" if frame is None else f"dataset: {dataset}\n"
    spec = f"{header}steps:\n  s: {{kind: likelihood, {options}}}"
    return run_spec(spec, frame)["s"]


@pytest.mark.parametrize(
    ("entry", "data"),
    [
        ("coin_likelihood_9_of_13", "successes: 9, trials: 13"),
        ("coin_likelihood_6_of_9", "sequence: HHTHTHHTH"),
    ],
)
def test_likelihoods_match_r(entry, data):
    result = run_likelihood(f"{data}, candidates: [0.5, 0.75, 0.85]")
    for candidate, row, key in zip(
        result.values["candidates"], result.tables["candidates"].rows, (50, 75, 85), strict=True
    ):
        for name, r_name in (("likelihood", "sequence"), ("count_probability", "count")):
            expected = pytest.approx(R[entry]["values"][f"{r_name}.p{key}"], rel=1e-8)
            assert candidate[name] == expected
            assert row[name] == expected
    assert result.values["best"] == 0.75


@pytest.mark.parametrize(
    "sequence",
    [
        "HHTH",
        "H H T H",
        "'h, H, t, h'",
        "HH TH",
        "[heads, heads, tails, heads]",
        "1101",
        "yes yes no yes",
        "TTFT",
        "ABAA, success: A",
        "red red blue red, success: red",
    ],
)
def test_sequence_formats(sequence):
    values = run_likelihood(f"sequence: {sequence}").values
    assert (values["successes"], values["n"], values["estimate"]) == (3, 4, 0.75)


def test_sequence_of_tails_counts_heads():
    for result in (
        run_likelihood("sequence: TTT"),
        run_likelihood("column: x", pd.DataFrame({"x": list("TTT")})),
    ):
        assert result.text["data"] == "0 heads in 3 tosses"
        assert "The other outcome may still be possible" in result.notes[0]


def test_column_defines_success_and_withholds_order():
    frame = pd.DataFrame({"result": ["fail", "pass", "pass", None], "id": range(4)})
    result = run_likelihood("column: result", frame)
    assert result.values["estimate"] == pytest.approx(2 / 3)
    assert result.text["definition"] == "Call it a success when result is “pass”."
    assert result.text["sequence"] == ""
    assert "left out" in result.notes[0]


def test_repeated_measures_are_rejected():
    frame = pd.DataFrame({"x": list("HTHH"), "who": list("aabb")})
    with pytest.raises(UnsupportedDataError, match="independent"):
        run_likelihood("column: x", frame, "{file: data.csv, id: who}")


def test_log_likelihood_does_not_underflow():
    result = run_likelihood("successes: 6000, trials: 10000, candidates: [0.5, 0.6]")
    assert result.values["candidates"][0]["log_likelihood"] == pytest.approx(-1e4 * math.log(2))
    assert str(result.values["candidates"][0]["likelihood"]) == "5.01 × 10⁻³⁰¹¹"
    assert result.values["best"] == 0.6


def test_tied_and_impossible_candidates():
    assert "share the highest" in collect_text(
        run_likelihood("sequence: HT, candidates: [0.3, 0.7]")
    )
    assert "impossible if p = 0 or p = 1" in collect_text(
        run_likelihood("sequence: HT, candidates: [0, 1]")
    )
    assert run_likelihood("sequence: HT, candidates: [0.5, 1]").values["ratio"] is None
    table = run_likelihood("sequence: HT, candidates: [0.5, 1]").tables["candidates"]
    assert (table.rows[1]["log_likelihood"], table.cells[1][2]) == (None, "−∞")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("candidates: 0.5", "needs the outcomes"),
        ("sequence: HHXT", "this has 3"),
        ("sequence: ABAB", "Add `success:` with A or B"),
        ("sequence: ABAB, success: C", "no outcome"),
        ("sequence: HT, successes: 1, trials: 2", "more than one way"),
        ("successes: 3", "needed together"),
        ("successes: 3, trials: 2", "cannot be 3 successes"),
        ("sequence: HT, candidates: [0.5, 1/2]", "listed twice"),
    ],
)
def test_invalid_options(options, message):
    with pytest.raises(UserError, match=message):
        run_likelihood(options)


@functools.cache
def run_listing_spec():
    frame = pd.DataFrame({"pass mark": [1, 0, 1, None, 1, 0], "year": [1, 1, 1, 1, 1, 2]})
    spec = """
        dataset: data.csv
        steps:
          sequence: {kind: likelihood, sequence: HHTHT, candidates: [0.5, 2/3]}
          column: {kind: likelihood, column: pass mark, where: year == 1, candidates: [0.25, 1]}
          underflow: {kind: likelihood, successes: 6000, trials: 10000}
    """
    return run_spec(spec, frame)


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("name", ["sequence", "column", "underflow"])
def test_likelihood_listings(name, language):
    results = run_listing_spec()
    first = results[name].values["candidates"][0]
    height = first["relative" if name == "underflow" else "likelihood"]
    check_listings(
        results[name],
        results.datasets,
        language,
        values=["estimate", f"candidates.0.{'log_' * (name != 'sequence')}likelihood"],
        coordinates={"curve": {"x": [first["p"]], "y": [height]}},
    )
