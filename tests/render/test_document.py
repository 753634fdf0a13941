import re
from dataclasses import replace

import pytest
from document_fixtures import (
    BIB,
    COURSE,
    FORMATS,
    LECTURE,
    NOTE,
    compose_text,
    get_quarto,
    make_figure,
    make_fit,
    make_results,
    make_table,
    write_markdown,
)

from lecturekit.documents.editions import Audience
from lecturekit.documents.lecture import parse_lecture
from lecturekit.errors import UserError
from lecturekit.render.document import compose_document
from lecturekit.render.index import IndexEntry, build_index_page
from lecturekit.render.tables.grids import write_html
from lecturekit.render.tables.layout import split_columns
from lecturekit.render.theming import darken_for_contrast
from lecturekit.spec.course import Colours, CourseConfig
from lecturekit.spec.model import validate
from lecturekit.templates.default_report import build_default_template


@pytest.fixture
def root(tmp_path):
    (tmp_path / "reports").mkdir()
    (tmp_path / "reports/references.bib").write_text(BIB)
    return tmp_path


def compose_markdown(*arguments, **options):
    return write_markdown(compose_text(*arguments, **options))


def join_files(subject):
    return b"".join(subject.files.values())


@pytest.mark.parametrize("format", FORMATS)
def test_generated_markdown(root, format, file_regression):
    markdown = compose_markdown(root, LECTURE, format, edition="instructor")
    file_regression.check(markdown, extension=".qmd", encoding="utf-8")


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize(
    ("edition", "answers", "secrets"),
    [
        ("student", False, set()),
        ("student", True, {b"answer-secret", b"answer-figure"}),
        ("instructor", False, {b"answer-secret", b"answer-figure", b"notes-secret"}),
    ],
)
def test_each_edition_holds_only_its_own(root, format, edition, answers, secrets):
    subject = compose_text(root, LECTURE, format, edition=edition, answers=answers)
    assert (
        set(re.findall(rb"\w+-secret|answer-figure", join_files(subject))) - {b"Row-secret"}
        == secrets
    )


def test_reference_into_answer_stops_student_edition(root):
    text = "See @fig-fit-extra.\n\n::: {.answer}\n<< fit.figures.extra >>\n:::"
    private_text = "::: {.answer}\nSee @fig-fit-extra.\n\n<< fit.figures.extra >>\n:::"
    assert "See Figure\xa0A1." in compose_markdown(root, private_text, answers=True)
    with pytest.raises(UserError, match="not only in an answer"):
        compose_text(root, text)


def test_slides_word_reference_to_handout(root):
    text = "@fig-fit-fit shows it.\n\n::: {.handout-only}\n<< fit.figures.fit >>\n:::"
    assert "Figure\xa01 of the handout shows it." in compose_markdown(root, text, "slides")


def test_slides_keep_numbers_of_handout(root):
    hidden = "::: {.handout-only}\n<< fit.tables.head >>\n\n$$a$$ {#eq-a}\n:::"
    markdown = compose_markdown(root, f"{hidden}\n\n<< fit >>\n\n$$b$$ {{#eq-b}}", "slides")
    assert "Table 2: The fitted coefficients." in markdown
    assert re.findall(r"qquad\((\d)\)", markdown) == ["2", "3"]


@pytest.mark.parametrize("format", FORMATS)
def test_answer_moves_no_number(root, format):
    text = (
        "::: {.answer}\n<< fit.tables.coefficients >>\n\nSee << fit.tables.coefficients.ref >>."
        "\n:::\n\n<< fit.tables.head >>\n"
    )
    markdown = compose_markdown(root, text, format, edition="instructor")
    assert "Table A1: " in markdown and "See Table\xa0A1." in markdown
    assert "#tbl-fit-coefficients" not in markdown and "Table 2" not in markdown


