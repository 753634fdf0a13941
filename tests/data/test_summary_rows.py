"""Rows that are not observations are skipped, ambiguous rows stop, and all others are kept."""

from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from exports import EXAM, QUIZ, STUDENTS, read_export, summarize_scores
from harness import ROOT
from statsmodels.datasets import cpunish

from lecturekit.errors import UserError

HEADER = ["name", "group", "quiz", "exam"]
MEANS, SUMS = summarize_scores(np.mean), summarize_scores(np.sum)
SDS = summarize_scores(partial(np.std, ddof=1))
HIGHEST, LOWEST = [9, 91.2], [3, 47.1]
BLOCKS = [STUDENTS[:4], STUDENTS[4:8], STUDENTS[8:]]
DISTRICTS = [
    [f"District {letter}", pupils, spending, round(spending / pupils, 1)]
    for letter, pupils, spending in zip(
        "ABCDEFGH",
        [104, 250, 131, 187, 96, 322, 145, 210],
        [91_300, 231_870, 120_455, 180_020, 99_140, 280_615, 139_990, 201_480],
        strict=True,
    )
]


def add_footer(*rows):
    return [*STUDENTS, *([label, "", *values] for label, values in rows)]


def add_top_rows(*rows):
    return [*([label, "", *values] for label, values in rows), *STUDENTS]


def add_subtotals(format_label, function=np.sum, *, is_above=False):
    rows = []
    for block in BLOCKS:
        summary = [*format_label(block[0][1]), *summarize_scores(function, 1, block)]
        rows += [summary, *block] if is_above else [*block, summary]
    return rows


