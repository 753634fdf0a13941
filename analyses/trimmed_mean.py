"""An example of a function for a `python` step."""

import pandas as pd
from scipy import stats


def trimmed_mean(rows, column, trim=0.1):
    values = rows[column].dropna()
    shares = sorted({0, trim, 0.25})
    means = [stats.trim_mean(values, share) for share in shares]
    table = pd.DataFrame({"share cut from each end": shares, "mean": means})
    table.attrs["caption"] = "The mean, with more and more of the extreme values cut."
    return {"estimate": stats.trim_mean(values, trim), "means": table}
