from dataclasses import replace

import pytest
from assessments import SPEC, TEMPLATE, make_generator, write_assessment
from harness import ROOT

from lecturekit.assessment.content import build_blocks
from lecturekit.assessment.reachability import select_outputs
from lecturekit.documents.editions import Audience
from lecturekit.kinds.registry import KIND_NAMES, get_kind
from lecturekit.pandoc.codec import encode_document
from lecturekit.pandoc.runner import Pandoc
from lecturekit.results.listing import Listing
from lecturekit.results.selection import OutputSelection
from lecturekit.spec.analysis import load_analysis
from lecturekit.spec.library import Course
from lecturekit.templates.loader import Template
from lecturekit.workflow.cache import Cache
from lecturekit.workflow.compute import Computation
from lecturekit.workflow.progress import Progress
from lecturekit.workflow.sources import SourceLoader

OUTPUTS = ["reading", "code", "console", "notes", "tables.a", "tables.b", "figures.a"]
MORE_STEPS = """\
  forecast: {kind: predict, model: fit}
  checks: {kind: diagnostics, model: fit}
  shape: {kind: plot, x: $response, figure: {title: Harvests}}
expect:
  - len(fit.tables.coefficients.rows) == 2
  - fit.worst_problem != "influence"
"""


def list_selected(text, conditions=()):
    selection = select_outputs(Template([], text), conditions, ["fit"])["fit"]
    return [name for name in OUTPUTS if selection.includes(*name.split("."))]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The fit is good. << other.reading >> << fit.n >>", []),
        ("<% if false %><< fit.reading|upper >><% endif %>", ["reading"]),
        ("<< fit['tables'].a[0].x >>", ["tables.a"]),
        ("<< fit.tables[fit.reading] >>", ["reading", "tables.a", "tables.b"]),
        ("<% for k, t in fit.tables.items() %><% endfor %>", ["tables.a", "tables.b"]),
        ("<% set f = fit.figures.a %><< f.code.text >>", ["code", "figures.a"]),
        ("<< fit.notes >> << fit.console >>", ["console", "notes"]),
        ("<< fit >>", OUTPUTS),
        ("<< fit[name] >>", OUTPUTS),
        ("<% set model = fit %>", OUTPUTS),
        ("<< fit|attr('reading') >>", OUTPUTS),
    ],
)
def test_selection_covers_what_template_can_read(text, expected):
    assert list_selected(text) == expected


def test_selection_covers_expect_lines():
    assert list_selected("", ["len(fit.tables.b.rows) > fit.n"]) == ["tables.b"]


@pytest.mark.parametrize(
    "extra_text",
    [
        "",
        "<< fit.equation >>\n\n<< forecast.tables.predictions >>\n\n<< shape.figures.plot >>",
        "<< checks >>\n\n<< fit.notes >>\n\n<< fit.console >>\n\n<< fit.problems >>",
        "<% for name, t in fit.tables.items() %>\n<< t >>\n\n<< t.code|trim >>\n\n<% endfor %>",
    ],
)
def test_lean_variant_equals_full_variant(course, extra_text):
    write_assessment(course, SPEC + MORE_STEPS, f"{TEMPLATE}\n{extra_text}\n")
    lean_generator, full_generator = make_generator(course), make_generator(course)
    full_generator.selections = {}
    for variant_id in "12":
        lean, full = (each.draw_variant(variant_id) for each in (lean_generator, full_generator))
        assert (lean.key, lean.data_files) == (full.key, full.data_files)
        audience = Audience("html", "instructor")
        trees = [encode_document(build_blocks(each, audience, str)) for each in (lean, full)]
        assert trees[0] == trees[1]


def test_variant_builds_no_unreachable_output(course):
    write_assessment(course, SPEC + MORE_STEPS)
    variant = make_generator(course).draw_variant("1")
    fit, checks = (variant.lecture.results.steps[name] for name in ("fit", "checks"))
    assert (list(fit.text), list(fit.tables)) == (["interpretation"], ["coefficients"])
    assert not any([fit.console, fit.code, fit.equations, checks.text, checks.figures])


def test_values_in_maths_start_few_pandoc_processes(course, monkeypatch):
    write_assessment(course, template=TEMPLATE + "\n$b = << slope >>$ and $<< fit.r_squared >>$\n")
    generator, calls, run = make_generator(course), [], Pandoc.run
    generator.draw_variant("first")
    monkeypatch.setattr(Pandoc, "run", lambda *args: calls.append(args) or run(*args))
    for variant_id in "abcdefghijkl":
        generator.draw_variant(variant_id)
    # One for the unit of the other predictor.
    assert len(calls) <= 1


@pytest.mark.slow
@pytest.mark.parametrize("kind_name", sorted(set(KIND_NAMES) - {"python"}))
def test_output_built_alone_equals_that_of_full_step(tmp_path, kind_name):
    (path := tmp_path / "example.yml").write_text(get_kind(kind_name).example, encoding="utf-8")
    analysis, sources = load_analysis(Course.load(ROOT), path), SourceLoader(Cache(None))
    *earlier_ids, step_id = analysis.steps

    def run_step(output_path):
        selections = dict.fromkeys(earlier_ids, OutputSelection(frozenset()))
        selections[step_id] = OutputSelection(frozenset([output_path]))
        computation = Computation(analysis, sources, selections)
        computation.load_slots()
        computation.run(None, Progress())
        return computation.step_results[step_id]

    full = run_step(())
    for group in ("text", "equations", "tables", "figures"):
        for name, expected in getattr(full, group).items():
            has_listing = group in ("tables", "figures")
            lean = run_step((group, name) if has_listing else (name,))
            assert lean.used_columns == full.used_columns
            assert lean.values.items() <= full.values.items()
            assert getattr(lean, group)[name] == (
                replace(expected, listing=Listing()) if has_listing else expected
            )
    assert run_step(("notes",)).notes == full.notes
