"""Data for the tests of kinds that use fitted models."""

import numpy as np
import pandas as pd
from modelling import make_regression_step, run_steps

rng = np.random.default_rng(8)
x, noise = rng.uniform(1, 9, 200), rng.normal(size=200)
DATA = pd.DataFrame({"x": x, "y": x + noise, "z": rng.normal(size=200), "g": list("ab") * 100})
DATA["won"] = (DATA.y > 5) * 1
# Factors, missing values, clusters, ties and a column name that is no identifier.
AWKWARD = DATA.head(48).assign(
    **{"Dose (mg)": DATA.x.round()},
    site=pd.Series(rng.choice(["north", "south", "west"], 48)),
    z=DATA.z.mask(DATA.index % 11 == 3),
    person=pd.Series(np.arange(48) // 4),
    passed=pd.Series(np.where(rng.uniform(size=48) < 0.2 + x[:48] / 15, "yes", "no")),
    visits=pd.Series(rng.poisson(1 + x[:48])),
    cost=pd.Series(rng.gamma(5, 1 + x[:48])),
)


def run_on_models(data, kind, models, *, about=None, **options):
    """Run a step `result` on `models`, formulas or regression steps with the ids m0, m1, ..."""
    steps = {
        f"m{i}": make_regression_step(m) if isinstance(m, str) else m for i, m in enumerate(models)
    }
    references = {"model": "m0"} if kind == "diagnostics" else {"models": list(steps)}
    steps = {name: step | {"draw": []} for name, step in steps.items()}
    return run_steps(data, about=about, **steps, result={"kind": kind, **references, **options})
