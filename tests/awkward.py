"""Seeded awkward tables, and plausible specs for them with some awkward options thrown in."""

import random
import typing
from types import SimpleNamespace

import numpy as np
import pandas as pd

from lecturekit.kinds.registry import get_kind

# Numbers x, y and z; counts k; groups g; two levels b and d; ordinal items o and q; and an id.
ROLES = ("y", "x", "z", "k", "g", "b", "d", "o", "q", "id")
NAMES = [
    *("Sale Price", "Sepal.Length", "2020", "class", "C", "größe", "µg", "a|b", "it's", 'say "hi"'),
    *("x", "y", "n", "group", "count", "index", "total", "level", "value", "mean", "rows", "fit"),
    *("Cost ($) as % of pay ($)", "{braces}", "a\\b", "a:b", "Residuals", "(Intercept)", "np"),
]  # fmt: skip
LABELS = [
    ["low", "middle", "high", "top", "peak"],
    ["no", "yes", "maybe", "never", "total"],
    ["$5-$10", "a|b", "<b>x</b>", "@smith", "{{< meta title >}}"],
    ["it's", 'say "hi"', "a\\b", "50%", "=1+1"],
    ["1", "2", "10", "3", "0"],
    ["level", "count", "x", "group", "all"],
    [f"a very long answer that goes on and on, number {i}" for i in range(5)],
]
NUMBERS = ["0", "1", "-1", "2", "3", "0.5", "1e-9", "0.999999", "50", "1e12", "1e300", "1e-300"]
SHARES = ["1e-6", "0.01", "0.3", "0.5", "0.8", "0.999"]
# Work grows with these, and their own limits are tested with each kind.
_SIZES = {"reps": ["20", "21", "60"], "resamples": ["20", "50"], "n": ["1", "2", "3", "50"]}
_SIZES |= {"sizes": ["1", "2", "3", "50"]}
_NEVER = {"dataset", "model", "models", "intervals", "function", "arguments", "title", "figures"}


def generate_numbers(rng, n):
    noise = rng.normal(size=n)
    odd = [
        np.full(n, 0.1),
        np.zeros(n),
        np.full(n, np.nan),
        np.where(np.arange(n) == 0, 1.0, 0),
        np.where(np.arange(n) == 0, 1e12, noise),
        np.arange(n, dtype=float),
        rng.integers(0, 2, n),
        rng.integers(1, 4, n),
        1e15 + rng.integers(0, 3, n),
        1e6 + noise * 1e-6,
        -np.exp(3 * noise),
        noise * 10.0 ** rng.choice([-300, -160, -100, -12, 12, 100, 160, 300]),
    ]
    return odd[rng.integers(len(odd))] if rng.random() < 0.4 else (20 + 4 * noise).round(2)


def generate_categories(rng, n, levels):
    codes = [
        np.zeros(n, dtype=int),
        (np.arange(n) == 0).astype(int),
        np.arange(n) % len(levels),
        np.arange(n) * len(levels) // n,
        *[rng.integers(0, len(levels), n)] * 8,
    ]
    return np.array(levels, dtype=object)[codes[rng.integers(len(codes))]]


def generate_table(pick, rng):
    """A frame, its data set's config, and the name of the column in each role."""
    n = pick.choice([1, 2, 3, 4, 6, 6, *[12, 30, 60] * 4])
    names = pick.sample(NAMES, len(ROLES)) if pick.random() < 0.5 else ROLES
    c = SimpleNamespace(**dict(zip(ROLES, names, strict=True)))
    labels, scale = pick.choice(LABELS), pick.choice(LABELS)[: pick.choice([2, 3, 5])]
    columns = {name: generate_numbers(rng, n) for name in (c.y, c.x, c.z)}
    if pick.random() < 0.1:
        columns[c.y] = 2 * columns[c.x] + 1
    columns[c.k] = rng.poisson(pick.choice([0.1, 3, 1e6]), n)
    columns[c.g] = generate_categories(rng, n, labels[: pick.choice([3, 5])])
    columns |= {name: generate_categories(rng, n, labels[:2]) for name in (c.b, c.d)}
    columns |= {name: generate_categories(rng, n, scale) for name in (c.o, c.q)}
    columns[c.id] = [f"p{i // pick.choice([2, 2, 2, 3, 100])}" for i in range(n)]
    if pick.random() < 0.5:
        columns[c.id] = [f"p{i // 2}" for i in range(n)]
    frame = pd.DataFrame(columns)
    for name in frame if pick.random() < 0.3 else ():
        frame[name] = frame[name].mask(rng.random(n) < pick.choice([0, 0, 0, 0.1, 0.1, 0.9]))
    described = {name: {"type": "category"} for name in (c.g, c.b, c.d)}
    described |= {name: {"type": "ordinal", "levels": scale} for name in (c.o, c.q)}
    described |= {name: {"type": "number"} for name in (c.x, c.z, c.k)}
    described[c.y] = {"type": "number", "unit": pick.choice(["", "$", "%", "km"])}
    config = {"file": "data.csv", "columns": described, "share": True}
    config["design"] = pick.choice(["observational", "randomized", "census", "simulated"])
    if pick.random() < 0.25:
        config["id"] = c.id
    c.levels = labels
    return frame, config, c


