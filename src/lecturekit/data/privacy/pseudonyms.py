"""Replaces identifiers with codes that group and sort as the identifiers do."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc


def pseudonymize(values: pd.Series) -> pd.Series:
    """Return codes such as `#07` for the text `values`. A missing value stays missing."""
    is_present = values.notna().to_numpy()
    ranks = pc.rank(pa.array(values[is_present].astype("str")), tiebreaker="dense")
    digits = pc.ascii_lpad(ranks.cast(pa.string()), len(str(len(values))), "0")
    codes = pc.binary_replace_slice(digits, 0, 0, "#")
    codes = codes.take(pa.array(is_present.cumsum() - 1, mask=~is_present))
    return pd.Series(pd.array(codes, dtype="str"), index=values.index, name=values.name)