def test_answer_names_only_exercise_before_it(root):
    answer = "::: {.answer}\nYes.\n:::"
    text = f"::: {{.exercise}}\nWhy?\n:::\n\n{answer}\n\n## Next\n\n{answer}"
    titles = re.findall("^Answer.*", compose_markdown(root, text, answers=True), re.M)
    assert titles == ["Answer to exercise 1", "Answer"]


@pytest.mark.parametrize("format", FORMATS)
def test_rows_are_withheld_unless_shared(root, format):
    text = (
        "@tbl-fit-head\n\n<< fit.tables.head >>\n\n"
        "<< fit.tables.head.rows | map(attribute='Owner') >>"
    )
    private = compose_text(root, text, format, results=make_results(share=False))
    assert b"Row-secret" not in join_files(private)
    assert "withheld" in write_markdown(private)
    assert "download" not in write_markdown(private)
    assert compose_markdown(root, text, format).count("Row-secret") == 2


@pytest.mark.parametrize(
    ("typed", "before", "after"),
    [
        (
            "## A\n\n<< fit.n >>\n\n## B\n\n<< fit.figures.fit >>\n\n## C\n\n<< fit.n >>",
            "# B",
            "# C",
        ),
        ("## A\n\n<< fit >>\n\n## B\n\n<< fit.notes >>", "# A", "# B"),
        ("## A\n\n<< fit.figures.fit >>\n\n## B\n\n<< fit.notes >>\n\n## C", "# B", "# C"),
        ("## A\n\n<% if fit.significant %>\nYes.\n<% endif %>\n\n## B", "Yes.", "# B"),
        ("## A\n\n<< fit.n >>\n\n## B\n\n::: {.slides-only}\n<< fit.notes >>\n:::", "# A", "# B"),
    ],
)
def test_notes_reach_reader_once(root, typed, before, after):
    markdown = compose_markdown(root, typed)
    assert markdown.count(NOTE) == 1
    assert markdown.index(before) < markdown.index(NOTE) < markdown.index(after)


def test_step_that_only_answer_uses_leaves_no_note(root):
    assert NOTE not in compose_markdown(root, "Why?\n\n::: {.answer}\n<< fit.n >>\n:::\n\nEnd.")


def test_figure_can_be_shown_twice_with_another_caption(root):
    words = "<% set words %>The line $b_1$ for << data.rows >>.<% endset %>"
    markdown = compose_markdown(
        root, f"{words}\n<< fit.figures.fit >>\n\n<< fit.figures.fit | caption(words) >>"
    )
    assert markdown.count("{#fig-fit-fit}") == markdown.count("Code for this figure") == 1
    assert "@fig-fit-fit, repeated: The line $b_1$ for houses." in markdown


@pytest.mark.parametrize("format", FORMATS)
def test_default_report_is_complete(root, format):
    subject = make_results(remarks={"context": "Near a university."})
    template = build_default_template(subject, [root / "reports"])
    lecture = parse_lecture(template, subject, COURSE, get_quarto().pandoc)
    markdown = write_markdown(compose_document(lecture, Audience(format), COURSE, root))
    for part in (
        "1,101 houses",
        "OpenIntro",
        "Near a",
        "# Sale price and",
        "widehat",
        "53,302.5",
        "figures/fig-fit-fit.svg",
        NOTE,
    ):
        assert part in markdown


def test_digest_follows_all_that_shows(root):
    (root / "logo.svg").write_text("<svg/>")
    digests = [compose_text(root, "<< fit >>").digest]
    assert compose_text(root, "<!-- Only a comment. -->\n<< fit >>").digest == digests[0]
    redrawn = replace(make_fit(), figures={"fit": replace(make_figure(), svg=b"<svg/>")})
    digests.append(
        compose_text(root, "<< fit >>", results=make_results(steps={"fit": redrawn})).digest
    )
    for change in ({"colours": Colours(primary="#123")}, {"logo": "logo.svg"}, {"author": "B"}):
        digests.append(
            compose_text(root, "<< fit >>", course=COURSE.model_copy(update=change)).digest
        )
    (root / "reports/theme").mkdir()
    (root / "reports/theme/handout.css").write_text("p { color: red }")
    digests.append(compose_text(root, "<< fit >>").digest)
    assert len(set(digests)) == len(digests)


