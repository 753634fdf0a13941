"""Installs the pinned Quarto from conda-forge into the user's cache, once."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
lazy import asyncio

from platformdirs import user_cache_path
lazy import rattler
lazy from filelock import FileLock

from lecturekit.errors import UserError

VERSION = "1.9.38"
# Written last, so an interrupted install has none.
_RECEIPT = "lecturekit.json"
_EXECUTABLES = {
    "QUARTO_DENO": "deno",
    "QUARTO_PANDOC": "pandoc",
    "QUARTO_ESBUILD": "esbuild",
    "QUARTO_TYPST": "typst",
    "QUARTO_DART_SASS": "sass",
}
_START_TIMEOUT_SECONDS = 120
_MANUAL_INSTALL_HINT = (
    "Install Quarto 1.9 or later from https://quarto.org/docs/get-started/ so that `quarto` is on "
    "PATH, or name it with `quarto:` in config/course.yml or with LECTUREKIT_QUARTO."
)

type Installation = tuple[Path, dict[str, str]]


def install_quarto(report: Callable[[str], None]) -> Installation:
    """Return the pinned Quarto, installing it if it is absent or incomplete.

    Args:
        report: Receives a message before the download starts.

    Returns:
        The executable, and the environment variables that it needs, such as `QUARTO_PANDOC`.

    Raises:
        UserError: If the download fails, or the installed Quarto does not start.
    """
    prefix = user_cache_path("lecturekit").absolute() / f"quarto-{VERSION}"
    if installation := _find_installation(prefix):
        return installation
    try:
        prefix.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{prefix}.lock"):
            if installation := _find_installation(prefix):
                return installation
            report(f"Installing Quarto {VERSION} in {prefix} (about 120 MB, once only)")
            (prefix / _RECEIPT).unlink(missing_ok=True)
            shutil.rmtree(prefix, ignore_errors=True)
            _download_packages(prefix)
            program, environment = _locate_components(prefix)
            # This command starts both Deno and Pandoc.
            _run_command([program, "pandoc", "--version"], environment, _START_TIMEOUT_SECONDS)
            # Version 0.1.0 may share the cache, and reads its variables from the receipt.
            (prefix / _RECEIPT).write_text(json.dumps(environment), encoding="utf-8")
            return program, environment
    except (OSError, subprocess.TimeoutExpired) as error:
        raise UserError(f"Quarto could not be installed: {error}", _MANUAL_INSTALL_HINT) from None


def _find_installation(prefix: Path) -> Installation | None:
    """The receipt's content is ignored, because version 0.1.0 could omit variables from it."""
    with suppress(OSError):
        if (prefix / _RECEIPT).is_file():
            return _locate_components(prefix)
    return None


def _locate_components(prefix: Path) -> Installation:
    """Derive the variables from the installed files; raise FileNotFoundError if one is missing.

    Conda's activation scripts are not used: they leave paths unquoted, and name the deno_dom
    library by its path on the machine that built it.
    """
    # On Windows, conda installs most packages under Library/.
    roots = [prefix, prefix / "Library"]
    search_path = os.pathsep.join(str(root / "bin") for root in roots)

    def find_executable(name: str) -> str:
        # A name with a directory is not searched for in the working directory on Windows.
        for root in roots:
            if executable := shutil.which(str(root / "bin" / name)):
                return executable
        raise FileNotFoundError(f"{prefix} has no executable {name}.")

    program = Path(find_executable("quarto"))
    quarto_root = program.parents[1]
    share_directory = quarto_root / "share" / "quarto"
    if not share_directory.is_dir():
        raise FileNotFoundError(f"{share_directory} is missing.")
    environment = {variable: find_executable(name) for variable, name in _EXECUTABLES.items()} | {
        "CONDA_PREFIX": str(prefix),
        "QUARTO_CONDA_PREFIX": str(quarto_root),
        "QUARTO_SHARE_PATH": str(share_directory),
        "PATH": os.pathsep.join([search_path, os.environ.get("PATH", os.defpath)]),
    }
    # Without this library, Quarto falls back on a much slower HTML parser.
    for root in roots:
        for library in [*root.glob("lib/*deno_dom.*"), *root.glob("bin/*deno_dom.dll")]:
            if library.suffix in (".so", ".dylib", ".dll"):
                environment["QUARTO_DENO_DOM"] = str(library)
    return program, environment


def _download_packages(prefix: Path) -> None:
    # A subprocess, because rattler's threads can abort an interpreter as it exits.
    # -P keeps the course's Python files out of its import path.
    _run_command([sys.executable, "-P", "-m", __name__, prefix], {}, timeout=None)


def _run_command(
    command: list[str | Path], environment: dict[str, str], timeout: int | None
) -> None:
    """Standard error is inherited, so that it shows the download's progress."""
    process = subprocess.run(
        command,
        env=os.environ | environment,
        stdout=subprocess.PIPE,
        text=True,
        errors="replace",
        timeout=timeout,
        check=False,
    )
    if process.returncode:
        raise OSError(
            process.stdout.strip() or f"{command[0]} exited with status {process.returncode}."
        )


async def _install_packages(prefix: Path) -> None:
    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], [f"quarto=={VERSION}"], virtual_packages=machine)
    await rattler.install(records, prefix, show_progress=True)


if __name__ == "__main__":
    try:
        asyncio.run(_install_packages(Path(sys.argv[1])))
    except Exception as error:
        print(error, flush=True)
        os._exit(1)
    os._exit(0)
