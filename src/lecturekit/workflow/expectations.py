"""Checks results against the `expect` lines of their analysis."""

from lecturekit.errors import UserError, attach_error_location, collect_errors
from lecturekit.expressions.expect import evaluate_expectation
from lecturekit.results.analysis import Results
from lecturekit.spec.analysis import Expectation
from lecturekit.templates.namespace import build_namespace


def check_expectations(
    expectations: list[Expectation], results: Results, *, is_partial: bool = False
) -> list[UserError]:
    """Return an error for each expectation that is false or cannot be evaluated.

    If `is_partial`, `results` lacks some steps, and a line that cannot be evaluated is skipped.
    """
    errors: list[UserError] = []
    names = build_namespace(results) if expectations else {}
    for line in expectations:
        with collect_errors([] if is_partial else errors), attach_error_location(line.location):
            verdict = evaluate_expectation(line.condition, names)
            if not verdict.holds:
                actual = "; ".join(f"{name} is {value}" for name, value in verdict.actual.items())
                message = (
                    f'"{results.name}" expects {line.condition}, but {actual or "that is false"}.'
                )
                errors.append(UserError(message, line.message, line.location))
    return errors
