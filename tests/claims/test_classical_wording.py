"""The wording of each variant of the classical kinds, which every wording condition affects.

The other two modules check that claims are true; this one shows a change. Accept a deliberate one
with `pytest --force-regen`, and read the diff.
"""

import pytest
from harness import run_spec
from testing_steps import SURVEY, make_students

PAIRED = {"by": "time", "where": "time != 'mid'"}
FIRST_VISIT = {"where": "time == 'pre'"}
MODELS = {
    "interaction": {"formula": "score ~ arm * time"},
    "logistic": {"formula": "passed ~ score", "family": "binomial"},
    "robust": {"formula": "score ~ 0 + arm", "robust": "hc3"},
}
NORMAL_PRIOR = {"family": "normal", "mean": -5, "sd": 10}
# By kind, the options of each variant. Those with `PAIRED` or `id` use the column `student` as id.
VARIANTS = {
    "t_test": [
        {"column": "use", "alternative": "greater"},
        {"column": "score", "by": "arm", "equal_variance": True},
        {"column": "score", **PAIRED},
    ],
    "rank_test": [
        {"column": "score", "by": "arm", "mu": 2, **FIRST_VISIT},
        {"column": "use", "by": "arm"},
        {"column": "score", **PAIRED},
        {"column": "score", "by": "time", "id": True},
        {"column": "score", "by": "use"},
    ],
    "anova": [
        {"column": "score", "by": "arm", "equal_variance": False},
        {"model": "interaction", "type": 3},
        {"model": "logistic"},
        {"model": "robust"},
    ],
    "proportion_test": [
        {"successes": 3, "trials": 9, "p": 0.3, "method": "score", "alternative": "less"},
        {"successes": [2, 7], "trials": [10, 10], "method": "score"},
        {"column": "passed", **PAIRED},
        {"column": "passed", **FIRST_VISIT},
    ],
    "contingency": [
        {"counts": [[8, 2], [1, 9]], "alternative": "greater"},
        {"counts": [[20, 0], [10, 10]], "correction": True},
        {"counts": [30, 12, 8], "proportions": [2, 1, 1]},
        {"x": "time"},
        {"x": ["use", "arm"], "y": "passed", "method": "fisher", "where": "score > 50"},
    ],
    "likelihood": [
        {"sequence": "HHHH", "candidates": [0, 0.5]},
        {"successes": 50, "trials": 100, "candidates": [0.4, 0.6, 0.1]},
    ],
    "bayes": [
        {"successes": 1, "trials": 2, "candidates": [0.4, 0.6], "loss": "zero_one"},
        {"successes": 1, "trials": 9, "candidates": {"rare": 0.1, "even": 0.5, "common": 0.9}},
        {"mean": -2, "sd": 3, "n": 9, "prior": NORMAL_PRIOR, "loss": "absolute", "threshold": 0},
    ],
    "power": [
        {"effect": 1, "power": 0.9, "test": "paired", "alternative": "greater"},
        {"n": 20, "power": 0.8},
        {"effect": 5, "n": 20, "column": "score", "by": "arm"},
    ],
    "distribution": [
        {"family": "poisson", "mean": [2, 5], "shade": {"between": [1, 3]}},
        {"family": "normal", "column": "score", "against": [{"family": "cauchy"}]},
        {"family": "binomial", "column": "passed", "shade": {"at_least": 20}},
    ],
}


def list_lines(step):
    """Return the step's text, without paragraphs that only join its other sentences."""
    omitted = ("null_hypothesis", "alternative_hypothesis", "discussion", "conclusion")
    omitted += ("description", "effect", "interval", "scope", "update", "decision", "answer")
    lines = [step.title, *(text for key, text in step.text.items() if key not in omitted)]
    lines += [*step.notes, *(f"{each.tex} {each.alt}" for each in step.equations.values())]
    lines += [f"{each.caption} {each.alt}" for key, each in step.figures.items() if key != "groups"]
    for table in step.tables.values():
        first_row = map(": ".join, zip(table.headings, table.cells[0], strict=True))
        lines.append(f"{table.caption} [{'; '.join(first_row)}] {table.footnote}".strip())
    return list(filter(None, lines))


@pytest.mark.parametrize("kind", VARIANTS)
def test_variant_wording(kind, file_regression):
    lines = []
    for variant in VARIANTS[kind]:
        options = {key: value for key, value in variant.items() if key != "id"}
        has_id = "id" in variant or PAIRED.items() <= variant.items()
        dataset = SURVEY | {"row": "visit"} | ({"id": "student"} if has_id else {})
        dataset["columns"] = SURVEY["columns"] | {"score": {"unit": "points"}}
        steps = {"tested": {"kind": kind, **options}}
        if model := options.get("model"):
            steps[model] = {"kind": "regression", **MODELS[model]}
        step = run_spec({"dataset": dataset, "steps": steps}, make_students())["tested"]
        lines += [f"# {variant}", *list_lines(step), ""]
    file_regression.check("\n".join(lines), basename=kind, encoding="utf-8", newline="\n")
