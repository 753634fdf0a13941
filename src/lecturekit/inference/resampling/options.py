"""The options that say what to resample."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator

from lecturekit.errors import UnsupportedDataError, UserError
from lecturekit.results.numbers import Count
from lecturekit.runtime.options import GroupColumn, Options, OrderedColumn, Reps

# This many random draws take a few minutes.
MAX_DRAWS = 20_000_000_000
# The number of resamples whose fitted lines `stages` draws.
FITTED_LINE_COUNT = 100
_SHORT_NAMES = {"max": "maximum", "min": "minimum", "var": "variance", "prop": "proportion"}


def normalize_statistic_name(name: Any) -> Any:
    """Expand an abbreviation such as `max`, and leave any other value to validation."""
    return _SHORT_NAMES.get(name, name) if isinstance(name, str) else name


StatisticName = Annotated[
    Literal["mean", "median", "sd", "variance", "maximum", "minimum", "proportion", "correlation"],
    BeforeValidator(normalize_statistic_name),
]


class ResamplingOptions(Options):
    """The options that `bootstrap` and `permutation` share."""

    model: str | None = None
    """A regression step, for its coefficients."""
    term: str | None = None
    """The coefficient to speak of. It defaults to the first after the intercept."""
    statistic: StatisticName | None = None
    """It defaults to the mean of numbers, a proportion of categories, or the correlation of
    `x` and `y`."""
    column: GroupColumn | None = None
    """The column that the statistic describes."""
    by: GroupColumn | None = None
    """A column with two levels. The statistic becomes the other level's minus the reference's."""
    paired_with: OrderedColumn | None = None
    """A second measurement in the same row. The statistic describes `column` minus this."""
    success: str | None = None
    """The level that a proportion counts. It defaults to the column's `success`."""
    x: OrderedColumn | None = None
    """One column of a correlation."""
    y: OrderedColumn | None = None
    """The other column of a correlation."""
    reps: Reps = 2000
    """How many times to resample."""
    stages: bool = False
    """Also shows the first few resamples, and for a model with one predictor their fits."""


def check_target_options(options: ResamplingOptions) -> None:
    """Raise `UserError` unless `options` name exactly one thing to resample."""

    def reject_options(reason: str, *keys: str) -> None:
        for key in keys:
            if getattr(options, key) is not None:
                raise UserError(f"`{key}` has no meaning {reason}.", "Remove it.", option=key)

    if options.model:
        reason = "beside `model`, whose coefficients are the statistic"
        reject_options(reason, "statistic", "column", "by", "paired_with", "success", "x", "y")
        return
    reject_options("without `model`", "term")
    if options.statistic == "correlation" or options.x or options.y:
        if options.statistic not in (None, "correlation"):
            message = f"`x` and `y` are for a correlation; a {options.statistic} takes `column`."
            raise UserError(message, option="x" if options.x else "y")
        if not (options.column and options.by) or options.x or options.y:
            if not (options.x and options.y):
                raise UserError("A correlation needs two columns, `x` and `y`.", option="statistic")
            reject_options("for a correlation of `x` and `y`", "column", "by")
        reject_options("for a correlation", "paired_with", "success")
    elif options.column is None:
        raise UserError(
            "There is nothing to resample.",
            "Give `model` (a regression step), or `column` and perhaps `statistic` and `by`.",
        )
    elif options.paired_with:
        reject_options("beside `paired_with`", "by", "success")
    elif options.statistic not in (None, "proportion"):
        reject_options(f"for a {options.statistic}", "success")
    columns = [options.column, options.by, options.paired_with, options.x, options.y]
    if any(name and columns.count(name) > 1 for name in columns):
        raise UserError("The same column is named twice.", "Name two different columns.")


def check_size(reps: int, n: int) -> None:
    """Raise `UnsupportedDataError` if `reps` repetitions of `n` draws exceed `MAX_DRAWS`."""
    if reps * n > MAX_DRAWS:
        raise UnsupportedDataError(
            f"{Count(reps)} repetitions of {Count(n)} draws each are more than the limit of "
            f"{Count(MAX_DRAWS)} draws.",
            f"Set `reps` to {MAX_DRAWS // n} or fewer.",
            option="reps",
        )
