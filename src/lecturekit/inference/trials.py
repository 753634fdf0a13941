"""Trials with two outcomes: typed as a sequence, given as counts, or read from a column."""

import re
from dataclasses import dataclass, field
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from lecturekit.data.outcomes import OUTCOME_PAIRS, find_conventional_success
from lecturekit.errors import UserError, build_unknown_name_error
from lecturekit.results.words import format_count, join_words
from lecturekit.runtime.context import StepContext
from lecturekit.runtime.options import GroupColumn, Options
from lecturekit.runtime.rows import Rows

MAX_TRIALS = 10_000_000
_MAX_PRINTED_OUTCOMES = 40
_IS_HEADS = {"h": True, "head": True, "heads": True, "t": False, "tail": False, "tails": False}


def _parse_outcomes(raw: Any) -> Any:
    """Split text such as HHT, `HHTHH TTH`, `H, H, T` or `heads heads tails` into outcomes."""
    items = raw if isinstance(raw, list) else [raw]
    if len(items) != 1 or not isinstance(items[0], str):
        return raw
    words = re.findall(r"[^\s,;]+", items[0])
    is_known = all(any(word.casefold() in pair for pair in OUTCOME_PAIRS) for word in words)
    letters = [letter for word in words for letter in word]
    is_letter_sequence = len(words) == 1 or len(set("".join(letters).casefold())) <= 2
    return letters if is_letter_sequence and not is_known else words


class TrialsOptions(Options):
    """The options that give trials."""

    sequence: Annotated[list[str], BeforeValidator(_parse_outcomes)] | None = None
    """The outcomes in order, such as HHTHT or a list."""
    successes: int | None = Field(None, ge=0, le=MAX_TRIALS)
    """The number of successes, in place of a sequence."""
    trials: int | None = Field(None, ge=1, le=MAX_TRIALS)
    """The number of trials."""
    column: GroupColumn | None = None
    """The column that holds the data, one trial or measurement in each row."""
    success: str | None = None
    """The outcome that counts as a success. It defaults to the column's `success`: heads, yes, 1
    and the like, or else the second of two levels."""


@dataclass(frozen=True)
class Trials:
    """The counts of some trials, their wording, and their source."""

    successes: int
    trials: int
    is_coin: bool
    trial_noun: str = field(default="trial", doc="The noun for one trial.")
    trial_plural: str = field(default="trials", doc="Its plural.")
    definition: str = field(default="", doc="A sentence that defines a success; none for heads.")
    order: tuple[bool, ...] = field(default=(), doc="Each trial's success, if it can be printed.")
    rows: Rows | None = field(default=None, doc="None unless the trials come from a column.")
    column: str = ""
    success_level: str = field(default="", doc="The level of `column` that is counted.")

    @property
    def event(self) -> str:
        """The noun for a success, which follows "the probability of"."""
        return "heads" if self.is_coin else "success"

    @property
    def events(self) -> str:
        """The plural of `event`."""
        return "heads" if self.is_coin else "successes"

    @property
    def description(self) -> str:
        """The counts in words, such as `9 heads in 13 tosses`."""
        successes = format_count(self.successes, "head" if self.is_coin else "success")
        return f"{successes} in {format_count(self.trials, self.trial_noun, self.trial_plural)}"

    @property
    def letters(self) -> str:
        """The outcomes in `order`, as H and T or as S and F."""
        return "".join(("TH" if self.is_coin else "FS")[outcome] for outcome in self.order)


def has_trials(options: TrialsOptions) -> bool:
    """Return whether any option that gives trials is set."""
    given = (options.sequence, options.column, options.successes, options.trials)
    return any(option is not None for option in given)


