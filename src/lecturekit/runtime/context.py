"""What a running step can see: its data, its settings and the steps that it uses."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lecturekit.data.dataset import Dataset
from lecturekit.errors import UserError
from lecturekit.expressions.columns import Expression, bind_expression
from lecturekit.results.selection import OutputSelection
from lecturekit.runtime.options import NO_DATA
from lecturekit.runtime.rows import Rows, StepData, select_rows
from lecturekit.spec.course import Colours
from lecturekit.spec.steps import Roles


@dataclass(frozen=True)
class StepDependency:
    """What a step receives from an earlier step that it names."""

    kind: str
    product: Any
    is_shared: bool


@dataclass
class StepContext:
    """The inputs of one running step, and the notes and warnings that it accumulates."""

    id: str
    # For `np.random.default_rng`. It depends only on the analysis's seed and the step's id.
    seed: int
    level: float
    alpha: float
    colours: Colours
    roles: Roles
    # The course's directory.
    root: Path
    source: StepData | None
    where: str | None
    dependencies: Mapping[str, StepDependency] = field(default_factory=dict)
    # The outputs to build. Any other may be left out.
    selection: OutputSelection = field(default=OutputSelection())
    notes: list[str] = field(default_factory=list)
    # For the lecturer, not the students.
    warnings: list[str] = field(default_factory=list)
    # Whether the step read its rows, so that a `where` cannot be ignored unnoticed.
    has_selected_rows: bool = False
    # False once the step has read unshared data, itself or through the product of another step.
    is_shared: bool = True
    used_columns: set[str] = field(default_factory=set)

    @property
    def data(self) -> StepData:
        """The step's data. It raises `UserError` if the step has none."""
        if self.source is None:
            raise UserError(NO_DATA, "Add `dataset:` to the analysis or to the step.")
        self.is_shared &= self.source.dataset.about.share
        return self.source

    @property
    def dataset(self) -> Dataset:
        """The whole data set, before `where`."""
        return self.data.dataset

    def bind_condition(self) -> Expression | None:
        """Return `where` bound to the columns, if it is set.

        Raises:
            UserError: It is not a valid condition.
        """
        if self.where is None:
            return None
        try:
            condition = bind_expression(self.where, self.dataset.columns, self.roles)
            if not condition.is_condition:
                raise UserError(f"`{self.where}` is not a condition.", "Compare, as in `x > 0`.")
        except UserError as error:
            error.option = "where"
            raise
        return condition

    def select_rows(
        self,
        *columns: str | None,
        groups: Iterable[str | None] = (),
        complete: bool = True,
        unmasked: bool = False,
    ) -> Rows:
        """Return the rows that meet `where` and, if `complete`, have all the columns named.

        Columns in `groups` become categories even if they hold numbers. The reader is told of
        rows that are left out. A name that is None is ignored. Masked text is pseudonymized,
        unless `unmasked`, in which case the caller must keep it out of its outputs.
        """
        self.has_selected_rows = True
        condition = self.bind_condition()
        names = [name for name in columns if name is not None]
        group_names = [name for name in groups if name is not None]
        self.used_columns.update(
            map(str, [*names, *group_names, *(condition.columns if condition else [])])
        )
        rows = select_rows(
            self.data,
            condition,
            names,
            group_names,
            complete=complete,
            unmasked=unmasked,
        )
        for note in rows.notes:
            self.add_note(note)
        return rows

    def add_note(self, text: str) -> None:
        """Tell the reader of dropped rows or a doubtful assumption."""
        if text not in self.notes:
            self.notes.append(text)

    def get_product[T](self, step: str, expected: type[T], what: str, option: str = "model") -> T:
        """Return the product of `step`. `what` names it in an error: "a regression"."""
        used = self.dependencies[step]
        if not isinstance(used.product, expected):
            message = f'This needs {what}, but the step "{step}" ({used.kind}) does not give one.'
            raise UserError(message, option=option)
        self.is_shared &= used.is_shared
        return used.product
