"""Runs the published text of listings, and compares their output with a step's results."""

import atexit
import functools
import json
import os
import re
import subprocess
import tempfile
from collections.abc import Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pytest
from listing_interpreters import get_worker_command
from listing_worker import execute_listing, flatten_numbers

from lecturekit.data.copy import format_cleaned_csv
from lecturekit.listings import DataSource
from lecturekit.listings.dialect import FRAME_MARKER
from lecturekit.listings.r_dialect import RDialect
from lecturekit.results.listing import merge_setup

# "pandas2" runs the Python listing under the previous major release of pandas.
LANGUAGES = ["python", *(pytest.param(name, marks=pytest.mark.slow) for name in ("r", "pandas2"))]
MAX_BODY_LINES = 25
# Almost any number is near one of a long array, so those count only where a test names them.
_MAX_SEARCHED_SIZE = {"exact": 1000, "monte_carlo": 50}
_NUMBER = re.compile(r"(< ?)?(?<![\w.])(-?\d+(?:\.(\d*))?(?:[eE]([-+]?\d+))?)")


@dataclass(frozen=True)
class Output:
    """What a listing printed, bound and plotted. Numbers are flat arrays, tables row by row."""

    text: str
    variables: dict[str, np.ndarray]
    layers: list[dict[str, np.ndarray]] | None

    def has_number(self, expected, tolerance=None):
        """Return whether `expected` is printed, at the printed precision, or bound."""
        margin = _get_margin(expected, tolerance)
        for is_upper_bound, value, precision in self._printed_numbers:
            if abs(value - expected) <= precision + margin:
                return True
            if is_upper_bound and 0 <= expected < value <= 0.001:
                return True
        max_size = _MAX_SEARCHED_SIZE["monte_carlo" if tolerance else "exact"]
        return any(
            (np.abs(values - expected) <= margin).any()
            for name, values in self.variables.items()
            if name != "rows" and len(values) <= max_size
        )

    @functools.cached_property
    def _printed_numbers(self):
        numbers = []
        for bound, text, decimals, exponent in _NUMBER.findall(self.text):
            value = float(text)
            precision = 0.5 * 10.0 ** min(int(exponent or 0) - len(decimals), 300)
            # A short number such as 1 or 0.5 would match too much, so it counts as exact.
            is_rounded = precision < 0.01 or precision <= 0.005 * abs(value)
            numbers.append((bool(bound), value, precision * is_rounded))
        return numbers


def _get_margin(expected, tolerance):
    tolerance = {"rel": 1e-6, "abs": 1e-10} | (tolerance or {})
    return np.maximum(tolerance["rel"] * np.abs(expected), tolerance["abs"])


@functools.cache
def _start_worker(interpreter):
    process = subprocess.Popen(
        get_worker_command(interpreter),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        encoding="utf-8",
        env=os.environ | {"LC_ALL": "C.UTF-8", "TZ": "UTC"},
    )
    # The worker exits at the end of its input.
    atexit.register(process.communicate)
    return process


@contextmanager
def publish_data(datasets, used_columns=None):
    """Yield a temporary directory with `data/NAME.csv` for each of `datasets`.

    Sensitive columns are kept if they are in `used_columns`, or if that is None.
    """
    with tempfile.TemporaryDirectory() as directory:
        Path(directory, "data").mkdir()
        for dataset in datasets:
            kept = dataset.columns if used_columns is None else used_columns
            Path(directory, f"data/{dataset.about.name}.csv").write_bytes(
                format_cleaned_csv(dataset, kept)
            )
        yield directory


def run_program(program, language, directory):
    """Run `program` in `directory` with warnings as errors, and return its `Output`."""
    request = {"setup": merge_setup([program]), "body": program.body, "directory": str(directory)}
    if language == "python":
        try:
            response = execute_listing(**request)
        except Exception as error:
            error.add_note(program.text)
            raise
    else:
        worker = _start_worker(language)
        print(json.dumps(request, ensure_ascii=False), file=worker.stdin, flush=True)
        if not (line := worker.stdout.readline()):
            _start_worker.cache_clear()
            pytest.fail(f"The {language} worker exited while running:\n{program.text}")
        response = json.loads(line)
        assert "error" not in response, f"{response['error']}\n\n{program.text}"

    def convert(mapping):
        return {name: np.array(values, dtype=float) for name, values in dict(mapping).items()}

    layers = response["layers"]
    return Output(
        response["text"], convert(response["variables"]), layers and list(map(convert, layers))
    )


def replace_simulated_data(program, datasets):
    """Return the R `program` with the engine's frame read after each one that it generates."""
    setup = list(program.setup)
    for dataset in datasets:
        source = DataSource.from_file(dataset.about, dataset.columns, dataset.frame)
        assignment = re.compile(rf"(?m)^{source.variable_name} <- ")
        index = next((i for i, each in enumerate(setup) if assignment.search(each)), None)
        if index is not None and f'"data/{source.name}.csv"' not in setup[index]:
            setup[index] += "\n" + RDialect(source).format_reading().replace(FRAME_MARKER, "")
    return replace(program, setup=tuple(setup))


