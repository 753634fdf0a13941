import pickle
from dataclasses import replace

import pytest
from document_fixtures import (
    COURSE,
    NOTE,
    compose_text,
    get_quarto,
    list_errors,
    load_text,
    make_fit,
    make_results,
    parse_text,
    write_file,
    write_markdown,
)

from lecturekit.documents.lecture import parse_lecture
from lecturekit.errors import UserError
from lecturekit.templates.namespace import build_namespace, list_placeholders


def write_body(root, text):
    document = compose_text(
        root, text, "pdf", results=make_results(steps={"fit": replace(make_fit(), notes=[])})
    )
    return write_markdown(document).split("\n---\n\n")[1].split("\n\n# How this was made")[0]


SLOPE = "fit.terms[roles.predictor].estimate"


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("<< fit.n >> of << data.counted >>", "1,098 of 1,101 houses"),
        (f"<< {SLOPE} >>", r"−\$159.48"),
        (f"<< {SLOPE} | abs >>", r"\$159.48"),
        (f"<< -{SLOPE} >>", "159.48"),
        (f"<< ({SLOPE} * 100) | unit(roles.response) >>", r"−\$15,948"),
        (f"<< {SLOPE} | number | signed >>", "− 159.48"),
        ("<< fit.r_squared >>, << fit.r_squared | percent(0) >>, << 1 / 3 >>", "44.5%, 45%, 0.333"),
        ("<< 1234.567 | fixed(1) >> << (data.n * 10) | count >>", "1,234.6 11,010"),
        ("<< fit.p_value.stated >>", r"p \< 0.001"),
        ("<< fit.terms.area.values >> << fit.terms.area.items >>", "3 4"),
        (
            "<% for name, term in fit.terms.items() %><< name >> << term.items >><% endfor %>",
            "area 4",
        ),
        (
            "<< roles.response | capitalise >> in << roles.predictor.unit.one >>",
            "Sale price in square foot",
        ),
        ("<< roles.features >>", "floor area, cooling and sale price"),
        (
            "<< roles.group.levels | listed('or') >>; << roles.group.reference >>",
            "other or central; other",
        ),
        ("<< roles.cut * 2 >> in << roles.year >>", "5 in 1972"),
        ("<< roles.response == 'price' >>", "yes"),
        ("<< datasets.data.roles.response.heading >>", r"Sale price (\$)"),
        ("<< course.title >>, << course.date >>", "Statistics 210, 4 January 2027"),
        ("a\n<< remarks.absent >>\n<% if false %>\nb\n<% endif %>\n<!-- c -->\nd", "a d"),
        ("<% if fit.odds_ratio is defined %>x<% else %>y<% endif %>", "y"),
        ("<% macro m(x) %>*<< x >>*<% endmacro %><< m('a*b') >>", r"*a\*b*"),
        ("<< '*a*' | markdown >>", "*a*"),
        (f"$b = << {SLOPE} >>$", r"$b = -\text{\$159.48}$"),
        (
            "$p << fit.p_value >>, << fit.r_squared >>, << fit.n >>$",
            r"$p <0.001, 44.5\%, \text{1,098}$",
        ),
        (
            r"$<< roles.response >> \text{ per << data.row >>}$",
            r"$\text{sale price} \text{ per house}$",
        ),
        ("$x^<< 12 >> = << 3e-8 >>$", r"$x^{12} = 3.00 \times 10^{-8}$"),
        (f"`<< roles.response >> = << {SLOPE} >>`", "`price = -159.483`"),
        ("```python\nn = << fit.n >>\n```", "``` python\nn = 1098\n```"),
        (r"\begin{align*}a &= << 2 >>\end{align*}", r"$$\begin{aligned}a &= 2\end{aligned}$$"),
        ("```{python}\n1\n```", "``` python\n1\n```"),
    ],
)
def test_placeholder_output(tmp_path, typed, expected):
    assert write_body(tmp_path, typed) == expected


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("<< fitt.n >>", 'Did you mean "fit"?'),
        ("<% if false %><< fit.r_sqared >><% endif %>", 'Did you mean "r_squared"?'),
        ("<% if false %><< fit.terms[roles.predictor].estimat >><% endif %>", '"estimate"?'),
        ("<% if false %><% set t = fit.terms.area %><< t.std_eror >><% endif %>", '"std_error"?'),
        ("<% for t in fit.terms.values() if false %><< t.estimat >><% endfor %>", '"estimate"?'),
        ("<% if fit.odds_ration is defined %><% endif %>", 'Did you mean "odds_ratio"?'),
        ("<< fit.coefficients >>", 'Did you mean "fit.tables.coefficients"?'),
        ("<< roles.respons >>", 'Did you mean "response"?'),
        ("<< roles.response.lable >>", 'Did you mean "label"?'),
        ("<< fit.n | precent >>", 'Did you mean "percent"?'),
        ("<< fit.odds_ratio >>", "on this data"),
        ("<< fit.missing >>", "no value on this data"),
        ("<< fit.terms >>", "group of names"),
        ("<< 1 / 0 >>", "division by zero"),
        ("<< fit.n + >>", "not a valid template"),
        ("<<fit.n>>", "with the spaces"),
        ("See << fit.figures.fit >>.", "line of its own"),
        ("<% if false %>@fig-fit-fitt<% endif %>", 'Did you mean "fig-fit-fit"?'),
        ("See @fig-fit-fit.", "Nothing in the document has the label"),
        ("As in [@nobody].", 'no entry "nobody"'),
        ("![A map](map.png)", 'no file "map.png"'),
        ("![A map](https://example.org/map.png)", "work offline"),
        ("![](lecture.qmd)", "no description"),
        ("{{< include _absent.qmd >}}", 'no file "_absent.qmd"'),
        ("::: {.answer}\nx", "never closed"),
        (":::", "none is open"),
        ("::: {.answers}\nx\n:::", 'Did you mean ".answer"?'),
        ("<< ''.__class__.__mro__ >>", "unsafe"),
        ("<% include 'x' %>", "cannot load another"),
    ],
)
def test_fault_is_reported_with_its_line(tmp_path, typed, words):
    (error,) = list_errors(tmp_path, f"First.\n\n{typed}\n")
    assert words in str(error)
    assert error.location.file.endswith("lecture.qmd")
    assert error.location.line == 3


