"""The list of step kinds. A kind's module is imported only when a step needs it."""

import importlib
import importlib.util
from functools import cache
from typing import Any

from lecturekit.errors import build_unknown_name_error
from lecturekit.spec.yaml_file import get_location
lazy from lecturekit.kinds.framework.kind import Kind

# The modules of a large kind that register functions. Its `KIND` is in `options`.
_PACKAGE_MODULES = ("options", "compute", "values", "sentences", "tables", "figures")

KIND_NAMES = (
    "overview",
    "summary",
    "plot",
    "correlation",
    "contingency",
    "t_test",
    "proportion_test",
    "rank_test",
    "anova",
    "regression",
    "diagnostics",
    "predict",
    "compare",
    "cross_validation",
    "bootstrap",
    "permutation",
    "distribution",
    "simulate",
    "sampling",
    "power",
    "likelihood",
    "bayes",
    "python",
)
# Known without importing them, so that no figure worker is started for their steps.
KINDS_WITHOUT_FIGURES = ("overview",)


def get_kind(name: str) -> Kind[Any]:
    """Return the kind called `name`.

    Raises:
        UserError: There is no such kind.
    """
    if name not in KIND_NAMES:
        raise build_unknown_name_error("step kind", name, KIND_NAMES, get_location(name))
    return _import_kind(str(name))


@cache
def _import_kind(name: str) -> Kind[Any]:
    module = importlib.import_module(f"lecturekit.kinds.{name}")
    if not hasattr(module, "KIND"):
        paths = (f"{module.__name__}.{part}" for part in _PACKAGE_MODULES)
        module, *_ = [importlib.import_module(p) for p in paths if importlib.util.find_spec(p)]
    kind: Kind[Any] = module.KIND
    return kind
