"""Seeded data sets that each strain one kind of claim, and specs that move the lectures to them.

Every member has the numbers `y`, `x`, `z`, `w` and `v`, the two-level categories `g` and `b`, and
the three-level category `h`. `y` and `b` are responses.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import signal, special

ROW_COUNT = 120
COLUMNS = {
    "y": {"label": "crop yield", "unit": "tonnes"},
    "x": {"label": "field area", "unit": "hectares"},
    "z": {"label": "rainfall", "unit": "mm"},
    "w": {"label": "altitude", "unit": "metres"},
    "v": {"label": "soil acidity"},
    "g": {"label": "irrigation"},
    "h": {"label": "region"},
    "b": {"label": "harvest grade"},
}
ODD_UNITS = {
    "y": {"label": "loss rate", "unit": "%"},
    "x": {"label": "injury rate", "unit": "per 100,000"},
    "z": {"label": "rent", "unit": "euros at current prices"},
    "w": {"label": "district area", "unit": "square miles"},
    "v": {"label": "subsidy", "unit": "$"},
}
MEMBER_NAMES = (
    *("linear", "no_effect", "negative", "tiny", "curved", "wave", "outlier", "skewed", "ties"),
    *("reversal", "time_order", "census", "clusters", "randomized", "missing", "odd_units"),
)
_PAIR = {"x": "x", "y": "y"}
# By lecture, the roles of its own data set under None, and those of each named slot.
LECTURE_ROLES = {
    "slr-inference": {None: {"response": "y", "predictor": "x"}},
    "bootstrap": {
        None: {"response": "y", "predictor": "x", "adjusted": "z"}
        | {"features": ["w"], "overlapping": ["v"]},
        "binary": {"response": "b", "features": ["x", "z", "g"]},
    },
    "data-modeling": {
        None: {"response": "b", "predictors": ["x", "g"], "additions": ["z", "w"]},
        "measured": {"response": "y", "predictor": "x", "additions": ["z", "w", "g"]},
    },
    "statistical-inference": {
        None: {"response": "y", "group": "g", "level": "yes", "other": "h", "measurement": "z"}
        | {"numbers": ["x", "z", "y"], "categories": ["g", "h"]},
        "shapes": _PAIR | {"category": "h"},
        "loose": {"x": "z", "y": "y"},
        "pair": _PAIR | {"split": "g"},
    },
    "applied-statistics": {
        None: {"measure": "y", "other": "x", "group": "g", "label": "b", "features": ["g", "h"]}
        | {"prior_mean": 40, "prior_sd": 5},
    },
}


@dataclass(frozen=True)
class FamilyMember:
    """The rows of a data set, and its config, which reads them from `data.csv`."""

    frame: pd.DataFrame
    config: dict

    def make_lecture_spec(self, lecture):
        """Return a spec that moves every slot of `lecture` with columns to this data set."""
        slots = {
            slot: {"dataset": self.config, "variables": roles}
            for slot, roles in LECTURE_ROLES[lecture].items()
        }
        return {"extends": lecture, **slots.pop(None), **({"datasets": slots} if slots else {})}


def make_family_member(name, seed=0):
    """Return the member `name` of `MEMBER_NAMES`, drawn with `seed`."""
    rng = np.random.default_rng([seed, *name.encode()])
    n = 14 if name == "tiny" else ROW_COUNT
    x, noise = rng.uniform(2, 20, n), rng.normal(0, 4, n)
    is_irrigated = rng.permutation(n) % 2 == 0
    config = {"file": "data.csv", "title": "Farms", "row": "farm", "rows": "farms", "share": True}
    config |= {"population": "farms in the province", "columns": COLUMNS}
    extra_columns = {}
    y = 25 + 1.2 * x + 4 * is_irrigated + noise
    match name:
        case "no_effect":
            y = 40 + noise
        case "negative":
            y = 80 - y
        case "curved":
            y = 20 + 0.5 * (x - 8) ** 2 + noise
        case "wave":
            y = 40 + 12 * np.sin(x) + noise / 4
        case "outlier":
            x[0], y[0] = 110, 5
        case "skewed":
            y = np.exp(2 + 0.08 * x + noise / 4)
        case "ties":
            x, y = np.round(x / 4), np.maximum(np.round((y - 42) / 4), 0)
        case "reversal":
            y = 40 + np.where(is_irrigated, 2, -1) * (x - 11) + noise
        case "time_order":
            x, y = np.linspace(2, 20, n), 40 + signal.lfilter([1], [1, -0.85], noise)
        case "census":
            config["design"] = "census"
        case "clusters":
            owners = np.sort(rng.integers(0, 25, n))
            y += rng.normal(0, 8, 25)[owners] - noise / 2
            extra_columns["owner"], config["id"] = [f"O{i:02}" for i in owners], "owner"
        case "randomized":
            config |= {"design": "randomized", "treatment": "g"}
        case "odd_units":
            config |= {"row": "child", "rows": "children", "columns": COLUMNS | ODD_UNITS}
            config["population"] = "children in the province"
    is_high = rng.random(n) < special.expit((y - np.median(y)) / y.std())
    frame = pd.DataFrame(
        {
            "y": y,
            "x": x,
            "z": rng.normal(600, 80, n),
            "w": rng.gamma(6, 40, n),
            "v": rng.normal(6.5, 0.5, n),
            "g": np.where(is_irrigated, "yes", "no"),
            "h": rng.permutation(np.resize(["east", "north", "west"], n)),
            "b": np.where(is_high, "premium", "basic"),
            **extra_columns,
        }
    ).round(2)
    if name == "missing":
        frame = frame.mask(rng.random(frame.shape) < 0.08)
    return FamilyMember(frame, config)
