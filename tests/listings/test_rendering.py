import pickle
from dataclasses import replace
from types import SimpleNamespace

import jinja2
import numpy as np
import pytest
from listing_fixtures import (
    DATASET,
    HOSTILE_TEXT,
    SOURCE,
    make_dataset,
    make_source,
    render_text,
    run_listing,
)
from listing_runner import LANGUAGES

from lecturekit.data.privacy.pseudonyms import pseudonymize
from lecturekit.expressions.columns import bind_expression
from lecturekit.listings import DataSource, Selection, make_variable_name, render_listing
from lecturekit.listings.identifiers import make_column_identifiers
from lecturekit.results.listing import Program, merge_setup

FRAME = DATASET.frame


def make_result(source=SOURCE, **fields):
    return SimpleNamespace(rows=Selection(source, ("x", "y"), **fields))


def test_listing_imports_reads_and_prepares_what_it_uses():
    dataset = make_dataset("duke-forest")
    columns = {name: dataset.columns[name] for name in ("big n", "h", "k")}
    listing = render_text(
        'ggplot({{ frame() }}, aes("{{ column("big n") }}")) + geom_bar() + labs(x={{ label }})',
        "ggplot({{ frame() }}, aes({{ column('h') }})) + geom_bar()",
        result=make_result(make_source(replace(dataset, columns=columns))),
        label="Size",
    )
    assert listing.python.text == (
        "import pandas as pd\n"
        "from plotnine import aes, geom_bar, ggplot, labs\n\n"
        'duke_forest = pd.read_csv("data/duke-forest.csv")\n'
        'duke_forest = duke_forest.rename(columns={"big n": "big_n"})\n\n'
        'ggplot(duke_forest, aes("big_n")) + geom_bar() + labs(x="Size")'
    )
    assert listing.r.setup == (
        "library(ggplot2)",
        'duke_forest <- read.csv("data/duke-forest.csv", check.names = FALSE)',
        'duke_forest$h <- factor(duke_forest$h, levels = c("b", "c", "a"))',
    )


def test_render_listing_imports_shared_macros_and_skips_absent_ones(tmp_path):
    for suffix in ("py", "R"):
        (tmp_path / f"shared.{suffix}.jinja").write_text(
            "{% macro mean(name) %}\nmean({{ series(name) }})\n{% endmacro %}"
        )
        (tmp_path / f"kind.{suffix}.jinja").write_text(
            '{% import "shared" as shared %}'
            '{% macro step() %}f({{ [shared.mean("x"), "y"] | join(", ") }}){% endmacro %}'
            "{% macro broken() %}{{ misspelt }}{% endmacro %}"
        )
    variables = {"result": make_result()}
    listing = render_listing("kind", "step", variables, tmp_path)
    assert listing.python.body == 'f(mean(survey["x"]), "y")'
    assert listing.r.body == 'f(mean(survey$x), "y")'
    assert render_listing("kind", "absent", variables, tmp_path) is None
    assert render_listing("absent", "step", variables, tmp_path) is None
    with pytest.raises(jinja2.UndefinedError, match="misspelt"):
        render_listing("kind", "broken", variables, tmp_path)


@pytest.mark.parametrize("language", LANGUAGES)
def test_text_stays_text(language):
    text = HOSTILE_TEXT + '\n"); stop() \u2028 größer \U000e0001'
    listing = render_text('print({{ text }}, end="")', "cat({{ text }})", text=text)
    assert run_listing(listing, language).text == text


def test_seed_is_reduced_for_r():
    listing = render_text("{{ seed() }}", context=SimpleNamespace(seed=2**31 + 4))
    assert (listing.python.body, listing.r.body) == (str(2**31 + 4), "5")


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("indices", [(3, 5), tuple(range(1, 90)), tuple(range(0, 90, 3))])
def test_selection_by_index(indices, language):
    listing = render_text("y = {{ series('y') }}", result=make_result(row_indices=indices))
    np.testing.assert_allclose(run_listing(listing, language).variables["y"], FRAME.y[[*indices]])