EXPORTS = {
    "points possible": add_top_rows(("    Points Possible", [10, 100])),
    "max marks": add_top_rows(("Max marks", [10, 100])),
    "out of": add_top_rows(("Out of", [10, 100])),
    "out of at the end": add_footer(("Out of", [10, 100])),
    "maximum on top": add_top_rows(("Maximum", [10, 100])),
    "extra credit": add_top_rows(("Points possible", [8, 80])),
    "read only": add_top_rows(("Points Possible", [10, "(read only)"])),
    "weights": add_top_rows(("Weight", [0.3, 0.7])),
    "percent weights": add_top_rows(("Max points", [10, 100]), ("Weight", ["30%", "70%"])),
    "due dates": add_top_rows(("Due date", ["2026-03-01", "2026-05-20"]), ("Out of", [10, 100])),
    "answer key": add_top_rows(("ANSWER KEY", [10, 100])),
    "barème": add_top_rows(("Barème", [10, 100])),
    "höchstpunktzahl": add_top_rows(("Höchstpunktzahl", [10, 100])),
    "canvas": [
        ["", "", "Manual Posting", ""],
        ["    Points Possible", "", 10, 100],
        *STUDENTS,
        ["Student, Test", "A", 0, ""],
    ],
    "test student in the middle": [*BLOCKS[0], ["Test Student", "B", 10, 100], *STUDENTS[4:]],
    "blackboard preview": [*STUDENTS, ["jlee_previewuser", "A", 10, 100]],
    "survey previews": [["x", "Survey Preview", 1, 1], ["y", "Survey Preview", 2, 2], *STUDENTS],
    "average": add_footer(("Average", MEANS)),
    "average on top": add_top_rows(("Average", MEANS)),
    "average in whole numbers": add_footer(("Class average", [7, 70])),
    "average truncated": add_footer(("Mean", [6.5, 70.0])),
    "average of one column": add_footer(("Mean", ["", MEANS[1]])),
    "average and sd": add_footer(("Average", MEANS), ("Standard deviation", SDS)),
    "population sd": add_footer(("SD", summarize_scores(np.std))),
    "top score": add_footer(("Top score", HIGHEST)),
    "sample student": [["Sample Student", "A", 8, 80], *STUDENTS],
    "column numbers": [["(1)", "(2)", "(3)", "(4)"], *STUDENTS],
    "class": add_footer(("Class", MEANS)),
    "moodle": add_footer(("Overall average", MEANS)),
    "highest and lowest": add_footer(("Highest", HIGHEST), ("Lowest", LOWEST)),
    "max and min": add_footer(("Max", HIGHEST), ("Min", LOWEST)),
    "full block": add_footer(
        ("n", [12, 12]),
        ("Mean", MEANS),
        ("Median", [7, 71.8]),
        ("Mode", [7, ""]),
        ("Std. Dev.", SDS),
        ("Q1", [5.75, 60.95]),
        ("High", HIGHEST),
        ("Low", LOWEST),
        ("Range", [6, 44.1]),
    ),
    "unlabelled highest and lowest": add_footer(("", HIGHEST), ("", LOWEST)),
    "mean with sd in one cell": add_footer(("Mean ± SD", ["6.6 ± 1.9", "70.1 ± 13.9"])),
    "out of as text": add_top_rows(("Out of", ["/10", "/100"])),
    "count": add_footer(("Count", [12, 12])),
    "block with a title": add_footer(("Summary", ["", ""]), ("Mean", MEANS), ("SD", SDS)),
    "block after a blank row": [*STUDENTS, [], *add_footer(("Mean", MEANS), ("Max", HIGHEST))[12:]],
    "average above a note": [*add_footer(("Average", MEANS)), ["Source: registry"]],
    "both ends": [*add_top_rows(("Out of", [10, 100])), ["Average", "", *MEANS]],
    "label in the second column": [*STUDENTS, ["", "Average", *MEANS]],
    "label with a count": add_footer(("Mean (n = 12)", MEANS)),
    "mittelwert": add_footer(("Mittelwert", MEANS), ("Standardabweichung", SDS)),
    "moyenne": add_footer(("Moyenne de la classe", MEANS), ("Écart-type", SDS)),
    "promedio": add_footer(("Promedio", MEANS), ("Mediana", [7, 71.8])),
    "chinese": add_footer(("平均分", MEANS), ("最高分", HIGHEST)),
    "unknown language": add_footer(("Cyfartaledd", MEANS), ("Gwyriad safonol", SDS)),
    "unlabelled mean": add_footer(("", MEANS)),
    "unlabelled mean and sd": add_footer(("", MEANS), ("", SDS)),
    "unlabelled total": add_footer(("", SUMS)),
    "total and mean": add_footer(("Total", SUMS), ("Mean", MEANS)),
    "total on top": add_top_rows(("All students", SUMS)),
    "total under any name": add_top_rows(("Year 9", SUMS)),
    "total in the middle": [*BLOCKS[0], ["England", "A", *SUMS], *STUDENTS[4:]],
    "total of sums and means": add_footer(("Total", [SUMS[0], MEANS[1]])),
    "subtotals": add_subtotals(lambda group: ["Subtotal", group]),
    "excel subtotals": [*add_subtotals(lambda g: ["", f"{g} Total"]), ["", "Grand Total", *SUMS]],
    "repeated totals": [*add_subtotals(lambda group: ["Total", group]), ["Total", "", *SUMS]],
    "unlabelled subtotals": add_subtotals(lambda group: ["", group]),
    "subtotals above": add_subtotals(lambda group: [f"Total {group}", group], is_above=True),
    "group means": add_subtotals(lambda group: [f"Group {group} average", ""], np.mean),
    "repeated means": add_subtotals(lambda group: ["Mean", group], np.mean),
    "totals by key": [*STUDENTS, *add_subtotals(lambda group: ["Total", group])[4::5]],
}


@pytest.mark.parametrize("export", EXPORTS)
def test_summary_rows_are_skipped_and_reported(read, export):
    dataset = read_export(read, [HEADER, *EXPORTS[export]])
    assert (dataset.frame["quiz"].tolist(), dataset.frame["exam"].tolist()) == (QUIZ, EXAM)
    assert any("Skipped row" in warning for warning in dataset.warnings)


@pytest.mark.parametrize("file_format", ["semicolon", "xlsx"])
@pytest.mark.parametrize("export", ["canvas", "full block", "excel subtotals", "percent weights"])
def test_summary_rows_are_skipped_in_other_formats(read, export, file_format):
    dataset = read_export(read, [HEADER, *EXPORTS[export]], file_format)
    assert dataset.frame["exam"].tolist() == EXAM


