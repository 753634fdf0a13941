"""The statistics of a box plot."""

import pandas as pd


def compute_box_statistics(points: pd.DataFrame, groups: list[str]) -> pd.DataFrame:
    """Compute the quartiles and whiskers of each group.

    Args:
        points: Observations, with the values in the column `y`.
        groups: Grouping columns.

    Returns:
        One row per group: `q1`, `median`, `q3`, `mean`, and the extreme values within 1.5
        interquartile ranges of the box as `low` and `high`.
    """
    boxes = []
    for _, group in points.groupby(groups):
        y = group["y"]
        q1, median, q3 = y.quantile([0.25, 0.5, 0.75])
        inliers = y[y.between(q1 - 1.5 * (q3 - q1), q3 + 1.5 * (q3 - q1))]
        low, high = min(inliers.min(), q1), max(inliers.max(), q3)
        box = group[groups].head(1).assign(q1=q1, median=median, q3=q3)
        boxes.append(box.assign(low=low, high=high, mean=y.mean()))
    return pd.concat(boxes, ignore_index=True)


def find_outliers(points: pd.DataFrame, boxes: pd.DataFrame, groups: list[str]) -> pd.DataFrame:
    """Return the distinct `points` beyond the whiskers of `boxes`, matched on `groups`."""
    merged = points.merge(boxes[[*groups, "low", "high"]], on=groups)
    return merged[~merged["y"].between(merged["low"], merged["high"])].drop_duplicates()