def _generate_model_step(pick, c):
    y, x, z, k, g, b, d, o = (f"`{getattr(c, role)}`" for role in ROLES[:8])
    terms = [x, x, x, b, g, o, f"{x} + {z}", f"{x} * {b}", f"{b} * {g}", f"0 + {x}", f"0 + {g}"]
    terms += ["1", f"poly({x}, 2)", f"log({x})", f"{x} + I({x}^2)", f"{x} + offset({z})"]
    responses = [(y, "gaussian")] * 5 + [(d, "binomial")] * 2
    responses += [(f"log({y})", "gaussian"), (o, "gaussian"), (y, "gamma"), (k, "poisson")]
    response, family = pick.choice(responses)
    step = {"kind": "regression", "formula": f"{response} ~ {pick.choice(terms)}", "family": family}
    return step | ({"robust": "hc3"} if pick.random() < 0.15 else {})


def _list_step_forms(pick, c):
    """For each kind, the ways in which it is usually called."""

    def number():
        return pick.choice([*NUMBERS, *SHARES])

    def count():
        return pick.choice([0, 0, 1, 2, 5, 40, 10**6])

    model, both = {"model": "fit"}, {"models": ["fit", "other"]}
    value, group = pick.choice([c.y, c.y, c.o]), pick.choice([c.b, c.b, c.g, c.k])
    one, two = {"column": value}, {"column": value, "by": group}
    compared = [one, two, two, {"column": c.y, "paired_with": c.x}]
    compared.append({"column": c.o, "paired_with": c.q})
    centre = {"statistic": pick.choice(["mean", "median", "sd", "variance", "maximum"])}
    share = {"statistic": "proportion", "column": c.d}
    resampled = [model, model, share, share | {"by": c.b}, *(centre | form for form in compared)]
    resampled.append({"statistic": "correlation", "x": c.x, "y": c.y})
    trials = pick.choice([1, 2, 13, 1000, 10**6])
    typed = {"successes": pick.choice([0, 1, trials // 2, trials]), "trials": trials}
    any_column = [pick.choice([c.x, c.y, c.g, c.b, c.o, c.k]) for _ in range(2)]
    families = [
        {"family": "normal", "mean": number(), "sd": number()},
        {"family": "binomial", "n": trials, "p": number()},
        {"family": "poisson", "mean": number()},
        {"family": "exponential", "rate": number()},
        {"family": "uniform", "min": number(), "max": number()},
        {"family": "beta", "a": number(), "b": number()},
        {"family": "gamma", "shape": number(), "rate": number()},
        {"family": "lognormal", "meanlog": number(), "sdlog": number()},
        *({"family": family, "df": number()} for family in ("t", "chi_square")),
    ]
    family = pick.choice(families)
    shade = {pick.choice(["above", "at_most", "exactly", "middle", "upper_tail"]): number()}
    beta = {"prior": {"family": "beta", "a": number(), "b": number()}}
    normal = {"prior": {"family": "normal", "mean": number(), "sd": number()}}
    small = {"sizes": pick.sample([1, 2, 3, 10], 2), "reps": 20}
    return {
        "overview": [{}, {"columns": any_column}],
        "summary": [{}, {"columns": any_column}, {"columns": [value], "by": group}],
        "plot": [
            {"x": any_column[0]},
            {"x": any_column[0], "by": group},
            dict(zip("xy", any_column, strict=True)),
            {"x": c.x, "y": c.y, "by": group},
            {"columns": [c.x, c.y, c.g]},
            {"columns": [c.o, c.q]},
        ],
        "correlation": [
            {"x": c.x, "y": value},
            {"x": c.x, "y": value, "by": group},
            {"columns": [c.x, c.y, c.z]},
        ],
        "contingency": [
            {"x": group},
            {"x": group, "y": pick.choice([c.d, c.o])},
            {"x": [c.g, c.b, c.o], "y": c.d},
            {"x": c.b, "y": c.d, "frequency": c.k},
            {"counts": [count(), count(), count()], "proportions": [number(), 1, 2]},
            {"counts": [[count(), count()] for _ in range(pick.choice([2, 2, 3]))]},
        ],
        "t_test": compared,
        "rank_test": compared,
        "proportion_test": [
            typed,
            {"successes": [typed["successes"], 1], "trials": [trials, pick.choice([1, 9, 900])]},
            {"column": c.d},
            {"column": c.d, "by": c.b},
            {"column": c.d, "paired_with": c.b},
        ],
        "anova": [two, model | {"type": pick.choice([1, 2, 3])}],
        "regression": [_generate_model_step(pick, c)],
        "diagnostics": [model],
        "predict": [model, model | {"at": {c.x: [number(), number()]}}],
        "compare": [both, {"intervals": ["fit", "other"]}],
        "cross_validation": [both, {"models": ["fit"], "folds": 2}],
        "bootstrap": [form | {"reps": 40} for form in resampled],
        "permutation": [form | {"reps": 40} for form in resampled],
        "distribution": [family, family | {"shade": shade}, {"family": family["family"], **one}],
        "simulate": [
            {"n": pick.choice([1, 2, 30]), "columns": {c.x: family}},
            {"population": "people", "n": pick.choice([1, 2, 30])},
        ],
        "sampling": [{"population": family, **small}, {"population": "people", **one, **small}],
        "power": [
            {"effect": number(), "n": pick.choice([1, 2, 30, 10**6])},
            {"effect": number(), "power": number()},
            two | {"effect": 2, "power": 0.8},
        ],
        "likelihood": [typed, typed | {"candidates": [number(), 0.5]}, {"column": c.d}],
        "bayes": [
            typed | beta,
            {"column": c.d, **beta},
            typed | {"candidates": [number(), 0.5]},
            normal | one,
            normal | {"mean": number(), "sd": number(), "n": trials},
        ],
        "python": [{"function": pick.choice(["absent.py:f", "data.csv:f", ":", "f"])}],
    }


def _list_choices(annotation):
    """Every value that an option's type spells out, and the plain types within it."""
    if typing.get_origin(annotation) is typing.Literal:
        return list(typing.get_args(annotation))
    inner = [each for argument in typing.get_args(annotation) for each in _list_choices(argument)]
    return inner or ([annotation] if annotation in (bool, int, float, str) else [])


def _generate_option_value(pick, name, annotation, c):
    if name == "where":
        return pick.choice([f"`{c.x}` > 20", f"`{c.k}` < 0", f"`{c.g}` != {c.levels[1]!r}"])
    if name == "figure":
        return pick.choice([{"x_log": True}, {"facet": c.b}, {"y_limits": [0, 1]}, {"x_lines": 1}])
    if name in ("level", "alpha"):
        return pick.choice(SHARES)
    if name in _SIZES:
        return pick.choice(_SIZES[name])
    texts = [*(getattr(c, role) for role in ROLES), *c.levels[:3]]
    kinds = {bool: [True, False], int: NUMBERS, float: NUMBERS, str: texts}
    choice = pick.choice(_list_choices(annotation) or [str])
    return pick.choice(kinds.get(choice, [choice]))


def generate_case(kind, seed):
    """A spec whose last step is of this kind, and the frame to save as its data.csv."""
    pick = random.Random(f"{kind}:{seed}")
    frame, config, c = generate_table(pick, np.random.default_rng(pick.getrandbits(32)))
    step = {"kind": kind, **pick.choice(_list_step_forms(pick, c)[kind])}
    fields = get_kind(kind).options.model_fields
    for name in pick.sample(sorted(fields.keys() - _NEVER), pick.choice([0, 0, 0, 1, 1, 2])):
        step[name] = _generate_option_value(pick, name, fields[name].annotation, c)
    first = _generate_model_step(pick, c)
    larger = pick.choice(
        [f"{first['formula']} + `{c.z}`", _generate_model_step(pick, c)["formula"]]
    )
    models = {"fit": first, "other": first | {"formula": larger}}
    used = [step.get("model"), *step.get("models", []), *step.get("intervals", [])]
    steps = {name: model for name, model in models.items() if name in used} | {"tried": step}
    spec = {"dataset": config, "steps": steps}
    if step.get("population") == "people":
        spec["datasets"] = {"people": {"dataset": config}}
    return spec, frame
