import ast
import subprocess
import sys
from pathlib import Path

import pytest

import lecturekit

PACKAGE = Path(lecturekit.__file__).parent
SOURCES = [path for path in sorted(PACKAGE.rglob("*.py")) if "starter" not in path.parts]


def test_source_never_evaluates_text_as_python():
    for path in SOURCES:
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            called = getattr(node, "func", None)
            name = getattr(called, "id", None) or getattr(called, "attr", None)
            assert name not in ("eval", "query", "from_formula"), (path, node.lineno)
            assert name != "exec" or "python" in str(path.relative_to(PACKAGE)), (path, node.lineno)


@pytest.mark.parametrize("module", ["cli", "workflow.pipeline"])
def test_starting_up_needs_no_statistics_library(module):
    code = f"import sys, lecturekit.{module}; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert not {"pandas", "numpy", "scipy", "matplotlib"} & set(loaded.stdout.split())
