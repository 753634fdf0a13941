"""Takes one analysis from its spec to its results, running only the steps that have changed."""

import sys
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache

lazy from threadpoolctl import ThreadpoolController

from lecturekit.errors import UnsupportedDataError, UserError, collect_errors
from lecturekit.kinds.registry import get_kind
from lecturekit.results.analysis import DEFAULT_SLOT, Results, Role, Slot
from lecturekit.results.selection import OutputSelection
from lecturekit.results.step import StepResult
from lecturekit.spec.analysis import AnalysisSpec, SlotSpec
from lecturekit.spec.steps import StepSpec, sort_by_dependency
from lecturekit.workflow.expectations import check_expectations
from lecturekit.workflow.figure_pool import Drawing, FigurePool
from lecturekit.workflow.fingerprint import get_versions, hash_environment, hash_values
from lecturekit.workflow.progress import Progress
from lecturekit.workflow.sources import SourceLoader
lazy from lecturekit.kinds.framework.execution import ExecutedStep
lazy from lecturekit.runtime.context import StepDependency
lazy from lecturekit.workflow.prepare import PreparedStep, prepare_step


@lru_cache(1)
def _scan_thread_pools(module_count: int) -> ThreadpoolController:
    """A scan stays valid until an import, which may load a library, changes `module_count`."""
    return ThreadpoolController()


