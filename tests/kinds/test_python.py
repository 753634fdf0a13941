import json
import re
import textwrap

import pytest
from harness import run_analysis
from listing_runner import check_listings

from lecturekit.errors import UserError
from lecturekit.spec.analysis import load_analysis
from lecturekit.spec.library import Course


@pytest.fixture
def call(tmp_path):
    root = tmp_path / "course"
    (root / "code").mkdir(parents=True)

    def call(source, function="code/mine.py:work", data="duke_forest", **options):
        (root / "code/mine.py").write_text(textwrap.dedent(source).lstrip())
        spec = {
            "dataset": data,
            "variables": {"response": "price", "cutoff": 3},
            "steps": {"s": {"kind": "python", "function": function, **options}},
        }
        (root / "a.yml").write_text(json.dumps(spec))
        analysis = load_analysis(Course.load(root), root / "a.yml")
        call.results = run_analysis(analysis)
        return call.results["s"]

    call.root = root
    return call


EVERYTHING = """
    import matplotlib.pyplot as plt
    from plotnine import aes, geom_point, ggplot

    SCALE = 1000

    def answer_to_the_exam():
        return 42

    def thousands(value):
        return value / SCALE

    def work(rows, roles, rng, times, label="1"):
        figure, axes = plt.subplots()
        axes.hist(rows["price"])
        return {
            "mean": thousands(rows[roles["response"]].mean()) * times + roles["cutoff"],
            "draw": rng.normal(),
            "said": "Group " + label,
            "means": rows.groupby("cooling")["price"].mean(),
            "first": rows[["price", "area"]].head(3),
            "sample": rows.sample(3)[["bed"]],
            "dots": ggplot(rows, aes("area", "price")) + geom_point(),
            "bars": axes,
        }
"""


def test_values_text_tables_and_figures(call):
    options = {"arguments": {"times": 2, "label": 7}, "figures": {"dots": {"alt": "It rises."}}}
    result = call(EVERYTHING, "code.mine:work", **options)
    assert result.values["mean"] == pytest.approx(2 * 559.8987 + 3)
    assert result.text == {"said": "Group 7"}
    assert result.tables["means"].headings == ["Cooling system", "Sale price ($)"]
    assert not any(table.private for table in result.tables.values())
    assert all(b"<svg" in figure.svg for figure in result.figures.values())
    assert result.figures["dots"].alt == result.figures["dots"].neutral_alt == "It rises."
    assert ['"bars" needs alt text' in warning for warning in result.warnings] == [True]
    assert set(result.declared.figures) == {"dots", "bars"}
    assert ("figures", "bars") in result.section
    assert "def thousands" in result.code
    assert "answer_to_the_exam" not in result.code
    assert call(EVERYTHING, **options) == result


def test_listing_gives_the_same_values_with_the_original_column_names(call):
    source = """
        import random

        def work(rows, rng, times):
            noise = rng.normal() + random.random()
            level = rows["class"].cat.codes.sum()
            return {"mean": rows["Mark (%)"].mean() * times + noise, "level": level}
    """
    dataset = {"share": True, "values": {"Mark (%)": [1, 2, 6], "class": ["a", "b", "b"]}}
    result = call(source, data=dataset, arguments={"times": 2}, where="`Mark (%)` > 1")
    assert result.code_r == ""
    check_listings(result, call.results.datasets, "python", values=["mean", "level"])


def test_function_gets_the_filtered_rows_and_sees_edits_to_its_neighbours(call):
    source = "from helper import K\ndef work(rows): return len(rows) * K"
    for k in (1, 2):
        (call.root / "code/helper.py").write_text(f"K = {k}")
        assert call(source, where='cooling == "central"').values == {"value": 45 * k}


def test_function_error_is_shown_at_its_own_line(call):
    with pytest.raises(UserError) as caught:
        call("def work(rows):\n    x = 1\n    return rows['prize'].mean()")
    assert "mine.py:3: in work\n  KeyError: 'prize'" in str(caught.value)


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("def work(rows:\n", {}, r"mine\.py:1\n  SyntaxError"),
        ("def works(rows): pass", {}, 'Did you mean "works"'),
        ("def work(rows): pass", {}, "returned nothing"),
        ("def work(rows): raise SystemExit", {}, "SystemExit"),
        ("def work(rows): return {'a': float('nan')}", {}, "cannot go in a handout"),
        ("def work(rows): return {'a b': 1}", {}, "could not name"),
        ("def work(rows): return {'a': {1, 2}}", {}, "is a set"),
        ("def work(rows, trim): pass", {}, "missing a required argument: 'trim'"),
        ("def work(rows, trim=1): pass", {"arguments": {"trin": 1}}, 'Did you mean "trim"'),
        ("", {"function": "os:getcwd"}, 'no file in the course called "os.py"'),
        ("", {"function": "work"}, "a file and a function"),
    ],
)
def test_mistakes_are_explained(call, source, options, message):
    with pytest.raises(UserError, match=message):
        call(source, **options)


def test_nothing_outside_the_course_runs(call):
    outside = call.root.parent / "outside.py"
    outside.write_text("def work(): return 1")
    (call.root / "link.py").symlink_to(outside)
    for function in ("../outside.py:work", f"{outside}:work", "link:work"):
        with pytest.raises(UserError, match="outside the course"):
            call("", function)


def test_log_axis_labels_are_typeset(call):
    source = """
        import matplotlib.pyplot as plt

        def work(rows):
            _, axes = plt.subplots()
            axes.loglog(rows["area"], rows["price"], "o")
            return axes
    """
    svg = call(source).figures["figure"].svg.decode()
    # Each label is a comment with its source, then a group with one <use> for each glyph.
    labels = re.findall(r"(?s)<!-- \$\\mathdefault.*?</g>", svg)
    assert labels
    assert all(label.count("<use ") <= len("2x103") for label in labels)
