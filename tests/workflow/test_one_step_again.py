"""After an edit, a step gets what it builds on from the cache, and not from a run just before."""

import pytest
from harness import ROOT

from lecturekit.spec.library import Course
from lecturekit.workflow.cache import Cache
from lecturekit.workflow.plan import check_options, plan_lectures
from lecturekit.workflow.progress import Progress


@pytest.mark.parametrize("name", ["slr-inference", "data-modeling", "bootstrap"])
def test_step_gives_same_from_cached_products(name, tmp_path):
    def compute_results(only=None):
        (lecture,) = plan_lectures(Course.load(ROOT), [name], Cache(tmp_path), [])
        computation = lecture.computation
        computation.stale = only or computation.stale
        assert check_options([lecture]) == []
        computation.run(None, Progress())
        assert computation.errors == []
        return computation

    clean = compute_results()
    for step in clean.analysis.steps.values():
        if step.uses:
            assert compute_results([step.id]).step_results == {step.id: clean.step_results[step.id]}