def sum_districts(label, rows=DISTRICTS):
    pupils, spending = (sum(row[index] for row in rows) for index in (1, 2))
    return [label, pupils, spending, round(spending / pupils, 1)]


@pytest.mark.parametrize(
    "rows",
    [
        [*DISTRICTS, sum_districts("State Totals")],
        [*DISTRICTS, sum_districts("Vermont")],
        [sum_districts("Statewide"), *DISTRICTS],
        [*DISTRICTS, ["Total", 1445, 1_345_000, 931]],
        [
            *DISTRICTS[:4],
            sum_districts("North", DISTRICTS[:4]),
            *DISTRICTS[4:],
            sum_districts("South", DISTRICTS[4:]),
            sum_districts("State"),
        ],
    ],
)
def test_total_beside_rate_is_skipped(read, rows):
    dataset = read_export(read, [["district", "pupils", "spending", "rate"], *rows])
    assert dataset.frame["spending"].tolist() == [row[2] for row in DISTRICTS]


def test_summary_row_is_skipped_whatever_the_declared_types(read):
    config = "columns: {group: {levels: [A, B, C]}, quiz: {type: ordinal, levels: [3,4,5,6,7,8,9]}}"
    dataset = read_export(read, [HEADER, *STUDENTS, ["", "Average", *MEANS]], config=config)
    assert (dataset.about.n, dataset.column_errors) == (12, {})


def test_label_among_numeric_ids_is_skipped(read):
    rows = [[9000 + index, *row[2:]] for index, row in enumerate(STUDENTS)]
    dataset = read_export(read, [["id", "quiz", "exam"], ["Max", 10, 100], *rows])
    assert dataset.frame["exam"].tolist() == EXAM


def test_total_of_long_file_is_skipped(read):
    values = np.random.default_rng(1).integers(1000, size=21_000).tolist()
    rows = [["shop", "sales"], *([f"s{i}", value] for i, value in enumerate(values))]
    assert read_export(read, [*rows, ["Chain", sum(values)]]).about.n == 21_000


ORDINARY = {
    "district named Average": [*STUDENTS, ["Average", "C", 4, 58.2]],
    "Average first": [["Average", "A", 9, 83.0], *STUDENTS],
    "company named Total": [*BLOCKS[0], ["Total", "C", 7, 88.4], *STUDENTS[4:]],
    "model named Ensemble": [*STUDENTS, ["Ensemble", "C", 7, 88.4]],
    "Total is the largest": [["Total", "A", 14, 184.3], *STUDENTS],
    "Total Energies": [*STUDENTS, ["Total Energies", "C", 12, 140.9]],
    "students Max and Min": [*STUDENTS, ["Max", "C", 9, 93.5], ["Min", "C", 5, 60.1]],
    "Max first": [["Max", "A", 8, 77.3], *STUDENTS],
    "Mark Best": [*STUDENTS, ["Mark Best", "C", 5, 60.1]],
    "topic in the middle": [*BLOCKS[0], ["Standard deviation", "B", 6, 71.0], *STUDENTS[4:]],
    "rating": [
        [row[0], ["Good", "Average", "Poor"][i % 3], *row[2:]] for i, row in enumerate(STUDENTS)
    ],
    "comment": [*STUDENTS, ["Zed", "class average", 2, 40.0]],
    "band above average": [*STUDENTS, ["Above average", "C", 8, 80.0]],
    "first student with full marks": [["Aaron Abel", "A", 10, 100], *STUDENTS],
    "doses that add up": [[f"r{i}", "ABC"[i % 3], i % 7, 100 + i % 3 * 100] for i in range(24)],
    "no name": [*STUDENTS, ["", "C", 5, 60.1]],
    "no marks": [*STUDENTS, ["Zed", "C", "", ""]],
    "centre point": [
        *([f"run {i}", "A", x, y] for i, (x, y) in enumerate([(2, 40), (8, 40), (2, 80), (8, 80)])),
        ["run 5", "A", 5, 60],
    ],
    "table of statistics": [
        [name, "A", *values]
        for name, values in [("mean", MEANS), ("std", SDS), ("min", LOWEST), ("50%", [7, 71.8])]
    ],
}


