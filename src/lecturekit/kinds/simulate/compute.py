"""Generates the columns of a data set, or draws one sample of its rows."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
lazy from scipy import stats

from lecturekit.data.build import build_dataset
from lecturekit.data.dataset import Dataset
from lecturekit.errors import UnsupportedDataError, UserError
from lecturekit.expressions.columns import Expression, bind_expression
from lecturekit.expressions.parts import as_number
from lecturekit.inference.resampling.populations import Sampler, make_sampler
from lecturekit.kinds.simulate.options import KIND, ColumnSpec, SimulateOptions, resolve_columns
from lecturekit.listings import DataSource, Selection, make_variable_name
from lecturekit.results.metadata import DatasetMetadata, Variable
from lecturekit.results.numbers import Count
from lecturekit.results.words import infer_plural, join_words
from lecturekit.runtime.context import StepContext
from lecturekit.spec.dataset import ColumnConfig
from lecturekit.spec.steps import Roles
from lecturekit.stats.distributions.families import (
    Distribution,
    make_distribution,
    resolve_family_name,
)

MAX_CELLS = 50_000_000
_DEFAULT_ROW_COUNT = 100


@dataclass(frozen=True)
class GeneratedColumn:
    """How one column was generated."""

    spec: ColumnSpec
    expressions: dict[str, Expression] = field(
        default_factory=dict, doc="The `formula`, or each parameter by its name in the spec."
    )
    distribution: Distribution | None = field(default=None, doc="At each parameter's minimum.")
    varies: bool = field(default=False, doc="Whether a parameter differs between rows.")

    @property
    def parameter_formulas(self) -> dict[str, Expression]:
        """The parameters that read columns, by canonical name, with `scale` for 1 / rate."""
        assert self.distribution is not None
        family = self.distribution.family
        return {
            "scale" if key in family.reciprocals else family.aliases.get(key, key): expression
            for key, expression in self.expressions.items()
            if expression.columns
        }


@dataclass(frozen=True)
class GeneratedData:
    """A data set whose columns were generated."""

    dataset: Dataset
    source: DataSource = field(doc="Its names in listings, without the code that generates it.")
    columns: dict[str, GeneratedColumn]


@dataclass(frozen=True)
class Sample:
    """One sample of the rows of a data set."""

    dataset: Dataset
    source: DataSource = field(doc="Its names in listings, without the code that draws it.")
    sampler: Sampler
    n: int = field(doc="The requested size, which a cluster sample has only on average.")

    @property
    def selection(self) -> Selection:
        """The population's rows, with their levels and text unconverted, as the sample has them."""
        return replace(self.sampler.rows.selection, levels={}, pseudonymized=())


type Simulation = GeneratedData | Sample


@KIND.compute
def _simulate_data(options: SimulateOptions, context: StepContext) -> Simulation:
    specs = resolve_columns(options, context)
    return _generate_data(specs, options, context) if specs else _draw_sample(options, context)


def _generate_data(
    specs: dict[str, ColumnSpec], options: SimulateOptions, context: StepContext
) -> GeneratedData:
    n, row = options.n or _DEFAULT_ROW_COUNT, options.row or "observation"
    if n * len(specs) > MAX_CELLS:
        message = f"That is {Count(n * len(specs))} values; the limit is {Count(MAX_CELLS)}."
        raise UnsupportedDataError(message, "Make fewer rows or columns.", option="n")
    rows = options.rows or infer_plural(row)
    title, population = f"Simulated {rows}", f"simulated {rows}"
    about = DatasetMetadata(context.id, title, row, rows, population, "simulated", share=True, n=n)
    frame, columns = pd.DataFrame(index=range(n)), {}
    generator = _ColumnGenerator(frame, {}, context.roles, np.random.default_rng(context.seed))
    for name, spec in specs.items():
        try:
            values, columns[name] = generator.generate_column(spec)
        except UserError as error:
            error.option = f"columns.{name}.{error.option}".rstrip(".")
            raise
        untyped = pd.DataFrame({name: values})
        config = ColumnConfig(
            type="number" if pd.api.types.is_numeric_dtype(untyped[name]) else "category",
            label=spec.label,
            unit=spec.unit,
            unit_one=spec.unit_one,
        )
        typed = build_dataset(untyped, about, {name: config})
        frame[name], generator.variables[name] = typed.frame[name], typed[name]
    source = DataSource.from_code(context.id, generator.variables, {}, frame)
    return GeneratedData(Dataset(about, generator.variables, frame), source, columns)


