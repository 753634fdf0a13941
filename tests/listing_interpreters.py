"""Installs R, and the previous major release of pandas, into the user's cache, once.

Run this file to install both before the tests need them.
"""

import asyncio
import os
import shutil
import subprocess
import sys
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

CONDA_PACKAGES = {
    "r": ["r-base", "r-ggplot2", "r-infer", "r-sandwich", "r-lmtest", "r-car", "r-jsonlite"],
    # pandas 2 has no build for Python 3.15.
    "pandas2": ["python=3.13"],
}
# Later releases of NumPy warn about calls inside pandas 2.
PANDAS2_PACKAGES = ["pandas<3", "numpy<2.4", "plotnine<0.16", "scipy", "statsmodels"]


def get_worker_command(interpreter):
    """Return the command that starts the worker for "r" or "pandas2", installed if necessary."""
    prefix = user_cache_path("lecturekit", ensure_exists=True) / f"listing-{interpreter}"
    python = prefix / "venv" / "bin" / "python"
    receipt = prefix / "packages.txt"
    packages = " ".join(CONDA_PACKAGES[interpreter] + PANDAS2_PACKAGES * (interpreter != "r"))
    with FileLock(f"{prefix}.lock"):
        if not receipt.is_file() or receipt.read_text() != packages:
            shutil.rmtree(prefix, ignore_errors=True)
            # A subprocess, because rattler's threads can abort an interpreter as it exits.
            commands = [[sys.executable, __file__, prefix, *CONDA_PACKAGES[interpreter]]]
            if interpreter == "pandas2":
                uv = [sys.executable, "-m", "uv", "--quiet"]
                commands += [
                    [
                        *uv,
                        "venv",
                        "--no-project",
                        "--python",
                        prefix / "bin/python",
                        prefix / "venv",
                    ],
                    [*uv, "pip", "install", "--compile-bytecode", "-p", python, *PANDAS2_PACKAGES],
                ]
            for command in commands:
                subprocess.run(command, check=True)
            receipt.write_text(packages)
    worker = Path(__file__).with_name("listing_worker.py")
    if interpreter == "r":
        return [prefix / "bin" / "Rscript", "--vanilla", worker.with_suffix(".R")]
    return [python, "-P", worker]


async def install_packages(prefix, packages):
    import rattler

    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], packages, virtual_packages=machine)
    await rattler.install(records, prefix, show_progress=False)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        asyncio.run(install_packages(sys.argv[1], sys.argv[2:]))
        os._exit(0)
    for name in CONDA_PACKAGES:
        get_worker_command(name)
