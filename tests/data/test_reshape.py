"""The config keys `drop`, `frequency` and `pivot_longer`."""

import pandas as pd
import pytest
from harness import run_spec
from listing_runner import LANGUAGES, check_listings

from lecturekit.data.copy import format_cleaned_csv
from lecturekit.errors import UserError

WIDE = "name,arm,week2,week10,week1\nAda,x,1,2,3\nBen,y,4,,6\nCleo,x,7,8,9\n"
PIVOT = "pivot_longer: {columns: week*, names_to: week, values_to: score}\n"
TALLY = "colour,size,n\nred,1,3\nblue,4,1\ngreen,9,0\n"
# R's sleep data.
DRUG_1 = [0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0]
DRUG_2 = [1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4]


@pytest.mark.parametrize(
    ("selector", "expected"),
    [
        ("name", ["arm", "week2", "week10", "week1"]),
        ("[arm, week1*]", ["name", "week2"]),
        ("arm:week10", ["name", "week1"]),
    ],
)
def test_drop_removes_columns(read, selector, expected):
    dataset = read(WIDE, f"drop: {selector}")
    assert list(dataset.frame) == list(dataset.columns) == expected


def test_drop_runs_after_derive_and_removes_faults(read):
    content = "a,b,c\n" + "".join(f"{i},{2 * i},{i if i != 3 else 'x'}\n" for i in range(9))
    dataset = read(content, "derive: {total: a + b}\ndrop: [a, c]")
    assert dataset.frame["total"].tolist() == [3 * i for i in range(9)]
    assert (list(dataset.all_columns()), dataset.warnings) == (["b", "total"], [])
    with pytest.raises(UserError, match='"a" is under `drop`'):
        dataset["a"]


def test_copy_of_dropped_identifier_stays_private(read):
    assert read(WIDE, "derive: {who: name}\ndrop: name")["who"].sensitive


def test_frequency_expands_rows_before_derive(read):
    dataset = read(TALLY, "frequency: n\nshare: true\nderive: {centred: size - mean(size)}")
    assert dataset.about.n == 4
    expected = b"colour,size,centred\n" + b"red,1,-0.75\n" * 3 + b"blue,4,2.25\n"
    assert format_cleaned_csv(dataset) == expected
    assert list(dataset["colour"].levels) == ["blue", "green", "red"]
    with pytest.raises(UserError, match="already has one row for each case"):
        dataset["n"]


def test_frequency_ignores_total_row_and_missing_codes(read):
    content = "face,n\n" + "".join(f"f{i},{n}\n" for i, n in enumerate([2, 3, 1, 2, 4, 3, 99]))
    assert read(content + "Total,114\n", "frequency: n\nmissing: [99]").about.n == 114


@pytest.mark.parametrize(
    ("count", "message"),
    [
        ("-2", r'd\.csv:3\n  Column "n" has the negative count -2 in row 3'),
        ("1.5", "fractional count 1.5 in row 3"),
        ("", "no count in row 3"),
        ("many", '"many" in row 3'),
        ("9e9", "add up to 9,000,000,003"),
    ],
)
def test_frequency_rejects_invalid_count(read, count, message):
    with pytest.raises(UserError, match=message):
        read(TALLY.replace("4,1", f"4,{count}"), "frequency: n")


def run_steps(config, steps, columns):
    spec = {"title": "T", "dataset": {"file": "data.csv", "share": True, **config}, "steps": steps}
    return run_spec(spec, pd.DataFrame(columns))


@pytest.mark.parametrize("option", [{}, {"frequency": "n"}])
def test_frequency_is_applied_once_in_contingency(option):
    step = {"kind": "contingency", "x": "colour", **option}
    columns = {"colour": ["red", "blue", "green"], "n": [20, 10, 0]}
    result = run_steps({"frequency": "n"}, {"fit": step}, columns)["fit"]
    # chisq.test(c(20, 10, 0))
    assert (result.values["statistic"], result.values["df"]) == (pytest.approx(20), 2)


