import subprocess
import sys

import pytest

from lecturekit.data.limits import MAX_BYTES, MAX_CELLS, MAX_COLUMNS, MAX_LEVELS

MAX_MEMORY = 700_000_000
# Arrow's allocator reserves far more address space than it uses, so this reports resident memory.
SCRIPT = """
import re, sys
from pathlib import Path
from lecturekit.data.load import load_dataset
from lecturekit.errors import UserError
from lecturekit.spec.dataset import DatasetConfig, DatasetSpec

for file in sys.argv[1:]:
    columns = {"x": {"type": "category"}} if file == "levels.csv" else {}
    try:
        spec = DatasetSpec("d", DatasetConfig(file=file, columns=columns), {}, Path())
        print(load_dataset(spec).about.n)
    except UserError as error:
        print(error.message)
print(re.search(r"VmHWM:\\s*(\\d+) kB", Path("/proc/self/status").read_text())[1])
"""

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="peak memory comes from /proc")


def load_in_subprocess(directory, *files):
    """Return each file's row count or error message, and check the peak memory."""
    command = [sys.executable, "-c", SCRIPT, *files]
    process = subprocess.run(command, cwd=directory, capture_output=True, text=True)
    assert process.returncode == 0, process.stderr
    *outputs, peak_kilobytes = process.stdout.splitlines()
    assert 1024 * int(peak_kilobytes) < MAX_MEMORY
    return outputs


def test_file_over_a_limit_is_rejected_in_bounded_memory(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    (tmp_path / "wide.csv").write_text(",".join(f"c{i}" for i in range(100_000)) + "\n1\n")
    (tmp_path / "cells.csv").write_text("," * (MAX_CELLS + 1))
    (tmp_path / "sparse.csv").write_text("a," * 1999 + "b" + "\n" * 1_000_000)
    (tmp_path / "levels.csv").write_text("x\n" + "".join(f"a{i}\n" for i in range(50_000)))
    limits = {"huge.csv": MAX_BYTES, "wide.csv": MAX_COLUMNS, "levels.csv": MAX_LEVELS}
    limits |= {"cells.csv": MAX_CELLS, "sparse.csv": MAX_CELLS}
    for message, limit in zip(load_in_subprocess(tmp_path, *limits), limits.values(), strict=True):
        assert f"the limit is {limit:,}" in message


def test_distant_cell_of_a_sheet_is_rejected(tmp_path):
    book = pytest.importorskip("openpyxl").Workbook()
    book.active["A1"] = book.active["CA1000000"] = "x"
    book.save(tmp_path / "far.xlsx")
    assert "the limit is" in load_in_subprocess(tmp_path, "far.xlsx")[0]


@pytest.mark.slow
def test_million_rows_load_in_bounded_memory(tmp_path):
    with (tmp_path / "big.csv").open("w") as file:
        file.write("a,b,c,d,e,f,g,h,i,j\n")
        file.writelines(f"{f'{i / 7:.4f},' * 8}{i % 9},g{i % 5}\n" for i in range(1_000_000))
    assert load_in_subprocess(tmp_path, "big.csv") == ["1000000"]