@pytest.mark.parametrize("export", ORDINARY)
def test_observations_with_summary_names_are_kept(read, export):
    assert read_export(read, [HEADER, *ORDINARY[export]]).about.n == len(ORDINARY[export])


def test_student_named_max_counts_towards_average(read):
    rows = [*STUDENTS, ["Max", "C", 2, 35.0]]
    average = ["Average", "", *summarize_scores(np.mean, 2, rows)]
    assert read_export(read, [HEADER, *rows, average]).frame["exam"].tolist() == [*EXAM, 35]


AMBIGUOUS = {
    "stale average": ([*STUDENTS, ["Average", "C", 6.3, 68.9]], 14, "6.3"),
    "stale total": ([*STUDENTS, ["Total", "C", 72, 770.0]], 14, "72"),
    "last total that fits no sum": ([*STUDENTS, ["Total", "C", 7, 88.4]], 14, "7"),
    "target": ([*STUDENTS, ["Target", "C", 8, 75]], 14, "8"),
    "benchmark on top": ([["Benchmark", "A", 8, 72.5], *STUDENTS], 2, "8"),
    "abbreviated points": ([["Poss. Pts", "A", 10, 100], *STUDENTS], 2, "10"),
    "number passing": ([*STUDENTS, ["Number passing", "C", 10, 11]], 14, "10"),
    "percentile": ([*STUDENTS, ["90th percentile", "C", 8.9, 88.0]], 14, "8.9"),
    "aggregate of countries": ([["Euro area", "A", 31, 402.0], *STUDENTS], 2, "31"),
    "worth": ([["Worth", "A", 10, 100], *STUDENTS], 2, "10"),
    "Max with full marks": ([["Max", "A", 10, 100], *STUDENTS], 2, "10"),
    "national average": ([*STUDENTS, ["National average", "C", 4, 51.0]], 14, "4"),
    "Total with full marks": ([["Total", "A", 10, 100], *STUDENTS], 2, "10"),
    "unlabelled maximum": (add_top_rows(("", [10, 100])), 2, "10"),
    "unlabelled weights": (add_top_rows(("", [0.4, 0.6])), 2, "0.4"),
    "row below the average": (add_footer(("Average", MEANS), ("Last year", [8, 75])), 15, "8"),
}


@pytest.mark.parametrize("export", AMBIGUOUS)
def test_ambiguous_row_stops_until_config_settles_it(read, export):
    rows, line, value = AMBIGUOUS[export]
    pattern = rf'(?s)Row {line}\b.*"quiz" is {value}.*skip_rows: \[{line}\].*keep_rows: \[{line}\]'
    with pytest.raises(UserError, match=pattern):
        read_export(read, [HEADER, *rows])
    assert read_export(read, [HEADER, *rows], config=f"skip_rows: [{line}]").about.n == 12
    assert read_export(read, [HEADER, *rows], config=f"keep_rows: [{line}]").about.n == 13


@pytest.mark.parametrize(
    "config",
    [
        "keep_rows: 14",
        "keep_rows: all",
        "last_row: 14",
        "columns: {group: {levels: [A, B, C, Total]}}",
    ],
)
def test_config_keeps_summary_row(read, config):
    rows = [HEADER, *STUDENTS, ["Year", "Total", *SUMS]]
    assert read_export(read, rows, config=config).about.n == 13


PLOTNINE = Path(find_spec("plotnine").origin).parent / "data"


@pytest.mark.parametrize(
    "path",
    [*sorted(ROOT.glob("data/*.csv")), *sorted(PLOTNINE.glob("*.csv"))],
    ids=lambda p: p.stem,
)
def test_public_data_sets_lose_no_row(read, path):
    content = path.read_bytes()
    assert read(content, "rows: rows").about.n == len(content.splitlines()) - 1


@pytest.mark.parametrize(
    "values",
    [
        [1, 2, 3, 4, 10],
        [10, 20, 30, 40, 100],
        [2**i for i in range(9)],
        [21, 34, 55, 89, 144, 233, 377, 610, 987],
    ],
)
def test_outlier_equal_to_small_sum_is_kept(read, values):
    assert read("\n".join(map(str, ["x", *values]))).frame["x"].tolist() == values