def test_front_matter_is_laid_over_ours(root):
    (root / "reports/mine.css").write_text("p { color: red }")
    text = (
        "---\ntitle: On << roles.response >>\nformat:\n  html:\n"
        "    css: mine.css\n    toc-depth: 3\n---\nx"
    )
    subject = compose_text(root, text)
    assert 'title: "On sale price"' in write_markdown(subject)
    assert "toc-depth: 3" in write_markdown(subject)
    assert b"p { color: red }" in subject.files.values()
    assert b"p { color: red }" not in compose_text(root, text, "slides").files.values()


def test_theme_that_would_need_network_is_ignored_with_warning(root):
    subject = compose_text(root, "---\nformat:\n  html:\n    theme: cosmo\n---\nx")
    assert "cosmo" not in write_markdown(subject)
    assert '"theme"' in subject.warnings[0]


def test_typed_table_keeps_its_caption_when_slides_cut_it(root):
    rows = "".join(f"| r{i} | 1 |\n" for i in range(30))
    markdown = compose_markdown(root, f"| A | B |\n|--|--|\n{rows}\n: Mine {{#tbl-mine}}", "slides")
    first, *others = re.sub(" +", " ", markdown).split("| A | B |")[1:]
    assert "| 1 |\n\n: Mine {#tbl-mine}" in first
    assert others
    assert len(re.findall(r"\| 1 +\|", markdown)) == 30


@pytest.mark.parametrize("format", FORMATS)
def test_tabs_become_sections(root, format):
    markdown = compose_markdown(root, "::: {.panel-tabset}\n## A\n\nFirst.\n:::", format)
    assert "panel-tabset" not in markdown
    assert re.search(r"# A.*\n\nFirst\.", markdown)


def test_default_section_passes_over_withheld_rows(root):
    subject = make_results(
        share=False, steps={"fit": replace(make_fit(), section=[("tables", "head")])}
    )
    assert "withheld" not in compose_markdown(root, "<< fit >>", results=subject)
    assert "withheld" in compose_markdown(root, "<< fit >>\n\n@tbl-fit-head", results=subject)


def test_numbers_are_aligned_on_point_and_keep_their_zeros():
    written = write_html(make_table(["x", "y"], [["a", "0.050"], ["b", "12.5"], ["c", "7"]]))
    assert ">0.050<" in written
    assert re.findall(r"--pad:([\d.]+)em", written) == ["1.02", "1.79"]


def test_wide_table_is_split_and_loses_nothing():
    wide = make_table(
        ["Row", *(f"c{i}" for i in range(12))], [["a", *(f"{i},000,000.00" for i in range(12))]]
    )
    parts = split_columns(wide, 47)
    assert len(parts) == 2
    assert [cell for part in parts for cell in part.cells[0][1:]] == wide.cells[0][1:]
    assert all(part.cells[0][0] == "a" for part in parts)


def test_characters_that_fonts_lack_are_named(root):
    assert compose_text(root, "χ² ≤ 10⁻³, größe, Ж", "pdf").warnings == []
    assert "漢 📈" in compose_text(root, "📈 漢", "pdf").warnings[0]


def test_colours_are_checked_and_kept_readable():
    assert darken_for_contrast("#1f4e79") == "#1f4e79"
    assert darken_for_contrast("#ffff00") < "#777700"
    with pytest.raises(UserError, match="not a colour"):
        validate(CourseConfig, {"colours": {"primary": "red; }"}})


def test_index_links_what_exists(root):
    entries = [IndexEntry("a b", "<One>", "", ["handout.pdf", "data/x.csv"])]
    page = build_index_page(COURSE, root, entries).decode()
    assert set(re.findall(r'<a href="([^"]*)"', page)) == {"a%20b/handout.pdf", "a%20b/data/x.csv"}
    assert "<One>" not in page
