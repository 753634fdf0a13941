"""Finds the imports and definitions that a listing's code needs."""

import re

from lecturekit.listings.wrapping import mask_text
from lecturekit.results.listing import Language

_MODULES = {
    "itertools": "import itertools",
    "math": "import math",
    "np": "import numpy as np",
    "patsy": "import patsy",
    "pd": "import pandas as pd",
    "sm": "import statsmodels.api as sm",
    "smf": "import statsmodels.formula.api as smf",
    "warnings": "import warnings",
    **{name: f"from scipy import {name}" for name in ("linalg", "optimize", "special", "stats")},
}
_MODULE_USE = re.compile(rf"(?<![\w.])({'|'.join(_MODULES)})\.\w")
_CALL = re.compile(r"(?<![\w.:$])([\w.]+)\(")
_PLOT_FUNCTION = re.compile(
    r"ggplot|aes|labs|after_stat|annotate|guides|theme|expand_limits|[xy]lim"
    r"|(geom|stat|coord|facet|theme|element|guide|position)_\w+"
    r"|scale_(x|y|fill|colou?r|shape|linetype|size|alpha)_\w+"
)
_PYTHON_FUNCTIONS = {"anova_lm": "statsmodels.stats.anova"}
_R_FUNCTIONS = {
    "ggplot": "ggplot2",
    **dict.fromkeys(("specify", "rep_slice_sample", "rep_sample_n"), "infer"),
    **dict.fromkeys(("vcovHC", "vcovCL"), "sandwich"),
    **dict.fromkeys(("coeftest", "coefci", "bptest", "dwtest", "waldtest", "lrtest"), "lmtest"),
    **dict.fromkeys(("Anova", "vif", "leveneTest", "linearHypothesis"), "car"),
}
_DISPLAY_OPTIONS = 'pd.set_option("display.max_rows", None, "display.max_columns", None)'
POLY_DEFINITION = '''\
@patsy.stateful_transform
class poly:
    """R's poly(): powers of x, made orthonormal on the fitted rows unless raw."""

    def memorize_chunk(self, x, degree, raw=False):
        self.mean, self.sd = np.mean(x), np.std(x)
        powers = np.vander((x - self.mean) / self.sd, degree + 1, increasing=True)
        r = np.linalg.qr(powers, mode="r")
        self.basis = np.linalg.inv(r) * np.sign(np.diag(r))

    def memorize_finish(self):
        pass

    def transform(self, x, degree, raw=False):
        x = x * 1.0 if raw else (x - self.mean) / self.sd
        powers = np.vander(x, degree + 1, increasing=True)
        return (powers if raw else powers @ self.basis)[:, 1:]'''


def find_imports(code: str, language: Language) -> list[str]:
    """Return the statements that import the well-known names which `code` uses.

    Args:
        code: A listing's set-up and body.
        language: The language of `code`.
    """
    calls = sorted(set(_CALL.findall(mask_text(code))))
    if language == "r":
        return [f"library({_R_FUNCTIONS[name]})" for name in calls if name in _R_FUNCTIONS]
    # Text is searched too, because a formula's text is code.
    modules = sorted(set(_MODULE_USE.findall(code)))
    statements = [_MODULES[name] for name in modules]
    for name in calls:
        module = "plotnine" if _PLOT_FUNCTION.fullmatch(name) else _PYTHON_FUNCTIONS.get(name)
        if module and not re.search(rf"(?m)^(def {name}\(|from .* import .*\b{name}\b)", code):
            statements.append(f"from {module} import {name}")
    return statements + [_DISPLAY_OPTIONS] * ("pd" in modules and "print" in calls)