@dataclass(frozen=True)
class _ColumnGenerator:
    frame: pd.DataFrame = field(doc="The columns generated so far.")
    variables: dict[str, Variable]
    roles: Roles
    rng: np.random.Generator

    def generate_column(self, spec: ColumnSpec) -> tuple[Any, GeneratedColumn]:
        values: Any
        if spec.formula:
            values, expression = self._evaluate_formula(spec.formula, "formula")
            column = GeneratedColumn(spec, {"formula": expression})
        elif spec.family:
            values, column = self._draw_column(spec.family, spec)
        else:
            values = self.rng.choice(len(spec.levels or []), len(self.frame), p=spec.probabilities)
            column = GeneratedColumn(spec)
        if spec.levels:
            values = pd.Categorical.from_codes(values, pd.Index(spec.levels))
        elif spec.decimals is not None:
            if not pd.api.types.is_numeric_dtype(values):
                raise UserError("`decimals` rounds numbers, but this is text.", option="decimals")
            values = np.round(values, spec.decimals)
        return values, column

    def _evaluate_formula(self, text: str, option: str) -> tuple[pd.Series, Expression]:
        try:
            expression = bind_expression(text, self.variables, self.roles)
        except UserError as error:
            error.option = option
            raise
        values = expression.evaluate(self.frame)
        if values.dtype.kind == "f" and not np.isfinite(values).all():
            message = f"The value of {expression.describe()} is not a finite number in every row."
            raise UnsupportedDataError(message, option=option)
        if expression.is_condition:
            number = replace(as_number(expression.part), phrase=expression.part.phrase)
            expression = replace(expression, part=number)
        return values, expression

    def _draw_column(self, name: str, spec: ColumnSpec) -> tuple[Any, GeneratedColumn]:
        name, series, expressions = resolve_family_name(name), {}, {}
        for key, text in (spec.model_extra or {}).items():
            series[key], expressions[key] = self._evaluate_formula(text, key)
        for key, values in series.items():
            if values.dtype.kind != "f":
                raise UserError(f"`{key}` must be a number, but it is text.", option=key)
        # The extremes check the names and ranges of the parameters for every row.
        make_distribution(name, **{key: values.max() for key, values in series.items()})
        lowest = make_distribution(name, **{key: values.min() for key, values in series.items()})
        family = lowest.family
        parameters: dict[str, Any] = dict(lowest.parameters)
        varying = {key: values for key, values in series.items() if np.ptp(values)}
        for key, values in varying.items():
            if key in family.reciprocals:
                parameters[family.reciprocals[key]] = 1 / values
            else:
                parameters[family.aliases.get(key, key)] = values
        try:
            draws = getattr(stats, family.scipy_name).rvs(
                **family.to_scipy_arguments(**parameters),
                size=len(self.frame),
                random_state=self.rng,
            )
        except TypeError, ValueError:
            raise UserError(
                f"The {family.display_name} distribution cannot take these values of "
                f"{join_words(f'`{key}`' for key in varying)}, which differ from row to row.",
                "Draw a column with fixed parameters, and compute this one from it with `formula`.",
            ) from None
        return draws, GeneratedColumn(spec, expressions, lowest, bool(varying))


def _draw_sample(options: SimulateOptions, context: StepContext) -> Sample:
    population, key = context.dataset, options.weight or options.by
    names = [key] if key else list(population.described_columns)
    rows = context.select_rows(*names, complete=bool(key))
    sampler = make_sampler(rows, options.scheme or "simple", options.weight, options.by)
    n = options.n or sampler.compute_sample_size(options.fraction or 1)
    indices = next(sampler.draw_indices(n, 1, np.random.default_rng(context.seed)))
    frame = population.frame.loc[rows.frame.index[indices]].reset_index(drop=True)
    # Later steps must not draw conclusions about a population that the sample does not represent,
    # nor treat the rows of a cluster as independent.
    restriction = {
        "size_biased": f" weighted by {sampler.label}",
        "convenience": f" in the upper half by {sampler.label}",
    }.get(sampler.scheme, "")
    about = replace(
        population.about,
        n=len(frame),
        population=rows.population + restriction,
        design="observational" if population.about.design == "census" else population.about.design,
        id=options.by if sampler.scheme == "cluster" else population.about.id,
    )
    if options.independent:
        about = replace(about, id=None, population=f"all {rows.description}{restriction}")
    is_name_taken = make_variable_name(context.id) == context.data.source.variable_name
    name = f"{context.id}_sample" if is_name_taken else context.id
    columns = dict(population.columns)
    source = DataSource.from_code(name, columns, {}, frame)
    return Sample(Dataset(about, columns, frame), source, sampler, n)
