"""No kind publishes an identifier or a comment. Every such value here holds the mark."""

import pickle
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from awkward import generate_case
from harness import run_spec

from lecturekit.data.privacy.scanning import find_masked_value
from lecturekit.errors import UnsupportedDataError, UserError
from lecturekit.kinds.registry import KIND_NAMES

MARK = re.compile(r"(?i)zqmark|(?<![\d.])73,?1\d\d,?\d{3}\b")


def make_class(student_count, occasion_count=1):
    rng = np.random.default_rng(0)
    students = np.repeat(np.arange(student_count), occasion_count)
    letters = ["".join(chr(97 + int(digit)) for digit in str(student)) for student in students]
    return pd.DataFrame(
        {
            "a": [f"Zqmark{text}" for text in letters],
            "b": [f"zqmark{text}@example.invalid" for text in letters],
            "c": 73100001 + 7 * students,
            "d": ["none" if s % 3 else f"zqmark remark {s} about the course" for s in students],
            "arm": np.where(students % 2, "drug", "placebo"),
            "passed": np.where(students % 5 < 3, "yes", "no"),
            "visit": np.resize(["before", "after"][:occasion_count], len(students)),
            "x": rng.normal(20, 4, len(students)).round(1),
            "y": rng.normal(60, 9, len(students)).round(1),
        }
    )


def assert_no_mark(ran):
    for name, result in ran.items():
        tables = {
            key: replace(table, cells=[], rows=[]) if table.private else table
            for key, table in result.tables.items()
        }
        published = replace(result, tables=tables, warnings=[])
        assert not MARK.search(repr(published)), name
        for chart in ran.findings[name].figures.values():
            assert b"qmark" not in pickle.dumps(replace(chart, rebuild=None)), name


FIT = {"model": "fit"}
STEPS = {
    "overview": [{}, {"columns": ["a", "d"]}],
    "summary": [{}, {"by": "arm"}],
    "plot": [{}, {"x": "x", "y": "y", "by": "arm"}],
    "correlation": [{}],
    "contingency": [{"x": "arm", "y": "passed"}],
    "t_test": [{"column": "y", "by": "arm"}],
    "rank_test": [{"column": "y", "by": "arm"}],
    "proportion_test": [{"column": "passed"}],
    "anova": [FIT],
    "regression": [{"formula": "y ~ . - visit"}],
    "diagnostics": [FIT],
    "predict": [FIT],
    "compare": [{"models": ["fit", "null"]}],
    "cross_validation": [{"models": ["fit"], "folds": 2}],
    "bootstrap": [FIT | {"reps": 40}],
    "permutation": [{"column": "y", "by": "arm", "reps": 40}],
    "distribution": [{"family": "normal", "column": "y"}],
    "simulate": [{"n": 4}, {"n": 4, "scheme": "cluster", "by": "a"}],
    "sampling": [{"column": "y", "sizes": [3], "reps": 20}],
    "power": [{"column": "y", "by": "arm", "effect": 5, "n": 30}],
    "likelihood": [{"column": "passed"}],
    "bayes": [{"column": "passed", "prior": {"family": "beta", "a": 1, "b": 1}}],
    "python": [{"function": "own.py:compute"}],
}
MODELS = {
    "fit": {"kind": "regression", "formula": "y ~ x"},
    "null": {"kind": "regression", "formula": "y ~ 1"},
}


@pytest.mark.parametrize("kind", KIND_NAMES)
@pytest.mark.parametrize(("student_count", "occasion_count"), [(6, 1), (18, 2)])
def test_kind_publishes_no_mark(kind, student_count, occasion_count, tmp_path):
    (tmp_path / "own.py").write_text("def compute(rows): return {'n': len(rows), 'rows': rows}")
    frame = make_class(student_count, occasion_count)
    frame.to_csv(tmp_path / "class.csv", index=False)
    config = {"file": str(tmp_path / "class.csv")} | ({"id": "a"} if occasion_count > 1 else {})
    for options in STEPS[kind]:
        step = {"kind": kind, "demonstrate": "failure", **options}
        steps = (MODELS if {"model", "models"} & options.keys() else {}) | {"step": step}
        ran = run_spec({"dataset": config, "steps": steps}, root=tmp_path)
        assert occasion_count > 1 or not ran["step"].values["failed"]
        assert_no_mark(ran)


