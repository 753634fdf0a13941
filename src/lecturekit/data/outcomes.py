"""Decides which level of a column counts as a success."""

from collections.abc import Collection, Mapping

from lecturekit.errors import build_unknown_name_error

# The usual names of a success and a failure.
OUTCOME_PAIRS = tuple(
    tuple(pair.split("/"))
    for pair in (
        *("h/t", "heads/tails", "head/tail", "1/0", "yes/no", "y/n", "true/false", "t/f"),
        *("success/failure", "s/f", "win/loss", "w/l", "win/lose", "won/lost", "hit/miss"),
        *("pass/fail", "passed/failed", "correct/incorrect", "right/wrong", "success/fail"),
        *("present/absent", "positive/negative", "correct/wrong"),
        *("ja/nein", "oui/non", "sí/no", "si/no"),
    )
)


def find_conventional_success(outcomes: Collection[str]) -> str | None:
    """Return the usual success of lower-case `outcomes`, even if absent: heads for only tails."""
    return next((pair[0] for pair in OUTCOME_PAIRS if set(outcomes) <= set(pair)), None)


def find_default_success(levels: Mapping[str, str]) -> str | None:
    """Return yes, heads and the like, or else the second of two `levels`, or else None.

    A label outranks its level, so of 0 = Yes and 1 = No the success is 0.
    """
    if not 1 <= len(levels) <= 2:
        return None
    # The second reading drops the code from a level such as "1 - Yes".
    unnumbered = [label.lstrip("0123456789").lstrip(" -–=.:") for label in levels.values()]
    for names in (levels.values(), unnumbered, levels):
        by_name = {name.casefold(): level for name, level in zip(names, levels, strict=True)}
        if len(by_name) == len(levels) and (success := find_conventional_success(by_name)):
            return by_name.get(success, success)
    return list(levels)[1] if len(levels) == 2 else None


def find_level(column: str, levels: Mapping[str, str], name: str, option: str) -> str:
    """Return the level that `name` gives, as a level or a label and in any case.

    Args:
        column: The column's name, for the error message.
        levels: The column's labels by level.
        name: The value of `option`. A `success` may be the absent one of a usual pair.
        option: The key that holds `name`.

    Raises:
        UserError: `name` matches no level.
    """
    by_name = {label: level for level, label in levels.items()} | {k: k for k in levels}
    folded = {text.casefold(): level for text, level in by_name.items()}
    if level := by_name.get(name) or folded.get(name.casefold()):
        return level
    if option == "success" and find_conventional_success([*map(str.casefold, [*levels, name])]):
        return name
    error = build_unknown_name_error(f'level of "{column}" called', name, levels)
    error.option = option
    raise error