def check_listings(
    step,
    datasets,
    language,
    *,
    values=(),
    hidden=None,
    coordinates=None,
    monte_carlo=None,
    only=None,
):
    """Run the listings of a step, its tables and its figures, and assert that they agree with it.

    Args:
        step: A `StepResult`.
        datasets: The engine's data sets, simulated ones included, as an iterable or by name.
        language: One of `LANGUAGES`.
        values: Dotted paths into `step.values` that the step's listing must print or bind; or a
            mapping from a variable of that listing to its path or its expected numbers.
        hidden: For a table's name, the columns of its `rows` that its listing does not show.
        coordinates: For a figure's name, the numbers that each aesthetic must include.
        monte_carlo: The `rel` and `abs` tolerances for R, whose random stream differs.
        only: The names of the listings to run. The default is all.

    Returns:
        The `Output` of each listing, by the names "step", "tables.NAME" and "figures.NAME".
    """
    datasets = list(datasets.values() if isinstance(datasets, Mapping) else datasets)
    hidden, coordinates = hidden or {}, coordinates or {}
    tolerance = monte_carlo if language == "r" else None
    items = {"step": step}
    items |= {f"tables.{name}": table for name, table in step.tables.items()}
    items |= {f"figures.{name}": figure for name, figure in step.figures.items()}
    assert coordinates.keys() <= step.figures.keys(), f"The figures are {list(step.figures)}."
    outputs, outputs_by_program = {}, {}
    with publish_data(datasets, step.used_columns or None) as directory:
        for name in only or items:
            program = items[name].listing["r" if language == "r" else "python"]
            assert program.body, f"{name} has no {language} listing."
            line_count = len(program.body.split("\n"))
            assert line_count <= MAX_BODY_LINES, f"{name} has {line_count} lines:\n{program.body}"
            if program not in outputs_by_program:
                runnable = replace_simulated_data(program, datasets) if language == "r" else program
                outputs_by_program[program] = run_program(runnable, language, directory)
            output = outputs[name] = outputs_by_program[program]
            group, _, key = name.partition(".")
            if group == "figures":
                problems = _compare_figure(output, coordinates.get(key, {}), tolerance)
            elif not output.text.strip() and not (group == "step" and output.layers):
                problems = ["nothing is printed"]
            elif group == "tables":
                problems = _compare_table(output, items[name], hidden.get(key, ()), tolerance)
            else:
                problems = _compare_values(output, step.values, values, tolerance)
            assert not problems, (
                f"In {name}: {'; '.join(problems[:10])}\n\n{program.text}\n\n{output.text}"
            )
    return outputs


def _find_missing_numbers(output, label, value, tolerance):
    numbers = [] if isinstance(value, bool) else flatten_numbers(value)
    return [
        f"{label} = {number!r} is not shown"
        for number in numbers
        if np.isfinite(number) and not output.has_number(number, tolerance)
    ]


def _compare_table(output, table, hidden_columns, tolerance):
    return [
        problem
        for row in table.rows
        for column, value in row.items()
        if column not in hidden_columns
        for problem in _find_missing_numbers(output, column, value, tolerance)
    ]


def _compare_values(output, step_values, values, tolerance):
    def resolve(path):
        value = step_values
        for key in path.split("."):
            value = value[int(key) if isinstance(value, list) else key]
        assert flatten_numbers(value), f"The value {path} holds no number."
        return value

    if not isinstance(values, Mapping):
        return [
            problem
            for path in values
            for problem in _find_missing_numbers(output, path, resolve(path), tolerance)
        ]
    problems = []
    for name, value in values.items():
        expected = np.array(flatten_numbers(resolve(value) if isinstance(value, str) else value))
        actual = output.variables.get(name, np.array([]))
        margin = _get_margin(expected, tolerance)
        if actual.shape != expected.shape or not (np.abs(actual - expected) <= margin).all():
            problems.append(f"{name} is {actual}, expected {expected}")
    return problems


def _compare_figure(output, coordinates, tolerance):
    if not output.layers:
        return ["the listing does not end with a plot that has layers"]
    problems = []
    for aesthetic, values in coordinates.items():
        layers = [layer[aesthetic] for layer in output.layers if aesthetic in layer]
        plotted = np.unique(np.concatenate([[-np.inf, np.inf], *layers]))
        expected = np.asarray(values, dtype=float).ravel()
        above = np.searchsorted(plotted, expected).clip(1, len(plotted) - 1)
        distance = np.fmin(abs(plotted[above] - expected), abs(plotted[above - 1] - expected))
        if (absent := expected[distance > _get_margin(expected, tolerance)]).size:
            problems.append(f"{absent.size} values of {aesthetic} are not plotted: {absent[:5]}")
    return problems