@pytest.mark.parametrize("kind", sorted(set(KIND_NAMES) - {"python"}))
def test_kind_publishes_no_mark_when_options_name_it(kind):
    for seed in range(8):
        spec, frame = generate_case(kind, seed)
        config = spec["dataset"]
        config["share"] = False
        # The id, and by turns a column that the step takes for groups.
        for name in (frame.columns[-1], frame.columns[4 + seed % 4]):
            frame[name] = frame[name].map("zqmark{}@example.invalid".format)
            frame[name] = frame[name].str.replace(r"[^\w@.]", "", regex=True)
            config["columns"].pop(name, None)
        spec["steps"]["tried"]["demonstrate"] = "failure"
        try:
            assert_no_mark(run_spec(spec, frame))
        except UnsupportedDataError as refusal:
            assert "zqmark" not in refusal.message
        except UserError:
            continue


def run_step(frame, config=None, **step):
    spec = {"dataset": {"file": "data.csv", **(config or {})}, "steps": {"step": step}}
    return run_spec(spec, frame)


@pytest.mark.parametrize(
    "options",
    [
        {"kind": "summary", "columns": ["d"]},
        {"kind": "summary", "by": "a"},
        {"kind": "plot", "x": "a", "y": "y"},
        {"kind": "plot", "x": "y", "figure": {"facet": "a"}},
        {"kind": "regression", "formula": "y ~ c"},
        {"kind": "regression", "formula": 'y ~ I(a == "Zqmarkb")'},
    ],
)
def test_naming_a_masked_column_explains_the_override(options):
    with pytest.raises(UserError, match="`type:`"):
        run_step(make_class(6), **options)


@pytest.mark.parametrize(
    ("condition", "row_count"),
    [('a != "Zqmarkb"', 17), ('a %in% c("Zqmarkb", "Zqmarkc")', 2), ("c != 73100008 & x > 0", 17)],
)
def test_where_selects_individuals_without_naming_them(condition, row_count):
    ran = run_step(make_class(18), kind="summary", columns="y", where=condition)
    assert ran["step"].values["n"] == row_count
    assert_no_mark(ran)


def test_factor_of_masked_column_has_pseudonyms_and_the_same_fit():
    frame, step = make_class(6, 2), {"kind": "regression", "formula": "y ~ x + factor(a)"}
    ran = run_step(frame, {"id": "a"}, **step)
    expected = run_step(frame, {"id": "a", "share": True}, **step)["step"].values["terms"]
    actual = ran["step"].values["terms"]
    assert [term["estimate"] for term in actual.values()] == [
        term["estimate"] for term in expected.values()
    ]
    assert_no_mark(ran)


def test_large_class_publishes_no_mark():
    ran = run_step(make_class(2500, 2), kind="summary")
    assert list(ran["step"].values["columns"]) == ["arm", "passed", "visit", "x", "y"]
    assert_no_mark(ran)


@pytest.fixture
def run_function(tmp_path):
    def run_function(expression, share=False, **options):
        frame = make_class(18).assign(a=lambda frame: frame["a"] + " Zqmarkfamily")
        frame.to_csv(tmp_path / "class.csv", index=False)
        (tmp_path / "own.py").write_text(f"def compute(rows):\n    return {expression}\n")
        step = {"kind": "python", "function": "own.py:compute", **options}
        config = {"file": str(tmp_path / "class.csv"), "share": share}
        return run_spec({"dataset": config, "steps": {"step": step}}, root=tmp_path)["step"]

    return run_function


