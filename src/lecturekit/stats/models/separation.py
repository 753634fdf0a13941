"""Detects separation: a likelihood that keeps increasing as coefficients go to infinity."""

from typing import Any

import numpy as np
lazy from scipy import linalg, optimize

_CONSTRAINT_BATCH_SIZE = 1000
_TOLERANCE = 1e-7


def is_separated(X: Any, y: Any, family: str) -> bool:
    """Solve Konis's linear programme. statsmodels misses quasi-complete separation.

    Args:
        X: Design matrix.
        y: Response.
        family: "binomial" or "poisson". For counts, only the means of zeros may change.

    Returns:
        Whether some direction improves the fit of some rows and worsens that of none.
    """
    # On orthogonal columns, one tolerance suits predictors of any scale and origin.
    basis = linalg.qr(X, mode="economic")[0] * np.sqrt(len(y))
    signed = basis * np.where(y > 0, 1.0, -1.0)[:, None]
    objective = signed.sum(axis=0)
    if family != "binomial":
        objective = signed[y == 0].sum(axis=0)
        signed = np.vstack([signed, -signed[y > 0]])
    # Few constraints bind, so start with a subset and add those that the solution violates.
    active = np.arange(0, len(signed), -(-len(signed) // _CONSTRAINT_BATCH_SIZE))
    while True:
        result = optimize.linprog(
            -objective, -signed[active], np.zeros(len(active)), bounds=(-1, 1)
        )
        if not result.success or -result.fun < 1e3 * _TOLERANCE:
            return False
        margins = signed @ result.x
        lowest = np.argsort(margins)[:_CONSTRAINT_BATCH_SIZE]
        violated = np.setdiff1d(lowest[margins[lowest] < -_TOLERANCE], active)
        if not len(violated):
            return True
        active = np.concatenate([active, violated])
