"""Each extra in a clean environment, where an undeclared dependency is missing."""

import subprocess
import sys
from pathlib import Path

import openpyxl
import pandas as pd
import pyreadstat
import pytest
import rdata
from harness import ROOT

pytestmark = pytest.mark.slow
UV = Path(sys.executable).with_name("uv")
FRAME = pd.DataFrame({"hours": [1.0, 2.0, 4.0, 7.0], "mark": [0.45, 0.5, 0.62, 0.9]})
IMPORT_ALL_MODULES = """
import importlib, pkgutil, sys
package = importlib.import_module(sys.argv[1])
for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
    if not module.name.endswith("__main__"):
        importlib.import_module(module.name)
"""


def run_command(*command, cwd):
    process = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout


def install_extra(directory, extra):
    """Return the bin directory of a new environment that has lecturekit with `extra`."""
    run_command(UV, "venv", "--python", sys.executable, "env", cwd=directory)
    options = ["--python", "env", "--constraint", ROOT / "constraints.txt"]
    package = f"{ROOT}[{extra}]" if extra else ROOT
    run_command(
        UV, "pip", "install", *options, "--reinstall-package=lecturekit", package, cwd=directory
    )
    return directory / "env/bin"


def write_spec(directory, file):
    (directory / "spec.yml").write_text(f"dataset: {file}\nsteps: {{look: {{kind: overview}}}}")


def test_base_install_reads_percent_cells_and_names_missing_extra(tmp_path):
    bin_directory = install_extra(tmp_path, None)
    run_command(bin_directory / "python", "-c", IMPORT_ALL_MODULES, "lecturekit", cwd=tmp_path)
    workbook = openpyxl.Workbook()
    for row in [FRAME.columns, *FRAME.to_numpy().tolist()]:
        workbook.active.append(list(row))
    for cell in workbook.active["B"][1:]:
        cell.number_format = "0%"
    workbook.save(tmp_path / "marks.xlsx")
    write_spec(tmp_path, "marks.xlsx")
    run_command(bin_directory / "lecturekit", "run", "spec.yml", cwd=tmp_path)
    assert pd.read_csv(tmp_path / "build/results/spec/data/marks.csv")["mark"].max() == 90

    pyreadstat.write_sav(FRAME, str(tmp_path / "marks.sav"))
    write_spec(tmp_path, "marks.sav")
    command = [bin_directory / "lecturekit", "run", "spec.yml"]
    process = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "formats" in process.stderr
    assert "Traceback" not in process.stderr


def test_formats_extra_reads_each_format(tmp_path):
    bin_directory = install_extra(tmp_path, "formats")
    FRAME.to_parquet(tmp_path / "marks.parquet")
    pyreadstat.write_sav(FRAME, str(tmp_path / "marks.sav"))
    pyreadstat.write_dta(FRAME, str(tmp_path / "marks.dta"))
    rdata.write_rds(tmp_path / "marks.rds", FRAME)
    for suffix in ("parquet", "sav", "dta", "rds"):
        write_spec(tmp_path, f"marks.{suffix}")
        run_command(bin_directory / "lecturekit", "run", "spec.yml", cwd=tmp_path)
        copy = pd.read_csv(tmp_path / "build/results/spec/data/marks.csv")
        assert copy["mark"].tolist() == FRAME["mark"].tolist()


def test_test_extra_runs_tests_of_new_course(tmp_path):
    bin_directory = install_extra(tmp_path, "test")
    run_command(bin_directory / "lecturekit", "new", "course", cwd=tmp_path)
    assert "2 passed" in run_command(bin_directory / "pytest", "tests", cwd=tmp_path / "course")


def test_bench_extra_imports_benchmarks(tmp_path):
    python = install_extra(tmp_path, "bench") / "python"
    run_command(python, "-B", "-c", IMPORT_ALL_MODULES, "benchmarks", cwd=ROOT)
    # Quarto imports these to run the notebook that the benchmarks compare with.
    run_command(python, "-c", "import ipykernel, jupyter_cache, nbclient, yaml", cwd=tmp_path)