def test_all_faults_are_listed_and_includes_keep_their_own_lines(tmp_path):
    write_file(tmp_path, "_part.qmd", "<!-- a\nb -->\n<< fit.nn >>\n")
    errors = list_errors(tmp_path, "{{< include _part.qmd >}}\n<< fit.mm >>\n")
    locations = [error.location for error in errors]
    assert [(p.file.rpartition("/")[2], p.line) for p in locations] == [
        ("_part.qmd", 3),
        ("lecture.qmd", 2),
    ]


def test_inputs_hold_every_file_that_was_searched(tmp_path):
    write_file(tmp_path, "_part.qmd", "![A map](map.svg)")
    write_file(tmp_path, "map.svg", "<svg/>")
    template = load_text(tmp_path, "{{< include _part.qmd >}}")
    parse_lecture(template, make_results(), COURSE, get_quarto().pandoc)
    expected = {"_part.qmd", "map.svg", "references.bib", "theme/site.css"}
    assert {tmp_path / "reports" / name for name in expected} <= template.inputs


def test_template_that_includes_itself_is_named(tmp_path):
    with pytest.raises(UserError, match=r"lecture\.qmd includes lecture\.qmd"):
        load_text(tmp_path, "{{< include lecture.qmd >}}")


def test_tested_names_may_be_absent(tmp_path):
    text = (
        "<% if roles.weight is defined and other is defined %>"
        "<< roles.weight.label >><< other.n >><% endif %>"
    )
    assert write_body(tmp_path, f"Start.{text}") == "Start."


def test_unused_remark_is_pointed_out(tmp_path):
    value = make_results(remarks={"contxt": "Words."})
    assert "contxt" in parse_text(tmp_path, "<< remarks.context >>", value).warnings[0]


def test_namespace_and_list_of_placeholders():
    names = build_namespace(make_results())
    assert names["fit"].terms[names["roles"].predictor].estimate == -159.483
    listed = dict(list_placeholders(make_results()))
    assert listed["fit.terms.area.estimate"] == "−$159.48"
    assert listed["roles.predictor.unit"] == "square feet"
    assert listed["fit.notes"] == NOTE
    assert "@tbl-fit-coefficients" in listed["fit.tables.coefficients"]


def test_document_can_go_to_another_process(tmp_path):
    value = compose_text(tmp_path, "<< fit >>")
    assert pickle.loads(pickle.dumps(value)).digest == value.digest
