import pandas as pd
import pytest
from harness import run_spec
from listing_runner import LANGUAGES, check_listings


@pytest.mark.parametrize("language", LANGUAGES)
def test_overview_listings_give_counts_and_first_rows(language):
    frame = pd.DataFrame({"Mark (%)": [61.5, None, 48.25, 70.0], "class": ["a", "b", None, "b"]})
    spec = {
        "dataset": {"file": "data.csv", "share": True},
        "steps": {"look": {"kind": "overview", "head": 3}},
    }
    results = run_spec(spec, frame)
    assert results["look"].values["missing"] == {"Mark (%)": 1, "class": 1}
    check_listings(results["look"], results.datasets, language, values=["n", "columns"])