def test_coincident_sum_in_one_column_is_kept(read):
    # Texas had as many executions as the other 16 states together.
    assert read(cpunish.load_pandas().data.to_csv(index=False)).about.n == 17


def test_total_of_rates_stops(read):
    rows = [["area", "pass rate"], *([row[0], row[3]] for row in STUDENTS), ["Total", 76.0]]
    with pytest.raises(UserError, match=r"skip_rows: \[14\]"):
        read_export(read, rows)


def test_mean_below_blank_row_needs_no_label(read):
    rows = [["exam"], *([exam] for exam in EXAM), [], [MEANS[1]]]
    assert read_export(read, rows).frame["exam"].tolist() == EXAM


def test_subtotals_above_their_blocks_need_no_label(read):
    north, south = DISTRICTS[:4], DISTRICTS[4:]
    blocks = [sum_districts("North", north), *north, sum_districts("South", south), *south]
    rows = [["area", "pupils", "spending", "rate"], sum_districts("England"), *blocks]
    assert read_export(read, rows).frame["pupils"].tolist() == [row[1] for row in DISTRICTS]


@pytest.mark.parametrize("sort_index", [0, 1])
def test_level_that_sums_other_levels_is_skipped(read, sort_index):
    rows = [
        [name, sex, count]
        for name, men, women, _ in DISTRICTS
        for sex, count in [("Persons", men + women), ("Males", men), ("Females", women)]
    ]
    rows.sort(key=lambda row: row[sort_index])
    frame = read_export(read, [["area", "sex", "deaths"], *rows]).frame
    assert (len(frame), set(frame["sex"])) == (16, {"Males", "Females"})


def test_total_of_rounded_counts_is_skipped(read):
    rows = [*DISTRICTS, sum_districts("England")]
    rounded = [[name, round(pupils, -1), round(spending, -3)] for name, pupils, spending, _ in rows]
    assert read_export(read, [["area", "pupils", "spending"], *rounded]).about.n == 8


def test_total_in_stata_file_is_skipped(read, tmp_path):
    frame = pd.DataFrame([*DISTRICTS, sum_districts("Total")], columns=["area", "n", "cost", "r"])
    frame.to_stata(tmp_path / "d.dta", write_index=False)
    assert read(name="d.dta").frame["n"].tolist() == [row[1] for row in DISTRICTS]
    assert read(config="keep_rows: [9]", name="d.dta").about.n == 9


def test_retailer_named_target_is_kept(read):
    rows = [["store", *HEADER[1:]], *STUDENTS, ["Target", "C", 8, 75]]
    assert read_export(read, rows).about.n == 13


def test_average_between_low_and_high_is_kept(read):
    assert read("ability,x,y\nLow,3,10\nAverage,5,20\nHigh,7,30\n").about.n == 3


@pytest.mark.parametrize("years", [[2020], range(2000, 2020)])
def test_aggregates_among_countries_stop(read, years):
    names = ["Brazil", "Chad", "Europe", "France", "India", "Japan", "World", "Yemen", "Zambia"]
    pairs = [(name, year) for name in names for year in years]
    values = np.random.default_rng(1).uniform(50, 85, len(pairs)).round(2)
    frame = pd.DataFrame(pairs, columns=["country", "year"]).assign(life=values)
    with pytest.raises(UserError, match=rf'"Europe".*holds for {2 * len(years) - 1} more'):
        read(frame.to_csv(index=False))
    assert read(config="keep_rows: all").about.n == len(pairs)


@pytest.mark.parametrize(
    "content",
    [
        "state,n\nCalifornia,137\nIowa,31\nOhio,52\nUtah,17\nMaine,25\nIdaho,12\n",
        "company,revenue\nShell,381\nBP,241\nExxon,413\nChevron,246\nEni,132\nTotal,203\n",
        "section,words\nSport,410\nWorld,655\nArts,380\nMoney,720\nFood,515\nTravel,290\n",
    ],
)
def test_row_among_its_peers_is_kept(read, content):
    assert read(content).about.n == 6
