"""The course's results are still those in snapshots/. Accept changes with --force-regen."""

import pytest

from lecturekit.testing import check_snapshot, published_specs


@pytest.mark.parametrize("spec", published_specs(__file__), ids=lambda spec: spec.stem)
def test_results_match_their_snapshot(spec, file_regression):
    check_snapshot(spec, file_regression)
