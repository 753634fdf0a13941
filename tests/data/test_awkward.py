"""Files of random awkward cells: each gives a valid data set or a clear error."""

import io
import random

import numpy as np
import pandas as pd
import pytest

from lecturekit.data.copy import format_cleaned_csv
from lecturekit.errors import UserError
from lecturekit.listings import DataSource
from lecturekit.listings.dialect import FRAME_MARKER
from lecturekit.listings.python_dialect import PythonDialect

CELLS = [
    *("1", "2", "-3", "4.5", "1,5", "1.250", "1,250", "0003", "1e999", "$5", "5%", "(3)", "²", "٣"),
    *("", "", " ", "NA", "-", ".", "None", "a", "A", "b c", "Total", "Mean", "Source: x", "cm"),
    *('"', '""', '"a,b"', '"x\ny"', "2024-01-31", "1/2/24", "31/31/2024", "0000-00-00", "date"),
    *("18-24", "1 - Low", "Agree", "\u200b", "é", "Unnamed: 0", "# x", "45352", "TRUE"),
]
CONFIGS = ["", "", "", "header_row: 0", "header_row: 2", "decimal: comma", "last_row: 1"]
CONFIGS += ["date_order: ymd", "missing: [1]", "skip_rows: 1", "id: a", "separator: none"]
CONFIGS += [f"columns: {{a: {{type: {t}}}}}" for t in ("number", "ordinal", "date", "category")]
CONFIGS += ["derive: {z: {bin: a, groups: 2}}", "derive: {z: a > 1}", "derive: {z: a}"]


def make_awkward_file(rng):
    pools = [rng.sample(CELLS, rng.randint(1, 4)) for _ in range(rng.randint(1, 4))]
    rows = [list("abcd"[: len(pools)])] * (rng.random() < 0.8)
    for _ in range(rng.randint(0, 7)):
        is_irregular = rng.random() < 0.1
        rows.append(
            rng.sample(CELLS, rng.randint(0, 4)) if is_irregular else list(map(rng.choice, pools))
        )
    return "\n".join(map(rng.choice(",;\t").join, rows))


@pytest.mark.parametrize("seed", range(4))
def test_random_file_loads_or_raises_located_error(read, seed):
    rng = random.Random(seed)
    for _ in range(100):
        try:
            dataset = read(make_awkward_file(rng), rng.choice(CONFIGS))
        except UserError as error:
            assert all(one.location for one in getattr(error, "errors", [error]))
            continue
        assert list(dataset.frame) == list(dataset.columns)
        assert not np.isinf(dataset.frame.select_dtypes("number")).any(axis=None)
        source = DataSource.from_file(dataset.about, dataset.columns, dataset.frame)
        code = PythonDialect(source).format_reading().replace(FRAME_MARKER, "")
        scope = {"pd": pd, "copy": io.BytesIO(format_cleaned_csv(dataset, dataset.columns))}
        exec(code.replace('"data/d.csv"', "copy"), scope)
        assert scope["d"].isna().to_dict() == dataset.frame.isna().to_dict()
