"""Summary statistics of a numeric column."""

import pandas as pd


def describe_column(values: pd.Series) -> dict[str, float]:
    """Return the count, moments and quartiles of `values`."""
    q1, median, q3 = values.quantile([0.25, 0.5, 0.75])
    shifted = values - values.min()  # Equal values then have a variance of exactly 0.
    return {
        "n": values.count(),
        "missing": values.isna().sum(),
        "mean": values.mean(),
        "variance": shifted.var(),
        "sd": shifted.std(),  # Both divide by n - 1.
        "min": values.min(),
        "q1": q1,
        "median": median,
        "q3": q3,
        "max": values.max(),
        "iqr": q3 - q1,
    }
