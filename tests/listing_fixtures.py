"""An awkward data set, and a way to render and run a template that a test writes."""

import tempfile
import textwrap
from pathlib import Path

import numpy as np
import pandas as pd
from listing_runner import publish_data, run_program

from lecturekit.data.dataset import Dataset
from lecturekit.listings import DataSource, render_listing
from lecturekit.results.metadata import DatasetMetadata, Variable

ROW_COUNT = 90
HOSTILE_TEXT = "a\"b'c\\ {{ x }} `q` #"


def make_dataset(name="survey"):
    rng = np.random.default_rng(1)

    def draw(values, missing=False):
        drawn = pd.Series(values).sample(ROW_COUNT, replace=True, random_state=rng)
        return drawn.reset_index(drop=True).mask(missing & (rng.random(ROW_COUNT) < 0.15))

    levels = {
        "g": ["yes", "no"],
        "h": ["b", "c", "a"],
        "o": ["low", "mid", "unused", "high"],
        "code": ["10", "007", "2"],
        "flag": ["FALSE", "TRUE"],
        "=odd": ["NA", "-1", "=1+1;@x", "größer", HOSTILE_TEXT],
    }
    days = pd.date_range("2023-11-01", periods=200)
    frame = pd.DataFrame(
        {
            "y": rng.normal(10, 2, ROW_COUNT),
            "x": rng.uniform(1, 5, ROW_COUNT).round(2),
            "m": draw([1.0, 2, 3, 4], missing=True),
            "k": draw([4.0, 6, 8]),
            "big n": draw(np.arange(4e6, 9e6, 1e5)),
            "class": draw([0.5, 100000.0, 2]),
            "C": rng.uniform(1, 2, ROW_COUNT),
            "day": draw(days, missing=True),
            "time": draw(days[0] + pd.to_timedelta(np.arange(200) * 12, "h")),
            "id": draw(["01", "1", "20", "3"], missing=True),
        }
        | {
            name: pd.Categorical(draw([v for v in values if v != "unused"], name in "go"), values)
            for name, values in levels.items()
        }
    )
    types = {"o": "ordinal", "day": "date", "time": "date", "id": "text"}
    columns = {
        name: Variable(
            name,
            name,
            types.get(name, "category" if name in levels else "number"),
            levels={level: level for level in levels.get(name, ())},
            sensitive=name == "id",
        )
        for name in frame
    }
    return Dataset(DatasetMetadata(name, "Survey", n=ROW_COUNT), columns, frame)


def make_source(dataset):
    return DataSource.from_file(dataset.about, dataset.columns, dataset.frame)


DATASET = make_dataset()
SOURCE = make_source(DATASET)


def render_text(python, r=None, **variables):
    """Render a macro with these bodies. Without `r`, both languages have the same."""
    with tempfile.TemporaryDirectory() as directory:
        for suffix, body in (("py", python), ("R", r or python)):
            text = f"{{% macro step() %}}\n{textwrap.dedent(body).strip()}\n{{% endmacro %}}"
            Path(directory, f"test.{suffix}.jinja").write_text(text, encoding="utf-8")
        return render_listing("test", "step", variables, Path(directory))


def run_listing(listing, language, dataset=DATASET):
    with publish_data([dataset]) as directory:
        return run_program(listing["r" if language == "r" else "python"], language, directory)
