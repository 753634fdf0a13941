"""Runs a Python listing. As a script it serves requests, under an older Python and pandas."""

import ast
import contextlib
import copy
import io
import json
import sys
import traceback
import warnings

import numpy as np
import pandas as pd


def execute_listing(setup, body, directory):
    """Return the printed text, the body's numbers by variable, and the last plot's layers."""
    namespace, output, tree = {}, io.StringIO(), ast.parse(body)
    last = tree.body.pop() if isinstance(tree.body[-1], ast.Expr) else None
    with (
        contextlib.chdir(directory),
        contextlib.redirect_stdout(output),
        # The set-up changes these options, which must not outlast it.
        pd.option_context("display.max_rows", 60, "display.max_columns", 20),
        warnings.catch_warnings(),
    ):
        # A library may warn, or add warning filters, when it is imported.
        for node in ast.parse(setup).body:
            if isinstance(node, ast.Import | ast.ImportFrom):
                exec(ast.unparse(node), {})
        warnings.simplefilter("error")
        exec(compile(setup, "<set-up>", "exec"), namespace)
        initial = dict(namespace)
        frames = {k: v.copy() for k, v in initial.items() if isinstance(v, pd.DataFrame)}
        exec(compile(tree, "<body>", "exec"), namespace)
        value = last and eval(compile(ast.Expression(last.value), "<body>", "eval"), namespace)
        layers = build_layers(value) if type(value).__name__ == "ggplot" else None
    for name, frame in frames.items():
        assert frame.equals(namespace[name]), f"The body changes the set-up's frame {name}."
    variables = {name: flatten_numbers(v) for name, v in namespace.items() if name not in initial}
    return {"text": output.getvalue(), "variables": variables, "layers": layers}


def build_layers(plot):
    plot = copy.deepcopy(plot)
    # Drawing would take ten times as long, and `layer_data` builds once for each layer.
    plot._build()
    return [
        {name: flatten_numbers(values) for name, values in layer.data.items()}
        for layer in plot.layers
    ]


def flatten_numbers(value):
    """Return the numbers in `value`; those of a table row by row."""
    if isinstance(value, int | float | np.number | np.bool_):
        return [float(value)]
    if isinstance(value, pd.DataFrame | pd.Series | pd.Index | np.ndarray):
        array = np.asarray(value).ravel()
        if array.dtype.kind in "biuf":
            return array.astype(float).tolist()
        value = list(array) if array.dtype == object else []
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return [number for item in value for number in flatten_numbers(item)]
    return []


if __name__ == "__main__":
    for request in sys.stdin:
        try:
            response = execute_listing(**json.loads(request))
        except Exception:
            response = {"error": traceback.format_exc()}
        print(json.dumps(response), flush=True)
