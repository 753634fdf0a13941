"""Questions with their keys, and the marks that responses earn."""

from collections.abc import Collection
from dataclasses import dataclass, field
from decimal import Decimal
from string import ascii_lowercase

from lecturekit.errors import UserError
from lecturekit.results.numbers import PROPORTION, round_half_up
from lecturekit.results.words import format_count

CHOICE_LETTERS = ascii_lowercase


@dataclass(frozen=True)
class Mark:
    """What a response earns."""

    credit: float = field(default=0.0, doc="The fraction of the points, from 0 to 1.")
    feedback: str = ""


FULL_MARK = Mark(1.0)


class _Unprintable:
    def __str__(self) -> str:
        # A dataclass would print its key.
        raise UserError("A question must be printed alone, as in << ask_number(x, decimals=2) >>.")


@dataclass(frozen=True)
class NumberQuestion(_Unprintable):
    """A number to give to `decimals` decimal places."""

    answer: float = field(doc="The exact value, in `unit`.")
    decimals: int
    unit: str = field(default="", doc="A unit, `PROPORTION`, or empty.")
    mistakes: tuple[tuple[float, Mark], ...] = field(default=(), doc="Anticipated wrong values.")
    margin: float | None = field(default=None, doc="The template's own `tolerance`, in `unit`.")

    @property
    def tolerance(self) -> Decimal:
        """One unit of the last decimal, for rounded intermediate values; a count is exact."""
        if self.margin is not None:
            return self._round_value(self.margin)
        is_count = not self.decimals and self.answer == round(self.answer)
        return Decimal(0 if is_count else 1).scaleb(-self.decimals)

    @property
    def key(self) -> Decimal:
        """The answer as it is asked for."""
        return self._round_value(self.answer)

    @property
    def instruction(self) -> str:
        """The unit and the format, as a phrase: `in minutes, to 2 decimal places`."""
        precision = "to the nearest whole number"
        if self.decimals:
            precision = f"to {format_count(self.decimals, 'decimal place')}"
        if self.unit == PROPORTION:
            return f"as a proportion, not a percentage, {precision}"
        unit = "as a percentage" if self.unit == "%" else f"in {self.unit}"
        return f"{unit}, {precision}" if self.unit else precision

    def list_targets(self) -> list[tuple[Decimal, Mark]]:
        """Return the key and then each mistake that it does not cover. The first match counts."""
        mistakes = ((self._round_value(value), mark) for value, mark in self.mistakes)
        distinct = [each for each in mistakes if abs(each[0] - self.key) > self.tolerance]
        return [(self.key, FULL_MARK), *distinct]

    def mark_response(self, response: Decimal) -> Mark:
        """Return the mark of `response`, which is in `unit`."""
        targets = self.list_targets()
        return next((m for value, m in targets if abs(response - value) <= self.tolerance), Mark())

    def _round_value(self, value: float) -> Decimal:
        return Decimal(f"{round_half_up(value, self.decimals):z.{self.decimals}f}")


@dataclass(frozen=True)
class Choice:
    """One choice, and the mark of selecting it."""

    text: str
    mark: Mark

    @property
    def is_correct(self) -> bool:
        """Whether the key has this choice."""
        return self.mark.credit == 1


@dataclass(frozen=True)
class ChoiceQuestion(_Unprintable):
    """A selection among `choices`, which are in the order shown."""

    choices: tuple[Choice, ...]
    is_multiple: bool = field(doc="Whether a student may select several.")
    is_shuffled: bool = True

    @property
    def correct_indices(self) -> list[int]:
        """The indices of the correct choices."""
        return [index for index, choice in enumerate(self.choices) if choice.is_correct]

    @property
    def instruction(self) -> str:
        """How many choices to select, as a sentence."""
        return "Select all that apply." if self.is_multiple else "Select one."

    def list_weights(self) -> list[float]:
        """Return the credit that selecting each choice adds.

        Where several may be selected, the wrong choices together cancel the right ones, so that
        selecting all earns nothing.
        """
        if not self.is_multiple:
            return [choice.mark.credit for choice in self.choices]
        correct_count = len(self.correct_indices)
        return [
            1 / correct_count if choice.is_correct else -1 / (len(self.choices) - correct_count)
            for choice in self.choices
        ]

    def mark_response(self, indices: Collection[int]) -> Mark:
        """Return the mark of selecting the choices at `indices`."""
        indices, weights = sorted(set(indices)), self.list_weights()
        if len(indices) > 1 and not self.is_multiple:
            return Mark(0.0, "Only one choice may be selected.")
        feedback = " ".join(filter(None, (self.choices[i].mark.feedback for i in indices)))
        return Mark(max(0.0, round(sum(weights[i] for i in indices), 12)), feedback)


type Question = NumberQuestion | ChoiceQuestion


@dataclass(frozen=True)
class KeyEntry:
    """One marked part of an exercise."""

    id: str = field(doc="The exercise's id, and `.1`, `.2` if it has several questions.")
    label: str = field(doc="The same with the exercise's number, as the student sees it.")
    points: float
    question: Question | None = field(doc="None if a person must mark it.")


@dataclass(frozen=True)
class Exercise:
    """An exercise, as the `data` of its box."""

    id: str = field(doc="Its id without `exr-`, or else its number.")
    number: int
    points: float
    line_count: int | None = field(doc="The lines to write on, if the template gives `lines`.")
    entries: tuple[KeyEntry, ...]
