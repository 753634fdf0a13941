"""What every kind promises, checked on its own example."""

import pickle
import pickletools
import re
from dataclasses import replace

import pytest
from harness import ROOT, collect_text, run_spec

from lecturekit.authoring import kind_reference as reference
from lecturekit.authoring import schemas as schema
from lecturekit.charts.drawing import draw_chart
from lecturekit.kinds.registry import KIND_NAMES, KINDS_WITHOUT_FIGURES, get_kind
from lecturekit.spec.model import iterate_models


@pytest.mark.parametrize("name", KIND_NAMES)
def test_kind(name):
    kind = get_kind(name)
    # The harness checks that outputs are declared and readable, and that the listings agree.
    ran = run_spec(kind.example, root=ROOT)
    result, findings = list(ran.values())[-1], list(ran.findings.values())[-1]

    assert result.kind == name
    assert result.values
    assert result.text["interpretation"].endswith(".")
    assert result.section
    assert result.code
    assert all(part.code for part in (*result.tables.values(), *result.figures.values()))
    assert not result.values.keys() & (result.text.keys() | result.equations.keys())
    assert "C(" not in collect_text(result)
    assert list(run_spec(kind.example, root=ROOT).values())[-1].values == result.values

    stored = {argument for _, argument, _ in pickletools.genops(pickle.dumps(result))}
    assert not any(str(text).startswith(("numpy", "pandas.")) for text in stored)
    pickle.dumps(findings.product)
    for chart in findings.figures.values():
        svg, warnings = draw_chart(pickle.loads(pickle.dumps(replace(chart, rebuild=None))))
        assert b"<svg" in svg
        # Text that the picture does not show could give away an answer.
        assert not re.search(rb"<(title|desc|text)\b", svg)
        assert not warnings


@pytest.mark.parametrize("name", KIND_NAMES)
def test_every_option_is_documented(name):
    fields = get_kind(name).options.model_fields
    inner = [model.model_fields for f in fields.values() for model in iterate_models(f.annotation)]
    assert not [key for each in (fields, *inner) for key, f in each.items() if not f.description]
    assert all(key in reference.format_kind_help(name) for key in fields)


def test_generated_files_are_current():
    """If this fails, run `make docs`."""
    assert (ROOT / "docs/steps.md").read_text(encoding="utf-8") == reference.format_markdown()
    for name, text in schema.build_schemas().items():
        assert (ROOT / schema.SCHEMA_DIRECTORY / name).read_text(encoding="utf-8") == text


@pytest.mark.parametrize("name", KINDS_WITHOUT_FIGURES)
def test_kind_listed_without_figures_declares_none(name):
    assert not get_kind(name).outputs.figures