class Computation:
    """Call `check`, then `run`, then `finish`. Errors accumulate in `errors`.

    Args:
        analysis: The analysis.
        sources: Loads its data sets, and holds the cache.
        selections: The outputs to build, by step id. Give it only if nothing is cached.
    """

    def __init__(
        self,
        analysis: AnalysisSpec,
        sources: SourceLoader,
        selections: Mapping[str, OutputSelection] | None = None,
    ) -> None:
        self.selections = selections or {}
        self.analysis = analysis
        self.sources = sources
        self.cache = sources.cache
        self.errors: list[UserError] = []
        self.order = sort_by_dependency({name: s.uses for name, s in analysis.steps.items()})
        self.keys: dict[str, str | None] = {}
        for name in self.order:
            self.keys[name] = self._hash_step(analysis.steps[name])
        cached = {name: self.cache.get(key) for name, key in self.keys.items()}
        self.step_results: dict[str, StepResult] = {name: r for name, r in cached.items() if r}
        self.stale = [name for name in self.order if name not in self.step_results]
        self.slots: dict[str, Slot] = {}
        self._failed: set[str] = set()
        self._products: dict[str, StepDependency] = {}
        self._drawings: dict[str, dict[str, Drawing]] = {}

    def _hash_step(self, step: StepSpec) -> str | None:
        """Return the cache key, or None if the step's inputs are unknown and it must always run."""
        dependency_keys = [self.keys[name] for name in step.uses]
        if step.kind == "python" or None in dependency_keys:
            return None
        slot, config = self.analysis.slots[step.slot], self.analysis.course.config
        data = self.sources.hash_dataset(slot.dataset) if slot.dataset else None
        settings = [self.analysis.seed, config.colours.model_dump(), config.defaults.model_dump()]
        spec = [step.id, step.kind, step.options, step.data_from, slot.roles]
        return hash_values("step", hash_environment(), spec, data, dependency_keys, settings)

    def load_slots(self) -> None:
        """Read the data. If the options have been checked already, this can replace `check`."""
        for name, slot in self.analysis.slots.items():
            with collect_errors(self.errors):
                self.slots[name] = self._load_slot(slot)

    def check(self) -> None:
        """Read the data and check every changed step's options, before any step runs."""
        self.load_slots()
        for name in self.stale:
            step = self.analysis.steps[name]
            self._failed.add(name)
            with collect_errors(self.errors):
                get_kind(step.kind)
                if step.slot in self.slots:
                    # The columns of simulated data are known only after its step runs.
                    if not step.data_from:
                        self._prepare_step(step)
                    self._failed.remove(name)

    def run(
        self,
        figure_pool: FigurePool | None,
        progress: Progress,
        executed: dict[str, ExecutedStep] | None = None,
    ) -> None:
        """Run the stale steps.

        Args:
            figure_pool: Draws their figures, unless it is None.
            progress: Receives the name of each step.
            executed: If given, it receives each step with its charts and its product.
        """
        # BLAS adds up in an order that depends on its number of threads.
        with _scan_thread_pools(len(sys.modules)).limit(limits=1):
            for number, name in enumerate(self.stale, 1):
                step = self.analysis.steps[name]
                if name in self._failed or self._failed.intersection(step.uses):
                    self._failed.add(name)
                    continue
                progress.set_status(f"{self.analysis.name}: {name} ({number}/{len(self.stale)})")
                try:
                    outcome = self._run_step(step, figure_pool)
                    if executed is not None:
                        executed[name] = outcome
                except UserError as error:
                    self.errors.append(error)
                    self._failed.add(name)
        self._products.clear()
        self._explain_unsupported_data()

    def _explain_unsupported_data(self) -> None:
        """Replace the errors of steps that refuse the data with any false `expect` line on it."""
        analysis = self.analysis
        others = [error for error in self.errors if not isinstance(error, UnsupportedDataError)]
        if others == self.errors or analysis.variants or len(self.slots) < len(analysis.slots):
            return
        data_only = replace(self.get_results(), steps={})
        if failures := check_expectations(analysis.expect, data_only, is_partial=True):
            self.errors = failures + others

    def finish(self) -> Results:
        """Wait for the figures, and store each finished step."""
        for name, drawings in self._drawings.items():
            result = self.step_results[name]
            figures, warnings = dict(result.figures), list(result.warnings)
            for figure, drawing in drawings.items():
                svg, drawing_warnings = drawing.result()
                figures[figure] = replace(figures[figure], svg=svg)
                warnings += drawing_warnings
            self.step_results[name] = replace(result, figures=figures, warnings=warnings)
            self.cache.put(self.keys[name], self.step_results[name])
        self._drawings.clear()
        return self.get_results()

    def get_results(self) -> Results:
        """Return the results of the steps that have run so far."""
        analysis = self.analysis
        source = self.slots[DEFAULT_SLOT].source
        has_one_dataset = source is not None and len(self.slots) == 1
        return Results(
            name=analysis.name,
            title=analysis.title,
            subtitle=analysis.subtitle
            or (source.about.title if source and has_one_dataset else ""),
            seed=analysis.seed,
            slots={name: self._add_used_columns(name) for name in self.slots},
            steps={
                name: self.step_results[name]
                for name in analysis.steps
                if name in self.step_results
            },
            versions=get_versions(),
        )

    def _add_used_columns(self, slot_name: str) -> Slot:
        """Return the slot, whose CSV holds the sensitive columns that the finished steps name."""
        analysis, slot = self.analysis, self.slots[slot_name]
        spec = analysis.slots[slot_name].dataset
        if spec is None or slot.source is None:
            return slot
        used_columns = {
            column
            for name, result in self.step_results.items()
            if analysis.slots[analysis.steps[name].slot].dataset == spec
            for column in result.used_columns
        }
        names = [n for n, c in slot.source.columns.items() if c.sensitive and n in used_columns]
        return replace(slot, source=self.sources.load_source(spec, names))

    def _load_slot(self, slot: SlotSpec) -> Slot:
        source = self.sources.load_source(slot.dataset) if slot.dataset else None
        columns = source.columns if source else {}
        roles: dict[str, Role] = {
            str(role): [columns.get(item, str(item)) for item in value]
            if isinstance(value, list)
            else columns.get(value, str(value))
            for role, value in slot.roles.items()
        }
        return Slot(source, roles, slot.remarks)

    def _prepare_step(self, step: StepSpec) -> PreparedStep:
        dataset = self.analysis.slots[step.slot].dataset
        data = self.sources.load_step_data(dataset) if dataset else None
        return prepare_step(self.analysis, step, data, self._products, self.selections.get(step.id))

    def _run_step(self, step: StepSpec, figure_pool: FigurePool | None) -> ExecutedStep:
        for name in step.uses:
            self._restore_product(name)
        executed = self._prepare_step(step).run()
        if any(step.id in other.uses for other in self.analysis.steps.values()):
            self._products[step.id] = executed.to_dependency()
            self.cache.put(self._hash_product(step.id), self._products[step.id])
        if step.id in self.step_results:
            return executed
        self.step_results[step.id] = executed.result
        if figure_pool:
            self._drawings[step.id] = {
                name: figure_pool.submit(chart)
                for name, chart in executed.output.figures.items()
                if not executed.result.figures[name].svg
            }
        return executed

    def _restore_product(self, name: str) -> None:
        """Get the product of an unchanged step, from the cache or else by running it again."""
        if name in self._products:
            return
        if product := self.cache.get(self._hash_product(name)):
            self._products[name] = product
        else:
            self._run_step(self.analysis.steps[name], None)

    def _hash_product(self, name: str) -> str | None:
        return self.keys[name] and hash_values("product", self.keys[name])
