"""Gives a step its checked options and its context, and points its errors at the spec."""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from typing import Any

from lecturekit.data.dataset import Dataset
from lecturekit.errors import SourceLocation, UnsupportedDataError, UserError
from lecturekit.kinds.framework.execution import ExecutedStep, execute_step
from lecturekit.kinds.framework.kind import Kind
from lecturekit.kinds.registry import get_kind
from lecturekit.listings import DataSource
from lecturekit.results.selection import OutputSelection
from lecturekit.runtime.context import StepContext, StepDependency
from lecturekit.runtime.options import Options
from lecturekit.runtime.rows import StepData
from lecturekit.spec.analysis import AnalysisSpec
from lecturekit.spec.model import validate
from lecturekit.spec.steps import ROLE, Roles, StepSpec, substitute_roles
from lecturekit.spec.yaml_file import get_location


def derive_step_seed(seed: int, step: str) -> int:
    """Return a seed from the step's id alone, so that a new step moves no other's numbers."""
    return int.from_bytes(hashlib.sha256(f"{seed}:{step}".encode()).digest()[:4], "big")


def make_step_data(dataset: Dataset) -> StepData:
    """Return `dataset` with the source from which listings load it."""
    return StepData(dataset, DataSource.from_file(dataset.about, dataset.columns, dataset.frame))


@dataclass(frozen=True)
class PreparedStep:
    """A step whose options are valid."""

    step: StepSpec
    kind: Kind[Any]
    options: Options
    context: StepContext

    def run(self) -> ExecutedStep:
        """Execute the step. A raised `UserError` is located in the spec."""
        with _attach_step_location(self.step, self.context.roles):
            return execute_step(str(self.step.kind), self.kind, self.options, self.context)


def prepare_step(
    analysis: AnalysisSpec,
    step: StepSpec,
    data: StepData | None,
    dependencies: Mapping[str, StepDependency],
    selection: OutputSelection | None = None,
) -> PreparedStep:
    """Validate the options of `step`, and build its context.

    Args:
        analysis: The analysis that holds the step.
        step: The step.
        data: The data of the step's slot.
        dependencies: The steps that it depends on, including one that makes its data.
        selection: The outputs to build. It defaults to all.

    Raises:
        UserError: An option is invalid.
    """
    kind = get_kind(step.kind)
    roles = analysis.slots[step.slot].roles
    if step.data_from:
        producer = dependencies[step.data_from]
        if not isinstance(producer.product, StepData):
            message = f'The step "{step.data_from}" ({producer.kind}) does not make a data set.'
            location = get_location(step.options.get("dataset")) or step.location
            raise UserError(message, location=location.with_context(step.about))
        data = producer.product
    options = validate(
        kind.options,
        substitute_roles(step, roles),
        step.location,
        context=data.dataset if data else None,
        about=step.about,
    )
    course = analysis.course
    context = StepContext(
        id=step.id,
        seed=derive_step_seed(analysis.seed, step.id),
        level=options.level or course.config.defaults.level,
        alpha=options.alpha or course.config.defaults.alpha,
        colours=course.config.colours,
        roles=roles,
        root=course.root,
        source=data,
        where=options.where,
        dependencies=dependencies,
        selection=selection or OutputSelection(),
    )
    with _attach_step_location(step, roles):
        context.bind_condition()
        # A demonstrated refusal is raised again, and printed, when the step runs.
        with suppress(UnsupportedDataError) if options.demonstrate else nullcontext():
            kind.check_options(options, context)
    return PreparedStep(step, kind, options, context)


@contextmanager
def _attach_step_location(step: StepSpec, roles: Roles) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        error.location = error.location or _locate_error(error, step, roles)
        raise


def _locate_error(error: UserError, step: StepSpec, roles: Roles) -> SourceLocation:
    """Return the line of the invalid option, or of the role that supplied the invalid name."""
    path = error.option.split(".")
    if path[0] not in step.options:
        return step.location.with_context(step.about)
    about = f'{step.about}, key "{error.option}"'
    for role in ROLE.findall(str(step.options[path[0]])):
        value = roles.get(role, [])
        for name in value if isinstance(value, list) else [value]:
            if f'"{name}"' in error.message and (location := get_location(name)):
                return location.with_context(f'{about}, filled by role "{role}"')
    return (get_location(step.options, *path) or step.location).with_context(about)
