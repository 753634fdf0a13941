"""The values of `simulate`, and the data set that later steps get."""

from dataclasses import dataclass, field, replace

from lecturekit.kinds.framework.values import ABSENT, Absent
from lecturekit.kinds.simulate.compute import Sample, Simulation
from lecturekit.kinds.simulate.options import KIND
from lecturekit.listings import render_listing
from lecturekit.runtime.context import StepContext
from lecturekit.runtime.rows import StepData


@dataclass(frozen=True)
class SimulationValues:
    """The values that templates can print."""

    n: int = field(doc="The number of rows.")
    columns: int = field(doc="The number of columns.")
    population_n: int | Absent = field(
        doc="For a sample, the number of rows that it was drawn from."
    )


@KIND.values
def _build_values(simulation: Simulation) -> SimulationValues:
    return SimulationValues(
        n=simulation.dataset.about.n,
        columns=len(simulation.dataset.columns),
        population_n=simulation.sampler.rows.n if isinstance(simulation, Sample) else ABSENT,
    )


@KIND.product
def _build_step_data(simulation: Simulation, context: StepContext) -> StepData:
    variables = {"result": simulation, "context": context}
    listing = render_listing("kinds/simulate/listings/simulate", "setup", variables)
    assert listing is not None
    source = replace(simulation.source, code={"python": listing.python, "r": listing.r})
    return StepData(simulation.dataset, source)
