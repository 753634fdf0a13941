"""The template of an analysis that names none."""

from collections.abc import Container
from dataclasses import replace
from pathlib import Path

from lecturekit.errors import SourceLocation
from lecturekit.results.analysis import Results, Source
from lecturekit.results.step import StepResult
from lecturekit.results.words import (
    ModelWarning,
    ScopeStatement,
    get_parts,
    join_sentences,
    join_words,
)
from lecturekit.templates.loader import Template

# The kinds that can give the main finding. A higher rank is preferred.
_KIND_RANKS = {
    "summary": 0,
    "plot": 1,
    **dict.fromkeys(("correlation", "likelihood", "cross_validation", "compare", "predict"), 2),
    **dict.fromkeys(("t_test", "anova", "rank_test", "proportion_test", "contingency"), 3),
    **dict.fromkeys(("regression", "bootstrap", "permutation", "bayes"), 3),
}
_DESIGN_SENTENCES = {
    "observational": "The data are observational.",
    "randomized": "The data come from a randomised experiment.",
    "census": "The data cover the whole population.",
    "simulated": "The data are simulated.",
}


def build_default_template(results: Results, directories: list[Path]) -> Template:
    """Return a template with the main finding, the data, and each step's default section."""
    paragraphs = []
    if name := choose_main_step(results):
        paragraphs += ["## In brief", f"<< {name}.finding >>", f"<< {name}.caveat | default('') >>"]
    if data_paragraphs := _list_data_paragraphs(results):
        paragraphs += ["## The data", *data_paragraphs]
    text = "\n\n".join(paragraphs + [f"<< {step} >>" for step in results.steps])
    location = SourceLocation(f"the default report of {results.name}")
    return Template(directories, text, [location] * (text.count("\n") + 1))


def choose_main_step(results: Results) -> str | None:
    """Return the id of the step whose finding opens the report, if any has one.

    Inference precedes description. Next come the steps that use a treatment, then those that use
    the most columns, then the first. No p-value is consulted, since that would select on chance.
    """
    columns = (column for source in results.sources.values() for column in source.columns.values())
    treatments = {column.name for column in columns if column.is_treatment}

    def rank_step(name: str) -> tuple[int, bool, int]:
        step = results[name]
        # A figure or a table of many columns is a survey, and not the question.
        is_survey = step.kind in ("summary", "plot", "correlation") and len(step.used_columns) > 3
        column_count = 0 if is_survey else len(step.used_columns)
        return _KIND_RANKS[step.kind], bool(treatments & step.used_columns), column_count

    names = [k for k, s in results.steps.items() if s.kind in _KIND_RANKS and s.text.get("finding")]
    return max(names, key=rank_step, default=None)


def _list_data_paragraphs(results: Results) -> list[str]:
    paragraphs = []
    # An overview gives the row count itself.
    has_overview = any(step.kind == "overview" for step in results.steps.values())
    omits_row_count = has_overview and len(results.sources) == 1
    for name, slot in results.slots.items():
        path = f"datasets[{name!r}]"
        if slot.source:
            row_count = "" if omits_row_count else f", << {path}.data.counted >>"
            credit = f" Source: << {path}.data.credit.rstrip('.') >>." * bool(
                slot.source.about.credit
            )
            design = _describe_design(slot.source, path, results)
            if row_count or design or credit:
                title = f"**<< {path}.data.title | capitalise >>**"
                paragraphs.append(f"{title}{row_count}. {design}{credit}")
        paragraphs += [f"<< {path}.remarks[{remark!r}] >>" for remark in slot.remarks]
    return paragraphs


def _describe_design(source: Source, path: str, results: Results) -> str:
    """Return a sentence on the design, unless a step says what follows from it."""
    columns = [name for name, column in source.columns.items() if column.is_treatment]
    if treatments := join_words(f"<< {path}.data.columns[{name!r}] >>" for name in columns):
        return f"The data come from an experiment that randomised {treatments}."
    is_stated = len(results.sources) == 1 and any(map(_list_scopes, results.steps.values()))
    design = source.about.design
    return "" if is_stated and design != "randomized" else _DESIGN_SENTENCES[design]


def _list_paragraphs(step: StepResult) -> list[str]:
    return [step.text[key] for group, key in step.section if group == "text"]


def _list_scopes(step: StepResult) -> list[str]:
    parts = (part for text in _list_paragraphs(step) for part in get_parts(text))
    return [part for part in parts if isinstance(part, ScopeStatement)]


def edit_results(results: Results, diagnosed_steps: Container[str]) -> Results:
    """Return `results` as the default report prints them, with each statement made once.

    The main step's `caveat` gains its scope statement, which later paragraphs then omit. The
    models in `diagnosed_steps` lose the notes that their `diagnostics` step would repeat.
    """
    main = choose_main_step(results)
    printed: list[tuple[StepResult, str]] = []
    opening = {}
    if main:
        step = results[main]
        finding, caveat = step.text["finding"], step.text.get("caveat", "")
        finding = next((text for text in _list_paragraphs(step) if finding in text), finding)
        parts = (part for part in (caveat, *_list_scopes(step)) if part not in finding)
        opening = {"finding": finding, "caveat": join_sentences(*parts)}
        printed += [(step, text) for text in opening.values()]

    def is_repeated(step: StepResult, text: str) -> bool:
        # From two models, or about other columns, equal words make different statements.
        return any(
            text in earlier_text
            and (
                isinstance(text, ScopeStatement)
                or earlier is step
                or (earlier.kind != step.kind and earlier.used_columns == step.used_columns)
            )
            for earlier, earlier_text in printed
        )

    def omit_repeats(step: StepResult, text: str) -> str:
        if is_repeated(step, text):
            return ""
        parts = get_parts(text)
        kept = [p for p in parts if not (isinstance(p, ScopeStatement) and is_repeated(step, p))]
        printed.append((step, text))
        return join_sentences(*kept)

    steps = {}
    for name, step in results.steps.items():
        texts = {k: omit_repeats(step, step.text[k]) for g, k in step.section if g == "text"}
        is_diagnosed = name in diagnosed_steps
        notes = [n for n in step.notes if not (is_diagnosed and isinstance(n, ModelWarning))]
        steps[name] = replace(
            step,
            text=step.text | texts | (opening if name == main else {}),
            section=[(g, k) for g, k in step.section if g != "text" or texts[k]],
            notes=[note for note in notes if omit_repeats(step, note)],
        )
    return replace(results, steps=steps)