def test_second_frequency_in_contingency_is_rejected():
    step = {"kind": "contingency", "x": "colour", "frequency": "m"}
    with pytest.raises(UserError, match="would count rows twice"):
        run_steps(
            {"frequency": "n"}, {"fit": step}, {"colour": ["a", "b"], "n": [2, 3], "m": [1, 2]}
        )


def test_pivot_keeps_column_order_and_sets_id(read):
    dataset = read(WIDE, PIVOT + "derive: {double: 2 * score}")
    frame = dataset.frame
    assert list(frame) == ["subject", "name", "arm", "week", "score", "double"]
    assert list(dataset["week"].levels) == ["week2", "week10", "week1"]
    assert frame["double"].fillna(0).tolist() == [2, 4, 6, 8, 0, 12, 14, 16, 18]
    assert (dataset.about.id, frame["subject"].tolist()) == ("subject", list("111222333"))


def test_pivot_gives_numeric_names_after_prefix(read):
    config = (
        PIVOT.replace("}", ", names_prefix: week}") + "columns: {week: {type: number}}\nid: name"
    )
    dataset = read(WIDE, config)
    assert (dataset.about.id, dataset.frame["week"][:3].tolist()) == ("name", [2, 10, 1])


def test_pivot_inherits_settings_of_wide_columns(read):
    config = """pivot_longer: {columns: [pre, post], names_to: time, values_to: mood}
columns:
  pre: {label: before, type: ordinal, levels: [sad, calm], missing: unsure}
  post: {label: after, type: ordinal, levels: [sad, calm, glad]}
"""
    dataset = read("g,pre,post\na,sad,glad\na,unsure,calm\nb,calm,sad\n", config)
    assert dataset["time"].levels == {"pre": "before", "post": "after"}
    assert dataset.frame["mood"].cat.codes.tolist() == [0, 2, -1, 1, 1, 0]


def test_pivot_splits_merged_header(read):
    content = "g,Before,,After\n,pulse,mass (kg),pulse\na,60,70.5,80\nb,65,81.5,90\nc,70,64,99\n"
    config = "pivot_longer: {columns: [Before*, After*], names_to: [time, .value], names_sep: ' '}"
    dataset = read(content, config)
    assert dataset.frame["pulse"].tolist() == [60, 80, 65, 90, 70, 99]
    assert dataset.frame["mass (kg)"].isna().tolist() == [False, True] * 3
    assert dataset["mass (kg)"].unit.name == "kg"


def test_pivot_of_independent_groups_has_no_id(read):
    content = "control,treated\n1,4\n2,5\n3,\n"
    dataset = read(content, "pivot_longer: {columns: '*', paired: false}")
    assert (dataset.about.id, dataset.frame["value"].tolist()) == (None, [1, 4, 2, 5, 3])
    with pytest.raises(UserError, match="paired: true"):
        read(content, "pivot_longer: {columns: '*'}")


def test_pivot_of_two_way_table_gives_cases(read):
    config = "pivot_longer: {columns: [yes, no], names_to: cured, values_to: n}\nfrequency: n"
    dataset = read("arm,yes,no\ndrug,13,4\nplacebo,6,11\nTotal,19,15\n", config)
    assert dataset.about.id is None
    assert pd.crosstab(dataset.frame["arm"], dataset.frame["cured"]).values.tolist() == [
        [13, 4],
        [6, 11],
    ]


def test_pivot_of_tallied_pairs_gives_each_case_an_id(read):
    content = "pre,post,n\nyes,yes,3\nyes,no,2\nno,no,4\n"
    frame = read(content, "pivot_longer: {columns: [pre, post]}\nfrequency: n").frame
    pairs = frame.pivot(index="subject", columns="variable", values="value")
    assert pairs.value_counts().nlargest(3).tolist() == [4, 3, 2]


def test_pivot_keeps_identifiers_and_comments_private(read):
    rows = [
        f"{name},{name} was late again today,ok\n" for name in ["Zork", "Quill", "Vex", "Yarrow"]
    ]
    content = "who,comment 1,comment 2\n" + "".join(rows)
    dataset = read(
        content, "pivot_longer: {columns: comment*}\nshare: true\nrow: student\nrows: students"
    )
    assert format_cleaned_csv(dataset).startswith(b"subject,variable\n#")