def check_trials(options: TrialsOptions) -> None:
    """Raise `UserError` unless `options` give valid trials in exactly one form."""
    counts = options.successes if options.successes is not None else options.trials
    sources = {"sequence": options.sequence, "column": options.column, "successes": counts}
    given = [name for name, value in sources.items() if value is not None]
    hint = "Give a `sequence` such as HHTH, or `successes` and `trials`, or a `column`."
    if not given:
        raise UserError("This step needs the outcomes of some trials.", hint)
    if len(given) > 1:
        raise UserError("The trials are given in more than one way.", hint, option=given[0])
    if options.sequence is not None:
        _read_sequence(options.sequence, options.success)
    elif counts is not None:
        if options.successes is None or options.trials is None:
            raise UserError("`successes` and `trials` are needed together.")
        if options.successes > options.trials:
            message = f"There cannot be {options.successes} successes in {options.trials} trials."
            raise UserError(message, option="successes")


def read_trials(options: TrialsOptions, context: StepContext) -> Trials:
    """Return the trials that `options` give.

    Raises:
        UserError: The options are invalid, or the rows of `column` are not independent.
    """
    check_trials(options)
    if options.column is not None:
        return read_column_trials(options.column, options.success, context)
    if options.sequence is not None:
        return _read_sequence(options.sequence, options.success)
    successes = options.successes or 0
    trials = options.trials or 0
    if _IS_HEADS.get((options.success or "").casefold()):
        return Trials(successes, trials, True, "toss", "tosses")
    definition = f"Call the outcome “{options.success}” a success." if options.success else ""
    return Trials(successes, trials, False, definition=definition)


def _read_sequence(sequence: list[str], success: str | None) -> Trials:
    outcomes = [outcome.casefold() for outcome in sequence]
    names = dict(zip(outcomes, sequence, strict=True))
    if not 1 <= len(names) <= 2:
        summary = f"{len(names)}: {join_words(list(names.values())[:6])}" if names else "none"
        message = f"A sequence holds one or two kinds of outcome, but this has {summary}."
        raise UserError(message, option="sequence")
    target = success.casefold() if success else find_conventional_success(set(names))
    if target is None:
        hint = f"Add `success:` with {join_words(names.values(), 'or')}."
        raise UserError("It is not clear which outcome is a success.", hint, option="sequence")
    is_coin = all(name in _IS_HEADS for name in [*names, target])
    if is_coin:
        target = next((name for name in names if _IS_HEADS[name] == _IS_HEADS[target]), target)
    if target not in names and not is_coin and find_conventional_success({*names, target}) is None:
        error = build_unknown_name_error(
            "outcome in the sequence called", success or target, names.values()
        )
        error.option = "success"
        raise error
    label = names.get(target, success or target)
    order = tuple(outcome == target for outcome in outcomes)
    is_heads = is_coin and _IS_HEADS[target]
    return Trials(
        sum(order),
        len(order),
        is_heads,
        *(("toss", "tosses") if is_coin else ("trial", "trials")),
        definition="" if is_heads else f"Call the outcome “{label}” a success.",
        order=order if len(order) <= _MAX_PRINTED_OUTCOMES else (),
    )


def read_column_trials(column: str, success: str | None, context: StepContext) -> Trials:
    """Return one trial for each row, which is a success if `column` has the level `success`.

    Raises:
        UserError: `success` is ambiguous or unknown, or the rows are not independent.
    """
    rows = context.select_rows(groups=[column])
    rows.require_independent("The binomial model", "Keep one row for each with `where`.")
    levels, level = rows.get_all_levels(column), rows.find_success(column, success)
    label = levels.get(level, level)
    is_success = rows.frame[column] == level
    sides = {
        name: _IS_HEADS.get(text.casefold()) for name, text in (levels | {level: label}).items()
    }
    is_heads = None not in sides.values() and bool(sides[level])
    about = rows.about
    if rows.condition:
        context.add_note(f"Only the {rows.description} are counted.")
    is_unnamed_toss = is_heads and about.row == "observation"
    return Trials(
        int(is_success.sum()),
        rows.n,
        is_heads,
        *(("toss", "tosses") if is_unnamed_toss else (about.row, about.rows)),
        definition="" if is_heads else f"Call it a success when {rows[column].label} is “{label}”.",
        # The order reveals each row's value, which only a shared data set may publish.
        order=tuple(map(bool, is_success))
        if rows.n <= _MAX_PRINTED_OUTCOMES and about.share
        else (),
        rows=rows,
        column=column,
        success_level=level,
    )
