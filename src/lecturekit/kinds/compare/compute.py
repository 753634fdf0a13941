"""Chooses between the two comparisons."""

from lecturekit.kinds.compare.intervals import IntervalComparison, compare_intervals
from lecturekit.kinds.compare.models import ModelComparison, compare_models
from lecturekit.kinds.compare.options import KIND, CompareOptions, check_options
from lecturekit.runtime.context import StepContext


@KIND.compute
def _compare_steps(
    options: CompareOptions, context: StepContext
) -> ModelComparison | IntervalComparison:
    check_options(options, context)
    return (compare_models if options.models else compare_intervals)(options, context)
