"""States how the levels of an ordinal column become numbers."""

from lecturekit.results.metadata import Variable
from lecturekit.results.numbers import make_number
from lecturekit.results.words import join_words
from lecturekit.runtime.rows import Rows


def list_scores(variable: Variable) -> str:
    """Return the scores of `variable`: `0, 1, 2 and so on`, or all of them if they are uneven."""
    scores = [str(make_number(score)) for score in variable.scores.values()]
    if variable.is_evenly_scored and len(scores) > 2:
        return f"{', '.join(scores[:3])} and so on"
    return join_words(scores)


def describe_scoring(rows: Rows, name: str, subject: str) -> str:
    """Return sentences on the scores of column `name`, and on what `subject` assumes of them."""
    variable, labels = rows[name], rows.get_all_levels(name)
    steps = [
        f"{make_number(score)}" + f" (“{labels[level]}”)" * (labels[level] != f"{score:g}")
        for level, score in variable.scores.items()
    ]
    if variable.is_evenly_scored:
        scoring, spacing = f"from {steps[0]} to {steps[-1]}", "the levels are equally spaced"
    else:
        scoring, spacing = join_words(steps), "they reflect the distances between the levels"
    return f"The levels of {variable.label} are scored {scoring}. {subject} assumes that {spacing}."