TABLES_OF_INDIVIDUALS = [
    "rows[['a', 'y']].rename(columns={'a': 'Student'})",
    "rows.set_index('b')[['y']].T",
    "rows.groupby('a')['y'].mean()",
    "rows[['c', 'y']].astype(float)",
    "rows['d'].value_counts()",
]


@pytest.mark.parametrize("expression", [*TABLES_OF_INDIVIDUALS, "rows[['x', 'y']].T * 2"])
def test_python_table_is_withheld_by_default(run_function, expression):
    result = run_function(expression)
    assert result.tables["table"].private
    assert "`aggregates: [table]`" in result.warnings[0]


def test_python_aggregate_is_published(run_function):
    result = run_function("rows.groupby('arm')['y'].describe()", aggregates="table")
    assert (result.tables["table"].private, result.warnings) == (False, [])
    with pytest.raises(UserError, match='Did you mean "table"'):
        run_function("rows.describe()", aggregates="tabel")


@pytest.mark.parametrize("expression", TABLES_OF_INDIVIDUALS)
def test_python_aggregate_with_identifiers_is_rejected(run_function, expression):
    with pytest.raises(UserError, match=r'The table "table" holds .* not shared'):
        run_function(expression, aggregates="table")


@pytest.mark.parametrize(
    "expression",
    [
        "rows['a'].tolist()",
        "{'scores': dict(zip(rows['b'], rows['y']))}",
        "{rows['a'][0].split()[0]: 1}",
        "f\"The best is {rows['a'][3].upper()}.\"",
        "'Ask ' + rows['a'][3].split()[0]",
        "'Ask ' + rows['a'][3].split()[0].lower()",
        "'Ask ' + rows['b'][3].split('@')[0]",
        "int(rows['c'][2])",
        "'One said: ' + rows['d'][0][:24]",
        "rows.to_string()",
        "rows.plot.bar(x='a', y='y')",
        "int((rows['c'] != '73100008').sum())",
        "len(rows)  # without Zqmarkb",
    ],
)
def test_python_output_with_identifiers_is_rejected(run_function, expression):
    with pytest.raises(UserError, match="private because the data set is not shared"):
        run_function(expression)


def test_python_sentence_may_share_common_words_with_a_comment():
    frame = pd.DataFrame({"comment": ["zqmark the mean of the scores was odd"]})
    dataset = run_step(frame, kind="overview").datasets["data"]
    assert not find_masked_value(dataset, {"text": ["This is the mean of the class."]})
    assert find_masked_value(dataset, {"text": ["The scores was odd."]})


def test_python_function_computes_on_real_text(run_function):
    result = run_function("{'longest': int(rows['d'].str.len().max()), 'remark': 'none failed'}")
    assert result.values["longest"] == len("zqmark remark 15 about the course")


def test_python_function_gets_only_the_shared_identifiers_that_it_names(run_function):
    result = run_function("[*rows.columns, rows.b.size, len(rows['d'])]", share=True)
    assert result.values["value"][:3] == ["b", "d", "arm"]
    with pytest.raises(UserError, match="`share: true`"):
        run_function("rows[chr(97)]", share=True)


@pytest.mark.parametrize("is_shared", [True, False])
def test_diagnostics_prints_row_numbers_only_for_shared_data(is_shared):
    frame = make_class(18)
    frame.loc[6, ["x", "y"]] = 60, 200
    steps = {
        "fit": {"kind": "regression", "formula": "y ~ x"},
        "checks": {"kind": "diagnostics", "model": "fit"},
    }
    spec = {"dataset": {"file": "data.csv", "share": is_shared}, "steps": steps}
    result = run_spec(spec, frame)["checks"]
    assert ("row 7" in result.text["influence"]) == is_shared
    assert ("Row" in result.tables["influence"].headings) == is_shared
