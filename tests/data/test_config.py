import hashlib
from pathlib import Path

import pytest

from lecturekit.data.load import load_dataset
from lecturekit.errors import UserError
from lecturekit.spec.dataset import DatasetConfig, DatasetSpec
from lecturekit.spec.model import validate
from lecturekit.spec.yaml_file import read_yaml

ROOT = Path(__file__).parents[2]
TEXT = "who,age,pay\na,10,0\na,18,50\nb,40,200\nb,65,400\nc,,8\n"
ROWS = {"ames": 2930, "diamonds": 53940, "duke_forest": 98, "faithful": 272, "house_prices": 546}
ROWS |= {"insurance": 1338, "midwest": 437, "mpg": 234, "penguins": 344, "titanic": 887}


@pytest.mark.parametrize("name", ROWS)
def test_shipped_data_sets_load_without_a_warning(name):
    raw = read_yaml(ROOT / f"config/datasets/{name}.yml")
    dataset = load_dataset(DatasetSpec(name, validate(DatasetConfig, raw), raw, ROOT))
    assert (dataset.about.n, dataset.warnings) == (ROWS[name], [])
    assert dataset.about.credit


def test_about(read):
    about = read(TEXT, "row: county\nid: who").about
    assert (about.n, about.rows, about.id, about.share) == (5, "counties", "who", False)
    assert about.checksum == "sha256:" + hashlib.sha256(TEXT.encode()).hexdigest()


def test_typed_values(read):
    frame = read(config="values: {x: [1.10, 2, null], y: [no, yes, '010']}", name="").frame
    assert frame["x"].fillna(-1).tolist() == [1.1, 2, -1]
    assert frame["y"].tolist() == ["no", "yes", "010"]
    with pytest.raises(UserError, match='"x" has 2, "y" has 1'):
        read(config="values: {x: [1, 2], y: [1]}", name="")


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("columns:\n  agee: {label: x}", r'd\.yml:3\n.*no column "agee".\n  Did you mean "age"'),
        ("id: woh", r'd\.yml:2\n.*\n  Did you mean "who"'),
        ("id: age", r'd\.csv:6\n  Row 6 has no value .* "age"'),
        ("derive: {age: pay}", 'already has a column "age"'),
        ("derive: {z: {bin: age}}", "`breaks` or `groups`"),
        ("derive: {z: {bin: age, breaks: [2, 1]}}", "must increase"),
        ("sheet: Data", "`sheet` has no meaning"),
        ("package: plotnine/mpg", "exactly one of"),
    ],
)
def test_faults_in_the_config_are_placed(read, config, message):
    with pytest.raises(UserError, match=message):
        read(TEXT, config)


def test_only_packaged_data_can_be_named_as_a_package(read):
    with pytest.raises(UserError, match='Did you mean "plotnine/faithful"'):
        read(config="package: plotnine/../faithful", name="")


def derive(read, recipe):
    dataset = read(TEXT, f"derive:\n  double: pay * 2\n  z: {recipe}")
    return dataset.frame[dataset["z"].name].dropna().tolist()


@pytest.mark.parametrize(
    ("recipe", "expected"),
    [
        ("double + 1", [1, 101, 401, 801, 17]),
        ("age >= 18", ["no", "yes", "yes", "yes"]),
        ("{formula: age >= 18, type: number}", [0, 1, 1, 1]),
        ("ifelse(pay > 0, log2(pay / 50), NA) > 1", ["no", "yes", "yes", "no"]),
        ("{bin: age, breaks: [18, 65]}", ["under 18", *["18 to under 65"] * 2, "65 or more"]),
        ("{bin: age, breaks: 18, closed: right}", ["up to 18"] * 2 + ["over 18"] * 2),
        ("{bin: age, breaks: [0, 18, 65], labels: [child, adult]}", ["child"] + ["adult"] * 3),
        ("{bin: age, groups: 2}", ["under 29"] * 2 + ["29 or more"] * 2),
    ],
)
def test_derived_columns(read, recipe, expected):
    assert derive(read, recipe) == expected


def test_a_binned_column_is_ordinal_and_can_be_described(read):
    dataset = read(TEXT, "derive: {z: {bin: age, breaks: 18}}\ncolumns: {z: {label: age group}}")
    assert (dataset["z"].type, dataset["z"].label) == ("ordinal", "age group")


@pytest.mark.parametrize(
    ("recipe", "message"),
    [
        ("log(pay)", r"undefined in row 2 of the data \(pay is 0\)"),
        ("sqrt(pay - 1)", "undefined in row 2"),
        ("pya + 1", 'no column "pya"'),
        ("{bin: who, breaks: 1}", "Only numbers"),
        ("{bin: age, breaks: [0, 18, 30], labels: [a, b]}", "beyond the breaks"),
    ],
)
def test_faults_in_a_derived_column_point_at_its_line(read, recipe, message):
    with pytest.raises(UserError, match=rf"d\.yml:4\n.*{message}"):
        derive(read, recipe)