def test_pivot_reports_row_of_file(read):
    fault = read(WIDE.replace("7,8", "7,8x"), PIVOT).column_errors["score"]
    assert '"8x" in row 4' in fault.message


@pytest.mark.parametrize(("paired", "expected"), [(True, 0.002832890), (False, 0.07939414)])
def test_pivot_gives_t_test_of_r(paired, expected):
    config = {"pivot_longer": {"columns": ["one", "two"], "names_to": "drug", "paired": paired}}
    step = {"kind": "t_test", "column": "value", "by": "drug"}
    result = run_steps(config, {"test": step}, {"one": DRUG_1, "two": DRUG_2})["test"]
    assert result.values["p_value"] == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("drop: nmae", 'Did you mean "name"'),
        ("drop: '*'", "leaves no readable column"),
        ("drop: name\nid: name", "which `id` needs"),
        ("frequency: count", 'no column "count"'),
        ("keep_rows: 2\nskip_rows: 2", "in both"),
        ("keep_rows: some", "keep_rows"),
        ("pivot_longer: {cols: week*}", 'Did you mean "columns"'),
        ("pivot_longer: {columns: day*}", r'd\.yml:2\n  There is no column "day\*"'),
        ("pivot_longer: {columns: week1}", "two or more"),
        ("pivot_longer: {columns: week*, names_to: arm}", 'two columns the name "arm"'),
        ("pivot_longer: {columns: week*, names_to: [a, b]}", "names_sep"),
        (PIVOT + "columns: {week1: {unit: kg}, week2: {unit: cm}}", "different units"),
        (PIVOT + "columns: {week1: {missing: 9}}", "differ in `missing`"),
    ],
)
def test_invalid_config_is_rejected(read, config, message):
    with pytest.raises(UserError, match=message):
        read(WIDE, config)


def test_pivot_reshapes_inline_values(read):
    config = "values: {g: [a, b], pre: [1, 2], post: [3, 4]}\npivot_longer: {columns: [pre, post]}"
    assert read(config=config, name=None).frame["value"].tolist() == [1, 3, 2, 4]


def test_pivot_keeps_value_labels_of_stata_file(read, tmp_path):
    wide = pd.DataFrame({"age": [20, 21, 22], "pre": [1, 2, 1], "post": [2, 2, 1]})
    labels = {name: {1: "smoker", 2: "quit"} for name in ("pre", "post")}
    wide.to_stata(tmp_path / "d.dta", write_index=False, value_labels=labels)
    dataset = read(config="pivot_longer: {columns: pre:post}", name="d.dta")
    levels = dataset["value"].levels
    assert [levels[value] for value in dataset.frame["value"][:3]] == ["smoker", "quit", "quit"]


@pytest.mark.parametrize("language", LANGUAGES)
def test_listing_reproduces_reshaped_tally(language):
    config = {"pivot_longer": {"columns": ["one", "two"]}, "frequency": "n"}
    step = {"kind": "t_test", "column": "value", "by": "variable"}
    run = run_steps(config, {"test": step}, {"one": DRUG_1, "two": DRUG_2, "n": [2, 1] * 5})
    assert run["test"].values["df"] == 14
    check_listings(run["test"], run.datasets, language, values=["p_value"], only=["step"])


def test_frequency_table_reports_fault_of_its_only_column(read):
    with pytest.raises(UserError, match=r"missing: \[99\]"):
        read("children,n\n0,8\n1,12\n2,15\n3,4\n99,2\n", "frequency: n")


def test_pivot_pattern_does_not_stack_total(read):
    content = "name,quiz1,quiz2,quiz total\nAda,1,2,3\nBen,4,7,11\n"
    with pytest.raises(UserError, match='"quiz total", which may summarise'):
        read(content, "pivot_longer: {columns: quiz*}")
    dropped = read(config="pivot_longer: {columns: quiz*}\ndrop: quiz total")
    assert dropped.frame["value"].tolist() == [1, 2, 4, 7]
    assert read(config="pivot_longer: {columns: [quiz*, quiz total]}").about.n == 6