@pytest.mark.parametrize("language", LANGUAGES)
def test_selection_drops_converts_and_pseudonymizes(language):
    result = make_result(
        condition=bind_expression('o != "low" | x > 9', DATASET.columns),
        required_columns=("g", "id"),
        levels={"o": ("mid", "high")},
        group_levels={
            "k": {4.0: "4", 6.0: "6", 8.0: "8"},
            "class": {0.5: "0.5", 2: "2", 1e5: "100000"},
        },
        pseudonymized=("id",),
    )
    python = """
        scores = {{ scores("o") }}
        print(*rows.o.cat.categories, *rows.k.cat.categories, *rows.class_.cat.categories)
        print(*rows.id)"""
    r = """
        scores <- {{ scores("o") }}
        cat(levels(rows$o), levels(rows$k), levels(rows$class_), rows$id)"""
    output = run_listing(render_text(python, r, result=result), language)
    rows = FRAME.assign(id=pseudonymize(FRAME["id"]))[FRAME["o"].isin(["mid", "high"])]
    rows = rows.dropna(subset=["g", "id"])
    assert output.text.split() == ["mid", "high", "4", "6", "8", "0.5", "2", "100000", *rows["id"]]
    np.testing.assert_array_equal(output.variables["scores"], rows["o"].cat.codes + 1)


@pytest.mark.parametrize("language", LANGUAGES)
def test_reading_keeps_missing_rows_of_single_column(language):
    dataset = replace(DATASET, columns={"m": DATASET["m"]}, frame=FRAME[["m"]])
    listing = render_text("m = {{ series('m') }}", result=make_result(make_source(dataset)))
    np.testing.assert_array_equal(run_listing(listing, language, dataset).variables["m"], FRAME.m)


@pytest.mark.parametrize("language", LANGUAGES)
def test_template_variable_does_not_replace_frame(language):
    dataset = make_dataset("total")
    listing = render_text(
        "total = sum({{ series('k') }})\nprint(dict(total=total)['total'])",
        "total <- sum({{ series('k') }})\ncat(list(total = total)$total)",
        result=make_result(make_source(dataset)),
    )
    assert float(run_listing(listing, language, dataset).text) == FRAME["k"].sum()


def test_setup_omits_levels_of_masked_column():
    columns = {"o": replace(DATASET["o"], sensitive=True, masked=True)}
    result = make_result(make_source(replace(DATASET, columns=columns)), levels={"o": ("mid",)})
    listing = render_text("print({{ series('o') }})", result=result)
    assert "mid" not in listing.python.text + listing.r.text


def test_second_selection_gets_its_own_variable():
    first, second = (make_result(required_columns=(name,)).rows for name in "mg")
    listing = render_text("f({{ frame(a) }}, {{ frame(b) }}, {{ frame(a) }})", a=first, b=second)
    assert listing.r.body.split("\n") == [
        "rows <- subset(survey, !is.na(m))",
        "rows_2 <- subset(survey, !is.na(g))",
        "f(rows, rows_2, rows)",
    ]


def test_source_from_code_joins_setup():
    columns = {"x": DATASET["x"]}
    generator = render_text(
        '{{ frame(source) }} = pd.DataFrame({"{{ column("x") }}": np.arange(3)})',
        source=DataSource.from_code("made up", columns, {}),
    )
    source = DataSource.from_code("made up", columns, {"python": generator.python})
    listing = render_text("total = {{ series('x') }}.sum()", result=make_result(source))
    assert run_listing(listing, "python").variables["total"] == 3


def test_source_is_picklable_without_rows():
    pickled = pickle.dumps(SOURCE)
    assert pickle.loads(pickled) == SOURCE
    assert b"pandas" not in pickled


def test_identifiers_are_valid_and_distinct():
    names = ["a b", "a_b", "2x", "if", "NA", "Sepal.Length", "_x", "größe", "µg", "%", "np"]
    assert list(make_column_identifiers(names).values()) == [
        *("a_b_2", "a_b", "x2x", "if_", "NA_", "Sepal_Length", "x_x", "größe", "μg", "x", "np_")
    ]
    assert list(map(make_variable_name, ["duke-forest", "stats"])) == ["duke_forest", "stats_data"]


def test_merge_setup_combines_imports_above_statements():
    first = Program(("from plotnine import ggplot", "import pandas as pd", "a = 1"))
    second = Program(("import numpy as np", "from plotnine import aes", "a = 1", "b = 2"))
    assert merge_setup([first, second]) == (
        "import numpy as np\nimport pandas as pd\nfrom plotnine import aes, ggplot\n\na = 1\nb = 2"
    )


def test_define_moves_block_to_setup():
    template = "{% call define() %}\nTWO = np.sqrt(4)\n{% endcall %}\nprint(TWO)"
    program = render_text(template).python
    assert program.setup == ("import numpy as np", "TWO = np.sqrt(4)")
    assert program.body == "print(TWO)"


@pytest.mark.parametrize("language", ["python", LANGUAGES[-1]])
def test_tables_print_untruncated(language):
    text = run_listing(render_text("print(pd.DataFrame(np.eye(70)))"), language).text
    assert "..." not in text
